//! Every query and migration, written once for SQLite and PostgreSQL, and the blobs. It decides nothing.
//!
//! Queries are methods of [`Db`], a module per table. One that takes a caller sees only their workspace.

mod agents;
mod approvals;
mod audit;
mod batch;
mod blobs;
mod budgets;
mod chats;
mod company;
mod connect;
mod connectors;
mod copies;
mod decisions;
pub mod drive;
mod error;
mod events;
mod feedback;
mod grants;
mod guests;
mod hooks;
mod library;
mod members;
mod memory;
mod memory_selections;
mod modes;
mod notices;
mod processes;
mod projects;
mod proposals;
mod providers;
mod quotas;
pub mod recall;
mod row;
mod runs;
mod schedules;
mod search;
mod sharing;
mod sign_in;
mod skills;
mod tasks;
mod trash;
mod usage;
mod users;
mod workspaces;

use sqlx::{Any, AnyConnection, AnyPool, Transaction, pool::PoolConnection};

pub use crate::{
    blobs::Blobs,
    chats::{ChatChange, ChatFilter},
    connect::Location,
    copies::CopyRecord,
    error::{Error, Result},
    library::Attributed,
    projects::ProjectFilter,
    providers::StoredProvider,
    quotas::{Holdings, Share},
    search::{Search, TITLE},
    tasks::{Backing, TaskCounts},
    usage::{Grouping, Tab, UsageFilter},
    workspaces::LinkedFolder,
};

#[derive(Debug, Clone)]
pub struct Store {
    readers: AnyPool,
    writers: Writers,
    /// For SQLite. PostgreSQL shares syncs between its connections by itself.
    batcher: Option<batch::Batcher>,
}

#[derive(Debug, Clone)]
struct Writers {
    /// On SQLite one connection, so that writers queue here instead of polling for the file's lock.
    pool: AnyPool,
    begin: &'static str,
}

impl Writers {
    async fn plain(&self) -> Result<Db> {
        Ok(Db(Link::Plain(self.pool.acquire().await?)))
    }

    async fn begin(&self) -> Result<Db> {
        Ok(Db(Link::Transaction(self.pool.begin_with(self.begin).await?)))
    }
}

impl Store {
    pub async fn read(&self) -> Result<Db> {
        Ok(Db(Link::Plain(self.readers.acquire().await?)))
    }

    /// For a change that is a single statement, which commits by itself.
    pub async fn write(&self) -> Result<Db> {
        self.writers.plain().await
    }

    /// A transaction, which is rolled back unless [`Db::commit`] is called.
    pub async fn begin(&self) -> Result<Db> {
        self.writers.begin().await
    }

    /// Instead of [`Self::close`], for a process that is about to exit and will soon be run again. Closing SQLite
    /// removes its log, which the next process would have to grow afresh. All that was committed is safe in it.
    pub fn leave_open(&self) {
        std::mem::forget(self.clone());
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.pool.close().await;
    }
}

/// A connection on loan. Give it back before asking for another.
pub struct Db(Link);

enum Link {
    Plain(PoolConnection<Any>),
    Transaction(Transaction<'static, Any>),
}

impl Db {
    /// Returns once the changes would survive a power cut.
    pub async fn commit(self) -> Result<()> {
        if let Link::Transaction(transaction) = self.0 {
            transaction.commit().await?;
        }
        Ok(())
    }

    fn link(&mut self) -> &mut AnyConnection {
        match &mut self.0 {
            Link::Plain(connection) => connection,
            Link::Transaction(transaction) => transaction,
        }
    }
}
