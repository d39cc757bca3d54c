//! The webhooks that start tasks, and the messages that have come to them.

use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{
    id::{ProjectId, TaskId},
    process::HookRecord,
};

use crate::{Db, Result, query::sql, row::Row};

fn hook(row: &Row) -> Result<HookRecord> {
    Ok(HookRecord {
        id: row.id("id")?,
        org: row.id("org_id")?,
        project: row.id("project_id")?,
        user: row.id("user_id")?,
        request: row.text("request")?,
        sealed_secret: row.text("sealed_secret")?,
    })
}

impl Db {
    /// Inserts or updates it. Its project must have a process.
    pub async fn put_hook(&mut self, hook: &HookRecord) -> Result<()> {
        sql!(
            "INSERT INTO hooks (id, org_id, project_id, version, user_id, request, sealed_secret)
             VALUES ($1, $2, $3, (SELECT MAX(version) FROM processes WHERE project_id = $3), $4, $5, $6)
             ON CONFLICT (id) DO UPDATE SET user_id = $4, request = $5, sealed_secret = $6",
            hook.id.to_string(),
            hook.org.to_string(),
            hook.project.to_string(),
            hook.user.to_string(),
            &hook.request,
            &hook.sealed_secret,
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn hook(&mut self, id: Uuid) -> Result<Option<HookRecord>> {
        let select = sql!("SELECT * FROM hooks WHERE id = $1", id.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(hook).transpose()
    }

    pub async fn hook_of(&mut self, project: ProjectId) -> Result<Option<HookRecord>> {
        let select = sql!("SELECT * FROM hooks WHERE project_id = $1", project.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(hook).transpose()
    }

    /// False if the project had none.
    pub async fn delete_hook(&mut self, project: ProjectId) -> Result<bool> {
        let delete = sql!("DELETE FROM hooks WHERE project_id = $1", project.to_string());
        Ok(delete.execute(self.link()).await?.rows_affected() == 1)
    }

    pub async fn insert_hook_message(
        &mut self,
        hook: &HookRecord,
        key: &str,
        task: TaskId,
        now: Timestamp,
    ) -> Result<()> {
        let insert = "INSERT INTO hook_messages (hook_id, message_key, org_id, task_id, at) VALUES ($1, $2, $3, $4, $5)";
        sql!(insert, hook.id.to_string(), key, hook.org.to_string(), task.to_string(), now.as_millisecond())
            .execute(self.link())
            .await?;
        Ok(())
    }

    /// The task that a message started, if it has come before.
    pub async fn task_of_message(&mut self, hook: Uuid, key: &str) -> Result<Option<TaskId>> {
        let select = sql!(
            "SELECT task_id FROM hook_messages WHERE hook_id = $1 AND message_key = $2",
            hook.to_string(),
            key
        );
        select.fetch_optional(self.link()).await?.map(|row| row.id("task_id")).transpose()
    }

    /// The task and time of a message, counted back from the latest, which is 1.
    pub async fn nth_latest_message(&mut self, hook: Uuid, nth: i64) -> Result<Option<(TaskId, Timestamp)>> {
        let select =
            "SELECT task_id, at FROM hook_messages WHERE hook_id = $1 ORDER BY at DESC LIMIT 1 OFFSET $2";
        let row = sql!(select, hook.to_string(), nth - 1).fetch_optional(self.link()).await?;
        row.map(|row| Ok((row.id("task_id")?, row.time("at")?))).transpose()
    }
}
