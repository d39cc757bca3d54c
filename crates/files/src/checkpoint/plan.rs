//! Working out what taking changes back would do to the files as they are now. It changes nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::history::{Record, Spot, Tree};
use super::log::{Hash, Log, hash};
use super::state::State;
use super::undo::UndoError;
use crate::merge::{MAX_MERGED_BYTES, merged};
use crate::{Files, Folder, RelPath};

pub struct Plan<'a> {
    log: &'a Log<Record>,
    /// For each path to change, how it is now and how it will be.
    pub moves: BTreeMap<Spot, [State; 2]>,
    pub clashes: Vec<Spot>,
    /// Content that the journal lacks: later edits, and what merging made of them.
    pub fresh: HashMap<Hash, Vec<u8>>,
}

impl<'a> Plan<'a> {
    pub fn empty(log: &'a Log<Record>) -> Self {
        Self { log, moves: BTreeMap::new(), clashes: Vec::new(), fresh: HashMap::new() }
    }

    /// `chains` are in the order of their paths.
    pub fn new<'c>(
        log: &'a Log<Record>,
        trees: &[Folder],
        doubtful: &BTreeSet<Spot>,
        chains: impl Iterator<Item = (&'c Spot, &'c Vec<[State; 2]>)>,
    ) -> Result<Self, UndoError> {
        let mut plan = Self::empty(log);
        for (spot, chain) in chains {
            let change = folder_of(trees, &spot.0).map(|folder| plan.consider(folder, spot, chain));
            match change.transpose()?.flatten() {
                Some([now, then]) if now == then => {}
                Some(change) if !doubtful.contains(spot) => drop(plan.moves.insert(spot.clone(), change)),
                _ => plan.clashes.push(spot.clone()),
            }
        }
        plan.spare_folders(trees);
        Ok(plan)
    }

    pub fn content(&self, hash: &Hash) -> Result<Vec<u8>, UndoError> {
        match self.fresh.get(hash) {
            Some(bytes) => Ok(bytes.clone()),
            None => self.log.get(hash)?.ok_or(UndoError::Gone),
        }
    }

    /// What is left of `state` without these changes. `None` for a clash.
    pub fn without(&mut self, mut state: State, chain: &[[State; 2]]) -> Result<Option<State>, UndoError> {
        for &[before, after] in chain.iter().rev() {
            state = match (before, after, state) {
                // It has no copy to be brought back from.
                (_, _, State::Skipped(_)) => return Ok(None),
                _ if state == after || state == before => before,
                (
                    State::File { mode: old_mode, content: old },
                    State::File { mode: new_mode, content: new },
                    State::File { mode, content },
                ) => {
                    let Some(content) = self.merge(new, content, old)? else { return Ok(None) };
                    State::File { mode: if mode == new_mode { old_mode } else { mode }, content }
                }
                // Somebody has had a later word on a folder's mode, or has made it again.
                (State::Folder { .. }, State::Folder { .. }, _)
                | (State::Folder { .. }, _, State::Folder { .. }) => state,
                (_, State::Folder { .. }, State::Folder { .. }) => before,
                // An earlier attempt was cut off between removing one and making the other.
                (_, _, State::Absent) if !before.is_like(after) => before,
                _ => return Ok(None),
            };
        }
        Ok(Some(state))
    }

    /// `None` for a clash.
    fn consider(
        &mut self,
        folder: &Folder,
        spot: &Spot,
        chain: &[[State; 2]],
    ) -> Result<Option<[State; 2]>, UndoError> {
        let (path, mut bytes) = (RelPath::new(&spot.1).map_err(|_| UndoError::Gone)?, Vec::new());
        let looked = folder.look(&path, |found| {
            bytes = found.to_vec();
            Ok(hash(found))
        });
        let Ok((now, obstacle)) = looked else { return Ok(None) };
        if let Some(hash) = now.content().filter(|hash| !self.log.has(hash)) {
            if bytes.len() > MAX_MERGED_BYTES {
                return Ok(None);
            }
            self.fresh.insert(hash, bytes);
        }
        let Some(then) = self.without(now, chain)? else { return Ok(None) };
        let is_free = || match obstacle {
            Some(above) => self.moves.get(&(spot.0.clone(), above)).is_some_and(|[_, then]| then.is_folder()),
            None => folder.may_restore(&path),
        };
        Ok((now == then || is_free()).then_some([now, then]))
    }

    /// Applies to `ours` the change from `base` to `theirs`.
    fn merge(&mut self, base: Hash, ours: Hash, theirs: Hash) -> Result<Option<Hash>, UndoError> {
        if base == theirs || ours == theirs {
            return Ok(Some(ours));
        } else if base == ours {
            return Ok(Some(theirs));
        }
        let Some(merged) = merged(&self.content(&base)?, &self.content(&ours)?, &self.content(&theirs)?)
        else {
            return Ok(None);
        };
        let hash = hash(&merged);
        self.fresh.insert(hash, merged);
        Ok(Some(hash))
    }

    /// A folder stays if anything stays in it. That is a clash only if something else needs its name.
    fn spare_folders(&mut self, trees: &[Folder]) {
        let going = self.moves.iter().rev().filter(|(_, [now, then])| now.is_folder() && !then.is_folder());
        for spot in going.map(|(spot, _)| spot.clone()).collect::<Vec<_>>() {
            let (tree, path) = &spot;
            let goes = |name: &str| {
                self.moves
                    .get(&(tree.clone(), format!("{path}/{name}")))
                    .is_some_and(|[_, then]| *then == State::Absent)
            };
            let listing =
                folder_of(trees, tree).and_then(|folder| folder.list(&RelPath::new(path).ok()?).ok());
            if !listing.is_some_and(|entries| entries.iter().all(|entry| goes(&entry.name)))
                && self.moves.remove(&spot).is_some_and(|[_, then]| then != State::Absent)
            {
                self.clashes.push(spot);
            }
        }
    }
}

pub fn folder_of<'a>(trees: &'a [Folder], tree: &Tree) -> Option<&'a Folder> {
    trees.iter().find(|folder| folder.is(tree))
}
