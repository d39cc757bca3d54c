use futures::future::join_all;
use serde_json::{Value, json};

use super::{Project, call, saved_forms, toolbox_in, toolbox_shown};

const FILE: &str = "../project/MEMORY.md";

fn write(content: &str) -> Value {
    json!({"path": "project:/MEMORY.md", "content": content})
}

fn shown(text: &str) -> Project {
    let mut project = Project::new();
    project.tools = toolbox_shown(project.top.path(), &[("project:MEMORY.md", text)]);
    project
}

#[tokio::test]
async fn a_write_keeps_unseen_lines_under_their_topic_however_the_file_was_saved() {
    for saved in saved_forms("# People\nAda\nZoë\n\n# Plans\nstale\nship") {
        let project = shown("# People\nAda\n\n# Plans\nstale\n");
        project.put(FILE, saved);
        let output = project.call("write", write("# Plans\nrest\n\n# People\nAda")).await;
        assert_eq!(project.text(FILE), "# Plans\nship\nrest\n\n# People\nAda\nZoë\n");
        assert!(
            output.text.contains("which you had not seen; edit can remove them:\nZoë\nship"),
            "{}",
            output.text
        );
        assert!(output.diff.unwrap().contains("-stale"));
    }
}

#[tokio::test]
async fn a_chat_may_drop_what_it_has_read_written_or_edited_and_nothing_else() {
    let project = Project::with(&[(FILE, "read\nunread\n")]);
    project.ok("read", json!({"path": "project:/MEMORY.md", "limit": 1})).await;
    project.ok("write", write("written\n")).await;
    assert_eq!(project.text(FILE), "written\nunread\n");

    let edit =
        json!({"path": "project:/MEMORY.md", "old_string": "written", "new_string": "written\nedited"});
    project.ok("edit", edit).await;
    project.ok("write", write("")).await;
    assert_eq!(project.text(FILE), "unread\n");

    project.ok("read", json!({"path": "project:/MEMORY.md"})).await;
    assert_eq!(project.ok("write", write("last")).await, "Replaced project:/MEMORY.md (4 bytes).");
}

#[tokio::test]
async fn each_file_has_its_own_base_and_other_files_have_none() {
    let project = shown("fact");
    project.put("../home/MEMORY.md", b"fact\ncaf\xe9\n");
    project.put("notes.md", "fact\n");
    for path in ["home:/MEMORY.md", "notes.md"] {
        project.ok("write", json!({"path": path, "content": "new\n"})).await;
    }
    assert_eq!(project.get("../home/MEMORY.md"), b"new\nfact\ncaf\xe9\n");
    assert_eq!(project.text("notes.md"), "new\n");
}

#[tokio::test]
async fn chats_that_all_make_the_first_write_lose_no_line() {
    let project = Project::new();
    for path in (0..10).flat_map(|round| [format!("{round}/MEMORY.md"), format!("{round}/new/MEMORY.md")]) {
        let lines = ["a", "b", "c", "d", "e", "f"];
        let outputs = join_all(lines.map(async |line| {
            let write = call("write", json!({"path": path, "content": line}));
            toolbox_in(project.top.path()).call(&write, &|_| {}).await
        }));
        assert_eq!(outputs.await.iter().filter(|output| output.text.starts_with("Created")).count(), 1);
        let mut saved: Vec<_> = project.text(&path).lines().map(String::from).collect();
        saved.sort();
        assert_eq!(saved, lines);
    }
}
