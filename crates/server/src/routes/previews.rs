use axum::{Extension, extract::State, http::StatusCode};
use workstead_app::{
    Page,
    access::fingerprint,
    preview::{Listening, NewPreview, Preview},
};

use crate::{
    Server,
    auth::{AnyRole, Auth, Bearer},
    extract::{Json, Path},
    preview::Template,
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![create_preview, list_ports]
}

/// Get the address of a preview: of a page in the folder, or of a server in its boundary.
#[utoipa::path(post, path = "/folders/{folder}/previews", responses((status = CREATED, body = Preview)))]
async fn create_preview(
    AnyRole(app, caller): AnyRole,
    State(server): State<Server>,
    Bearer(token): Bearer,
    Extension(Template(template)): Extension<Template>,
    Path(folder): Path<String>,
    Json(new): Json<NewPreview>,
) -> Result<(StatusCode, Json<Preview>)> {
    // The local token cannot be revoked.
    let revocable = Some(token.as_str()).filter(|token| fingerprint(token) != *server.local_token);
    Ok((StatusCode::CREATED, Json(app.preview(&caller, revocable, &folder, new, &template).await?)))
}

/// The ports on which something listens in the folder's boundary.
#[utoipa::path(get, path = "/folders/{folder}/ports", responses((status = OK, body = inline(Page<Listening>))))]
async fn list_ports(Auth(app, caller): Auth, Path(folder): Path<String>) -> Result<Json<Page<Listening>>> {
    Ok(Json(app.ports(&caller, &folder).await?))
}
