//! Files that take only what fits the quota.

use std::{
    io::{self, Read},
    sync::Arc,
};

use tokio::runtime::Handle;
use workstead_files::{Change, Content, Entry, Error, Files, RelPath, Scan, Writable, Written};
use workstead_sandbox::ENTRY_BYTES;

use super::gauge::{Gauge, Reservation};

impl Gauge {
    pub fn meter(&self, files: Arc<dyn Files>, old: OldVersions) -> Arc<dyn Files> {
        Arc::new(Metered { files, old, gauge: self.clone(), runtime: Handle::current() })
    }
}

/// What a tree does with the bytes that a change replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OldVersions {
    Dropped,
    Kept,
}

struct Metered {
    files: Arc<dyn Files>,
    old: OldVersions,
    gauge: Gauge,
    runtime: Handle,
}

impl Metered {
    fn reserve(&self, bytes: u64) -> Result<Reservation, Error> {
        self.runtime.block_on(self.gauge.reserve(bytes)).map_err(|error| Error::Declined(error.detail))
    }
}

impl Files for Metered {
    fn read(&self, path: &RelPath) -> Result<Content, Error> {
        self.files.read(path)
    }

    fn list(&self, path: &RelPath) -> Result<Vec<Entry>, Error> {
        self.files.list(path)
    }

    fn scan(&self, folder: &RelPath, reads: bool) -> Result<Option<Scan>, Error> {
        self.files.scan(folder, reads)
    }

    fn update(&self, path: &RelPath, change: Change<'_>) -> Result<(), Error> {
        let terms =
            self.runtime.block_on(self.gauge.terms()).map_err(|error| Error::Declined(error.detail))?;
        // Nothing can be waited for in the middle of an update, so one that seems not to fit is made again.
        let (mut room, mut lacking) = (None, None);
        let outcome = self.files.update(path, &mut |old| {
            let before = old.as_ref().filter(|_| self.old == OldVersions::Dropped).map(|old| old.size);
            let new = change(old)?;
            let after = new.len() as u64;
            let growth = before.map_or(after.max(ENTRY_BYTES), |before| after.saturating_sub(before));
            room = self.gauge.try_reserve(&terms, growth);
            lacking = room.is_none().then_some(growth);
            if room.is_some() { Ok(new) } else { Err(Error::Declined(String::new())) }
        });
        let Some(growth) = lacking else { return outcome };
        let _room = self.reserve(growth)?;
        self.files.update(path, change)
    }

    fn write_stream(&self, path: &RelPath, from: &mut dyn Read, executable: bool) -> Result<Written, Error> {
        let mut from = Paid { from, files: self, room: self.reserve(ENTRY_BYTES)? };
        self.files.write_stream(path, &mut from, executable)
    }

    fn make_folder(&self, path: &RelPath) -> Result<(), Error> {
        let _room = self.reserve(ENTRY_BYTES)?;
        self.files.make_folder(path)
    }

    fn writable_only(&self, paths: &Writable) -> Arc<dyn Files> {
        let Self { files, old, gauge, runtime } = self;
        Arc::new(Self {
            files: files.writable_only(paths),
            old: *old,
            gauge: gauge.clone(),
            runtime: runtime.clone(),
        })
    }

    fn delete(&self, path: &RelPath, recursive: bool) -> Result<(), Error> {
        self.files.delete(path, recursive)
    }
}

/// Fails once what it has given no longer fits.
struct Paid<'a> {
    from: &'a mut dyn Read,
    files: &'a Metered,
    room: Reservation,
}

impl Read for Paid<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.from.read(buffer)?;
        self.room.absorb(self.files.reserve(read as u64).map_err(io::Error::other)?);
        Ok(read)
    }
}
