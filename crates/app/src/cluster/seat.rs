//! A project's or a home's boundaries, jobs and terminals are processes of one worker: the one that has its seat.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};
use workstead_core::{errand::Errand, id::RunId, record::Owner};

use super::{LEASE, Worker};
use crate::{App, Result};

pub enum Seating {
    Here(Seat),
    At(Worker),
    /// The name of a dedicated worker that is not running.
    Awaits(String),
}

/// Keeps the seat with this worker, as a job or any other process in its boundaries does.
pub struct Seat(watch::Receiver<()>);

impl Seat {
    /// Returns if this worker was taken for dead, and another has the seat now.
    pub async fn lost(&mut self) {
        let _ = self.0.changed().await;
    }
}

#[derive(Default)]
pub(super) struct Seats {
    held: Mutex<HashMap<Owner, Held>>,
    /// Those whose boundaries are being ended, in which nothing may start. Each closes when that is done.
    clearing: Mutex<HashMap<Owner, watch::Receiver<()>>>,
}

struct Held {
    users: watch::Sender<()>,
    renewed_at: Instant,
    folders: BTreeSet<PathBuf>,
}

impl App {
    /// The live worker that has the seat. A pinned project's is its dedicated worker, also while it is idle.
    pub async fn seated_at(&self, owner: Owner) -> Result<Option<Worker>> {
        if !self.is_scaled_out() {
            return Ok(None);
        }
        let seated = self.store.read().await?.seated_worker(owner).await?;
        match (seated, self.pinned_to(owner).await?) {
            (Some(record), _) => self.opened(record).map(Some),
            (None, Some(name)) => {
                Ok(self.workers().await?.into_iter().rfind(|worker| worker.name.as_ref() == Some(&name)))
            }
            (None, None) => Ok(None),
        }
    }

    pub async fn take_seat(&self, owner: Owner) -> Result<Seating> {
        let seating = self.ask_for_seat(owner).await?;
        let clearing = self.cluster.seats.clearing.lock().get(&owner).cloned();
        if let Some(mut clearing) = clearing {
            let _ = clearing.changed().await;
        }
        Ok(seating)
    }

    async fn ask_for_seat(&self, owner: Owner) -> Result<Seating> {
        let held = &self.cluster.seats.held;
        if let Some(held) = held.lock().get(&owner).filter(|held| held.renewed_at.elapsed() < LEASE / 2) {
            return Ok(Seating::Here(Seat(held.users.subscribe())));
        }
        let (pin, renewed_at) = (self.pinned_to(owner).await?, Instant::now());
        if pin.as_deref() == self.worker_name()
            && self.store.write().await?.take_seat(owner, self.dispatch.process(), LEASE).await?
        {
            let new = || Held { users: watch::Sender::default(), renewed_at, folders: BTreeSet::new() };
            let mut held = held.lock();
            let held = held.entry(owner).and_modify(|held| held.renewed_at = renewed_at).or_insert_with(new);
            return Ok(Seating::Here(Seat(held.users.subscribe())));
        }
        let other = match self.seated_at(owner).await? {
            // A dedicated worker takes nothing else on.
            None if pin.is_none() => {
                let is_other =
                    |worker: &Worker| worker.name.is_none() && worker.id != self.dispatch.process();
                self.workers().await?.into_iter().find(is_other)
            }
            seated => seated.filter(|worker| worker.id != self.dispatch.process()),
        };
        Ok(other.map_or_else(|| Seating::Awaits(pin.unwrap_or_default()), Seating::At))
    }

    pub async fn owner_of_run(&self, run: RunId) -> Result<Option<Owner>> {
        Ok(self.store.read().await?.owner_of_run(run).await?)
    }

    pub async fn owner_of_errand(&self, errand: Errand) -> Result<Option<Owner>> {
        Ok(self.store.read().await?.owner_of_errand(errand).await?)
    }

    /// Says that a boundary is about to be used, which then goes with the seat.
    pub(crate) fn note_boundary(&self, owner: Owner, folder: &Path) {
        if let Some(held) = self.cluster.seats.held.lock().get_mut(&owner) {
            held.folders.insert(folder.into());
        }
    }

    /// Renews the seats that are in use, and clears those that have lapsed or been taken.
    pub(super) async fn keep_seats(&self) -> Result<()> {
        let Seats { held, clearing } = &self.cluster.seats;
        let is_used = |owner: Owner, held: &Held| {
            !held.users.is_closed()
                || self.jobs.remembers(owner)
                || held.folders.iter().any(|folder| self.boundaries.has_processes(folder))
        };
        let used: Vec<_> =
            held.lock().iter().filter(|(owner, held)| is_used(**owner, held)).map(|it| *it.0).collect();
        let asked_at = Instant::now();
        let kept = self.store.write().await?.renew_seats(&used, self.dispatch.process(), LEASE).await?;

        let is_over = |owner: &Owner, held: &mut Held| {
            if kept.contains(&owner.id()) {
                held.renewed_at = held.renewed_at.max(asked_at);
            }
            let is_taken = used.contains(owner) && held.renewed_at < asked_at;
            is_taken || held.renewed_at.elapsed() > LEASE && !is_used(*owner, held)
        };
        clearing.lock().retain(|_, clearing| clearing.has_changed().is_ok());
        for (owner, Held { folders, .. }) in held.lock().extract_if(is_over) {
            let (app, (done, awaited)) = (self.clone(), watch::channel(()));
            clearing.lock().insert(owner, awaited);
            // A process that is slow to end must not cost the worker its lease.
            tokio::spawn(async move {
                app.jobs.end(owner).await;
                for folder in folders {
                    app.boundaries.end(&folder).await;
                }
                drop(done);
            });
        }
        Ok(())
    }

    async fn pinned_to(&self, owner: Owner) -> Result<Option<String>> {
        match owner {
            Owner::Project(project) => Ok(self.store.read().await?.dedicated_worker(project).await?),
            Owner::Agent(_) => Ok(None),
        }
    }
}
