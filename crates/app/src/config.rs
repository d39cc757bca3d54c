//! What the operator decided, and where that puts things on disk.

use std::{ffi::OsString, path::PathBuf};

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use workstead_core::{
    id::WorkspaceId,
    record::{Caller, ProjectRecord},
};
use workstead_models::Provider;
use workstead_sandbox::Executor;

/// All paths are absolute.
pub struct Config {
    pub data: PathBuf,
    /// A PostgreSQL database to use in place of SQLite.
    pub database_url: Option<SecretString>,
    /// Overrides the default model that people pick.
    pub model: Option<String>,
    /// From the environment. They win over stored ones of the same name.
    pub providers: Vec<Provider>,
    pub agent_home: Option<PathBuf>,
    pub projects_root: Option<PathBuf>,
    pub tools: Switches,
    pub executor: Executor,
    /// This program, which boundaries start as their helper.
    pub program: PathBuf,
    /// The home folder of the account that Workstead runs as.
    pub user_home: Option<PathBuf>,
    pub environment: Vec<(OsString, OsString)>,
}

/// Which kinds of tool exist at all.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Switches {
    pub filesystem: bool,
    pub code_execution: bool,
}

impl Default for Switches {
    fn default() -> Self {
        Self { filesystem: true, code_execution: true }
    }
}

impl Config {
    pub(crate) fn database_url(&self) -> Option<&str> {
        self.database_url.as_ref().map(ExposeSecret::expose_secret)
    }

    pub(crate) fn sandbox(&self) -> workstead_sandbox::Config {
        let private = [Some(&self.data), self.agent_home.as_ref(), self.projects_root.as_ref()];
        workstead_sandbox::Config {
            executor: self.executor,
            helper: self.program.clone(),
            environment: self.environment.clone(),
            private: private.into_iter().flatten().cloned().collect(),
        }
    }

    pub(crate) fn projects_root(&self, caller: &Caller) -> PathBuf {
        let chosen = self.projects_root.clone().filter(|_| caller.owns_install);
        chosen.unwrap_or_else(|| self.workspace(caller.workspace).join("projects"))
    }

    pub(crate) fn project_folder(&self, caller: &Caller, project: &ProjectRecord) -> PathBuf {
        project.linked_folder.clone().unwrap_or_else(|| self.projects_root(caller).join(&project.slug))
    }

    /// Its real path, unless it is missing. A linked path that now leads elsewhere is not what a person chose.
    pub(crate) fn present_folder(&self, caller: &Caller, project: &ProjectRecord) -> Option<PathBuf> {
        let real = self.project_folder(caller, project).canonicalize().ok()?;
        (real.is_dir() && project.linked_folder.as_ref().is_none_or(|linked| *linked == real)).then_some(real)
    }

    pub(crate) fn home(&self, caller: &Caller) -> PathBuf {
        let chosen = self.agent_home.clone().filter(|_| caller.owns_install);
        chosen.unwrap_or_else(|| self.workspace(caller.workspace).join("home"))
    }

    /// Holds a folder for each project and agent, with what Workstead keeps out of its working folder.
    pub(crate) fn records(&self, workspace: WorkspaceId) -> PathBuf {
        self.workspace(workspace).join("records")
    }

    pub(crate) fn record_folder(&self, caller: &Caller, id: Uuid) -> PathBuf {
        self.records(caller.workspace).join(id.to_string())
    }

    fn workspace(&self, id: WorkspaceId) -> PathBuf {
        self.data.join("workspaces").join(id.to_string())
    }
}
