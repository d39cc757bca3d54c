//! What a person does to a run: stop, retry, edit and resend, and queue.

use std::fs;

use serde_json::{Value, json};
use workstead_scripted::{refuse, say};

use crate::harness::{Install, LongCommand, Method, assert_has, write};

#[tokio::test]
async fn a_stopped_answer_keeps_what_was_read_and_retry_goes_on_from_it() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    let (run, _held) = install.in_mid_answer(&chat, "Half an answer").await;
    let stopped = install.stop(&run).await;
    assert_eq!([&stopped["status"], &stopped["text"]], ["stopped", "Half "]);
    assert_eq!(install.stop(&run).await, stopped);

    install.retry(&chat).await;
    assert_eq!(install.dialogue()[..2], ["user: Begin", "assistant: Half"]);
    assert_has(install.sent().said_by("user").last().unwrap(), "cut short");
}

#[tokio::test]
async fn stopping_ends_a_commands_whole_tree_and_its_call_gets_a_result() {
    let install = Install::serving().await;
    let project = install.project("Site").await;
    let chat = install.chat_in(&project).await;
    let mut command = LongCommand::script(&install, &project.folder);
    let run = install.send(&chat, "Build").await;
    command.started().await;
    install.cli(&["chat", "stop", &chat]).await.exited(0);
    command.gone().await;
    install.ends(&run, "stopped").await;

    install.retry(&chat).await;
    let messages = install.sent().messages();
    assert_eq!(messages[2]["tool_calls"][0]["id"], messages[3]["tool_call_id"]);
    assert_has(&install.sent().results()[0], "interrupted");
    assert_eq!(fs::read_to_string(project.folder.join("starts")).unwrap(), "started\n");
}

#[tokio::test]
async fn retry_after_done_answers_the_last_message_afresh() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    let early = install.attempt(Method::POST, &format!("/chats/{chat}/retry"), Value::Null).await;
    early.refused(409, "nothing-to-retry");
    install.model.play(["A", "B", "C", "D"].map(say));
    install.ask(&chat, "One").await;
    install.ask(&chat, "Two").await;
    for answer in ["C", "D"] {
        assert_eq!(install.retry(&chat).await["text"], answer);
        assert_eq!(install.dialogue(), ["user: One", "assistant: A", "user: Two"]);
    }
}

#[tokio::test]
async fn retry_after_a_failure_keeps_the_work_done() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    install.model.play([write("a.txt", "a"), refuse(402, "Pay up")]);
    install.fails(&chat, "no-credit").await;
    let refused = install.sent();
    install.retry(&chat).await;
    assert_eq!(install.sent().body, refused.body);
}

#[tokio::test]
async fn an_edited_message_replaces_all_that_followed_it_but_not_in_the_log() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    for text in ["One", "Two", "Three"] {
        install.ask(&chat, text).await;
    }
    let messages = install.logged(&chat, "message").await;
    install.ask(&chat, json!({"text": "Second", "replaces": messages[1]["seq"]})).await;
    assert_eq!(install.dialogue(), ["user: One", "assistant: done", "user: Second"]);
    assert_eq!(install.logged(&chat, "message").await[..3], messages);

    let gone = json!({"text": "Late", "replaces": messages[2]["seq"]});
    install.attempt(Method::POST, &format!("/chats/{chat}/messages"), gone).await.refused(422, "invalid");

    install.ask(&chat, json!({"text": "First", "replaces": messages[0]["seq"]})).await;
    assert_eq!(install.dialogue(), ["user: First"]);
    assert_eq!(install.sent().system(), install.model.requests()[0].system());
}

#[tokio::test]
async fn a_chat_at_work_takes_no_retry_and_no_edit() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    let _held = install.in_mid_answer(&chat, "Not yet").await;
    let edit = json!({"text": "Other", "replaces": 1});
    install.attempt(Method::POST, &format!("/chats/{chat}/messages"), edit).await.refused(409, "busy");
    install.attempt(Method::POST, &format!("/chats/{chat}/retry"), Value::Null).await.refused(409, "busy");
}

#[tokio::test]
async fn a_queued_message_arrives_at_the_next_step_after_the_results() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    let (reply, held) = write("a.txt", "a").saying("On it").held();
    install.model.play([reply]);
    let run = install.send(&chat, "Begin").await;
    install.model.wait_for(1).await;
    assert_eq!(install.send(&chat, "Also this").await, run);
    held.release();
    install.ends(&run, "done").await;

    let dialogue = install.dialogue();
    assert!(dialogue[2].starts_with("tool: "), "{dialogue:?}");
    assert_eq!(dialogue[3..], ["user: Also this"]);
    assert_eq!(install.model.requests().len(), 2);
}

/// Leaves a chat whose second message was queued during the last answer of its run.
async fn queue_at_the_end(install: &Install) -> String {
    let chat = install.chat().await;
    let (run, held) = install.in_mid_answer(&chat, "All done").await;
    install.send(&chat, "One more").await;
    held.release();
    install.ends(&run, "done").await;
    chat
}

#[tokio::test]
async fn a_message_queued_during_the_last_answer_is_answered() {
    let install = Install::serving().await;
    queue_at_the_end(&install).await;
    assert_eq!(install.dialogue(), ["user: Begin", "assistant: All done", "user: One more"]);
}

#[tokio::test]
async fn a_message_that_was_queued_can_be_edited() {
    let install = Install::serving().await;
    let chat = queue_at_the_end(&install).await;
    let queued = &install.logged(&chat, "message").await[1];
    install.ask(&chat, json!({"text": "Instead", "replaces": queued["seq"]})).await;
    assert_eq!(install.dialogue(), ["user: Begin", "assistant: All done", "user: Instead"]);
}

#[tokio::test]
async fn a_message_queued_before_a_stop_waits_for_the_next_run() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    let (run, _held) = install.in_mid_answer(&chat, "Half an answer").await;
    install.send(&chat, "Waiting").await;
    install.stop(&run).await;
    assert_eq!(install.get(&format!("/chats/{chat}")).await["activeRunId"], Value::Null);
    install.retry(&chat).await;
    assert_eq!(install.dialogue(), ["user: Begin", "assistant: Half", "user: Waiting"]);
    assert_eq!(install.model.requests().len(), 2);
}

#[tokio::test]
async fn messages_sent_at_once_each_reach_the_model_once() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    let texts: Vec<_> = (0..12).map(|number| format!("[message {number}]")).collect();
    futures::future::join_all(texts.iter().map(|text| install.ask(&chat, text.as_str()))).await;
    let sent = install.sent().text();
    for text in texts {
        assert_eq!(sent.matches(&text).count(), 1, "{text} in {:?}", install.dialogue());
    }
}
