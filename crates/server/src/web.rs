//! The web app, embedded in the binary.

use axum::{
    http::{StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::{MethodRouter, get},
};
use rust_embed::Embed;
use tower_http::compression::CompressionLayer;

#[derive(Embed)]
#[folder = "$WEB_DIST"]
struct Built;

pub(crate) fn service() -> MethodRouter {
    get(file).layer(CompressionLayer::new())
}

async fn file(uri: Uri) -> Response {
    let path = uri.path().trim_start_matches('/');
    // An asset's name holds its hash. Any other address is one of the app's screens.
    let (found, caching) = if path.starts_with("assets/") {
        (Built::get(path), "public, max-age=31536000, immutable")
    } else {
        (Built::get(path).or_else(|| Built::get("index.html")), "no-cache")
    };
    let Some(file) = found else { return StatusCode::NOT_FOUND.into_response() };
    ([(header::CONTENT_TYPE, file.metadata.mimetype()), (header::CACHE_CONTROL, caching)], file.data)
        .into_response()
}
