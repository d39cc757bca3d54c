use axum::{
    extract::State,
    http::{HeaderMap, StatusCode},
};
use uuid::Uuid;
use workstead_app::{
    Page, Paging,
    process::{
        self, Delivered, Delivery, HookChange, HookState, ImportQuery, Imported, ProcessScheduleChange,
        ProcessTemplate, ProcessText, ShownProcess,
    },
    sweep::{DecisionQuery, NewRuling, RaisedDecision},
};
use workstead_core::{id::DecisionId, process::ProcessChange};

use crate::{
    Server,
    auth::Auth,
    extract::{Body, Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![
        get_process,
        save_process,
        change_process_schedule,
        export_process,
        import_process,
        list_process_templates,
        get_task_webhook,
        save_task_webhook,
        delete_task_webhook,
        deliver_to_task_webhook,
        list_raised_decisions,
        get_raised_decision,
        decide_raised_decision,
    ]
}

/// A project's process. It has no steps while there is none.
#[utoipa::path(get, path = "/projects/{project}/process", responses((status = OK, body = ShownProcess)))]
async fn get_process(Auth(app, caller): Auth, Path(project): Path<String>) -> Result<Json<ShownProcess>> {
    Ok(Json(app.process(&caller, &project).await?))
}

/// Replace a project's process. Tasks under way keep the version that they started with.
#[utoipa::path(put, path = "/projects/{project}/process", responses((status = OK, body = ShownProcess)))]
async fn save_process(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Json(change): Json<ProcessChange>,
) -> Result<Json<ShownProcess>> {
    Ok(Json(app.save_process(&caller, &project, &change).await?))
}

/// Switch or change the schedule of a cycle's placement, or of a workflow's start.
#[utoipa::path(
    patch, path = "/projects/{project}/process/schedules/{id}", responses((status = OK, body = ShownProcess))
)]
async fn change_process_schedule(
    Auth(app, caller): Auth,
    Path((project, id)): Path<(String, Uuid)>,
    Json(change): Json<ProcessScheduleChange>,
) -> Result<Json<ShownProcess>> {
    Ok(Json(app.change_process_schedule(&caller, &project, id, change).await?))
}

/// A project's process as a YAML file, with the goals, guardrails and playbooks of its agents.
#[utoipa::path(get, path = "/projects/{project}/process/file", responses((status = OK, body = ProcessText)))]
async fn export_process(Auth(app, caller): Auth, Path(project): Path<String>) -> Result<Json<ProcessText>> {
    Ok(Json(app.export_process(&caller, &project).await?))
}

/// Replace a project's process by that of a YAML file. It makes the agents that are missing.
#[utoipa::path(
    put, path = "/projects/{project}/process/file", params(ImportQuery),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, body = Imported))
)]
async fn import_process(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Query(query): Query<ImportQuery>,
    Body(bytes): Body,
) -> Result<Json<Imported>> {
    Ok(Json(app.import_process(&caller, &project, &bytes, &query).await?))
}

/// The processes that come with Workstead, each as a file to import.
#[utoipa::path(get, path = "/process-templates", responses((status = OK, body = inline(Page<ProcessTemplate>))))]
async fn list_process_templates(_: Auth) -> Result<Json<Page<ProcessTemplate>>> {
    Ok(Json(process::templates()?))
}

/// The webhook that starts a workflow's tasks.
#[utoipa::path(get, path = "/projects/{project}/process/webhook", responses((status = OK, body = HookState)))]
async fn get_task_webhook(Auth(app, caller): Auth, Path(project): Path<String>) -> Result<Json<HookState>> {
    Ok(Json(app.hook(&caller, &project).await?))
}

/// Make or change a workflow's webhook. A new secret is in this answer, and in no other.
#[utoipa::path(put, path = "/projects/{project}/process/webhook", responses((status = OK, body = HookState)))]
async fn save_task_webhook(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Json(change): Json<HookChange>,
) -> Result<Json<HookState>> {
    Ok(Json(app.save_hook(&caller, &project, change).await?))
}

/// Remove a workflow's webhook.
#[utoipa::path(delete, path = "/projects/{project}/process/webhook", responses((status = NO_CONTENT)))]
async fn delete_task_webhook(Auth(app, caller): Auth, Path(project): Path<String>) -> Result<StatusCode> {
    app.delete_hook(&caller, &project).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Start a task. It takes no token, but a signature as in Standard Webhooks, or GitHub's `X-Hub-Signature-256`.
#[utoipa::path(
    post, path = "/hooks/{hook}", security(()),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = ACCEPTED, body = Delivered))
)]
async fn deliver_to_task_webhook(
    State(server): State<Server>,
    Path(hook): Path<Uuid>,
    headers: HeaderMap,
    Body(body): Body,
) -> Result<(StatusCode, Json<Delivered>)> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let delivered = server.app.deliver_to_hook(hook, &Delivery { header: &header, body: &body }).await?;
    Ok((StatusCode::ACCEPTED, Json(delivered)))
}

/// The decisions that a cycle's sweeps have raised, the newest first.
#[utoipa::path(
    get, path = "/projects/{project}/decisions", params(DecisionQuery, Paging),
    responses((status = OK, body = inline(Page<RaisedDecision>)))
)]
async fn list_raised_decisions(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Query(query): Query<DecisionQuery>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<RaisedDecision>>> {
    Ok(Json(app.raised_decisions(&caller, &project, &query, &paging).await?))
}

/// A decision that a sweep has raised.
#[utoipa::path(get, path = "/decisions/{decision}", params(("decision" = DecisionId, Path)), responses((status = OK, body = RaisedDecision)))]
async fn get_raised_decision(
    Auth(app, caller): Auth,
    Path(id): Path<DecisionId>,
) -> Result<Json<RaisedDecision>> {
    Ok(Json(app.raised_decision(&caller, id).await?))
}

/// Decide what a sweep has raised. The placement's next sweep is told.
#[utoipa::path(post, path = "/decisions/{decision}", params(("decision" = DecisionId, Path)), responses((status = OK, body = RaisedDecision)))]
async fn decide_raised_decision(
    Auth(app, caller): Auth,
    Path(id): Path<DecisionId>,
    Json(new): Json<NewRuling>,
) -> Result<Json<RaisedDecision>> {
    Ok(Json(app.rule(&caller, id, new).await?))
}
