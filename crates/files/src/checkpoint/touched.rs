//! Reading what a command did from how paths were before it and after.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use super::commits::{self, Commit, REFLOG};
use super::history::{Step, parents};
use super::known::Seen;
use super::stamp::Stamp;
use super::state::{Skip, State};
use crate::{Files, Folder, RelPath};

pub struct Touch {
    pub before: Seen,
    pub after: Seen,
    /// The times of the scans that found it changed.
    pub noticed: Vec<Duration>,
}

/// By path.
pub struct Touched(pub BTreeMap<String, Touch>);

/// A `.git` as it is after the command, with the path and stamp that it had before.
struct Repository<'a> {
    path: &'a str,
    earlier: (&'a str, Stamp),
}

impl Touched {
    /// What lies in a skipped folder, or came out of one, only seems to have come or gone.
    pub fn steps(&self, began: Duration, ended: Duration) -> Vec<Step> {
        let earlier = self.0.values().map(|touch| &touch.before).filter(|seen| seen.state != State::Absent);
        let was_skipped: HashMap<_, _> =
            earlier.map(|seen| (seen.stamp.identity(), seen.state.skip().is_some())).collect();
        // What is older than the command, and was under no name that the checkpoint knows, may have no other copy.
        let is_moved_in = |stamp: &Stamp| {
            was_skipped.get(&stamp.identity()).copied().unwrap_or_else(|| stamp.is_older_than(began))
        };

        let (mut steps, mut closed) = (Vec::new(), HashMap::new());
        for (path, Touch { before, after, .. }) in &self.0 {
            let state = match after.state {
                _ if before.state == after.state || path == ".git" => continue,
                state @ (State::Absent | State::Skipped(_)) => state,
                state if before.state.skip().is_some() => state,
                _ if is_moved_in(&after.stamp) => State::Skipped(Skip::Moved),
                state if after.stamp.changed > ended && !state.is_folder() => State::Skipped(Skip::Unknown),
                state => state,
            };
            let step = Step { path: path.clone(), before: before.state, after: state };
            if let Some(why) = parents(path).find_map(|parent| closed.get(parent)) {
                steps.extend(Some(Step { after: State::Skipped(*why), ..step }).filter(Step::is_covered));
            } else {
                closed.extend(step.skip().map(|why| (path.as_str(), why)));
                steps.push(step);
            }
        }
        steps
    }

    pub fn commits(&self, folder: &Folder) -> Vec<Commit> {
        let made = self.repositories().filter_map(|Repository { path, earlier: (_, stamp) }| {
            let reflog = folder.read(&RelPath::new(path).ok()?.join(REFLOG)).ok()?;
            commits::after(reflog.reader, stamp.size).ok()
        });
        made.flatten().collect()
    }

    /// Tests for the old or new place of a repository that moved. An undo would part its files from its `.git`.
    pub fn in_moved_repository(&self) -> impl Fn(&str) -> bool {
        let moved = self.repositories().filter(|found| found.path != found.earlier.0);
        let folders: HashSet<_> = moved
            .flat_map(|found| [found.path, found.earlier.0])
            .filter_map(|git| parents(git).next())
            .collect();
        move |path| folders.contains(path) || parents(path).any(|parent| folders.contains(parent))
    }

    fn repositories(&self) -> impl Iterator<Item = Repository<'_>> {
        let is_git = |seen: &Seen| seen.state == State::Skipped(Skip::Git);
        let earlier: HashMap<_, _> = (self.0.iter().filter(|(_, touch)| is_git(&touch.before)))
            .map(|(path, Touch { before, .. })| (before.stamp.identity(), (path.as_str(), before.stamp)))
            .collect();
        self.0.iter().filter(move |(_, touch)| is_git(&touch.after)).map(move |(path, touch)| {
            let earlier = earlier.get(&touch.after.stamp.identity()).copied();
            Repository { path, earlier: earlier.unwrap_or((path, touch.before.stamp)) }
        })
    }
}
