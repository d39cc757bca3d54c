//! Showing a run's changes, taking them back, and taking that back.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use super::commits::Commit;
use super::history::{Chains, History, Record, Spot, leaves, spelled};
use super::journal::{Book, Journal};
use super::log::Hash;
use super::plan::{Plan, folder_of};
use super::state::{Skip, State};
use crate::{Error, Folder, RelPath};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Debug, thiserror::Error)]
pub enum UndoError {
    /// Nothing was changed.
    #[error("these have changed since: {}", .0.join(", "))]
    Clash(Vec<String>),
    /// Clashes were to be skipped, which left nothing to do. The run stays as it was.
    #[error("all of its files clash: {}", .0.join(", "))]
    OnlyClashes(Vec<String>),
    /// Nothing was changed.
    #[error("the content that it needs is no longer kept")]
    Gone,
    /// Some files may be done. Another attempt does the rest.
    #[error("{0}: {1}")]
    Stopped(String, Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Paths are spelled as tools spell them.
#[derive(Debug)]
pub struct Review<T> {
    pub files: Vec<T>,
    /// How many more there are.
    pub more: usize,
    pub skipped: Vec<(String, Skip)>,
    pub commits: Vec<Commit>,
    pub is_undone: bool,
}

impl<T> Default for Review<T> {
    fn default() -> Self {
        Self { files: Vec::new(), more: 0, skipped: Vec::new(), commits: Vec::new(), is_undone: false }
    }
}

#[derive(Debug)]
pub struct Changed {
    pub path: String,
    /// Without the run's changes, but with those that others made between them.
    pub before: Side,
    pub after: Side,
    /// An undo, or a redo if the run is undone, cannot be done cleanly here.
    pub clashes: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Side {
    Absent,
    File { mode: u32, bytes: Vec<u8> },
    Link(Vec<u8>),
    Folder { mode: u32 },
}

impl History {
    /// What would be taken back next.
    fn next(&self) -> &Chains {
        if self.is_undone { &self.undo } else { &self.run }
    }
}

impl Journal {
    /// Gives the first `limit` changed files to `show`, one at a time. It does not wait for a call under way.
    pub fn review<T>(
        &self,
        trees: &[Folder],
        limit: usize,
        mut show: impl FnMut(Changed) -> T,
    ) -> Result<Review<T>, UndoError> {
        if !self.exists() {
            return Ok(Review::default());
        }
        let Book { log, history } = self.peek()?;
        let leaves: BTreeSet<_> = leaves(history.run.keys()).collect();
        let is_shown = |(spot, chain): &(&Spot, &Vec<[State; 2]>)| {
            leaves.contains(spot) || chain.iter().flatten().any(|state| state.content().is_some())
        };
        let shown: Vec<_> = history.run.iter().filter(is_shown).collect();
        let planned =
            history.next().iter().take_while(|(spot, _)| shown.get(limit).is_none_or(|(end, _)| spot < end));
        let mut plan = Plan::new(&log, trees, &history.doubtful, planned)?;

        let mut files = Vec::new();
        for &(spot, chain) in shown.iter().take(limit) {
            let (first, after) = (chain[0][0], chain[chain.len() - 1][1]);
            let before = plan.without(after, chain)?.unwrap_or(first);
            let side = |state| Side::of(state, |hash| plan.content(hash));
            let (before, after) = (side(before)?, side(after)?);
            files.push(show(Changed {
                path: spelled(spot),
                before,
                after,
                clashes: plan.clashes.contains(spot),
            }));
        }
        Ok(Review {
            more: shown.len() - files.len(),
            files,
            skipped: history.skipped.iter().map(|(spot, why)| (spelled(spot), *why)).collect(),
            commits: history.commits.clone(),
            is_undone: history.is_undone,
        })
    }

    /// The bytes that taking back would add to the folders, if each file and folder takes at least `least`.
    pub fn growth(&self, trees: &[Folder], direction: Direction, least: u64) -> Result<u64, UndoError> {
        if !self.exists() {
            return Ok(0);
        }
        let Book { log, history } = self.peek()?;
        if history.is_undone == (direction == Direction::Undo) {
            return Ok(0);
        }
        let plan = Plan::new(&log, trees, &history.doubtful, history.next().iter())?;
        let length = |hash| plan.fresh.get(&hash).map(|bytes| bytes.len() as u64).or(log.size_of(&hash));
        Ok(growth(&plan.moves, length, least))
    }

    /// Returns the files that it changed: none if that is done already. With `skip_clashes` it leaves those
    /// that clash as they are, and does the rest.
    pub fn take_back(
        &self,
        trees: &[Folder],
        direction: Direction,
        skip_clashes: bool,
    ) -> Result<Vec<String>, UndoError> {
        if !self.exists() {
            return Ok(Vec::new());
        }
        let mut turn = self.turn()?;
        turn.settle(trees)?;
        let Book { log, history } = &turn.book;
        if history.is_undone == (direction == Direction::Undo) {
            return Ok(Vec::new());
        }
        let plan = Plan::new(log, trees, &history.doubtful, history.next().iter())?;
        if !plan.clashes.is_empty() {
            let clashes = plan.clashes.iter().map(spelled).collect();
            let is_half_undone = !history.is_undone && !history.undo.is_empty();
            if !skip_clashes {
                return Err(UndoError::Clash(clashes));
            } else if plan.moves.is_empty() && !is_half_undone {
                return Err(UndoError::OnlyClashes(clashes));
            }
        }
        // All content, of both sides, is whole and on the disk before the first file is touched.
        for hash in plan.moves.values().flatten().filter_map(|state| state.content()) {
            log.keep(&plan.content(&hash)?)?;
        }
        let moves: Vec<_> = plan.moves.into_iter().collect();
        turn.enter(if direction == Direction::Undo {
            Record::Undoing(moves.clone())
        } else {
            Record::Redoing
        })?;
        turn.book.log.sync()?;

        for moves in moves.chunk_by(|(one, _), (other, _)| one.0 == other.0) {
            let (tree, plan) = (&moves[0].0.0, Plan::empty(&turn.book.log));
            let folder = folder_of(trees, tree).ok_or(UndoError::Gone)?;
            let paths: Vec<_> = moves.iter().map(|((_, path), _)| RelPath::default().join(path)).collect();
            // Another run may have a command under way there.
            self.0.checkpoints.unclaimed(&tree.owner, folder, &paths, || make(&plan, folder, moves))?;
        }
        turn.enter(if direction == Direction::Undo { Record::Undone } else { Record::Redone })?;
        turn.book.log.sync()?;
        Ok(leaves(moves.iter().map(|(spot, _)| spot)).map(spelled).collect())
    }
}

/// Clears names from the inside out, and fills them from the outside in. Meanwhile folders are kept writable.
fn make(plan: &Plan<'_>, folder: &Folder, moves: &[(Spot, [State; 2])]) -> Result<(), UndoError> {
    let opened =
        |state| if let State::Folder { mode } = state { State::Folder { mode: mode | 0o700 } } else { state };
    let stages = |[now, then]: [State; 2]| {
        let cleared = if now.is_like(then) { opened(now) } else { State::Absent };
        [now, opened(now), cleared, opened(then), then]
    };
    for stage in 0..4 {
        let mut ordered: Vec<_> = moves.iter().collect();
        if stage % 2 == 1 {
            ordered.reverse();
        }
        for (spot, change) in ordered {
            let [from, to] = [stage, stage + 1].map(|stage| stages(*change)[stage]);
            if from != to {
                let bytes = to.content().map(|hash| plan.content(&hash)).transpose()?.unwrap_or_default();
                let restored = RelPath::new(&spot.1).and_then(|path| folder.restore(&path, from, to, &bytes));
                restored.map_err(|error| UndoError::Stopped(spelled(spot), error))?;
            }
        }
    }
    Ok(())
}

/// The bytes that these moves add, if each file and folder takes at least `least`.
pub fn growth<K>(moves: &BTreeMap<K, [State; 2]>, length: impl Fn(Hash) -> Option<u64>, least: u64) -> u64 {
    let total = |side: usize| -> u64 {
        let states = moves.values().map(|sides| sides[side]).filter(|state| *state != State::Absent);
        states.map(|state| state.content().and_then(&length).unwrap_or(0).max(least)).sum()
    };
    total(1).saturating_sub(total(0))
}

impl Side {
    pub(crate) fn of(
        state: State,
        content: impl Fn(&Hash) -> Result<Vec<u8>, UndoError>,
    ) -> Result<Self, UndoError> {
        Ok(match state {
            State::Absent | State::Skipped(_) => Self::Absent,
            State::File { mode, content: hash } => Self::File { mode, bytes: content(&hash)? },
            State::Link(target) => Self::Link(content(&target)?),
            State::Folder { mode } => Self::Folder { mode },
        })
    }
}
