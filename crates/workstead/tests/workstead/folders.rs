//! Which folders are projects, and where homes and projects lie.

use std::{collections::BTreeSet, fs, os::unix::fs::symlink};

use serde_json::json;

use crate::harness::{Install, Json, assert_has, assert_lacks, bash, write};

async fn with_own_folders() -> Install {
    let mut install = Install::new().await;
    install.set("WORKSTEAD_PROJECTS_ROOT", install.folder("projects").to_str().unwrap());
    install.set("WORKSTEAD_AGENT_HOME", install.folder("agent").to_str().unwrap());
    install.start().await;
    install
}

#[tokio::test]
async fn any_folder_under_the_root_is_a_project_with_its_own_instructions() {
    let install = with_own_folders().await;
    let long = "x".repeat(255);
    let names = [
        "My Site",
        "my_site",
        "日本語",
        "Cafe\u{301} 2",
        "🚀",
        "---",
        "Home",
        " a ",
        "a\nb",
        "-rf $x",
        &long,
    ];
    for (number, name) in names.iter().enumerate() {
        fs::write(install.folder(&format!("projects/{name}")).join("AGENTS.md"), format!("Rule {number}."))
            .unwrap();
    }
    install.folder("projects/.hidden");
    fs::write(install.root.join("projects/file.txt"), "").unwrap();
    symlink(install.folder("outside"), install.root.join("projects/link")).unwrap();

    let listed = install.get("/projects").await;
    assert_eq!(listed.each("slug").into_iter().collect::<BTreeSet<_>>().len(), names.len());
    for (number, name) in names.iter().enumerate() {
        let folder = install.root.join("projects").join(name);
        let project = listed["items"].list().iter().find(|project| project["path"] == json!(folder)).unwrap();
        let chat = install.chat_with(json!({"projectId": project["slug"]})).await;
        assert_eq!(install.results(&chat, [bash("cat AGENTS.md")]).await, [format!("Rule {number}.")]);
        assert_has(&install.sent().system(), &format!("Rule {number}."));
    }
    assert_eq!(install.get("/projects").await["items"].list().len(), names.len());
}

#[tokio::test]
async fn agent_home_is_the_first_agents_alone_and_the_trash_is_no_project() {
    let install = with_own_folders().await;
    fs::write(install.root.join("agent/SOUL.md"), "Be calm").unwrap();
    assert_has(&install.next_request(&install.chat().await).await.system(), "Be calm");
    install.post("/agents", json!({"name": "Ada"})).await;
    install.results(&install.chat_with(json!({"agent": "ada"})).await, [write("hers", "x")]).await;
    assert_lacks(&install.sent().text(), "Be calm");
    assert!(!install.root.join("agent/hers").exists());

    install.folder("projects/found");
    install.delete("/projects/found").await;
    assert_eq!(install.get("/projects").await["items"], json!([]));
    install.restore(&install.get("/trash").await["items"][0]).await;
    assert!(install.root.join("projects/found").is_dir());
}

#[tokio::test]
async fn an_archived_project_leaves_the_list_and_loses_nothing() {
    let install = Install::serving().await;
    let (_, chat) = install.site().await;
    install.save("/projects/site/notes", "Rye first").await;
    for archived in [true, false] {
        install.patch("/projects/site", json!({"archived": archived})).await;
        assert_eq!(install.get(&format!("/projects?archived={archived}")).await.each("slug"), ["site"]);
        assert_eq!(install.get(&format!("/projects?archived={}", !archived)).await["items"], json!([]));
        assert_has(&install.next_request(&chat).await.system(), "Rye first");
    }
}
