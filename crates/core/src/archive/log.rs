//! What of a chat's log travels: what was said and done, and nothing of whom it was for or where.
//!
//! The one rule serves both ways, so a log that was written by hand holds nothing that an exported one could not.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use super::is_named_like_a_secret;
use crate::{
    event::{Attachment, Body, Compaction, Event, Message, ToolResult, standing},
    id::{RunId, Seq},
    name,
    piece::{Piece, Topic},
    run::{Outcome, RunStatus},
    sub_agent::SubAgent,
    turn::{Blob, Call, Content, Reply},
};

const LEFT_OUT: &str = "[Left out of the export, as it may be personal or secret.]";
/// What tools call an agent's home and the organization's drive, on which one may live.
const PRIVATE_ROOTS: [&str; 2] = ["home:", "drive:"];

/// An event. Its place is its number among the lines, and `ended` closes its run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub at: Timestamp,
    #[serde(flatten)]
    pub body: Body,
}

/// What the rule asks of the side that it is applied on. Each answer of `None` drops its thing.
pub trait Customs {
    fn text(&self, text: &str) -> String;
    /// Whether a tool reaches what an agent remembers of its person.
    fn is_personal(&self, tool: &str) -> bool;
    fn attachment(&mut self, attachment: Attachment) -> Option<Attachment>;
    fn picture(&mut self, picture: Blob) -> Option<Blob>;
    fn sub_agent(&mut self, sub_agent: SubAgent) -> Option<SubAgent>;
}

/// Lines as a log, in no run yet.
pub fn events(lines: Vec<Line>) -> Vec<Event> {
    (1..)
        .zip(lines)
        .map(|(seq, Line { at, body })| Event { seq, run_id: RunId(Uuid::nil()), at, body })
        .collect()
}

/// The events of each run in [`portable`] lines. A note that follows an end belongs to the run before it.
pub fn runs(lines: Vec<Line>) -> Vec<Vec<Event>> {
    let (mut runs, mut has_ended) = (Vec::<Vec<Event>>::new(), false);
    for event in events(lines) {
        let begins = has_ended && !event.body.may_follow_an_end();
        has_ended = (has_ended && !begins) || matches!(event.body, Body::Ended(_));
        match runs.last_mut().filter(|_| !begins) {
            Some(run) => run.push(event),
            None => runs.push(vec![event]),
        }
    }
    runs
}

/// The conversation as it stands. Its last run has ended, so nothing in it waits to be done.
pub fn portable(log: &[Event], customs: &mut impl Customs) -> Vec<Line> {
    let mut passage = Passage {
        customs,
        at_home: false,
        withheld: BTreeSet::new(),
        has_withheld: false,
        places: Vec::new(),
    };
    let (mut lines, mut is_open) = (Vec::new(), false);
    for event in standing(log).collect::<Vec<_>>().into_iter().rev() {
        let Some(body) = passage.body(&event.body) else { continue };
        is_open = match body {
            Body::Ended(_) => false,
            _ => is_open || lines.is_empty() || !body.may_follow_an_end(),
        };
        passage.places.push(event.seq);
        lines.push(Line { at: event.at, body });
    }
    if let Some(at) = lines.last().filter(|_| is_open).map(|last| last.at) {
        lines.push(Line { at, body: Body::Ended(Outcome::of(&[], RunStatus::Stopped, None)) });
    }
    lines
}

struct Passage<'a, C> {
    customs: &'a mut C,
    /// The chat was in a home then, and has been moved since.
    at_home: bool,
    /// Calls of the latest reply.
    withheld: BTreeSet<String>,
    has_withheld: bool,
    /// The former place of each line so far.
    places: Vec<Seq>,
}

impl<C: Customs> Passage<'_, C> {
    fn body(&mut self, body: &Body) -> Option<Body> {
        Some(match body {
            Body::Message(message) => Body::Message(self.message(message)),
            Body::Reply(reply) => Body::Reply(self.reply(reply)),
            Body::Result(result) => Body::Result(self.result(result)),
            // These two are turns of the conversation. Any other note is context, which the chat is given anew.
            Body::Note(note) if matches!(note.topic, Topic::Resume | Topic::Undo) => {
                Body::Note(Piece::new(note.topic, note.topic.label(), self.customs.text(&note.text)))
            }
            Body::Handed(handover) => {
                let mut handover = handover.clone();
                handover.sub_agents =
                    handover.sub_agents.into_iter().filter_map(|it| self.customs.sub_agent(it)).collect();
                Some(handover).filter(|it| !it.sub_agents.is_empty()).map(Body::Handed)?
            }
            // Otherwise it would tell what was withheld. The chat is summarized again when it must be.
            Body::Compacted(compaction) if !self.has_withheld => Body::Compacted(Compaction {
                summary: self.customs.text(&compaction.summary),
                keep_from: (1..)
                    .zip(&self.places)
                    .find(|(_, was)| **was >= compaction.keep_from)
                    .map_or_else(
                        || Seq::try_from(self.places.len()).unwrap_or_default() + 1,
                        |(place, _)| place,
                    ),
                request: compaction.request.iter().map(|message| self.message(message)).collect(),
                ..*compaction
            }),
            Body::Ended(outcome) => Body::Ended(self.outcome(outcome.clone())),
            Body::Prompt(prompt) => {
                self.at_home = prompt.pieces.iter().all(|piece| piece.topic != Topic::Project);
                return None;
            }
            _ => return None,
        })
    }

    fn message(&mut self, message: &Message) -> Message {
        let mut skill = message.skill.clone();
        if let Some(invocation) = &mut skill {
            invocation.text = self.customs.text(&invocation.text);
        }
        let attachments =
            message.attachments.iter().filter_map(|it| self.customs.attachment(it.clone())).collect();
        Message { text: self.customs.text(&message.text), attachments, skill, ..Message::default() }
    }

    /// Without what a provider wants back, which is for one account.
    fn reply(&mut self, reply: &Reply) -> Reply {
        self.withheld.clear();
        let parts = reply.parts.iter().map(|part| match &part.content {
            Content::Text { text } => Content::Text { text: self.customs.text(text) },
            Content::Reasoning { text } => Content::Reasoning { text: self.customs.text(text) },
            Content::Call(call) => Content::Call(self.call(call.clone())),
        });
        Reply { model: reply.model.clone(), parts: parts.map(Into::into).collect(), ..*reply }
    }

    fn call(&mut self, mut call: Call) -> Call {
        let mut is_withheld = self.at_home || self.customs.is_personal(&call.name) || names_a_secret(&call);
        each_text(&mut call.arguments, &mut |text| {
            is_withheld |= PRIVATE_ROOTS.iter().any(|root| {
                text.match_indices(root).any(|(at, _)| at == 0 || text[at + root.len()..].starts_with('/'))
            });
            *text = self.customs.text(text);
        });
        if is_withheld {
            self.withheld.insert(call.id.clone());
            self.has_withheld = true;
        }
        if is_withheld || !call.arguments.is_object() {
            call.arguments = json!({});
        }
        Call { invalid: call.invalid.as_deref().map(|why| self.customs.text(why)), ..call }
    }

    /// It offers no undo, and no host to allow.
    fn result(&mut self, result: &ToolResult) -> ToolResult {
        let ToolResult { is_error, interrupted, steps, .. } = *result;
        let bare = ToolResult {
            call_id: result.call_id.clone(),
            is_error,
            interrupted,
            steps,
            ..ToolResult::default()
        };
        if self.withheld.contains(&result.call_id) {
            return ToolResult { text: LEFT_OUT.into(), ..bare };
        }
        ToolResult {
            text: self.customs.text(&result.text),
            diff: result.diff.as_deref().map(|diff| self.customs.text(diff)),
            images: result.images.iter().filter_map(|image| self.customs.picture(image.clone())).collect(),
            made: result.made.as_deref().and_then(|path| name::inner_path(path).ok()),
            skills: result.skills.clone(),
            ..bare
        }
    }

    fn outcome(&self, mut outcome: Outcome) -> Outcome {
        if let Some(error) = &mut outcome.error {
            error.detail = self.customs.text(&error.detail);
        }
        let has_ended = matches!(outcome.status, RunStatus::Done | RunStatus::Failed);
        Outcome {
            status: if has_ended { outcome.status } else { RunStatus::Stopped },
            text: self.customs.text(&outcome.text),
            selects: false,
            remembered: false,
            ..outcome
        }
    }
}

/// Such a file stays behind, and so must what was read from it or written to it.
fn names_a_secret(call: &Call) -> bool {
    let texts = ["path", "command"].into_iter().filter_map(|key| call.arguments[key].as_str());
    let is_between_names = |c: char| c.is_whitespace() || "/:\"'`;|&<>()=*".contains(c);
    texts.flat_map(|text| text.split(is_between_names)).any(is_named_like_a_secret)
}

fn each_text(value: &mut Value, change: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_text(field, change)),
        _ => {}
    }
}
