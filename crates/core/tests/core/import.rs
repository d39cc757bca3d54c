use std::io::{Cursor, Read};

use jiff::Timestamp;
use proptest::prelude::*;
use serde_json::{Value, json};
use workstead_core::import::{
    ChatState, Growth, Listing, Plan, Records, Source, Transcript, Verdict, detect,
};

fn plan(files: &[(&str, String)]) -> Result<(Source, Plan), String> {
    let mut listing = Listing::default();
    for (path, _) in files {
        listing.add_file(path);
    }
    let open = |wanted: &str| {
        let (_, text) = files.iter().find(|(path, _)| *path == wanted).ok_or("there is none")?;
        Ok(Box::new(Cursor::new(text.clone())) as Box<dyn Read>)
    };
    let found = detect(&listing, &open)?;
    Ok((found.source, found.plan(listing, &open)?))
}

fn said(chat: &Transcript) -> Vec<(&str, &str)> {
    chat.exchanges
        .iter()
        .map(|it| (&*it.text, it.answer.as_ref().map_or("", |answer| &answer.text)))
        .collect()
}

/// With `created_at` as `CreatedAt`.
fn recased(value: &Value) -> Value {
    let word = |word: &str| word[..1].to_uppercase() + &word[1..];
    match value {
        Value::Object(all) => {
            all.iter().map(|(key, it)| (key.split('_').map(word).collect::<String>(), recased(it))).collect()
        }
        Value::Array(all) => all.iter().map(recased).collect(),
        other => other.clone(),
    }
}

fn node(id: &str, parent: &str, role: &str, text: &str) -> Value {
    json!({"id": id, "parent": parent, "message": {"author": {"role": role}, "content": {"parts": [text]}}})
}

fn tree(nodes: impl IntoIterator<Item = Value>, current: &str) -> Value {
    let mapping: Value =
        nodes.into_iter().map(|node| (node["id"].as_str().unwrap().to_owned(), node)).collect();
    json!({"id": "c", "create_time": 1_700_000_000.5, "current_node": current, "mapping": mapping})
}

#[test]
fn a_chatgpt_chat_is_its_current_branch_as_a_reader_saw_it() {
    let cite = "\u{e200}cite\u{e202}turn0search1\u{e201}";
    let mut answer = node(
        "f",
        "e",
        "assistant",
        &format!("\u{e200}entity\u{e202}[\"city\",\"Oslo\"]\u{e201} is cold {cite}"),
    );
    answer["message"]["metadata"] =
        json!({"content_references": [{"matched_text": cite, "alt": "([Yr](https://yr.example))"}]});
    let (mut search, mut hidden) =
        (node("d", "c", "assistant", "search(\"oslo\")"), node("h", "a", "user", "About me"));
    search["message"]["recipient"] = json!("web");
    hidden["message"]["metadata"] = json!({"is_visually_hidden_from_conversation": true});
    let others = [
        node("a", "", "system", "Rules"),
        node("b", "h", "user", "Typo"),
        node("c", "h", "user", "Weather?"),
    ];
    let record =
        tree(others.into_iter().chain([hidden, search, node("e", "d", "tool", "Results"), answer]), "f");

    let chat = Transcript::read(Source::ChatGpt, &record);
    assert_eq!(said(&chat), [("Weather?", "Oslo is cold ([Yr](https://yr.example))")]);
    assert_eq!(
        (&*chat.title, chat.exchanges[0].at.to_string()),
        ("Weather?", "2023-11-14T22:13:20.5Z".into())
    );
    assert_eq!(Transcript::read(Source::ChatGpt, &recased(&record)), chat);
}

#[test]
fn a_claude_chat_follows_its_newest_branch_and_keeps_artifacts() {
    let message = |id, parent, sender, second: u8, content: Value| {
        let at = format!("2025-01-01T00:00:0{second}Z");
        json!({"uuid": id, "parent_message_uuid": parent, "sender": sender, "created_at": at, "text": "Repeated", "content": content})
    };
    let text = |text| json!({"type": "text", "text": text});
    let artifact = json!({"type": "tool_use", "name": "artifacts", "input": {"language": "rust", "content": "fn main() {}"}});
    let record = json!({"uuid": "c", "name": "Two\nlines", "chat_messages": [
        message("a", "none", "human", 1, json!([text("Code?")])),
        message("b", "a", "assistant", 2, json!([text("No.")])),
        message("c", "a", "assistant", 3, json!([{"type": "thinking", "thinking": "Hm"}, text("Here:"), artifact])),
    ]});
    let chat = Transcript::read(Source::Claude, &record);
    assert_eq!(said(&chat), [("Code?", "Here:\n\n```rust\nfn main() {}\n```")]);
    assert_eq!((&*chat.title, &*chat.exchanges[0].answer.as_ref().unwrap().reasoning), ("Two", "Hm"));
    assert_eq!(Transcript::read(Source::Claude, &recased(&record)), chat);
}

#[test]
fn edits_of_documents_are_kept() {
    let mut edit =
        node("b", "a", "assistant", r#"{"updates": [{"pattern": ".*", "replacement": "Dear Bo"}]}"#);
    edit["message"]["recipient"] = json!("canmore.update_textdoc");
    let chat = Transcript::read(Source::ChatGpt, &tree([node("a", "", "user", "Shorter"), edit], "b"));
    assert_eq!(said(&chat), [("Shorter", "```\nDear Bo\n```")]);

    let edit =
        json!({"type": "tool_use", "name": "artifacts", "input": {"old_str": "red\nbig", "new_str": "blue"}});
    let messages = json!([{"sender": "human", "text": "Blue"}, {"sender": "assistant", "content": [edit]}]);
    let chat = Transcript::read(Source::Claude, &json!({"chat_messages": messages}));
    assert_eq!(said(&chat), [("Blue", "```diff\n-red\n-big\n+blue\n```")]);
}

#[test]
fn a_claude_chat_with_a_missing_message_keeps_what_came_before() {
    let message =
        |id, parent| json!({"uuid": id, "parent_message_uuid": parent, "sender": "human", "text": id});
    let chat = Transcript::read(
        Source::Claude,
        &json!({"chat_messages": [message("a", "root"), message("c", "b")]}),
    );
    assert_eq!(said(&chat), [("a", ""), ("c", "")]);
}

#[test]
fn a_broken_claude_project_keeps_no_other_out() {
    let files = [("projects/a.json", "{".into()), ("projects/b.json", r#"{"name": "B", "docs": []}"#.into())];
    let (source, found) = plan(&files).unwrap();
    assert_eq!((source, &*found.projects[0].name), (Source::Claude, "B"));
    assert!(found.skipped[0].1.note.starts_with("projects/a.json cannot be read"));
}

#[test]
fn the_projects_folder_of_llms_is_a_source_by_itself() {
    let files = [("p/projects.json", r#"[{"name": "A", "folder": "a"}]"#.into()), ("p/a/x", String::new())];
    let (source, found) = plan(&files).unwrap();
    assert_eq!((source, found.projects[0].files.len(), found.skipped.len()), (Source::Llms, 1, 0));
}

#[test]
fn a_list_is_read_an_entry_at_a_time_and_a_fault_is_placed() {
    let read = |text: &str| Records::new(text.as_bytes()).collect::<Vec<_>>();
    assert_eq!(read(" [\r\n] "), []);
    assert_eq!(read(r#"{"a": "\ud83d \ud83d\ude00 \\ud83d"}"#), [Ok(json!({"a": "\u{fffd} 😀 \\ud83d"}))]);
    assert_eq!(
        read(r#"[{"a": "]"} , {}"#),
        [Ok(json!({"a": "]"})), Ok(json!({})), Err("after entry 2, it ends too soon".into())]
    );
    assert_eq!(read("[{}]\n[{}]\n{}\n{}\n").len(), 4);
    assert_eq!(read("{} and")[1], Err("after entry 1, it is no JSON list or object".into()));
    assert_eq!(read("[1]"), [Err("an entry is no JSON object".into())]);
}

#[test]
fn llms_projects_are_found_in_any_wrapping_and_never_outside() {
    let list = json!([
        {"name": "My App (v2)", "publish": "C:\\Users\\me\\projects\\my-app-v2\\dist"},
        {"name": "Out", "folder": "../secrets", "publish": "../../etc"},
        {"publish": "dist"},
    ]);
    let of = |list: &Value| {
        let paths = [
            "llms/user/default/projects/my-app-v2/a.txt",
            "llms/user/default/secrets/key.txt",
            "llms/llms.json",
        ];
        let files = paths.map(|path| (path, String::new()));
        plan(&[&files[..], &[("llms/user/default/projects/projects.json", list.to_string())]].concat())
            .unwrap()
    };
    let (source, found) = of(&list);
    let projects: Vec<_> =
        found.projects.iter().map(|it| (&*it.name, &*it.publish, it.files.len())).collect();
    assert_eq!((source, projects), (Source::Llms, vec![("My App (v2)", "dist", 1), ("Out", "etc", 0)]));
    assert!(found.skipped.iter().any(|(_, item)| item.name == "llms/llms.json"));
    assert_eq!(of(&recased(&list)).1, found);
}

#[test]
fn each_openclaw_workspace_but_the_main_one_is_an_agent_of_its_own() {
    let files = ["x/workspace-ops/soul.md", "x/workspace/USER.md", "x/credentials/a.json"]
        .map(|path| (path, String::new()));
    let (source, found) = plan(&files).unwrap();
    let homes: Vec<_> = found.homes.iter().map(|home| (&*home.name, &*home.files[0].path)).collect();
    assert_eq!((source, homes), (Source::OpenClaw, vec![("", "PrimaryUser.md"), ("ops", "SOUL.md")]));
    assert!(
        plan(&[("notes/a.md", String::new())]).unwrap_err().contains("nothing that Workstead can import")
    );
}

#[test]
fn a_chat_grows_only_while_nobody_has_gone_on_in_it() {
    let [earlier, later] = [1, 2].map(|second| Timestamp::from_second(second).unwrap());
    let state =
        ChatState { last_seq: 6, updated_at: later, exchanges: vec![("a".into(), 1), ("b".into(), 4)] };
    let growth = |digests: &str, at, last| {
        state.growth(&digests.chars().map(String::from).collect::<Vec<_>>(), at, last)
    };
    assert_eq!(
        [growth("ab", later, 9), growth("a", later, 6), growth("ax", earlier, 6)],
        [const { Growth::None }; 3]
    );
    assert_eq!([growth("abc", later, 6), growth("ax", later, 6)], [2, 1].map(|kept| Growth::After { kept }));
    assert_eq!(growth("abc", later, 9), Growth::Both);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn only_what_an_import_wrote_is_replaced(
        source in "[abc]", here in proptest::option::of("[abc]"), imported in proptest::option::of("[abc]"),
    ) {
        if Verdict::of(&source, here.as_deref(), imported.as_deref()).writes() {
            prop_assert_eq!(here, imported);
            prop_assert_eq!(Verdict::of(&source, Some(&source), Some(&source)), Verdict::Same);
        }
    }

    #[test]
    fn any_tree_of_messages_gives_a_chat_in_order(
        nodes in proptest::collection::vec((0..8usize, "user|assistant|tool", "[a \u{e200}-\u{e202}]{0,4}", 0..9u32), 0..8),
        current in 0..9usize,
    ) {
        let nodes = nodes.iter().enumerate().map(|(id, (parent, role, text, time))| {
            let mut node = node(&id.to_string(), &parent.to_string(), role, text);
            node["message"]["create_time"] = json!(1_699_999_996 + time);
            node
        });
        let chat = Transcript::read(Source::ChatGpt, &tree(nodes, &current.to_string()));
        prop_assert!(chat.exchanges.iter().all(|it| !it.text.trim().is_empty()));
        let times = chat.exchanges.iter().flat_map(|it| [Some(it.at), it.answer.as_ref().map(|answer| answer.at)]);
        prop_assert!([chat.created_at].into_iter().chain(times.flatten()).chain([chat.updated_at]).is_sorted());
    }
}
