//! Keeps other sites out: a page elsewhere cannot call the server, even through a name that resolves to it.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::Next,
    response::Response,
};
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::{
    Problem,
    preview::{PreviewUrl, Template},
    problem::Result,
    visitor::Site,
};

const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' blob: data:; \
    media-src blob:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// The names that the server answers to, besides `localhost` and loopback addresses.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hosts {
    /// For a server that listens beyond loopback. Only names can be rebound, so any address is safe.
    pub any_address: bool,
    pub public_url: Option<Url>,
    pub preview_url: Option<PreviewUrl>,
}

impl Hosts {
    pub(crate) fn knows(&self, url: &Url) -> bool {
        self.public_url.as_ref().is_some_and(|public| public.host() == url.host())
            || url.host().is_some_and(|host| match host {
                Host::Domain(name) => name == "localhost",
                Host::Ipv4(address) => address.is_loopback() || self.any_address,
                Host::Ipv6(address) => address.is_loopback() || self.any_address,
            })
    }

    /// Gives the address at which the sender has the web app, as far as the request tells.
    fn check(&self, headers: &HeaderMap) -> Result<Url> {
        let Some(own) = host(headers).filter(|own| self.knows(own)) else {
            let detail = "This server does not answer to that name. To use it, set `public_url`.";
            return Err(Problem::new(StatusCode::MISDIRECTED_REQUEST, "foreign-host", detail));
        };
        let mut addresses = self.public_url.iter().chain([&own]);
        let found = match headers.get(header::ORIGIN) {
            Some(origin) => addresses.find(|url| *origin == url.origin().ascii_serialization()),
            None => addresses.find(|url| url.host() == own.host()),
        };
        found.cloned().ok_or_else(foreign_origin)
    }

    /// The web app may frame previews, and nothing else. That also keeps a preview from leaving its frame's site.
    fn policy(&self, previews: &Template) -> Option<HeaderValue> {
        // A proxy may have replaced `Host`, so the page could be at the public address all the same.
        let public = self.public_url.as_ref().map(|url| Template::new(self, url));
        let mut frames: Vec<_> = public.iter().chain([previews]).map(Template::source).collect();
        frames.dedup();
        format!("{POLICY}; frame-src {}", frames.join(" ")).try_into().ok()
    }
}

pub(crate) fn host(headers: &HeaderMap) -> Option<Url> {
    Url::parse(&format!("http://{}", headers.get(header::HOST)?.to_str().ok()?)).ok()
}

pub(crate) fn foreign_origin() -> Problem {
    let detail = "Pages of other sites may not call this server. Behind a proxy, set `public_url`.";
    Problem::new(StatusCode::FORBIDDEN, "foreign-origin", detail)
}

pub(crate) async fn guard(
    State(hosts): State<Arc<Hosts>>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let own = hosts.check(request.headers())?;
    let previews = Template::new(&hosts, &own);
    let policy = hosts.policy(&previews).unwrap_or(HeaderValue::from_static(POLICY));
    request.extensions_mut().insert(previews);
    request.extensions_mut().insert(Site { own, public: hosts.public_url.clone() });
    request.extensions_mut().insert(hosts);
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, policy);
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    // Voice mode listens. Nothing that the app frames can.
    headers.insert("permissions-policy", HeaderValue::from_static("microphone=(self), camera=()"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    Ok(response)
}
