//! Showing a run's changes to a Library and taking them back, by the rules that hold for a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use workstead_core::id::RunId;
use workstead_core::library::{Cause, Standpoint, Stored, Version, View};

use super::{Library, PREFIX};
use crate::Error;
use crate::checkpoint::{Changed, Direction, Review, Side, UndoError, extend};
use crate::merge::merged;
use crate::roots::spell;

/// For each path, its changes as `[before, after]`, oldest first.
type Chains = BTreeMap<String, Vec<[Option<Stored>; 2]>>;

/// A run's changes to a Library.
pub struct LibraryChanges {
    /// As the whole project sees it.
    library: Library,
    id: RunId,
    /// Taking a change back counts in the task that made it.
    from: Standpoint,
    run: Chains,
    /// Those of the undo that stands.
    undo: Chains,
}

/// What a file would be without some changes.
#[derive(PartialEq)]
enum Then {
    Was(Option<Stored>),
    Merged(Vec<u8>),
}

#[derive(Default)]
struct Plan {
    moves: BTreeMap<String, Then>,
    clashes: Vec<String>,
}

impl Library {
    /// `versions` are those that name the run. An undo or redo is made in the name of this Library's user.
    pub async fn changes(self, run: RunId, versions: &[Version]) -> Result<LibraryChanges, UndoError> {
        let mut db = self.store.read().await?;
        let since_redo =
            versions.iter().rposition(|version| version.cause == Cause::Redo).unwrap_or_default();
        let (mut edits, mut undo) = (Chains::new(), Chains::new());
        for (place, version) in versions.iter().enumerate() {
            let chains = match version.cause {
                Cause::Edit => &mut edits,
                Cause::Undo if place >= since_redo => &mut undo,
                Cause::Undo | Cause::Redo => continue,
            };
            let before = match version.previous {
                Some(number) => {
                    db.library_version(self.project, number).await?.ok_or(UndoError::Gone)?.content
                }
                None => None,
            };
            extend(chains, version.path.clone(), [before, version.content]);
        }
        let from = versions.first().map(|version| version.from).unwrap_or_default();
        Ok(LibraryChanges { library: self, id: run, from, run: edits, undo })
    }
}

impl LibraryChanges {
    /// Gives the first `limit` changed files to `show`, one at a time. `next` is what would be done next.
    pub fn review<T>(
        &self,
        next: Direction,
        limit: usize,
        mut show: impl FnMut(Changed) -> T,
    ) -> Result<Review<T>, UndoError> {
        let clashes = self.plan(&*self.library.view()?, next)?.clashes;
        let mut review = Review { more: self.run.len().saturating_sub(limit), ..Review::default() };
        for (path, chain) in self.run.iter().take(limit) {
            let (first, last) = (chain[0][0], chain[chain.len() - 1][1]);
            let before = self.bytes(self.without(last, chain)?.unwrap_or(Then::Was(first)))?;
            let [before, after] = [before, self.bytes(Then::Was(last))?].map(Side::of_bytes);
            if before != after {
                let (path, clashes) = (spell(PREFIX, path), clashes.contains(path));
                review.files.push(show(Changed { path, before, after, clashes }));
            }
        }
        Ok(review)
    }

    /// The paths that clash, and whether anything else is left to do.
    pub fn clashes(&self, direction: Direction) -> Result<(Vec<String>, bool), UndoError> {
        let plan = self.plan(&*self.library.view()?, direction)?;
        Ok((spelled(&plan.clashes), !plan.moves.is_empty()))
    }

    /// The bytes that taking back would add. Only a merge has new ones.
    pub fn growth(&self, direction: Direction) -> Result<u64, UndoError> {
        let size = |then: &Then| if let Then::Merged(bytes) = then { bytes.len() as u64 } else { 0 };
        Ok(self.plan(&*self.library.view()?, direction)?.moves.values().map(size).sum())
    }

    /// All at once or not at all. It returns the files that it changed.
    pub fn take_back(&self, direction: Direction, skip_clashes: bool) -> Result<Vec<String>, UndoError> {
        let cause = if direction == Direction::Undo { Cause::Undo } else { Cause::Redo };
        let mut changed = Vec::new();
        self.library.commit(|view| {
            let Plan { moves, clashes } = self.plan(view, direction)?;
            if !(clashes.is_empty() || skip_clashes) {
                return Err(UndoError::Clash(spelled(&clashes)));
            }
            changed = spelled(moves.keys());
            let draft = |(path, then): (String, Then)| {
                let content = match then {
                    Then::Was(stored) => stored,
                    Then::Merged(bytes) => Some(self.library.keep(&mut &*bytes)?),
                };
                // The plan has seen to it that the path is free by then.
                let (previous, draft) =
                    (view.file(&path).map(|old| old.number), self.library.draft(view, &path, content));
                Ok(Version {
                    path,
                    alias: None,
                    previous,
                    from: self.from,
                    run: Some(self.id),
                    cause,
                    ..draft
                })
            };
            moves.into_iter().map(draft).collect()
        })?;
        Ok(changed)
    }

    fn plan(&self, view: &View, direction: Direction) -> Result<Plan, Error> {
        let mut plan = Plan::default();
        for (path, chain) in if direction == Direction::Undo { &self.run } else { &self.undo } {
            let now = view.file(path).and_then(|version| version.content);
            match self.without(now, chain)? {
                Some(then) if then == Then::Was(now) => {}
                Some(then) => drop(plan.moves.insert(path.clone(), then)),
                None => plan.clashes.push(path.clone()),
            }
        }
        let going = plan.moves.iter().filter(|(_, then)| **then == Then::Was(None));
        let going: BTreeSet<_> = going.map(|(path, _)| path.clone()).collect();
        let is_obstructed = |path: &String, _: &mut Then| {
            let above =
                path.match_indices('/').map(|(at, _)| &path[..at]).filter(|above| view.file(above).is_some());
            above.chain(view.below(path).map(|(below, _)| below)).any(|other| !going.contains(other))
        };
        plan.clashes.extend(plan.moves.extract_if(.., is_obstructed).map(|(path, _)| path));
        Ok(plan)
    }

    /// What is left of a file without these changes. `None` for a clash.
    fn without(&self, now: Option<Stored>, chain: &[[Option<Stored>; 2]]) -> Result<Option<Then>, Error> {
        let mut then = Then::Was(now);
        for &[before, after] in chain.iter().rev() {
            if then == Then::Was(after) || then == Then::Was(before) {
                then = Then::Was(before);
                continue;
            }
            then = match (self.bytes(Then::Was(before))?, self.bytes(Then::Was(after))?, self.bytes(then)?) {
                (old, new, now) if now == new || now == old => Then::Was(before),
                (Some(old), Some(new), Some(now)) => match merged(&new, &now, &old) {
                    Some(bytes) => Then::Merged(bytes),
                    None => return Ok(None),
                },
                _ => return Ok(None),
            };
        }
        Ok(Some(then))
    }

    fn bytes(&self, then: Then) -> Result<Option<Vec<u8>>, Error> {
        match then {
            Then::Was(stored) => {
                Ok(stored.map(|stored| fs::read(self.library.path_of(stored))).transpose()?)
            }
            Then::Merged(bytes) => Ok(Some(bytes)),
        }
    }
}

fn spelled<'a>(paths: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    paths.into_iter().map(|path| spell(PREFIX, path)).collect()
}
