//! Adding the agents that Workstead ships. Until one is wanted, a workspace holds nothing of it.

use workstead_core::{
    ready_made::{ReadyMade, ReadyMadeAgent},
    record::{Agent, Caller},
};

use super::find;
use crate::{App, Error, Page, Result, new_id};

impl App {
    /// Those whose names no agent of the workspace has. They work in projects, so without those there are none.
    pub async fn ready_made_agents(&self, caller: &Caller) -> Result<Page<ReadyMadeAgent>> {
        let agents = self.agents(caller).await?.items;
        let listed = ReadyMade::ALL.into_iter().map(ReadyMade::listed);
        Ok(listed
            .filter(|its| self.require_projects().is_ok() && find(&agents, &its.slug).is_err())
            .collect())
    }

    /// If an agent has its name already, that one is returned as it is.
    pub async fn add_ready_made_agent(&self, caller: &Caller, key: &str) -> Result<Agent> {
        let ready_made = ReadyMade::named(key).filter(|_| self.require_projects().is_ok());
        let ready_made = ready_made.ok_or_else(|| Error::not_found(format_args!("agent \"{key}\"")))?;
        let mut db = self.store.begin_in(caller).await?;
        if let Ok(present) = find(&db.agents(caller).await?, key) {
            return Ok(present.clone());
        }
        self.commit_agent(caller, db, ready_made.agent(new_id())).await
    }

    /// [`Self::agent`], for one that is to be put to work.
    pub(crate) async fn agent_or_ready_made(&self, caller: &Caller, key: &str) -> Result<Agent> {
        match find(&self.agents(caller).await?.items, key) {
            Ok(agent) => Ok(agent.clone()),
            Err(_) => self.add_ready_made_agent(caller, key).await,
        }
    }
}
