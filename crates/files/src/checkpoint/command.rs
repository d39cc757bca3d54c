//! Finding out what a command changed, also when it was cut off.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::baseline::{Baseline, Shared};
use super::commits::Elsewhere;
use super::copies::Lost;
use super::history::{Began, Ran, Record, Step};
use super::journal::{Journal, Recorder, Turn};
use super::others::Others;
use super::plan::folder_of;
use super::state::{Skip, State};
use super::{moment, now};
use crate::{Folder, Stop};

/// How often [`Command::pulse`] is due.
pub const PULSE: Duration = Duration::from_millis(500);
/// How many of the paths that checkpoints skip a journal names, besides those that were seen to change.
const MAX_NAMED_SKIPS: usize = 200;

/// A command under way. If it is dropped unfinished, [`Journal::settle`] makes up for that.
pub struct Command {
    turn: Turn,
    folder: Folder,
    baseline: Arc<Shared>,
    _under_way: File,
}

impl Command {
    /// Takes a checkpoint. `None` if the folder's changes are not being recorded.
    pub fn begin(folder: &Folder, stop: &Stop) -> io::Result<Option<Self>> {
        let Some(Recorder { journal, tree }) = &folder.recorder else { return Ok(None) };
        let mut turn = journal.turn()?;
        turn.settle(std::slice::from_ref(folder))?;
        let under_way = journal.0.checkpoints.note_command(&tree.owner)?;
        let baseline = Shared::open(&journal.0.checkpoints.baseline(folder, &tree.owner))?;
        *journal.0.baseline.lock() = Some(Arc::clone(&baseline));
        let checkpoint = baseline.with(|baseline| baseline.checkpoint(folder, stop))?;
        let reflog = Elsewhere::find(folder.real_path());
        turn.enter(Record::Began(Began { tree: tree.clone(), checkpoint, reflog }))?;
        turn.book.log.sync()?;
        Ok(Some(Self { turn, folder: folder.clone(), baseline, _under_way: under_way }))
    }

    /// Notes that the command is still running. After a crash, what changed later is not put down to it.
    pub fn pulse(&self) {
        // Without it, more is left alone and nothing is lost.
        let _ = self.turn.book.log.touch();
    }

    /// What changes while it waits for a person is as likely that person's doing, so it clashes.
    pub fn set_waiting(&mut self, is_waiting: bool) -> io::Result<()> {
        if self.turn.book.history.was_waiting(Duration::MAX) == is_waiting {
            return Ok(());
        }
        self.baseline.with(|baseline| {
            baseline.catch_up(&self.folder)?;
            self.turn.enter(Record::Waiting(now()))
        })?;
        self.turn.book.log.sync()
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
        let last_pulse = moment(self.book.log.touched()?);
        let baseline = Shared::open(&self.journal.0.checkpoints.baseline(folder, &tree.owner))?;
        baseline.with(|baseline| self.close(folder, baseline, last_pulse + 2 * PULSE))
    }

    /// `ended` is the time, since 1970, after which the open command can have changed nothing.
    fn close(&mut self, folder: &Folder, baseline: &mut Baseline, ended: Duration) -> io::Result<()> {
        let Some(Began { tree, checkpoint, reflog }) = self.book.history.open.clone() else { return Ok(()) };
        let (touched, compared) = (baseline.since(folder, checkpoint)?, now());
        let (steps, doubtful, skipped, commits) = Default::default();
        let mut ran = Ran { tree, steps, doubtful, skipped, commits, ended: ended.min(compared), compared };
        let Some(touched) = touched else {
            ran.skipped.push((String::new(), Skip::Unknown));
            return self.enter(Record::Ran(ran));
        };
        ran.commits.extend(reflog.iter().flat_map(Elsewhere::commits).chain(touched.commits(folder)));

        ran.steps = touched.steps(checkpoint.taken, ended);
        if !ran.steps.is_empty() {
            let others = Others::since(&self.journal, &ran.tree, checkpoint)?;
            ran.steps.retain(|step| !others.made(step));
            let is_in_moved_repository = touched.in_moved_repository();
            let paths = ran.steps.iter().map(|step| &step.path);
            let is_doubtful = |path: &&String| {
                let noticed = &touched.0[*path].noticed;
                is_in_moved_repository(path)
                    || others.may_have_changed(path, noticed)
                    || noticed.iter().any(|at| self.book.history.was_waiting(*at))
            };
            ran.doubtful = paths.filter(is_doubtful).cloned().collect();
        }
        let is_whole = self.keep_content(&mut ran.steps, baseline)?;
        let named = &self.book.history.skipped;
        ran.skipped = (baseline.skipped().filter(|(path, _)| *path != ".git").take(MAX_NAMED_SKIPS))
            .map(|(path, why)| (path.to_owned(), why))
            .filter(|(path, _)| !named.contains_key(&(ran.tree.clone(), path.clone())))
            .collect();
        Lost::new(&touched, &ran.tree, &self.book.history).guard(&mut ran, &self.book);
        let (path, has_changed) = (
            self.journal.0.checkpoints.baseline(folder, &ran.tree.owner),
            !(ran.steps.is_empty() && ran.doubtful.is_empty()),
        );
        self.count(&ran.tree, &ran.steps);
        self.enter(Record::Ran(ran))?;
        if has_changed {
            self.book.log.sync()?;
        }
        // A private copy has its base there.
        let stays = folder.own_baseline.is_some() || (is_whole && !baseline.is_wasteful());
        if stays { Ok(()) } else { baseline.discard(&path) }
    }

    /// Copies both sides of each step to the journal. False if the baseline lacks some: those steps are skipped.
    fn keep_content(&self, steps: &mut [Step], baseline: &Baseline) -> io::Result<bool> {
        let (log, mut is_whole) = (&self.book.log, true);
        for step in steps.iter_mut().filter(|step| step.is_covered()) {
            let sides = [step.before, step.after].into_iter().filter_map(State::content);
            for hash in sides.filter(|hash| !log.has(hash)) {
                if let Some(bytes) = baseline.content(&hash)? {
                    log.keep(&bytes)?;
                } else {
                    (step.after, is_whole) = (State::Skipped(Skip::Damaged), false);
                }
            }
        }
        Ok(is_whole)
    }
}
