//! How the install's owner has changed the core layer, and the edits that others propose to it.

use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{id::OrgId, record::Cursor};

use super::{Author, user_name};
use crate::{Db, Result, query::sql, row::Row};

/// What stands in place of a shipped file, or beside those.
#[derive(Debug, Clone)]
pub struct CoreFile {
    pub path: String,
    /// `None` if it is deleted.
    pub size: Option<u64>,
    pub modified_at: Timestamp,
}

#[derive(Debug, Clone)]
pub struct ProposedEdit {
    pub id: Uuid,
    pub org: OrgId,
    pub org_name: String,
    pub user_name: String,
    pub is_by_agent: bool,
    pub path: String,
    /// The file's text when this was proposed.
    pub base: String,
    /// `None` to delete the file.
    pub text: Option<String>,
    pub created_at: Timestamp,
}

macro_rules! select_edits {
    ($rest:literal) => {
        concat!(
            "SELECT e.*, organizations.name AS org_name, ",
            user_name!(),
            " FROM proposed_edits AS e
             JOIN organizations ON organizations.id = e.org_id JOIN users ON users.id = e.user_id WHERE ",
            $rest
        )
    };
}

fn edit(row: &Row) -> Result<ProposedEdit> {
    Ok(ProposedEdit {
        id: row.id("id")?,
        org: row.id("org_id")?,
        org_name: row.text("org_name")?,
        user_name: row.text("user_name")?,
        is_by_agent: row.maybe_text("run_id")?.is_some(),
        path: row.text("path")?,
        base: row.text("base")?,
        text: row.maybe_text("text")?,
        created_at: row.time("created_at")?,
    })
}

impl Db {
    pub async fn core_files(&mut self) -> Result<Vec<CoreFile>> {
        let select = "SELECT path, CAST(octet_length(text) AS BIGINT) AS size, modified_at FROM core_files ORDER BY path";
        let file = |row: &Row| {
            let size = row.maybe("size", Row::integer)?.map(i64::cast_unsigned);
            Ok(CoreFile { path: row.text("path")?, size, modified_at: row.time("modified_at")? })
        };
        sql!(select).fetch_all(self.link()).await?.iter().map(file).collect()
    }

    pub async fn core_text(&mut self, path: &str) -> Result<Option<String>> {
        let row =
            sql!("SELECT text FROM core_files WHERE path = $1", path).fetch_optional(self.link()).await?;
        row.map_or(Ok(None), |row| row.maybe_text("text"))
    }

    /// With no text, it hides a shipped file.
    pub async fn put_core_file(&mut self, path: &str, text: Option<&str>, now: Timestamp) -> Result<()> {
        let upsert = "INSERT INTO core_files (path, text, modified_at) VALUES ($1, $2, $3)
                      ON CONFLICT (path) DO UPDATE SET text = $2, modified_at = $3";
        sql!(upsert, path, text, now.as_millisecond()).execute(self.link()).await?;
        Ok(())
    }

    pub async fn forget_core_file(&mut self, path: &str) -> Result<()> {
        sql!("DELETE FROM core_files WHERE path = $1", path).execute(self.link()).await?;
        Ok(())
    }

    /// Unless the organization has proposed the very same already.
    pub async fn propose_edit(
        &mut self,
        by: &Author,
        id: Uuid,
        path: &str,
        base: &str,
        text: Option<&str>,
        now: Timestamp,
    ) -> Result<()> {
        sql!(
            "INSERT INTO proposed_edits (id, org_id, user_id, run_id, path, base, text, created_at)
             SELECT $1, $2, $3, $4, $5, $6, $7, $8 WHERE NOT EXISTS (
                 SELECT 1 FROM proposed_edits
                 WHERE org_id = $2 AND path = $5 AND base = $6 AND text IS NOT DISTINCT FROM $7
             )",
            id.to_string(),
            by.org.to_string(),
            by.user.to_string(),
            by.run.map(|run| run.to_string()),
            path,
            base,
            text,
            now.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn count_proposed_edits(&mut self, org: OrgId) -> Result<i64> {
        let select = sql!("SELECT COUNT(*) AS edits FROM proposed_edits WHERE org_id = $1", org.to_string());
        select.fetch_one(self.link()).await?.integer("edits")
    }

    /// Of one organization or of all, newest first.
    pub async fn proposed_edits(
        &mut self,
        org: Option<OrgId>,
        after: Cursor,
        limit: u32,
    ) -> Result<Vec<ProposedEdit>> {
        let select = select_edits!(
            "e.org_id = COALESCE($1, e.org_id) AND (e.created_at, e.id) < ($2, $3)
             ORDER BY e.created_at DESC, e.id DESC LIMIT $4"
        );
        let org = org.map(|org| org.to_string());
        let select = sql!(select, org, after.millis, after.id.to_string(), i64::from(limit));
        select.fetch_all(self.link()).await?.iter().map(edit).collect()
    }

    /// Removes it. Only one of any who try at once is given it.
    pub async fn take_proposed_edit(&mut self, id: Uuid) -> Result<Option<ProposedEdit>> {
        let found = sql!(select_edits!("e.id = $1"), id.to_string()).fetch_optional(self.link()).await?;
        let deleted = sql!("DELETE FROM proposed_edits WHERE id = $1", id.to_string()).execute(self.link());
        let is_taken = deleted.await?.rows_affected() == 1;
        found.as_ref().filter(|_| is_taken).map(edit).transpose()
    }
}
