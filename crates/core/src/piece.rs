//! The pieces of context that a model is given, each with its source.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::record::HomeKind;

/// What a piece is about, in the order of the system prompt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    Project,
    Notes,
    Assets,
    Stance,
    Guide,
    Company,
    Agent,
    Soul,
    Identity,
    PrimaryUser,
    Memory,
    MemoryConnector,
    Department,
    JobRole,
    Playbook,
    Bootstrap,
    Instructions,
    Mode,
    SubAgent,
    Skills,
    Access,
    Copy,
    Drive,
    Date,
    Shell,
    Recalled,
    Resume,
    Undo,
}

/// When a piece reaches a chat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// In the system prompt. A change waits for a reload.
    Fixed,
    /// In the system prompt. A change follows as a note, with the next message.
    Live,
    /// Only ever as a note.
    Note,
}

impl Topic {
    pub fn timing(self) -> Timing {
        match self {
            Self::Project
            | Self::Stance
            | Self::Guide
            | Self::MemoryConnector
            | Self::Instructions
            | Self::Mode => Timing::Fixed,
            Self::Date | Self::Shell | Self::Recalled | Self::Resume | Self::Undo => Timing::Note,
            _ => Timing::Live,
        }
    }

    /// Whether it comes from an agent, and so never reaches a blank slate.
    pub fn is_an_agents(self) -> bool {
        (Self::Agent..=Self::Bootstrap).contains(&self)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Project => "Project",
            Self::Notes => "Notes",
            Self::Assets => "Assets",
            Self::Stance => "Working stance",
            Self::Guide => "Where things are kept",
            Self::Agent => "Agent",
            Self::Soul => "Soul",
            Self::Identity => "Identity",
            Self::PrimaryUser => "Primary user",
            Self::Memory => "Memory index",
            Self::MemoryConnector => "Memory connector",
            Self::Company => "Company memory",
            Self::Department => "Department",
            Self::JobRole => "Job role",
            Self::Playbook => "Playbook",
            Self::SubAgent => "Sub-agent",
            Self::Bootstrap => "First conversation",
            Self::Instructions => "Instructions",
            Self::Mode => "Mode",
            Self::Skills => "Skills",
            Self::Access => "Access",
            Self::Copy => "Private copy",
            Self::Drive => "Drive",
            Self::Date => "Date",
            Self::Shell => "Shell",
            Self::Recalled => "Recalled entries",
            Self::Resume => "Resumption",
            Self::Undo => "Undo",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Piece {
    pub topic: Topic,
    /// The path that the chat's tools know it by, or what else it comes from.
    pub source: String,
    pub text: String,
    /// What was left out, as a sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut: Option<String>,
    /// Tells of a change that the text does not show. The model is not sent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

impl Piece {
    pub fn new(topic: Topic, source: impl Into<String>, text: impl Into<String>) -> Self {
        Self { topic, source: source.into(), text: text.into(), cut: None, version: None }
    }
}

/// A file that is given to the model, up to a cap.
#[derive(Debug, Clone, Copy)]
pub struct ContextFile {
    pub topic: Topic,
    pub name: &'static str,
    pub cap: Cap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Cap {
    pub chars: usize,
    pub lines: Option<usize>,
}

const fn file(topic: Topic, name: &'static str, chars: usize, lines: Option<usize>) -> ContextFile {
    ContextFile { topic, name, cap: Cap { chars, lines } }
}

pub const INSTRUCTIONS: ContextFile = file(Topic::Instructions, "AGENTS.md", 64_000, None);
pub const NOTES: ContextFile = file(Topic::Notes, "MEMORY.md", 8_000, None);
pub const MEMORY_LINES: usize = 200;
pub const HOME_FILES: [ContextFile; 5] = [
    file(Topic::Soul, "SOUL.md", 20_000, None),
    file(Topic::Identity, "IDENTITY.md", 20_000, None),
    file(Topic::PrimaryUser, "PrimaryUser.md", 20_000, None),
    file(Topic::Memory, "MEMORY.md", 25_000, Some(MEMORY_LINES)),
    file(Topic::Bootstrap, "BOOTSTRAP.md", 20_000, None),
];

/// Those that a home has. An agent that many people share has no primary user.
pub fn home_files(home: HomeKind, in_shared_workspace: bool) -> impl Iterator<Item = ContextFile> {
    let is_personal = home == HomeKind::Folder && !in_shared_workspace;
    HOME_FILES.into_iter().filter(move |file| is_personal || file.topic != Topic::PrimaryUser)
}

impl ContextFile {
    /// Reading this much of a file is enough to see whether it passes the cap.
    pub fn enough_bytes(&self) -> usize {
        (self.cap.chars + 2) * char::MAX_LEN_UTF8
    }

    /// Says why the file's text is missing.
    pub fn unreadable(&self, root: &str, why: &str) -> Piece {
        let piece = Piece::new(
            self.topic,
            format!("{root}{}", self.name),
            "This file cannot be read. Tell the person.",
        );
        Piece { cut: Some(format!("All of it is left out: {why}.")), ..piece }
    }

    /// `None` if the file is blank. `root` is how the chat's tools name the folder, such as `home:/`.
    pub fn piece(&self, root: &str, text: &str) -> Option<Piece> {
        let text = text.trim_end();
        let by_chars = text
            .char_indices()
            .nth(self.cap.chars)
            .map(|(at, _)| (at, format!("{} characters", self.cap.chars)));
        let by_lines = self
            .cap
            .lines
            .and_then(|lines| Some((text.match_indices('\n').nth(lines - 1)?.0, format!("{lines} lines"))));
        let (end, cut) = by_chars.into_iter().chain(by_lines).min().unzip();
        let piece = Piece {
            cut: cut.map(|limit| format!("Cut after the first {limit}; the file has more.")),
            ..Piece::new(self.topic, format!("{root}{}", self.name), &text[..end.unwrap_or(text.len())])
        };
        (!text.is_empty()).then_some(piece)
    }
}
