//! Reading all of a database as it was at one moment.

use std::{mem, path::PathBuf};

use futures::TryStreamExt;
use sqlx::AssertSqlSafe;

use super::{Rows, Schema, Sum, Sums, table::Table};
use crate::{Access, Db, Error, Link, Location, Pool, Result, postgres, query::sql};

/// Rows are handed on once they come to this much.
const BATCH_BYTES: usize = 4 << 20;

/// It holds up no writer and changes nothing, so an older database stays as old as it is.
pub struct Snapshot {
    db: Db,
    pub schema: Schema,
}

/// A project whose folder is not the install's.
pub struct Outside {
    pub project: String,
    pub folder: PathBuf,
    /// If none, the folder is a linked one.
    pub worker: Option<String>,
}

impl Snapshot {
    pub async fn open(location: Location<'_>) -> Result<Self> {
        if matches!(location, Location::Sqlite(file) if !file.exists()) {
            return Err(Error::NoInstall);
        }
        let mut db = Pool::open(location).await?.lend(Access::Read).await?;
        db.leave_as_found()?;
        let begin = if db.is_sqlite() { "BEGIN" } else { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" };
        db.run_script(begin).await?;
        db.take_its_time().await?;
        Ok(Self { schema: db.schema().await?.ok_or(Error::NoInstall)?, db })
    }

    pub async fn outside(&mut self) -> Result<Vec<Outside>> {
        let select = "SELECT name, folder, worker FROM projects WHERE folder LIKE '/%' OR worker IS NOT NULL ORDER BY id";
        let rows = sql!(select).fetch_all(self.db.link()).await?;
        let outside = rows.iter().map(|row| {
            let (project, folder) = (row.text("name")?, row.text("folder")?.into());
            Ok(Outside { project, folder, worker: row.maybe_text("worker")? })
        });
        outside.collect()
    }

    /// Gives `take` every row, in an order that they can be loaded in. It blocks.
    pub async fn read<E: From<Error>>(
        mut self,
        take: impl AsyncFnMut(Rows) -> std::result::Result<(), E>,
    ) -> std::result::Result<Sums, E> {
        let sums = self.db.dump(&Table::all(&self.schema)?, take).await?;
        self.db.run_script("ROLLBACK").await?;
        Ok(sums)
    }
}

impl Db {
    /// Lifts, for this transaction, time limits that are meant for requests.
    pub(super) async fn take_its_time(&mut self) -> Result<()> {
        if self.is_sqlite() {
            return Ok(());
        }
        self.run_script("SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0")
            .await
    }

    pub(super) async fn dump<E: From<Error>>(
        &mut self,
        tables: &[Table],
        mut take: impl AsyncFnMut(Rows) -> std::result::Result<(), E>,
    ) -> std::result::Result<Sums, E> {
        let mut sums = Sums::new();
        for table in tables {
            let (mut sum, mut lines) = (Sum::default(), Vec::new());
            let mut batch = async |lines| take(Rows { table: table.name.clone(), lines }).await;
            let read = self.each_line(table, async |line| {
                sum.add(line);
                lines.extend_from_slice(line);
                if lines.len() < BATCH_BYTES { Ok(()) } else { batch(mem::take(&mut lines)).await }
            });
            read.await?;
            if !lines.is_empty() {
                batch(lines).await?;
            }
            sums.insert(table.name.clone(), sum);
        }
        Ok(sums)
    }

    /// Unlike a query, it holds one row at a time.
    async fn each_line<E: From<Error>>(
        &mut self,
        table: &Table,
        mut take: impl AsyncFnMut(&[u8]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let (columns, mut line) = (0..table.columns.len(), Vec::new());
        match self.link() {
            Link::Sqlite(loan) => {
                let mut select = loan.connection()?.prepare(&table.select()).map_err(Error::from)?;
                let mut rows = select.raw_query();
                while let Some(row) = rows.next().map_err(Error::from)? {
                    line.clear();
                    table.write_line(columns.clone().flat_map(|at| row.get_ref(at)), &mut line)?;
                    take(&line).await?;
                }
            }
            Link::Postgres(loan) => {
                let mut rows = sqlx::query(AssertSqlSafe(table.select())).fetch(loan.connection());
                while let Some(row) = rows.try_next().await.map_err(Error::from)? {
                    let values: sqlx::Result<Vec<_>> =
                        columns.clone().map(|at| postgres::value(&row, at)).collect();
                    line.clear();
                    table.write_line(values.map_err(Error::from)?.iter().map(Into::into), &mut line)?;
                    take(&line).await?;
                }
            }
        }
        Ok(())
    }
}
