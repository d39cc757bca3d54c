//! Changes that were made apart from a folder, and merging them into it.
//!
//! A [`Patch`] holds them for good, with the content of both sides. Merging works out what they do to the folder
//! as it is now. That is staged in a journal, whose redo then writes it and whose undo takes it back.

mod hunk;
mod patch;
mod plan;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::io;

pub use workstead_core::proposal::{ConflictKind, Keep};

pub use self::hunk::Hunk;
pub use self::patch::{Draft, Patch};
pub use self::plan::{Conflict, Merge};
pub(crate) use self::text::{MAX_MERGED_BYTES, merged};
use crate::Folder;
use crate::checkpoint::UndoError;

/// How much of a patch is wanted. The default is all of it, with no conflict settled.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    pub only: Option<BTreeSet<String>>,
    /// Of these paths, only these hunks.
    pub hunks: BTreeMap<String, Vec<Hunk>>,
    /// [`Keep::Folder`] leaves a path out, whether it conflicts or not.
    pub settle: BTreeMap<String, Keep>,
    /// For the other conflicts. Where it is not on offer, the folder's side stays.
    pub otherwise: Option<Keep>,
}

#[derive(Debug)]
pub enum Applied {
    Done,
    /// Those that have no choice. Nothing was written.
    Conflicts(Vec<Conflict>),
}

impl Patch {
    /// Merges and writes, all or nothing. `folder` must record in a journal that serves this merge alone: a later
    /// call then finishes what a crash cut off, and does nothing more.
    pub fn apply(&self, folder: &Folder, choices: &Choices) -> Result<Applied, UndoError> {
        let recorder = folder.recorder.as_ref().ok_or_else(|| io::Error::other("a merge needs a journal"))?;
        if recorder.journal.trees()?.is_empty() {
            let mut merge = self.merge(folder, choices)?;
            merge.conflicts.retain(|conflict| conflict.kept.is_none());
            if !merge.conflicts.is_empty() {
                return Ok(Applied::Conflicts(merge.conflicts));
            }
            recorder.stage(merge.steps(), |hash| merge.content(hash))?;
        }
        recorder.journal.make_staged(folder)?;
        Ok(Applied::Done)
    }
}
