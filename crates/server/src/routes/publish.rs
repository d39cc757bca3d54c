use axum::http::StatusCode;
use uuid::Uuid;
use workstead_app::{
    Page, Paging,
    publish::{
        NewPublishConfig, NewSnapshot, Publication, PublicationChange, PublicationQuery, PublishConfig,
        Sending, Snapshot,
    },
};
use workstead_core::id::PublicationId;

use crate::{
    auth::Auth,
    extract::{Json, Path, Query},
    preview::Links,
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![
        get_publish_config,
        put_publish_config,
        delete_publish_config,
        take_snapshot,
        discard_snapshot,
        send_snapshot,
        publish_project,
        list_publications,
        change_publication,
        revoke_publication
    ]
}

/// The llms.py site that the caller has connected.
#[utoipa::path(get, path = "/publish/config", responses((status = OK, body = PublishConfig)))]
async fn get_publish_config(Auth(app, caller): Auth) -> Result<Json<PublishConfig>> {
    Ok(Json(app.publish_config(&caller).await?))
}

/// Connect an llms.py site, for the caller alone. Nothing is sent to it yet.
#[utoipa::path(put, path = "/publish/config", responses((status = OK, body = PublishConfig)))]
async fn put_publish_config(
    Auth(app, caller): Auth,
    Json(new): Json<NewPublishConfig>,
) -> Result<Json<PublishConfig>> {
    Ok(Json(app.set_publish_config(&caller, new).await?))
}

/// Disconnect the site, and erase its key.
#[utoipa::path(delete, path = "/publish/config", responses((status = NO_CONTENT)))]
async fn delete_publish_config(Auth(app, caller): Auth) -> Result<StatusCode> {
    app.delete_publish_config(&caller).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Copy and list what would be published. Nothing leaves yet.
#[utoipa::path(post, path = "/publish/snapshots", responses((status = CREATED, body = Snapshot)))]
async fn take_snapshot(
    Auth(app, caller): Auth,
    Json(new): Json<NewSnapshot>,
) -> Result<(StatusCode, Json<Snapshot>)> {
    Ok((StatusCode::CREATED, Json(app.take_snapshot(&caller, new).await?)))
}

/// Drop a snapshot that has not been sent. Name the workspace that it was taken in.
#[utoipa::path(delete, path = "/publish/snapshots/{id}", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
async fn discard_snapshot(Auth(app, caller): Auth, Path(id): Path<Uuid>) -> Result<StatusCode> {
    app.discard_snapshot(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Publish a snapshot. Name the workspace that it was taken in. 422 `not-published` says why a site refused it.
#[utoipa::path(post, path = "/publish/snapshots/{id}/send", params(("id" = Uuid, Path)), responses((status = OK, body = Publication)))]
async fn send_snapshot(
    Auth(app, caller): Auth,
    Links(links): Links,
    Path(id): Path<Uuid>,
    Json(sending): Json<Sending>,
) -> Result<Json<Publication>> {
    Ok(Json(app.send_snapshot(&caller, id, sending, &links).await?))
}

/// Take a snapshot of the project's publish folder, and publish it at once.
#[utoipa::path(post, path = "/projects/{project}/publish", responses((status = OK, body = Publication)))]
async fn publish_project(
    Auth(app, caller): Auth,
    Links(links): Links,
    Path(project): Path<String>,
    Json(sending): Json<Sending>,
) -> Result<Json<Publication>> {
    Ok(Json(app.publish_project(&caller, &project, sending, &links).await?))
}

/// What has been published from the workspace, the latest first.
#[utoipa::path(get, path = "/publications", params(PublicationQuery, Paging), responses((status = OK, body = inline(Page<Publication>))))]
async fn list_publications(
    Auth(app, caller): Auth,
    Links(links): Links,
    Query(query): Query<PublicationQuery>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Publication>>> {
    Ok(Json(app.publications(&caller, &query, &paging, &links).await?))
}

/// Have one's own link show another version, or end at another time.
#[utoipa::path(patch, path = "/publications/{id}", params(("id" = PublicationId, Path)), responses((status = OK, body = Publication)))]
async fn change_publication(
    Auth(app, caller): Auth,
    Links(links): Links,
    Path(id): Path<PublicationId>,
    Json(change): Json<PublicationChange>,
) -> Result<Json<Publication>> {
    Ok(Json(app.change_publication(&caller, id, change, &links).await?))
}

/// End a link for good, with all its versions. What a remote site was sent stays there.
#[utoipa::path(delete, path = "/publications/{id}", params(("id" = PublicationId, Path)), responses((status = NO_CONTENT)))]
async fn revoke_publication(Auth(app, caller): Auth, Path(id): Path<PublicationId>) -> Result<StatusCode> {
    app.revoke_publication(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
