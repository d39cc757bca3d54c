//! Filling an empty database.

use sqlx::AssertSqlSafe;

use super::{
    Rows, Schema, Sums,
    table::{Kind, Table},
};
use crate::{Access, Db, Error, Location, Pool, Result, migrate::VERSION, query::Query};

/// In one statement. More would save PostgreSQL few trips, and SQLite is slow to find one among many.
const PARAMETERS: usize = 600;

/// One transaction, from the first table on, so a database that is not filled whole stays empty.
pub struct Loader {
    db: Db,
    pool: Pool,
    tables: Vec<Table>,
}

impl Loader {
    /// For rows of that schema, which may be an older one.
    pub async fn open(location: Location<'_>, schema: &Schema) -> Result<Self> {
        let (tables, pool) = (Table::all(schema)?, Pool::open(location).await?);
        let mut db = pool.lend(Access::Transaction).await?;
        db.take_its_time().await?;
        if db.is_migrated().await? {
            return Err(Error::Occupied);
        }
        if db.is_sqlite() {
            db.run_script("PRAGMA cache_size = -65536").await?;
        }
        db.migrate_to(schema.version).await?;
        Ok(Self { db, pool, tables })
    }

    pub async fn add(&mut self, rows: &Rows) -> Result<()> {
        let table = self.tables.iter().find(|table| table.name == rows.table);
        let table = table.ok_or_else(|| Error::database(format!("there is no table {}", rows.table)))?;
        let lines: Vec<_> = rows.lines.split_inclusive(|&byte| byte == b'\n').collect();
        let usual = PARAMETERS / table.columns.len();
        for lines in lines.chunks(usual) {
            let mut insert =
                Query::new(AssertSqlSafe(table.insert(lines.len()))).persistent(lines.len() == usual);
            for line in lines {
                insert.parameters.extend(table.read_line(line)?);
            }
            insert.execute(self.db.link()).await.map_err(|error| match error {
                Error::Duplicate | Error::Gone => {
                    Error::database(format!("rows of {} clash with others", table.name))
                }
                other => other,
            })?;
        }
        Ok(())
    }

    /// Reads all of it back, and fails unless that is what was expected. Then it brings the schema up to date.
    pub async fn verify(&mut self, expected: &Sums) -> Result<()> {
        let found = self.db.dump(&self.tables, async |_| Ok::<_, Error>(())).await?;
        if let Some(table) =
            expected.keys().chain(found.keys()).find(|name| expected.get(*name) != found.get(*name))
        {
            return Err(Error::database(format!("the copy of {table} differs from the original")));
        }
        if !self.db.is_sqlite() {
            for Table { name, columns, .. } in &self.tables {
                let serials =
                    columns.iter().filter(|column| column.kind == Kind::Serial).map(|column| &column.name);
                let move_on = |id| {
                    format!("SELECT setval(pg_get_serial_sequence('{name}', '{id}'), MAX({id})) FROM {name}")
                };
                // Without statistics, the first queries would be planned for empty tables.
                for statement in serials.map(move_on).chain([format!("ANALYZE {name}")]) {
                    Query::new(AssertSqlSafe(statement)).persistent(false).execute(self.db.link()).await?;
                }
            }
        }
        self.db.migrate_to(VERSION).await
    }

    /// SQLite is then one file, which may be moved.
    pub async fn commit(self) -> Result<()> {
        self.db.commit().await?;
        self.pool.close().await;
        Ok(())
    }
}
