//! What an agent can do: the [`Tool`] trait, one file per tool, and the [`Toolbox`] that calls them.

mod arguments;
mod authority;
mod bash;
mod blocking;
mod codemode;
mod connector;
mod copy;
mod delete;
mod diff;
mod document;
mod edit;
mod find;
mod grep;
mod image;
mod listing;
mod load;
mod ls;
mod notes;
mod page;
mod read;
mod replace;
mod toolbox;
mod watch;
mod write;

use std::fmt::Display;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use workstead_core::approval::Request;

pub use self::authority::{Authority, Preview};
pub use self::bash::{Bash, Shell};
pub use self::connector::{Connector, Line};
pub use self::diff::{MAX_COMPARED_BYTES, hunks};
pub use self::image::{Image, MAX_IMAGE_BYTES, MAX_IMAGE_SIDE, image_type};
pub use self::page::MAX_PAGE_BYTES;
pub use self::read::{read_file, read_media};
pub use self::toolbox::Toolbox;

/// A tool is a value that holds what it needs.
pub trait Tool: Send + Sync + 'static {
    /// The arguments. The doc comments on its fields are the wording that the model reads.
    type Input: DeserializeOwned + JsonSchema + Send + Sync;

    const NAME: &str;
    const DESCRIPTION: &str;
    const EFFECT: Effect;
    /// A rare tool is only listed, under these few words, until the model loads or calls it.
    const ON_DEMAND: Option<&str> = None;

    /// What needs permission, if anything does. It may pin the input down to what a person is shown.
    fn request(&self, _input: &mut Self::Input) -> Option<Request> {
        (Self::EFFECT == Effect::Changes).then(|| change(format_args!("Use {}", Self::NAME)))
    }

    /// Before a person is asked: the diff that the call would make. A call that must fail bothers nobody.
    fn preview(
        &self,
        _input: &Self::Input,
    ) -> impl Future<Output = Result<Option<String>, ToolError>> + Send {
        async { Ok(None) }
    }

    fn run(
        &self,
        input: Self::Input,
        progress: Progress<'_>,
    ) -> impl Future<Output = Result<Output, ToolError>> + Send;
}

fn change(summary: impl Display) -> Request {
    Request::Change { summary: summary.to_string(), diff: None }
}

/// Whether calls may run side by side, and be repeated after a crash.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    Changes,
    /// It runs alone, and after a crash takes up its own work where that stands.
    Resumes,
}

/// Takes a tool's output while it is still running.
pub type Progress<'a> = &'a (dyn Fn(&[u8]) + Sync);

/// The result of a call.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Output {
    pub text: String,
    pub is_error: bool,
    pub images: Vec<Image>,
    /// Unified hunks, for people. The model is never sent them.
    pub diff: Option<String>,
    /// The hosts that the boundary kept a command from reaching.
    pub blocked_hosts: Vec<String>,
    pub handed: Handed,
    /// The path of a picture or a video that people are shown.
    pub made: Option<String>,
}

/// What sub-agents did for a call, which counts as the doing of its run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Handed {
    pub steps: usize,
    /// Changes to files.
    pub changed: usize,
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

/// Why a call failed, in words for the model.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ToolError(String);

impl ToolError {
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }

    pub fn not_run(reason: impl Display) -> Self {
        Self(format!("Nothing was run: {reason}"))
    }

    fn at(path: &str, error: &workstead_files::Error) -> Self {
        Self(format!("{}: {error}", if path.is_empty() { "." } else { path }))
    }
}

impl From<ToolError> for Output {
    fn from(error: ToolError) -> Self {
        Self { is_error: true, ..error.0.into() }
    }
}
