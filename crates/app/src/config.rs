//! What the operator decided, and where that puts things on disk.

use std::{
    collections::BTreeSet,
    ffi::OsString,
    path::{Path, PathBuf},
};

use secrecy::{ExposeSecret, SecretString};

use uuid::Uuid;
use workstead_core::{
    admission::RunLimits,
    id::{CopyId, WorkspaceId},
    part::Part,
    record::{Agent, Caller, ProjectRecord},
    tools::Allowed,
};
use workstead_files::skill::Shelf;
use workstead_models::Provider;
use workstead_sandbox::{Containers, Executor};
use workstead_store::{Bucket, Location};

use crate::{App, Error, ErrorKind, Result, quota::Limits, sign_in::SignInSettings};

pub(crate) const SQLITE_FILE: &str = "workstead.db";

/// All paths are real ones.
pub struct Config {
    pub data: PathBuf,
    /// Where people's browsers reach the server, for links in messages.
    pub origin: String,
    /// A PostgreSQL database to use in place of SQLite.
    pub database_url: Option<SecretString>,
    /// Where blobs go in place of the data folder.
    pub bucket: Option<Bucket>,
    /// What this process is, in a scaled-out install.
    pub cluster: Option<crate::cluster::ClusterRole>,
    /// Overrides the default model that people pick.
    pub model: Option<String>,
    /// From the environment. They win over stored ones of the same name.
    pub providers: Vec<Provider>,
    pub agent_home: Option<PathBuf>,
    pub projects_root: Option<PathBuf>,
    /// On a dedicated worker, what holds the folders of its projects.
    pub worker_folder: Option<PathBuf>,
    pub disabled: BTreeSet<Part>,
    pub tools: Allowed,
    /// What a chat with no project reaches besides its home.
    pub allowed_directories: BTreeSet<PathBuf>,
    pub sign_in: SignInSettings,
    pub limits: Limits,
    pub run_limits: RunLimits,
    pub executor: Executor,
    pub containers: Containers,
    /// This program, which boundaries start as their helper.
    pub program: PathBuf,
    /// The home folder of the account that Workstead runs as.
    pub user_home: Option<PathBuf>,
    pub environment: Vec<(OsString, OsString)>,
}

/// What Workstead keeps for a project or an agent, out of its working folder.
#[derive(Clone)]
pub(crate) struct Record(pub PathBuf);

impl Record {
    /// The notes, the assets, and whatever else an agent files under `project:/`.
    pub fn kept(&self) -> PathBuf {
        self.0.join("kept")
    }

    pub fn assets(&self) -> PathBuf {
        self.kept().join("assets")
    }

    /// The bytes of the Library's versions.
    pub fn library(&self) -> PathBuf {
        self.0.join("library")
    }

    /// The Library as commands see it.
    pub fn shown(&self) -> PathBuf {
        self.0.join("shown")
    }

    /// The part of that for the boundary of the project's folder, or of one private copy.
    pub fn shown_in(&self, copy: Option<CopyId>) -> PathBuf {
        self.shown().join(copy.map_or("folder".into(), |copy| copy.to_string()))
    }

    pub fn commands_home(&self) -> PathBuf {
        self.0.join("home")
    }

    pub fn scratch(&self) -> PathBuf {
        self.0.join("scratch")
    }
}

impl App {
    pub fn disabled(&self) -> &BTreeSet<Part> {
        &self.config.disabled
    }

    pub fn require_projects(&self) -> Result<()> {
        if self.disabled().contains(&Part::Projects) {
            let detail = "Projects are switched off on this server, by `disable` in its settings.";
            return Err(Error::new(ErrorKind::NotFound, "projects-off", detail));
        }
        Ok(())
    }
}

impl Config {
    pub(crate) fn database<'a>(&'a self, sqlite_file: &'a Path) -> Location<'a> {
        self.database_url
            .as_ref()
            .map_or(Location::Sqlite(sqlite_file), |url| Location::Postgres(url.expose_secret()))
    }

    pub(crate) fn sqlite_file(&self) -> PathBuf {
        self.data.join(SQLITE_FILE)
    }

    pub(crate) fn sandbox(&self) -> workstead_sandbox::Config {
        let private = [
            Some(&self.data),
            self.agent_home.as_ref(),
            self.projects_root.as_ref(),
            self.worker_folder.as_ref(),
        ];
        workstead_sandbox::Config {
            executor: self.executor,
            containers: self.containers.clone(),
            helper: self.program.clone(),
            environment: self.environment.clone(),
            private: private.into_iter().flatten().cloned().collect(),
        }
    }

    pub(crate) fn projects_root(&self, caller: &Caller) -> PathBuf {
        let chosen = self.projects_root.clone().filter(|_| settings_hold_for(caller));
        chosen.unwrap_or_else(|| self.workspace(caller).join("projects"))
    }

    /// Fails for a project that is pinned to another process.
    pub(crate) fn project_folder(&self, caller: &Caller, project: &ProjectRecord) -> Result<PathBuf> {
        match &project.worker {
            Some(worker) => self.pinned_folder(worker, project.id),
            // A linked folder's path is absolute, and so stands for itself.
            None => Ok(self.projects_root(caller).join(&project.folder)),
        }
    }

    /// Its real path, unless it is missing. A linked path that now leads elsewhere is not what a person chose.
    pub(crate) fn present_folder(&self, caller: &Caller, project: &ProjectRecord) -> Result<PathBuf> {
        let real = self.project_folder(caller, project)?.canonicalize().ok();
        real.filter(|real| real.is_dir() && (!project.is_linked() || *real == project.folder)).ok_or_else(
            || {
                let detail =
                    format!("The folder of \"{}\" is missing. Put it back where it was.", project.name);
                Error::conflict("folder-missing", detail)
            },
        )
    }

    /// Under the projects' root, so that moving a folder there never crosses file systems.
    pub(crate) fn trashed_folder(&self, caller: &Caller, project: Uuid) -> PathBuf {
        self.projects_root(caller).join(".trash").join(project.to_string())
    }

    /// Holds the files of projects that are on their way to another workspace.
    pub(crate) fn transit(&self) -> PathBuf {
        self.data.join("workspaces").join("transit")
    }

    /// Holds single files that were deleted or replaced, by their id in the trash.
    pub(crate) fn file_trash(&self, caller: &Caller) -> PathBuf {
        self.workspace(caller).join("trash")
    }

    /// Where an agent's folder is, or would be if it had one.
    pub(crate) fn home(&self, caller: &Caller, agent: &Agent) -> PathBuf {
        let chosen = self.agent_home.clone().filter(|_| settings_hold_for(caller) && agent.is_first);
        chosen.unwrap_or_else(|| self.homes(caller).join(agent.id.to_string()))
    }

    pub(crate) fn records(&self, caller: &Caller) -> PathBuf {
        self.workspace(caller).join("records")
    }

    pub(crate) fn record(&self, caller: &Caller, owner: Uuid) -> Record {
        Record(self.records(caller).join(owner.to_string()))
    }

    /// Holds each skill's versions by its id, and each project's or agent's shelf by theirs.
    pub(crate) fn skills(&self, caller: &Caller) -> PathBuf {
        self.workspace(caller).join("skills")
    }

    /// It is not in the record, which moves with a project to workspaces that have other skills.
    pub(crate) fn shelf(&self, caller: &Caller, owner: Uuid) -> Shelf {
        Shelf(self.skills(caller).join(owner.to_string()))
    }

    /// Wherever an item of the trash may have files, whatever its kind.
    pub(crate) fn all_that_belongs_to(&self, caller: &Caller, item: Uuid) -> Vec<PathBuf> {
        let by_id = [self.homes(caller), self.records(caller), self.skills(caller), self.file_trash(caller)]
            .map(|folder| folder.join(item.to_string()));
        by_id.into_iter().chain([self.trashed_folder(caller, item)]).collect()
    }

    fn homes(&self, caller: &Caller) -> PathBuf {
        self.workspace(caller).join("homes")
    }

    fn workspace(&self, caller: &Caller) -> PathBuf {
        self.workspace_folder(caller.workspace)
    }

    pub(crate) fn workspace_folder(&self, id: WorkspaceId) -> PathBuf {
        self.data.join("workspaces").join(id.to_string())
    }
}

/// `agent_home` and `projects_root` each name one folder, which only one workspace can have.
fn settings_hold_for(caller: &Caller) -> bool {
    caller.owns_install && caller.in_personal
}
