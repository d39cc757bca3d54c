//! What is different for a boundary that others than the install's owner use or read.

use std::sync::Arc;

use async_trait::async_trait;

use crate::Error;

/// The names by which a tenant knows the working folder, `HOME`, the assets and the Library.
pub const WORK: &str = "/work";
pub const HOME: &str = "/home/me";
pub const ASSETS: &str = "/assets";
pub const LIBRARY: &str = "/library";

/// A tenant sees no path of the server's, and has nothing of the account that it runs as.
#[derive(Clone)]
pub struct Tenant {
    /// For git.
    pub name: String,
    pub email: String,
    pub reaches_private_networks: bool,
    pub quota: Arc<dyn Quota>,
}

/// How much a tenant may store.
#[async_trait]
pub trait Quota: Send + Sync {
    /// In bytes. The kernel lets no file grow beyond it.
    fn largest_file(&self) -> u64;

    /// Asked while any process is alive, and after each command. `unseen` is what the boundary holds
    /// that no look at its folders would find. A refusal ends the boundary, and says why.
    async fn check(&self, unseen: u64) -> Result<(), String>;
}

pub fn no_shell() -> Error {
    Error::Unavailable {
        reason: "without a fence, only the install's owner has a shell, in workspaces that are not shared"
            .into(),
        advice: "The install's owner can run `workstead doctor`.".into(),
    }
}

/// What is wrong with the machine names its paths, and is for its owner to read.
pub fn discreet(error: Error) -> Error {
    if !matches!(error, Error::Refused(_)) {
        tracing::warn!(%error, "a tenant's command could not run");
    }
    match error {
        Error::Refused(_) => error,
        Error::Unavailable { .. } => no_shell(),
        Error::Folder { .. } | Error::Failed(_) => Error::Refused(
            "its boundary failed. The install's owner finds the cause in the server's log.".into(),
        ),
    }
}
