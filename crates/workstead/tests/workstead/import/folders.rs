//! Craft Agents, llms.py, Pithagoras and `OpenClaw`.

use std::{fs, os::unix::fs::symlink, path::Path};

use serde_json::{Value, json};

use super::{counts, fate, zipped};
use crate::harness::{Install, Json, Method, assert_has, assert_lacks};

const CONFIG: &str = r##"{"id": "proj_1", "name": "Café site", "description": "The menu", "details": "Use tabs.\nBe brief.",
"color": "#6366f1", "workingDirectory": "/etc", "createdAt": 1700000000000}"##;

impl Install {
    pub(super) async fn home_file(&self, path: &str) -> String {
        let agents = self.get("/agents").await;
        self.download(&format!("/agents/{}/files/{path}", agents.each("id")[0])).await
    }
}

#[tokio::test]
async fn a_craft_workspace_is_previewed_and_then_imported_once() {
    let install = Install::serving().await;
    let source = install.laid_out(
        "craft",
        &[
            ("projects/cafe/config.json", CONFIG),
            ("projects/cafe/MEMORY.md", "Closed on Mondays.\n"),
            ("projects/cafe/assets/menu.csv", "tea,3\r\n"),
            ("projects/broken/config.json", "{"),
            ("sources/mail/config.json", "{}"),
        ],
    );
    let preview = install.import(&source, &["--preview"]).await;
    assert_eq!(
        counts(&preview),
        "new 1 project, new 3 file, skipped 1 project, skipped 1 file, skipped 1 setting"
    );
    assert_has(&fate(&preview, "broken"), "skipped craft/projects/broken/config.json cannot be read");
    assert_eq!(install.get("/projects").await["items"], json!([]));
    assert_eq!(counts(&install.import(&source, &[]).await), counts(&preview));

    let (project, usual) =
        (install.get("/projects/cafe-site").await, install.post("/projects", json!({"name": "Usual"})).await);
    assert_eq!([&project["description"], &project["color"]], ["The menu", "#6366f1"]);
    assert_eq!(
        ["rights", "tools", "linked"].map(|key| &project[key]),
        ["rights", "tools", "linked"].map(|key| &usual[key])
    );
    assert_eq!(install.get("/projects/cafe-site/instructions").await["text"], "Use tabs.\nBe brief.\n");
    assert_eq!(install.get("/projects/cafe-site/notes").await["text"], "Closed on Mondays.\n");
    assert_eq!(install.download("/projects/cafe-site/assets/menu.csv").await, "tea,3\r\n");

    install.patch("/projects/cafe-site", json!({"name": "Renamed"})).await;
    let again = install.cli(&["import", source.to_str().unwrap()]).await.exited(0).out;
    assert_has(&again, "There is nothing new to import from Craft Agents.");
    assert_has(&again, "Already here: 3 files");
    install.delete("/projects/cafe-site").await;
    assert_has(&fate(&install.import(&source, &[]).await, "Café site"), "skipped It was imported before");
    assert_eq!((install.get("/projects").await.each("name"), install.uploads()), (vec!["Usual"], 0));
}

#[tokio::test]
async fn the_preview_of_skills_that_several_agents_have_is_what_then_happens() {
    let install = Install::serving().await;
    let skill = |text| format!("---\nname: tides\ndescription: Reads tide tables.\n---\n{text}");
    let (one, other) = (skill("Look."), skill("Guess."));
    let source = zipped(&[
        ("workspace/SOUL.md", b"A"),
        ("workspace/skills/tides/SKILL.md", one.as_bytes()),
        ("workspace-b/SOUL.md", b"B"),
        ("workspace-b/skills/tides/SKILL.md", one.as_bytes()),
        ("workspace-c/SOUL.md", b"C"),
        ("workspace-c/skills/tides/SKILL.md", other.as_bytes()),
    ]);
    let expected = "new 2 agent, new 1 skill, new 3 file, updated 1 skill, skipped 1 skill";
    assert_eq!(counts(&install.offer("", source.clone()).await.ok()), expected);
    assert_eq!(counts(&install.import_bytes(source).await), expected);
}

#[tokio::test]
async fn a_newer_llms_folder_changes_only_what_nobody_has_touched() {
    let install = Install::serving().await;
    install.project("Site").await;
    let list = r#"[{"name": "Site", "folder": "site", "publish": "/old/home/projects/site/dist"}]"#;
    let lay = |text| {
        let files = ["projects/site/a", "projects/site/b", "projects/site/c", "projects/site/.env"]
            .map(|path| (path, text));
        install.laid_out("default", &[&files[..], &[("projects/projects.json", list)]].concat())
    };
    let source = lay("old");
    symlink(install.laid_out("outside", &[("x", "Secret")]), source.join("projects/site/out")).unwrap();
    let first = install.import(&source, &[]).await;
    assert_has(&fate(&first, "Site 2"), "new It cannot be called \"Site\"");
    assert_has(&fate(&first, ".env"), "skipped Keys and credentials");
    assert_has(&fate(&first, "site/out"), "skipped It is a link that leads out");
    let project = install.get("/projects/site-2").await;
    let folder = Path::new(project["path"].text());
    assert_eq!((project["publish"].text(), fs::read_dir(folder).unwrap().count()), ("dist", 3));

    fs::write(folder.join("a"), "mine").unwrap();
    fs::remove_file(folder.join("b")).unwrap();
    let second = install.import(&lay("new"), &[]).await;
    assert_has(&fate(&second, ": a"), "skipped A different file");
    assert_has(&fate(&second, ": b"), "has been deleted here");
    assert_eq!(fate(&second, ": c"), "updated");
    assert_eq!(
        ["a", "b", "c"].map(|name| fs::read_to_string(folder.join(name)).unwrap_or_default()),
        ["mine", "", "new"]
    );
    assert_eq!(install.get("/trash").await.each("name"), ["c in Site 2"]);
}

#[tokio::test]
async fn an_openclaw_workspace_moves_into_home_beside_what_is_there() {
    let install = Install::serving().await;
    let agent = install.get("/agents").await.each("id")[0].to_owned();
    install.upload(&format!("/agents/{agent}/files/SOUL.md"), "My own soul").await;
    let source = install.laid_out(
        "openclaw",
        &[
            ("openclaw.json", "{}"),
            ("workspace/SOUL.md", "A lobster"),
            ("workspace/USER.md", "Grows beans"),
            ("workspace/MEMORY.md", "The key is sk-0123456789abcdef0123"),
            ("workspace/memory/2026-01-02.md", "Rain\r\n"),
            ("workspace/.git/config", ""),
            (
                "workspace/skills/tides/SKILL.md",
                "---\nname: tides\ndescription: Reads tide tables.\n---\nLook.",
            ),
            ("workspace/skills/tides/.env", "KEY=1"),
            ("workspace/projects/garden/AGENTS.md", "Dig."),
        ],
    );
    let report = install.import(&source, &[]).await;
    assert_has(&fate(&report, "SOUL.md"), "as SOUL.imported.md");
    assert_has(&fate(&report, "MEMORY.md"), "masked");
    assert_eq!(
        [install.home_file("SOUL.md").await, install.home_file("SOUL.imported.md").await],
        ["My own soul", "A lobster"]
    );
    assert_eq!(install.home_file("memory/2026-01-02.md").await, "Rain\n");
    assert_eq!(install.get("/skills/tides/files").await.each("path"), ["SKILL.md"]);
    assert_eq!(install.get("/projects/garden/instructions").await["text"], "Dig.");

    let sent = install.next_request(&install.chat().await).await.text();
    for part in ["Grows beans", "Reads tide tables."] {
        assert_has(&sent, part);
    }
    assert_lacks(&sent, "sk-0123");
    assert_eq!(
        counts(&install.import(&source, &[]).await),
        "present 1 project, present 1 skill, present 5 file, skipped 3 file"
    );

    assert_eq!(fate(&install.import(&source, &["--agent", "Claw"]).await, "tides"), "updated For Claw.");
    assert_eq!(install.get("/skills/tides").await["agents"].list().len(), 2);
    install.delete("/agents/claw/skills/tides").await;
    assert_eq!(fate(&install.import(&source, &["--agent", "Claw"]).await, "tides"), "present");
    assert_eq!(install.get("/skills/tides").await["agents"].list().len(), 1);
    assert_eq!(install.download("/agents/claw/files/SOUL.md").await, "A lobster");
}

#[tokio::test]
async fn a_pithagoras_folder_brings_its_agents_with_no_server_running() {
    let mut install = Install::new().await;
    let source = install.laid_out(
        "pithagoras",
        &[
            ("data/portal.db", ""),
            ("data/agent-home/PrimaryUser.md", "Sails"),
            ("data/agents/jurgen/.agent-name", "Jürgen\r\n"),
            ("data/agents/jurgen/SOUL.md", "Dry"),
            ("workspaces/boat/log.txt", "Day one"),
        ],
    );
    assert_eq!(
        counts(&install.import(&source, &[]).await),
        "new 1 project, new 1 agent, new 3 file, skipped 1 file"
    );
    assert_eq!(
        counts(&install.import(&source, &[]).await),
        "present 1 project, present 1 agent, present 3 file, skipped 1 file"
    );
    install.start().await;
    assert_eq!(install.home_file("PrimaryUser.md").await, "Sails");
    assert_eq!(install.get("/agents/jurgen").await["name"], "Jürgen");
    assert_eq!(install.download("/projects/boat/files/log.txt").await, "Day one");
    install
        .attempt(Method::GET, "/agents/jurgen/files/.agent-name", Value::Null)
        .await
        .refused(404, "not-found");
}
