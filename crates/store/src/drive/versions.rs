//! Every change to a drive, with who made it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use workstead_core::id::{OrgId, RunId, UserId};
pub use workstead_core::library::Cause;

use super::{in_subtree, user_name};
use crate::{
    Db, Result,
    query::sql,
    row::{Row, word},
};

/// Who changes which drive, and in which run.
#[derive(Debug, Clone, Copy)]
pub struct Author {
    pub org: OrgId,
    pub user: UserId,
    pub run: Option<RunId>,
    pub cause: Cause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Written,
    Deleted,
    /// Away from this path.
    Moved,
    FolderMade,
    FolderDeleted,
}

#[derive(Debug, Clone)]
pub struct Version {
    pub id: i64,
    pub path: String,
    pub change: Change,
    pub cause: Cause,
    /// The version of a file that this one replaced.
    pub previous: Option<i64>,
    pub size: u64,
    pub at: Timestamp,
    pub user_name: String,
    pub run: Option<RunId>,
}

macro_rules! select_versions {
    ($rest:expr) => {
        concat!(
            "SELECT v.id, path, change, cause, previous, size, at, run_id, ",
            user_name!(),
            " FROM drive_versions AS v JOIN users ON users.id = v.user_id WHERE ",
            $rest
        )
    };
}

fn version(row: &Row) -> Result<Version> {
    Ok(Version {
        id: row.integer("id")?,
        path: row.text("path")?,
        change: row.word("change")?,
        cause: row.word("cause")?,
        previous: row.maybe("previous", Row::integer)?,
        size: row.integer("size")?.cast_unsigned(),
        at: row.time("at")?,
        user_name: row.text("user_name")?,
        run: row.maybe_id("run_id")?,
    })
}

/// Inserts the versions that `$source` gives. `$1` to `$6` are those of their first columns.
macro_rules! insert_versions {
    ($source:expr, $by:expr, $path:expr, $now:expr $(, $parameter:expr)* $(,)?) => {
        sql!(
            concat!(
                "INSERT INTO drive_versions (org_id, user_id, run_id, cause, at, path, change, previous, size, bytes) ",
                $source
            ),
            $by.org.to_string(),
            $path,
            $by.user.to_string(),
            $by.run.map(|run| run.to_string()),
            word($by.cause)?,
            $now.as_millisecond()
            $(, $parameter)*
        )
    };
}

impl Db {
    /// Those of a file, newest first.
    pub async fn file_history(
        &mut self,
        org: OrgId,
        path: &str,
        before: i64,
        limit: u32,
    ) -> Result<Vec<Version>> {
        let select = select_versions!(
            "v.org_id = $1 AND path = $2 AND v.id < $3 AND change NOT LIKE 'folder-%' ORDER BY v.id DESC LIMIT $4"
        );
        let rows = sql!(select, org.to_string(), path, before, i64::from(limit)).fetch_all(self.link());
        rows.await?.iter().map(version).collect()
    }

    /// The deletions after which no file has had the path, newest first.
    pub async fn deleted_files(&mut self, org: OrgId, before: i64, limit: u32) -> Result<Vec<Version>> {
        let select = select_versions!(
            "v.org_id = $1 AND change = 'deleted' AND v.id < $2 AND NOT EXISTS (
                 SELECT 1 FROM drive_versions AS later
                 WHERE later.org_id = $1 AND later.path = v.path AND later.id > v.id AND later.change = 'written'
             ) ORDER BY v.id DESC LIMIT $3"
        );
        let rows = sql!(select, org.to_string(), before, i64::from(limit)).fetch_all(self.link());
        rows.await?.iter().map(version).collect()
    }

    /// What a run did, and what undoing and redoing it did, oldest first.
    pub async fn run_versions(&mut self, run: RunId) -> Result<Vec<Version>> {
        let select = sql!(select_versions!("run_id = $1 ORDER BY v.id"), run.to_string());
        select.fetch_all(self.link()).await?.iter().map(version).collect()
    }

    /// All that went in the last deletion of a path up to a time, in the order of their paths.
    pub async fn deletion(&mut self, org: OrgId, path: &str, up_to: Timestamp) -> Result<Vec<Version>> {
        let select = select_versions!(concat!(
            "v.",
            in_subtree!(),
            " AND change LIKE '%deleted' AND at = (
                 SELECT MAX(at) FROM drive_versions WHERE org_id = $1 AND path = $2 AND change LIKE '%deleted' AND at <= $3
             ) ORDER BY path"
        ));
        let rows = sql!(select, org.to_string(), path, up_to.as_millisecond()).fetch_all(self.link());
        rows.await?.iter().map(version).collect()
    }

    pub async fn drive_version(&mut self, org: OrgId, id: i64) -> Result<Option<Version>> {
        let select = sql!(select_versions!("v.id = $2 AND v.org_id = $1"), org.to_string(), id);
        select.fetch_optional(self.link()).await?.as_ref().map(version).transpose()
    }

    /// `None` unless the version wrote a file.
    pub async fn version_bytes(&mut self, org: OrgId, id: i64) -> Result<Option<Vec<u8>>> {
        let select = "SELECT bytes FROM drive_versions WHERE id = $2 AND org_id = $1 AND change = 'written'";
        let row = sql!(select, org.to_string(), id).fetch_optional(self.link()).await?;
        row.map(|row| row.bytes("bytes").map(Vec::from)).transpose()
    }

    /// Of one drive or of all, removes what was replaced or deleted before a time. It needs a transaction.
    pub async fn prune_drive_versions(&mut self, org: Option<OrgId>, before: Timestamp) -> Result<()> {
        macro_rules! due {
            () => {
                "(previous IS NOT NULL OR change <> 'written') AND at < $1 AND (org_id = $2 OR $2 IS NULL)"
            };
        }
        let (org, mut removed) = (org.map(|org| org.to_string()), 0);
        for statement in [
            concat!(
                "DELETE FROM drive_versions WHERE id IN (SELECT previous FROM drive_versions WHERE ",
                due!(),
                ")"
            ),
            concat!("DELETE FROM drive_versions WHERE change <> 'written' AND ", due!()),
            concat!("UPDATE drive_versions SET previous = NULL WHERE ", due!()),
        ] {
            removed += sql!(statement, before.as_millisecond(), org.as_deref())
                .slow()
                .execute(self.link())
                .await?
                .rows_affected();
        }
        if removed > 0 {
            let recount = "UPDATE drive_entries SET size = (
                               SELECT COALESCE(SUM(size), 0) FROM drive_versions
                               WHERE org_id = drive_entries.org_id AND change = 'written'
                           ) WHERE path = '/' AND org_id IN (SELECT id FROM organizations WHERE id = $1 OR $1 IS NULL)";
            sql!(recount, org).slow().execute(self.link()).await?;
        }
        Ok(())
    }

    pub(super) async fn insert_version(
        &mut self,
        by: &Author,
        path: &str,
        previous: Option<i64>,
        bytes: Option<&[u8]>,
        now: Timestamp,
    ) -> Result<i64> {
        let change = word(if bytes.is_some() { Change::Written } else { Change::FolderMade })?;
        let bytes = bytes.unwrap_or_default();
        let insert = insert_versions!(
            "VALUES ($1, $3, $4, $5, $6, $2, $7, $8, $9, $10) RETURNING id",
            by,
            path,
            now,
            change,
            previous,
            (bytes.len() as u64).cast_signed(),
            bytes,
        );
        insert.fetch_one(self.link()).await?.integer("id")
    }

    /// For a path and all that is in it. `change` is that of the files.
    pub(super) async fn insert_removals(
        &mut self,
        by: &Author,
        path: &str,
        change: Change,
        now: Timestamp,
    ) -> Result<()> {
        let insert = insert_versions!(
            concat!(
                "SELECT $1, $3, $4, $5, $6, path, CASE WHEN is_folder = 1 THEN 'folder-deleted' ELSE $7 END,
                        CASE WHEN is_folder = 0 THEN version END, size, $8
                 FROM drive_entries WHERE ",
                in_subtree!()
            ),
            by,
            path,
            now,
            word(change)?,
            Vec::<u8>::new(),
        );
        insert.execute(self.link()).await?;
        Ok(())
    }

    /// For a path and all that is in it, under the names that a move gives them.
    pub(super) async fn insert_arrivals(
        &mut self,
        by: &Author,
        from: &str,
        to: &str,
        now: Timestamp,
    ) -> Result<()> {
        let insert = insert_versions!(
            concat!(
                "SELECT $1, $3, $4, $5, $6, $7 || substr(path, length($2) + 1),
                        CASE WHEN is_folder = 1 THEN 'folder-made' ELSE 'written' END, NULL, size,
                        COALESCE((SELECT bytes FROM drive_versions WHERE id = version), $8)
                 FROM drive_entries WHERE ",
                in_subtree!()
            ),
            by,
            from,
            now,
            to,
            Vec::<u8>::new(),
        );
        insert.execute(self.link()).await?;
        Ok(())
    }
}
