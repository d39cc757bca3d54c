use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use workstead_files::MAX_COPIED_ENTRIES;

use super::Project;

fn copy(from: &str, to: &str) -> Value {
    json!({"from": from, "to": to})
}

#[tokio::test]
async fn any_bytes_go_between_roots_and_stay_executable() {
    let project = Project::with(&[("plain", "text")]);
    let bytes: Vec<u8> = (0..=250).cycle().take(1_000_000).collect();
    project.put("../assets/tool", &bytes);
    fs::set_permissions(project.at("../assets/tool"), Permissions::from_mode(0o4755)).unwrap();
    let mode = |path| fs::metadata(project.at(path)).unwrap().permissions().mode() & 0o7100;

    let text = project.ok("copy", copy("$ASSETS/tool", "bin/")).await;
    assert_eq!(text, "Copied $ASSETS/tool to bin/tool (1000000 bytes).");
    assert_eq!((project.get("bin/tool"), mode("bin/tool")), (bytes, 0o100));

    let text = project.ok("copy", copy("plain", "project:/assets")).await;
    assert_eq!(text, "Copied plain to project:/assets/plain (4 bytes).");
    assert_eq!(mode("../project/assets/plain"), 0);
    let text = project.ok("copy", copy("project:/assets/plain", "bin/tool")).await;
    assert!(text.ends_with("This replaced bin/tool."), "{text}");
    assert_eq!(project.text("bin/tool"), "text");
}

#[tokio::test]
async fn a_folder_goes_whole_but_for_what_is_named() {
    let project = Project::with(&[("site/a", "1"), ("site/node_modules/b", "22"), ("site/.git/config", "")]);
    fs::create_dir(project.at("site/empty")).unwrap();
    project.link("site/link", "../../home");
    project.fifo("site/pipe");
    assert_eq!(
        project.ok("copy", copy("site", "project:/saved")).await,
        "Copied site to project:/saved (2 files, 3 bytes). \
         Left out, as symlinks, special files or git's own: site/.git, site/link, site/pipe."
    );
    assert_eq!(project.ok("ls", json!({"path": "project:/saved"})).await, "a\nempty/\nnode_modules/");

    project.put("saved/a", "old");
    project.put("saved/mine", "mine");
    assert!(project.ok("copy", copy("project:/saved", ".")).await.ends_with("This replaced saved/a."));
    assert_eq!([project.text("saved/a"), project.text("saved/mine")], ["1", "mine"]);
}

#[tokio::test]
async fn a_copy_that_cannot_be_made_names_the_path_and_changes_nothing() {
    let project = Project::with(&[("d/f", "a"), ("file", "b")]);
    project.fifo("pipe");
    for (from, to, because) in [
        ("missing", "new/x", "missing: no such file"),
        ("pipe", "new/x", "pipe: is a pipe"),
        ("d/f", "$ASSETS/f", "$ASSETS/f: is read-only"),
        ("d/f", "../f", "../f: leads outside"),
        ("d/f", ".git/hooks/pre-commit", "git's own files"),
        ("d/f", "d", "onto or into itself"),
        ("d", "d/inner", "onto or into itself"),
        ("d", "file", "file: a file stands where a folder is needed"),
    ] {
        project.refused("copy", copy(from, to), because).await;
    }
    assert_eq!(project.ok("find", json!({"pattern": "*"})).await, "d/\nd/f\nfile\npipe");
}

#[tokio::test]
async fn a_folder_that_fails_half_way_says_how_far_it_got() {
    let project = Project::with(&[("d/a", "a"), ("d/b", "b"), ("to/d/b/inner", "")]);
    let because = "to/d/b: is a folder, not a file. The copy stopped there. Files copied before that: 1.";
    project.refused("copy", copy("d", "to"), because).await;
}

#[tokio::test]
async fn too_large_a_folder_is_refused_before_anything_is_written() {
    let project = Project::with(&[("d/f", "")]);
    for number in 0..MAX_COPIED_ENTRIES {
        fs::hard_link(project.at("d/f"), project.at(&format!("d/{number}"))).unwrap();
    }
    project.refused("copy", copy("d", "new"), "over 10000 files").await;
    assert!(!project.at("new").exists());
}
