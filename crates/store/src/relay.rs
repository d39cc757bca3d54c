//! Messages from each process to all that listen on the same PostgreSQL database. None is kept.

use sqlx::postgres::PgListener;

use crate::{Error, Pool, Result, Store};

const CHANNEL: &str = "workstead";
/// PostgreSQL takes payloads of under 8,000 bytes.
const PIECE_BYTES: usize = 7_900;

pub struct Listener(PgListener);

impl Store {
    /// Its pieces are sent in one transaction, so they arrive together and in order.
    pub async fn broadcast(&self, mut message: &str) -> Result<()> {
        let mut pieces = Vec::new();
        while !message.is_empty() {
            let (piece, rest) = message.split_at(message.floor_char_boundary(PIECE_BYTES));
            // What is left also tells equal pieces apart, of which only one would be sent.
            pieces.push(format!("{} {piece}", rest.len()));
            message = rest;
        }
        let notify = sqlx::query("SELECT pg_notify($1, piece) FROM unnest($2::TEXT[]) piece");
        notify.bind(CHANNEL).bind(pieces).execute(self.postgres()?).await?;
        Ok(())
    }

    pub async fn listen(&self) -> Result<Listener> {
        let mut listener = PgListener::connect_with(self.postgres()?).await?;
        listener.eager_reconnect(false);
        listener.listen(CHANNEL).await?;
        Ok(Listener(listener))
    }

    fn postgres(&self) -> Result<&sqlx::PgPool> {
        match &self.pool {
            Pool::Postgres(pool) => Ok(pool),
            Pool::Sqlite(_) => Err(Error::database("only PostgreSQL passes messages between processes")),
        }
    }
}

impl Listener {
    /// `None` once the connection is lost, and messages with it.
    pub async fn next(&mut self) -> Option<String> {
        let mut message = String::new();
        loop {
            let notification = self.0.try_recv().await.ok()??;
            let (left, piece) = notification.payload().split_once(' ')?;
            message += piece;
            if left == "0" {
                return Some(message);
            }
        }
    }
}
