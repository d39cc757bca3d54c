use std::io::{self, ErrorKind};

use crate::Writable;

/// Why a file operation failed. As with [`io::Error`], the caller adds the path: `{path}: {error}`.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no such file or folder")]
    NotFound,
    #[error("leads outside the working folder; use a path inside it")]
    Outside,
    #[error("`~` and variables are not expanded; use a path inside the working folder")]
    Unexpanded,
    #[error("a path cannot hold a NUL character")]
    Nul,
    #[error("that name is taken")]
    Exists,
    #[error("is a folder, not a file")]
    IsFolder,
    #[error("a file stands where a folder is needed")]
    NotFolder,
    #[error("is a pipe, socket or device, not a regular file")]
    Special,
    #[error("the folder is not empty; delete it with `recursive`")]
    NotEmpty,
    #[error("this folder itself cannot be deleted, only what is in it")]
    Kept,
    #[error("this chat has no `{0}`; a plain path means the working folder")]
    NoSuchRoot(&'static str),
    #[error("is read-only: of these files, only {0} can be changed from this chat")]
    WritableOnly(Writable),
    #[error("is read-only: this chat can change only {0}, by a plain path in its working folder")]
    Limited(Writable),
    #[error("git runs or obeys what is there, outside the boundary, so a person must make this change")]
    RunByGit,
    #[error("is read-only; work on a copy in the working folder")]
    ReadOnly,
    #[error(
        "belongs to the read-only core layer, so nothing has changed. The change was saved for review, as a \
         proposed edit"
    )]
    Proposed,
    #[error("git's own files cannot be changed directly; use git in bash")]
    Git,
    #[error("another program keeps it locked; try again once that has finished")]
    Locked,
    #[error(
        "is not UTF-8 text (perhaps binary, Windows-1252, or UTF-16 with no byte-order mark); save it as UTF-8"
    )]
    Encoding,
    /// The caller's own reason to give up, such as an edit that does not match.
    #[error("{0}")]
    Declined(String),
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::NotFound,
            ErrorKind::IsADirectory => Self::IsFolder,
            ErrorKind::NotADirectory => Self::NotFolder,
            ErrorKind::DirectoryNotEmpty => Self::NotEmpty,
            _ => Self::Io(error),
        }
    }
}
