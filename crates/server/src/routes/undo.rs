use workstead_app::{
    changes::RunChanges,
    run::Run,
    undo::{Redo, Undo},
};
use workstead_core::id::RunId;

use crate::{
    auth::Auth,
    extract::{Json, Path},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![run_changes, undo_run, redo_run]
}

/// What a run has changed, file by file.
#[utoipa::path(get, path = "/runs/{id}/changes", params(("id" = RunId, Path)), responses((status = OK, body = RunChanges)))]
async fn run_changes(Auth(app, caller): Auth, Path(id): Path<RunId>) -> Result<Json<RunChanges>> {
    Ok(Json(app.run_changes(&caller, id).await?))
}

/// Take a run's changes back, and keep those of everyone else.
#[utoipa::path(post, path = "/runs/{id}/undo", params(("id" = RunId, Path)), responses((status = OK, body = Run)))]
async fn undo_run(
    Auth(app, caller): Auth,
    Path(id): Path<RunId>,
    Json(how): Json<Undo>,
) -> Result<Json<Run>> {
    Ok(Json(app.undo(&caller, id, how).await?))
}

/// Bring back the changes that an undo took back.
#[utoipa::path(post, path = "/runs/{id}/redo", params(("id" = RunId, Path)), responses((status = OK, body = Run)))]
async fn redo_run(
    Auth(app, caller): Auth,
    Path(id): Path<RunId>,
    Json(how): Json<Redo>,
) -> Result<Json<Run>> {
    Ok(Json(app.redo(&caller, id, how).await?))
}
