//! The client against a scripted server, on every wire.

#![allow(clippy::unwrap_used)]

mod budget;
mod errors;
mod history;
mod media;
mod providers;
mod requests;
mod streams;

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use serde_json::json;
use workstead_core::provider::Wire;
use workstead_core::turn::{Reply, ToolSpec, Turn};
use workstead_models::{Client, Delta, Error, Model, Provider, Request};
use workstead_scripted::{self as scripted, Scripted, Sent};

const WIRES: [Wire; 4] = [Wire::Chat, Wire::Responses, Wire::Anthropic, Wire::Gemini];
const KEY: &str = "sk-test-0123456789";

fn provider(server: &Scripted, wire: Wire) -> Provider {
    Provider { name: "acme".into(), wire, base_url: server.url(), key: Some(KEY.into()) }
}

/// A conversation that starts with "Hello", kept as the agent's loop keeps it.
struct Chat {
    server: Scripted,
    model: Model,
    system: &'static str,
    tools: Vec<ToolSpec>,
    turns: Vec<Arc<Turn>>,
    images: HashMap<String, Bytes>,
    purpose: Option<&'static str>,
    limit: Option<u64>,
    /// The deltas of the last attempt.
    text: String,
    reasoning: String,
}

impl Chat {
    async fn new(wire: Wire) -> Self {
        Self::with_model(wire, "mock").await
    }

    async fn with_model(wire: Wire, name: &str) -> Self {
        let server = Scripted::start().await;
        let parameters = json!({"type": "object", "properties": {"path": {"type": "string"}}});
        Self {
            model: Client::new().model(&provider(&server, wire), name, "chat-1"),
            server,
            system: "Be brief.",
            tools: vec![ToolSpec {
                name: "read".into(),
                description: "Reads a file.".into(),
                parameters: parameters.into(),
            }],
            turns: vec![Arc::new(Turn::User { text: "Hello".into(), images: Vec::new() })],
            images: HashMap::new(),
            purpose: None,
            limit: None,
            text: String::new(),
            reasoning: String::new(),
        }
    }

    fn use_model(&mut self, provider: &Provider, name: &str) {
        self.model = Client::new().model(provider, name, "chat-1");
    }

    fn push(&mut self, turn: Turn) {
        self.turns.push(Arc::new(turn));
    }

    fn user(&mut self, text: &str) {
        self.push(Turn::User { text: text.into(), images: Vec::new() });
    }

    /// One attempt, answered with `reply`. The history stays as it is.
    async fn ask(&mut self, reply: scripted::Reply) -> Result<Reply, Error> {
        self.server.play([reply]);
        let Self { model, system, tools, turns, images, purpose, limit, text, reasoning, .. } = self;
        (*text, *reasoning) = Default::default();
        let mut on_delta = |delta: Delta<'_>| match delta {
            Delta::Text(more) => text.push_str(more),
            Delta::Reasoning(more) => reasoning.push_str(more),
        };
        let mut call = model.prepare(Request { system, turns, tools, images, purpose: *purpose })?;
        limit.inspect(|limit| call.limit_output(*limit));
        call.send(&mut on_delta).await.map_err(|failed| failed.error)
    }

    /// Adds the reply to the history as it would come back from storage, with a result for each call.
    async fn step(&mut self, reply: scripted::Reply) -> Reply {
        let stored = serde_json::to_string(&self.ask(reply).await.unwrap()).unwrap();
        let reply: Reply = serde_json::from_str(&stored).unwrap();
        self.push(Turn::Assistant { model: reply.model.clone(), parts: reply.parts.clone() });
        for call in reply.calls() {
            let (call_id, name) = (call.id.clone(), call.name.clone());
            let text = format!("result {}", self.turns.len());
            self.push(Turn::Result { call_id, name, text, is_error: false, images: Vec::new() });
        }
        reply
    }

    /// The request that the history makes now.
    async fn sent(&mut self) -> Sent {
        self.ask(scripted::say("ok")).await.unwrap();
        self.server.requests().pop().unwrap()
    }
}
