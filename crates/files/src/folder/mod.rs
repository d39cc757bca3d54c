//! Files in a folder on disk, held as a directory capability.

mod place;
mod replace;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, FileType, OpenOptions, OpenOptionsExt};
use rustix::fs::OFlags;

use self::place::{LastLink, Place};
use crate::{Change, Content, Entry, Error, Files, Kind, RelPath};

/// Opening a pipe must not wait for its other end, nor a terminal become this process's own.
const HARMLESS: OFlags = OFlags::NONBLOCK.union(OFlags::NOCTTY);

/// An open folder. No path or link leads out of it, whatever changes on disk meanwhile.
#[derive(Debug)]
pub struct Folder {
    root: Dir,
    /// How an absolute link may spell the root. These are compared, never opened.
    spellings: [PathBuf; 2],
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let real = path.canonicalize()?;
        Ok(Self { root: Dir::open_ambient_dir(&real, ambient_authority())?, spellings: [real, path.into()] })
    }

    /// Runs `open` on a path. The capability refuses every absolute link, so after a refusal the
    /// links are followed one by one, to let those through that stay inside.
    fn reach<T>(&self, path: &RelPath, open: impl Fn(&Dir, &Path) -> io::Result<T>) -> Result<T, Error> {
        match open(&self.root, path.as_path()) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                let place = Place::find(self, path, LastLink::Follow)?;
                place.kind.ok_or(Error::NotFound)?;
                Ok(open(place.parent(), Path::new(&place.name))?)
            }
            opened => Ok(opened?),
        }
    }
}

impl Files for Folder {
    fn read(&self, path: &RelPath) -> Result<Content, Error> {
        let mut options = OpenOptions::new();
        options.read(true).custom_flags(HARMLESS.bits().cast_signed());
        let file = self.reach(path, |dir, path| dir.open_with(path, &options))?;
        let metadata = file.metadata()?;
        require_file(metadata.file_type().into())?;
        Ok(Content { size: metadata.len(), reader: Box::new(file) })
    }

    fn list(&self, path: &RelPath) -> Result<Vec<Entry>, Error> {
        let listing = self.reach(path, |dir, path| dir.read_dir(path))?.map(|entry| {
            let entry = entry?;
            let kind = match entry.file_type()?.into() {
                // Some file systems leave the kind out of their listings.
                Kind::Special => entry.metadata().map_or(Kind::Special, |found| found.file_type().into()),
                kind => kind,
            };
            let name = entry.file_name().into_string().unwrap_or_else(|name| name.to_string_lossy().into());
            Ok(Entry { name, kind })
        });
        listing.collect()
    }

    fn update(&self, path: &RelPath, change: Change<'_>) -> Result<(), Error> {
        let place = Place::find(self, path, LastLink::Follow)?;
        place.refuse_git()?;
        replace::replace(place, change)
    }

    fn delete(&self, path: &RelPath, recursive: bool) -> Result<(), Error> {
        if path.is_root() {
            return Err(Error::Root);
        }
        let place = Place::find(self, path, LastLink::Keep)?;
        place.refuse_git()?;
        let (parent, name) = (place.parent(), &place.name);
        match place.kind.ok_or(Error::NotFound)? {
            Kind::Folder if recursive => parent.remove_dir_all(name)?,
            Kind::Folder => parent.remove_dir(name)?,
            _ => parent.remove_file(name)?,
        }
        Ok(sync(parent)?)
    }
}

impl From<FileType> for Kind {
    fn from(file_type: FileType) -> Self {
        match file_type {
            found if found.is_file() => Self::File,
            found if found.is_dir() => Self::Folder,
            found if found.is_symlink() => Self::Link,
            _ => Self::Special,
        }
    }
}

fn require_file(kind: Kind) -> Result<(), Error> {
    match kind {
        Kind::File => Ok(()),
        Kind::Folder => Err(Error::IsFolder),
        Kind::Link | Kind::Special => Err(Error::Special),
    }
}

/// Makes a change to a folder's names survive a power cut.
fn sync(dir: &Dir) -> io::Result<()> {
    // A capability may be a bare path handle, which cannot be synced itself.
    dir.open(".")?.sync_all()
}
