use std::{fmt::Display, io};

use workstead_core::{
    member::BadEmail, name::NameError, record::BadCursor, rights::RightsError, run::Failure,
    status::StatusError, tools::SwitchError,
};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal or a fault: `code` for programs, and `detail` for people, with the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    pub kind: ErrorKind,
    pub code: String,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    Unauthenticated,
    Forbidden,
    /// Also for what the caller may not see.
    NotFound,
    Conflict,
    Invalid,
    /// Too many tries. Another is taken after this long.
    Throttled {
        seconds: u64,
    },
    DiskFull,
    /// The database, or the worker that it takes, is down.
    Unavailable,
    Internal,
}

impl Error {
    pub fn new(kind: ErrorKind, code: &str, detail: impl Display) -> Self {
        Self { kind, code: code.into(), detail: detail.to_string() }
    }

    pub(crate) fn invalid(code: &str, detail: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, code, detail)
    }

    pub(crate) fn forbidden(detail: impl Display) -> Self {
        Self::new(ErrorKind::Forbidden, "forbidden", detail)
    }

    pub(crate) fn conflict(code: &str, detail: impl Display) -> Self {
        Self::new(ErrorKind::Conflict, code, detail)
    }

    pub(crate) fn not_found(what: impl Display) -> Self {
        Self::new(ErrorKind::NotFound, "not-found", format_args!("There is no {what}."))
    }

    pub(crate) fn name_taken(what: &str, slug: &str) -> Self {
        Self::conflict(
            "name-taken",
            format_args!("Another {what} goes by \"{slug}\". Choose a different name."),
        )
    }

    pub(crate) fn of_file(path: &str, error: workstead_files::Error) -> Self {
        match error {
            workstead_files::Error::NotFound => Self::not_found(format_args!("file \"{path}\"")),
            workstead_files::Error::Io(error) if error.kind() == io::ErrorKind::StorageFull => error.into(),
            _ => Self::invalid("bad-file", format_args!("{path}: {error}.")),
        }
    }

    pub(crate) fn internal(cause: impl Display) -> Self {
        Self::new(ErrorKind::Internal, "internal", cause)
    }
}

/// A run that meets this has not failed. It is left as a crash would leave it.
pub(crate) const DATABASE_AWAY: &str = "database-away";

impl From<workstead_store::Error> for Error {
    fn from(error: workstead_store::Error) -> Self {
        match error {
            workstead_store::Error::Full => Self::new(ErrorKind::DiskFull, "disk-full", error),
            workstead_store::Error::Away(_) => Self::new(ErrorKind::Unavailable, DATABASE_AWAY, error),
            workstead_store::Error::Gone => Self::conflict("deleted", error),
            _ => Self::internal(error),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        workstead_store::Error::from(error).into()
    }
}

impl From<workstead_files::Error> for Error {
    fn from(error: workstead_files::Error) -> Self {
        match error {
            workstead_files::Error::Io(error) => error.into(),
            _ => Self::invalid("bad-file", error),
        }
    }
}

impl From<workstead_models::Error> for Error {
    fn from(error: workstead_models::Error) -> Self {
        let Failure { code, detail } = workstead_agent::failure(&error);
        Self::invalid(&code, detail)
    }
}

impl From<NameError> for Error {
    fn from(error: NameError) -> Self {
        Self::invalid(if error == NameError::Reserved { "name-reserved" } else { "invalid" }, error)
    }
}

impl From<SwitchError> for Error {
    fn from(error: SwitchError) -> Self {
        Self::invalid("invalid", error)
    }
}

impl From<RightsError> for Error {
    fn from(error: RightsError) -> Self {
        Self::invalid("invalid", error)
    }
}

impl From<BadEmail> for Error {
    fn from(error: BadEmail) -> Self {
        Self::invalid("invalid", error)
    }
}

impl From<StatusError> for Error {
    fn from(error: StatusError) -> Self {
        Self::invalid("invalid", error)
    }
}

impl From<BadCursor> for Error {
    fn from(error: BadCursor) -> Self {
        Self::invalid("invalid", error)
    }
}

impl From<Error> for workstead_agent::Halt {
    fn from(Error { code, detail, .. }: Error) -> Self {
        Self::Failed(Failure { code, detail })
    }
}
