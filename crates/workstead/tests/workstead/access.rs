//! Who the server lets in.

use serde_json::Value;

use crate::harness::{Answer, Install, Json, Method, assert_has};

#[tokio::test]
async fn every_route_refuses_a_stranger() {
    let install = Install::serving().await;
    let open =
        ["/sign-in", "/sign-in/password", "/sign-in/provider", "/sign-in/provider/return", "/hooks/{hook}"];
    for (method, path) in install.routes().await.into_iter().filter(|(_, path)| !open.contains(&&**path)) {
        let path = path.replace(['{', '}'], "");
        for request in [
            install.anonymous(method.clone(), &path),
            install.anonymous(method.clone(), &path).bearer_auth("wst_wrong"),
            install.visit(method, &format!("/api{path}?token={}", install.token)),
        ] {
            // These two read their body before they look at the code.
            let body = match path.as_str() {
                "/sign-in/invitation" => r#"{"name": "A", "password": "long enough, surely"}"#,
                "/sign-in/reset" => r#"{"password": "long enough, surely"}"#,
                _ => "",
            };
            Answer::to(request.body(body)).await.refused(401, "unauthenticated");
        }
    }
    assert_eq!(Answer::to(install.visit(Method::GET, "/healthz")).await.status, 200);
}

#[tokio::test]
async fn a_foreign_host_or_origin_is_refused_even_with_a_token() {
    let install = Install::serving().await;
    let with = async |name: &str, value: &str| {
        Answer::to(install.request(Method::GET, "/me").header(name, value)).await
    };
    for host in ["other.invalid", "localhost.other.invalid", "127.0.0.1.other.invalid"] {
        with("host", host).await.refused(421, "foreign-host");
    }
    for origin in ["https://other.invalid", "null", "http://127.0.0.1:1"] {
        with("origin", origin).await.refused(403, "foreign-origin");
    }
    with("host", "localhost:7340").await.ok();
    with("origin", &install.origin).await.ok();

    let page = || install.visit(Method::GET, "/");
    Answer::to(page().header("host", "other.invalid")).await.refused(421, "foreign-host");
    let headers = Answer::to(page()).await.headers;
    assert_has(headers["content-security-policy"].to_str().unwrap(), "frame-ancestors 'none'");
}

#[tokio::test]
async fn a_sign_in_link_works_once_and_for_nothing_else() {
    let install = Install::serving().await;
    let link = install.json(&["open"]).await;
    let (_, code) = link["url"].text().split_once('#').unwrap();
    let call = |method, path, token| Answer::to(install.anonymous(method, path).bearer_auth(token));
    call(Method::GET, "/me", code).await.refused(401, "unauthenticated");
    call(Method::POST, "/sessions", &install.token).await.refused(401, "unauthenticated");

    let mut tries = futures::future::join_all((0..6).map(|_| call(Method::POST, "/sessions", code))).await;
    tries.sort_by_key(|answer| answer.status);
    for late in &tries[1..] {
        assert_has(&late.refused(401, "unauthenticated"), "workstead open");
    }
    let session = tries[0].ok();
    call(Method::GET, "/me", session["token"].text()).await.ok();
}

#[tokio::test]
async fn signing_out_ends_that_session_alone() {
    let mut install = Install::new().await;
    let made = install.json(&["token", "create"]).await;
    install.start().await;
    let me = install.get("/me").await;
    install.delete("/sessions/current").await;
    install.attempt(Method::GET, "/me", Value::Null).await.refused(401, "unauthenticated");
    install.token = made["token"].text().into();
    assert_eq!(install.get("/me").await, me);
}
