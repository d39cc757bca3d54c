//! The decisions that sweeps raise on a review step.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Review;
use crate::id::{ChatId, DecisionId, PlacementId, ProjectId, RunId, UserId};

pub const RAISE_DECISION: &str = "raise_decision";
pub const MAX_QUESTION_CHARS: usize = 200;
pub const MAX_DETAILS_CHARS: usize = 8_000;
/// With the question, a comment still fits an entry of memory.
pub const MAX_COMMENT_CHARS: usize = 3_000;
/// How many of one placement's may wait at once.
pub const MAX_OPEN: u32 = 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DecisionRecord {
    pub id: DecisionId,
    pub project: ProjectId,
    pub placement: PlacementId,
    pub raised: Raised,
    pub raised_at: Timestamp,
    pub ruling: Option<Ruling>,
}

/// Names and reviewers are as they were then, so that it can be decided however the process changes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Raised {
    pub question: String,
    pub details: String,
    pub agent: String,
    pub step: String,
    pub review: Review,
    pub chat: ChatId,
    pub run: RunId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    pub verdict: Verdict,
    pub comment: String,
    pub by: UserId,
    pub at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = SweepVerdict)]
pub enum Verdict {
    Approve,
    Reject,
    /// Neither yes nor no: the comment says it.
    Answer,
}

impl Ruling {
    /// Such as "Rejected. Not before May."
    pub fn words(&self) -> String {
        let verdict = match self.verdict {
            Verdict::Approve => "Approved.",
            Verdict::Reject => "Rejected.",
            Verdict::Answer => "Answered:",
        };
        format!("{verdict} {}", self.comment).trim_end().into()
    }
}

impl Raised {
    /// For the project's memory. It keeps the agent's words apart from the person's.
    pub fn entry(&self, ruling: &Ruling) -> String {
        format!("On \"{}\", {} asked: \"{}\" {}", self.step, self.agent, self.question, ruling.words())
    }
}
