//! What this process knows of each workspace's use between two counts.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};
use workstead_core::id::{OrgId, WorkspaceId};

use super::{count::Count, terms::Terms};

/// Between counts that nobody waits for, a workspace rests this long, and this many times as long as one takes.
const REST: Duration = Duration::from_secs(1);
const REST_FACTOR: u32 = 20;
/// What commands may add in a workspace that is over its quota, so that they can clean up.
const SLACK_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub(crate) struct Usage(Mutex<HashMap<(OrgId, WorkspaceId), Arc<Meter>>>);

#[derive(Default)]
pub(super) struct Meter {
    state: Mutex<State>,
    pub counting: tokio::sync::Mutex<()>,
    pub storing: tokio::sync::Mutex<()>,
}

#[derive(Default)]
pub(super) struct State {
    pub terms: Option<(Arc<Terms>, Instant)>,
    /// How often they have been forgotten. Terms that were being read meanwhile are not kept.
    pub terms_era: u64,
    count: Count,
    /// What the disk held when the last count began, and at the last look.
    disk_at_count: Option<u64>,
    disk: u64,
    /// The sum of its rises since that count. Space that others free makes no room here.
    disk_gain: u64,
    /// The figure that the database has.
    stored: Option<u64>,
    pub rests_until: Option<Instant>,
    pub is_count_planned: bool,
    /// What uploads and file tools have written since the last count began, and are writing.
    pub added: u64,
    pub reserved: u64,
    /// The least that its files have been since it was last within its quota. Growth is measured from there.
    pub mark: Option<u64>,
    /// How often work was stopped here, and why the last time.
    pub stops: (u64, String),
}

impl Usage {
    pub(super) fn meter(&self, org: OrgId, workspace: WorkspaceId) -> Arc<Meter> {
        Arc::clone(self.0.lock().entry((org, workspace)).or_default())
    }

    /// A workspace's use has changed, and with it what is left for the others.
    pub(super) fn forget_terms(&self, org: OrgId) {
        for (_, meter) in self.0.lock().iter().filter(|((its, _), _)| *its == org) {
            meter.state().forget_terms();
        }
    }

    /// A quota has changed. Nobody is blamed for what was there before.
    pub(crate) fn start_afresh(&self, org: OrgId) {
        for (_, meter) in self.0.lock().iter().filter(|((its, _), _)| *its == org) {
            let mut state = meter.state();
            state.forget_terms();
            state.mark = None;
        }
    }
}

impl Meter {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }
}

impl State {
    pub fn held(&self) -> u64 {
        self.count.files + self.count.checkpoints + self.added + self.reserved
    }

    fn forget_terms(&mut self) {
        (self.terms, self.terms_era) = (None, self.terms_era + 1);
    }

    /// `disk` and `added` are as they were when the count `started`.
    pub fn take_in(&mut self, mut count: Count, started: Instant, disk: u64, added: u64) {
        if let Some(before) = self.disk_at_count.replace(disk).filter(|_| count.is_partial) {
            // What cannot be seen may be all that the disk has gained.
            count.files = count.files.max(self.count.files + disk.saturating_sub(before));
        }
        (self.count, self.disk, self.disk_gain) = (count, disk, 0);
        self.added -= added;
        self.mark = self.mark.map(|mark| mark.min(count.files + self.added));
        self.rests_until = Some(Instant::now() + REST.max(started.elapsed() * REST_FACTOR));
    }

    /// The figure to store, if that is new. Where others store theirs too, it always may be.
    pub fn take_news(&mut self, is_shared: bool) -> Option<u64> {
        let bytes = self.count.files + self.count.checkpoints;
        (self.stored.replace(bytes) != Some(bytes) || is_shared).then_some(bytes)
    }

    pub fn see_disk(&mut self, disk: u64) {
        self.disk_gain += disk.saturating_sub(std::mem::replace(&mut self.disk, disk));
    }

    /// Whether commands may have filled the workspace since the last count.
    pub fn is_in_doubt(&self, allowance: u64, unseen: u64) -> bool {
        self.disk_gain > allowance.saturating_sub(self.held() + unseen).max(SLACK_BYTES)
    }

    /// Whether it is over its quota and still growing.
    pub fn is_runaway(&mut self, allowance: u64, unseen: u64) -> bool {
        let (files, is_over) = (self.count.files, self.held() + unseen > allowance);
        let mark = self.mark.filter(|_| is_over).unwrap_or(files + self.added);
        self.mark = Some(mark);
        is_over && files + unseen > mark + SLACK_BYTES
    }

    pub fn set_mark(&mut self) {
        self.mark = Some(self.count.files + self.added);
    }
}
