use std::{
    fs,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU16, Ordering},
    },
};

use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri},
};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use workstead_scripted::{refuse, say};

use crate::harness::{
    Events, Install, Json, KEY, Method, PROGRAM, Process, Signal, assert_has, assert_lacks, bash, until,
};

const HOOK: &str = "/services/T1/B2/verysecretpart";

#[derive(Clone)]
struct Post {
    path: String,
    headers: HeaderMap,
    body: Value,
}

/// Keeps what it is sent, and answers with `status`.
#[derive(Default)]
struct Receiver {
    origin: String,
    status: Arc<AtomicU16>,
    posts: Arc<Mutex<Vec<Post>>>,
}

impl Receiver {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let receiver =
            Self { origin: format!("http://{}", listener.local_addr().unwrap()), ..Self::default() };
        receiver.answers(200);
        let (status, posts) = (Arc::clone(&receiver.status), Arc::clone(&receiver.posts));
        let router = Router::new().fallback(async move |uri: Uri, headers, body: String| {
            let status = StatusCode::from_u16(status.load(Ordering::SeqCst)).unwrap();
            let body = serde_json::from_str(&body).unwrap_or_default();
            posts.lock().unwrap().push(Post { path: uri.to_string(), headers, body });
            (status, [("location", "/elsewhere")], format!("Cannot POST {uri}"))
        });
        tokio::spawn(axum::serve(listener, router).into_future());
        receiver
    }

    fn answers(&self, status: u16) {
        self.status.store(status, Ordering::SeqCst);
    }

    fn count(&self) -> usize {
        self.posts.lock().unwrap().len()
    }

    /// Waits for the post with this number, counted from 1.
    async fn post(&self, number: usize) -> Post {
        until("a post", || self.count() >= number).await;
        self.posts.lock().unwrap()[number - 1].clone()
    }
}

/// With the path of its one channel.
async fn with_slack() -> (Install, Receiver, String) {
    let (install, receiver) = (Install::serving().await, Receiver::start().await);
    let added = type_into(&install, "channel add slack", &format!("{}{HOOK}\n", receiver.origin)).await;
    (install, receiver, format!("/channels/{}", added["id"].text()))
}

pub(super) async fn type_into(install: &Install, command: &str, typed: &str) -> Value {
    let script = format!("printf %s \"$1\" | \"$0\" --json {command}");
    let typing = Process::start(install.program("sh").args(["-c", &script, PROGRAM, typed]), &install.root);
    typing.finish().await.exited(0).json()
}

#[tokio::test]
async fn a_failure_is_posted_once_as_inert_text_with_its_link_and_no_secret() {
    let (install, receiver, _) = with_slack().await;
    let project = install.named("Ünï & Co").await;
    let words = format!("<!channel> @here [pay](https://elsewhere.invalid) {KEY}");
    let chat = install.fail_in(&project, "日本語 <b>", &words).await;
    let Post { path, body, .. } = receiver.post(1).await;
    assert_eq!((path.as_str(), &body["unfurl_links"]), (HOOK, &json!(false)));
    let text = body["text"].text();
    assert!(text.starts_with("Ünï &amp; Co · Failed: 日本語 &lt;b&gt;\n"), "{text}");
    assert!(text.ends_with(&format!("\n<{}/chats/{chat}|Open it in Workstead>", install.origin)), "{text}");
    assert_has(text, "&lt;!channel&gt;");
    for absent in [KEY, "@here", "](", "https://elsewhere"] {
        assert_lacks(text, absent);
    }

    install.owes(0).await;
    for _ in 0..3 {
        install.fail_in(&project, "Again", "no").await;
    }
    install.owes(0).await;
    assert_eq!(receiver.count(), 1);
    install.sql("UPDATE notices SET sent_at = sent_at - 25 * 3600000").await;
    install.fail_in(&project, "Again", "no").await;
    assert_has(receiver.post(2).await.body["text"].text(), "Failed: Again (5 times)");
}

#[tokio::test]
async fn a_secret_of_several_lines_is_masked_before_anything_is_cut() {
    let (install, receiver, _) = with_slack().await;
    install.named("Site").await;
    let phrase = (0..300).map(|line| format!("horse {line}")).collect::<Vec<_>>().join("\n");
    let variable = json!({"kind": "variable", "name": "PHRASE", "value": phrase});
    install.post("/folders/site/grants", variable).await;
    let routine = json!({"name": "Digest", "prompt": "Look.", "timing": "0 0 29 2 *"});
    let routine = install.post("/folders/site/routines", routine).await;
    install.model.play([say(format!("Found: {phrase}"))]);
    install.post(&format!("/folders/site/schedules/{}/firings", routine["id"].text()), Value::Null).await;
    let sent = receiver.post(1).await.body;
    assert_has(sent["text"].text(), "Found:");
    assert_lacks(sent["text"].text(), "horse");
}

#[tokio::test]
async fn the_address_is_never_shown_again_nor_stored_as_it_is() {
    let (mut install, receiver, channel) = with_slack().await;
    receiver.answers(404);
    let refusal =
        install.attempt(Method::POST, &format!("{channel}/test"), Value::Null).await.refused(422, "not-sent");
    assert_has(&refusal, "answered 404");
    let listed = install.cli(&["channel", "list"]).await.exited(0).out;
    assert_has(&listed, "/…part");
    assert_has(&listed, "answered 404");
    let org = install.get("/me").await["orgId"].take();
    let audit = install.get(&format!("/orgs/{}/audit", org.text())).await.to_string();
    assert_has(&audit, "channel.added");
    for shown in [
        listed,
        audit,
        install.sql("SELECT * FROM channels").await,
        install.get("/channels").await.to_string(),
    ] {
        assert_lacks(&shown, "verysecret");
    }

    receiver.answers(307);
    assert_has(
        &install.cli(&["channel", "test", &channel[10..]]).await.exited(1).err,
        "Redirects are not followed",
    );
    assert_eq!(receiver.count(), 2);
    fs::remove_file(install.folder("data").join("secret.key")).unwrap();
    assert_has(&install.cli(&["channel", "test", &channel[10..]]).await.exited(1).err, "Add it again");
    assert_lacks(&install.end(Signal::TERM).await.err, "verysecret");
}

#[tokio::test]
async fn what_was_not_taken_is_sent_again_together_and_given_up_in_the_end() {
    let (mut install, receiver, _) = with_slack().await;
    receiver.answers(503);
    install.fail_in(&install.named("One").await, "Job", "no").await;
    receiver.post(1).await;
    install.owes(1).await;
    assert_has(install.get("/channels").await["items"][0]["lastTry"]["failure"].text(), "answered 503");
    install.sql("UPDATE channels SET rest_until = rest_until + 3600000").await;
    install.fail_in(&install.named("Two").await, "Job", "no").await;

    let tried = receiver.count();
    receiver.answers(200);
    install.hurry().await;
    let gathered = receiver.post(tried + 1).await.body["text"].text().to_owned();
    assert_has(&gathered, "2 new in your Inbox\n• Two · Failed: Job\n• One · Failed: Job\n");
    install.owes(0).await;
    assert_eq!(install.get("/channels").await["items"][0]["lastTry"]["failure"], Value::Null);

    receiver.answers(503);
    install.sql("UPDATE channels SET rest_until = 9000000000000").await;
    install.fail_in(&install.named("Three").await, "Job", "no").await;
    install.sql("UPDATE deliveries SET attempts = 11").await;
    install.hurry().await;
    install.owes(0).await;
    assert_eq!((receiver.count(), install.notices().await.len()), (tried + 2, 3));
}

#[tokio::test]
async fn an_approval_goes_out_if_nobody_watches_or_answers_and_never_once_it_is_decided() {
    let (mut install, receiver, _) = with_slack().await;
    let project =
        install.post("/projects", json!({"name": "Careful", "rights": {"delegation": "ask"}})).await;
    let mut approvals = Vec::new();
    for (title, unattended) in [("Answered", false), ("Forgotten", false), ("Unwatched", true)] {
        install.model.play([bash("echo private-words")]);
        let chat = install.titled(&project, title).await;
        install
            .ends(&install.send(&chat, json!({"text": "Go", "unattended": unattended})).await, "waiting")
            .await;
        approvals = install.inbox().await;
    }
    let first = receiver.post(1).await.body["text"].text().to_owned();
    assert_has(&first, "Careful · An agent asks to run a command\n\"Unwatched\" waits");
    assert_lacks(&first, "private-words");
    install.owes(2).await;

    install.model.play([say("Very well")]);
    install.decide(&approvals[0], "no").await;
    install.ends(approvals[0]["runId"].text(), "done").await;
    install.hurry().await;
    install.owes(0).await;
    assert_has(receiver.post(2).await.body["text"].text(), "\"Forgotten\" waits");
    assert_eq!(receiver.count(), 2);
}

#[tokio::test]
async fn ntfy_is_sent_json_at_its_root_and_only_the_chosen_topics() {
    let (mut install, receiver) = (Install::new().await, Receiver::start().await);
    install.set("WORKSTEAD_PUBLIC_URL", "https://work.invalid");
    let typed = format!("\u{feff} {}/ntfy/my-alerts/ \r\ntk_abc\r\n", receiver.origin);
    let added = type_into(&install, "channel add ntfy --with-token --topics decisions", &typed).await;
    let id = added["id"].text();
    install.cli(&["channel", "test", id]).await.exited(0);
    let Post { path, headers, body } = receiver.post(1).await;
    assert_eq!((path.as_str(), headers["authorization"].to_str().unwrap()), ("/ntfy/", "Bearer tk_abc"));
    assert_eq!((body["topic"].text(), body["click"].text()), ("my-alerts", "https://work.invalid/inbox"));

    install.set("WORKSTEAD_PUBLIC_URL", "");
    install.start().await;
    install.fail_in(&install.named("Unwanted").await, "Job", "no").await;
    install.owes(0).await;
    install.cli(&["channel", "set", id, "failures,words"]).await.exited(0);
    install.fail_in(&install.named("Отчёт").await, "🚀", "no").await;
    assert_eq!(receiver.post(2).await.body["title"], "Отчёт · Failed: 🚀");
    install.cli(&["channel", "remove", id]).await.exited(0);
    assert!(install.get("/channels").await["items"].list().is_empty());
}

#[tokio::test]
async fn a_member_has_only_their_own_channels_and_reaches_nothing_on_the_servers_network() {
    let (mut install, receiver, owners) = with_slack().await;
    let ada = install.person("ada", "Default", "admin").await;
    install.act_as(&ada.token);
    assert!(install.get("/channels").await["items"].list().is_empty());
    install.attempt(Method::DELETE, &owners, Value::Null).await.refused(404, "not-found");

    let secure = receiver.origin.replace("http:", "https:");
    let add = async |kind: &str, address: String| {
        install.attempt(Method::POST, "/channels", json!({"kind": kind, "address": address})).await
    };
    for (kind, address, cause) in [
        ("slack", format!("{}{HOOK}", receiver.origin), "must start with https://"),
        ("slack", secure.clone(), "whole address"),
        ("slack", format!("curl -X POST {secure}{HOOK}"), "whole address"),
        ("ntfy", format!("{secure}/not.a.topic"), "end in a topic"),
        ("ntfy", format!("{}/topic", secure.replace("//", "//ada:word@")), "takes a token"),
    ] {
        assert_has(&add(kind, address).await.refused(422, "invalid"), cause);
    }
    let added = add("slack", format!("{secure}{HOOK}")).await.ok();
    add("slack", format!(" <{secure}{HOOK}> ")).await.refused(409, "exists");
    let test =
        install.attempt(Method::POST, &format!("/channels/{}/test", added["id"].text()), Value::Null).await;
    assert_has(&test.refused(422, "not-sent"), "only the install's owner");
}

#[tokio::test]
async fn a_command_with_no_server_tells_of_its_failure_before_it_ends() {
    let (install, receiver) = (Install::new().await, Receiver::start().await);
    type_into(&install, "channel add slack", &format!("{}{HOOK}", receiver.origin)).await;
    install.model.play([refuse(400, "no")]);
    install.cli(&["run", "Count the stock"]).await.exited(1);
    assert_eq!(receiver.count(), 1);
    assert_has(receiver.post(1).await.body["text"].text(), "Home · Failed: Count the stock");
}

#[tokio::test]
async fn a_review_is_sent_unless_it_is_decided_first() {
    let (install, receiver, _) = with_slack().await;
    install.named("Blog").await;
    let steps =
        json!([{"name": "Write", "placements": [{"agent": "writer"}]}, {"name": "Check", "review": {}}]);
    install.post("/agents", json!({"name": "Writer"})).await;
    install.put("/projects/blog/process", json!({"type": "workflow", "steps": steps})).await;
    install.model.respond(|_| say("A draft"));
    let start = async |text: &str| {
        let id = install.post("/projects/blog/tasks", json!({"text": text})).await["id"].text().to_owned();
        assert_eq!(install.get(&format!("/tasks/{id}?wait=300")).await["status"], "waiting");
        id
    };
    let first = start("On bees").await;
    let text = receiver.post(1).await.body["text"].text().to_owned();
    assert!(
        text.starts_with("Blog · Review: On bees") && text.contains(&format!("/tasks/{first}|")),
        "{text}"
    );
    install.owes(0).await;

    install.sql("UPDATE channels SET rest_until = 9000000000000").await;
    start("On wasps").await;
    install.owes(1).await;
    let listed = install.cli(&["inbox"]).await.exited(0).out;
    let hint = listed.lines().rfind(|line| line.starts_with("To decide: ")).unwrap();
    let words: Vec<_> = hint.split(' ').skip(3).map(|word| word.split('|').next().unwrap()).collect();
    install.cli(&words).await.exited(0);
    install.owes(0).await;
    assert_eq!((receiver.count(), install.notices().await.len()), (1, 1));
}

#[tokio::test]
async fn a_routine_that_keeps_failing_is_one_notice_and_one_message() {
    let (install, receiver, _) = with_slack().await;
    install.named("Shop").await;
    let routine =
        install.json(&["routine", "add", "Stock", "Count", "--cron", "@yearly", "-p", "shop"]).await;
    install.model.respond(|_| refuse(400, "no"));
    let mut changes = Events::open(install.request(Method::GET, "/events")).await;
    for _ in 0..3 {
        install.cli(&["routine", "run", routine["id"].text()]).await;
        changes.until("ended").await;
        install.owes(0).await;
    }
    let [notice] = install.notices().await.try_into().unwrap();
    assert_eq!((&notice["count"], receiver.count()), (&json!(3), 1));
    assert_has(notice["title"].text(), "Failed: Stock");
}
