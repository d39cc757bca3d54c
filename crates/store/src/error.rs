use std::io;

use rusqlite::ffi;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The disk that holds Workstead's data is full. Free some space and try again.")]
    Full,
    #[error("A record like this exists already.")]
    Duplicate,
    #[error("Something that this refers to has just been deleted.")]
    Gone,
    #[error("This data was written by a newer Workstead. Upgrade to open it.")]
    Newer,
    #[error("This data was written by a development build of Workstead, in a format that no release has.")]
    Unreleased,
    #[error("There is no install here. Check WORKSTEAD_DATA and `database_url`.")]
    NoInstall,
    #[error(
        "That database holds an install already, and nothing in it is replaced. Make a new one with `createdb`, and name that."
    )]
    Occupied,
    #[error("The database failed: {0}")]
    Database(Box<dyn std::error::Error + Send + Sync>),
    #[error("The storage for blobs cannot be used: {0}")]
    Bucket(&'static str),
    #[error("The database cannot be reached: {0}")]
    Away(Box<sqlx::Error>),
    #[error("The data folder could not be used: {0}")]
    Io(io::Error),
}

/// PostgreSQL's `disk_full`.
const DISK_FULL: &str = "53100";
/// How the codes begin of a lost connection, a restart, too many clients, a transaction left idle, and a deadlock.
const PASSING: [&str; 5] = ["08", "57P0", "53300", "25P03", "40P01"];

impl Error {
    pub(crate) fn database(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Database(cause.into())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error.as_database_error() {
            Some(cause) if cause.is_unique_violation() => Self::Duplicate,
            Some(cause) if cause.is_foreign_key_violation() => Self::Gone,
            Some(cause) if cause.code().is_some_and(|code| code == DISK_FULL) => Self::Full,
            Some(cause) if cause.code().is_some_and(|code| PASSING.iter().any(|it| code.starts_with(it))) => {
                Self::Away(error.into())
            }
            None if matches!(error, sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut) => {
                Self::Away(error.into())
            }
            _ => Self::database(error),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error().map(|cause| cause.extended_code) {
            Some(ffi::SQLITE_CONSTRAINT_UNIQUE | ffi::SQLITE_CONSTRAINT_PRIMARYKEY) => Self::Duplicate,
            Some(ffi::SQLITE_CONSTRAINT_FOREIGNKEY) => Self::Gone,
            Some(ffi::SQLITE_FULL) => Self::Full,
            _ => Self::database(error),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::Full,
            _ => Self::Io(error),
        }
    }
}
