//! Agents, their homes, and what a linked project may do there.

use std::fmt::Write;

use serde_json::{Value, json};
use workstead_scripted::call;

use crate::harness::{Install, Json, Method, assert_extends, assert_has, assert_lacks, read, write};

#[tokio::test]
async fn home_starts_empty_is_shared_by_its_chats_and_is_no_project() {
    let install = Install::serving().await;
    let first = format!("/agents/{}", install.get("/agents").await.each("slug")[0]);
    assert_eq!(install.get(&format!("{first}/files")).await["items"], json!([]));
    install.results(&install.chat().await, [write("AGENTS.md", "Shout.")]).await;
    assert_eq!(install.results(&install.chat().await, [read("AGENTS.md")]).await, ["1\tShout."]);
    for absent in ["Shout.", "<soul", "<memory", "<bootstrap", "<project_context"] {
        assert_lacks(&install.sent().system(), absent);
    }
    assert_eq!(install.get("/projects").await["items"], json!([]));
    install.attempt(Method::DELETE, &first, Value::Null).await.refused(409, "first-agent");
}

#[tokio::test]
async fn each_home_file_has_its_tag_and_the_first_conversation_stays_at_home() {
    let install = Install::serving().await;
    install.ada().await;
    install.post("/projects", json!({"name": "Site", "agent": "ada"})).await;
    for (place, root) in [(json!({"agent": "ada"}), ""), (json!({"projectId": "site"}), "home:/")] {
        let system = install.next_request(&install.chat_with(place).await).await.system();
        for (tag, file) in [
            ("soul", "SOUL"),
            ("identity", "IDENTITY"),
            ("primary_user", "PrimaryUser"),
            ("memory", "MEMORY"),
        ] {
            assert_has(&system, &format!("<{tag} source=\"{root}{file}.md\">\nADA-{file}\n</{tag}>"));
        }
        for told in ["ADA-goal", "ADA-guardrails", "line 200", "by topic", &format!("{root}memory/*.md")] {
            assert_has(&system, told);
        }
        assert_eq!(system.contains("ADA-BOOTSTRAP"), root.is_empty());
    }
}

#[tokio::test]
async fn setting_up_writes_only_what_is_absent_and_the_first_conversation_ends_itself() {
    let install = Install::serving().await;
    install.post("/agents", json!({"name": "Ada"})).await;
    install.save("/agents/ada/documents/SOUL.md", "My own soul").await;
    let set_up = async || install.post("/agents/ada/setup", Value::Null).await["created"].clone();
    assert_eq!(set_up().await, json!(["IDENTITY.md", "PrimaryUser.md", "MEMORY.md", "BOOTSTRAP.md"]));
    assert_eq!(set_up().await, json!([]));

    let chat = install.chat_with(json!({"agent": "ada"})).await;
    let done = call("delete", json!({"path": "BOOTSTRAP.md"}));
    install.results(&chat, [write("IDENTITY.md", "An owl"), done]).await;
    let first = install.sent();
    for told in ["My own soul", "Your emoji", "Delete BOOTSTRAP.md"] {
        assert_has(&first.system(), told);
    }
    let second = install.next_request(&chat).await;
    assert_extends(&second, &first);
    assert_has(&second.said_by("user")[1], "BOOTSTRAP.md no longer holds");
    let system = install.next_request(&install.chat_with(json!({"agent": "ada"})).await).await.system();
    assert_has(&system, "An owl");
    assert_lacks(&system, "<bootstrap");
}

#[tokio::test]
async fn the_memory_index_is_cut_after_line_200_and_says_so() {
    let install = Install::serving().await;
    install.ada().await;
    for count in [200, 201] {
        let mut index = String::new();
        (1..=count).for_each(|line| write!(index, "entry {line}.\r\n").unwrap());
        install.upload("/agents/ada/files/MEMORY.md", index).await;
        let system = install.next_request(&install.chat_with(json!({"agent": "ada"})).await).await.system();
        assert_has(&system, "entry 199.\nentry 200.");
        assert_lacks(&system, "entry 201.");
        assert_eq!(system.contains("Cut after the first 200 lines"), count == 201);
    }
}

#[tokio::test]
async fn a_project_writes_only_the_memory_of_its_agents_home() {
    let install = Install::serving().await;
    install.ada().await;
    let (_, chat) = install.site().await;
    install.link(Some("ada")).await;
    let files = install.get("/agents/ada/files").await;
    let attempts = [
        write("home:/SOUL.md", "x"),
        write("home:/memory/../SOUL.md", "x"),
        write("home:/memory-old/a.md", "x"),
        write("home:/MEMORY.md.bak", "x"),
        call("edit", json!({"path": "home:/IDENTITY.md", "old_string": "ADA", "new_string": "x"})),
        call("delete", json!({"path": "home:/PrimaryUser.md"})),
        call("copy", json!({"from": "home:/MEMORY.md", "to": "home:/SOUL.md"})),
    ];
    for refusal in install.results(&chat, attempts).await {
        assert_has(&refusal, "MEMORY.md");
    }
    assert_eq!(install.get("/agents/ada/files").await, files);

    install.results(&chat, [write("home:/MEMORY.md", "Index"), write("home:/memory/tea.md", "Green")]).await;
    let at_home = install.chat_with(json!({"agent": "ada"})).await;
    assert_eq!(install.results(&at_home, [read("memory/tea.md")]).await, ["1\tGreen"]);
    assert_has(&install.sent().system(), "\nIndex\n</memory>");
}

#[tokio::test]
async fn filing_paths_lead_into_the_home_or_the_projects_record_and_never_the_repository() {
    let install = Install::serving().await;
    install.ada().await;
    let (project, chat) = install.site().await;
    install.link(Some("ada")).await;
    let at_home = install.chat_with(json!({"agent": "ada"})).await;
    for folder in ["memory", "account-management"] {
        let path = format!("/{folder}/a.md");
        install.results(&at_home, [write(&path, "At home")]).await;
        let [_, kept] =
            install.results(&chat, [write(&path, "Kept"), read(&format!("project:{path}"))]).await;
        assert_eq!(kept, "1\tKept");
        assert_eq!(install.download(&format!("/agents/ada/files{path}")).await, "At home");
    }
    assert_eq!(project.folder.read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn a_duplicate_has_the_settings_and_memory_and_then_goes_its_own_way() {
    let install = Install::serving().await;
    install.ada().await;
    let settings =
        json!({"avatar": "🦉", "model": "openai/adas", "tools": {"off": ["bash"]}, "isDefault": true});
    install.patch("/agents/ada", settings).await;
    install.upload("/agents/ada/files/memory/tea.md", "Green").await;
    let copy = install.post("/agents/ada/duplicate", Value::Null).await;
    assert_eq!((copy["name"].text(), copy["avatar"].text()), ("Ada copy", "🦉"));

    let chat = install.chat_with(json!({"agent": copy["id"]})).await;
    let [tea, _] = install.results(&chat, [read("memory/tea.md"), write("SOUL.md", "Another soul")]).await;
    let sent = install.sent();
    assert_eq!((&*tea, sent.body["model"].text()), ("1\tGreen", "adas"));
    assert_has(&sent.system(), "ADA-guardrails");
    assert!(!sent.tools().contains(&"bash".into()));
    assert_has(&install.next_request(&install.chat().await).await.system(), "ADA-SOUL");
}

#[tokio::test]
async fn a_deleted_agent_hands_new_chats_back_and_returns_whole_beside_its_namesake() {
    let install = Install::serving().await;
    let ada = install.ada().await;
    install.patch("/agents/ada", json!({"isDefault": true})).await;
    let chat = install.chat().await;
    let (run, release) = install.in_mid_answer(&chat, "One moment").await;
    install.attempt(Method::DELETE, "/agents/ada", Value::Null).await.refused(409, "busy");
    drop(release);
    install.ends(&run, "done").await;

    install.delete("/agents/ada").await;
    let message =
        install.attempt(Method::POST, &format!("/chats/{chat}/messages"), json!({"text": "Hi"})).await;
    message.refused(409, "unbound");
    install.post("/agents", json!({"name": "Ada"})).await;
    for place in [json!({}), json!({"agent": "ada"})] {
        assert_lacks(&install.next_request(&install.chat_with(place).await).await.text(), "ADA-");
    }
    assert_eq!(install.restore(&ada).await["name"], "Ada 2");
    assert_eq!(install.results(&chat, [read("SOUL.md")]).await, ["1\tADA-SOUL"]);
}
