//! What must be done to the memory and the programs of every process, once a change is committed.

use std::{collections::HashSet, path::PathBuf, sync::OnceLock, time::Duration};

use serde::{Deserialize, Serialize};
use tokio::{sync::broadcast, time::timeout};
use uuid::Uuid;
use workstead_core::{
    id::{ConnectorId, OrgId, ProcessId, UserId, WorkspaceId},
    record::Caller,
};

use super::{LEASE, Signal};
use crate::{App, Result, new_id};

const BACKLOG: usize = 1024;
/// A worker may have been reconnecting.
const REPEAT: Duration = Duration::from_secs(2);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Order {
    EndJobsOf(UserId),
    /// Those that this person started where they no longer take part.
    EndShutOutJobs(Caller),
    EndBoundary(PathBuf),
    EndConnector(ConnectorId),
    EndConnectorsOf(WorkspaceId),
    CountStorageAfresh(OrgId),
    ForgetEmbedder(OrgId),
}

/// Which process has carried out which order.
#[derive(Default)]
pub(super) struct Orders(OnceLock<broadcast::Sender<(Uuid, ProcessId)>>);

impl Orders {
    fn answers(&self) -> &broadcast::Sender<(Uuid, ProcessId)> {
        self.0.get_or_init(|| broadcast::Sender::new(BACKLOG))
    }
}

impl App {
    /// Returns once this process and every live worker have carried it out. One that is paused does so when it wakes.
    pub(crate) async fn everywhere(&self, order: Order) -> Result<()> {
        if !self.is_scaled_out() {
            return self.obey(order).await;
        }
        let (id, mut answers) = (new_id(), self.cluster.orders.answers().subscribe());
        let mut awaited: HashSet<_> = self.workers().await?.iter().map(|worker| worker.id).collect();
        awaited.remove(&self.dispatch.process());
        self.live.tell_others(|| Signal::Order(id, order.clone(), None));
        self.obey(order.clone()).await?;
        let answering = async {
            while !awaited.is_empty() {
                match timeout(REPEAT, answers.recv()).await {
                    Ok(Ok((answered, worker))) if answered == id => drop(awaited.remove(&worker)),
                    Ok(_) => {}
                    Err(_) => {
                        self.live.tell_others(|| Signal::Order(id, order.clone(), Some(awaited.clone())))
                    }
                }
            }
        };
        if timeout(LEASE, answering).await.is_err() {
            tracing::warn!(?awaited, "not every worker has confirmed a change");
        }
        Ok(())
    }

    pub(super) fn hear_order(&self, id: Uuid, order: Order) {
        let app = self.clone();
        tokio::spawn(async move {
            match app.obey(order).await {
                Ok(()) => app.live.tell_others(|| Signal::Obeyed(id)),
                Err(error) => tracing::warn!(%error, "another process's change could not be followed"),
            }
        });
    }

    pub(super) fn hear_obeyed(&self, id: Uuid, by: ProcessId) {
        let _ = self.cluster.orders.answers().send((id, by));
    }

    async fn obey(&self, order: Order) -> Result<()> {
        match order {
            Order::EndJobsOf(user) => self.jobs.end_started_by(user).await,
            Order::EndShutOutJobs(person) => self.stop_shut_out_jobs(&person).await?,
            Order::EndBoundary(folder) => self.boundaries.end(&folder).await,
            Order::EndConnector(id) => self.connections.end(|open| open.connector == id),
            Order::EndConnectorsOf(id) => self.connections.end(|open| open.workspace == id),
            Order::ForgetEmbedder(org) => self.forget_embedder(org).await?,
            Order::CountStorageAfresh(org) => self.usage.start_afresh(org),
        }
        Ok(())
    }
}
