//! A statement with its parameters, for either database.

use sqlx::{SqlSafeStr, SqlStr};

use crate::{Error, Link, Result, postgres, row::Row};

/// A query whose parameters are `$1`, `$2` and so on, in order.
macro_rules! sql {
    ($text:expr $(, $parameter:expr)* $(,)?) => {
        $crate::query::Query::new($text)$(.bind($parameter))*
    };
}
pub(crate) use sql;

pub(crate) struct Query {
    pub text: SqlStr,
    pub parameters: Vec<Parameter>,
    pub is_persistent: bool,
    pub pace: Pace,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    Usual,
    Slow,
    Unsynced,
}

/// A null has a type too, as PostgreSQL needs one.
pub(crate) enum Parameter {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

macro_rules! parameters {
    ($($variant:ident: $($type:ty),+;)+) => {$($(
        impl From<$type> for Parameter {
            fn from(value: $type) -> Self {
                Some(value).into()
            }
        }

        impl From<Option<$type>> for Parameter {
            fn from(value: Option<$type>) -> Self {
                Self::$variant(value.map(Into::into))
            }
        }
    )+)+};
}

parameters! {
    Integer: i64;
    Text: String, &String, &str;
    Bytes: Vec<u8>, &[u8];
}

/// What a statement did.
pub(crate) struct Done(u64);

impl Done {
    pub fn rows_affected(&self) -> u64 {
        self.0
    }
}

impl Query {
    pub fn new(text: impl SqlSafeStr) -> Self {
        Self { text: text.into_sql_str(), parameters: Vec::new(), is_persistent: true, pace: Pace::Usual }
    }

    pub fn bind(mut self, parameter: impl Into<Parameter>) -> Self {
        self.parameters.push(parameter.into());
        self
    }

    /// Whether it stays prepared, as it does unless its text varies too much.
    pub fn persistent(self, is_persistent: bool) -> Self {
        Self { is_persistent, ..self }
    }

    /// For one whose work grows with the install, and so must not hold up other requests.
    pub fn slow(self) -> Self {
        Self { pace: Pace::Slow, ..self }
    }

    /// For a lone write that means nothing once the machine has gone down. SQLite syncs it with the next commit.
    pub fn unsynced(self) -> Self {
        Self { pace: Pace::Unsynced, ..self }
    }

    pub async fn execute(self, link: &mut Link) -> Result<Done> {
        Ok(Done(self.run(link).await?.changes))
    }

    pub async fn fetch_all(self, link: &mut Link) -> Result<Vec<Row>> {
        Ok(self.run(link).await?.rows)
    }

    pub async fn fetch_optional(self, link: &mut Link) -> Result<Option<Row>> {
        Ok(self.run(link).await?.rows.into_iter().next())
    }

    pub async fn fetch_one(self, link: &mut Link) -> Result<Row> {
        self.fetch_optional(link).await?.ok_or_else(|| Error::database("a query gave no row"))
    }

    async fn run(self, link: &mut Link) -> Result<Answer> {
        match link {
            Link::Sqlite(loan) => loan.run(&self).await,
            // Boxed, or its large future would be part of every query's.
            Link::Postgres(loan) => Box::pin(postgres::Loan::run(loan, self)).await,
        }
    }
}

#[derive(Default)]
pub(crate) struct Answer {
    pub rows: Vec<Row>,
    pub changes: u64,
}
