//! A folder's content as it was last seen, and a log of how it got there. A place in that log is a checkpoint.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{fs, io};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::known::Known;
use super::log::{Hash, Log};
use super::now;
use super::scan::{self, Omit, Update};
use super::state::Skip;
use super::touched::{Touch, Touched};
use crate::{Folder, Stop};

/// With this much more than twice the folder's content in it, a baseline is dropped and made anew.
const MAX_WASTE_BYTES: u64 = 256 << 20;

/// The runs of this process that work in one folder share its baseline, and the last to end frees the memory.
static IN_USE: Mutex<BTreeMap<PathBuf, Weak<Shared>>> = Mutex::new(BTreeMap::new());

pub struct Shared(Mutex<Baseline>);

#[derive(Serialize, Deserialize)]
struct Scan {
    at: Duration,
    updates: Vec<Update>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Checkpoint {
    /// Tells a baseline from those that replace it.
    pub born: Option<Duration>,
    place: u64,
    /// When its scan began and ended.
    pub begun: Duration,
    pub taken: Duration,
}

pub struct Baseline {
    log: Log<Scan>,
    known: Known,
    born: Option<Duration>,
}

impl Shared {
    pub fn open(path: &Path) -> io::Result<Arc<Self>> {
        let mut in_use = IN_USE.lock();
        in_use.retain(|_, shared| shared.strong_count() > 0);
        // One that is busy is not waited for. If its file is gone, it still serves until the run ends.
        let is_current = |shared: &Arc<Self>| !shared.0.try_lock().is_some_and(|idle| idle.log.is_removed());
        if let Some(shared) = in_use.get(path).and_then(Weak::upgrade).filter(is_current) {
            return Ok(shared);
        }
        let shared = Arc::new(Self(Mutex::new(Baseline {
            log: Log::open(path)?,
            known: Known::default(),
            born: None,
        })));
        in_use.insert(path.into(), Arc::downgrade(&shared));
        Ok(shared)
    }

    /// Does `work` in this process's turn, knowing all that other processes have seen.
    pub fn with<T>(&self, work: impl FnOnce(&mut Baseline) -> io::Result<T>) -> io::Result<T> {
        let mut baseline = self.0.lock();
        let done = baseline.lock().and_then(|()| work(&mut baseline));
        baseline.log.unlock();
        done
    }
}

impl Baseline {
    /// Returns once all of the folder's content would survive a power cut.
    pub fn checkpoint(&mut self, folder: &Folder, stop: &Stop) -> io::Result<Checkpoint> {
        let begun = now();
        self.scan(folder, Omit::ByRules, stop)?;
        self.log.sync()?;
        Ok(Checkpoint { born: self.born, place: self.log.end(), begun, taken: now() })
    }

    /// How each path that has been touched since a checkpoint was then, and is now. `None` if the checkpoint is
    /// one of an earlier baseline.
    pub fn since(&mut self, folder: &Folder, then: Checkpoint) -> io::Result<Option<Touched>> {
        if self.born == then.born {
            self.catch_up(folder)?;
        }
        self.noticed_since(then)
    }

    /// [`Self::since`], as of the last scan.
    pub fn noticed_since(&self, then: Checkpoint) -> io::Result<Option<Touched>> {
        if self.born != then.born {
            return Ok(None);
        }
        let mut touched = BTreeMap::new();
        for Scan { at, updates } in self.log.since(then.place)? {
            for Update { path, before, after } in updates {
                let touch = touched.entry(path).or_insert(Touch { before, after, noticed: Vec::new() });
                touch.after = after;
                touch.noticed.extend((before.state != after.state).then_some(at));
            }
        }
        Ok(Some(Touched(touched)))
    }

    /// Notes what has changed so far, so that later changes can be told from it.
    pub fn catch_up(&mut self, folder: &Folder) -> io::Result<()> {
        self.scan(folder, Omit::AsBefore, &Stop::default())
    }

    pub fn content(&self, hash: &Hash) -> io::Result<Option<Vec<u8>>> {
        self.log.get(hash)
    }

    pub fn skipped(&self) -> impl Iterator<Item = (&str, Skip)> {
        self.known.skipped.iter().map(|(path, why)| (path.as_str(), *why))
    }

    pub fn is_wasteful(&self) -> bool {
        self.log.end().saturating_sub(MAX_WASTE_BYTES) > 2 * self.known.kept_bytes
    }

    /// The next command makes a new one. Those under way keep the file open, and can still finish.
    pub fn discard(&self, path: &Path) -> io::Result<()> {
        if self.log.is_removed() { Ok(()) } else { fs::remove_file(path) }
    }

    fn lock(&mut self) -> io::Result<()> {
        let is_first = self.log.end() == 0;
        self.log.lock()?.into_iter().for_each(|scan| self.apply(scan));
        if is_first && self.log.forget_damaged() {
            self.known.distrust(|seen| seen.state.content().is_some_and(|hash| !self.log.has(&hash)));
        }
        Ok(())
    }

    fn scan(&mut self, folder: &Folder, omit: Omit, stop: &Stop) -> io::Result<()> {
        let updates = scan::updates(folder, &self.known, omit, &|bytes| self.log.keep(bytes), stop)?;
        if !updates.is_empty() || self.born.is_none() {
            let scan = Scan { at: now(), updates };
            self.log.append(&scan)?;
            self.apply(scan);
        }
        Ok(())
    }

    fn apply(&mut self, scan: Scan) {
        self.born.get_or_insert(scan.at);
        for Update { path, after, .. } in scan.updates {
            self.known.set(&path, after);
        }
    }
}
