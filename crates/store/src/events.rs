//! The append-only log.
//!
//! A writer names the place that it appends at, so it has seen all that came before, and the epoch that it
//! holds the run under. Whoever raises an epoch then appends too, which leaves a writer that was shut out no
//! free place. That fences on both databases with one statement and no lock.

use workstead_core::{
    event::Event,
    id::{ChatId, RunId, Seq},
    run::RunRecord,
};

use crate::{
    Access, Db, Pool, Result, Store,
    query::sql,
    row::{Row, json},
};

fn event(row: &Row) -> Result<Event> {
    let body = row.json("body")?;
    Ok(Event { seq: row.integer("seq")?, run_id: row.id("run_id")?, at: row.time("at")?, body })
}

/// An event as it is written, under the epoch that its writer holds.
pub(crate) struct NewEvent {
    run: RunId,
    epoch: i64,
    seq: Seq,
    at: i64,
    body: String,
}

fn encoded(run: &RunRecord, events: &[Event]) -> Result<Vec<NewEvent>> {
    let encode = |event: &Event| {
        Ok(NewEvent {
            run: run.id,
            epoch: run.epoch,
            seq: event.seq,
            at: event.at.as_millisecond(),
            body: json(&event.body)?,
        })
    };
    events.iter().map(encode).collect()
}

impl Store {
    /// [`Db::append`], committed.
    pub async fn append(&self, run: &RunRecord, events: &[Event]) -> Result<bool> {
        let events = encoded(run, events)?;
        match &self.batcher {
            Some(batcher) => batcher.append(events).await,
            None => self.pool.append(&events).await,
        }
    }
}

impl Pool {
    pub(crate) async fn append(&self, events: &[NewEvent]) -> Result<bool> {
        let mut db = self.lend(if events.len() == 1 { Access::Write } else { Access::Transaction }).await?;
        let appended = db.insert_events(events).await? == events.len();
        if appended {
            db.commit().await?;
        }
        Ok(appended)
    }
}

impl Db {
    /// False if a place is taken or the run's epoch has moved on. Then the transaction must be dropped.
    pub async fn append(&mut self, run: &RunRecord, events: &[Event]) -> Result<bool> {
        Ok(self.insert_events(&encoded(run, events)?).await? == events.len())
    }

    /// How many went in before one was refused.
    pub(crate) async fn insert_events(&mut self, events: &[NewEvent]) -> Result<usize> {
        macro_rules! insert {
            ($lock:literal) => {
                concat!(
                    "INSERT INTO events (org_id, chat_id, seq, run_id, at, body)
                     SELECT org_id, chat_id, $3, id, $4, $5 FROM runs WHERE id = $1 AND epoch = $2 ",
                    $lock,
                    " ON CONFLICT DO NOTHING"
                )
            };
        }
        // The epoch must hold until the commit, which on SQLite nothing can come before.
        let insert = if self.is_sqlite() { insert!("") } else { insert!("FOR NO KEY UPDATE") };
        for (count, NewEvent { run, epoch, seq, at, body }) in events.iter().enumerate() {
            if sql!(insert, run.to_string(), *epoch, *seq, *at, body)
                .execute(self.link())
                .await?
                .rows_affected()
                == 0
            {
                return Ok(count);
            }
        }
        Ok(events.len())
    }

    /// Gives a new chat the start of another's log. The runs stay the original's.
    pub async fn copy_events(&mut self, from: ChatId, to: ChatId, up_to: Seq) -> Result<()> {
        let insert = "INSERT INTO events (org_id, chat_id, seq, run_id, at, body)
                      SELECT org_id, $2, seq, run_id, at, body FROM events WHERE chat_id = $1 AND seq <= $3";
        sql!(insert, from.to_string(), to.to_string(), up_to).slow().execute(self.link()).await?;
        Ok(())
    }

    /// 0 for an empty log.
    pub async fn last_seq(&mut self, chat: ChatId) -> Result<Seq> {
        let select =
            sql!("SELECT COALESCE(MAX(seq), 0) AS seq FROM events WHERE chat_id = $1", chat.to_string());
        select.fetch_one(self.link()).await?.integer("seq")
    }

    /// The first `limit` events after a place, oldest first.
    pub async fn events_after(&mut self, chat: ChatId, after: Seq, limit: u32) -> Result<Vec<Event>> {
        let select =
            "SELECT seq, run_id, at, body FROM events WHERE chat_id = $1 AND seq > $2 ORDER BY seq LIMIT $3";
        sql!(select, chat.to_string(), after, i64::from(limit))
            .fetch_all(self.link())
            .await?
            .iter()
            .map(event)
            .collect()
    }

    /// One run's own events, oldest first.
    pub async fn events_of(&mut self, run: &RunRecord) -> Result<Vec<Event>> {
        let mut events = self.events_after(run.chat, run.first_seq - 1, u32::MAX).await?;
        events.retain(|event| event.run_id == run.id);
        Ok(events)
    }

    /// The last `limit` events before a place, oldest first.
    pub async fn events_before(&mut self, chat: ChatId, before: Seq, limit: u32) -> Result<Vec<Event>> {
        let select = "SELECT seq, run_id, at, body FROM events WHERE chat_id = $1 AND seq < $2 ORDER BY seq DESC LIMIT $3";
        let rows = sql!(select, chat.to_string(), before, i64::from(limit)).fetch_all(self.link()).await?;
        rows.iter().rev().map(event).collect()
    }
}
