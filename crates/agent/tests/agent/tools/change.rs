use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::Project;

#[tokio::test]
async fn write_makes_folders_and_shows_people_a_diff() {
    let project = Project::new();
    let created = project.call("write", json!({"path": "a/b/é.txt", "content": "one\n"})).await;
    assert_eq!(created.text, "Created a/b/é.txt (4 bytes).");
    assert_eq!(created.diff.unwrap(), "@@ -0,0 +1 @@\n+one\n");

    let replaced = project.call("write", json!({"path": "a/b/é.txt", "content": "two\n"})).await;
    assert_eq!(replaced.diff.unwrap(), "@@ -1 +1 @@\n-one\n+two\n");
    assert_eq!(project.get("a/b/é.txt"), b"two\n");
    assert_eq!(project.ok("ls", json!({"path": "a/b"})).await, "é.txt");
}

#[tokio::test]
async fn a_long_diff_is_cut() {
    let output = Project::new().call("write", json!({"path": "a", "content": "line\n".repeat(50_000)})).await;
    let diff = output.diff.unwrap();
    assert!(diff.len() < 65_000 && diff.ends_with("+line\n\\ The rest of this change is too long to show\n"));
}

#[tokio::test]
async fn write_keeps_the_mode_and_tells_of_lost_line_ends() {
    let project = Project::with(&[("run", "old\r\n")]);
    fs::set_permissions(project.at("run"), Permissions::from_mode(0o750)).unwrap();
    assert!(project.ok("write", json!({"path": "run", "content": "new\n"})).await.contains("were CRLF"));
    assert_eq!(fs::metadata(project.at("run")).unwrap().permissions().mode() & 0o7777, 0o750);
}

#[tokio::test]
async fn write_replaces_only_regular_files() {
    let project = Project::with(&[("folder/file", "")]);
    project.fifo("pipe");
    for (path, because) in [
        ("folder", "is a folder"),
        ("", "is a folder"),
        ("new/", "is a folder"),
        ("folder/file/below", "a folder is needed"),
        ("pipe", "pipe, socket or device"),
    ] {
        project.refused("write", json!({"path": path, "content": ""}), because).await;
    }
    assert_eq!(project.ok("ls", json!({})).await, "folder/\npipe");
}

#[tokio::test]
async fn delete_takes_a_full_folder_only_when_told_and_never_the_root() {
    let project = Project::with(&[("full/deep/a", ""), ("other/b", "")]);
    project.refused("delete", json!({"path": "full"}), "recursive").await;
    project.refused("delete", json!({"path": "absent"}), "no such file").await;
    for root in ["", ".", "full/..", project.at("").to_str().unwrap()] {
        project.refused("delete", json!({"path": root, "recursive": true}), "itself").await;
    }
    project.ok("delete", json!({"path": "full", "recursive": true})).await;
    project.ok("delete", json!({"path": "other/b"})).await;
    project.ok("delete", json!({"path": "other"})).await;
    assert_eq!(project.ok("ls", json!({})).await, "[The folder is empty.]");
}

#[tokio::test]
async fn delete_takes_a_link_and_leaves_its_target() {
    let project = Project::with(&[("../kept/a", "kept"), ("folder/b", "")]);
    project.link("link", "../kept");
    project.link("folder/link", "../../kept");
    for path in ["link/", "folder"] {
        project.ok("delete", json!({"path": path, "recursive": true})).await;
    }
    assert_eq!(project.ok("ls", json!({})).await, "[The folder is empty.]");
    assert_eq!(project.get("../kept/a"), b"kept");
}
