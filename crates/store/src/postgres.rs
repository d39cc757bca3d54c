//! Connections to PostgreSQL.

use std::sync::Arc;

use futures::{TryFutureExt, TryStreamExt};
use rusqlite::types::Value;
use sqlx::{
    Column, Either, Executor, PgConnection, PgPool, Postgres, Row as _, Transaction, TypeInfo,
    pool::PoolConnection,
    postgres::{PgPoolOptions, PgRow},
};

use crate::{
    Access, Result,
    query::{Answer, Parameter, Query},
    row::Row,
};

const CONNECTIONS: u32 = 16;

pub(crate) async fn connect(url: &str) -> Result<PgPool> {
    let pool = PgPoolOptions::new().max_connections(CONNECTIONS).after_connect(|connection, _| {
        // A process that is paused or cut off must not keep its locks.
        Box::pin(connection.execute("SET idle_in_transaction_session_timeout = '60s'").map_ok(drop))
    });
    Ok(pool.connect(url).await?)
}

pub(crate) enum Loan {
    Plain(PoolConnection<Postgres>),
    Transaction(Transaction<'static, Postgres>),
}

impl Loan {
    pub async fn new(pool: &PgPool, access: Access) -> Result<Self> {
        Ok(match access {
            Access::Read | Access::Write => Self::Plain(pool.acquire().await?),
            Access::Transaction => Self::Transaction(pool.begin().await?),
        })
    }

    pub async fn run(&mut self, query: Query) -> Result<Answer> {
        let unbound = sqlx::query(query.text).persistent(query.is_persistent);
        let bound = query.parameters.into_iter().fold(unbound, |query, parameter| match parameter {
            Parameter::Integer(value) => query.bind(value),
            Parameter::Text(value) => query.bind(value),
            Parameter::Bytes(value) => query.bind(value),
        });
        let (mut found, mut answer, mut names) =
            (self.connection().fetch_many(bound), Answer::default(), None::<Arc<[String]>>);
        while let Some(next) = found.try_next().await? {
            match next {
                Either::Left(done) => answer.changes += done.rows_affected(),
                Either::Right(row) => {
                    let names = names.get_or_insert_with(|| {
                        row.columns().iter().map(|column| column.name().into()).collect()
                    });
                    let values = (0..names.len()).map(|at| value(&row, at)).collect::<sqlx::Result<_>>()?;
                    answer.rows.push(Row { names: Arc::clone(names), values });
                }
            }
        }
        Ok(answer)
    }

    pub async fn run_script(&mut self, script: &'static str) -> Result<()> {
        self.connection().execute(sqlx::raw_sql(script)).await?;
        Ok(())
    }

    pub async fn commit(self) -> Result<()> {
        if let Self::Transaction(transaction) = self {
            transaction.commit().await?;
        }
        Ok(())
    }

    pub fn connection(&mut self) -> &mut PgConnection {
        match self {
            Self::Plain(connection) => connection,
            Self::Transaction(transaction) => transaction,
        }
    }
}

pub(crate) fn value(row: &PgRow, at: usize) -> sqlx::Result<Value> {
    Ok(match row.column(at).type_info().name() {
        "INT8" => row.try_get::<Option<i64>, _>(at)?.into(),
        "INT4" => row.try_get::<Option<i32>, _>(at)?.into(),
        "BYTEA" => row.try_get::<Option<Vec<u8>>, _>(at)?.into(),
        _ => row.try_get::<Option<String>, _>(at)?.into(),
    })
}
