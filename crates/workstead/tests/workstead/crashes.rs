//! Runs outlive processes, and each is advanced by one at a time.

use std::{fs, path::Path};

use futures::future::join_all;
use serde_json::json;
use workstead_scripted::{call, say};

use crate::harness::{Answer, Install, Json, LongCommand, Method, Process, Signal, assert_has, bash, write};

#[tokio::test]
async fn an_answer_lost_in_a_crash_is_asked_for_again_with_what_was_queued() {
    let mut install = Install::serving().await;
    let chat = install.chat().await;
    let (run, _held) = install.in_mid_answer(&chat, "Lost words").await;
    install.send(&chat, "Queued").await;
    install.restart(Signal::KILL).await;
    assert_eq!(install.ends(&run, "done").await["text"], "done");
    assert_eq!(install.dialogue(), ["user: Begin\n\nQueued"]);
    assert_eq!(install.logged(&chat, "reply").await.len(), 1);
}

#[tokio::test]
async fn a_command_dies_with_the_server_and_is_not_repeated() {
    for signal in [Signal::KILL, Signal::TERM] {
        let mut install = Install::serving().await;
        let project = install.project("Site").await;
        let mut command = LongCommand::script(&install, &project.folder);
        let run = install.send(&install.chat_in(&project).await, "Go").await;
        command.started().await;
        install.end(signal).await;
        command.gone().await;

        install.start().await;
        install.ends(&run, "done").await;
        assert_has(&install.sent().results()[0], "outcome is unknown");
        assert_eq!(fs::read_to_string(project.folder.join("starts")).unwrap(), "started\n");
    }
}

#[tokio::test]
async fn a_server_shuts_down_cleanly_under_listeners_and_its_run_goes_on_later() {
    let mut install = Install::serving().await;
    let (reply, _held) = say("Half an answer").held();
    install.model.play([reply]);
    let mut watching = install.spawn(&["run", "Go"]);
    watching.prints("Half").await;
    let chat = install.get("/chats").await["items"][0].clone();

    assert_eq!(install.end(Signal::TERM).await.exited(0).err, "");
    assert_has(&watching.finish().await.exited(1).err, "server went away");
    install.start().await;
    install.ends(chat["activeRunId"].text(), "done").await;
}

#[tokio::test]
async fn a_starting_server_leaves_a_terminals_run_alone() {
    let mut install = Install::new().await;
    let (reply, held) = say("From the terminal").held();
    install.model.play([reply]);
    let mut running = install.spawn(&["run", "Go"]);
    running.prints("From").await;
    install.start().await;
    let chat = install.get("/chats").await.each("id")[0].to_owned();
    // By the end of a run of its own, the server has long since looked for others to take up.
    install.ask(&install.chat().await, "Other").await;
    held.release();
    assert_eq!(running.finish().await.exited(0).out, "From the terminal\n");
    assert_eq!(install.logged(&chat, "started").await.len(), 1);
    assert_eq!(install.model.requests().len(), 2);
}

#[tokio::test]
async fn a_server_takes_up_the_run_of_a_terminal_that_was_killed() {
    let mut install = Install::new().await;
    let project = install.project("Site").await;
    let mut command = LongCommand::script(&install, &project.folder);
    let running = install.spawn(&["run", "--project", "site", "Go"]);
    command.started().await;
    install.start().await;
    let run = install.get("/chats").await.each("activeRunId")[0].to_owned();

    running.end(Signal::KILL).await;
    command.gone().await;
    install.ends(&run, "done").await;
    assert_eq!(fs::read_to_string(project.folder.join("starts")).unwrap(), "started\n");
}

#[tokio::test]
async fn a_servers_run_outlives_the_terminal_that_started_it() {
    let install = Install::serving().await;
    let (reply, held) = say("Nobody is watching").held();
    install.model.play([reply]);
    let mut watching = install.spawn(&["run", "Go"]);
    watching.prints("Nobody").await;
    watching.end(Signal::KILL).await;
    let chats = install.get("/chats").await;
    held.release();
    assert_eq!(install.ends(chats.each("activeRunId")[0], "done").await["text"], "Nobody is watching");
}

#[tokio::test]
async fn with_no_server_retry_takes_up_the_run_of_a_terminal_that_was_killed() {
    let install = Install::new().await;
    let (reply, _held) = say("Lost words").held();
    install.model.play([reply]);
    let mut running = install.spawn(&["run", "Go"]);
    running.prints("Lost").await;
    running.end(Signal::KILL).await;
    let chats = install.json(&["chat", "list"]).await;
    assert_eq!(install.json(&["chat", "retry", chats.each("id")[0]]).await["text"], "done");
}

#[tokio::test]
async fn first_starts_at_once_make_one_install() {
    let mut install = Install::new().await;
    let runs = ["One", "Two", "Three", "Four"].map(|text| install.spawn(&["run", text]));
    install.start().await;
    for ran in join_all(runs.map(Process::finish)).await {
        ran.exited(0);
    }
    assert_eq!(install.get("/chats").await.each("id").len(), 4);
    assert_eq!(install.get("/agents").await.each("id").len(), 1);
    assert_eq!(install.model.requests().len(), 4);
}

#[tokio::test]
async fn a_second_server_is_refused_and_the_first_is_still_found() {
    let mut install = Install::serving().await;
    assert_has(&install.cli(&["serve", "--listen", "127.0.0.1:0"]).await.exited(1).err, "already running");
    assert_has(install.json(&["open"]).await["url"].text(), &install.origin);

    install.end(Signal::KILL).await;
    assert_has(&install.cli(&["open"]).await.exited(1).err, "No server");
    install.json(&["run", "Go"]).await;
}

/// A wrapper for whose program `folder` has 16 MB. `None` if this machine allows no private mount.
async fn small_disk<'a>(install: &Install, folder: &'a Path) -> Option<[&'a str; 7]> {
    let mount = r#"mount -t tmpfs -o size=16m tmpfs "$0" && exec "$@""#;
    let wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, folder.to_str().unwrap()];
    let tried = install.program(wrapper[0]).args(&wrapper[1..]).arg("true").status().await;
    let can_mount = tried.is_ok_and(|it| it.success());
    if !can_mount {
        eprintln!("Skipped: this machine allows no private mount.");
    }
    can_mount.then_some(wrapper)
}

async fn start_with_small_disk(install: &mut Install, folder: &Path) -> bool {
    let Some(wrapper) = small_disk(install, folder).await else { return false };
    install.start_under(&wrapper).await;
    true
}

#[tokio::test]
async fn a_command_still_starts_and_reads_on_a_full_disk() {
    let mut install = Install::new().await;
    install.stay_on_sqlite();
    let data = install.folder("data");
    let Some(wrapper) = small_disk(&install, &data).await else { return };
    let script =
        r#""$0" project create Site >&2; cat /dev/zero > "$WORKSTEAD_DATA/filler"; "$0" project list"#;
    let mut command = install.program(wrapper[0]);
    let ran = command
        .args(&wrapper[1..])
        .args(["sh", "-c", script, crate::harness::PROGRAM])
        .output()
        .await
        .unwrap();
    assert!(ran.status.success() && ran.stdout.starts_with(b"site "), "{ran:?}");
}

#[tokio::test]
async fn a_folder_that_fills_in_mid_run_keeps_its_files_whole_and_the_run_goes_on() {
    let mut install = Install::new().await;
    // A worker would mount a disk of its own.
    install.stay_on_one_machine();
    let folder = install.folder("small");
    if !start_with_small_disk(&mut install, &folder).await {
        return;
    }
    install.post("/projects", json!({"name": "Site", "workingDirectory": folder})).await;
    let chat = install.post("/chats", json!({"projectId": "site"})).await;
    let calls = [
        bash("echo old > plan; echo filler > .ignore; cat /dev/zero > filler"),
        write("plan", "new"),
        call("edit", json!({"path": "plan", "old_string": "old", "new_string": "new"})),
        write("other", "new"),
        bash("rm filler .ignore; ls -A; cat plan"),
        write("plan", "new"),
        bash("cat plan"),
    ];
    let [refusals @ .., left, _, written] = install.results(chat["id"].text(), calls).await;
    for refusal in refusals {
        assert_has(&refusal, "No space left on device");
    }
    assert_eq!((&*left, &*written), ("plan\nold", "new"));
}

#[tokio::test]
async fn a_full_disk_gives_a_clear_error_and_loses_nothing() {
    let mut install = Install::new().await;
    install.stay_on_sqlite();
    install.set("WORKSTEAD_PUBLISH__ENABLED", "true");
    let data = install.folder("data");
    if !start_with_small_disk(&mut install, &data).await {
        return;
    }
    let chat = install.chat().await;
    install.ask(&chat, "Before").await;
    let before = install.log(&chat).await;
    let snapshot = install.post("/publish/snapshots", json!({"chat": chat})).await;
    let publish = format!("/publish/snapshots/{}/send", snapshot["id"].text());

    let filler = format!("/proc/{}/root{}/data/filler", install.server().id(), install.root.display());
    let fill = async |install: &Install| {
        // SQLite could still write over the part of its log that it has done with.
        let empty_log = r#"sqlite3 -cmd '.timeout 10000' "$WORKSTEAD_DATA/workstead.db" 'PRAGMA wal_checkpoint(TRUNCATE)'"#;
        let server = install.server().id().to_string();
        let inside =
            ["--target", &server, "--user", "--mount", "--preserve-credentials", "sh", "-c", empty_log];
        assert_eq!(install.program("nsenter").args(inside).output().await.unwrap().stdout, b"0|0|0\n");
        fs::write(&filler, vec![1; 16 << 20]).unwrap_err();
    };
    fill(&install).await;
    for request in [
        install.request(Method::POST, &format!("/chats/{chat}/messages")).json(&json!({"text": "Refused"})),
        install.request(Method::POST, &format!("/chats/{chat}/attachments?name=a")).body("bytes"),
        install.request(Method::POST, "/projects").json(&json!({"name": "Site", "instructions": "x"})),
        install.request(Method::POST, &publish),
    ] {
        assert_has(&Answer::to(request).await.refused(507, "disk-full"), "Free some space");
    }
    assert_eq!(install.log(&chat).await, before);

    fs::remove_file(&filler).unwrap();
    install.post("/projects", json!({"name": "Site"})).await;
    install.post(&publish, json!({})).await;
    install.ask(&chat, "After").await;
    assert_eq!(install.dialogue(), ["user: Before", "assistant: done", "user: After"]);

    // An answer that cannot be stored leaves its run open, and it goes on once there is room.
    let (run, held) = install.in_mid_answer(&chat, "Not stored").await;
    fill(&install).await;
    held.release();
    install.server().complains("could not be advanced").await;
    fs::remove_file(&filler).unwrap();
    assert_eq!(install.ends(&run, "done").await["text"], "done");
}
