//! Holds one piece of work to its workspace's quota. It waits for a count only at a workspace's first use, and
//! when the quota may be used up.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use tokio::runtime::Handle;
use workstead_core::{id::ProjectId, record::Caller, run::Failure};
use workstead_sandbox::Quota;

use super::{
    meter::Meter,
    terms::{Terms, size},
};
use crate::{App, Error, Result, boundary::is_tenant};

const OVER_QUOTA: &str = "over-quota";
/// How long quotas and other workspaces' use are taken as read.
const TERM: Duration = Duration::from_secs(1);
/// This far over its quota a workspace has no shell, or each new command could add a little more for ever.
const MAX_OVERDRAFT_BYTES: u64 = 1 << 30;

#[derive(Clone)]
pub(crate) struct Gauge {
    app: App,
    caller: Caller,
    meter: Arc<Meter>,
    /// The stops that came before this work.
    earlier_stops: u64,
    /// What a refusal tells the person to do.
    advice: &'static str,
}

/// Room for what is being written. Keep it until that is done.
pub(crate) struct Reservation {
    gauge: Gauge,
    bytes: u64,
}

struct CommandsQuota {
    gauge: Gauge,
    largest_file: u64,
}

impl App {
    /// `None` where nothing is counted.
    pub(crate) fn gauge(&self, caller: &Caller) -> Option<Gauge> {
        let meter = is_tenant(caller).then(|| self.usage.meter(caller.org, caller.workspace))?;
        let earlier_stops = meter.state().stops.0;
        let advice =
            "Delete files and then free up space under Organization → Storage, or ask for a larger quota.";
        Some(Gauge { app: self.clone(), caller: *caller, meter, earlier_stops, advice })
    }

    /// Refuses to store `bytes` more, unless they fit.
    pub(crate) async fn reserve(&self, caller: &Caller, bytes: usize) -> Result<Option<Reservation>> {
        let Some(gauge) = self.gauge(caller) else { return Ok(None) };
        gauge.reserve((bytes as u64).max(workstead_sandbox::ENTRY_BYTES)).await.map(Some)
    }

    /// Refuses to move a project's folders to another workspace, unless they fit once they have left this one.
    pub(crate) async fn reserve_for_move(
        &self,
        caller: &Caller,
        there: &Caller,
        project: ProjectId,
        folders: Vec<PathBuf>,
    ) -> Result<Option<Reservation>> {
        let Some(gauge) = self.gauge(there) else { return Ok(None) };
        let bytes = self.size_of(project, folders).await?;
        self.count_anew(caller).await?;
        gauge.count().await?;
        let leaving = Some((caller.workspace, bytes));
        let mut db = self.store.read().await?;
        let terms = Terms::read(&mut db, there.org, there.workspace, leaving, &self.config.limits).await?;
        gauge.reserve_under(&terms, bytes).map(Some)
    }

    pub(crate) async fn count_anew(&self, caller: &Caller) -> Result<()> {
        if is_tenant(caller) { self.count(caller.org, caller.workspace).await } else { Ok(()) }
    }
}

impl Gauge {
    pub fn for_undo(self) -> Self {
        Self {
            advice: "Ask for a larger quota. Freeing up space would remove the checkpoints that this needs.",
            ..self
        }
    }

    /// In bytes.
    pub async fn room(&self) -> Result<u64> {
        let allowance = self.terms().await?.allowance();
        Ok(allowance.saturating_sub(self.meter.state().held()))
    }

    pub async fn is_half_free(&self) -> Result<bool> {
        let allowance = self.terms().await?.allowance();
        Ok(self.meter.state().held() <= allowance / 2)
    }

    /// Why work that was going on has been stopped, if it has.
    pub fn stop(&self) -> Option<Failure> {
        let (stops, why) = &self.meter.state().stops;
        (*stops > self.earlier_stops).then(|| Failure::new(OVER_QUOTA, why.clone()))
    }

    /// For a command, a job or a terminal that is about to start.
    pub async fn for_commands(self) -> Result<Arc<dyn Quota>> {
        let is_overdrawn =
            |terms: &Terms| self.meter.state().held().saturating_sub(terms.allowance()) > MAX_OVERDRAFT_BYTES;
        let mut terms = self.terms().await?;
        if is_overdrawn(&terms) {
            terms = self.look_again(&terms).await?;
        }
        if is_overdrawn(&terms) {
            return Err(self.refusal("No command runs this far over the quota.", &terms));
        }
        let disk = self.app.disk_use();
        self.meter.state().see_disk(disk);
        // Even with no quota at all, cleaning up may take a lock file.
        Ok(Arc::new(CommandsQuota { gauge: self, largest_file: terms.quota.max(1 << 20) }))
    }

    pub(super) async fn reserve(&self, bytes: u64) -> Result<Reservation> {
        let terms = self.terms().await?;
        if let Some(reservation) = self.try_reserve(&terms, bytes) {
            return Ok(reservation);
        }
        self.reserve_under(&*self.look_again(&terms).await?, bytes)
    }

    /// For a thread that may block.
    pub fn reserve_blocking(&self, bytes: u64) -> Result<Reservation> {
        Handle::current().block_on(self.reserve(bytes))
    }

    fn reserve_under(&self, terms: &Terms, bytes: u64) -> Result<Reservation> {
        let what = if bytes >> 20 > 0 { format!("{} more", size(bytes)) } else { "this".into() };
        self.try_reserve(terms, bytes)
            .ok_or_else(|| self.refusal(&format!("There is no room for {what}."), terms))
    }

    /// It goes by what is known, and so never waits.
    pub(super) fn try_reserve(&self, terms: &Terms, bytes: u64) -> Option<Reservation> {
        let mut state = self.meter.state();
        if bytes > terms.allowance().saturating_sub(state.held()) {
            return None;
        }
        state.reserved += bytes;
        Some(Reservation { gauge: self.clone(), bytes })
    }

    pub(super) async fn terms(&self) -> Result<Arc<Terms>> {
        if self.meter.state().mark.is_none() {
            self.count().await?;
            self.meter.state().set_mark();
        }
        let known = self.meter.state().terms.clone().filter(|(_, read)| read.elapsed() < TERM);
        match known {
            Some((terms, _)) => Ok(terms),
            None => self.read_terms().await,
        }
    }

    async fn read_terms(&self) -> Result<Arc<Terms>> {
        let Self { app, caller, .. } = self;
        let era = self.meter.state().terms_era;
        let mut db = app.store.read().await?;
        let terms =
            Arc::new(Terms::read(&mut db, caller.org, caller.workspace, None, &app.config.limits).await?);
        let mut state = self.meter.state();
        if state.terms_era == era {
            state.terms = Some((Arc::clone(&terms), Instant::now()));
        }
        Ok(terms)
    }

    async fn count(&self) -> Result<()> {
        self.app.count(self.caller.org, self.caller.workspace).await
    }

    /// Nobody is refused or stopped for what has been deleted since it was counted.
    async fn look_again(&self, terms: &Terms) -> Result<Arc<Terms>> {
        self.count_neighbours(terms).await?;
        self.count().await?;
        self.read_terms().await
    }

    async fn count_neighbours(&self, terms: &Terms) -> Result<()> {
        for &neighbour in &terms.neighbours {
            let rests_until = self.app.usage.meter(self.caller.org, neighbour).state().rests_until;
            if rests_until.is_none_or(|end| end <= Instant::now()) {
                self.app.count(self.caller.org, neighbour).await?;
            }
        }
        Ok(())
    }

    fn count_later(&self) {
        let mut state = self.meter.state();
        if std::mem::replace(&mut state.is_count_planned, true) {
            return;
        }
        let (gauge, due) = (self.clone(), state.rests_until.unwrap_or_else(Instant::now));
        tokio::spawn(async move {
            // What is being written now is in place by then, and its checkpoint too.
            tokio::time::sleep_until(due.max(Instant::now() + TERM).into()).await;
            gauge.meter.state().is_count_planned = false;
            if let Err(error) = gauge.count().await {
                tracing::warn!(%error, "a workspace's storage could not be counted");
            }
        });
    }

    async fn watch(&self, unseen: u64) -> Result<()> {
        let mut terms = self.terms().await?;
        let (Caller { org, workspace, .. }, disk) = (self.caller, self.app.disk_use());
        self.meter.state().see_disk(disk);
        let is_in_doubt = self.meter.state().is_in_doubt(terms.allowance(), unseen);
        if is_in_doubt {
            self.app.tally(org, workspace).await?;
        }
        self.count_later();
        if !self.meter.state().is_runaway(terms.allowance(), unseen) {
            return Ok(());
        }
        // It writes on meanwhile, so nothing is walked twice.
        self.count_neighbours(&terms).await?;
        if !is_in_doubt {
            self.app.tally(org, workspace).await?;
        }
        terms = self.read_terms().await?;
        let mut state = self.meter.state();
        if state.is_runaway(terms.allowance(), unseen) {
            let why = format!(
                "Stopped for storing too much. {} {}",
                terms.explain(state.held() + unseen),
                self.advice
            );
            (state.stops, state.mark) = ((state.stops.0 + 1, why), None);
        }
        Ok(())
    }

    fn refusal(&self, what: &str, terms: &Terms) -> Error {
        Error::conflict(
            OVER_QUOTA,
            format_args!("{what} {} {}", terms.explain(self.meter.state().held()), self.advice),
        )
    }
}

impl Reservation {
    pub(super) fn absorb(&mut self, mut other: Self) {
        self.bytes += std::mem::take(&mut other.bytes);
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut state = self.gauge.meter.state();
        state.reserved -= self.bytes;
        state.added += self.bytes;
        state.mark = state.mark.map(|mark| mark + self.bytes);
        drop(state);
        self.gauge.count_later();
    }
}

#[async_trait]
impl Quota for CommandsQuota {
    fn largest_file(&self) -> u64 {
        self.largest_file
    }

    async fn check(&self, unseen: u64) -> Result<(), String> {
        if self.gauge.stop().is_none() {
            self.gauge.watch(unseen).await.map_err(|error| {
                tracing::warn!(%error, "a workspace's storage could not be counted");
                "Stopped, as the storage in use could not be counted."
            })?;
        }
        self.gauge.stop().map_or(Ok(()), |failure| Err(failure.detail))
    }
}
