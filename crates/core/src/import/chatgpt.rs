//! `ChatGPT`'s data export. A chat is a tree of messages, of which a person sees the branch that ends at `current_node`.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{
    Enclosure, Listing, Plan, Transcript,
    json::Json,
    transcript::{branch, fenced},
};

/// Characters of private use that set a citation or the like apart in an answer.
const MARK_START: char = '\u{e200}';
const MARK_END: char = '\u{e201}';
const MARK_GAP: char = '\u{e202}';

/// They lie beside the chats, in folders, or in another part of the export.
pub(super) fn uploads(top: &mut Listing, plan: &mut Plan) {
    for path in top.take_files_below(&|name| file_id(name).is_some()) {
        let id = path.rsplit('/').next().and_then(file_id).unwrap_or_default();
        plan.enclosures.insert(id.into(), path.clone());
    }
}

/// An upload lies in the export as `file-ID-name`, `file_ID-name` or `file-ID.dat`.
fn file_id(name: &str) -> Option<&str> {
    let rest = name.strip_prefix("file")?.strip_prefix(['-', '_'])?;
    let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    Some(&name[..name.len() - after.len()])
}

pub(super) fn chat(record: Json<'_>, chat: &mut Transcript) {
    chat.is_archived = record.get("is_archived").is_true();
    let nodes = record.get("mapping").entries();
    let nodes: HashMap<_, _> =
        nodes.map(|(key, node)| (node.first_text(&["id"]).unwrap_or(key), node)).collect();
    let current = Some(record.get("current_node").text()).filter(|id| nodes.contains_key(id));
    let last = current.or_else(|| newest_leaf(&nodes)).unwrap_or_default();
    for message in branch(nodes, last, "parent").into_iter().map(|node| node.get("message")) {
        let (role, about) = (message.get("author").get("role"), message.get("metadata"));
        let (at, content) = (message.get("create_time").time(), message.get("content"));
        if about.get("is_visually_hidden_from_conversation").is_true() {
            continue;
        }
        if role.is("user") {
            chat.ask(at, &words(content), enclosures(message));
        } else if role.is("assistant") {
            let thoughts = content.get("thoughts").list().map(|thought| thought.get("content").text());
            let thoughts = thoughts.collect::<Vec<_>>().join("\n\n");
            chat.answer(at, about.get("model_slug").text(), &thoughts, &said(message));
        } else if role.is("tool") && pictures(content).next().is_some() {
            chat.answer(at, "", "", "(A picture that was not imported.)");
        }
    }
}

fn newest_leaf<'a>(nodes: &HashMap<&'a str, Json<'a>>) -> Option<&'a str> {
    let parents: HashSet<_> = nodes.values().map(|node| node.get("parent").text()).collect();
    let leaves = nodes.iter().filter(|(id, _)| !parents.contains(**id));
    leaves.map(|(id, node)| (node.get("message").get("create_time").time(), *id)).max().map(|(_, id)| id)
}

/// What was typed, or spoken.
fn words(content: Json<'_>) -> String {
    let parts = content.get("parts").list().map(|part| part.0.as_str().unwrap_or(part.get("text").text()));
    parts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Of what was addressed to a tool, only code and documents are worth keeping.
fn said(message: Json<'_>) -> String {
    let content = message.get("content");
    let text = content.first_text(&["text"]).map_or_else(|| words(content), Into::into);
    match message.get("recipient").text() {
        "" | "all" => with_links(&text, message.get("metadata").get("content_references")),
        "python" => fenced("python", &text),
        "canmore.create_textdoc" => {
            let document: Value = serde_json::from_str(&text).unwrap_or_default();
            let language = Json(&document).get("type").text().strip_prefix("code/").unwrap_or_default();
            fenced(language, Json(&document).get("content").text())
        }
        "canmore.update_textdoc" => {
            let call: Value = serde_json::from_str(&text).unwrap_or_default();
            let updates = Json(&call).get("updates").list();
            updates.map(|it| fenced("", it.get("replacement").text())).collect::<Vec<_>>().join("\n\n")
        }
        _ => String::new(),
    }
}

/// Puts in the place of each mark what a reader was shown for it.
fn with_links(text: &str, references: Json<'_>) -> String {
    let shown: HashMap<_, _> =
        references.list().map(|it| (it.get("matched_text").text(), it.get("alt").text())).collect();
    let mut pieces = text.split(MARK_START);
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (mark, rest) = piece.split_once(MARK_END).unwrap_or(("", piece));
        let given = shown.get(&*format!("{MARK_START}{mark}{MARK_END}")).filter(|alt| !alt.is_empty());
        plain.extend([&*given.map_or_else(|| label(mark), |alt| (*alt).into()), rest]);
    }
    plain.replace(|c| (MARK_START..='\u{e206}').contains(&c), "")
}

fn label(mark: &str) -> String {
    let mut fields = mark.split(MARK_GAP);
    match (fields.next(), fields.next()) {
        (Some("entity"), Some(entity)) => match serde_json::from_str::<Value>(entity) {
            Ok(list) => Json(&list[1]).text().into(),
            Err(_) => entity.into(),
        },
        (Some("url"), Some(title)) => title.into(),
        _ => String::new(),
    }
}

fn pictures(content: Json<'_>) -> impl Iterator<Item = &str> {
    let pictures =
        content.get("parts").list().filter(|part| part.get("content_type").is("image_asset_pointer"));
    pictures.filter_map(|part| file_id(part.get("asset_pointer").text().rsplit('/').next()?))
}

fn enclosures(message: Json<'_>) -> Vec<Enclosure> {
    let named = message.get("metadata").get("attachments").list();
    let named = named.map(|file| (file.get("id").text(), file.get("name").text()));
    let mut seen = HashSet::new();
    let all = named.chain(pictures(message.get("content")).map(|id| (id, "picture")));
    let all = all.filter(|(id, _)| seen.insert(*id));
    all.map(|(id, name)| Enclosure { name: name.into(), id: id.into(), text: None }).collect()
}
