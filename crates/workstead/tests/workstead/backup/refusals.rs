//! What `backup` and `restore` refuse, each before anything is changed.

use std::{
    fs,
    io::{Read, Write},
};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use sha2::{Digest, Sha256};

use super::{attach, back_up, contents, on_sqlite, variable};
use crate::harness::{Install, assert_has};

/// The last gzip member, and where the digest lies in it.
const SEAL_BYTES: usize = 58;
const DIGEST: std::ops::Range<usize> = 16..48;

/// As a Workstead that wrote `new` for `old`, of the same length, would have made it.
fn rewritten(backup: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut tar = Vec::new();
    GzDecoder::new(backup).read_to_end(&mut tar).unwrap();
    let at = tar.windows(old.len()).position(|bytes| bytes == old.as_bytes()).unwrap();
    tar[at..at + old.len()].copy_from_slice(new.as_bytes());
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(&tar).unwrap();
    let (packed, mut seal) = (packed.finish().unwrap(), backup[backup.len() - SEAL_BYTES..].to_vec());
    seal[DIGEST].copy_from_slice(&Sha256::digest(&packed));
    [packed, seal].concat()
}

#[tokio::test]
async fn a_damaged_or_newer_backup_leaves_all_empty() {
    let (install, target) = (Install::serving().await, Install::new().await);
    install.project("Site").await;
    attach(&install, &install.chat().await, "attached").await.ok();
    let file = back_up(&install).await;
    let whole = fs::read(&file).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;

    for (bytes, why) in [
        (flipped, "damaged"),
        (whole[..whole.len() - 1].into(), "cut off"),
        (whole[..whole.len() - SEAL_BYTES].into(), "cut off"),
        (Vec::new(), "no backup"),
        (rewritten(&whole, "\"format\": 1", "\"format\": 2"), "newer Workstead"),
        (rewritten(&whole, "\"version\": 1", "\"version\": 9"), "newer Workstead"),
        (rewritten(&whole, "\"Site\"", "\"Sith\""), "differs from the original"),
    ] {
        fs::write(&file, bytes).unwrap();
        assert_has(&target.cli(&["restore", &file]).await.exited(1).err, why);
        assert!(contents(&target.folder("data")).is_empty(), "{why}");
    }
    assert_has(&target.cli(&["restore", "missing"]).await.exited(1).err, "missing cannot be read");

    fs::write(&file, whole).unwrap();
    target.laid_out("data", &[(".restoring/files/half", "Of a restore that was killed")]);
    target.json(&["restore", &file]).await;
    assert!(!target.root.join("data/half").exists() && !target.root.join("data/.restoring").exists());
}

#[tokio::test]
async fn a_restore_replaces_nothing_and_names_the_command_that_works() {
    let install = Install::serving().await;
    let file = back_up(&install).await;
    let later = install.chat().await;
    let refusal = install.cli(&["restore", &file]).await.exited(1).err;
    assert_has(&refusal, &format!("WORKSTEAD_DATA=NEW-FOLDER workstead restore {file}"));
    install.ask(&later, "Still here?").await;

    let mut other = on_sqlite().await;
    other.set("WORKSTEAD_PROJECTS_ROOT", "~/work");
    assert_has(&other.cli(&["restore", &file]).await.exited(1).err, "had no `projects_root`");
    other.laid_out("home/work", &[("mine/notes.txt", "Mine")]);
    assert_has(&other.cli(&["restore", &file]).await.exited(1).err, "Set `projects_root` to an empty folder");
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn a_database_or_a_prefix_in_use_is_refused() {
    let install = Install::scaled_out().await;
    attach(&install, &install.chat().await, "attached").await.ok();
    let file = back_up(&install).await;
    for (setting, why) in [("WORKSTEAD_DATABASE_URL", "createdb"), ("WORKSTEAD_BLOBS__URL", "a new prefix")] {
        let mut other = Install::new().await;
        other.scale_out().await;
        let own = variable(&other, setting);
        other.set(setting, &variable(&install, setting));
        assert_has(&other.cli(&["restore", &file]).await.exited(1).err, why);
        other.set(setting, &own);
        other.json(&["restore", &file]).await;
    }
}

#[tokio::test]
async fn a_backup_replaces_no_file_and_lands_where_no_agent_works() {
    let install = Install::new().await;
    assert_has(&install.cli(&["backup", "new"]).await.exited(1).err, "There is no install here");
    let linked = install.folder("linked");
    install.json(&["project", "create", "Linked", "--dir", linked.to_str().unwrap()]).await;
    let home = install.laid_out("home", &[("old", "Kept")]);
    let before = contents(&home);
    for (file, why) in [
        ("old", "exists"),
        ("../data/backup", "Name a file outside it"),
        ("../linked/backup", "Name a file outside it"),
        ("missing/backup", "cannot be made"),
    ] {
        assert_has(&install.cli(&["backup", file]).await.exited(1).err, why);
    }
    assert_eq!(contents(&home), before);
}
