//! Every source gives the same result, however its files were saved.

use serde_json::{Value, json};

use super::{chats::conversation, counts, zipped};
use crate::harness::{Install, Json};

type Form = (fn(&str) -> String, fn(&str) -> Vec<u8>);

/// How keys are spelt, and how text is saved. The first is the clean one.
const FORMS: [Form; 5] = [
    (str::to_owned, |text| text.as_bytes().to_vec()),
    (str::to_owned, |text| format!("\u{feff}{text}").into()),
    (str::to_owned, |text| text.replace('\n', "\r\n").into()),
    (|key| key.to_uppercase().replace('_', ""), |text| text.as_bytes().to_vec()),
    (
        |key| key.replace('_', "-"),
        |text| {
            format!("\u{feff}{text}")
                .replace('\n', "\r\n")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
    ),
];

/// A string is a text file.
fn sources() -> [Value; 6] {
    let mut chat = conversation("Brød", &["Flour?\nWater?", "Spelt."]);
    for (id, node) in chat["mapping"].as_object_mut().unwrap() {
        node["id"] = json!(id);
    }
    let messages = json!([{"sender": "human", "text": "Größe?"}, {"sender": "assistant", "text": "Small."}]);
    [
        json!({
            "projects/cafe/config.json": {"id": "p1", "name": "Café", "details": "Use tabs.", "color": "#6366f1"},
            "projects/cafe/MEMORY.md": "Closed\non Mondays.\n",
        }),
        json!({
            "projects/projects.json": [{"name": "Site", "folder": "www", "publish": "dist", "description": "Ünï"}],
            "projects/www/AGENTS.md": "Plain\nHTML.\n",
        }),
        json!({
            "SOUL.md": "Dry\nwit.\n",
            "USER.md": "Sails\nto Åland.\n",
            "skills/tides/SKILL.md": "---\nname: tides\ndescription: Reads tide tables.\n---\nLook.\n",
        }),
        json!({
            "agent-home/IDENTITY.md": "Pi\nhere.\n",
            "agents/j/.agent-name": "Jürgen\n",
            "workspaces/boat/AGENTS.md": "Log\nall.\n",
        }),
        json!({"conversations.json": [chat]}),
        json!({
            "conversations.json": [{"uuid": "c", "created_at": "2025-03-04T05:06:07Z", "chat_messages": messages}],
            "projects.json": [{"uuid": "p-a", "name": "Logo", "prompt_template": "Think in SVG."}],
            "memories.json": [{"conversations_memory": "Draws.", "project_memories": {"p-a": "No red."}}],
        }),
    ]
}

fn respelt(value: &Value, spell: fn(&str) -> String) -> Value {
    match value {
        Value::Object(all) => all.iter().map(|(key, it)| (spell(key), respelt(it, spell))).collect(),
        Value::Array(all) => all.iter().map(|it| respelt(it, spell)).collect(),
        other => other.clone(),
    }
}

/// All that a new install holds after it has imported every source.
async fn result_of((spell, save): Form) -> Vec<String> {
    let (install, mut all) = (Install::serving().await, Vec::new());
    for source in sources() {
        let files = source.as_object().unwrap().iter().map(|(path, content)| {
            let text = content.as_str().map_or_else(|| format!("{:#}", respelt(content, spell)), Into::into);
            (path.as_str(), save(&text))
        });
        let files: Vec<_> = files.collect();
        let files: Vec<_> = files.iter().map(|(path, bytes)| (*path, bytes.as_slice())).collect();
        all.push(counts(&install.import_bytes(zipped(&files)).await));
    }
    for slug in ["cafe", "site", "boat", "logo"] {
        let project = install.get(&format!("/projects/{slug}")).await;
        all.extend(["name", "description", "color", "publish"].map(|key| project[key].to_string()));
        all.push(install.download(&format!("/projects/{slug}/files/AGENTS.md")).await);
        all.push(install.get(&format!("/projects/{slug}/notes")).await["text"].text().into());
    }
    for name in ["SOUL.md", "PrimaryUser.md", "IDENTITY.md", "MEMORY.md"] {
        all.push(install.home_file(name).await);
    }
    all.push(install.get("/agents/jurgen").await["name"].text().into());
    all.push(install.get("/skills/tides").await["description"].text().into());
    for chat in install.get("/chats").await["items"].list() {
        all.extend(["title", "createdAt"].map(|key| chat[key].text().to_owned()));
        for kind in ["message", "reply"] {
            let events = install.logged(chat["id"].text(), kind).await;
            all.push(json!([events[0]["text"], events[0]["parts"]]).to_string());
        }
    }
    all
}

#[tokio::test]
async fn a_mark_crlf_utf16_and_other_key_casing_give_what_clean_files_give() {
    let clean = result_of(FORMS[0]).await;
    for part in
        ["Closed\non Mondays.\n", "Sails\nto Åland.\n", "dist", "No red.", "Jürgen", "Spelt.", "Small."]
    {
        assert!(clean.iter().any(|it| it.contains(part)), "{part} is not in {clean:#?}");
    }
    for (number, form) in FORMS.into_iter().enumerate().skip(1) {
        assert_eq!(result_of(form).await, clean, "form {number}");
    }
}
