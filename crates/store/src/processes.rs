//! The versions of each project's process.

use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{id::ProjectId, process::Process, record::Caller};

use crate::{Db, Result, query::sql, row::json};

impl Db {
    /// The newest version and its number, which counts from 1. It has no steps if the process was removed.
    pub async fn process(&mut self, project: ProjectId) -> Result<Option<(i64, Process)>> {
        let select =
            "SELECT version, definition FROM processes WHERE project_id = $1 ORDER BY version DESC LIMIT 1";
        let row = sql!(select, project.to_string()).fetch_optional(self.link()).await?;
        row.map(|row| Ok((row.integer("version")?, row.json("definition")?))).transpose()
    }

    pub async fn insert_process(
        &mut self,
        caller: &Caller,
        project: ProjectId,
        version: i64,
        process: &Process,
        now: Timestamp,
    ) -> Result<()> {
        sql!(
            "INSERT INTO processes (project_id, version, org_id, workspace_id, user_id, definition, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            project.to_string(),
            version,
            caller.org.to_string(),
            caller.workspace.to_string(),
            caller.user.to_string(),
            json(process)?,
            now.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// For a project that has moved to the caller's workspace.
    pub async fn move_process(&mut self, caller: &Caller, project: ProjectId) -> Result<()> {
        let update = "UPDATE processes SET workspace_id = $1 WHERE project_id = $2";
        sql!(update, caller.workspace.to_string(), project.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// That of a project that is gone for good, with its decisions and its webhook.
    pub async fn purge_process(&mut self, project: Uuid) -> Result<()> {
        sql!("DELETE FROM processes WHERE project_id = $1", project.to_string()).execute(self.link()).await?;
        Ok(())
    }
}
