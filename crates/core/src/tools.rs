//! Which tools a chat has. Each layer stores only its exceptions, and otherwise follows the layer before.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{connector, record::Ground, rights::Delegation};

/// One layer's exceptions.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Switches {
    #[serde(default)]
    #[schema(required)]
    pub off: BTreeSet<String>,
    #[serde(default)]
    #[schema(required)]
    pub on: BTreeSet<String>,
}

/// Which kinds of tool the operator lets exist at all. No layer overrides it.
#[derive(Debug, Clone, Copy)]
pub struct Allowed {
    pub filesystem: bool,
    pub code_execution: bool,
    pub projects: bool,
}

impl Default for Allowed {
    fn default() -> Self {
        Self { filesystem: true, code_execution: true, projects: true }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    Default,
    Operator,
    /// The project or home is read-only.
    Delegation,
    /// The agent can change only some files.
    WriteLimit,
    Settings,
    Project,
    Agent,
    Mode,
    Chat,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ToolState {
    pub name: String,
    pub group: String,
    pub description: String,
    pub on: bool,
    /// The layer that decided it.
    pub layer: Layer,
    /// What it would be without the last layer.
    pub inherited: bool,
    /// For a connector's tool, the name of the connector's own switch.
    pub connector: Option<String>,
    /// Whether it may change something of a person's.
    pub changes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Read,
    Change,
    Media,
    Run,
    Web,
    Team,
    Memory,
    Platform,
}

impl Group {
    fn changes(self, tool: &str) -> bool {
        matches!(self, Self::Change | Self::Media | Self::Run | Self::Memory) && tool != RECALL
    }
}

pub const SEARCH_CHATS: &str = "search_chats";
pub const CREATE_PROJECT: &str = "create_project";
pub const SUB_AGENTS: &str = "sub_agents";
pub const JOB: &str = "job";
pub const WEB_FETCH: &str = "web_fetch";
pub const WEB_SEARCH: &str = "web_search";
pub const MAKE_PICTURE: &str = "make_picture";
pub const MAKE_VIDEO: &str = "make_video";
pub const CODEMODE: &str = "codemode";
pub const REMEMBER: &str = "remember";
pub const RECALL: &str = "recall";
pub const PROPOSE_ROUTINE: &str = "propose_routine";
pub const REPORT: &str = "report";
/// It has no switch: it is there whenever a tool is left to be loaded.
pub const LOAD_TOOLS: &str = "load_tools";

const TOOLS: [(&str, Group, &str); 22] = [
    ("read", Group::Read, "Read text, images, and PDF, Word and Excel files"),
    ("ls", Group::Read, "List a folder"),
    ("find", Group::Read, "Find files by name"),
    ("grep", Group::Read, "Search inside files"),
    (SEARCH_CHATS, Group::Read, "In a project, search its other chats"),
    ("write", Group::Change, "Create or replace a file"),
    ("edit", Group::Change, "Change part of a file"),
    ("copy", Group::Change, "Copy files and folders"),
    ("delete", Group::Change, "Delete files and folders"),
    (CREATE_PROJECT, Group::Change, "In a home, set up a project, once a person approves"),
    (MAKE_PICTURE, Group::Media, "Make or edit a picture, once a model for pictures is chosen"),
    (MAKE_VIDEO, Group::Media, "Make a short video, once a model for video is chosen"),
    ("bash", Group::Run, "Run commands inside the boundary. They can read and change files too"),
    (JOB, Group::Run, "List, read and stop background jobs"),
    (CODEMODE, Group::Run, "Call the other tools from a JavaScript snippet"),
    (
        SUB_AGENTS,
        Group::Team,
        "Hand work to several sub-agents at once, which have no more tools than it has",
    ),
    (PROPOSE_ROUTINE, Group::Team, "Propose a routine, which does nothing until a person accepts it"),
    (WEB_FETCH, Group::Web, "Read a web page, as the network setting allows"),
    (WEB_SEARCH, Group::Web, "Search the web, once a search provider is set up"),
    (RECALL, Group::Memory, "Search memory for more than was recalled"),
    (REMEMBER, Group::Memory, "Add an entry to memory, or correct one of an agent's"),
    (REPORT, Group::Platform, "Tell the admins of a bug or gap in Workstead"),
];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SwitchError {
    #[error("There is no tool \"{0}\". The tools are {names}.", names = TOOLS.map(|(name, ..)| name).join(", "))]
    Unknown(String),
    #[error("\"{0}\" cannot be both on and off.")]
    Both(String),
}

impl Switches {
    pub fn checked(self) -> Result<Self, SwitchError> {
        let is_known = |name: &str| connector::is_switch(name) || TOOLS.iter().any(|known| known.0 == name);
        if let Some(name) = self.off.union(&self.on).find(|name| !is_known(name)) {
            return Err(SwitchError::Unknown(name.clone()));
        }
        match self.off.intersection(&self.on).next() {
            Some(name) => Err(SwitchError::Both(name.clone())),
            None => Ok(self),
        }
    }

    /// Switches off every tool that may change something of a person's.
    pub fn read_only() -> Self {
        let changing = TOOLS.iter().filter(|(name, group, _)| group.changes(name)).map(|(name, ..)| *name);
        Self { off: changing.chain([connector::CHANGES]).map(Into::into).collect(), on: BTreeSet::new() }
    }

    fn says(&self, tool: &str) -> Option<bool> {
        if self.off.contains(tool) { Some(false) } else { self.on.contains(tool).then_some(true) }
    }
}

/// What the last layer says that mentions a switch, and which that is.
pub(crate) fn decided(name: &str, layers: &[(Layer, &Switches)]) -> Option<(bool, Layer)> {
    layers.iter().rev().find_map(|(layer, its)| Some((its.says(name)?, *layer)))
}

/// Every built-in tool's state under these layers, of which later ones win.
pub fn resolve(allowed: Allowed, layers: &[(Layer, &Switches)]) -> Vec<ToolState> {
    let state = |(name, group, description): (&str, Group, &str)| {
        let changes = group.changes(name);
        let (group, is_allowed) = match group {
            Group::Read => ("Read and search", allowed.filesystem),
            Group::Change => ("Change files", allowed.filesystem),
            Group::Media => ("Make media", allowed.filesystem),
            Group::Run => ("Run code", allowed.code_execution),
            Group::Team => ("Hand work over", true),
            Group::Web => ("Read the web", true),
            Group::Memory => ("Use memory", true),
            Group::Platform => ("Give feedback", true),
        };
        let under = |layers: &[(Layer, &Switches)]| match decided(name, layers) {
            _ if !is_allowed => (false, Layer::Operator),
            Some(said) => said,
            None => (name != CODEMODE, Layer::Default),
        };
        let ((on, layer), (inherited, _)) = (under(layers), under(&layers[..layers.len().saturating_sub(1)]));
        ToolState {
            name: name.into(),
            group: group.into(),
            description: description.into(),
            on,
            layer,
            inherited,
            connector: None,
            changes,
        }
    };
    let exists = |name| allowed.projects || ![CREATE_PROJECT, SEARCH_CHATS].contains(&name);
    TOOLS.into_iter().filter(|(name, ..)| exists(*name)).map(state).collect()
}

/// Leaves out the tools that would have nothing to work on.
pub fn fit_to(ground: &Ground, tools: &mut Vec<ToolState>) {
    let fits = |(name, group, _): &(&str, Group, &str)| match group {
        _ if [CREATE_PROJECT, CODEMODE].contains(name) => true,
        Group::Read | Group::Change | Group::Media => *ground != Ground::Nothing,
        Group::Run => ground.folder().is_some(),
        Group::Team | Group::Web | Group::Memory | Group::Platform => true,
    };
    tools.retain(|tool| TOOLS.iter().all(|known| known.0 != tool.name || fits(known)));
}

/// Under read-only delegation, no switch brings back a tool that changes something.
pub fn hold_to(delegation: Delegation, tools: &mut [ToolState]) {
    if delegation == Delegation::ReadOnly {
        for tool in tools.iter_mut().filter(|tool| tool.layer != Layer::Operator && tool.changes) {
            (tool.on, tool.inherited, tool.layer) = (false, false, Layer::Delegation);
        }
    }
}
