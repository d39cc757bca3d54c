//! A project as plain files, which work on any install. `docs/archives.md` shows the layout.
//!
//! No id goes in: chats and entries go by their numbers, and agents and skills by their names.

mod agent;
mod keys;
pub mod log;

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::{
    agent::{AgentFile, HOME_FILES},
    keys::{process, typed},
};
use crate::{
    memory::EntryAuthor,
    proposal::ProposalSettings,
    publish::screen::{self, Reason},
    record::Accent,
    rights::{Network, Rights},
    schedule::Timing,
    tools::Switches,
};

/// It rises with each change that an older Workstead would misread.
pub const FORMAT: u64 = 1;

pub const MANIFEST: &str = "workstead-project.json";
pub const LEFT_OUT: &str = "left-out.txt";
/// How the name of an archive ends while it is being saved, which may be in the very folder that it packs.
pub const UNFINISHED: &str = ".workstead-part";
pub const FOLDER: &str = "folder";
/// What tools know as `project:/`.
pub const KEPT: &str = "project";
pub const MEMORY: &str = "memory.jsonl";
pub const PROCESS: &str = "process.yaml";
pub const ROUTINES: &str = "routines.json";
pub const GALLERY: &str = "gallery.jsonl";
pub const SKILLS: &str = "skills";
pub const VERSIONS: &str = "library/versions.jsonl";
/// Each file's present version, under its path.
pub const LIBRARY: &str = "library/files";
pub const EARLIER: &str = "library/earlier";
/// A folder for each, with [`AGENT`] and its home files.
pub const AGENTS: &str = "agents";
pub const AGENT: &str = "agent.json";
/// A folder for each, named by its number, with the next three.
pub const CHATS: &str = "chats";
pub const CHAT: &str = "chat.json";
pub const LOG: &str = "log.jsonl";
/// Attachments and pictures, named by their SHA-256.
pub const BLOBS: &str = "files";

/// What no archive holds.
pub const NEVER: [&str; 5] = [
    "Keys, tokens, grants, connectors, webhooks and budgets",
    "What looks like a key or a password in a chat, an entry or an agent's character, which is masked",
    "The chats' system prompts and recalled entries, and what their agents read or wrote in a home, the drive or a file of secrets",
    "The agents' MEMORY.md and PrimaryUser.md, personal and company memory, and the names of members",
    "Tasks, proposals, private copies, published links, the trash and what undo needs",
];

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Manifest {
    pub format: u64,
    pub name: String,
    pub description: String,
    pub color: String,
    pub accent: Accent,
    pub archived: bool,
    /// The one that it is linked to, by its folder among the [`AGENTS`].
    pub agent: Option<String>,
    pub publish: String,
    /// These three are as they were. An import takes only what is no wider than the defaults.
    pub rights: Rights,
    pub tools: Switches,
    pub proposals: ProposalSettings,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ChatFile {
    pub title: String,
    /// The number of the chat that started this sub-agent's.
    pub parent: Option<u32>,
    /// The one that it has in place of the project's.
    pub agent: Option<String>,
    pub status: String,
    pub pinned: bool,
    pub archived: bool,
    pub prompt: String,
    pub mode: String,
    pub model: Option<String>,
    pub tools_off: BTreeSet<String>,
    pub private_copy: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EntryLine {
    /// Empty for one that only withdraws another.
    pub text: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cues: String,
    pub author: EntryAuthor,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub agent: String,
    pub at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retired_at: Option<Timestamp>,
    /// The number of the entry that took its place, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retired_by: Option<usize>,
}

/// A version of a file in the Library.
#[derive(Debug, Serialize, Deserialize)]
pub struct VersionLine {
    pub path: String,
    pub at: Timestamp,
    /// Where its bytes are in the archive. A deletion has none.
    pub file: Option<String>,
}

/// Where a picture or a video in the folder came from.
#[derive(Debug, Serialize, Deserialize)]
pub struct GalleryLine {
    pub path: String,
    pub size: u64,
    pub prompt: String,
    pub model: String,
    /// The number of the one that made it.
    pub chat: Option<u32>,
    pub at: Timestamp,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RoutineFile {
    pub name: String,
    pub prompt: String,
    pub timing: Timing,
    #[serde(default)]
    pub tools_off: BTreeSet<String>,
}

/// Whether a file or folder of this name stays behind. A project's other hidden files are part of its work.
pub fn is_named_like_a_secret(name: &str) -> bool {
    match screen::by_name(name) {
        Some(Reason::Environment) => {
            ![".example", ".sample", ".template"].iter().any(|end| name.ends_with(end))
        }
        Some(Reason::KeyName) => true,
        _ => [".git-credentials", ".pgpass"].contains(&name),
    }
}

/// Only what takes away from the defaults.
pub fn narrowed(rights: &Rights) -> Rights {
    let network = if rights.network == Network::On { Network::default() } else { rights.network };
    Rights { delegation: rights.delegation, network, ..Rights::default() }
}

/// A layer that switches nothing on. A tool that this Workstead does not know needs no switch.
pub fn switched_off(names: &BTreeSet<String>) -> Switches {
    let is_known =
        |name: &&String| Switches { off: [(*name).clone()].into(), ..Switches::default() }.checked().is_ok();
    Switches { off: names.iter().filter(is_known).cloned().collect(), ..Switches::default() }
}
