//! Who changed access, settings and keys, and who approved what.

use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{
    audit::AuditEntry,
    id::UserId,
    record::{Caller, Cursor},
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json},
};

fn entry(row: &Row) -> Result<AuditEntry> {
    Ok(AuditEntry {
        id: row.id("id")?,
        at: row.time("at")?,
        by: row.id("user_id")?,
        by_name: row.maybe_text("by_name")?,
        action: row.text("action")?,
        detail: row.json("detail")?,
    })
}

impl Db {
    /// As `reader` may read them, the newest first. `words` must occur in an entry's action or detail, or in who made it.
    pub async fn audit(
        &mut self,
        reader: &Caller,
        by: Option<UserId>,
        words: &str,
        after: Cursor,
        limit: u32,
    ) -> Result<Vec<AuditEntry>> {
        let select = "SELECT a.*, COALESCE(NULLIF(u.name, ''), u.email) AS by_name
             FROM (SELECT id, org_id, user_id, at, action,
                       COALESCE(CASE WHEN user_id = $7 THEN own_detail END, detail) AS detail FROM audit) a
             LEFT JOIN users u ON u.id = a.user_id AND u.org_id = a.org_id
             WHERE a.org_id = $1 AND (a.at, a.id) < ($2, $3) AND ($4 = '' OR a.user_id = $4)
               AND LOWER(a.action || ' ' || a.detail || ' ' || COALESCE(u.name, '') || ' ' || COALESCE(u.email, ''))
                   LIKE LOWER($5) ESCAPE '!'
             ORDER BY a.at DESC, a.id DESC LIMIT $6";
        // Spelled as in a stored detail, less the quotes around that.
        let words = json(&words)?.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        let pattern = format!("%{}%", &words[1..words.len() - 1]);
        let by = by.map(|id| id.to_string()).unwrap_or_default();
        let select = sql!(
            select,
            reader.org.to_string(),
            after.millis,
            after.id.to_string(),
            by,
            pattern,
            i64::from(limit),
            reader.user.to_string()
        );
        select.fetch_all(self.link()).await?.iter().map(entry).collect()
    }

    pub async fn insert_audit(
        &mut self,
        by: &Caller,
        id: Uuid,
        at: Timestamp,
        action: &str,
        detail: &str,
        own_detail: Option<&str>,
    ) -> Result<()> {
        sql!(
            "INSERT INTO audit (id, org_id, user_id, at, action, detail, own_detail)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            id.to_string(),
            by.org.to_string(),
            by.user.to_string(),
            at.as_millisecond(),
            action,
            json(&detail)?,
            own_detail.map(|text| json(&text)).transpose()?,
        )
        .execute(self.link())
        .await?;
        Ok(())
    }
}
