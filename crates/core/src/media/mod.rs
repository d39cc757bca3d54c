//! Pictures, video and speech: the models chosen for them, and what was made.

mod format;
mod wav;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::{
    format::{MediaFormat, MediaKind},
    wav::wav_seconds,
};
use crate::id::{ChatId, MediaId, ProjectId};

pub const MAX_PRICE_USD: f64 = 100.0;

/// What a model is chosen for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MediaUse {
    Pictures,
    Video,
    Listening,
    Speaking,
}

impl MediaUse {
    pub const ALL: [Self; 4] = [Self::Pictures, Self::Video, Self::Listening, Self::Speaking];

    /// What one price pays for.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Pictures => "a picture",
            Self::Video => "a second",
            Self::Listening => "a minute",
            Self::Speaking => "1,000 characters",
        }
    }
}

impl std::fmt::Display for MediaUse {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MediaModel {
    /// `provider/name`.
    pub model: String,
    /// For a picture, a second of video, a minute of listening or 1,000 spoken characters. Null is free at a local
    /// provider, and otherwise unknown.
    pub usd: Option<f64>,
}

/// An organization's choice. What has no model is off.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MediaModels {
    pub pictures: Option<MediaModel>,
    pub video: Option<MediaModel>,
    pub listening: Option<MediaModel>,
    pub speaking: Option<MediaModel>,
    /// For agents that have none of their own.
    pub voice: String,
}

impl MediaModels {
    pub fn of(&mut self, what: MediaUse) -> &mut Option<MediaModel> {
        match what {
            MediaUse::Pictures => &mut self.pictures,
            MediaUse::Video => &mut self.video,
            MediaUse::Listening => &mut self.listening,
            MediaUse::Speaking => &mut self.speaking,
        }
    }
}

/// A picture or a video that a run made: a file in a project's folder, and where it came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct GalleryItem {
    pub id: MediaId,
    pub project_id: ProjectId,
    /// In the project's folder.
    pub path: String,
    pub kind: MediaKind,
    pub media_type: String,
    /// In bytes. A file of another size at its path is another file.
    pub size: u64,
    pub prompt: String,
    /// `provider/name`.
    pub model: String,
    /// Null once that chat has left the project.
    pub chat_id: Option<ChatId>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}
