//! Taking a run up, if the limits on runs at once let it start.

use workstead_core::{
    admission::{Crowd, Draw},
    run::{GUEST, RunRecord},
};
use workstead_store::Db;

use crate::{App, Result};

impl App {
    /// `None` if it must stay queued, or has changed since it was read.
    pub(crate) async fn claim(&self, run: &RunRecord) -> Result<Option<RunRecord>> {
        if self.config.run_limits.is_empty() || run.epoch > 0 || !is_limited(run) {
            return Ok(self.store.write().await?.claim_run(run, self.dispatch.process()).await?);
        }
        Box::pin(self.claim_in_turn(run)).await
    }

    async fn claim_in_turn(&self, run: &RunRecord) -> Result<Option<RunRecord>> {
        let (limits, draw) = (&self.config.run_limits, draw(run));
        let older = self.store.read().await?.count_queued_before(run).await?;
        // Most of a long queue is turned away here, at no cost to others.
        if !limits.admit(&draw, older, &Crowd::default()) {
            return Ok(None);
        }
        // Those that wait for the database's locks would take all of its connections.
        let _turn = self.admitting.lock().await;
        let mut db = self.store.begin().await?;
        db.lock_admissions(&draw.org.to_string()).await?;
        if limits.providers.contains_key(&draw.provider) {
            db.lock_admissions(&draw.provider).await?;
        }
        if !limits.admit(&draw, db.count_queued_before(run).await?, &crowd(&mut db).await?) {
            return Ok(None);
        }
        let claimed = db.claim_run(run, self.dispatch.process()).await?;
        db.commit().await?;
        Ok(claimed)
    }

    /// Follows the end of a run. Where this is missed, a dispatcher's recovery finds the next one.
    pub(crate) async fn pass_turn_on(&self, ended: &RunRecord) -> Result<()> {
        if self.config.run_limits.is_empty() || !is_limited(ended) {
            return Ok(());
        }
        let (first, freed) = (self.store.read().await?.first_queued_runs().await?, draw(ended));
        let is_provider_limited = self.config.run_limits.providers.contains_key(&freed.provider);
        for run in first {
            if run.org == freed.org || is_provider_limited && draw(&run).provider == freed.provider {
                self.dispatch.dispatch(self, run);
            }
        }
        Ok(())
    }
}

/// A parent that waited for its sub-agents' turn would hold it up itself.
fn is_limited(run: &RunRecord) -> bool {
    run.parent.is_none() && run.model != GUEST
}

fn draw(run: &RunRecord) -> Draw {
    Draw { org: run.org, provider: run.model.split('/').next().unwrap_or_default().into() }
}

async fn crowd(db: &mut Db) -> Result<Crowd> {
    let started = db.started_runs().await?;
    let at_work = started.iter().filter(|run| is_limited(run) && !run.is_waiting).map(draw).collect();
    let mut queued: Vec<_> = db.first_queued_runs().await?.iter().map(draw).collect();
    queued.dedup();
    Ok(Crowd { at_work, queued })
}
