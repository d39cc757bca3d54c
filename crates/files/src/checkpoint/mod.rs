//! Checkpoints: what a run changed, and taking it back.
//!
//! Each run has a [`Journal`] of its changes, with the content on both sides of each. A file tool enters its
//! own change there before it makes it. A [`Command`] could change anything, so the folder is compared before
//! and after it with a baseline, a copy that all runs in the folder share.

pub(crate) mod base;
mod baseline;
mod command;
mod commits;
mod copies;
mod history;
mod journal;
mod known;
mod log;
mod others;
mod plan;
mod scan;
mod staged;
mod stamp;
mod state;
mod touched;
mod unclaimed;
mod undo;

use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, io};

pub use self::command::{Command, PULSE};
pub use self::commits::Commit;
pub use self::history::Tree;
pub(crate) use self::history::{Step, extend, parents};
pub use self::journal::Journal;
pub(crate) use self::journal::Recorder;
pub(crate) use self::log::{Hash, Log, hash};
pub(crate) use self::scan::{Keep, contents};
pub(crate) use self::stamp::is_surely_before;
pub use self::state::{MAX_FILE_BYTES, Skip};
pub(crate) use self::state::{State, open_below, read_entry};
pub(crate) use self::undo::growth;
pub use self::undo::{Changed, Direction, Review, Side, UndoError};

const BASELINE: &str = "baseline";

/// Records give times as file systems do: since 1970.
fn moment(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

pub(crate) fn now() -> Duration {
    moment(SystemTime::now())
}

/// The folder in which an install keeps its checkpoints. The name of each file in it starts with the id of the
/// chat, project or agent that it belongs to.
#[derive(Debug, Clone)]
pub struct Checkpoints(pub PathBuf);

impl Checkpoints {
    /// Nothing is stored until the run changes something.
    pub fn journal(&self, chat: &str, run: &str) -> Journal {
        Journal::new(self.clone(), self.0.join(format!("{chat}.{run}")))
    }

    /// Removes all that was last written before `time`.
    pub fn prune(&self, time: SystemTime) -> io::Result<()> {
        self.remove(|file| file.metadata().and_then(|found| found.modified()).is_ok_and(|last| last < time))
    }

    /// Removes all that belongs to these chats, projects or agents.
    pub fn purge(&self, ids: &[String]) -> io::Result<()> {
        self.remove(|file| ids.iter().any(|id| file.path().file_stem().is_some_and(|stem| stem == &**id)))
    }

    fn baseline(&self, folder: &crate::Folder, owner: &str) -> PathBuf {
        folder.own_baseline.clone().unwrap_or_else(|| self.0.join(format!("{owner}.{BASELINE}")))
    }

    fn remove(&self, is_due: impl Fn(&fs::DirEntry) -> bool) -> io::Result<()> {
        let mut due = fs::read_dir(&self.0)?.flatten().filter(is_due);
        due.try_for_each(|file| fs::remove_file(file.path()))
    }
}
