//! Turns as rig's messages, valid for the model at hand whoever made them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rig_core::message::{
    AssistantContent, AssistantMessage, CallId, Message, Reasoning, ToolCall, ToolFunction, ToolName,
    ToolResult, ToolResultContent, UserContent,
};
use rig_core::providers::internal::wire_ids::legal_call_id;
use serde_json::json;
use workstead_core::provider::Wire;
use workstead_core::turn::{Blob, Content, Part, Turn};

use crate::media::Weight;
use crate::profile::Profile;
use crate::{Request, native};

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
    pub request: &'a Request<'a>,
    /// How many of the next images and PDFs are left out to make room for later ones.
    pub outdated: usize,
    pub ids: &'a mut CallIds,
    pub media: &'a mut Weight,
}

impl History<'_> {
    /// rig goes on to join neighbouring user messages, and to move images out of tool results on
    /// wires that take none there.
    pub fn messages(&mut self, turns: &[Arc<Turn>]) -> Vec<Message> {
        let mut messages = Vec::with_capacity(turns.len());
        let mut sent_ids = HashMap::new();
        let mut pdfs = Vec::new();
        for (index, turn) in turns.iter().enumerate() {
            match &**turn {
                Turn::User { text, images } => self.user(text, images, &mut messages),
                Turn::Assistant { parts, .. } if speaks(turn) => {
                    let own = self.profile.owns(turn);
                    let content =
                        parts.iter().filter_map(|part| self.part(part, own, &mut sent_ids)).collect();
                    let origin = self.profile.codec.origin();
                    messages.push(Message::Assistant(AssistantMessage::new(content).with_origin(origin)));
                }
                Turn::Assistant { .. } => {}
                Turn::Result { call_id, name, text, is_error, images } => {
                    let content = self.output(text, images, &mut pdfs);
                    if let (Some(id), Some(name)) = (sent_ids.remove(call_id.as_str()), tool_name(name)) {
                        let result =
                            ToolResult { call: CallId::from_wire(id), name, content, is_error: *is_error };
                        push_user_content(&mut messages, UserContent::ToolResult(result));
                    }
                    // rig's results hold no documents, and nothing may come between a reply's results.
                    if !matches!(turns.get(index + 1).map(|next| &**next), Some(Turn::Result { .. })) {
                        for pdf in pdfs.drain(..) {
                            push_user_content(&mut messages, pdf);
                        }
                    }
                }
            }
        }
        messages
    }

    /// What a tool's result holds. Its PDFs are added to `pdfs`.
    fn output(&mut self, text: &str, blobs: &[Blob], pdfs: &mut Vec<UserContent>) -> Vec<ToolResultContent> {
        let text = (!text.trim().is_empty()).then(|| ToolResultContent::text(text));
        let blobs = blobs.iter().map(|blob| match self.blob(blob) {
            Ok(UserContent::Image(image)) => ToolResultContent::Image(image),
            Ok(pdf) => {
                pdfs.push(pdf);
                ToolResultContent::text(format!("(see PDF {} after the tool results)", pdfs.len()))
            }
            Err(note) => ToolResultContent::text(note),
        });
        text.into_iter().chain(blobs).collect()
    }

    fn user(&mut self, text: &str, images: &[Blob], messages: &mut Vec<Message>) {
        let text = if text.trim().is_empty() { images.is_empty().then_some("(empty)") } else { Some(text) };
        let images: Vec<_> =
            images.iter().map(|blob| self.blob(blob).unwrap_or_else(UserContent::text)).collect();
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

    fn blob(&mut self, blob: &Blob) -> Result<UserContent, String> {
        self.profile.sight.part(blob, self.request, &mut self.outdated, self.media)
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
