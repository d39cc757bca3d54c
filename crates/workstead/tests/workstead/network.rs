//! Which hosts commands reach. Each test runs in a network of its own, with one site on it.

#![cfg(target_os = "linux")]

use std::{env, fs, thread};

use axum::{Router, routing::get};
use serde_json::json;
use tokio::{io::AsyncReadExt, net::TcpListener, process::Command};
use workstead_scripted::{call, say};

use crate::harness::{Install, Json, Project, assert_has, bash, tunnel};

const SITE: &str = "192.0.2.2";
const OTHER: &str = "192.0.2.3";

/// Runs the calling test again in a new network, and gives that one an install. The site's addresses are routed
/// to loopback without belonging to an interface, so they pass for another machine's.
async fn isolated() -> Option<(Install, Project, String)> {
    let Some(sockets) = env::var_os("IN_OWN_NETWORK") else {
        let sockets = tempfile::tempdir().unwrap();
        tunnel::lead_out(sockets.path());
        let script =
            r#"ip link set lo up && ip route add local 192.0.2.0/24 dev lo && exec "$0" --exact "$1""#;
        let mut again = Command::new("unshare");
        again.args([if rustix::process::geteuid().is_root() { "-n" } else { "-Urn" }, "sh", "-c", script]);
        again.arg(env::current_exe().unwrap()).arg(thread::current().name().unwrap());
        let ran = again.env("IN_OWN_NETWORK", sockets.path()).output().await.unwrap();
        let said = [ran.stdout, ran.stderr].map(|bytes| String::from_utf8(bytes).unwrap()).concat();
        assert_has(&said, "ok. 1 passed");
        return None;
    };
    tunnel::lead_in(sockets.as_ref()).await;
    let site = TcpListener::bind("0.0.0.0:80").await.unwrap();
    tokio::spawn(axum::serve(site, Router::new().route("/", get("served"))).into_future());
    let install = Install::serving().await;
    let project = install.project("Site").await;
    let chat = install.chat_in(&project).await;
    Some((install, project, chat))
}

fn fetch(host: &str) -> workstead_scripted::Reply {
    bash(&format!("curl -sf http://{host}/"))
}

#[tokio::test]
async fn a_host_is_asked_about_once_and_the_time_out_pauses() {
    let Some((install, project, chat)) = isolated().await else { return };
    let several = format!("for n in 1 2 3; do curl -sf http://{SITE}/ & done; wait");
    // Its clock outlasts the command's time-out, and is watched instead of the test's.
    let command = format!("(sleep 4; touch late) & {several}");
    install.model.play([call("bash", json!({"command": command, "timeout": 3})), fetch(SITE), say("Done")]);
    let run = install.send(&chat, "Go").await;
    let approval = install.awaited(&run).await;
    assert_eq!(approval["request"], json!({"kind": "host", "host": SITE, "port": 80, "purpose": "command"}));
    crate::harness::until("the command's clock", || project.folder.join("late").exists()).await;
    install.decide(&approval, "once").await;
    install.ends(&run, "done").await;
    assert_eq!(install.sent().results(), ["servedservedserved", "served"]);
    // Whoever made it during the wait may as well have been the person.
    let late = &install.get(&format!("/runs/{run}/changes")).await["files"][0];
    assert_eq!((late["path"].text(), &late["clash"]), ("late", &json!(true)));

    // Once was for that run.
    install.model.play([fetch(SITE), fetch(OTHER), fetch(OTHER), say("Done"), fetch(SITE), say("Done")]);
    let run = install.send(&chat, "Again").await;
    install.decide(&install.awaited(&run).await, "always").await;
    let refused = install.awaited(&run).await;
    install.post(&crate::harness::decision(&refused), json!({"choice": "no", "reason": "Not that"})).await;
    install.ends(&run, "done").await;
    install.ask(&chat, "And again").await;
    let results = install.sent().results();
    assert_eq!([&results[2], &results[5]], ["served"; 2]);
    for result in &results[3..5] {
        assert_has(result, &format!("blocked {OTHER}: the person said no: Not that"));
    }
    assert_eq!(install.set_rights(&project, json!({})).await["hosts"], json!([SITE]));
}

#[tokio::test]
async fn off_list_and_on_ask_nobody() {
    let Some((install, project, chat)) = isolated().await else { return };
    for (network, reached) in [("off", [false, false]), ("list", [true, false]), ("on", [true, true])] {
        install.set_rights(&project, json!({"network": network, "hosts": [format!("http://{SITE}/")]})).await;
        install.model.play([fetch(SITE), fetch(OTHER), say("Done")]);
        install.ask(&chat, "Go").await;
        let results = install.sent().results();
        let served: Vec<_> = results[results.len() - 2..].iter().map(|result| result == "served").collect();
        assert_eq!(served, reached, "{network}: {results:#?}");
    }
    assert!(install.logged(&chat, "asked").await.is_empty());
}

#[tokio::test]
async fn an_unattended_run_is_refused_at_once_and_leaves_one_item() {
    let Some((install, _, chat)) = isolated().await else { return };
    let unattended = || json!({"text": "Go", "unattended": true});
    install.model.play([fetch(SITE), fetch(SITE), say("Done"), fetch(SITE), say("Done")]);
    install.ask(&chat, unattended()).await;
    let ran = install.cli(&["run", "-p", "site", "Go"]).await.exited(0);
    assert_has(&install.sent().results()[0], "the question waits in the Inbox");
    assert_has(&ran.err, &format!("workstead network --allow {SITE} --project site"));

    let [approval] = install.inbox().await.try_into().unwrap();
    assert_eq!((approval["request"]["host"].text(), approval["runId"].is_null()), (SITE, true));
    install.decide(&approval, "always").await;
    install.model.play([fetch(SITE), say("Done")]);
    install.ask(&chat, unattended()).await;
    assert_eq!(install.sent().results()[2], "served");

    install.cli(&["network", "--remove", SITE, "-p", "site"]).await.exited(0);
    install.model.play([fetch(SITE), say("Done")]);
    install.ask(&chat, unattended()).await;
    assert_has(&install.sent().results()[3], "The boundary blocked");
}

#[tokio::test]
async fn a_command_cannot_bury_the_inbox_and_a_deleted_project_leaves_nothing_in_it() {
    let Some((install, _, chat)) = isolated().await else { return };
    install.model.play([bash("for n in $(seq 10 60); do curl -s http://192.0.2.$n/; done"), say("Done")]);
    install.ask(&chat, json!({"text": "Go", "unattended": true})).await;
    assert_eq!(install.inbox().await.len(), 20);
    install.delete("/projects/site").await;
    assert!(install.inbox().await.is_empty());
}

#[tokio::test]
async fn npm_install_asks_once_for_all_registries_and_then_works() {
    let Some((install, project, chat)) = isolated().await else { return };
    let package = install.folder("package");
    fs::write(package.join("package.json"), r#"{"name": "answer", "version": "1.0.0"}"#).unwrap();
    fs::write(package.join("index.js"), "module.exports = 42").unwrap();
    let tarball =
        Command::new("tar").args(["cz", "package"]).current_dir(&install.root).output().await.unwrap().stdout;
    let version =
        json!({"name": "answer", "version": "1.0.0", "dist": {"tarball": format!("http://{SITE}:81/a.tgz")}});
    let listing = json!({"name": "answer", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}});
    let registry = Router::new().route("/answer", get(axum::Json(listing))).route("/a.tgz", get(tarball));
    tokio::spawn(axum::serve(TcpListener::bind("0.0.0.0:81").await.unwrap(), registry).into_future());

    let npm = format!(
        "npm install -s --no-audit --registry http://{SITE}:81 answer; node -p 'require(\"answer\")'"
    );
    install.model.play([bash(&npm), say("Done")]);
    fs::write(project.folder.join("package.json"), "{}").unwrap();
    let run = install.send(&chat, "Go").await;
    install.decide(&install.awaited(&run).await, "once").await;
    install.ends(&run, "done").await;
    assert_eq!(install.sent().results(), ["42"]);

    // These names lead nowhere in here, but the proxy tries, which it does only once it may.
    install.model.play([fetch("pypi.org"), fetch("index.crates.io"), say("Done")]);
    let run = install.send(&chat, "More").await;
    let approval = install.awaited(&run).await;
    assert_eq!(approval["choices"], json!(["once", "always", "registries", "no"]));
    install.decide(&approval, "registries").await;
    install.ends(&run, "done").await;
    assert_has(&install.sent().results()[2], "could not connect");
}

#[tokio::test]
async fn a_question_that_the_rights_have_answered_waits_no_longer() {
    let Some((install, project, chat)) = isolated().await else { return };
    let (last, release) = say("Done").held();
    install.model.play([fetch(SITE), last]);
    let run = install.send(&chat, "Go").await;
    install.awaited(&run).await;
    install.set_rights(&project, json!({"hosts": [SITE]})).await;
    install.model.wait_for(2).await;
    assert_eq!(install.get(&format!("/runs/{run}")).await["status"], "running");
    release.release();
    install.ends(&run, "done").await;
}

#[tokio::test]
async fn questions_that_the_rights_have_answered_leave_room_for_others() {
    let Some((install, project, chat)) = isolated().await else { return };
    let hosts: Vec<_> = (10..30).map(|last| format!("192.0.2.{last}")).collect();
    let all = format!("for host in {}; do curl -s http://$host/; done", hosts.join(" "));
    install.model.play([bash(&all), say("Done"), fetch(OTHER), say("Done")]);
    install.ask(&chat, json!({"text": "Go", "unattended": true})).await;
    install.set_rights(&project, json!({"hosts": hosts})).await;
    install.ask(&chat, json!({"text": "Go", "unattended": true})).await;
    let asked: Vec<_> = install.inbox().await.iter().map(|item| item["request"]["host"].clone()).collect();
    assert_eq!(asked, [OTHER]);
}

#[tokio::test]
async fn a_run_does_not_wait_for_a_host_that_its_command_gave_up_on() {
    let Some((install, project, chat)) = isolated().await else { return };
    let (last, release) = say("Done").held();
    let impatient = format!("curl -s http://{SITE}/ & until [ -e enough ]; do sleep 0.05; done; kill $!");
    install.model.play([bash(&impatient), last]);
    let run = install.send(&chat, "Go").await;
    install.awaited(&run).await;
    fs::write(project.folder.join("enough"), "").unwrap();
    install.model.wait_for(2).await;
    assert_eq!(install.get(&format!("/runs/{run}")).await["status"], "running");
    release.release();
    install.ends(&run, "done").await;
}

#[tokio::test]
async fn a_job_that_waits_for_a_host_does_not_stop_the_clock_of_a_later_command() {
    let Some((install, _, chat)) = isolated().await else { return };
    install.post("/folders/site/jobs", json!({"command": format!("curl http://{SITE}/")})).await;
    Install::until("the job's question", async || !install.inbox().await.is_empty()).await;
    install.model.play([call("bash", json!({"command": "sleep 10", "timeout": 1})), say("Done")]);
    install.ask(&chat, json!({"text": "Go", "unattended": true})).await;
    assert_has(&install.sent().results()[0], "Stopped after 1 s");
}

#[tokio::test]
async fn an_address_is_asked_about_as_it_would_be_listed() {
    let Some((install, _, chat)) = isolated().await else { return };
    // The first is the site's address as one number, and the second this test's own loopback.
    let command = r#"for host in 3221225986 127.1; do
        curl -s -x "$http_proxy" --request-target http://$host/ http://example.test/; done"#;
    install.model.play([bash(command), say("Done")]);
    install.ask(&chat, json!({"text": "Go", "unattended": true})).await;
    let asked: Vec<_> = install.inbox().await.iter().map(|item| item["request"]["host"].clone()).collect();
    assert_eq!(asked, [SITE]);
}

#[tokio::test]
async fn taking_a_host_away_ends_the_connections_to_it() {
    let Some((install, project, _)) = isolated().await else { return };
    let listener = TcpListener::bind("0.0.0.0:81").await.unwrap();
    for (how, change) in [
        ("-p", json!({"network": "off"})),
        ("", json!({"hosts": []})),
        ("--socks5 ${http_proxy#*//}", json!({"hosts": []})),
    ] {
        install.set_rights(&project, json!({"network": "ask", "hosts": [SITE]})).await;
        let command = format!("curl -sf {how} http://{SITE}:81/");
        let job = install.post("/folders/site/jobs", json!({"command": command})).await;
        let (mut held, _) = listener.accept().await.unwrap();
        held.read_u8().await.unwrap();
        install.set_rights(&project, change).await;
        let path = format!("/folders/site/jobs/{}", job["id"]);
        Install::until(&command, async || install.get(&path).await["status"] == "failed").await;
    }
}

#[tokio::test]
async fn a_program_that_outlasts_its_run_goes_on_waiting_as_a_job_would() {
    let Some((install, project, chat)) = isolated().await else { return };
    let lasting =
        format!("curl -so page http://{SITE}/ &>/dev/null & until [ -e enough ]; do sleep 0.05; done");
    install.model.play([bash(&lasting), say("Done")]);
    let run = install.send(&chat, "Go").await;
    install.awaited(&run).await;
    fs::write(project.folder.join("enough"), "").unwrap();
    install.model.wait_for(2).await;
    install.ends(&run, "done").await;

    Install::until("its question", async || !install.inbox().await.is_empty()).await;
    install.decide(&install.inbox().await[0], "once").await;
    let is_served = || fs::read(project.folder.join("page")).is_ok_and(|page| page == b"served");
    crate::harness::until("the page", is_served).await;
}

#[tokio::test]
async fn worksteads_own_port_is_refused_though_it_is_listed() {
    let Some((install, _, chat)) = isolated().await else { return };
    let rights = json!({"network": "on", "hosts": ["127.0.0.1"]});
    install.patch("/projects/site", json!({"rights": rights})).await;
    let url = format!("{}/healthz", install.origin);
    let calls = [bash(&format!("curl -s --noproxy '' {url}")), call("web_fetch", json!({"url": url}))];
    for result in install.results(&chat, calls).await {
        assert_has(&result, "Workstead's own port");
    }
}
