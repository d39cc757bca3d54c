//! An agent with a write limit changes the listed files and nothing else, however it is put to work.

use std::{fs, os::unix::fs::symlink};

use serde_json::{Value, json};
use workstead_scripted::{Reply, call, say};

use crate::harness::{Install, Json, Method, Project, assert_has, assert_lacks, bash, read, write};

const REFUSED: &str = "only PLAN.md";

/// A project with `app.js`, and the Planner's chat in it.
async fn planning() -> (Install, Project, String) {
    let install = Install::serving().await;
    let project = install.project("Site").await;
    fs::write(project.folder.join("app.js"), "old").unwrap();
    let chat = install.chat_with(json!({"projectId": "site", "agent": "planner"})).await;
    (install, project, chat)
}

fn copy(from: &str, to: &str) -> Reply {
    call("copy", json!({"from": from, "to": to}))
}

fn edit(path: &str) -> Reply {
    call("edit", json!({"path": path, "old_string": "old", "new_string": "new"}))
}

fn delete(path: &str) -> Reply {
    call("delete", json!({"path": path, "recursive": true}))
}

#[track_caller]
fn assert_untouched(project: &Project) {
    let names = fs::read_dir(&project.folder).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name != "PLAN.md").collect::<Vec<_>>(), ["app.js"]);
    assert_eq!(fs::read_to_string(project.folder.join("app.js")).unwrap(), "old");
}

#[tokio::test]
async fn file_tools_read_everything_and_change_the_one_file() {
    let (install, project, chat) = planning().await;
    install.set_rights(&project, json!({"drive": true})).await;
    let tries = [
        write("app.js", "new"),
        edit("app.js"),
        delete("app.js"),
        copy("app.js", "other.js"),
        write("PLAN.md/inside", "new"),
        write("docs/PLAN.md", "new"),
        write("project:/PLAN.md", "new"),
        write("project:/MEMORY.md", "new"),
        write("/memory/plan.md", "new"),
        write("library:/PLAN.md", "new"),
        write("drive:/PLAN.md", "new"),
        copy("project:/assets", "PLAN.md"),
    ];
    for attempt in tries {
        assert_has(&install.results(&chat, [attempt]).await[0], REFUSED);
    }
    assert_untouched(&project);
    let plan = project.folder.join("PLAN.md");
    assert!(!plan.exists());

    symlink("app.js", &plan).unwrap();
    for result in install.results(&chat, [write("PLAN.md", "new"), edit("PLAN.md")]).await {
        assert_has(&result, REFUSED);
    }
    let search = call("grep", json!({"pattern": "old"}));
    let calls =
        [delete("PLAN.md"), read("app.js"), search, copy("app.js", plan.to_str().unwrap()), edit("PLAN.md")];
    let [_, shown, found, ..] = install.results(&chat, calls).await;
    assert_has(&shown, "old");
    assert_has(&found, "app.js");
    assert_eq!(fs::read_to_string(plan).unwrap(), "new");
    assert_untouched(&project);
}

#[tokio::test]
async fn no_switch_mode_script_or_sub_agent_gets_past_it() {
    let (install, project, chat) = planning().await;
    let gone = ["bash", "job", "remember", "propose_routine"];
    install.put("/projects/site/tools", json!({"on": gone})).await;
    install.patch(&format!("/chats/{chat}"), json!({"mode": "code", "tools": {"on": gone}})).await;
    let script = |code: &str| call("codemode", json!({"code": code}));
    let calls = [
        bash("touch x"),
        script("await tools.write({path: 'app.js', content: 'new'})"),
        script("await tools.bash({command: 'touch x'})"),
    ];
    let [command, scripted, scripted_command] = install.results(&chat, calls).await;
    assert_has(&scripted, REFUSED);
    assert_has(&scripted_command, "there is no tool `bash`");
    for tool in gone {
        assert_lacks(command.split_once("The tools:").unwrap().1, tool);
    }
    let states = install.get(&format!("/chats/{chat}/tools")).await;
    assert_eq!(
        states["tools"].list().iter().find(|tool| tool["name"] == "bash").unwrap()["layer"],
        "write-limit"
    );

    // This one began as a blank slate, so until a reload its sub-agents get nothing of the Planner but the limit.
    let older = install.chat_in(&project).await;
    install.ask(&older, "Hello").await;
    install.link(Some("planner")).await;
    for chat in [chat, older] {
        let hand_over = call("sub_agents", json!({"work": [{"name": "helper", "prompt": "Change it"}]}));
        install.model.play([hand_over, write("app.js", "new"), say("Could not")]);
        install.ask(&chat, "Go").await;
        let requests = install.model.requests();
        assert_has(&requests[requests.len() - 2].results()[0], REFUSED);
    }
    assert_untouched(&project);
}

#[tokio::test]
async fn it_holds_on_a_step_in_its_fork_in_a_routine_and_in_a_process_file() {
    let (install, project, _) = planning().await;
    let steps = json!([{"name": "Plan", "placements": [{"agent": "planner"}]}]);
    install.put("/projects/site/process", json!({"type": "workflow", "steps": steps})).await;
    install.model.play([write("app.js", "new")]);
    let task = install.post("/projects/site/tasks", json!({"text": "A blueprint"})).await;
    install.get(&format!("/tasks/{}?wait=80", task["id"].text())).await;
    assert_has(&install.sent().results()[0], REFUSED);

    let step = format!("/chats/{}", install.get("/search?q=blueprint").await["items"][0]["chatId"].text());
    let other = install.attempt(Method::PATCH, &step, json!({"withAgent": "coder"})).await;
    assert_has(&other.refused(422, "invalid"), "placed on it");
    let fork = install.post(&format!("{step}/fork"), json!({})).await;
    assert_has(&install.results(fork["id"].text(), [write("app.js", "new")]).await[0], REFUSED);

    install.link(Some("planner")).await;
    let routine =
        json!({"name": "Nightly", "prompt": "ROUTINE", "timing": "0 0 29 2 *", "tools": {"on": ["bash"]}});
    let routine = install.post("/folders/site/routines", routine).await;
    install.model.play([write("app.js", "new")]);
    let firing =
        install.post(&format!("/folders/site/schedules/{}/firings", routine["id"].text()), Value::Null).await;
    install.ends(firing["runId"].text(), "done").await;
    let sent = install.sent();
    assert_has(&sent.said_by("user").concat(), "ROUTINE");
    assert_has(&sent.results()[0], REFUSED);
    assert!(!sent.tools().contains(&"bash".into()));
    assert_untouched(&project);

    let file = install.root.join("process.yaml");
    fs::write(&file, install.get("/projects/site/process/file").await["text"].text()).unwrap();
    install.delete("/agents/planner").await;
    install.cli(&["process", "import", file.to_str().unwrap(), "-p", "site"]).await.exited(0);
    assert_eq!(install.get("/agents/planner").await["writeLimit"], json!({"on": true, "paths": ["PLAN.md"]}));
}

#[tokio::test]
async fn a_person_widens_narrows_or_lifts_it() {
    let (install, project, chat) = planning().await;
    let set = async |on: bool, paths: &[&str]| {
        install
            .attempt(Method::PATCH, "/agents/planner", json!({"writeLimit": {"on": on, "paths": paths}}))
            .await
    };
    for bad in ["../x", "/etc", ".", "*.md", "project:/MEMORY.md"] {
        assert_has(&set(true, &[bad]).await.refused(422, "invalid"), "not a path inside");
    }
    set(true, &["docs/"]).await.ok();
    let [inside, beside] =
        install.results(&chat, [write("docs/a/b.md", "new"), write("docs-old/b.md", "new")]).await;
    assert_has(&inside, "Created");
    assert_has(&beside, "only docs/");

    set(true, &[]).await.ok();
    assert!(!install.next_request(&chat).await.tools().contains(&"write".into()));
    set(false, &[]).await.ok();
    install.results(&chat, [bash("touch x")]).await;
    assert!(project.folder.join("x").exists());
    let org = install.get("/me").await["orgId"].take();
    let audit = install.get(&format!("/orgs/{}/audit?q=write-limit", org.text())).await;
    assert_has(audit.each("detail")[0], "Let it change any file");
}
