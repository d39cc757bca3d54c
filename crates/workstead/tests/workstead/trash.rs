//! Files in the trash, and what goes for good after 30 days.

use serde_json::{Value, json};

use crate::harness::{Answer, Install, Json, Method, Signal, assert_has, read};

/// Makes the trash older, and waits until a new server has left only these items.
async fn after_days(install: &mut Install, days: u64, left: &[&str]) {
    install.age_trash(days).await;
    install.restart(Signal::TERM).await;
    Install::until("the purge", async || install.get("/trash").await.each("name") == left).await;
}

/// Whether any file of a project, a home or the trash holds this text.
async fn is_on_disk(install: &Install, text: &str) -> bool {
    let mut grep = install.program("grep");
    grep.args(["-rq", text]).arg(install.root.join("data/workspaces")).status().await.unwrap().success()
}

#[tokio::test]
async fn a_file_that_is_deleted_or_replaced_comes_back_and_displaces_nothing_for_good() {
    let install = Install::serving().await;
    install.ada().await;
    install.project("Site").await;
    for path in ["/projects/site/files/a/é.txt", "/projects/site/assets/é.txt", "/agents/ada/files/é.txt"]
    {
        install.upload(path, "first").await;
        let deleted = install.attempt(Method::DELETE, path, Value::Null).await.ok();
        install.attempt(Method::GET, path, Value::Null).await.refused(404, "not-found");
        install.upload(path, "second").await;
        install.restore(&deleted).await;
        assert_eq!(install.download(path).await, "first");
        install.restore(&install.get("/trash").await["items"][0]).await;
        assert_eq!(install.download(path).await, "second");
    }
    let restore = format!("/trash/{}/restore", install.get("/trash").await.each("id")[0]);
    install.delete("/agents/ada").await;
    install.post("/agents", json!({"name": "Ada"})).await;
    install.attempt(Method::POST, &restore, Value::Null).await.refused(409, "owner-deleted");
}

#[tokio::test]
async fn the_purge_takes_what_is_over_30_days_old_and_never_a_linked_folder() {
    let mut install = Install::serving().await;
    install.ada().await;
    install.delete("/agents/ada").await;
    install.post("/projects", json!({"name": "Linked", "workingDirectory": install.folder("mine")})).await;
    install.upload("/projects/linked/files/work.txt", "mine").await;
    let (_, chat) = install.site().await;
    for path in ["site/instructions", "site/notes", "site/assets/a", "site/files/b", "linked/notes"] {
        install.save(&format!("/projects/{path}"), "OLD-text").await;
    }
    for path in ["site/files/b", "site?chats=delete", "linked"] {
        install.delete(&format!("/projects/{path}")).await;
    }
    install.age_trash(2).await;
    let recent = install.post("/projects", json!({"name": "Recent", "instructions": "Use tabs."})).await;
    install.delete("/projects/recent").await;
    assert!(is_on_disk(&install, "OLD-").await && is_on_disk(&install, "ADA-").await);

    after_days(&mut install, 29, &["Recent"]).await;
    for mark in ["OLD-", "ADA-"] {
        Install::until("the files to go", async || !is_on_disk(&install, mark).await).await;
    }
    assert!(install.root.join("mine/work.txt").exists());
    install.attempt(Method::GET, &format!("/chats/{chat}"), Value::Null).await.refused(404, "not-found");
    install.restore(&recent).await;
    assert_eq!(install.get("/projects/recent/instructions").await["text"], "Use tabs.");
}

#[tokio::test]
async fn a_kept_chat_outlasts_the_purge_of_its_project_with_its_attachments() {
    let mut install = Install::serving().await;
    let (_, chat) = install.site().await;
    install.save("/projects/site/notes", "OLD-notes").await;
    let upload = install.request(Method::POST, &format!("/chats/{chat}/attachments?name=a.txt"));
    let file = Answer::to(upload.body("Attached")).await.ok();
    install.ask(&chat, json!({"text": "Look", "attachments": [{"id": file["id"], "name": "a.txt"}]})).await;
    let log = install.log(&chat).await;
    install.delete("/projects/site").await;
    after_days(&mut install, 31, &[]).await;
    Install::until("the files to go", async || !is_on_disk(&install, "OLD-").await).await;
    assert_eq!(install.log(&chat).await, log);

    install.project("Other").await;
    install.patch(&format!("/chats/{chat}"), json!({"projectId": "other"})).await;
    let [text] = install.results(&chat, [read(&format!("$ASSETS/{}", file["path"].text()))]).await;
    assert_has(&text, "Attached");
}
