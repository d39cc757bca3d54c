//! The boundaries of one server: one for each folder in use.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::net::TcpStream;

use crate::boundary::{Boundary, Side};
use crate::machine::Machine;
use crate::overseer::Overseer;
use crate::proxy::Place;
use crate::{
    Config, Diagnosis, Error, Executor, Finished, Gate, Launch, Piped, Process, Refusal, Spec, command,
    diagnosis, helper, loopback, process, tenant,
};

/// The longest script: just under what Linux takes as one argument.
pub const MAX_SCRIPT_BYTES: usize = 128_000;

/// Locked while its boundary starts, so that one folder never gets two.
type Slot = Arc<tokio::sync::Mutex<Option<Arc<Boundary>>>>;

/// Boundaries that are found by a folder whose slot they do not have.
#[derive(Default)]
struct Apart(Mutex<Vec<(PathBuf, Weak<Boundary>)>>);

impl Apart {
    fn add<'a>(&self, folders: impl IntoIterator<Item = &'a PathBuf>, boundary: &Arc<Boundary>) {
        let mut all = self.0.lock();
        all.retain(|(_, boundary)| boundary.strong_count() > 0);
        all.extend(folders.into_iter().map(|folder| (folder.clone(), Arc::downgrade(boundary))));
    }

    /// Those in one folder, or all.
    fn find(&self, folder: Option<&Path>) -> Vec<Arc<Boundary>> {
        let all = self.0.lock();
        let wanted = all.iter().filter(|(its, _)| folder.is_none_or(|folder| folder == its));
        wanted.filter_map(|(_, one)| one.upgrade()).collect()
    }
}

/// Dropping it ends every process in every boundary.
pub struct Boundaries {
    machine: Arc<Machine>,
    slots: Mutex<HashMap<PathBuf, Slot>>,
    /// Those of the commands that run with no fence.
    outside: Apart,
    piped: Apart,
    /// Those of private copies, by their originals.
    copies: Apart,
    obstacle: OnceLock<Option<String>>,
}

impl Boundaries {
    /// Does no I/O: a boundary starts at its first command.
    pub fn new(config: Config) -> Self {
        Self {
            machine: Arc::new(Machine::new(config)),
            slots: Mutex::default(),
            outside: Apart::default(),
            piped: Apart::default(),
            copies: Apart::default(),
            obstacle: OnceLock::new(),
        }
    }

    /// Runs a Bash script in the folder's boundary. Dropping the future ends the script's whole tree.
    pub async fn run(
        &self,
        spec: &Spec,
        script: &str,
        timeout: Duration,
        on_output: &(dyn Fn(&[u8]) + Sync),
    ) -> Result<Finished, Error> {
        check(script)?;
        self.inside(spec, |boundary| async move {
            command::run(&boundary, spec, script, timeout, on_output).await
        })
        .await
    }

    /// Starts a job or a terminal in the folder's boundary, which then lasts at least as long.
    pub async fn start(&self, spec: &Spec, launch: Launch) -> Result<Process, Error> {
        if let Launch::Script(script) = &launch {
            check(script)?;
        }
        let launch = &launch;
        self.inside(spec, |boundary| async move { process::start(&boundary, spec, launch).await }).await
    }

    /// Starts a Bash script in a boundary that nothing else joins, not even in the same folder.
    pub async fn start_piped(&self, spec: &Spec, script: &str) -> Result<Piped, Error> {
        check(script)?;
        self.discreetly(spec, async {
            let boundary = self.overseen(spec).await?;
            self.piped.add([&spec.folder], &boundary);
            process::start_piped(boundary, spec, script).await?.ok_or_else(took_nothing)
        })
        .await
    }

    /// Runs a Bash script in the working folder with no fence, as the account that the server runs
    /// as. Nothing that it starts outlives it.
    pub async fn run_outside(
        &self,
        spec: &Spec,
        script: &str,
        timeout: Duration,
        on_output: &(dyn Fn(&[u8]) + Sync),
    ) -> Result<Finished, Error> {
        check(script)?;
        if spec.tenant.is_some() {
            return Err(tenant::no_shell());
        }
        let boundary = Arc::new(Boundary::start(&self.machine, spec, Side::Outside).await?);
        self.outside.add(spec.original.iter().chain([&spec.folder]), &boundary);
        let finished = command::run(&boundary, spec, script, timeout, on_output).await;
        boundary.stop().await;
        finished?.ok_or_else(took_nothing)
    }

    /// Connects to what listens on the loopback of a [`Spec::folder`]'s boundary, and to nothing else.
    pub async fn dial(&self, folder: &Path, port: u16) -> io::Result<TcpStream> {
        let absent = || io::Error::new(io::ErrorKind::ConnectionRefused, "nothing runs in the boundary");
        let boundary = self.running(folder).await.ok_or_else(absent)?;
        loopback::dial(&boundary, port).await
    }

    /// The ports that [`Self::dial`] reaches, in order.
    pub async fn ports(&self, folder: &Path) -> Vec<u16> {
        let Some(boundary) = self.running(folder).await else { return Vec::new() };
        loopback::ports(&boundary).await.unwrap_or_default()
    }

    /// Names a port of Workstead's own, which is never reached on this machine, whatever is listed.
    pub fn forbid_port(&self, port: u16) {
        self.machine.router.forbid_port(port);
    }

    /// Where the server itself may connect for an agent: a host's public addresses, and those that
    /// a person has listed. The caller must not look the name up again.
    pub async fn public_addresses(
        &self,
        gate: &dyn Gate,
        host: &str,
        port: u16,
    ) -> Result<Vec<SocketAddr>, Refusal> {
        self.machine.router.addresses(gate, host, port, Place::Internet).await
    }

    /// Whether commands can run here, and if not, why and what to do. Cheap, and cached.
    pub fn availability(&self) -> Result<(), Error> {
        let helper = &self.machine.helper;
        match self.machine.executor {
            Executor::Sandbox => match self.obstacle.get_or_init(|| helper::obstacle(helper)) {
                Some(reason) => Err(diagnosis::unavailable(reason.clone(), helper)),
                None => Ok(()),
            },
            Executor::Container => self.machine.engine().map(drop),
            Executor::Host => Ok(()),
        }
    }

    /// [`Self::availability`] for a [`Spec`] with a tenant, who gets no shell without a fence.
    pub fn availability_to_tenants(&self) -> Result<(), Error> {
        let is_fenced = self.machine.executor != Executor::Host && self.availability().is_ok();
        if is_fenced { Ok(()) } else { Err(tenant::no_shell()) }
    }

    /// Whether a copy is meant to go by its [`Spec::original`]. A reduced boundary says itself that it cannot.
    pub fn can_move_folders(&self) -> bool {
        cfg!(target_os = "linux") && self.machine.executor != Executor::Host
    }

    /// Starts a boundary in a scratch folder and tries it out.
    pub async fn diagnose(&self) -> Diagnosis {
        diagnosis::diagnose(&self.machine).await
    }

    /// Whether a command or a background process is alive in the boundary of a [`Spec::folder`].
    pub fn has_processes(&self, folder: &Path) -> bool {
        // A slot is locked only while a command starts or its boundary ends.
        !self.outside.find(Some(folder)).is_empty()
            || self.slots.lock().get(folder).is_some_and(|slot| {
                slot.try_lock().map_or(true, |held| held.as_ref().is_some_and(|held| held.has_processes()))
            })
    }

    /// Ends the boundary of a [`Spec::folder`], those of its copies and all their processes, so that the folder can be
    /// moved. A later command starts a new one.
    pub async fn end(&self, folder: &Path) {
        for boundary in self.apart(Some(folder)) {
            boundary.stop().await;
        }
        let Some(slot) = self.slots.lock().get(folder).cloned() else { return };
        let mut current = slot.lock().await;
        if let Some(boundary) = current.take() {
            boundary.stop().await;
            boundary.finish().await;
        }
    }

    /// Ends every process in every boundary, and waits until they have gone.
    pub async fn shutdown(&self) {
        let slots = std::mem::take(&mut *self.slots.lock());
        let mut stopping = tokio::task::JoinSet::new();
        for slot in slots.into_values() {
            stopping.spawn(async move {
                if let Some(boundary) = slot.lock().await.take() {
                    boundary.stop().await;
                }
            });
        }
        for boundary in self.apart(None) {
            stopping.spawn(async move { boundary.stop().await });
        }
        stopping.join_all().await;
    }

    /// Hands work to the folder's boundary. That may end, idle or killed, just as it is asked: nothing
    /// has run then, and `attempt` gives `None`.
    async fn inside<T, F>(&self, spec: &Spec, attempt: impl Fn(Arc<Boundary>) -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<Option<T>, Error>>,
    {
        let attempts = async {
            for _ in 0..2 {
                let boundary = self.boundary(spec).await?;
                match attempt(Arc::clone(&boundary)).await? {
                    Some(done) => return Ok(done),
                    None => boundary.stop().await,
                }
            }
            Err(took_nothing())
        };
        self.discreetly(spec, attempts).await
    }

    /// A tenant's work needs a fence, and its errors name nothing of the machine's.
    async fn discreetly<T>(
        &self,
        spec: &Spec,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        if spec.tenant.is_none() {
            return work.await;
        }
        self.availability_to_tenants()?;
        work.await.map_err(tenant::discreet)
    }

    fn apart(&self, folder: Option<&Path>) -> Vec<Arc<Boundary>> {
        [self.outside.find(folder), self.piped.find(folder), self.copies.find(folder)].concat()
    }

    async fn running(&self, folder: &Path) -> Option<Arc<Boundary>> {
        let slot = self.slots.lock().get(folder).cloned()?;
        slot.lock().await.clone().filter(|boundary| boundary.is_alive())
    }

    async fn boundary(&self, spec: &Spec) -> Result<Arc<Boundary>, Error> {
        let slot = self.slot(spec);
        let mut current = slot.lock().await;
        if let Some(boundary) = &*current {
            if boundary.serves(spec) {
                return Ok(Arc::clone(boundary));
            }
            boundary.stop().await;
        }
        Ok(Arc::clone(current.insert(self.overseen(spec).await?)))
    }

    async fn overseen(&self, spec: &Spec) -> Result<Arc<Boundary>, Error> {
        let started = Arc::new(Boundary::start(&self.machine, spec, Side::Inside).await?);
        self.copies.add(&spec.original, &started);
        started.while_alive(Overseer::watch(&started, Arc::clone(&self.machine.census)));
        Ok(started)
    }

    fn slot(&self, spec: &Spec) -> Slot {
        let mut slots = self.slots.lock();
        if let Some(slot) = slots.get(&spec.folder) {
            return Arc::clone(slot);
        }
        slots.retain(|_, slot| {
            let is_alive =
                || slot.try_lock().is_ok_and(|held| held.as_ref().is_some_and(|held| held.is_alive()));
            Arc::strong_count(slot) > 1 || is_alive()
        });
        Arc::clone(slots.entry(spec.folder.clone()).or_default())
    }
}

fn check(script: &str) -> Result<(), Error> {
    if script.len() > MAX_SCRIPT_BYTES || script.contains('\0') {
        return Err(Error::Refused(format!(
            "a command holds at most {MAX_SCRIPT_BYTES} bytes and no NUL. Write it to a file and run that."
        )));
    }
    Ok(())
}

fn took_nothing() -> Error {
    io::Error::other("its helper ends before it takes a command").into()
}
