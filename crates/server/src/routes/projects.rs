use axum::http::StatusCode;
use workstead_app::{
    Page, Paging,
    project::{
        AgentLink, DedicatedWorker, DeleteOptions, Deletion, NewAgentLink, NewProject, Project,
        ProjectChange, ProjectQuery, WorkerState,
    },
};

use crate::{
    auth::Auth,
    extract::{Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![
        list_projects,
        create_project,
        get_project,
        change_project,
        delete_project,
        survey_deletion,
        get_agent_link,
        link_agent,
        list_dedicated_workers,
        get_worker_state
    ]
}

/// Projects, most recently used first.
#[utoipa::path(get, path = "/projects", params(ProjectQuery, Paging), responses((status = OK, body = inline(Page<Project>))))]
async fn list_projects(
    Auth(app, caller): Auth,
    Query(query): Query<ProjectQuery>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Project>>> {
    Ok(Json(app.projects(&caller, &query, &paging).await?))
}

/// Make a project, or link a folder as one.
#[utoipa::path(post, path = "/projects", responses((status = CREATED, body = Project)))]
async fn create_project(
    Auth(app, caller): Auth,
    Json(new): Json<NewProject>,
) -> Result<(StatusCode, Json<Project>)> {
    Ok((StatusCode::CREATED, Json(app.create_project(&caller, new).await?)))
}

/// The running workers that a new project can be pinned to, for the install's owner.
#[utoipa::path(get, path = "/dedicated-workers", responses((status = OK, body = inline(Page<DedicatedWorker>))))]
async fn list_dedicated_workers(Auth(app, caller): Auth) -> Result<Json<Page<DedicatedWorker>>> {
    Ok(Json(app.dedicated_workers(&caller).await?))
}

/// Whether a pinned project waits for its worker.
#[utoipa::path(get, path = "/projects/{project}/worker", responses((status = OK, body = WorkerState)))]
async fn get_worker_state(Auth(app, caller): Auth, Path(project): Path<String>) -> Result<Json<WorkerState>> {
    Ok(Json(app.worker_state(&caller, &project).await?))
}

/// A project, by id or slug.
#[utoipa::path(get, path = "/projects/{project}", responses((status = OK, body = Project)))]
async fn get_project(Auth(app, caller): Auth, Path(project): Path<String>) -> Result<Json<Project>> {
    Ok(Json(app.project(&caller, &project).await?))
}

/// Change a project. Its slug and folder stay.
#[utoipa::path(patch, path = "/projects/{project}", responses((status = OK, body = Project)))]
async fn change_project(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Json(change): Json<ProjectChange>,
) -> Result<Json<Project>> {
    Ok(Json(app.change_project(&caller, &project, change).await?))
}

/// What deleting a project would take, and the git work that would be lost with it.
#[utoipa::path(get, path = "/projects/{project}/deletion", responses((status = OK, body = Deletion)))]
async fn survey_deletion(Auth(app, caller): Auth, Path(project): Path<String>) -> Result<Json<Deletion>> {
    Ok(Json(app.deletion(&caller, &project).await?))
}

/// Move a project to the trash, for 30 days. A linked folder is only unlinked.
#[utoipa::path(delete, path = "/projects/{project}", params(DeleteOptions), responses((status = NO_CONTENT)))]
async fn delete_project(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Query(options): Query<DeleteOptions>,
) -> Result<StatusCode> {
    app.delete_project(&caller, &project, &options).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The agent that a project is linked to.
#[utoipa::path(get, path = "/projects/{project}/agent", responses((status = OK, body = AgentLink)))]
async fn get_agent_link(Auth(app, caller): Auth, Path(project): Path<String>) -> Result<Json<AgentLink>> {
    Ok(Json(app.agent_link(&caller, &project).await?))
}

/// Link a project to an agent, or make it a blank slate.
#[utoipa::path(put, path = "/projects/{project}/agent", responses((status = OK, body = AgentLink)))]
async fn link_agent(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Json(link): Json<NewAgentLink>,
) -> Result<Json<AgentLink>> {
    Ok(Json(app.link_agent(&caller, &project, link).await?))
}
