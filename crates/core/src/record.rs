//! The things that people make and name.

use std::{fmt, path::PathBuf, str::FromStr};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::id::{AgentId, ChatId, OrgId, ProjectId, RunId, UserId, WorkspaceId};

/// Who is asking.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Caller {
    pub user: UserId,
    pub org: OrgId,
    pub workspace: WorkspaceId,
    /// The install's owner alone may see and link the server's folders.
    pub owns_install: bool,
}

/// Whether commands may reach other machines.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Network {
    #[default]
    Off,
    On,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Agent {
    pub id: AgentId,
    pub slug: String,
    pub name: String,
    /// For the chats in its home.
    pub network: Network,
}

/// A project as it is stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProjectRecord {
    pub id: ProjectId,
    /// Fixed when the project is made, as it names the folder.
    pub slug: String,
    pub name: String,
    pub description: String,
    /// The real path of a folder that was linked rather than made.
    pub linked_folder: Option<PathBuf>,
    pub network: Network,
}

/// How much a project has been used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Activity {
    pub chats: u64,
    pub last_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Chat {
    pub id: ChatId,
    pub title: String,
    pub project_id: Option<ProjectId>,
    /// The agent in whose home it takes place, if it is in no project.
    pub agent_id: Option<AgentId>,
    pub status: String,
    /// Null follows the default model.
    pub model: Option<String>,
    pub active_run_id: Option<RunId>,
    /// It has had no message yet.
    pub empty: bool,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub updated_at: Timestamp,
}

/// Something deleted that can still be restored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trashed {
    pub id: ChatId,
    pub name: String,
    #[schema(value_type = String, format = DateTime)]
    pub deleted_at: Timestamp,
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
