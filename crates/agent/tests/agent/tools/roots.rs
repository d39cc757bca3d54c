use std::fs;
use std::process::Command;
use std::sync::Arc;

use serde_json::{Value, json};
use workstead_agent::tools::Toolbox;
use workstead_files::{Access, Folder, Roots};

use super::Project;

fn write(path: &str) -> Value {
    json!({"path": path, "content": "new"})
}

#[tokio::test]
async fn a_root_is_reached_by_its_prefix_and_spelled_so_that_it_can_be_typed_back() {
    let project = Project::new();
    for typed in ["project:/memory/a.md", "project:memory/a.md", "Project:/memory/a.md", "/memory/a.md"] {
        assert!(project.ok("write", write(typed)).await.contains(" project:/memory/a.md "), "{typed}");
    }
    assert_eq!(project.text("../project/memory/a.md"), "new");
    assert_eq!(
        project.ok("grep", json!({"pattern": "new", "path": "project:"})).await,
        "project:/memory/a.md:1:new"
    );
    assert_eq!(project.ok("ls", json!({})).await, "[The folder is empty.]");
    for outside in ["project:/../home/x", "project:../x", "/memory/../x", "/memory-old/x"] {
        project.refused("write", write(outside), "outside").await;
    }

    project.put("home:/a", "real");
    project.put("Project: plan", "real");
    assert_eq!(
        project.ok("grep", json!({"pattern": "real"})).await,
        "Project: plan:1:real\n./home:/a:1:real"
    );
    assert_eq!(project.ok("read", json!({"path": "./home:/a"})).await, "1\treal\n");
    assert_eq!(project.ok("read", json!({"path": "Project: plan"})).await, "1\treal\n");
}

#[tokio::test]
async fn a_root_that_the_chat_lacks_is_an_error_and_never_a_folder() {
    let mut project = Project::new();
    let open = |path| Arc::new(Folder::open(&project.at(path)).unwrap());
    let roots = Roots::new(open(""), "/memory/app".as_ref())
        .with("$ASSETS", open("../assets"), Access::Read)
        .with_alias("/memory", "memory");
    project.tools = Toolbox::default();
    project.tools.add_file_tools(&roots, &[]);

    for prefix in ["home:", "project:", "library:", "drive:"] {
        for path in [format!("{prefix}/x"), format!("{prefix}x")] {
            project.refused("write", write(&path), &format!("this chat has no `{prefix}`")).await;
        }
    }
    project.refused("write", write("$ASSETS/x"), "read-only").await;
    project.ok("write", write("/memory/a.md")).await;
    project.ok("write", write("/memory/app/b.md")).await;
    assert_eq!(project.ok("find", json!({"pattern": "*"})).await, "b.md\nmemory/\nmemory/a.md");
}

#[tokio::test]
async fn a_home_takes_changes_only_to_its_memory_also_through_symlinks() {
    let project = Project::with(&[("../home/SOUL.md", "soul"), ("f", "x")]);
    for path in ["home:/MEMORY.md", "home:/memory/deep/topic.md"] {
        project.ok("write", write(path)).await;
    }
    project.link("../home/memory/soul.md", "../SOUL.md");
    project.link("../home/memory/up", "..");
    for path in
        ["SOUL.md", "memory-old/x", "memory/../SOUL.md", "memory/soul.md", "memory/up/SOUL.md", "memory/up/x"]
    {
        let path = format!("home:/{path}");
        project.refused("write", write(&path), "only MEMORY.md and memory/ can be changed").await;
        project.refused("copy", json!({"from": "f", "to": path}), "read-only").await;
    }
    project.refused("delete", json!({"path": "home:/memory/up/SOUL.md"}), "read-only").await;
    project.ok("delete", json!({"path": "home:/memory/soul.md"})).await;
    assert_eq!(project.ok("read", json!({"path": "home:/SOUL.md"})).await, "1\tsoul\n");
    assert_eq!(project.ok("ls", json!({"path": "home:"})).await, "MEMORY.md\nSOUL.md\nmemory/");
}

#[tokio::test]
async fn a_kept_folder_can_be_emptied_but_not_deleted() {
    let project = Project::with(&[("../project/assets/a", "a")]);
    project.link("../project/here", ".");
    for path in ["project:/", "project:/assets", "project:/here/assets/"] {
        project.refused("delete", json!({"path": path, "recursive": true}), "itself cannot be deleted").await;
    }
    project.ok("delete", json!({"path": "project:/assets/a"})).await;
    assert!(project.at("../project/assets").is_dir());
}

#[tokio::test]
async fn what_git_would_run_is_for_a_person_to_change() {
    for repository in [".", "vendor/lib"] {
        let within = |path| format!("{repository}/{path}");
        let project = Project::with(&[(&within("tools/hooks/pre-commit"), "old"), ("f", "x")]);
        for arguments in [&["init", "-q"][..], &["config", "core.hooksPath", "tools/hooks"]] {
            assert!(
                Command::new("git")
                    .args(arguments)
                    .current_dir(project.at(repository))
                    .status()
                    .unwrap()
                    .success()
            );
        }
        project.link("shortcut", within("tools/hooks"));

        for path in
            [within("tools/hooks/pre-commit"), within("tools/hooks/pre-push"), "shortcut/pre-push".into()]
        {
            project.refused("write", write(&path), "a person must").await;
            project.refused("copy", json!({"from": "f", "to": path}), "a person must").await;
        }
        project.refused("delete", json!({"path": within("tools"), "recursive": true}), "a person must").await;
        project.ok("write", write(&within("tools/hooks.md"))).await;
        assert_eq!(
            project.ok("grep", json!({"pattern": "", "path": "shortcut"})).await,
            "shortcut/pre-commit:1:old"
        );
    }
}

#[tokio::test]
async fn a_name_is_found_in_either_normal_form_and_gets_no_twin() {
    let (composed, decomposed) = ("caf\u{e9}", "cafe\u{301}");
    for (saved, typed) in [(composed, decomposed), (decomposed, composed)] {
        let (saved, path) = (format!("{saved}/{saved}.md"), format!("{typed}/{typed}.md"));
        let project = Project::with(&[(&saved, "old")]);
        assert_eq!(project.ok("read", json!({"path": path})).await, "1\told\n");
        assert!(project.ok("write", write(&path)).await.starts_with("Replaced"));
        assert_eq!(project.text(&saved), "new");
        assert_eq!(project.ok("find", json!({"pattern": format!("{typed}.*")})).await, saved);
        assert_eq!(fs::read_dir(project.at("")).unwrap().count(), 1);
        project.ok("delete", json!({"path": path})).await;
        assert_eq!(project.ok("ls", json!({"path": typed})).await, "[The folder is empty.]");
    }
}
