//! What people have granted projects and homes.

use uuid::Uuid;
use workstead_core::{
    grant::GrantRecord,
    record::{Caller, Owner},
};

use crate::{Db, Result, query::sql, row::word};

impl Db {
    pub async fn grants(&mut self, caller: &Caller, owner: Owner) -> Result<Vec<GrantRecord>> {
        let select = "SELECT kind, name, sealed, is_writable FROM grants
                      WHERE workspace_id = $1 AND owner_id = $2 ORDER BY kind, name";
        let select = sql!(select, caller.workspace.to_string(), owner.id().to_string());
        let rows = select.fetch_all(self.link()).await?;
        rows.iter()
            .map(|row| {
                Ok(GrantRecord {
                    kind: row.word("kind")?,
                    name: row.text("name")?,
                    sealed: row.maybe_text("sealed")?,
                    is_writable: row.flag("is_writable")?,
                })
            })
            .collect()
    }

    pub async fn insert_grant(&mut self, caller: &Caller, owner: Owner, grant: &GrantRecord) -> Result<()> {
        sql!(
            "INSERT INTO grants (org_id, workspace_id, owner_id, kind, name, sealed, is_writable)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            caller.org.to_string(),
            caller.workspace.to_string(),
            owner.id().to_string(),
            word(grant.kind)?,
            &grant.name,
            grant.sealed.clone(),
            i64::from(grant.is_writable),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn delete_grant(&mut self, caller: &Caller, owner: Owner, grant: &GrantRecord) -> Result<()> {
        sql!(
            "DELETE FROM grants WHERE workspace_id = $1 AND owner_id = $2 AND kind = $3 AND name = $4",
            caller.workspace.to_string(),
            owner.id().to_string(),
            word(grant.kind)?,
            &grant.name,
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// Removes all that an item of the trash was granted, if it is a project or an agent.
    pub async fn purge_grants(&mut self, caller: &Caller, item: Uuid) -> Result<()> {
        let delete = "DELETE FROM grants WHERE workspace_id = $1 AND owner_id = $2";
        sql!(delete, caller.workspace.to_string(), item.to_string()).execute(self.link()).await?;
        Ok(())
    }
}
