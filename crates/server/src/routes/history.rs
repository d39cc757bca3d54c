//! The versions of the files on the drive or in a Library.

use axum::{http::header, response::IntoResponse};
use serde::Deserialize;
use utoipa::IntoParams;
use workstead_app::{Page, Paging, changes::Difference, file::FileVersion};
use workstead_core::record::FileEntry;

use crate::{
    auth::Auth,
    extract::{Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![list_file_versions, list_deleted_files, read_version, get_version_difference, restore_version]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct OfFile {
    path: String,
}

/// The history of a file on the drive or in a Library, newest first.
#[utoipa::path(get, path = "/folders/{folder}/versions", params(OfFile, Paging), responses((status = OK, body = inline(Page<FileVersion>))))]
async fn list_file_versions(
    Auth(app, caller): Auth,
    Path(folder): Path<String>,
    Query(file): Query<OfFile>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<FileVersion>>> {
    Ok(Json(app.file_history(&caller, &folder, &file.path, paging).await?))
}

/// The last version of each file that was deleted, newest first.
#[utoipa::path(get, path = "/folders/{folder}/deleted-files", params(Paging), responses((status = OK, body = inline(Page<FileVersion>))))]
async fn list_deleted_files(
    Auth(app, caller): Auth,
    Path(folder): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<FileVersion>>> {
    Ok(Json(app.deleted_files(&caller, &folder, paging).await?))
}

/// The bytes that a version wrote, or else those that it removed.
#[utoipa::path(get, path = "/folders/{folder}/versions/{version}", responses((status = OK, body = String, content_type = "application/octet-stream")))]
async fn read_version(
    Auth(app, caller): Auth,
    Path((folder, version)): Path<(String, i64)>,
) -> Result<impl IntoResponse> {
    Ok((
        [(header::CONTENT_TYPE, "application/octet-stream")],
        app.version_bytes(&caller, &folder, version).await?,
    ))
}

/// What a version changed.
#[utoipa::path(get, path = "/folders/{folder}/versions/{version}/difference", responses((status = OK, body = Difference)))]
async fn get_version_difference(
    Auth(app, caller): Auth,
    Path((folder, version)): Path<(String, i64)>,
) -> Result<Json<Difference>> {
    Ok(Json(app.version_difference(&caller, &folder, version).await?))
}

/// Make a version's bytes the file's next version.
#[utoipa::path(post, path = "/folders/{folder}/versions/{version}/restore", responses((status = OK, body = FileEntry)))]
async fn restore_version(
    Auth(app, caller): Auth,
    Path((folder, version)): Path<(String, i64)>,
) -> Result<Json<FileEntry>> {
    Ok(Json(app.restore_version(&caller, &folder, version).await?))
}
