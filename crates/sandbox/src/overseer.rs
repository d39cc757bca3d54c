//! Holds a boundary's processes to their limits and their quota.
//!
//! It watches, since the kernel's own means fall short: few servers are given a control group, root is exempt
//! from the limit on processes, and one on address space breaks every runtime that reserves more than it uses.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::fs::{Mode, OFlags, fstat, fstatvfs, openat};
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio::task::spawn_blocking;
use tokio::time::sleep_until;

use crate::boundary::Boundary;
use crate::census::{Census, Facts, LONGEST_REST, Reading};
use crate::layout::SCRATCH;
use crate::{Quota, Spec, sys};

/// What an empty file counts as.
pub const ENTRY_BYTES: u64 = 4096;
/// How often a quota is asked while a process is alive. A disk takes a gigabyte a second.
const QUOTA_PACE: Duration = Duration::from_millis(25);

/// The bytes of the files that are deleted but open, by device and inode.
pub type Deleted = HashMap<(u64, u64), u64>;

/// For all of a boundary's processes together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// In bytes. They never get more than nine tenths of the machine's.
    pub memory: u64,
    /// Threads count too.
    pub processes: u64,
}

impl Limits {
    pub const NONE: Self = Self { memory: u64::MAX, processes: u64::MAX };

    pub(crate) fn usable_memory(self) -> u64 {
        self.memory.min(sys::physical_memory() / 10 * 9)
    }
}

#[derive(Default)]
pub struct Overseer {
    /// That of the latest job.
    quota: Mutex<Option<Arc<dyn Quota>>>,
    bell: Arc<Notify>,
}

/// A command, job or terminal.
struct Tree {
    keeper: Pid,
    processes: Vec<Facts>,
}

impl Overseer {
    /// A job is about to start.
    pub fn wake(&self, spec: &Spec) {
        *self.quota.lock() = spec.tenant.as_ref().map(|tenant| Arc::clone(&tenant.quota));
        self.bell.notify_one();
    }

    /// Never returns. It costs nothing while no process is alive, nor for a command that ends at once.
    pub fn watch(boundary: &Arc<Boundary>, census: Arc<Census>) -> impl Future<Output = ()> + use<> {
        let pace = if boundary.layout.is_tenants { QUOTA_PACE } else { LONGEST_REST };
        let (bell, boundary) = (Arc::clone(&boundary.overseer.bell), Arc::downgrade(boundary));
        async move {
            loop {
                bell.notified().await;
                let (mut next_reading, mut deleted) = (Census::first_reading(), Deleted::new());
                loop {
                    sleep_until(next_reading.min(Instant::now() + pace).into()).await;
                    let Some(busy) = boundary.upgrade().filter(|held| held.has_processes()) else { break };
                    if next_reading <= Instant::now() {
                        let (seen, census) = (Arc::clone(&busy), Arc::clone(&census));
                        let looked = spawn_blocking(move || look(&seen, &census)).await;
                        (next_reading, deleted) = looked.unwrap_or((Census::first_reading(), deleted));
                    }
                    enforce_quota(&busy, &deleted).await;
                }
            }
        }
    }
}

/// Enforces the limits, and says when to look again. This blocks.
fn look(boundary: &Boundary, census: &Census) -> (Instant, Deleted) {
    let reading = census.read();
    let trees = trees(&reading, boundary);
    enforce_limits(boundary, &trees);
    let processes = trees.iter().flat_map(|tree| &tree.processes).filter(|_| boundary.layout.is_tenants);
    (reading.next, processes.flat_map(Facts::deleted_files).collect())
}

fn trees(reading: &Reading, boundary: &Boundary) -> Vec<Tree> {
    let inits: Vec<Pid> = match &boundary.ready.container {
        Some(container) => Pid::from_raw(container.init).into_iter().collect(),
        None => reading.children(boundary.warden).iter().map(|init| init.pid).collect(),
    };
    let keepers = inits.into_iter().flat_map(|init| reading.children(init));
    keepers.map(|keeper| Tree { keeper: keeper.pid, processes: reading.descendants(keeper.pid) }).collect()
}

/// Ends the tree that has the most of what is used up, and leaves the others alone.
fn enforce_limits(boundary: &Boundary, trees: &[Tree]) {
    let (memory, processes) = (boundary.limits.usable_memory(), boundary.limits.processes);
    let worst = |limit: u64, measure: fn(&Facts) -> u64| {
        let uses: Vec<u64> = trees.iter().map(|tree| tree.processes.iter().map(measure).sum()).collect();
        let (_, worst) = uses.iter().zip(trees).max_by_key(|(used, _)| **used)?;
        (uses.iter().sum::<u64>() > limit).then_some(worst)
    };
    let (tree, limit) = if let Some(tree) = worst(processes, |facts| facts.threads) {
        (tree, format!("{processes} processes and threads"))
    } else if let Some(tree) =
        worst(memory, |facts| facts.resident).and_then(|_| worst(memory, Facts::memory))
    {
        (tree, format!("{} MB of memory", memory >> 20))
    } else {
        return;
    };
    boundary.proxy.alert(&format!(
        "The commands in this folder went over their limit of {limit}, so the largest was stopped. Do less at \
         once. The limit is under [limits] in the server's settings."
    ));
    // Init ends whatever was forked meanwhile, once the keeper has gone.
    for pid in [tree.keeper].into_iter().chain(tree.processes.iter().map(|facts| facts.pid)) {
        let _ = kill_process(pid, Signal::KILL);
    }
}

pub async fn enforce_quota(boundary: &Boundary, deleted: &Deleted) {
    let Some(quota) = boundary.overseer.quota.lock().clone() else { return };
    let scratch = scratch(boundary).await.unwrap_or_default();
    let on_disk = deleted.iter().filter(|((device, _), _)| !scratch.contains_key(device));
    if let Err(why) = quota.check(scratch.values().chain(on_disk.map(|(_, bytes)| bytes)).sum()).await {
        boundary.proxy.alert(&why);
        boundary.stop().await;
    }
}

/// The device of each temp folder that only the boundary has, and the bytes on it.
async fn scratch(boundary: &Boundary) -> io::Result<HashMap<u64, u64>> {
    if !boundary.has_namespaces() {
        return Ok(HashMap::new());
    }
    let root = boundary.root().await?;
    let measure = |path: &&str| {
        let folder = openat(&root, path.trim_start_matches('/'), OPEN, Mode::empty())?;
        let found = fstatvfs(&folder)?;
        let bytes = (found.f_blocks - found.f_bfree) * found.f_frsize;
        #[allow(clippy::unnecessary_cast, clippy::cast_sign_loss, reason = "its type differs by system")]
        let device = fstat(&folder)?.st_dev as u64;
        Ok((device, bytes.max((found.f_files - found.f_ffree) * ENTRY_BYTES)))
    };
    SCRATCH.iter().map(measure).collect()
}

/// A command can take the right to read its temp folder away.
#[cfg(target_os = "linux")]
const OPEN: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);
#[cfg(not(target_os = "linux"))]
const OPEN: OFlags = OFlags::CLOEXEC;
