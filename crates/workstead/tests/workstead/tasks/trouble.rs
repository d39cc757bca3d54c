//! What fails is retried, and then waits for a person with its cause.

use serde_json::{Value, json};
use workstead_scripted::{refuse, say};

use super::{Studio, TASKS, at_work, output, parallel, review, step, who};
use crate::harness::{Install, Json, Method, assert_has, assert_lacks, write};

#[tokio::test]
async fn a_failed_placement_is_retried_then_waits_and_goes_on_where_it_was() {
    let studio = Studio::new().await;
    studio.model.respond(|sent| match who(sent) {
        'b' if sent.results().is_empty() => write("library:/half.md", "Half"),
        'b' => refuse(400, "Not today"),
        _ => output(sent),
    });
    studio.lay_out(&[parallel("Both", "ba"), step("Last", "c")]).await;
    let task = studio.begin("REQUEST-1").await;
    let held = studio.comes_to(&task, "waiting").await;
    assert_has(held["error"]["detail"].text(), "Not today");
    assert_eq!((held["waitsFor"].text(), at_work(&held)["runIds"].list().len()), ("retry", 3));
    assert_has(&studio.notices().await, "Held up: REQUEST-1");
    studio.rule(&task, "advance", "").await.refused(409, "no-review");

    studio.model.respond(output);
    studio.act(&task, "retry", json!({"comment": "TRY-SO"})).await.ok();
    studio.comes_to(&task, "done").await;
    let resumed = studio.model.requests().into_iter().rfind(|sent| who(sent) == 'b').unwrap();
    assert_eq!(resumed.results().len(), 1);
    assert_has(resumed.said_by("user").last().unwrap(), "TRY-SO");
    assert_eq!(studio.turns().matches('a').count(), 1);
    assert_has(&studio.handed_to('c'), "library:/half.md");
    assert_lacks(&studio.notices().await, "Held up");
    studio.act(&task, "retry", json!({})).await.refused(409, "nothing-failed");
}

#[tokio::test]
async fn a_bad_key_or_a_stop_is_not_retried_and_can_be_skipped_or_given_up() {
    let studio = Studio::new().await;
    let (slow, _held) = say("Slow work").held();
    studio.model.play([refuse(401, "No"), slow.clone(), slow]);
    studio.lay_out(&[step("One", "ab"), step("Two", "c")]).await;
    let task = studio.begin("Go").await;
    assert_eq!(studio.comes_to(&task, "waiting").await["error"]["code"], "bad-key");

    studio.act(&task, "skip", Value::Null).await.ok();
    studio.model.wait_for(2).await;
    let running = studio.get(&format!("/tasks/{task}")).await;
    studio.stop(running["history"][0]["placements"][1]["runIds"][0].text()).await;
    assert_eq!(studio.comes_to(&task, "waiting").await["error"]["code"], "stopped");

    studio.act(&task, "retry", json!({})).await.ok();
    studio.model.wait_for(3).await;
    studio.act(&task, "stop", Value::Null).await.ok();
    let ended = studio.comes_to(&task, "failed").await;
    studio.ends(ended["history"][0]["placements"][1]["runIds"][1].text(), "stopped").await;
    assert_eq!(studio.turns(), "abb");
    assert_eq!(studio.act(&task, "stop", Value::Null).await.ok(), ended);
}

#[tokio::test]
async fn what_is_missing_makes_a_task_wait_with_the_cause() {
    let studio = Studio::new().await;
    studio.lay_out(&[step("One", "a"), review("Check"), step("Two", "b")]).await;
    let task = studio.begin("Go").await;
    studio.comes_to(&task, "waiting").await;
    let waits_for = async |code: &str| {
        assert_eq!(studio.comes_to(&task, "waiting").await["error"]["code"], code);
    };
    let retry = async || studio.act(&task, "retry", json!({})).await.ok();
    let restore = async || studio.restore(&studio.get("/trash").await["items"][0]).await;

    studio.delete("/projects/demo?discard=1").await;
    studio.rule(&task, "advance", "").await.refused(404, "not-found");
    restore().await;
    studio.patch("/projects/demo", json!({"archived": true})).await;
    studio.rule(&task, "advance", "").await.ok();
    waits_for("archived").await;

    studio.patch("/projects/demo", json!({"archived": false})).await;
    let away = studio.root.join("away");
    std::fs::rename(&studio.project.folder, &away).unwrap();
    retry().await;
    waits_for("folder-missing").await;

    std::fs::rename(&away, &studio.project.folder).unwrap();
    studio.delete("/agents/b").await;
    retry().await;
    waits_for("no-agent").await;

    restore().await;
    studio.act(&task, "retry", json!({"comment": "WELCOME-BACK"})).await.ok();
    studio.comes_to(&task, "done").await;
    assert_has(&studio.handed_to('b'), "WELCOME-BACK");
    assert_eq!(studio.turns(), "ab");
}

#[tokio::test]
async fn with_no_model_a_task_says_so() {
    let mut install = Install::new().await;
    install.forget_provider();
    install.start().await;
    let studio = Studio::on(install).await;
    studio.lay_out(&[step("One", "a")]).await;
    assert_eq!(studio.comes_to(&studio.begin("Go").await, "waiting").await["error"]["code"], "no-model");
}

#[tokio::test]
async fn a_task_waits_while_its_run_needs_an_approval() {
    let studio = Studio::new().await;
    studio.set_rights(&studio.project, json!({"delegation": "ask"})).await;
    studio.model.play([write("a.txt", "A")]);
    studio.lay_out(&[step("One", "a")]).await;
    let task = studio.begin("Go").await;
    let waiting = studio.comes_to(&task, "waiting").await;
    assert_eq!((waiting["waitsFor"].text(), at_work(&waiting)["status"].text()), ("run", "waiting"));
    studio.decide(&studio.awaited(at_work(&waiting)["runIds"][0].text()).await, "once").await;
    studio.comes_to(&task, "done").await;
}

#[tokio::test]
async fn a_task_waits_while_its_run_has_met_a_budget() {
    let studio = Studio::new().await;
    studio.put("/projects/demo/budget", json!({"tokens": 1, "period": "day"})).await;
    studio.lay_out(&[step("One", "a")]).await;
    let task = studio.begin("Go").await;
    assert_has(studio.comes_to(&task, "waiting").await["hold"]["detail"].text(), "budget");
    assert_has(&studio.cli(&["task", "show", &task]).await.out, "waits for a budget,");
    studio.put("/projects/demo/budget", json!({"tokens": 1_000_000, "period": "day"})).await;
    Install::until("the task", async || studio.get(&format!("/tasks/{task}")).await["status"] == "done")
        .await;
}

#[tokio::test]
async fn a_steps_chat_can_be_steered_but_not_run_moved_or_deleted_under_its_task() {
    let studio = Studio::new().await;
    let (slow, release) = say("Slow work").held();
    studio.model.play([slow]);
    studio.lay_out(&[step("One", "a"), review("Check")]).await;
    let task = studio.begin("Go").await;
    studio.model.wait_for(1).await;
    let chat = at_work(&studio.get(&format!("/tasks/{task}")).await)["chatId"].text().to_owned();
    studio.send(&chat, "STEER").await;
    release.release();
    studio.comes_to(&task, "waiting").await;
    assert_has(&studio.sent().text(), "STEER");

    let path = format!("/chats/{chat}");
    studio
        .attempt(Method::POST, &format!("{path}/messages"), json!({"text": "More"}))
        .await
        .refused(409, "step-chat");
    studio.attempt(Method::POST, &format!("{path}/retry"), Value::Null).await.refused(409, "step-chat");
    studio.attempt(Method::PATCH, &path, json!({"agent": "b"})).await.refused(409, "task-open");
    studio.attempt(Method::DELETE, &path, Value::Null).await.refused(409, "task-open");
    studio.post("/workspaces", json!({"name": "Team", "shared": true})).await;
    let share = json!({"workspace": "team.team"});
    studio.attempt(Method::POST, "/projects/demo/move", share).await.refused(409, "busy");

    studio.rule(&task, "advance", "").await.ok();
    studio.comes_to(&task, "done").await;
    studio.patch(&path, json!({"agent": "b"})).await;
    assert_eq!(studio.ask(&chat, "Now at home").await["text"], "OUTPUT-b");
    studio.delete(&path).await;
    assert_eq!(studio.comes_to(&task, "done").await["history"][0]["placements"][0]["answer"], "");
    assert_eq!(studio.get(TASKS).await.each("status"), ["done"]);
}
