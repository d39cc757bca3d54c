//! Working out what a patch would do to a folder as it is now. It changes nothing, and follows no link.

use std::collections::{BTreeMap, HashMap};
use std::io;

use super::text::{self, pick};
use super::{Choices, ConflictKind, Keep, Patch, hunk};
use crate::checkpoint::{Hash, Side, State, Step, UndoError, hash, parents};
use crate::{Error, Files, Folder, RelPath};

#[derive(Debug, Clone)]
pub struct Conflict {
    pub path: String,
    pub kind: ConflictKind,
    /// What can be chosen.
    pub offers: Vec<Keep>,
    /// What has been.
    pub kept: Option<Keep>,
    now: State,
}

pub struct Merge<'a> {
    patch: &'a Patch,
    folder: &'a Folder,
    choices: &'a Choices,
    /// The settled ones too, in the order of their paths.
    pub conflicts: Vec<Conflict>,
    /// For each path to change, how it is now and how it will be.
    moves: BTreeMap<String, [State; 2]>,
    /// Content that the patch lacks: the folder's, and what merging made.
    fresh: HashMap<Hash, Vec<u8>>,
}

/// What one path comes to.
enum Outcome {
    Clean(State),
    /// With what it would be if both sides were kept, where they can be.
    Clash(ConflictKind, Option<State>),
}

impl Patch {
    pub fn merge<'a>(&'a self, folder: &'a Folder, choices: &'a Choices) -> Result<Merge<'a>, UndoError> {
        let (conflicts, moves, fresh) = Default::default();
        let mut merge = Merge { patch: self, folder, choices, conflicts, moves, fresh };
        // What goes comes first, from the inside out, as it may be in the way of what comes.
        let (going, coming): (Vec<_>, Vec<_>) =
            self.changes().iter().partition(|(_, [_, after])| *after == State::Absent);
        let shown = self.paths();
        for (path, &[before, after]) in going.into_iter().rev().chain(coming) {
            let is_implied = shown.binary_search(&path.as_str()).is_err();
            let is_wanted = match &choices.only {
                _ if is_implied => before != State::Absent,
                Some(only) => only.contains(path),
                None => true,
            };
            if !is_wanted || choices.settle.get(path) == Some(&Keep::Folder) {
                continue;
            }
            let hunks = choices.hunks.get(path);
            let after = hunks.map_or(Ok(after), |hunks| merge.part(path, before, after, hunks))?;
            merge.consider(path, before, after)?;
        }
        merge.conflicts.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(merge)
    }
}

impl Merge<'_> {
    /// What the folder has in the place of a conflict.
    pub fn present(&self, conflict: &Conflict) -> Result<Side, UndoError> {
        Side::of(conflict.now, |hash| self.content(hash))
    }

    /// The bytes that it would add to the folder, if each file and folder takes at least `least`.
    pub fn growth(&self, least: u64) -> u64 {
        let length =
            |hash| self.fresh.get(&hash).map(|bytes| bytes.len() as u64).or(self.patch.size_of(&hash));
        crate::checkpoint::growth(&self.moves, length, least)
    }

    pub(super) fn steps(&self) -> Vec<Step> {
        self.moves.iter().map(|(path, &[before, after])| Step { path: path.clone(), before, after }).collect()
    }

    pub(super) fn content(&self, hash: &Hash) -> Result<Vec<u8>, UndoError> {
        self.fresh.get(hash).map_or_else(|| self.patch.content(hash), |bytes| Ok(bytes.clone()))
    }

    fn keep(&mut self, bytes: Vec<u8>) -> Hash {
        let hash = hash(&bytes);
        if self.patch.size_of(&hash).is_none() {
            self.fresh.insert(hash, bytes);
        }
        hash
    }

    /// A file with some of its hunks. A change of its mode comes with any of them.
    fn part(
        &mut self,
        path: &str,
        before: State,
        after: State,
        hunks: &[hunk::Hunk],
    ) -> Result<State, UndoError> {
        let unfit = || UndoError::Stopped(path.into(), Error::Declined("has no such hunks".into()));
        let (State::File { content: old, .. }, State::File { mode, content: new }) = (before, after) else {
            return Err(unfit());
        };
        let bytes = hunk::with_only(&self.content(&old)?, &self.content(&new)?, hunks).ok_or_else(unfit)?;
        Ok(State::File { mode, content: self.keep(bytes) })
    }

    fn look(&mut self, path: &str) -> io::Result<(State, Option<String>)> {
        let folder = self.folder;
        folder.look(&RelPath::default().join(path), |bytes| Ok(self.keep(bytes.to_vec())))
    }

    fn consider(&mut self, path: &str, before: State, after: State) -> Result<(), UndoError> {
        let Ok((now, obstacle)) = self.look(path) else {
            self.clash(path, ConflictKind::InTheWay, State::Absent, vec![Keep::Folder]);
            return Ok(());
        };
        let outcome = self.outcome(before, now, after)?;
        if matches!(outcome, Outcome::Clean(then) if then == now) {
            return Ok(());
        }
        let emptied =
            if now.is_folder() && !after.is_folder() { self.emptied(path) } else { Some(Vec::new()) };
        let is_cleared =
            |above: &String| self.moves.get(above).is_some_and(|[_, then]| then.content().is_none());
        let barrier = match &obstacle {
            // A folder that is to go stays for what stays in it.
            _ if emptied.is_none() && after == State::Absent => return Ok(()),
            Some(above) if !is_cleared(above) => Some(ConflictKind::InTheWay),
            _ if emptied.is_none() || now.skip().is_some() => Some(ConflictKind::InTheWay),
            None if !self.folder.may_restore(&RelPath::default().join(path)) => Some(ConflictKind::Protected),
            _ => None,
        };
        let then = match (barrier, outcome) {
            (Some(kind), _) => {
                self.clash(path, kind, now, vec![Keep::Folder]);
                return Ok(());
            }
            (None, Outcome::Clean(then)) => then,
            (None, Outcome::Clash(kind, both)) => {
                let offers = [Keep::Folder, Keep::Proposal].into_iter().chain(both.map(|_| Keep::Both));
                match (self.clash(path, kind, now, offers.collect()), both) {
                    (Some(Keep::Proposal), _) => after,
                    (Some(Keep::Both), Some(both)) => both,
                    _ => return Ok(()),
                }
            }
        };
        self.moves.extend(emptied.into_iter().flatten().map(|(path, state)| (path, [state, State::Absent])));
        self.moves.insert(path.into(), [now, then]);
        if now == State::Absent {
            self.make_parents(path)?;
        }
        Ok(())
    }

    fn outcome(&mut self, before: State, now: State, after: State) -> Result<Outcome, UndoError> {
        Ok(match (before, now, after) {
            _ if now == before || now == after => Outcome::Clean(after),
            // Somebody has had a later word on a folder's mode, or on whether there is one.
            (_, State::Folder { .. }, State::Folder { .. })
            | (State::Folder { .. }, _, State::Folder { .. }) => Outcome::Clean(now),
            (State::Folder { .. } | State::Absent, State::Folder { .. }, _) => Outcome::Clean(after),
            (State::Folder { .. }, _, State::Absent) => Outcome::Clean(now),
            (_, State::File { mode: ours, content: our }, State::File { mode: theirs, content: their }) => {
                let (mode, base) = match before {
                    State::File { mode, content } => (pick(&mode, ours, theirs), Some(content)),
                    _ => (ours | theirs & 0o111, None),
                };
                if our == their || base == Some(our) || base == Some(their) {
                    return Ok(Outcome::Clean(State::File {
                        mode,
                        content: pick(&base, Some(our), Some(their)).unwrap_or(our),
                    }));
                }
                let old = base.map(|base| self.content(&base)).transpose()?.unwrap_or_default();
                let merged = text::merge(&old, &self.content(&our)?, &self.content(&their)?);
                let is_clean = merged.as_ref().is_some_and(|merged| merged.is_clean);
                match merged.map(|merged| State::File { mode, content: self.keep(merged.bytes) }) {
                    Some(then) if is_clean => Outcome::Clean(then),
                    both if base.is_none() => Outcome::Clash(ConflictKind::BothAdded, both),
                    both => Outcome::Clash(ConflictKind::BothChanged, both),
                }
            }
            (State::Absent, ..) => Outcome::Clash(ConflictKind::BothAdded, None),
            (_, State::Absent, _) => Outcome::Clash(ConflictKind::DeletedInFolder, None),
            (_, _, State::Absent) => Outcome::Clash(ConflictKind::DeletedInProposal, None),
            _ => Outcome::Clash(ConflictKind::BothChanged, None),
        })
    }

    /// Enters a conflict, and returns how it is settled.
    fn clash(&mut self, path: &str, kind: ConflictKind, now: State, offers: Vec<Keep>) -> Option<Keep> {
        let chosen = self.choices.settle.get(path).copied().filter(|keep| offers.contains(keep));
        let otherwise =
            self.choices.otherwise.map(|keep| if offers.contains(&keep) { keep } else { Keep::Folder });
        let kept = chosen.or(otherwise);
        self.conflicts.push(Conflict { path: path.into(), kind, offers, kept, now });
        kept
    }

    /// The folders in a folder that are left empty, if nothing else is left in it.
    fn emptied(&mut self, path: &str) -> Option<Vec<(String, State)>> {
        let (mut folders, mut ahead) = (Vec::new(), vec![path.to_owned()]);
        while let Some(folder) = ahead.pop() {
            for entry in self.folder.list(&RelPath::default().join(&folder)).ok()? {
                let inner = format!("{folder}/{}", entry.name);
                if self.moves.get(&inner).is_none_or(|[_, then]| *then != State::Absent) {
                    // One that the patch names and that has stayed was not chosen.
                    let is_implied =
                        entry.kind == crate::Kind::Folder && !self.patch.changes().contains_key(&inner);
                    is_implied.then_some(())?;
                    folders.push((inner.clone(), self.look(&inner).ok()?.0));
                    ahead.push(inner);
                }
            }
        }
        Some(folders)
    }

    /// They are moves of their own, so that an undo removes them.
    fn make_parents(&mut self, path: &str) -> io::Result<()> {
        for above in parents(path) {
            let [now, then] = match self.moves.get(above) {
                Some(change) => *change,
                None => [self.look(above)?.0; 2],
            };
            if then.is_folder() {
                break;
            }
            let named =
                self.patch.changes().get(above).map(|[_, after]| *after).filter(|after| after.is_folder());
            self.moves.insert(above.into(), [now, named.unwrap_or(State::NEW_FOLDER)]);
        }
        Ok(())
    }
}
