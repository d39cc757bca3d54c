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
mod cluster;
mod company;
mod connectors;
mod copies;
mod decisions;
pub mod drive;
pub mod dump;
mod error;
mod events;
mod feedback;
mod gallery;
mod grants;
mod guests;
mod hooks;
mod imports;
mod library;
mod members;
mod memory;
mod memory_selections;
mod migrate;
mod modes;
mod notices;
mod owners;
mod postgres;
mod previews;
mod processes;
mod projects;
mod proposals;
mod providers;
mod publications;
mod query;
mod quotas;
pub mod recall;
mod relay;
mod row;
mod runs;
mod schedules;
mod search;
mod sharing;
mod sign_in;
mod skills;
mod sqlite;
mod tasks;
mod trash;
mod usage;
mod users;
mod workspaces;

use std::{path::Path, sync::Arc};

pub use crate::{
    blobs::{BlobName, Blobs, Bucket},
    budgets::Reserver,
    chats::{ChatChange, ChatFilter},
    cluster::WorkerRecord,
    copies::CopyRecord,
    error::{Error, Result},
    imports::Imported,
    library::Attributed,
    migrate::VERSION,
    projects::ProjectFilter,
    providers::StoredProvider,
    quotas::{Holdings, Share},
    relay::Listener,
    search::{Search, TITLE},
    tasks::{Backing, TaskCounts},
    usage::{Grouping, Tab, UsageFilter},
    workspaces::LinkedFolder,
};

#[derive(Debug, Clone, Copy)]
pub enum Location<'a> {
    /// The file, which is made if it is missing.
    Sqlite(&'a Path),
    Postgres(&'a str),
}

#[derive(Debug, Clone)]
pub struct Store {
    pool: Pool,
    /// For SQLite. PostgreSQL shares syncs between its connections by itself.
    batcher: Option<batch::Batcher>,
}

impl Store {
    pub async fn open(location: Location<'_>) -> Result<Self> {
        let pool = Pool::open(location).await?;
        pool.lend(Access::Transaction).await?.migrate().await?;
        let batcher = matches!(pool, Pool::Sqlite(_)).then(|| batch::Batcher::start(pool.clone()));
        Ok(Self { pool, batcher })
    }

    pub async fn read(&self) -> Result<Db> {
        self.pool.lend(Access::Read).await
    }

    /// For a change that is a single statement, which commits by itself.
    pub async fn write(&self) -> Result<Db> {
        self.pool.lend(Access::Write).await
    }

    /// A transaction, which is rolled back unless [`Db::commit`] is called.
    pub async fn begin(&self) -> Result<Db> {
        self.pool.lend(Access::Transaction).await
    }

    /// Instead of [`Self::close`], for a process that is about to exit and will soon be run again. Closing SQLite
    /// removes its log, which the next process would have to grow afresh. All that was committed is safe in it.
    pub fn leave_open(&self) {
        std::mem::forget(self.clone());
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}

#[derive(Debug, Clone)]
enum Pool {
    Sqlite(Arc<sqlite::Pool>),
    Postgres(sqlx::PgPool),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    Write,
    Transaction,
}

impl Pool {
    async fn open(location: Location<'_>) -> Result<Self> {
        Ok(match location {
            Location::Sqlite(file) => Self::Sqlite(sqlite::Pool::open(file)?),
            Location::Postgres(url) => Self::Postgres(postgres::connect(url).await?),
        })
    }

    async fn close(&self) {
        match self {
            Self::Sqlite(pool) => pool.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }

    async fn lend(&self, access: Access) -> Result<Db> {
        Ok(Db(match self {
            Self::Sqlite(pool) => Link::Sqlite(pool.lend(access).await?),
            Self::Postgres(pool) => Link::Postgres(Box::pin(postgres::Loan::new(pool, access)).await?.into()),
        }))
    }
}

/// A connection on loan. Give it back before asking for another.
pub struct Db(Link);

enum Link {
    Sqlite(sqlite::Loan),
    Postgres(Box<postgres::Loan>),
}

impl Db {
    /// Returns once the changes would survive a power cut.
    pub async fn commit(self) -> Result<()> {
        match self.0 {
            Link::Sqlite(loan) => loan.commit().await,
            Link::Postgres(loan) => Box::pin(loan.commit()).await,
        }
    }

    pub async fn ping(&mut self) -> Result<()> {
        query::sql!("SELECT 1").execute(self.link()).await.map(drop)
    }

    fn link(&mut self) -> &mut Link {
        &mut self.0
    }

    fn is_sqlite(&self) -> bool {
        matches!(self.0, Link::Sqlite(_))
    }
}
