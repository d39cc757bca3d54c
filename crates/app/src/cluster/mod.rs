//! An install of several servers and workers: who is there, which worker has a folder, and what they tell each other.

mod order;
mod relay;
mod seat;

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use parking_lot::Mutex;
use secrecy::SecretString;
use workstead_core::id::ProcessId;
use workstead_store::WorkerRecord;

pub use self::seat::{Seat, Seating};
pub(crate) use self::{order::Order, relay::Signal};
use crate::{App, Error, ErrorKind, Result};

/// A worker that is not heard of for this long is taken for dead.
pub const LEASE: Duration = Duration::from_secs(10);

pub enum ClusterRole {
    /// The command line too.
    Server,
    /// One with a name is dedicated to the projects that are pinned to it.
    Worker { name: Option<String> },
}

#[derive(Clone)]
pub struct Worker {
    pub id: ProcessId,
    pub name: Option<String>,
    /// Where servers reach it, as `http://host:port`.
    pub address: String,
    /// Its local token.
    pub token: SecretString,
}

/// What this process knows of the others.
#[derive(Default)]
pub(crate) struct Cluster {
    seats: seat::Seats,
    orders: order::Orders,
    /// The live workers' tokens, each opened once.
    tokens: Mutex<HashMap<ProcessId, SecretString>>,
    is_leaving: AtomicBool,
}

impl App {
    pub fn is_scaled_out(&self) -> bool {
        self.config.cluster.is_some()
    }

    pub fn is_worker(&self) -> bool {
        matches!(self.config.cluster, Some(ClusterRole::Worker { .. }))
    }

    pub fn worker_name(&self) -> Option<&str> {
        match &self.config.cluster {
            Some(ClusterRole::Worker { name }) => name.as_deref(),
            _ => None,
        }
    }

    /// The live ones, oldest first.
    pub async fn workers(&self) -> Result<Vec<Worker>> {
        if !self.is_scaled_out() {
            return Ok(Vec::new());
        }
        let records = self.store.read().await?.workers().await?;
        self.cluster.tokens.lock().retain(|id, _| records.iter().any(|record| record.id == *id));
        records.into_iter().map(|record| self.opened(record)).collect()
    }

    /// A worker's heartbeat, due several times in each [`LEASE`]. It fails if its data folder is not the others'.
    pub async fn report_in(&self, address: &str, token: &SecretString) -> Result<()> {
        self.workers().await?;
        let id = self.dispatch.process();
        let (name, sealed_token) =
            (self.worker_name().map(Into::into), self.vault.seal(token, &purpose(id))?);
        let record = WorkerRecord { id, name, address: address.into(), sealed_token };
        self.store.write().await?.put_worker(&record, LEASE).await?;
        self.keep_seats().await
    }

    /// For a worker that has ended, so that others need not wait out its lease.
    pub async fn retire_worker(&self, id: ProcessId) -> Result<()> {
        Ok(self.store.write().await?.retire_worker(id).await?)
    }

    pub async fn check_ready(&self) -> Result<()> {
        if self.is_draining() {
            return Err(Error::new(ErrorKind::Unavailable, "draining", "This process is stopping."));
        }
        if self.is_worker() && !self.workers().await?.iter().any(|it| it.id == self.dispatch.process()) {
            return Err(Error::new(ErrorKind::Unavailable, "not-ready", "This worker has not reported in."));
        }
        Ok(self.store.read().await?.ping().await?)
    }

    /// From now on it is not ready, though it serves as before until [`Self::drain`].
    pub fn give_notice(&self) {
        self.cluster.is_leaving.store(true, Ordering::Relaxed);
    }

    pub fn is_draining(&self) -> bool {
        self.cluster.is_leaving.load(Ordering::Relaxed) || self.live.is_closed()
    }

    fn opened(&self, WorkerRecord { id, name, address, sealed_token }: WorkerRecord) -> Result<Worker> {
        let detail = "A worker of this database has another secret.key. All must mount the same data folder.";
        let token = match self.cluster.tokens.lock().entry(id) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(unknown) => {
                let token = self.vault.open(&sealed_token, &purpose(id));
                unknown.insert(token.ok_or_else(|| Error::internal(detail))?).clone()
            }
        };
        Ok(Worker { id, name, address, token })
    }
}

fn purpose(worker: ProcessId) -> String {
    format!("worker {worker}")
}
