//! Each organization's drive. Paths are absolute, and sort by their bytes.

mod core;
mod scan;
mod versions;

use std::ops::Range;

use jiff::Timestamp;
use workstead_core::id::OrgId;

pub use self::{
    core::{CoreFile, ProposedEdit},
    scan::{Scanned, Stretch},
    versions::{Author, Cause, Change, Version},
};
use crate::{Db, Result, query::sql, row::Row};

/// The condition for the path `$2` and all that is in it. `0` is the character after `/`.
macro_rules! in_subtree {
    () => {
        "org_id = $1 AND path >= $2 AND path < $2 || '0' AND (path = $2 OR path > $2 || '/')"
    };
}
use in_subtree;

/// The install's owner may have neither a name nor an address.
macro_rules! user_name {
    () => {
        "COALESCE(NULLIF(users.name, ''), users.email, 'the owner') AS user_name"
    };
}
pub(crate) use user_name;

macro_rules! from_range {
    () => {
        "FROM drive_entries WHERE org_id = $1 AND path >= $2 AND path < $3 AND path <> '/'"
    };
}
use from_range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    pub is_folder: bool,
    pub size: u64,
    /// For `/`, a number that grows with every change to the drive.
    pub version: i64,
    pub modified_at: Timestamp,
}

fn entry(row: &Row) -> Result<Entry> {
    Ok(Entry {
        is_folder: row.flag("is_folder")?,
        size: row.integer("size")?.cast_unsigned(),
        version: row.integer("version")?,
        modified_at: row.time("modified_at")?,
    })
}

fn parent(path: &str) -> &str {
    &path[..path.rfind('/').unwrap_or_default().max(1)]
}

/// The paths at any depth of a folder.
pub fn inside(folder: &str) -> Range<String> {
    let folder = folder.trim_end_matches('/');
    format!("{folder}/")..format!("{folder}0")
}

impl Db {
    /// Makes the drive's other writers wait until this transaction ends. It comes before any change.
    pub async fn lock_drive(&mut self, org: OrgId, now: Timestamp) -> Result<()> {
        let upsert = "INSERT INTO drive_entries (org_id, path, parent, is_folder, size, version, modified_at)
                      VALUES ($1, '/', '', 1, 0, 1, $2)
                      ON CONFLICT (org_id, path) DO UPDATE SET version = drive_entries.version + 1";
        sql!(upsert, org.to_string(), now.as_millisecond()).execute(self.link()).await?;
        Ok(())
    }

    /// The size of its files, with their histories.
    pub async fn drive_bytes(&mut self, org: OrgId) -> Result<u64> {
        Ok(self.drive_entry(org, "/").await?.map_or(0, |root| root.size))
    }

    pub async fn drive_entry(&mut self, org: OrgId, path: &str) -> Result<Option<Entry>> {
        let select =
            sql!("SELECT * FROM drive_entries WHERE org_id = $1 AND path = $2", org.to_string(), path);
        select.fetch_optional(self.link()).await?.as_ref().map(entry).transpose()
    }

    /// With its bytes, of which a folder has none.
    pub async fn drive_file(&mut self, org: OrgId, path: &str) -> Result<Option<(Entry, Vec<u8>)>> {
        let select = "SELECT is_folder, size, version, modified_at,
                             (SELECT bytes FROM drive_versions WHERE id = version AND is_folder = 0) AS bytes
                      FROM drive_entries WHERE org_id = $1 AND path = $2";
        let row = sql!(select, org.to_string(), path).fetch_optional(self.link()).await?;
        let file = |row: Row| Ok((entry(&row)?, row.maybe("bytes", Row::bytes)?.unwrap_or_default().into()));
        row.map(file).transpose()
    }

    /// The paths in a folder, and whether each is a folder.
    pub async fn drive_folder(&mut self, org: OrgId, folder: &str) -> Result<Vec<(String, bool)>> {
        let select = "SELECT path, is_folder FROM drive_entries WHERE org_id = $1 AND parent = $2";
        let rows = sql!(select, org.to_string(), folder).fetch_all(self.link()).await?;
        rows.iter().map(|row| Ok((row.text("path")?, row.flag("is_folder")?))).collect()
    }

    pub async fn has_drive_entries(&mut self, org: OrgId, paths: &Range<String>) -> Result<bool> {
        let select = concat!("SELECT 1 AS found ", from_range!(), " LIMIT 1");
        let select = sql!(select, org.to_string(), &paths.start, &paths.end);
        Ok(select.fetch_optional(self.link()).await?.is_some())
    }

    /// In bytes, of a path and all that is in it.
    pub async fn longest_drive_path(&mut self, org: OrgId, path: &str) -> Result<usize> {
        let select = concat!(
            "SELECT CAST(COALESCE(MAX(octet_length(path)), 0) AS BIGINT) AS bytes FROM drive_entries WHERE ",
            in_subtree!()
        );
        let bytes = sql!(select, org.to_string(), path).fetch_one(self.link()).await?.integer("bytes")?;
        Ok(bytes.try_into().unwrap_or(usize::MAX))
    }

    /// Writes a file over `old`, or with no bytes makes a folder.
    pub async fn put_on_drive(
        &mut self,
        by: &Author,
        path: &str,
        old: Option<Entry>,
        bytes: Option<&[u8]>,
        now: Timestamp,
    ) -> Result<()> {
        let version = self.insert_version(by, path, old.map(|old| old.version), bytes, now).await?;
        let size = (bytes.unwrap_or_default().len() as u64).cast_signed();
        sql!(
            "INSERT INTO drive_entries (org_id, path, parent, is_folder, size, version, modified_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (org_id, path) DO UPDATE SET size = $5, version = $6, modified_at = $7",
            by.org.to_string(),
            path,
            parent(path),
            i64::from(bytes.is_none()),
            size,
            version,
            now.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        let grow = "UPDATE drive_entries SET size = size + $2 WHERE org_id = $1 AND path = '/'";
        sql!(grow, by.org.to_string(), size).execute(self.link()).await?;
        Ok(())
    }

    /// With all that is in it.
    pub async fn delete_from_drive(&mut self, by: &Author, path: &str, now: Timestamp) -> Result<()> {
        self.insert_removals(by, path, Change::Deleted, now).await?;
        let delete = concat!("DELETE FROM drive_entries WHERE ", in_subtree!());
        sql!(delete, by.org.to_string(), path).execute(self.link()).await?;
        Ok(())
    }

    /// With all that is in it, to a free name in a folder that exists.
    pub async fn move_on_drive(&mut self, by: &Author, from: &str, to: &str, now: Timestamp) -> Result<()> {
        self.insert_removals(by, from, Change::Moved, now).await?;
        self.insert_arrivals(by, from, to, now).await?;
        let grow = concat!(
            "UPDATE drive_entries SET size = size + (SELECT COALESCE(SUM(size), 0) FROM drive_entries WHERE ",
            in_subtree!(),
            ") WHERE org_id = $1 AND path = '/'"
        );
        sql!(grow, by.org.to_string(), from).execute(self.link()).await?;
        let update = concat!(
            "UPDATE drive_entries SET
                 path = $3 || substr(path, length($2) + 1),
                 parent = CASE WHEN path = $2 THEN $4 ELSE $3 || substr(parent, length($2) + 1) END,
                 version = (SELECT MAX(id) FROM drive_versions AS arrived WHERE arrived.org_id = $1
                            AND arrived.path = $3 || substr(drive_entries.path, length($2) + 1))
             WHERE ",
            in_subtree!()
        );
        sql!(update, by.org.to_string(), from, to, parent(to)).execute(self.link()).await?;
        Ok(())
    }
}
