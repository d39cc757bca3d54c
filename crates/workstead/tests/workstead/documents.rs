//! Instructions, notes and home files, as people edit and save them.

use std::fs;

use futures::future::join_all;
use serde_json::json;

use crate::harness::{Install, Json, Method, assert_has};

const DOCUMENTS: [&str; 3] =
    ["/projects/site/instructions", "/projects/site/notes", "/agents/ada/documents/SOUL.md"];

async fn install() -> Install {
    let install = Install::serving().await;
    install.ada().await;
    install.post("/projects", json!({"name": "Site", "agent": "ada"})).await;
    install
}

#[tokio::test]
async fn the_instructions_are_agents_md_and_empty_text_removes_it() {
    let install = Install::serving().await;
    let file = install.project("Site").await.folder.join("AGENTS.md");
    fs::write(&file, "One\r\nTwo\r\n").unwrap();
    assert_eq!(install.get(DOCUMENTS[0]).await["text"], "One\nTwo\n");
    install.save(DOCUMENTS[0], "One\nThree\n").await;
    assert_eq!(fs::read_to_string(&file).unwrap(), "One\r\nThree\r\n");
    install.save(DOCUMENTS[0], " \n").await;
    assert!(!file.exists());
    install.restore(&install.get("/trash").await["items"][0]).await;
    assert_eq!(fs::read_to_string(&file).unwrap(), "One\r\nThree\r\n");
}

#[tokio::test]
async fn of_saves_from_one_copy_only_the_first_is_applied() {
    let install = install().await;
    for path in DOCUMENTS {
        let opened = install.get(path).await["version"].clone();
        let save = |text| install.attempt(Method::PUT, path, json!({"text": text, "version": opened}));
        let answers = join_all(["A", "B", "C", "D"].map(save)).await;
        let (won, lost): (Vec<_>, Vec<_>) = answers.into_iter().partition(|answer| answer.status == 200);
        assert_eq!(won.len(), 1);
        for answer in lost.iter().chain([&save("").await]) {
            assert_has(&answer.refused(409, "stale"), "save anyway");
        }
        assert_eq!(install.get(path).await, won[0].ok());
        install.put(path, json!({"text": "Again", "version": won[0].ok()["version"]})).await;
    }
}

#[tokio::test]
async fn what_saving_anyway_replaces_can_be_restored() {
    let install = install().await;
    for path in DOCUMENTS {
        install.put(path, json!({"text": "Theirs", "version": install.get(path).await["version"]})).await;
        install.save(path, "Mine").await;
        assert_eq!(install.get(path).await["text"], "Mine");
        install.restore(&install.get("/trash").await["items"][0]).await;
        assert_eq!(install.get(path).await["text"], "Theirs");
    }
}

#[tokio::test]
async fn the_model_and_the_editor_get_the_same_however_a_file_was_saved() {
    let install = install().await;
    let clean = "Crème brûlée 🦉\n预算\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let mut systems = Vec::new();
    for bytes in [clean.into(), windows.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        install.upload("/projects/site/files/AGENTS.md", &bytes).await;
        install.upload("/agents/ada/files/SOUL.md", &bytes).await;
        let place = json!({"projectId": "site"});
        let notes =
            workstead_scripted::call("copy", json!({"from": "AGENTS.md", "to": "project:/MEMORY.md"}));
        install.results(&install.chat_with(place.clone()).await, [notes]).await;
        systems.push(install.next_request(&install.chat_with(place).await).await.system());
        for path in DOCUMENTS {
            assert_eq!(install.get(path).await["text"].text(), clean);
        }
    }
    assert_eq!(systems[0].matches(clean).count(), 3);
    assert_eq!(systems, vec![systems[0].clone(); 4]);
}
