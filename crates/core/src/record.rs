//! The things that people make and name.

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    action::Action,
    company::Audience,
    id::{AgentId, ChatId, CopyId, OrgId, ProjectId, RunId, Seq, TaskId, UserId, WorkspaceId},
    member::Role,
    memory_connector::MemoryConnector,
    name::Name,
    origin::Origin,
    playbook::Stage,
    rights::Rights,
    tools::Switches,
    write_limit::WriteLimit,
};

/// Who is asking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caller {
    pub user: UserId,
    pub org: OrgId,
    pub workspace: WorkspaceId,
    /// Whether `workspace` is their personal one.
    pub in_personal: bool,
    /// Whether `workspace` is a shared one.
    pub in_shared: bool,
    pub role: Role,
    /// The install's owner alone may see and link the server's folders.
    pub owns_install: bool,
}

impl Caller {
    #[must_use]
    pub fn within(&self, workspace: &Workspace) -> Self {
        let Workspace { id, is_personal, is_shared, .. } = *workspace;
        Self { workspace: id, in_personal: is_personal, in_shared: is_shared, ..*self }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Workspace {
    pub id: WorkspaceId,
    pub slug: String,
    pub name: String,
    /// Each member has one, which a request means unless it names another.
    pub is_personal: bool,
    /// It names its members. Any other is its maker's alone. This never changes.
    pub is_shared: bool,
}

impl Workspace {
    /// The slug of every personal workspace.
    pub const PERSONAL: &str = "personal";
    /// Starts the slug of a shared one. No name gives a dot, so no member has a private one with the same slug.
    pub const SHARED: &str = "team.";

    pub fn personal(id: WorkspaceId) -> Self {
        Self { id, slug: Self::PERSONAL.into(), name: "Personal".into(), is_personal: true, is_shared: false }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    pub id: AgentId,
    pub slug: String,
    pub name: String,
    /// An emoji, or empty.
    pub avatar: String,
    /// As the model for speaking names it. Empty follows the default voice.
    #[serde(default)]
    #[schema(required)]
    pub voice: String,
    pub goal: String,
    pub guardrails: String,
    /// With no stages, it has none.
    pub playbook: Vec<Stage>,
    /// The buttons in its chats.
    pub actions: Vec<Action>,
    /// It holds wherever the agent works, over every tool switch.
    pub write_limit: WriteLimit,
    /// Null while it keeps its memory in `MEMORY.md`.
    pub memory: Option<MemoryConnector>,
    /// Null follows the default model.
    pub model: Option<String>,
    pub home: HomeKind,
    /// For the chats in its home.
    pub rights: Rights,
    /// For the chats in its home.
    pub tools: Switches,
    /// Its home is Home, and it cannot be deleted.
    pub is_first: bool,
    /// New chats start in its home.
    pub is_default: bool,
}

/// Where an agent keeps its files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HomeKind {
    /// A folder of its own.
    #[default]
    Folder,
    /// The organization's drive, on which at most one agent lives.
    Drive,
    /// It has no files.
    None,
}

/// What a chat's plain paths mean, and where its commands run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ground {
    /// A project's or a home's.
    Folder(PathBuf),
    /// No command runs there.
    Drive,
    /// Its agent has no home, but the operator allows some directories. Commands start in this empty folder.
    Scratch(PathBuf),
    /// No files at all.
    Nothing,
}

impl Ground {
    /// Where commands run, if any can.
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Folder(folder) | Self::Scratch(folder) => Some(folder),
            Self::Drive | Self::Nothing => None,
        }
    }
}

impl Agent {
    pub fn home_name(&self) -> String {
        if self.is_first { "Home".into() } else { format!("{}'s home", self.name) }
    }

    pub fn new(id: AgentId, Name { name, slug }: Name) -> Self {
        let (avatar, goal, guardrails, playbook, memory, model, home, rights, tools) = Default::default();
        Self {
            id,
            slug,
            name,
            avatar,
            voice: String::new(),
            goal,
            guardrails,
            playbook,
            actions: Vec::new(),
            write_limit: WriteLimit::default(),
            memory,
            model,
            home,
            rights,
            tools,
            is_first: false,
            is_default: false,
        }
    }
}

/// A project that uses an agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LinkedProject {
    pub id: ProjectId,
    pub slug: String,
    pub name: String,
    pub archived: bool,
    /// Its chats have the agent.
    pub linked: bool,
    /// The agent is on a step of its process.
    pub placed: bool,
}

/// A project as it is stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProjectRecord {
    pub id: ProjectId,
    /// It stays through a rename.
    pub slug: String,
    pub name: String,
    pub description: String,
    /// A name under the projects' root, or the real path of a folder that was linked.
    pub folder: PathBuf,
    /// The dedicated worker on whose own disk the folder lies.
    pub worker: Option<String>,
    pub rights: Rights,
    /// With none, the project is a blank slate.
    pub agent: Option<AgentId>,
    /// Whether a connector that holds its agent's memory does so here too.
    pub memory: bool,
    /// The department and job role whose company memory each agent reads here.
    pub audiences: BTreeMap<AgentId, Vec<Audience>>,
    pub tools: Switches,
    pub archived: bool,
    /// `#rrggbb`, or empty.
    pub color: String,
    pub accent: Accent,
    /// The folder that is published, under its own. Empty is the root.
    pub publish: String,
    /// It is for named people, and not for all members of its workspace.
    pub is_restricted: bool,
}

/// How a project's colour is shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Accent {
    /// As a chip.
    #[default]
    Subtle,
    /// As a tint.
    Prominent,
}

impl ProjectRecord {
    pub fn new(id: ProjectId, Name { name, slug }: Name, folder: PathBuf) -> Self {
        let (description, rights, agent, audiences, tools, archived, color, accent) = Default::default();
        Self {
            id,
            slug,
            name,
            description,
            folder,
            worker: None,
            rights,
            agent,
            memory: true,
            audiences,
            tools,
            archived,
            color,
            accent,
            publish: String::new(),
            is_restricted: false,
        }
    }

    pub fn is_linked(&self) -> bool {
        self.folder.is_absolute()
    }
}

/// A tree of files that people reach, with the id or slug of its project or agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tree {
    /// A project's working folder.
    Working(String),
    /// What tools know as `project:/`.
    Kept(String),
    Assets(String),
    /// As the project has it, or as one of its tasks does.
    Library(String, Option<crate::id::TaskId>),
    Home(String),
    /// That of the caller's organization.
    Drive,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileEntry {
    pub path: String,
    /// In bytes.
    pub size: u64,
    #[schema(value_type = String, format = DateTime)]
    pub modified_at: Timestamp,
}

/// How much a project has been used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Activity {
    pub chats: u64,
    pub last_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub struct Chat {
    pub id: ChatId,
    pub title: String,
    pub project_id: Option<ProjectId>,
    /// The agent in whose home it takes place, if it is in no project. With neither, it is unbound and read-only.
    pub agent_id: Option<AgentId>,
    /// In a project, the agent that was picked for this chat, in place of the one that the project is linked to.
    pub with_agent: Option<AgentId>,
    /// The chat that started this sub-agent's. It is left out of lists, and follows that one in everything.
    pub parent_id: Option<ChatId>,
    /// Null for a chat that a person started.
    pub origin: Option<Origin>,
    /// The private copy that it works on, in place of its project's folder.
    pub copy_id: Option<CopyId>,
    /// In a project, it gets a new private copy whenever it has none.
    pub private_copy: bool,
    /// The id of its column on the board.
    pub status: String,
    pub pinned: bool,
    /// It is left out of lists and the board until its next message.
    pub archived: bool,
    /// A prompt to start later. The first message clears it.
    pub prompt: String,
    /// A mode's id.
    pub mode: String,
    pub tools: Switches,
    /// Null follows the mode's model, else the agent's, else the default.
    pub model: Option<String>,
    /// Where the log ended at the last reload.
    #[serde(skip)]
    pub reloaded_at: Seq,
    pub active_run_id: Option<RunId>,
    /// It has had no message yet.
    pub empty: bool,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub updated_at: Timestamp,
}

/// What a chat is in: a project, or an agent's home.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Owner {
    Project(ProjectId),
    Agent(AgentId),
}

impl Owner {
    pub fn id(self) -> Uuid {
        match self {
            Self::Project(ProjectId(id)) | Self::Agent(AgentId(id)) => id,
        }
    }

    pub fn project(self) -> Option<ProjectId> {
        if let Self::Project(id) = self { Some(id) } else { None }
    }

    pub fn agent(self) -> Option<AgentId> {
        if let Self::Agent(id) = self { Some(id) } else { None }
    }
}

impl Chat {
    /// Whether its runs must stay out of its project's folder.
    pub fn wants_copy(&self) -> bool {
        self.project_id.is_some() && (self.private_copy || self.copy_id.is_some())
    }

    pub fn owner(&self) -> Option<Owner> {
        self.project_id.map(Owner::Project).or(self.agent_id.map(Owner::Agent))
    }

    /// In a project, the agent that was placed or picked, if it does not follow the project's link.
    pub fn own_agent(&self) -> Option<AgentId> {
        self.origin.and_then(Origin::placed).or(self.with_agent)
    }

    /// The one that it is a step of, for as long as it is in a project.
    pub fn task(&self) -> Option<TaskId> {
        self.project_id.and(self.origin?.task())
    }
}

/// A place in a list that is sorted newest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cursor {
    pub millis: i64,
    pub id: Uuid,
}

impl Cursor {
    pub const START: Self = Self { millis: i64::MAX, id: Uuid::max() };

    pub fn new(at: Timestamp, id: Uuid) -> Self {
        Self { millis: at.as_millisecond(), id }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}", self.millis, self.id)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`after` must be the `next` of an earlier page.")]
pub struct BadCursor;

impl FromStr for Cursor {
    type Err = BadCursor;

    fn from_str(text: &str) -> Result<Self, BadCursor> {
        let (millis, id) = text.split_once('_').ok_or(BadCursor)?;
        Ok(Self { millis: millis.parse().map_err(|_| BadCursor)?, id: id.parse().map_err(|_| BadCursor)? })
    }
}
