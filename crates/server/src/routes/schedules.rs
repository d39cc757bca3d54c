use axum::http::StatusCode;
use uuid::Uuid;
use workstead_app::{
    Page,
    heartbeat::{Heartbeat, HeartbeatChange},
    routine::{NewRoutine, RoutineChange},
    schedule::{self, Schedule, Times, TimesQuery},
};
use workstead_core::{id::RoutineId, schedule::Firing};

use crate::{
    auth::{AnyRole, Auth},
    extract::{Json, Path},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![
        preview_schedule,
        list_schedules,
        list_firings,
        run_now,
        list_routines,
        create_routine,
        get_routine,
        change_routine,
        delete_routine,
        get_heartbeat,
        change_heartbeat
    ]
}

/// A timing in plain words, and its next times.
#[utoipa::path(post, path = "/schedules/preview", responses((status = OK, body = Times)))]
async fn preview_schedule(_: AnyRole, Json(query): Json<TimesQuery>) -> Result<Json<Times>> {
    Ok(Json(schedule::preview(query)?))
}

/// All schedules of a project or a home: routines, a heartbeat, sweeps and scheduled tasks.
#[utoipa::path(get, path = "/folders/{folder}/schedules", responses((status = OK, body = inline(Page<Schedule>))))]
async fn list_schedules(Auth(app, caller): Auth, Path(folder): Path<String>) -> Result<Json<Page<Schedule>>> {
    Ok(Json(app.schedules(&caller, &folder).await?))
}

/// A schedule's last 100 firings, the newest first.
#[utoipa::path(
    get,
    path = "/folders/{folder}/schedules/{id}/firings",
    responses((status = OK, body = inline(Page<Firing>)))
)]
async fn list_firings(
    Auth(app, caller): Auth,
    Path((folder, id)): Path<(String, Uuid)>,
) -> Result<Json<Page<Firing>>> {
    Ok(Json(app.firings(&caller, &folder, id).await?))
}

/// Fire a schedule now, with your own rights. 409 `busy` while its last firing is going.
#[utoipa::path(post, path = "/folders/{folder}/schedules/{id}/firings", responses((status = CREATED, body = Firing)))]
async fn run_now(
    Auth(app, caller): Auth,
    Path((folder, id)): Path<(String, Uuid)>,
) -> Result<(StatusCode, Json<Firing>)> {
    Ok((StatusCode::CREATED, Json(app.run_now(&caller, &folder, id).await?)))
}

/// The routines of a project or a home, with those that are only proposed.
#[utoipa::path(get, path = "/folders/{folder}/routines", responses((status = OK, body = inline(Page<Schedule>))))]
async fn list_routines(Auth(app, caller): Auth, Path(folder): Path<String>) -> Result<Json<Page<Schedule>>> {
    Ok(Json(app.routines(&caller, &folder).await?))
}

/// Put a prompt on a schedule.
#[utoipa::path(post, path = "/folders/{folder}/routines", responses((status = CREATED, body = Schedule)))]
async fn create_routine(
    Auth(app, caller): Auth,
    Path(folder): Path<String>,
    Json(new): Json<NewRoutine>,
) -> Result<(StatusCode, Json<Schedule>)> {
    Ok((StatusCode::CREATED, Json(app.create_routine(&caller, &folder, new).await?)))
}

/// A routine, in whichever of your workspaces it is.
#[utoipa::path(get, path = "/routines/{id}", params(("id" = RoutineId, Path)), responses((status = OK, body = Schedule)))]
async fn get_routine(Auth(app, caller): Auth, Path(id): Path<RoutineId>) -> Result<Json<Schedule>> {
    Ok(Json(app.routine(&caller, id).await?))
}

/// Change, pause, resume or accept a routine.
#[utoipa::path(patch, path = "/routines/{id}", params(("id" = RoutineId, Path)), responses((status = OK, body = Schedule)))]
async fn change_routine(
    Auth(app, caller): Auth,
    Path(id): Path<RoutineId>,
    Json(change): Json<RoutineChange>,
) -> Result<Json<Schedule>> {
    Ok(Json(app.change_routine(&caller, id, change).await?))
}

/// Stop a routine and move it to the trash, or decline one that is proposed. Its chats stay.
#[utoipa::path(delete, path = "/routines/{id}", params(("id" = RoutineId, Path)), responses((status = NO_CONTENT)))]
async fn delete_routine(Auth(app, caller): Auth, Path(id): Path<RoutineId>) -> Result<StatusCode> {
    app.delete_routine(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// An agent's heartbeat.
#[utoipa::path(get, path = "/agents/{agent}/heartbeat", responses((status = OK, body = Heartbeat)))]
async fn get_heartbeat(Auth(app, caller): Auth, Path(agent): Path<String>) -> Result<Json<Heartbeat>> {
    Ok(Json(app.heartbeat(&caller, &agent).await?))
}

/// Switch an agent's heartbeat, or set its interval.
#[utoipa::path(patch, path = "/agents/{agent}/heartbeat", responses((status = OK, body = Heartbeat)))]
async fn change_heartbeat(
    Auth(app, caller): Auth,
    Path(agent): Path<String>,
    Json(change): Json<HeartbeatChange>,
) -> Result<Json<Heartbeat>> {
    Ok(Json(app.change_heartbeat(&caller, &agent, change).await?))
}
