//! Deleting a project, and bringing it back. A linked folder is only ever unlinked.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    name::Name,
    record::{Caller, Owner, ProjectRecord},
    trash::Remains,
};
use workstead_files::unsaved::{self, Repository, Survey};
use workstead_store::Db;

use super::{adopt::free_name, found};
use crate::{App, Error, Result, audit, blocking, feed::Change, now, tree};

/// What deleting a project would take.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Deletion {
    pub chats: u64,
    /// Its notes and assets, and the files in its folder unless that is linked.
    pub files: u64,
    /// Its running jobs and terminals, which are then stopped. At least 1 if commands have left processes running.
    pub jobs: u64,
    /// The sums of `repositories`.
    pub unsaved: Unsaved,
    pub repositories: Vec<Repository>,
}

/// Git work that exists nowhere else.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Unsaved {
    pub changed: u64,
    pub unpushed: u64,
    pub stashes: u64,
    pub unreadable: u64,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DeleteOptions {
    /// `keep` unless given.
    #[param(inline)]
    pub chats: Option<ChatsFate>,
    /// 1 is the second yes, for a folder with git work that exists nowhere else.
    pub discard: Option<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ChatsFate {
    /// They become unbound and read-only.
    Keep,
    Delete,
}

impl App {
    pub async fn deletion(&self, caller: &Caller, key: &str) -> Result<Deletion> {
        let project = self.project_record(caller, key).await?;
        let chats = self.store.read().await?.project_activity(project.id).await?.chats;
        // A folder that cannot be looked at must not pass for an empty one.
        self.config.project_folder(caller, &project)?;
        let folder = self.config.present_folder(caller, &project).ok();
        let has_processes = folder.as_ref().is_some_and(|folder| self.boundaries.has_processes(folder));
        let jobs = self.jobs.running(Owner::Project(project.id)).max(has_processes.into());
        let (folder, kept) =
            (folder.filter(|_| !project.is_linked()), self.config.record(caller, project.id.0).kept());
        blocking(move || {
            let Survey { files, repositories } = folder.as_deref().map(unsaved::survey).unwrap_or_default();
            let sum = |count: fn(&Repository) -> u64| repositories.iter().map(count).sum();
            let unsaved = Unsaved {
                changed: sum(|repository| repository.changed),
                unpushed: sum(|repository| repository.unpushed),
                stashes: sum(|repository| repository.stashes),
                unreadable: sum(|repository| repository.unreadable.into()),
            };
            let files = files + tree::paths(&tree::made(&kept)?, "")?.len() as u64;
            Ok(Deletion { chats, files, jobs, unsaved, repositories })
        })
        .await
    }

    pub async fn delete_project(&self, caller: &Caller, key: &str, options: &DeleteOptions) -> Result<()> {
        let id = self.project_record(caller, key).await?.id.to_string();
        let is_unsaved =
            options.discard != Some(1) && self.deletion(caller, &id).await?.unsaved != Unsaved::default();

        let (mut db, now) = (self.store.begin_in(caller).await?, now());
        let project = found(db.project(caller, &id).await?, key)?;
        let chats_deleted_at = (options.chats == Some(ChatsFate::Delete)).then_some(now);
        if !db.unbind_chats(Owner::Project(project.id), chats_deleted_at).await? {
            return Err(Error::conflict("busy", "A chat in this project is running. Stop it first."));
        }
        if is_unsaved {
            let detail = "The folder holds git work that exists nowhere else. Push it, or confirm that it may be discarded.";
            return Err(Error::conflict("unsaved-work", detail));
        }
        audit::record_in(&mut db, caller, Owner::Project(project.id), "project.deleted", "Deleted it")
            .await?;
        db.delete_project(caller, project.id).await?;
        db.put_in_trash(caller, project.id.0, &project.name, &Remains::Project(project.clone()), now).await?;
        if let Ok(real) = self.config.present_folder(caller, &project) {
            self.boundaries.end(&real).await;
        }
        let to_trash = self.way_to_trash(caller, &project)?;
        if let Some(trash) = to_trash.as_ref().and_then(|(_, trashed)| trashed.parent()) {
            // The projects' root may lie in a repository.
            tree::create(&tree::made(trash)?, ".gitignore", "*\n")?;
        }
        if project.worker.is_some() {
            self.mark_deleted(project.id)?;
        }
        commit_with_move(db, to_trash).await?;
        self.jobs.end(Owner::Project(project.id)).await;
        self.live.announce(caller, Change::Project { id: project.id });
        Ok(())
    }

    /// Brings back its settings, folder and chats, and returns the name that it now has.
    pub(crate) async fn restore_project(
        &self,
        caller: &Caller,
        mut db: Db,
        mut project: ProjectRecord,
    ) -> Result<String> {
        self.require_projects()?;
        let (root, known) = (self.config.projects_root(caller), db.project_folders(caller).await?);
        let is_free = |folder: &Path| {
            root.join(folder).symlink_metadata().is_err() && known.iter().all(|(_, other)| other != folder)
        };
        if project.is_linked() {
            if !caller.owns_install {
                let detail = "Restoring this project links a server folder again, which only the install's owner can do.";
                return Err(Error::forbidden(detail));
            }
            self.check_linkable(&mut db, caller, &project.folder).await?;
        }
        let keeps_folder = project.is_linked() || project.worker.is_some() || is_free(&project.folder);
        let Name { name, slug } = free_name(&mut db, caller, project.id, &project.name, |name| {
            keeps_folder || is_free(Path::new(&name.slug))
        })
        .await?;
        if !keeps_folder {
            project.folder = slug.as_str().into();
        }
        if !keeps_folder || db.is_slug_taken(caller, &project.slug, project.id).await? {
            project.slug = slug;
        }
        project.name = name;
        let agents = db.agents(caller).await?;
        project.agent = project.agent.filter(|id| agents.iter().any(|agent| agent.id == *id));

        db.put_project(caller, &project, now()).await?;
        db.rebind_chats(caller, Owner::Project(project.id)).await?;
        let back = self.way_to_trash(caller, &project)?.map(|(folder, trashed)| (trashed, folder));
        commit_with_move(db, back).await?;
        self.live.announce(caller, Change::Project { id: project.id });
        Ok(project.name)
    }

    /// A folder and its place in the trash. A linked or a pinned one stays where it is.
    fn way_to_trash(&self, caller: &Caller, project: &ProjectRecord) -> Result<Option<(PathBuf, PathBuf)>> {
        if project.is_linked() || project.worker.is_some() {
            return Ok(None);
        }
        Ok(Some((
            self.config.project_folder(caller, project)?,
            self.config.trashed_folder(caller, project.id.0),
        )))
    }
}

/// Moves a folder, unless it is missing, and commits. If the commit fails, the folder moves back.
async fn commit_with_move(db: Db, from_to: Option<(PathBuf, PathBuf)>) -> Result<()> {
    let Some((from, to)) = from_to.filter(|(from, _)| from.symlink_metadata().is_ok()) else {
        return Ok(db.commit().await?);
    };
    fs::rename(&from, &to)?;
    let committed = async {
        [&from, &to]
            .iter()
            .filter_map(|path| path.parent())
            .try_for_each(|parent| File::open(parent)?.sync_all())?;
        Ok(db.commit().await?)
    };
    committed.await.inspect_err(|_: &Error| drop(fs::rename(&to, &from)))
}
