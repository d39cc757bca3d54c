//! The main job from a terminal, and what scripts rely on.

use std::{fs, io, process::Stdio};

use serde_json::json;
use workstead_scripted::{call, refuse, say};

use crate::harness::{Install, Json, LongCommand, PROGRAM, Signal, assert_has, assert_lacks, bash};

async fn shell(install: &Install, script: &str) -> String {
    let output = install.program("sh").args(["-ec", script]).output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

async fn fixes_tests_and_commits(install: Install) {
    let repository = install.folder("home/calc");
    fs::write(repository.join("sum.sh"), "echo $(($1 - $2))\n").unwrap();
    fs::write(repository.join("test.sh"), "[ $(sh sum.sh 2 3) = 5 ] && echo passed\n").unwrap();
    shell(&install, "git config --global user.name Test; git config --global user.email test@example.com")
        .await;
    shell(&install, "cd calc; git init -q; git add .; git commit -qm Start").await;
    install.cli_in(&repository, &["project", "create", "Calc", "--dir", "."]).await.exited(0);

    install.model.play([
        bash("sh test.sh"),
        call("read", json!({"path": "sum.sh"})),
        call("edit", json!({"path": "sum.sh", "old_string": "$1 - $2", "new_string": "$1 + $2"})),
        bash("sh test.sh && git commit -qam 'Fix the sum'"),
        say("The test passes."),
    ]);
    let ran = install.cli_in(&repository, &["run", "Fix the test"]).await.exited(0);
    assert_eq!(ran.out, "The test passes.\n");
    for shown in ["bash sh test.sh", "+echo $(($1 + $2))", "passed", "Done"] {
        assert_has(&ran.err, shown);
    }
    let results = install.sent().results();
    assert_eq!([&results[0], &results[3]], ["[Exit code 1]", "passed"]);
    assert_has(&results[1], "$1 - $2");
    let history = shell(&install, "cd calc; git status --short; git log --format='%an: %s'").await;
    assert_eq!(history, "Test: Fix the sum\nTest: Start\n");
}

#[tokio::test]
async fn an_agent_fixes_a_repository_with_no_server() {
    fixes_tests_and_commits(Install::new().await).await;
}

#[tokio::test]
async fn an_agent_fixes_a_repository_through_a_server() {
    fixes_tests_and_commits(Install::serving().await).await;
}

#[tokio::test]
async fn the_answer_is_printed_as_it_arrives_and_once() {
    for install in [Install::new().await, Install::serving().await] {
        let (reply, held) = say("First and last").held();
        install.model.play([reply]);
        let mut running = install.spawn(&["run", "Go"]);
        assert_eq!(running.prints("First").await, "First ");
        held.release();
        assert_eq!(running.finish().await.exited(0).out, "First and last\n");
    }
}

#[tokio::test]
async fn the_current_folder_chooses_the_project() {
    let install = Install::new().await;
    let made = install.project("Made").await;
    install
        .json(&["project", "create", "Linked", "--dir", install.folder("home/app").to_str().unwrap()])
        .await;
    for (folder, name) in [(made.folder, "Name: Made"), (install.folder("home/app/src/deep"), "Name: Linked")]
    {
        install.cli_in(&folder, &["run", "Go"]).await.exited(0);
        assert_has(&install.sent().system(), name);
    }
    assert_has(&install.cli_in(&install.folder("home/app-old"), &["run", "Go"]).await.exited(0).err, "Home");
    assert_has(&install.sent().system(), "working directory is your home");

    install.repository("my repo");
    let refused = install.cli_in(&install.folder("my repo/src"), &["run", "Go"]).await.exited(2);
    assert_has(&refused.err, "workstead project create 'my repo' --dir '");
    assert_eq!(install.model.requests().len(), 3);
}

#[tokio::test]
async fn a_chat_goes_on_with_an_attached_file() {
    let install = Install::new().await;
    fs::write(install.folder("home").join("notes.txt"), "notes").unwrap();
    let first = install.json(&["run", "One"]).await;
    install.json(&["run", "--chat", first["chatId"].text(), "--attach", "notes.txt", "Two"]).await;
    assert_eq!(install.dialogue()[..2], ["user: One", "assistant: done"]);
    assert_has(&install.dialogue()[2], "notes.txt (5 bytes)");
    assert_eq!(install.json(&["chat", "list"]).await.each("title"), ["One"]);
}

#[tokio::test]
async fn exit_codes_tell_failure_from_misuse_and_json_stays_one_value() {
    let install = Install::new().await;
    install.model.play([bash("echo noise").saying("Chatter"), say("Result"), refuse(401, "No")]);
    assert_eq!(install.json(&["run", "Go"]).await["text"], "Result");
    assert_eq!(install.cli(&["run", "Go", "--json"]).await.exited(1).json()["error"]["code"], "bad-key");
    for (arguments, code, cause) in [
        (&["run", "--project", "absent", "Go"][..], 1, "absent"),
        (&["run", "--attach", "absent.txt", "Go"], 1, "absent.txt"),
        (&["project", "create", "home"], 1, "Home"),
        (&["open"], 1, "No server"),
        (&["run", " "], 2, "empty"),
    ] {
        let ran = install.cli(&[arguments, &["--json"]].concat()).await.exited(code);
        assert_has(ran.json()["detail"].text(), cause);
        assert_has(&ran.err, cause);
    }
    assert_has(&install.cli(&["run", "--chat", "nonsense", "Go"]).await.exited(2).err, "--chat");
}

#[tokio::test]
async fn a_run_that_cannot_start_says_why_and_leaves_no_chat() {
    let mut install = Install::new().await;
    install.forget_provider();
    assert_has(&install.cli(&["run", "Go"]).await.exited(1).err, "OPENAI_API_KEY");
    assert_eq!(install.json(&["chat", "list"]).await["items"], json!([]));
}

#[tokio::test]
async fn ctrl_c_stops_the_run_and_its_command() {
    for install in [Install::new().await, Install::serving().await] {
        let project = install.project("Site").await;
        let mut command = LongCommand::script(&install, &project.folder);
        let running = install.spawn(&["run", "--project", "site", "--json", "Go"]);
        command.started().await;
        assert_eq!(running.end(Signal::INT).await.exited(1).json()["status"], "stopped");
        command.gone().await;
        assert_eq!(install.model.requests().len(), 1);
    }
}

#[tokio::test]
async fn neither_a_model_nor_a_command_can_steer_the_terminal() {
    let install = Install::new().await;
    install.model.play([
        bash("printf '\\033]0;title\\a\\033[2Jshown\\r\\302\\233' # \u{1b}[1A"),
        say("Plain \u{1b}]52;c;eA==\u{7}words\u{8}\u{9b} \u{1b} [31m"),
    ]);
    let ran = install.cli(&["run", "Go"]).await.exited(0);
    assert_has(&ran.out, "Plain words");
    assert_has(&ran.err, "shown");
    assert!(!(ran.out + &ran.err).contains(|c: char| c.is_control() && c != '\n'));
}

#[tokio::test]
async fn doctor_says_what_is_enforced() {
    let mut install = Install::new().await;
    let diagnosis = install.json(&["doctor"]).await;
    assert!(["full", "reduced"].contains(&diagnosis["mode"].text()), "{diagnosis:#}");
    let report = install.cli(&["doctor"]).await.exited(0).out;
    assert_has(&report, diagnosis["checks"][0]["name"].text());
    assert_lacks(&report, "no boundary");

    install.set("WORKSTEAD_EXECUTOR", "host");
    assert_has(&install.cli(&["doctor"]).await.out, "no boundary");
}

#[tokio::test]
async fn bash_completes_commands_and_options() {
    let install = Install::new().await;
    let script = install.cli(&["completions", "bash"]).await.exited(0).out;
    fs::write(install.folder("home").join("completions"), script).unwrap();
    // This is what bash does at a Tab.
    let press_tab = r#"
        . ./completions
        [[ $(complete -p workstead) =~ -F\ ([^ ]+) ]]
        COMP_WORDS=("$0" "$@") COMP_CWORD=$#
        "${BASH_REMATCH[1]}" "$0" "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
        echo "${COMPREPLY[@]}"
    "#;
    for (typed, offered) in [
        ("workstead pro", "project process proposal\n"),
        ("workstead project link", "link-agent\n"),
        ("workstead project link-agent --pro", "--project\n"),
    ] {
        let mut bash = install.program("bash");
        let output = bash.args(["-c", press_tab]).args(typed.split(' ')).output().await.unwrap();
        assert_eq!(output.stdout, offered.as_bytes(), "{output:?}");
    }
}

#[tokio::test]
async fn completions_need_no_settings_no_data_folder_and_no_reader() {
    let mut install = Install::new().await;
    install.laid_out("data", &[("workstead.toml", "[broken")]);
    install.cli(&["doctor"]).await.exited(1);
    assert_has(install.json(&["completions", "zsh"]).await["script"].text(), "#compdef workstead");

    let absent = install.root.join("absent");
    install.set("WORKSTEAD_DATA", absent.to_str().unwrap());
    let (_, closed) = io::pipe().unwrap();
    let mut program = install.program(PROGRAM);
    let running = program.args(["completions", "fish"]).stdout(closed).stderr(Stdio::piped()).spawn();
    let output = running.unwrap().wait_with_output().await.unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    assert!(!absent.exists());
}

#[tokio::test]
async fn a_long_list_stops_at_the_latest_unless_all_are_asked_for() {
    let install = Install::serving().await;
    for _ in 0..101 {
        install.chat().await;
    }
    let latest = install.cli(&["chat", "list"]).await.exited(0);
    assert_eq!(latest.out.lines().count(), 100);
    assert_has(&latest.err, "`--all` lists every one");
    assert_eq!(install.json(&["chat", "list", "--all"]).await.each("id").len(), 101);
}
