//! Gets each request to the process that can answer it, when the install is scaled out.

mod peer;
mod plan;
mod worker;

use std::sync::Arc;

use axum::{
    extract::{FromRequest, FromRequestParts, RawPathParams, Request, State},
    http::request::Parts,
    middleware::{self, Next},
    response::Response,
};
use serde::Deserialize;
use workstead_app::{
    access::Credential,
    destination::{About, Destination},
};

pub(crate) use self::peer::{Passage, Passed};
use self::plan::Naming;
pub use self::worker::serve_worker;
use crate::{API, Server, auth::AsGuest, extract::Body, problem::Result, route::Route, visitor::With};

/// The fields by which a body names where it belongs. Its route checks the rest.
#[derive(Default, Deserialize)]
struct Named {
    worker: Option<String>,
    project: Option<String>,
    folder: Option<String>,
}

/// Leaves the route as it is in a single process.
pub(crate) fn around(route: Route, server: &Server) -> Route {
    if !server.app.is_scaled_out() {
        return route;
    }
    let layer = middleware::from_fn_with_state((server.clone(), Arc::from(route.path.as_str())), direct);
    Route { serve: route.serve.route_layer(layer), ..route }
}

async fn direct(
    State((server, route)): State<(Server, Arc<str>)>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let Some((naming, need)) = plan::of(request.method(), &route) else {
        return Ok(next.run(request).await);
    };
    let (mut head, mut body) = request.into_parts();
    // The widest door. The route checks again at its own, wherever it is answered.
    let AsGuest(app, caller) = AsGuest::from_request_parts(&mut head, &server).await?;
    let With(credential) = With::from_request_parts(&mut head, &server).await?;
    let about = match naming {
        Naming::Key => first_parameter(&mut head).await.map(About::Key),
        Naming::Agent => first_parameter(&mut head).await.map(About::Agent),
        Naming::Body => {
            let Body(bytes) = Body::from_request(Request::from_parts(head.clone(), body), &()).await?;
            let Named { worker, project, folder } = serde_json::from_slice(&bytes).unwrap_or_default();
            body = bytes.into();
            worker.map(About::Worker).or(project.or(folder).map(About::Key))
        }
        Naming::Nothing => None,
    };
    let request = Request::from_parts(head, body);
    match app.destination(&caller, about.unwrap_or(About::Nothing), need).await? {
        Destination::Here(_seat) => Ok(next.run(request).await),
        Destination::At(workers) => {
            let is_local = matches!(credential, Credential::Local);
            match (Passage { app: &app, need, prefix: API, is_local }).pass(&workers, request).await? {
                Passed::Answered(response) => Ok(response),
                Passed::Back(request) => Ok(next.run(request).await),
            }
        }
    }
}

async fn first_parameter(head: &mut Parts) -> Option<String> {
    let path = RawPathParams::from_request_parts(head, &()).await.ok()?;
    path.iter().next().map(|(_, value)| value.into())
}
