//! What the server answers, and how it delivers that.

use std::io;

use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::render::{Answer, frame};

/// One prepared response.
#[derive(Debug, Clone)]
#[must_use]
pub struct Reply {
    status: StatusCode,
    headers: HeaderMap,
    content: Content,
    hold: Option<watch::Receiver<()>>,
    dies: bool,
}

#[derive(Debug, Clone)]
enum Content {
    Answer(Answer),
    Chunks(Vec<Bytes>),
}

/// Lets a held reply go on, when released or dropped.
#[derive(Debug)]
#[must_use = "dropping this releases the reply"]
pub struct Release(watch::Sender<()>);

impl Release {
    pub fn release(self) {
        self.0.send_replace(());
    }
}

/// Text, streamed a word at a time.
pub fn say(text: impl Into<String>) -> Reply {
    Reply::new(Content::Answer(Answer { text: text.into(), ..Answer::default() }))
}

pub fn call(tool: &str, arguments: Value) -> Reply {
    calls([(tool, arguments)])
}

pub fn calls<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Reply {
    let calls = calls.into_iter().map(|(tool, arguments)| (tool.to_owned(), arguments.to_string())).collect();
    Reply::new(Content::Answer(Answer { calls, ..Answer::default() }))
}

/// A call whose arguments are this text, whether or not it is JSON. See [`Reply::finish`].
pub fn raw_call(tool: &str, arguments: &str, finish: &str) -> Reply {
    let calls = vec![(tool.to_owned(), arguments.to_owned())];
    Reply::new(Content::Answer(Answer { calls, ..Answer::default() })).finish(finish)
}

/// An HTTP error in the shape that all providers share.
pub fn refuse(status: u16, message: &str) -> Reply {
    document(&json!({"error": {"message": message}})).status(status)
}

/// One JSON document.
pub fn document(body: &Value) -> Reply {
    raw([body.to_string()]).header("content-type", "application/json")
}

/// These server-sent events and nothing more. A string, such as `[DONE]`, is sent bare.
pub fn events(events: impl IntoIterator<Item = Value>) -> Reply {
    raw(events.into_iter().map(|event| frame(&event)))
}

/// An event stream of exactly these bytes, one HTTP chunk each.
pub fn raw(chunks: impl IntoIterator<Item = impl Into<Bytes>>) -> Reply {
    Reply::new(Content::Chunks(chunks.into_iter().map(Into::into).collect()))
}

impl Reply {
    fn new(content: Content) -> Self {
        Self { status: StatusCode::OK, headers: HeaderMap::new(), content, hold: None, dies: false }
            .header(CONTENT_TYPE.as_str(), "text/event-stream")
    }

    pub fn status(mut self, status: u16) -> Self {
        self.status = StatusCode::from_u16(status).expect("an HTTP status");
        self
    }

    pub fn header(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        let name: HeaderName = name.parse().expect("a header name");
        self.headers.insert(name, value.to_string().parse().expect("a header value"));
        self
    }

    /// The tokens to report, in place of 1000 and 10.
    pub fn usage(self, input: u64, output: u64) -> Self {
        self.edit(|answer| (answer.input, answer.output) = (input, output))
    }

    /// Reasoning that comes first, signed `c2lnbmVk` on the wires that sign it.
    pub fn reasoning(self, text: &str) -> Self {
        self.edit(|answer| text.clone_into(&mut answer.reasoning))
    }

    /// Text that comes before the calls.
    pub fn saying(self, text: &str) -> Self {
        self.edit(|answer| text.clone_into(&mut answer.text))
    }

    /// The finish reason, as chat completions spell it. Other wires get their own word for
    /// `length` and `content_filter`.
    pub fn finish(self, reason: &str) -> Self {
        self.edit(|answer| answer.finish = Some(reason.to_owned()))
    }

    /// Sends the first chunk, which holds the first word, then breaks the connection.
    pub fn dies(mut self) -> Self {
        self.dies = true;
        self
    }

    /// Sends the first chunk, which holds the first word, and the rest once released.
    pub fn held(mut self) -> (Self, Release) {
        let (release, hold) = watch::channel(());
        self.hold = Some(hold);
        (self, Release(release))
    }

    fn edit(mut self, edit: impl FnOnce(&mut Answer)) -> Self {
        match &mut self.content {
            Content::Answer(answer) => edit(answer),
            Content::Chunks(_) => panic!("only a reply made by `say` or `call` can be changed in this way"),
        }
        self
    }

    /// `number` counts the request, and makes its call ids unique.
    pub(crate) fn into_response(self, path: &str, number: usize) -> Response {
        let Self { status, headers, content, hold, dies } = self;
        let mut first = match content {
            Content::Answer(answer) => answer.render(path, number),
            Content::Chunks(chunks) => chunks,
        };
        let rest = first.split_off(first.len().min(1));
        let rest = stream::once(async move {
            if let Some(mut hold) = hold {
                drop(hold.changed().await);
            }
            stream::iter(if dies {
                vec![Err(io::Error::other("the script breaks the connection"))]
            } else {
                rest.into_iter().map(Ok).collect()
            })
        });
        let chunks = stream::iter(first).map(Ok).chain(rest.flatten()).then(|chunk| async {
            // A pause makes the server flush, so that each chunk is a write of its own.
            tokio::task::yield_now().await;
            chunk
        });
        (status, headers, Body::from_stream(chunks)).into_response()
    }
}
