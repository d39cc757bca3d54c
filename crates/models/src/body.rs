//! A request's body, grown from the one before.
//!
//! The list of messages is the body's last field, so a step encodes only its new turns and writes
//! them over the closing brackets. Earlier turns keep their bytes, which prompt caches rely on.

use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use http::{HeaderMap, HeaderValue};
use rig_core::ProviderError;
use rig_core::completion::{CompletionRequest, ToolDefinition};
use rig_core::message::{Message, ToolName};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use workstead_core::provider::Wire;
use workstead_core::turn::{ToolSpec, Turn};

use crate::call::Counted;
use crate::history::{CallIds, History, speaks};
use crate::media::Weight;
use crate::profile::Profile;
use crate::{Request, schema};

pub(crate) const BETAS: &str = "anthropic-beta";
const CLOSING: &[u8] = b"]}";

pub(crate) struct Body {
    pub bytes: Bytes,
    /// The [`BETAS`] header, for features that the body uses.
    pub betas: Option<HeaderValue>,
    /// Of the images and PDFs in it.
    pub media: Weight,
    /// As of the last answer to it, or to a start of it.
    pub counted: Counted,
    system: String,
    tools: Vec<ToolSpec>,
    turns: Vec<Arc<Turn>>,
    ids: CallIds,
    /// How many images and PDFs were left out to make room.
    outdated: usize,
}

impl Body {
    /// The body for `request`, made from `before` if the request only adds to that.
    pub fn new(
        profile: &Profile,
        request: &Request<'_>,
        before: Option<Self>,
    ) -> Result<Self, ProviderError> {
        let outdated = profile.sight.outdated(request);
        match before.filter(|before| before.outdated == outdated && before.leads_to(request)) {
            Some(before) if before.turns.len() == request.turns.len() => Ok(before),
            Some(before) => before.extended(profile, request, outdated),
            None => Self::without_turns(profile, request)?.extended(profile, request, outdated),
        }
    }

    /// Its size without the images and PDFs.
    pub fn text_bytes(&self) -> u64 {
        (self.bytes.len() as u64).saturating_sub(self.media.bytes)
    }

    fn leads_to(&self, request: &Request<'_>) -> bool {
        // With no tools, rig rewrites calls as text and numbers them by their place in the whole.
        !self.tools.is_empty()
            && self.turns.len() <= request.turns.len()
            && self.turns.iter().zip(request.turns).all(|(ours, theirs)| Arc::ptr_eq(ours, theirs))
            // Any other turn would join the user message that ends the body.
            && request.turns.get(self.turns.len()).is_none_or(|next| speaks(next))
            && self.system == request.system
            && self.tools == request.tools
    }

    fn without_turns(profile: &Profile, request: &Request<'_>) -> Result<Self, ProviderError> {
        // rig encodes no request without a message, so one is added here and taken out below.
        let messages = vec![Message::system(request.system), Message::user(".")];
        let tools = request.tools.iter().map(definition).collect::<Result<_, _>>()?;
        let (mut headers, encoded) = encode(profile, messages, tools)?;
        let mut fields: Map<String, Value> = serde_json::from_slice(&encoded)?;
        let key = list_key(profile.wire);
        let mut messages: Vec<Value> = serde_json::from_value(fields.shift_remove(key).unwrap_or_default())?;
        messages.pop();
        tidy(profile, request.system, &mut fields, &mut messages);
        fields.insert(key.to_owned(), messages.into());
        Ok(Self {
            bytes: serde_json::to_vec(&fields)?.into(),
            betas: headers.remove(BETAS),
            media: Weight::default(),
            counted: Counted::default(),
            system: request.system.to_owned(),
            tools: request.tools.to_vec(),
            turns: Vec::new(),
            ids: CallIds::default(),
            outdated: 0,
        })
    }

    fn extended(
        mut self,
        profile: &Profile,
        request: &Request<'_>,
        outdated: usize,
    ) -> Result<Self, ProviderError> {
        let added = &request.turns[self.turns.len()..];
        let messages = History {
            profile,
            request,
            outdated: outdated - self.outdated,
            ids: &mut self.ids,
            media: &mut self.media,
        }
        .messages(added);
        // rig only needs to know that there are tools, and encoding them all is most of its work.
        let any_tool = request.tools.first().map(|tool| bare_definition(&tool.name)).transpose()?;
        let (_, encoded) = encode(profile, messages, any_tool.into_iter().collect())?;
        let list = serde_json::from_slice::<Listed<'_>>(&encoded)?.messages.get();

        // This copies only if the last request is still being sent.
        let mut bytes = BytesMut::from(self.bytes);
        bytes.truncate(bytes.len() - CLOSING.len());
        if !bytes.ends_with(b"[") {
            bytes.extend_from_slice(b",");
        }
        bytes.extend_from_slice(&list.as_bytes()[1..list.len() - 1]);
        bytes.extend_from_slice(CLOSING);
        self.bytes = bytes.freeze();
        self.turns.extend_from_slice(added);
        self.outdated = outdated;
        Ok(self)
    }
}

fn list_key(wire: Wire) -> &'static str {
    match wire {
        Wire::Chat | Wire::Anthropic => "messages",
        Wire::Responses => "input",
        Wire::Gemini => "contents",
    }
}

#[derive(Deserialize)]
struct Listed<'a> {
    #[serde(borrow, alias = "input", alias = "contents")]
    messages: &'a RawValue,
}

fn encode(
    profile: &Profile,
    messages: Vec<Message>,
    tools: Vec<ToolDefinition>,
) -> Result<(HeaderMap, Vec<u8>), ProviderError> {
    let mut request = CompletionRequest::from(messages);
    request.tools = tools;
    request.additional_params = Some(profile.options.clone());
    profile.codec.encode(request)
}

fn bare_definition(name: &str) -> Result<ToolDefinition, ProviderError> {
    let name = ToolName::new(name).map_err(ProviderError::request)?;
    Ok(ToolDefinition { name, description: String::new(), parameters: Value::Null })
}

fn definition(tool: &ToolSpec) -> Result<ToolDefinition, ProviderError> {
    let (description, parameters) = (tool.description.clone(), schema::portable(&tool.parameters));
    Ok(ToolDefinition { description, parameters, ..bare_definition(&tool.name)? })
}

/// Mends what rig writes and some servers refuse. `leading` holds a chat's system message, if any.
fn tidy(profile: &Profile, system: &str, fields: &mut Map<String, Value>, leading: &mut [Value]) {
    fields.retain(|_, value| !value.is_null());
    if profile.spec.is_some_and(|spec| !spec.reasoning.supported) {
        // Encrypted reasoning is asked of every model.
        fields.shift_remove("include");
    }
    if let (Wire::Chat, [message]) = (profile.wire, leading) {
        match fields.get("cache_control") {
            // A breakpoint here lets a project's chats share their tools and instructions.
            Some(breakpoint) => message["content"][0]["cache_control"] = breakpoint.clone(),
            None => message["content"] = system.into(),
        }
    }
}

#[cfg(test)]
mod tests;
