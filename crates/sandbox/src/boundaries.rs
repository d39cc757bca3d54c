//! The boundaries of one server: one for each folder in use.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use crate::boundary::{Boundary, Machine};
use crate::{Config, Diagnosis, Error, Executor, Finished, Spec, diagnosis, helper, lock};

/// The longest script: just under what Linux takes as one argument.
pub const MAX_SCRIPT_BYTES: usize = 128_000;

/// Locked while its boundary starts, so that one folder never gets two.
type Slot = Arc<tokio::sync::Mutex<Option<Arc<Boundary>>>>;

/// Dropping it ends every process in every boundary.
pub struct Boundaries {
    machine: Arc<Machine>,
    slots: Mutex<HashMap<PathBuf, Slot>>,
    obstacle: OnceLock<Option<String>>,
}

impl Boundaries {
    /// Does no I/O: a boundary starts at its first command.
    pub fn new(config: Config) -> Self {
        Self { machine: Arc::new(Machine::new(config)), slots: Mutex::default(), obstacle: OnceLock::new() }
    }

    /// Runs a Bash script in the folder's boundary. Dropping the future ends the script's whole tree.
    pub async fn run(
        &self,
        spec: &Spec,
        script: &str,
        timeout: Duration,
        on_output: &(dyn Fn(&[u8]) + Sync),
    ) -> Result<Finished, Error> {
        if script.len() > MAX_SCRIPT_BYTES || script.contains('\0') {
            return Err(Error::Refused(format!(
                "a command holds at most {MAX_SCRIPT_BYTES} bytes and no NUL. Write it to a file and run that."
            )));
        }
        // A boundary may end, idle or killed, just as it is asked. Nothing has run then.
        for _ in 0..2 {
            let boundary = self.boundary(spec).await?;
            match boundary.run(spec, script, timeout, on_output).await? {
                Some(finished) => return Ok(finished),
                None => boundary.stop().await,
            }
        }
        Err(io::Error::other("its helper ends before it takes a command").into())
    }

    /// Whether commands can run here, and if not, why and what to do. Cheap, and cached.
    pub fn availability(&self) -> Result<(), Error> {
        let find = || match self.machine.executor {
            Executor::Sandbox => helper::obstacle(&self.machine.helper),
            Executor::Host => None,
        };
        match self.obstacle.get_or_init(find) {
            Some(reason) => Err(diagnosis::unavailable(reason.clone(), &self.machine.helper)),
            None => Ok(()),
        }
    }

    /// Starts a boundary in a scratch folder and tries it out.
    pub async fn diagnose(&self) -> Diagnosis {
        diagnosis::diagnose(&self.machine).await
    }

    /// Whether a command or a background process is alive in the boundary of a [`Spec::folder`].
    pub fn has_processes(&self, folder: &Path) -> bool {
        // A slot is locked only while a command starts or its boundary ends.
        lock(&self.slots).get(folder).is_some_and(|slot| {
            slot.try_lock().map_or(true, |held| held.as_ref().is_some_and(|held| held.has_processes()))
        })
    }

    /// Ends the boundary of a [`Spec::folder`] and all its processes, so that the folder can be
    /// moved. A later command starts a new one.
    pub async fn end(&self, folder: &Path) {
        let Some(slot) = lock(&self.slots).get(folder).cloned() else { return };
        let mut current = slot.lock().await;
        if let Some(boundary) = current.take() {
            boundary.stop().await;
            boundary.finish().await;
        }
    }

    /// Ends every process in every boundary, and waits until they have gone.
    pub async fn shutdown(&self) {
        let slots = std::mem::take(&mut *lock(&self.slots));
        let mut stopping = tokio::task::JoinSet::new();
        for slot in slots.into_values() {
            stopping.spawn(async move {
                if let Some(boundary) = slot.lock().await.take() {
                    boundary.stop().await;
                }
            });
        }
        stopping.join_all().await;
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
        let started = Arc::new(Boundary::start(&self.machine, spec).await?);
        Ok(Arc::clone(current.insert(started)))
    }

    fn slot(&self, spec: &Spec) -> Slot {
        let mut slots = lock(&self.slots);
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
