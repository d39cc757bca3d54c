//! The dispatcher that an install's settings call for.

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use secrecy::SecretString;
use url::Url;
use workstead_app::{App, Dispatch};

#[cfg(feature = "temporal")]
use crate::temporal::Temporal;
use crate::{in_process::InProcess, presence::Presence};

/// Where Temporal is.
pub struct Target {
    pub address: Url,
    pub namespace: String,
    /// What the names of this install's task queues and workflows begin with.
    pub queue: String,
    pub api_key: Option<SecretString>,
}

/// How a worker works.
pub struct Shift {
    /// Where servers reach it.
    pub address: String,
    /// At once.
    pub runs: u16,
    /// How long runs get to end once it is told to stop.
    pub grace: Duration,
}

pub struct Engine(Kind);

enum Kind {
    InProcess(Arc<InProcess>),
    #[cfg(feature = "temporal")]
    Temporal(Arc<Temporal>),
}

#[cfg_attr(
    not(feature = "temporal"),
    allow(clippy::unused_async, clippy::needless_pass_by_value, unused_variables)
)]
impl Engine {
    pub async fn open(data: &Path, temporal: Option<Target>) -> Result<Self> {
        let presence = Presence::announce(&data.join("processes"), temporal.is_none());
        let presence =
            presence.with_context(|| format!("The data folder {} cannot be written", data.display()))?;
        Ok(Self(match temporal {
            #[cfg(feature = "temporal")]
            Some(target) => Kind::Temporal(Box::pin(Temporal::connect(presence, target)).await?),
            _ => Kind::InProcess(InProcess::new(presence)),
        }))
    }

    pub fn dispatch(&self) -> Arc<dyn Dispatch> {
        match &self.0 {
            Kind::InProcess(engine) => engine.clone(),
            #[cfg(feature = "temporal")]
            Kind::Temporal(engine) => engine.clone(),
        }
    }

    /// A server's duties, where it has no workers to do them.
    pub fn keep_watch(&self, app: &App) {
        self.in_process().inspect(|engine| engine.keep_watch(app));
    }

    /// Works until `stop`. What has not ended within the grace stays as it is in the log, for another worker.
    pub async fn work(
        &self,
        app: &App,
        (shift, token): (&Shift, &SecretString),
        ready: impl FnOnce() -> Result<()>,
        stop: impl Future<Output = ()>,
    ) -> Result<()> {
        match &self.0 {
            Kind::InProcess(_) => Err(anyhow::Error::msg("A worker needs Temporal.")),
            #[cfg(feature = "temporal")]
            Kind::Temporal(engine) => Box::pin(engine.work(app, shift, token, ready, stop)).await,
        }
    }

    /// The reason, once a run in this process could be neither advanced nor ended.
    pub async fn stalled(&self) -> String {
        match self.in_process() {
            Some(engine) => engine.stalled().await,
            None => std::future::pending().await,
        }
    }

    pub async fn stop(&self) {
        match &self.0 {
            Kind::InProcess(engine) => engine.stop().await,
            #[cfg(feature = "temporal")]
            Kind::Temporal(engine) => engine.stop().await,
        }
    }

    #[cfg_attr(not(feature = "temporal"), allow(clippy::unnecessary_wraps))]
    fn in_process(&self) -> Option<&Arc<InProcess>> {
        match &self.0 {
            Kind::InProcess(engine) => Some(engine),
            #[cfg(feature = "temporal")]
            Kind::Temporal(_) => None,
        }
    }
}
