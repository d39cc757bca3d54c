//! Edits that are not committed: the checkout, compared with the index.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, DirEntry};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gix::bstr::{BStr, BString, ByteSlice};
use gix::index::entry::{Flags, Stage};

use super::excludes::Excludes;
use super::git_dir::{GitDir, is_checkout};
use super::{Result, tracked};

pub struct Changes {
    pub count: u64,
    /// The checkouts of the submodules, whose own edits are not in `count`.
    pub submodules: Vec<PathBuf>,
}

/// Looks at the part of the checkout under `share`, but not into `others`, which answer for themselves.
pub fn find(
    repo: &gix::Repository,
    root: &Path,
    share: &Path,
    excludes: Excludes<'_>,
    others: &BTreeSet<PathBuf>,
) -> Result<Changes> {
    let index = repo.index_or_empty()?;
    let prefix = join(share.as_os_str().as_bytes().as_bstr(), b"");

    let mut walk = Walk {
        index: &index,
        files: tracked::Files::new(repo, &index),
        excludes,
        others,
        present: vec![false; index.entries().len()],
        changed: tracked::staged(repo, &index, &prefix)?,
        submodules: Vec::new(),
    };
    walk.descend_to(root, share)?;

    for (entry, present) in index.entries().iter().zip(walk.present) {
        // A sparse checkout leaves files out on purpose.
        let deleted = !present && !entry.flags.contains(Flags::SKIP_WORKTREE);
        if (deleted || entry.stage() != Stage::Unconflicted) && entry.path(&index).starts_with(&prefix) {
            walk.changed.insert(entry.path(&index).to_owned());
        }
    }
    Ok(Changes { count: walk.changed.len() as u64, submodules: walk.submodules })
}

struct Walk<'a> {
    index: &'a gix::index::State,
    files: tracked::Files<'a>,
    excludes: Excludes<'a>,
    others: &'a BTreeSet<PathBuf>,
    /// For each entry of the index, whether the walk has met it.
    present: Vec<bool>,
    changed: HashSet<BString>,
    submodules: Vec<PathBuf>,
}

impl Walk<'_> {
    fn descend_to(&mut self, root: &Path, share: &Path) -> Result<()> {
        let (mut dir, mut path, mut ignored) = (root.to_owned(), BString::default(), false);
        for name in share {
            self.excludes.enter(&dir)?;
            dir.push(name);
            path = join(path.as_ref(), name.as_bytes());
            ignored = ignored || self.excludes.ignores(path.as_ref(), true);
        }
        if path.is_empty() {
            self.tracked_dir(&dir, path.as_ref(), false)
        } else {
            self.dir(&dir, path, ignored)
        }
    }

    fn dir(&mut self, dir: &Path, path: BString, ignored: bool) -> Result<()> {
        let untracked_is_moot = ignored || self.others.contains(dir);
        if self.index.prefixed_entries(join(path.as_ref(), b"").as_ref()).is_some() {
            return self.tracked_dir(dir, path.as_ref(), untracked_is_moot);
        }
        if !untracked_is_moot && self.holds_work(dir, path.as_ref())? {
            self.changed.insert(path);
        }
        Ok(())
    }

    fn tracked_dir(&mut self, dir: &Path, path: &BStr, ignored: bool) -> Result<()> {
        self.excludes.enter(dir)?;
        for entry in entries(dir, path)? {
            let (entry, path) = entry?;
            let kind = entry.file_type()?;
            let known = self.index.entry_index_by_path(path.as_ref()).ok();
            let known = known.filter(|&at| !kind.is_dir() || self.index.entry(at).mode.is_submodule());
            if let Some(at) = known {
                self.present[at] = true;
                let recorded = self.index.entry(at);
                let differs = if kind.is_dir() {
                    self.submodule_differs(entry.path(), path.as_ref(), recorded.id)?
                } else {
                    self.files.differs(recorded, &entry.path())?
                };
                self.changed.extend(differs.then_some(path));
            } else if kind.is_dir() {
                let ignored = ignored || self.excludes.ignores(path.as_ref(), true);
                self.dir(&entry.path(), path, ignored)?;
            } else if !ignored && self.is_work(&entry, path.as_ref())? {
                self.changed.insert(path);
            }
        }
        self.excludes.leave();
        Ok(())
    }

    /// Moving a submodule to another commit is an edit of this repository; editing inside it is not.
    fn submodule_differs(&mut self, dir: PathBuf, path: &BStr, recorded: gix::ObjectId) -> Result<bool> {
        if !is_checkout(&dir) {
            return self.holds_work(&dir, path);
        }
        let head = || -> Result<_> { Ok(GitDir::of_checkout(&dir)?.open()?.head_id()?.detach()) };
        // One that cannot be read is reported under its own name.
        let moved = head().is_ok_and(|head| head != recorded);
        self.submodules.push(dir);
        Ok(moved)
    }

    /// Whether an untracked directory has anything in it to lose.
    fn holds_work(&mut self, dir: &Path, path: &BStr) -> Result<bool> {
        self.excludes.enter(dir)?;
        let mut found = false;
        for entry in entries(dir, path)? {
            let (entry, path) = entry?;
            found = self.is_work(&entry, path.as_ref())?;
            if found {
                break;
            }
        }
        self.excludes.leave();
        Ok(found)
    }

    fn is_work(&mut self, untracked: &DirEntry, path: &BStr) -> Result<bool> {
        let kind = untracked.file_type()?;
        if self.excludes.ignores(path, kind.is_dir()) {
            return Ok(false);
        }
        if kind.is_dir() {
            let dir = untracked.path();
            return Ok(!self.others.contains(&dir) && self.holds_work(&dir, path)?);
        }
        Ok(kind.is_file() || kind.is_symlink())
    }
}

/// A directory's entries but for `.git`, each with its path in the repository.
fn entries(dir: &Path, path: &BStr) -> Result<impl Iterator<Item = Result<(DirEntry, BString)>>> {
    Ok(fs::read_dir(dir)?.filter_map(move |entry| match entry {
        Ok(entry) => {
            let name = entry.file_name();
            (name != ".git").then(|| Ok((entry, join(path, name.as_bytes()))))
        }
        Err(error) => Some(Err(error.into())),
    }))
}

fn join(dir: &BStr, name: &[u8]) -> BString {
    if dir.is_empty() { name.into() } else { [dir.as_bytes(), b"/", name].concat().into() }
}
