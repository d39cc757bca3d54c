//! A task: one request on its way through a workflow.

mod flow;
pub mod handover;
mod people;
mod visit;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::{
    flow::{Call, Chore, Flow, Made, Next},
    people::Refusal,
    visit::{ATTEMPTS, Cost, Decided, Verdict, Visit, Work, WorkState},
};
use crate::id::{ProjectId, TaskId, UserId, WorkspaceId};

/// In one project. Others wait their turn, and one that waits for a person does not count.
pub const MAX_AT_WORK: u32 = 8;
/// In one project, with those that wait.
pub const MAX_OPEN: u32 = 1_000;
pub const MAX_REQUEST_CHARS: usize = 100_000;
/// With what is said around it, a comment still fits an entry of memory.
pub const MAX_COMMENT_CHARS: usize = 3_000;

/// A task as it is stored.
#[derive(Debug, Clone, PartialEq)]
pub struct TaskRecord {
    pub id: TaskId,
    pub workspace: WorkspaceId,
    pub project: ProjectId,
    /// Whose rights its runs have.
    pub user: UserId,
    pub title: String,
    pub source: Source,
    /// That of the process which it started with.
    pub version: i64,
    pub flow: Flow,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// What a task is asked to do.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// A person's words.
    pub text: String,
    /// What another program sent, such as a webhook's body.
    pub outside: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = TaskSource)]
pub enum Source {
    Person,
    Schedule,
    Webhook,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TaskStatus {
    Running,
    /// It needs a person.
    Waiting,
    Done,
    Rejected,
    /// A person gave it up.
    Failed,
}

impl TaskStatus {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Running | Self::Waiting)
    }
}
