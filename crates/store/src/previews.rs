//! The tickets of previews, when several processes must know them.

use jiff::Timestamp;
use workstead_core::{id::UserId, record::Caller};

use crate::{Db, Result, query::sql};

impl Db {
    /// Stores a ticket, or renews the one that has the same terms. Returns the `sealed` of whichever it is.
    pub async fn put_ticket(
        &mut self,
        caller: &Caller,
        hash: &str,
        terms_hash: &str,
        sealed: &str,
        expires: Timestamp,
    ) -> Result<String> {
        let insert = sql!(
            "INSERT INTO preview_tickets (hash, org_id, user_id, terms_hash, sealed, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (user_id, terms_hash) DO UPDATE SET expires_at = $6 RETURNING sealed",
            hash,
            caller.org.to_string(),
            caller.user.to_string(),
            terms_hash,
            sealed,
            expires.as_millisecond(),
        );
        insert.fetch_one(self.link()).await?.text("sealed")
    }

    /// What was sealed with it, and when it expires.
    pub async fn ticket(&mut self, hash: &str, now: Timestamp) -> Result<Option<(String, Timestamp)>> {
        let select = "SELECT sealed, expires_at FROM preview_tickets WHERE hash = $1 AND expires_at > $2";
        let row = sql!(select, hash, now.as_millisecond()).fetch_optional(self.link()).await?;
        row.map(|row| Ok((row.text("sealed")?, row.time("expires_at")?))).transpose()
    }

    pub async fn delete_expired_tickets(&mut self, now: Timestamp) -> Result<()> {
        let delete = sql!("DELETE FROM preview_tickets WHERE expires_at <= $1", now.as_millisecond());
        delete.execute(self.link()).await?;
        Ok(())
    }

    /// Leaves a person only the `most` that last longest.
    pub async fn thin_out_tickets(&mut self, user: UserId, most: usize) -> Result<()> {
        let delete = "DELETE FROM preview_tickets WHERE user_id = $1 AND hash NOT IN (
                          SELECT hash FROM preview_tickets WHERE user_id = $1 ORDER BY expires_at DESC LIMIT $2)";
        sql!(delete, user.to_string(), i64::try_from(most).unwrap_or(i64::MAX)).execute(self.link()).await?;
        Ok(())
    }
}
