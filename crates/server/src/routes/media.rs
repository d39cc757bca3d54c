use axum::{http::header, response::IntoResponse};
use workstead_app::{
    Page, Paging,
    media::{MAX_RECORDING_BYTES, Speech, Transcript, VoiceChat},
};
use workstead_core::{
    id::MediaId,
    media::{GalleryItem, MediaModels},
};

use crate::{
    auth::Auth,
    extract::{Body, Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    let mut routes = routes![get_media_models, put_media_models, list_gallery, get_gallery_item, speak];
    routes.extend(routes![transcribe].into_iter().map(|route| route.with_body_limit(MAX_RECORDING_BYTES)));
    routes
}

/// The models for pictures, video, listening and speaking.
#[utoipa::path(get, path = "/media-models", responses((status = OK, body = MediaModels)))]
async fn get_media_models(Auth(app, caller): Auth) -> Result<Json<MediaModels>> {
    Ok(Json(app.media_models(&caller).await?))
}

/// Choose them. What is left out is off.
#[utoipa::path(put, path = "/media-models", responses((status = OK, body = MediaModels)))]
async fn put_media_models(
    Auth(app, caller): Auth,
    Json(new): Json<MediaModels>,
) -> Result<Json<MediaModels>> {
    Ok(Json(app.set_media_models(&caller, new).await?))
}

/// The pictures and videos that runs have made, the newest first. Each is read and deleted as a file of the project.
#[utoipa::path(
    get,
    path = "/projects/{project}/gallery",
    params(Paging),
    responses((status = OK, body = inline(Page<GalleryItem>)))
)]
async fn list_gallery(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<GalleryItem>>> {
    Ok(Json(app.gallery(&caller, &project, &paging).await?))
}

/// One of them.
#[utoipa::path(get, path = "/projects/{project}/gallery/{id}", responses((status = OK, body = GalleryItem)))]
async fn get_gallery_item(
    Auth(app, caller): Auth,
    Path((project, id)): Path<(String, MediaId)>,
) -> Result<Json<GalleryItem>> {
    Ok(Json(app.gallery_item(&caller, &project, id).await?))
}

/// What is said in a WAV file of up to 25 MB. 409 `no-model`, `over-budget`.
#[utoipa::path(
    post,
    path = "/voice/transcriptions",
    params(VoiceChat),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, body = Transcript))
)]
async fn transcribe(
    Auth(app, caller): Auth,
    Query(VoiceChat { chat }): Query<VoiceChat>,
    Body(wav): Body,
) -> Result<Json<Transcript>> {
    Ok(Json(app.transcribe(&caller, chat, wav).await?))
}

/// Up to 4,096 characters, spoken. 409 `no-model`, `over-budget`.
#[utoipa::path(
    post,
    path = "/voice/speech",
    params(VoiceChat),
    responses((status = OK, body = String, content_type = "application/octet-stream"))
)]
async fn speak(
    Auth(app, caller): Auth,
    Query(VoiceChat { chat }): Query<VoiceChat>,
    Json(speech): Json<Speech>,
) -> Result<impl IntoResponse> {
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], app.speak(&caller, chat, speech).await?))
}
