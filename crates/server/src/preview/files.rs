//! A site's files, over HTTP.

use std::{ops::Range, pin::pin};

use axum::{
    body::Body,
    extract::{
        FromRequest, Request,
        ws::{Message, WebSocketUpgrade},
    },
    http::{HeaderMap, Method, StatusCode, header, request::Parts},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use futures::StreamExt;
use mime_guess::mime;
use percent_encoding::percent_decode_str;
use workstead_app::{
    App,
    preview::{Found, Site, SiteFile},
};

use super::{Ticketed, page};
use crate::{Problem, problem::Result};

/// A page has nothing to say on its socket but that it is leaving.
const MAX_INCOMING_BYTES: usize = 1024;

pub(super) async fn serve(asked: &Ticketed, site: &Site, request: &Parts) -> Result<Response> {
    let is_navigation = page::is_navigation(&request.headers);
    // Before the page is read, so that no change falls between the two.
    let version = if is_navigation { Some(site.version().await?) } else { None };
    let response = find(asked, site, request).await?;
    Ok(if is_navigation { page::with_script(response, &asked.root, version).await } else { response })
}

/// The file as it is, or the page that says why there is none.
pub(super) async fn find(asked: &Ticketed, site: &Site, request: &Parts) -> Result<Response> {
    if ![Method::GET, Method::HEAD].contains(&request.method) {
        let detail = "This site is a folder of files, which takes nothing in. Start a server for that.";
        return Err(Problem::new(StatusCode::METHOD_NOT_ALLOWED, "wrong-method", detail));
    }
    let is_navigation = page::is_navigation(&request.headers);
    Ok(match site.find(&percent_decode_str(&asked.path).decode_utf8_lossy(), is_navigation).await {
        Ok(Found::File(file)) => send(file, &request.headers),
        Ok(Found::Folder) => {
            let name = asked.path.rsplit('/').next().unwrap_or_default();
            let query = request.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
            Redirect::temporary(&format!("./{name}/{query}")).into_response()
        }
        // With the script, this gives way to the page once a build has made it.
        Err(error) => page::refusal(error.into(), is_navigation),
    })
}

fn send(file: SiteFile, request: &HeaderMap) -> Response {
    let size = file.size();
    let (status, range, part) = match range(request, size) {
        None => (StatusCode::OK, 0..size, None),
        Some(range) if range.is_empty() => (StatusCode::RANGE_NOT_SATISFIABLE, 0..0, Some("*".into())),
        Some(Range { start, end }) => {
            (StatusCode::PARTIAL_CONTENT, start..end, Some(format!("{start}-{}", end - 1)))
        }
    };
    let kind = mime_guess::from_path(&file.name).first_or_octet_stream();
    let charset = if kind.type_() == mime::TEXT { "; charset=utf-8" } else { "" };
    let headers = [
        (header::CONTENT_TYPE, format!("{kind}{charset}")),
        (header::CONTENT_LENGTH, (range.end - range.start).to_string()),
        (header::ACCEPT_RANGES, "bytes".into()),
    ];
    let part = AppendHeaders(part.map(|part| (header::CONTENT_RANGE, format!("bytes {part}/{size}"))));
    (status, headers, part, Body::from_stream(file.bytes(range))).into_response()
}

/// The one range that media players ask for. Any other wish is answered with the whole file, as HTTP allows.
fn range(request: &HeaderMap, size: u64) -> Option<Range<u64>> {
    Some(match request.get(header::RANGE)?.to_str().ok()?.strip_prefix("bytes=")?.split_once('-')? {
        ("", length) => size.saturating_sub(length.parse().ok()?)..size,
        (first, "") => first.parse().ok()?..size,
        (first, last) => first.parse().ok()?..last.parse::<u64>().ok()?.saturating_add(1).min(size),
    })
}

/// A socket that keeps telling a page the site's version, which also keeps proxies from closing it.
pub(super) async fn versions(app: &App, asked: &Ticketed, site: Site, request: Request) -> Result<Response> {
    let upgrade = WebSocketUpgrade::from_request(request, &()).await;
    let upgrade =
        upgrade.map_err(|refusal| Problem::new(refusal.status(), "invalid", refusal.body_text()))?;
    let versions = app.site_versions(&asked.ticket, site);
    let upgrade = upgrade.read_buffer_size(MAX_INCOMING_BYTES).max_message_size(MAX_INCOMING_BYTES);
    Ok(upgrade.on_upgrade(|mut socket| async move {
        let mut versions = pin!(versions);
        loop {
            tokio::select! {
                version = versions.next() => match version {
                    Some(version) if socket.send(Message::text(version.to_string())).await.is_ok() => {}
                    _ => return,
                },
                incoming = socket.recv() => if !matches!(incoming, Some(Ok(_))) { return },
            }
        }
    }))
}
