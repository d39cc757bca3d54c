//! The entries' vectors. A scope has them from one model at a time.

use std::collections::HashMap;

use uuid::Uuid;
use workstead_core::{
    id::OrgId,
    recall::{Place, vector::Vector},
};

use super::{Index, among, count};
use crate::{Db, Result, query::sql};

/// Sketches are all read for each query, so many share a row.
const SKETCHES_IN_A_ROW: u32 = 1024;

/// The scopes of the organization `$1`. A removed member's entries are sent to no model.
macro_rules! in_use {
    () => {
        " FROM recall_scopes WHERE org_id = $1
          AND NOT EXISTS (SELECT 1 FROM users WHERE id = scope_id AND removed_at IS NOT NULL) "
    };
}

impl Db {
    /// A scope with entries that lack a vector from this model: the one with the fewest, as it is soonest done.
    pub async fn unembedded_scope(&mut self, org: OrgId, model: &str) -> Result<Option<Index>> {
        let select = concat!("SELECT *", in_use!(), "AND (embedded < entries OR embedded_by <> $2)
                      ORDER BY entries - CASE WHEN embedded_by = $2 THEN embedded ELSE 0 END, scope_id LIMIT 1");
        sql!(select, org.to_string(), model)
            .fetch_optional(self.link())
            .await?
            .as_ref()
            .map(Index::read)
            .transpose()
    }

    /// How many of an organization's entries have a vector from this model, and how many it has.
    pub async fn embedded_entries(&mut self, org: OrgId, model: &str) -> Result<(u32, u32)> {
        let select = concat!(
            "SELECT CAST(COALESCE(SUM(CASE WHEN embedded_by = $2 THEN embedded END), 0) AS BIGINT) AS done,
                             CAST(COALESCE(SUM(entries), 0) AS BIGINT) AS total",
            in_use!()
        );
        let row = sql!(select, org.to_string(), model).fetch_one(self.link()).await?;
        Ok((count(&row, "done")?, count(&row, "total")?))
    }

    /// Stores the vectors of the next entries, unless the index has moved on. Call it in a transaction.
    pub async fn add_vectors(&mut self, index: &Index, model: &str, vectors: &[Vector]) -> Result<()> {
        let (scope, from) = (index.scope.to_string(), index.embedded_by(model));
        let claim = sql!(
            "UPDATE recall_scopes SET embedded = $4, embedded_by = $5
             WHERE scope_id = $1 AND embedded = $2 AND embedded_by = $3",
            &scope,
            i64::from(index.embedded),
            &index.embedded_by,
            i64::from(from) + vectors.len().cast_signed() as i64,
            model,
        );
        if claim.execute(self.link()).await?.rows_affected() == 0 {
            return Ok(());
        }
        if from == 0 {
            sql!("DELETE FROM recall_vectors WHERE scope_id = $1", &scope)
                .slow()
                .execute(self.link())
                .await?;
            sql!("DELETE FROM recall_sketches WHERE scope_id = $1", &scope)
                .slow()
                .execute(self.link())
                .await?;
        }
        let placed: Vec<_> = (from..).zip(vectors).collect();
        for run in placed.chunk_by(|_, (place, _)| place % SKETCHES_IN_A_ROW != 0) {
            let first = i64::from(run[0].0 - run[0].0 % SKETCHES_IN_A_ROW);
            let select = sql!(
                "SELECT sketches FROM recall_sketches WHERE scope_id = $1 AND place = $2",
                &scope,
                first
            );
            let stored = select.fetch_optional(self.link()).await?;
            let mut sketches: Vec<u8> =
                stored.map(|row| row.bytes("sketches").map(Vec::from)).transpose()?.unwrap_or_default();
            for (place, vector) in run {
                sketches.extend(vector.sketch());
                let insert = "INSERT INTO recall_vectors (scope_id, place, vector) VALUES ($1, $2, $3)";
                sql!(insert, &scope, i64::from(*place), vector.0.clone()).execute(self.link()).await?;
            }
            let upsert = "INSERT INTO recall_sketches (scope_id, place, sketches) VALUES ($1, $2, $3)
                          ON CONFLICT (scope_id, place) DO UPDATE SET sketches = $3";
            sql!(upsert, &scope, first, sketches).execute(self.link()).await?;
        }
        Ok(())
    }

    /// As [`Vector::nearest`] takes them.
    pub async fn sketches(&mut self, scope: Uuid) -> Result<Vec<(Place, Vec<u8>)>> {
        let select =
            sql!("SELECT place, sketches FROM recall_sketches WHERE scope_id = $1", scope.to_string());
        let rows = select.slow().fetch_all(self.link()).await?;
        rows.iter().map(|row| Ok((count(row, "place")?, row.bytes("sketches")?.into()))).collect()
    }

    pub async fn vectors(&mut self, scope: Uuid, places: &[Place]) -> Result<HashMap<Place, Vector>> {
        if places.is_empty() {
            return Ok(HashMap::new());
        }
        let select = "SELECT place, vector FROM recall_vectors WHERE scope_id = $1 AND place IN";
        let rows = among(select, scope, places.iter().copied().map(i64::from)).fetch_all(self.link()).await?;
        rows.iter().map(|row| Ok((count(row, "place")?, Vector(row.bytes("vector")?.into())))).collect()
    }
}
