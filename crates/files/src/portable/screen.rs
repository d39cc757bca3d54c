//! Finding the files that are secrets, and those of them that git has a copy of.

use std::io::{self, Read};
use std::panic::catch_unwind;
use std::path::Path;

use workstead_core::{
    archive::is_named_like_a_secret,
    publish::screen::{Keys, MAX_KEY_BYTES},
};

use crate::unsaved::git_dir::GitDir;
use crate::{Content, RelPath};

pub(super) const NAMED_LIKE_A_SECRET: &str = "Named like a secret";
pub(super) const HOLDS_A_KEY: &str = "It holds a key";
/// A file up to this size is held in memory. Of a larger one that is no text, only this much is searched.
pub(super) const CHUNK_BYTES: usize = 4 << 20;

/// Why a file must not leave, if so. One of up to 4 MB then gives the very bytes that were searched, and a larger
/// one must be opened again.
pub fn secret(keys: &Keys, path: &str, file: &mut Content) -> io::Result<Option<&'static str>> {
    if path.split('/').any(is_named_like_a_secret) {
        return Ok(Some(NAMED_LIKE_A_SECRET));
    }
    let mut window = file.read_up_to(CHUNK_BYTES)?;
    let mut holds_one = keys.are_in(&window);
    if file.size <= CHUNK_BYTES as u64 {
        *file = Content::of_bytes(window, file.modified);
    } else if !window.contains(&0) {
        let mut rest = file.reader.by_ref().take(file.size - CHUNK_BYTES as u64);
        while !holds_one {
            window.drain(..window.len().saturating_sub(MAX_KEY_BYTES));
            if rest.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut window)? == 0 {
                break;
            }
            holds_one = keys.are_in(&window);
        }
    }
    Ok(holds_one.then_some(HOLDS_A_KEY))
}

/// Those of `paths` that git tracks in the checkout `at` of a tree: all of them, if its index cannot be read.
pub(super) fn tracked(tree: &Path, at: &RelPath, mut paths: Vec<RelPath>) -> Vec<RelPath> {
    let read = || GitDir::of_checkout(&tree.join(at.as_path())).ok()?.open().ok()?.index_or_empty().ok();
    if !paths.is_empty()
        && let Ok(Some(index)) = catch_unwind(read)
    {
        paths.retain(|path| {
            path.below(at).is_some_and(|name| {
                index.entry_by_path(name.into()).is_some()
                    || index.prefixed_entries(format!("{name}/").as_str().into()).is_some()
            })
        });
    }
    paths
}
