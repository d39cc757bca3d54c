//! The copy of a worktree or submodule is a repository of its own, so nothing in it names the real git directory.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::bstr::ByteSlice;

use crate::private::mirror::{Listing, list};
use crate::private::{open, put};
use crate::unsaved::git_dir::GitDir;
use crate::{Error, Files, Folder, RelPath};

/// What the worktrees of a repository share. All else is each one's own.
const SHARED: [&str; 9] =
    ["config", "hooks", "info", "lfs", "objects", "packed-refs", "refs", "rr-cache", "shallow"];
/// These tie a git directory to others.
const TIES: [&str; 4] = ["commondir", "gitdir", "locked", "worktrees"];
const MAX_CONFIG_BYTES: usize = 16 << 20;

/// What the `.git` of a checkout's copy holds.
pub fn listing(checkout: &Path) -> io::Result<Listing> {
    let GitDir { own, common } = GitDir::of_checkout(checkout).map_err(io::Error::other)?;
    let part = |path: &Path, is_shared: bool| {
        let mut part = list(&Arc::new(open(path)?))?;
        part.retain(|(name, _)| {
            SHARED.iter().any(|it| name == it) == is_shared && TIES.iter().all(|it| name != it)
        });
        io::Result::Ok(part)
    };
    let mut whole = [part(&common, true)?, part(&own, false)?].concat();
    whole.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
    Ok(whole)
}

/// Has the copied git directories, those of its submodules too, work on the copy's files.
pub fn finish(checkout: &Path, copy: &Folder) -> Result<(), Error> {
    let top = GitDir::of_checkout(checkout).map_err(io::Error::other)?;
    forget_worktree(copy, Path::new(".git"))?;
    let mut waiting = top.submodules().map_err(io::Error::other)?;
    while let Some(module) = waiting.pop() {
        let Ok(name) = module.strip_prefix(&top.own) else { continue };
        let inside = Path::new(".git").join(name);
        let files = forget_worktree(copy, &inside)?.and_then(|named| module.join(named).canonicalize().ok());
        if let Some(files) = files.as_deref().and_then(|files| files.strip_prefix(checkout).ok()) {
            let pointer = format!("gitdir: {}{}\n", "../".repeat(files.iter().count()), inside.display());
            put(&copy.root, &files.join(".git"), pointer.as_bytes())?;
        }
        waiting.extend(GitDir::at(&module).and_then(|dir| dir.submodules()).map_err(io::Error::other)?);
    }
    Ok(())
}

/// Takes out the settings that say where a git directory's files are, or that it has none. Returns where they were.
fn forget_worktree(copy: &Folder, git: &Path) -> Result<Option<PathBuf>, Error> {
    let mut worktree = None;
    for name in ["config", "config.worktree"] {
        let path = git.join(name).to_string_lossy().into_owned();
        let Ok(mut old) = copy.read(&RelPath::new(&path)?) else { continue };
        let (old, mut new) = (old.read_up_to(MAX_CONFIG_BYTES)?, Vec::new());
        for line in old.lines_with_terminator() {
            let (key, value) = line.split_once_str("=").unwrap_or((line, b""));
            match &key.trim_ascii().to_ascii_lowercase()[..] {
                b"worktree" => worktree = Some(value.trim_ascii().to_path_lossy().into_owned()),
                b"bare" => {}
                _ => new.extend(line),
            }
        }
        put(&copy.root, path.as_ref(), &new)?;
    }
    Ok(worktree)
}
