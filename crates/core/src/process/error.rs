//! The limits of a process, and why one cannot work.

use crate::{name::NameError, schedule::TimingError};

pub(super) const MAX_STEPS: usize = 50;
/// On one step.
pub(super) const MAX_PLACEMENTS: usize = 20;
pub(super) const MAX_STARTS: usize = 20;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProcessError {
    #[error("{place}: {cause}")]
    At { place: String, cause: Box<Self> },
    #[error(transparent)]
    Name(#[from] NameError),
    #[error(transparent)]
    Timing(#[from] TimingError),
    #[error("A process has {MAX_STEPS} steps at most. Merge some, or move detail into an agent's playbook.")]
    TooManySteps,
    #[error("A step has {MAX_PLACEMENTS} agents at most.")]
    TooManyPlacements,
    #[error("A workflow has {MAX_STARTS} scheduled starts at most.")]
    TooManyStarts,
    #[error("Another step has this name. Give each its own.")]
    SameName,
    #[error("It has no agent. Place one on it, or remove it. A review step has `review: {{}}` instead.")]
    Empty,
    #[error("Only people act on a review step. Put its agents on a step of their own.")]
    AgentInReview,
    #[error(
        "A workflow cannot start with a review, as there is nothing to see yet. Put an agent's step first."
    )]
    ReviewFirst,
    #[error("A cycle with only review steps does nothing. Add a step with an agent.")]
    OnlyReviews,
    #[error(
        "There is no agent \"{0}\" in this workspace. Make it, or place another. A file describes its own under `agents`."
    )]
    NoAgent(String),
    #[error("One of its agents is not in this workspace. Restore it from the trash, or place another.")]
    AgentGone,
    #[error("{0} is placed on it twice. To have an agent work twice, place it on two steps.")]
    PlacedTwice(String),
    #[error("Only a cycle's placements sweep on a schedule. A workflow's schedules go under `starts`.")]
    SweepsInWorkflow,
    #[error("A placement whose sweeps are on needs a schedule.")]
    NoSchedule,
    #[error("Only a workflow with steps has tasks to start. Remove the scheduled starts.")]
    StartsWithoutTasks,
    #[error("The reviewer {0} does not take part in this project. Choose someone who does.")]
    Outsider(String),
    #[error("One of its reviewers does not take part in this project. Choose its reviewers again.")]
    ReviewerGone,
    #[error("A viewer cannot decide, so {0} cannot review. Choose a member, an admin or an owner.")]
    Viewer(String),
    #[error("{0}")]
    File(String),
}

impl ProcessError {
    pub(super) fn at(self, place: String) -> Self {
        Self::At { place, cause: self.into() }
    }
}
