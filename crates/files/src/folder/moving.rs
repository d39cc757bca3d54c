//! Moving a file, a link or a folder as it is, without ever replacing anything.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use cap_std::fs::{Dir, Metadata, MetadataExt};
use cap_tempfile::TempDir;
use rustix::fs::{Mode, OFlags, RenameFlags};
use rustix::io::Errno;

use super::place::{LastLink, Place};
use super::{Folder, MODE_BITS, sync};
use crate::checkpoint::open_below;
use crate::{Error, Kind, RelPath};

/// A copy holds two folders open for each level.
const MAX_DEPTH: usize = 256;
const FOLDER: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY);

impl Folder {
    /// A [`rename`](crate::Browse::rename) into any folder, also one on another file system. There the copy is
    /// whole and durable before the original goes, and pipes, sockets and devices are dropped.
    pub fn move_to(&self, path: &RelPath, other: &Self, to: &RelPath) -> Result<(), Error> {
        if path.is_root() {
            return Err(Error::Kept);
        }
        let source = self.place_to_change(path, LastLink::Keep)?;
        self.refuse_kept(&source)?;
        source.kind.ok_or(Error::NotFound)?;
        let mut target = other.place_to_change(to, LastLink::Keep)?;
        if Arc::ptr_eq(&self.root, &other.root) && target.path().starts_with(source.path()) {
            return Err(Error::Declined("cannot be moved onto or into itself".into()));
        }
        if to.is_root() {
            return Err(Error::Exists);
        }
        target.make_parents()?;
        match rename(source.parent(), &source.name, &target) {
            Err(Errno::XDEV) => carry(&source, &target)?,
            renamed => renamed.map_err(refusal)?,
        }
        sync(target.parent())?;
        Ok(sync(source.parent())?)
    }

    /// Whether anything has this name, be it a link that leads nowhere.
    pub fn has(&self, path: &RelPath) -> Result<bool, Error> {
        Ok(Place::find(self, path.as_path(), LastLink::Keep)?.kind.is_some())
    }
}

fn rename(dir: &Dir, name: &OsStr, target: &Place<'_>) -> Result<(), Errno> {
    match rustix::fs::renameat_with(dir, name, target.parent(), &target.name, RenameFlags::NOREPLACE) {
        // Network file systems lack the flag, so there the look that was taken before has to do.
        Err(Errno::INVAL | Errno::NOTSUP) if target.kind.is_none() => {
            rustix::fs::renameat(dir, name, target.parent(), &target.name)
        }
        Err(_) if target.kind.is_some() => Err(Errno::EXIST),
        renamed => renamed,
    }
}

fn refusal(errno: Errno) -> Error {
    if errno == Errno::EXIST { Error::Exists } else { io::Error::from(errno).into() }
}

fn carry(source: &Place<'_>, target: &Place<'_>) -> Result<(), Error> {
    if source.kind == Some(Kind::Special) {
        return Err(Error::Special);
    }
    let staging = TempDir::new_in(target.parent())?;
    let original = Original::copy(source.parent(), source.name.clone(), &staging, 0)?;
    flush(&staging)?;
    rename(&staging, &source.name, target).map_err(refusal)?;
    sync(target.parent())?;
    original.remove(source.parent())
}

/// One sync for all that was copied, which one for each file would make a hundred times slower.
pub(crate) fn flush(dir: &Dir) -> io::Result<()> {
    let handle = dir.open(".")?;
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(&handle)?;
    #[cfg(not(target_os = "linux"))]
    rustix::fs::sync();
    handle.sync_all()
}

/// What has been copied, as it was then.
struct Original {
    name: OsString,
    found: Metadata,
    inside: Vec<Self>,
}

impl Original {
    fn copy(from: &Dir, name: OsString, to: &Dir, depth: usize) -> Result<Self, Error> {
        let (found, mut inside) = (from.symlink_metadata(&name)?, Vec::new());
        let finish = |copy: File| {
            copy.set_modified(found.modified()?.into_std())?;
            copy.set_permissions(Permissions::from_mode(found.mode() & MODE_BITS))
        };
        match found.file_type().into() {
            Kind::File => {
                let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
                let made = rustix::fs::openat(to, &name, flags, Mode::RUSR | Mode::WUSR);
                let mut copy = File::from(made.map_err(refusal)?);
                io::copy(&mut open_below(from, &name, OFlags::RDONLY)?, &mut copy)?;
                finish(copy)?;
            }
            Kind::Folder if depth == MAX_DEPTH => {
                return Err(Error::Declined(format!("holds folders nested over {MAX_DEPTH} deep")));
            }
            Kind::Folder => {
                to.create_dir(&name)?;
                let from = Dir::from_std_file(open_below(from, &name, FOLDER)?);
                let to = Dir::from_std_file(open_below(to, &name, FOLDER)?);
                for entry in from.entries()? {
                    inside.push(Self::copy(&from, entry?.file_name(), &to, depth + 1)?);
                }
                finish(to.into_std_file())?;
            }
            Kind::Link => to.symlink_contents(from.read_link_contents(&name)?, &name)?,
            Kind::Special => {}
        }
        Ok(Self { name, found, inside })
    }

    /// What was written or added since the copy stays, and so do the folders around it.
    fn remove(self, parent: &Dir) -> Result<(), Error> {
        let still_written =
            || Error::Declined("was written to while it was being moved, so part of it has stayed".into());
        if self.found.is_dir() {
            let dir = Dir::from_std_file(open_below(parent, &self.name, FOLDER)?);
            self.inside.into_iter().try_for_each(|original| original.remove(&dir))?;
            return parent.remove_dir(&self.name).map_err(|error| match error.into() {
                Error::NotEmpty => still_written(),
                other => other,
            });
        }
        let stamp = |found: &Metadata| (found.ino(), found.len(), found.mtime(), found.mtime_nsec());
        if stamp(&parent.symlink_metadata(&self.name)?) != stamp(&self.found) {
            return Err(still_written());
        }
        Ok(parent.remove_file(&self.name)?)
    }
}
