//! Blobs in S3-compatible storage. With `TEST_SCALED_OUT`, every other test keeps them there too.

use std::fs;

use serde_json::{Value, json};

use super::{attach, contents, on_sqlite, variable};
use crate::harness::{Install, Json, Signal, assert_has, assert_lacks, bash};

/// On one machine otherwise.
async fn with_bucket() -> Install {
    let mut install = Install::new().await;
    install.scale_out().await;
    install.temporal = None;
    install
}

/// How many blobs there are.
async fn stored(install: &Install) -> Value {
    let summary = install.json(&["backup", "counted"]).await;
    fs::remove_file(install.root.join("home/counted")).unwrap();
    summary["blobs"].clone()
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn blobs_are_kept_shared_counted_and_removed_there() {
    let mut install = with_bucket().await;
    install.start().await;
    let chat = install.chat().await;
    let file = attach(&install, &chat, "attached").await.ok();
    install.ask(&chat, json!({"text": "Go", "attachments": [file]})).await;
    let fork = install.post(&format!("/chats/{chat}/fork"), json!({})).await;
    assert_eq!(stored(&install).await, 2);

    install.delete(&format!("/chats/{chat}")).await;
    install.age_trash(31).await;
    install.restart(Signal::TERM).await;
    Install::until("the purge", async || stored(&install).await == 1).await;
    let blob = format!("/chats/{}/blobs/{}", fork["id"].text(), file["id"].text());
    assert_eq!(install.download(&blob).await, "attached");
    assert!(contents(&install.folder("data/blobs")).is_empty());

    let tenant = install.tenant("member").await;
    attach(&install, &tenant.chat, vec![b'x'; 3 << 20]).await.ok();
    install.restart(Signal::TERM).await;
    assert_eq!(install.get("/storage").await["members"][0]["used"].as_u64().unwrap() >> 20, 3);
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn the_keys_reach_no_command_even_with_no_boundary() {
    let mut install = with_bucket().await;
    install.set("WORKSTEAD_EXECUTOR", "host");
    install.start().await;
    let [printed] = install.results(&install.chat().await, [bash("env")]).await;
    assert_has(&printed, "PATH=");
    assert_lacks(&printed, "AWS_");
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn keys_in_the_settings_win_and_wrong_ones_are_not_quoted() {
    let mut install = with_bucket().await;
    install.set("WORKSTEAD_BLOBS__ACCESS_KEY_ID", "unknown-id");
    install.set("WORKSTEAD_BLOBS__SECRET_ACCESS_KEY", "unknown-secret");
    install.start().await;
    let refusal = attach(&install, &install.chat().await, "attached").await.refused(500, "internal");
    assert_has(&refusal, "refuses the keys");
    assert_lacks(&refusal, "unknown-");
    assert_lacks(&refusal, &variable(&install, "WORKSTEAD_BLOBS__ENDPOINT"));
}

#[tokio::test]
async fn incomplete_settings_are_refused_at_start() {
    let mut install = on_sqlite().await;
    install.set("WORKSTEAD_BLOBS__ENDPOINT", &install.model.url());
    for (name, value, why) in [
        ("WORKSTEAD_BLOBS__URL", "", "needs `blobs.url`"),
        ("WORKSTEAD_BLOBS__URL", "bucket/prefix", "must look like s3://"),
        ("WORKSTEAD_BLOBS__URL", "s3://bucket/../other", "must look like s3://"),
        ("WORKSTEAD_BLOBS__URL", "s3://bucket/prefix/", "needs keys"),
        ("AWS_ACCESS_KEY_ID", "half\n", "needs keys"),
        ("AWS_SECRET_ACCESS_KEY", "secret", "a line end"),
    ] {
        install.set(name, value);
        assert_has(&install.cli(&["project", "list"]).await.exited(1).err, why);
    }
    assert!(install.model.requests().is_empty());
}
