//! Claude's data export: chats, projects with their documents, and memory.

use std::collections::HashMap;

use serde_json::Value;

use super::{
    Content, Enclosure, File, Home, Kind, LONE_FILE, Listing, Open, Plan, Project, Records, Role, Transcript,
    detect::{has_extension, lists_chats},
    json::{Json, letters},
    left_out,
    plan::records,
    transcript::{branch, fenced},
};
use crate::{
    name,
    piece::{INSTRUCTIONS, NOTES},
};

/// Each is one list, or in later exports a folder with a file for each entry.
const BESIDE_CHATS: [&str; 2] = ["projects", "memories"];

/// The paths of the files that may hold projects and memory.
pub(super) fn beside_chats(root: &Listing) -> Vec<String> {
    let mut paths = Vec::new();
    for name in BESIDE_CHATS {
        let lists = root.files.iter().filter(|file| file.eq_ignore_ascii_case(&format!("{name}.json")));
        paths.extend(lists.map(|file| root.path_of(file)));
        if let Some(folder) = root.folder(name) {
            let entries = folder.files.iter().filter(|file| has_extension(file, "json"));
            paths.extend(entries.map(|file| folder.path_of(file)));
        }
    }
    paths
}

/// Whether it is a project or the memory.
pub(super) fn is_beside_chats(record: Json<'_>) -> bool {
    is_memory(record) || record.has("prompt_template") || record.has("docs")
}

fn is_memory(record: Json<'_>) -> bool {
    ["conversations_memory", "project_memories", "memory_files"].iter().any(|key| record.has(key))
}

pub(super) fn export(root: &mut Listing, open: Open<'_>, plan: &mut Plan) {
    let mut paths = beside_chats(root);
    for name in BESIDE_CHATS {
        root.take_file(&format!("{name}.json"));
        let mut folder = root.take_folder(name);
        folder.take_files(|file| has_extension(file, "json"));
        plan.leave(&folder);
    }
    let first = open(LONE_FILE).ok().and_then(|file| Records::new(file).next()?.ok());
    if first.is_some_and(|first| is_beside_chats(Json(&first))) {
        paths.extend(root.take_file(LONE_FILE));
    }
    plan.chats.extend(root.take_files(lists_chats));
    for path in paths {
        match records(open, &path) {
            Ok(all) => {
                for record in all.iter().map(Json) {
                    if is_memory(record) {
                        memory(record, plan);
                    } else if record.has("name") || is_beside_chats(record) {
                        project(record, plan);
                    } else {
                        plan.skip(Kind::File, &path, "It holds neither a project nor memory.");
                    }
                }
            }
            Err(why) => plan.skip(Kind::File, path, why),
        }
    }
}

fn project(record: Json<'_>, plan: &mut Plan) {
    let name = record.first_text(&["name"]).unwrap_or("Untitled");
    let key = record.first_text(&["uuid"]).unwrap_or(name);
    if record.get("is_starter_project").is_true() {
        return plan.skip(Kind::Project, name, "It is Claude's own example.");
    }
    let mut project = Project::new(key.into(), name, record.get("description").text());
    project.is_archived = record.get("archived_at").time().is_some();
    project.files.extend(File::of_text(
        INSTRUCTIONS.name,
        record.get("prompt_template").text(),
        Role::Context,
    ));
    let mut seen = HashMap::new();
    for document in record.get("docs").list() {
        let file = text_name(document.get("filename").text());
        if let Some(why) = left_out(document.get("filename").text()) {
            plan.skip(Kind::File, format!("{name}: {file}"), why);
            continue;
        }
        let path = match seen.entry(file.to_lowercase()).and_modify(|count| *count += 1).or_insert(1) {
            1 => file,
            count => format!("{count}/{file}"),
        };
        project.assets.push(File::new(
            &path,
            Content::Text(document.get("content").text().into()),
            Role::Work,
        ));
    }
    plan.projects.push(project);
}

fn memory(record: Json<'_>, plan: &mut Plan) {
    let summary = File::of_text(NOTES.name, record.get("conversations_memory").text(), Role::Personal);
    let topics = record.get("memory_files").list().filter_map(|topic| {
        let names = topic.get("path").text().split(['/', '\\']).filter_map(|it| name::file_name(it).ok());
        let path = Some(names.collect::<Vec<_>>().join("/")).filter(|path| !path.is_empty());
        let path = format!("memory/{}", path.as_deref().unwrap_or("untitled.md"));
        File::of_text(&path, topic.get("content").text(), Role::Personal)
    });
    let files: Vec<_> = summary.into_iter().chain(topics).collect();
    if !files.is_empty() {
        plan.homes.push(Home { files, ..Home::default() });
    }
    for (key, text) in record.get("project_memories").entries() {
        let notes = File::of_text(NOTES.name, text.text(), Role::Context);
        plan.loose_notes.extend(notes.map(|notes| (key.to_owned(), notes)));
    }
}

pub(super) fn project_notes(plan: &mut Plan) {
    for (key, notes) in std::mem::take(&mut plan.loose_notes) {
        match plan.projects.iter_mut().find(|project| letters(&project.key).eq(letters(&key))) {
            Some(project) => project.kept.push(notes),
            None => plan.skip(
                Kind::File,
                format!("The memory of project {key}"),
                "The source has no such project. Import the zips of an export together.",
            ),
        }
    }
}

/// The export has only the text of a document, so its name must not promise more.
fn text_name(given: &str) -> String {
    let given = given.replace(['/', '\\'], "-");
    let name = name::file_name(&given).unwrap_or("text.txt");
    let end = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let was_binary = ["pdf", "doc", "docx", "xls", "xlsx", "pptx", "odt", "rtf", "epub"].contains(&&*end);
    format!("{name}{}", if was_binary { ".txt" } else { "" })
}

pub(super) fn chat(record: Json<'_>, chat: &mut Transcript) {
    let project =
        record.first_text(&["project_uuid"]).or_else(|| record.get("project").first_text(&["uuid"]));
    chat.project = project.map(Into::into);
    for message in current_branch(record) {
        let (at, mut blocks) = (message.get("created_at").time(), message.get("content").list().peekable());
        // Where there are blocks, `text` repeats them.
        let plain = if blocks.peek().is_none() { message.get("text").text() } else { "" };
        if message.get("sender").is("assistant") {
            let model = record.get("model").text();
            chat.answer(at, model, "", plain);
            blocks.for_each(|block| chat.answer(at, model, block.get("thinking").text(), &shown(block)));
        } else {
            let texts = blocks.map(|block| block.get("text").text()).chain([plain]);
            let texts: Vec<_> = texts.filter(|text| !text.is_empty()).collect();
            chat.ask(at, &texts.join("\n\n"), enclosures(message));
        }
    }
}

/// Where parents are not named, as in earlier exports, or one is missing, all messages are kept in their order.
fn current_branch(record: Json<'_>) -> Vec<Json<'_>> {
    const PARENT: &str = "parent_message_uuid";
    let all: Vec<_> = record.get("chat_messages").list().collect();
    let by_id: HashMap<_, _> = all.iter().map(|message| (message.get("uuid").text(), *message)).collect();
    let root = all.first().map_or("", |first| first.get(PARENT).text());
    let is_placed = |message: &Json<'_>| {
        message.first_text(&[PARENT]).is_some_and(|parent| parent == root || by_id.contains_key(parent))
    };
    if !all.iter().skip(1).all(is_placed) {
        return all;
    }
    let newest = all.iter().max_by_key(|message| message.get("created_at").time());
    let current = record.first_text(&["current_leaf_message_uuid"]).filter(|id| by_id.contains_key(id));
    let last = current.unwrap_or(newest.unwrap_or(&Json(&Value::Null)).get("uuid").text());
    branch(by_id, last, PARENT)
}

/// Of the calls of tools, only those that write or edit an artifact or a file are worth keeping.
fn shown(block: Json<'_>) -> String {
    let input = block.get("input");
    match block.get("type") {
        kind if kind.is("tool_use") && input.first_text(&["old_str"]).is_some() => {
            let lines = |sign, key| input.get(key).text().lines().map(move |line| format!("{sign}{line}"));
            fenced("diff", &lines('-', "old_str").chain(lines('+', "new_str")).collect::<Vec<_>>().join("\n"))
        }
        kind if kind.is("tool_use") => {
            let written = if block.get("name").is("artifacts") { "content" } else { "file_text" };
            fenced(input.get("language").text(), input.get(written).text())
        }
        _ => block.get("text").text().into(),
    }
}

fn enclosures(message: Json<'_>) -> Vec<Enclosure> {
    let read: Vec<_> = message.get("attachments").list().collect();
    let is_read = |file: &Json<'_>| read.iter().any(|it| it.get("file_name").0 == file.get("file_name").0);
    let others = message.get("files").list().filter(|file| !is_read(file));
    let enclosure = |file: Json<'_>| {
        let (name, text) = (file.get("file_name").text(), file.get("extracted_content").text());
        let text = (!text.is_empty()).then(|| text.to_owned());
        Enclosure {
            name: if text.is_some() { text_name(name) } else { name.into() },
            id: String::new(),
            text,
        }
    };
    read.iter().copied().chain(others).map(enclosure).collect()
}
