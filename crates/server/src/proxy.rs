//! Passes one request on over a connection of its own, streaming both ways, also once it has become a WebSocket.

use axum::{
    body::Body,
    extract::Request,
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Version, header},
    response::Response,
};
use futures::{FutureExt, future::select};
use hyper::{client::conn::http1, upgrade::OnUpgrade};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;

const HOP_BY_HOP: &str = "connection keep-alive proxy- te transfer-encoding upgrade";

/// At `until` the connection is cut, whatever is under way on it.
pub(crate) async fn exchange(
    stream: TcpStream,
    mut request: Request,
    until: impl Future<Output = ()> + Send + 'static,
) -> hyper::Result<Response> {
    let (client, until) = (hyper::upgrade::on(&mut request), until.boxed().shared());
    let headers = request.headers_mut();
    let wants_socket =
        headers.get(header::UPGRADE).is_some_and(|to| to.as_bytes().eq_ignore_ascii_case(b"websocket"));
    for_next_hop(headers, wants_socket);

    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    // It ends with the answer's body.
    tokio::spawn(select(connection.with_upgrades(), until.clone()).map(drop));
    let mut response = sender.send_request(request).await?.map(Body::new);

    let is_socket = response.status() == StatusCode::SWITCHING_PROTOCOLS;
    if is_socket {
        tokio::spawn(select(join(client, hyper::upgrade::on(&mut response)).boxed(), until).map(drop));
    }
    // An old server's version would make this end close its connection too.
    *response.version_mut() = Version::HTTP_11;
    for_next_hop(response.headers_mut(), is_socket);
    Ok(response)
}

/// In `names` one that ends with a dash stands for all that start with it.
pub(crate) fn remove(headers: &mut HeaderMap, names: &str) {
    let is_listed = |name: &&HeaderName| {
        let is_named = |listed: &str| {
            if listed.ends_with('-') { name.as_str().starts_with(listed) } else { *name == listed }
        };
        names.split_whitespace().any(is_named)
    };
    for name in headers.keys().filter(is_listed).cloned().collect::<Vec<_>>() {
        headers.remove(name);
    }
}

fn for_next_hop(headers: &mut HeaderMap, is_socket: bool) {
    remove(headers, HOP_BY_HOP);
    if is_socket {
        headers.insert(header::CONNECTION, HeaderValue::from_static("upgrade"));
        headers.insert(header::UPGRADE, HeaderValue::from_static("websocket"));
    }
}

async fn join(client: OnUpgrade, server: OnUpgrade) {
    if let Ok((client, server)) = tokio::try_join!(client, server) {
        let _ = tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut TokioIo::new(server)).await;
    }
}
