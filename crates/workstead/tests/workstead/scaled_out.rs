//! What only several servers and workers can show.

use serde_json::{Value, json};
use workstead_scripted::{call, say};

use crate::harness::{
    Answer, Events, Install, Json, Method, Signal, assert_has, assert_lacks, bash, decision, write,
};

#[tokio::test]
#[ignore = "needs the services"]
async fn any_server_shows_a_run_live_and_stops_it_or_approves_for_it() {
    let install = Install::scaled_out().await;
    let (_other, origin) = install.start_other_server().await;
    let there = |method, path: &str| install.request_at(&origin, method, path);
    let project = install.project("demo").await;
    let chat = install.chat_in(&project).await;

    let mut changes = Events::open(there(Method::GET, "/events")).await;
    let (run, _held) = install.in_mid_answer(&chat, "Half of an answer").await;
    assert_eq!(changes.until("chat").await.last().unwrap()["id"], chat);
    let frames =
        Events::open(there(Method::GET, &format!("/chats/{chat}/events"))).await.until("draft").await;
    assert_has(frames.last().unwrap()["text"].text(), "Half");
    let stopped = Answer::to(there(Method::POST, &format!("/runs/{run}/stop"))).await.ok();
    assert_eq!(stopped["status"], "stopped");
    assert_has(stopped["text"].text(), "Half");

    install.set_rights(&project, json!({"delegation": "ask"})).await;
    install.model.play([write("a.txt", "Approved"), say("Written.")]);
    let run = install.send(&chat, "Write").await;
    let approval = install.awaited(&run).await;
    Answer::to(there(Method::POST, &decision(&approval)).json(&json!({"choice": "once"}))).await.ok();
    install.ends(&run, "done").await;
    assert_eq!(std::fs::read_to_string(project.folder.join("a.txt")).unwrap(), "Approved");
}

#[tokio::test]
#[ignore = "needs the services"]
async fn a_worker_that_was_taken_for_dead_appends_nothing_when_it_is_back() {
    let mut install = Install::scaled_out().await;
    let (first, chat) = (install.worker.take().unwrap(), install.chat().await);
    let (run, held) = install.in_mid_answer(&chat, "From the first").await;
    first.signal(Signal::STOP);
    held.release();

    let (reply, held) = say("From the second").held();
    install.model.play([reply]);
    let _second = install.start_worker(&[]).await;
    install.model.wait_for(2).await;
    // Its whole answer is waiting for it, and it works until it has nothing left.
    first.signal(Signal::CONT);
    install.get(&format!("/runs/{run}?wait=3")).await;
    first.end(Signal::TERM).await.exited(0);
    held.release();

    assert_eq!(install.ends(&run, "done").await["text"], "From the second");
    assert_lacks(&Value::from(install.log(&chat).await).to_string(), "From the first");
}

#[tokio::test]
#[ignore = "needs the services"]
async fn a_start_that_was_never_dispatched_is_found() {
    let mut install = Install::scaled_out().await;
    let chat = install.chat().await;
    install.worker.take().unwrap().end(Signal::TERM).await.exited(0);
    let run = install.send(&chat, "Hi").await;
    install.model.play([say("Found.")]);

    // Under another name for its queues, Temporal has never heard of it.
    let _worker = install.start_worker(&[("WORKSTEAD_TEMPORAL__QUEUE", &run)]).await;
    assert_eq!(install.ends(&run, "done").await["text"], "Found.");
}

#[tokio::test]
#[ignore = "needs the services"]
async fn a_worker_that_is_told_to_stop_ends_its_runs_first() {
    let mut install = Install::scaled_out().await;
    install.worker.take().unwrap().end(Signal::TERM).await;
    let (worker, chat) =
        (install.start_worker(&[("WORKSTEAD_WORKER__GRACE_SECONDS", "600")]).await, install.chat().await);
    let (run, held) = install.in_mid_answer(&chat, "All of it").await;
    worker.signal(Signal::TERM);
    worker.complains("stopping").await;
    held.release();
    worker.finish().await.exited(0);
    assert_eq!(install.ends(&run, "done").await["text"], "All of it");
}

#[tokio::test]
#[ignore = "needs the services"]
async fn a_projects_commands_meet_its_jobs_on_whichever_worker_has_them() {
    let install = Install::scaled_out().await;
    let _others = [install.start_worker(&[]).await, install.start_worker(&[]).await];
    let project = install.project("demo").await;
    let serve = json!({"command": "echo MET > page; python3 -m http.server 8123", "background": true});
    install.model.play([call("bash", serve), say("Serving.")]);
    install.ask(&install.chat_in(&project).await, "Serve").await;
    for _ in 0..6 {
        install
            .model
            .play([bash("curl -s --retry 30 --retry-connrefused localhost:8123/page"), say("Seen.")]);
        install.ask(&install.chat_in(&project).await, "Look").await;
        assert_has(&install.sent().results().concat(), "MET");
    }
}

#[tokio::test]
#[ignore = "needs the services"]
async fn a_run_that_waits_or_has_sub_agents_does_not_block_a_full_worker() {
    let mut install = Install::scaled_out().await;
    install.worker.take().unwrap().end(Signal::TERM).await;
    let _worker = install.start_worker(&[("WORKSTEAD_WORKER__RUNS", "1")]).await;
    let project = install.project("demo").await;
    install.set_rights(&project, json!({"delegation": "ask"})).await;
    install.model.play([write("a.txt", "")]);
    install.awaited(&install.send(&install.chat_in(&project).await, "Write").await).await;

    let hand = call("sub_agents", json!({"work": [{"name": "one", "prompt": "Count"}]}));
    install.model.play([hand, say("Three."), say("It is three.")]);
    assert_eq!(install.ask(&install.chat().await, "Ask").await["text"], "It is three.");
}

#[tokio::test]
#[ignore = "needs the services"]
async fn only_ids_pass_through_temporal() {
    let install = Install::scaled_out().await;
    install.model.play([say("PRIVATE answer")]);
    let run = install.ask(&install.chat().await, "PRIVATE prompt").await;

    let mut show = install.program("temporal");
    let id = format!("{}/Run(RunId({}))", install.name(), run["id"].text());
    show.args([
        "workflow",
        "show",
        "--follow",
        "--detailed",
        "--workflow-id",
        &id,
        "--address",
        install.temporal.as_ref().unwrap(),
    ]);
    let history = String::from_utf8(show.output().await.unwrap().stdout).unwrap();
    assert_has(&history, &format!("Run: {}", run["id"].text()));
    assert_lacks(&history, "PRIVATE");
    assert_lacks(&history, crate::harness::KEY);
}

#[tokio::test]
async fn the_settings_for_scaling_out_are_checked() {
    let mut install = Install::new().await;
    install.stay_on_sqlite();
    assert_has(&install.cli(&["worker"]).await.exited(1).err, "needs `database_url` and `temporal.address`");
    install.set("WORKSTEAD_TEMPORAL__ADDRESS", "127.0.0.1:7233");
    assert_has(&install.cli(&["serve"]).await.exited(1).err, "`temporal.address` needs");
}

#[tokio::test]
async fn runs_past_an_organizations_limit_queue_and_hold_up_no_other() {
    let mut install = Install::new().await;
    install.set("WORKSTEAD_LIMITS__ORGANIZATION_RUNS", "1");
    install.set("WORKSTEAD_LIMITS__PROVIDER_RUNS__OPENAI", "2");
    install.start().await;
    let (_, held) = install.in_mid_answer(&install.chat().await, "First").await;
    let second = install.send(&install.chat().await, "SECOND").await;

    let (ann, bob) =
        (install.person("ann", "Acme", "owner").await, install.person("bob", "Bolt", "owner").await);
    let own = install.act_as(&ann.token);
    let (_, also_held) = install.in_mid_answer(&install.chat().await, "Acme's").await;
    install.act_as(&bob.token);
    let third = install.send(&install.chat().await, "THIRD").await;
    assert_eq!(install.get(&format!("/runs/{third}?wait=1")).await["status"], "queued");

    install.model.respond(|_| say("In turn."));
    also_held.release();
    install.ends(&third, "done").await;
    install.act_as(&own);
    assert_eq!(install.get(&format!("/runs/{second}")).await["status"], "queued");
    held.release();
    install.ends(&second, "done").await;
}
