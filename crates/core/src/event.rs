//! The events that make up a chat's log.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    approval::{Decision, Request},
    budget::Hold,
    id::{AgentId, ApprovalId, RunId, Seq, UserId},
    piece::Piece,
    run::Outcome,
    skill::{Invocation, SkillUse},
    sub_agent::Handover,
    turn::{Blob, Reply, Usage},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub seq: Seq,
    pub run_id: RunId,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    #[serde(flatten)]
    pub body: Body,
}

/// What happened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Body {
    /// A person's message, at the place where the model gets it.
    Message(Message),
    /// A message that arrived during a run. A `message` event delivers it at the next step.
    Queued(Message),
    /// A process took the run up. A second one in a run means that it was resumed.
    Started {
        model: String,
    },
    /// The system prompt from here on. It supersedes all earlier notes.
    Prompt(Prompt),
    /// Something that the model is told without changing the system prompt, which would break its cache.
    Note(Piece),
    Reply(Reply),
    Result(ToolResult),
    Handed(Handover),
    /// The run waits for a person.
    Asked {
        approval: ApprovalId,
        request: Request,
    },
    Decided {
        approval: ApprovalId,
        decision: Decision,
    },
    /// The run has begun to wait for a budget.
    Held(Hold),
    Retrying(Retrying),
    Compacted(Compaction),
    /// The events from `to` up to this one are no longer part of the conversation.
    Rewound {
        to: Seq,
    },
    Ended(Outcome),
    /// A run's changes to files were taken back, or with `redo` brought back.
    Undone {
        run: RunId,
        redo: bool,
    },
}

impl Body {
    /// Whether it is of a kind that an undo appends, after the run that it belongs to has ended.
    pub fn may_follow_an_end(&self) -> bool {
        matches!(self, Self::Undone { .. } | Self::Note(_) | Self::Rewound { .. })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Message {
    pub text: String,
    pub attachments: Vec<Attachment>,
    /// The `queued` event that this message delivers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queued: Option<Seq>,
    /// Only in a shared workspace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub author: Option<Author>,
    /// The skill that it invokes as `/name`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub skill: Option<Box<Invocation>>,
}

/// Who wrote a message, by the name that they had then.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Author {
    pub id: UserId,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    /// The id of the blob that holds its bytes.
    pub id: String,
    pub name: String,
    /// An `image/…` type only if models can be shown it.
    pub media_type: String,
    pub size: u64,
    /// Where it lies under `$ASSETS` once its message is sent.
    pub path: String,
}

impl Attachment {
    pub fn image(&self) -> Option<Blob> {
        let is_image = self.media_type.starts_with("image/");
        is_image.then(|| Blob { id: self.id.clone(), media_type: self.media_type.clone() })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Prompt {
    pub text: String,
    /// What it was made of.
    pub pieces: Vec<Piece>,
    /// The agent that it was made for.
    pub agent: Option<AgentId>,
    /// Where the log ended when the chat was last moved or reloaded.
    #[serde(default, rename = "reloadedAt")]
    pub reloaded_at: Seq,
}

/// The answer to a call of the latest reply.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub call_id: String,
    pub text: String,
    pub is_error: bool,
    /// A crash or a stop came between the call and its result, so its outcome is unknown.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    pub images: Vec<Blob>,
    /// Unified hunks of what changed, for people. The model is not sent them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// Hosts that the call was kept from reaching.
    pub blocked_hosts: Vec<String>,
    /// How many files the call changed, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub changed: Option<usize>,
    /// The path of the picture or video that the call made, for people to be shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub made: Option<String>,
    /// How many steps the call's sub-agents took, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub steps: Option<usize>,
    /// The skills that the call, or one beside it, used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<SkillUse>,
}

impl ToolResult {
    /// For a call that was under way when its run was stopped or its process died.
    pub fn unknown(call_id: String) -> Self {
        let text = "This call was interrupted and its outcome is unknown: it may have run in full, in part or \
                    not at all. Check the current state before you repeat it.";
        Self { call_id, text: text.into(), is_error: true, interrupted: true, ..Self::default() }
    }
}

/// A model call failed and will be made again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Retrying {
    /// The attempt that comes next, of `attempts` at most.
    pub attempt: u32,
    pub attempts: u32,
    pub delay_ms: u64,
    pub reason: String,
}

/// The turns before `keep_from` are replaced by a summary. The log keeps them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Compaction {
    pub summary: String,
    pub keep_from: Seq,
    /// The messages of the request at hand that lie before `keep_from`, which stay word for word.
    pub request: Vec<Message>,
    pub usage: Usage,
    pub cost_usd: Option<f64>,
}

/// The events that no later one rewound, newest first.
pub fn standing(log: &[Event]) -> impl Iterator<Item = &Event> {
    let mut hidden_from = Seq::MAX;
    log.iter().rev().filter(move |event| {
        let stands = event.seq < hidden_from;
        if let Body::Rewound { to } = event.body {
            hidden_from = hidden_from.min(to);
        }
        stands
    })
}
