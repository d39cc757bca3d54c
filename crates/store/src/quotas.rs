//! Storage quotas, and what each workspace was last counted to hold.

use std::{collections::HashMap, path::PathBuf};

use uuid::Uuid;
use workstead_core::{
    id::{ChatId, OrgId, UserId, WorkspaceId},
    record::Caller,
};

use crate::{
    Db, Result,
    query::sql,
    row::Row,
    sharing::{checked_user, open_to},
};

/// What a workspace holds, and whose quota that counts against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Share {
    pub workspace: WorkspaceId,
    pub payer: UserId,
    pub bytes: u64,
}

/// All of a workspace that may have files outside its folder, in the trash too.
#[derive(Debug, Default)]
pub struct Holdings {
    pub chats: Vec<ChatId>,
    /// Of projects and agents, among others.
    pub ids: Vec<String>,
    pub linked_folders: Vec<PathBuf>,
}

fn bytes(row: &Row) -> Result<u64> {
    Ok(row.integer("bytes")?.unsigned_abs())
}

fn column(bytes: u64) -> i64 {
    bytes.try_into().unwrap_or(i64::MAX)
}

impl Db {
    /// Those that have been set, by the id of the member or of the organization itself.
    pub async fn quotas(&mut self, org: OrgId) -> Result<HashMap<Uuid, u64>> {
        let select = sql!("SELECT holder_id, bytes FROM quotas WHERE org_id = $1", org.to_string());
        let rows = select.fetch_all(self.link()).await?;
        rows.iter().map(|row| Ok((row.id("holder_id")?, bytes(row)?))).collect()
    }

    /// `None` removes it.
    pub async fn put_quota(&mut self, org: OrgId, holder: Uuid, bytes: Option<u64>) -> Result<()> {
        let upsert = "INSERT INTO quotas (org_id, holder_id, bytes) VALUES ($1, $2, $3)
                      ON CONFLICT (org_id, holder_id) DO UPDATE SET bytes = $3";
        let (org, holder) = (org.to_string(), holder.to_string());
        let change = match bytes {
            Some(bytes) => sql!(upsert, org, holder, column(bytes)),
            None => sql!("DELETE FROM quotas WHERE org_id = $1 AND holder_id = $2", org, holder),
        };
        change.execute(self.link()).await?;
        Ok(())
    }

    /// Of the workspaces that have ever been counted.
    pub async fn shares(&mut self, org: OrgId) -> Result<Vec<Share>> {
        let select = "SELECT s.workspace_id, w.owner_id, s.bytes
                      FROM storage s JOIN workspaces w ON w.id = s.workspace_id WHERE s.org_id = $1";
        let share = |row: &Row| {
            Ok(Share { workspace: row.id("workspace_id")?, payer: row.id("owner_id")?, bytes: bytes(row)? })
        };
        sql!(select, org.to_string()).fetch_all(self.link()).await?.iter().map(share).collect()
    }

    /// It does nothing if the workspace has gone.
    pub async fn put_share(&mut self, workspace: WorkspaceId, bytes: u64) -> Result<()> {
        let upsert = "INSERT INTO storage (workspace_id, org_id, bytes)
                      SELECT id, org_id, $2 FROM workspaces WHERE id = $1
                      ON CONFLICT (workspace_id) DO UPDATE SET bytes = $2";
        sql!(upsert, workspace.to_string(), column(bytes)).execute(self.link()).await?;
        Ok(())
    }

    /// Whoever made a workspace.
    pub async fn payer(&mut self, workspace: WorkspaceId) -> Result<UserId> {
        let select = sql!("SELECT owner_id FROM workspaces WHERE id = $1", workspace.to_string());
        select.fetch_optional(self.link()).await?.ok_or(crate::Error::Gone)?.id("owner_id")
    }

    /// All of them, or those that are open to someone.
    pub async fn holdings(&mut self, workspace: WorkspaceId, of: Option<&Caller>) -> Result<Holdings> {
        // The chats come in two parts, one for each index.
        let select = concat!(
            "SELECT id, is_chat, folder FROM (
                 SELECT id, 1 AS is_chat, '' AS folder, COALESCE(project_id, unbound_from) AS project
                     FROM chats WHERE workspace_id = $1 AND deleted_at IS NULL
                 UNION ALL SELECT id, 1, '', COALESCE(project_id, unbound_from)
                     FROM chats WHERE workspace_id = $1 AND deleted_at IS NOT NULL
                 UNION ALL SELECT id, 0, folder, id FROM projects WHERE workspace_id = $1
                 UNION ALL SELECT id, 0, '', NULL FROM agents WHERE workspace_id = $1
                 UNION ALL SELECT id, 0, '', project_id FROM trash WHERE workspace_id = $1
             ) AS held WHERE ",
            open_to!("$2", "$1", "held.project")
        );
        let mut holdings = Holdings::default();
        for row in sql!(select, workspace.to_string(), of.and_then(checked_user))
            .slow()
            .fetch_all(self.link())
            .await?
        {
            if row.flag("is_chat")? {
                holdings.chats.push(row.id("id")?);
            }
            holdings.ids.push(row.text("id")?);
            holdings
                .linked_folders
                .extend(Some(PathBuf::from(row.text("folder")?)).filter(|it| it.is_absolute()));
        }
        Ok(holdings)
    }
}
