//! Whatever is sent, a refusal is a problem document and never the server's fault.

use serde_json::{Value, json};

use crate::harness::{Answer, Install, Json, Method, assert_has};

const MB: usize = 1 << 20;

#[tokio::test]
async fn no_route_fails_on_a_malformed_id_or_body() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    let routes = install.routes().await;
    // Signing out would end the session, and a stream never ends.
    for (method, route) in
        routes.iter().filter(|(_, path)| path != "/sessions/current" && !path.ends_with("/events"))
    {
        let ids = ["nonsense", "%00", "%ff", "..%2F..", "00000000-0000-0000-0000-000000000000", &chat];
        // The chat must outlast the routes that would delete it.
        for id in ids.into_iter().filter(|id| method != Method::DELETE || *id != chat) {
            let parts: Vec<_> =
                route.split('/').map(|part| if part.starts_with('{') { id } else { part }).collect();
            for body in [&b"{"[..], b"\xff", br#"{"name": 1, "text": [], "title": {}, "model": 2}"#] {
                let answer = Answer::to(install.request(method.clone(), &parts.join("/")).body(body)).await;
                assert!(answer.status < 500, "{method} {answer:#?}");
                if answer.status >= 400 {
                    assert_ne!(answer.problem()["detail"].text(), "");
                }
            }
            if !route.contains('{') {
                break;
            }
        }
    }
}

#[tokio::test]
async fn a_wrong_field_or_query_is_named_and_extremes_are_clamped() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    let run = install.ask(&chat, "Go").await;
    let messages = format!("/chats/{chat}/messages");
    for (method, path, body, status, cause) in [
        (Method::POST, "/projects", json!({"nmae": "x"}), 422, "nmae"),
        (Method::POST, &messages, json!({"text": 1}), 422, "text"),
        (Method::POST, &messages, json!({"text": " \n"}), 422, "empty"),
        (Method::POST, &messages, json!({"text": "x", "replaces": i64::MIN}), 422, "replaces"),
        (Method::POST, &format!("/chats/{chat}/attachments?name=../x"), json!("x"), 422, "slashes"),
        (Method::GET, "/chats?limit=-1", Value::Null, 400, "limit"),
        (Method::GET, "/chats?projectId=x", Value::Null, 400, "projectId"),
        (Method::GET, "/projects?after=x", Value::Null, 422, "after"),
        (Method::GET, &format!("/chats/{chat}/events?after=x"), Value::Null, 400, "after"),
    ] {
        assert_has(&install.attempt(method, path, body).await.refused(status, "invalid"), cause);
    }
    install.attempt(Method::GET, "/absent", Value::Null).await.refused(404, "not-found");
    install.attempt(Method::PUT, "/chats", Value::Null).await.refused(405, "wrong-method");

    install.get(&format!("/runs/{}?wait={}", run["id"].text(), u64::MAX)).await;
    install.get(&format!("/chats/{chat}/log?before={}&limit={}", i64::MIN, u32::MAX)).await;
    assert_eq!(install.get("/chats?limit=0").await.each("id"), [&chat]);
}

#[tokio::test]
async fn any_text_is_kept_as_it_was_written() {
    let install = Install::serving().await;
    let (chat, text) = (install.chat().await, "a\0b '); -- \u{202e}🚀 \\u0000\r\nend");
    install.model.play([workstead_scripted::say(text)]);
    assert_eq!(install.ask(&chat, text).await["text"], text);
    assert_eq!(install.dialogue(), [format!("user: {text}")]);
}

#[tokio::test]
async fn size_limits_hold_to_the_byte_and_are_stated() {
    let install = Install::serving().await;
    let upload = format!("/chats/{}/attachments?name=big", install.chat().await);
    for (path, limit, stated) in [("/chats", 2 * MB, "2 MB"), (&upload, 25 * MB, "25 MB")] {
        let send = |size: usize| {
            Answer::to(install.request(Method::POST, path).body(format!("{{}}{}", " ".repeat(size - 2))))
        };
        assert_has(&send(limit + 1).await.refused(413, "too-large"), stated);
        send(limit).await.ok();
    }
}

#[tokio::test]
async fn each_stated_limit_is_taken_and_one_more_is_refused_by_its_number() {
    type Body = fn(usize) -> Value;
    fn text(chars: usize) -> String {
        "é".repeat(chars)
    }
    fn many(count: usize, one: fn(String) -> Value) -> Vec<Value> {
        (0..count).map(|number| one(format!("n{number}"))).collect()
    }
    let install = Install::serving().await;
    install.post("/projects", json!({"name": "Site"})).await;
    install.post("/agents", json!({"name": "Pi"})).await;
    let steps = json!([{"name": "Work", "placements": [{"agent": "pi"}]}]);
    install.put("/projects/site/process", json!({"type": "workflow", "steps": steps})).await;
    let limits: [(&str, usize, Body); 12] = [
        ("PATCH /agents/pi", 60, |n| json!({"actions": [{"label": text(n), "prompt": "Go"}]})),
        ("PATCH /agents/pi", 20_000, |n| json!({"actions": [{"label": "Go", "prompt": text(n)}]})),
        ("PATCH /agents/pi", 100, |n| json!({"writeLimit": {"on": true, "paths": many(n, Value::from)}})),
        ("PUT /agents/pi/playbook", 30, |n| json!({"stages": many(n, |it| json!({"title": it}))})),
        ("PUT /agents/pi/playbook", 100, |n| json!({"stages": [{"title": text(n)}]})),
        ("PUT /agents/pi/playbook", 4000, |n| json!({"stages": [{"title": "Plan", "how": text(n)}]})),
        ("PUT /statuses", 20, |n| json!({"items": many(n, |it| json!({"id": it, "name": it}))})),
        ("PUT /projects/site/proposal-settings", 3600, |n| json!({"checkSeconds": n})),
        ("POST /projects/site/memory", 4000, |n| json!({"text": text(n)})),
        ("POST /folders/site/stat", 1000, |n| json!({"paths": many(n, Value::from)})),
        (
            "POST /folders/site/routines",
            20_000,
            |n| json!({"name": "A", "prompt": text(n), "timing": "0 0 29 2 *"}),
        ),
        ("POST /projects/site/tasks", 100_000, |n| json!({"text": text(n)})),
    ];
    for (route, limit, body) in limits {
        let (method, path) = route.split_once(' ').unwrap();
        let send = |count| install.attempt(method.parse().unwrap(), path, body(count));
        assert_has(&send(limit + 1).await.refused(422, "invalid"), &format!(" {limit} "));
        send(limit).await.ok();
    }
}

#[tokio::test]
async fn endless_nesting_is_refused_by_every_reader() {
    let install = Install::serving().await;
    install.post("/projects", json!({"name": "Site"})).await;
    let (json, yaml) = ("[".repeat(40_000) + &"]".repeat(40_000), "- ".repeat(40_000));
    for (method, path, body, cause) in [
        (Method::POST, "/imports", format!(r#"[{{"chat_messages": {json}}}]"#), "recursion limit"),
        (Method::POST, "/connectors", json!({"config": json}).to_string(), "recursion limit"),
        (
            Method::POST,
            "/skills",
            format!("---\nname: a\ndescription: b\nmetadata:\n{yaml}\n---\n"),
            "not valid YAML",
        ),
        (
            Method::PUT,
            "/projects/site/process/file",
            format!("type: cycle\nsteps:\n{yaml}"),
            "not a process file",
        ),
    ] {
        let answer = Answer::to(install.request(method, path).body(body)).await;
        assert_eq!(answer.status, 422, "{answer:#?}");
        assert_has(answer.problem()["detail"].text(), cause);
    }
}
