//! A project's process: its steps, the agents placed on them, and who reviews.

mod change;
pub mod decision;
mod error;
mod file;
pub mod sweep;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::{
    change::{
        NewPlacement, NewReview, NewStart, NewStep, ProcessChange, Resolved, Scheduled, Surroundings,
        checked_request, usual_sweeps,
    },
    error::ProcessError,
    file::{FileAgent, ProcessFile, TEMPLATES, Template},
};
use crate::{
    id::{AgentId, OrgId, PlacementId, ProjectId, UserId},
    member::{Member, Role},
    notice::Recipients,
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ProcessType {
    /// A task moves through the steps in order.
    #[default]
    Workflow,
    /// Each placement sweeps on its own schedule.
    Cycle,
}

/// One version of a process, which never changes. Schedules are no part of it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Process {
    #[serde(rename = "type")]
    pub kind: ProcessType,
    /// With none, the project has no process.
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Step {
    /// No other step of the process has it.
    pub name: String,
    /// A review step has none, and any other at least one.
    pub placements: Vec<Placement>,
    /// Its placements work at the same time, instead of taking turns.
    pub parallel: bool,
    /// Only people act on a step that has this.
    pub review: Option<Review>,
}

/// One agent on one step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Placement {
    /// It stays the same from version to version.
    pub id: PlacementId,
    /// It may have been deleted since.
    pub agent: AgentId,
}

/// Who decides on a review step. With neither people nor a role, all who take part and are not viewers.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Review {
    pub people: Vec<UserId>,
    /// Whoever has this role or a higher one.
    pub role: Option<Role>,
}

/// The signed webhook that starts a workflow's tasks, as it is stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HookRecord {
    pub id: Uuid,
    pub org: OrgId,
    pub project: ProjectId,
    /// Who saved it last. Its tasks have their rights.
    pub user: UserId,
    /// What each task is asked to do with the body that it is given.
    pub request: String,
    pub sealed_secret: String,
}

impl Process {
    pub fn placements(&self) -> impl Iterator<Item = (&Step, Placement)> {
        self.steps.iter().flat_map(|step| step.placements.iter().map(move |placement| (step, *placement)))
    }

    pub fn placement(&self, id: PlacementId) -> Option<(&Step, Placement)> {
        self.placements().find(|(_, placement)| placement.id == id)
    }

    pub fn takes_tasks(&self) -> bool {
        self.kind == ProcessType::Workflow && !self.steps.is_empty()
    }

    pub fn reviews(&self) -> impl Iterator<Item = (&Step, &Review)> {
        self.steps.iter().filter_map(|step| Some((step, step.review.as_ref()?)))
    }
}

impl Review {
    pub fn recipients(&self) -> Recipients {
        let role = self.role.or(self.people.is_empty().then_some(Role::Member));
        Recipients { people: self.people.clone(), role }
    }

    /// Those of a project's people who decide. Others step in when none of those that it names is left.
    pub fn reviewers(&self, people: &[Member]) -> Vec<UserId> {
        self.recipients().among(people)
    }
}
