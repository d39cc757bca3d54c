//! Where previews and published links live: at a host name of their own where one can be had, and otherwise under a path.

use axum::extract::Request;
use serde::{Deserialize, Serialize};
use url::{Position, Url};
use workstead_app::preview::TICKET;

use crate::{Hosts, guard};

const PREFIX: &str = "/previews/";
pub(super) const LINKS: &str = "/published/";
/// Browsers take every name below this one for loopback, with no lookup.
const LOCALHOST: &str = ".localhost";

/// The `preview_url` setting: an origin whose first label is `*`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct PreviewUrl(Url);

impl TryFrom<String> for PreviewUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_fit = |url: &Url| {
            let domain = url.domain().and_then(|name| name.strip_prefix("*."));
            ["http", "https"].contains(&url.scheme())
                && domain.is_some_and(|domain| !domain.is_empty() && !domain.contains(TICKET))
                && url.as_str() == url.origin().ascii_serialization() + "/"
        };
        let url = Url::parse(&text).ok().filter(is_fit);
        url.map(Self).ok_or("write it like https://*.preview.example.com, with no path")
    }
}

/// The address that previews have for one browser, with [`TICKET`] in it.
#[derive(Clone)]
pub(crate) struct Template(pub String);

impl Template {
    /// For a browser that has the web app at `app`.
    pub fn new(hosts: &Hosts, app: &Url) -> Self {
        Self::at(PREFIX, hosts, app)
    }

    /// Under `prefix` if there is no host name to be had.
    pub(super) fn at(prefix: &str, hosts: &Hosts, app: &Url) -> Self {
        Self(match (&hosts.preview_url, app.scheme(), app.host_str()) {
            (Some(PreviewUrl(url)), ..) => url.to_string(),
            (None, "http", Some("localhost" | "127.0.0.1" | "[::1]")) => {
                format!("http://{TICKET}{LOCALHOST}{}/", &app[Position::AfterHost..Position::AfterPort])
            }
            _ => format!("{}{prefix}{TICKET}/", app.origin().ascii_serialization()),
        })
    }

    /// As a content security policy names these addresses, and no others that can be framed.
    pub fn source(&self) -> &str {
        if self.0.contains(PREFIX) { "'self'" } else { &self.0 }
    }
}

/// A request's address, taken apart.
pub(crate) struct Ticketed {
    pub ticket: String,
    /// The path that stands for the preview's `/`.
    pub root: String,
    /// From that `/` on, still percent-encoded. Empty for a link that has lost its last slash.
    pub path: String,
}

impl Ticketed {
    /// `None` unless the request is for a preview.
    pub fn of(hosts: &Hosts, request: &Request) -> Option<Self> {
        let (host, path) = (guard::host(request.headers())?, request.uri().path());
        if hosts.knows(&host) {
            let (prefix, rest) = [PREFIX, LINKS].iter().find_map(|it| Some((it, path.strip_prefix(it)?)))?;
            let (ticket, path) = rest.split_at(rest.find('/').or((*prefix == LINKS).then_some(rest.len()))?);
            return Some(Self {
                ticket: ticket.into(),
                root: format!("{prefix}{ticket}/"),
                path: path.into(),
            });
        }
        let chosen = hosts.preview_url.as_ref().and_then(|url| url.0.domain()?.strip_prefix(TICKET));
        let ticket = host.domain()?.strip_suffix(chosen.unwrap_or(LOCALHOST))?;
        Some(Self { ticket: ticket.into(), root: "/".into(), path: path.into() })
    }
}
