use jiff::Timestamp;
use workstead_core::record::{Agent, Caller};

use crate::{
    Db, Result,
    row::{Columns, sql, word},
};

impl Db {
    pub async fn insert_agent(&mut self, caller: &Caller, agent: &Agent, now: Timestamp) -> Result<()> {
        sql!(
            "INSERT INTO agents (id, org_id, workspace_id, slug, name, network, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            agent.id.to_string(),
            caller.org.to_string(),
            caller.workspace.to_string(),
            &agent.slug,
            &agent.name,
            word(agent.network)?,
            now.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// Oldest first, so the first is the one whose home is Home.
    pub async fn agents(&mut self, caller: &Caller) -> Result<Vec<Agent>> {
        let select =
            "SELECT id, slug, name, network FROM agents WHERE workspace_id = $1 ORDER BY created_at, id";
        let rows = sql!(select, caller.workspace.to_string()).fetch_all(self.link()).await?;
        rows.iter()
            .map(|row| {
                let network = row.word("network")?;
                Ok(Agent { id: row.id("id")?, slug: row.text("slug")?, name: row.text("name")?, network })
            })
            .collect()
    }

    pub async fn update_agent(&mut self, caller: &Caller, agent: &Agent) -> Result<()> {
        let update = "UPDATE agents SET network = $3 WHERE workspace_id = $1 AND id = $2";
        let update = sql!(update, caller.workspace.to_string(), agent.id.to_string(), word(agent.network)?);
        update.execute(self.link()).await?;
        Ok(())
    }
}
