use serde_json::{Value, json};

use super::{SNAPSHOTS, at, open, publishing};
use crate::harness::{Answer, Install, Json, Method, Signal, assert_has, assert_lacks};

const IN: &str = "?workspace=team.studio";

async fn upload(install: &Install, project: &str, bytes: usize) {
    let request = install.request(Method::PUT, &format!("/projects/{project}/files/index.html"));
    Answer::to(request.body(vec![b'x'; bytes])).await.ok();
}

#[tokio::test]
async fn a_link_is_its_makers_and_ends_with_their_part() {
    let mut install = publishing().await;
    let ann = install.person("ann", "Default", "member").await;
    let bob = install.person("bob", "Default", "member").await;
    let owner = install.act_as(&ann.token);
    install.post("/workspaces", json!({"name": "Studio", "shared": true})).await;
    install.put(&format!("/workspaces/team.studio/members/{}", bob.id), Value::Null).await;
    let made = install.post(&format!("/projects{IN}"), json!({"name": "Hidden", "people": [ann.id]})).await;
    let project = made["id"].text();
    upload(&install, project, 5).await;
    let (publishing, people) =
        (format!("/projects/{project}/publish"), format!("/projects/{project}/people"));
    let anns = install.post(&publishing, json!({})).await;
    let waiting = install.post(&format!("{SNAPSHOTS}{IN}"), json!({"project": project})).await;

    install.act_as(&bob.token);
    assert_eq!(install.get(&format!("/publications{IN}")).await["items"], json!([]));
    install.attempt(Method::DELETE, &at(&anns), Value::Null).await.refused(404, "not-found");
    install.act_as(&ann.token);
    install.put(&people, json!({"people": null})).await;
    install.act_as(&bob.token);
    let sending = format!("{SNAPSHOTS}/{}/send{IN}", waiting["id"].text());
    install.attempt(Method::POST, &sending, json!({})).await.refused(404, "not-found");
    install.attempt(Method::PATCH, &at(&anns), json!({"expiresAt": null})).await.refused(403, "forbidden");
    let bobs = install.post(&publishing, json!({})).await;
    assert_eq!(install.get(&format!("/publications{IN}")).await.each("userId"), [&bob.id, &ann.id]);

    install.act_as(&ann.token);
    install.put(&people, json!({"people": [ann.id]})).await;
    open(&install, &bobs, "").await.refused(404, "not-found");
    assert_eq!(open(&install, &anns, "").await.status, 200);
    install.act_as(&owner);
    install.cli(&["user", "remove", "ann@example.com", "--yes"]).await.exited(0);
    open(&install, &anns, "").await.refused(404, "not-found");

    let log = install.get("/orgs/default/audit?q=publish.sent").await;
    assert_eq!(
        log.each("detail"),
        ["Project \"Hidden\"", "A private project"]
            .map(|it| format!("{it}: Published the site at a link (5 bytes)"))
    );
}

#[tokio::test]
async fn each_has_their_own_connection_and_a_tenant_none_on_this_machine() {
    let mut install = publishing().await;
    let connection = |url: &str| json!({"baseUrl": url, "apiKey": "site-key"});
    let own = install.model.url();
    install.put("/publish/config", connection(&own)).await;
    let mia = install.person("mia", "Default", "admin").await;
    install.act_as(&mia.token);
    assert_eq!(install.get("/publish/config").await, json!({"baseUrl": null}));
    let plain = install.attempt(Method::PUT, "/publish/config", connection(&own)).await;
    assert_has(&plain.refused(422, "invalid"), "https://");

    install.put("/publish/config", connection(&own.replace("http:", "https:"))).await;
    install.post("/projects", json!({"name": "Site"})).await;
    upload(&install, "site", 5).await;
    let refusal = install.attempt(Method::POST, "/projects/site/publish", json!({})).await;
    assert_lacks(&refusal.refused(422, "not-published"), "request failed");
}

#[tokio::test]
async fn versions_count_against_storage() {
    let mut install = publishing().await;
    install.set("WORKSTEAD_LIMITS__MEMBER_STORAGE_MB", "8");
    install.restart(Signal::TERM).await;
    let mia = install.person("mia", "Default", "member").await;
    install.act_as(&mia.token);
    install.post("/projects", json!({"name": "Site"})).await;
    upload(&install, "site", 3 << 20).await;
    let publish = async || install.attempt(Method::POST, "/projects/site/publish", json!({})).await;
    let link = publish().await.ok();
    publish().await.refused(409, "over-quota");
    install.delete(&at(&link)).await;
    publish().await.ok();
}
