use axum::http::StatusCode;
use workstead_app::{
    inbox::{Approval, Inbox, NewDecision},
    notice::Dismissal,
};
use workstead_core::id::ApprovalId;

use crate::{
    auth::Auth,
    extract::{Json, Path},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![inbox, dismiss, decide]
}

/// All that waits for the caller, and their news, in any workspace.
#[utoipa::path(get, path = "/inbox", responses((status = OK, body = Inbox)))]
async fn inbox(Auth(app, caller): Auth) -> Result<Json<Inbox>> {
    Ok(Json(app.inbox(&caller).await?))
}

/// Take news out of the caller's own Inbox. What waits for a decision is 409 `waiting`.
#[utoipa::path(post, path = "/inbox/dismissals", responses((status = NO_CONTENT)))]
async fn dismiss(Auth(app, caller): Auth, Json(dismissal): Json<Dismissal>) -> Result<StatusCode> {
    app.dismiss(&caller, dismissal).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Answer an approval. The first decision holds, and a later one is 409 `decided`.
#[utoipa::path(post, path = "/approvals/{id}/decision", params(("id" = ApprovalId, Path)), responses((status = OK, body = Approval)))]
async fn decide(
    Auth(app, caller): Auth,
    Path(id): Path<ApprovalId>,
    Json(decision): Json<NewDecision>,
) -> Result<Json<Approval>> {
    Ok(Json(app.decide(&caller, id, decision).await?))
}
