//! Serves previews and published links. A request for one is answered here, and reaches neither the API nor the web app.

mod address;
mod files;
mod forward;
mod link;
mod page;
mod policy;

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use workstead_app::{
    App,
    destination::{Destination, Need},
    preview::{Shown, Visit},
    publish::KEY_START,
};

pub use self::address::PreviewUrl;
pub(crate) use self::{
    address::{Template, Ticketed},
    link::Links,
};
use crate::{
    Hosts, Problem,
    forward::{Passage, Passed},
    guard,
    problem::Result,
};

/// Takes the requests for previews, and lets the others by.
pub(crate) async fn divert(
    State((app, hosts)): State<(App, Arc<Hosts>)>,
    request: Request,
    next: Next,
) -> Response {
    let Some(asked) = Ticketed::of(&hosts, &request) else { return next.run(request).await };
    if asked.ticket.starts_with(KEY_START) {
        return link::serve(&app, &asked, &request.into_parts().0).await;
    }
    serve(&app, hosts, &asked, request).await
}

/// Serves a preview, or has the worker do so that its project is with.
pub(crate) async fn serve(app: &App, hosts: Arc<Hosts>, asked: &Ticketed, mut request: Request) -> Response {
    if !app.is_scaled_out() {
        return serve_here(app, asked, request).await;
    }
    let is_navigation = page::is_navigation(request.headers());
    request.extensions_mut().insert(hosts);
    let passed = match app.destination_of_visit(&asked.ticket).await {
        Ok(Destination::Here(_seat)) => return serve_here(app, asked, request).await,
        Ok(Destination::At(workers)) => {
            Passage { app, need: Need::Worker, prefix: "", is_local: false }.pass(&workers, request).await
        }
        Err(error) => Err(error.into()),
    };
    match passed {
        Ok(Passed::Answered(response)) => response,
        Ok(Passed::Back(request)) => serve_here(app, asked, request).await,
        Err(problem) => held_in(Err(problem), policy::content_security(None), is_navigation),
    }
}

async fn serve_here(app: &App, asked: &Ticketed, request: Request) -> Response {
    let is_navigation = page::is_navigation(request.headers());
    let visit = admit(app, asked, request.headers().get(header::ORIGIN)).await;
    let policy = policy::content_security(visit.as_ref().ok());
    let answer = match visit {
        Ok(visit) => answer(app, asked, visit, request).await,
        Err(problem) => Err(problem),
    };
    held_in(answer, policy, is_navigation)
}

fn held_in(answer: Result<Response>, policy: header::HeaderValue, is_navigation: bool) -> Response {
    let mut response = answer.unwrap_or_else(|problem| page::refusal(problem, is_navigation));
    policy::impose(response.headers_mut(), policy);
    response
}

async fn admit(app: &App, asked: &Ticketed, origin: Option<&header::HeaderValue>) -> Result<Visit> {
    let visit = app.visit(&asked.ticket).await?;
    if visit.root.path() != asked.root {
        return Err(Problem::new(StatusCode::NOT_FOUND, "not-found", "This preview has another address."));
    }
    if origin.is_some_and(|origin| origin != policy::OPAQUE_ORIGIN) {
        return Err(guard::foreign_origin());
    }
    Ok(visit)
}

async fn answer(app: &App, asked: &Ticketed, visit: Visit, request: Request) -> Result<Response> {
    let is_preflight = policy::is_preflight(request.method(), request.headers());
    match visit.shown {
        _ if is_preflight => Ok(policy::preflight(request.headers())),
        _ if asked.path == page::SCRIPT => Ok(page::script().into_response()),
        Shown::Site(site) if asked.path == page::VERSIONS => files::versions(app, asked, site, request).await,
        Shown::Site(site) => files::serve(asked, &site, &request.into_parts().0).await,
        Shown::Server(server) => forward::forward(app, asked, &server, request).await,
    }
}
