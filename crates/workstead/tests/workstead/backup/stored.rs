//! What each release stored must open, whole, in this version. The samples are never made again: a release that
//! stores something new adds its own, as CONTRIBUTING.md says.

use std::{env, fs, path::Path};

use serde_json::{Map, Value, json};
use workstead_scripted::say;

use super::{Work, assert_whole, back_up, furnish, on_sqlite};
use crate::harness::{Answer, Install, Json, Method, Signal, assert_has, bash, write};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/workstead/backup/releases");
/// A sample is made in the far future, so that nothing in it has expired when it is opened.
const IN_THE_FUTURE: [&str; 4] = [
    "env",
    "LD_PRELOAD=/usr/$LIB/faketime/libfaketimeMT.so.1",
    "FAKETIME=+70y",
    "FAKETIME_DONT_FAKE_MONOTONIC=1",
];
const PASSWORD: &str = "a sample's password";
const SECRET: &str = "a-sample-secret";
const SHOWN: &str = "
    /me /account /workspaces /users /statuses /modes /tools /connectors /prices /trash /inbox
    /agents /agents/writer/playbook /agents/writer/documents/SOUL.md /skills /skills/report/versions
    /skills/report/diff?from=1&to=2 /me/memory /orgs/{org}/members /orgs/{org}/memory /orgs/{org}/audit /projects
    /projects?workspace=team /projects/site/instructions /projects/site/notes /projects/site/assets
    /projects/site/library /projects/site/memory /projects/site/memory?retired=true /folders/site/grants
    /folders/site/routines /projects/weekly/process /projects/weekly/tasks
    /tasks/{task} /projects/draft/proposals /proposals/{proposal}/files /chats /chats/{chat}/log /runs/{run}
    /runs/{run}/changes /runs/{command}/changes";

/// Stores some of everything, and leaves the install in `data`, a backup, and what [`assert_opens`] needs to know.
async fn make(wrapper: &[&str]) -> Install {
    let mut install = publishing().await;
    // A snapshot's age is that of its files, whose times no wrapper changes.
    install.start().await;
    install.project("Blog").await;
    install.upload("/projects/blog/files/index.html", "Before").await;
    let link = install.post("/projects/blog/publish", json!({})).await["publishedUrl"].take();
    install.end(Signal::TERM).await.exited(0);
    install.token.clear();

    install.start_under(wrapper).await;
    let Work { chat, blob, run } = furnish(&install).await;
    let org = install.get("/me").await["orgId"].take();
    add_settings(&install, org.text()).await;
    let mut ids = add_open_work(&install).await;
    ids["link"] = link;
    let today = &install.get("/usage?days=1").await["days"][0]["name"];
    for (name, id) in
        [("org", org.text()), ("chat", &chat), ("blob", &blob), ("run", &run), ("today", today.text())]
    {
        ids[name] = id.into();
    }

    // A selection would change its run after that was shown.
    Install::until("the selections", async || install.rows("selections WHERE status = 'pending'").await == 0)
        .await;
    let mut shown = Map::new();
    for path in SHOWN.split_whitespace() {
        let ids = ids.as_object().unwrap().iter();
        let path =
            ids.fold(path.to_owned(), |path, (name, id)| path.replace(&format!("{{{name}}}"), id.text()));
        shown.insert(path.clone(), install.get(&path).await);
    }
    let known = json!({"token": install.token, "root": install.root, "ids": ids, "shown": shown});
    fs::write(install.root.join("known.json"), known.to_string()).unwrap();
    back_up(&install).await;
    install.end(Signal::TERM).await.exited(0);
    install
}

async fn add_settings(install: &Install, org: &str) {
    let stage = json!({"title": "Draft", "why": "To begin", "how": "Write", "success": "A page"});
    let connector = json!({"mcpServers": {"notes": {"command": "true", "env": {"KEY": SECRET}}}});
    let routine = json!({"cron": "30 2 * * 1", "timeZone": "Europe/Berlin"});
    let (post, put) = (Method::POST, Method::PUT);
    for (method, path, body) in [
        (&put, "/account/email", json!({"email": "owner@example.com"})),
        (&put, "/account/password", json!({"new": PASSWORD})),
        (&post, "/users", json!({"email": "viewer@example.com", "role": "viewer"})),
        (&post, "/workspaces", json!({"name": "Team", "shared": true})),
        (&post, "/projects?workspace=team", json!({"name": "日本語", "color": "#336699"})),
        (&post, "/agents", json!({"name": "Writer", "goal": "Write.", "guardrails": "Be brief."})),
        (&put, "/agents/writer/playbook", json!({"stages": [stage]})),
        (&put, "/agents/writer/documents/SOUL.md", json!({"text": "Calm"})),
        (&post, "/modes", json!({"name": "Terse", "prompt": "Use few words."})),
        (
            &put,
            "/providers/own",
            json!({"wire": "chat", "baseUrl": format!("{}/v1", install.model.url()), "key": SECRET}),
        ),
        (&post, "/connectors", json!({"config": connector.to_string()})),
        (&post, "/me/memory", json!({"text": "I like tea."})),
        (&post, &format!("/orgs/{org}/memory"), json!({"text": "We ship on Fridays."})),
        (&put, "/projects/site/instructions", json!({"text": "Keep it plain."})),
        (&put, "/projects/site/notes", json!({"text": "The logo is blue."})),
        (&put, "/projects/site/budget", json!({"tokens": 100_000_000, "period": "month"})),
        (&post, "/folders/site/grants", json!({"kind": "variable", "name": "KEY", "value": SECRET})),
        (&post, "/folders/site/routines", json!({"name": "Weekly", "prompt": "Look", "timing": routine})),
    ] {
        install.attempt(method.clone(), path, body).await.ok();
    }
    for version in ["One", "Two"] {
        let manifest = format!("---\nname: report\ndescription: Reports.\n---\n{version}\n");
        Answer::to(install.request(Method::POST, "/skills").body(manifest)).await.ok();
        install.upload("/projects/site/library/report.md", version).await;
    }
    install.upload("/projects/site/assets/logo.txt", "Logo").await;
}

/// All that can be taken up later. Returns the ids.
async fn add_open_work(install: &Install) -> Value {
    let old = install.project("Old").await;
    install.upload("/projects/old/files/kept.txt", "Kept").await;
    install.delete(&format!("/projects/{}", old.slug)).await;

    install.model.play([bash("printf After > index.html"), say("Changed")]);
    let blog = install.post("/chats", json!({"projectId": "blog"})).await;
    let command = install.ask(blog["id"].text(), "Change it").await;

    install.project("Weekly").await;
    let steps =
        json!([{"name": "Write", "placements": [{"agent": "writer"}]}, {"name": "Review", "review": {}}]);
    install.put("/projects/weekly/process", json!({"type": "workflow", "steps": steps})).await;
    install.put("/projects/weekly/process/webhook", json!({"request": "Look at it"})).await;
    let task = install.post("/projects/weekly/tasks", json!({"text": "This week"})).await;
    assert_eq!(install.get(&format!("/tasks/{}?wait=300", task["id"].text())).await["status"], "waiting");

    install.project("Draft").await;
    let copy = install.post("/chats", json!({"projectId": "draft", "privateCopy": true})).await;
    install.model.play([write("idea.txt", "Idea"), say("Proposed")]);
    install.ask(copy["id"].text(), "Propose").await;
    let proposed = install.get(&format!("/chats/{}/proposal?wait=300", copy["id"].text())).await;

    json!({"command": command["id"], "task": task["id"], "proposal": proposed["proposal"]["id"]})
}

async fn publishing() -> Install {
    let mut install = on_sqlite().await;
    install.set("WORKSTEAD_PUBLISH__ENABLED", "true");
    install
}

/// A later version may show more fields, and more items after those that there were.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, at: &str) {
    match then {
        Value::Object(fields) => {
            // Unpacking gives a file a new time.
            for (name, then) in fields.iter().filter(|(name, _)| *name != "modifiedAt") {
                assert_holds(&now[name], then, &format!("{at}.{name}"));
            }
        }
        Value::Array(items) => {
            for (place, then) in items.iter().enumerate() {
                assert_holds(&now[place], then, &format!("{at}[{place}]"));
            }
        }
        _ => assert_eq!(now, then, "{at}"),
    }
}

/// `sample` is a folder as [`make`] leaves it.
async fn assert_opens(sample: &Path) {
    let known: Value = serde_json::from_slice(&fs::read(sample.join("known.json")).unwrap()).unwrap();
    let (mut moved, mut restored) = (publishing().await, publishing().await);
    fs::rename(sample.join("data"), moved.folder("data")).unwrap();
    restored.json(&["restore", sample.join("backup.tar.gz").to_str().unwrap()]).await;
    for install in [&mut moved, &mut restored] {
        install.token = known["token"].text().into();
        install.start().await;
        for (path, then) in known["shown"].as_object().unwrap() {
            let now = install.get(path).await.to_string();
            let as_if_unmoved = now.replace(install.root.to_str().unwrap(), known["root"].text());
            assert_holds(&serde_json::from_str(&as_if_unmoved).unwrap(), then, path);
        }
        assert_goes_on(install, &known["ids"]).await;
    }
}

async fn assert_goes_on(install: &Install, ids: &Value) {
    let id = |name: &str| ids[name].text().to_owned();
    let sign_in = json!({"email": "owner@example.com", "password": PASSWORD});
    Answer::to(install.anonymous(Method::POST, "/sign-in/password").json(&sign_in)).await.ok();
    assert_has(&install.get("/projects/weekly/process/webhook").await.to_string(), "Look at it");
    let usage = install.get(&format!("/usage?to={}&project=blog", id("today"))).await;
    assert!(usage["total"]["calls"].as_u64() >= Some(2), "{usage}");
    assert!(install.get("/providers").await.each("name").contains(&"own"));
    assert_eq!(install.download("/projects/site/assets/logo.txt").await, "Logo");
    assert_eq!(install.download("/projects/site/library/report.md").await, "Two");
    assert_whole(install, &Work { chat: id("chat"), blob: id("blob"), run: id("run") }).await;
    assert_has(&install.sent().results().concat(), "Looked");

    install.model.play([bash(&format!("[ \"$KEY\" = {SECRET} ] && printf un%s sealed")), say("It is")]);
    install.ask(&id("chat"), "Is the key there?").await;
    assert_has(install.sent().results().last().unwrap(), "unsealed");

    let link = url::Url::parse(&id("link")).unwrap();
    let host = format!("{}:{}", link.host_str().unwrap(), install.origin.rsplit(':').next().unwrap());
    assert_eq!(Answer::to(install.visit(Method::GET, link.path()).header("host", host)).await.body, "Before");
    install.post(&format!("/runs/{}/undo", id("command")), Value::Null).await;
    assert_eq!(install.download("/projects/blog/files/index.html").await, "Before");

    install.post(&format!("/trash/{}/restore", install.get("/trash").await.each("id")[0]), Value::Null).await;
    assert_eq!(install.download("/projects/old/files/kept.txt").await, "Kept");
    install.post(&format!("/proposals/{}/accept", id("proposal")), json!({})).await;
    assert_eq!(install.download("/projects/draft/files/idea.txt").await, "Idea");
    install.post(&format!("/tasks/{}/decision", id("task")), json!({"decision": "advance"})).await;
    assert_eq!(install.get(&format!("/tasks/{}?wait=300", id("task"))).await["status"], "done");
}

async fn tar(install: &Install, arguments: &[&str]) {
    let ran = install.program("tar").current_dir(&install.root).args(arguments).output().await.unwrap();
    assert!(ran.status.success(), "{ran:?}");
}

#[tokio::test]
async fn what_this_version_stores_opens_whole_elsewhere() {
    let keeps = env::var_os("KEEP_SAMPLE").is_some();
    let install = make(if keeps { &IN_THE_FUTURE } else { &[] }).await;
    if keeps {
        let file = format!("{SAMPLES}/{}.tar.gz", env!("CARGO_PKG_VERSION"));
        assert!(!Path::new(&file).exists(), "this version has its sample");
        tar(&install, &["czf", &file, "--owner=0", "--group=0", "data", "backup.tar.gz", "known.json"]).await;
    }
    assert_opens(&install.root).await;
}

#[tokio::test]
async fn what_each_release_stored_opens_whole() {
    let samples: Vec<_> = fs::read_dir(SAMPLES).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!samples.is_empty());
    for sample in samples {
        let scratch = on_sqlite().await;
        tar(&scratch, &["xzmf", sample.to_str().unwrap(), "--no-same-owner"]).await;
        assert_opens(&scratch.root).await;
    }
}
