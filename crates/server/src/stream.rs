//! Sends a stream as server-sent events, or over a WebSocket if the request asks for one.
//!
//! Browsers allow only six plain connections to a server, for all tabs together, so the web app uses sockets.

use std::{pin::pin, time::Duration};

use axum::{
    extract::ws::{Message, WebSocket, WebSocketUpgrade, rejection::WebSocketUpgradeRejection},
    response::{
        IntoResponse, Response,
        sse::{Event, KeepAlive, Sse},
    },
};
use futures::{Stream, StreamExt};
use serde::Serialize;

const PROTOCOL: &str = "workstead";
/// Proxies close connections that are silent for long.
const KEEP_ALIVE: Duration = Duration::from_secs(20);
/// Listeners have nothing to say but that they are leaving.
const MAX_INCOMING_BYTES: usize = 1024;

pub(crate) type MaybeSocket = Result<WebSocketUpgrade, WebSocketUpgradeRejection>;

/// `id` gives what `Last-Event-ID` resumes from.
pub(crate) fn respond<T: Serialize + Send + 'static>(
    socket: MaybeSocket,
    items: impl Stream<Item = T> + Send + 'static,
    id: fn(&T) -> Option<i64>,
) -> Response {
    if let Ok(socket) = socket {
        let socket = socket
            .protocols([PROTOCOL])
            .read_buffer_size(MAX_INCOMING_BYTES)
            .max_message_size(MAX_INCOMING_BYTES);
        return socket.on_upgrade(|socket| forward(items, socket));
    }
    let events = items.map(move |item| {
        id(&item).map_or_else(Event::default, |id| Event::default().id(id.to_string())).json_data(item)
    });
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::new().interval(KEEP_ALIVE)))
        .into_response()
}

async fn forward(items: impl Stream<Item = impl Serialize>, mut socket: WebSocket) {
    let mut items = pin!(items);
    loop {
        let message = tokio::select! {
            item = items.next() => match item.map(|item| serde_json::to_string(&item)) {
                Some(Ok(json)) => Message::text(json),
                _ => break,
            },
            incoming = socket.recv() => match incoming {
                Some(Ok(_)) => continue,
                _ => return,
            },
            () = tokio::time::sleep(KEEP_ALIVE) => Message::Ping(Vec::new().into()),
        };
        if socket.send(message).await.is_err() {
            return;
        }
    }
    let _ = socket.send(Message::Close(None)).await;
}
