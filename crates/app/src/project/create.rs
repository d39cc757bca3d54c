//! Making a project, whole or not at all.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    id::{ProjectId, UserId},
    name::Name,
    piece::INSTRUCTIONS,
    record::{Caller, Owner, ProjectRecord},
    rights::{Rights, RightsChange},
    tools::Switches,
};
use workstead_files::Folder;

use super::{
    Project, ProjectChange, apply, linkable, people::name_people, refuse_if_taken, set_link, with_caller,
};
use crate::{App, Error, Result, audit, blocking, feed::Change, new_id, now, tree};

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewProject {
    pub name: String,
    pub description: Option<String>,
    /// Written to the folder's `AGENTS.md`.
    pub instructions: Option<String>,
    /// An existing folder to link, instead of making one.
    pub working_directory: Option<String>,
    /// The name of a dedicated worker, to make the folder on its disk and run all of the project there.
    pub worker: Option<String>,
    pub rights: Option<RightsChange>,
    /// In hex, such as `#3b82f6`.
    pub color: Option<String>,
    /// The folder that is published. Whatever is typed is stored as a path under the project.
    pub publish: Option<String>,
    /// The id or slug of an agent to link. Without one the project is a blank slate.
    pub agent: Option<String>,
    /// False leaves the agent its `MEMORY.md` here, although a connector holds its memory.
    pub memory: Option<bool>,
    /// In a shared workspace, the members who take part, the caller among them. Null is all.
    pub people: Option<Vec<UserId>>,
    #[serde(default)]
    pub tools_off: BTreeSet<String>,
    #[serde(default)]
    pub tools_on: BTreeSet<String>,
}

impl App {
    /// Checks everything before it touches a folder, and leaves nothing behind if it fails.
    pub async fn create_project(&self, caller: &Caller, new: NewProject) -> Result<Project> {
        self.create_project_as(caller, new_id(), new).await
    }

    pub(crate) async fn create_project_as(
        &self,
        caller: &Caller,
        id: ProjectId,
        new: NewProject,
    ) -> Result<Project> {
        self.require_projects()?;
        let name = Name::parse(&new.name)?;
        let folder = match &new.working_directory {
            Some(typed) => self.typed_folder(caller, typed)?,
            None => name.slug.as_str().into(),
        };
        let mut project = ProjectRecord::new(id, name, folder);
        if let Some(worker) = new.worker {
            self.pin(caller, &mut project, worker).await?;
        }
        let (description, rights, color) = (new.description, new.rights, new.color);
        let tools = Some(Switches { off: new.tools_off, on: new.tools_on });
        self.check_hosts(caller, rights.as_ref())?;
        self.set_publish_path(caller, &mut project, new.publish.as_deref())?;
        apply(&mut project, ProjectChange { description, rights, tools, color, ..ProjectChange::default() })?;

        let _room = self.reserve(caller, new.instructions.as_ref().map_or(0, String::len)).await?;
        let mut db = self.store.begin_in(caller).await?;
        let agent = linkable(&mut db, caller, new.agent.as_deref(), new.people.is_some()).await?;
        set_link(&mut db, caller, &mut project, agent, new.memory).await?;
        if project.is_linked() {
            self.check_linkable(&mut db, caller, &project.folder).await?;
        }
        refuse_if_taken(&mut db, caller, &project).await?;
        let taken = || Error::name_taken("project", &project.slug);
        db.put_project(caller, &project, now()).await.map_err(|error| match error {
            workstead_store::Error::Duplicate => taken(),
            other => other.into(),
        })?;
        // First, so that no entry of the audit log names a project that is for named people.
        if let Some(people) = &new.people {
            name_people(&mut db, caller, &project, Some(with_caller(people, caller)?)).await?;
        }
        let (owner, usual) = (Owner::Project(project.id), (&Rights::default(), &Switches::default()));
        if project.is_linked() {
            audit::record_in(&mut db, caller, owner, "project.linked", "Linked a server folder").await?;
        }
        audit::record_reach(&mut db, caller, owner, usual, (&project.rights, &project.tools)).await?;
        let (folder, is_linked) = (self.config.project_folder(caller, &project)?, project.is_linked());
        let instructions = new.instructions.filter(|text| !text.trim().is_empty());
        let prepared = blocking(move || Prepared::new(&folder, is_linked, instructions.as_deref()))
            .await?
            .ok_or_else(taken)?;
        db.commit().await?;
        prepared.keep();

        self.live.announce(caller, Change::Project { id: project.id });
        self.project(caller, &project.id.to_string()).await
    }
}

/// What was put on disk for a new project. It is taken back unless the project is stored.
#[derive(Default)]
struct Prepared {
    folder: Option<PathBuf>,
    instructions: Option<PathBuf>,
}

impl Prepared {
    /// `None` if the folder to be made exists.
    fn new(folder: &Path, is_linked: bool, instructions: Option<&str>) -> Result<Option<Self>> {
        let mut prepared = Self::default();
        if let Some(root) = folder.parent().filter(|_| !is_linked) {
            fs::create_dir_all(root)?;
            match fs::create_dir(folder) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(None),
                other => other?,
            }
            prepared.folder = Some(folder.into());
            // The root and the workspace's folder may be new too.
            folder.ancestors().skip(1).take(3).try_for_each(|parent| File::open(parent)?.sync_all())?;
        }
        if let Some(text) = instructions {
            if !tree::create(&Folder::open(folder)?, INSTRUCTIONS.name, text)? {
                let detail =
                    "The folder has an AGENTS.md of its own. Leave the instructions empty to use it.";
                return Err(Error::invalid("bad-file", detail));
            }
            prepared.instructions = Some(folder.join(INSTRUCTIONS.name));
        }
        Ok(Some(prepared))
    }

    fn keep(mut self) {
        (self.folder, self.instructions) = (None, None);
    }
}

impl Drop for Prepared {
    fn drop(&mut self) {
        let _ = self.instructions.take().map(fs::remove_file);
        let _ = self.folder.take().map(fs::remove_dir);
    }
}
