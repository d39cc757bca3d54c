//! Workspaces share an organization's providers, and nothing of each other's.

use std::{fs, path::Path};

use futures::future::join_all;
use serde_json::{Value, json};
use workstead_scripted::say;

use crate::harness::{Answer, Events, Install, Json, Method, Signal, assert_has, assert_lacks, write};

async fn make_work(install: &Install) -> Value {
    install.post("/workspaces", json!({"name": "Work"})).await
}

async fn chat_at_work(install: &Install, new: Value) -> String {
    install.post("/chats?workspace=work", new).await["id"].text().into()
}

async fn link(install: &Install, workspace: &str, name: &str, folder: &Path) -> Answer {
    let new = json!({"name": name, "workingDirectory": folder});
    install.attempt(Method::POST, &format!("/projects?workspace={workspace}"), new).await
}

async fn assert_missing(install: &Install, path: &str) {
    install.attempt(Method::GET, path, Value::Null).await.refused(404, "not-found");
}

#[tokio::test]
async fn a_workspace_is_made_and_renamed_and_answers_to_both_names() {
    let install = Install::serving().await;
    let work = make_work(&install).await;
    assert_eq!((work["slug"].text(), &work["isPersonal"]), ("work", &json!(false)));
    install.patch("/workspaces/work", json!({"name": "Day job"})).await;
    install.patch("/workspaces/personal", json!({"name": "Home"})).await;
    let all = install.get("/workspaces").await;
    assert_eq!((all.each("slug"), all.each("name")), (vec!["personal", "work"], vec!["Home", "Day job"]));

    let agents = install.get("/agents?workspace=work").await;
    assert_ne!(agents.each("id"), install.get("/agents").await.each("id"));
    for key in ["day-job", "Day%20job", work["id"].text()] {
        assert_eq!(install.get(&format!("/agents?workspace={key}")).await, agents);
    }
    for (name, status, code) in [
        ("WORK", 409, "name-taken"),
        ("day job", 409, "name-taken"),
        ("Personal", 409, "name-taken"),
        ("!", 422, "invalid"),
        ("a\0", 422, "invalid"),
    ] {
        install.attempt(Method::POST, "/workspaces", json!({"name": name})).await.refused(status, code);
    }
    install
        .attempt(Method::PATCH, "/workspaces/work", json!({"name": "home"}))
        .await
        .refused(409, "name-taken");
}

#[tokio::test]
async fn every_route_refuses_an_unknown_workspace() {
    let install = Install::serving().await;
    let mut routes = install.routes().await;
    // A sign-in code stands for no caller yet, and a webhook has its own.
    routes.retain(|(_, path)| {
        path != "/sessions" && !matches!(path.split('/').nth(1), Some("sign-in" | "hooks"))
    });
    for (method, path) in routes {
        let answer = install.attempt(method, &format!("{path}?workspace=nowhere"), Value::Null).await;
        assert_has(&answer.refused(404, "not-found"), "workspace \"nowhere\"");
    }
    for key in ["", "%00", &install.chat().await] {
        assert_missing(&install, &format!("/projects?workspace={key}")).await;
    }
}

#[tokio::test]
async fn what_is_made_or_set_in_one_workspace_shows_in_no_other() {
    let install = Install::serving().await;
    make_work(&install).await;
    install.post("/projects", json!({"name": "Site", "instructions": "PERSONAL-rules"})).await;
    let lists = [
        "/projects?",
        "/agents?",
        "/modes?",
        "/statuses?",
        "/tools?",
        "/chats?",
        "/trash?",
        "/search?q=zebra&",
    ];
    let look = async |key: &str| {
        let (paths, install) = (lists.map(|list| format!("{list}workspace={key}")), &install);
        join_all(paths.iter().map(|path| install.get(path))).await
    };
    let (personal, fresh) = (look("personal").await, look("work").await);

    install.post("/projects?workspace=work", json!({"name": "Site", "instructions": "WORK-rules"})).await;
    install.post("/agents?workspace=work", json!({"name": "Scout"})).await;
    install.post("/modes?workspace=work", json!({"name": "Terse"})).await;
    install.put("/statuses?workspace=work", json!({"items": [{"name": "Open"}]})).await;
    install.put("/tools?workspace=work", json!({"off": ["bash"], "on": []})).await;
    install.delete(&format!("/chats/{}", chat_at_work(&install, json!({"title": "Old"})).await)).await;
    let chat = chat_at_work(&install, json!({"projectId": "site"})).await;
    let run = install.ask(&chat, "A zebra").await;
    let sent = install.sent().body.to_string();
    assert_has(&sent, "WORK-rules");
    assert_lacks(&sent, "PERSONAL-rules");
    assert_lacks(&sent, "\"name\":\"bash\"");

    assert_eq!(look("personal").await, personal);
    for (now, before) in look("work").await.iter().zip(&fresh) {
        assert_ne!(now, before);
    }
    let project = install.get("/projects/site?workspace=work").await;
    for path in [
        format!("/chats/{chat}"),
        format!("/runs/{}", run["id"].text()),
        format!("/projects/{}", project["id"].text()),
    ] {
        assert_eq!(install.get(&path).await, install.get(&format!("{path}?workspace=work")).await);
        assert_missing(&install, &format!("{path}?workspace=personal")).await;
    }
    let away = json!({"projectId": personal[0].each("id")[0]});
    install.attempt(Method::PATCH, &format!("/chats/{chat}"), away).await.refused(404, "not-found");
}

#[tokio::test]
async fn a_listener_hears_of_its_own_workspace_alone() {
    let install = Install::serving().await;
    make_work(&install).await;
    let mut events = Events::open(install.request(Method::GET, "/events?workspace=work")).await;
    install.chat().await;
    let chat = chat_at_work(&install, json!({})).await;
    assert_eq!(events.until("chat").await, [json!({"type": "chat", "id": chat})]);
}

#[tokio::test]
async fn a_run_in_a_second_workspace_goes_on_there_after_a_crash() {
    let mut install = Install::serving().await;
    make_work(&install).await;
    let other = install.project("Site").await;
    let site = install.post("/projects?workspace=work", json!({"name": "Site"})).await;
    let chat = chat_at_work(&install, json!({"projectId": "site"})).await;
    let (run, _held) = install.in_mid_answer(&chat, "Lost words").await;
    install.model.play([write("made.txt", "after"), say("Written")]);
    install.restart(Signal::KILL).await;

    assert_eq!(install.ends(&run, "done").await["text"], "Written");
    assert_eq!(fs::read_to_string(Path::new(site["path"].text()).join("made.txt")).unwrap(), "after");
    assert!(!other.folder.join("made.txt").exists());
}

#[tokio::test]
async fn the_settings_folders_are_the_personal_workspaces_alone() {
    let mut install = Install::new().await;
    let (root, home) = (install.folder("code/root"), install.folder("agent"));
    install.set("WORKSTEAD_PROJECTS_ROOT", root.to_str().unwrap());
    install.set("WORKSTEAD_AGENT_HOME", home.to_str().unwrap());
    install.start().await;
    make_work(&install).await;
    let found = install.folder("code/root/found");
    let site = install.post("/projects?workspace=work", json!({"name": "Site"})).await;
    install.post("/agents/assistant/setup?workspace=work", Value::Null).await;

    assert!(Path::new(site["path"].text()).starts_with(install.folder("data")));
    assert_eq!(fs::read_dir(&home).unwrap().count(), 0);
    assert_eq!(install.get("/projects?workspace=work").await.each("name"), ["Site"]);
    link(&install, "work", "Found", &found).await.refused(409, "folder-taken");
    for folder in [&install.folder("code"), &home] {
        link(&install, "work", "Ours", folder).await.refused(422, "bad-folder");
    }
    link(&install, "personal", "Theirs", Path::new(site["path"].text())).await.refused(422, "bad-folder");
}

#[tokio::test]
async fn a_folder_belongs_to_one_workspace() {
    let mut install = Install::serving().await;
    make_work(&install).await;
    let shop = install.folder("code/shop");
    let project = link(&install, "work", "Shop", &shop).await.ok();
    for folder in ["code", "code/shop", "code/shop/src"] {
        let refusal = link(&install, "personal", "Mine", &install.folder(folder)).await;
        assert_has(&refusal.refused(409, "folder-taken"), "\"Shop\" in the workspace \"Work\"");
    }

    let wanted = install.folder("wanted");
    let tries = join_all(["work", "personal"].map(|key| link(&install, key, "Wanted", &wanted))).await;
    assert_eq!(tries.iter().filter(|answer| answer.status == 201).count(), 1, "{tries:#?}");

    install.set("WORKSTEAD_PROJECTS_ROOT", install.folder("code").to_str().unwrap());
    install.restart(Signal::TERM).await;
    assert_missing(&install, "/projects/shop").await;
    install.delete("/projects/shop?workspace=work").await;
    install.get("/projects/shop").await;
    let restore = format!("/trash/{}/restore", project["id"].text());
    install.attempt(Method::POST, &restore, Value::Null).await.refused(409, "folder-taken");
}

#[tokio::test]
async fn only_an_empty_workspace_is_deleted_and_all_that_was_left_in_it_comes_back() {
    let install = Install::serving().await;
    let work = make_work(&install).await;
    let delete =
        async |key: &str| install.attempt(Method::DELETE, &format!("/workspaces/{key}"), Value::Null).await;
    delete("personal").await.refused(409, "personal-workspace");
    install.post("/projects?workspace=work", json!({"name": "Site"})).await;
    delete("work").await.refused(409, "not-empty");
    install.delete("/projects/site?workspace=work").await;
    let chat = chat_at_work(&install, json!({})).await;
    install.ask(&chat, "Hello").await;
    delete("work").await.refused(409, "not-empty");
    install.delete(&format!("/chats/{chat}")).await;
    let card = chat_at_work(&install, json!({"prompt": "Later"})).await;
    install.upload("/agents/assistant/files/MEMORY.md?workspace=work", "Remember").await;

    delete("work").await.ok();
    assert_missing(&install, "/agents?workspace=work").await;
    assert_missing(&install, &format!("/chats/{card}")).await;
    make_work(&install).await;
    install.restore(&work).await;
    assert_eq!(install.get("/workspaces").await.each("name"), ["Personal", "Work 2", "Work"]);
    assert_eq!(install.download("/agents/assistant/files/MEMORY.md?workspace=work-2").await, "Remember");
    assert_eq!(install.get(&format!("/chats/{card}")).await["prompt"], "Later");
    assert_eq!(install.get("/trash?workspace=work-2").await.each("name"), ["Hello", "Site"]);
}

#[tokio::test]
async fn the_purge_covers_every_workspaces_trash_and_deleted_workspaces() {
    let mut install = Install::serving().await;
    let folders = install.folder("data/workspaces");
    let (work, gone) =
        (make_work(&install).await, install.post("/workspaces", json!({"name": "Gone"})).await);
    let site = install.post("/projects?workspace=work", json!({"name": "Site"})).await;
    install.delete("/projects/site?workspace=work").await;
    let chat = install.post("/chats?workspace=gone", json!({})).await;
    install.model.play([write("note.txt", "old")]);
    install.ask(chat["id"].text(), "Write").await;
    install.delete(&format!("/chats/{}", chat["id"].text())).await;
    install.delete("/workspaces/gone").await;
    let trashed = folders.join(work["id"].text()).join("projects/.trash").join(site["id"].text());
    let old = [trashed, folders.join(gone["id"].text())];
    assert!(old.iter().all(|folder| folder.exists()));

    install.age_trash(31).await;
    install.restart(Signal::TERM).await;
    Install::until("the purge", async || !old.iter().any(|folder| folder.exists())).await;
    for key in ["personal", "work"] {
        assert_eq!(install.get(&format!("/trash?workspace={key}")).await["items"], json!([]));
    }
}

#[tokio::test]
async fn the_command_line_finds_the_workspace_of_a_folder_and_of_a_chat() {
    let install = Install::new().await;
    install.json(&["workspace", "create", "Work"]).await;
    install.json(&["workspace", "rename", "work", "Day job"]).await;
    assert_has(&install.cli(&["workspace", "list"]).await.exited(0).out, "Day job");
    let (shop, inside) = (install.folder("shop"), install.folder("shop/src"));
    install.json(&["-w", "work", "project", "create", "Shop", "--dir", shop.to_str().unwrap()]).await;
    assert_eq!(install.json(&["project", "list"]).await["items"], json!([]));
    assert_has(&install.cli(&["-w", "play", "project", "list"]).await.exited(1).err, "no workspace \"play\"");

    install.model.play([write("made.txt", "here")]);
    let run = install.cli_in(&inside, &["run", "Go", "--json"]).await.exited(0).json();
    assert!(shop.join("made.txt").exists());
    install.cli_in(&inside, &["undo"]).await.exited(0);
    assert!(!shop.join("made.txt").exists());
    install.cli_in(&inside, &["-w", "personal", "project", "show"]).await.exited(2);

    let chat = run["chatId"].text();
    install.json(&["run", "More", "--chat", chat]).await;
    install.json(&["run", "/new", "--chat", chat]).await;
    install.json(&["chat", "move", chat, "--project", "home"]).await;
    assert_eq!(install.json(&["chat", "list", "--workspace", "work"]).await["items"].list().len(), 2);
    assert_eq!(install.json(&["chat", "list"]).await["items"], json!([]));

    assert_has(&install.cli(&["workspace", "delete", "work"]).await.exited(1).err, "still has projects");
    let spare = install.json(&["workspace", "create", "Spare"]).await;
    assert_has(&install.cli(&["workspace", "delete", "spare"]).await.exited(0).out, spare["id"].text());
    install.json(&["trash", "restore", spare["id"].text()]).await;
    assert_eq!(install.json(&["workspace", "list"]).await.each("slug"), ["personal", "work", "spare"]);
}
