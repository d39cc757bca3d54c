//! The private copies that exist, or are being made.

use jiff::Timestamp;
use workstead_core::{
    id::{CopyId, OrgId, ProjectId, UserId, WorkspaceId},
    record::Caller,
};

use crate::{Db, Result, query::sql, row::Row};

#[derive(Debug, Clone, Copy)]
pub struct CopyRecord {
    pub id: CopyId,
    pub org: OrgId,
    /// The one whose folder holds it.
    pub workspace: WorkspaceId,
    pub project: ProjectId,
    /// Who made it.
    pub user: UserId,
}

fn record(row: &Row) -> Result<CopyRecord> {
    Ok(CopyRecord {
        id: row.id("id")?,
        org: row.id("org_id")?,
        workspace: row.id("workspace_id")?,
        project: row.id("project_id")?,
        user: row.id("user_id")?,
    })
}

impl Db {
    pub async fn insert_copy(
        &mut self,
        caller: &Caller,
        id: CopyId,
        project: ProjectId,
        now: Timestamp,
    ) -> Result<()> {
        let insert = sql!(
            "INSERT INTO copies (id, org_id, workspace_id, project_id, user_id, created_at)
             VALUES ($1, $2, $3, $4, $5, $6)",
            id.to_string(),
            caller.org.to_string(),
            caller.workspace.to_string(),
            project.to_string(),
            caller.user.to_string(),
            now.as_millisecond(),
        );
        insert.execute(self.link()).await?;
        Ok(())
    }

    /// In any workspace.
    pub async fn copy(&mut self, id: CopyId) -> Result<Option<CopyRecord>> {
        let row =
            sql!("SELECT * FROM copies WHERE id = $1", id.to_string()).fetch_optional(self.link()).await?;
        row.as_ref().map(record).transpose()
    }

    pub async fn delete_copy(&mut self, id: CopyId) -> Result<()> {
        sql!("DELETE FROM copies WHERE id = $1", id.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// Those made before a time that nothing names, or whose project has left their workspace for good.
    pub async fn abandoned_copies(&mut self, before: Timestamp) -> Result<Vec<CopyRecord>> {
        let select = sql!(
            "SELECT * FROM copies c WHERE created_at < $1 AND (
                 (NOT EXISTS (SELECT 1 FROM projects p WHERE p.id = c.project_id AND p.workspace_id = c.workspace_id)
                  AND NOT EXISTS (SELECT 1 FROM trash WHERE id = c.project_id))
              OR (id NOT IN (SELECT copy_id FROM proposals UNION ALL SELECT copy_id FROM chats WHERE copy_id IS NOT NULL)
                  AND NOT EXISTS (SELECT 1 FROM tasks t WHERE t.project_id = c.project_id AND t.is_open = 1
                                     AND t.flow LIKE '%' || c.id || '%')))",
            before.as_millisecond(),
        );
        select.fetch_all(self.link()).await?.iter().map(record).collect()
    }
}
