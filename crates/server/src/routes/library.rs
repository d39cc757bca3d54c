use axum::response::IntoResponse;
use serde::Deserialize;
use utoipa::IntoParams;
use workstead_app::{Page, file::MAX_FILE_BYTES};
use workstead_core::{
    id::TaskId,
    library::Save,
    record::{FileEntry, Tree},
    trash::Trashed,
};

use super::files::bytes_of;
use crate::{
    auth::Auth,
    extract::{Body, Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    let mut routes = routes![list_library, list_task_saves, read_library_file, delete_library_file];
    routes.extend(routes![write_library_file].into_iter().map(|route| route.with_body_limit(MAX_FILE_BYTES)));
    routes
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AsSeen {
    /// The Library as this task has it, with its own saves over all others.
    task: Option<TaskId>,
}

/// The files in a project's Library. The routes under `/folders` take `PROJECT:library` and `PROJECT:library:TASK`.
#[utoipa::path(get, path = "/projects/{project}/library", responses((status = OK, body = inline(Page<FileEntry>))))]
async fn list_library(Auth(app, caller): Auth, Path(project): Path<String>) -> Result<Json<Page<FileEntry>>> {
    Ok(Json(app.library_files(&caller, &project).await?))
}

/// What a task's runs and reviewers have saved to the Library, oldest first.
#[utoipa::path(get, path = "/tasks/{id}/saves", params(("id" = TaskId, Path)), responses((status = OK, body = inline(Page<Save>))))]
async fn list_task_saves(Auth(app, caller): Auth, Path(id): Path<TaskId>) -> Result<Json<Page<Save>>> {
    Ok(Json(app.task_saves(&caller, id).await?))
}

/// A Library file's bytes.
#[utoipa::path(
    get,
    path = "/projects/{project}/library/{path}",
    params(("project" = String, Path), ("path" = String, Path), AsSeen),
    responses((status = OK, body = String, content_type = "application/octet-stream"))
)]
async fn read_library_file(
    Auth(app, caller): Auth,
    Path((project, path)): Path<(String, String)>,
    Query(seen): Query<AsSeen>,
) -> Result<impl IntoResponse> {
    bytes_of(&app, &caller, &Tree::Library(project, seen.task), &path).await
}

/// Save a version of up to 100 MB. In place of a task's file, it is what the task hands on.
#[utoipa::path(
    put,
    path = "/projects/{project}/library/{path}",
    params(("project" = String, Path), ("path" = String, Path), AsSeen),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, body = FileEntry))
)]
async fn write_library_file(
    Auth(app, caller): Auth,
    Path((project, path)): Path<(String, String)>,
    Query(seen): Query<AsSeen>,
    Body(bytes): Body,
) -> Result<Json<FileEntry>> {
    Ok(Json(app.write_file(&caller, &Tree::Library(project, seen.task), &path, bytes).await?))
}

/// Move a Library file or a whole folder to the trash. Its versions stay.
#[utoipa::path(
    delete,
    path = "/projects/{project}/library/{path}",
    params(("project" = String, Path), ("path" = String, Path), AsSeen),
    responses((status = OK, body = Trashed))
)]
async fn delete_library_file(
    Auth(app, caller): Auth,
    Path((project, path)): Path<(String, String)>,
    Query(seen): Query<AsSeen>,
) -> Result<Json<Trashed>> {
    Ok(Json(app.delete_file(&caller, &Tree::Library(project, seen.task), &path).await?))
}
