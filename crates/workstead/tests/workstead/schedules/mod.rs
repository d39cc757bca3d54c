//! Schedules, through the routines that have them. A test makes a time come by setting it in the database.

mod heartbeat;
mod routines;

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use workstead_scripted::say;

use crate::harness::{Install, Json, Method, Signal, assert_has, until};

/// So that no time of its own comes during a test.
const RARELY: &str = "0 0 29 2 *";
const HOUR: i64 = 3600;

/// A schedule as the API shows it.
struct Timed(Value);

impl Timed {
    fn id(&self) -> &str {
        self.0["id"].text()
    }

    fn path(&self) -> String {
        format!("/routines/{}", self.id())
    }

    fn firings(&self) -> String {
        format!("/folders/{}/schedules/{}/firings", self.0["folder"].text(), self.id())
    }
}

impl Install {
    async fn home_id(&self) -> String {
        self.get("/agents").await["items"][0]["id"].text().into()
    }

    async fn routine(&self, folder: &str, timing: Value) -> Timed {
        let new = json!({"name": "Digest", "prompt": "Sum up the day.", "timing": timing});
        Timed(self.post(&format!("/folders/{folder}/routines"), new).await)
    }

    /// Has all that are on be due since so many seconds. A server notices when a schedule is saved, if not before.
    async fn make_due(&self, seconds_ago: i64) {
        let at = Timestamp::now().as_millisecond() - seconds_ago * 1000;
        self.sql(&format!(
            "UPDATE schedules SET due_at = {at}, wake_at = {at}, revision = revision + 1 WHERE is_on = 1"
        ))
        .await;
    }

    /// Makes them due now, and has the server notice.
    async fn ring(&self) {
        self.make_due(0).await;
        self.patch(&format!("/agents/{}/heartbeat", self.home_id().await), json!({})).await;
    }

    async fn comes_to(&self, path: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let mut seen = Value::Null;
        for _ in 0..3000 {
            seen = self.get(path).await;
            if holds(&seen) {
                return seen;
            }
            tokio::time::sleep(Duration::from_millis(30)).await;
        }
        panic!("{path} stays at {seen:#}")
    }

    /// Waits until its history has these statuses, the newest first.
    async fn history(&self, timed: &Timed, statuses: &[&str]) -> Vec<Value> {
        self.comes_to(&timed.firings(), |page| page.each("status") == statuses).await["items"].list().to_vec()
    }

    async fn run_now(&self, timed: &Timed) -> Value {
        self.post(&timed.firings(), Value::Null).await
    }

    async fn told(&self) -> Vec<Value> {
        self.get("/inbox").await["notices"].list().to_vec()
    }
}

#[tokio::test]
async fn a_preview_gives_words_and_local_times() {
    let install = Install::serving().await;
    let asked = json!({"cron": " 30  2 * * *", "timeZone": "europe/berlin", "after": "2027-03-26T12:00:00Z", "count": 3});
    let times = ["2027-03-27T02:30:00+01:00", "2027-03-28T03:00:00+02:00", "2027-03-29T02:30:00+02:00"];
    assert_eq!(
        install.post("/schedules/preview", asked).await,
        json!({"words": "Every day at 02:30 (Europe/Berlin)", "times": times})
    );
    for (asked, cause) in [
        (json!({"cron": "0 0 9 * * *"}), "six or seven fields"),
        (json!({"cron": "@daily", "timeZone": "Berlin"}), "no time zone \"Berlin\""),
        (json!({"at": "2001-01-01 09:00"}), "has passed"),
        (json!({}), "exactly one"),
    ] {
        assert_has(
            &install.attempt(Method::POST, "/schedules/preview", asked).await.refused(422, "bad-schedule"),
            cause,
        );
    }
}

#[tokio::test]
async fn a_one_off_fires_by_the_clock_and_never_again() {
    let mut install = Install::serving().await;
    install.model.play([say("All quiet on the shop front.")]);
    let path = format!("/folders/{}/routines", install.home_id().await);
    let timed = loop {
        let at = (Timestamp::now() + SignedDuration::from_secs(2)).to_string();
        let new = json!({"name": "Once", "prompt": "Look at the shop.", "timing": {"at": at}});
        let answer = install.attempt(Method::POST, &path, new).await;
        if !answer.body.contains("has passed") {
            break Timed(answer.ok());
        }
    };
    let history = install.history(&timed, &["done"]).await;
    assert_eq!((&history[0]["dueAt"], &history[0]["late"]), (&timed.0["nextAt"], &Value::Null));
    assert_eq!(history[0]["detail"], "All quiet on the shop front.");

    install.restart(Signal::KILL).await;
    assert_eq!(install.patch(&timed.path(), json!({"name": "Renamed"})).await["nextAt"], Value::Null);
    assert_eq!(install.model.requests().len(), 1);
}

#[tokio::test]
async fn times_missed_while_down_run_once_late_or_are_skipped_and_only_by_a_server() {
    let mut install = Install::serving().await;
    let home = install.home_id().await;
    let late = install.routine(&home, json!({"everyMinutes": 60})).await;
    let skipping = install.routine(&home, json!({"everyMinutes": 60, "skipMissed": true})).await;
    install.end(Signal::TERM).await;
    install.make_due(5 * HOUR + 600).await;
    install.model.respond(|_| say("Caught up."));
    install.cli(&["routine", "pause", late.id()]).await.exited(0);
    install.cli(&["routine", "resume", late.id()]).await.exited(0);
    assert_eq!(install.rows("firings").await, 0);

    install.make_due(5 * HOUR + 600).await;
    install.start().await;
    let history = install.history(&late, &["done", "skipped"]).await;
    assert_eq!(
        (&history[0]["late"], &history[1]["times"]),
        (&json!("The server was not running."), &json!(5))
    );
    let history = install.history(&skipping, &["skipped"]).await;
    assert_eq!(
        (&history[0]["detail"], &history[0]["times"]),
        (&json!("The server was not running."), &json!(6))
    );
    assert_eq!(install.model.requests().len(), 1);
    assert!(
        install.get(&late.path()).await["nextAt"].text().parse::<Timestamp>().unwrap() > Timestamp::now()
    );
}

#[tokio::test]
async fn a_time_that_comes_during_the_last_firing_waits_for_its_end() {
    let install = Install::serving().await;
    let timed = install.routine(&install.home_id().await, json!(RARELY)).await;
    let (slow, release) = say("The first one.").held();
    install.model.play([slow, say("The second one.")]);
    install.run_now(&timed).await;
    install.attempt(Method::POST, &timed.firings(), Value::Null).await.refused(409, "busy");

    install.ring().await;
    while install.rows("schedules WHERE wake_at > due_at").await == 0 {}
    install.history(&timed, &["running"]).await;
    release.release();
    let history = install.history(&timed, &["done", "done"]).await;
    assert_eq!(history[0]["late"], "The firing before was still going.");
    assert_eq!((&history[1]["dueAt"], &history[1]["late"]), (&Value::Null, &Value::Null));
}

#[tokio::test]
async fn set_to_skip_it_skips_them_in_one_entry() {
    let install = Install::serving().await;
    let timed = install.routine(&install.home_id().await, json!({"cron": RARELY, "skipMissed": true})).await;
    let (slow, release) = say("The only one.").held();
    install.model.play([slow]);
    install.run_now(&timed).await;
    for times in [1, 2] {
        install.ring().await;
        install
            .comes_to(&timed.firings(), |page| {
                page["items"][0]["status"] == "skipped" && page["items"][0]["times"] == times
            })
            .await;
    }
    release.release();
    assert_eq!(
        install.history(&timed, &["skipped", "done"]).await[0]["detail"],
        "The firing before was still going."
    );
    assert_eq!(install.model.requests().len(), 1);
}

#[tokio::test]
async fn a_scheduled_task_does_not_start_while_the_last_one_is_open() {
    let install = Install::serving().await;
    install.project("Shop").await;
    install.model.respond(|_| say("Drafted."));
    let steps =
        json!([{"name": "Draft", "placements": [{"agent": "assistant"}]}, {"name": "Check", "review": {}}]);
    let starts = json!([{"request": "Write the digest.", "schedule": RARELY, "on": true}]);
    install
        .put("/projects/shop/process", json!({"type": "workflow", "steps": steps, "starts": starts}))
        .await;
    let timed = Timed(install.get("/folders/shop/schedules").await["items"][0].clone());
    install.ring().await;
    let task = format!("/tasks/{}", install.history(&timed, &["started"]).await[0]["taskId"].text());
    assert_eq!(install.get(&format!("{task}?wait=300")).await["status"], "waiting");
    assert_has(&install.sent().text(), "Write the digest.");
    install.attempt(Method::POST, &timed.firings(), Value::Null).await.refused(409, "busy");

    install.post(&format!("{task}/decision"), json!({"decision": "reject"})).await;
    install.ring().await;
    install.history(&timed, &["started", "started"]).await;
}

#[tokio::test]
async fn a_placement_is_not_removed_in_mid_sweep() {
    let install = Install::serving().await;
    install.project("Shop").await;
    let steps = json!([{"name": "Tidy", "placements": [{"agent": "assistant"}]}]);
    install.put("/projects/shop/process", json!({"type": "cycle", "steps": steps})).await;
    let timed = Timed(install.get("/folders/shop/schedules").await["items"][0].clone());
    let (slow, _held) = say("On and on").held();
    install.model.play([slow]);
    let firing = install.run_now(&timed).await;
    let none = json!({"type": "cycle", "steps": []});
    install.attempt(Method::PUT, "/projects/shop/process", none.clone()).await.refused(409, "busy");
    install.stop(firing["runId"].text()).await;
    install.put("/projects/shop/process", none).await;
}

#[tokio::test]
async fn kills_in_the_middle_of_firing_neither_lose_nor_double_any() {
    const MANY: usize = 50;
    let mut install = Install::serving().await;
    install.model.respond(|_| say("Done."));
    let (home, mut all) = (install.home_id().await, Vec::new());
    for _ in 0..MANY {
        all.push(install.routine(&home, json!(RARELY)).await);
    }
    install.end(Signal::TERM).await;
    install.make_due(HOUR).await;
    for _ in 0..4 {
        let asked = install.model.requests().len();
        install.start().await;
        until("a firing", || install.model.requests().len() > asked || asked >= MANY).await;
        install.end(Signal::KILL).await;
    }
    install.start().await;
    for timed in &all {
        install.history(timed, &["done"]).await;
    }
    assert_eq!((install.rows("runs").await, install.rows("notices").await), (MANY, MANY));
}

#[tokio::test]
async fn broken_schedules_hold_up_no_other() {
    let mut install = Install::serving().await;
    install.model.play([say("Fine.")]);
    let home = install.home_id().await;
    let unreadable = install.routine(&home, json!(RARELY)).await;
    let zoneless = install.routine(&home, json!({"cron": RARELY, "timeZone": "Asia/Tokyo"})).await;
    let sound = install.routine(&home, json!(RARELY)).await;
    install.end(Signal::TERM).await;
    install.sql(&format!("UPDATE schedules SET target = 'x' WHERE id = '{}'", unreadable.id())).await;
    install.sql("UPDATE schedules SET timing = REPLACE(timing, 'Tokyo', 'Atlantis')").await;
    install.make_due(HOUR).await;
    install.start().await;

    install.history(&sound, &["done"]).await;
    assert_has(
        install.history(&zoneless, &["failed"]).await[0]["detail"].text(),
        "no time zone \"Asia/Atlantis\"",
    );
    assert!(install.told().await.iter().any(|notice| notice["title"] == "Could not start: Digest"));
}

#[tokio::test]
async fn the_history_and_the_inbox_are_bounded() {
    let install = Install::serving().await;
    install.model.respond(|_| say("News."));
    let timed = install.routine(&install.home_id().await, json!(RARELY)).await;
    for count in 1..=7 {
        install.run_now(&timed).await;
        install.history(&timed, &vec!["done"; count]).await;
    }
    assert_eq!(install.told().await.len(), 5);

    install.sql("UPDATE firings SET number = 102, firing = REPLACE(firing, '\"number\":7', '\"number\":102') WHERE number = 7").await;
    install.run_now(&timed).await;
    let numbers: Vec<_> =
        install.history(&timed, &["done"; 5]).await.iter().map(|it| it["number"].clone()).collect();
    assert_eq!(numbers, [103, 102, 6, 5, 4]);
}
