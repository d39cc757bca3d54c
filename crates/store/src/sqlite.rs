//! Connections to SQLite. A statement runs on the thread that asks, since most take less time than waking another.

use std::{
    fs::{self, File},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, Statement, ToSql, config::DbConfig, types::ToSqlOutput};
use tokio::{
    runtime::{Handle, RuntimeFlavor},
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{sleep, timeout},
};

use crate::{
    Access, Error, Result,
    query::{Answer, Pace, Parameter, Query, sql},
    row::Row,
};

/// `FULL` syncs the log at each commit, and `fullfsync` makes macOS mean it. A short log is soon written over, which
/// syncs in half the time that growing it does. The cache is small, as the system has one for all connections.
const SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
                        PRAGMA wal_autocheckpoint = 256; PRAGMA cache_size = -256; PRAGMA foreign_keys = ON";
const PREPARED_STATEMENTS: usize = 100;
const MAX_READERS: u32 = 8;
/// How long to wait for a connection or for a lock of another process, and how often to look at that.
const PATIENCE: Duration = Duration::from_secs(30);
const RETRY_AFTER: Duration = Duration::from_millis(1);

#[derive(Debug)]
pub(crate) struct Pool {
    file: PathBuf,
    /// The one used last is lent first, to read or to write, so a quiet process makes do with one and its caches.
    idle: Mutex<Vec<Connection>>,
    readers: Arc<Semaphore>,
    max_readers: u32,
    /// Writers queue here, instead of polling for the file's lock.
    writer: Arc<Semaphore>,
}

impl Pool {
    pub fn open(file: &Path) -> Result<Arc<Self>> {
        // Two processes may start at once, and only one can turn the log on.
        let turn = File::create(file.with_extension("lock"))?;
        turn.lock()?;
        // Its log takes the same mode. An existing file is left unopened: closing it would drop locks.
        if !file.exists() {
            File::options().write(true).create_new(true).mode(0o600).open(file)?;
        }
        // Reading works the processor, so more readers than cores gain nothing.
        let cores =
            thread::available_parallelism().map_or(1, |cores| cores.get().try_into().unwrap_or(u32::MAX));
        let max_readers = cores.clamp(2, MAX_READERS);
        Ok(Arc::new(Self {
            file: file.into(),
            idle: Mutex::new(vec![connect(file)?]),
            readers: Semaphore::new(max_readers as usize).into(),
            max_readers,
            writer: Semaphore::new(1).into(),
        }))
    }

    pub async fn lend(self: &Arc<Self>, access: Access) -> Result<Loan> {
        let queue = if access == Access::Read { &self.readers } else { &self.writer };
        let turn = timeout(PATIENCE, Arc::clone(queue).acquire_owned()).await;
        let turn = turn.map_err(|_| Error::database("no connection came free"))?.map_err(Error::database)?;
        let idle = self.idle.lock().pop();
        let connection = Some(idle.map_or_else(|| connect(&self.file), Ok)?);
        let mut loan = Loan { connection, access, pool: Arc::clone(self), _turn: turn };
        if access == Access::Transaction {
            loan.run(&sql!("BEGIN IMMEDIATE")).await?;
        }
        Ok(loan)
    }

    /// Waits for those on loan.
    pub async fn close(&self) {
        let _all = (self.writer.acquire().await, self.readers.acquire_many(self.max_readers).await);
        self.writer.close();
        self.readers.close();
        self.idle.lock().clear();
    }
}

fn connect(file: &Path) -> Result<Connection> {
    let connection = Connection::open(file)?;
    connection.execute_batch(SETTINGS)?;
    // Or many statements are compiled anew at each use. A query that needs a partial index must spell its condition out.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.set_prepared_statement_cache_capacity(PREPARED_STATEMENTS);
    // SQLite's own wait would block the thread.
    connection.busy_timeout(Duration::ZERO)?;
    Ok(connection)
}

pub(crate) struct Loan {
    /// None once its transaction has failed.
    connection: Option<Connection>,
    access: Access,
    pool: Arc<Pool>,
    _turn: OwnedSemaphorePermit,
}

impl Loan {
    pub async fn run(&mut self, query: &Query) -> Result<Answer> {
        let began = Instant::now();
        loop {
            let connection = self.connection()?;
            let answer = match (query.pace, self.access) {
                (Pace::Unsynced, Access::Write) => self.run_unsynced(query)?,
                (Pace::Slow, _) | (_, Access::Write) => aside(|| run(connection, query)),
                _ => run(connection, query),
            };
            match answer {
                Err(error)
                    if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && began.elapsed() < PATIENCE => {}
                Err(error) => {
                    // After some errors, such as a full disk, SQLite rolls back. What follows must not commit alone.
                    let is_transaction = self.access == Access::Transaction;
                    self.connection.take_if(|connection| is_transaction && connection.is_autocommit());
                    return Err(error.into());
                }
                Ok(answer) => return Ok(answer),
            }
            sleep(RETRY_AFTER).await;
        }
    }

    /// The connection is given up unless it syncs again afterwards.
    fn run_unsynced(&mut self, query: &Query) -> Result<rusqlite::Result<Answer>> {
        let connection = self.connection.take().ok_or_else(rolled_back)?;
        connection.execute_batch("PRAGMA synchronous = NORMAL")?;
        let answer = run(&connection, query);
        connection.execute_batch("PRAGMA synchronous = FULL")?;
        self.connection = Some(connection);
        Ok(answer)
    }

    pub fn run_script(&self, script: &str) -> Result<()> {
        Ok(self.connection()?.execute_batch(script)?)
    }

    /// Closing the last connection would move a log that has been left into the database's file.
    pub fn keep_log(&self) -> Result<()> {
        let mut log = self.pool.file.clone().into_os_string();
        log.push("-wal");
        let holds_some = fs::metadata(log).is_ok_and(|log| log.len() > 0);
        self.connection()?.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, holds_some)?;
        Ok(())
    }

    pub async fn commit(mut self) -> Result<()> {
        if self.access == Access::Transaction {
            self.run(&sql!("COMMIT").slow()).await?;
        }
        Ok(())
    }

    pub fn connection(&self) -> Result<&Connection> {
        self.connection.as_ref().ok_or_else(rolled_back)
    }
}

fn rolled_back() -> Error {
    Error::database("its transaction has been rolled back")
}

impl Drop for Loan {
    fn drop(&mut self) {
        let is_clean = |connection: &Connection| {
            connection.is_autocommit() || connection.execute("ROLLBACK", []).is_ok()
        };
        if let Some(connection) = self.connection.take().filter(is_clean) {
            self.pool.idle.lock().push(connection);
        }
    }
}

/// For work that may take long: another thread takes over the tasks of this one meanwhile.
fn aside<T>(work: impl FnOnce() -> T) -> T {
    match Handle::current().runtime_flavor() {
        RuntimeFlavor::MultiThread => tokio::task::block_in_place(work),
        _ => work(),
    }
}

fn run(connection: &Connection, query: &Query) -> rusqlite::Result<Answer> {
    let rows = if query.is_persistent {
        rows(&mut *connection.prepare_cached(query.text.as_str())?, &query.parameters)
    } else {
        rows(&mut connection.prepare(query.text.as_str())?, &query.parameters)
    };
    Ok(Answer { rows: rows?, changes: connection.changes() })
}

fn rows(statement: &mut Statement<'_>, parameters: &[Parameter]) -> rusqlite::Result<Vec<Row>> {
    // To SQLite `$2` is only a name, and it numbers names in the order that they first appear.
    for place in 1..=statement.parameter_count() {
        let name = statement.parameter_name(place).unwrap_or_default();
        let given = name
            .strip_prefix('$')
            .and_then(|number| parameters.get(number.parse::<usize>().ok()?.checked_sub(1)?));
        let given = given.ok_or_else(|| rusqlite::Error::InvalidParameterName(name.into()))?;
        statement.raw_bind_parameter(place, given)?;
    }
    let (mut found, mut rows, mut names) = (statement.raw_query(), Vec::new(), None::<Arc<[String]>>);
    while let Some(row) = found.next()? {
        let names = names.get_or_insert_with(|| row.as_ref().column_names().map(Into::into).collect());
        let values = (0..names.len()).map(|at| row.get(at)).collect::<rusqlite::Result<_>>()?;
        rows.push(Row { names: Arc::clone(names), values });
    }
    Ok(rows)
}

impl ToSql for Parameter {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        match self {
            Self::Integer(value) => value.to_sql(),
            Self::Text(value) => value.to_sql(),
            Self::Bytes(value) => value.to_sql(),
        }
    }
}
