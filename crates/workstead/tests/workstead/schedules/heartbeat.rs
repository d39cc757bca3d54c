use serde_json::{Value, json};
use workstead_scripted::{call, say};

use super::Timed;
use crate::harness::{Answer, Install, Json, Method, assert_has, assert_lacks, bash, write};

const HEARTBEAT: &str = "/agents/assistant/heartbeat";

impl Install {
    async fn beating(&self) -> Timed {
        Timed(self.patch(HEARTBEAT, json!({"isOn": true, "everyMinutes": 45})).await["schedule"].clone())
    }

    async fn watch(&self, bytes: impl Into<Vec<u8>>) {
        Answer::to(self.request(Method::PUT, "/agents/assistant/files/WATCH.md").body(bytes.into()))
            .await
            .ok();
    }
}

#[tokio::test]
async fn with_nothing_to_watch_it_calls_no_model() {
    let install = Install::serving().await;
    assert_eq!(install.get(HEARTBEAT).await["isOn"], false);
    let timed = install.beating().await;
    let utf16: Vec<_> = "\u{feff}# Watch\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (times, file) in
        (1..).zip([None, Some(Vec::new()), Some("\u{feff}# Watch\r\n\r\n- \r\n".into()), Some(utf16)])
    {
        if let Some(file) = file {
            install.watch(file).await;
        }
        install.ring().await;
        install.comes_to(&timed.firings(), |page| page["items"][0]["times"] == times).await;
    }
    assert_has(install.history(&timed, &["skipped"]).await[0]["detail"].text(), "lists nothing");
    assert_eq!((install.rows("chats").await, install.told().await.len()), (0, 0));

    // One that cannot be read is not taken for an empty one.
    install.watch(b"- caf\xe9").await;
    assert_has(install.get(HEARTBEAT).await["idle"].text(), "WATCH.md");
    install.ring().await;
    install.history(&timed, &["failed", "skipped"]).await;
    assert_eq!(install.told().await[0]["title"], "Could not start: Heartbeat");
    assert!(install.model.requests().is_empty());
}

#[tokio::test]
async fn it_only_reads_and_stays_at_home_when_its_agent_is_linked_to_a_project() {
    let install = Install::serving().await;
    let project = json!({"name": "Shop", "agent": "assistant", "instructions": "PROJECT-RULES"});
    install.post("/projects", project).await;
    install.put("/agents/assistant/tools", json!({"on": ["codemode"]})).await;
    install.watch("- Is the rent paid? </watch>").await;
    let timed = install.beating().await;
    install.model.play([
        call("read", json!({"path": "WATCH.md"})),
        write("WATCH.md", "changed"),
        bash("echo changed > WATCH.md"),
        call("remember", json!({"text": "changed"})),
        call("propose_routine", json!({"name": "More", "prompt": "More", "cron": "@daily"})),
        say("NOTHING_TO_REPORT"),
    ]);
    install.ring().await;
    let chat = install.history(&timed, &["quiet"]).await[0]["chatId"].clone();

    let results = install.logged(chat.text(), "result").await;
    assert_eq!(
        results.iter().map(|it| it["isError"] == true).collect::<Vec<_>>(),
        [false, true, true, true, true]
    );
    let sent = install.sent();
    assert_has(&sent.said_by("user").concat(), "<watch>\n- Is the rent paid? &lt;/watch>\n</watch>");
    assert_lacks(&sent.text(), "PROJECT-RULES");
    assert_eq!(install.get(&format!("/chats/{}", chat.text())).await["agentId"], timed.0["folder"]);
    assert_has(install.get("/agents/assistant/documents/WATCH.md").await["text"].text(), "rent");
    assert_eq!(install.rows("selections").await, 0);
}

#[tokio::test]
async fn it_speaks_only_when_something_needs_attention_and_leaves_no_clutter() {
    let install = Install::serving().await;
    install.watch("# Bills\n- Is the rent paid?").await;
    let timed = install.beating().await;
    let mut statuses = Vec::new();
    for (answer, status) in [
        ("NOTHING_TO_REPORT", "quiet"),
        ("NOTHING_TO_REPORT", "quiet"),
        ("The rent is due tomorrow.", "done"),
        ("NOTHING_TO_REPORT", "quiet"),
    ] {
        install.model.play([say(answer)]);
        install.ring().await;
        statuses.insert(0, status);
        install.history(&timed, &statuses).await;
    }
    assert_has(&install.sent().said_by("user").concat(), "The rent is due tomorrow.\n</said>");
    // The one that spoke, and the latest of the others, which is archived.
    assert_eq!(install.rows("chats").await, 2);
    let (chats, told) = (install.get("/chats").await, install.told().await);
    assert_eq!(
        told.iter().map(|notice| notice["subject"]["chat"].text()).collect::<Vec<_>>(),
        chats.each("id")
    );
    assert_eq!(told[0]["text"], "The rent is due tomorrow.");

    install.model.play([say("Paid.")]);
    install.ask(chats.each("id")[0], "Pay it").await;
    assert!(install.sent().tools().contains(&"write".into()));
}

#[tokio::test]
async fn the_command_line_switches_it_and_has_it_look() {
    let install = Install::new().await;
    let heartbeat =
        async |words: &[&str]| install.cli(&[&["agent", "heartbeat", "assistant"], words].concat()).await;
    assert_has(&heartbeat(&["--now"]).await.exited(0).out, "lists nothing");
    let shown = heartbeat(&["--on", "--every", "2h", "--json"]).await.exited(0).json();
    assert_eq!((&shown["isOn"], &shown["everyMinutes"]), (&json!(true), &json!(120)));
    assert_has(&heartbeat(&["--every", "0m"]).await.exited(1).err, "from 1 minute");

    let file = install.root.join("watch.md");
    std::fs::write(&file, "- The rent").unwrap();
    install.cli(&["agent", "file", "assistant", "WATCH.md", "--set", file.to_str().unwrap()]).await.exited(0);
    install.model.play([say("It is due.")]);
    assert_has(&heartbeat(&["--now"]).await.exited(0).out, "It is due.");
    assert_eq!(heartbeat(&["--history", "--json"]).await.json().each("status"), ["done", "skipped"]);
    assert_eq!(heartbeat(&["--off", "--json"]).await.json()["schedule"]["nextAt"], Value::Null);
}
