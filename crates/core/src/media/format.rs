//! The formats that are saved as pictures and videos. None of them can hold a script.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MediaKind {
    Picture,
    Video,
}

impl std::fmt::Display for MediaKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MediaFormat {
    pub kind: MediaKind,
    pub media_type: &'static str,
    /// The usual one first.
    extensions: &'static [&'static str],
    /// Bytes that every such file has, and where.
    mark: (usize, &'static [u8]),
}

const FORMATS: [MediaFormat; 6] = {
    use MediaKind::{Picture, Video};
    [
        MediaFormat { kind: Picture, media_type: "image/png", extensions: &["png"], mark: (0, b"\x89PNG") },
        MediaFormat {
            kind: Picture,
            media_type: "image/jpeg",
            extensions: &["jpg", "jpeg"],
            mark: (0, b"\xff\xd8\xff"),
        },
        MediaFormat { kind: Picture, media_type: "image/webp", extensions: &["webp"], mark: (8, b"WEBP") },
        MediaFormat { kind: Picture, media_type: "image/gif", extensions: &["gif"], mark: (0, b"GIF8") },
        MediaFormat { kind: Video, media_type: "video/mp4", extensions: &["mp4"], mark: (4, b"ftyp") },
        MediaFormat {
            kind: Video,
            media_type: "video/webm",
            extensions: &["webm"],
            mark: (0, b"\x1a\x45\xdf\xa3"),
        },
    ]
};

impl MediaFormat {
    /// By a file's first bytes.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let fits = |Self { mark: (at, mark), .. }: &Self| bytes.get(*at..at + mark.len()) == Some(mark);
        FORMATS.into_iter().find(fits)
    }

    /// By a path's extension.
    pub fn named(path: &str) -> Option<Self> {
        let extension = path.rsplit_once('.')?.1.to_ascii_lowercase();
        FORMATS.into_iter().find(|format| format.extensions.contains(&extension.as_str()))
    }

    pub fn extension(self) -> &'static str {
        self.extensions[0]
    }

    /// The paths to try for a file of this format: the wished one with a true extension, then numbered ones.
    pub fn paths_like(self, wish: &str) -> impl Iterator<Item = String> {
        let named = Self::named(wish);
        let (stem, typed) = wish.rsplit_once('.').filter(|_| named.is_some()).unwrap_or((wish, ""));
        let extension = if named == Some(self) { typed } else { self.extension() };
        let numbered = (2..u32::MAX).map(move |number| format!("{stem}-{number}.{extension}"));
        [format!("{stem}.{extension}")].into_iter().chain(numbered)
    }
}
