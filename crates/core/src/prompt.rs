//! Turns pieces and messages into the text that a model reads.

use std::fmt::Write;

use crate::{
    event::Message,
    piece::{Piece, Timing, Topic},
};

/// The tags that structure a prompt. Text placed inside one can neither close it nor open another.
const TAGS: [&str; 14] = [
    "project_context",
    "notes",
    "assets",
    "agent",
    "soul",
    "identity",
    "primary_user",
    "memory",
    "company_memory",
    "playbook",
    "bootstrap",
    "instructions",
    "mode",
    "note",
];

/// `pieces` are in the order of their topics.
pub fn system(pieces: &[Piece]) -> String {
    let (project, rest) = pieces.split_at(pieces.partition_point(|piece| piece.topic < Topic::Stance));
    let project: Vec<_> = project.iter().map(piece).collect();
    let block = (!project.is_empty())
        .then(|| format!("<project_context>\n{}\n</project_context>", project.join("\n")));
    block.into_iter().chain(rest.iter().map(piece)).collect::<Vec<_>>().join("\n\n")
}

/// A piece that is sent along with a message.
pub fn note(news: &Piece) -> String {
    let text = match news.topic.timing() {
        _ if news.text.is_empty() => {
            format!("What you were told of {} no longer holds.", inert(&news.source, "note"))
        }
        Timing::Note => piece(news),
        _ if news.topic == Topic::Assets => format!(
            "Assets were added, replaced or removed. Read again any that you rely on.\n{}",
            piece(news)
        ),
        _ => format!("This is new, and replaces any earlier version:\n{}", piece(news)),
    };
    format!("<note>\n{text}\n</note>")
}

pub fn piece(piece: &Piece) -> String {
    let cut = piece.cut.as_ref().map(|cut| format!("\n[{cut}]")).unwrap_or_default();
    let text = inert(&(piece.text.clone() + &cut), "note");
    let from_file = |tag| format!("<{tag} source=\"{}\">\n{text}\n</{tag}>", piece.source);
    match piece.topic {
        Topic::Notes => from_file("notes"),
        Topic::Assets => from_file("assets"),
        Topic::Soul => from_file("soul"),
        Topic::Identity => from_file("identity"),
        Topic::PrimaryUser => from_file("primary_user"),
        Topic::Memory => from_file("memory"),
        Topic::Bootstrap => from_file("bootstrap"),
        Topic::Instructions => format!("Follow the project's instructions:\n{}", from_file("instructions")),
        Topic::Agent => tagged("agent", &piece.text),
        Topic::MemoryConnector => tagged("memory", &piece.text),
        Topic::Company | Topic::Department | Topic::JobRole => tagged("company_memory", &piece.text),
        Topic::Playbook => tagged("playbook", &piece.text),
        Topic::Skills => tagged("skills", &text),
        Topic::Mode => tagged("mode", &piece.text),
        Topic::Project
        | Topic::Stance
        | Topic::Guide
        | Topic::SubAgent
        | Topic::Access
        | Topic::Copy
        | Topic::Drive
        | Topic::Date
        | Topic::Shell
        | Topic::Recalled
        | Topic::Resume
        | Topic::Undo => text,
    }
}

/// A person's message, with a line for each attachment that says where tools find it.
pub fn message(message: &Message) -> String {
    let mut text = message.text.clone();
    if let Some(invocation) = &message.skill {
        let _ = write!(text, "\n\n{}", invocation.text);
    }
    for attachment in &message.attachments {
        let line = format!("$ASSETS/{} ({} bytes)", attachment.path, attachment.size);
        let _ = write!(text, "\n\n{}", tagged("attachment", &line));
    }
    text
}

pub fn tagged(tag: &str, text: &str) -> String {
    format!("<{tag}>\n{}\n</{tag}>", inert(text, tag))
}

/// Escapes only what would read as one of [`TAGS`] or the tag around it, so that code and markup arrive as they were written.
fn inert(text: &str, around: &str) -> String {
    let mut pieces = text.split('<');
    let mut safe = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let name = piece.trim_start_matches(|c: char| c == '/' || c.is_whitespace());
        let name = name.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).next().unwrap_or_default();
        safe +=
            if TAGS.iter().chain([&around]).any(|tag| tag.eq_ignore_ascii_case(name)) { "&lt;" } else { "<" };
        safe += piece;
    }
    safe
}
