//! A project's process: its steps, the agents placed on them, and who reviews.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    id::{AgentId, PlacementId, UserId},
    member::{Member, Role},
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

impl Process {
    pub fn placements(&self) -> impl Iterator<Item = (&Step, Placement)> {
        self.steps.iter().flat_map(|step| step.placements.iter().map(move |placement| (step, *placement)))
    }

    pub fn reviews(&self) -> impl Iterator<Item = (&Step, &Review)> {
        self.steps.iter().filter_map(|step| Some((step, step.review.as_ref()?)))
    }
}

impl Review {
    /// Those of a project's people who decide. When none of those that it names is left, it falls to those with the
    /// highest role, so that work never waits for nobody.
    pub fn reviewers(&self, people: &[Member]) -> Vec<UserId> {
        let able = || people.iter().filter(|person| person.role >= Role::Member);
        let least = self.role.or(self.people.is_empty().then_some(Role::Member));
        let is_named = |person: &&Member| {
            self.people.contains(&person.id) || least.is_some_and(|least| person.role >= least)
        };
        let named: Vec<_> = able().filter(is_named).map(|person| person.id).collect();
        if !named.is_empty() {
            return named;
        }
        let highest = able().map(|person| person.role).max();
        able().filter(|person| Some(person.role) == highest).map(|person| person.id).collect()
    }
}
