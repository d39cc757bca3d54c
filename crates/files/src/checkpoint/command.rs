//! Finding out what a command changed, also when it was cut off.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use super::baseline::{Baseline, Shared};
use super::commits::{self, Commit, Elsewhere, REFLOG};
use super::journal::{Began, Journal, Record, Recorder, Step, Turn, locked, parents};
use super::plan::folder_of;
use super::scan::Seen;
use super::state::{Skip, State};
use crate::{Files, Folder, RelPath, Stop};

/// How often [`Command::pulse`] is due.
pub const PULSE: Duration = Duration::from_millis(500);
/// How many of the paths that checkpoints skip a journal names, besides those that were seen to change.
const MAX_NAMED_SKIPS: usize = 200;

/// A command under way. If it is dropped unfinished, [`Journal::settle`] makes up for that.
pub struct Command {
    turn: Turn,
    folder: Folder,
    baseline: Arc<Shared>,
}

impl Command {
    /// Takes a checkpoint. `None` if the folder's changes are not being recorded.
    pub fn begin(folder: &Folder, stop: &Stop) -> io::Result<Option<Self>> {
        let Some(Recorder { journal, tree }) = &folder.recorder else { return Ok(None) };
        let mut turn = journal.turn()?;
        turn.settle(std::slice::from_ref(folder))?;
        let baseline = Shared::open(&journal.0.checkpoints.baseline(tree))?;
        *locked(&journal.0.baseline) = Some(Arc::clone(&baseline));
        let checkpoint = baseline.with(|baseline| baseline.checkpoint(folder, stop))?;
        let reflog = Elsewhere::find(folder.real_path());
        turn.enter(Record::Began(Began { tree: tree.clone(), checkpoint, reflog }))?;
        turn.book.log.sync()?;
        Ok(Some(Self { turn, folder: folder.clone(), baseline }))
    }

    /// Notes that the command is still running. After a crash, what changed later is not put down to it.
    pub fn pulse(&self) {
        // Without it, more is left alone and nothing is lost.
        let _ = self.turn.book.log.touch();
    }

    /// Enters what has changed since the checkpoint.
    pub fn finish(mut self) -> io::Result<()> {
        self.baseline.with(|baseline| self.turn.close(&self.folder, baseline, Duration::MAX))?;
        self.turn.pass();
        Ok(())
    }
}

impl Journal {
    /// Waits for a call under way, and enters the changes of a command that a crash cut off.
    pub fn settle(&self, trees: &[Folder]) -> io::Result<()> {
        if self.exists() { self.turn()?.settle(trees) } else { Ok(()) }
    }
}

impl Turn {
    pub fn settle(&mut self, trees: &[Folder]) -> io::Result<()> {
        let Some(Began { tree, .. }) = &self.book.history.open else { return Ok(()) };
        let Some(folder) = folder_of(trees, tree) else { return Ok(()) };
        let last_pulse = self.book.log.touched()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        let baseline = Shared::open(&self.journal.0.checkpoints.baseline(tree))?;
        baseline.with(|baseline| self.close(folder, baseline, last_pulse + 2 * PULSE))
    }

    /// `ended` is the time, since 1970, after which the open command can have changed nothing.
    fn close(&mut self, folder: &Folder, baseline: &mut Baseline, ended: Duration) -> io::Result<()> {
        let Some(Began { tree, checkpoint, reflog }) = self.book.history.open.clone() else { return Ok(()) };
        let Some(touched) = baseline.since(folder, checkpoint)? else {
            let skipped = vec![(String::new(), Skip::Unknown)];
            return self.enter(Record::Ran { tree, steps: Vec::new(), skipped, commits: Vec::new() });
        };
        let mut commits = reflog.as_ref().map(Elsewhere::commits).unwrap_or_default();
        commits.extend(commits_in(folder, &touched));

        let (steps, log) = (steps(&touched, ended), &self.book.log);
        let covered = steps.iter().filter(|step| step.skip().is_none());
        for hash in covered.flat_map(|step| [step.before, step.after]).filter_map(State::content) {
            if !log.has(&hash) {
                baseline.content(&hash)?.map(|bytes| log.keep(&bytes)).transpose()?;
            }
        }
        let named = &self.book.history.skipped;
        let skipped = (baseline.skipped().filter(|(path, _)| *path != ".git").take(MAX_NAMED_SKIPS))
            .map(|(path, why)| (path.to_owned(), why))
            .filter(|(path, _)| !named.contains_key(&(tree.clone(), path.clone())))
            .collect();
        let (path, has_changed) = (self.journal.0.checkpoints.baseline(&tree), !steps.is_empty());
        self.count(&tree, &steps);
        self.enter(Record::Ran { tree, steps, skipped, commits })?;
        if has_changed {
            self.book.log.sync()?;
        }
        baseline.drop_if_wasteful(&path)
    }
}

/// What lies in a skipped folder, or came out of one, only seems to have come or gone.
fn steps(touched: &BTreeMap<String, [Seen; 2]>, ended: Duration) -> Vec<Step> {
    let identity = |seen: &Seen| (seen.stamp.inode, seen.stamp.size, seen.stamp.modified);
    let was_skipped = touched.values().map(|[before, _]| before).filter(|seen| seen.state.skip().is_some());
    let was_skipped: HashSet<_> = was_skipped.map(identity).collect();

    let (mut steps, mut closed) = (Vec::new(), HashSet::new());
    for (path, [before, after]) in touched {
        let state = match after.state {
            _ if before.state == after.state || path == ".git" => continue,
            state @ (State::Absent | State::Skipped(_)) => state,
            state if before.state.skip().is_some() => state,
            _ if was_skipped.contains(&identity(after)) => State::Skipped(Skip::Moved),
            state if after.stamp.changed > ended && !state.is_folder() => State::Skipped(Skip::Unknown),
            state => state,
        };
        if !parents(path).any(|parent| closed.contains(parent)) {
            closed.extend(before.state.skip().or(state.skip()).map(|_| path.as_str()));
            steps.push(Step { path: path.clone(), before: before.state, after: state });
        }
    }
    steps
}

fn commits_in(folder: &Folder, touched: &BTreeMap<String, [Seen; 2]>) -> Vec<Commit> {
    let repositories = touched.iter().filter(|(_, [_, after])| after.state == State::Skipped(Skip::Git));
    let made = repositories.filter_map(|(path, [before, _])| {
        let reflog = folder.read(&RelPath::new(path).ok()?.join(REFLOG)).ok()?;
        commits::after(reflog.reader, before.stamp.size).ok()
    });
    made.flatten().collect()
}
