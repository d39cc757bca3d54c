use axum::{body::Bytes, http::StatusCode};
use serde::Deserialize;
use utoipa::IntoParams;
use uuid::Uuid;
use workstead_app::{
    Page, Paging,
    attachment::MAX_ATTACHMENT_BYTES,
    chat::{ChatChange, ChatQuery, NewChat},
    context::ChatContext,
    log::{Log, LogQuery},
};
use workstead_core::{event::Attachment, id::ChatId, record::Chat, trash::Trashed};

use crate::{
    auth::Auth,
    extract::{Body, Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    let mut routes = routes![
        list_chats,
        create_chat,
        get_chat,
        change_chat,
        delete_chat,
        read_log,
        get_context,
        reload,
        download,
        list_trash,
        restore
    ];
    routes.extend(routes![upload].into_iter().map(|route| route.with_body_limit(MAX_ATTACHMENT_BYTES)));
    routes
}

/// Chats, most recently active first.
#[utoipa::path(get, path = "/chats", params(ChatQuery, Paging), responses((status = OK, body = inline(Page<Chat>))))]
async fn list_chats(
    Auth(app, caller): Auth,
    Query(query): Query<ChatQuery>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Chat>>> {
    Ok(Json(app.chats(&caller, &query, &paging).await?))
}

/// Start a chat, in a project or in Home.
#[utoipa::path(post, path = "/chats", responses((status = CREATED, body = Chat)))]
async fn create_chat(Auth(app, caller): Auth, Json(new): Json<NewChat>) -> Result<(StatusCode, Json<Chat>)> {
    Ok((StatusCode::CREATED, Json(app.create_chat(&caller, new).await?)))
}

/// A chat.
#[utoipa::path(get, path = "/chats/{id}", params(("id" = ChatId, Path)), responses((status = OK, body = Chat)))]
async fn get_chat(Auth(app, caller): Auth, Path(id): Path<ChatId>) -> Result<Json<Chat>> {
    Ok(Json(app.chat(&caller, id).await?))
}

/// Rename or move a chat, or change its model, mode or tools.
#[utoipa::path(patch, path = "/chats/{id}", params(("id" = ChatId, Path)), responses((status = OK, body = Chat)))]
async fn change_chat(
    Auth(app, caller): Auth,
    Path(id): Path<ChatId>,
    Json(change): Json<ChatChange>,
) -> Result<Json<Chat>> {
    Ok(Json(app.change_chat(&caller, id, change).await?))
}

/// Stop a chat's run and move it to the trash, for 30 days.
#[utoipa::path(delete, path = "/chats/{id}", params(("id" = ChatId, Path)), responses((status = NO_CONTENT)))]
async fn delete_chat(Auth(app, caller): Auth, Path(id): Path<ChatId>) -> Result<StatusCode> {
    app.delete_chat(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A page of a chat's log, from its end.
#[utoipa::path(get, path = "/chats/{id}/log", params(("id" = ChatId, Path), LogQuery), responses((status = OK, body = Log)))]
async fn read_log(
    Auth(app, caller): Auth,
    Path(id): Path<ChatId>,
    Query(query): Query<LogQuery>,
) -> Result<Json<Log>> {
    Ok(Json(app.log(&caller, id, &query).await?))
}

/// What the chat's next model call will hold.
#[utoipa::path(get, path = "/chats/{id}/context", params(("id" = ChatId, Path)), responses((status = OK, body = ChatContext)))]
async fn get_context(Auth(app, caller): Auth, Path(id): Path<ChatId>) -> Result<Json<ChatContext>> {
    Ok(Json(app.context(&caller, id).await?))
}

/// Have the chat's next message rebuild its system prompt.
#[utoipa::path(post, path = "/chats/{id}/reload", params(("id" = ChatId, Path)), responses((status = NO_CONTENT)))]
async fn reload(Auth(app, caller): Auth, Path(id): Path<ChatId>) -> Result<StatusCode> {
    app.reload(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FileName {
    name: String,
}

/// Upload a file of up to 25 MB, to attach to a message.
#[utoipa::path(
    post,
    path = "/chats/{id}/attachments",
    params(("id" = ChatId, Path), FileName),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = CREATED, body = Attachment))
)]
async fn upload(
    Auth(app, caller): Auth,
    Path(id): Path<ChatId>,
    Query(file): Query<FileName>,
    Body(bytes): Body,
) -> Result<(StatusCode, Json<Attachment>)> {
    Ok((StatusCode::CREATED, Json(app.upload(&caller, id, &file.name, bytes).await?)))
}

/// The bytes of an attachment, or of an image that a tool returned.
#[utoipa::path(
    get,
    path = "/chats/{id}/blobs/{blob}",
    params(("id" = ChatId, Path), ("blob" = String, Path)),
    responses((status = OK, body = String, content_type = "application/octet-stream"))
)]
async fn download(Auth(app, caller): Auth, Path((id, blob)): Path<(ChatId, String)>) -> Result<Bytes> {
    Ok(app.blob(&caller, id, &blob).await?)
}

/// What was deleted and can be restored.
#[utoipa::path(get, path = "/trash", params(Paging), responses((status = OK, body = inline(Page<Trashed>))))]
async fn list_trash(Auth(app, caller): Auth, Query(paging): Query<Paging>) -> Result<Json<Page<Trashed>>> {
    Ok(Json(app.trash(&caller, &paging).await?))
}

/// Take something out of the trash.
#[utoipa::path(post, path = "/trash/{id}/restore", responses((status = OK, body = Trashed)))]
async fn restore(Auth(app, caller): Auth, Path(id): Path<Uuid>) -> Result<Json<Trashed>> {
    Ok(Json(app.restore(&caller, id).await?))
}
