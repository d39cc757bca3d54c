//! How a copy differs from its base.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::entry::{self, Facts};
use super::marks::Marks;
use super::mirror::list;
use super::{BASELINE, PrivateCopy};
use crate::checkpoint::base::Comparison;
use crate::checkpoint::{Skip, State};
use crate::merge::{Draft, Patch};
use crate::{Error, Folder, RelPath};

/// What tools make for themselves and make again. Nobody misses these where they are ignored.
const CACHES: [&str; 20] = [
    "node_modules",
    ".venv",
    "venv",
    "target",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".tox",
    ".cache",
    ".gradle",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".turbo",
    ".parcel-cache",
    ".eslintcache",
    ".coverage",
    ".terraform",
    ".DS_Store",
];

/// Where a `.git` keeps work that no branch brings back.
const LEFT_BEHIND: [&str; 3] = ["logs/refs/stash", "modules", "reftable"];

impl PrivateCopy {
    /// All that differs from the base. What has changed where checkpoints do not reach is named as left out.
    pub fn changes(&self, mut draft: Draft) -> Result<Patch, Error> {
        let (folder, marks) = (self.open()?, self.marks());
        let (comparison, mut closed) = (self.compare(&folder)?, HashSet::new());
        for (path, &[before, after]) in &comparison.paths {
            let path = RelPath::trusted(path.clone());
            // What lies in a folder that came to be skipped, or ceased to be, only seems to have gone or come.
            if path.parents().any(|parent| closed.contains(parent.as_str())) {
                continue;
            }
            if let Some(why) = after.skip().or(before.skip()) {
                closed.insert(path.as_str().to_owned());
                let is_missed = match why {
                    Skip::Git if before != after => true,
                    // The commits of the folder's own repository come back by themselves.
                    Skip::Git if path.as_str() == ".git" => {
                        for part in LEFT_BEHIND.iter().map(|part| path.join(part)) {
                            if has_new_history(&folder, &part, &marks) {
                                draft.leave_out(part.as_str(), why);
                            }
                        }
                        false
                    }
                    Skip::Git => has_new_history(&folder, &path, &marks),
                    Skip::Special => before != State::Absent && before != after,
                    Skip::Ignored if CACHES.contains(&path.name()) => false,
                    _ => is_touched(&folder, &path, &marks).unwrap_or(before != after),
                };
                if is_missed {
                    draft.leave_out(path.as_str(), why);
                }
            } else if let (Ok(before), Ok(after)) = (comparison.side(before), comparison.side(after)) {
                draft.add(path.as_str(), &before, &after)?;
            } else {
                draft.leave_out(path.as_str(), Skip::Damaged);
            }
        }
        Ok(draft.finish()?)
    }

    /// Whether a file is there, and is not as it was copied.
    pub fn is_touched(&self, path: &str) -> bool {
        let is_touched = || Ok::<_, Error>(is_touched(&self.open()?, &RelPath::new(path)?, &self.marks())?);
        self.path().join(path).symlink_metadata().is_ok() && is_touched().unwrap_or(false)
    }

    /// Moves what is new here but no part of the changes, such as installed packages, to a copy that lacks it.
    pub(super) fn hand_over_skipped(&self, to: &Folder) -> Result<(), Error> {
        let from = self.open()?;
        for (path, [before, after]) in self.compare(&from)?.paths {
            let path = RelPath::trusted(path);
            if before == State::Absent
                && matches!(after.skip(), Some(Skip::Ignored | Skip::Large | Skip::Overflow))
            {
                // What cannot move stays among those that are left out.
                let _ = from.move_to(&path, to, &path);
            }
        }
        Ok(())
    }

    fn compare(&self, folder: &Folder) -> io::Result<Comparison> {
        Comparison::new(&self.home.join(BASELINE), folder, self.base()?.checkpoint)
    }
}

/// Whether any file at or below a path is not as it was copied. It fails if nothing is there.
fn is_touched(folder: &Folder, path: &RelPath, marks: &Marks) -> io::Result<bool> {
    has_touched(folder, path, marks, |_| true)
}

/// Whether anything has been committed or checked out in a git directory. A look or a fetch does not count.
fn has_new_history(folder: &Folder, path: &RelPath, marks: &Marks) -> bool {
    let is_history = |path: &Path| {
        let has = |wanted| path.iter().any(|name| name == wanted);
        has("reftable") || (has("logs") && !has("remotes"))
    };
    let above = path.as_str().rsplit_once(".git").map_or("", |(above, _)| above);
    has_touched(folder, path, marks, |path| path.strip_prefix(above).is_ok_and(is_history)).unwrap_or(false)
}

fn has_touched(
    folder: &Folder,
    path: &RelPath,
    marks: &Marks,
    counts: impl Fn(&Path) -> bool,
) -> io::Result<bool> {
    let mut dir = Arc::clone(&folder.root);
    for name in path.as_path().parent().into_iter().flatten() {
        dir = Arc::new(entry::enter(&dir, name)?);
    }
    let mut waiting = vec![(path.as_path().to_owned(), dir)];
    while let Some((path, dir)) = waiting.pop() {
        let name = path.file_name().unwrap_or_default();
        let facts = Facts::of(&dir, name)?.ok_or(io::ErrorKind::NotFound)?;
        if facts.kind().is_dir() {
            let inside = list(&Arc::new(entry::enter(&dir, name)?))?;
            waiting.extend(inside.into_iter().map(|(name, dir)| (path.join(name), dir)));
        } else if facts.kind().is_file() && counts(&path) && marks.find(facts.mark()).is_none() {
            return Ok(true);
        }
    }
    Ok(false)
}
