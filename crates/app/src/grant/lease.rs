//! A run's file tools outlive the moment at which they were made, so they hold an extra folder only on lease.

use std::{
    io::Read,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::runtime::Handle;
use workstead_core::{
    grant::GrantKind,
    record::{Caller, Owner},
};
use workstead_files::{Change, Content, Entry, Error, Files, RelPath, Writable, Written};
use workstead_sandbox::GrantedFolder;
use workstead_store::Store;

use crate::App;

/// How long one look at the database vouches for a folder, which spares a search a query for each file. Taking a
/// grant away waits this out, and so holds in every process by the time it is answered.
pub(super) const TERM: Duration = Duration::from_millis(50);

/// Where the grants of one project or home are looked up.
#[derive(Clone)]
pub(crate) struct Ledger {
    store: Store,
    caller: Caller,
    owner: Owner,
}

impl App {
    pub(crate) fn ledger(&self, caller: &Caller, owner: Owner) -> Ledger {
        Ledger { store: self.store.clone(), caller: *caller, owner }
    }
}

impl Ledger {
    /// `files`, for as long as the folder stays granted.
    pub fn lease(&self, folder: &GrantedFolder, files: Arc<dyn Files>) -> Arc<dyn Files> {
        let (ledger, folder) = (self.clone(), folder.clone());
        let lease = Lease { ledger, folder, runtime: Handle::current(), renewed: Mutex::default() };
        Arc::new(Leased { files, lease: Arc::new(lease) })
    }

    async fn holds(&self, folder: &GrantedFolder) -> workstead_store::Result<bool> {
        let grants = self.store.read().await?.grants(&self.caller, self.owner).await?;
        let name = folder.path.to_string_lossy();
        let grant = grants.iter().find(|grant| grant.is(GrantKind::Folder, &name));
        Ok(grant.is_some_and(|grant| grant.is_writable || !folder.is_writable))
    }
}

struct Lease {
    ledger: Ledger,
    folder: GrantedFolder,
    runtime: Handle,
    renewed: Mutex<Option<Instant>>,
}

struct Leased {
    files: Arc<dyn Files>,
    lease: Arc<Lease>,
}

impl Leased {
    fn files(&self) -> Result<&dyn Files, Error> {
        let Lease { ledger, folder, runtime, renewed } = &*self.lease;
        let mut renewed = renewed.lock();
        if renewed.is_none_or(|renewed| renewed.elapsed() >= TERM) {
            let asked = Instant::now();
            if !runtime.block_on(ledger.holds(folder)).map_err(|error| Error::Declined(error.to_string()))? {
                return Err(Error::Declined("the person has withdrawn or reduced your access to it".into()));
            }
            *renewed = Some(asked);
        }
        Ok(&*self.files)
    }
}

impl Files for Leased {
    fn read(&self, path: &RelPath) -> Result<Content, Error> {
        self.files()?.read(path)
    }

    fn list(&self, path: &RelPath) -> Result<Vec<Entry>, Error> {
        self.files()?.list(path)
    }

    fn update(&self, path: &RelPath, change: Change<'_>) -> Result<(), Error> {
        self.files()?.update(path, change)
    }

    fn write_stream(&self, path: &RelPath, from: &mut dyn Read, executable: bool) -> Result<Written, Error> {
        self.files()?.write_stream(path, from, executable)
    }

    fn make_folder(&self, path: &RelPath) -> Result<(), Error> {
        self.files()?.make_folder(path)
    }

    fn writable_only(&self, paths: &Writable) -> Arc<dyn Files> {
        Arc::new(Self { files: self.files.writable_only(paths), lease: Arc::clone(&self.lease) })
    }

    fn delete(&self, path: &RelPath, recursive: bool) -> Result<(), Error> {
        self.files()?.delete(path, recursive)
    }
}
