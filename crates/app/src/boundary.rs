//! The boundary around a project's folder or a home, as things stand now.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use workstead_agent::tools::{Shell, ToolError};
use workstead_core::{
    record::{Agent, Caller, Ground, HomeKind, Owner},
    rights::Purpose,
};
use workstead_files::Files;
use workstead_sandbox::{Gate, Spec, Tenant, tenant};

use crate::{
    App, ErrorKind, Result, member,
    network::HostRules,
    place::Place,
    quota::{Gauge, OldVersions},
    recent::Recent,
    skill::Kit,
};

/// Whether anyone but the install's owner works in the caller's workspace, or reads its logs. That never changes
/// for a workspace. A tenant is shown no path of the server's, has nothing of its account, and has a quota.
pub(crate) fn is_tenant(caller: &Caller) -> bool {
    !caller.owns_install || caller.in_shared
}

/// How the file tools and the prompt differ for a tenant. For the owner it changes nothing.
#[derive(Clone)]
pub(crate) struct Tenancy(Option<Gauge>);

impl Tenancy {
    /// The name of the working folder.
    pub fn folder<'a>(&self, real: &'a Path) -> &'a Path {
        if self.0.is_some() { tenant::WORK.as_ref() } else { real }
    }

    pub fn assets<'a>(&self, real: &'a Path) -> &'a Path {
        if self.0.is_some() { tenant::ASSETS.as_ref() } else { real }
    }

    pub fn meter(&self, files: Arc<dyn Files>, old: OldVersions) -> Arc<dyn Files> {
        match &self.0 {
            Some(gauge) => gauge.meter(files, old),
            None => files,
        }
    }
}

/// The folder that a program is to work in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct WorkingFolder {
    pub real: PathBuf,
    /// The one that it is a private copy of.
    pub original: Option<PathBuf>,
    /// The path that the program knows it by.
    pub name: PathBuf,
}

impl Place {
    pub fn working_folder(&self) -> Option<WorkingFolder> {
        let (real, name) = (self.ground.folder()?.into(), self.shown_ground().folder()?.into());
        Some(WorkingFolder { real, original: self.original(), name })
    }

    fn original(&self) -> Option<PathBuf> {
        self.copy.as_ref().map(|copy| copy.files.original().into())
    }
}

impl App {
    /// By the id or slug of a project, or the id of the agent whose home it is.
    pub(crate) async fn folder(&self, caller: &Caller, key: &str) -> Result<Place> {
        match self.agents(caller).await?.items.iter().find(|agent| agent.id.to_string() == key) {
            Some(agent) => self.place_of(caller, None, Some(agent)),
            None => self.place_of(caller, Some(&self.project_record(caller, key).await?), None),
        }
    }

    /// For looking at what [`Self::folder`] has, and taking it away. A missing folder is where it was last, and one on
    /// another worker is nowhere.
    pub(crate) async fn whereabouts(&self, caller: &Caller, key: &str) -> Result<(Owner, Option<PathBuf>)> {
        match self.folder(caller, key).await {
            Err(error) if error.code == "folder-missing" || error.kind == ErrorKind::Unavailable => {
                let project = self.project_record(caller, key).await?;
                Ok((Owner::Project(project.id), self.config.project_folder(caller, &project).ok()))
            }
            found => found.map(|place| (place.owner, place.ground.folder().map(Path::to_owned))),
        }
    }

    /// For the chats in an agent's home. Its folder may not have been made yet.
    pub(crate) fn ground_at_home(&self, caller: &Caller, agent: &Agent) -> Ground {
        match agent.home {
            HomeKind::Folder => Ground::Folder(self.config.home(caller, agent)),
            HomeKind::Drive => Ground::Drive,
            HomeKind::None if self.allowed_directories(caller).next().is_none() => Ground::Nothing,
            HomeKind::None => Ground::Scratch(self.config.record(caller, agent.id.0).scratch()),
        }
    }

    /// All who have them share them, so they are for one organization: that of the install's owner. Their paths
    /// show, so a tenant has none that lies in the home folder of the server's account.
    pub(crate) fn allowed_directories(&self, caller: &Caller) -> impl Iterator<Item = &Path> {
        let is_ours = caller.org == self.install_owner().org;
        let hidden =
            self.config.user_home.as_ref().filter(|home| is_tenant(caller) && home.parent().is_some());
        let all = self.config.allowed_directories.iter().map(PathBuf::as_path);
        all.filter(move |folder| is_ours && hidden.is_none_or(|home| !folder.starts_with(home)))
    }

    pub(crate) fn tenancy(&self, caller: &Caller) -> Tenancy {
        Tenancy(self.gauge(caller))
    }

    /// Whether commands can run, and if not, why.
    pub(crate) fn shell_availability(&self, caller: &Caller) -> Result<(), workstead_sandbox::Error> {
        if is_tenant(caller) {
            self.boundaries.availability_to_tenants()
        } else {
            self.boundaries.availability()
        }
    }

    /// For what no run waits for: a terminal or a job.
    pub(crate) async fn spec(&self, caller: &Caller, place: &Place) -> Result<Spec> {
        let gate = HostRules {
            app: self.clone(),
            caller: *caller,
            owner: place.owner,
            purpose: Purpose::Command,
            run: None,
            rights: Recent::default(),
        };
        self.spec_with(caller, place, Arc::new(gate)).await
    }

    async fn spec_with(&self, caller: &Caller, place: &Place, gate: Arc<dyn Gate>) -> Result<Spec> {
        self.note_boundary(place.owner, place.folder()?);
        let library = match place.owner.project() {
            Some(project) => Some(self.show_library(caller, project, place).await?),
            None => None,
        };
        Ok(Spec {
            library,
            folder: place.folder()?.into(),
            original: place.original(),
            home: place.record.commands_home(),
            assets: place.record.assets(),
            skills: Some(self.config.shelf(caller, place.owner.id()).shown()),
            grants: place.widen(self.grants(caller, place.owner).await?),
            limits: self.config.limits.of_commands(is_tenant(caller)),
            tenant: self.tenant(caller).await?,
            gate,
        })
    }

    pub(crate) async fn tenant(&self, caller: &Caller) -> Result<Option<Tenant>> {
        let Some(gauge) = self.gauge(caller) else { return Ok(None) };
        let member = member::record_of(&mut self.store.read().await?, caller).await?;
        Ok(Some(Tenant {
            name: member.label(),
            // Git insists on one, and the install's owner may have given none.
            email: member.email.unwrap_or_else(|| "owner@workstead.invalid".into()),
            reaches_private_networks: self.config.limits.private_networks,
            quota: gauge.for_commands().await?,
        }))
    }
}

/// The boundary as a run's commands have it.
pub(crate) struct RunShell {
    pub app: App,
    pub caller: Caller,
    pub place: Place,
    pub gate: Arc<dyn Gate>,
    pub skills: Arc<Kit>,
}

impl RunShell {
    async fn show_skills(&self) -> Result<(), ToolError> {
        let shown = self.app.config.shelf(&self.caller, self.place.owner.id());
        self.skills.stock(shown).await.map_err(ToolError::new)
    }
}

#[async_trait]
impl Shell for RunShell {
    async fn spec(&self) -> Result<Spec, ToolError> {
        self.show_skills().await?;
        self.app.spec_with(&self.caller, &self.place, Arc::clone(&self.gate)).await.map_err(ToolError::new)
    }

    async fn start_job(&self, command: &str) -> Result<String, ToolError> {
        self.show_skills().await?;
        self.app.start_job(&self.caller, &self.place, command).await.map_err(ToolError::new)
    }
}
