//! Each organization's drive, its history, and the core layer under it.

use serde_json::{Value, json};
use workstead_scripted::{Reply, call};

use crate::harness::{Answer, Install, Json, Method, assert_has, write};

const README: &str = "system/README.md";

impl Install {
    /// The start of the routes of the caller's organization.
    async fn own_org(&self) -> String {
        format!("/orgs/{}", self.get("/me").await["orgId"].text())
    }

    async fn put_bytes(&self, path: &str, bytes: &str) -> Answer {
        Answer::to(self.request(Method::PUT, path).body(bytes.to_owned())).await
    }

    async fn on_drive(&self, path: &str) -> Option<String> {
        let path = format!("{}/drive/{path}", self.own_org().await);
        let response = self.request(Method::GET, &path).send().await.unwrap();
        assert!([200, 404].contains(&response.status().as_u16()), "{response:?}");
        response.error_for_status().ok()?.text().await.ok()
    }

    async fn drive_chat(&self) -> String {
        let agent = self.post("/agents", json!({"name": "Pi", "home": "drive"})).await;
        self.chat_with(json!({"agent": agent["id"]})).await
    }

    /// The route of a run that makes these calls.
    async fn drive_run<const N: usize>(&self, chat: &str, calls: [Reply; N]) -> String {
        self.model.play(calls);
        format!("/runs/{}", self.ask(chat, "Work").await["id"].text())
    }
}

fn each<const N: usize>(items: &Value, keys: [&str; N]) -> Vec<String> {
    items.list().iter().map(|item| keys.map(|key| item[key].to_string().replace('"', "")).join(" ")).collect()
}

#[tokio::test]
async fn bootstrap_writes_each_absent_file_once_and_only_for_admins() {
    let mut install = Install::serving().await;
    let (admin, member) =
        (install.person("al", "Acme", "admin").await, install.person("mo", "Acme", "member").await);
    let org = format!("/orgs/{}", admin.org);
    let route = format!("{org}/bootstrap");
    install.attempt(Method::POST, &route, Value::Null).await.refused(403, "forbidden");
    install.act_as(&member.token);
    install.attempt(Method::POST, &route, Value::Null).await.refused(403, "forbidden");
    install.upload(&format!("{org}/drive/SOUL.md"), "Ours.").await;

    install.act_as(&admin.token);
    let answers = futures::future::join_all([(); 6].map(|()| install.post(&route, Value::Null))).await;
    let mut created: Vec<_> =
        answers.iter().flat_map(|answer| answer["created"].list()).map(Json::text).collect();
    created.sort_unstable();
    assert_eq!(created, ["/BOOTSTRAP.md", "/IDENTITY.md", "/MEMORY.md"]);
    assert_eq!(install.on_drive("SOUL.md").await.unwrap(), "Ours.");
}

#[tokio::test]
async fn a_file_keeps_its_history_and_no_other_organization_sees_it() {
    let mut install = Install::serving().await;
    let org = install.own_org().await;
    let ours = org.replace("orgs", "folders");
    for text in ["one\n", "two\n", "two\n"] {
        install.upload(&format!("{org}/drive/docs/plan.md"), text).await;
    }
    install.delete(&format!("{org}/drive/docs/plan.md")).await;
    assert_eq!(
        each(&install.get(&format!("{ours}/deleted-files")).await["items"], ["path"]),
        ["/docs/plan.md"]
    );

    let route = format!("{ours}/versions?path=docs/plan.md&limit=2");
    let newest = install.get(&route).await;
    assert_eq!(each(&newest["items"], ["change", "cause"]), ["deleted person", "written person"]);
    let oldest = install.get(&format!("{route}&after={}", newest["next"].text())).await;
    let [deletion, second, first] = [&newest["items"][0], &newest["items"][1], &oldest["items"][0]]
        .map(|it| format!("versions/{}", it["id"]));
    assert_has(install.get(&format!("{ours}/{second}/difference")).await["diff"].text(), "-one\n+two");
    assert_eq!(install.download(&format!("{ours}/{deletion}")).await, "two\n");
    install.post(&format!("{ours}/{first}/restore"), Value::Null).await;
    assert_eq!(install.on_drive("docs/plan.md").await.unwrap(), "one\n");
    assert_eq!(install.get(&format!("{ours}/deleted-files")).await["items"], json!([]));

    let outsider = install.person("out", "Other", "owner").await;
    install.act_as(&outsider.token);
    assert_eq!(install.on_drive("docs/plan.md").await, None);
    for route in [format!("/folders/{}/{first}", outsider.org), format!("{ours}/entries")] {
        install.attempt(Method::GET, &route, Value::Null).await.refused(404, "not-found");
    }
}

#[tokio::test]
async fn the_folder_routes_and_the_trash_work_on_the_drive() {
    let install = Install::serving().await;
    let org = install.own_org().await;
    let folder = org.replace("orgs", "folders");
    install.post(&format!("{folder}/entries"), json!({"path": "a/empty", "isFolder": true})).await;
    let document = format!("{folder}/documents/a/note.md");
    let saved = install.put(&document, json!({"text": "Mine", "version": "absent"})).await;
    install.upload(&format!("{org}/drive/a/note.md"), "Theirs").await;
    let late = json!({"text": "Late", "version": saved["version"]});
    install.attempt(Method::PUT, &document, late).await.refused(409, "stale");
    install.post(&format!("{folder}/move"), json!({"from": "a", "to": "b"})).await;

    let trashed = install.attempt(Method::DELETE, &format!("{org}/drive/b"), Value::Null).await.ok();
    assert_eq!(trashed["name"], "b/ in Drive");
    assert_eq!(
        each(&install.get(&format!("{folder}/entries")).await["items"], ["name"]),
        ["skills", "system"]
    );
    install.restore(&trashed).await;
    assert_eq!(install.get(&format!("{folder}/entries?path=b")).await["items"].list().len(), 2);
    assert_eq!(install.on_drive("b/note.md").await.unwrap(), "Theirs");
    assert_eq!(install.get(&format!("{folder}/location")).await["path"], Value::Null);
}

#[tokio::test]
async fn the_installs_owner_alone_decides_on_edits_to_the_core_layer() {
    let mut install = Install::serving().await;
    let (ours, admin) = (install.own_org().await, install.person("al", "Acme", "owner").await);
    let shipped = install.on_drive(README).await.unwrap();
    install.put_bytes(&format!("{ours}/drive/{README}"), "Second\n").await.refused(409, "proposed");

    let (owner, theirs) = (install.act_as(&admin.token), format!("/orgs/{}", admin.org));
    let detail =
        install.put_bytes(&format!("{theirs}/drive/{README}"), "First\n").await.refused(409, "proposed");
    assert_has(&detail, "saved for review");
    assert_eq!(install.on_drive(README).await.unwrap(), shipped);
    let own = install.get(&format!("{theirs}/proposed-edits")).await;
    assert_eq!(each(&own["items"], ["path", "orgName"]), ["/system/README.md Acme"]);
    let decision = |org: &str, edit: &Value| format!("{org}/proposed-edits/{}/decision", edit["id"].text());
    let accept = json!({"decision": "accept"});
    install
        .attempt(Method::POST, &decision(&theirs, &own["items"][0]), accept.clone())
        .await
        .refused(403, "forbidden");
    install.put_bytes("/core/skills/a/SKILL.md", "Mine").await.refused(403, "forbidden");

    install.act_as(&owner);
    let all = install.get(&format!("{ours}/proposed-edits")).await;
    assert_has(all["items"][0]["diff"].text(), "+First");
    let (audited, [first, second]) =
        (install.rows("audit").await, [0, 1].map(|at| decision(&ours, &all["items"][at])));
    install.post(&first, accept.clone()).await;
    install.attempt(Method::POST, &first, accept.clone()).await.refused(404, "not-found");
    install.attempt(Method::POST, &second, accept).await.refused(409, "stale");
    assert_eq!(each(&install.get(&format!("{ours}/proposed-edits")).await["items"], ["isStale"]), ["true"]);
    install.post(&second, json!({"decision": "reject"})).await;
    assert_eq!(install.rows("audit").await, audited + 2);

    install.put_bytes("/core/skills/a/SKILL.md", "For all").await.ok();
    install.put_bytes("/core/SOUL.md", "No").await.refused(422, "bad-file");
    let changes = each(&install.get("/core").await["items"], ["change", "path"]);
    assert_eq!(changes, ["added /skills/a/SKILL.md", "modified /system/README.md"]);
    install.act_as(&admin.token);
    assert_eq!(install.on_drive(README).await.unwrap(), "First\n");
    assert_eq!(install.on_drive("skills/a/SKILL.md").await.unwrap(), "For all");
    install.act_as(&owner);
    install.delete(&format!("/core/{README}")).await;
    assert_eq!(install.on_drive(README).await.unwrap(), shipped);
}

#[tokio::test]
async fn a_run_on_the_drive_is_shown_undone_and_redone() {
    let install = Install::serving().await;
    let (org, chat) = (install.own_org().await, install.drive_chat().await);
    for (path, text) in [("list", "a\nb\nc\nd\ne\n"), ("old/in/file", "Old"), ("turned", "A file")] {
        install.upload(&format!("{org}/drive/{path}"), text).await;
    }
    let calls = [
        call("edit", json!({"path": "/list", "old_string": "a", "new_string": "A"})),
        call("delete", json!({"path": "/old", "recursive": true})),
        call("delete", json!({"path": "/turned"})),
        write("/turned/inner", "In a folder"),
        write("/new/made", "Made"),
        write(README, "Proposed"),
    ];
    let run = install.drive_run(&chat, calls).await;
    let results = install.logged(&chat, "result").await;
    assert_eq!((&results[0]["changed"], &results[5]["changed"]), (&json!(1), &Value::Null));
    let changes = install.get(&format!("{run}/changes")).await;
    let expected =
        ["modified list", "added new/made", "deleted old/in/file", "modified turned", "added turned/inner"];
    assert_eq!(each(&changes["files"], ["change", "path"]), expected);

    install.upload(&format!("{org}/drive/list"), "A\nb\nc\nd\nE\n").await;
    install.upload(&format!("{org}/drive/new/beside"), "A person's").await;
    install.post(&format!("{run}/undo"), json!({})).await;
    assert_eq!(install.get(&format!("{run}/changes")).await["undone"], true);
    for (path, text) in [
        ("list", "a\nb\nc\nd\nE\n"),
        ("old/in/file", "Old"),
        ("turned", "A file"),
        ("new/beside", "A person's"),
    ] {
        assert_eq!(install.on_drive(path).await.unwrap(), text);
    }
    assert_eq!(install.on_drive("new/made").await, None);

    install.post(&format!("{run}/redo"), json!({})).await;
    assert_eq!(install.on_drive("turned/inner").await.unwrap(), "In a folder");
    assert_eq!(install.on_drive("old").await, None);
    let history = install.get(&format!("{}/versions?path=/list", org.replace("orgs", "folders"))).await;
    assert_eq!(each(&history["items"], ["cause"]), ["redo", "undo", "person", "agent", "person"]);
}

#[tokio::test]
async fn a_clash_on_the_drive_stops_an_undo_unless_it_is_skipped() {
    let install = Install::serving().await;
    let (org, chat) = (install.own_org().await, install.drive_chat().await);
    let run = install.drive_run(&chat, [write("a", "Agent's"), write("b", "Agent's")]).await;
    install.upload(&format!("{org}/drive/a"), "Person's").await;
    assert_eq!(
        each(&install.get(&format!("{run}/changes")).await["files"], ["path", "clash"]),
        ["a true", "b false"]
    );

    install.attempt(Method::POST, &format!("{run}/undo"), json!({})).await.refused(409, "clash");
    assert!(install.on_drive("b").await.is_some());
    install.post(&format!("{run}/undo"), json!({"skipClashes": true})).await;
    assert_eq!(
        (install.on_drive("a").await.as_deref(), install.on_drive("b").await),
        (Some("Person's"), None)
    );
}
