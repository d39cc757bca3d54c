//! Files in a folder on disk, held as a directory capability.

mod guards;
mod moving;
mod place;
mod record;
mod replace;
mod restore;
mod snapshot;

use std::fs::Metadata;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, FileType, MetadataExt as _, OpenOptions, OpenOptionsExt};
use rustix::fs::{Mode, OFlags, open, openat};

use self::guards::Controlled;
pub(crate) use self::moving::flush;
use self::place::{LastLink, Place};
pub use self::snapshot::Snapshot;
use crate::checkpoint::{Journal, Recorder, Tree};
use crate::private::entry;
use crate::{Browse, Change, Content, Entry, Error, Files, Kind, RelPath, Stat, Writable, Written};

/// Opening a pipe must not wait for its other end, nor a terminal become this process's own.
pub(crate) const HARMLESS: OFlags = OFlags::NONBLOCK.union(OFlags::NOCTTY);
/// Leaves out set-user-id and set-group-id, which new contents must not inherit.
pub(crate) const MODE_BITS: u32 = 0o777;

/// An open folder. No path or link leads out of it, whatever changes on disk meanwhile.
#[derive(Debug, Clone)]
pub struct Folder {
    pub(crate) root: Arc<Dir>,
    /// How an absolute link may spell the root. These are compared, never opened.
    spellings: [PathBuf; 2],
    kept: &'static [&'static str],
    controlled: Option<Controlled>,
    /// If set, all else is read-only.
    writable: Option<Writable>,
    pub(crate) recorder: Option<Recorder>,
    /// A private copy has one.
    pub(crate) own_baseline: Option<PathBuf>,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let real = path.canonicalize()?;
        Ok(Self::new(Dir::open_ambient_dir(&real, ambient_authority())?, [real, path.into()]))
    }

    /// Follows no link, so whoever can write a folder above this one cannot make it stand for another.
    pub fn open_real(real: &Path) -> Result<Self, Error> {
        // A bare path handle needs no right to list the folders on the way.
        #[cfg(target_os = "linux")]
        let access = OFlags::PATH;
        #[cfg(not(target_os = "linux"))]
        let access = OFlags::RDONLY;
        let flags = access | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let step = |above, name| openat(above, name, flags, Mode::empty());
        let opened = open("/", flags, Mode::empty()).and_then(|top| real.iter().try_fold(top, step));
        Ok(Self::new(opened.map_err(io::Error::from)?.into(), [real.into(), real.into()]))
    }

    fn new(root: Dir, spellings: [PathBuf; 2]) -> Self {
        Self {
            root: Arc::new(root),
            spellings,
            kept: &[],
            controlled: None,
            writable: None,
            recorder: None,
            own_baseline: None,
        }
    }

    /// Keeps these folders from being deleted, though not what is in them.
    #[must_use]
    pub fn keeping(self, paths: &'static [&'static str]) -> Self {
        Self { kept: paths, ..self }
    }

    /// Refuses changes in or of the paths that `controlled` gives for a repository on the way.
    #[must_use]
    pub fn guarding(self, controlled: Controlled) -> Self {
        Self { controlled: Some(controlled), ..self }
    }

    /// Enters each change in `journal` before making it, as one to `tree`.
    #[must_use]
    pub fn recording(self, journal: &Journal, tree: Tree) -> Self {
        Self { recorder: Some(Recorder { journal: journal.clone(), tree }), ..self }
    }

    /// As a private copy, whose absolute links and outer ignore rules are those of `original`.
    pub(crate) fn standing_for(mut self, original: &Path, baseline: PathBuf) -> Self {
        (self.spellings[1], self.own_baseline) = (original.into(), Some(baseline));
        self
    }

    /// The real path, or that of the folder which it stands for.
    pub(crate) fn original_path(&self) -> &Path {
        &self.spellings[usize::from(self.own_baseline.is_some())]
    }

    pub(crate) fn is(&self, tree: &Tree) -> bool {
        self.recorder.as_ref().is_some_and(|recorder| recorder.tree == *tree)
    }

    pub(crate) fn real_path(&self) -> &Path {
        &self.spellings[0]
    }

    /// Runs `open` on a path. The capability refuses every absolute link and knows no normal forms, so
    /// after a failure that may be due to either, the names are followed one by one.
    fn reach<T>(&self, path: &RelPath, open: impl Fn(&Dir, &Path) -> io::Result<T>) -> Result<T, Error> {
        let needs_a_walk = |error: &io::Error| match error.kind() {
            ErrorKind::PermissionDenied => true,
            ErrorKind::NotFound => !path.as_str().is_ascii(),
            _ => false,
        };
        match open(&self.root, path.as_path()) {
            Err(error) if needs_a_walk(&error) => {
                let place = Place::find(self, path.as_path(), LastLink::Follow)?;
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
        let file = file.into_std();
        let metadata = file.metadata()?;
        match metadata.file_type() {
            found if found.is_file() => Ok(Content::of_file(&metadata, file)),
            found if found.is_dir() => Err(Error::IsFolder),
            _ => Err(Error::Special),
        }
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
        replace::update(self.place_to_change(path, LastLink::Follow)?, change)
    }

    fn write_stream(&self, path: &RelPath, from: &mut dyn Read, executable: bool) -> Result<Written, Error> {
        replace::stream(self.place_to_change(path, LastLink::Follow)?, from, executable)
    }

    fn make_folder(&self, path: &RelPath) -> Result<(), Error> {
        // One that exists is no change, and needs no right to make one.
        if Place::find(self, path.as_path(), LastLink::Follow)?.kind == Some(Kind::Folder) {
            return Ok(());
        }
        let place = self.place_to_change(path, LastLink::Follow)?;
        self.writable.as_ref().map_or(Ok(()), |only| only.check_folder(&place.path()))?;
        Ok(place.make_folder()?)
    }

    fn writable_only(&self, paths: &Writable) -> Arc<dyn Files> {
        Arc::new(Self { writable: Some(paths.clone()), ..self.clone() })
    }

    fn delete(&self, path: &RelPath, recursive: bool) -> Result<(), Error> {
        if path.is_root() {
            return Err(Error::Kept);
        }
        let place = self.place_to_change(path, LastLink::Keep)?;
        self.refuse_kept(&place)?;
        let (parent, name) = (place.parent(), &place.name);
        match place.kind.ok_or(Error::NotFound)? {
            Kind::Folder if recursive => place.removing(|| entry::remove_unforced(parent, name))?,
            Kind::Folder if parent.read_dir(name)?.next().is_some() => return Err(Error::NotEmpty),
            Kind::Folder => place.removing(|| parent.remove_dir(name))?,
            _ => place.removing(|| parent.remove_file(name))?,
        }
        Ok(sync(parent)?)
    }
}

impl Browse for Folder {
    fn stat(&self, path: &RelPath) -> Result<Stat, Error> {
        let found = self.reach(path, |dir, path| dir.metadata(path))?;
        // A program can set the time of modification back, but not the time of change.
        let marks = (found.ino(), found.len(), found.ctime(), found.ctime_nsec());
        Ok(Stat {
            kind: found.file_type().into(),
            size: found.len(),
            modified: found.modified()?.into_std(),
            revision: BuildHasherDefault::<DefaultHasher>::default().hash_one(marks),
        })
    }

    fn rename(&self, from: &RelPath, to: &RelPath) -> Result<(), Error> {
        self.move_to(from, self, to)
    }
}

impl Content {
    fn of_file(metadata: &Metadata, file: impl Read + Send + 'static) -> Self {
        let modified = metadata.modified().unwrap_or(std::time::UNIX_EPOCH);
        Self {
            size: metadata.len(),
            modified,
            executable: metadata.mode() & 0o100 != 0,
            reader: Box::new(file),
        }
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
