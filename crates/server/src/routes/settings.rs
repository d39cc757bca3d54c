use axum::http::StatusCode;
use workstead_app::{
    Page,
    provider::{self, Models, NewProvider, Preset, Provider},
    settings::{Settings, SettingsChange},
};
use workstead_sandbox::Diagnosis;

use crate::{
    auth::Auth,
    extract::{Json, Path},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![
        get_settings,
        change_settings,
        list_presets,
        list_providers,
        put_provider,
        delete_provider,
        list_models,
        diagnose
    ]
}

/// The organization's settings.
#[utoipa::path(get, path = "/settings", responses((status = OK, body = Settings)))]
async fn get_settings(Auth(app, caller): Auth) -> Result<Json<Settings>> {
    Ok(Json(app.settings(&caller).await?))
}

/// Set the default model.
#[utoipa::path(put, path = "/settings", responses((status = OK, body = Settings)))]
async fn change_settings(
    Auth(app, caller): Auth,
    Json(change): Json<SettingsChange>,
) -> Result<Json<Settings>> {
    Ok(Json(app.change_settings(&caller, change).await?))
}

/// Well-known providers and their addresses.
#[utoipa::path(get, path = "/provider-presets", responses((status = OK, body = inline(Page<Preset>))))]
async fn list_presets(_auth: Auth) -> Json<Page<Preset>> {
    Json(provider::presets())
}

/// The providers that are set up. Keys are never returned.
#[utoipa::path(get, path = "/providers", responses((status = OK, body = inline(Page<Provider>))))]
async fn list_providers(Auth(app, caller): Auth) -> Result<Json<Page<Provider>>> {
    Ok(Json(app.providers(&caller).await?))
}

/// Try a provider, store it if it answers, and list its models.
#[utoipa::path(put, path = "/providers/{name}", responses((status = OK, body = Models)))]
async fn put_provider(
    Auth(app, caller): Auth,
    Path(name): Path<String>,
    Json(new): Json<NewProvider>,
) -> Result<Json<Models>> {
    Ok(Json(app.put_provider(&caller, &name, new).await?))
}

/// Remove a provider and its key.
#[utoipa::path(delete, path = "/providers/{name}", responses((status = NO_CONTENT)))]
async fn delete_provider(Auth(app, caller): Auth, Path(name): Path<String>) -> Result<StatusCode> {
    app.delete_provider(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Ask a provider for its models.
#[utoipa::path(get, path = "/providers/{name}/models", responses((status = OK, body = Models)))]
async fn list_models(Auth(app, caller): Auth, Path(name): Path<String>) -> Result<Json<Models>> {
    Ok(Json(app.models(&caller, &name).await?))
}

/// What the boundary can enforce on this machine.
#[utoipa::path(get, path = "/boundary", responses((status = OK, body = Diagnosis)))]
async fn diagnose(Auth(app, caller): Auth) -> Result<Json<Diagnosis>> {
    Ok(Json(app.diagnose(&caller).await?))
}
