//! Has Temporal say when and where runs and errands are advanced. Only ids pass through it.

mod duty;
mod worker;
mod workflow;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use secrecy::ExposeSecret;
use temporalio_client::{
    Client, ClientOptions, Connection, ConnectionOptions, TlsOptions, WorkflowIdConflictPolicy,
    WorkflowStartOptions,
};
use tokio::time::timeout;
use tokio_util::task::TaskTracker;
use workstead_app::{App, Dispatch};
use workstead_core::{errand::Errand, id::ProcessId, run::RunRecord};

use self::workflow::{Chore, Work};
use crate::{Target, presence::Presence};

/// How long a process that is about to exit waits for its last starts. Recovery makes up for any that it drops.
const LAST_WORDS: Duration = Duration::from_secs(2);
/// After this, a step of a workflow that a dead worker had taken goes to another.
const WORKFLOW_TASK_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) struct Temporal {
    client: Client,
    queue: String,
    presence: Arc<Presence>,
    starting: TaskTracker,
}

/// What becomes of a workflow that is under way already.
#[derive(Clone, Copy)]
enum IfOpen {
    Leave,
    Wake,
}

impl Temporal {
    pub async fn connect(
        presence: Presence,
        Target { address, namespace, queue, api_key }: Target,
    ) -> Result<Arc<Self>> {
        let options = ConnectionOptions::new(address.clone())
            .identity(presence.id.to_string())
            .maybe_tls_options((address.scheme() == "https").then(TlsOptions::default))
            .maybe_api_key(api_key.map(|key| key.expose_secret().to_owned()))
            .build();
        let connection = Connection::connect(options).await;
        let connection = connection
            .with_context(|| format!("Temporal does not answer at {address}. Check `temporal.address`"))?;
        let client = Client::new(connection, ClientOptions::new(namespace).build())?;
        Ok(Arc::new(Self { client, queue, presence: presence.into(), starting: TaskTracker::new() }))
    }

    pub async fn stop(&self) {
        self.starting.close();
        let _ = timeout(LAST_WORDS, self.starting.wait()).await;
    }

    async fn start(&self, app: &App, work: Work, if_open: IfOpen) -> Result<()> {
        let seated = match work.owner(app).await? {
            Some(owner) => app.seated_at(owner).await?.map(|worker| worker.id),
            None => None,
        };
        let options = WorkflowStartOptions::new(&self.queue, format!("{}/{work:?}", self.queue))
            .id_conflict_policy(WorkflowIdConflictPolicy::UseExisting)
            .task_timeout(WORKFLOW_TASK_TIMEOUT)
            .build();
        match if_open {
            IfOpen::Leave => self.client.start_workflow(Chore::run, (work, seated), options).await?,
            IfOpen::Wake => {
                self.client
                    .signal_with_start_workflow(Chore::run, (work, seated), Chore::ring, (), options)
                    .await?
            }
        };
        Ok(())
    }

    /// What it is about is stored, so recovery starts it if this fails.
    fn start_soon(&self, app: &App, work: Work, if_open: IfOpen) {
        let (temporal, app) = (self.clone(), app.clone());
        self.starting.spawn(async move {
            if let Err(error) = temporal.start(&app, work, if_open).await {
                tracing::warn!(?work, %error, "work could not be dispatched and will be later");
            }
        });
    }
}

impl Dispatch for Temporal {
    fn process(&self) -> ProcessId {
        self.presence.id
    }

    fn has_died(&self, process: ProcessId) -> bool {
        self.presence.is_dead(process)
    }

    fn dispatch(&self, app: &App, run: RunRecord) -> bool {
        let is_left = run.epoch > 0 && self.has_died(run.owner);
        if run.epoch == 0 || is_left {
            // One that is queued may be waiting for its turn.
            self.start_soon(app, Work::of(&run), if is_left { IfOpen::Leave } else { IfOpen::Wake });
        }
        is_left
    }

    fn send(&self, app: &App, errand: Errand) {
        self.start_soon(app, Work::Errand(errand), IfOpen::Wake);
    }

    fn select(&self, app: &App) {
        self.start_soon(app, Work::Selections, IfOpen::Wake);
    }
}
