use std::io;

use sqlx::migrate::MigrateError;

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
    #[error("The database could not be brought up to date: {0}")]
    Migration(MigrateError),
    #[error("The database failed: {0}")]
    Database(sqlx::Error),
    #[error("The data folder could not be used: {0}")]
    Io(io::Error),
}

/// `SQLITE_FULL`, and PostgreSQL's `disk_full`.
const FULL_CODES: [&str; 2] = ["13", "53100"];

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error.as_database_error() {
            Some(cause) if cause.is_unique_violation() => Self::Duplicate,
            Some(cause) if cause.is_foreign_key_violation() => Self::Gone,
            Some(cause) if cause.code().is_some_and(|code| FULL_CODES.contains(&&*code)) => Self::Full,
            _ => Self::Database(error),
        }
    }
}

impl From<MigrateError> for Error {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(_) => Self::Newer,
            other => Self::Migration(other),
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
