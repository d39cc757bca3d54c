//! What a path holds at one moment.

use std::ffi::OsStr;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;

use cap_std::fs::{Dir, Metadata, MetadataExt};
use rustix::fs::{Mode, OFlags};
use serde::{Deserialize, Serialize};

use super::log::Hash;
use crate::folder::{HARMLESS, MODE_BITS};

/// A larger file is skipped.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    #[default]
    Absent,
    File {
        mode: u32,
        content: Hash,
    },
    /// The content is where it points.
    Link(Hash),
    Folder {
        mode: u32,
    },
    /// Something is there, but it is not kept, nor is anything in it.
    Skipped(Skip),
}

/// Why a checkpoint does not cover a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Skip {
    Ignored,
    Large,
    Git,
    Special,
    Unreadable,
    Overflow,
    Moved,
    Unknown,
    Damaged,
    Removed,
    OnlyCopy,
}

impl fmt::Display for Skip {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        to.write_str(match self {
            Self::Ignored => "ignored",
            Self::Large => return write!(to, "over {} MB", MAX_FILE_BYTES >> 20),
            Self::Git => "git's own files",
            Self::Special => "a pipe, socket or device",
            Self::Unreadable => "cannot be read",
            Self::Overflow => "the folder holds more than a checkpoint takes",
            Self::Moved => "moved here from a path that is skipped",
            Self::Unknown => "a command was cut off, and what it did here is not known",
            Self::Damaged => "its copy in the checkpoint was damaged",
            Self::Removed => {
                "deleted, and no checkpoint has it: before you undo, save any copy that the run made"
            }
            Self::OnlyCopy => "may be the only copy of a skipped file that the run deleted or changed",
        })
    }
}

impl State {
    /// The umask has the last word, but an undo removes a new folder whatever its mode.
    pub const NEW_FOLDER: Self = Self::Folder { mode: 0o755 };

    pub fn content(self) -> Option<Hash> {
        match self {
            Self::File { content, .. } | Self::Link(content) => Some(content),
            _ => None,
        }
    }

    pub fn is_folder(self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    pub fn skip(self) -> Option<Skip> {
        if let Self::Skipped(skip) = self { Some(skip) } else { None }
    }

    /// Whether one can become the other in a single step, with no moment at which nothing is there.
    pub fn is_like(self, other: Self) -> bool {
        matches!(
            (self, other),
            (Self::File { .. }, Self::File { .. }) | (Self::Folder { .. }, Self::Folder { .. })
        )
    }
}

/// Reads one name in a folder, never through a link, and gives its content to `keep`.
pub fn read_entry(
    dir: &Dir,
    name: &OsStr,
    found: &Metadata,
    keep: impl FnOnce(&[u8]) -> io::Result<Hash>,
) -> io::Result<State> {
    let bytes = match found.file_type() {
        kind if kind.is_dir() => return Ok(State::Folder { mode: found.mode() & 0o7777 }),
        kind if kind.is_symlink() => dir.read_link_contents(name).map(|to| to.into_os_string().into_vec()),
        kind if !kind.is_file() => return Ok(State::Skipped(Skip::Special)),
        _ if found.len() > MAX_FILE_BYTES => return Ok(State::Skipped(Skip::Large)),
        _ => open_below(dir, name, OFlags::RDONLY).and_then(|file| {
            let mut bytes = Vec::with_capacity(usize::try_from(found.len()).unwrap_or_default() + 1);
            file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map(|_| bytes)
        }),
    };
    Ok(match bytes {
        Err(_) => State::Skipped(Skip::Unreadable),
        Ok(bytes) if bytes.len() as u64 > MAX_FILE_BYTES => State::Skipped(Skip::Large),
        Ok(bytes) if found.is_symlink() => State::Link(keep(&bytes)?),
        Ok(bytes) => State::File { mode: found.mode() & MODE_BITS, content: keep(&bytes)? },
    })
}

/// Opens one name in a folder, and fails if it is a link.
pub fn open_below(dir: &Dir, name: &OsStr, flags: OFlags) -> io::Result<File> {
    let flags = flags | HARMLESS | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(rustix::fs::openat(dir, name, flags, Mode::empty())?.into())
}
