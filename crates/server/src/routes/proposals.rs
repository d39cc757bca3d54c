use std::time::Duration;

use serde::Deserialize;
use utoipa::IntoParams;
use workstead_app::{
    Page, Paging,
    proposal::{ChatProposal, Proposal, ProposalConflict, ProposalFile, Rejection, SendingBack},
    undo::Redo,
};
use workstead_core::{
    id::{ChatId, ProposalId},
    proposal::{Acceptance, ProposalSettings},
};

use crate::{
    auth::Auth,
    extract::{Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![
        proposal_settings,
        set_proposal_settings,
        list_proposals,
        chat_proposal,
        get_proposal,
        proposal_files,
        proposal_conflicts,
        accept_proposal,
        send_proposal_back,
        reject_proposal,
        renew_proposal,
        undo_proposal,
        redo_proposal,
    ]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Wait {
    /// Seconds to wait while the proposal is being made, checked or written, 300 at most.
    wait: Option<u64>,
}

impl Wait {
    fn duration(&self) -> Duration {
        Duration::from_secs(self.wait.unwrap_or_default())
    }
}

/// A project's check commands, and how the changes of its unattended runs reach its folder.
#[utoipa::path(get, path = "/projects/{project}/proposal-settings", params(("project" = String, Path)), responses((status = OK, body = ProposalSettings)))]
async fn proposal_settings(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
) -> Result<Json<ProposalSettings>> {
    Ok(Json(app.proposal_settings(&caller, &project).await?))
}

/// Replace them. What is left out goes back to its default.
#[utoipa::path(put, path = "/projects/{project}/proposal-settings", params(("project" = String, Path)), responses((status = OK, body = ProposalSettings)))]
async fn set_proposal_settings(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Json(new): Json<ProposalSettings>,
) -> Result<Json<ProposalSettings>> {
    Ok(Json(app.set_proposal_settings(&caller, &project, new).await?))
}

/// A project's proposals, newest first.
#[utoipa::path(get, path = "/projects/{project}/proposals", params(("project" = String, Path), Paging), responses((status = OK, body = inline(Page<Proposal>))))]
async fn list_proposals(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Proposal>>> {
    Ok(Json(app.proposals(&caller, &project, &paging).await?))
}

/// A chat's newest proposal. It can wait for one to be made and checked.
#[utoipa::path(get, path = "/chats/{id}/proposal", params(("id" = ChatId, Path), Wait), responses((status = OK, body = ChatProposal)))]
async fn chat_proposal(
    Auth(app, caller): Auth,
    Path(id): Path<ChatId>,
    Query(wait): Query<Wait>,
) -> Result<Json<ChatProposal>> {
    Ok(Json(app.chat_proposal(&caller, id, wait.duration()).await?))
}

/// A proposal. It can wait while that is being renewed, checked or written.
#[utoipa::path(get, path = "/proposals/{id}", params(("id" = ProposalId, Path), Wait), responses((status = OK, body = Proposal)))]
async fn get_proposal(
    Auth(app, caller): Auth,
    Path(id): Path<ProposalId>,
    Query(wait): Query<Wait>,
) -> Result<Json<Proposal>> {
    Ok(Json(app.proposal(&caller, id, wait.duration()).await?))
}

/// What it changes, file by file.
#[utoipa::path(get, path = "/proposals/{id}/files", params(("id" = ProposalId, Path), Paging), responses((status = OK, body = inline(Page<ProposalFile>))))]
async fn proposal_files(
    Auth(app, caller): Auth,
    Path(id): Path<ProposalId>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ProposalFile>>> {
    Ok(Json(app.proposal_files(&caller, id, &paging).await?))
}

/// Where it conflicts with the folder as that is now.
#[utoipa::path(get, path = "/proposals/{id}/conflicts", params(("id" = ProposalId, Path)), responses((status = OK, body = inline(Page<ProposalConflict>))))]
async fn proposal_conflicts(
    Auth(app, caller): Auth,
    Path(id): Path<ProposalId>,
) -> Result<Json<Page<ProposalConflict>>> {
    Ok(Json(app.proposal_conflicts(&caller, id).await?))
}

/// Merge all or part of it into the folder.
#[utoipa::path(post, path = "/proposals/{id}/accept", params(("id" = ProposalId, Path)), responses((status = OK, body = Proposal)))]
async fn accept_proposal(
    Auth(app, caller): Auth,
    Path(id): Path<ProposalId>,
    Json(acceptance): Json<Acceptance>,
) -> Result<Json<Proposal>> {
    Ok(Json(app.accept_proposal(&caller, id, acceptance).await?))
}

/// Have its agent go on in the same copy.
#[utoipa::path(post, path = "/proposals/{id}/send-back", params(("id" = ProposalId, Path)), responses((status = OK, body = Proposal)))]
async fn send_proposal_back(
    Auth(app, caller): Auth,
    Path(id): Path<ProposalId>,
    Json(back): Json<SendingBack>,
) -> Result<Json<Proposal>> {
    Ok(Json(app.send_proposal_back(&caller, id, back).await?))
}

/// Discard its copy, and retire the entries that its agents added to memory.
#[utoipa::path(post, path = "/proposals/{id}/reject", params(("id" = ProposalId, Path)), responses((status = OK, body = Proposal)))]
async fn reject_proposal(
    Auth(app, caller): Auth,
    Path(id): Path<ProposalId>,
    Json(how): Json<Rejection>,
) -> Result<Json<Proposal>> {
    Ok(Json(app.reject_proposal(&caller, id, how).await?))
}

/// Take its copy as it is now, and run the checks again.
#[utoipa::path(post, path = "/proposals/{id}/renew", params(("id" = ProposalId, Path)), responses((status = OK, body = Proposal)))]
async fn renew_proposal(Auth(app, caller): Auth, Path(id): Path<ProposalId>) -> Result<Json<Proposal>> {
    Ok(Json(app.renew_proposal(&caller, id).await?))
}

/// Take what was accepted out of the folder again, and keep everyone else's changes.
#[utoipa::path(post, path = "/proposals/{id}/undo", params(("id" = ProposalId, Path)), responses((status = OK, body = Proposal)))]
async fn undo_proposal(
    Auth(app, caller): Auth,
    Path(id): Path<ProposalId>,
    Json(how): Json<Redo>,
) -> Result<Json<Proposal>> {
    Ok(Json(app.undo_proposal(&caller, id, false, how).await?))
}

/// Bring back what an undo took out.
#[utoipa::path(post, path = "/proposals/{id}/redo", params(("id" = ProposalId, Path)), responses((status = OK, body = Proposal)))]
async fn redo_proposal(
    Auth(app, caller): Auth,
    Path(id): Path<ProposalId>,
    Json(how): Json<Redo>,
) -> Result<Json<Proposal>> {
    Ok(Json(app.undo_proposal(&caller, id, true, how).await?))
}
