use std::io;

use axum::{body::Body, http::StatusCode};
use futures::TryStreamExt;
use uuid::Uuid;
use workstead_app::import::{Import, ImportChoice};

use crate::{
    auth::Auth,
    extract::{Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![upload_import, preview_import, run_import, discard_import]
}

/// Upload a zip, a tar, a tar.gz or a JSON file of up to 10 GB, and see what importing it would do. 422 `bad-import`.
#[utoipa::path(
    post,
    path = "/imports",
    params(ImportChoice),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = CREATED, body = Import))
)]
async fn upload_import(
    Auth(app, caller): Auth,
    Query(choice): Query<ImportChoice>,
    body: Body,
) -> Result<(StatusCode, Json<Import>)> {
    let upload = body.into_data_stream().map_err(io::Error::other);
    Ok((StatusCode::CREATED, Json(app.upload_import(&caller, upload, &choice).await?)))
}

/// What importing an upload of yours would do now.
#[utoipa::path(get, path = "/imports/{id}", params(("id" = Uuid, Path), ImportChoice), responses((status = OK, body = Import)))]
async fn preview_import(
    Auth(app, caller): Auth,
    Path(id): Path<Uuid>,
    Query(choice): Query<ImportChoice>,
) -> Result<Json<Import>> {
    Ok(Json(app.preview_import(&caller, id, &choice).await?))
}

/// Import an upload, which is then removed.
#[utoipa::path(post, path = "/imports/{id}", params(("id" = Uuid, Path), ImportChoice), responses((status = OK, body = Import)))]
async fn run_import(
    Auth(app, caller): Auth,
    Path(id): Path<Uuid>,
    Query(choice): Query<ImportChoice>,
) -> Result<Json<Import>> {
    Ok(Json(app.import(&caller, id, choice).await?))
}

/// Remove an upload without importing it.
#[utoipa::path(delete, path = "/imports/{id}", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
async fn discard_import(Auth(app, caller): Auth, Path(id): Path<Uuid>) -> Result<StatusCode> {
    app.discard_import(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
