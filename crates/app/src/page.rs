use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::record::Cursor;

use crate::Result;

const DEFAULT_LIMIT: u32 = 100;
const MAX_LIMIT: u32 = 500;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `after` for the next page. Null on the last one.
    pub next: Option<String>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before.
    pub after: Option<String>,
    /// 100 unless given, and 500 at most.
    pub limit: Option<u32>,
}

pub(crate) fn page_size(asked: Option<u32>) -> u32 {
    asked.unwrap_or(DEFAULT_LIMIT).clamp(1, MAX_LIMIT)
}

impl Paging {
    pub(crate) fn cursor(&self) -> Result<Cursor> {
        Ok(self.after.as_deref().map_or(Ok(Cursor::START), str::parse)?)
    }

    /// One more than a page holds, which tells whether another follows.
    pub(crate) fn rows(&self) -> u32 {
        page_size(self.limit) + 1
    }

    pub(crate) fn page<T>(&self, mut items: Vec<T>, place: impl Fn(&T) -> Cursor) -> Page<T> {
        let has_more = items.len() >= self.rows() as usize;
        items.truncate(page_size(self.limit) as usize);
        let next = items.last().filter(|_| has_more).map(|last| place(last).to_string());
        Page { items, next }
    }
}

impl<T> FromIterator<T> for Page<T> {
    /// A list that is always given whole.
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self { items: items.into_iter().collect(), next: None }
    }
}
