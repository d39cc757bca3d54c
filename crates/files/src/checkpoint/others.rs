//! What other runs and people did in a folder during a command. Their journals tell, so this holds between processes and
//! after a crash, and costs the file tools nothing.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;
use std::{fs, io};

use super::baseline::Checkpoint;
use super::history::{Record, Step, Tree};
use super::journal::Journal;
use super::log::Log;
use super::state::State;
use super::{BASELINE, moment};

/// How long a journal may go unwritten while one of its calls is under way.
const SILENCE: Duration = Duration::from_secs(3);
const ALWAYS: Range<Duration> = Duration::ZERO..Duration::MAX;

#[derive(Default)]
pub struct Others {
    /// Their file tools' changes to each path, oldest first.
    written: HashMap<String, Vec<(Duration, [State; 2])>>,
    /// Writes entered just before the checkpoint, which may have been made just after it.
    pending: Vec<Step>,
    /// What a scan noticed at these times may be their commands' doing.
    commands: Vec<Range<Duration>>,
}

impl Others {
    pub fn since(own: &Journal, tree: &Tree, checkpoint: Checkpoint) -> io::Result<Self> {
        let mut others = Self::default();
        for file in fs::read_dir(&own.0.checkpoints.0)?.flatten() {
            let (path, written) = (file.path(), file.metadata().and_then(|found| found.modified()));
            if written.is_ok_and(|last| moment(last) + SILENCE >= checkpoint.begun)
                && path != own.0.path
                && path.extension().is_some_and(|extension| extension != BASELINE)
            {
                match Log::open(&path).and_then(|log| log.since(0)) {
                    Ok(records) => others.add(records, tree, checkpoint),
                    // It could have done anything.
                    Err(_) => others.commands.push(ALWAYS),
                }
            }
        }
        others.written.values_mut().for_each(|changes| changes.sort_by_key(|(at, _)| *at));
        Ok(others)
    }

    /// Whether their file tools account for all of a step.
    pub fn made(&self, step: &Step) -> bool {
        // A file tool does not know the mode that its new folder gets.
        let same = |one: State, other: State| one == other || one.is_folder() && other.is_folder();
        let pending = self.pending.iter().find(|it| it.path == step.path && it.before == step.before);
        let written = self.written.get(&step.path).into_iter().flatten().map(|(_, change)| *change);
        let mut changes = pending.map(|it| [it.before, it.after]).into_iter().chain(written).peekable();
        changes.peek().is_some()
            && changes
                .try_fold(step.before, |state, [before, after]| same(state, before).then_some(after))
                .is_some_and(|state| same(state, step.after))
    }

    pub fn may_have_changed(&self, path: &str, noticed: &[Duration]) -> bool {
        self.written.contains_key(path)
            || noticed.iter().any(|at| self.commands.iter().any(|command| command.contains(at)))
    }

    fn add(&mut self, records: Vec<Record>, tree: &Tree, own: Checkpoint) {
        let (mut open, mut pending) = (None, None);
        for record in records {
            match record {
                Record::Changing(at, theirs, mut steps) if at < own.begun => {
                    let is_near = theirs.owner == tree.owner && at + SILENCE >= own.begun;
                    pending = steps.pop().filter(|step| is_near && step.after != State::Absent);
                }
                Record::Changing(at, theirs, steps) | Record::Unclaimed(at, theirs, steps)
                    if theirs.owner == tree.owner && at >= own.begun =>
                {
                    for Step { path, before, after } in steps {
                        self.written.entry(path).or_default().push((at, [before, after]));
                    }
                }
                Record::Began(began) if began.tree.owner == tree.owner => open = Some(began.checkpoint),
                Record::Ran(ran) => {
                    pending = pending.filter(|_| ran.ended >= own.begun);
                    let theirs = open.take().filter(|_| ran.ended >= own.begun);
                    self.commands.extend(theirs.map(|theirs| span(theirs, ran.compared, own)));
                }
                Record::Undoing(_) => pending = None,
                _ => {}
            }
        }
        self.pending.extend(pending);
        self.commands.extend(open.map(|theirs| span(theirs, Duration::MAX, own)));
    }
}

/// The scans at a command's two ends set its time apart, but only in the baseline that it used.
fn span(theirs: Checkpoint, compared: Duration, own: Checkpoint) -> Range<Duration> {
    if theirs.born == own.born { theirs.taken..compared } else { ALWAYS }
}
