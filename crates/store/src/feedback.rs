//! The feedback inbox.

use workstead_core::{
    feedback::{FeedbackRecord, FeedbackStatus},
    id::{FeedbackId, OrgId, RunId},
    record::{Caller, Cursor},
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json, word},
};

fn feedback(row: &Row) -> Result<FeedbackRecord> {
    Ok(FeedbackRecord {
        id: row.id("id")?,
        user: row.id("user_id")?,
        chat: row.id("chat_id")?,
        run: row.id("run_id")?,
        text: row.json("text")?,
        status: row.word("status")?,
        created_at: row.time("created_at")?,
    })
}

impl Db {
    pub async fn insert_feedback(
        &mut self,
        org: OrgId,
        new: &FeedbackRecord,
        is_approved: bool,
    ) -> Result<()> {
        sql!(
            "INSERT INTO feedback (id, org_id, user_id, chat_id, run_id, text, status, created_at, is_approved)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
            new.id.to_string(),
            org.to_string(),
            new.user.to_string(),
            new.chat.to_string(),
            new.run.to_string(),
            json(&new.text)?,
            word(new.status)?,
            new.created_at.as_millisecond(),
            i64::from(is_approved),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn feedback_of_run(&mut self, run: RunId) -> Result<Vec<FeedbackRecord>> {
        let select = "SELECT * FROM feedback WHERE run_id = $1";
        sql!(select, run.to_string()).fetch_all(self.link()).await?.iter().map(feedback).collect()
    }

    /// Those that `reader` may read, the newest first.
    pub async fn feedback(
        &mut self,
        reader: &Caller,
        status: Option<FeedbackStatus>,
        after: Cursor,
        limit: u32,
    ) -> Result<Vec<FeedbackRecord>> {
        let rows = sql!(
            "SELECT * FROM feedback WHERE org_id = $1 AND $2 IN ('', status) AND (created_at, id) < ($3, $4)
             AND (is_approved = 1 OR user_id = $6) ORDER BY created_at DESC, id DESC LIMIT $5",
            reader.org.to_string(),
            status.map(word).transpose()?.unwrap_or_default(),
            after.millis,
            after.id.to_string(),
            i64::from(limit),
            reader.user.to_string(),
        );
        rows.fetch_all(self.link()).await?.iter().map(feedback).collect()
    }

    /// `None` if there is no such report that `reader` may read.
    pub async fn set_feedback_status(
        &mut self,
        reader: &Caller,
        id: FeedbackId,
        status: FeedbackStatus,
    ) -> Result<Option<FeedbackRecord>> {
        let update = "UPDATE feedback SET status = $3 WHERE org_id = $1 AND id = $2
                      AND (is_approved = 1 OR user_id = $4) RETURNING *";
        let rows =
            sql!(update, reader.org.to_string(), id.to_string(), word(status)?, reader.user.to_string())
                .fetch_all(self.link())
                .await?;
        rows.first().map(feedback).transpose()
    }
}
