//! Budgets in money, and the prices that they need.

use serde_json::json;
use workstead_scripted::say;

use super::{BUDGET, limit_of};
use crate::harness::{Install, Json, assert_has, write};

#[tokio::test]
async fn a_local_model_is_free_and_an_unknown_price_is_not() {
    let install = Install::with_budget(json!({"usd": 0})).await;
    install.finish_at_once();
    assert_eq!(install.ends(&install.site_run().await, "done").await["costUsd"], 0.0);

    install.json(&["budget", "local", "openai", "false"]).await;
    assert!(install.ask(&install.chat().await, "Elsewhere").await["costUsd"].is_null());
    install.put(BUDGET, json!({"usd": 1})).await;
    let run = install.site_run().await;
    let hold = &install.ends(&run, "waiting").await["hold"];
    assert_has(hold["detail"].text(), "the price of openai/mock is unknown");
    assert!(hold["until"].is_null());
    assert_eq!(install.get("/usage").await["total"]["unpricedCalls"], 1);
    assert_has(&install.cli(&["usage"]).await.out, "unknown");

    install
        .json(&["budget", "price", "openai/mock", "--input", "10", "--output", "100", "--cache-write", "50"])
        .await;
    assert_eq!(install.ends(&run, "done").await["costUsd"], 0.011);
    let sent = install.sent();
    assert!(sent.text().len() as u64 * 50 + limit_of(&sent).unwrap() * 100 <= 1_000_000);
    let total = &install.get("/usage").await["total"];
    assert_eq!((&total["usd"], &total["unpricedCalls"]), (&json!(0.022), &json!(0)));
}

#[tokio::test]
async fn an_amount_that_is_no_number_takes_no_budget_away() {
    let install = Install::with_budget(json!({"usd": 1})).await;
    let before = install.get(BUDGET).await;
    for amount in ["nan", "inf", "1e999", "2,50"] {
        let ran = install.cli(&["budget", "set", "-p", "site", "--tokens", "9", "--usd", amount]).await;
        assert_has(&ran.err, "a number of US dollars");
    }
    assert_eq!(install.get(BUDGET).await, before);
}

#[tokio::test]
async fn unattended_runs_are_bounded_by_default() {
    let install = Install::with_budget(json!({})).await;
    let price = json!({"model": "openai/mock", "price": {"input": 1, "output": 1}});
    install.put("/prices/models", price).await;
    let go = async |unattended: bool, tokens: u64, status: &str| {
        install.model.play([write("a", "a").usage(10, tokens)]);
        let run =
            install.send(&install.site_chat().await, json!({"text": "Go", "unattended": unattended})).await;
        let shown = install.ends(&run, status).await;
        install.stop(&run).await;
        shown["hold"]["limit"].clone()
    };
    go(false, 30_000_000, "done").await;
    go(true, 1_000, "done").await;
    assert!(install.model.requests().iter().all(|sent| limit_of(sent).is_none()));
    assert_eq!(go(true, 25_000_000, "waiting").await["usd"], 25.0);

    install.json(&["budget", "runs", "-p", "site", "--unattended", "--usd", "100"]).await;
    go(true, 25_000_000, "done").await;

    install.json(&["budget", "runs", "-p", "site", "--unattended"]).await;
    install.json(&["budget", "price", "openai/mock"]).await;
    install.json(&["budget", "local", "openai", "false"]).await;
    go(true, 1_000, "done").await;
    assert_eq!(go(true, 20_000_000, "waiting").await["tokens"], 20_000_000);
}

#[tokio::test]
async fn a_selection_of_memory_is_put_off_until_there_is_room() {
    let install = Install::with_budget(super::daily(20_000)).await;
    install.patch("/me/memory/settings", json!({"select": true})).await;
    install.model.play([say("Noted").usage(19_000, 0)]);
    install.model.respond_to_selections(|_| say("[]").usage(400, 20));
    let run = install.ask(&install.site_chat().await, "We decided to always use tabs.").await;
    let path = format!("/runs/{}", run["id"].text());
    Install::until("a setback", async || install.get(&path).await["selection"]["error"].is_string()).await;
    assert_eq!(
        (&install.get(&path).await["selection"]["status"], install.model.selections().len()),
        (&json!("pending"), 0)
    );

    install.put(BUDGET, super::daily(40_000)).await;
    Install::until("the selection", async || install.get(&path).await["selection"]["status"] == "done").await;
    assert!(limit_of(&install.model.selections()[0]).unwrap() < 21_000);
    assert_eq!((install.spent_on_site().await, install.rows("reservations").await), (19_420, 0));
}

#[tokio::test]
async fn cues_are_put_off_until_there_is_room_and_then_booked() {
    let install = Install::with_budget(super::daily(100)).await;
    install.patch("/me/memory/settings", json!({"select": true})).await;
    install.model.respond_to_cue_calls(|_| say("[]").usage(300, 7));
    install.post("/projects/site/memory", json!({"text": "Invoices go out on the 25th."})).await;
    let put_off = "SELECT COUNT(*) FROM later_cues WHERE attempts = 0 AND due_at % 86400000 < 60000";
    Install::until("a wait until midnight", async || install.sql(put_off).await.trim() == "1").await;
    assert!(install.model.cue_calls().is_empty());

    install.put(BUDGET, super::daily(10_000)).await;
    Install::until("the call to be booked", async || install.spent_on_site().await == 307).await;
    assert!(limit_of(&install.model.cue_calls()[0]).unwrap() < 10_000);
    assert_eq!(install.rows("reservations").await, 0);
}
