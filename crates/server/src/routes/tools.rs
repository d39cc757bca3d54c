use axum::http::StatusCode;
use workstead_app::{
    Page,
    mode::NewMode,
    tools::{LayerOf, ToolLayer},
};
use workstead_core::{id::ChatId, mode::Mode, tools::Switches};

use crate::{
    auth::Auth,
    extract::{Json, Path},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![
        get_default_tools,
        set_default_tools,
        get_project_tools,
        set_project_tools,
        get_agent_tools,
        set_agent_tools,
        get_chat_tools,
        set_chat_tools,
        list_modes,
        create_mode,
        get_mode,
        replace_mode,
        delete_mode
    ]
}

/// The two routes of one layer.
macro_rules! layer {
    ($get:ident, $set:ident, $path:literal, $layer:expr $(, $name:literal = $key:ident: $type:ty)?) => {
        /// This layer's exceptions, and every tool as it stands here.
        #[utoipa::path(get, path = $path, $(params(($name = String, Path)),)? responses((status = OK, body = ToolLayer)))]
        async fn $get(Auth(app, caller): Auth $(, Path($key): Path<$type>)?) -> Result<Json<ToolLayer>> {
            Ok(Json(app.tool_layer(&caller, &$layer).await?))
        }

        /// Replace this layer's exceptions. Chats have the change from their next message.
        #[utoipa::path(put, path = $path, $(params(($name = String, Path)),)? responses((status = OK, body = ToolLayer)))]
        async fn $set(Auth(app, caller): Auth, $(Path($key): Path<$type>,)? Json(switches): Json<Switches>) -> Result<Json<ToolLayer>> {
            Ok(Json(app.set_tool_layer(&caller, &$layer, switches).await?))
        }
    };
}

layer!(get_default_tools, set_default_tools, "/tools", LayerOf::Settings);
layer!(get_project_tools, set_project_tools, "/projects/{project}/tools", LayerOf::Project(key), "project" = key: String);
layer!(get_agent_tools, set_agent_tools, "/agents/{agent}/tools", LayerOf::Agent(key), "agent" = key: String);
layer!(get_chat_tools, set_chat_tools, "/chats/{id}/tools", LayerOf::Chat(key), "id" = key: ChatId);

/// The built-in modes, then your own.
#[utoipa::path(get, path = "/modes", responses((status = OK, body = inline(Page<Mode>))))]
async fn list_modes(Auth(app, caller): Auth) -> Result<Json<Page<Mode>>> {
    Ok(Json(app.modes(&caller).await?))
}

/// Define a mode.
#[utoipa::path(post, path = "/modes", responses((status = CREATED, body = Mode)))]
async fn create_mode(Auth(app, caller): Auth, Json(new): Json<NewMode>) -> Result<(StatusCode, Json<Mode>)> {
    Ok((StatusCode::CREATED, Json(app.create_mode(&caller, new).await?)))
}

/// A mode, by id or name.
#[utoipa::path(get, path = "/modes/{mode}", responses((status = OK, body = Mode)))]
async fn get_mode(Auth(app, caller): Auth, Path(mode): Path<String>) -> Result<Json<Mode>> {
    Ok(Json(app.mode(&caller, &mode).await?))
}

/// Replace a mode of your own.
#[utoipa::path(put, path = "/modes/{mode}", responses((status = OK, body = Mode)))]
async fn replace_mode(
    Auth(app, caller): Auth,
    Path(mode): Path<String>,
    Json(new): Json<NewMode>,
) -> Result<Json<Mode>> {
    Ok(Json(app.replace_mode(&caller, &mode, new).await?))
}

/// Stop offering a mode. Chats that have it keep it.
#[utoipa::path(delete, path = "/modes/{mode}", responses((status = NO_CONTENT)))]
async fn delete_mode(Auth(app, caller): Auth, Path(mode): Path<String>) -> Result<StatusCode> {
    app.delete_mode(&caller, &mode).await?;
    Ok(StatusCode::NO_CONTENT)
}
