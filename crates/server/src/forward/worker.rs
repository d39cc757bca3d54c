//! A worker's listener, which answers only what another process has passed on.

use std::{io, sync::Arc};

use axum::{
    Router,
    extract::{ConnectInfo, Request, State},
    http::StatusCode,
    middleware::{self, Next},
    response::Response,
    routing::get,
    serve::ListenerExt,
};
use tokio::net::TcpListener;
use tower_http::catch_panic::CatchPanicLayer;
use workstead_app::{App, access::fingerprint};

use super::peer::{Envelope, Hops};
use crate::{
    API, Problem, Server, guard, ops,
    preview::{self, Ticketed},
    problem::{self, Result},
};

/// Serves `api` and previews to the install's other processes until `stop`, and then until the requests under way
/// are answered. `local_token` is that of `api`.
pub fn serve_worker<Stop: Future<Output = ()> + Send + 'static>(
    listener: TcpListener,
    app: App,
    api: Router,
    local_token: &str,
    stop: Stop,
) -> impl Future<Output = io::Result<()>> + use<Stop> {
    let port = listener.local_addr().map(|own| app.forbid_port(own.port()));
    let server = Server { app, local_token: fingerprint(local_token).into() };
    let site = Router::new()
        .nest_service(API, api)
        .layer(middleware::from_fn(require_peer))
        .route("/healthz", get("ok"))
        .merge(ops::routes(server.app.clone()))
        // Outside all routes, as a preview may have any path.
        .layer(middleware::from_fn_with_state(server, admit))
        .layer(CatchPanicLayer::custom(problem::panicked));
    async {
        port?;
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        axum::serve(listener, site).with_graceful_shutdown(stop).await
    }
}

async fn require_peer(request: Request, next: Next) -> Result<Response> {
    if request.extensions().get::<Hops>().is_none() {
        let detail = "This is a worker, which answers only its servers. Send the request to one of those.";
        return Err(Problem::new(StatusCode::MISDIRECTED_REQUEST, "not-a-server", detail));
    }
    Ok(next.run(request).await)
}

/// Makes a peer's request what it was when it reached the server.
async fn admit(State(server): State<Server>, mut request: Request, next: Next) -> Result<Response> {
    let Some(Envelope { hops, sender, hosts, .. }) = Envelope::take(&mut request, &server.local_token) else {
        return Ok(next.run(request).await);
    };
    request.extensions_mut().insert(hops);
    if let Some(sender) = sender {
        request.extensions_mut().insert(ConnectInfo(sender));
    }
    let Some(hosts) = hosts.map(Arc::new) else { return Ok(next.run(request).await) };
    match Ticketed::of(&hosts, &request) {
        Some(asked) => Ok(preview::serve(&server.app, hosts, &asked, request).await),
        None => guard::guard(State(hosts), request, next).await,
    }
}
