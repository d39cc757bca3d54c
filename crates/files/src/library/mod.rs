//! A project's Library: versions in the database, and their bytes in files that never change.

mod edit;
mod shown;
mod undo;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use parking_lot::{Mutex, MutexGuard};
use tokio::runtime::Handle;
use workstead_core::id::{ProjectId, RunId};
use workstead_core::library::{Standpoint, Stored, Version, View};
use workstead_core::record::Caller;
use workstead_store::Store;

pub use self::shown::Shown;
pub use self::undo::LibraryChanges;
use crate::checkpoint::Journal;
use crate::drive::normalized;
use crate::{Browse, Change, Content, Entry, Error, Files, Kind, RelPath, Stat, Writable, Written};

pub const PREFIX: &str = "library:";
const MAX_FILE_BYTES: u64 = 100 << 20;

/// One Library, as one person or one run uses it. It does no I/O until it is asked something. Its methods block,
/// so they must not be called on a thread that runs async tasks.
#[derive(Clone)]
pub struct Library {
    store: Store,
    runtime: Handle,
    caller: Caller,
    project: ProjectId,
    /// Made by the first save.
    contents: PathBuf,
    from: Standpoint,
    run: Option<RunId>,
    journal: Option<Journal>,
    writable: Option<Writable>,
    on_change: Arc<dyn Fn() + Send + Sync>,
    view: Arc<Mutex<View>>,
}

impl Library {
    /// It needs a Tokio runtime.
    pub fn new(
        store: Store,
        caller: &Caller,
        project: ProjectId,
        contents: PathBuf,
        from: Standpoint,
    ) -> Self {
        Self {
            store,
            runtime: Handle::current(),
            caller: *caller,
            project,
            contents,
            from,
            run: None,
            journal: None,
            writable: None,
            on_change: Arc::new(|| ()),
            view: Arc::new(Mutex::new(View::new(from))),
        }
    }

    /// Enters its changes as a run's, and adds them to [`Journal::take_count`].
    #[must_use]
    pub fn recording(self, run: RunId, journal: &Journal) -> Self {
        Self { run: Some(run), journal: Some(journal.clone()), ..self }
    }

    /// Calls `on_change` after each change that it makes.
    #[must_use]
    pub fn telling(self, on_change: impl Fn() + Send + Sync + 'static) -> Self {
        Self { on_change: Arc::new(on_change), ..self }
    }

    pub fn project(&self) -> ProjectId {
        self.project
    }

    /// Every file, by its path.
    pub fn all(&self) -> Result<BTreeMap<String, Version>, Error> {
        Ok(self.view()?.below("").map(|(path, version)| (path.into(), version.clone())).collect())
    }

    /// The bytes that a version wrote.
    pub fn content(&self, version: &Version) -> Result<Content, Error> {
        let stored = version.content.ok_or(Error::NotFound)?;
        let modified = version.at.try_into().unwrap_or(UNIX_EPOCH);
        Ok(Content { size: stored.size, executable: false, modified, reader: Box::new(self.open(stored)?) })
    }

    fn open(&self, stored: Stored) -> std::io::Result<File> {
        File::open(self.path_of(stored))
    }

    fn path_of(&self, stored: Stored) -> PathBuf {
        self.contents.join(stored.id.to_string())
    }

    /// As the Library is now.
    fn view(&self) -> Result<MutexGuard<'_, View>, Error> {
        let mut view = self.view.lock();
        for version in self.since(view.last())? {
            view.apply(version);
        }
        Ok(view)
    }

    fn since(&self, number: i64) -> Result<Vec<Version>, Error> {
        let reading =
            async { self.store.read().await?.library_since(self.project, self.from.task, number).await };
        Ok(self.runtime.block_on(reading)?)
    }
}

/// `None` for a path that a file could be made at.
fn find<'a>(view: &'a View, path: &RelPath) -> Result<Option<&'a Version>, Error> {
    match view.file(path.as_str()) {
        None if view.has_folder(path.as_str()) => Err(Error::IsFolder),
        None if view.is_blocked(path.as_str()) => Err(Error::NotFolder),
        found => Ok(found),
    }
}

impl Files for Library {
    fn read(&self, path: &RelPath) -> Result<Content, Error> {
        self.content(find(&*self.view()?, &normalized(path)?)?.ok_or(Error::NotFound)?)
    }

    fn list(&self, path: &RelPath) -> Result<Vec<Entry>, Error> {
        let (view, folder) = (self.view()?, normalized(path)?);
        match find(&view, &folder) {
            Err(Error::IsFolder) => {}
            found => return Err(found?.map_or(Error::NotFound, |_| Error::NotFolder)),
        }
        let start = if folder.is_root() { 0 } else { folder.as_str().len() + 1 };
        let names = view.below(folder.as_str()).map(|(path, _)| match path[start..].split_once('/') {
            Some((name, _)) => (name, Kind::Folder),
            None => (&path[start..], Kind::File),
        });
        let names: BTreeMap<_, _> = names.collect();
        Ok(names.into_iter().map(|(name, kind)| Entry { name: name.into(), kind }).collect())
    }

    fn update(&self, path: &RelPath, change: Change<'_>) -> Result<(), Error> {
        self.replace(path, change)
    }

    fn write_stream(&self, path: &RelPath, from: &mut dyn std::io::Read, _: bool) -> Result<Written, Error> {
        self.overwrite(path, from)
    }

    /// A folder comes with its first file, so this only sees that one could.
    fn make_folder(&self, path: &RelPath) -> Result<(), Error> {
        match find(&*self.view()?, &normalized(path)?) {
            Err(Error::IsFolder) => Ok(()),
            found => found?.map_or(Ok(()), |_| Err(Error::NotFolder)),
        }
    }

    fn writable_only(&self, paths: &Writable) -> Arc<dyn Files> {
        Arc::new(Self { writable: Some(paths.clone()), ..self.clone() })
    }

    fn delete(&self, path: &RelPath, recursive: bool) -> Result<(), Error> {
        self.remove(path, recursive)
    }
}

impl Browse for Library {
    fn stat(&self, path: &RelPath) -> Result<Stat, Error> {
        let view = self.view()?;
        match find(&view, &normalized(path)?) {
            Err(Error::IsFolder) => Ok(Stat {
                kind: Kind::Folder,
                size: 0,
                modified: UNIX_EPOCH,
                revision: view.last().cast_unsigned(),
            }),
            found => found?.ok_or(Error::NotFound).map(|version| Stat {
                kind: Kind::File,
                size: version.content.map_or(0, |stored| stored.size),
                modified: version.at.try_into().unwrap_or(UNIX_EPOCH),
                revision: version.number.cast_unsigned(),
            }),
        }
    }

    fn rename(&self, from: &RelPath, to: &RelPath) -> Result<(), Error> {
        self.move_to(from, to)
    }
}
