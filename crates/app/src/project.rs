//! Projects: a folder of work, made by Workstead or linked.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    id::ProjectId,
    name::{self, ProjectName},
    record::{Activity, Caller, Cursor, Network, ProjectRecord},
};
use workstead_files::{Files, Folder, RelPath};

use crate::{App, Error, Page, Paging, Result, blocking, feed::Change, new_id, now};

pub(crate) const INSTRUCTIONS_FILE: &str = "AGENTS.md";

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    pub id: ProjectId,
    pub slug: String,
    pub name: String,
    pub description: String,
    /// Its folder on the server, for the install's owner alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub path: Option<PathBuf>,
    /// The folder was there before, and is never deleted.
    pub linked: bool,
    /// The folder is gone, so nothing can run.
    pub missing: bool,
    pub network: Network,
    pub chat_count: u64,
    #[schema(value_type = String, format = DateTime)]
    pub last_activity_at: Timestamp,
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewProject {
    pub name: String,
    pub description: Option<String>,
    /// Written to the folder's `AGENTS.md`.
    pub instructions: Option<String>,
    /// An existing folder to link, instead of making one.
    pub working_directory: Option<String>,
    pub network: Option<Network>,
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectChange {
    pub name: Option<String>,
    pub description: Option<String>,
    pub network: Option<Network>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ProjectQuery {
    /// Only the project whose folder holds this real path.
    pub holding: Option<String>,
}

impl App {
    /// Checks everything before it touches a folder, and leaves nothing behind if it fails.
    pub async fn create_project(&self, caller: &Caller, new: NewProject) -> Result<Project> {
        let ProjectName { name, slug } = ProjectName::parse(&new.name)?;
        let description = name::description(new.description.as_deref().unwrap_or_default())?;
        let instructions = new.instructions.filter(|text| !text.trim().is_empty());
        let linked_folder = match new.working_directory {
            Some(typed) => Some(self.linkable_folder(caller, &typed).await?),
            None => None,
        };
        let network = new.network.unwrap_or_default();
        let project = ProjectRecord { id: new_id(), slug, name, description, linked_folder, network };

        let (mut db, created) = (self.store.begin().await?, now());
        db.insert_project(caller, &project, created).await.map_err(|error| taken(error, &project.slug))?;
        let (folder, is_linked) =
            (self.config.project_folder(caller, &project), project.linked_folder.is_some());
        let prepared = blocking(move || Prepared::new(&folder, is_linked, instructions)).await?;
        db.commit().await?;
        prepared.keep();

        self.live.announce(caller, Change::Project { id: project.id });
        Ok(self.show_project(caller, project, Activity { chats: 0, last_at: created }))
    }

    pub async fn projects(
        &self,
        caller: &Caller,
        query: &ProjectQuery,
        paging: &Paging,
    ) -> Result<Page<Project>> {
        if let Some(path) = &query.holding {
            return Ok(
                match self.record_holding(caller, Path::new(path)).await?.filter(|_| caller.owns_install) {
                    Some(project) => Page::from_iter([self.project(caller, &project.id.to_string()).await?]),
                    None => Page::from_iter([]),
                },
            );
        }
        let rows = self.store.read().await?.projects(caller, paging.cursor()?, paging.rows()).await?;
        let projects =
            rows.into_iter().map(|(project, activity)| self.show_project(caller, project, activity));
        Ok(paging.page(projects.collect(), |project| Cursor::new(project.last_activity_at, project.id.0)))
    }

    pub async fn project(&self, caller: &Caller, key: &str) -> Result<Project> {
        let project = self.project_record(caller, key).await?;
        let activity = self.store.read().await?.project_activity(project.id).await?;
        Ok(self.show_project(caller, project, activity))
    }

    pub async fn change_project(&self, caller: &Caller, key: &str, change: ProjectChange) -> Result<Project> {
        let id = self.project_record(caller, key).await?.id;
        let name = change.name.as_deref().map(ProjectName::parse).transpose()?;
        let description = change.description.as_deref().map(name::description).transpose()?;
        let mut db = self.store.write().await?;
        let changed =
            db.update_project(caller, id, name.as_ref(), description.as_deref(), change.network).await;
        drop(db);
        changed.map_err(|error| taken(error, &name.map(|name| name.slug).unwrap_or_default()))?;
        self.live.announce(caller, Change::Project { id });
        self.project(caller, &id.to_string()).await
    }

    /// By id, slug or name.
    pub(crate) async fn project_record(&self, caller: &Caller, key: &str) -> Result<ProjectRecord> {
        let found = self.store.read().await?.project(caller, &name::slug(key)).await?;
        found.ok_or_else(|| Error::not_found(format_args!("project \"{key}\"")))
    }

    fn show_project(&self, caller: &Caller, project: ProjectRecord, activity: Activity) -> Project {
        let folder = self.config.project_folder(caller, &project);
        let missing = self.config.present_folder(caller, &project).is_none();
        let ProjectRecord { id, slug, name, description, linked_folder, network } = project;
        Project {
            id,
            slug,
            name,
            description,
            linked: linked_folder.is_some(),
            missing,
            path: caller.owns_install.then_some(folder),
            network,
            chat_count: activity.chats,
            last_activity_at: activity.last_at,
        }
    }
}

fn taken(error: workstead_store::Error, slug: &str) -> Error {
    match error {
        workstead_store::Error::Duplicate => Error::conflict(
            "name-taken",
            format!("Another project goes by \"{slug}\". Choose a different name."),
        ),
        other => other.into(),
    }
}

/// What was put on disk for a new project. It is taken back unless the project is stored.
#[derive(Default)]
struct Prepared {
    folder: Option<PathBuf>,
    instructions: Option<PathBuf>,
}

impl Prepared {
    fn new(folder: &Path, is_linked: bool, instructions: Option<String>) -> Result<Self> {
        let mut prepared = Self::default();
        if let Some(root) = folder.parent().filter(|_| !is_linked) {
            fs::create_dir_all(root)?;
            fs::create_dir(folder).map_err(|error| match error.kind() {
                io::ErrorKind::AlreadyExists => Error::conflict(
                    "name-taken",
                    "A folder of that name is among the projects already. Link it, or choose a different name.",
                ),
                _ => error.into(),
            })?;
            prepared.folder = Some(folder.into());
            folder.ancestors().skip(1).take(4).try_for_each(|parent| File::open(parent)?.sync_all())?;
        }
        if let Some(text) = instructions {
            let exists = "The folder has an AGENTS.md of its own. Leave the instructions empty to use it.";
            Folder::open(folder)?.update(
                &RelPath::new(INSTRUCTIONS_FILE)?,
                &mut |present| match present {
                    Some(_) => Err(workstead_files::Error::Declined(exists.into())),
                    None => Ok(text.clone().into_bytes()),
                },
            )?;
            prepared.instructions = Some(folder.join(INSTRUCTIONS_FILE));
        }
        Ok(prepared)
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
