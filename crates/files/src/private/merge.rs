//! Merging a copy of a copy back.

use std::fs;
use std::path::Path;

use super::{MERGE, PrivateCopy, Repository, Room, entry::ENTRY_BYTES, open, put};
use crate::checkpoint::{Checkpoints, Side, Skip, Tree, UndoError};
use crate::merge::{Choices, Conflict, ConflictKind, Draft, Keep, Patch};
use crate::{Error, Files, Folder};

const CONFLICTS: &str = "conflicts";

impl PrivateCopy {
    /// Returns the paths that need a look. Text that conflicts gets markers, and any other file goes beside the
    /// one that is there, so nothing is lost when this copy is discarded. It is safe to repeat.
    ///
    /// `folder` is that of `other`, and `label` goes into the names of such files and of the branch of its commits.
    pub fn merge_into(
        &self,
        other: &Self,
        folder: Folder,
        label: &str,
        room: Room<'_>,
    ) -> Result<Vec<String>, UndoError> {
        let stopped = |error| UndoError::Stopped(".".into(), error);
        let scratch = self.home.join(MERGE);
        fs::create_dir_all(&scratch)?;
        self.hand_over_skipped(&folder).map_err(stopped)?;
        let patch = Draft::create(&scratch.join(uuid::Uuid::now_v7().to_string()))?;
        let patch = self.changes(patch).map_err(stopped)?;

        let mut choices = Choices { otherwise: Some(Keep::Both), ..Choices::default() };
        let merge = patch.merge(&folder, &choices)?;
        room(merge.growth(ENTRY_BYTES))?;
        let conflicts = merge.conflicts;
        // Once some of it is merged, a later attempt finds other conflicts.
        if !scratch.join(CONFLICTS).exists() {
            let paths: Vec<_> = conflicts.iter().map(|conflict| conflict.path.as_str()).collect();
            put(&open(&scratch)?, CONFLICTS.as_ref(), paths.join("\0").as_bytes())?;
        }
        let first = fs::read_to_string(scratch.join(CONFLICTS))?;
        for Conflict { path, kind, kept, .. } in &conflicts {
            if *kind == ConflictKind::DeletedInFolder {
                choices.settle.insert(path.clone(), Keep::Proposal);
            } else if *kept != Some(Keep::Both) {
                put_beside(&patch, path, &folder, label, room)?;
            }
        }
        let journal = Checkpoints(scratch).journal(MERGE, label);
        patch.apply(
            &folder.recording(&journal, Tree { prefix: String::new(), owner: label.into() }),
            &choices,
        )?;

        let mut paths: Vec<_> = first.split_terminator('\0').map(String::from).collect();
        paths.extend(
            patch.left_out().iter().filter(|(_, why)| **why != Skip::Ignored).map(|(path, _)| path.clone()),
        );
        // Commits that cannot be read must not hold up the files.
        if let (Some(ours), Some(theirs)) = (self.repository(), other.repository()) {
            let carry = |ours: Repository| ours.carry(&self.commits()?.tips, &theirs, label, room);
            paths.extend(carry(ours).err().map(|_| ".git".into()));
        }
        Ok(paths)
    }
}

fn put_beside(
    changes: &Patch,
    path: &str,
    folder: &Folder,
    label: &str,
    room: Room<'_>,
) -> Result<(), UndoError> {
    let [_, Side::File { bytes, .. }] = changes.sides(path)? else { return Ok(()) };
    room(bytes.len() as u64)?;
    let ending = Path::new(path).extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
    let beside = format!("{} ({label}){ending}", path.strip_suffix(&ending).unwrap_or(path));
    // Something may be in the way of its folder too.
    let written: Result<(), Error> =
        folder.write_file(&beside, &bytes).or_else(|_| folder.write_file(&beside.replace('/', " "), &bytes));
    written.map_err(|error| UndoError::Stopped(path.into(), error))
}
