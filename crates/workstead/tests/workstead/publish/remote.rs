use std::{
    fs,
    io::Read,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, StatusCode, Uri},
};
use flate2::read::GzDecoder;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use workstead_scripted::say;

use super::{SNAPSHOTS, publish, publishing, send, site};
use crate::harness::{Install, Json, Method, assert_has, assert_lacks};

const SITE_KEY: &str = "key-of-the-remote-site";
const ADDRESS: &str = "https://site.example/p/1";

type Post = (Uri, HeaderMap, Bytes);

/// Stands in for an llms.py site.
#[derive(Clone, Default)]
struct Remote {
    answer: Arc<Mutex<(StatusCode, String)>>,
    posts: Arc<Mutex<Vec<Post>>>,
}

impl Remote {
    async fn connect(install: &Install) -> Self {
        let (remote, listener) = (Self::default(), TcpListener::bind("127.0.0.1:0").await.unwrap());
        let base = format!("http://{}/", listener.local_addr().unwrap());
        remote.answers(200, &json!({"publishedUrl": ADDRESS}).to_string());
        let served = remote.clone();
        let router = Router::new().fallback(async move |uri, headers, body| {
            served.posts.lock().unwrap().push((uri, headers, body));
            served.answer.lock().unwrap().clone()
        });
        tokio::spawn(axum::serve(listener, router).into_future());
        let shown = install.put("/publish/config", json!({"baseUrl": base, "apiKey": SITE_KEY})).await;
        assert_eq!(shown, json!({"baseUrl": base.trim_end_matches('/')}));
        remote
    }

    fn answers(&self, status: u16, body: &str) {
        *self.answer.lock().unwrap() = (status.try_into().unwrap(), body.into());
    }

    fn last(&self, path: &str) -> Post {
        let post = self.posts.lock().unwrap().pop().unwrap();
        assert_eq!(post.0.path(), path);
        assert_eq!(post.1["authorization"], format!("Bearer {SITE_KEY}"));
        post
    }

    /// The `info` and the `file` of the last form.
    fn form(&self, path: &str, file_name: &str) -> (Value, Vec<u8>) {
        let (_, headers, body) = self.last(path);
        let boundary = headers["content-type"].to_str().unwrap().split_once("boundary=").unwrap().1;
        let after = |start: usize, text: &str| {
            start + body[start..].windows(text.len()).position(|window| window == text.as_bytes()).unwrap()
        };
        let part = |name: &str, file_name: &str| {
            let start = after(after(0, &format!(r#"name="{name}"; filename="{file_name}""#)), "\r\n\r\n") + 4;
            &body[start..after(start, &format!("\r\n--{boundary}"))]
        };
        (serde_json::from_slice(part("info", "info.json")).unwrap(), part("file", file_name).into())
    }
}

#[tokio::test]
async fn a_site_a_picture_and_a_chat_go_by_the_protocol() {
    let install = publishing().await;
    let remote = Remote::connect(&install).await;
    let long = format!("{}/page.html", "long".repeat(40));
    site(&install, &[("index.html", "Home"), (&long, "Deep"), ("key.js", SITE_KEY), ("../cat.png", "Cat")])
        .await;
    install.patch("/projects/site", json!({"name": "My/Site?", "description": "Bees"})).await;
    assert_eq!(publish(&install).await["publishedUrl"], ADDRESS);
    let (info, archive) = remote.form("/publish/project/My-Site%3F", "My-Site?.tar.gz");
    assert_eq!(info, json!({"name": "My-Site?", "folder": "my-site", "description": "Bees", "publish": ""}));
    let mut archive = tar::Archive::new(GzDecoder::new(&*archive));
    let entries = archive.entries().unwrap().map(|entry| {
        let (mut entry, mut text) = (entry.unwrap(), String::new());
        entry.read_to_string(&mut text).unwrap();
        format!("{} {text}", entry.path().unwrap().display())
    });
    assert_eq!(entries.collect::<Vec<_>>(), ["index.html Home".into(), format!("{long} Deep")]);

    install.json(&["publish", "media", "cat.png", "-p", "site", "--remote", "--yes"]).await;
    let (info, file) = remote.form("/publish/media", "cat.png");
    assert_eq!((&info["type"], &info["size"], &*file), (&json!("image"), &json!(3), &b"Cat"[..]));

    let chat = install.chat().await;
    install.model.play([say("Well")]);
    install.ask(&chat, "How are you?").await;
    install.json(&["publish", "chat", &chat, "--remote", "--yes"]).await;
    let thread: Value = serde_json::from_slice(&remote.last("/publish/thread").2).unwrap();
    let said = thread["messages"].list().iter().map(|it| (it["role"].text(), it["content"].text()));
    assert_eq!(said.collect::<Vec<_>>(), [("user", "How are you?"), ("assistant", "Well")]);
    assert_eq!((thread["title"].text(), thread.get("systemPrompt")), ("How are you?", None));

    for file in ["workstead.db", "workstead.db-wal"] {
        let stored = fs::read(install.root.join("data").join(file)).unwrap_or_default();
        assert_lacks(&String::from_utf8_lossy(&stored), SITE_KEY);
    }
}

#[tokio::test]
async fn a_name_stays_distinct_there_and_every_address_stays_listed() {
    let install = publishing().await;
    let remote = Remote::connect(&install).await;
    site(&install, &[("index.html", "Home")]).await;
    assert_eq!(publish(&install).await["id"], publish(&install).await["id"]);

    let other = "https://site.example/p/2";
    remote.answers(200, &json!({"publishedUrl": other}).to_string());
    install.patch("/projects/site", json!({"name": "Сайт"})).await;
    publish(&install).await;
    remote.form("/publish/project/sait", "sait.tar.gz");
    assert_eq!(install.get("/publications").await.each("publishedUrl"), [other, ADDRESS]);
}

#[tokio::test]
async fn a_chat_with_no_answer_still_names_a_model() {
    let install = publishing().await;
    let (remote, chat) = (Remote::connect(&install).await, install.chat().await);
    let (run, release) = install.in_mid_answer(&chat, "Not yet").await;
    install.json(&["publish", "chat", &chat, "--remote", "--yes"]).await;
    let thread: Value = serde_json::from_slice(&remote.last("/publish/thread").2).unwrap();
    assert_eq!(thread["model"], "unknown");
    release.release();
    install.ends(&run, "done").await;
}

#[tokio::test]
async fn a_failed_upload_is_not_published_and_can_be_sent_again() {
    let install = publishing().await;
    let remote = Remote::connect(&install).await;
    site(&install, &[("index.html", "Home")]).await;
    let snapshot = install.post(SNAPSHOTS, json!({"project": "site"})).await;
    let echo = json!({"responseStatus": {"message": format!("No {SITE_KEY}")}}).to_string();
    for (status, body, cause) in [
        (401, echo.as_str(), "401 Unauthorized (\"No [masked]\")"),
        (500, r#"{"publishedUrl": "https://site.example/"}"#, "500"),
        (302, "", "Redirects"),
        (200, "<html>Sign in</html>", "no `publishedUrl`"),
        (200, r#"{"publishedUrl": ""}"#, "no `publishedUrl`"),
        (200, r#"{"publishedUrl": "javascript:go()"}"#, "no `publishedUrl`"),
    ] {
        remote.answers(status, body);
        assert_has(&send(&install, &snapshot, json!({})).await.refused(422, "not-published"), cause);
    }
    assert_eq!(install.get("/publications").await["items"], json!([]));
    assert_eq!(install.get("/orgs/default/audit?q=publish.sent").await["items"], json!([]));

    remote.answers(200, &format!("\u{feff}{{\"PublishedUrl\": \"{ADDRESS}\"}}\r\n"));
    assert_eq!(send(&install, &snapshot, json!({})).await.ok()["publishedUrl"], ADDRESS);
    install.json(&["publish", "disconnect"]).await;
    let unconnected = install.attempt(Method::POST, "/projects/site/publish", json!({"to": "remote"})).await;
    unconnected.refused(409, "not-connected");
}
