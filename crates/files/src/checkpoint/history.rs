//! The records of a journal, and what they add up to.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::baseline::Checkpoint;
use super::commits::{Commit, Elsewhere};
use super::staged::Staging;
use super::state::{Skip, State};
use crate::roots::spell;

/// One of the folders that a run can change.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tree {
    /// How tools name it, such as `project:`. Empty for the working folder.
    pub prefix: String,
    /// The id of its project or agent, which stays the same when the folder moves.
    pub owner: String,
}

/// A path in a tree. A folder sorts before all that is in it.
pub type Spot = (Tree, String);

pub fn spelled((tree, path): &Spot) -> String {
    spell(&tree.prefix, path)
}

/// The paths of the folders that a path lies in, innermost first.
pub fn parents(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at])
}

/// Leaves out the folders that other changes lie in, since those changes stand for them.
pub fn leaves<'a>(spots: impl Iterator<Item = &'a Spot> + Clone) -> impl Iterator<Item = &'a Spot> {
    let inner: BTreeSet<_> =
        spots.clone().flat_map(|(tree, path)| parents(path).map(move |up| (tree, up))).collect();
    spots.filter(move |(tree, path)| !inner.contains(&(tree, path.as_str())))
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Step {
    pub path: String,
    pub before: State,
    pub after: State,
}

impl Step {
    /// Why one of its sides is not kept.
    pub fn skip(&self) -> Option<Skip> {
        self.before.skip().or(self.after.skip())
    }

    /// Whether an undo has a use for it. What something skipped has replaced can come back once its name is free.
    pub fn is_covered(&self) -> bool {
        match (self.before, self.after) {
            (State::Skipped(_), _) | (State::Absent, State::Skipped(_)) => false,
            (_, State::Skipped(why)) => matches!(why, Skip::Moved | Skip::Large | Skip::Special),
            _ => true,
        }
    }
}

/// For each path, its changes as `[before, after]`, oldest first.
pub type Chains = BTreeMap<Spot, Vec<[State; 2]>>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Began {
    pub tree: Tree,
    pub checkpoint: Checkpoint,
    pub reflog: Option<Elsewhere>,
}

#[derive(Serialize, Deserialize)]
pub struct Ran {
    pub tree: Tree,
    pub steps: Vec<Step>,
    /// The paths of the steps that always clash.
    pub doubtful: Vec<String>,
    pub skipped: Vec<(String, Skip)>,
    pub commits: Vec<Commit>,
    /// When the command ended, and when the folder had been compared. A crash sets the two apart.
    pub ended: Duration,
    pub compared: Duration,
}

#[derive(Serialize, Deserialize)]
pub enum Record {
    /// At this time a file tool is about to make these changes.
    Changing(Duration, Tree, Vec<Step>),
    Began(Began),
    /// What the command that began last has done.
    Ran(Ran),
    /// An undo is about to make these changes.
    Undoing(Vec<(Spot, [State; 2])>),
    Undone,
    /// Carries the content that a redo is about to replace or write.
    Redoing,
    Redone,
    /// At this time these changes were made for no run.
    Unclaimed(Duration, Tree, Vec<Step>),
    /// At this time the open command began to wait for a person, or stopped waiting.
    Waiting(Duration),
    /// These changes are yet to be made, by a redo.
    Staged(Tree, Vec<Step>),
    /// They could not all be made, and are to be undone.
    GivenUp,
}

/// What a journal's records add up to.
#[derive(Default)]
pub struct History {
    pub run: Chains,
    /// The changes of the undo that stands, and of attempts at it that were cut off.
    pub undo: Chains,
    pub is_undone: bool,
    pub staging: Staging,
    /// Their changes may be another run's, or cannot be taken back whole.
    pub doubtful: BTreeSet<Spot>,
    pub skipped: BTreeMap<Spot, Skip>,
    /// The skipped paths that the run itself made.
    pub own_skipped: BTreeSet<Spot>,
    pub commits: Vec<Commit>,
    /// A command whose changes are not entered yet.
    pub open: Option<Began>,
    /// The times at which it began and stopped waiting, in turn.
    pub waits: Vec<Duration>,
}

impl History {
    pub fn was_waiting(&self, at: Duration) -> bool {
        self.waits.iter().filter(|turn| **turn <= at).count() % 2 == 1
    }

    pub(super) fn apply(&mut self, record: Record) {
        match record {
            Record::Changing(_, tree, steps) => self.add(&tree, steps),
            Record::Began(began) => (self.open, self.waits) = (Some(began), Vec::new()),
            Record::Waiting(at) => self.waits.push(at),
            Record::Ran(Ran { tree, steps, doubtful, skipped, commits, .. }) => {
                self.doubtful.extend(doubtful.into_iter().map(|path| (tree.clone(), path)));
                self.add(&tree, steps);
                self.skipped.extend(skipped.into_iter().map(|(path, why)| ((tree.clone(), path), why)));
                self.commits.extend(commits);
                self.open = None;
            }
            Record::Undoing(changes) => {
                for (spot, change) in changes {
                    extend(&mut self.undo, spot, change);
                }
            }
            Record::Redoing | Record::Unclaimed(..) => {}
            Record::Undone => self.is_undone = true,
            Record::Redone => {
                (self.undo, self.is_undone, self.staging) = (Chains::new(), false, Staging::None)
            }
            Record::GivenUp => {
                (self.undo, self.is_undone, self.staging) = (Chains::new(), false, Staging::GivenUp)
            }
            Record::Staged(tree, steps) => {
                let back = |step: &Step| ((tree.clone(), step.path.clone()), vec![[step.after, step.before]]);
                (self.undo, self.is_undone, self.staging) =
                    (steps.iter().map(back).collect(), true, Staging::Making);
                self.add(&tree, steps);
            }
        }
    }

    fn add(&mut self, tree: &Tree, steps: Vec<Step>) {
        for step in steps {
            if let (State::Absent, State::Skipped(Skip::Ignored | Skip::Large)) = (step.before, step.after) {
                self.own_skipped.insert((tree.clone(), step.path.clone()));
            }
            self.skipped.extend(step.skip().map(|why| ((tree.clone(), step.path.clone()), why)));
            if step.is_covered() {
                extend(&mut self.run, (tree.clone(), step.path), [step.before, step.after]);
            }
        }
    }
}

/// Changes with nobody else's between them count as one, and as none if they cancel out.
pub fn extend<K: Ord, S: Copy + PartialEq>(
    chains: &mut BTreeMap<K, Vec<[S; 2]>>,
    spot: K,
    [before, after]: [S; 2],
) {
    let mut chain = chains.remove(&spot).unwrap_or_default();
    let before = chain.pop_if(|last| last[1] == before).map_or(before, |last| last[0]);
    chain.extend((before != after).then_some([before, after]));
    if !chain.is_empty() {
        chains.insert(spot, chain);
    }
}
