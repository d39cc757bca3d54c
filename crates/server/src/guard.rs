//! Keeps other sites out: a page elsewhere cannot call the server, even through a name that resolves to it.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header},
    middleware::Next,
    response::Response,
};
use url::{Host, Url};

use crate::{Problem, problem::Result};

const SAFETY_HEADERS: [(HeaderName, &str); 3] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' blob: data:; object-src 'none'; \
         base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
];

/// The names that the server answers to, besides `localhost` and loopback addresses.
#[derive(Debug)]
pub struct Hosts {
    /// For a server that listens beyond loopback. Only names can be rebound, so any address is safe.
    pub any_address: bool,
    pub public_url: Option<Url>,
}

impl Hosts {
    fn knows(&self, url: &Url) -> bool {
        self.public_url.as_ref().is_some_and(|public| public.host() == url.host())
            || url.host().is_some_and(|host| match host {
                Host::Domain(name) => name == "localhost",
                Host::Ipv4(address) => address.is_loopback() || self.any_address,
                Host::Ipv6(address) => address.is_loopback() || self.any_address,
            })
    }

    fn check(&self, headers: &HeaderMap) -> Result<()> {
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        let Some(own) = Url::parse(&format!("http://{host}")).ok().filter(|own| self.knows(own)) else {
            let detail = "This server does not answer to that name. To use it, set `public_url`.";
            return Err(Problem::new(StatusCode::MISDIRECTED_REQUEST, "foreign-host", detail));
        };
        let is_own = |origin: &HeaderValue| {
            [Some(&own), self.public_url.as_ref()]
                .into_iter()
                .flatten()
                .any(|url| *origin == url.origin().ascii_serialization())
        };
        if headers.get(header::ORIGIN).is_some_and(|origin| !is_own(origin)) {
            let detail = "Pages of other sites may not call this server. Behind a proxy, set `public_url`.";
            return Err(Problem::new(StatusCode::FORBIDDEN, "foreign-origin", detail));
        }
        Ok(())
    }
}

pub(crate) async fn guard(State(hosts): State<Arc<Hosts>>, request: Request, next: Next) -> Result<Response> {
    hosts.check(request.headers())?;
    let mut response = next.run(request).await;
    for (name, value) in SAFETY_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response.headers_mut().entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    Ok(response)
}
