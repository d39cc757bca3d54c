//! Published links. They are served like the preview of a site, but to anyone and from a snapshot.

use std::{convert::Infallible, sync::Arc};

use axum::{
    extract::FromRequestParts,
    http::{HeaderValue, request::Parts},
    response::{IntoResponse, Redirect, Response},
};
use workstead_app::{App, preview::TICKET, publish::LinkTemplate};
use workstead_core::publish::Kind;

use super::{Template, Ticketed, address::LINKS, files, page, policy};
use crate::{Hosts, Problem, Server, visitor::Site};

/// The address that links have, for passing on to others.
pub(crate) struct Links(pub LinkTemplate);

impl FromRequestParts<Server> for Links {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self, Infallible> {
        Ok(Self(LinkTemplate(match parts.extensions.get::<Arc<Hosts>>().zip(parts.extensions.get()) {
            Some((hosts, Site { own, public })) => {
                Template::at(LINKS, hosts, public.as_ref().unwrap_or(own)).0
            }
            // The command line with no server. Every link also answers under this path.
            None => format!("{}{LINKS}{TICKET}/", server.app.origin()),
        })))
    }
}

pub(super) async fn serve(app: &App, asked: &Ticketed, request: &Parts) -> Response {
    let (kind, mut response) = match answer(app, asked, request).await {
        Ok((kind, response)) => (Some(kind), response),
        Err(problem) => (None, page::refusal(problem, page::is_navigation(&request.headers))),
    };
    policy::impose(response.headers_mut(), policy::of_link(kind));
    response.headers_mut().insert("x-robots-tag", HeaderValue::from_static("noindex"));
    response
}

async fn answer(app: &App, asked: &Ticketed, request: &Parts) -> Result<(Kind, Response), Problem> {
    let (kind, site) = app.published(&asked.ticket, &asked.root).await?;
    let response = match asked.path.as_str() {
        "" => Redirect::temporary(&asked.root).into_response(),
        _ if policy::is_preflight(&request.method, &request.headers) => policy::preflight(&request.headers),
        page::SCRIPT => page::script().into_response(),
        _ if kind == Kind::Site && page::is_navigation(&request.headers) => {
            page::with_script(files::find(asked, &site, request).await?, &asked.root, None).await
        }
        _ => files::find(asked, &site, request).await?,
    };
    Ok((kind, response))
}
