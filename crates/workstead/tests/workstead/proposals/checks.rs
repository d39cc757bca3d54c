use std::time::Duration;

use serde_json::{Value, json};
use workstead_scripted::say;

use super::Shop;
use crate::harness::{Json, Method, Signal, assert_has, bash};

impl Shop {
    /// Has a routine run a command, and makes its chat the one that is looked at.
    async fn unattended(&mut self, command: &str) -> Value {
        let routine = json!({"name": "Nightly", "prompt": "Tidy", "timing": "0 0 29 2 *"});
        let routine = self.install.post("/folders/shop/routines", routine).await;
        self.install.model.play([bash(command), say("Done.")]);
        let firing = self
            .install
            .post(&format!("/folders/shop/schedules/{}/firings", routine["id"].text()), Value::Null)
            .await;
        self.install.ends(firing["runId"].text(), "done").await;
        self.chat = firing["chatId"].text().into();
        self.proposal().await
    }
}

fn statuses(proposal: &Value) -> Vec<&str> {
    proposal["checks"].list().iter().map(|check| check["status"].text()).collect()
}

#[tokio::test]
async fn checks_see_the_copy_are_bounded_and_leave_nothing() {
    let shop = Shop::new().await;
    shop.write(".gitignore", "deps\n");
    shop.write("deps", "installed\n");
    let checks = ["cat a.txt deps; pwd; echo made | tee built a.txt", "seq 3000000; exit 3", "sleep 600"];
    shop.set(json!({"checks": checks, "checkSeconds": 4})).await;
    let proposal = shop.work("echo proposed > a.txt").await;

    assert_eq!(statuses(&proposal), ["passed", "failed", "timed-out"]);
    assert_has(
        proposal["checks"][0]["output"].text(),
        &format!("proposed\ninstalled\n{}\n", shop.folder.display()),
    );
    let long = proposal["checks"][1]["output"].text();
    assert!(long.len() < 100_000 && long.ends_with("3000000\n[Exit code 3]"));

    shop.set(json!({"checks": ["test ! -e built"]})).await;
    shop.act(&proposal, "renew", Value::Null).await.ok();
    let renewed = shop.proposal().await;
    assert_eq!((statuses(&renewed), &renewed["revision"]), (vec!["passed"], &json!(1)));
    shop.act(&proposal, "accept", json!({})).await.ok();
    assert_eq!((shop.read("a.txt").unwrap(), shop.read("built")), ("proposed\n".into(), None));
}

#[tokio::test]
async fn checks_start_again_after_a_crash_and_hold_up_no_decision() {
    let mut shop = Shop::new().await;
    shop.set(json!({"checks": ["test ! -e built && touch built && date +%s%N", "sleep 600"]})).await;
    shop.install.model.play([bash("echo a > a.txt"), say("Done.")]);
    shop.install.ask(&shop.chat, "Go").await;
    let mut proposal = Value::Null;
    for _ in 0..2 {
        let earlier = proposal["checks"][0]["output"].clone();
        while proposal["checks"][0]["output"] == earlier || proposal["checks"][0]["status"] == "pending" {
            tokio::time::sleep(Duration::from_millis(20)).await;
            proposal = shop.install.get(&format!("/chats/{}/proposal", shop.chat)).await["proposal"].take();
        }
        assert_eq!(statuses(&proposal), ["passed", "pending"]);
        if earlier.is_null() {
            shop.install.restart(Signal::KILL).await;
        }
    }
    assert_eq!(statuses(&shop.act(&proposal, "accept", json!({})).await.ok()), ["passed", "not-run"]);
    assert_eq!(shop.read("a.txt").unwrap(), "a\n");
}

#[tokio::test]
async fn unattended_work_is_accepted_only_when_nothing_needs_a_person() {
    let mut shop = Shop::new().await;
    shop.git("init -q").await;
    shop.set(json!({"checks": ["test ! -e bad"], "unattended": "accept-if-checks-pass"})).await;
    assert_eq!(shop.work("echo a > asked").await["status"], "open");

    let accepted = shop.unattended("echo a > good").await;
    assert_eq!((accepted["status"].text(), &accepted["decision"]["by"]), ("accepted", &Value::Null));
    assert_eq!(shop.read("good").unwrap(), "a\n");
    assert!(!shop.is_in_inbox(&accepted).await);

    for (command, why) in [
        ("echo a > bad", "a check did not pass"),
        ("echo a > hooked; git config core.sshCommand false", "hooks or settings"),
        ("truncate -s 40M large", "left out"),
    ] {
        let held = shop.unattended(command).await;
        assert_eq!(held["status"], "open");
        assert_has(held["problem"].text(), why);
        assert!(shop.is_in_inbox(&held).await);
    }

    shop.set(json!({"unattended": "in-place"})).await;
    assert_eq!(shop.unattended("echo a > direct").await, Value::Null);
    assert_eq!(shop.read("direct").unwrap(), "a\n");
}

#[tokio::test]
async fn no_check_runs_in_an_archived_project() {
    let shop = Shop::new().await;
    shop.set(json!({"checks": ["true"]})).await;
    let proposal = shop.work("echo a > a.txt").await;
    shop.install.patch("/projects/shop", json!({"archived": true})).await;
    shop.act(&proposal, "renew", Value::Null).await.ok();
    let renewed = shop.proposal().await;
    assert_eq!(statuses(&renewed), ["not-run"]);
    assert_has(renewed["checks"][0]["output"].text(), "archived");
}

#[tokio::test]
async fn settings_are_checked_and_tidied() {
    let shop = Shop::new().await;
    let path = "/projects/shop/proposal-settings";
    for (bad, why) in [
        (json!({"checks": [" "], "unattended": "accept-if-checks-pass"}), "no checks"),
        (json!({"checks": vec!["true"; 21]}), "at most 20"),
        (json!({"checks": ["a\0"]}), "no NUL"),
        (json!({"checkSeconds": 0}), "time limit"),
    ] {
        assert_has(&shop.install.attempt(Method::PUT, path, bad).await.refused(422, "invalid"), why);
    }
    shop.set(json!({"checks": ["\u{feff}cd web\r\nnpm test\r\n", ""]})).await;
    assert_eq!(shop.install.get(path).await["checks"], json!(["cd web\nnpm test"]));
}
