//! Publishing: what a snapshot holds, the links that serve it, and what a remote site is sent.

mod links;
mod people;
mod remote;

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use reqwest::Url;
use serde_json::{Value, json};
use workstead_scripted::{call, say};

use crate::harness::{Answer, Install, Json, KEY, Method, Signal, assert_has, assert_lacks};

const SNAPSHOTS: &str = "/publish/snapshots";

pub async fn publishing() -> Install {
    let mut install = Install::new().await;
    install.set("WORKSTEAD_PUBLISH__ENABLED", "true");
    install.start().await;
    install
}

fn put(folder: &Path, files: &[(&str, &str)]) {
    for (path, text) in files {
        let file = folder.join(path);
        fs::create_dir_all(file.with_file_name("")).unwrap();
        fs::write(file, text).unwrap();
    }
}

/// The publish folder of the project `site`, with these files.
async fn site(install: &Install, files: &[(&str, &str)]) -> PathBuf {
    let project = install.post("/projects", json!({"name": "Site", "publish": "/dist"})).await;
    let dist = Path::new(project["path"].text()).join("dist");
    put(&dist, files);
    dist
}

async fn publish(install: &Install) -> Value {
    install.post("/projects/site/publish", json!({})).await
}

async fn send(install: &Install, snapshot: &Value, how: Value) -> Answer {
    install.attempt(Method::POST, &format!("{SNAPSHOTS}/{}/send", snapshot["id"].text()), how).await
}

/// As a stranger's script would, with no need to look the link's name up.
async fn open(install: &Install, publication: &Value, path: &str) -> Answer {
    let url = Url::parse(publication["publishedUrl"].text()).unwrap().join(path).unwrap();
    Answer::to(install.visit(Method::GET, url.path()).header("host", url.authority())).await
}

fn at(publication: &Value) -> String {
    format!("/publications/{}", publication["id"].text())
}

#[tokio::test]
async fn while_it_is_off_there_are_no_routes_and_no_links() {
    let mut install = publishing().await;
    site(&install, &[("index.html", "Home")]).await;
    let link = publish(&install).await;
    for (enabled, disabled) in [("", ""), ("true", "publish")] {
        install.set("WORKSTEAD_PUBLISH__ENABLED", enabled);
        install.set("WORKSTEAD_DISABLE", disabled);
        install.restart(Signal::TERM).await;
        assert!(install.routes().await.iter().all(|(_, path)| !path.contains("publi")));
        assert_eq!(install.get("/me").await["disabled"], json!(["publish"]));
        install
            .attempt(Method::POST, "/projects/site/publish", json!({}))
            .await
            .refused(404, "publishing-off");
        assert_has(&install.cli(&["publish", "list"]).await.exited(1).err, "`publish.enabled`");
        open(&install, &link, "").await.refused(404, "not-found");
    }
    install.set("WORKSTEAD_DISABLE", "projects");
    install.restart(Signal::TERM).await;
    open(&install, &link, "").await.refused(404, "not-found");
    install.set("WORKSTEAD_DISABLE", "");
    install.restart(Signal::KILL).await;
    assert_eq!(open(&install, &link, "").await.body, "Home");
}

#[tokio::test]
async fn a_snapshot_names_what_stays_and_is_what_leaves() {
    let install = publishing().await;
    // The key lies across two of the pieces in which the file is read.
    let bundle = format!("{} {KEY} ", "x".repeat(256 * 1024 - 10));
    let files = [
        ("index.html", "As listed"),
        ("img/a.svg", "<svg/>"),
        (".well-known/security.txt", "Contact"),
        (".env.local", "A=1"),
        (".git/config", ""),
        ("bundle.js", &bundle),
        ("certs/site.pem", ""),
        ("../private.txt", "Private"),
    ];
    let dist = site(&install, &files).await;
    fs::write(install.root.join("outside"), "Outside").unwrap();
    symlink(install.root.join("outside"), dist.join("out")).unwrap();
    for (target, link) in [
        ("../private.txt", "up"),
        (".env.local", "env.txt"),
        ("bundle.js", "copy.js"),
        ("index.html", "home.html"),
        ("img", "pictures"),
        (".", "loop"),
        ("nothing", "dangling"),
    ] {
        symlink(target, dist.join(link)).unwrap();
    }

    let snapshot = install.post(SNAPSHOTS, json!({"project": "site"})).await;
    let column = |list: &str, name: &str| -> Vec<String> {
        snapshot[list].list().iter().map(|item| item[name].text().to_owned()).collect()
    };
    assert_eq!(
        column("files", "path"),
        [".well-known/security.txt", "home.html", "img/a.svg", "index.html", "pictures/a.svg"]
    );
    let (paths, reasons) = (column("leftOut", "path"), column("leftOut", "reason"));
    assert_eq!(
        paths.iter().zip(reasons).map(|(path, reason)| format!("{path} {reason}")).collect::<Vec<_>>(),
        [
            ".env.local environment",
            ".git git",
            "bundle.js holds-key",
            "certs/site.pem key-name",
            "copy.js holds-key",
            "dangling unreadable",
            "env.txt leads-to-left-out",
            "loop circle",
            "out leads-out",
            "up leads-out",
        ]
    );
    assert_lacks(&snapshot.to_string(), install.root.to_str().unwrap());
    assert_eq!(install.get("/publications").await["items"], json!([]));

    put(&dist, &[("index.html", "Changed since"), ("new.txt", "New")]);
    let link = send(&install, &snapshot, json!({})).await.ok();
    assert_eq!(open(&install, &link, "").await.body, "As listed");
    assert_eq!(open(&install, &link, ".well-known/security.txt").await.body, "Contact");
    for path in paths.iter().map(String::as_str).chain(["new.txt", "..%2Flist.json"]) {
        assert_eq!(open(&install, &link, path).await.status, 404, "{path}");
    }
    send(&install, &snapshot, json!({})).await.refused(404, "not-found");
}

#[tokio::test]
async fn what_cannot_be_published_is_refused_by_name() {
    let install = publishing().await;
    let dist = site(&install, &[(".git/a.png", ""), ("notes.txt", ""), ("../empty/.env", "")]).await;
    symlink(install.folder("elsewhere"), dist.join("out")).unwrap();
    symlink("../empty/.env", dist.join("env.png")).unwrap();
    for (path, cause) in [
        ("missing", "no such file or folder"),
        ("dist/.git", "git's own files"),
        ("dist/out", "leads outside"),
        ("dist/notes.txt", "a folder is needed"),
        ("empty", "holds nothing that may leave"),
    ] {
        install.patch("/projects/site", json!({"publish": path})).await;
        let answer = install.attempt(Method::POST, "/projects/site/publish", json!({})).await;
        assert_eq!(answer.status, 422, "{path}");
        assert_has(&answer.body, cause);
    }
    for (file, cause) in
        [("dist/notes.txt", "no picture"), ("dist/env.png", "environment"), ("../a.png", "outside")]
    {
        let answer = install.attempt(Method::POST, SNAPSHOTS, json!({"folder": "site", "file": file})).await;
        assert_has(&answer.refused(422, "bad-file"), cause);
    }
    install.attempt(Method::POST, SNAPSHOTS, json!({})).await.refused(422, "invalid");
    assert_eq!(install.get("/publications").await["items"], json!([]));
}

#[tokio::test]
async fn a_published_chat_holds_only_what_was_said() {
    let install = publishing().await;
    install.post("/projects", json!({"name": "Site", "instructions": "hush-instructions"})).await;
    install.put("/projects/site/notes", json!({"text": "hush-notes"})).await;
    install.post("/projects/site/memory", json!({"text": "The bees are hush-entry"})).await;
    let chat = install.chat_with(json!({"projectId": "site"})).await;
    install
        .model
        .play([call("read", json!({"path": "project:/MEMORY.md"})), say("**Yes** <script>x</script>")]);
    install.ask(&chat, format!("How are the bees? My key is {KEY}")).await;
    for private in ["hush-instructions", "hush-notes", "hush-entry"] {
        assert_has(&install.sent().body.to_string(), private);
    }

    let snapshot = install.post(SNAPSHOTS, json!({"chat": chat})).await;
    assert_eq!(snapshot["messages"].list().len(), 2);
    let link = send(&install, &snapshot, json!({})).await.ok();
    let page = open(&install, &link, "").await;
    assert_has(&page.body, "<strong>Yes</strong> &lt;script&gt;");
    assert_has(page.headers["content-security-policy"].to_str().unwrap(), "sandbox; default-src 'none'");
    for shown in [&page.body, &snapshot.to_string()] {
        assert_has(shown, "How are the bees? My key is [masked]");
        assert_lacks(shown, "hush");
        assert_lacks(shown, KEY);
    }
    install.delete(&format!("/chats/{chat}")).await;
    open(&install, &link, "").await.refused(404, "not-found");
}

#[tokio::test]
async fn a_chats_code_stays_as_written_and_the_apps_own_keys_are_masked() {
    let install = publishing().await;
    install.put("/publish/config", json!({"baseUrl": install.model.url(), "apiKey": "of-the-site"})).await;
    let (chat, code) = (install.chat().await, "    all:\n    \tcc main.c");
    install.model.play([say(code)]);
    install.ask(&chat, format!("Use of-the-site and {}", install.token)).await;
    let snapshot = install.post(SNAPSHOTS, json!({"chat": chat})).await;
    assert_eq!(snapshot["messages"][0]["text"], "Use [masked] and [masked]");
    assert_eq!(snapshot["messages"][1]["text"], code);
    assert_lacks(snapshot["title"].text(), &install.token[4..20]);
}

#[tokio::test]
async fn the_command_line_shows_what_leaves_and_needs_a_yes() {
    let mut install = publishing().await;
    let dist = site(&install, &[("index.html", "One"), (".env", ""), ("../art/my cat.png", "Cat")]).await;
    let listed = install.cli(&["publish", "site", "-p", "site", "--dry-run"]).await.exited(0).out;
    assert_has(&listed, "index.html");
    assert_has(&listed, ".env  environment file");
    assert_has(&install.cli(&["publish", "site", "-p", "site"]).await.exited(2).err, "--yes");
    assert_has(
        &install.cli(&["publish", "site", "/", "-p", "site", "--dry-run"]).await.exited(0).out,
        "my cat",
    );
    install.cli(&["publish", "site", "dsit", "-p", "site", "--yes"]).await.exited(1);
    assert_eq!(install.get("/projects/site").await["publish"], "dist");
    assert_eq!(install.json(&["publish", "list"]).await["items"], json!([]));
    install.patch("/projects/site", json!({"publish": "art"})).await;

    let link = install.json(&["publish", "site", "./dist/", "-p", "site", "--yes", "--expires", "7d"]).await;
    assert!(link["expiresAt"].is_string());
    put(&dist, &[("index.html", "Two")]);
    install.end(Signal::TERM).await;
    let unserved = install.json(&["publish", "site", "-p", "site", "--yes"]).await;
    install.start().await;
    assert_eq!(open(&install, &unserved, "").await.body, "Two");
    let id = link["id"].text();
    assert_has(&install.cli(&["publish", "rollback", id]).await.exited(0).out, "version 1 of 2");
    assert_eq!(open(&install, &link, "").await.body, "One");
    assert_eq!(install.json(&["publish", "expire", id, "now"]).await["expired"], true);
    install.cli(&["publish", "revoke", id]).await.exited(0);

    let picture = install.json(&["publish", "media", "art/my cat.png", "-p", "site", "--yes"]).await;
    let shown = open(&install, &picture, "").await;
    assert_eq!((shown.body.as_str(), shown.headers["content-type"].to_str().unwrap()), ("Cat", "image/png"));
    assert_eq!(install.json(&["publish", "list"]).await.each("title"), ["my cat.png"]);
}
