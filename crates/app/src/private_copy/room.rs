//! Holds work on a copy to the quota while it goes on, as its size is not known before.

use std::io;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use workstead_core::record::Caller;

use crate::{App, Error, quota::Gauge};

pub(super) struct Room {
    gauge: Option<Gauge>,
    runtime: Handle,
    refusal: Mutex<Option<Error>>,
}

impl Room {
    pub fn new(app: &App, caller: &Caller) -> Self {
        Self { gauge: app.gauge(caller), runtime: Handle::current(), refusal: Mutex::default() }
    }

    /// For any thread that may block.
    pub fn take(&self, bytes: u64) -> io::Result<()> {
        let Some(gauge) = &self.gauge else { return Ok(()) };
        let _runtime = self.runtime.enter();
        gauge.reserve_blocking(bytes).map(drop).map_err(|refusal| {
            *self.refusal.lock() = Some(refusal);
            io::ErrorKind::QuotaExceeded.into()
        })
    }

    /// Why the work failed, if it was the quota.
    pub fn refusal(&self) -> Option<Error> {
        self.refusal.lock().take()
    }

    pub fn explain(&self, what: &str, error: impl Into<workstead_files::Error>) -> Error {
        self.refusal().unwrap_or_else(|| match error.into() {
            workstead_files::Error::Io(error) if error.kind() == io::ErrorKind::StorageFull => error.into(),
            error => Error::conflict("copy-failed", format_args!("{what}: {error}.")),
        })
    }
}
