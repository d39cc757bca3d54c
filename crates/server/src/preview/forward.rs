//! Passes a request to a server in a boundary, as if a browser beside it had sent it.

use axum::{
    extract::Request,
    http::{HeaderName, HeaderValue, StatusCode, Uri, header},
    response::Response,
};
use url::{Position, Url};
use workstead_app::{App, preview::DevServer};

use super::{Ticketed, page};
use crate::{Problem, problem::Result, proxy};

/// Credentials, also those that a proxy in front of Workstead adds, and what tells of the address.
const KEPT_FROM_SERVER: &str = "authorization cookie forwarded referer cf-access- remote- tailscale- x-amzn-oidc- x-auth-request- \
     x-forwarded- x-goog- x-real-ip";
/// What would replace Workstead's policy, reach past it, or outlast the preview in the browser.
const KEPT_FROM_BROWSER: &str = "content-security-policy content-security-policy-report-only x-frame-options access-control- \
     cross-origin- alt-svc nel report-to reporting-endpoints set-cookie clear-site-data \
     strict-transport-security x-accel-";

pub(super) async fn forward(
    app: &App,
    asked: &Ticketed,
    server: &DevServer,
    mut request: Request,
) -> Result<Response> {
    if server.is_read_only && (!request.method().is_safe() || request.headers().contains_key(header::UPGRADE))
    {
        let detail = "A viewer can look at this server's pages, but cannot send it anything.";
        return Err(Problem::new(StatusCode::FORBIDDEN, "forbidden", detail));
    }
    let port = server.port;
    let failed = |cause: hyper::Error| {
        let detail = format!("The server on port {port} gave no answer in HTTP: {cause}.");
        Problem::new(StatusCode::BAD_GATEWAY, "bad-answer", detail)
    };
    let is_navigation = page::is_navigation(request.headers());
    localize(&mut request, port, is_navigation);

    // A socket or a stream of events would otherwise outlast the preview.
    let ended = app.visit_ended(&asked.ticket);
    let mut response = proxy::exchange(app.dial(server).await?, request, ended).await.map_err(failed)?;
    let headers = response.headers_mut();
    proxy::remove(headers, KEPT_FROM_BROWSER);
    // A cached answer would outlast the ticket, and keep the policy that it came with.
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
    if let Some(path) = headers.get(header::LOCATION).and_then(|to| own_path(to, port)) {
        headers.insert(header::LOCATION, path);
    }
    Ok(if is_navigation { page::with_script(response, &asked.root, None).await } else { response })
}

/// Development servers refuse a `Host` or an `Origin` that is not their own.
fn localize(request: &mut Request, port: u16, is_navigation: bool) {
    *request.uri_mut() = request.uri().path_and_query().cloned().map(Uri::from).unwrap_or_default();
    let headers = request.headers_mut();
    proxy::remove(headers, KEPT_FROM_SERVER);
    for (name, value) in [
        (header::HOST, format!("localhost:{port}")),
        (header::ORIGIN, format!("http://localhost:{port}")),
        (HeaderName::from_static("sec-fetch-site"), "same-origin".into()),
    ] {
        if let (Some(sent), Ok(local)) = (headers.get_mut(name), value.try_into()) {
            *sent = local;
        }
    }
    // A page must come as plain text, to take the script.
    if is_navigation {
        headers.remove(header::ACCEPT_ENCODING);
    }
}

/// The path of a redirect in which the server names itself, as the browser has no such server.
fn own_path(location: &HeaderValue, port: u16) -> Option<HeaderValue> {
    let url = Url::parse(location.to_str().ok()?).ok()?;
    let is_own = url.port_or_known_default() == Some(port)
        && matches!(url.host_str()?, "localhost" | "127.0.0.1" | "0.0.0.0" | "[::1]");
    url[Position::BeforePath..].try_into().ok().filter(|_| is_own)
}
