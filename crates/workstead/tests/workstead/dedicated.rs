//! Projects that are pinned to a worker whose folder no other process sees.

use std::{env, fs, path::PathBuf};

use axum::{Router, routing::get};
use futures::SinkExt;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_tungstenite::{
    connect_async,
    tungstenite::{Message, client::IntoClientRequest},
};
use url::Url;
use workstead_scripted::say;

use crate::harness::{Answer, Events, Install, Json, Method, Process, Signal, assert_has, bash, until};

/// Mounts `disk` at `worker.folder` for the worker alone. To every other process that folder stays empty.
const WITH_OWN_DISK: &str = r#"mount --bind "$0" "$WORKSTEAD_WORKER__FOLDER" &&
    exec setpriv --inh-caps=-all --ambient-caps=-all "$@""#;

struct Lab {
    install: Install,
    worker: Option<Process>,
}

impl Lab {
    async fn new() -> Self {
        let mut install = Install::new().await;
        install.scale_out().await;
        install.set("WORKSTEAD_PUBLISH__ENABLED", "true");
        install.set("WORKSTEAD_WORKER__FOLDER", install.folder("mounted").to_str().unwrap());
        install.start().await;
        let mut lab = Self { install, worker: None };
        lab.start().await;
        lab
    }

    async fn start(&mut self) {
        let disk = self.install.folder("disk");
        let wrapper = ["unshare", "-cm", "--keep-caps", "sh", "-c", WITH_OWN_DISK, disk.to_str().unwrap()];
        let worker = self.install.spawn_worker(&wrapper, &[("WORKSTEAD_WORKER__NAME", "gpu")]);
        self.worker.insert(worker).prints("\n").await;
    }

    async fn stop(&mut self) {
        self.worker.take().unwrap().end(Signal::TERM).await.exited(0);
    }

    /// The project `site`, and where its folder really is.
    async fn pinned(&self) -> (Value, PathBuf) {
        let create = ["project", "create", "Site", "--worker", "gpu", "--instructions", "Answer in Welsh."];
        let project = self.install.json(&create).await;
        let folder = self.install.root.join("disk").join(project["id"].text());
        (project, folder)
    }

    async fn file(&self, path: &str) -> Answer {
        self.install.attempt(Method::GET, &format!("/projects/site/files/{path}"), Value::Null).await
    }
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn every_use_of_the_folder_reaches_its_worker() {
    let lab = Lab::new().await;
    let (install, (project, folder)) = (&lab.install, lab.pinned().await);
    assert_eq!(
        (project["worker"].text(), &project["path"], &project["missing"]),
        ("gpu", &Value::Null, &json!(false))
    );

    Answer::to(install.request(Method::PUT, "/projects/site/files/index.html").body("Hello")).await.ok();
    assert_has(&install.get("/folders/site/entries").await.to_string(), "index.html");
    let trashed = install.attempt(Method::DELETE, "/projects/site/files/index.html", Value::Null).await.ok();
    install.post(&format!("/trash/{}/restore", trashed["id"].text()), Value::Null).await;
    assert_eq!(fs::read_to_string(folder.join("index.html")).unwrap(), "Hello");

    let chat = install.post("/chats", json!({"projectId": "site"})).await;
    install.model.play([bash("echo made > made.txt"), say("Done.")]);
    let run = install.ask(chat["id"].text(), "Make it").await;
    assert_has(&install.sent().messages()[0].to_string(), "Answer in Welsh.");
    assert_eq!(lab.file("made.txt").await.body, "made\n");
    install.post(&format!("/runs/{}/undo", run["id"].text()), json!({})).await;
    assert!(!folder.join("made.txt").exists());

    let chat = install.post("/chats", json!({"projectId": "site", "privateCopy": true})).await;
    install.model.play([bash("echo new > proposed.txt"), say("Done.")]);
    install.ask(chat["id"].text(), "Propose it").await;
    let proposal = install.get(&format!("/chats/{}/proposal?wait=80", chat["id"].text())).await;
    install.post(&format!("/proposals/{}/accept", proposal["proposal"]["id"].text()), json!({})).await;
    assert!(folder.join("proposed.txt").exists());

    let job = install.post("/folders/site/jobs", json!({"command": "cp index.html copy.html"})).await;
    let events = install.request(Method::GET, &format!("/folders/site/jobs/{}/events", job["id"]));
    Events::open(events).await.until("ended").await;
    let preview = install.post("/folders/site/previews", json!({"path": "copy.html"})).await;
    let link = install.post("/projects/site/publish", json!({})).await;
    for url in [&preview["url"], &link["publishedUrl"]] {
        let url = Url::parse(url.text()).unwrap();
        assert_eq!(
            Answer::to(install.visit(Method::GET, url.path()).header("host", url.authority())).await.body,
            "Hello"
        );
    }
    let snapshot = install.post("/publish/snapshots", json!({"project": "site"})).await;
    assert_has(&snapshot.to_string(), "copy.html");
    let archive = install.request(Method::GET, "/projects/site/export").send().await.unwrap();
    let archive = archive.error_for_status().unwrap().bytes().await.unwrap();
    assert!(!archive.is_empty());
    assert_eq!(install.get("/projects/site/deletion").await["files"], 4);

    assert_eq!(fs::read_dir(install.root.join("mounted")).unwrap().count(), 0);
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn terminals_and_tasks_work_in_the_folder() {
    let lab = Lab::new().await;
    let (install, (_, folder)) = (&lab.install, lab.pinned().await);
    let terminal = install.post("/folders/site/terminals", json!({})).await;
    let url =
        format!("{}/api/v1/folders/site/terminals/{}", install.origin.replace("http", "ws"), terminal["id"]);
    let mut request = url.into_client_request().unwrap();
    // As a browser sends its token.
    let protocols = format!("workstead, bearer.{}", install.token);
    request.headers_mut().insert("sec-websocket-protocol", protocols.parse().unwrap());
    let (mut socket, _) = connect_async(request).await.unwrap();
    socket.send(Message::binary("touch typed.txt\r")).await.unwrap();
    until("the typed command", || folder.join("typed.txt").exists()).await;

    install.post("/agents", json!({"name": "Maker"})).await;
    let steps =
        json!([{"name": "Make", "placements": [{"agent": "maker"}]}, {"name": "Check", "review": {}}]);
    install.put("/projects/site/process", json!({"type": "workflow", "steps": steps})).await;
    install.model.play([bash("cp typed.txt made.txt"), say("Done.")]);
    let task = install.post("/projects/site/tasks", json!({"text": "Make it"})).await;
    let task = format!("/tasks/{}", task["id"].text());
    assert_eq!(install.get(&format!("{task}?wait=80")).await["status"], "waiting");
    install.post(&format!("{task}/decision"), json!({"decision": "advance"})).await;
    until("the task's file", || folder.join("made.txt").exists()).await;
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn with_its_worker_down_nothing_happens_elsewhere() {
    let mut lab = Lab::new().await;
    let (project, folder) = lab.pinned().await;
    let chat = lab.install.post("/chats", json!({"projectId": "site"})).await;
    assert_eq!(lab.install.get("/projects/site/worker").await["isDown"], false);
    lab.stop().await;
    assert_eq!(lab.install.get("/projects/site/worker").await["isDown"], true);
    // What the same path holds on another machine is not the project.
    let decoy = lab.install.laid_out(&format!("mounted/{}", project["id"].text()), &[("AGENTS.md", "Decoy")]);

    let install = &lab.install;
    assert_eq!(install.get("/projects").await["items"][0]["missing"], false);
    for (method, path, body) in [
        (Method::GET, "/projects/site/instructions", Value::Null),
        (Method::PUT, "/projects/site/files/new.txt", json!("New")),
        (Method::GET, "/folders/site/entries", Value::Null),
        (Method::POST, "/folders/site/terminals", json!({})),
        (Method::POST, "/folders/site/previews", json!({"path": "index.html"})),
        (Method::POST, "/projects/site/publish", json!({})),
        (Method::GET, "/projects/site/export", Value::Null),
        (Method::DELETE, "/projects/site", Value::Null),
        (Method::POST, &format!("/chats/{}/messages", chat["id"].text()), json!({"text": "Go"})),
    ] {
        assert_has(&install.attempt(method, path, body).await.refused(503, "worker-unavailable"), "\"gpu\"");
    }
    install.put("/projects/site/notes", json!({"text": "On the shared volume"})).await;
    install.delete("/projects/site?discard=1").await;
    install.post(&format!("/trash/{}/restore", project["id"].text()), Value::Null).await;
    assert_eq!(fs::read_dir(decoy).unwrap().count(), 1);

    lab.start().await;
    assert_eq!(lab.file("AGENTS.md").await.body, fs::read_to_string(folder.join("AGENTS.md")).unwrap());

    // With no server, the command line passes its own requests on.
    lab.install.end(Signal::TERM).await;
    lab.install.set("WORKSTEAD_TEMPORAL__ADDRESS", &env::var("TEST_TEMPORAL_ADDRESS").unwrap());
    assert_has(&lab.install.cli(&["project", "instructions", "-p", "site"]).await.exited(0).out, "Welsh");
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn the_folder_counts_in_a_shared_workspace_and_goes_once_its_project_is_purged() {
    let mut lab = Lab::new().await;
    let (project, folder) = lab.pinned().await;
    let (install, path) = (&lab.install, format!("/projects/{}", project["id"].text()));
    let kept = install.post("/projects", json!({"name": "Kept", "worker": "gpu"})).await;
    install.delete("/projects/kept").await;
    fs::write(folder.join("large"), vec![b'x'; 3 << 20]).unwrap();
    install.post("/workspaces", json!({"name": "Team", "shared": true})).await;
    assert_eq!(install.post(&format!("{path}/move"), json!({"workspace": "team"})).await["worker"], "gpu");
    assert!(install.get("/storage").await["organization"]["used"].as_u64() > Some(3 << 20));

    install.delete(&path).await;
    assert!(folder.exists());
    install.delete("/storage/leftovers").await;
    lab.stop().await;
    lab.start().await;
    until("the folder to go", || !folder.exists()).await;
    assert!(folder.with_file_name(kept["id"].text()).exists());
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn only_the_owner_pins_and_only_to_a_running_worker() {
    let Lab { mut install, worker: _worker } = Lab::new().await;
    assert_eq!(install.get("/dedicated-workers").await.each("name"), ["gpu"]);
    let pin = async |install: &Install, new: Value| install.attempt(Method::POST, "/projects", new).await;
    pin(&install, json!({"name": "A", "worker": "cpu"})).await.refused(422, "no-such-worker");
    let linked = json!({"name": "A", "worker": "gpu", "workingDirectory": install.folder("home/app")});
    pin(&install, linked).await.refused(422, "invalid");
    let admin = install.person("ada", "Default", "admin").await;
    install.act_as(&admin.token);
    pin(&install, json!({"name": "A", "worker": "gpu"})).await.refused(403, "forbidden");
    assert_eq!(install.get("/projects").await["items"], json!([]));
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn a_command_cannot_reach_its_workers_port_though_it_is_listed() {
    let mut lab = Lab::new().await;
    let (_, own) = lab.worker.as_mut().unwrap().prints("\n").await.split_once("http://").unwrap();
    let own = own.trim_end_matches(['.', '\n']).to_owned();
    let other = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let hosts = [own, other.local_addr().unwrap().to_string()];
    tokio::spawn(axum::serve(other, Router::new().route("/healthz", get("ok"))).into_future());
    let (install, (_, folder)) = (&lab.install, lab.pinned().await);
    install.patch("/projects/site", json!({"rights": {"network": "list", "hosts": hosts}})).await;

    let [own, other] = hosts.map(|host| format!("curl -sf --noproxy '' http://{host}/healthz"));
    install.model.play([bash(&format!("{own} > own; {other} > other")), say("Done.")]);
    install.ask(install.post("/chats", json!({"projectId": "site"})).await["id"].text(), "Go").await;
    assert_eq!(["own", "other"].map(|name| fs::read_to_string(folder.join(name)).unwrap()), ["", "ok"]);
}
