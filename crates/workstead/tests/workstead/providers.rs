//! Setting providers up, and keeping their keys.

use std::{fs, path::Path};

use serde_json::{Value, json};
use workstead_scripted::refuse;

use crate::harness::{Answer, Install, Json, KEY, Method, Signal, assert_has, assert_lacks, bash};

const TYPED_KEY: &str = "sk-typed-into-the-form";

async fn unconfigured() -> Install {
    let mut install = Install::new().await;
    install.forget_provider();
    install.start().await;
    install
}

async fn add(install: &Install, name: &str) -> Answer {
    let provider = json!({"wire": "chat", "baseUrl": install.model.url(), "key": TYPED_KEY});
    install.attempt(Method::PUT, &format!("/providers/{name}"), provider).await
}

fn assert_no_file_holds(path: &Path, secret: &str) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            assert_no_file_holds(&entry.unwrap().path(), secret);
        }
    } else if path.is_file() {
        let text = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        assert!(!text.contains(secret), "{} holds a secret", path.display());
    }
}

#[tokio::test]
async fn a_first_run_goes_from_a_key_to_an_answer() {
    let mut install = unconfigured().await;
    let chat = install.chat().await;
    let early =
        install.attempt(Method::POST, &format!("/chats/{chat}/messages"), json!({"text": "Go"})).await;
    early.refused(422, "no-model");

    assert_eq!(add(&install, "local").await.ok()["items"], json!(["local/mock"]));
    install.put("/settings", json!({"model": "local/chosen"})).await;
    install.restart(Signal::KILL).await;
    install.ask(&chat, "Go").await;
    assert_eq!(install.sent().body["model"], "chosen");
    assert_eq!(install.sent().header("authorization"), Some(&*format!("Bearer {TYPED_KEY}")));

    install.delete("/providers/local").await;
    assert_eq!(install.get("/settings").await["model"], Value::Null);
}

#[tokio::test]
async fn a_key_that_does_not_work_is_not_stored_or_repeated() {
    let install = unconfigured().await;
    install.model.respond_to_gets(|_| refuse(401, &format!("Incorrect API key {TYPED_KEY}")));
    assert_lacks(&add(&install, "local").await.refused(422, "bad-key"), TYPED_KEY);
    assert_eq!(install.get("/providers").await["items"], json!([]));
}

#[tokio::test]
async fn no_key_or_token_reaches_an_answer_a_file_or_a_command() {
    for executor in ["sandbox", "host"] {
        let mut install = Install::new().await;
        install.set("WORKSTEAD_EXECUTOR", executor);
        install.start().await;
        let added = add(&install, "local").await.ok();
        let chat = install.chat().await;
        install.patch(&format!("/chats/{chat}"), json!({"model": "local/mock"})).await;
        install.model.play([bash("env"), refuse(401, &format!("Incorrect API key {TYPED_KEY}"))]);
        install.fails(&chat, "bad-key").await;
        assert_has(&install.sent().results()[0], "PATH=");

        let providers = install.get("/providers").await;
        let seen = json!([added, providers, install.log(&chat).await, install.sent().body]).to_string();
        for secret in [KEY, TYPED_KEY, &install.token] {
            assert_lacks(&seen, secret);
            assert_no_file_holds(&install.root, secret);
        }
    }
}

#[tokio::test]
async fn a_stored_key_is_of_no_use_without_the_key_file() {
    let install = unconfigured().await;
    add(&install, "local").await.ok();
    fs::remove_file(install.root.join("data/secret.key")).unwrap();
    assert_has(&install.cli(&["run", "Go"]).await.exited(1).err, "Enter it again");
    add(&install, "local").await.ok();
    install.json(&["run", "Go"]).await;
}

#[tokio::test]
async fn what_the_environment_sets_cannot_be_changed_through_the_api() {
    let install = Install::serving().await;
    add(&install, "openai").await.refused(409, "from-environment");
    install.attempt(Method::DELETE, "/providers/openai", Value::Null).await.refused(409, "from-environment");
    let change = install.attempt(Method::PUT, "/settings", json!({"model": "openai/other"})).await;
    assert_has(&change.refused(409, "from-environment"), "WORKSTEAD_MODEL");
}

#[tokio::test]
async fn a_key_in_the_environment_is_enough_also_after_another_was() {
    let mut install = Install::new().await;
    install.set("WORKSTEAD_MODEL", "");
    assert_eq!(install.json(&["run", "Go"]).await["model"].text(), "openai/mock");

    install.forget_provider();
    install.set("ANTHROPIC_BASE_URL", &install.model.url());
    install.set("ANTHROPIC_API_KEY", KEY);
    assert_eq!(install.json(&["run", "Go"]).await["model"].text(), "anthropic/mock");
    assert_eq!(install.sent().header("x-api-key"), Some(KEY));
}
