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
