//! A project's assets, from the upload to the model.

use std::fs;

use serde_json::json;
use workstead_scripted::call;

use crate::harness::{Install, Json, assert_has, assert_lacks, bash, read};

async fn with_samples() -> (Install, String) {
    let install = Install::serving().await;
    let (_, chat) = install.site().await;
    for sample in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/workstead/samples")).unwrap() {
        let sample = sample.unwrap();
        let path = format!("/projects/site/assets/{}", sample.file_name().display());
        install.upload(&path, fs::read(sample.path()).unwrap()).await;
    }
    (install, chat)
}

#[tokio::test]
async fn documents_are_read_and_searched_as_text() {
    let (install, chat) = with_samples().await;
    let calls = [
        call("read", json!({"path": "project:/assets/lease.pdf", "pages": "2-3"})),
        read("project:/assets/letter.docx"),
        read("$ASSETS/budget.xlsx"),
        call("grep", json!({"pattern": "March", "path": "project:/assets"})),
    ];
    let [pdf, word, excel, found] = install.results(&chat, calls).await;
    for part in ["Page 2 of 3", "The rent is due", "Page 3 of 3", "Signed by both"] {
        assert_has(&pdf, part);
    }
    assert_lacks(&pdf, "The parties");
    assert_has(&word, "We move in March");
    assert_has(&excel, "Costs");
    for part in ["lease.pdf", "page 2", "letter.docx", "We move", "budget.xlsx", "1250"] {
        assert_has(&found, part);
    }
    assert_lacks(&install.sent().text(), "application/pdf");
}

#[tokio::test]
async fn a_scan_is_handed_to_the_model_to_look_at() {
    let (install, chat) = with_samples().await;
    install.results(&chat, [read("project:/assets/scan.pdf")]).await;
    assert_has(&install.sent().text(), "data:application/pdf;base64,JVBER");
}

#[tokio::test]
async fn commands_and_copy_get_the_bytes_and_commands_change_no_asset() {
    let (install, chat) = with_samples().await;
    let before = install.get("/projects/site/assets").await;
    let calls = [
        call("copy", json!({"from": "project:/assets/budget.xlsx", "to": "out/"})),
        call("copy", json!({"from": "out/budget.xlsx", "to": "project:/filed.xlsx"})),
        call("copy", json!({"from": "project:/filed.xlsx", "to": "back.xlsx"})),
        bash(r#"echo x > "$ASSETS/lease.pdf"; rm "$ASSETS/scan.pdf""#),
        bash(r#"cmp back.xlsx "$ASSETS/budget.xlsx" && echo same"#),
    ];
    assert_eq!(install.results(&chat, calls).await[4], "same");
    assert_eq!(install.get("/projects/site/assets").await, before);

    let other = install.chat_in(&install.project("Other").await).await;
    install.results(&other, [bash(r#"ls -R "$ASSETS" "$ASSETS/../../..""#)]).await;
    assert_lacks(&install.sent().text(), "lease.pdf");
}

#[tokio::test]
async fn an_accented_name_is_one_file_however_it_is_spelled() {
    let install = Install::serving().await;
    let (_, chat) = install.site().await;
    let (joined, apart) = ("Résumé 1.csv", "Re\u{301}sume\u{301} 1.csv");
    install.upload(&format!("/projects/site/assets/{joined}"), "old").await;
    let windows: Vec<_> = "\u{feff}é,1\r\nü,2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    install.upload(&format!("/projects/site/assets/{apart}"), windows).await;
    assert_eq!(install.get("/projects/site/assets").await.each("path"), [joined]);

    let calls = [
        read(&format!("project:/assets/{joined}")),
        call("grep", json!({"pattern": "ü,2$", "path": "project:/assets"})),
        bash(&format!(r#"test -f "$ASSETS/{joined}" && echo there"#)),
    ];
    let [text, found, tested] = install.results(&chat, calls).await;
    assert_eq!((&*text, &*tested), ("1\té,1\n2\tü,2", "there"));
    assert_has(&found, joined);
    assert_has(&install.sent().system(), joined);
}

#[tokio::test]
async fn an_open_chat_hears_of_an_asset_that_was_replaced_by_one_of_the_same_size() {
    let install = Install::serving().await;
    let (_, chat) = install.site().await;
    install.upload("/projects/site/assets/prices.csv", "rye,3").await;
    install.results(&chat, [read("project:/assets/prices.csv")]).await;
    install.upload("/projects/site/assets/prices.csv", "rye,4").await;
    assert_has(&install.next_request(&chat).await.said_by("user")[1], "prices.csv");
}
