//! A layout as mounts, whoever makes them.

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};

use crate::layout::{Layout, SCRATCH, within};

/// What is at a path inside the fence.
pub enum Shown {
    /// An empty, read-only folder, but for the deeper mounts in it.
    Blank,
    /// A file whose content is hidden.
    Sealed,
    /// Read-only, and left out if it has been removed since it was found.
    IfThere(PathBuf),
    ReadOnly(PathBuf),
    Writable(PathBuf),
}

/// A later entry for a path overrules an earlier one.
pub fn all(layout: &Layout) -> Vec<(PathBuf, Shown)> {
    // A write beside the working folder must fail, and not seem to work.
    let neighbourhoods = SCRATCH.iter().filter_map(|scratch| layout.neighbourhood(scratch.as_ref()));
    let mut all: Vec<_> = neighbourhoods.map(|path| (path.to_owned(), Shown::Blank)).collect();
    for path in layout.hidden().filter(|path| within(path, layout.read_only().chain(layout.writable()))) {
        if let Ok(found) = path.symlink_metadata() {
            all.push((layout.named(path), if found.is_dir() { Shown::Blank } else { Shown::Sealed }));
        }
    }
    all.extend(layout.readable.iter().map(|path| (path.clone(), Shown::IfThere(path.clone()))));
    // A mount point cannot be renamed or removed.
    for path in layout.writable().chain(layout.pinned().iter().filter(|path| path.exists())) {
        all.push((layout.named(path), Shown::Writable(path.clone())));
    }
    for path in layout.frozen.iter().chain(layout.given()) {
        all.push((layout.named(path), Shown::ReadOnly(path.clone())));
    }
    all
}

/// A path of the layout has no link in it. If it has one by now, someone is swapping folders.
pub fn open(path: &Path) -> io::Result<OwnedFd> {
    Ok(openat2(CWD, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS)?)
}
