use std::path::PathBuf;

use jiff::Timestamp;
use workstead_core::{
    id::{AgentId, ProjectId},
    name,
    record::{Activity, Caller, Cursor, ProjectRecord},
    trash::Remains,
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, from_json, json, word},
    sharing::{checked_user, open_to},
};

#[derive(Debug, Clone, Copy, Default)]
pub struct ProjectFilter {
    pub archived: bool,
    pub agent: Option<AgentId>,
}

macro_rules! last_activity {
    () => {
        "COALESCE((SELECT MAX(updated_at) FROM chats WHERE project_id = p.id AND deleted_at IS NULL), p.created_at)"
    };
}

macro_rules! chat_count {
    () => {
        "(SELECT COUNT(*) FROM chats WHERE project_id = p.id AND deleted_at IS NULL AND parent_id IS NULL)"
    };
}

macro_rules! is_restricted {
    () => {
        "(SELECT COUNT(*) FROM restricted_projects WHERE project_id = p.id) AS is_restricted"
    };
}

/// Those of the workspace `$1` that go by the key `$2`, spelled so that each has its index.
macro_rules! going_by {
    () => {
        " FROM projects p WHERE ((workspace_id = $1 AND id = $2)
                              OR (workspace_id = $1 AND slug = $2)
                              OR (workspace_id = $1 AND name_slug = $2))"
    };
}

fn project(row: &Row) -> Result<ProjectRecord> {
    Ok(ProjectRecord {
        id: row.id("id")?,
        slug: row.text("slug")?,
        name: row.text("name")?,
        description: row.text("description")?,
        folder: row.text("folder")?.into(),
        worker: row.maybe_text("worker")?,
        rights: row.json("rights")?,
        agent: row.maybe_id("agent_id")?,
        memory: row.flag("memory")?,
        audiences: row.json("audiences")?,
        tools: row.json("tools")?,
        archived: row.flag("archived")?,
        color: row.text("color")?,
        accent: row.word("accent")?,
        publish: row.text("publish")?,
        is_restricted: row.flag("is_restricted")?,
    })
}

fn activity(row: &Row) -> Result<Activity> {
    Ok(Activity { chats: row.integer("chats")?.unsigned_abs(), last_at: row.time("last_at")? })
}

impl Db {
    /// Inserts or updates it. `now` is when a new one was made.
    pub async fn put_project(
        &mut self,
        caller: &Caller,
        project: &ProjectRecord,
        now: Timestamp,
    ) -> Result<()> {
        sql!(
            "INSERT INTO projects (id, org_id, workspace_id, slug, folder, created_at,
                 name, name_slug, description, rights, agent_id, tools, archived, color, accent, memory, audiences,
                 publish, worker)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)
             ON CONFLICT (id) DO UPDATE SET name = $7, name_slug = $8, description = $9, rights = $10,
                 agent_id = $11, tools = $12, archived = $13, color = $14, accent = $15, memory = $16, audiences = $17,
                 publish = $18
             WHERE projects.workspace_id = $3",
            project.id.to_string(),
            caller.org.to_string(),
            caller.workspace.to_string(),
            &project.slug,
            project.folder.display().to_string(),
            now.as_millisecond(),
            &project.name,
            name::slug(&project.name),
            &project.description,
            json(&project.rights)?,
            project.agent.map(|id| id.to_string()),
            json(&project.tools)?,
            i64::from(project.archived),
            &project.color,
            word(project.accent)?,
            i64::from(project.memory),
            json(&project.audiences)?,
            &project.publish,
            project.worker.clone(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// By id, else by slug, else by the slug of its current name.
    pub async fn project(&mut self, caller: &Caller, key: &str) -> Result<Option<ProjectRecord>> {
        let select = concat!(
            "SELECT p.*, ",
            is_restricted!(),
            going_by!(),
            " AND ",
            open_to!("$3", "$1", "p.id"),
            " ORDER BY id = $2 DESC, slug = $2 DESC LIMIT 1"
        );
        let select = sql!(select, caller.workspace.to_string(), key, checked_user(caller));
        select.fetch_optional(self.link()).await?.as_ref().map(project).transpose()
    }

    /// The worker that a project is pinned to, also while it is in the trash.
    pub async fn dedicated_worker(&mut self, project: ProjectId) -> Result<Option<String>> {
        // In one query, so that a project on its way between the two is not missed.
        let select = "SELECT worker, NULL AS remains FROM projects WHERE id = $1
                      UNION ALL SELECT NULL, remains FROM trash WHERE id = $1";
        let Some(row) = sql!(select, project.to_string()).fetch_optional(self.link()).await? else {
            return Ok(None);
        };
        match row.maybe_text("remains")?.as_deref().map(from_json).transpose()? {
            Some(Remains::Project(project)) => Ok(project.worker),
            _ => row.maybe_text("worker"),
        }
    }

    /// Whether any other project goes by a slug, even one that is closed to the caller.
    pub async fn is_slug_taken(&mut self, caller: &Caller, slug: &str, except: ProjectId) -> Result<bool> {
        let select = concat!("SELECT id", going_by!(), " AND id <> $3");
        let select = sql!(select, caller.workspace.to_string(), slug, except.to_string());
        Ok(select.fetch_optional(self.link()).await?.is_some())
    }

    pub async fn project_activity(&mut self, id: ProjectId) -> Result<Activity> {
        let select = concat!(
            "SELECT ",
            chat_count!(),
            " AS chats, ",
            last_activity!(),
            " AS last_at FROM projects p WHERE id = $1"
        );
        activity(&sql!(select, id.to_string()).fetch_one(self.link()).await?)
    }

    /// Most recently used first.
    pub async fn projects(
        &mut self,
        caller: &Caller,
        filter: ProjectFilter,
        after: Cursor,
        limit: u32,
    ) -> Result<Vec<(ProjectRecord, Activity)>> {
        let select = concat!(
            "SELECT p.*, ",
            chat_count!(),
            " AS chats, ",
            is_restricted!(),
            " FROM (SELECT * FROM (SELECT p.*, ",
            last_activity!(),
            " AS last_at FROM projects p
                  WHERE workspace_id = $1 AND archived = $5 AND (agent_id = $6 OR $6 IS NULL) AND ",
            open_to!("$7", "$1", "p.id"),
            ") p
              WHERE (last_at, id) < ($2, $3) ORDER BY last_at DESC, id DESC LIMIT $4) p
              ORDER BY last_at DESC, id DESC"
        );
        let select = sql!(
            select,
            caller.workspace.to_string(),
            after.millis,
            after.id.to_string(),
            i64::from(limit),
            i64::from(filter.archived),
            filter.agent.map(|id| id.to_string()),
            checked_user(caller)
        );
        select.fetch_all(self.link()).await?.iter().map(|row| Ok((project(row)?, activity(row)?))).collect()
    }

    /// Every project's id and folder, also of those that are archived or closed to the caller.
    pub async fn project_folders(&mut self, caller: &Caller) -> Result<Vec<(ProjectId, PathBuf)>> {
        let select =
            sql!("SELECT id, folder FROM projects WHERE workspace_id = $1", caller.workspace.to_string());
        select
            .fetch_all(self.link())
            .await?
            .iter()
            .map(|row| Ok((row.id("id")?, row.text("folder")?.into())))
            .collect()
    }

    /// Its chats must have been unbound.
    pub async fn delete_project(&mut self, caller: &Caller, id: ProjectId) -> Result<()> {
        let delete = "DELETE FROM projects WHERE workspace_id = $1 AND id = $2";
        sql!(delete, caller.workspace.to_string(), id.to_string()).execute(self.link()).await?;
        Ok(())
    }
}
