//! Boundaries, the processes in them, and their proxy.
//!
//! A boundary is a lasting fence around one working folder. The server decides what it shows
//! (`layout`, `environment`) and serves its only way out (`proxy`). A re-executed copy of the
//! binary (`helper`) puts the fence up, runs the commands and watches over `git`.

mod boundaries;
mod boundary;
mod census;
mod command;
mod container;
mod diagnosis;
mod environment;
mod git;
mod grants;
mod helper;
mod identity;
mod layout;
mod loopback;
mod machine;
mod mask;
mod notes;
mod output;
mod overseer;
mod process;
mod proxy;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;
mod ssh;
mod sys;
pub mod tenant;
mod terminal;
mod toolchains;
mod wire;

use std::ffi::OsString;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

pub use boundaries::{Boundaries, MAX_SCRIPT_BYTES};
pub use container::{BadImage, Containers, Image};
pub use diagnosis::{Check, Diagnosis, Mode};
pub use environment::is_reserved_variable;
pub use git::{HELD_BACK, folder_elsewhere, git_controlled, portable_git_settings};
pub use grants::{GrantedFolder, Grants};
pub use helper::serve_if_helper;
pub use mask::{MASK, Masker};
pub use overseer::{ENTRY_BYTES, Limits};
pub use process::{Control, Happening, Launch, Piped, Process, ProcessOutput};
pub use proxy::{Refusal, is_public};
pub use tenant::{Quota, Tenant};
pub use terminal::Size;

/// What `$SKILLS` is, wherever the fence can move a folder.
pub const SKILLS: &str = "/skills";

/// Where commands run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Executor {
    /// Inside the strongest fence that this machine offers, or not at all.
    #[default]
    Sandbox,
    /// In an OCI container, or not at all.
    Container,
    /// With no fence, but still with a clean environment, bounded output and whole-tree kill.
    Host,
}

/// What all boundaries of one server share. It has no `Debug`: the environment holds keys.
#[derive(Clone)]
pub struct Config {
    pub executor: Executor,
    pub containers: Containers,
    /// A binary whose `main` starts with [`serve_if_helper`].
    pub helper: PathBuf,
    /// The server's own environment, of which only an allow-list reaches commands.
    pub environment: Vec<(OsString, OsString)>,
    /// Folders that no command sees, except for what a [`Spec`] grants inside them.
    pub private: Vec<PathBuf>,
}

/// What one boundary holds.
#[derive(Clone)]
pub struct Spec {
    /// The canonical working folder.
    pub folder: PathBuf,
    /// The canonical folder that it is a private copy of. It goes by that path, wherever the fence can move a folder.
    pub original: Option<PathBuf>,
    /// The lasting private `HOME`, made if it is missing.
    pub home: PathBuf,
    /// Shown read-only at `$ASSETS`, and made if it is missing.
    pub assets: PathBuf,
    /// Shown read-only at `$SKILLS`, and made if it is missing.
    pub skills: Option<PathBuf>,
    /// This command's `$LIBRARY`, which must exist. The boundary shows its parent, read-only, so it serves commands
    /// that have different ones there.
    pub library: Option<PathBuf>,
    pub gate: Arc<dyn Gate>,
    pub grants: Grants,
    pub limits: Limits,
    /// `None` for the install's owner, where nobody else takes part.
    pub tenant: Option<Tenant>,
}

impl Spec {
    fn libraries(&self) -> Option<&std::path::Path> {
        self.library.as_deref()?.parent()
    }
}

/// A project's host rules.
#[async_trait]
pub trait Gate: Send + Sync {
    /// Asked for each connection, so that a changed setting holds at once. It may wait for a person,
    /// and is dropped if the program gives up meanwhile. A refusal gives its reason.
    async fn admits(&self, host: &str, port: u16) -> Result<(), String>;

    /// Whether a person has listed this very address.
    async fn lists(&self, address: SocketAddr) -> bool;

    /// Returns when a person takes away what admitted a connection, which then ends.
    async fn withdraws(&self, _host: &str, _address: SocketAddr) {
        std::future::pending::<()>().await;
    }

    /// Returns when whoever ran a command can no longer work here. What it left running then ends.
    async fn dismisses(&self) {
        std::future::pending::<()>().await;
    }
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Exited(i32),
    Signaled(i32),
    TimedOut,
}

/// What a command left behind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finished {
    pub end: End,
    /// The head and tail of standard output and error, in the order written.
    pub output: String,
    /// The hosts that the gate refused while the command ran.
    pub blocked_hosts: Vec<String>,
    /// What the boundary did or could not offer, for the model and the person.
    pub notes: Vec<String>,
}

/// Why a command was not run, or was lost.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The shell is off, because this machine cannot fence commands in: {reason}. {advice}")]
    Unavailable { reason: String, advice: String },
    #[error("The folder {} cannot be used: {source}", path.display())]
    Folder { path: PathBuf, source: io::Error },
    #[error("The command was not run: {0}")]
    Refused(String),
    #[error("The boundary failed: {0}. `workstead doctor` checks this machine.")]
    Failed(#[from] io::Error),
}

/// Says in a system error what was being done.
trait Doing<T> {
    fn doing(self, what: impl std::fmt::Display) -> io::Result<T>;
}

impl<T, E: Into<io::Error>> Doing<T> for Result<T, E> {
    fn doing(self, what: impl std::fmt::Display) -> io::Result<T> {
        self.map_err(Into::into).map_err(|error| io::Error::new(error.kind(), format!("{what}: {error}")))
    }
}
