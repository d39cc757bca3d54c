//! Routes, event streams, sign-in and the embedded web app. It holds no rule and no query.

mod auth;
mod extract;
mod forward;
mod guard;
mod openapi;
mod ops;
mod preview;
mod problem;
mod proxy;
mod route;
mod routes;
mod stream;
mod visitor;
mod web;

use std::{io, net::SocketAddr, sync::Arc};

use axum::{Router, extract::DefaultBodyLimit, middleware, routing::get, serve::ListenerExt};
use tokio::net::TcpListener;
use tower_http::catch_panic::CatchPanicLayer;
use workstead_app::{App, access::fingerprint};

pub use crate::{
    forward::serve_worker, guard::Hosts, openapi::document, ops::count_metrics, preview::PreviewUrl,
    problem::Problem, visitor::Link,
};

/// For every request but an upload.
pub const MAX_BODY_BYTES: usize = 2 * 1024 * 1024;
pub const API: &str = "/api/v1";

#[derive(Clone)]
struct Server {
    app: App,
    /// The fingerprint of the token that stands for the install's owner on this machine.
    local_token: Arc<str>,
}

/// The API alone, with no prefix.
pub fn api(app: App, local_token: &str) -> Router {
    let server = Server { app, local_token: fingerprint(local_token).into() };
    routes::all(server.app.disabled())
        .map(|route| ops::observe(forward::around(route, &server)))
        .fold(Router::new(), |router, route| router.route(&route.path, route.serve))
        .fallback(problem::no_route)
        .method_not_allowed_fallback(problem::wrong_method)
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(server)
}

/// Serves the API, the web app and previews until `stop`, and then until the requests under way are answered.
pub async fn serve(
    listener: TcpListener,
    app: App,
    api: Router,
    hosts: Hosts,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    let hosts = Arc::new(hosts);
    let site = Router::new()
        .route("/healthz", get("ok"))
        .nest_service(API, api.clone())
        .nest_service("/api", api)
        .fallback_service(web::service())
        .layer(middleware::from_fn_with_state(Arc::clone(&hosts), guard::guard))
        .merge(ops::routes(app.clone()))
        .layer(middleware::from_fn_with_state((app, hosts), preview::divert))
        .layer(CatchPanicLayer::custom(problem::panicked));
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    axum::serve(listener, site.into_make_service_with_connect_info::<SocketAddr>())
        .with_graceful_shutdown(stop)
        .await
}
