//! Compares what the index records with the last commit, and with a file on disk.

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use gix::bstr::{BString, ByteSlice};
use gix::index::entry::{Flags, Mode, Stat, stat};
use gix::index::{Entry, State};
use gix::objs::Kind;

use super::Result;
use super::git_dir::open_regular;

/// A few trees that name each other many times over can spell out more paths than memory holds.
const MAX_COMMITTED_PATHS: usize = 5_000_000;
/// Fixed, because the settings that loosen these checks would let an edit pass.
const STRICT: stat::Options =
    stat::Options { trust_ctime: true, check_stat: true, use_nsec: true, use_stdev: false };

/// The paths that start with `prefix` and differ between `HEAD` and the index.
pub fn staged(repo: &gix::Repository, index: &State, prefix: &[u8]) -> Result<HashSet<BString>> {
    let mut changed = HashSet::new();
    let mut waiting = Vec::new();
    if let Some(commit) = repo.head()?.id() {
        let tree = repo.find_commit(commit)?.tree_id()?.detach();
        if index.tree().is_some_and(|cached| cached.num_entries.is_some() && cached.id == tree) {
            return Ok(changed);
        }
        waiting.push((BString::default(), tree));
    }

    let mut committed = vec![false; index.entries().len()];
    let mut allowance = MAX_COMMITTED_PATHS;
    while let Some((dir, tree)) = waiting.pop() {
        for item in repo.find_tree(tree)?.decode()?.entries {
            allowance = allowance.checked_sub(1).ok_or("too many paths")?;
            let slash: &[u8] = if item.mode.is_tree() { b"/" } else { b"" };
            let path = BString::from([dir.as_bytes(), item.filename, slash].concat());
            // A sparse index has entries for whole directories, named with the slash.
            let entry = index.entry_index_by_path(path.as_ref()).ok().map(|at| (at, index.entry(at)));
            match entry {
                Some((at, entry)) => committed[at] = entry.id == item.oid && entry.mode == item.mode.into(),
                None if item.mode.is_tree() => {
                    if path.starts_with(prefix) || prefix.starts_with(&path) {
                        waiting.push((path, item.oid.to_owned()));
                    }
                }
                None => changed.extend(path.starts_with(prefix).then_some(path)),
            }
        }
    }
    let staged = index.entries().iter().zip(committed).filter(|(_, committed)| !committed);
    let paths = staged.map(|(entry, _)| entry.path(index)).filter(|path| path.starts_with(prefix));
    changed.extend(paths.map(ToOwned::to_owned));
    Ok(changed)
}

pub struct Files<'a> {
    index: &'a State,
    /// What the file system can hold, as git found when it made the repository.
    has_links: bool,
    has_executable_bit: bool,
}

impl<'a> Files<'a> {
    pub fn new(repo: &gix::Repository, index: &'a State) -> Self {
        let has = |key| repo.config_snapshot().boolean(key).unwrap_or(true);
        Self { index, has_links: has("core.symlinks"), has_executable_bit: has("core.fileMode") }
    }

    /// Takes no notice of `assume-unchanged` and `skip-worktree`, which only hide edits.
    pub fn differs(&self, entry: &Entry, file: &Path) -> Result<bool> {
        let found = gix::index::fs::Metadata::from_path_no_follow(file)?;
        if !(found.is_file() || found.is_symlink())
            || entry.flags.contains(Flags::INTENT_TO_ADD)
            || entry.mode.change_to_match_fs(&found, self.has_links, self.has_executable_bit).is_some()
        {
            return Ok(true);
        }
        let stat = Stat::from_fs(&found)?;
        // Git records a size of zero where it has not looked, or does not trust what it saw.
        let sized = entry.stat.size != 0;
        if sized && entry.stat.size != stat.size {
            return Ok(true);
        }
        if sized && entry.stat.matches(&stat, STRICT) && !entry.stat.is_racy(self.index.timestamp(), STRICT) {
            return Ok(false);
        }

        if entry.mode == Mode::SYMLINK && found.is_symlink() {
            let target = fs::read_link(file)?;
            let target = target.as_os_str().as_bytes();
            return Ok(gix::objs::compute_hash(entry.id.kind(), Kind::Blob, target)? != entry.id);
        }
        if blob_id(entry, found.len(), &mut open_regular(file)?)? == entry.id {
            return Ok(false);
        }
        // With the size unchanged since git looked, any CRLF line ends are git's own conversion.
        Ok(!sized || !matches_without_crlf(entry, file)?)
    }
}

fn blob_id(entry: &Entry, size: u64, content: &mut dyn Read) -> Result<gix::ObjectId> {
    let (progress, never) = (&mut gix::progress::Discard, &false.into());
    Ok(gix::objs::compute_stream_hash(entry.id.kind(), Kind::Blob, content, size, progress, never)?)
}

fn matches_without_crlf(entry: &Entry, file: &Path) -> Result<bool> {
    /// A larger file is taken to have changed.
    const MAX_BYTES: u32 = 64 << 20;

    if entry.stat.size > MAX_BYTES {
        return Ok(false);
    }
    let mut text = Vec::new();
    open_regular(file)?.take(u64::from(MAX_BYTES) + 1).read_to_end(&mut text)?;
    Ok(gix::objs::compute_hash(entry.id.kind(), Kind::Blob, &text.replace("\r\n", "\n"))? == entry.id)
}
