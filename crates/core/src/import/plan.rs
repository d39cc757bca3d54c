//! What a source holds, in Workstead's terms.

use std::{collections::BTreeMap, io::Read};

use serde_json::Value;

use super::{Item, Kind, Listing, Records};
use crate::{
    name::{self, MAX_DESCRIPTION_CHARS},
    publish::screen::{Reason, by_name},
};

/// Opens a file of the source, as UTF-8 with no byte-order mark, or says why it cannot.
pub type Open<'a> = &'a dyn Fn(&str) -> Result<Box<dyn Read>, String>;

const NO_PLACE: &str = "Workstead has no place for it.";
const SECRET: &str = "Keys and credentials are never imported.";

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    pub homes: Vec<Home>,
    pub projects: Vec<Project>,
    /// Those that belong to no agent.
    pub skills: Vec<Skill>,
    /// The paths of the files that list chats.
    pub chats: Vec<String>,
    /// The paths of the files that their messages may name, by id.
    pub enclosures: BTreeMap<String, String>,
    pub skipped: Vec<(Kind, Item)>,
    /// Notes that wait for their project, by its key: it may be in another part of the export.
    pub(super) loose_notes: Vec<(String, File)>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Home {
    /// Its agent's. Empty for the main one, which a person gives to an agent of their choice.
    pub name: String,
    pub files: Vec<File>,
    pub skills: Vec<Skill>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Project {
    /// Stands for it in every later export.
    pub key: String,
    pub name: String,
    pub description: String,
    pub color: String,
    pub publish: String,
    pub is_archived: bool,
    pub files: Vec<File>,
    /// What tools know as `project:/`: the notes.
    pub kept: Vec<File>,
    pub assets: Vec<File>,
}

#[derive(Debug, PartialEq)]
pub struct Skill {
    /// Its folder in the source.
    pub path: String,
    pub files: Vec<File>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct File {
    /// In the folder that it goes to.
    pub path: String,
    pub content: Content,
    pub role: Role,
    /// What a person should know of it.
    pub note: &'static str,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    /// A file of the source.
    At(String),
    Text(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It is copied byte for byte.
    Work,
    /// Text for an agent to go by. Its encoding and line ends are made the usual ones, and keys in it are masked.
    Context,
    /// The same, about one person, and so not for a shared workspace.
    Personal,
}

impl File {
    pub(super) fn new(path: &str, content: Content, role: Role) -> Self {
        Self { path: path.into(), content, role, note: "" }
    }

    /// None for a blank text.
    pub(super) fn of_text(path: &str, text: &str, role: Role) -> Option<Self> {
        let text = text.trim();
        (!text.is_empty()).then(|| Self::new(path, Content::Text(format!("{text}\n")), role))
    }
}

impl Project {
    pub(super) fn new(key: String, name: &str, description: &str) -> Self {
        let fitting: String =
            description.chars().filter(|c| *c != '\0').take(MAX_DESCRIPTION_CHARS).collect();
        let description = name::prose("description", &fitting, MAX_DESCRIPTION_CHARS).unwrap_or_default();
        Self { key, name: name.replace(char::is_control, " ").trim().into(), description, ..Self::default() }
    }
}

/// Why a file or folder of this name stays behind wherever it lies. An empty reason is not worth telling.
pub fn left_out(name: &str) -> Option<&'static str> {
    match &*name.to_ascii_lowercase() {
        ".git" => Some(
            "Git's own files can run programs and hold logins. To keep the history, link the folder instead.",
        ),
        "node_modules" | ".venv" => Some("Installed packages. Install them again."),
        "__pycache__" | "__macosx" | ".ds_store" | "thumbs.db" | "desktop.ini" => Some(""),
        name if name.starts_with("._") => Some(""),
        ".env.example" | ".env.sample" | ".env.template" => None,
        "credentials" | ".git-credentials" | "auth-profiles.json" | "openclaw.json" => Some(SECRET),
        name => matches!(by_name(name), Some(Reason::Environment | Reason::KeyName)).then_some(SECRET),
    }
}

impl Plan {
    pub(super) fn skip(&mut self, kind: Kind, name: impl Into<String>, why: impl Into<String>) {
        let item = Item::named(name).noting(why);
        self.skipped.extend((!item.note.is_empty()).then_some((kind, item)));
    }

    /// Reports what nobody has taken out of a folder.
    pub(super) fn leave(&mut self, rest: &Listing) {
        for name in rest.files.iter().chain(rest.folders.keys()) {
            self.skip(Kind::File, rest.path_of(name), left_out(name).unwrap_or(NO_PLACE));
        }
    }

    /// All below a folder that may come along, by its path from there.
    pub(super) fn files_of(&mut self, top: &Listing) -> Vec<File> {
        let (mut files, mut ahead) = (Vec::new(), vec![top]);
        while let Some(folder) = ahead.pop() {
            for name in folder.files.iter().chain(folder.folders.keys()) {
                let path = folder.path_of(name);
                match (left_out(name), folder.folders.get(name)) {
                    (Some(why), _) => self.skip(Kind::File, path, why),
                    (None, Some(inner)) => ahead.push(inner),
                    (None, None) => {
                        files.push(File::new(&path[top.path.len()..], Content::At(path.clone()), Role::Work));
                    }
                }
            }
        }
        files
    }

    pub(super) fn skills_in(&mut self, mut folder: Listing) -> Vec<Skill> {
        let skills = folder.take_folders(|skill| skill.has_file(crate::skill::MANIFEST));
        self.leave(&folder);
        let skill = |folder: &Listing| Skill {
            path: folder.path.trim_end_matches('/').into(),
            files: self.files_of(folder),
        };
        skills.iter().map(skill).collect()
    }
}

/// All of a file that is small enough to hold.
pub(super) fn records(open: Open<'_>, path: &str) -> Result<Vec<Value>, String> {
    open(path).and_then(|file| Records::new(file).collect()).map_err(|why| unreadable(path, &why))
}

pub fn unreadable(path: &str, why: &str) -> String {
    format!("{path} cannot be read: {why}.")
}
