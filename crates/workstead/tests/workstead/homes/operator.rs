//! What the operator allows and switches off, for every user.

use std::{fs, os::unix::fs::symlink};

use serde_json::{Value, json};
use workstead_scripted::call;

use super::ls;
use crate::harness::{Install, Json, Method, Signal, assert_has, assert_lacks, bash, read, write};

#[tokio::test]
async fn a_home_reaches_the_allowed_directories_and_a_project_does_not() {
    let mut install = Install::new().await;
    let (shared, other) = (install.folder("shared"), install.folder("other"));
    fs::write(other.join("secret"), "SECRET-1").unwrap();
    symlink(other.join("secret"), shared.join("link")).unwrap();
    symlink(&shared, install.root.join("alias")).unwrap();
    let (shared, other) = (shared.display(), other.display());
    let toml = format!("tools.allowed_directories = ['{}/alias']", install.root.display());
    fs::write(install.folder("data").join("workstead.toml"), toml).unwrap();
    install.start().await;

    let (_, in_project) = install.site().await;
    let calls = [write(&format!("{shared}/no"), "x"), bash(&format!("touch {shared}/no"))];
    install.results(&in_project, calls).await;
    assert!(!install.root.join("shared/no").exists());

    let member = install.person("bo", "Default", "member").await;
    install.act_as(&member.token);
    let (_, homeless) = install.pi("none").await;
    for chat in [&install.chat().await, &homeless] {
        let calls = [
            write(&format!("{shared}/note"), chat),
            bash(&format!("cp {shared}/note {shared}/copy; cat {other}/secret")),
            read(&format!("{other}/secret")),
            read(&format!("{shared}/link")),
        ];
        install.results(chat, calls).await;
        assert_has(&install.sent().system(), &shared.to_string());
        assert_lacks(&install.sent().text(), "SECRET-1");
        assert_eq!(&fs::read_to_string(install.root.join("shared/copy")).unwrap(), chat);
    }
    assert_has(&install.results(&homeless, [write("plain", "x")]).await[0], "give a full path");

    install.patch("/agents/pi", json!({"home": "drive"})).await;
    assert_lacks(&install.results(&homeless, [ls(&shared.to_string())]).await[0], "copy");
    assert!(!install.sent().tools().contains(&"bash".into()));
}

#[tokio::test]
async fn allowed_directories_cross_no_organization_and_show_no_path_in_the_owners_home() {
    let mut install = Install::new().await;
    let [neutral, at_home] = ["shared", "home/notes"].map(|name| install.folder(name).display().to_string());
    install.set("WORKSTEAD_TOOLS__ALLOWED_DIRECTORIES", &format!("{neutral},~/notes"));
    install.start().await;
    let (colleague, stranger) =
        (install.person("bo", "Default", "member").await, install.person("cy", "Other", "owner").await);
    for (token, reached) in [
        (install.token.clone(), [true, true]),
        (colleague.token, [true, false]),
        (stranger.token, [false, false]),
    ] {
        install.act_as(&token);
        let chat = install.chat().await;
        for (folder, is_reached) in [&neutral, &at_home].into_iter().zip(reached) {
            let [by_tool, by_shell] = ["tool", "shell"].map(|way| format!("{folder}/{chat}-{way}"));
            install.results(&chat, [write(&by_tool, "x"), bash(&format!("touch {by_shell}"))]).await;
            assert_eq!(
                [by_tool, by_shell].map(|file| fs::exists(file).unwrap()),
                [is_reached; 2],
                "{folder}"
            );
            assert_eq!(install.sent().system().contains(folder), is_reached, "{folder}");
        }
    }
}

#[tokio::test]
async fn lists_are_read_from_the_environment_and_checked() {
    let mut install = Install::new().await;
    let root = install.root.display().to_string();
    for list in [format!("{root}/a,{root}/b"), format!("[\"{root}/a\", \"{root}/b\"]")] {
        install.set("WORKSTEAD_TOOLS__ALLOWED_DIRECTORIES", &list);
        install.json(&["run", "Hello"]).await;
        assert_has(&install.sent().system(), &format!("{root}/a\n"));
        assert_has(&install.sent().system(), &format!("{root}/b"));
    }
    for folder in ["/", &root, &format!("{root}/data/workspaces"), "~"] {
        install.set("WORKSTEAD_TOOLS__ALLOWED_DIRECTORIES", folder);
        assert_has(
            &install.cli(&["agent", "list"]).await.exited(1).err,
            "`tools.allowed_directories` cannot have",
        );
    }
    install.set("WORKSTEAD_TOOLS__ALLOWED_DIRECTORIES", "");

    install.set("WORKSTEAD_DISABLE", "publish,porjects");
    let refusal = install.cli(&["agent", "list"]).await.exited(1).err;
    assert_has(&refusal, "`porjects`");
    assert_has(&refusal, "`projects` or `publish`");
    install.set("WORKSTEAD_DISABLE", "publish");
    install.start().await;
    assert_eq!(install.get("/me").await["disabled"], json!(["publish"]));
    install.get("/projects").await;
}

#[tokio::test]
async fn with_projects_off_nothing_reaches_one() {
    let mut install = Install::serving().await;
    let (project, chat) = install.site().await;
    install.model.play([write("made", "x")]);
    let run = install.ask(&chat, "Go").await;
    let (id, trashed) = (install.get("/projects/site").await["id"].clone(), install.project("Old").await);
    let old = install.get(&format!("/projects/{}", trashed.slug)).await;
    install.delete("/projects/old").await;
    install.set("WORKSTEAD_DISABLE", "[\"projects\"]");
    install.restart(Signal::TERM).await;

    assert_eq!(install.get("/me").await["disabled"], json!(["projects", "publish"]));
    assert!(install.routes().await.iter().all(|(_, path)| !path.contains("project")));
    for (method, path, body) in [
        (Method::GET, "/projects", Value::Null),
        (Method::GET, "/projects/site/files/made", Value::Null),
        (Method::GET, &format!("/folders/{}/jobs", id.text()), Value::Null),
        (Method::POST, "/folders/site/terminals", json!({})),
        (Method::POST, "/chats", json!({"projectId": id})),
        (Method::POST, &format!("/runs/{}/undo", run["id"].text()), json!({})),
        (Method::POST, &format!("/trash/{}/restore", old["id"].text()), Value::Null),
    ] {
        install.attempt(method, path, body).await.refused(404, "projects-off");
    }
    assert!(project.folder.join("made").exists());

    assert_eq!(install.logged(&chat, "message").await.len(), 1);
    let more =
        install.attempt(Method::POST, &format!("/chats/{chat}/messages"), json!({"text": "More"})).await;
    assert_has(&more.refused(409, "unbound"), "switched off");
    install.patch(&format!("/chats/{chat}"), json!({"agent": "assistant"})).await;
    let [set_up] = install.results(&chat, [call("create_project", json!({"name": "New"}))]).await;
    assert_has(&set_up, "no tool `create_project`");
    for name in ["create_project", "search_chats"] {
        assert_lacks(&install.get("/tools").await.to_string(), name);
    }

    assert_has(&install.cli(&["project", "list"]).await.exited(1).err, "`disable`");
    install.repository("code");
    let ran = install.cli_in(&install.folder("code"), &["run", "Hello"]).await.exited(0);
    assert_has(&ran.err, "Projects are switched off, so this happens in Home.");
}

#[tokio::test]
async fn no_switch_script_or_grant_gets_around_the_operator() {
    let mut install = Install::new().await;
    install.set("WORKSTEAD_TOOLS__FILESYSTEM", "false");
    install.start().await;
    let (granted, (pi, chat)) = (install.folder("granted"), install.pi("folder").await);
    let grant = json!({"kind": "folder", "path": granted, "writable": true});
    install.post(&format!("/folders/{pi}/grants"), grant).await;
    let all = json!({"on": ["write", "create_project", "bash", "job", "codemode"]});
    for layer in ["/tools", "/agents/pi/tools", &format!("/chats/{chat}/tools")] {
        install.put(layer, all.clone()).await;
    }
    let made = granted.join("made");
    let script = format!("await tools.write({})", json!({"path": made, "content": "x"}));
    let script = || call("codemode", json!({"code": script}));
    install.results(&chat, [script()]).await;
    assert_eq!(install.sent().tools(), ["bash", "web_fetch", "codemode", "load_tools"]);
    assert!(!made.exists());

    install.set("WORKSTEAD_TOOLS__FILESYSTEM", "true");
    install.restart(Signal::TERM).await;
    install.results(&chat, [script()]).await;
    fs::remove_file(&made).unwrap();

    install.set("WORKSTEAD_TOOLS__CODE_EXECUTION", "false");
    install.restart(Signal::TERM).await;
    let outside = call("bash", json!({"command": "true", "outside": true}));
    for result in install.results(&chat, [script(), outside, call("job", json!({}))]).await {
        assert_has(&result, "there is no tool");
    }
}
