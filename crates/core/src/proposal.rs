//! Proposals: the changes of work on a private copy, held apart until they are accepted.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    id::{ChatId, CopyId, OrgId, ProjectId, ProposalId, TaskId, UserId, WorkspaceId},
    memory::RunLink,
    run::Outcome,
    turn::Usage,
};

pub const MAX_CHECKS: usize = 20;
pub const MAX_COMMAND_BYTES: usize = 4000;
pub const MAX_CHECK_SECONDS: u32 = 3600;
const DEFAULT_CHECK_SECONDS: u32 = 600;

/// What people set for a project's proposals. No agent can.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ProposalSettings {
    /// Commands that are run on each proposal, in order. One passes if it exits with 0.
    pub checks: Vec<String>,
    /// How long each may take.
    pub check_seconds: u32,
    pub unattended: Landing,
}

/// How the changes of unattended runs reach the folder.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Landing {
    /// As a proposal, which a person decides.
    #[default]
    Propose,
    /// As a proposal, which is accepted when its checks pass.
    AcceptIfChecksPass,
    /// At once: they work in the folder itself.
    InPlace,
}

impl Default for ProposalSettings {
    fn default() -> Self {
        Self { checks: Vec::new(), check_seconds: DEFAULT_CHECK_SECONDS, unattended: Landing::default() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    #[error("A project has at most {MAX_CHECKS} checks. Put the rest in a script.")]
    TooMany,
    #[error(
        "A check is a command of at most {MAX_COMMAND_BYTES} bytes, with no NUL. Put a longer one in a script."
    )]
    BadCommand,
    #[error("A check's time limit is from 1 to {MAX_CHECK_SECONDS} seconds.")]
    BadLimit,
    #[error("With no checks, nothing can be accepted automatically. Add a check command.")]
    NoChecks,
}

impl ProposalSettings {
    /// Without blank commands, or what an editor leaves around the others.
    pub fn checked(self) -> Result<Self, SettingsError> {
        let tidy = |command: &String| command.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
        let checks: Vec<_> = self.checks.iter().map(tidy).filter(|command| !command.is_empty()).collect();
        if checks.len() > MAX_CHECKS {
            Err(SettingsError::TooMany)
        } else if checks.iter().any(|command| command.len() > MAX_COMMAND_BYTES || command.contains('\0')) {
            Err(SettingsError::BadCommand)
        } else if !(1..=MAX_CHECK_SECONDS).contains(&self.check_seconds) {
            Err(SettingsError::BadLimit)
        } else if checks.is_empty() && self.unattended == Landing::AcceptIfChecksPass {
            Err(SettingsError::NoChecks)
        } else {
            Ok(Self { checks, ..self })
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ProposalStatus {
    /// An agent is at work on the copy, and the proposal will be renewed.
    Working,
    /// Its checks are running. It can be decided already.
    Checking,
    Open,
    /// It is being written to the folder.
    Accepting,
    Accepted,
    Rejected,
    /// It was accepted, and that was taken back.
    Undone,
    /// Later work on the copy left no change.
    Withdrawn,
}

impl ProposalStatus {
    pub fn can_be_decided(self) -> bool {
        matches!(self, Self::Checking | Self::Open)
    }

    /// Whether nothing more can be done on its copy.
    pub fn is_decided(self) -> bool {
        !(self == Self::Working || self.can_be_decided())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = ProposalCheck)]
pub struct Check {
    pub command: String,
    pub status: CheckStatus,
    /// Its two ends, if it is long, and how it ended.
    pub output: String,
    pub milliseconds: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CheckStatus {
    Pending,
    Passed,
    Failed,
    TimedOut,
    /// The output says why.
    NotRun,
}

/// What the runs behind a proposal have used, with their sub-agents.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ProposalCost)]
pub struct Cost {
    pub usage: Usage,
    /// Null when the price of any call is unknown.
    pub usd: Option<f64>,
}

impl Cost {
    pub fn of(outcomes: &[Outcome]) -> Self {
        let own = outcomes.iter().map(|outcome| (outcome.usage, outcome.cost_usd));
        let handed = outcomes
            .iter()
            .filter_map(|outcome| outcome.sub_agents)
            .map(|spent| (spent.usage, spent.cost_usd));
        own.chain(handed).fold(Self { usage: Usage::default(), usd: Some(0.0) }, |mut cost, (usage, usd)| {
            cost.usage += usage;
            Self { usd: cost.usd.zip(usd).map(|(sum, usd)| sum + usd), ..cost }
        })
    }
}

/// How much of a proposal is accepted. With nothing given, all of it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schema(as = ProposalAcceptance)]
pub struct Acceptance {
    /// The one that the person saw. It is needed once a proposal has been renewed.
    pub revision: Option<u32>,
    /// Go ahead although the copy has changed since, and drop those changes.
    pub as_shown: bool,
    /// Only these files.
    pub only: Option<BTreeSet<String>>,
    /// Of these files, only the hunks with these headers, such as `@@ -1,4 +1,5 @@`.
    pub hunks: BTreeMap<String, Vec<String>>,
    /// What to keep of each file that conflicts. `folder` also leaves out one that does not.
    pub keep: BTreeMap<String, Keep>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Keep {
    /// The file stays as it is.
    Folder,
    Proposal,
    /// The merged text, with markers around each conflict.
    Both,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ConflictKind {
    BothChanged,
    BothAdded,
    DeletedInFolder,
    DeletedInProposal,
    /// A folder, a link on the way or a file that no undo could bring back.
    InTheWay,
    /// Git runs or obeys it.
    Protected,
}

impl ConflictKind {
    pub fn why(self) -> &'static str {
        match self {
            Self::BothChanged => "It was changed in the folder too, and the two changes cannot be merged.",
            Self::BothAdded => "Something else was added to the folder under this name.",
            Self::DeletedInFolder => "It was deleted from the folder meanwhile.",
            Self::DeletedInProposal => "The proposal deletes it, but it was changed in the folder meanwhile.",
            Self::InTheWay => "A folder, a link or a file that cannot be replaced safely is in its way.",
            Self::Protected => "Git runs or obeys this file, so a person must make this change by hand.",
        }
    }
}

/// A proposal as it is stored. It is there from the first run on its copy, and shown from its first revision.
#[derive(Debug, Clone, PartialEq)]
pub struct ProposalRecord<D> {
    pub id: ProposalId,
    pub org: OrgId,
    pub workspace: WorkspaceId,
    pub project: ProjectId,
    pub copy: CopyId,
    /// Whose rights its checks run with.
    pub user: UserId,
    /// Where the agent goes on, if it is sent back. None while a task's review decides it.
    pub chat: Option<ChatId>,
    pub task: Option<TaskId>,
    pub status: ProposalStatus,
    /// Rises each time that it is made or renewed.
    pub revision: u32,
    /// The name of that revision's patch.
    pub patch: Option<Uuid>,
    /// Whether its errand has work left.
    pub is_due: bool,
    /// Those on its copy, oldest first.
    pub runs: Vec<RunLink>,
    pub details: D,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl<D> ProposalRecord<D> {
    /// Whether its task's review decides it.
    pub fn is_at_review(&self) -> bool {
        self.task.is_some() && self.chat.is_none()
    }
}

/// What is known of a proposal when its checks have ended.
#[derive(Debug, Clone, Copy)]
pub struct Findings<'a> {
    pub checks: &'a [Check],
    /// The commands that the project has now.
    pub commands: &'a [String],
    /// Its last run neither failed nor was stopped.
    pub is_finished: bool,
    pub was_sent_back: bool,
    /// How many changes it does not hold.
    pub left_out: usize,
    /// How many hooks and settings of git's the agent wrote.
    pub held_back: usize,
}

impl Findings<'_> {
    /// Why a person must decide it, also in a project that accepts automatically.
    pub fn objection(self) -> Option<&'static str> {
        let ran = self.checks.iter().map(|check| &check.command);
        let objections = [
            (
                self.checks.is_empty() || !ran.eq(self.commands),
                "the project's checks have not been run on it",
            ),
            (self.checks.iter().any(|check| check.status != CheckStatus::Passed), "a check did not pass"),
            (!self.is_finished, "its run did not finish"),
            (self.was_sent_back, "a person has sent it back before"),
            (self.held_back > 0, "its agent wrote hooks or settings of git's"),
            (self.left_out > 0, "some of the changes are left out of it"),
        ];
        objections.into_iter().find_map(|(holds, why)| holds.then_some(why))
    }
}
