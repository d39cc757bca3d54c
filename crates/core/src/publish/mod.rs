//! Publishing: what may leave, and the record of what has.

mod path;
pub mod screen;
pub mod transcript;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::path::{publish_path, reroot};
use crate::id::{PublicationId, UserId, WorkspaceId};

/// Of one link. One more drops the oldest.
pub const MAX_VERSIONS: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = PublicationKind)]
pub enum Kind {
    /// A project's publish folder.
    Site,
    Chat,
    /// One picture, video or sound.
    Media,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = PublishTarget)]
pub enum Target {
    /// A link that Workstead serves.
    Link,
    /// The llms.py site that the person has connected.
    Remote,
}

/// What was published. A person who publishes the same source again makes a new version of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = PublishedSource)]
pub struct Source {
    pub kind: Kind,
    /// The project, the chat, or the project or agent in whose folder the file lies.
    pub subject: Uuid,
    /// Empty but for media.
    pub file: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = PublishedVersion)]
pub struct Version {
    pub number: u32,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    pub files: usize,
    pub bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PublicationRecord {
    pub id: PublicationId,
    pub workspace: WorkspaceId,
    pub user: UserId,
    pub source: Source,
    pub target: Target,
    /// A link's key, or the address that the remote site gave.
    pub address: String,
    pub title: String,
    /// The newest first.
    pub versions: Vec<Version>,
    /// The number of the one that visitors get.
    pub shown: u32,
    pub expires_at: Option<Timestamp>,
    pub published_at: Timestamp,
}

impl PublicationRecord {
    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }

    /// Shows a new version, and returns those that are no longer kept. A remote site has only the last.
    pub fn add_version(&mut self, at: Timestamp, files: usize, bytes: u64) -> Vec<Version> {
        let number = self.versions.first().map_or(1, |newest| newest.number + 1);
        self.versions.insert(0, Version { number, at, files, bytes });
        (self.shown, self.published_at) = (number, at);
        let kept = if self.target == Target::Link { MAX_VERSIONS } else { 1 };
        self.versions.split_off(kept.min(self.versions.len()))
    }
}

/// A file of a snapshot.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = SnapshotFile)]
pub struct Taken {
    pub path: String,
    pub size: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LeftOut {
    /// A folder's stands for all that is in it.
    pub path: String,
    pub reason: screen::Reason,
    /// The reason, for people.
    pub why: String,
}

impl LeftOut {
    pub fn new(path: &str, reason: screen::Reason) -> Self {
        Self { path: path.into(), reason, why: reason.to_string() }
    }
}
