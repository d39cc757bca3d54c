//! Answers a boundary's proxy by the network setting of its project or agent.

use async_trait::async_trait;
use workstead_core::record::{Caller, Network, Owner};
use workstead_sandbox::Gate;
use workstead_store::Store;

use crate::Result;

/// Reads the setting for each connection, so that a change holds at once, for running commands too.
pub(crate) struct NetworkSetting {
    pub store: Store,
    pub caller: Caller,
    pub owner: Owner,
}

impl NetworkSetting {
    async fn current(&self) -> Result<Option<Network>> {
        let mut db = self.store.read().await?;
        Ok(match self.owner {
            Owner::Project(id) => {
                db.project(&self.caller, &id.to_string()).await?.map(|project| project.network)
            }
            Owner::Agent(id) => {
                db.agents(&self.caller).await?.iter().find(|agent| agent.id == id).map(|agent| agent.network)
            }
        })
    }
}

#[async_trait]
impl Gate for NetworkSetting {
    async fn admits(&self, _host: &str, _port: u16) -> bool {
        matches!(self.current().await, Ok(Some(Network::On)))
    }
}
