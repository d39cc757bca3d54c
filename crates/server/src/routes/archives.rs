use axum::{body::Body, http::header, response::IntoResponse};
use workstead_app::archive::{ArchiveContents, ArchiveQuery};

use crate::{
    auth::Auth,
    extract::{Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![export_project, survey_export]
}

/// A project as one tar.gz of plain files, with no secrets, which another install can import.
#[utoipa::path(
    get,
    path = "/projects/{project}/export",
    params(ArchiveQuery),
    responses((status = OK, body = String, content_type = "application/gzip"))
)]
async fn export_project(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Query(query): Query<ArchiveQuery>,
) -> Result<impl IntoResponse> {
    let (name, bytes) = app.export_project(&caller, &project, query).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/gzip".into()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
    ];
    Ok((headers, Body::from_stream(bytes)))
}

/// What an export would hold, and what it would leave out.
#[utoipa::path(
    get,
    path = "/projects/{project}/export/contents",
    params(ArchiveQuery),
    responses((status = OK, body = ArchiveContents))
)]
async fn survey_export(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Query(query): Query<ArchiveQuery>,
) -> Result<Json<ArchiveContents>> {
    Ok(Json(app.archive_contents(&caller, &project, query).await?))
}
