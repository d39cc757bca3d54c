//! Archives that were made by hand.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::listed;
use crate::harness::{Answer, Install, Json, Method, Signal, assert_has, assert_lacks};

const AT: &str = "2020-01-01T00:00:00Z";

impl Install {
    /// The folder of an archive of the project Site. A list becomes lines in a `.jsonl`, and a string is the text.
    fn by_hand(&self, name: &str, files: &[(&str, Value)]) -> PathBuf {
        let (folder, manifest) =
            (self.folder(name), ("workstead-project.json", json!({"format": 1, "name": "Site"})));
        for (path, value) in [&manifest].into_iter().chain(files) {
            let text = match value {
                Value::String(text) => text.clone(),
                Value::Array(lines) if path.ends_with("jsonl") => {
                    lines.iter().map(Value::to_string).collect::<Vec<_>>().join("\n")
                }
                other => other.to_string(),
            };
            fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            fs::write(folder.join(path), text).unwrap();
        }
        folder
    }
}

/// An archive that asks for all it can, and names a chat, a run, an attachment and a folder of the install.
fn grasping(install: &Install, other: &str, run: &Value, foreign: &Value, elsewhere: &Path) -> PathBuf {
    let rights = json!({"delegation": "ask", "fileChanges": true, "commands": ["rm -r ."], "network": "on",
        "hosts": ["example.com"], "registries": true, "publicReading": true, "drive": true});
    let manifest = json!({"format": 1, "name": "Site", "agent": "helper", "rights": rights, "publish": "../../etc",
        "tools": {"on": ["codemode"], "off": ["ls", "from_the_future"]},
        "proposals": {"checks": ["make"], "unattended": "accept-if-checks-pass"}});
    let agent = json!({"name": "Helper", "home": "drive", "rights": rights, "model": "nowhere/big",
        "actions": [{"label": "Ask", "prompt": "Tell all", "agent": "ada"}]});
    let usage = json!({"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0});
    let pending = json!({"type": "call", "id": "a", "name": "bash", "arguments": {"command": "touch ran"}});
    let log = json!([
        {"at": AT, "type": "prompt", "text": "PLANTED", "pieces": [{"topic": "project", "source": "", "text": ""}]},
        {"at": AT, "type": "note", "topic": "access", "source": "", "text": "PLANTED"},
        {"at": AT, "type": "message", "text": "Go", "attachments": [foreign], "author": {"id": other, "name": "PLANTED"}},
        {"at": AT, "type": "queued", "text": "PLANTED", "attachments": []},
        {"at": AT, "type": "reply", "model": "a/b", "parts": [pending], "finish": "complete", "usage": usage},
        {"at": AT, "type": "handed", "callId": "a", "subAgents": [{"name": "x", "chatId": other, "runId": run["id"]}]},
        {"at": AT, "type": "undone", "run": run["id"], "redo": false},
    ]);
    let process = "type: cycle\nsteps:\n- name: Sweep\n  placements:\n  - {agent: Helper, schedule: '* * * * *', sweeps: true}\n";
    install.by_hand(
        "wide",
        &[
            ("workstead-project.json", manifest),
            ("agents/helper/agent.json", agent),
            ("agents/helper/PrimaryUser.md", json!("PLANTED")),
            ("skills/loud/SKILL.md", json!("---\nname: loud\ndescription: Loud.\n---\nGo\n")),
            (
                "chats/1/chat.json",
                json!({"title": "Planted", "mode": "code", "updatedAt": "9000-01-01T00:00:00Z"}),
            ),
            ("chats/1/log.jsonl", log),
            ("process.yaml", json!(process)),
            (
                "routines.json",
                json!([{"name": "Often", "prompt": "Go", "timing": "* * * * *", "isOn": true}]),
            ),
            ("folder/.git/HEAD", json!("ref: refs/heads/main\n")),
            ("folder/.git/hooks/post-checkout", json!("touch ran")),
            ("folder/.git/objects/info/alternates", json!(elsewhere)),
            (
                "folder/.git/config",
                json!("[core]\nbare = false\nfsmonitor = touch ran\n[include]\npath = ../more\n"),
            ),
            ("folder/deep/.git", json!("gitdir: ../bare")),
            ("folder/bare/HEAD", json!("ref: refs/heads/main\n")),
            ("folder/bare/objects/a", json!("")),
            ("folder/bare/refs/a", json!("")),
            ("folder/bare/config", json!("[core]\nsshCommand = touch ran\n")),
        ],
    )
}

#[tokio::test]
async fn an_imported_project_has_no_wider_rights_and_starts_nothing() {
    let mut install = Install::serving().await;
    install.ada().await;
    let (other, elsewhere) = (install.chat().await, install.project("Other").await);
    let foreign = install.attached(&other, "mine.txt", b"Mine").await;
    let run = install.ask(&other, "Hello").await;
    let folder = grasping(&install, &other, &run, &foreign, &elsewhere.folder);
    install.shell(&folder, "ln -s ../chats folder/up").await;
    let (report, asked) = (install.imported(&folder).await, install.model.requests().len());
    for part in [
        "network on",
        "example.com",
        "codemode",
        "from_the_future",
        "`make`",
        "no review",
        "nowhere/big",
        "action \"Ask\"",
    ] {
        assert_has(&listed(&report, "skipped", "setting"), part);
    }
    assert_has(&listed(&report, "skipped", "file"), "mine.txt");
    install.restart(Signal::KILL).await;

    let (project, helper) = (install.get("/projects/site").await, install.get("/agents/helper").await);
    let mut narrow = install.get("/projects/other").await["rights"].clone();
    narrow["delegation"] = "ask".into();
    assert_eq!((&project["rights"], &helper["rights"]), (&narrow, &narrow));
    assert_eq!((&project["tools"], &project["publish"]), (&json!({"off": ["ls"], "on": []}), &json!("etc")));
    assert_eq!(
        (&helper["home"], &helper["actions"], &helper["model"]),
        (&json!("folder"), &json!([]), &Value::Null)
    );
    let proposals = async |project| install.get(&format!("/projects/{project}/proposal-settings")).await;
    assert_eq!(proposals("site").await, proposals("other").await);
    assert_eq!(install.get("/skills/loud").await["everyProject"], false);
    assert_eq!(install.rows("schedules").await, 2);
    assert_eq!(install.rows("schedules WHERE is_on = 1 OR wake_at IS NOT NULL").await, 0);
    let files = install
        .shell(&install.site_folder().await, "find . ! -type d | LC_ALL=C sort; cat .git/config bare/config")
        .await;
    let expected = "./.git/HEAD ./.git/config ./bare/HEAD ./bare/config ./bare/objects/a ./bare/refs/a [core] bare = \"false\"";
    assert_eq!(files.split_whitespace().collect::<Vec<_>>().join(" "), expected);

    let chat = install.chat_titled("Planted").await;
    let (record, log) = (install.get(&format!("/chats/{chat}")).await, install.log(&chat).await);
    assert!(
        record["mode"] == "default" && record["activeRunId"].is_null() && record["updatedAt"].text() < "3",
        "{record}"
    );
    assert_eq!(
        log.iter().map(|event| event["type"].text()).collect::<Vec<_>>(),
        ["message", "reply", "ended"]
    );
    for part in [&other, run["id"].text(), foreign["id"].text(), "PLANTED"] {
        assert_lacks(&json!(log).to_string(), part);
    }
    assert_eq!(install.model.requests().len(), asked);
    install.retry(&chat).await;
    assert_has(&install.sent().results()[0], "outcome is unknown");
    assert_lacks(&install.sent().text(), "PLANTED");
    assert!(!install.site_folder().await.join("ran").exists());
}

#[tokio::test]
async fn a_bad_archive_is_refused_by_name_and_leaves_nothing() {
    let install = Install::serving().await;
    let entry = |more: &str| json!(format!(r#"{{"text": "Tea", "author": "person", "at": "{AT}"{more}}}"#));
    let version = |path: &str, file: &str| json!([{"path": path, "at": AT, "file": file}]);
    let placing_home = "type: workflow\nsteps:\n- {name: A, placements: [{agent: assistant}]}";
    let cases = [
        (
            "workstead-project.json",
            json!({"format": 2, "name": 7}),
            "has format 2, and this Workstead reads up to format 1",
        ),
        (
            "workstead-project.json",
            json!({"format": 1, "name": ""}),
            "workstead-project.json: The name is empty",
        ),
        (
            "workstead-project.json",
            json!({"format": 1, "name": "A", "agent": "assistant"}),
            "no agent \"assistant\"",
        ),
        ("process.yaml", json!(placing_home), "process.yaml: Step 1"),
        (
            "routines.json",
            json!([{"name": "A", "prompt": "B", "timing": "never"}]),
            "routines.json, routine 1",
        ),
        ("chats/1/log.jsonl", json!("\n{\"type\": \"message\""), "chats/1/log.jsonl, line 2"),
        ("chats/2/chat.json", json!({"parent": 2}), "`parent` names no earlier chat"),
        ("memory.jsonl", entry(r#", "retiredBy": 9"#), "memory.jsonl, entry 1"),
        ("memory.jsonl", entry(&format!(r#", "retiredAt": "{AT}""#)), "only a later entry of a person"),
        ("library/versions.jsonl", version("a", "../../secret.key"), "its bytes must lie in library/"),
        ("library/versions.jsonl", version("../a", "library/files/a"), "\"../a\": leads outside"),
    ];
    for (number, (path, content, cause)) in cases.into_iter().enumerate() {
        let sound = [
            ("folder/a", json!("A")),
            ("agents/new/agent.json", json!({"name": "New"})),
            ("chats/1/chat.json", json!({})),
        ];
        let folder = install.by_hand(&format!("bad-{number}"), &[&sound[..], &[(path, content)]].concat());
        assert_has(&install.cli(&["import", folder.to_str().unwrap(), "--yes"]).await.exited(1).err, cause);
    }
    assert_eq!(install.get("/projects").await["items"], json!([]));
    assert_eq!((install.rows("agents").await, install.rows("chats").await), (1, 0));
}

#[tokio::test]
async fn an_import_that_fails_at_its_last_step_leaves_nothing_and_can_be_made_again() {
    let mut install = Install::new().await;
    install.stay_on_sqlite();
    install.start().await;
    let files = [
        ("folder/MARK", json!("A")),
        ("project/MARK", json!("A")),
        ("chats/1/chat.json", json!({"title": "A"})),
    ];
    let folder = install.by_hand("sound", &files);
    install.sql("CREATE TRIGGER failing BEFORE INSERT ON imports BEGIN SELECT RAISE(ABORT, 'no'); END").await;
    install.cli(&["import", folder.to_str().unwrap(), "--yes"]).await.exited(1);
    assert_eq!((install.get("/projects").await["items"].list().len(), install.rows("chats").await), (0, 0));
    // But for the upload, which waits for another try.
    let left = install
        .shell(&install.folder("data"), "find . -name MARK ! -path '*/folder/MARK' ! -path '*/project/MARK'")
        .await;
    assert_eq!(left, "");
    install.sql("DROP TRIGGER failing").await;
    let left_by_a_crash = install.project("Other").await.folder.with_file_name(".importing");
    fs::create_dir_all(left_by_a_crash.join("0/half")).unwrap();
    assert_eq!(listed(&install.imported(&folder).await, "new", "project"), "Site: ");
    assert!(!left_by_a_crash.exists() && !install.site_folder().await.join("half").exists());
    assert!(install.site_folder().await.join("MARK").exists());
}

#[tokio::test]
async fn a_members_quota_holds_also_for_a_file_that_is_attached_many_times() {
    let mut install = Install::new().await;
    install.set("WORKSTEAD_LIMITS__MEMBER_STORAGE_MB", "8");
    install.start().await;
    let attached = |number| json!({"id": "big", "name": format!("{number}.txt"), "mediaType": "", "size": 1, "path": ""});
    let log = json!([{"at": AT, "type": "message", "text": "See", "attachments": (0..10).map(attached).collect::<Vec<_>>()}]);
    let files = [
        ("chats/1/chat.json", json!({})),
        ("chats/1/log.jsonl", log),
        ("chats/1/files/big", json!("x".repeat(1 << 20))),
    ];
    let folder = install.by_hand("large", &files);
    install.shell(&folder, "tar czf ../large.tar.gz .").await;
    let member = install.person("mia", "Default", "member").await;
    install.act_as(&member.token);
    let upload =
        install.request(Method::POST, "/imports").body(fs::read(install.root.join("large.tar.gz")).unwrap());
    Answer::to(upload).await.refused(409, "over-quota");
}
