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
    preview::{Shown, Visit},
    publish::KEY_START,
};

pub use self::address::PreviewUrl;
use self::address::Ticketed;
pub(crate) use self::{address::Template, link::Links};
use crate::{Hosts, Problem, guard, problem::Result};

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
    let is_navigation = page::is_navigation(request.headers());
    let visit = admit(&app, &asked, request.headers().get(header::ORIGIN)).await;
    let policy = policy::content_security(visit.as_ref().ok());
    let answer = match visit {
        Ok(visit) => answer(&app, &asked, visit, request).await,
        Err(problem) => Err(problem),
    };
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
