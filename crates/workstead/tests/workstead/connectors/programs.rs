use std::fs;

use serde_json::{Value, json};

use super::{odd_tool, tool};
use crate::harness::{Install, Json, Signal, assert_has, assert_lacks};

#[tokio::test]
async fn one_that_dies_or_hangs_is_started_again_and_a_chat_alone_starts_none() {
    let (mut install, _, chat) = Install::with_odd().await;
    let calls = [odd_tool("life"), odd_tool("life"), odd_tool("crash")];
    let [first, same, crash] = install.results(&chat, calls).await;
    assert_eq!(first, same);
    for words in ["outcome of this call is unknown", "exit code 3", "Out of cheese"] {
        assert_has(&crash, words);
    }
    assert_eq!(install.get("/connectors/odd").await["state"], "failed");
    let [second] = install.results(&chat, [odd_tool("life")]).await;
    assert!(second != first && second.len() == first.len(), "{second}");
    assert_eq!(install.get("/connectors/odd").await["state"], "connected");

    install.restart(Signal::TERM).await;
    assert_has(&install.next_request(&chat).await.body["tools"].to_string(), "mcp__odd__life");
    assert_eq!(install.get("/connectors/odd").await["state"], "ready");

    install.patch("/connectors/odd", json!({"timeout": 1})).await;
    assert_has(&install.results(&chat, [odd_tool("hang")]).await[0], "no answer in time");
    install.patch("/connectors/odd", json!({"timeout": 100})).await;
    assert_lacks(&install.results(&chat, [odd_tool("heard")]).await[0], "hanging");
}

#[tokio::test]
async fn stopping_a_run_cancels_its_call() {
    let (install, project, chat) = Install::with_odd().await;
    install.model.play([odd_tool("hang")]);
    let run = install.send(&chat, "Go").await;
    Install::until("the call", async || !install.logged(&chat, "reply").await.is_empty()).await;
    let other = install.chat_in(&project).await;
    let has_heard = async |what: &str| install.results(&other, [odd_tool("heard")]).await[0].contains(what);
    Install::until("the hang", async || has_heard("hanging").await).await;
    install.stop(&run).await;
    install.ends(&run, "stopped").await;
    Install::until("the cancellation", async || has_heard("notifications/cancelled").await).await;
}

#[tokio::test]
async fn it_sees_a_projects_folder_only_once_allowed_and_its_changes_there_can_be_undone() {
    let (install, project, chat) = Install::with_odd().await;
    let plan = project.folder.join("plan.md");
    fs::write(&plan, "The plan").unwrap();
    let show = |path: Value| tool("odd", "cat", json!({"path": path}));
    let key = || show(json!(install.root.join("data/workstead.db")));
    for refused in install.results(&chat, [show(json!(plan)), show("plan.md".into()), key()]).await {
        assert!(refused.starts_with("ENOENT") || refused.starts_with("EACCES"), "{refused}");
    }

    install.patch("/connectors/odd", json!({"workingFolder": true})).await;
    let [whole, relative] = install.results(&chat, [show(json!(plan)), show("plan.md".into())]).await;
    assert_eq!((whole.as_str(), &relative[..6]), ("The plan", "ENOENT"));

    let config = json!({"command": "node", "args": [super::odd()], "cwd": "${workspaceFolder}"}).to_string();
    install.patch("/connectors/odd", json!({"config": config})).await;
    install
        .model
        .play([show("plan.md".into()), tool("odd", "save", json!({"path": "plan.md", "text": "New"}))]);
    let run = install.ask(&chat, "Go").await;
    assert!(install.sent().results().ends_with(&["The plan".into(), "Saved".into()]));
    assert_eq!(fs::read_to_string(&plan).unwrap(), "New");
    install.post(&format!("/runs/{}/undo", run["id"].text()), json!({})).await;
    assert_eq!(fs::read_to_string(&plan).unwrap(), "The plan");
}

#[tokio::test]
async fn a_failure_to_start_is_explained_and_placeholders_are_never_filled_from_the_server() {
    let install = Install::serving().await;
    install.add_connector("absent", json!({"command": "no-such-program"})).await;
    assert_has(install.test_connector("absent").await["error"].text(), "was not found");

    let script = "echo \"bad key $KEY, start $(echo >> ~/starts; wc -l < ~/starts)\" >&2; exit 1";
    let entry = json!({"command": "sh", "args": ["-c", script], "env": {"KEY": "${OPENAI_API_KEY}"}});
    install.add_connector("picky", entry).await;
    let waiting = install.test_connector("picky").await;
    assert_eq!(waiting["state"], "needs-secrets");
    assert_eq!(waiting["secrets"], json!([{"name": "OPENAI_API_KEY", "set": false, "optional": false}]));

    install.patch("/connectors/picky", json!({"secrets": {"OPENAI_API_KEY": "given-by-hand"}})).await;
    assert_eq!(
        install.test_connector("picky").await["error"],
        "The program ended with exit code 1.\nbad key [masked], start 1"
    );
    assert_has(install.test_connector("picky").await["error"].text(), "start 2");
}

#[tokio::test]
async fn its_proxy_keeps_it_to_its_hosts() {
    let install = Install::serving().await;
    let fetch = format!("curl -sS --noproxy '' {}/v1/models >&2; exit 1", install.model.url());
    install.add_connector("curious", json!({"command": "sh", "args": ["-c", fetch]})).await;
    assert_has(install.test_connector("curious").await["error"].text(), "The boundary blocked");
    assert!(install.model.requests().is_empty());

    let listed = install.model.url().trim_start_matches("http://").to_owned();
    install.patch("/connectors/curious", json!({"hosts": [listed]})).await;
    assert_lacks(install.test_connector("curious").await["error"].text(), "The boundary blocked");
}

#[tokio::test]
async fn under_a_write_limit_it_only_reads_and_never_gets_the_folder() {
    let (install, project, _) = Install::with_odd().await;
    let file = project.folder.join("app.js");
    fs::write(&file, "old").unwrap();
    install.patch("/connectors/odd", json!({"workingFolder": true})).await;
    let chat = install.chat_with(json!({"projectId": "site", "agent": "planner"})).await;
    let calls = ["save", "cat"].map(|name| tool("odd", name, json!({"path": file, "text": "new"})));
    let [saved, shown] = install.results(&chat, calls).await;
    assert_has(&saved, "there is no tool");
    assert!(shown.starts_with("ENOENT") || shown.starts_with("EACCES"), "{shown}");
}
