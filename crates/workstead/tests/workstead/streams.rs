//! Watching chats as server-sent events.

use serde_json::{Value, json};

use crate::harness::{Events, Install, Json, LongCommand, Method, Signal};

async fn resume(install: &Install, chat: &str, last_id: &str) -> Events {
    let request = install.request(Method::GET, &format!("/chats/{chat}/events?after=0"));
    Events::open(request.header("last-event-id", last_id)).await
}

fn stored(frames: Vec<Value>) -> Vec<Value> {
    frames.into_iter().filter(|frame| frame["type"] != "draft").collect()
}

#[tokio::test]
async fn a_listener_who_comes_back_gets_the_draft_again_and_no_event_twice() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    let (_, held) = install.in_mid_answer(&chat, "First and last").await;
    let mut first = install.follow(&chat).await;
    let mut frames = first.until("draft").await;
    let mut second = resume(&install, &chat, &first.last_id).await;
    drop(first);
    install.send(&chat, "Queued").await;

    let mut third = resume(&install, &chat, &frames.len().to_string()).await;
    for listener in [&mut third, &mut second] {
        let again = listener.until("draft").await;
        assert_eq!(again.last().unwrap()["text"], "First ");
        frames.extend(again);
    }
    held.release();
    frames.extend(second.until("ended").await);
    assert_eq!(stored(frames), install.log(&chat).await);
}

#[tokio::test]
async fn a_stream_resumes_from_any_event_also_after_a_crash() {
    let mut install = Install::serving().await;
    let chat = install.chat().await;
    install.ask(&chat, "Go").await;
    let log = install.log(&chat).await;
    install.restart(Signal::KILL).await;
    for seen in 0..log.len() {
        assert_eq!(resume(&install, &chat, &seen.to_string()).await.until("ended").await, log[seen..]);
    }
}

#[tokio::test]
async fn a_running_commands_output_is_shown() {
    let install = Install::serving().await;
    let project = install.project("Site").await;
    let chat = install.chat_in(&project).await;
    let _command = LongCommand::script(&install, &project.folder);
    let mut events = install.follow(&chat).await;
    install.send(&chat, "Go").await;
    while !events.until("draft").await.last().unwrap()["output"].text().contains("working") {}
}

#[tokio::test]
async fn changes_to_chats_and_projects_are_announced() {
    let install = Install::serving().await;
    let mut changes = Events::open(install.request(Method::GET, "/events")).await;
    let project = install.post("/projects", json!({"name": "Site"})).await;
    let chat = install.chat().await;
    let expected = [json!({"type": "project", "id": project["id"]}), json!({"type": "chat", "id": chat})];
    assert_eq!(changes.until("chat").await, expected);
}
