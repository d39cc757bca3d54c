use workstead_core::{record::Caller, status::Statuses, tools::Switches};

use crate::{
    Db, Result, Store,
    row::{Columns, from_json, json, sql},
};

impl Store {
    /// A transaction in which the workspace's projects, agents, modes and trash change for nobody else.
    pub async fn begin_in(&self, caller: &Caller) -> Result<Db> {
        let mut db = self.begin().await?;
        sql!("UPDATE workspaces SET tools = tools WHERE id = $1", caller.workspace.to_string())
            .execute(db.link())
            .await?;
        Ok(db)
    }
}

impl Db {
    pub async fn workspace_tools(&mut self, caller: &Caller) -> Result<Switches> {
        let select = sql!("SELECT tools FROM workspaces WHERE id = $1", caller.workspace.to_string());
        select.fetch_one(self.link()).await?.json("tools")
    }

    pub async fn statuses(&mut self, caller: &Caller) -> Result<Statuses> {
        let select = sql!("SELECT statuses FROM workspaces WHERE id = $1", caller.workspace.to_string());
        select
            .fetch_one(self.link())
            .await?
            .maybe_text("statuses")?
            .as_deref()
            .map_or_else(|| Ok(Statuses::default()), from_json)
    }

    pub async fn set_statuses(&mut self, caller: &Caller, statuses: &Statuses) -> Result<()> {
        let update = sql!(
            "UPDATE workspaces SET statuses = $2 WHERE id = $1",
            caller.workspace.to_string(),
            json(statuses)?
        );
        update.execute(self.link()).await?;
        Ok(())
    }

    pub async fn set_workspace_tools(&mut self, caller: &Caller, tools: &Switches) -> Result<()> {
        let update = sql!(
            "UPDATE workspaces SET tools = $2 WHERE id = $1",
            caller.workspace.to_string(),
            json(tools)?
        );
        update.execute(self.link()).await?;
        Ok(())
    }
}
