//! What happens when a chat outgrows the model's context.

use serde_json::json;
use workstead_scripted::{Reply, Sent, document, refuse, say};

use crate::harness::{Install, Json, Signal, assert_has, assert_lacks, write};

fn overflow() -> Reply {
    refuse(400, "This model's maximum context length is 8192 tokens")
}

fn is_summary(sent: &Sent) -> bool {
    sent.header("x-workstead-purpose") == Some("compaction")
}

/// Eight steps of work and then `trigger`, which must lead to one summary.
async fn compacts_after(trigger: Reply) {
    let mut install = Install::serving().await;
    install.post("/projects", json!({"name": "Site", "instructions": "Use tabs."})).await;
    let chat = install.post("/chats", json!({"projectId": "site"})).await["id"].text().to_owned();
    install.model.play((0..8).map(|step| write(&format!("step-{step}.txt"), &"words ".repeat(200))));
    install.model.play([trigger, say("The gist").usage(7, 3)]);
    install.ask(&chat, "Write the files").await;

    let summaries: Vec<_> = install.model.requests().into_iter().filter(is_summary).collect();
    assert_eq!((summaries.len(), summaries[0].tools().len()), (1, 0));
    assert_has(&summaries[0].text(), "step-0.txt");

    let after = install.sent();
    assert_has(&after.system(), "Use tabs.");
    for kept in ["The gist", "Write the files", "step-7.txt"] {
        assert_has(&after.text(), kept);
    }
    assert_lacks(&after.text(), "step-0.txt");
    let messages = after.messages();
    for (message, next) in messages.iter().zip(&messages[1..]) {
        assert_eq!(message["tool_calls"][0]["id"], next["tool_call_id"], "a call and its result were parted");
    }
    assert_has(&json!(install.logged(&chat, "reply").await).to_string(), "step-0.txt");

    install.restart(Signal::KILL).await;
    install.ask(&chat, "More").await;
    assert_eq!(install.sent().messages()[..messages.len()], messages);
}

#[tokio::test]
async fn the_providers_refusal_starts_a_compaction() {
    compacts_after(overflow()).await;
}

#[tokio::test]
async fn reported_usage_starts_a_compaction_before_any_refusal() {
    compacts_after(write("last.txt", "x").usage(120_000, 10)).await;
}

#[tokio::test]
async fn a_request_that_never_fits_fails_and_names_the_fix() {
    let install = Install::serving().await;
    install.model.play([write("a.txt", "a")]);
    install.model.respond(|sent| if is_summary(sent) { say("The gist") } else { overflow() });
    assert_has(&install.fails(&install.chat().await, "too-long").await, "larger context");
    assert!(install.model.requests().len() <= 6);
}

#[tokio::test]
async fn a_summary_that_is_empty_or_cut_off_replaces_nothing() {
    let install = Install::serving().await;
    for summary in [say(" "), say("The person asked to").finish("length")] {
        let chat = install.chat().await;
        install.model.play([write("a.txt", &"words ".repeat(200)), overflow()]);
        install.model.respond(move |sent| if is_summary(sent) { summary.clone() } else { overflow() });
        install.ends(&install.send(&chat, "Go").await, "failed").await;
        assert_eq!(install.logged(&chat, "compacted").await.len(), 0);
    }
}

#[tokio::test]
async fn ollama_is_asked_for_its_window_since_it_would_cut_a_chat_unasked() {
    let install = Install::serving().await;
    let base_url = format!("{}/v1", install.model.url());
    install.put("/providers/ollama", json!({"wire": "chat", "baseUrl": base_url})).await;
    let loaded = json!({"models": [
        {"name": "other:latest", "context_length": 100}, {"name": "small:latest", "context_length": 8000},
    ]});
    install.model.respond_to_gets(move |_| document(&loaded));
    install.model.respond(|sent| match &*sent.path {
        "/api/generate" => document(&json!({"done": true})),
        _ if is_summary(sent) => say("The gist"),
        _ => say("Done").usage(7000, 10),
    });
    let chat = install.post("/chats", json!({"model": "ollama/small"})).await["id"].text().to_owned();
    install.ask(&chat, "first ".repeat(200)).await;
    assert_eq!(install.model.requests()[0].body, json!({"model": "small"}));
    assert_eq!(install.model.gets().pop().unwrap().path, "/api/ps");
    install.ask(&chat, "More").await;
    // A selection of memory asks for the window too, at any time after its run.
    let asked = install.model.requests().into_iter().rfind(|sent| sent.path != "/api/generate");
    assert_has(&asked.unwrap().text(), "The gist");

    let run = install.ends(&install.send(&chat, "flood ".repeat(10_000)).await, "failed").await;
    assert_has(&run.to_string(), "OLLAMA_CONTEXT_LENGTH");
    assert!(install.model.requests().iter().all(|sent| sent.text().matches("flood").count() < 10_000));
}
