//! A project's Library, for agents, commands and people.

mod tasks;

use std::fs;

use serde_json::{Value, json};
use workstead_scripted::{call, say};

use crate::harness::{Answer, Install, Json, Method, Signal, assert_has, assert_lacks, bash, read, write};

const FILES: &str = "/projects/site/library";
const FOLDER: &str = "/folders/site:library";

impl Install {
    async fn in_library(&self, path: &str) -> String {
        self.download(&format!("{FILES}/{path}")).await
    }

    async fn library_paths(&self) -> Vec<String> {
        self.get(FILES).await.each("path").into_iter().map(String::from).collect()
    }

    async fn versions_of(&self, path: &str) -> Value {
        self.get(&format!("{FOLDER}/versions?path={path}")).await
    }
}

#[tokio::test]
async fn the_file_tools_change_it_and_commands_only_read_it() {
    let install = Install::serving().await;
    let (_, chat) = install.site().await;
    let calls = [
        bash(r#"ls -A "$LIBRARY" && echo empty"#),
        write("library:/plans/may.md", "Spend 5"),
        call("edit", json!({"path": "library:/plans/may.md", "old_string": "5", "new_string": "7"})),
        bash(r"head -c 70000 /dev/urandom > noise.bin"),
        call("copy", json!({"from": "noise.bin", "to": "library:/"})),
        call("grep", json!({"pattern": "Spend", "path": "library:/"})),
        call("ls", json!({"path": "library:/"})),
        bash(r#"cd "$LIBRARY"; chmod u+w plans/may.md; echo x > plans/may.md; rm noise.bin; touch new"#),
        bash(r#"cmp noise.bin "$LIBRARY/noise.bin" && cat "$LIBRARY/plans/may.md""#),
        write("$LIBRARY/other.md", "x"),
        call("delete", json!({"path": "library:/plans", "recursive": true})),
        write("library:/plans", "Now a file"),
        bash(r#"cd "$LIBRARY"; ls -A; cat plans"#),
    ];
    let results = install.results(&chat, calls).await;
    assert_eq!(results[0], "empty");
    assert_eq!(results[5], "library:/plans/may.md:1:Spend 7");
    assert_eq!(results[6], "noise.bin\nplans/");
    assert_eq!(results[8], "Spend 7");
    assert_has(&results[9], "read-only");
    assert_eq!(results[12], "noise.bin\nplans\nNow a file");

    let versions = install.versions_of("plans/may.md").await;
    assert_eq!(versions.each("change"), ["deleted", "written", "written"]);
    assert_eq!(
        [versions["items"][1]["chat"]["id"].text(), versions["items"][1]["cause"].text()],
        [&*chat, "agent"]
    );

    let other = install.chat_in(&install.project("Other").await).await;
    let [listed, _] = install
        .results(&other, [bash(r#"ls -R "$LIBRARY/../../.." /library"#), read("library:/plans")])
        .await;
    assert_lacks(&listed, "noise.bin");
    assert_lacks(&install.sent().text(), "Now a file");
    let [at_home] = install.results(&install.chat().await, [read("library:/plans")]).await;
    assert_has(&at_home, "this chat has no `library:`");
}

#[tokio::test]
async fn a_path_that_cannot_be_had_is_refused_with_its_cause() {
    let install = Install::serving().await;
    let (_, chat) = install.site().await;
    install.upload(&format!("{FILES}/Re\u{301}sume\u{301}/a.md"), "A").await;
    let long = format!("library:/{}", "x".repeat(256));
    let refusals = [
        ("library:/Résumé", "is a folder"),
        ("library:/Résumé/a.md/b", "a file stands where a folder is needed"),
        ("library:/../a", "leads outside"),
        ("library:/.git/config", "git's own files"),
        (&long, "too long"),
    ];
    let results = install.results(&chat, refusals.map(|(path, _)| write(path, "x"))).await;
    results.iter().zip(refusals).for_each(|(result, (_, cause))| assert_has(result, cause));
    let in_no_task = format!("{FILES}/b.md?task=01900000-0000-7000-8000-000000000000");
    install.attempt(Method::PUT, &in_no_task, json!("B")).await.refused(404, "not-found");
    let folder = json!({"path": "empty", "isFolder": true});
    install.attempt(Method::POST, &format!("{FOLDER}/entries"), folder).await.refused(422, "bad-file");
    assert_eq!(install.library_paths().await, ["Résumé/a.md"]);
}

#[tokio::test]
async fn people_edit_move_delete_and_restore_and_a_running_job_sees_it() {
    let install = Install::serving().await;
    install.site().await;
    let waiting = r#"until test -f "$LIBRARY/b/plan.md"; do sleep 0.02; done; cp "$LIBRARY/b/plan.md" seen.tmp; mv seen.tmp seen"#;
    install.post("/folders/site/jobs", json!({"command": waiting})).await;
    let document = format!("{FOLDER}/documents/a/plan.md");
    let opened = install.put(&document, json!({"text": "one\n", "version": "absent"})).await;
    install.upload(&format!("{FILES}/a/plan.md"), "two\n").await;
    let late = json!({"text": "late", "version": opened["version"]});
    install.attempt(Method::PUT, &document, late).await.refused(409, "stale");
    assert_has(install.get(&format!("{FOLDER}/versions/2/difference")).await["diff"].text(), "-one\n+two");
    install.post(&format!("{FOLDER}/versions/1/restore"), Value::Null).await;
    install.post(&format!("{FOLDER}/move"), json!({"from": "a", "to": "b"})).await;
    let seen =
        async || install.attempt(Method::GET, "/projects/site/files/seen", Value::Null).await.body == "one\n";
    Install::until("the job to see the file", seen).await;

    install.upload(&format!("{FILES}/b/more.md"), "more").await;
    let trashed = install.attempt(Method::DELETE, &format!("{FILES}/b"), Value::Null).await.ok();
    assert_eq!(install.library_paths().await, [""; 0]);
    assert_eq!(
        install.get(&format!("{FOLDER}/deleted-files")).await.each("path"),
        ["/b/plan.md", "/b/more.md", "/a/plan.md"]
    );
    install.restore(&trashed).await;
    assert_eq!(install.library_paths().await, ["b/more.md", "b/plan.md"]);
    assert_eq!(install.in_library("b/plan.md").await, "one\n");
}

#[tokio::test]
async fn writers_at_once_each_get_a_version() {
    let install = Install::serving().await;
    install.site().await;
    let path = format!("{FILES}/same.md");
    futures::future::join_all((0..12).map(|number| install.upload(&path, number.to_string()))).await;
    let mut saved = Vec::new();
    for number in 1..=12 {
        saved.push(install.download(&format!("{FOLDER}/versions/{number}")).await.parse::<i32>().unwrap());
    }
    saved.sort_unstable();
    assert_eq!(saved, (0..12).collect::<Vec<_>>());
}

#[tokio::test]
async fn saves_are_undone_and_redone_with_their_run() {
    let install = Install::serving().await;
    let (_, chat) = install.site().await;
    for (path, text) in [("list", "a\nb\nc\nd\ne\n"), ("turned", "A file"), ("both", "old")] {
        install.upload(&format!("{FILES}/{path}"), text).await;
    }
    install.model.play([
        write("library:/list", "A\nb\nc\nd\ne\n"),
        call("delete", json!({"path": "library:/turned"})),
        write("library:/turned/inner", "In a folder"),
        write("library:/both", "the agent's"),
        write("in-folder", "x"),
        say("Done."),
    ]);
    let run = format!("/runs/{}", install.ask(&chat, "Go").await["id"].text());
    install.upload(&format!("{FILES}/list"), "A\nb\nc\nd\nE\n").await;
    install.upload(&format!("{FILES}/both"), "a person's").await;
    let changes = install.get(&format!("{run}/changes")).await;
    let listed: Vec<_> = changes["files"].list().iter().map(|file| file["path"].text()).collect();
    assert_eq!(
        listed,
        ["in-folder", "library:/both", "library:/list", "library:/turned", "library:/turned/inner"]
    );

    let refusal =
        install.attempt(Method::POST, &format!("{run}/undo"), json!({})).await.refused(409, "clash");
    assert_has(&refusal, "library:/both");
    assert_eq!(install.download("/projects/site/files/in-folder").await, "x");
    install.post(&format!("{run}/undo"), json!({"skipClashes": true})).await;
    assert_eq!(install.in_library("list").await, "a\nb\nc\nd\nE\n");
    assert_eq!(
        [install.in_library("turned").await, install.in_library("both").await],
        ["A file", "a person's"]
    );

    install.post(&format!("{run}/redo"), json!({})).await;
    assert_eq!(
        [install.in_library("list").await, install.in_library("turned/inner").await],
        ["A\nb\nc\nd\nE\n", "In a folder"]
    );
    assert_eq!(
        install.versions_of("list").await.each("cause"),
        ["redo", "undo", "person", "agent", "person"]
    );
}

#[tokio::test]
async fn every_version_counts_against_the_quota_until_space_is_freed() {
    const MB: usize = 1 << 20;
    let mut install = Install::new().await;
    install.set("WORKSTEAD_LIMITS__MEMBER_STORAGE_MB", "8");
    install.start().await;
    let chat = install.tenant("member").await.chat;
    let upload =
        |byte: u8| Answer::to(install.request(Method::PUT, &format!("{FILES}/big")).body(vec![byte; 3 * MB]));
    upload(b'a').await.ok();
    upload(b'b').await.ok();
    upload(b'c').await.refused(409, "over-quota");
    let calls = [
        bash(r#"echo "$LIBRARY"; head -c 1 "$LIBRARY/big""#),
        call("copy", json!({"from": "library:/big", "to": "library:/copy"})),
    ];
    let [seen, copied] = install.results(&chat, calls).await;
    assert_eq!(seen, "/library/project\nb");
    assert_has(&copied, "storage quota");

    install.delete("/storage/leftovers").await;
    assert_eq!(install.versions_of("big").await["items"].list().len(), 1);
    assert!(install.in_library("big").await.starts_with('b'));
    upload(b'c').await.ok();
}

#[tokio::test]
async fn it_follows_its_project_to_the_trash_to_another_workspace_and_into_a_purge() {
    let mut install = Install::serving().await;
    let (_, chat) = install.site().await;
    install.results(&chat, [write("library:/plan.md", "KEPT-41"), bash(r#"ls "$LIBRARY""#)]).await;
    install.delete("/projects/site").await;
    install.attempt(Method::GET, FILES, Value::Null).await.refused(404, "not-found");
    install.restore(&install.get("/trash").await["items"][0]).await;
    assert_eq!(install.in_library("plan.md").await, "KEPT-41");

    install.post("/workspaces", json!({"name": "Team", "shared": true})).await;
    install.post("/projects/site/move", json!({"workspace": "team"})).await;
    assert_eq!(install.in_library("plan.md?workspace=team").await, "KEPT-41");
    // The chat stayed behind, and is not named to those who now see the project.
    assert_eq!(install.versions_of("plan.md&workspace=team").await["items"][0]["chat"], Value::Null);

    install.delete("/projects/site?workspace=team").await;
    install.age_trash(31).await;
    install.restart(Signal::TERM).await;
    let is_gone = async || {
        let mut grep = install.program("grep");
        !grep
            .args(["-rq", "KEPT-41"])
            .arg(install.root.join("data/workspaces"))
            .status()
            .await
            .unwrap()
            .success()
    };
    Install::until("the purge", is_gone).await;
    assert_eq!(install.rows("library_versions").await, 0);
}

#[tokio::test]
async fn the_command_line_adds_compares_and_restores() {
    let install = Install::new().await;
    install.json(&["project", "create", "Site"]).await;
    let library =
        async |words: &[&str]| install.cli(&[&["project", "library", "-p", "site"], words].concat()).await;
    let file = install.folder("here").join("plan.md");
    for text in ["one\n", "two\n"] {
        fs::write(&file, text).unwrap();
        library(&["add", file.to_str().unwrap()]).await.exited(0);
    }
    assert_has(&library(&[]).await.out, "plan.md");
    assert_eq!(library(&["history", "plan.md"]).await.out.lines().count(), 2);
    assert_has(&library(&["diff", "2"]).await.out, "-one\n+two");
    assert_eq!(library(&["get", "plan.md", "--at", "1", "-o", "-"]).await.out, "one\n");
    assert_has(&library(&["get", "other.md", "--at", "1"]).await.exited(1).err, "other.md has no version 1");
    library(&["remove", "plan.md"]).await.exited(0);
    library(&["restore", "1"]).await.exited(0);
    assert_eq!(library(&["get", "plan.md", "-o", "-"]).await.out, "one\n");
}
