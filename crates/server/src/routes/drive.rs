use axum::{http::StatusCode, response::IntoResponse};
use uuid::Uuid;
use workstead_app::{
    Page, Paging,
    agent::SetUp,
    drive::{CoreChange, EditDecision, ProposedEdit},
    file::MAX_FILE_BYTES,
};
use workstead_core::{
    record::{FileEntry, Tree},
    trash::Trashed,
};

use super::files::bytes_of;
use crate::{
    auth::{Auth, InOrg},
    extract::{Body, Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    let mut routes = routes![
        bootstrap,
        read_drive_file,
        delete_drive_file,
        list_proposed_edits,
        decide_edit,
        list_core_changes,
        write_core_file,
        reset_core_file
    ];
    routes.extend(routes![write_drive_file].into_iter().map(|route| route.with_body_limit(MAX_FILE_BYTES)));
    routes
}

/// Write the drive's four home files, each only if it is absent. For admins.
#[utoipa::path(post, path = "/orgs/{org}/bootstrap", params(("org" = String, Path)), responses((status = OK, body = SetUp)))]
async fn bootstrap(InOrg(app, caller): InOrg) -> Result<Json<SetUp>> {
    Ok(Json(app.bootstrap(&caller).await?))
}

/// The bytes of a file of the drive or its core layer. The routes under `/folders` take the organization's id too.
#[utoipa::path(get, path = "/orgs/{org}/drive/{path}", responses((status = OK, body = String, content_type = "application/octet-stream")))]
async fn read_drive_file(
    InOrg(app, caller): InOrg,
    Path((_org, path)): Path<(String, String)>,
) -> Result<impl IntoResponse> {
    bytes_of(&app, &caller, &Tree::Drive, &path).await
}

/// Write a file of up to 20 MB. For a core file it is 409 `proposed`: the change was saved for review.
#[utoipa::path(
    put,
    path = "/orgs/{org}/drive/{path}",
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, body = FileEntry))
)]
async fn write_drive_file(
    InOrg(app, caller): InOrg,
    Path((_org, path)): Path<(String, String)>,
    Body(bytes): Body,
) -> Result<Json<FileEntry>> {
    Ok(Json(app.write_file(&caller, &Tree::Drive, &path, bytes).await?))
}

/// Move a file or a whole folder to the trash. 409 `proposed`.
#[utoipa::path(delete, path = "/orgs/{org}/drive/{path}", responses((status = OK, body = Trashed)))]
async fn delete_drive_file(
    InOrg(app, caller): InOrg,
    Path((_org, path)): Path<(String, String)>,
) -> Result<Json<Trashed>> {
    Ok(Json(app.delete_file(&caller, &Tree::Drive, &path).await?))
}

/// The proposed edits of core files: for an admin their organization's, and for the install's owner all.
#[utoipa::path(
    get,
    path = "/orgs/{org}/proposed-edits",
    params(("org" = String, Path), Paging),
    responses((status = OK, body = inline(Page<ProposedEdit>)))
)]
async fn list_proposed_edits(
    InOrg(app, caller): InOrg,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ProposedEdit>>> {
    Ok(Json(app.proposed_edits(&caller, paging).await?))
}

/// Accept or reject a proposed edit, as the install's owner. 409 `stale`.
#[utoipa::path(post, path = "/orgs/{org}/proposed-edits/{edit}/decision", responses((status = NO_CONTENT)))]
async fn decide_edit(
    InOrg(app, caller): InOrg,
    Path((_org, edit)): Path<(String, Uuid)>,
    Json(body): Json<EditDecision>,
) -> Result<StatusCode> {
    app.decide_edit(&caller, edit, body.decision).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The core files that differ from what this release ships. For the install's owner.
#[utoipa::path(get, path = "/core", responses((status = OK, body = inline(Page<CoreChange>))))]
async fn list_core_changes(Auth(app, caller): Auth) -> Result<Json<Page<CoreChange>>> {
    Ok(Json(app.core_changes(&caller).await?))
}

/// Add or change a core file, under `skills/` or `system/`. For the install's owner.
#[utoipa::path(
    put,
    path = "/core/{path}",
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = NO_CONTENT))
)]
async fn write_core_file(
    Auth(app, caller): Auth,
    Path(path): Path<String>,
    Body(bytes): Body,
) -> Result<StatusCode> {
    app.write_core_file(&caller, &path, &bytes).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a core file what this release ships, or remove one that it does not. For the install's owner.
#[utoipa::path(delete, path = "/core/{path}", responses((status = NO_CONTENT)))]
async fn reset_core_file(Auth(app, caller): Auth, Path(path): Path<String>) -> Result<StatusCode> {
    app.reset_core_file(&caller, &path).await?;
    Ok(StatusCode::NO_CONTENT)
}
