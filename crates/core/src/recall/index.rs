//! For each key, the entries that have it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Passage, Place, Size};

/// A key that more entries have proposes only the newest of them. It still counts in every candidate's score.
pub const MAX_POSTINGS: u32 = 4096;
/// A place, and the entry's length in words.
const POSTING_BYTES: usize = 5;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Postings {
    /// How many entries have the key.
    pub entries: u32,
    pub packed: Vec<u8>,
}

impl Postings {
    /// Adds others, which push out those that were added first.
    pub fn extend(&mut self, later: &Self) {
        self.entries += later.entries;
        self.packed.extend(&later.packed);
        self.packed.drain(..self.packed.len().saturating_sub(MAX_POSTINGS as usize * POSTING_BYTES));
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Place, u8)> {
        let (postings, _) = self.packed.as_chunks::<POSTING_BYTES>();
        postings.iter().map(|[place @ .., length]| (Place::from_le_bytes(*place), *length))
    }
}

/// What some entries add to an index.
#[derive(Debug, Clone)]
pub struct Addition {
    /// Of the index with them.
    pub size: Size,
    pub postings: BTreeMap<String, Postings>,
}

impl Addition {
    /// `passages` are those that come next after an index of `size`.
    pub fn new(size: Size, passages: impl IntoIterator<Item = Passage>) -> Self {
        let mut addition = Self { size, postings: BTreeMap::new() };
        for passage in passages {
            addition.post(addition.size.entries, &passage, passage.keys());
            addition.size.entries += 1;
            addition.size.words += passage.0.len() as u64;
        }
        addition
    }

    /// For entries in an index of `size` that have gained words: their places, and their passages before and after.
    pub fn of_gains(size: Size, gains: impl IntoIterator<Item = (Place, [Passage; 2])>) -> Self {
        let mut addition = Self { size, postings: BTreeMap::new() };
        for (place, [before, after]) in gains {
            addition.post(place, &after, &after.keys() - &before.keys());
            addition.size.words += after.0.len().saturating_sub(before.0.len()) as u64;
        }
        addition
    }

    fn post(&mut self, place: Place, passage: &Passage, keys: BTreeSet<String>) {
        let length = u8::try_from(passage.0.len()).unwrap_or(u8::MAX);
        for key in keys {
            let Postings { entries, packed } = self.postings.entry(key).or_default();
            *entries += 1;
            packed.extend(place.to_le_bytes().into_iter().chain([length]));
        }
    }
}
