//! The commits that a command made, as the reflog tells of them. Nothing in a repository is run.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::unsaved::git_dir::{GitDir, is_checkout, open_regular};

pub const REFLOG: &str = "logs/HEAD";
const MAX_READ_BYTES: u64 = 1 << 20;
/// How the entries start that stand for a new commit, and not for a move to one that was there.
const MAKERS: [&str; 7] =
    ["commit", "cherry-pick", "revert", "am", "rebase (pick)", "rebase (reword)", "rebase (squash)"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Commit {
    pub id: String,
    pub subject: String,
}

/// The reflog of a folder whose git directory lies elsewhere, and its length before a command.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Elsewhere(PathBuf, u64);

impl Elsewhere {
    pub fn find(folder: &Path) -> Option<Self> {
        if folder.join(".git").is_dir() {
            return None;
        }
        let reflog =
            GitDir::of_checkout(folder.ancestors().find(|dir| is_checkout(dir))?).ok()?.own.join(REFLOG);
        let length = reflog.metadata().map_or(0, |found| found.len());
        Some(Self(reflog, length))
    }

    pub fn commits(&self) -> Vec<Commit> {
        open_regular(&self.0).and_then(|reflog| after(reflog, self.1)).unwrap_or_default()
    }
}

/// Those that a reflog names after its first `length` bytes.
pub fn after(mut reflog: impl Read, length: u64) -> io::Result<Vec<Commit>> {
    io::copy(&mut reflog.by_ref().take(length), &mut io::sink())?;
    let mut bytes = Vec::new();
    reflog.take(MAX_READ_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).lines().filter_map(commit).collect())
}

/// An entry reads `OLD NEW WHO WHEN<tab>ACTION: SUBJECT`.
fn commit(entry: &str) -> Option<Commit> {
    let (ids, message) = entry.split_once('\t')?;
    let (action, subject) = message.split_once(": ")?;
    let is_new = MAKERS.iter().any(|maker| action.starts_with(maker)) || subject.starts_with("Merge made");
    Some(Commit { id: ids.split(' ').nth(1).filter(|_| is_new)?.into(), subject: subject.into() })
}
