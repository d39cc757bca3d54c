//! Nothing of an agent's reaches a project that is not linked to it.

use std::fs;

use serde_json::{Value, json};
use workstead_scripted::{refuse, say};

use crate::harness::{Install, Json, assert_extends, assert_has, assert_lacks, bash, read, write};

/// A chat in a linked project, which has heard of its agent both in the prompt and in a note.
async fn linked_chat(install: &Install) -> String {
    install.ada().await;
    let (_, chat) = install.site().await;
    install.link(Some("ada")).await;
    install.ask(&chat, "First").await;
    install.save("/agents/ada/documents/PrimaryUser.md", "ADA-later").await;
    assert_has(&install.next_request(&chat).await.said_by("user")[1], "ADA-later");
    chat
}

async fn assert_blank(install: &Install, chat: &str) {
    assert_lacks(&install.context(chat).await.to_string(), "ADA-");
    install.results(chat, [read("home:/SOUL.md")]).await;
    assert_lacks(&install.sent().text(), "ADA-");
    assert_lacks(&install.sent().system(), "home:");
}

#[tokio::test]
async fn a_new_project_gets_nothing_of_the_default_agents_by_any_way() {
    let install = Install::serving().await;
    install.ada().await;
    install.patch("/agents/ada", json!({"isDefault": true, "model": "openai/adas"})).await;
    let [home] = install.results(&install.chat().await, [bash("pwd")]).await;
    let (_, chat) = install.site().await;
    let soul = format!("{home}/SOUL.md");
    install.results(&chat, [read(&soul), bash(&format!("cat {soul}")), read("/memory/../SOUL.md")]).await;
    assert_blank(&install, &chat).await;
    assert_eq!(install.sent().body["model"], "mock");
}

#[tokio::test]
async fn home_files_in_a_projects_folder_mean_nothing() {
    let install = Install::serving().await;
    install.ada().await;
    let (project, chat) = install.site().await;
    for file in ["SOUL", "IDENTITY", "PrimaryUser", "MEMORY", "BOOTSTRAP"] {
        fs::write(project.folder.join(format!("{file}.md")), "PLANTED").unwrap();
    }
    assert_lacks(&install.next_request(&chat).await.text(), "PLANTED");
    install.link(Some("ada")).await;
    let sent = install.next_request(&install.chat_in(&project).await).await;
    assert_has(&sent.system(), "ADA-SOUL");
    assert_lacks(&sent.text(), "PLANTED");
}

#[tokio::test]
async fn a_link_reaches_an_open_chat_only_at_a_reload() {
    let install = Install::serving().await;
    install.ada().await;
    let (_, chat) = install.site().await;
    let before = install.next_request(&chat).await;
    install.link(Some("ada")).await;
    assert!(install.is_reload_due(&chat).await);
    assert_blank(&install, &chat).await;
    assert_extends(&install.sent(), &before);

    install.reload(&chat).await;
    assert_eq!(install.results(&chat, [read("home:/SOUL.md")]).await, ["1\tADA-SOUL"]);
    assert_has(&install.sent().system(), "ADA-SOUL");
    assert!(!install.is_reload_due(&chat).await);
}

#[tokio::test]
async fn unlinking_closes_the_home_at_once_and_a_reload_clears_the_rest() {
    let install = Install::serving().await;
    let chat = linked_chat(&install).await;
    let before = install.sent();
    install.link(None).await;
    install.save("/agents/ada/documents/SOUL.md", "ADA-private").await;
    install.results(&chat, [read("home:/SOUL.md"), write("home:/MEMORY.md", "mine")]).await;
    assert_lacks(&install.sent().text(), "ADA-private");
    assert_extends(&install.sent(), &before);
    assert_eq!(install.download("/agents/ada/files/MEMORY.md").await, "ADA-MEMORY");
    assert!(install.is_reload_due(&chat).await);

    install.reload(&chat).await;
    assert_blank(&install, &chat).await;
    assert_eq!(install.dialogue()[0], "user: First");
}

#[tokio::test]
async fn deleting_an_agent_blanks_its_projects_and_restoring_it_does_not_link_them() {
    let install = Install::serving().await;
    let chat = linked_chat(&install).await;
    let ada = install.get("/agents/ada").await;
    install.delete("/agents/ada").await;
    assert!(install.is_reload_due(&chat).await);
    install.reload(&chat).await;
    assert_blank(&install, &chat).await;

    install.restore(&ada).await;
    assert_eq!(install.get("/projects/site").await["agentId"], Value::Null);
    assert_blank(&install, &install.chat_with(json!({"projectId": "site"})).await).await;
}

#[tokio::test]
async fn a_chat_that_moves_leaves_its_agent_and_its_projects_context_behind() {
    let install = Install::serving().await;
    let in_project = linked_chat(&install).await;
    let at_home = install.chat_with(json!({"agent": "ada"})).await;
    install.save("/projects/site/notes", "ADA-site-notes").await;
    install.post("/projects", json!({"name": "Blank", "instructions": "Use tabs."})).await;
    for chat in [in_project, at_home] {
        assert_has(&install.next_request(&chat).await.text(), "ADA-");
        install.patch(&format!("/chats/{chat}"), json!({"projectId": "blank"})).await;
        assert_blank(&install, &chat).await;
        assert_has(&install.sent().system(), "Use tabs.");
    }
}

#[tokio::test]
async fn editing_a_message_from_before_the_reload_does_not_bring_the_agent_back() {
    let install = Install::serving().await;
    let chat = linked_chat(&install).await;
    install.ask(&chat, "Third").await;
    install.link(None).await;
    install.reload(&chat).await;
    install.ask(&chat, "Fourth").await;
    for message in install.logged(&chat, "message").await.iter().rev() {
        install.ask(&chat, json!({"text": "Edited", "replaces": message["seq"]})).await;
        assert_lacks(&install.sent().text(), "ADA-");
    }
    install.retry(&chat).await;
    assert_lacks(&install.sent().text(), "ADA-");
}

#[tokio::test]
async fn a_summary_is_made_without_the_agents_files() {
    let install = Install::serving().await;
    let chat = linked_chat(&install).await;
    install.model.play((0..8).map(|step| write(&format!("{step}.txt"), &"words ".repeat(200))));
    install.ask(&chat, "Write").await;
    install.link(None).await;
    install.model.play([refuse(400, "This model's maximum context length is 8192 tokens"), say("The gist")]);
    install.ask(&chat, "More").await;

    assert_eq!(install.context(&chat).await["conversation"]["summarized"], true);
    assert_blank(&install, &chat).await;
    // What the summarizer reads can end up in the summary, which no reload removes.
    let requests = install.model.requests();
    let summary = requests.iter().find(|sent| sent.header("x-workstead-purpose") == Some("compaction"));
    assert_lacks(&summary.unwrap().text(), "ADA-");
    assert_eq!(install.logged(&chat, "compacted").await[0]["summary"].text(), "The gist");
}
