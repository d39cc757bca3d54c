//! All that one run changed, in order, with the content on both sides.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io, mem};

use parking_lot::Mutex;

use super::baseline;
use super::history::{History, Record, Spot, Step, Tree, leaves};
use super::log::Log;
use super::scan::Keep;
use super::{Checkpoints, now};

/// Clones share everything.
#[derive(Clone)]
pub struct Journal(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub checkpoints: Checkpoints,
    pub path: PathBuf,
    /// Kept between turns, to spare reading it again.
    idle: Mutex<Option<Book>>,
    /// Kept in memory from one command to the next.
    pub baseline: Mutex<Option<Arc<baseline::Shared>>>,
    uncounted: Mutex<BTreeSet<Spot>>,
}

pub(super) struct Book {
    pub log: Log<Record>,
    pub history: History,
}

/// The right to write a journal. It holds between processes too, and lasts until it is dropped.
pub(super) struct Turn {
    pub journal: Journal,
    pub book: Book,
}

impl Journal {
    pub(super) fn new(checkpoints: Checkpoints, path: PathBuf) -> Self {
        let (idle, baseline, uncounted) = Default::default();
        Self(Arc::new(Shared { checkpoints, path, idle, baseline, uncounted }))
    }

    /// False if the run has changed nothing and run no command, or its journal was pruned.
    pub fn exists(&self) -> bool {
        self.0.path.exists()
    }

    /// Those in which the run has changed something, or may have.
    pub fn trees(&self) -> io::Result<BTreeSet<Tree>> {
        if !self.exists() {
            return Ok(BTreeSet::new());
        }
        let History { run, open, .. } = self.peek()?.history;
        Ok(run.into_keys().map(|(tree, _)| tree).chain(open.map(|began| began.tree)).collect())
    }

    /// How many files have been changed through this value since it was last asked.
    pub fn take_count(&self) -> usize {
        leaves(mem::take(&mut *self.0.uncounted.lock()).iter()).count()
    }

    /// Counts a change to a tree that keeps its own record.
    pub(crate) fn count(&self, owner: &str, path: &str) {
        self.0.uncounted.lock().insert((Tree { prefix: String::new(), owner: owner.into() }, path.into()));
    }

    pub(super) fn turn(&self) -> io::Result<Turn> {
        let idle = self.0.idle.lock().take().filter(|book| !book.log.is_removed());
        let mut book = idle.map_or_else(|| self.open(), Ok)?;
        book.log.lock()?.into_iter().for_each(|record| book.history.apply(record));
        Ok(Turn { journal: self.clone(), book })
    }

    /// What has been entered so far, without waiting for a call under way.
    pub(super) fn peek(&self) -> io::Result<Book> {
        let mut book = self.open()?;
        book.log.catch_up()?.into_iter().for_each(|record| book.history.apply(record));
        Ok(book)
    }

    fn open(&self) -> io::Result<Book> {
        Ok(Book { log: Log::open(&self.0.path)?, history: History::default() })
    }
}

impl Turn {
    pub fn enter(&mut self, record: Record) -> io::Result<()> {
        self.book.log.append(&record)?;
        self.book.history.apply(record);
        Ok(())
    }

    pub fn count(&self, tree: &Tree, steps: &[Step]) {
        let covered = steps.iter().filter(|step| step.is_covered());
        self.journal.0.uncounted.lock().extend(covered.map(|step| (tree.clone(), step.path.clone())));
    }

    /// Ends the turn as dropping does, but leaves the journal open for the next.
    pub fn pass(self) {
        self.book.log.unlock();
        *self.journal.0.idle.lock() = Some(self.book);
    }
}

/// Enters the changes to one tree in a journal.
#[derive(Clone)]
pub struct Recorder {
    pub journal: Journal,
    pub tree: Tree,
}

impl Recorder {
    /// Enters the changes that `describe` gives, then makes them with `make`.
    pub fn record(
        &self,
        describe: impl FnOnce(Keep<'_>) -> io::Result<Vec<Step>>,
        make: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        let mut turn = self.journal.turn()?;
        let mut steps = describe(&|bytes| turn.book.log.keep(bytes))?;
        steps.retain(|step| step.before != step.after);
        // An undo has no use for what the run itself wrote, so only other content is worth a sync.
        let is_own = |step: &Step| {
            let chain = turn.book.history.run.get(&(self.tree.clone(), step.path.clone()));
            chain.and_then(|chain| chain.last()).is_some_and(|[_, last]| *last == step.before)
        };
        let destroys = steps.iter().any(|step| step.before.content().is_some() && !is_own(step));
        turn.enter(Record::Changing(now(), self.tree.clone(), steps.clone()))?;
        if destroys {
            turn.book.log.sync()?;
        }
        let outcome = make();
        // One step is all or nothing. Of several, an undo finds for itself those that were not made.
        if let (Err(_), [Step { path, before, after }]) = (&outcome, &steps[..]) {
            let back = Step { path: path.clone(), before: *after, after: *before };
            turn.enter(Record::Changing(now(), self.tree.clone(), vec![back]))?;
        } else {
            turn.count(&self.tree, &steps);
        }
        turn.pass();
        outcome
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tree.fmt(to)
    }
}
