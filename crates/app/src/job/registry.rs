//! The jobs and terminals of this process, by the project or home that they belong to.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use futures::future::join_all;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use workstead_core::{
    id::{CopyId, UserId},
    member::Role,
    record::{Caller, Owner},
};
use workstead_sandbox::Launch;

use super::entry::{Entry, Kind};
use crate::{
    App, Error, ErrorKind, Result, feed::Change, member, place::Place, private_copy::Site, vault::random,
};

/// Each is for one project or home.
const MAX_RUNNING_JOBS: usize = 32;
const MAX_ENDED_JOBS: usize = 16;
const MAX_TERMINALS: usize = 16;

#[derive(Default)]
pub(crate) struct Jobs(Mutex<HashMap<Owner, Roster>>);

struct Roster {
    last_id: u32,
    entries: BTreeMap<u32, Arc<Entry>>,
    job_places: Arc<Semaphore>,
    terminal_places: Arc<Semaphore>,
}

impl Roster {
    fn new() -> Self {
        Self {
            // Chats outlive the process. If ids began at 1, an old message would name somebody's new job.
            last_id: 100 + random().map_or(0, u32::from_le_bytes) % 800,
            entries: BTreeMap::new(),
            job_places: Arc::new(Semaphore::new(MAX_RUNNING_JOBS)),
            terminal_places: Arc::new(Semaphore::new(MAX_TERMINALS)),
        }
    }

    /// Forgets the terminals that have ended, and the jobs that ended longest ago.
    fn prune(&mut self) {
        self.entries.retain(|_, entry| entry.kind == Kind::Job || entry.ended_at().is_none());
        let mut ended: Vec<_> =
            self.entries.values().filter_map(|entry| Some((entry.ended_at()?, entry.id))).collect();
        ended.sort_unstable();
        for (_, id) in ended.iter().rev().skip(MAX_ENDED_JOBS) {
            self.entries.remove(id);
        }
    }
}

impl Jobs {
    fn with<T>(&self, work: impl FnOnce(&mut HashMap<Owner, Roster>) -> T) -> T {
        work(&mut self.0.lock())
    }

    fn change<T>(&self, owner: Owner, work: impl FnOnce(&mut Roster) -> T) -> T {
        self.with(|all| work(all.entry(owner).or_insert_with(Roster::new)))
    }

    fn all(&self, owner: Owner) -> Vec<Arc<Entry>> {
        self.with(|all| all.get(&owner).iter().flat_map(|roster| roster.entries.values()).cloned().collect())
    }

    /// The oldest first.
    pub(super) fn list(
        &self,
        &Site { owner, copy, .. }: &Site,
        kind: Kind,
    ) -> impl Iterator<Item = Arc<Entry>> + use<> {
        self.all(owner).into_iter().filter(move |entry| entry.kind == kind && entry.copy == copy)
    }

    pub(super) fn find(&self, site: &Site, kind: Kind, id: u32) -> Result<Arc<Entry>> {
        self.list(site, kind).find(|entry| entry.id == id).ok_or_else(|| match kind {
            Kind::Job => Error::not_found(format_args!(
                "job {id} here. Jobs end when Workstead stops, and only the last {MAX_ENDED_JOBS} that ended are kept"
            )),
            Kind::Terminal => Error::not_found(format_args!("terminal {id} here. Its shell may have ended")),
        })
    }

    /// Whether it has any, running or not.
    pub fn remembers(&self, owner: Owner) -> bool {
        self.with(|all| all.get(&owner).is_some_and(|roster| !roster.entries.is_empty()))
    }

    /// How many jobs and terminals are running.
    pub fn running(&self, owner: Owner) -> u64 {
        self.all(owner).iter().filter(|entry| entry.ended_at().is_none()).count() as u64
    }

    pub async fn end_started_by(&self, user: UserId) {
        let all: Vec<_> =
            self.with(|all| all.values().flat_map(|roster| roster.entries.values()).cloned().collect());
        join_all(all.iter().filter(|entry| entry.started_by == user).map(|entry| entry.stop())).await;
    }

    pub async fn end_on_copy(&self, owner: Owner, copy: CopyId) {
        join_all(self.all(owner).iter().filter(|entry| entry.copy == Some(copy)).map(|entry| entry.stop()))
            .await;
    }

    /// Stops and forgets those of a project or an agent. Call it once the deletion is committed.
    pub async fn end(&self, owner: Owner) {
        if let Some(roster) = self.with(|all| all.remove(&owner)) {
            join_all(roster.entries.values().map(|entry| entry.stop())).await;
        }
    }
}

impl App {
    /// Stops the jobs and terminals that someone started where they no longer take part.
    pub(crate) async fn stop_shut_out_jobs(&self, person: &Caller) -> Result<()> {
        let mut ending = Vec::new();
        for owner in self.jobs.with(|all| all.keys().copied().collect::<Vec<_>>()) {
            let mut theirs = self.jobs.all(owner);
            theirs.retain(|entry| entry.started_by == person.user);
            if !theirs.is_empty()
                && self.rights(&self.enter_holder(person, owner.id()).await?, owner).await.is_err()
            {
                ending.append(&mut theirs);
            }
        }
        join_all(ending.iter().map(|entry| entry.stop())).await;
        Ok(())
    }

    pub(crate) fn require_shell(&self) -> Result<()> {
        if !self.config.tools.code_execution {
            let detail =
                "The shell is off, because `tools.code_execution` is false in this server's settings.";
            return Err(Error::new(ErrorKind::Forbidden, "shell-off", detail));
        }
        Ok(())
    }

    pub(super) async fn launch(&self, caller: &Caller, place: &Place, launch: Launch) -> Result<Arc<Entry>> {
        self.require_shell()?;
        let (kind, command) = match &launch {
            Launch::Script(command) => (Kind::Job, command.clone()),
            Launch::Terminal(_) => (Kind::Terminal, String::new()),
        };
        let (caller, owner) = (*caller, place.owner);
        let room = self.jobs.change(owner, |roster| match kind {
            Kind::Job => Arc::clone(&roster.job_places).try_acquire_owned().map_err(|_| {
                format!("{MAX_RUNNING_JOBS} jobs are running here, which is the limit. Stop one.")
            }),
            Kind::Terminal => Arc::clone(&roster.terminal_places).try_acquire_owned().map_err(|_| {
                format!("{MAX_TERMINALS} terminals are open here, which is the limit. Close one.")
            }),
        });
        let room = room.map_err(|detail| Error::conflict("too-many", detail))?;
        let process =
            self.boundaries.start(&self.spec(&caller, place).await?, launch).await.map_err(refusal)?;

        let (entry, serving) = self.jobs.change(owner, |roster| {
            roster.last_id += 1;
            let (entry, serving) =
                Entry::new(roster.last_id, kind, caller.user, place.site().copy, command, process);
            roster.entries.insert(entry.id, Arc::clone(&entry));
            (entry, serving)
        });
        let (app, served) = (self.clone(), Arc::clone(&entry));
        tokio::spawn(async move {
            let end = serving.await;
            // Under the lock, so that whoever sees the end also finds the room free and the list in order.
            app.jobs.with(|all| {
                drop(room);
                served.finish(end);
                all.get_mut(&owner).map(Roster::prune)
            });
            app.live.announce(&caller, Change::Jobs { owner });
        });
        self.live.announce(&caller, Change::Jobs { owner });

        // A deletion or a removal that was committed meanwhile did not see it.
        let still_may = async {
            member::require(&self.enter_holder(&caller, owner.id()).await?, Role::Member)?;
            self.rights(&caller, owner).await
        };
        if let Err(error) = still_may.await {
            entry.stop().await;
            return Err(error);
        }
        Ok(entry)
    }
}

fn refusal(error: workstead_sandbox::Error) -> Error {
    use workstead_sandbox::Error::{Refused, Unavailable};
    match error {
        Unavailable { .. } => Error::new(ErrorKind::Forbidden, "shell-off", error),
        Refused(_) => Error::invalid("invalid", error),
        _ => Error::conflict("boundary", error),
    }
}
