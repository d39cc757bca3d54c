//! The board, pins and the archive, colours, forks and exports.

use serde_json::{Value, json};
use workstead_scripted::{call, say};

use crate::harness::{Answer, Install, Json, Method, assert_has, assert_lacks, write};

async fn listed(install: &Install, query: &str) -> Vec<String> {
    install.get(&format!("/chats?{query}")).await.each("id").into_iter().map(Into::into).collect()
}

#[tokio::test]
async fn a_card_holds_its_prompt_until_it_is_started() {
    let install = Install::serving().await;
    let project = install.project("Shop").await;
    let new =
        json!({"projectId": project.slug, "status": "Backlog", "prompt": "Add gift cards\nwith expiry"});
    let card = install.post("/chats", new).await;
    let (id, project_id) = (card["id"].text(), card["projectId"].text());
    install.chat().await;
    assert_eq!((card["title"].text(), card["status"].text()), ("Add gift cards", "backlog"));
    assert_eq!(listed(&install, &format!("status=backlog&projectId={project_id}")).await, [id]);
    assert!(install.model.requests().is_empty());

    install.ask(id, card["prompt"].clone()).await;
    assert_eq!(install.dialogue(), ["user: Add gift cards\nwith expiry"]);
    assert_eq!(install.get(&format!("/chats/{id}")).await["prompt"], "");
}

#[tokio::test]
async fn statuses_keep_their_chats_through_a_rename_and_hand_them_on_when_removed() {
    let install = Install::serving().await;
    let (done, cancelled) = (install.chat().await, install.chat().await);
    install.json(&["chat", "status", &done, "Done"]).await;
    install.json(&["chat", "status", &cancelled, "cancelled"]).await;
    let items = json!([{"name": "Idea"}, {"id": "done", "name": "Shipped"}, {"name": "Done"}]);
    assert_eq!(
        install.put("/statuses", json!({"items": items})).await.each("id"),
        ["idea", "done", "done-2"]
    );
    assert_eq!(listed(&install, "status=shipped").await, [done.as_str()]);
    assert_eq!(listed(&install, "status=idea").await, [cancelled]);
    assert_eq!(install.post("/chats", json!({})).await["status"], "idea");

    let unknown = install.attempt(Method::PATCH, &format!("/chats/{done}"), json!({"status": "todo"})).await;
    assert_has(&unknown.refused(422, "invalid"), "idea, done, done-2");
    for items in [json!([]), json!([{"name": "Now"}, {"name": "NOW"}])] {
        install.attempt(Method::PUT, "/statuses", json!({"items": items})).await.refused(422, "invalid");
    }
}

#[tokio::test]
async fn an_archived_chat_is_out_of_the_lists_until_its_next_message() {
    let install = Install::serving().await;
    let (pinned, archived) = (install.chat().await, install.chat().await);
    install.json(&["chat", "pin", &pinned]).await;
    install.json(&["chat", "archive", &archived]).await;
    assert_eq!(listed(&install, "").await, [pinned.as_str()]);
    assert_eq!(install.json(&["chat", "list", "--archived"]).await.each("id"), [&archived]);
    install.ask(&archived, "Hello").await;
    assert_eq!(listed(&install, "").await, [archived.as_str(), &pinned]);
    assert_eq!(listed(&install, "pinned=true").await, [pinned]);
}

#[tokio::test]
async fn a_colour_is_stored_as_hex_or_refused() {
    let install = Install::serving().await;
    assert_eq!(
        install.post("/projects", json!({"name": "Shop", "color": "#3B82F6"})).await["color"],
        "#3b82f6"
    );
    assert_eq!(install.json(&["project", "edit", "shop", "--color", "f80"]).await["color"], "#ff8800");
    let styled =
        install.attempt(Method::PATCH, "/projects/shop", json!({"color": "red;background:url(x)"})).await;
    styled.refused(422, "invalid");
    assert_eq!(
        install.patch("/projects/shop", json!({"color": "", "accent": "prominent"})).await["color"],
        ""
    );
}

#[tokio::test]
async fn a_fork_goes_its_own_way_from_the_end_of_a_run() {
    let install = Install::serving().await;
    let chat = install.chat_in(&install.project("Shop").await).await;
    install.attempt(Method::POST, &format!("/chats/{chat}/fork"), Value::Null).await.refused(422, "invalid");
    let upload =
        install.request(Method::POST, &format!("/chats/{chat}/attachments?name=a.txt")).body("attached");
    let file = Answer::to(upload).await.ok();
    install.model.play([say("First answer"), say("Second answer")]);
    install.ask(&chat, json!({"text": "One", "attachments": [file]})).await;
    let before = install.sent().messages();
    install.ask(&chat, "Two").await;

    let up_to = &install.logged(&chat, "ended").await[0]["seq"];
    let fork = install.post(&format!("/chats/{chat}/fork"), json!({"upTo": up_to})).await;
    assert_eq!((fork["title"].text(), &fork["empty"]), ("One (fork)", &json!(false)));
    let fork = fork["id"].text();
    install.model.play([call("read", json!({"path": format!("$ASSETS/{}", file["path"].text())}))]);
    install.ask(fork, "Three").await;
    assert!(install.sent().messages().starts_with(&before));
    assert_has(&install.sent().results()[0], "attached");
    assert_lacks(&install.sent().text(), "Second answer");
    assert_eq!(install.logged(&chat, "message").await.len(), 2);

    install.delete(&format!("/chats/{chat}")).await;
    let blob = install.request(Method::GET, &format!("/chats/{fork}/blobs/{}", file["id"].text()));
    assert_eq!(Answer::to(blob).await.body, "attached");
    assert_eq!(install.get("/search?q=first").await.each("chatId"), [fork]);
}

#[tokio::test]
async fn an_export_holds_the_conversation_and_none_of_the_context() {
    let install = Install::serving().await;
    let project = install.project("Shop").await;
    install.put("/projects/shop/notes", json!({"text": "PRIVATE NOTE"})).await;
    let chat = install.chat_in(&project).await;
    install.model.play([say("Old answer"), write("a.md", "```\ncode\n```\n"), say("Written.")]);
    install.ask(&chat, "Write it").await;
    install.retry(&chat).await;

    let markdown = install.cli(&["chat", "export", &chat]).await.exited(0).out;
    assert!(
        markdown.starts_with("# Write it\n\n## You\n\nWrite it\n\n## Agent\n\n````text\nwrite {"),
        "{markdown}"
    );
    assert!(markdown.ends_with("+code\n+```\n````\n\nWritten.\n"), "{markdown}");
    assert_lacks(&markdown, "PRIVATE NOTE");
    assert_lacks(&markdown, "Old answer");
    assert_eq!(install.json(&["chat", "export", &chat]).await["events"].list(), install.log(&chat).await);
}
