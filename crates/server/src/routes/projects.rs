use axum::http::StatusCode;
use utoipa_axum::routes;
use workstead_app::{
    Page, Paging,
    agent::AgentChange,
    project::{NewProject, Project, ProjectChange, ProjectQuery},
};
use workstead_core::record::Agent;

use super::Routes;
use crate::{
    auth::Auth,
    extract::{Json, Path, Query},
    problem::Result,
};

pub(super) fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_projects, create_project))
        .routes(routes!(get_project, change_project))
        .routes(routes!(list_agents))
        .routes(routes!(change_agent))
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

/// Agents. The first one's home is Home.
#[utoipa::path(get, path = "/agents", responses((status = OK, body = inline(Page<Agent>))))]
async fn list_agents(Auth(app, caller): Auth) -> Result<Json<Page<Agent>>> {
    Ok(Json(app.agents(&caller).await?))
}

/// Change an agent, by id or slug.
#[utoipa::path(patch, path = "/agents/{agent}", responses((status = OK, body = Agent)))]
async fn change_agent(
    Auth(app, caller): Auth,
    Path(agent): Path<String>,
    Json(change): Json<AgentChange>,
) -> Result<Json<Agent>> {
    Ok(Json(app.change_agent(&caller, &agent, change).await?))
}
