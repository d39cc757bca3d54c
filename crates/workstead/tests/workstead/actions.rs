//! Actions, an agent for one chat of a project, and the ready-made agents.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Answer, Install, Json, Method, assert_has, assert_lacks, bash, read, write};

const IMPLEMENT: &str = "implement-the-plan";

async fn offered(install: &Install, chat: &str) -> Vec<String> {
    install.get(&format!("/chats/{chat}/actions")).await.each("id").into_iter().map(Into::into).collect()
}

async fn press(install: &Install, chat: &str, action: &str) -> Answer {
    install.attempt(Method::POST, &format!("/chats/{chat}/actions/{action}"), json!({})).await
}

/// Returns the chat that the run was in.
async fn press_and_wait(install: &Install, chat: &str, action: &str) -> String {
    let run = press(install, chat, action).await.ok();
    install.ends(run["id"].text(), "done").await["chatId"].text().into()
}

#[tokio::test]
async fn the_planner_hands_its_plan_and_nothing_else_to_the_coder() {
    let install = Install::serving().await;
    install.ada().await;
    let (project, _) = install.site().await;
    install.link(Some("ada")).await;
    assert_eq!(install.get("/ready-made-agents").await.each("slug"), ["planner", "coder"]);
    let chat = install.chat_with(json!({"projectId": "site", "agent": "Planner"})).await;
    assert_eq!(install.get("/agents").await.each("slug"), ["assistant", "ada", "planner"]);
    assert!(offered(&install, &chat).await.is_empty());
    assert_has(&press(&install, &chat, IMPLEMENT).await.refused(409, "not-offered"), "while PLAN.md exists");

    install.model.play([write("PLAN.md", "- [ ] Make a page")]);
    install.ask(&chat, "SECRET idea").await;
    assert_has(&install.sent().system(), "You can change: only PLAN.md");
    assert_lacks(&install.sent().text(), "ADA-");
    assert_eq!(install.get(&format!("/chats/{chat}/actions")).await["items"][0]["agent"], "Coder");

    let (run, release) = install.in_mid_answer(&chat, "Still at it").await;
    press(&install, &chat, IMPLEMENT).await.refused(409, "busy");
    release.release();
    install.ends(&run, "done").await;

    install.model.play([read("PLAN.md"), bash("echo Hello > index.html")]);
    let coders = press_and_wait(&install, &chat, IMPLEMENT).await;
    let (sent, coder) = (install.sent(), install.get("/agents/coder").await);
    assert_has(&sent.system(), "You are listed as: Coder");
    assert_has(&sent.results()[0], "Make a page");
    for absent in ["SECRET", "ADA-", "Planner"] {
        assert_lacks(&sent.text(), absent);
    }
    assert!(project.folder.join("index.html").exists());
    let shown = install.get(&format!("/chats/{coders}")).await;
    assert_eq!(
        [&shown["title"], &shown["withAgent"]],
        [&json!("Implement the plan: SECRET idea"), &coder["id"]]
    );
    assert_eq!(press_and_wait(&install, &coders, IMPLEMENT).await, coders);
    assert!(install.get("/ready-made-agents").await.each("slug").is_empty());
    assert_eq!(install.get("/projects/site/agent").await["agent"], "ada");

    fs::remove_file(project.folder.join("PLAN.md")).unwrap();
    assert!(offered(&install, &coders).await.is_empty());
    press(&install, &chat, IMPLEMENT).await.refused(409, "not-offered");
}

#[tokio::test]
async fn only_a_file_inside_the_folder_meets_a_condition() {
    let install = Install::serving().await;
    let action =
        |label, kind| json!({"label": label, "prompt": "Go", "when": {"type": kind, "path": "./docs//a.md"}});
    let actions = json!([{"label": "Sum up", "prompt": "SUM"}, action("Use", "file-exists"), action("Make", "file-missing")]);
    install.post("/agents", json!({"name": "Ada", "actions": actions})).await;
    let (project, chat) = install.site().await;
    assert!(offered(&install, &chat).await.is_empty());
    install.link(Some("ada")).await;

    let (file, outside) = (project.folder.join("docs/a.md"), install.root.join("outside.md"));
    fs::create_dir_all(&file).unwrap();
    assert_eq!(offered(&install, &chat).await, ["sum-up", "make"]);
    fs::remove_dir(&file).unwrap();
    fs::write(&outside, "").unwrap();
    std::os::unix::fs::symlink(outside, &file).unwrap();
    assert_eq!(offered(&install, &chat).await, ["sum-up", "make"]);
    install.results(&chat, [bash("rm docs/a.md; touch docs/a.md")]).await;
    assert_eq!(offered(&install, &chat).await, ["sum-up", "use"]);

    assert_eq!(press_and_wait(&install, &chat, "Sum%20up").await, chat);
    assert_eq!(install.dialogue().last().unwrap(), "user: SUM");
    press(&install, &chat, "absent").await.refused(404, "not-found");
}

#[tokio::test]
async fn a_plan_on_a_private_copy_is_handed_on_once_it_is_accepted() {
    let install = Install::serving().await;
    install.project("Site").await;
    let chat = install.chat_with(json!({"projectId": "site", "agent": "planner", "privateCopy": true})).await;
    install.results(&chat, [write("PLAN.md", "The plan")]).await;
    assert!(offered(&install, &chat).await.is_empty());
    let proposal = install.get(&format!("/chats/{chat}/proposal?wait=80")).await["proposal"].take();
    install.post(&format!("/proposals/{}/accept", proposal["id"].text()), json!({})).await;
    Install::until("the plan", async || offered(&install, &chat).await == [IMPLEMENT]).await;

    install.model.play([read("PLAN.md")]);
    let coders = press_and_wait(&install, &chat, IMPLEMENT).await;
    assert_has(&install.sent().results()[0], "The plan");
    assert_eq!(install.get(&format!("/chats/{coders}")).await["privateCopy"], true);
}

#[tokio::test]
async fn a_visiting_agent_leaves_its_memory_at_home_and_nobody_takes_its_place() {
    let install = Install::serving().await;
    let ada = install.ada().await;
    let (_, blank) = install.site().await;
    let chat = install.chat_with(json!({"projectId": "site", "agent": "ada"})).await;
    let [home] = install.results(&chat, [read("home:/MEMORY.md")]).await;
    assert_has(&home, "this chat has no `home:`");
    assert_has(&install.sent().system(), "ADA-SOUL");
    for absent in ["ADA-MEMORY", "ADA-PrimaryUser", "ADA-BOOTSTRAP"] {
        assert_lacks(&install.sent().text(), absent);
    }
    assert_lacks(&install.next_request(&blank).await.text(), "ADA-");

    install.delete("/agents/ada").await;
    let path = format!("/chats/{chat}");
    install
        .attempt(Method::POST, &format!("{path}/messages"), json!({"text": "Go"}))
        .await
        .refused(409, "no-agent");
    install.restore(&ada).await;
    assert_has(&install.next_request(&chat).await.system(), "ADA-goal");

    install.patch(&path, json!({"withAgent": ""})).await;
    assert_lacks(&install.next_request(&chat).await.system(), "ADA-");
    install.patch(&path, json!({"withAgent": "ada"})).await;
    assert_eq!(install.patch(&path, json!({"agent": "assistant"})).await["withAgent"], Value::Null);
    install.attempt(Method::PATCH, &path, json!({"withAgent": "ada"})).await.refused(422, "invalid");
}

#[tokio::test]
async fn a_bad_action_is_named_and_changes_nothing() {
    let install = Install::serving().await;
    let planner = install.post("/ready-made-agents/planner", Value::Null).await;
    let go = json!({"label": "Go on", "prompt": "Go"});
    for (actions, words) in [
        (json!([go, {"label": "Next", "prompt": " "}]), "Action 2: The prompt is empty"),
        (json!([go, {"label": "go-on!", "prompt": "Go"}]), "Two actions go by"),
        (json!([{"label": "A", "prompt": "Go", "agent": "nobody"}]), "names the agent \"nobody\""),
        (
            json!([{"label": "A", "prompt": "Go", "when": {"type": "file-exists", "path": "../a"}}]),
            "not a path inside",
        ),
        (json!(vec![&go; 21]), "20 actions at most"),
    ] {
        let answer = install.attempt(Method::PATCH, "/agents/planner", json!({"actions": actions})).await;
        assert_has(&answer.refused(422, "invalid"), words);
    }
    assert_eq!(install.post("/ready-made-agents/planner", Value::Null).await, planner);
}

#[tokio::test]
async fn the_command_line_declares_and_presses_them() {
    let install = Install::new().await;
    let project = install.project("Site").await;
    assert_has(&install.cli(&["agent", "add"]).await.exited(0).out, "Turns an idea into PLAN.md");
    install.model.play([write("PLAN.md", "The plan")]);
    let planned = install.json(&["run", "-p", "site", "--with", "planner", "An idea"]).await;
    let chat = planned["chatId"].text();
    let fresh = install.json(&["run", "--chat", chat, "/new"]).await;
    assert_eq!(fresh["withAgent"], install.json(&["agent", "show", "planner"]).await["id"]);
    assert_has(&install.cli(&["chat", "actions", chat]).await.exited(0).out, "with Coder");
    install.model.play([write("index.html", "Hello")]);
    assert_ne!(install.json(&["chat", "press", chat, IMPLEMENT]).await["chatId"], chat);
    assert!(project.folder.join("index.html").exists());

    let action =
        async |flags: &[&str]| install.cli(&[&["agent", "action", "coder", "Ship it"], flags].concat()).await;
    assert_has(&action(&["--always"]).await.exited(1).err, "give a --prompt");
    action(&["--prompt", "Ship", "--if-exists", "index.html"]).await.exited(0);
    assert_has(
        &action(&["--with", "Assistant"]).await.exited(0).out,
        "while index.html exists  with assistant",
    );
    assert_lacks(&action(&["--remove"]).await.exited(0).out, "Ship");

    let limit = async |flags: &[&str]| {
        install.json(&[&["agent", "edit", "coder"], flags].concat()).await["writeLimit"].take()
    };
    assert_eq!(limit(&["--write-only", "./src/"]).await, json!({"on": true, "paths": ["src/"]}));
    assert_eq!(limit(&["--goal", "New"]).await["on"], true);
    assert_eq!(limit(&["--write-anything"]).await["on"], false);
}
