//! A model server for tests. It plays prepared replies and keeps every request.
//!
//! A reply is rendered in the wire format that the request's path names, so one script serves any
//! provider.

// A test helper fails by panicking.
#![allow(clippy::expect_used)]

mod render;
mod reply;
mod sent;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use axum::body::to_bytes;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::Method;
use axum::response::Response;
use axum::serve::ListenerExt;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinHandle;

pub use reply::{Release, Reply, call, calls, document, events, raw, raw_call, refuse, say};
pub use sent::Sent;

/// How long `wait_for` waits before it fails the test.
const PATIENCE: Duration = Duration::from_mins(1);

type Responder = Arc<dyn Fn(&Sent) -> Reply + Send + Sync>;

struct Script {
    queue: VecDeque<Reply>,
    responder: Responder,
    get_responder: Responder,
    requests: Vec<Sent>,
    gets: Vec<Sent>,
    selection_responder: Responder,
    cue_responder: Responder,
    cue_calls: Vec<Sent>,
    selections: Vec<Sent>,
}

/// A server on a free loopback port. It stops listening when dropped.
pub struct Scripted {
    url: String,
    script: watch::Sender<Script>,
    server: JoinHandle<()>,
}

impl Scripted {
    pub async fn start() -> Self {
        let script = watch::Sender::new(Script {
            queue: VecDeque::new(),
            responder: Arc::new(|_| say("done")),
            get_responder: Arc::new(list_mock),
            requests: Vec::new(),
            gets: Vec::new(),
            selection_responder: Arc::new(|_| say("[]")),
            selections: Vec::new(),
            cue_responder: Arc::new(|_| say("[]")),
            cue_calls: Vec::new(),
        });
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("a bound address"));
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let app = axum::Router::new().fallback(serve).with_state(script.clone());
        let server = tokio::spawn(async move {
            let service = app.into_make_service_with_connect_info::<std::net::SocketAddr>();
            axum::serve(listener, service).await.expect("the server runs");
        });
        Self { url, script, server }
    }

    /// `http://127.0.0.1:PORT`, with no `/v1`. Any path prefix is served.
    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// Queues replies, one for each request.
    pub fn play(&self, replies: impl IntoIterator<Item = Reply>) {
        self.script.send_modify(|script| script.queue.extend(replies));
    }

    /// Answers whenever the queue is empty, in place of "done".
    pub fn respond(&self, responder: impl Fn(&Sent) -> Reply + Send + Sync + 'static) {
        self.script.send_modify(|script| script.responder = Arc::new(responder));
    }

    /// Answers GET requests, in place of the list that holds `mock`.
    pub fn respond_to_gets(&self, responder: impl Fn(&Sent) -> Reply + Send + Sync + 'static) {
        self.script.send_modify(|script| script.get_responder = Arc::new(responder));
    }

    /// Answers the calls that select memory, in place of an empty list. They take no reply from the queue.
    pub fn respond_to_selections(&self, responder: impl Fn(&Sent) -> Reply + Send + Sync + 'static) {
        self.script.send_modify(|script| script.selection_responder = Arc::new(responder));
    }

    /// The calls so far that select memory, which `requests` leaves out.
    pub fn selections(&self) -> Vec<Sent> {
        self.script.borrow().selections.clone()
    }

    /// Answers the calls for cues, in place of an empty list. They take no reply from the queue.
    pub fn respond_to_cue_calls(&self, responder: impl Fn(&Sent) -> Reply + Send + Sync + 'static) {
        self.script.send_modify(|script| script.cue_responder = Arc::new(responder));
    }

    /// The calls for cues so far, which `requests` leaves out.
    pub fn cue_calls(&self) -> Vec<Sent> {
        self.script.borrow().cue_calls.clone()
    }

    /// The model calls so far, oldest first.
    pub fn requests(&self) -> Vec<Sent> {
        self.script.borrow().requests.clone()
    }

    /// The GET requests so far, which `requests` leaves out.
    pub fn gets(&self) -> Vec<Sent> {
        self.script.borrow().gets.clone()
    }

    /// Waits until `count` model calls have arrived in all.
    pub async fn wait_for(&self, count: usize) {
        let mut script = self.script.subscribe();
        let arrived = script.wait_for(|script| script.requests.len() >= count);
        let timed_out = tokio::time::timeout(PATIENCE, arrived).await.is_err();
        assert!(!timed_out, "only {} of {count} model calls arrived", self.requests().len());
    }
}

impl Drop for Scripted {
    fn drop(&mut self) {
        self.server.abort();
    }
}

fn list_mock(sent: &Sent) -> Reply {
    if !sent.path.ends_with("/models") {
        return refuse(404, "no such path");
    }
    document(&json!({
        "data": [{"id": "mock"}],
        "models": [{"name": "models/mock", "supportedGenerationMethods": ["generateContent"]}],
    }))
}

async fn serve(
    State(script): State<watch::Sender<Script>>,
    ConnectInfo(peer): ConnectInfo<std::net::SocketAddr>,
    request: Request,
) -> Response {
    let (head, body) = request.into_parts();
    let is_get = head.method == Method::GET;
    let sent = Sent::new(head, to_bytes(body, usize::MAX).await.unwrap_or_default(), peer);
    let (mut queued, mut number, mut responder) = (None, 0, Arc::clone(&script.borrow().responder));
    script.send_modify(|script| {
        if is_get {
            script.gets.push(sent.clone());
            responder = Arc::clone(&script.get_responder);
        } else if sent.header("x-workstead-purpose") == Some("memory") {
            script.selections.push(sent.clone());
            responder = Arc::clone(&script.selection_responder);
        } else if sent.header("x-workstead-purpose") == Some("cues") {
            script.cue_calls.push(sent.clone());
            responder = Arc::clone(&script.cue_responder);
        } else {
            script.requests.push(sent.clone());
            (queued, number) = (script.queue.pop_front(), script.requests.len());
        }
    });
    queued.unwrap_or_else(|| responder(&sent)).into_response(&sent.path, number)
}
