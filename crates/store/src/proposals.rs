//! Proposals, and which chats work on a private copy.

use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};
use uuid::Uuid;
use workstead_core::{
    id::{ChatId, CopyId, ProjectId, ProposalId, RunId},
    proposal::ProposalRecord,
    record::{Caller, Cursor},
    run::Outcome,
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json, word},
    sharing::{checked_user, open_to},
    users::caller,
};

/// Those that have been made, in the projects that `$2` can open in the workspace `$1`.
macro_rules! shown {
    ($rest:literal) => {
        concat!(
            "SELECT p.* FROM proposals p JOIN projects j ON j.id = p.project_id AND j.workspace_id = p.workspace_id
             WHERE p.workspace_id = $1 AND p.revision > 0 AND ",
            open_to!("$2", "p.workspace_id", "p.project_id"),
            " AND ",
            $rest
        )
    };
}

fn proposal<D: DeserializeOwned>(row: &Row) -> Result<ProposalRecord<D>> {
    Ok(ProposalRecord {
        id: row.id("id")?,
        org: row.id("org_id")?,
        workspace: row.id("workspace_id")?,
        project: row.id("project_id")?,
        copy: row.id("copy_id")?,
        user: row.id("user_id")?,
        chat: row.maybe_id("chat_id")?,
        task: row.maybe_id("task_id")?,
        status: row.word("status")?,
        revision: row.integer("revision")?.try_into().unwrap_or(u32::MAX),
        patch: row.maybe_id("patch")?,
        is_due: row.flag("is_due")?,
        runs: row.json("runs")?,
        details: row.json("details")?,
        created_at: row.time("created_at")?,
        updated_at: row.time("updated_at")?,
    })
}

impl Db {
    /// Adds one, or replaces one that [`Self::lock_proposal`] gave.
    pub async fn put_proposal(&mut self, record: &ProposalRecord<impl Serialize>) -> Result<()> {
        sql!(
            "INSERT INTO proposals (id, org_id, workspace_id, project_id, copy_id, user_id, chat_id, task_id, status,
                 revision, patch, is_due, runs, details, created_at, updated_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
             ON CONFLICT (id) DO UPDATE SET user_id = $6, chat_id = $7, status = $9, revision = $10, patch = $11,
                 is_due = $12, runs = $13, details = $14, updated_at = $16",
            record.id.to_string(),
            record.org.to_string(),
            record.workspace.to_string(),
            record.project.to_string(),
            record.copy.to_string(),
            record.user.to_string(),
            record.chat.map(|id| id.to_string()),
            record.task.map(|id| id.to_string()),
            word(record.status)?,
            i64::from(record.revision),
            record.patch.map(|id| id.to_string()),
            i64::from(record.is_due),
            json(&record.runs)?,
            json(&record.details)?,
            record.created_at.as_millisecond(),
            record.updated_at.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn proposal_of_copy<D: DeserializeOwned>(
        &mut self,
        copy: CopyId,
    ) -> Result<Option<ProposalRecord<D>>> {
        let select = sql!("SELECT * FROM proposals WHERE copy_id = $1", copy.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(proposal).transpose()
    }

    /// Nobody else changes it until the transaction ends.
    pub async fn lock_proposal<D: DeserializeOwned>(
        &mut self,
        copy: CopyId,
    ) -> Result<Option<ProposalRecord<D>>> {
        let update =
            sql!("UPDATE proposals SET status = status WHERE copy_id = $1 RETURNING *", copy.to_string());
        update.fetch_all(self.link()).await?.first().map(proposal).transpose()
    }

    pub async fn proposal<D: DeserializeOwned>(
        &mut self,
        caller: &Caller,
        id: ProposalId,
    ) -> Result<Option<ProposalRecord<D>>> {
        let select =
            sql!(shown!("p.id = $3"), caller.workspace.to_string(), checked_user(caller), id.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(proposal).transpose()
    }

    /// Newest first, and with a chat only its own.
    pub async fn proposals<D: DeserializeOwned>(
        &mut self,
        caller: &Caller,
        project: ProjectId,
        chat: Option<ChatId>,
        after: Cursor,
        limit: u32,
    ) -> Result<Vec<ProposalRecord<D>>> {
        let select = sql!(
            shown!(
                "p.project_id = $3 AND (CAST($4 AS TEXT) IS NULL OR p.chat_id = $4) AND (p.created_at, p.id) < ($5, $6)
                 ORDER BY p.created_at DESC, p.id DESC LIMIT $7"
            ),
            caller.workspace.to_string(),
            checked_user(caller),
            project.to_string(),
            chat.map(|id| id.to_string()),
            after.millis,
            after.id.to_string(),
            i64::from(limit),
        );
        select.fetch_all(self.link()).await?.iter().map(proposal).collect()
    }

    pub async fn has_undecided_proposals(&mut self, project: ProjectId) -> Result<bool> {
        let select = "SELECT 1 FROM proposals
                      WHERE project_id = $1 AND status IN ('working', 'checking', 'open', 'accepting') LIMIT 1";
        Ok(sql!(select, project.to_string()).fetch_optional(self.link()).await?.is_some())
    }

    /// The copies, of every organization, whose proposals wait for nothing but their errand.
    pub async fn due_proposals(&mut self) -> Result<Vec<CopyId>> {
        let select = "SELECT p.copy_id FROM proposals p WHERE p.is_due = 1
                AND EXISTS (SELECT 1 FROM projects j JOIN workspaces w ON w.id = j.workspace_id
                            WHERE j.id = p.project_id AND w.id = p.workspace_id AND w.deleted_at IS NULL)
                AND (p.status <> 'working' OR NOT EXISTS (SELECT 1 FROM runs WHERE chat_id = p.chat_id AND outcome IS NULL))";
        sql!(select).fetch_all(self.link()).await?.iter().map(|row| row.id("copy_id")).collect()
    }

    /// Deletes those that were decided before `time`, and returns them.
    pub async fn prune_proposals<D: DeserializeOwned>(
        &mut self,
        time: Timestamp,
    ) -> Result<Vec<ProposalRecord<D>>> {
        let delete = "DELETE FROM proposals WHERE is_due = 0 AND updated_at < $1
                      AND status IN ('accepted', 'rejected', 'undone', 'withdrawn') RETURNING *";
        sql!(delete, time.as_millisecond()).fetch_all(self.link()).await?.iter().map(proposal).collect()
    }

    pub async fn delete_proposal(&mut self, id: ProposalId) -> Result<()> {
        sql!("DELETE FROM proposals WHERE id = $1", id.to_string()).execute(self.link()).await?;
        Ok(())
    }

    pub async fn purge_proposals(&mut self, project: Uuid) -> Result<()> {
        sql!("DELETE FROM proposals WHERE project_id = $1", project.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// Its member as they are now, in its workspace, and whether they may still work in its project.
    pub async fn proposer(&mut self, id: ProposalId) -> Result<(Caller, bool)> {
        let select = concat!(
            "SELECT u.id, u.org_id, u.role, u.owns_install, w.id AS workspace_id, w.is_personal, w.is_shared,
                 CAST(CASE WHEN u.removed_at IS NULL AND u.role <> 'viewer' AND ",
            open_to!("u.id", "w.id", "p.project_id"),
            " THEN 1 ELSE 0 END AS BIGINT) AS may_work
             FROM proposals p JOIN users u ON u.id = p.user_id JOIN workspaces w ON w.id = p.workspace_id
             WHERE p.id = $1"
        );
        let row = sql!(select, id.to_string()).fetch_one(self.link()).await?;
        let found = caller(&row)?;
        Ok((Caller { owns_install: found.owns_install && !found.in_shared, ..found }, row.flag("may_work")?))
    }

    /// `None` while it goes on, or once it is purged.
    pub async fn outcome_of(&mut self, run: RunId) -> Result<Option<Outcome>> {
        let row = sql!("SELECT outcome FROM runs WHERE id = $1", run.to_string())
            .fetch_optional(self.link())
            .await?;
        row.map_or(Ok(None), |row| row.maybe_json("outcome"))
    }

    /// False if the chat has one already, or has left the project.
    pub async fn give_copy(&mut self, chat: ChatId, project: ProjectId, copy: CopyId) -> Result<bool> {
        let update = "UPDATE chats SET copy_id = $3 WHERE id = $1 AND project_id = $2 AND copy_id IS NULL";
        let update = sql!(update, chat.to_string(), project.to_string(), copy.to_string());
        Ok(update.execute(self.link()).await?.rows_affected() == 1)
    }

    /// The chats that work on a copy lose it, and will ask for a new one. Returns them.
    pub async fn release_copy(&mut self, project: ProjectId, copy: CopyId) -> Result<Vec<ChatId>> {
        let update = "UPDATE chats SET copy_id = NULL, private_copy = 1 WHERE project_id = $1 AND copy_id = $2 RETURNING id";
        let rows = sql!(update, project.to_string(), copy.to_string()).fetch_all(self.link()).await?;
        rows.iter().map(|row| row.id("id")).collect()
    }

    pub async fn set_private_copy(&mut self, chat: ChatId, is_on: bool) -> Result<()> {
        let update =
            sql!("UPDATE chats SET private_copy = $2 WHERE id = $1", chat.to_string(), i64::from(is_on));
        update.execute(self.link()).await?;
        Ok(())
    }
}
