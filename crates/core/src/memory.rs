//! Memory: entries that are never rewritten, only retired.

pub mod cues;
pub mod note;
pub mod selection;
pub mod text;
pub mod undo;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    id::{AudienceId, ChatId, EntryId, ProjectId, RunId, UserId},
    record::{Agent, Caller, HomeKind, Owner},
    run::RunRecord,
};

/// Whose memory it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    Project(ProjectId),
    /// A member's, for the homes of their private workspaces.
    Personal(UserId),
    /// Admins keep it. No run writes it, and it is read whole and not recalled.
    Company(AudienceId),
}

impl Scope {
    /// The memory that a chat reads and writes. A home that others can enter has none: one in a shared workspace,
    /// or the drive, where what an agent writes is the whole organization's to read.
    pub fn of(caller: &Caller, owner: Owner, agent: Option<&Agent>) -> Option<Self> {
        match owner {
            Owner::Project(id) => Some(Self::Project(id)),
            Owner::Agent(_) => {
                let is_private =
                    !caller.in_shared && agent.is_some_and(|agent| agent.home != HomeKind::Drive);
                is_private.then_some(Self::Personal(caller.user))
            }
        }
    }

    pub fn project(self) -> Option<ProjectId> {
        if let Self::Project(id) = self { Some(id) } else { None }
    }

    pub fn id(self) -> Uuid {
        match self {
            Self::Project(ProjectId(id)) | Self::Personal(UserId(id)) | Self::Company(AudienceId(id)) => id,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EntryAuthor {
    Person,
    Agent,
}

/// A run, by ids that outlast it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunLink {
    pub chat_id: ChatId,
    pub run_id: RunId,
}

/// What a sub-agent remembers goes by the run that a person started, and is undone with it.
impl From<&RunRecord> for RunLink {
    fn from(run: &RunRecord) -> Self {
        Self { chat_id: run.parent.map_or(run.chat, |parent| parent.chat), run_id: run.leader() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EntryRecord {
    pub id: EntryId,
    pub scope: Scope,
    /// It has no control characters but line breaks.
    pub text: String,
    /// Other words under which it should be found.
    pub cues: String,
    /// Those that a model wrote later, for one that came with none. They belong to the index, not to the entry.
    pub later_cues: String,
    pub author: EntryAuthor,
    /// The person who wrote it, or whom its run was for.
    pub user: UserId,
    /// The name that the agent had then. Empty for a person, and in a blank slate.
    pub agent: String,
    pub run: Option<RunLink>,
    /// The first entry that said this, if an undo or a redo has added it anew.
    pub original: Option<EntryId>,
    pub created_at: Timestamp,
    pub retirement: Option<Retirement>,
}

/// How an entry ceased to be recalled. That is final.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Retirement {
    /// The entry that takes its place.
    pub by: Option<EntryId>,
    pub run: Option<RunLink>,
    /// It was not the run's own doing, but that of its undo or redo.
    pub is_undo: bool,
    pub at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum CannotRetire {
    #[error("That entry has been retired already.")]
    Retired,
    #[error("That entry belongs to another memory.")]
    Elsewhere,
    #[error("A person decided that, so only a later entry of a person can retire it.")]
    Decided,
}

impl EntryRecord {
    /// All that it was written with.
    pub fn with_cues(&self) -> String {
        format!("{}\n{}", self.text, self.cues).trim_end().into()
    }

    /// Whether it may be retired, in favour of `successor` or of nothing.
    pub fn check_retirement(&self, successor: Option<&Self>) -> Result<(), CannotRetire> {
        let is_later_decision =
            |new: &Self| new.author == EntryAuthor::Person && new.created_at > self.created_at;
        if successor.is_some_and(|new| new.scope != self.scope) {
            Err(CannotRetire::Elsewhere)
        } else if self.retirement.is_some() {
            Err(CannotRetire::Retired)
        } else if self.author == EntryAuthor::Person && !successor.is_some_and(is_later_decision) {
            Err(CannotRetire::Decided)
        } else {
            Ok(())
        }
    }
}
