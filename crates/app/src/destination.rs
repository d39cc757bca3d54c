//! Which process answers a request, when the install is scaled out.

use workstead_core::record::{Caller, Owner};

use crate::{
    App, Error, ErrorKind, Result,
    cluster::{Seat, Seating, Worker},
    live::POLL,
    project::out_of_reach,
};

/// What a request names.
pub enum About {
    /// A project by its id, slug or name, or anything in a project or a home by its id.
    Key(String),
    /// An agent by its id or slug.
    Agent(String),
    /// A dedicated worker by its name.
    Worker(String),
    Nothing,
}

/// What it takes to answer a request. Each asks for more than the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Seeing the folder, which every process does unless the project is pinned.
    Folder,
    /// Knowing what runs in the folder, which only the worker that has the seat does.
    Seat,
    /// The same worker each time, as long as there is any.
    Worker,
    /// Starting a program, which a server never does.
    Program,
}

pub enum Destination {
    /// Keep the seat until the request is answered.
    Here(Option<Seat>),
    /// The first of these that can be reached. There is at least one.
    At(Vec<Worker>),
}

impl App {
    /// What the caller cannot see is in no project or home, so whoever answers will not find it either.
    pub async fn destination(&self, caller: &Caller, about: About, need: Need) -> Result<Destination> {
        let owner = match about {
            About::Key(key) => self.owner_by(caller, &key).await?,
            About::Agent(key) => known(self.agent(caller, &key).await)?.map(|it| Owner::Agent(it.id)),
            About::Worker(name) if caller.owns_install && !self.is_worker() => {
                return self.at_dedicated(&name, need).await;
            }
            About::Worker(_) | About::Nothing => None,
        };
        self.destination_for(owner, need).await
    }

    /// Ends once a worker is taken for dead, after which nobody should wait for it.
    pub fn worker_lost(&self, worker: &Worker) -> impl Future<Output = ()> + use<> {
        let (app, id) = (self.clone(), worker.id);
        async move {
            loop {
                tokio::time::sleep(POLL).await;
                if app.workers().await.is_ok_and(|live| live.iter().all(|worker| worker.id != id)) {
                    return;
                }
            }
        }
    }

    pub(crate) async fn destination_for(&self, owner: Option<Owner>, need: Need) -> Result<Destination> {
        let dedicated = match owner.and_then(Owner::project) {
            Some(project) => self.store.read().await?.dedicated_worker(project).await?,
            None => None,
        };
        match (owner, dedicated) {
            (_, None) if need == Need::Folder => Ok(Destination::Here(None)),
            (None, _) if self.is_worker() => Ok(Destination::Here(None)),
            (Some(owner), _) if self.is_worker() => match self.take_seat(owner).await? {
                Seating::Here(seat) => Ok(Destination::Here(Some(seat))),
                Seating::At(worker) => Ok(Destination::At(vec![worker])),
                Seating::Awaits(name) if name.is_empty() => Err(no_worker()),
                Seating::Awaits(name) => Err(out_of_reach(&name)),
            },
            (_, Some(name)) => self.at_dedicated(&name, need).await,
            (Some(owner), None) => match self.seated_at(owner).await? {
                Some(worker) => Ok(Destination::At(vec![worker])),
                None => self.at_shared(owner.id().as_u64_pair().1, need).await,
            },
            (None, None) => self.at_shared(0, need).await,
        }
    }

    async fn owner_by(&self, caller: &Caller, key: &str) -> Result<Option<Owner>> {
        if let Ok(id) = key.parse()
            && let Some(owner) = self.store.read().await?.owner_holding(caller, id).await?
        {
            return Ok(Some(owner));
        }
        Ok(known(self.project_record(caller, key).await)?.map(|project| Owner::Project(project.id)))
    }

    async fn at_dedicated(&self, name: &str, need: Need) -> Result<Destination> {
        let mut workers = self.workers().await?;
        workers.retain(|worker| worker.name.as_deref() == Some(name));
        // One that has just been replaced may still count as live.
        workers.reverse();
        among(workers, need).ok_or_else(|| out_of_reach(name))
    }

    /// Every server picks the same one for the same `lot`, and the oldest for 0.
    async fn at_shared(&self, lot: u64, need: Need) -> Result<Destination> {
        if need == Need::Seat {
            return Ok(Destination::Here(None));
        }
        let mut workers = self.workers().await?;
        workers.retain(|worker| worker.name.is_none());
        let first = lot.checked_rem(workers.len() as u64).and_then(|first| first.try_into().ok());
        workers.rotate_left(first.unwrap_or_default());
        among(workers, need).ok_or_else(no_worker)
    }
}

fn no_worker() -> Error {
    let detail =
        "This needs a worker, and none is free for it. Start one with `workstead worker`, or try again.";
    Error::new(ErrorKind::Unavailable, "no-worker", detail)
}

fn among(workers: Vec<Worker>, need: Need) -> Option<Destination> {
    if workers.is_empty() {
        (need != Need::Program).then_some(Destination::Here(None))
    } else {
        Some(Destination::At(workers))
    }
}

fn known<T>(found: Result<T>) -> Result<Option<T>> {
    match found {
        Err(error) if error.kind == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
