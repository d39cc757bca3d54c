//! What each person has imported into a workspace, so that a second import makes nothing twice.

use uuid::Uuid;
use workstead_core::record::Caller;

use crate::{Db, Result, query::sql};

#[derive(Debug, Clone)]
pub struct Imported {
    /// The project, agent, skill or chat that it became, or that holds it.
    pub target: Uuid,
    /// How the import left it.
    pub state: String,
}

impl Db {
    pub async fn imported(&mut self, caller: &Caller, key: &str) -> Result<Option<Imported>> {
        let select =
            "SELECT target, state FROM imports WHERE workspace_id = $1 AND user_id = $2 AND source_key = $3";
        let select = sql!(select, caller.workspace.to_string(), caller.user.to_string(), key);
        let row = select.fetch_optional(self.link()).await?;
        row.map(|row| Ok(Imported { target: row.id("target")?, state: row.text("state")? })).transpose()
    }

    pub async fn put_imported(&mut self, caller: &Caller, key: &str, imported: &Imported) -> Result<()> {
        sql!(
            "INSERT INTO imports (org_id, workspace_id, user_id, source_key, target, state)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (workspace_id, user_id, source_key) DO UPDATE SET target = $5, state = $6",
            caller.org.to_string(),
            caller.workspace.to_string(),
            caller.user.to_string(),
            key,
            imported.target.to_string(),
            &imported.state,
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// Whether a project or a chat is in any workspace of the organization, or anything in its trash.
    pub async fn is_anywhere(&mut self, caller: &Caller, id: Uuid) -> Result<bool> {
        let select = "SELECT id FROM projects WHERE id = $2 AND org_id = $1
                      UNION ALL SELECT id FROM chats WHERE id = $2 AND org_id = $1
                      UNION ALL SELECT id FROM trash WHERE id = $2 AND org_id = $1";
        Ok(!sql!(select, caller.org.to_string(), id.to_string()).fetch_all(self.link()).await?.is_empty())
    }

    pub async fn purge_imports(&mut self, caller: &Caller, target: Uuid) -> Result<()> {
        let delete = "DELETE FROM imports WHERE workspace_id = $1 AND target = $2";
        sql!(delete, caller.workspace.to_string(), target.to_string()).slow().execute(self.link()).await?;
        Ok(())
    }
}
