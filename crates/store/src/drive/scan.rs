//! Reading many of a drive's entries at once.

use std::ops::Range;

use workstead_core::id::OrgId;

use super::from_range;
use crate::{Db, Result, query::sql, row::Row};

#[derive(Debug)]
pub struct Scanned {
    pub path: String,
    pub is_folder: bool,
    pub bytes: Option<Vec<u8>>,
}

/// Some entries that follow each other.
#[derive(Debug)]
pub struct Stretch {
    pub entries: u64,
    /// What a scan of them would bring.
    pub bytes: u64,
    pub last_path: Option<String>,
}

impl Db {
    /// The first `limit` entries. It reads no file, so it is quick.
    pub async fn drive_stretch(
        &mut self,
        org: OrgId,
        paths: &Range<String>,
        bytes_below: u32,
        limit: u64,
    ) -> Result<Stretch> {
        let select = concat!(
            "SELECT COUNT(*) AS entries, MAX(path) AS last_path,
                    CAST(COALESCE(SUM(CASE WHEN size < $4 THEN size END), 0) AS BIGINT) AS bytes
             FROM (SELECT path, size ",
            from_range!(),
            " ORDER BY path LIMIT $5) AS stretch"
        );
        let select = sql!(
            select,
            org.to_string(),
            &paths.start,
            &paths.end,
            i64::from(bytes_below),
            limit.cast_signed()
        );
        let row = select.fetch_one(self.link()).await?;
        Ok(Stretch {
            entries: row.integer("entries")?.cast_unsigned(),
            bytes: row.integer("bytes")?.cast_unsigned(),
            last_path: row.maybe_text("last_path")?,
        })
    }

    /// In no particular order, with the bytes of each file that is shorter than `bytes_below`.
    pub async fn scan_drive(
        &mut self,
        org: OrgId,
        paths: &Range<String>,
        bytes_below: u32,
    ) -> Result<Vec<Scanned>> {
        let select = concat!(
            "SELECT path, is_folder, (SELECT bytes FROM drive_versions WHERE id = version AND is_folder = 0 AND size < $4) AS bytes ",
            from_range!()
        );
        let select = sql!(select, org.to_string(), &paths.start, &paths.end, i64::from(bytes_below));
        let scanned = |row: Row| {
            let bytes = row.maybe("bytes", Row::bytes)?.map(Into::into);
            Ok(Scanned { path: row.text("path")?, is_folder: row.flag("is_folder")?, bytes })
        };
        select.fetch_all(self.link()).await?.into_iter().map(scanned).collect()
    }

    /// Those that end in `ignore`, which have an index to themselves.
    pub async fn maybe_ignore_files(&mut self, org: OrgId, paths: &Range<String>) -> Result<Vec<String>> {
        let select = concat!("SELECT path ", from_range!(), " AND path LIKE '%ignore'");
        let rows = sql!(select, org.to_string(), &paths.start, &paths.end).fetch_all(self.link()).await?;
        rows.iter().map(|row| row.text("path")).collect()
    }
}
