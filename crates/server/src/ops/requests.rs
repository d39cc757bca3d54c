//! A span and a log line for each request to the API. They name its route's pattern, since a path holds names.

use std::{sync::Arc, time::Instant};

use axum::{
    extract::{Request, State},
    middleware::{self, Next},
    response::Response,
};
use tracing::{Instrument, Level, field::Empty, level_filters::LevelFilter};

use crate::route::Route;

/// Where nothing listens it adds nothing, as a layer costs allocations for each route and each request.
pub(crate) fn observe(route: Route) -> Route {
    if LevelFilter::current() < Level::DEBUG {
        return route;
    }
    // Only around the route's own methods: a sender can make up others without end, and each would be a new series.
    let watch = middleware::from_fn_with_state(Arc::from(route.path.as_str()), watch);
    Route { serve: route.serve.route_layer(watch), ..route }
}

async fn watch(State(route): State<Arc<str>>, request: Request, next: Next) -> Response {
    let method = request.method().clone();
    let (method, route) = (method.as_str(), &*route);
    let span = tracing::trace_span!(
        "request",
        otel.name = format_args!("{method} {route}"),
        otel.kind = "server",
        method,
        route,
        status = Empty
    );
    let started = Instant::now();
    let response = next.run(request).instrument(span.clone()).await;
    let status = response.status();
    span.record("status", status.as_str());
    let seconds = started.elapsed().as_secs_f64();
    tracing::debug!(method, route, status = status.as_u16(), seconds, "a request was answered");
    response
}
