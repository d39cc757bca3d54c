//! Turns as rig's messages, valid for the model at hand whoever made them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bytes::Bytes;
use rig_core::message::{
    AssistantContent, AssistantMessage, CallId, DocumentSourceKind, Image, ImageMediaType, Message, MimeType,
    Reasoning, ToolCall, ToolFunction, ToolName, ToolResult, ToolResultContent, UserContent,
};
use rig_core::providers::internal::wire_ids::legal_call_id;
use serde_json::json;
use workstead_core::provider::Wire;
use workstead_core::turn::{Blob, Content, Part, Turn};

use crate::native;
use crate::profile::Profile;

/// The longest call id and tool name that every provider takes.
const MAX_ID_CHARS: usize = 40;
const MAX_NAME_CHARS: usize = 64;

/// Whether `turn` is sent as an assistant message. One with neither text nor calls is left out, as
/// providers refuse it.
pub(crate) fn speaks(turn: &Turn) -> bool {
    let said = |part: &Part| match &part.content {
        Content::Text { text } => !text.trim().is_empty(),
        Content::Reasoning { .. } => false,
        Content::Call(_) => true,
    };
    matches!(turn, Turn::Assistant { parts, .. } if parts.iter().any(said))
}

/// The call ids sent so far. Some servers number every reply's calls from zero, and others refuse
/// a history that holds an id twice.
#[derive(Default)]
pub(crate) struct CallIds(HashSet<String>);

impl CallIds {
    /// The id under which a call is sent: its own, if that is free and this model can take it.
    fn claim(&mut self, id: &str, own: bool) -> String {
        let mut claimed = id.to_owned();
        let mut usable = !id.is_empty() && (own || legal_call_id(id, MAX_ID_CHARS) == id);
        let mut number = self.0.len();
        while !(usable && self.0.insert(claimed.clone())) {
            (claimed, usable) = (format!("call_{number}"), true);
            number += 1;
        }
        claimed
    }
}

pub(crate) struct History<'a> {
    pub profile: &'a Profile,
    pub images: &'a HashMap<String, Bytes>,
    pub ids: &'a mut CallIds,
}

impl History<'_> {
    /// rig goes on to join neighbouring user messages, and to move images out of tool results on
    /// wires that take none there.
    pub fn messages(&mut self, turns: &[Arc<Turn>]) -> Vec<Message> {
        let mut messages = Vec::with_capacity(turns.len());
        let mut sent_ids = HashMap::new();
        for turn in turns {
            match &**turn {
                Turn::User { text, images } => self.user(text, images, &mut messages),
                Turn::Assistant { model, parts } if speaks(turn) => {
                    let own = *model == self.profile.id;
                    let content =
                        parts.iter().filter_map(|part| self.part(part, own, &mut sent_ids)).collect();
                    let origin = self.profile.codec.origin();
                    messages.push(Message::Assistant(AssistantMessage::new(content).with_origin(origin)));
                }
                Turn::Assistant { .. } => {}
                Turn::Result { call_id, name, text, is_error, images } => {
                    let (Some(id), Some(name)) = (sent_ids.remove(call_id.as_str()), tool_name(name)) else {
                        continue;
                    };
                    let images = images.iter().map(|blob| {
                        self.image(blob).map_or_else(ToolResultContent::text, ToolResultContent::Image)
                    });
                    let text = (!text.trim().is_empty()).then(|| ToolResultContent::text(text));
                    let content = text.into_iter().chain(images).collect();
                    let result =
                        ToolResult { call: CallId::from_wire(id), name, content, is_error: *is_error };
                    push_user_content(&mut messages, UserContent::ToolResult(result));
                }
            }
        }
        messages
    }

    fn user(&self, text: &str, images: &[Blob], messages: &mut Vec<Message>) {
        let text = if text.trim().is_empty() { images.is_empty().then_some("(empty)") } else { Some(text) };
        let images =
            images.iter().map(|blob| self.image(blob).map_or_else(UserContent::text, UserContent::Image));
        for part in text.map(UserContent::text).into_iter().chain(images) {
            // Many chat servers take several parts only from a model that sees images.
            if self.profile.wire == Wire::Chat
                && let UserContent::Text(more) = &part
                && let Some(Message::User { content }) = messages.last_mut()
                && let Some(UserContent::Text(before)) = content.last_mut()
            {
                before.text.extend(["\n\n", &more.text]);
            } else {
                push_user_content(messages, part);
            }
        }
    }

    fn part<'t>(
        &mut self,
        part: &'t Part,
        own: bool,
        sent_ids: &mut HashMap<&'t str, String>,
    ) -> Option<AssistantContent> {
        let wire = self.profile.wire;
        let stored = part.native.as_ref().filter(|_| own);
        let mut item = stored.and_then(|stored| native::unpack(wire, &part.content, stored));
        let block = match &part.content {
            Content::Text { text } if text.trim().is_empty() && item.is_none() => return None,
            Content::Text { text } => {
                if wire == Wire::Responses {
                    // rig would give the item an id from its place in the messages that it was shown.
                    item.get_or_insert_with(
                        || json!({"type": "message", "role": "assistant", "content": text}),
                    );
                }
                AssistantContent::text(text)
            }
            // Sent as plain text, reasoning would read as something that was said.
            Content::Reasoning { .. } if item.is_none() => return None,
            Content::Reasoning { text } => AssistantContent::Reasoning(Reasoning::new(text)),
            Content::Call(call) => {
                let name = tool_name(&call.name)?;
                item = item.filter(|_| name == call.name);
                let id = self.ids.claim(&call.id, own);
                sent_ids.insert(&call.id, id.clone());
                AssistantContent::ToolCall(ToolCall::from_wire(
                    id,
                    ToolFunction::new(name, call.arguments.clone()),
                ))
            }
        };
        Some(match item {
            Some(item) => block.with_native(item),
            None => block,
        })
    }

    /// The image, or the words that stand in for it.
    fn image(&self, blob: &Blob) -> Result<Image, &'static str> {
        use ImageMediaType::{GIF, JPEG, PNG, WEBP};
        if !self.profile.takes_images {
            return Err("(image omitted: this model does not take images)");
        }
        let bytes = self.images.get(&blob.id).ok_or("(image omitted: it is no longer stored)")?;
        match ImageMediaType::from_mime_type(&blob.media_type) {
            media_type @ Some(GIF | JPEG | PNG | WEBP) => {
                Ok(Image { data: DocumentSourceKind::Raw(bytes.to_vec()), media_type, ..Image::default() })
            }
            _ => Err("(image omitted: only PNG, JPEG, GIF and WebP can be shown)"),
        }
    }
}

/// Adds to the user message that ends `messages`, so that all of a reply's results stay together.
fn push_user_content(messages: &mut Vec<Message>, part: UserContent) {
    match messages.last_mut() {
        Some(Message::User { content }) => content.push(part),
        _ => messages.push(Message::User { content: vec![part] }),
    }
}

/// A model can make up a name that no provider would take back.
fn tool_name(name: &str) -> Option<ToolName> {
    ToolName::new(legal_call_id(name, MAX_NAME_CHARS)).ok()
}
