//! A cycle's sweeps: what each is told, and the decisions that they raise. Schedules start and watch them.

mod decision;
mod tool;

use workstead_core::{
    id::{AgentId, PlacementId},
    process::{ProcessType, decision::MAX_OPEN, sweep},
    record::{Caller, Owner},
    schedule::KEPT_FIRINGS,
};

pub use self::decision::{DecisionQuery, NewRuling, RaisedDecision, ShownRuling};
use crate::{App, Error, Result};

/// All that are open, all that were when the last sweep ended, and some before those.
const DECISIONS_READ: u32 = 3 * MAX_OPEN;

pub(crate) struct Sweep {
    pub agent: AgentId,
    pub title: String,
    pub text: String,
}

impl App {
    /// A placement's next sweep, or why there can be none. `clock` is the time, for the agent to read.
    pub(crate) async fn sweep_of(
        &self,
        caller: &Caller,
        owner: Owner,
        id: PlacementId,
        clock: &str,
    ) -> Result<Sweep> {
        let project = self.project_record(caller, &owner.id().to_string()).await?;
        let (_, process) = self.store.read().await?.process(project.id).await?.unwrap_or_default();
        let found = process.placement(id).filter(|_| process.kind == ProcessType::Cycle);
        let (step, placement) =
            found.ok_or_else(|| Error::not_found("such placement in this project's cycle"))?;
        let agent = self.placed_agent(caller, &project, placement.agent).await?;

        let mut db = self.store.read().await?;
        let firings = match db.schedule_of(owner, id.0).await? {
            Some(schedule) => db.firings(schedule.id, KEPT_FIRINGS).await?,
            None => Vec::new(),
        };
        let decisions = db.decisions_of(project.id, id, DECISIONS_READ).await?;
        let text = sweep::brief(&process, step, &decisions, &firings, clock);
        Ok(Sweep { agent: agent.id, title: format!("{}: {}", step.name, agent.name), text })
    }
}
