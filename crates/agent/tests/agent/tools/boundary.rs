use std::fs;

use serde_json::{Value, json};

use super::Project;

fn changes(path: &str) -> [(&'static str, Value); 3] {
    [
        ("write", json!({"path": path, "content": "new"})),
        ("edit", json!({"path": path, "old_string": "old", "new_string": "new"})),
        ("delete", json!({"path": path, "recursive": true})),
    ]
}

#[tokio::test]
async fn no_tool_reaches_outside() {
    let project = Project::with(&[("../app-old/secret", "old")]);
    let sibling = project.top.path().join("app-old");
    project.link("relative", "../app-old");
    project.link("absolute", &sibling);
    project.link("roundabout", project.at("../app-old"));

    for folder in ["../app-old", sibling.to_str().unwrap(), "relative", "absolute", "roundabout"] {
        let file = format!("{folder}/secret");
        let reads = [
            ("read", json!({"path": file})),
            ("ls", json!({"path": folder})),
            ("find", json!({"pattern": "*", "path": folder})),
            ("grep", json!({"pattern": "old", "path": folder})),
            ("grep", json!({"pattern": "old", "path": file})),
        ];
        for (tool, arguments) in reads.into_iter().chain(changes(&file)) {
            project.refused(tool, arguments, "outside").await;
        }
    }
    project.link("dangling", sibling.join("new"));
    project.refused("write", json!({"path": "dangling", "content": ""}), "outside").await;
    project.link("file", sibling.join("secret"));
    assert!(project.ok("grep", json!({"pattern": "old"})).await.starts_with("No matches"));

    assert_eq!(project.get("../app-old/secret"), b"old");
    assert_eq!(fs::read_dir(sibling).unwrap().count(), 1);
}

#[tokio::test]
async fn an_ignore_file_that_leads_out_is_not_read() {
    let project = Project::with(&[("../rules", "a"), ("../.gitignore", "a"), ("a", "")]);
    project.link(".gitignore", "../rules");
    project.fifo(".ignore");
    assert_eq!(project.ok("find", json!({"pattern": "a"})).await, "a");
}

#[tokio::test]
async fn absolute_paths_and_links_that_stay_inside_work() {
    let project = Project::with(&[("real/a", "")]);
    project.link("real/up", "../real/a");
    project.link("absolute", project.at("real/a"));
    project.link("folder", project.at("real"));
    for path in [project.at("real/a").to_str().unwrap(), "real/up", "absolute", "folder/a"] {
        project.ok("write", json!({"path": path, "content": path})).await;
        assert_eq!(project.get("real/a"), path.as_bytes());
        assert_eq!(project.ok("read", json!({"path": path})).await, format!("1\t{path}\n"));
    }
    assert_eq!(project.ok("ls", json!({})).await, "absolute@\nfolder@\nreal/");
    assert_eq!(project.ok("ls", json!({"path": "folder"})).await, "a\nup@");

    project.link("ahead", "not/yet");
    project.ok("write", json!({"path": "ahead", "content": "now"})).await;
    assert_eq!(project.get("not/yet"), b"now");
}

#[tokio::test]
async fn a_loop_of_links_is_an_error() {
    let project = Project::new();
    project.link("loop", "loop");
    project.refused("read", json!({"path": "loop"}), "symbolic links").await;
    project.refused("write", json!({"path": "loop", "content": ""}), "symbolic links").await;
}

#[tokio::test]
async fn assets_can_be_read_and_not_changed() {
    let project = Project::with(&[("../assets/brief.md", "old")]);
    for path in ["$ASSETS/brief.md", project.top.path().join("assets/brief.md").to_str().unwrap()] {
        assert_eq!(
            project.ok("grep", json!({"pattern": "old", "path": path})).await,
            "$ASSETS/brief.md:1:old"
        );
        for (tool, arguments) in changes(path) {
            project.refused(tool, arguments, "read-only").await;
        }
    }
}

#[tokio::test]
async fn the_files_of_git_can_be_read_and_not_changed() {
    let repository = ["bare/HEAD", "bare/config", "bare/objects/a", "bare/refs/a"];
    let project = Project::with(&repository.map(|path| (path, "old")));
    project.put(".git/config", "old");
    project.put("vendor/lib/.git/config", "old");
    project.link("settings", ".git");
    project.link("far", project.at("vendor/lib/.git"));
    for path in [
        ".git",
        ".git/config",
        ".GIT/hooks/pre-commit",
        "vendor/lib/.git/config",
        "new/.Git",
        "settings/config",
        "far/hooks/pre-commit",
        "bare/config",
    ] {
        for (tool, arguments) in changes(path) {
            project.refused(tool, arguments, "use git in bash").await;
        }
    }
    project.link("hook", ".git/hooks/pre-commit");
    project.refused("write", json!({"path": "hook", "content": ""}), "use git in bash").await;
    assert_eq!(project.ok("read", json!({"path": ".git/config"})).await, "1\told\n");

    project.ok("write", json!({"path": ".github/.gitignore", "content": ""})).await;
    project.ok("delete", json!({"path": "settings"})).await;
    project.ok("delete", json!({"path": "vendor", "recursive": true})).await;
    assert_eq!(project.ok("ls", json!({"path": ".git"})).await, "config");
}

#[tokio::test]
async fn a_git_directory_cannot_be_put_together_in_any_order() {
    for last in ["HEAD", "objects/a", "refs/a"] {
        let project = Project::with(&[("s/config", "")]);
        for part in ["HEAD", "objects/a", "refs/a"].into_iter().filter(|part| *part != last) {
            project.ok("write", json!({"path": format!("s/{part}"), "content": ""})).await;
        }
        project
            .refused("write", json!({"path": format!("s/{last}"), "content": ""}), "use git in bash")
            .await;
    }
}
