//! Skills: their versions, who has them, and the trash.

mod chats;
mod git;
mod sources;

use std::{fs, time::UNIX_EPOCH};

use serde_json::{Value, json};
use workstead_scripted::{Reply, call};

use crate::harness::{Answer, Install, Json, Method, assert_has, assert_lacks, bash};

fn manifest(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}.\n---\n{body}\n")
}

fn open(name: &str) -> Reply {
    call("skill", json!({"name": name}))
}

impl Install {
    async fn bring(&self, query: &str, bytes: impl Into<Vec<u8>>) -> Answer {
        Answer::to(self.request(Method::POST, &format!("/skills?{query}")).body(bytes.into())).await
    }

    /// A skill that is a `SKILL.md` alone.
    async fn teach(&self, name: &str, body: &str, query: &str) -> Value {
        self.bring(query, manifest(name, body)).await.ok()["added"][0].clone()
    }

    async fn skill_text(&self, skill: &str, path: &str) -> String {
        self.get(&format!("/skills/{skill}/documents/{path}")).await["text"].text().into()
    }
}

#[tokio::test]
async fn versions_never_change_and_any_two_can_be_compared() {
    let install = Install::serving().await;
    let folder =
        install.laid_out("report", &[("SKILL.md", &manifest("report", "One")), ("run.sh", "#!/bin/sh\n")]);
    let add = async || install.json(&["skill", "add", folder.to_str().unwrap()]).await["version"].clone();
    assert_eq!([add().await, add().await], [1, 1]);
    install.laid_out("report", &[("SKILL.md", &manifest("report", "Two")), ("notes.md", "Notes\n")]);
    assert_eq!(add().await, 2);
    install.save("/skills/report/documents/SKILL.md", &manifest("report", "Three")).await;

    assert_eq!(install.skill_text("report", "SKILL.md?version=1").await, manifest("report", "One"));
    let diff = install.get("/skills/report/diff?from=1&to=3").await;
    assert_eq!(
        (diff.each("path"), diff.each("change")),
        (vec!["SKILL.md", "notes.md"], vec!["modified", "added"])
    );
    assert_has(diff.each("diff")[0], "-One\n+Three");
    assert_has(&install.cli(&["skill", "diff", "report"]).await.exited(0).out, "-Two\n+Three");
    assert_eq!(
        install.get("/skills/report/versions").await.each("source"),
        ["Edited SKILL.md", "Uploaded", "Uploaded"]
    );
    install.attempt(Method::GET, "/skills/report/diff?to=4", Value::Null).await.refused(404, "not-found");

    let zip = install.root.join("old.zip");
    install.json(&["skill", "download", "report", "1", "-o", zip.to_str().unwrap()]).await;
    assert_eq!(install.json(&["skill", "update", zip.to_str().unwrap()]).await["version"], 4);
    assert_eq!(install.get("/skills/report/diff?from=1").await["items"], json!([]));
}

#[tokio::test]
async fn an_edit_is_checked_before_it_becomes_a_version() {
    let install = Install::serving().await;
    install.bring("", manifest("report", "One\nTwo").replace('\n', "\r\n")).await.ok();
    let path = "/skills/report/documents/SKILL.md";
    let opened = install.get(path).await["version"].clone();
    let save = async |path: &str, text: &str| {
        install.attempt(Method::PUT, path, json!({"text": text, "version": opened})).await
    };

    assert_has(
        &save(path, "---\nname: report\ndescription: \"Open\n---\n").await.refused(422, "bad-skill"),
        "line",
    );
    assert_has(&save(path, &manifest("other", "One")).await.refused(422, "bad-skill"), "keeps its name");
    save(path, "").await.refused(422, "bad-skill");
    save("/skills/report/documents/run.py", "print()").await.refused(422, "not-editable");
    assert_eq!(install.get("/skills/report").await["version"], 1);

    save(path, &manifest("report", "One\nMore")).await.ok();
    save(path, &manifest("report", "Late")).await.refused(409, "stale");
    let diff = install.get("/skills/report/diff").await;
    assert_lacks(diff.each("diff")[0], "-One");
    assert_has(diff.each("diff")[0], "+More");
}

#[tokio::test]
async fn attachments_outlast_the_trash() {
    let install = Install::serving().await;
    let ada = install.ada().await;
    let skill = install.teach("report", "One", "agent=ada").await;
    install.teach("report", "Two", "").await;
    install.json(&["skill", "attach", "report", "--agent", "ada", "--pin", "1"]).await;
    let pinned = json!([{"agent": ada["id"], "pinned": 1}]);

    let copy = install.post("/agents/ada/duplicate", Value::Null).await;
    assert_eq!(install.get("/skills/report").await["agents"][1], json!({"agent": copy["id"], "pinned": 1}));
    install.delete("/agents/ada-copy").await;
    install.delete("/agents/ada").await;
    assert_eq!(install.get("/skills/report").await["agents"], json!([]));
    install.restore(&ada).await;
    install.json(&["skill", "delete", "report"]).await;
    let chat = install.chat_with(json!({"agent": "ada"})).await;
    assert_lacks(&install.next_request(&chat).await.text(), "About report");

    let other = install.teach("report", "Other", "").await;
    let restoring = format!("/trash/{}/restore", skill["id"].text());
    install.attempt(Method::POST, &restoring, Value::Null).await.refused(409, "name-taken");
    install.delete(&format!("/skills/{}", other["id"].text())).await;
    install.restore(&skill).await;
    let back = install.get("/skills/report").await;
    assert_eq!((&back["version"], &back["agents"]), (&json!(2), &pinned));
}

#[tokio::test]
async fn skills_count_against_a_quota_until_they_are_purged() {
    let mut install = Install::serving().await;
    let ann = install.person("ann", "Default", "member").await;
    install.put(&format!("/storage/quotas/{}", ann.id), json!({"bytes": 1_000_000})).await;
    install.act_as(&ann.token);
    let large = |name| sources::zip(&[("SKILL.md", &manifest(name, "")), ("data.txt", &"x".repeat(600_000))]);
    install.bring("everyProject=true", large("one")).await.ok();
    assert_eq!(install.results(&install.chat().await, [bash("ls $SKILLS")]).await, ["one"]);
    install.bring("", large("two")).await.refused(409, "over-quota");
    install.delete("/skills/one").await;
    install.delete("/storage/leftovers").await;
    install.bring("", large("two")).await.ok();
}

#[tokio::test]
async fn neither_a_crash_nor_a_moved_project_leaves_files_behind() {
    let install = Install::serving().await;
    install.teach("report", "One", "everyProject=true").await;
    let (_, chat) = install.site().await;
    assert_eq!(install.results(&chat, [bash("ls $SKILLS")]).await, ["report"]);
    let project = install.get("/projects/site").await["id"].clone();
    let personal = install.get("/workspaces").await["items"][0]["id"].clone();
    let all = install.root.join("data/workspaces").join(personal.text()).join("skills");
    let [shelf, abandoned, in_use] =
        [project.text(), ".scratch-old", ".scratch-new"].map(|name| all.join(name));
    assert!(shelf.exists());
    fs::create_dir(&in_use).unwrap();
    fs::create_dir(&abandoned).unwrap();
    fs::File::open(&abandoned).unwrap().set_modified(UNIX_EPOCH).unwrap();

    let team = install.post("/workspaces", json!({"name": "Team", "shared": true})).await;
    install.post("/projects/site/move", json!({"workspace": team["id"]})).await;
    install.teach("report", "Two", "").await;
    assert_eq!([shelf, abandoned, in_use].map(|folder| folder.exists()), [false, false, true]);
}

#[tokio::test]
async fn changes_to_a_shared_workspaces_skills_are_audited() {
    let install = Install::serving().await;
    install.teach("diary", "", "everyProject=true").await;
    let team = install.post("/workspaces", json!({"name": "Team", "shared": true})).await;
    let there = format!("workspace={}", team["id"].text());
    install.post(&format!("/agents?{there}"), json!({"name": "Ada"})).await;
    let skill = install.teach("report", "", &format!("{there}&everyProject=true&agent=ada")).await;
    install.delete(&format!("/agents/ada/skills/report?{there}")).await;
    install.delete(&format!("/skills/report?{there}")).await;
    install.restore(&skill).await;
    let log = install.get("/orgs/default/audit?q=skill").await;
    let mut actions = log.each("action");
    actions.sort_unstable();
    let expected = ["added", "attached", "deleted", "detached", "marked", "restored"];
    assert_eq!(actions, expected.map(|verb| format!("skill.{verb}")));
}
