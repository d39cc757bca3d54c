//! A task as people see it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    budget::Hold,
    id::{AgentId, ChatId, CopyId, PlacementId, ProjectId, ProposalId, RunId, TaskId},
    run::Failure,
    task::{Cost, Source, TaskStatus, Verdict},
};

use crate::sharing::Participant;

/// A task on the board.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskCard {
    pub id: TaskId,
    pub project_id: ProjectId,
    pub title: String,
    pub status: TaskStatus,
    /// The name of the step that it is on, or ended on.
    pub step: String,
    /// Null while nothing holds it up.
    pub waits_for: Option<WaitsFor>,
    /// Why it waits, if something failed.
    pub error: Option<Failure>,
    /// The budget that one of its runs has met.
    pub hold: Option<Hold>,
    /// The names of the agents that are at work on it.
    pub at_work: Vec<String>,
    pub source: Source,
    /// That of the process which it started with.
    pub version: i64,
    /// Of its runs that have ended.
    pub cost: Cost,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = TaskWaitsFor)]
pub enum WaitsFor {
    /// A reviewer's decision.
    Review,
    /// A person who has it retried, skips what failed, or stops it.
    Retry,
    /// One of its runs needs an approval, or has met a budget.
    Run,
    /// Its project has as many tasks at work as it may. It needs nobody, and counts as running.
    Turn,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    #[serde(flatten)]
    pub card: TaskCard,
    /// The request.
    pub text: String,
    /// What a webhook sent.
    pub outside: Option<String>,
    /// The name of the member whose rights its runs have.
    pub acts_for: String,
    /// Those of its version of the process.
    pub steps: Vec<TaskStep>,
    /// Its stays on steps, oldest first. A step that it was sent back to is there again.
    pub history: Vec<TaskVisit>,
    /// Null unless it waits for a decision.
    pub review: Option<TaskReview>,
    /// Whether a placement has failed that the task can go on without.
    pub may_skip: bool,
    /// The private copy that its steps share now.
    pub copy_id: Option<CopyId>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskStep {
    pub name: String,
    pub is_review: bool,
    pub parallel: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskVisit {
    /// The step's name.
    pub step: String,
    #[schema(value_type = String, format = DateTime)]
    pub started_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub ended_at: Option<Timestamp>,
    /// A review has none.
    pub placements: Vec<TaskPlacement>,
    /// Made at `endedAt`.
    pub decision: Option<TaskDecision>,
    /// The changes to the folder that its review was shown, or that the task ended with.
    pub proposal_id: Option<ProposalId>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskPlacement {
    pub id: PlacementId,
    pub agent_id: AgentId,
    /// Its name.
    pub agent: String,
    pub status: PlacementStatus,
    /// Null until it has started.
    pub chat_id: Option<ChatId>,
    /// One for each attempt, oldest first.
    pub run_ids: Vec<RunId>,
    /// Empty until it is done, and once its chat is deleted.
    pub answer: String,
    /// The files that hold conflict markers, or both versions, since its copy was merged with another placement's.
    pub conflicts: Vec<String>,
    pub cost: Cost,
    pub error: Option<Failure>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PlacementStatus {
    Pending,
    Running,
    /// Its run needs an approval, or has met a budget.
    Waiting,
    /// It has failed, and is about to be tried again.
    Retrying,
    /// It has failed or was stopped, and waits for a person.
    Failed,
    Done,
    Skipped,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskDecision {
    pub decision: Verdict,
    pub comment: String,
    /// The reviewer's name.
    pub by: String,
    /// The step that it was sent back to.
    pub step: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskReview {
    /// Its place in `history`. A decision that names it cannot land on a later review.
    pub visit: usize,
    /// The place in `history` of the work that is reviewed.
    pub of: Option<usize>,
    pub reviewers: Vec<Participant>,
    /// Whether the caller is one of them.
    pub may_decide: bool,
    /// The names of the steps that it can be sent back to. The last is the default.
    pub send_back_to: Vec<String>,
    /// No review follows, so advancing accepts the changes to the folder.
    pub is_last: bool,
}
