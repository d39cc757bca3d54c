//! Budgets: what holds runs back, and what lets them go on. Each scripted call uses 1,010 tokens unless it says so.

mod money;
mod settling;
mod usage;

use std::sync::atomic::{AtomicUsize, Ordering};

use futures::future::join_all;
use serde_json::{Value, json};
use workstead_scripted::{Sent, call, refuse, say};

use crate::harness::{Install, Json, Method, Signal, assert_has, write};

const CALL: u64 = 1_010;
const BUDGET: &str = "/projects/site/budget";

impl Install {
    /// With the project "Site", and a model that is asked for nothing but steps.
    async fn with_budget(budget: Value) -> Self {
        let install = Self::serving().await;
        install.post("/projects", json!({"name": "Site"})).await;
        install.patch("/me/memory/settings", json!({"select": false})).await;
        install.put(BUDGET, budget).await;
        install
    }

    async fn site_chat(&self) -> String {
        self.chat_with(json!({"projectId": "site"})).await
    }

    async fn site_run(&self) -> String {
        self.send(&self.site_chat().await, "Go").await
    }

    fn never_finish(&self) {
        let steps = AtomicUsize::new(0);
        self.model.respond(move |_| {
            write("n", &steps.fetch_add(1, Ordering::Relaxed).to_string()).usage(1_000, 10)
        });
    }

    fn finish_at_once(&self) {
        self.model.respond(|_| say("Done").usage(1_000, 10));
    }

    fn tokens_used(&self) -> u64 {
        self.model.requests().len() as u64 * CALL
    }

    async fn spent_on_site(&self) -> u64 {
        self.get(BUDGET).await["spentTokens"].as_u64().unwrap()
    }
}

fn daily(tokens: u64) -> Value {
    json!({"tokens": tokens, "period": "day"})
}

fn limit_of(sent: &Sent) -> Option<u64> {
    sent.body["max_tokens"].as_u64()
}

#[tokio::test]
async fn runs_in_parallel_stop_short_of_a_budget_and_go_on_when_it_is_raised() {
    let mut install = Install::with_budget(daily(50_000)).await;
    install.never_finish();
    let runs = join_all((0..20).map(|_| install.site_run())).await;
    for run in &runs {
        let hold = &install.ends(run, "waiting").await["hold"];
        assert_has(hold["detail"].text(), "The project's budget of 50,000 tokens a day");
        assert_eq!(hold["until"], install.get(BUDGET).await["turnsAt"]);
    }
    let used = install.tokens_used();
    assert!((40_000..=50_000).contains(&used), "{used}");
    assert_eq!((install.spent_on_site().await, &install.get(BUDGET).await["waiting"]), (used, &json!(20)));
    assert_eq!((install.rows("notices").await, install.rows("reservations").await), (1, 0));

    install.restart(Signal::KILL).await;
    install.ends(&runs[0], "waiting").await;
    install.stop(&runs[0]).await;
    assert_eq!((install.tokens_used(), install.rows("notices").await), (used, 1));

    install.finish_at_once();
    install.put(BUDGET, daily(500_000)).await;
    join_all(runs[1..].iter().map(|run| install.ends(run, "done"))).await;
    assert_eq!((install.spent_on_site().await, install.rows("notices").await), (used + 19 * CALL, 0));
}

#[tokio::test]
async fn processes_with_no_server_share_a_budget_and_say_how_to_go_on() {
    let install = Install::new().await;
    install.project("Site").await;
    install.json(&["budget", "set", "-p", "site", "--tokens", "30000", "--per", "day"]).await;
    install.never_finish();
    let mut chat = String::new();
    for process in [(); 4].map(|()| install.spawn(&["run", "--json", "-p", "site", "Go"])) {
        let run = process.finish().await.exited(1).json();
        assert_eq!((&run["status"], &run["hold"]["scope"]), (&json!("waiting"), &json!("project")));
        chat = run["chatId"].text().into();
    }
    assert!((20_000..=30_000).contains(&install.tokens_used()), "{}", install.tokens_used());
    let waited = install.cli(&["run", "-p", "site", "Go"]).await.exited(1);
    assert_has(&waited.err, "30,000 tokens a day has too little left");
    assert_has(&waited.err, "workstead budget set --project");
    assert_has(&install.cli(&["budget", "show", "-p", "site"]).await.out, "5 runs");

    install.finish_at_once();
    assert_eq!(install.json(&["budget", "set", "-p", "site", "--tokens", "90000"]).await["period"], "day");
    assert_eq!(install.json(&["chat", "retry", &chat]).await["status"], "done");
}

#[tokio::test]
async fn a_run_behind_anothers_reservation_stays_running() {
    let install = Install::with_budget(daily(30_000)).await;
    let (first, release) = install.in_mid_answer(&install.site_chat().await, "One two").await;
    let second = install.site_run().await;
    assert_eq!(install.get(&format!("/runs/{second}?wait=1")).await["status"], "running");
    assert_eq!((install.model.requests().len(), install.rows("notices").await), (1, 0));
    release.release();
    install.ends(&first, "done").await;
    install.ends(&second, "done").await;
}

#[tokio::test]
async fn a_waiting_run_goes_on_when_the_period_turns() {
    let install = Install::with_budget(json!({"tokens": 20_000, "period": "month"})).await;
    install.model.play([say("Earlier").usage(19_000, 500)]);
    install.ends(&install.site_run().await, "done").await;
    let run = install.site_run().await;
    install.ends(&run, "waiting").await;
    install.sql("UPDATE usage SET day = '2001-01-31'").await;
    Install::until("the run to end", async || install.get(&format!("/runs/{run}")).await["status"] == "done")
        .await;
    assert_eq!(install.rows("notices").await, 0);
}

#[tokio::test]
async fn an_answer_that_the_budget_cuts_off_is_finished_once_there_is_room() {
    let install = Install::with_budget(daily(12_000)).await;
    install.model.play([say("The first half").finish("length").usage(4_000, 7_000), say(" and the second.")]);
    let run = install.site_run().await;
    install.ends(&run, "waiting").await;
    let sent = install.sent();
    assert!(limit_of(&sent).unwrap() + sent.text().len() as u64 <= 12_000);

    install.put(BUDGET, json!({})).await;
    assert_eq!(install.ends(&run, "done").await["text"], "The first half and the second.");
    assert_has(&install.sent().text(), "cut short");
    assert_eq!(limit_of(&install.sent()), None);
}

#[tokio::test]
async fn a_budget_set_in_mid_run_counts_what_was_spent_before_it() {
    let install = Install::with_budget(json!({})).await;
    install.model.play([say("Earlier").usage(9_000, 0), write("a", "a").usage(9_000, 0)]);
    let earlier = install.site_chat().await;
    install.ask(&earlier, "Go").await;
    install.delete(&format!("/chats/{earlier}")).await;
    install.delete("/storage/leftovers").await;
    let (reply, release) = write("b", "b").saying("One two").usage(9_000, 0).held();
    install.model.play([reply]);
    let run = install.site_run().await;
    install.model.wait_for(3).await;

    assert_eq!(install.put(BUDGET, daily(30_000)).await["spentTokens"], 18_000);
    release.release();
    install.ends(&run, "waiting").await;
    install.stop(&run).await;
    assert_eq!((install.spent_on_site().await, install.rows("notices").await), (27_000, 0));
}

#[tokio::test]
async fn sub_agents_spend_from_their_parents_budget() {
    let install = Install::with_budget(json!({})).await;
    install.put(&format!("{BUDGET}/runs"), json!({"every": {"tokens": 100_000}})).await;
    let work = json!({"work": [{"name": "a", "prompt": "A"}, {"name": "b", "prompt": "B"}]});
    install.model.play([call("sub_agents", work).usage(70_000, 0)]);
    install.never_finish();
    let run = install.site_run().await;
    assert_eq!(install.ends(&run, "waiting").await["hold"]["holderId"], run);
    let (path, below) = (format!("/budgets/{run}"), install.tokens_used() - CALL);
    assert!((20_000..=30_000).contains(&below), "{below}");
    assert_eq!(install.get(&path).await["spentTokens"], 70_000 + below);
    assert_eq!(install.rows("notices").await, 1);

    install.finish_at_once();
    install.put(&path, json!({"tokens": 900_000})).await;
    install.ends(&run, "done").await;
    assert_eq!(install.spent_on_site().await, 70_000 + below + 3 * CALL);
}

#[tokio::test]
async fn a_task_waits_with_its_run() {
    let install = Install::with_budget(daily(1)).await;
    install.post("/agents", json!({"name": "Ada"})).await;
    let steps = json!([{"name": "Write", "placements": [{"agent": "ada"}]}]);
    install.put("/projects/site/process", json!({"type": "workflow", "steps": steps})).await;
    let task = install.post("/projects/site/tasks", json!({"text": "Go"})).await;
    let path = format!("/tasks/{}?wait=60", task["id"].text());
    assert_eq!(install.get(&path).await["status"], "waiting");

    install.finish_at_once();
    install.put(BUDGET, daily(100_000)).await;
    assert_eq!(install.get(&path).await["status"], "done");
    assert_eq!(install.get("/usage").await["agents"][0]["name"], "Ada");
}

#[tokio::test]
async fn a_summary_waits_for_room_for_all_of_it() {
    let install = Install::with_budget(daily(30_000)).await;
    install.model.play((0..4).map(|step| write(&step.to_string(), &"words ".repeat(200)).usage(1_000, 10)));
    install.model.play([refuse(400, "The maximum context length is exceeded"), say("Gist").usage(70, 30)]);
    install.finish_at_once();
    let run = install.site_run().await;
    install.ends(&run, "waiting").await;
    assert_eq!(install.model.requests().len(), 5);
    install.put(BUDGET, daily(100_000)).await;
    install.ends(&run, "done").await;
    assert_eq!(install.spent_on_site().await, 5 * CALL + 100);
}

#[tokio::test]
async fn admins_bind_members_and_the_organization() {
    let mut install = Install::serving().await;
    let (mia, sam) =
        (install.person("mia", "Default", "member").await, install.person("sam", "Default", "member").await);
    let (own, all) = (format!("/budgets/{}", mia.id), format!("/budgets/{}", mia.org));
    install.json(&["budget", "set", "--member", "mia@example.com", "--tokens", "0"]).await;
    for bad in [json!({"usd": -1}), json!({"tokens": u64::MAX}), json!({"tokens": 5, "period": "week"})] {
        assert_eq!(install.attempt(Method::PUT, &all, bad).await.status, 422);
    }

    let owner = install.act_as(&mia.token);
    let run = install.send(&install.chat().await, "Go").await;
    assert_eq!(install.ends(&run, "waiting").await["hold"]["scope"], "member");
    for path in [&own, &all] {
        install.attempt(Method::PUT, path, json!({})).await.refused(403, "forbidden");
    }
    install.put(&format!("/budgets/{run}"), json!({"tokens": 900_000})).await;
    install.ends(&run, "waiting").await;
    install.act_as(&sam.token);
    install.ask(&install.chat().await, "Go").await;
    install.attempt(Method::GET, &own, Value::Null).await.refused(404, "not-found");
    assert_eq!(install.get("/budgets").await["members"].list().len(), 1);

    install.act_as(&owner);
    install.put(&all, daily(1)).await;
    install.put(&own, json!({})).await;
    let audit = install.get(&format!("/orgs/{}/audit", mia.org)).await.to_string();
    assert_has(&audit, "Set the budget of mia@example.com to 0 tokens a month");
    assert_has(&audit, "Took away the budget of mia@example.com");
    install.act_as(&mia.token);
    assert_eq!(install.ends(&run, "waiting").await["hold"]["scope"], "organization");
    assert_eq!(install.model.requests().len(), 1);
}
