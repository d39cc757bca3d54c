//! The selections that runs are owed, and what they came to.

use jiff::Timestamp;
use workstead_core::{
    id::{ChatId, ProcessId, RunId, Seq, UserId, WorkspaceId},
    memory::{
        RunLink,
        selection::{Selection, SelectionRecord, SelectionStatus},
    },
    record::Owner,
    run::RunRecord,
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json, word},
    sharing::chat_open_to,
};

macro_rules! selections {
    ($rest:literal) => {
        concat!("SELECT s.*, r.chat_id, r.user_id FROM selections s JOIN runs r ON r.id = s.run_id ", $rest)
    };
}

fn selection(row: &Row) -> Result<SelectionRecord> {
    Ok(SelectionRecord {
        run: RunLink { chat_id: row.id("chat_id")?, run_id: row.id("run_id")? },
        user: row.id("user_id")?,
        owner: row.id("owner_id")?,
        holder: row.maybe_id("holder")?,
        attempts: row.integer("attempts")?.try_into().unwrap_or(u32::MAX),
        due_at: row.time("due_at")?,
        shown: Selection { status: row.word("status")?, ..row.json("result")? },
    })
}

impl Db {
    pub async fn insert_selection(&mut self, run: &RunRecord, owner: Owner, now: Timestamp) -> Result<()> {
        sql!(
            "INSERT INTO selections (run_id, org_id, owner_id, status, attempts, due_at, result)
             VALUES ($1, $2, $3, 'pending', 0, $4, $5)",
            run.id.to_string(),
            run.org.to_string(),
            owner.id().to_string(),
            now.as_millisecond(),
            json(&Selection::default())?,
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn selection(&mut self, run: RunId) -> Result<Option<SelectionRecord>> {
        let select = sql!(selections!("WHERE s.run_id = $1"), run.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(selection).transpose()
    }

    /// Of every organization, those that have waited longest.
    pub async fn due_selections(&mut self, now: Timestamp, limit: u32) -> Result<Vec<SelectionRecord>> {
        let select = selections!("WHERE s.status = 'pending' AND s.due_at <= $1 ORDER BY s.due_at LIMIT $2");
        let rows = sql!(select, now.as_millisecond(), i64::from(limit)).fetch_all(self.link()).await?;
        rows.iter().map(selection).collect()
    }

    /// Takes a selection up, unless it has been taken or settled since it was read.
    pub async fn claim_selection(
        &mut self,
        read: &SelectionRecord,
        holder: ProcessId,
    ) -> Result<Option<SelectionRecord>> {
        let update = "UPDATE selections SET holder = $3, attempts = attempts + 1
                      WHERE run_id = $1 AND attempts = $2 AND status = 'pending' AND due_at = $4";
        let (run, due_at) = (read.run.run_id.to_string(), read.due_at.as_millisecond());
        let update = sql!(update, run, i64::from(read.attempts), holder.to_string(), due_at);
        let claimed = SelectionRecord { holder: Some(holder), attempts: read.attempts + 1, ..read.clone() };
        Ok((update.execute(self.link()).await?.rows_affected() == 1).then_some(claimed))
    }

    /// Stores what an attempt came to, and lets go. False if it was taken over, or cancelled: then it stays so.
    pub async fn settle_selection(&mut self, held: &SelectionRecord) -> Result<bool> {
        let update = sql!(
            "UPDATE selections SET holder = NULL, result = $3, due_at = $4,
                 status = CASE status WHEN 'cancelled' THEN status ELSE $5 END
             WHERE run_id = $1 AND attempts = $2 RETURNING status",
            held.run.run_id.to_string(),
            i64::from(held.attempts),
            json(&held.shown)?,
            held.due_at.as_millisecond(),
            word(held.shown.status)?,
        );
        let status =
            update.fetch_all(self.link()).await?.first().map(|row| row.word("status")).transpose()?;
        Ok(status.is_some_and(|status: SelectionStatus| status != SelectionStatus::Cancelled))
    }

    /// False unless it had the status `from`.
    pub async fn move_selection(
        &mut self,
        run: RunId,
        from: SelectionStatus,
        to: SelectionStatus,
    ) -> Result<bool> {
        let update = "UPDATE selections SET status = $3 WHERE run_id = $1 AND status = $2";
        let update = sql!(update, run.to_string(), word(from)?, word(to)?);
        Ok(update.execute(self.link()).await?.rows_affected() == 1)
    }

    /// A chat's runs from the one that holds a place on, if they have to do with memory. The newest first.
    pub async fn remembering_runs(&mut self, chat: ChatId, from: Seq) -> Result<Vec<RunId>> {
        let select = "SELECT id FROM runs r WHERE chat_id = $1
                AND first_seq >= (SELECT COALESCE(MAX(first_seq), 0) FROM runs WHERE chat_id = $1 AND first_seq <= $2)
                AND (EXISTS (SELECT 1 FROM selections WHERE run_id = r.id)
                     OR EXISTS (SELECT 1 FROM entries WHERE run_id = r.id))
            ORDER BY first_seq DESC";
        sql!(select, chat.to_string(), from)
            .fetch_all(self.link())
            .await?
            .iter()
            .map(|row| row.id("id"))
            .collect()
    }

    /// A run's workspace and its place in the log, if the user can open its chat.
    pub async fn whereabouts(&mut self, user: UserId, run: RunId) -> Result<Option<(WorkspaceId, Seq)>> {
        let select = concat!(
            "SELECT c.workspace_id, r.first_seq
             FROM runs r JOIN chats c ON c.id = r.chat_id JOIN workspaces w ON w.id = c.workspace_id
             WHERE r.id = $1 AND c.deleted_at IS NULL AND w.deleted_at IS NULL AND ",
            chat_open_to!("$2")
        );
        let row = sql!(select, run.to_string(), user.to_string()).fetch_optional(self.link()).await?;
        row.map(|row| Ok((row.id("workspace_id")?, row.integer("first_seq")?))).transpose()
    }
}
