//! A run's state, and what its events add up to.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    budget::Hold,
    errand::Errand,
    event::{Body, Event},
    id::{ChatId, OrgId, ProcessId, RunId, Seq, UserId},
    skill::{self, SkillUse},
    sub_agent::{Parent, Spent},
    turn::{Finish, Usage},
};

/// In place of a model, for a run whose one call came from another program's agent.
pub const GUEST: &str = "guest";

/// A run as it is stored.
#[derive(Debug, Clone, PartialEq)]
pub struct RunRecord {
    pub id: RunId,
    pub org: OrgId,
    pub chat: ChatId,
    pub user: UserId,
    pub model: String,
    pub first_seq: Seq,
    /// The process that advances it.
    pub owner: ProcessId,
    /// Rises whenever the run is taken up or ended, which shuts out whoever held it before.
    pub epoch: i64,
    /// Nobody is there to be asked about a host.
    pub is_unattended: bool,
    /// Only a sub-agent has one.
    pub parent: Option<Parent>,
    /// What is seen to once it has ended.
    pub errand: Option<Errand>,
    /// It waits for an approval or a budget, or each sub-agent that it waits for does.
    pub is_waiting: bool,
    /// The budget that it or one of those waits for.
    pub hold: Option<Hold>,
    /// Of its organization's budgets and prices, which it need not read again while this stays.
    pub budget_revision: i64,
    pub outcome: Option<Outcome>,
}

impl RunRecord {
    /// The run that its changes are put down to, and undone with: itself, or a sub-agent's parent.
    pub fn leader(&self) -> RunId {
        self.parent.map_or(self.id, |parent| parent.run)
    }

    /// The state of a run that has not ended.
    pub fn progress(&self) -> RunStatus {
        match self.epoch {
            0 => RunStatus::Queued,
            _ if self.is_waiting => RunStatus::Waiting,
            _ => RunStatus::Running,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RunStatus {
    Queued,
    Running,
    /// It needs a person.
    Waiting,
    Done,
    Failed,
    Stopped,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub status: RunStatus,
    /// The last answer.
    pub text: String,
    pub usage: Usage,
    /// Null when the price of any call is unknown.
    pub cost_usd: Option<f64>,
    pub error: Option<Failure>,
    /// What its sub-agents used, which `usage` and `costUsd` leave out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub sub_agents: Option<Spent>,
    /// Those that it or its sub-agents were told to use, opened, read or ran, each in the version that it had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<SkillUse>,
    /// A selection of memory follows, at a cost of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub selects: bool,
    /// It has added to memory itself, or its sub-agents have.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub remembered: bool,
}

/// Why a run failed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{detail}")]
pub struct Failure {
    pub code: String,
    /// The cause and the fix, for a person.
    pub detail: String,
}

impl Failure {
    pub fn new(code: &str, detail: impl Into<String>) -> Self {
        Self { code: code.into(), detail: detail.into() }
    }
}

impl Outcome {
    /// Adds up one run's events.
    pub fn of(events: &[Event], status: RunStatus, error: Option<Failure>) -> Self {
        let mut outcome = Self {
            status,
            text: String::new(),
            usage: Usage::default(),
            cost_usd: Some(0.0),
            error,
            sub_agents: None,
            skills: skill::used_in(events),
            selects: false,
            remembered: false,
        };
        let mut was_cut_off = false;
        for event in events {
            let (usage, cost) = match &event.body {
                Body::Reply(reply) => {
                    let text = reply.text();
                    let has_text = was_cut_off || !text.trim().is_empty();
                    if was_cut_off {
                        outcome.text += &text;
                    } else if has_text {
                        outcome.text = text;
                    }
                    was_cut_off =
                        reply.finish == Finish::Length && has_text && reply.calls().next().is_none();
                    (reply.usage, reply.cost_usd)
                }
                Body::Message(_) => {
                    was_cut_off = false;
                    continue;
                }
                Body::Compacted(compaction) => (compaction.usage, compaction.cost_usd),
                _ => continue,
            };
            outcome.usage += usage;
            outcome.cost_usd = outcome.cost_usd.zip(cost).map(|(sum, cost)| sum + cost);
        }
        outcome
    }
}
