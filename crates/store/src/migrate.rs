//! Bringing a database's schema up to date.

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

impl Db {
    /// In one transaction, so it is all or nothing, and other processes wait their turn.
    pub(crate) async fn migrate(mut self) -> Result<()> {
        let is_sqlite = self.is_sqlite();
        if !is_sqlite {
            self.run_script("SELECT pg_advisory_xact_lock(hashtext('workstead migrations'))").await?;
        }
        self.run_script(
            "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY, checksum TEXT NOT NULL)",
        )
        .await?;
        let applied = sql!("SELECT checksum FROM migrations ORDER BY version").fetch_all(self.link()).await?;
        if applied.len() > MIGRATIONS.len() {
            return Err(Error::Newer);
        }
        let mut applied = applied.iter();
        for (version, &[sqlite, postgres]) in (1..).zip(MIGRATIONS) {
            let script = if is_sqlite { sqlite } else { postgres };
            let checksum = hex::encode(Sha256::digest(script));
            match applied.next() {
                Some(row) if row.text("checksum")? == checksum => {}
                Some(_) => return Err(Error::Unreleased),
                None => {
                    self.run_script(script).await?;
                    let insert =
                        sql!("INSERT INTO migrations (version, checksum) VALUES ($1, $2)", version, checksum);
                    insert.execute(self.link()).await?;
                }
            }
        }
        self.commit().await
    }

    async fn run_script(&mut self, script: &'static str) -> Result<()> {
        match self.link() {
            Link::Sqlite(loan) => loan.run_script(script),
            Link::Postgres(loan) => loan.run_script(script).await,
        }
    }
}
