//! A private copy's base is a checkpoint in a baseline of its own, which the commands of its runs share.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

pub use super::baseline::Checkpoint;
use super::baseline::Shared;
use super::state::State;
use super::undo::{Side, UndoError};
use crate::private::Room;
use crate::{Folder, Stop};

/// Only between two copies can a baseline be made anew, as a base lasts for as long as its copy.
pub fn take(baseline: &Path, folder: &Folder, room: Room<'_>) -> io::Result<Checkpoint> {
    let size = || fs::metadata(baseline).map_or(0, |found| found.len());
    let attempt = || {
        let before = size();
        let taken = Shared::open(baseline)?
            .with(|known| Ok((known.checkpoint(folder, &Stop::default())?, known.is_wasteful())))?;
        room(size().saturating_sub(before)).map(|()| taken)
    };
    match attempt()? {
        (checkpoint, false) => Ok(checkpoint),
        (_, true) => fs::remove_file(baseline).and_then(|()| Ok(attempt()?.0)),
    }
}

/// A folder against its base.
pub struct Comparison {
    /// Those that differ, and all that are skipped, as they were and are.
    pub paths: BTreeMap<String, [State; 2]>,
    baseline: Arc<Shared>,
}

impl Comparison {
    pub fn new(baseline: &Path, folder: &Folder, base: Checkpoint) -> io::Result<Self> {
        let baseline = Shared::open(baseline)?;
        let paths = baseline.with(|known| {
            // By the ignore rules as they are now.
            known.checkpoint(folder, &Stop::default())?;
            let touched = known.noticed_since(base)?;
            let touched = touched.ok_or_else(|| io::Error::other("the private copy's base is damaged"))?;
            let skipped = known.skipped().map(|(path, why)| (path.to_owned(), [State::Skipped(why); 2]));
            let touched = touched.0.into_iter().map(|(path, it)| (path, [it.before.state, it.after.state]));
            let mut paths: BTreeMap<_, _> = skipped.collect();
            paths.extend(touched.filter(|(_, [before, after])| before != after));
            Ok(paths)
        })?;
        Ok(Self { paths, baseline })
    }

    pub fn side(&self, state: State) -> Result<Side, UndoError> {
        Side::of(state, |hash| self.baseline.with(|known| known.content(hash))?.ok_or(UndoError::Gone))
    }
}
