use std::path::PathBuf;

use jiff::Timestamp;
use sqlx::any::AnyRow;
use workstead_core::{
    id::ProjectId,
    name::{self, ProjectName},
    record::{Activity, Caller, Cursor, Network, ProjectRecord},
};

use crate::{
    Db, Result,
    row::{Columns, sql, word},
};

macro_rules! last_activity {
    () => {
        "COALESCE((SELECT MAX(updated_at) FROM chats WHERE project_id = p.id AND deleted_at IS NULL), p.created_at)"
    };
}

macro_rules! chat_count {
    () => {
        "(SELECT COUNT(*) FROM chats WHERE project_id = p.id AND deleted_at IS NULL)"
    };
}

fn project(row: &AnyRow) -> Result<ProjectRecord> {
    Ok(ProjectRecord {
        id: row.id("id")?,
        slug: row.text("slug")?,
        name: row.text("name")?,
        description: row.text("description")?,
        linked_folder: row.maybe_text("linked_folder")?.map(PathBuf::from),
        network: row.word("network")?,
    })
}

fn activity(row: &AnyRow) -> Result<Activity> {
    Ok(Activity { chats: row.integer("chats")?.unsigned_abs(), last_at: row.time("last_at")? })
}

impl Db {
    pub async fn insert_project(
        &mut self,
        caller: &Caller,
        project: &ProjectRecord,
        now: Timestamp,
    ) -> Result<()> {
        sql!(
            "INSERT INTO projects
                 (id, org_id, workspace_id, slug, name, name_slug, description, linked_folder, network, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
            project.id.to_string(),
            caller.org.to_string(),
            caller.workspace.to_string(),
            &project.slug,
            &project.name,
            name::slug(&project.name),
            &project.description,
            project.linked_folder.as_ref().map(|folder| folder.display().to_string()),
            word(project.network)?,
            now.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// By id, else by slug, else by the slug of its current name.
    pub async fn project(&mut self, caller: &Caller, key: &str) -> Result<Option<ProjectRecord>> {
        let select = "SELECT * FROM projects
                      WHERE (workspace_id = $1 AND id = $2)
                         OR (workspace_id = $1 AND slug = $2)
                         OR (workspace_id = $1 AND name_slug = $2)
                      ORDER BY id = $2 DESC, slug = $2 DESC LIMIT 1";
        let row = sql!(select, caller.workspace.to_string(), key).fetch_optional(self.link()).await?;
        row.as_ref().map(project).transpose()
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
        after: Cursor,
        limit: u32,
    ) -> Result<Vec<(ProjectRecord, Activity)>> {
        let select = concat!(
            "SELECT p.*, ",
            chat_count!(),
            " AS chats FROM (SELECT * FROM (SELECT p.*, ",
            last_activity!(),
            " AS last_at FROM projects p WHERE workspace_id = $1) p
              WHERE (last_at, id) < ($2, $3) ORDER BY last_at DESC, id DESC LIMIT $4) p
              ORDER BY last_at DESC, id DESC"
        );
        let select =
            sql!(select, caller.workspace.to_string(), after.millis, after.id.to_string(), i64::from(limit));
        select.fetch_all(self.link()).await?.iter().map(|row| Ok((project(row)?, activity(row)?))).collect()
    }

    pub async fn linked_projects(&mut self, caller: &Caller) -> Result<Vec<ProjectRecord>> {
        let select = "SELECT * FROM projects WHERE workspace_id = $1 AND linked_folder IS NOT NULL";
        sql!(select, caller.workspace.to_string()).fetch_all(self.link()).await?.iter().map(project).collect()
    }

    /// Changes only what is given, so that two changes at once do not undo each other.
    pub async fn update_project(
        &mut self,
        caller: &Caller,
        id: ProjectId,
        name: Option<&ProjectName>,
        description: Option<&str>,
        network: Option<Network>,
    ) -> Result<()> {
        sql!(
            "UPDATE projects SET name = COALESCE($3, name), name_slug = COALESCE($4, name_slug),
                 description = COALESCE($5, description), network = COALESCE($6, network)
             WHERE workspace_id = $1 AND id = $2",
            caller.workspace.to_string(),
            id.to_string(),
            name.map(|name| name.name.as_str()),
            name.map(|name| name.slug.as_str()),
            description,
            network.map(word).transpose()?,
        )
        .execute(self.link())
        .await?;
        Ok(())
    }
}
