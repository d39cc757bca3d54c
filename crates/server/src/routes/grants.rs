use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::IntoParams;
use workstead_app::{
    Page,
    grant::{Grant, Images, NewGrant},
};
use workstead_core::grant::GrantKind;

use crate::{
    auth::Auth,
    extract::{Json, Path, Query},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![list_grants, add_grant, revoke_grant, list_images]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Which {
    kind: GrantKind,
    /// Of a variable or a folder, as it is listed.
    name: Option<String>,
}

/// What a project or a home has been granted. Values and tokens are never returned.
#[utoipa::path(get, path = "/folders/{folder}/grants", responses((status = OK, body = inline(Page<Grant>))))]
async fn list_grants(Auth(app, caller): Auth, Path(folder): Path<String>) -> Result<Json<Page<Grant>>> {
    Ok(Json(app.list_grants(&caller, &folder).await?))
}

/// The container images that can be granted.
#[utoipa::path(get, path = "/images", responses((status = OK, body = Images)))]
async fn list_images(Auth(app, caller): Auth) -> Json<Images> {
    Json(app.images(&caller))
}

/// Grant a variable, a folder, a login or an image. Replacing one ends the commands, jobs and terminals there.
#[utoipa::path(post, path = "/folders/{folder}/grants", responses((status = OK, body = Grant)))]
async fn add_grant(
    Auth(app, caller): Auth,
    Path(folder): Path<String>,
    Json(new): Json<NewGrant>,
) -> Result<Json<Grant>> {
    Ok(Json(app.add_grant(&caller, &folder, new).await?))
}

/// Take a grant away, which ends the commands, jobs and terminals there.
#[utoipa::path(delete, path = "/folders/{folder}/grants", params(Which), responses((status = NO_CONTENT)))]
async fn revoke_grant(
    Auth(app, caller): Auth,
    Path(folder): Path<String>,
    Query(Which { kind, name }): Query<Which>,
) -> Result<StatusCode> {
    app.revoke_grant(&caller, &folder, kind, &name.unwrap_or_default()).await?;
    Ok(StatusCode::NO_CONTENT)
}
