use serde_json::{Value, json};

use super::{everything, odd, odd_tool, tool};
use crate::harness::{Answer, Install, Json, Method, Process, Signal, assert_has, assert_lacks, free_port};

const KEY: &str = "key-0123456789";

/// The ill-behaved server, behind OAuth.
struct Service {
    origin: String,
    http: reqwest::Client,
    _process: Process,
}

impl Service {
    async fn start(install: &Install) -> Self {
        let mut process = Process::start(install.program("node").arg(odd()).arg("http"), &install.root);
        let origin = process.prints("\n").await.trim().into();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { origin, http, _process: process }
    }

    fn url(&self) -> String {
        format!("{}/mcp", self.origin)
    }

    /// Does what a browser would, up to the address that it is sent back to.
    async fn consent(&self, install: &Install) -> Value {
        let page = install.post("/connectors/odd/sign-in", Value::Null).await;
        let answer = Answer::to(self.http.get(format!("{}&stay", page["url"].text()))).await;
        json!({"url": serde_json::from_str::<Value>(&answer.body).unwrap()["back"]})
    }

    async fn expire(&self, query: &str) {
        Answer::to(self.http.post(format!("{}/expire{query}", self.origin))).await.ok();
    }
}

#[tokio::test]
async fn the_makers_server_works_over_http_also_after_it_has_forgotten_the_session() {
    let install = Install::serving().await;
    let port = free_port().to_string();
    let start = async || {
        let mut node = install.program("node");
        let server =
            Process::start(node.arg(everything()).arg("streamableHttp").env("PORT", &port), &install.root);
        server.complains("listening").await;
        server
    };
    let server = start().await;
    install
        .post("/connectors", json!({"config": format!("http://127.0.0.1:{port}/mcp"), "name": "all"}))
        .await;
    assert_eq!(install.test_connector("all").await["state"], "connected");
    let (_, chat) = install.choosing("all").await;
    let echo = || tool("all", "echo", json!({"message": "Grüß 世界"}));
    assert_eq!(install.results(&chat, [echo()]).await, ["Echo: Grüß 世界"]);

    server.end(Signal::KILL).await;
    let _server = start().await;
    assert_eq!(install.results(&chat, [echo(), echo()]).await[1], "Echo: Grüß 世界");
}

#[tokio::test]
async fn a_key_in_a_header_is_sealed_and_masked_and_follows_no_redirect_to_another_origin() {
    let install = Install::serving().await;
    let service = Service::start(&install).await;
    let entry =
        |url: &str, key: &str| json!({"url": url, "headers": {"Authorization": format!("Bearer {key}")}});
    install.add_connector("odd", entry(&service.url(), "wrong-key")).await;
    assert_has(install.test_connector("odd").await["error"].text(), "refused the key");

    install.patch("/connectors/odd", json!({"secrets": {"AUTHORIZATION": KEY}})).await;
    assert_lacks(&install.test_connector("odd").await.to_string(), KEY);
    let (_, chat) = install.choosing("odd").await;
    assert_eq!(install.results(&chat, [odd_tool("whoami")]).await, ["You are [masked]"]);

    install.add_connector("near", entry(&format!("{}/moved?to=/mcp", service.origin), KEY)).await;
    assert_eq!(install.test_connector("near").await["state"], "connected");
    let (elsewhere, before) = (install.model.url(), install.model.requests().len());
    install
        .add_connector(
            "far",
            entry(&format!("{}/moved?to={elsewhere}/v1/chat/completions", service.origin), KEY),
        )
        .await;
    assert_eq!(install.test_connector("far").await["state"], "failed");
    assert_eq!(install.model.requests().len(), before);
}

#[tokio::test]
async fn a_sign_in_lasts_is_renewed_and_is_widened_only_by_a_person() {
    let mut install = Install::serving().await;
    let service = Service::start(&install).await;
    install.add_connector("odd", json!({"url": service.url()})).await;
    assert_eq!(install.test_connector("odd").await["state"], "needs-sign-in");

    let back = service.consent(&install).await;
    let stranger = install.person("stranger", "Default", "admin").await;
    let owner = install.act_as(&stranger.token);
    install.attempt(Method::POST, "/connector-sign-ins", back.clone()).await.refused(422, "sign-in-over");
    install.act_as(&owner);
    assert_eq!(install.post("/connector-sign-ins", back.clone()).await["state"], "connected");
    install.attempt(Method::POST, "/connector-sign-ins", back).await.refused(422, "sign-in-over");
    assert_lacks(&install.sql("SELECT sealed_sign_in FROM connectors").await, "access-");

    let (_, chat) = install.choosing("odd").await;
    // Each refresh token works once, so the second round shows that the new one was stored.
    for _ in 0..2 {
        install.restart(Signal::TERM).await;
        service.expire("").await;
        assert_eq!(install.results(&chat, [odd_tool("whoami")]).await, ["You are [masked]"]);
    }

    let [refused, allowed] = install.results(&chat, [odd_tool("data"), odd_tool("whoami")]).await;
    assert_has(&refused, "a person must sign in");
    assert_eq!(allowed, "You are [masked]");
    assert_eq!(install.get("/connectors/odd").await["state"], "needs-sign-in");
    assert_eq!(install.notices().await[0]["title"], "Sign in to odd");
    let page = install.post("/connectors/odd/sign-in", Value::Null).await;
    assert_has(page["url"].text(), "scope=read+write");
    install.post("/connector-sign-ins", service.consent(&install).await).await;
    assert!(install.notices().await.is_empty());
    assert_has(&install.results(&chat, [odd_tool("data")]).await[0], "Found one.");

    service.expire("?all").await;
    assert_has(&install.results(&chat, [odd_tool("whoami")]).await[0], "a person must sign in");
    let moved = install.patch("/connectors/odd", json!({"config": format!("{}?v=2", service.url())})).await;
    assert_eq!(moved["signedIn"], false);
}

#[tokio::test]
async fn a_tenants_connector_reaches_nothing_on_the_servers_network() {
    let mut install = Install::serving().await;
    let member = install.person("member", "Default", "member").await;
    install.act_as(&member.token);
    let url = format!("{}/v1/chat/completions", install.model.url());
    for (name, url) in [("address", url.clone()), ("name", url.replace("127.0.0.1", "localhost"))] {
        install.add_connector(name, json!({"url": url})).await;
        assert_has(install.test_connector(name).await["error"].text(), "only the install's owner");
        let sign_in =
            install.attempt(Method::POST, &format!("/connectors/{name}/sign-in"), Value::Null).await;
        sign_in.refused(422, "sign-in-failed");
    }
    let script = format!("curl -sS --noproxy '' -d x {url} >&2; echo $0 >&2; exit 1");
    install.add_connector("program", json!({"command": "sh", "args": ["-c", script, "."]})).await;
    install.patch("/connectors/program", json!({"hosts": ["127.0.0.1"]})).await;
    let said = install.test_connector("program").await["error"].take();
    assert_has(said.text(), "/work");
    assert_lacks(said.text(), install.root.to_str().unwrap());
    assert!(install.model.requests().is_empty());

    let folders = json!({"folders": [{"path": install.folder("elsewhere"), "writable": false}]});
    install.attempt(Method::PATCH, "/connectors/program", folders).await.refused(403, "forbidden");
}
