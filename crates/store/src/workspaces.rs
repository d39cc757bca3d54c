use std::path::PathBuf;

use jiff::Timestamp;
use workstead_core::{
    id::{ChatId, UserId, WorkspaceId},
    record::{Caller, Workspace},
    status::Statuses,
    tools::Switches,
};

use crate::{
    Db, Result, Store,
    query::sql,
    row::{Row, from_json, json},
};

/// A project on a folder that a person linked.
#[derive(Debug, PartialEq, Eq)]
pub struct LinkedFolder {
    pub folder: PathBuf,
    pub project: String,
    pub workspace: Workspace,
}

fn workspace(row: &Row) -> Result<Workspace> {
    Ok(Workspace {
        id: row.id("id")?,
        slug: row.text("slug")?,
        name: row.text("name")?,
        is_personal: row.flag("is_personal")?,
        is_shared: row.flag("is_shared")?,
    })
}

impl Store {
    /// A transaction in which the workspace's projects, agents, modes and trash change for nobody else.
    pub async fn begin_in(&self, caller: &Caller) -> Result<Db> {
        let mut db = self.begin().await?;
        db.lock_workspace(caller).await?;
        Ok(db)
    }
}

impl Db {
    /// Does for one more workspace what [`Store::begin_in`] does.
    pub async fn lock_workspace(&mut self, caller: &Caller) -> Result<()> {
        let update = "UPDATE workspaces SET tools = tools WHERE id = $1";
        sql!(update, caller.workspace.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// Stores a new one, or brings back one that was deleted. Either way the caller is a member.
    pub async fn put_workspace(&mut self, owner: &Caller, workspace: &Workspace) -> Result<()> {
        sql!(
            "INSERT INTO workspaces (id, org_id, owner_id, slug, name, is_personal, is_shared)
             VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (id) DO UPDATE SET slug = $4, name = $5, deleted_at = NULL",
            workspace.id.to_string(),
            owner.org.to_string(),
            owner.user.to_string(),
            &workspace.slug,
            &workspace.name,
            i64::from(workspace.is_personal),
            i64::from(workspace.is_shared),
        )
        .execute(self.link())
        .await?;
        self.add_to_workspace(&owner.within(workspace), owner.user).await.map(drop)
    }

    /// Those that the caller may enter: the personal one, then the others as they were made.
    pub async fn workspaces(&mut self, caller: &Caller) -> Result<Vec<Workspace>> {
        let select = "SELECT w.* FROM workspaces w JOIN workspace_members m ON m.workspace_id = w.id
                      WHERE m.user_id = $1 AND deleted_at IS NULL ORDER BY is_personal DESC, id";
        sql!(select, caller.user.to_string()).fetch_all(self.link()).await?.iter().map(workspace).collect()
    }

    /// All of the organization's, as they were made.
    pub async fn shared_workspaces(&mut self, caller: &Caller) -> Result<Vec<Workspace>> {
        let select =
            "SELECT * FROM workspaces WHERE org_id = $1 AND is_shared = 1 AND deleted_at IS NULL ORDER BY id";
        sql!(select, caller.org.to_string()).fetch_all(self.link()).await?.iter().map(workspace).collect()
    }

    pub async fn workspace_maker(&mut self, caller: &Caller) -> Result<UserId> {
        let select = sql!("SELECT owner_id FROM workspaces WHERE id = $1", caller.workspace.to_string());
        select.fetch_one(self.link()).await?.id("owner_id")
    }

    pub async fn rename_workspace(&mut self, workspace: &Workspace) -> Result<()> {
        let update = "UPDATE workspaces SET name = $2 WHERE id = $1";
        sql!(update, workspace.id.to_string(), &workspace.name).execute(self.link()).await?;
        Ok(())
    }

    /// Whether it has a project, or a chat with a message. Its trash does not count.
    pub async fn holds_work(&mut self, id: WorkspaceId) -> Result<bool> {
        let select = "SELECT id FROM projects WHERE workspace_id = $1
                      UNION ALL SELECT id FROM chats c WHERE workspace_id = $1 AND deleted_at IS NULL
                          AND EXISTS (SELECT 1 FROM events WHERE chat_id = c.id)
                      LIMIT 1";
        Ok(sql!(select, id.to_string()).fetch_optional(self.link()).await?.is_some())
    }

    /// Marks it as deleted. That succeeds for only one of any who try at once.
    pub async fn delete_workspace(&mut self, id: WorkspaceId, now: Timestamp) -> Result<bool> {
        let update = "UPDATE workspaces SET deleted_at = $2 WHERE id = $1 AND deleted_at IS NULL";
        Ok(sql!(update, id.to_string(), now.as_millisecond()).execute(self.link()).await?.rows_affected()
            == 1)
    }

    /// Removes it for good. Returns its chats, and the ids of all else in it that may have checkpoints.
    pub async fn purge_workspace(&mut self, id: WorkspaceId) -> Result<(Vec<ChatId>, Vec<String>)> {
        let id = id.to_string();
        let chats = sql!("DELETE FROM chats WHERE workspace_id = $1 RETURNING id", &id);
        let chats = chats
            .slow()
            .fetch_all(self.link())
            .await?
            .iter()
            .map(|row| row.id("id"))
            .collect::<Result<_>>()?;
        let mut others = Vec::new();
        for delete in [
            "DELETE FROM approvals WHERE workspace_id = $1",
            "DELETE FROM grants WHERE workspace_id = $1",
            "DELETE FROM modes WHERE workspace_id = $1",
            "DELETE FROM trash WHERE workspace_id = $1 RETURNING id",
            "DELETE FROM projects WHERE workspace_id = $1 RETURNING id",
            "DELETE FROM agents WHERE workspace_id = $1 RETURNING id",
            "DELETE FROM workspaces WHERE id = $1",
        ] {
            for row in sql!(delete, &id).slow().fetch_all(self.link()).await? {
                others.push(row.text("id")?);
            }
        }
        for gone in others.iter().filter_map(|id| id.parse().ok()) {
            self.purge_memory(gone).await?;
            self.purge_schedules(gone).await?;
            self.purge_library(gone).await?;
            self.purge_gallery(gone).await?;
        }
        Ok((chats, others))
    }

    /// Those of every workspace, since all share the server's disk.
    pub async fn linked_folders(&mut self) -> Result<Vec<LinkedFolder>> {
        let select = "SELECT p.folder, p.name AS project, w.id, w.slug, w.name, w.is_personal, w.is_shared
                      FROM projects p JOIN workspaces w ON w.id = p.workspace_id WHERE p.folder LIKE '/%'";
        let linked = |row: &Row| {
            Ok(LinkedFolder {
                folder: row.text("folder")?.into(),
                project: row.text("project")?,
                workspace: workspace(row)?,
            })
        };
        sql!(select).fetch_all(self.link()).await?.iter().map(linked).collect()
    }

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
