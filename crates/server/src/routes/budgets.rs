use uuid::Uuid;
use workstead_app::{
    budget::{Budget, Budgets, NewBudget, NewLocality, NewPrice},
    usage::{UsageQuery, UsageReport},
};
use workstead_core::budget::{Prices, RunBudgets};

use crate::{
    auth::Auth,
    extract::{Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![
        list_budgets,
        get_budget,
        set_budget,
        get_project_budget,
        set_project_budget,
        set_run_budgets,
        get_prices,
        set_price,
        set_locality,
        get_usage
    ]
}

/// The budgets of the organization and its members.
#[utoipa::path(get, path = "/budgets", responses((status = OK, body = Budgets)))]
async fn list_budgets(Auth(app, caller): Auth) -> Result<Json<Budgets>> {
    Ok(Json(app.budgets(&caller).await?))
}

/// The budget of a run, a project, a member or the organization, by that one's id.
#[utoipa::path(get, path = "/budgets/{id}", responses((status = OK, body = Budget)))]
async fn get_budget(Auth(app, caller): Auth, Path(id): Path<Uuid>) -> Result<Json<Budget>> {
    Ok(Json(app.budget(&caller, id).await?))
}

/// Set the budget of a run or a project or, as an admin, of a member or the organization.
#[utoipa::path(put, path = "/budgets/{id}", responses((status = OK, body = Budget)))]
async fn set_budget(
    Auth(app, caller): Auth,
    Path(id): Path<Uuid>,
    Json(new): Json<NewBudget>,
) -> Result<Json<Budget>> {
    Ok(Json(app.set_budget(&caller, id, new).await?))
}

/// A project's budget, and those of its runs.
#[utoipa::path(get, path = "/projects/{p}/budget", responses((status = OK, body = Budget)))]
async fn get_project_budget(Auth(app, caller): Auth, Path(p): Path<String>) -> Result<Json<Budget>> {
    Ok(Json(app.project_budget(&caller, &p).await?))
}

/// Set what a project may spend in a day or a month.
#[utoipa::path(put, path = "/projects/{p}/budget", responses((status = OK, body = Budget)))]
async fn set_project_budget(
    Auth(app, caller): Auth,
    Path(p): Path<String>,
    Json(new): Json<NewBudget>,
) -> Result<Json<Budget>> {
    Ok(Json(app.set_project_budget(&caller, &p, new).await?))
}

/// Set what each of a project's runs may spend.
#[utoipa::path(put, path = "/projects/{p}/budget/runs", responses((status = OK, body = Budget)))]
async fn set_run_budgets(
    Auth(app, caller): Auth,
    Path(p): Path<String>,
    Json(runs): Json<RunBudgets>,
) -> Result<Json<Budget>> {
    Ok(Json(app.set_run_budgets(&caller, &p, runs).await?))
}

/// The prices that admins have entered, and the providers that they have marked.
#[utoipa::path(get, path = "/prices", responses((status = OK, body = Prices)))]
async fn get_prices(Auth(app, caller): Auth) -> Result<Json<Prices>> {
    Ok(Json(app.prices(&caller).await?))
}

/// Enter a model's price, as an admin.
#[utoipa::path(put, path = "/prices/models", responses((status = OK, body = Prices)))]
async fn set_price(Auth(app, caller): Auth, Json(new): Json<NewPrice>) -> Result<Json<Prices>> {
    Ok(Json(app.set_price(&caller, new).await?))
}

/// Mark a provider as local, and so free, or as not, as an admin.
#[utoipa::path(put, path = "/prices/local", responses((status = OK, body = Prices)))]
async fn set_locality(Auth(app, caller): Auth, Json(new): Json<NewLocality>) -> Result<Json<Prices>> {
    Ok(Json(app.set_locality(&caller, new).await?))
}

/// Cost and tokens by day, project, agent, model and member.
#[utoipa::path(get, path = "/usage", params(UsageQuery), responses((status = OK, body = UsageReport)))]
async fn get_usage(Auth(app, caller): Auth, Query(query): Query<UsageQuery>) -> Result<Json<UsageReport>> {
    Ok(Json(app.usage_report(&caller, query).await?))
}
