//! A process as people see it, with what keeps any part of it from working.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    id::{AgentId, PlacementId, UserId},
    member::{Member, Role},
    process::{Placement, ProcessType, Review, Step},
    record::Caller,
    schedule::{ScheduleRecord, Target, Timing},
};
use workstead_store::Db;

use super::{Standing, able_agent};
use crate::{ErrorKind, Result};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ShownProcess {
    #[serde(rename = "type")]
    pub kind: ProcessType,
    /// It rises with each save, from zero.
    pub version: i64,
    /// With none, the project has no process.
    pub steps: Vec<ShownStep>,
    pub starts: Vec<ShownStart>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ShownStep {
    pub name: String,
    pub parallel: bool,
    pub placements: Vec<ShownPlacement>,
    pub review: Option<ShownReview>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShownPlacement {
    /// In a cycle, its schedule goes by it too.
    pub id: PlacementId,
    pub agent: AgentId,
    pub agent_name: String,
    /// Why its agent cannot work here.
    pub problem: Option<String>,
    /// Null in a workflow.
    pub schedule: Option<Timing>,
    pub sweeps: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ShownReview {
    pub people: Vec<UserId>,
    pub role: Option<Role>,
    /// The names of those who decide, as things stand.
    pub reviewers: Vec<String>,
}

/// A schedule that starts a workflow's tasks.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ShownStart {
    pub id: Uuid,
    pub request: String,
    pub schedule: Timing,
    pub on: bool,
}

impl Standing {
    pub(super) async fn show(&self, db: &mut Db, caller: &Caller) -> Result<ShownProcess> {
        let mut steps = Vec::new();
        for Step { name, placements, parallel, review } in &self.process.steps {
            let review = review.as_ref().map(|review| ShownReview::of(review, &self.people));
            let mut step =
                ShownStep { name: name.clone(), parallel: *parallel, placements: Vec::new(), review };
            for placement in placements {
                step.placements.push(self.show_placement(db, caller, *placement).await?);
            }
            steps.push(step);
        }
        let start = |ScheduleRecord { target, timing, is_on, .. }: ScheduleRecord| match target {
            Target::Task { start, text } => {
                Some(ShownStart { id: start, request: text, schedule: timing, on: is_on })
            }
            _ => None,
        };
        let starts = self.schedules.iter().cloned().filter_map(start).collect();
        Ok(ShownProcess { kind: self.process.kind, version: self.version, steps, starts })
    }

    async fn show_placement(
        &self,
        db: &mut Db,
        caller: &Caller,
        placement: Placement,
    ) -> Result<ShownPlacement> {
        let Placement { id, agent } = placement;
        let problem = match able_agent(db, caller, &self.project, &self.agents, agent).await {
            Err(error) if error.kind == ErrorKind::Internal => return Err(error),
            able => able.err().map(|error| error.detail),
        };
        let name = self.agents.iter().find(|it| it.id == agent).map_or("Missing agent", |it| &it.name);
        let schedule = self.schedule(id.0);
        let (sweeps, schedule) = (schedule.is_some_and(|it| it.is_on), schedule.map(|it| it.timing.clone()));
        Ok(ShownPlacement { id, agent, agent_name: name.into(), problem, schedule, sweeps })
    }
}

impl ShownReview {
    pub(crate) fn of(review: &Review, people: &[Member]) -> Self {
        let deciding = review.reviewers(people);
        let reviewers = people.iter().filter(|it| deciding.contains(&it.id)).map(Member::label).collect();
        Self { people: review.people.clone(), role: review.role, reviewers }
    }
}
