//! Which files of a copy are still as they were copied, and from what.

use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

/// A file's inode and the time of its last change of any kind, which no program can set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mark(pub u64, pub i64);

/// A file in the copy, and the one that it equals. That is unknown if it was too fresh for its mark to vouch for it.
pub type Pair = (Mark, Option<Mark>);

/// What a pair says stays true whatever happens to either file, so a list that is lost or old only costs time.
#[derive(Default, PartialEq)]
pub struct Marks(Vec<Pair>);

impl Marks {
    pub fn new(mut pairs: Vec<Pair>) -> Self {
        pairs.sort_unstable();
        Self(pairs)
    }

    pub fn read(path: &Path) -> Self {
        Self(fs::read(path).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default())
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        fs::write(path, postcard::to_stdvec(&self.0).map_err(io::Error::other)?)
    }

    /// `None` if the file has been touched since it was copied, or never was copied.
    pub fn find(&self, in_copy: Mark) -> Option<Pair> {
        self.0.binary_search_by_key(&in_copy, |(mark, _)| *mark).ok().map(|at| self.0[at])
    }
}
