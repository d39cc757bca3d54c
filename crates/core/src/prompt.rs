//! The text that Workstead itself gives a model.

use std::fmt::Write;

use jiff::civil::Date;

use crate::event::{Message, Note};

/// How an agent works when nothing else tells it.
const STANCE: &str = include_str!("stance.md");

/// How much of an `AGENTS.md` goes into the prompt.
pub const MAX_INSTRUCTIONS_BYTES: usize = 64 * 1024;

/// The tags that structure a prompt. Text placed inside one can neither close it nor open another.
const TAGS: [&str; 6] = ["project_context", "instructions", "note", "attachment", "summary", "transcript"];

/// Where a chat takes place.
#[derive(Debug, Clone, Copy)]
pub enum Setting<'a> {
    Home { folder: &'a str },
    Project { name: &'a str, description: &'a str, folder: &'a str, instructions: Option<Instructions<'a>> },
}

/// A project's `AGENTS.md`.
#[derive(Debug, Clone, Copy)]
pub struct Instructions<'a> {
    pub text: &'a str,
    pub truncated: bool,
}

pub fn system(setting: Setting<'_>) -> String {
    match setting {
        Setting::Home { folder } => {
            format!(
                "{STANCE}\nThis chat is in no project. Your working directory is your home: {}",
                inert(folder)
            )
        }
        Setting::Project { name, description, folder, instructions } => {
            let facts = [("Name", name), ("Description", description), ("Working directory", folder)];
            let facts = facts.iter().filter(|(_, value)| !value.is_empty());
            let facts: Vec<_> = facts.map(|(label, value)| format!("{label}: {value}")).collect();
            let mut prompt = format!("{}\n\n{STANCE}", tagged("project_context", &facts.join("\n")));
            if let Some(Instructions { text, truncated }) =
                instructions.filter(|found| !found.text.trim().is_empty())
            {
                prompt += "\nFollow the project's instructions, from its AGENTS.md:\n";
                prompt += &tagged("instructions", text.trim());
                if truncated {
                    prompt += "\nThat is only the start of the file. Read the rest before you begin.";
                }
            }
            prompt
        }
    }
}

pub fn today(date: Date) -> Note {
    Note { topic: "date".into(), text: format!("Today is {}.", date.strftime("%A, %Y-%m-%d")) }
}

/// For a run that takes up an answer which was stopped or cut off.
pub fn go_on() -> Note {
    Note { topic: "resume".into(), text: "Your last answer was cut short. Go on from where it ends.".into() }
}

pub fn shell_is_off(reason: &str) -> Note {
    Note {
        topic: "shell".into(),
        text: format!("You have no shell. If the task needs one, tell the person: {reason}"),
    }
}

/// A person's message, with a line for each attachment that says where tools find it.
pub fn message(message: &Message) -> String {
    let mut text = message.text.clone();
    for attachment in &message.attachments {
        let line = format!("$ASSETS/{} ({} bytes)", attachment.path, attachment.size);
        let _ = write!(text, "\n\n{}", tagged("attachment", &line));
    }
    text
}

pub fn tagged(tag: &str, text: &str) -> String {
    format!("<{tag}>\n{}\n</{tag}>", inert(text))
}

/// Escapes only what would read as one of [`TAGS`], so that code and markup arrive as they were written.
fn inert(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut safe = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let name = piece.trim_start_matches(|c: char| c == '/' || c.is_whitespace());
        let name = name.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        safe += if TAGS.iter().any(|tag| tag.eq_ignore_ascii_case(name)) { "&lt;" } else { "<" };
        safe += piece;
    }
    safe
}
