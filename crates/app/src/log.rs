//! Reading a chat's log.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    event::Event,
    id::{ChatId, Seq},
    record::Caller,
};

use crate::{App, Result, page::page_size};

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LogQuery {
    /// The `next` of the later page. Without it, the newest page.
    pub before: Option<i64>,
    /// 100 unless given, and 500 at most.
    pub limit: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Log {
    /// Oldest first.
    pub items: Vec<Event>,
    /// Pass it as `before` for the earlier page. Null at the start of the log.
    pub next: Option<i64>,
}

impl App {
    pub async fn log(&self, caller: &Caller, id: ChatId, query: &LogQuery) -> Result<Log> {
        self.chat(caller, id).await?;
        let before = query.before.unwrap_or(Seq::MAX);
        let items = self.store.read().await?.events_before(id, before, page_size(query.limit)).await?;
        Ok(Log { next: items.first().map(|first| first.seq).filter(|&seq| seq > 1), items })
    }

    /// Reads a log from its end until `is_enough` says so, or all of it.
    pub(crate) async fn log_tail(
        &self,
        id: ChatId,
        is_enough: impl Fn(&[Event]) -> bool,
    ) -> Result<Vec<Event>> {
        let (mut tail, mut limit) = (Vec::<Event>::new(), 128);
        loop {
            let before = tail.first().map_or(Seq::MAX, |first| first.seq);
            let earlier = self.store.read().await?.events_before(id, before, limit).await?;
            let is_all = earlier.len() < limit as usize;
            tail.splice(..0, earlier);
            if is_all || is_enough(&tail) {
                return Ok(tail);
            }
            limit = limit.saturating_mul(2);
        }
    }
}
