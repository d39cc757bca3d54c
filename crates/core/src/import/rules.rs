//! What a second import may change: only what is still as the first one left it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Fate;
use crate::id::Seq;

/// What to do with a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Create,
    Replace,
    Same,
    /// The source has nothing new, and the file has been changed here.
    Changed,
    Deleted,
    /// Another file has its name, or both have changed.
    Conflict,
}

impl Verdict {
    /// By the digests of the file in the source, of the one that is here, and of the one that was last imported.
    pub fn of(source: &str, here: Option<&str>, imported: Option<&str>) -> Self {
        match (here, imported) {
            (Some(here), _) if here == source => Self::Same,
            (None, None) => Self::Create,
            (None, Some(_)) => Self::Deleted,
            _ if here == imported => Self::Replace,
            _ if imported == Some(source) => Self::Changed,
            _ => Self::Conflict,
        }
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Create | Self::Replace)
    }

    pub fn told(self) -> (Fate, &'static str) {
        match self {
            Self::Create => (Fate::New, ""),
            Self::Replace => (Fate::Updated, ""),
            Self::Same => (Fate::Present, ""),
            Self::Changed => (Fate::Present, "It has been changed here."),
            Self::Deleted => (Fate::Skipped, "It was imported before, and has been deleted here."),
            Self::Conflict => (Fate::Skipped, "A different file of this name is here, and stays."),
        }
    }
}

/// Where a file goes when its name is taken: `SOUL.imported.md` for `SOUL.md`.
pub fn beside(path: &str) -> String {
    let (stem, end) = path.rsplit_once('.').unwrap_or((path, "md"));
    format!("{stem}.imported.{end}")
}

/// A chat as an import left it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ChatState {
    pub last_seq: Seq,
    pub updated_at: Timestamp,
    /// The digest of each exchange, and the place of its message in the log.
    pub exchanges: Vec<(String, Seq)>,
}

/// How an export's chat differs from the one that was imported.
#[derive(Debug, PartialEq, Eq)]
pub enum Growth {
    None,
    /// Its exchanges after the first `kept` take the place of all that follows those.
    After {
        kept: usize,
    },
    /// It has gone on both there and here.
    Both,
}

impl ChatState {
    pub fn growth(&self, digests: &[String], updated_at: Timestamp, last_seq: Seq) -> Growth {
        let kept = self.exchanges.iter().zip(digests).take_while(|((old, _), new)| old == *new).count();
        if kept == digests.len() || updated_at < self.updated_at {
            Growth::None
        } else if last_seq == self.last_seq {
            Growth::After { kept }
        } else {
            Growth::Both
        }
    }
}
