//! A set of changes in one file, which never changes once it is written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::checkpoint::{Hash, Log, Side, Skip, State, UndoError, parents};

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Table {
    /// Each path as it was, and as it should be.
    changes: BTreeMap<String, [State; 2]>,
    left_out: BTreeMap<String, Skip>,
}

/// A patch that is being written.
pub struct Draft(Patch);

impl Draft {
    /// `file` must be new.
    pub fn create(file: &Path) -> io::Result<Self> {
        fs::File::create_new(file)?;
        Ok(Self(Patch { log: Log::open(file)?, table: Table::default() }))
    }

    /// In any order. The folders on the way need not be added.
    pub fn add(&mut self, path: &str, before: &Side, after: &Side) -> io::Result<()> {
        if before != after {
            let change = [self.keep(before)?, self.keep(after)?];
            self.0.table.changes.insert(path.into(), change);
        }
        Ok(())
    }

    /// Names a change that the patch does not hold.
    pub fn leave_out(&mut self, path: &str, why: Skip) {
        self.0.table.left_out.insert(path.into(), why);
    }

    /// Returns once it would survive a power cut.
    pub fn finish(self) -> io::Result<Patch> {
        let Self(mut patch) = self;
        patch.log.append(&patch.table)?;
        patch.log.sync()?;
        Ok(patch)
    }

    fn keep(&self, side: &Side) -> io::Result<State> {
        Ok(match side {
            Side::Absent => State::Absent,
            Side::File { mode, bytes } => State::File { mode: *mode, content: self.0.log.keep(bytes)? },
            Side::Link(target) => State::Link(self.0.log.keep(target)?),
            Side::Folder { mode } => State::Folder { mode: *mode },
        })
    }
}

pub struct Patch {
    log: Log<Table>,
    table: Table,
}

impl Patch {
    pub fn open(file: &Path) -> Result<Self, UndoError> {
        if !file.exists() {
            return Err(UndoError::Gone);
        }
        let mut log = Log::open(file)?;
        let table = log.catch_up()?.pop().ok_or(UndoError::Gone)?;
        Ok(Self { log, table })
    }

    /// Those that have changed, in order. A folder is left out if changes in it stand for it.
    pub fn paths(&self) -> Vec<&str> {
        let inner: BTreeSet<_> = self.changes().keys().flat_map(|path| parents(path)).collect();
        let is_shown = |(path, change): &(&String, &[State; 2])| {
            !inner.contains(path.as_str()) || change.iter().any(|state| state.content().is_some())
        };
        self.changes().iter().filter(is_shown).map(|(path, _)| path.as_str()).collect()
    }

    /// A path before and after.
    pub fn sides(&self, path: &str) -> Result<[Side; 2], UndoError> {
        let [before, after] = self.changes().get(path).copied().unwrap_or_default();
        Ok([Side::of(before, |hash| self.content(hash))?, Side::of(after, |hash| self.content(hash))?])
    }

    pub fn left_out(&self) -> &BTreeMap<String, Skip> {
        &self.table.left_out
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.table == other.table
    }

    pub(super) fn changes(&self) -> &BTreeMap<String, [State; 2]> {
        &self.table.changes
    }

    pub(super) fn size_of(&self, hash: &Hash) -> Option<u64> {
        self.log.size_of(hash)
    }

    pub(super) fn content(&self, hash: &Hash) -> Result<Vec<u8>, UndoError> {
        self.log.get(hash)?.ok_or(UndoError::Gone)
    }
}
