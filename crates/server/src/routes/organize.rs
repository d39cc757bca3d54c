use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use workstead_app::{
    Page,
    copy::{Export, ExportQuery, NewFork},
    search::{Hit, SearchQuery},
};
use workstead_core::{id::ChatId, record::Chat, status::Statuses};

use crate::{
    auth::Auth,
    extract::{Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![get_statuses, set_statuses, search, fork, export]
}

/// The board's columns.
#[utoipa::path(get, path = "/statuses", responses((status = OK, body = Statuses)))]
async fn get_statuses(Auth(app, caller): Auth) -> Result<Json<Statuses>> {
    Ok(Json(app.statuses(&caller).await?))
}

/// Add, rename, reorder and remove the board's columns.
#[utoipa::path(put, path = "/statuses", responses((status = OK, body = Statuses)))]
async fn set_statuses(Auth(app, caller): Auth, Json(statuses): Json<Statuses>) -> Result<Json<Statuses>> {
    Ok(Json(app.set_statuses(&caller, statuses).await?))
}

/// The 50 newest places where some words were said.
#[utoipa::path(get, path = "/search", params(SearchQuery), responses((status = OK, body = inline(Page<Hit>))))]
async fn search(Auth(app, caller): Auth, Query(query): Query<SearchQuery>) -> Result<Json<Page<Hit>>> {
    Ok(Json(app.search(&caller, &query).await?))
}

/// Start a chat with a copy of this one's history.
#[utoipa::path(post, path = "/chats/{id}/fork", params(("id" = ChatId, Path)), responses((status = CREATED, body = Chat)))]
async fn fork(
    Auth(app, caller): Auth,
    Path(id): Path<ChatId>,
    Json(new): Json<NewFork>,
) -> Result<(StatusCode, Json<Chat>)> {
    Ok((StatusCode::CREATED, Json(app.fork(&caller, id, new).await?)))
}

/// A chat as Markdown or JSON.
#[utoipa::path(
    get,
    path = "/chats/{id}/export",
    params(("id" = ChatId, Path), ExportQuery),
    responses((status = OK, content((String = "text/markdown"), (Object = "application/json"))))
)]
async fn export(
    Auth(app, caller): Auth,
    Path(id): Path<ChatId>,
    Query(query): Query<ExportQuery>,
) -> Result<Response> {
    Ok(match app.export(&caller, id, &query).await? {
        Export::Markdown(text) => {
            ([(header::CONTENT_TYPE, "text/markdown; charset=utf-8")], text).into_response()
        }
        json @ Export::Json { .. } => Json(json).into_response(),
    })
}
