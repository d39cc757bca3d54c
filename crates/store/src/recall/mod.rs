//! The index for recall. Adding an entry only gives it a place; its keys and its vector follow later.

mod cues;
mod keys;
mod vectors;

use std::ops::Range;

use sqlx::AssertSqlSafe;
use uuid::Uuid;
use workstead_core::{
    id::OrgId,
    memory::EntryRecord,
    recall::{Place, Size},
};

pub use self::cues::Uncued;
use crate::{
    Db, Result,
    memory::{entries, entry},
    query::sql,
    query::{Parameter, Query},
    row::Row,
};

/// How far a scope's index has come.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Index {
    pub scope: Uuid,
    pub entries: u32,
    /// Of the first entries, which have their keys.
    pub indexed: Size,
    embedded: u32,
    embedded_by: String,
}

impl Index {
    /// How many of the first entries have a vector from this model.
    pub fn embedded_by(&self, model: &str) -> u32 {
        if self.embedded_by == model { self.embedded } else { 0 }
    }

    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            scope: row.id("scope_id")?,
            entries: count(row, "entries")?,
            indexed: Size { entries: count(row, "indexed")?, words: row.integer("words")?.cast_unsigned() },
            embedded: count(row, "embedded")?,
            embedded_by: row.text("embedded_by")?,
        })
    }
}

fn count(row: &Row, column: &str) -> Result<u32> {
    row.integer(column)?.try_into().map_err(crate::Error::database)
}

/// A query of one scope, `$1`, that ends in `IN` and gets its list here. Lists vary too much to keep it prepared.
fn among(select: &'static str, scope: Uuid, values: impl ExactSizeIterator<Item: Into<Parameter>>) -> Query {
    let list: Vec<_> = (2..values.len() + 2).map(|at| format!("${at}")).collect();
    let query = sql!(AssertSqlSafe(format!("{select} ({})", list.join(","))), scope.to_string());
    values.fold(query.persistent(false), Query::bind)
}

macro_rules! placed {
    ($places:literal) => {
        concat!(
            "SELECT p.place, e.* FROM recall_places p, (",
            entries!(") e WHERE e.id = p.entry_id AND p.scope_id = $1 AND p.place "),
            $places
        )
    };
}

impl Db {
    /// The row of the scope stays locked until the commit, so places have no gaps.
    pub(crate) async fn give_place(&mut self, org: OrgId, new: &EntryRecord) -> Result<()> {
        let (scope, id) = (new.scope.id().to_string(), new.id.to_string());
        let upsert =
            "INSERT INTO recall_scopes (scope_id, org_id, first_entry, entries) VALUES ($1, $2, $3, 1)
                      ON CONFLICT (scope_id) DO UPDATE SET entries = recall_scopes.entries + 1";
        sql!(upsert, &scope, org.to_string(), &id).execute(self.link()).await?;
        let insert = "INSERT INTO recall_places (scope_id, place, entry_id)
                      SELECT scope_id, entries - 1, $2 FROM recall_scopes WHERE scope_id = $1";
        sql!(insert, &scope, &id).execute(self.link()).await?;
        if new.cues.is_empty() && !new.text.is_empty() {
            self.owe_cues(new).await?;
        }
        Ok(())
    }

    /// Until the commit, others who add to the scope or lock it wait.
    pub async fn lock_memory(&mut self, scope: Uuid) -> Result<()> {
        let update = "UPDATE recall_scopes SET entries = entries WHERE scope_id = $1";
        sql!(update, scope.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// `None` for a scope with no entries.
    pub async fn recall_index(&mut self, scope: Uuid) -> Result<Option<Index>> {
        let select = sql!("SELECT * FROM recall_scopes WHERE scope_id = $1", scope.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(Index::read).transpose()
    }

    /// In order, retired ones too.
    pub async fn entries_between(&mut self, scope: Uuid, places: Range<Place>) -> Result<Vec<EntryRecord>> {
        if places.is_empty() {
            return Ok(Vec::new());
        }
        let select = placed!(">= $2 AND p.place < $3 ORDER BY p.place");
        let select = sql!(select, scope.to_string(), i64::from(places.start), i64::from(places.end));
        select.fetch_all(self.link()).await?.iter().map(entry).collect()
    }

    /// In any order, retired ones too.
    pub async fn entries_at(&mut self, scope: Uuid, places: &[Place]) -> Result<Vec<(Place, EntryRecord)>> {
        if places.is_empty() {
            return Ok(Vec::new());
        }
        let select = among(placed!("IN"), scope, places.iter().copied().map(i64::from));
        select
            .fetch_all(self.link())
            .await?
            .iter()
            .map(|row| Ok((count(row, "place")?, entry(row)?)))
            .collect()
    }
}
