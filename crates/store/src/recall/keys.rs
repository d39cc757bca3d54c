//! The postings of each key.

use std::collections::{BTreeMap, HashMap};

use sqlx::AssertSqlSafe;
use uuid::Uuid;
use workstead_core::recall::{
    Size,
    index::{Addition, Postings},
};

use super::{among, count};
use crate::{Db, Result, query::sql};

/// SQLite prepares a statement in time that grows with the square of its parameters.
const KEYS_AT_ONCE: usize = 128;

impl Db {
    /// How many entries have each of these keys, if any do.
    pub async fn holders(&mut self, scope: Uuid, keys: &[&str]) -> Result<HashMap<String, u32>> {
        let (select, mut found) =
            ("SELECT key, entries FROM recall_keys WHERE scope_id = $1 AND key IN", HashMap::new());
        for keys in keys.chunks(KEYS_AT_ONCE) {
            for row in among(select, scope, keys.iter().copied()).fetch_all(self.link()).await? {
                found.insert(row.text("key")?, count(&row, "entries")?);
            }
        }
        Ok(found)
    }

    pub async fn postings(&mut self, scope: Uuid, keys: &[&str]) -> Result<BTreeMap<String, Postings>> {
        let (select, mut found) = (
            "SELECT key, entries, postings FROM recall_keys WHERE scope_id = $1 AND key IN",
            BTreeMap::new(),
        );
        for keys in keys.chunks(KEYS_AT_ONCE) {
            for row in among(select, scope, keys.iter().copied()).fetch_all(self.link()).await? {
                let postings =
                    Postings { entries: count(&row, "entries")?, packed: row.bytes("postings")?.into() };
                found.insert(row.text("key")?, postings);
            }
        }
        Ok(found)
    }

    /// Adds to an index of the size `from`, unless another has been quicker. Whether it did. Call it in a transaction.
    pub async fn add_postings(&mut self, scope: Uuid, from: Size, addition: &Addition) -> Result<bool> {
        let claim = sql!(
            "UPDATE recall_scopes SET indexed = $3, words = $4 WHERE scope_id = $1 AND indexed = $2 AND words = $5",
            scope.to_string(),
            i64::from(from.entries),
            i64::from(addition.size.entries),
            addition.size.words.cast_signed(),
            from.words.cast_signed(),
        );
        if claim.slow().execute(self.link()).await?.rows_affected() == 0 {
            return Ok(false);
        }
        let keys: Vec<_> = addition.postings.keys().map(String::as_str).collect();
        for keys in keys.chunks(KEYS_AT_ONCE) {
            let mut stored = self.postings(scope, keys).await?;
            let row = |at: usize| format!("($1, ${}, ${}, ${})", 3 * at + 2, 3 * at + 3, 3 * at + 4);
            let upsert = format!(
                "INSERT INTO recall_keys (scope_id, key, entries, postings) VALUES {}
                 ON CONFLICT (scope_id, key) DO UPDATE SET entries = excluded.entries, postings = excluded.postings",
                (0..keys.len()).map(row).collect::<Vec<_>>().join(",")
            );
            let mut upsert =
                sql!(AssertSqlSafe(upsert), scope.to_string()).persistent(keys.len() == KEYS_AT_ONCE);
            for key in keys {
                let mut postings = stored.remove(*key).unwrap_or_default();
                postings.extend(&addition.postings[*key]);
                upsert = upsert.bind(*key).bind(i64::from(postings.entries)).bind(postings.packed);
            }
            upsert.slow().execute(self.link()).await?;
        }
        Ok(true)
    }
}
