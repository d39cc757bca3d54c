//! Bringing a database's schema up to date.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Db, Error, Link, Result, query::sql};

/// A migration's text for SQLite and for PostgreSQL. Further files hold what differs between them.
macro_rules! migration {
    ($common:literal $(, $differing:literal)*) => {
        [
            concat!(include_str!(concat!("../migrations/", $common, ".sql")) $(, include_str!(concat!("../migrations/", $differing, ".sqlite.sql")))*),
            concat!(include_str!(concat!("../migrations/", $common, ".sql")) $(, include_str!(concat!("../migrations/", $differing, ".postgres.sql")))*),
        ]
    };
}

const MIGRATIONS: &[[&str; 2]] = &[migration!("0001_initial", "0001_search", "0001_drive", "0001_memory")];

/// How many migrations this build has.
pub const VERSION: usize = MIGRATIONS.len();

/// Names the schema after some migrations, alike on both databases.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schema {
    pub(crate) version: usize,
    checksum: String,
}

impl Schema {
    fn after(version: usize) -> Result<Self> {
        let scripts = MIGRATIONS.get(..version).ok_or(Error::Newer)?;
        Ok(Self { version, checksum: checksum(&scripts.concat().concat()) })
    }

    /// Fails unless this build knows it.
    pub fn check(&self) -> Result<()> {
        if *self == Self::after(self.version)? { Ok(()) } else { Err(Error::Unreleased) }
    }

    pub(crate) fn scripts_for_sqlite(&self) -> Result<impl Iterator<Item = &'static str>> {
        self.check()?;
        Ok(MIGRATIONS.iter().take(self.version).map(|&[sqlite, _]| sqlite))
    }
}

fn checksum(script: &str) -> String {
    hex::encode(Sha256::digest(script))
}

impl Db {
    /// In one transaction, so it is all or nothing, and other processes wait their turn.
    pub(crate) async fn migrate(mut self) -> Result<()> {
        match self.migrate_to(VERSION).await {
            Ok(()) => self.commit().await,
            Err(refusal @ (Error::Newer | Error::Unreleased)) => self.leave_as_found().and(Err(refusal)),
            Err(error) => Err(error),
        }
    }

    pub(crate) async fn migrate_to(&mut self, version: usize) -> Result<()> {
        if !self.is_sqlite() {
            self.run_script("SELECT pg_advisory_xact_lock(hashtext('workstead migrations'))").await?;
        }
        self.run_script(
            "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY, checksum TEXT NOT NULL)",
        )
        .await?;
        for (number, script) in (1..).zip(self.scripts()).take(version).skip(self.applied().await?) {
            self.run_script(script).await?;
            let insert =
                sql!("INSERT INTO migrations (version, checksum) VALUES ($1, $2)", number, checksum(script));
            insert.execute(self.link()).await?;
        }
        Ok(())
    }

    /// Whether any version of Workstead has used this database.
    pub(crate) async fn is_migrated(&mut self) -> Result<bool> {
        let select = if self.is_sqlite() {
            "SELECT 1 FROM sqlite_schema WHERE name = 'migrations'"
        } else {
            "SELECT 1 WHERE to_regclass('migrations') IS NOT NULL"
        };
        Ok(sql!(select).fetch_optional(self.link()).await?.is_some())
    }

    pub(crate) async fn schema(&mut self) -> Result<Option<Schema>> {
        Ok(if self.is_migrated().await? { Some(Schema::after(self.applied().await?)?) } else { None })
    }

    /// How many migrations it has had. It fails unless this build has them all.
    async fn applied(&mut self) -> Result<usize> {
        let applied = sql!("SELECT checksum FROM migrations ORDER BY version").fetch_all(self.link()).await?;
        if applied.len() > VERSION {
            return Err(Error::Newer);
        }
        for (row, script) in applied.iter().zip(self.scripts()) {
            if row.text("checksum")? != checksum(script) {
                return Err(Error::Unreleased);
            }
        }
        Ok(applied.len())
    }

    fn scripts(&self) -> impl Iterator<Item = &'static str> + use<> {
        let which = usize::from(!self.is_sqlite());
        MIGRATIONS.iter().map(move |scripts| scripts[which])
    }

    /// Keeps closing the database from writing to it.
    pub(crate) fn leave_as_found(&mut self) -> Result<()> {
        match self.link() {
            Link::Sqlite(loan) => loan.keep_log(),
            Link::Postgres(_) => Ok(()),
        }
    }

    pub(crate) async fn run_script(&mut self, script: &'static str) -> Result<()> {
        match self.link() {
            Link::Sqlite(loan) => loan.run_script(script),
            Link::Postgres(loan) => loan.run_script(script).await,
        }
    }
}
