//! The headers that hold a preview in: an opaque origin, and no more of the network than its project has.

use axum::{
    http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header},
    response::{IntoResponse, Response},
};
use url::Host;
use workstead_app::preview::Visit;
use workstead_core::{
    publish::Kind,
    rights::{Network, Rights},
};

/// How a page with no origin of its own names itself.
pub(super) const OPAQUE_ORIGIN: &str = "null";

/// Not `allow-same-origin`, and nothing that opens or steers another window. The web app's frame has the same.
const SANDBOX: &str = "sandbox allow-scripts allow-forms allow-modals allow-downloads allow-pointer-lock allow-orientation-lock";
/// For Workstead's own word on a ticket that is no good.
const CLOSED: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'";

const IMPOSED: [(HeaderName, &str); 6] = [
    // To such a page its own files are another origin's. The ticket is what keeps others from them.
    (header::ACCESS_CONTROL_ALLOW_ORIGIN, OPAQUE_ORIGIN),
    (header::ACCESS_CONTROL_ALLOW_CREDENTIALS, "true"),
    (header::ACCESS_CONTROL_EXPOSE_HEADERS, "*"),
    // The address holds the ticket.
    (header::REFERRER_POLICY, "no-referrer"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::X_DNS_PREFETCH_CONTROL, "off"),
];

/// There is no `frame-ancestors`: it cannot name an opaque origin, so a page could not frame its own pages.
pub(super) fn content_security(visit: Option<&Visit>) -> HeaderValue {
    let policy = visit.map(|Visit { root, rights, .. }| {
        // A policy has no way to spell an IPv6 address.
        let own = match root.host() {
            Some(Host::Ipv6(_)) => "'self'".into(),
            _ => format!("{root} {}", root.as_str().replacen("http", "ws", 1)),
        };
        let sources = [own, allowed(rights)].join(" ");
        let sources = sources.trim_end();
        format!("{SANDBOX}; default-src {sources} data: blob: 'unsafe-inline' 'unsafe-eval'; form-action {sources}")
    });
    or_closed(policy)
}

/// A published site is public, so it may use the public web. A chat or a picture runs and loads nothing.
pub(super) fn of_link(kind: Option<Kind>) -> HeaderValue {
    let policy = kind.map(|kind| match kind {
        Kind::Site => format!(
            "{SANDBOX} allow-popups allow-popups-to-escape-sandbox; \
             default-src 'self' https: wss: data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self' https:"
        ),
        Kind::Chat => CLOSED.into(),
        Kind::Media => format!("{CLOSED}; img-src 'self' data:; media-src 'self'"),
    });
    or_closed(policy)
}

fn or_closed(policy: Option<String>) -> HeaderValue {
    policy.and_then(|policy| policy.try_into().ok()).unwrap_or(HeaderValue::from_static(CLOSED))
}

/// A browser cannot tell private addresses from public ones, and services at those seldom have a certificate.
/// So plain HTTP goes only to a host that is listed with its port.
fn allowed(rights: &Rights) -> String {
    let listed = rights.hosts.iter().map(|pattern| match pattern.to_string() {
        host if host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok()) => {
            format!("https://{host} wss://{host} http://{host} ws://{host}")
        }
        host => format!("https://{host}:* wss://{host}:*"),
    });
    let sources: Vec<_> = match rights.network {
        Network::Off => Vec::new(),
        Network::Ask | Network::List => listed.collect(),
        Network::On => listed.chain(["https: wss:".into()]).collect(),
    };
    sources.join(" ")
}

pub(super) fn impose(headers: &mut HeaderMap, policy: HeaderValue) {
    headers.insert(header::CONTENT_SECURITY_POLICY, policy);
    for (name, value) in IMPOSED {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
}

pub(super) fn is_preflight(method: &Method, request: &HeaderMap) -> bool {
    method == Method::OPTIONS && request.contains_key(header::ACCESS_CONTROL_REQUEST_METHOD)
}

/// A page may send its own server whatever it could if they shared an origin.
pub(super) fn preflight(asked: &HeaderMap) -> Response {
    let granted = [
        (header::ACCESS_CONTROL_REQUEST_METHOD, header::ACCESS_CONTROL_ALLOW_METHODS),
        (header::ACCESS_CONTROL_REQUEST_HEADERS, header::ACCESS_CONTROL_ALLOW_HEADERS),
    ];
    let granted = granted.into_iter().filter_map(|(wish, grant)| Some((grant, asked.get(wish)?.clone())));
    (StatusCode::NO_CONTENT, granted.collect::<HeaderMap>()).into_response()
}
