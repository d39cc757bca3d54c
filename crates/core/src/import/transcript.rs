//! A chat from another program, in a form that every provider takes: each message has one answer at most.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::Value;

use super::{Source, chatgpt, claude, json::Json};
use crate::{
    export,
    name::{self, MAX_TITLE_CHARS, UNTITLED},
    turn::{Content, Finish, Reply, Usage},
};

/// Some providers refuse a conversation that the assistant begins.
const NO_MESSAGE: &str = "(The chat began with the next answer.)";

#[derive(Debug, Default, PartialEq)]
pub struct Transcript {
    /// Stands for it in every later export.
    pub key: String,
    pub title: String,
    /// A [`Project::key`](super::Project::key).
    pub project: Option<String>,
    pub is_archived: bool,
    pub created_at: Timestamp,
    /// That of its last words.
    pub updated_at: Timestamp,
    pub exchanges: Vec<Exchange>,
}

/// What becomes one run.
#[derive(Debug, Default, PartialEq)]
pub struct Exchange {
    pub at: Timestamp,
    pub text: String,
    pub enclosures: Vec<Enclosure>,
    pub answer: Option<Answer>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Answer {
    pub at: Timestamp,
    pub model: String,
    pub reasoning: String,
    pub text: String,
}

/// A file that came with a message.
#[derive(Debug, PartialEq)]
pub struct Enclosure {
    pub name: String,
    /// Its key in [`Plan::enclosures`](super::Plan::enclosures), if it is there.
    pub id: String,
    /// What the program read in it.
    pub text: Option<String>,
}

impl Transcript {
    /// One entry of a list of chats.
    pub fn read(source: Source, record: &Value) -> Self {
        let (record, mut chat) = (Json(record), Self::default());
        let times = ["create_time", "created_at", "update_time", "updated_at"];
        chat.created_at = times.iter().find_map(|key| record.get(key).time()).unwrap_or_default();
        chat.updated_at = chat.created_at;
        if source == Source::ChatGpt {
            chatgpt::chat(record, &mut chat);
        } else {
            claude::chat(record, &mut chat);
        }

        let first = chat.exchanges.first().map_or("", |first| &first.text);
        let given = record.first_text(&["title", "name"]).unwrap_or_default();
        let title = name::line("title", given, MAX_TITLE_CHARS).ok().map(Into::into);
        chat.title =
            title.or_else(|| name::title(given)).or_else(|| name::title(first)).unwrap_or(UNTITLED.into());
        let id = record.first_text(&["conversation_id", "uuid", "id"]);
        chat.key = id.map_or_else(|| format!("{} {first}", chat.created_at), Into::into);
        if let Some(first) = chat.exchanges.first().filter(|_| chat.created_at == Timestamp::default()) {
            chat.created_at = first.at;
        }
        chat
    }

    pub(super) fn ask(&mut self, at: Option<Timestamp>, text: &str, enclosures: Vec<Enclosure>) {
        if !text.trim().is_empty() || !enclosures.is_empty() {
            let at = self.advance(at);
            self.exchanges.push(Exchange { at, text: tidy(text), enclosures, answer: None });
        }
    }

    /// What follows another answer joins it.
    pub(super) fn answer(&mut self, at: Option<Timestamp>, model: &str, reasoning: &str, text: &str) {
        if reasoning.trim().is_empty() && text.trim().is_empty() {
            return;
        }
        if self.exchanges.is_empty() {
            self.ask(at, NO_MESSAGE, Vec::new());
        }
        let at = self.advance(at);
        let Some(last) = self.exchanges.last_mut() else { return };
        let answer = last.answer.get_or_insert_default();
        answer.at = at;
        if !model.is_empty() {
            answer.model = model.chars().filter(char::is_ascii_graphic).take(name::MAX_NAME_CHARS).collect();
        }
        for (all, more) in [(&mut answer.reasoning, tidy(reasoning)), (&mut answer.text, tidy(text))] {
            all.extend([if all.is_empty() || more.is_empty() { "" } else { "\n\n" }, &more]);
        }
    }

    /// Time never runs backwards in a log.
    fn advance(&mut self, to: Option<Timestamp>) -> Timestamp {
        self.updated_at = self.updated_at.max(to.unwrap_or_default());
        self.updated_at
    }
}

impl Exchange {
    /// `provider/name`, of a provider that is none of this install's.
    pub fn model(&self, source: Source) -> String {
        let name = self.answer.as_ref().map(|answer| &*answer.model).filter(|name| !name.is_empty());
        format!("imported/{}", name.unwrap_or(source.name()))
    }

    pub fn reply(&self, source: Source) -> Option<Reply> {
        let Answer { reasoning, text, .. } = self.answer.as_ref()?;
        let reasoning = (!reasoning.is_empty()).then(|| Content::Reasoning { text: reasoning.clone() });
        let text = (!text.is_empty()).then(|| Content::Text { text: text.clone() });
        let parts = reasoning.into_iter().chain(text).map(Into::into).collect();
        let (finish, usage) = (Finish::Complete, Usage::default());
        Some(Reply { model: self.model(source), parts, finish, usage, cost_usd: None })
    }
}

fn tidy(text: &str) -> String {
    text.trim_end().trim_start_matches(['\r', '\n']).replace("\r\n", "\n")
}

/// Code or a document, as a block of Markdown.
pub(super) fn fenced(language: &str, text: &str) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    export::fenced(if language.chars().all(char::is_alphanumeric) { language } else { "" }, text)
}

/// The messages from the first to `last`. A circle of parents ends it.
pub(super) fn branch<'a>(
    mut messages: HashMap<&'a str, Json<'a>>,
    last: &'a str,
    parent: &str,
) -> Vec<Json<'a>> {
    let (mut branch, mut id) = (Vec::new(), last);
    while let Some(message) = messages.remove(id) {
        branch.push(message);
        id = message.get(parent).text();
    }
    branch.reverse();
    branch
}
