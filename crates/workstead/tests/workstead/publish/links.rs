use serde_json::json;

use super::{at, open, publish, publishing, put, site};
use crate::harness::{Answer, Install, Json, Method, Signal, assert_has, assert_lacks};

const PAST: &str = "2020-01-01T00:00:00Z";
const FUTURE: &str = "2999-01-01T00:00:00Z";

#[tokio::test]
async fn a_link_is_an_opaque_origin_that_has_no_api() {
    let install = publishing().await;
    site(&install, &[("index.html", "Home")]).await;
    let link = publish(&install).await;
    let page = open(&install, &link, "").await;
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("sandbox allow-scripts"), "{policy}");
    assert_lacks(policy, "allow-same-origin");
    assert_eq!(page.headers["referrer-policy"], "no-referrer");
    assert_eq!(page.headers["cache-control"], "no-store");
    assert_has(&open(&install, &link, "/api/v1/me").await.refused(404, "not-found"), "in this site");
    Answer::to(install.request(Method::GET, "/me").header("origin", "null"))
        .await
        .refused(403, "foreign-origin");
}

#[tokio::test]
async fn under_a_path_a_sites_own_paths_move_with_it() {
    let mut install = publishing().await;
    let files =
        [("index.html", r#"<script src="/app.js"></script>"#), ("app.js", "import '/b.js'"), ("b.js", "")];
    site(&install, &files).await;
    install.set("WORKSTEAD_PUBLIC_URL", "https://work.example.com");
    install.end(Signal::TERM).await;
    let link = install.json(&["publish", "site", "-p", "site", "--yes"]).await;
    let root = link["publishedUrl"].text().strip_prefix("https://work.example.com").unwrap();
    install.set("WORKSTEAD_PUBLIC_URL", "");
    install.start().await;

    let get = async |path: &str| Answer::to(install.visit(Method::GET, path)).await.body;
    assert_eq!(get(root).await, format!(r#"<script src="{root}app.js"></script>"#));
    assert_eq!(get(&format!("{root}app.js")).await, format!("import '{root}b.js'"));
    assert_eq!(get(root.trim_end_matches('/')).await, get(root).await);
}

#[tokio::test]
async fn a_link_keeps_twenty_versions_and_rolls_back() {
    let install = publishing().await;
    let dist = site(&install, &[("index.html", "1")]).await;
    let first = publish(&install).await;
    for number in 2..=21 {
        put(&dist, &[("index.html", &number.to_string())]);
        assert_eq!(publish(&install).await["publishedUrl"], first["publishedUrl"]);
    }
    assert_eq!(open(&install, &first, "").await.body, "21");
    install.attempt(Method::PATCH, &at(&first), json!({"version": 1})).await.refused(422, "invalid");
    let back = install.patch(&at(&first), json!({"version": 2})).await;
    assert_eq!(back["versions"].list().len(), 20);
    assert_eq!(open(&install, &first, "").await.body, "2");
    assert_eq!(publish(&install).await["version"], 22);
    assert_eq!(snapshots_on_disk(&install), 20);

    install.delete(&at(&first)).await;
    assert_eq!(snapshots_on_disk(&install), 0);
    assert_ne!(publish(&install).await["publishedUrl"], first["publishedUrl"]);
    open(&install, &first, "").await.refused(404, "not-found");
}

#[tokio::test]
async fn a_link_expires_and_its_holders_get_no_later_version() {
    let install = publishing().await;
    site(&install, &[("index.html", "Home")]).await;
    let until =
        async |end| install.attempt(Method::POST, "/projects/site/publish", json!({"expiresAt": end})).await;
    until(PAST).await.refused(422, "invalid");
    let link = until(FUTURE).await.ok();
    assert_eq!(publish(&install).await["expiresAt"], FUTURE);

    assert_eq!(install.patch(&at(&link), json!({"expiresAt": PAST})).await["expired"], true);
    open(&install, &link, "").await.refused(404, "not-found");
    install.patch(&at(&link), json!({"expiresAt": null})).await;
    assert_eq!(open(&install, &link, "").await.status, 200);

    install.patch(&at(&link), json!({"expiresAt": PAST})).await;
    assert_eq!(open(&install, &publish(&install).await, "").await.status, 200);
    open(&install, &link, "").await.refused(404, "not-found");
}

#[tokio::test]
async fn links_follow_their_project_into_the_trash_and_back() {
    let install = publishing().await;
    site(&install, &[("index.html", "Home")]).await;
    let chat = install.chat_with(json!({"projectId": "site"})).await;
    install.model.play([workstead_scripted::say("Hello")]);
    install.ask(&chat, "Hello").await;
    let links = [publish(&install).await, install.json(&["publish", "chat", &chat, "--yes"]).await];
    let project = links[0]["source"]["subject"].text();
    assert_eq!(install.get(&format!("/publications?of={project}")).await["items"].list().len(), 2);
    let assert_all = async |status| {
        for link in &links {
            assert_eq!(open(&install, link, "").await.status, status, "{link}");
        }
    };

    install.delete("/projects/site").await;
    assert_all(404).await;
    assert_eq!(install.get("/publications").await["items"], json!([]));
    install.post(&format!("/trash/{project}/restore"), json!({})).await;
    assert_all(200).await;

    install.post("/workspaces", json!({"name": "Studio", "shared": true})).await;
    let moved = install.post("/projects/site/move", json!({"workspace": "studio"})).await;
    assert_eq!(moved["publish"], "dist");
    assert_all(404).await;
    assert_eq!(snapshots_on_disk(&install), 0);
}

fn snapshots_on_disk(install: &Install) -> usize {
    let all = ignore::WalkBuilder::new(install.root.join("data/workspaces")).standard_filters(false).build();
    let is_published = |path: &std::path::Path| path.iter().any(|name| name == "published");
    all.flatten().filter(|entry| entry.file_name() == "index.html" && is_published(entry.path())).count()
}
