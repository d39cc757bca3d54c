//! Advances runs as tasks of this process.

use std::{
    collections::HashSet,
    sync::{
        Arc, Once,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use workstead_app::{App, Dispatch};
use workstead_core::{
    errand::Errand,
    id::{ProcessId, RunId},
    run::RunRecord,
};

use crate::{TIDY_EVERY, errands::Errands, memory, presence::Presence, repeat};

const RECOVER_EVERY: Duration = Duration::from_secs(3);

type Advancing = Arc<Mutex<HashSet<RunId>>>;

pub(crate) struct InProcess {
    presence: Arc<Presence>,
    advancing: Advancing,
    errands: Errands,
    is_watching: AtomicBool,
    tasks: TaskTracker,
    stopping: CancellationToken,
    stall: watch::Sender<String>,
    selecting: Once,
    selection_due: Notify,
}

impl InProcess {
    pub fn new(presence: Presence) -> Arc<Self> {
        Arc::new(Self {
            presence: presence.into(),
            advancing: Advancing::default(),
            errands: Errands::default(),
            is_watching: AtomicBool::new(false),
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
            stall: watch::Sender::default(),
            selecting: Once::new(),
            selection_due: Notify::new(),
        })
    }

    /// A server's duties: takes up runs that nobody advances, from now on, and keeps the install tidy.
    pub fn keep_watch(self: &Arc<Self>, app: &App) {
        self.is_watching.store(true, Ordering::Relaxed);
        self.selecting.call_once(|| {
            let (engine, app) = (Arc::clone(self), app.clone());
            self.spawn(
                async move { memory::keep_selecting(&app, &engine.presence, &engine.selection_due).await },
            );
        });
        self.repeat(app, RECOVER_EVERY, |engine, app| async move {
            for run in app.active_runs().await? {
                engine.dispatch(&app, run);
            }
            for errand in app.open_errands().await? {
                if !engine.errands.has(errand) {
                    engine.send(&app, errand);
                }
            }
            Ok(())
        });
        self.repeat(app, TIDY_EVERY, |engine, app| async move {
            engine.presence.forget_the_dead()?;
            Ok(app.tidy().await?)
        });
    }

    /// The reason, once a run could be neither advanced nor ended. Only [`Self::keep_watch`] tries such a run again.
    pub async fn stalled(&self) -> String {
        let mut stall = self.stall.subscribe();
        stall.wait_for(|reason| !reason.is_empty()).await.map(|reason| reason.clone()).unwrap_or_default()
    }

    /// Lets go of every run. They stay as they are in the log, and the next server goes on with them.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    fn repeat<F>(self: &Arc<Self>, app: &App, pause: Duration, job: fn(Arc<Self>, App) -> F)
    where
        F: Future<Output = anyhow::Result<()>> + Send + 'static,
    {
        let (engine, app) = (Arc::clone(self), app.clone());
        self.spawn(repeat(pause, move || job(Arc::clone(&engine), app.clone())));
    }

    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        // Boxed, or each wrapper would keep room for a copy of it.
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(Box::pin(work)));
    }
}

impl Dispatch for InProcess {
    fn process(&self) -> ProcessId {
        self.presence.id
    }

    fn has_died(&self, process: ProcessId) -> bool {
        self.presence.is_dead(process)
    }

    fn dispatch(&self, app: &App, run: RunRecord) -> bool {
        let is_ours_to_take = run.owner == self.presence.id || self.presence.is_dead(run.owner);
        if !is_ours_to_take || !self.advancing.lock().insert(run.id) {
            return false;
        }
        // With no server, what earlier runs are owed is selected alongside this one.
        self.selecting.call_once(|| {
            let (app, presence) = (app.clone(), Arc::clone(&self.presence));
            self.spawn(async move { memory::select_once(&app, &presence).await });
        });
        let stall = self.stall.clone();
        let (app, slot) = (app.clone(), Slot { run: run.id, advancing: Arc::clone(&self.advancing) });
        self.spawn(async move {
            if let Err(error) = app.advance_run(&run).await {
                tracing::warn!(run = %run.id, %error, "a run could not be advanced");
                stall.send_replace(error.detail);
            }
            drop(slot);
        });
        true
    }

    fn send(&self, app: &App, errand: Errand) {
        let is_ours = errand != Errand::Schedules || self.is_watching.load(Ordering::Relaxed);
        if is_ours && let Some(task) = self.errands.ring(app, errand) {
            self.spawn(task);
        }
    }

    fn select(&self, _: &App) {
        self.selection_due.notify_one();
    }
}

/// Frees a run for another try, also if its task panics.
struct Slot {
    run: RunId,
    advancing: Advancing,
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.advancing.lock().remove(&self.run);
    }
}
