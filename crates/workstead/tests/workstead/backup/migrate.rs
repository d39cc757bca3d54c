//! Moving an install from SQLite to PostgreSQL and S3.

use std::path::Path;

use super::{assert_whole, contents, furnish, on_sqlite, variable};
use crate::harness::{Install, Signal, assert_has};

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn all_is_copied_and_the_source_stays_as_it_was() {
    let mut install = on_sqlite().await;
    install.start().await;
    let work = furnish(&install).await;
    let (run, _held) = install.in_mid_answer(&install.chat().await, "Half an answer").await;
    let mut empty = Install::new().await;
    empty.scale_out().await;
    let url = variable(&empty, "WORKSTEAD_DATABASE_URL");
    let migrate = ["migrate", "--to", &url];
    assert_has(&install.cli(&migrate).await.exited(1).err, "Stop the server first");

    // So that the latest changes are only in SQLite's log.
    install.end(Signal::KILL).await;
    let source = |install: &Install| {
        let mut all = contents(&install.folder("data"));
        all.retain(|path, _| !["workstead.db-shm", "server.json"].map(Path::new).contains(&&**path));
        all
    };
    let before = source(&install);
    for name in ["WORKSTEAD_BLOBS__URL", "WORKSTEAD_BLOBS__ENDPOINT", "AWS_ACCESS_KEY_ID"] {
        install.set(name, &variable(&empty, name));
    }
    install.set("AWS_SECRET_ACCESS_KEY", "wrong");
    assert_has(&install.cli(&migrate).await.exited(1).err, "refuses the keys");
    install.set("AWS_SECRET_ACCESS_KEY", &variable(&empty, "AWS_SECRET_ACCESS_KEY"));
    let copied = install.json(&migrate).await;
    assert_eq!(copied["blobs"], 1);
    assert_eq!(copied["tables"]["events"]["rows"], empty.rows("events").await);
    assert_has(&install.cli(&migrate).await.exited(1).err, "holds an install already");
    assert!(source(&install) == before);

    install.set("WORKSTEAD_DATABASE_URL", &url);
    install.start().await;
    install.ends(&run, "done").await;
    assert_whole(&install, &work).await;
}

#[tokio::test]
async fn it_needs_a_postgresql_address() {
    let install = on_sqlite().await;
    for arguments in [&["migrate"][..], &["migrate", "--to", "other.db"]] {
        assert_has(&install.cli(arguments).await.exited(2).err, "--to postgres://");
    }
}
