//! The tables that a dump holds, and a row of one as a line.

use rusqlite::{Connection, types::ValueRef};
use serde_json::Value;

use crate::{Error, Result, migrate::Schema, query::Parameter};

/// They say who is running now, which a copy must not take over.
const PASSING: [&str; 2] = ["workers", "seats"];

pub(super) struct Table {
    pub name: String,
    pub columns: Vec<Column>,
    /// The column by which a row names another of the same table.
    parent: Option<String>,
}

pub(super) struct Column {
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    Integer,
    /// An integer that the database hands out.
    Serial,
    Bytes,
}

impl Table {
    /// In the order that they are made in, so each comes after those that it refers to. They are read off an empty
    /// SQLite whichever database is in use, which leaves out both's search indexes: those fill themselves.
    pub fn all(schema: &Schema) -> Result<Vec<Self>> {
        let empty = Connection::open_in_memory()?;
        schema.scripts_for_sqlite()?.try_for_each(|script| empty.execute_batch(script))?;
        let mut tables = empty.prepare(
            r#"SELECT s.name, (SELECT "from" FROM pragma_foreign_key_list(s.name) WHERE "table" = s.name)
               FROM sqlite_schema s JOIN pragma_table_list l USING (name)
               WHERE l.type = 'table' AND s.name NOT LIKE 'sqlite%' ORDER BY s.rowid"#,
        )?;
        let mut columns = empty.prepare("SELECT name, type FROM pragma_table_info(?1) ORDER BY cid")?;
        let column = |row: &rusqlite::Row<'_>| {
            let kind = match row.get_ref(1)?.as_str()? {
                "BIGINT" => Kind::Integer,
                "INTEGER" => Kind::Serial,
                "BYTEA" | "BLOB" => Kind::Bytes,
                _ => Kind::Text,
            };
            Ok(Column { name: row.get(0)?, kind })
        };
        let table = |row: &rusqlite::Row<'_>| {
            let name: String = row.get(0)?;
            let columns = columns.query_map([&name], column)?.collect::<rusqlite::Result<_>>()?;
            Ok(Self { name, columns, parent: row.get(1)? })
        };
        let mut all: Vec<_> = tables.query_map([], table)?.collect::<rusqlite::Result<_>>()?;
        all.retain(|table| !PASSING.contains(&&*table.name));
        Ok(all)
    }

    /// Parents come first, and have none themselves.
    pub fn select(&self) -> String {
        let order = self.parent.as_ref().map(|parent| format!(" ORDER BY {parent} IS NOT NULL"));
        format!("SELECT {} FROM {}{}", self.column_names(), self.name, order.unwrap_or_default())
    }

    pub fn insert(&self, rows: usize) -> String {
        let width = self.columns.len();
        let row = |row| (1..=width).map(|at| format!("${}", row * width + at)).collect::<Vec<_>>().join(",");
        let rows: Vec<_> = (0..rows).map(row).collect();
        format!("INSERT INTO {} ({}) VALUES ({})", self.name, self.column_names(), rows.join("),("))
    }

    pub fn write_line<'a>(&self, row: impl Iterator<Item = ValueRef<'a>>, out: &mut Vec<u8>) -> Result<()> {
        let value = |(column, value): (&Column, ValueRef<'_>)| match (column.kind, value) {
            (_, ValueRef::Null) => Ok(Value::Null),
            (Kind::Text, _) => value.as_str().map(Into::into),
            (Kind::Integer | Kind::Serial, _) => value.as_i64().map(Into::into),
            (Kind::Bytes, _) => value.as_bytes().map(|bytes| hex::encode(bytes).into()),
        };
        let values: std::result::Result<Vec<Value>, _> = self.columns.iter().zip(row).map(value).collect();
        serde_json::to_writer(&mut *out, &values.map_err(|_| self.misfit())?).map_err(Error::database)?;
        out.push(b'\n');
        Ok(())
    }

    pub fn read_line(&self, line: &[u8]) -> Result<Vec<Parameter>> {
        let parameter = |(column, value): (&Column, Value)| match (column.kind, value) {
            (Kind::Text, Value::Null) => Some(Parameter::Text(None)),
            (Kind::Text, Value::String(text)) => Some(text.into()),
            (Kind::Integer, Value::Null) => Some(Parameter::Integer(None)),
            (Kind::Integer | Kind::Serial, value) => value.as_i64().map(Into::into),
            (Kind::Bytes, Value::Null) => Some(Parameter::Bytes(None)),
            (Kind::Bytes, Value::String(digits)) => hex::decode(digits).ok().map(Into::into),
            _ => None,
        };
        let values =
            serde_json::from_slice::<Vec<_>>(line).ok().filter(|all| all.len() == self.columns.len());
        let row = values.and_then(|values| self.columns.iter().zip(values).map(parameter).collect());
        row.ok_or_else(|| self.misfit())
    }

    fn column_names(&self) -> String {
        self.columns.iter().map(|column| &*column.name).collect::<Vec<_>>().join(", ")
    }

    fn misfit(&self) -> Error {
        Error::database(format!("a row of {} does not fit its columns", self.name))
    }
}
