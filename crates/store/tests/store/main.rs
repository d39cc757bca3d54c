//! Every test runs on SQLite and on the PostgreSQL server that `TEST_DATABASE_URL` names.

#![allow(clippy::unwrap_used)]

mod blobs;
mod fixture;
mod log;
mod memory;
mod migrations;
mod records;
mod sign_in;
mod trash;
mod workspaces;

/// Makes a test for each database of `async fn name(Fixture)`.
macro_rules! on_both {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            use crate::fixture::Fixture;

            #[tokio::test]
            async fn sqlite() {
                super::$name(Fixture::sqlite().await).await;
            }

            #[tokio::test]
            #[ignore = "needs TEST_DATABASE_URL, which scripts/test provides"]
            async fn postgres() {
                super::$name(Fixture::postgres().await).await;
            }
        }
    )*};
}
use on_both;
