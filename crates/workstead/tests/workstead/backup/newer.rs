//! What a newer Workstead has written is refused untouched.

use std::{fs, path::Path};

use super::{contents, on_sqlite, variable};
use crate::harness::{Install, Signal, assert_has};

const NEXT_MIGRATION: &str = "INSERT INTO migrations SELECT MAX(version) + 1, 'next' FROM migrations";

async fn assert_refused(install: &Install) {
    let serve = ["serve", "--listen", "127.0.0.1:0"];
    for arguments in [&serve[..], &["run", "Go"], &["project", "create", "New"], &["backup", "backup"]] {
        assert_has(&install.cli(arguments).await.exited(1).err, "newer Workstead");
    }
}

#[tokio::test]
async fn a_newer_data_folder_keeps_every_byte_and_time() {
    let mut install = Install::serving().await;
    install.ask(&install.chat().await, "Go").await;
    install.end(Signal::KILL).await;
    let data = install.folder("data");
    let version: u32 = fs::read_to_string(data.join("version")).unwrap().trim().parse().unwrap();
    install
        .laid_out("data", &[("version", &(version + 1).to_string()), ("workstead.toml", "new_setting = 1")]);
    let state = || {
        let all = contents(&data);
        let changed = |path: &Path| data.join(path).symlink_metadata().unwrap().modified().unwrap();
        (all.keys().map(|path| changed(path)).collect::<Vec<_>>(), changed(Path::new(".")), all)
    };
    let before = state();
    assert_refused(&install).await;
    assert_has(&install.cli(&["restore", "backup"]).await.exited(1).err, "newer Workstead");
    assert!(state() == before);
}

#[tokio::test]
async fn a_newer_sqlite_database_keeps_every_byte_also_of_a_log_that_was_left() {
    for signal in [Signal::TERM, Signal::KILL] {
        let mut install = on_sqlite().await;
        install.start().await;
        install.sql(NEXT_MIGRATION).await;
        install.end(signal).await;
        let state = || {
            let mut all = contents(&install.folder("data"));
            // After a crash, a server clears away the dead one's address, and SQLite builds its log's index anew.
            let is_litter = |path: &Path| ["server.json", "workstead.db-shm"].map(Path::new).contains(&path);
            all.retain(|path, _| signal == Signal::TERM || !is_litter(path));
            all
        };
        let before = state();
        assert_refused(&install).await;
        assert!(state() == before, "{:?}\n{:?}", state().keys(), before.keys());
    }
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn a_newer_postgresql_database_keeps_every_row() {
    let mut install = on_sqlite().await;
    install.use_postgres().await;
    install.start().await;
    install.ask(&install.chat().await, "Go").await;
    install.end(Signal::TERM).await;
    install.sql(NEXT_MIGRATION).await;
    let state = async || {
        let url = variable(&install, "WORKSTEAD_DATABASE_URL");
        let dump = install.program("pg_dump").arg(url).output().await.unwrap();
        assert!(dump.status.success(), "{dump:?}");
        // Its commands to psql hold a random key.
        let text = String::from_utf8(dump.stdout).unwrap();
        (
            text.lines().filter(|line| !line.starts_with('\\')).collect::<String>(),
            contents(&install.folder("data")),
        )
    };
    let before = state().await;
    assert_refused(&install).await;
    assert!(state().await == before);
}
