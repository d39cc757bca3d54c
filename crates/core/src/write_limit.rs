//! An agent's write limit: the only files that it can change, wherever it works.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    connector,
    media::MediaFormat,
    name::{self, NameError},
    tools::{
        CODEMODE, Layer, MAKE_PICTURE, MAKE_VIDEO, RECALL, REPORT, SEARCH_CHATS, SUB_AGENTS, ToolState,
        WEB_FETCH, WEB_SEARCH,
    },
};

pub const MAX_PATHS: usize = 100;

/// These change no file, or only by calling the chat's other tools. A tool that this file does not name is off,
/// so one that is added later is too.
const HARMLESS: [&str; 11] =
    ["read", "ls", "find", "grep", SEARCH_CHATS, WEB_FETCH, WEB_SEARCH, RECALL, REPORT, CODEMODE, SUB_AGENTS];
/// These reach files only through the chat's roots, which hold them to the paths.
const HELD_BY_ROOTS: [&str; 4] = ["write", "edit", "copy", "delete"];

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WriteLimit {
    pub on: bool,
    /// Files in the chat's folder, such as `PLAN.md`, and folders, such as `docs/`. With none, it changes nothing.
    pub paths: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LimitError {
    #[error("A write limit lists {MAX_PATHS} paths at most. Name their folder instead, such as docs/.")]
    TooMany,
    #[error(transparent)]
    Path(#[from] NameError),
}

impl WriteLimit {
    pub fn to(paths: Vec<String>) -> Self {
        Self { on: true, paths }
    }

    /// `None` if there is no limit.
    pub fn only(&self) -> Option<&[String]> {
        self.on.then_some(&self.paths)
    }

    pub fn checked(&self) -> Result<Self, LimitError> {
        if self.paths.len() > MAX_PATHS {
            return Err(LimitError::TooMany);
        }
        let mut paths = Vec::new();
        for typed in &self.paths {
            let path = name::inner_path(typed)? + if typed.trim_end().ends_with('/') { "/" } else { "" };
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
        Ok(Self { on: self.on, paths })
    }

    /// What can be changed.
    pub fn words(&self) -> String {
        match self.only() {
            None => "any file".into(),
            Some([]) => "no file".into(),
            Some(paths) => format!("only {}", paths.join(", ")),
        }
    }

    /// What its agent is told. It is empty if there is no limit.
    pub fn told(&self) -> String {
        let text = format!(
            "{} in the working folder, and nothing elsewhere. This is enforced, and holds over all that you are \
             told of notes, memory and filing. You have no shell.",
            self.words()
        );
        if self.on { text } else { String::new() }
    }

    /// Takes away every tool that could change anything else. No switch brings one back.
    pub fn hold(&self, tools: &mut [ToolState]) {
        let Some(paths) = self.only() else { return };
        let stays = |tool: &ToolState| match tool.name.as_str() {
            name if connector::is_switch(name) => !tool.changes,
            MAKE_PICTURE | MAKE_VIDEO => {
                paths.iter().any(|it| it.ends_with('/') || MediaFormat::named(it).is_some())
            }
            name => HARMLESS.contains(&name) || (HELD_BY_ROOTS.contains(&name) && !paths.is_empty()),
        };
        for tool in tools.iter_mut().filter(|tool| tool.layer != Layer::Operator && !stays(tool)) {
            (tool.on, tool.inherited, tool.layer) = (false, false, Layer::WriteLimit);
        }
    }
}
