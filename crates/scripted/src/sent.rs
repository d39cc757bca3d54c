//! A request as the server received it.

use std::net::SocketAddr;

use axum::http::HeaderMap;
use axum::http::request::Parts;
use bytes::Bytes;
use serde_json::Value;

/// One request. `messages`, `system`, `results` and `tools` read chat completions only.
#[derive(Debug, Clone)]
pub struct Sent {
    pub path: String,
    pub query: String,
    pub headers: HeaderMap,
    /// `Null` if it was not JSON.
    pub body: Value,
    /// The client's end of the connection.
    pub peer: SocketAddr,
    bytes: Bytes,
}

impl Sent {
    pub(crate) fn new(head: Parts, bytes: Bytes, peer: SocketAddr) -> Self {
        Self {
            path: head.uri.path().to_owned(),
            query: head.uri.query().unwrap_or_default().to_owned(),
            headers: head.headers,
            body: serde_json::from_slice(&bytes).unwrap_or_default(),
            peer,
            bytes,
        }
    }

    /// The whole body, as it was sent.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Every message, the system prompt included.
    pub fn messages(&self) -> Vec<Value> {
        list(&self.body["messages"]).to_vec()
    }

    pub fn system(&self) -> String {
        self.said_by("system").concat()
    }

    /// The text of each tool result.
    pub fn results(&self) -> Vec<String> {
        self.said_by("tool")
    }

    /// The text of each message with this role.
    pub fn said_by(&self, role: &str) -> Vec<String> {
        let text = |content: &Value| match content.as_str() {
            Some(text) => text.to_owned(),
            None => list(content).iter().filter_map(|part| part["text"].as_str()).collect(),
        };
        let messages = list(&self.body["messages"]).iter();
        messages.filter(|message| message["role"] == role).map(|message| text(&message["content"])).collect()
    }

    /// The names of the tools offered.
    pub fn tools(&self) -> Vec<String> {
        let tools = list(&self.body["tools"]).iter();
        tools.filter_map(|tool| tool["function"]["name"].as_str()).map(str::to_owned).collect()
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
