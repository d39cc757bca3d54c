//! The cues that entries are owed, and those that a model has written.

use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{
    id::{EntryId, UserId},
    memory::EntryRecord,
    recall::Place,
};

use super::count;
use crate::{
    Db, Result,
    memory::{entries, entry},
    query::sql,
    row::Row,
};

/// An entry that is owed cues.
#[derive(Debug, Clone)]
pub struct Uncued {
    pub entry: EntryRecord,
    pub place: Place,
    pub attempts: u32,
}

impl Db {
    /// For the entry that got the last place of its scope.
    pub(super) async fn owe_cues(&mut self, new: &EntryRecord) -> Result<()> {
        let insert = "INSERT INTO later_cues (entry_id, org_id, scope_id, user_id, place, due_at)
                      SELECT $2, org_id, scope_id, $3, entries - 1, $4 FROM recall_scopes WHERE scope_id = $1";
        let (scope, at) = (new.scope.id().to_string(), new.created_at.as_millisecond());
        sql!(insert, scope, new.id.to_string(), new.user.to_string(), at).execute(self.link()).await?;
        Ok(())
    }

    /// Those of every organization that have an entry whose cues are due.
    pub async fn scopes_due_cues(&mut self, now: Timestamp) -> Result<Vec<Uuid>> {
        let select = "SELECT DISTINCT scope_id FROM later_cues WHERE due_at IS NOT NULL AND due_at <= $1";
        sql!(select, now.as_millisecond())
            .fetch_all(self.link())
            .await?
            .iter()
            .map(|row| row.id("scope_id"))
            .collect()
    }

    /// The longest due first.
    pub async fn due_cues(&mut self, scope: Uuid, now: Timestamp, limit: u32) -> Result<Vec<Uncued>> {
        let select = concat!(
            "SELECT l.place, l.attempts, e.* FROM later_cues l CROSS JOIN (",
            entries!(
                ") e WHERE e.id = l.entry_id AND l.scope_id = $1 AND l.due_at IS NOT NULL AND l.due_at <= $2"
            ),
            " ORDER BY l.due_at LIMIT $3"
        );
        let uncued = |row: &Row| {
            Ok(Uncued { entry: entry(row)?, place: count(row, "place")?, attempts: count(row, "attempts")? })
        };
        sql!(select, scope.to_string(), now.as_millisecond(), i64::from(limit))
            .fetch_all(self.link())
            .await?
            .iter()
            .map(uncued)
            .collect()
    }

    /// Counts an attempt, and says when the next is due, if ever. False if another has been quicker.
    pub async fn claim_cues(&mut self, read: &Uncued, next: Option<Timestamp>) -> Result<bool> {
        let update = "UPDATE later_cues SET attempts = attempts + 1, due_at = $3
                      WHERE entry_id = $1 AND attempts = $2 AND cues IS NULL";
        let update = sql!(
            update,
            read.entry.id.to_string(),
            i64::from(read.attempts),
            next.map(Timestamp::as_millisecond)
        );
        Ok(update.execute(self.link()).await?.rows_affected() == 1)
    }

    /// False if it has its cues already.
    pub async fn put_cues(&mut self, entry: EntryId, cues: &str) -> Result<bool> {
        let update = "UPDATE later_cues SET cues = $2, due_at = NULL WHERE entry_id = $1 AND cues IS NULL";
        Ok(sql!(update, entry.to_string(), cues).execute(self.link()).await?.rows_affected() == 1)
    }

    /// Puts off those that are due for one person's entries in a scope, with `None` until [`Self::resume_cues`].
    pub async fn put_off_cues(
        &mut self,
        scope: Uuid,
        user: UserId,
        now: Timestamp,
        until: Option<Timestamp>,
    ) -> Result<()> {
        let update = "UPDATE later_cues SET due_at = $4
                      WHERE due_at IS NOT NULL AND due_at <= $3 AND scope_id = $1 AND user_id = $2";
        sql!(
            update,
            scope.to_string(),
            user.to_string(),
            now.as_millisecond(),
            until.map(Timestamp::as_millisecond)
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn resume_cues(&mut self, user: UserId, now: Timestamp) -> Result<()> {
        let update = "UPDATE later_cues SET due_at = $2, attempts = 0 WHERE user_id = $1 AND cues IS NULL";
        sql!(update, user.to_string(), now.as_millisecond()).slow().execute(self.link()).await?;
        Ok(())
    }
}
