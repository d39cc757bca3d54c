//! Seeing to errands. The same code serves every dispatcher.

use jiff::Timestamp;
use workstead_core::errand::Errand;

use crate::{App, Result};

impl App {
    /// Does what an errand's records call for now. Returns when to do so again, if only time is in its way.
    pub async fn see_to(&self, errand: Errand) -> Result<Option<Timestamp>> {
        match errand {
            Errand::Task(id) => self.advance_task(id).await,
            Errand::Cues(scope) => self.write_cues(scope).await,
            Errand::Proposal(copy) => self.see_to_proposal(copy).await.map(|()| None),
            Errand::Schedules => self.wake_schedules().await,
            Errand::Schedule(id) => self.fire(id).await.map(|()| None),
            Errand::Firing(id) => self.watch_firing(id).await,
            Errand::Deliveries => self.deliver().await,
        }
    }

    /// Those of every organization that may have work left, for a dispatcher to recover.
    pub async fn open_errands(&self) -> Result<Vec<Errand>> {
        let mut errands = vec![Errand::Schedules];
        errands.extend(self.store.read().await?.firing_schedules().await?.into_iter().map(Errand::Firing));
        errands.extend(self.task_errands().await?);
        errands.extend(self.due_proposals().await?);
        errands.push(Errand::Deliveries);
        errands.extend(self.due_cues().await?);
        Ok(errands)
    }
}
