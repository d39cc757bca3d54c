//! Requests on their way from any server to the worker that has their project.

use std::fs;

use rustix::process::{Pid, kill_process};
use serde_json::{Value, json};
use url::Url;

use crate::harness::{Answer, Events, Install, Json, Method, Process, Signal, assert_has};

const JOBS: &str = "/folders/site/jobs";

fn signal(process: &Process, signal: Signal) {
    kill_process(Pid::from_raw(process.id().cast_signed()).unwrap(), signal).unwrap();
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn jobs_and_previews_are_the_same_through_every_server() {
    let mut install = Install::scaled_out().await;
    let _other_worker = install.start_worker(&[]).await;
    fs::write(install.project("Site").await.folder.join("index.html"), "Hello").unwrap();
    let job = install.post(JOBS, json!({"command": "echo begun; sleep 600"})).await;

    let preview = install.post("/folders/site/previews", json!({"path": "index.html"})).await["url"].take();
    let preview = Url::parse(preview.text()).unwrap();

    let (_other_server, origin) = install.start_other_server().await;
    install.origin = origin;
    let job = format!("{JOBS}/{}", job["id"]);
    let mut events = Events::open(install.request(Method::GET, &format!("{job}/events"))).await;
    events.until("output").await;
    assert_has(&install.json(&["job", "list", "--project", "site"]).await.to_string(), "echo begun");
    assert_eq!(install.post(&format!("{job}/stop"), Value::Null).await["status"], "stopped");
    events.until("ended").await;
    let page = Answer::to(install.visit(Method::GET, "/").header("host", preview.authority())).await;
    assert_eq!(page.body, "Hello");
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn a_worker_answers_only_its_servers() {
    let mut install = Install::scaled_out().await;
    let mut worker = install.start_worker(&[]).await;
    install.project("Site").await;
    let forged = json!({"token": install.token, "hops": 9, "sender": null, "hosts": null}).to_string();
    let start = |install: &Install| install.request(Method::POST, JOBS).json(&json!({"command": "true"}));
    // A server takes no notice of it.
    Answer::to(start(&install).header("x-workstead-peer", &forged)).await.ok();

    let (_, address) = worker.prints("\n").await.split_once(" at ").unwrap();
    install.origin = address.trim_end_matches(['.', '\n']).into();
    assert_eq!(Answer::to(install.visit(Method::GET, "/healthz")).await.body, "ok");
    Answer::to(start(&install)).await.refused(421, "not-a-server");
    Answer::to(start(&install).header("x-workstead-peer", &forged)).await.refused(421, "not-a-server");
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn nobody_waits_for_ever_on_a_paused_worker() {
    let install = Install::scaled_out().await;
    let site = install.project("Site").await;
    fs::write(site.folder.join("a.txt"), "alpha").unwrap();
    install.post(JOBS, json!({"command": "sleep 600"})).await;
    let chat = install.chat_in(&site).await;
    let (run, _release) = install.in_mid_answer(&chat, "Half of it").await;

    signal(install.worker.as_ref().unwrap(), Signal::STOP);
    let (read, started, ()) = tokio::join!(
        install.attempt(Method::GET, "/projects/site/files/a.txt", Value::Null),
        install.attempt(Method::POST, JOBS, json!({"command": "true"})),
        async { assert_eq!(install.stop(&run).await["status"], "stopped") },
    );
    assert_eq!(read.body, "alpha");
    assert_has(&started.refused(503, "worker-unavailable"), "may or may not");
    install.attempt(Method::POST, JOBS, json!({"command": "true"})).await.refused(503, "no-worker");
    install.put("/projects/site/instructions", json!({"text": "Be brief."})).await;
    signal(install.worker.as_ref().unwrap(), Signal::CONT);
}
