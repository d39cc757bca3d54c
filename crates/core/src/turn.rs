//! A conversation as a model sees it, in no provider's format.

use std::{ops::AddAssign, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

/// One message of a request.
#[derive(Debug, Clone, PartialEq)]
pub enum Turn {
    User {
        text: String,
        images: Vec<Blob>,
    },
    /// `model` is `provider/name`: only that model understands the parts' `native` data.
    Assistant {
        model: String,
        parts: Vec<Part>,
    },
    /// Answers one call of the assistant turn before it. Every call has exactly one.
    Result {
        call_id: String,
        name: String,
        text: String,
        is_error: bool,
        images: Vec<Blob>,
    },
}

impl Turn {
    pub fn images(&self) -> &[Blob] {
        match self {
            Self::User { images, .. } | Self::Result { images, .. } => images,
            Self::Assistant { .. } => &[],
        }
    }
}

/// Stored bytes that an event refers to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Blob {
    /// The SHA-256 of the bytes, in hex.
    pub id: String,
    pub media_type: String,
}

/// A piece of a model's reply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Part {
    #[serde(flatten)]
    pub content: Content,
    /// What the provider wants back with this part, such as a signature.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub native: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Content {
    Text { text: String },
    Reasoning { text: String },
    Call(Call),
}

impl From<Content> for Part {
    fn from(content: Content) -> Self {
        Self { content, native: None }
    }
}

/// A model's request to use a tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Call {
    /// Never empty, and unique within its reply.
    pub id: String,
    pub name: String,
    /// Always a JSON object.
    pub arguments: Value,
    /// Why the arguments cannot be trusted. Such a call is never run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invalid: Option<String>,
}

/// What a model is told about a tool.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema, which every run shares.
    pub parameters: Arc<Value>,
}

/// Tokens of one or more model calls.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// All that was sent, cached tokens included.
    pub input: u64,
    /// All that was generated, reasoning included.
    pub output: u64,
    /// The share of `input` that was read from the provider's cache.
    pub cache_read: u64,
    /// The share of `input` that was written to the provider's cache.
    pub cache_write: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
        self.cache_read = self.cache_read.saturating_add(other.cache_read);
        self.cache_write = self.cache_write.saturating_add(other.cache_write);
    }
}

/// A model's whole answer to one request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    /// `provider/name`.
    pub model: String,
    pub parts: Vec<Part>,
    pub finish: Finish,
    pub usage: Usage,
    /// Absent when the price is unknown, which is not the same as free.
    pub cost_usd: Option<f64>,
}

/// Why a reply ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Finish {
    /// The model said all that it meant to, tool calls included.
    Complete,
    /// The output limit cut it off.
    Length,
    /// The provider refused or filtered it.
    Refused,
    /// A person stopped the run.
    Stopped,
}

impl Reply {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.parts.iter().filter_map(|part| match &part.content {
            Content::Call(call) => Some(call),
            _ => None,
        })
    }

    pub fn text(&self) -> String {
        self.parts
            .iter()
            .filter_map(|part| match &part.content {
                Content::Text { text } => Some(text.as_str()),
                _ => None,
            })
            .collect()
    }
}
