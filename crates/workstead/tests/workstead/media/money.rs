//! What is priced by the piece counts against every budget.

use futures::future::join_all;
use serde_json::json;
use workstead_scripted::{document, refuse};

use super::{Stage, film, paint};
use crate::harness::{Json, assert_has};

const BUDGET: &str = "/projects/site/budget";

impl Stage {
    async fn price_pictures(&self, usd: &str) {
        self.install.json(&["media", "use", "pictures", "studio/paint", "--usd", usd]).await;
    }
}

#[tokio::test]
async fn an_unknown_price_is_not_zero() {
    let stage = Stage::new().await;
    let install = &stage.install;
    install.put(BUDGET, json!({"usd": 1})).await;
    assert_has(&stage.result_of(paint("local.png")).await, "Saved");

    install.json(&["budget", "local", "studio", "false"]).await;
    assert_has(&stage.result_of(paint("a.png")).await, "the model has no price");
    install.put(BUDGET, json!({})).await;
    install.model.play([paint("a.png")]);
    install.ask(&stage.chat, json!({"text": "Go", "unattended": true})).await;
    assert_has(install.sent().results().last().unwrap(), "the model has no price");
    assert_eq!(stage.studio.requests().len(), 1);

    assert_has(&stage.result_of(paint("a.png")).await, "Saved");
    assert_eq!(install.get("/usage").await["total"]["unpricedCalls"], 1);
}

#[tokio::test]
async fn many_runs_at_once_keep_to_a_budget_and_a_refusal_costs_nothing() {
    let stage = Stage::new().await;
    let install = &stage.install;
    stage.price_pictures("0.3").await;
    install.put(BUDGET, json!({"usd": 1})).await;
    stage.studio.play([refuse(400, "No foxes")]);
    assert_has(&stage.result_of(paint("a.png")).await, "No foxes");
    assert_eq!(install.get("/usage").await["models"].list().len(), 1);

    install.model.play((0..8).map(|number| paint(&format!("{number}.png"))));
    join_all((0..8).map(|_| async { install.ask(&install.chat_in(&stage.site).await, "Draw").await })).await;
    assert_eq!((stage.gallery().await.len(), stage.studio.requests().len()), (3, 4));
    assert_eq!(install.get("/usage").await["total"]["usd"], 0.9);
}

#[tokio::test]
async fn a_runs_own_budget_counts_its_fees_against_its_model_calls() {
    let stage = Stage::new().await;
    let install = &stage.install;
    stage.price_pictures("25").await;
    install.put("/prices/models", json!({"model": "openai/mock", "price": {"input": 1, "output": 0}})).await;
    install.model.play([paint("a.png").usage(1_000, 10)]);
    install.ask(&stage.chat, json!({"text": "Go", "unattended": true})).await;
    assert_has(install.sent().results().last().unwrap(), "too little left");

    stage.price_pictures("24.999").await;
    install.model.play([paint("a.png").usage(1_000, 10)]);
    let run = install.send(&stage.chat, json!({"text": "Go", "unattended": true})).await;
    assert_eq!(install.ends(&run, "waiting").await["hold"]["scope"], "run");
    assert_eq!(stage.gallery().await, ["a.png"]);
}

#[tokio::test]
async fn what_gemini_turns_down_in_a_good_answer_names_its_cause_and_costs_nothing() {
    let stage = Stage::new().await;
    stage.speak_wire("gemini").await;
    stage.price_pictures("1").await;
    stage.install.json(&["media", "use", "video", "studio/film", "--usd", "1"]).await;
    let steps = json!([{"type": "model_output", "error": {"code": 3, "message": "No foxes"}}]);
    for (order, answer, cause) in [
        (paint("a.png"), json!({"promptFeedback": {"blockReason": "BLOCKLIST"}}), "BLOCKLIST"),
        (paint("a.png"), json!({"candidates": [{"finishReason": "IMAGE_SAFETY"}]}), "IMAGE_SAFETY"),
        (film("a.mp4"), json!({"id": "i1", "status": "failed", "steps": steps}), "No foxes"),
    ] {
        stage.studio.play([document(&answer)]);
        assert_has(&stage.result_of(order).await, cause);
    }
    assert_eq!(stage.install.get("/usage").await["total"]["usd"], 0.0);
}

#[tokio::test]
async fn a_new_voice_keeps_the_price_and_a_new_model_does_not() {
    let install = Stage::new().await.install;
    install.json(&["media", "use", "speaking", "studio/mouth", "--usd", "0.5"]).await;
    let same = install.json(&["media", "use", "speaking", "studio/mouth", "--voice", "amy"]).await;
    assert_eq!(same["speaking"]["usd"], 0.5);
    assert!(install.json(&["media", "use", "speaking", "studio/other"]).await["speaking"]["usd"].is_null());
}
