use std::time::Duration;

use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::IntoParams;
use workstead_app::{
    Page, Paging,
    task::{Advice, NewDecision, NewTask, Task, TaskCard, TaskQuery},
};
use workstead_core::id::TaskId;

use crate::{
    auth::Auth,
    extract::{Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![list_tasks, start_task, get_task, decide_task, retry_task, skip_in_task, stop_task]
}

/// A project's tasks, the newest first.
#[utoipa::path(get, path = "/projects/{project}/tasks", params(("project" = String, Path), TaskQuery, Paging), responses((status = OK, body = Page<TaskCard>)))]
async fn list_tasks(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Query(query): Query<TaskQuery>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<TaskCard>>> {
    Ok(Json(app.tasks(&caller, &project, &query, &paging).await?))
}

/// Start a task on the project's workflow.
#[utoipa::path(post, path = "/projects/{project}/tasks", params(("project" = String, Path)), responses((status = CREATED, body = Task)))]
async fn start_task(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Json(new): Json<NewTask>,
) -> Result<(StatusCode, Json<Task>)> {
    Ok((StatusCode::CREATED, Json(app.start_task(&caller, &project, new).await?)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Wait {
    /// Seconds to wait for the task to end or to need a person, 300 at most.
    wait: Option<u64>,
}

/// A task, with all that its steps have done.
#[utoipa::path(get, path = "/tasks/{id}", params(("id" = TaskId, Path), Wait), responses((status = OK, body = Task)))]
async fn get_task(
    Auth(app, caller): Auth,
    Path(id): Path<TaskId>,
    Query(query): Query<Wait>,
) -> Result<Json<Task>> {
    Ok(Json(app.task(&caller, id, Duration::from_secs(query.wait.unwrap_or_default())).await?))
}

/// Decide on the review that a task waits on.
#[utoipa::path(post, path = "/tasks/{id}/decision", params(("id" = TaskId, Path)), responses((status = OK, body = Task)))]
async fn decide_task(
    Auth(app, caller): Auth,
    Path(id): Path<TaskId>,
    Json(new): Json<NewDecision>,
) -> Result<Json<Task>> {
    Ok(Json(app.decide_task(&caller, id, new).await?))
}

/// Have what failed or was stopped go on from where it ended.
#[utoipa::path(post, path = "/tasks/{id}/retry", params(("id" = TaskId, Path)), responses((status = OK, body = Task)))]
async fn retry_task(
    Auth(app, caller): Auth,
    Path(id): Path<TaskId>,
    Json(advice): Json<Advice>,
) -> Result<Json<Task>> {
    Ok(Json(app.retry_task(&caller, id, advice).await?))
}

/// Go on without the placements that failed or were stopped.
#[utoipa::path(post, path = "/tasks/{id}/skip", params(("id" = TaskId, Path)), responses((status = OK, body = Task)))]
async fn skip_in_task(Auth(app, caller): Auth, Path(id): Path<TaskId>) -> Result<Json<Task>> {
    Ok(Json(app.skip_in_task(&caller, id).await?))
}

/// Give a task up. Its runs are stopped, and what they changed becomes a proposal.
#[utoipa::path(post, path = "/tasks/{id}/stop", params(("id" = TaskId, Path)), responses((status = OK, body = Task)))]
async fn stop_task(Auth(app, caller): Auth, Path(id): Path<TaskId>) -> Result<Json<Task>> {
    Ok(Json(app.stop_task(&caller, id).await?))
}
