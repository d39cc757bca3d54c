use axum::http::StatusCode;
use workstead_app::{
    Page,
    action::{OfferedAction, Press},
    run::Run,
};
use workstead_core::{id::ChatId, ready_made::ReadyMadeAgent, record::Agent};

use crate::{
    auth::Auth,
    extract::{Json, Path},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![list_actions, press_action, list_ready_made_agents, add_ready_made_agent]
}

/// The actions of a chat's agent whose conditions hold now.
#[utoipa::path(get, path = "/chats/{id}/actions", params(("id" = ChatId, Path)), responses((status = OK, body = inline(Page<OfferedAction>))))]
async fn list_actions(Auth(app, caller): Auth, Path(id): Path<ChatId>) -> Result<Json<Page<OfferedAction>>> {
    Ok(Json(app.chat_actions(&caller, id).await?))
}

/// Press an action, by id or label. If it names an agent, the run is in a new chat.
#[utoipa::path(post, path = "/chats/{id}/actions/{action}", params(("id" = ChatId, Path), ("action" = String, Path)), responses((status = ACCEPTED, body = Run)))]
async fn press_action(
    Auth(app, caller): Auth,
    Path((id, action)): Path<(ChatId, String)>,
    Json(press): Json<Press>,
) -> Result<(StatusCode, Json<Run>)> {
    Ok((StatusCode::ACCEPTED, Json(app.press(&caller, id, &action, press).await?)))
}

/// The agents that Workstead ships, and that this workspace does not have yet.
#[utoipa::path(get, path = "/ready-made-agents", responses((status = OK, body = inline(Page<ReadyMadeAgent>))))]
async fn list_ready_made_agents(Auth(app, caller): Auth) -> Result<Json<Page<ReadyMadeAgent>>> {
    Ok(Json(app.ready_made_agents(&caller).await?))
}

/// Add a ready-made agent to the workspace, unless an agent has its name.
#[utoipa::path(post, path = "/ready-made-agents/{slug}", responses((status = OK, body = Agent)))]
async fn add_ready_made_agent(Auth(app, caller): Auth, Path(slug): Path<String>) -> Result<Json<Agent>> {
    Ok(Json(app.add_ready_made_agent(&caller, &slug).await?))
}
