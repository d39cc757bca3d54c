//! Files in the database: an organization's drive, over the install's core layer.

mod core;
mod edit;
mod scan;
mod undo;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Read};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use jiff::Timestamp;
use rustix::io::Errno;
use tokio::runtime::Handle;
use unicode_normalization::UnicodeNormalization;
use workstead_core::id::RunId;
use workstead_core::record::Caller;
use workstead_store::drive::{Author, Cause, Entry as Row};
use workstead_store::{Db, Store};

pub use self::core::{Core, Shipped};
pub use self::undo::DriveChanges;
use crate::checkpoint::Journal;
use crate::{Browse, Change, Content, Entry, Error, Files, Kind, RelPath, Scan, Stat, Writable, Written};

pub const MAX_DRIVE_FILE_BYTES: usize = 20 << 20;
/// As on disk, so that whatever is on a drive can be copied to a folder.
const MAX_NAME_BYTES: usize = 255;
const MAX_PATH_BYTES: usize = 1024;

/// One organization's drive, as one person or one run uses it. Its methods block, so they must not be called
/// on a thread that runs async tasks.
#[derive(Clone)]
pub struct Drive {
    store: Store,
    runtime: Handle,
    shipped: Shipped,
    author: Author,
    /// If set, all else is read-only.
    writable: Option<Writable>,
    journal: Option<Journal>,
}

/// What a path leads to.
enum Found {
    /// With its bytes, if those were asked for.
    Own(Row, Vec<u8>),
    Core(Stat),
    /// The root, or a folder that core files lie in.
    SharedFolder,
}

impl Drive {
    /// It needs a Tokio runtime.
    pub fn new(store: Store, shipped: Shipped, caller: &Caller, run: Option<RunId>) -> Self {
        let author = Author { org: caller.org, user: caller.user, run, cause: Cause::Edit };
        Self { store, runtime: Handle::current(), shipped, author, writable: None, journal: None }
    }

    /// Adds its changes to [`Journal::take_count`]. The drive itself keeps what they were.
    #[must_use]
    pub fn counting(self, journal: &Journal) -> Self {
        Self { journal: Some(journal.clone()), ..self }
    }

    /// Runs `work` with a connection for reading, and the part of the core layer that bears on `path`.
    fn reading<T>(
        &self,
        path: &RelPath,
        work: impl AsyncFnOnce(&mut Db, &Core, &RelPath) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let path = normalized(path)?;
        self.runtime.block_on(async {
            let mut db = self.store.read().await?;
            let core = Core::around(&mut db, self.shipped, &path).await?;
            work(&mut db, &core, &path).await
        })
    }

    async fn find(&self, db: &mut Db, core: &Core, path: &RelPath, reads: bool) -> Result<Found, Error> {
        if let Some(stat) = core.file(path) {
            return Ok(Found::Core(stat));
        } else if core.has_folder(path) {
            return Ok(Found::SharedFolder);
        } else if core.hides(path) {
            return Err(Error::NotFolder);
        }
        let (org, key) = (self.author.org, absolute(path));
        let found = if reads {
            db.drive_file(org, &key).await?
        } else {
            db.drive_entry(org, &key).await?.map(|row| (row, Vec::new()))
        };
        if let Some((row, bytes)) = found {
            return Ok(Found::Own(row, bytes));
        }
        self.missing_parents(db, path).await?;
        Err(Error::NotFound)
    }

    /// Innermost first. It fails if a file stands in the way.
    async fn missing_parents(&self, db: &mut Db, path: &RelPath) -> Result<Vec<RelPath>, Error> {
        let mut missing = Vec::new();
        for parent in path.parents().take_while(|parent| !parent.is_root()) {
            match db.drive_entry(self.author.org, &absolute(&parent)).await? {
                Some(row) if row.is_folder => break,
                Some(_) => return Err(Error::NotFolder),
                None => missing.push(parent),
            }
        }
        Ok(missing)
    }
}

impl Found {
    fn is_folder(&self) -> bool {
        matches!(self, Self::SharedFolder | Self::Own(Row { is_folder: true, .. }, _))
    }
}

impl Files for Drive {
    fn read(&self, path: &RelPath) -> Result<Content, Error> {
        self.reading(path, async |db, core, path| match self.find(db, core, path, true).await? {
            Found::Own(row, bytes) if !row.is_folder => Ok(Content::of_bytes(bytes, time(row.modified_at))),
            Found::Core(stat) => Ok(Content::of_bytes(core.text(db, path).await?.into(), stat.modified)),
            _ => Err(Error::IsFolder),
        })
    }

    fn list(&self, path: &RelPath) -> Result<Vec<Entry>, Error> {
        self.reading(path, async |db, core, path| {
            if !self.find(db, core, path, false).await?.is_folder() {
                return Err(Error::NotFolder);
            }
            let own = db.drive_folder(self.author.org, &absolute(path)).await?;
            let own = own.into_iter().map(|(path, is_folder)| (relative(path), kind(is_folder)));
            let shared = core.below(path).filter(|(inner, _)| inner.parents().next().as_ref() == Some(path));
            let all = own.filter(|(path, _)| !core.hides(path)).chain(shared);
            Ok(all.map(|(path, kind)| Entry { name: path.name().into(), kind }).collect())
        })
    }

    fn scan(&self, folder: &RelPath, reads: bool) -> Result<Option<Scan>, Error> {
        self.start_scan(folder, reads).map(Some)
    }

    fn update(&self, path: &RelPath, change: Change<'_>) -> Result<(), Error> {
        self.replace(path, change)
    }

    fn write_stream(&self, path: &RelPath, from: &mut dyn Read, _: bool) -> Result<Written, Error> {
        let (mut bytes, mut replaced) = (Vec::new(), false);
        from.take(MAX_DRIVE_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        self.replace(path, &mut |old| {
            replaced = old.is_some();
            Ok(bytes.clone())
        })?;
        Ok(Written { bytes: bytes.len() as u64, replaced })
    }

    fn make_folder(&self, path: &RelPath) -> Result<(), Error> {
        // One that exists is no change, and needs no right to make one.
        match self.stat(path) {
            Ok(Stat { kind: Kind::Folder, .. }) => Ok(()),
            _ => self.add_folder(path),
        }
    }

    fn writable_only(&self, paths: &Writable) -> Arc<dyn Files> {
        Arc::new(Self { writable: Some(paths.clone()), ..self.clone() })
    }

    fn delete(&self, path: &RelPath, recursive: bool) -> Result<(), Error> {
        self.remove(path, recursive)
    }
}

impl Browse for Drive {
    fn stat(&self, path: &RelPath) -> Result<Stat, Error> {
        self.reading(path, async |db, core, path| {
            let modified = match self.find(db, core, path, false).await? {
                Found::Core(stat) => return Ok(stat),
                Found::Own(Row { is_folder: false, size, version, modified_at }, _) => {
                    let (modified, revision) = (time(modified_at), version.cast_unsigned());
                    return Ok(Stat { kind: Kind::File, size, modified, revision });
                }
                Found::Own(row, _) => time(row.modified_at),
                Found::SharedFolder => UNIX_EPOCH,
            };
            // All folders share the revision of the drive, which spares each write a change to its folder.
            let own = db.drive_entry(self.author.org, "/").await?.map(|root| root.version);
            let marks = (own, core.below(path).map(|(path, _)| absolute(&path)).collect::<Vec<_>>());
            let revision = BuildHasherDefault::<DefaultHasher>::default().hash_one(marks);
            Ok(Stat { kind: Kind::Folder, size: 0, modified, revision })
        })
    }

    fn rename(&self, from: &RelPath, to: &RelPath) -> Result<(), Error> {
        self.move_to(from, to)
    }
}

/// The one spelling that a path has on a drive: `é` is one character, however it was typed.
pub fn normalized(path: &RelPath) -> Result<RelPath, Error> {
    let path = RelPath::trusted(path.as_str().nfc().collect());
    if path.as_str().len() > MAX_PATH_BYTES || path.names().any(|name| name.len() > MAX_NAME_BYTES) {
        return Err(too_long());
    }
    Ok(path)
}

/// As the store and the API have it.
pub fn absolute(path: &RelPath) -> String {
    format!("/{}", path.as_str())
}

fn relative(mut stored: String) -> RelPath {
    stored.remove(0);
    RelPath::trusted(stored)
}

fn kind(is_folder: bool) -> Kind {
    if is_folder { Kind::Folder } else { Kind::File }
}

fn time(stored: Timestamp) -> SystemTime {
    stored.try_into().unwrap_or(UNIX_EPOCH)
}

fn too_long() -> Error {
    Error::Io(Errno::NAMETOOLONG.into())
}

impl From<workstead_store::Error> for Error {
    fn from(error: workstead_store::Error) -> Self {
        let is_full = matches!(error, workstead_store::Error::Full);
        Self::Io(io::Error::new(
            if is_full { io::ErrorKind::StorageFull } else { io::ErrorKind::Other },
            error,
        ))
    }
}
