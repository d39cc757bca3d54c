//! Titles, the trash, attachments, models and the log.

use std::fs;

use serde_json::{Value, json};
use workstead_scripted::{calls, events, say};

use crate::harness::{Answer, Install, Json, LongCommand, Method, assert_has, assert_lacks, write};

/// One pixel.
const GIF: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

async fn upload(install: &Install, chat: &str, name: &str, bytes: &'static [u8]) -> Value {
    let request = install.request(Method::POST, &format!("/chats/{chat}/attachments?name={name}"));
    Answer::to(request.body(bytes)).await.ok()
}

#[tokio::test]
async fn the_first_message_names_a_chat_unless_a_person_has() {
    let install = Install::serving().await;
    let title = async |chat: &str| install.get(&format!("/chats/{chat}")).await["title"].text().to_owned();
    let (plain, long, named) = (install.chat().await, install.chat().await, install.chat().await);
    assert_eq!(title(&plain).await, "New chat");
    install.ask(&plain, "\n Fix the  build\nIt broke.").await;
    install.ask(&plain, "Something else").await;
    assert_eq!(title(&plain).await, "Fix the build");

    install.ask(&long, "многие слова ".repeat(40)).await;
    let shortened = title(&long).await;
    assert!(shortened.chars().count() <= 61 && shortened.ends_with('…'), "{shortened}");

    install.cli(&["chat", "rename", &named, "Mine"]).await.exited(0);
    install.ask(&named, "Hello").await;
    let blank = install.attempt(Method::PATCH, &format!("/chats/{named}"), json!({"title": " "})).await;
    blank.refused(422, "invalid");
    assert_eq!(title(&named).await, "Mine");
}

#[tokio::test]
async fn deleting_a_chat_stops_it_and_touches_no_file_and_can_be_taken_back() {
    let install = Install::serving().await;
    let project = install.project("Site").await;
    let chat = install.chat_in(&project).await;
    install.model.play([write("kept.txt", "work")]);
    let mut command = LongCommand::script(&install, &project.folder);
    let run = install.send(&chat, "Build it").await;
    command.started().await;

    install.delete(&format!("/chats/{chat}")).await;
    command.gone().await;
    for path in [format!("/chats/{chat}"), format!("/chats/{chat}/log"), format!("/runs/{run}")] {
        install.attempt(Method::GET, &path, Value::Null).await.refused(404, "not-found");
    }
    assert!(install.get("/chats").await.each("id").is_empty());
    assert_eq!(install.get("/trash").await.each("name"), ["Build it"]);
    assert_eq!(fs::read_to_string(project.folder.join("kept.txt")).unwrap(), "work");

    install.post(&format!("/trash/{chat}/restore"), Value::Null).await;
    assert!(install.get("/trash").await.each("id").is_empty());
    install.ends(&run, "stopped").await;
    install.ask(&chat, "Go on").await;
    assert_eq!(install.dialogue()[0], "user: Build it");
}

#[tokio::test]
async fn tools_can_read_an_attachment_but_not_change_it() {
    let install = Install::serving().await;
    let project = install.project("Site").await;
    let chat = install.chat_in(&project).await;
    let file = upload(&install, &chat, "my%20notes.txt", b"forty-two").await;
    install.ask(&chat, json!({"text": "See", "attachments": [file]})).await;
    let message = install.sent().said_by("user").remove(0);
    let path = &message[message.find("$ASSETS/").unwrap()..message.find(" (9 bytes)").unwrap()];
    assert!(path.ends_with("/my notes.txt"), "{message}");

    install.model.play([calls([
        ("write", json!({"path": path, "content": "changed"})),
        ("bash", json!({"command": format!("echo changed > \"{path}\"")})),
        ("read", json!({"path": path})),
        ("bash", json!({"command": format!("cat \"{path}\"")})),
    ])]);
    install.ask(&chat, "Read it").await;
    let results = install.sent().results();
    assert_has(&results[2], "forty-two");
    assert_eq!(results[3], "forty-two");
    assert_eq!(fs::read_dir(&project.folder).unwrap().count(), 0);
}

#[tokio::test]
async fn an_image_is_known_by_its_bytes_and_shown_to_the_model() {
    let install = Install::serving().await;
    let (chat, other) = (install.chat().await, install.chat().await);
    let (image, fake) =
        (upload(&install, &chat, "dot.bin", GIF).await, upload(&install, &chat, "fake.png", b"text").await);
    install.ask(&chat, json!({"text": "", "attachments": [image, fake]})).await;
    let sent = install.sent().text();
    assert_has(&sent, "data:image/gif;base64,R0lGODlh");
    assert_eq!(sent.matches("data:image/").count(), 1);

    let borrowed = json!({"text": "See", "attachments": [image]});
    install
        .attempt(Method::POST, &format!("/chats/{other}/messages"), borrowed)
        .await
        .refused(404, "not-found");
    let download = install.request(Method::GET, &format!("/chats/{chat}/blobs/{}", image["id"].text()));
    assert_eq!(download.send().await.unwrap().bytes().await.unwrap(), GIF);
}

#[tokio::test]
async fn a_chat_moves_between_providers_with_its_calls_answered() {
    let mut install = Install::new().await;
    install.set("ANTHROPIC_BASE_URL", &install.model.url());
    install.start().await;
    let chat = install.chat().await;
    let choose = async |model| install.patch(&format!("/chats/{chat}"), json!({"model": model})).await;
    install.model.play([write("a.txt", "one"), say("Written")]);
    install.ask(&chat, "First").await;

    choose("anthropic/mock").await;
    install.model.play([write("b.txt", "two").reasoning("Hmm"), say("Again")]);
    assert_eq!(install.ask(&chat, "Second").await["model"], "anthropic/mock");
    let sent = &install.model.requests()[2];
    let messages = sent.messages();
    assert_eq!(sent.path, "/v1/messages");
    let (call, result) = (&messages[1]["content"][0], &messages[2]["content"][0]);
    assert_eq!([&call["type"], &result["type"]], ["tool_use", "tool_result"]);
    assert_eq!(call["id"].text(), result["tool_use_id"].text());

    choose("openai/other").await;
    install.ask(&chat, "Third").await;
    let sent = install.sent();
    assert_eq!((sent.body["model"].text(), sent.results().len()), ("other", 2));
    assert_lacks(&sent.text(), "c2lnbmVk");

    let unknown =
        install.attempt(Method::PATCH, &format!("/chats/{chat}"), json!({"model": "nobody/x"})).await;
    assert_has(&unknown.refused(422, "no-provider"), "nobody");
}

#[tokio::test]
async fn a_run_counts_its_own_tokens_and_a_local_model_is_free() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    install.model.play([write("a", "a").usage(100, 7), say("Done").usage(200, 5), say("Yes").usage(300, 1)]);
    let (first, second) = (install.ask(&chat, "One").await, install.ask(&chat, "Two").await);
    assert_eq!([&first["usage"]["input"], &first["usage"]["output"]], [300, 12]);
    assert_eq!([&second["usage"]["input"], &second["usage"]["output"]], [300, 1]);
    assert_eq!(first["costUsd"], 0.0);
}

#[tokio::test]
async fn a_cost_that_the_provider_reports_is_shown() {
    let install = Install::new().await;
    let priced = || {
        let usage = json!({"prompt_tokens": 10, "completion_tokens": 1, "cost": 0.25});
        let choice = json!({"index": 0, "delta": {"content": "Paid"}, "finish_reason": "stop"});
        events([json!({"choices": [choice], "usage": usage}), json!("[DONE]")])
    };
    install.model.play([priced(), priced()]);
    assert_eq!(install.json(&["run", "Go"]).await["costUsd"], 0.25);
    assert_has(&install.cli(&["run", "Go"]).await.err, "10 tokens in, 1 out · $0.2500");
}

#[tokio::test]
async fn the_log_is_paged_from_its_end_with_no_gap() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    for text in ["One", "Two", "Three"] {
        install.ask(&chat, text).await;
    }
    let (mut events, mut before) = (Vec::new(), String::new());
    loop {
        let page = install.get(&format!("/chats/{chat}/log?limit=4{before}")).await;
        assert!(page["items"].list().len() <= 4);
        events.splice(..0, page["items"].list().to_vec());
        let Some(next) = page["next"].as_i64() else { break };
        before = format!("&before={next}");
    }
    assert!(events.len() > 8 && events.iter().zip(1..).all(|(event, seq)| event["seq"] == seq));
    assert_eq!(events, install.log(&chat).await);
}
