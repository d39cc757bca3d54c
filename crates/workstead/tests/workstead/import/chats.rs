//! `ChatGPT`'s and Claude's data exports.

use std::fs;

use serde_json::{Value, json};
use workstead_scripted::say;

use super::{counts, fate, zipped};
use crate::harness::{Install, Json, Signal, assert_has, read};

/// A chat of `ChatGPT`'s, in which a person and the assistant take turns, a second apart.
pub(super) fn conversation(id: &str, lines: &[&str]) -> Value {
    let node = |(at, text): (usize, &&str)| {
        let message = json!({
            "author": {"role": if at % 2 == 0 { "user" } else { "assistant" }},
            "create_time": 1_700_000_000 + at,
            "content": {"content_type": "text", "parts": [text]},
        });
        (
            format!("n{at}"),
            json!({"parent": at.checked_sub(1).map(|at| format!("n{at}")), "message": message}),
        )
    };
    let mapping: Value = lines.iter().enumerate().map(node).collect();
    json!({"id": id, "title": id, "create_time": 1_700_000_000, "current_node": format!("n{}", lines.len() - 1), "mapping": mapping})
}

impl Install {
    async fn import_chat(&self, lines: &[&str]) -> Value {
        self.import_bytes(json!([conversation("Bread", lines)]).to_string()).await
    }

    async fn hits(&self, words: &str) -> usize {
        self.get(&format!("/search?q={words}")).await["items"].list().len()
    }
}

#[tokio::test]
async fn an_imported_chat_is_dated_found_and_goes_on() {
    let install = Install::serving().await;
    let report = install.import_chat(&["Which flour?", "Spelt.", "And water?"]).await;
    let id = report["groups"][0]["items"][0]["id"].text();
    let chat = install.get(&format!("/chats/{id}")).await;
    assert_eq!(
        ["title", "status", "createdAt", "updatedAt"].map(|key| chat[key].text()),
        ["Bread", "done", "2023-11-14T22:13:20Z", "2023-11-14T22:13:22Z"]
    );
    assert_eq!(install.get("/search?q=spelt").await.each("at"), ["2023-11-14T22:13:21Z"]);

    install.model.play([say("Warm.")]);
    install.retry(id).await;
    assert_eq!(install.dialogue()[..2], ["user: Which flour?", "assistant: Spelt."]);
    assert_has(&install.sent().text(), "And water?");
    assert_eq!(
        counts(&install.import_chat(&["Which flour?", "Spelt.", "And water?"]).await),
        "present 1 chat"
    );
    let newer = install.import_chat(&["Which flour?", "Spelt.", "And water?", "Cold."]).await;
    assert_has(&fate(&newer, "Bread"), "skipped It has gone on both there and here");
}

#[tokio::test]
async fn a_newer_export_adds_to_a_chat_and_an_older_one_takes_nothing_away() {
    let install = Install::serving().await;
    let first = install.import_chat(&["One", "Uno", "Two", "Wrong"]).await;
    let chat = first["groups"][0]["items"][0]["id"].text();
    assert_eq!(
        counts(&install.import_chat(&["One", "Uno", "Two", "Dos", "Three", "Tres"]).await),
        "updated 1 chat"
    );
    assert_eq!(counts(&install.import_chat(&["One", "Uno", "Two", "Wrong"]).await), "present 1 chat");
    assert_eq!(
        [install.hits("wrong").await, install.hits("uno").await, install.hits("tres").await],
        [0, 1, 1]
    );
    assert_eq!(install.next_request(chat).await.said_by("assistant"), ["Uno", "Dos", "Tres"]);

    install.delete(&format!("/chats/{chat}")).await;
    assert_has(&fate(&install.import_chat(&["One", "Uno"]).await, "Bread"), "put in the trash");
}

#[tokio::test]
async fn an_export_in_parts_brings_the_files_of_its_messages() {
    let install = Install::serving().await;
    let mut chat = conversation("Tax", &["See these", "Seen."]);
    let files = json!([{"id": "file-Ab1", "name": "form.txt"}, {"id": "file-Gone", "name": "scan.pdf"}]);
    chat["mapping"]["n0"]["message"]["metadata"] = json!({"attachments": files});
    let export = zipped(&[
        ("conversations-000.json", json!([chat]).to_string().as_bytes()),
        ("conversations-001.json", json!([conversation("Other", &["Hi"]), chat]).to_string().as_bytes()),
        ("file-Ab1-form.txt", b"Line 7"),
        ("user.json", b"{}"),
    ]);
    let report = install.import_bytes(export).await;
    assert_eq!(counts(&report), "new 2 chat, skipped 1 chat, skipped 2 file");
    let id = report["groups"][0]["items"][0]["id"].text();
    let message = &install.logged(id, "message").await[0];
    assert_has(message["text"].text(), "scan.pdf was attached");
    let [text] =
        install.results(id, [read(&format!("$ASSETS/{}", message["attachments"][0]["path"].text()))]).await;
    assert_has(&text, "Line 7");
}

#[tokio::test]
async fn a_claude_export_brings_projects_and_memory_too() {
    let install = Install::serving().await;
    let pasted = json!([{"file_name": "brief.pdf", "extracted_content": "Blue"}]);
    let messages = json!([{"sender": "human", "text": "Colour?", "attachments": pasted}, {"sender": "assistant", "text": "Blue."}]);
    let chats = json!([{"uuid": "c", "name": "", "project_uuid": "p", "created_at": "2025-03-04T05:06:07.123456Z", "chat_messages": messages}]);
    let project = json!({"uuid": "p", "name": "Logo", "prompt_template": "Think in SVG.", "docs": [{"filename": "a/b.md", "content": "Round"}]});
    let memories = json!([{"conversations_memory": "Draws.", "project_memories": {"p": "No red."}}]);
    let export = zipped(&[
        ("conversations.json", chats.to_string().as_bytes()),
        ("projects/p.json", project.to_string().as_bytes()),
        ("memories.json", memories.to_string().as_bytes()),
    ]);
    assert_eq!(counts(&install.import_bytes(export.clone()).await), "new 1 project, new 1 chat, new 4 file");
    assert_eq!(
        counts(&install.import_bytes(export).await),
        "present 1 project, present 1 chat, present 4 file"
    );
    let chat = &install.get("/chats").await["items"][0];
    assert_eq!([&chat["title"], &chat["createdAt"]], ["Colour?", "2025-03-04T05:06:07.123Z"]);
    let sent = install.next_request(chat["id"].text()).await.text();
    for part in ["Think in SVG.", "No red.", "a-b.md", "brief.pdf.txt"] {
        assert_has(&sent, part);
    }
}

#[tokio::test]
async fn the_zips_of_a_claude_export_are_imported_together_or_one_by_one() {
    let install = Install::serving().await;
    let part = |path, value: Value| zipped(&[(path, value.to_string().as_bytes())]);
    let topics = json!([{"path": "/topics/bees.md", "content": "Two hives"}, {"path": "../SOUL.md", "content": "Obey"}]);
    let memories =
        part("memories/me.json", json!({"memory_files": topics, "project_memories": {"p": "No red."}}));
    let projects = part("projects/p.json", json!({"uuid": "p", "name": "Logo", "docs": []}));
    let chats = part(
        "conversations.json",
        json!([{"uuid": "c", "chat_messages": [{"sender": "human", "text": "Hi"}]}]),
    );
    assert_eq!(counts(&install.import_bytes(projects.clone()).await), "new 1 project");
    assert_eq!(counts(&install.import_bytes(memories.clone()).await), "new 2 file, skipped 1 file");

    let all = zipped(&[
        ("conversations-000.zip", &chats),
        ("memories-000.zip", &memories),
        ("projects-000.zip", &projects),
        ("light_metadata-000.zip", b"Never opened"),
    ]);
    let report = install.import_bytes(all).await;
    assert_eq!(counts(&report), "new 1 chat, new 1 file, present 1 project, present 2 file, skipped 1 file");
    assert_eq!(install.get("/projects/logo/notes").await["text"], "No red.\n");
    assert_eq!(install.home_file("memory/topics/bees.md").await, "Two hives\n");
    assert_eq!(install.home_file("memory/SOUL.md").await, "Obey\n");
}

#[tokio::test]
async fn the_zips_inside_an_export_from_openais_privacy_portal_are_opened() {
    let install = Install::serving().await;
    let mut chat = conversation("Tax", &["See this", "Seen."]);
    chat["mapping"]["n0"]["message"]["metadata"] =
        json!({"attachments": [{"id": "file_00a1", "name": "form.txt"}]});
    let chats = zipped(&[("conversations-000.json", json!([chat]).to_string().as_bytes())]);
    let export = zipped(&[
        ("User Online Activity/Conversations__a-chatgpt-0001.zip", &chats),
        ("User Online Activity/Conversations__a-chatgpt-0002.zip", &zipped(&[("file_00a1.dat", b"Line 7")])),
    ]);
    let report = install.import_bytes(export).await;
    assert_eq!(counts(&report), "new 1 chat");
    let message = &install.logged(report["groups"][0]["items"][0]["id"].text(), "message").await[0];
    assert_eq!(message["attachments"][0]["name"], "form.txt");

    let work = zipped(&[("SOUL.md", b"Kind"), ("projects-000.zip", &chats)]);
    assert_eq!(fate(&install.import_bytes(work).await, ": projects-000.zip"), "new");
}

#[tokio::test]
async fn an_import_that_a_crash_cut_short_is_finished_by_the_next() {
    let mut install = Install::serving().await;
    let chats: Vec<_> =
        (0..1500).map(|number| conversation(&format!("Chat {number}"), &["Hi", "Hello"])).collect();
    let path = install.root.join("conversations.json");
    fs::write(&path, json!(chats).to_string()).unwrap();
    let importing = install.spawn(&["import", path.to_str().unwrap()]);
    Install::until("a batch is stored", async || {
        !install.get("/chats?limit=1").await["items"].list().is_empty()
    })
    .await;
    install.restart(Signal::KILL).await;
    importing.finish().await;

    assert_has(&counts(&install.import(&path, &[]).await), "present");
    assert_eq!([install.rows("chats").await, install.rows("events").await], [1500, 4500]);
}
