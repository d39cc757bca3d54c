//! Agents. The first one's home is Home.

use serde::Deserialize;
use utoipa::ToSchema;
use workstead_core::record::{Agent, Caller, Network};

use crate::{App, Error, Page, Result};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentChange {
    pub network: Option<Network>,
}

impl App {
    pub async fn agents(&self, caller: &Caller) -> Result<Page<Agent>> {
        Ok(self.store.read().await?.agents(caller).await?.into_iter().collect())
    }

    pub async fn change_agent(&self, caller: &Caller, key: &str, change: AgentChange) -> Result<Agent> {
        let mut agent = self.agent(caller, Some(key)).await?;
        agent.network = change.network.unwrap_or(agent.network);
        self.store.write().await?.update_agent(caller, &agent).await?;
        Ok(agent)
    }

    /// By id or slug, or with `None` the first.
    pub(crate) async fn agent(&self, caller: &Caller, key: Option<&str>) -> Result<Agent> {
        let is_meant = |agent: &Agent| key.is_none_or(|key| agent.slug == key || key.parse() == Ok(agent.id));
        self.agents(caller)
            .await?
            .items
            .into_iter()
            .find(is_meant)
            .ok_or_else(|| Error::not_found("such agent"))
    }
}
