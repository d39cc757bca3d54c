//! What has been deleted, and can still be restored.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    record::{Agent, ProjectRecord, Tree, Workspace},
    routine::Routine,
    schedule::Timing,
};

pub const KEPT_FOR: SignedDuration = SignedDuration::from_hours(24 * 30);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trashed {
    /// All but a file keep their own id here.
    pub id: Uuid,
    #[schema(inline)]
    pub kind: Kind,
    pub name: String,
    #[schema(value_type = String, format = DateTime)]
    pub deleted_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Chat,
    Project,
    Agent,
    File,
    Skill,
    Routine,
    Workspace,
}

/// What it takes to put something back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Remains {
    /// Its rows stay where they are, marked as deleted.
    Chat,
    Project(ProjectRecord),
    Agent(Agent),
    /// Its rows stay where they are, marked as deleted.
    Skill,
    /// `folder` is the id of its project or agent.
    Routine {
        folder: Uuid,
        routine: Routine,
        timing: Timing,
    },
    /// What a file held before it was replaced.
    File {
        tree: Tree,
        path: String,
    },
    /// A file, link or folder that was moved to the trash as it was.
    Removed {
        tree: Tree,
        path: String,
    },
    /// Its rows and files stay where they are.
    Workspace(Workspace),
}

impl Remains {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Chat => Kind::Chat,
            Self::Project(_) => Kind::Project,
            Self::Agent(_) => Kind::Agent,
            Self::File { .. } | Self::Removed { .. } => Kind::File,
            Self::Skill => Kind::Skill,
            Self::Routine { .. } => Kind::Routine,
            Self::Workspace(_) => Kind::Workspace,
        }
    }
}
