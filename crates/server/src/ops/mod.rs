//! What a load balancer and Prometheus ask of a server or a worker.

mod metrics;
mod requests;

use std::time::Duration;

use axum::{
    Router,
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use workstead_app::App;

pub use self::metrics::count_metrics;
pub(crate) use self::requests::observe;
use crate::{Problem, auth::Bearer, problem::Result};

/// A database that hangs must fail the check, not hold it.
const PATIENCE: Duration = Duration::from_secs(3);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// They belong outside the guard, as those who ask know a process by any name. No answer is of use to a foreign page.
pub(crate) fn routes(app: App) -> Router {
    Router::new().route("/readyz", get(ready)).route("/metrics", get(scrape)).with_state(app)
}

async fn ready(State(app): State<App>) -> Result<&'static str> {
    let refusal = |code, detail| Problem::new(StatusCode::SERVICE_UNAVAILABLE, code, detail);
    if app.is_draining() {
        return Err(refusal("draining", "This process is stopping."));
    }
    let cause = match tokio::time::timeout(PATIENCE, app.check_ready()).await {
        Ok(Ok(())) => return Ok("ok"),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "the database gave no answer in time".into(),
    };
    // Anyone may ask, and the cause may name other machines.
    tracing::warn!(%cause, "this process is not ready");
    Err(refusal("not-ready", "This process cannot do its work now. Its log has the cause."))
}

async fn scrape(State(app): State<App>, token: Result<Bearer>) -> Result<impl IntoResponse> {
    let metrics = metrics::counted().ok_or_else(|| {
        Problem::new(StatusCode::NOT_FOUND, "not-found", "Metrics are off. Set `metrics.token`.")
    })?;
    if !token.is_ok_and(|Bearer(token)| metrics.admits(&token)) {
        let detail = "Send `Authorization: Bearer TOKEN`, with the value of `metrics.token`.";
        return Err(Problem::new(StatusCode::UNAUTHORIZED, "unauthenticated", detail));
    }
    let install = tokio::time::timeout(PATIENCE, metrics::of_install(&app)).await;
    // A process's own figures matter most while the database is away.
    let install = install.ok().and_then(std::result::Result::ok).unwrap_or_default();
    let unwritten =
        |_| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", "The metrics cannot be written.");
    let text = metrics.encode(&install).map_err(unwritten)?;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS), (header::CACHE_CONTROL, "no-store")], text))
}
