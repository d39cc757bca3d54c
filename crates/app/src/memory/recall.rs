//! Finding the entries that bear on a message.

use std::collections::HashMap;

use uuid::Uuid;
use workstead_core::{
    memory::{EntryRecord, Scope},
    recall::{Passage, Place, Query, Ranking, best, index::Addition},
    record::Caller,
};
use workstead_store::{Db, recall::Index};

use crate::{App, Result, blocking, embeddings::Meaning};

/// Fewer new entries than this are read afresh for each query, which is cheaper than writing to the index.
const MIN_INDEXED_AT_ONCE: u32 = 32;
/// Other writers get their turn in between.
const MAX_INDEXED_AT_ONCE: u32 = 2000;
/// How many more candidates are scored than are asked for.
const SPARE_CANDIDATES: usize = 20;
/// And how many more vectors are compared, as sketches are coarse.
const SPARE_VECTORS: usize = 150;
/// Retired entries stay in the index. To get past them, this many candidates may be looked at.
const MAX_CANDIDATES: usize = 1000;

impl App {
    /// The live entries that are relevant to `query`, best first. The caller's access has been checked.
    pub(crate) async fn recall(
        &self,
        caller: &Caller,
        scope: Scope,
        query: &str,
        limit: usize,
    ) -> Result<Vec<EntryRecord>> {
        let Some(index) = self.current_index(scope, MIN_INDEXED_AT_ONCE).await? else {
            return Ok(Vec::new());
        };
        let meaning = self.meaning(caller.org, &index, query).await?;
        let (scope, query) = (index.scope, Query::new(query));
        let mut db = self.store.read().await?;
        let recent = db.entries_between(scope, index.indexed.entries..index.entries).await?;
        let recent = Addition::new(index.indexed, recent.iter().map(Passage::of));
        let keys = query.keys();
        let holders = db.holders(scope, &keys.keys().map(String::as_str).collect::<Vec<_>>()).await?;
        let mut ranking = Ranking::new(&query, holders, &recent);

        let wanted = limit + SPARE_CANDIDATES;
        let postings = db.postings(scope, &ranking.telling_keys()).await?;
        let mut live =
            first_live(&mut db, scope, &ranking.candidates(&postings, MAX_CANDIDATES), wanted).await?;
        let mut closeness = HashMap::new();
        if let Some(meaning) = &meaning {
            closeness = near(&mut db, scope, meaning, limit + SPARE_VECTORS, live.keys()).await?;
            let others = closeness.iter().filter(|(place, _)| !live.contains_key(place));
            let closest = best(others.map(|(place, near)| (*near, *place)).collect(), MAX_CANDIDATES);
            live.extend(first_live(&mut db, scope, &closest, limit).await?);
        }
        for (place, entry) in &live {
            ranking.consider(*place, &Passage::of(entry), closeness.get(place).copied());
        }
        Ok(ranking.best(limit).iter().filter_map(|place| live.remove(place)).collect())
    }

    /// A scope's index, once it lacks fewer entries than `too_many`.
    pub(super) async fn current_index(&self, scope: Scope, too_many: u32) -> Result<Option<Index>> {
        loop {
            let index = self.store.read().await?.recall_index(scope.id()).await?;
            let Some(Index { scope, entries, indexed, .. }) = index else { return Ok(None) };
            if entries - indexed.entries < too_many {
                return Ok(index);
            }
            let places = indexed.entries..entries.min(indexed.entries + MAX_INDEXED_AT_ONCE);
            let new = self.store.read().await?.entries_between(scope, places).await?;
            let addition = blocking(move || Ok(Addition::new(indexed, new.iter().map(Passage::of)))).await?;
            let mut db = self.store.begin().await?;
            db.add_postings(scope, indexed, &addition).await?;
            db.commit().await?;
        }
    }
}

/// The entries at the first of some places: `wanted` or more that are live, if there are that many.
async fn first_live(
    db: &mut Db,
    scope: Uuid,
    places: &[Place],
    wanted: usize,
) -> Result<HashMap<Place, EntryRecord>> {
    let mut live = HashMap::new();
    for places in places.chunks(wanted + SPARE_CANDIDATES) {
        let found = db.entries_at(scope, places).await?;
        live.extend(found.into_iter().filter(|(_, entry)| entry.retirement.is_none()));
        if live.len() >= wanted {
            break;
        }
    }
    Ok(live)
}

/// The closeness of the `count` entries whose sketches are nearest, and of those at `also`.
async fn near(
    db: &mut Db,
    scope: Uuid,
    Meaning { vector, unrelated }: &Meaning,
    count: usize,
    also: impl Iterator<Item = &Place>,
) -> Result<HashMap<Place, f32>> {
    let mut places = vector.nearest(&db.sketches(scope).await?, count);
    places.extend(also);
    let vectors = db.vectors(scope, &places).await?;
    Ok(vectors
        .iter()
        .filter_map(|(place, other)| Some((*place, vector.closeness(other, *unrelated)?)))
        .collect())
}
