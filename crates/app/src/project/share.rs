//! Sharing a project, by moving it to a shared workspace.
//!
//! Its files first go to a folder that belongs to no workspace, then the record moves, and then the workspace
//! that has the record takes the files. So wherever a crash comes, the project ends up whole in one of the two.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    id::{ProjectId, UserId},
    name,
    record::{Caller, Owner, ProjectRecord},
};

use super::{Project, found, people::name_people, refuse_if_taken};
use crate::{App, Error, Result, attachment, audit, feed::Change, now, sharing, trash};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectMove {
    /// The id, slug or name of a shared workspace.
    pub workspace: String,
    /// The members who take part, the caller among them. Null is all.
    pub people: Option<Vec<UserId>>,
}

/// Where a project's files wait between two workspaces.
struct Transit(PathBuf);

impl App {
    /// Its folder, notes, assets, Library and settings go. What is personal does not: its agent, grants and listed
    /// addresses are dropped, and its chats stay behind, unbound, since their prompts hold personal files.
    pub async fn move_project(&self, caller: &Caller, key: &str, to: ProjectMove) -> Result<Project> {
        let ProjectRecord { id, folder, worker, .. } = self.project_record(caller, key).await?;
        if caller.in_shared {
            return Err(Error::conflict("shared-already", "This project is in a shared workspace already."));
        }
        let workspace = self.workspace(caller, &to.workspace).await?;
        if !workspace.is_shared {
            return Err(sharing::not_shared());
        }
        let there = caller.within(&workspace);
        self.adopt_folders(caller).await?;
        self.adopt_folders(&there).await?;

        let pinned = worker.map(|worker| self.config.pinned_folder(&worker, id)).transpose()?;
        let staying = pinned.or_else(|| folder.is_absolute().then(|| folder.clone()));
        let folders = self.moving_parts(caller, id, &folder).into_iter().map(|(home, _)| home).chain(staying);
        let room = self.reserve_for_move(caller, &there, id, folders.collect()).await?;
        let moved = self.hand_over(caller, &there, id, &workspace.name, to.people.as_deref()).await;
        self.adopt_folders(if moved.is_ok() { &there } else { caller }).await?;
        drop(room);
        moved?;
        self.jobs.end(Owner::Project(id)).await;
        self.purge_publications(caller.workspace).await?;
        for side in [caller, &there] {
            if let Err(error) = self.count_anew(side).await {
                tracing::warn!(%error, "a workspace's storage could not be counted");
            }
            self.live.announce(side, Change::Project { id });
        }
        self.project(&there, &id.to_string()).await
    }

    /// Puts the files in transit, and moves the record.
    async fn hand_over(
        &self,
        caller: &Caller,
        there: &Caller,
        id: ProjectId,
        workspace: &str,
        people: Option<&[UserId]>,
    ) -> Result<()> {
        // Moves go one way only, so no two take these locks in opposite orders.
        let mut db = self.store.begin_in(caller).await?;
        db.lock_workspace(there).await?;
        let old = found(db.project(caller, &id.to_string()).await?, &id.to_string())?;
        let folder = self.config.present_folder(caller, &old)?;
        let new = shared(old.clone());
        refuse_if_taken(&mut db, there, &new).await?;
        if !db.unbind_chats(Owner::Project(id), None).await? {
            return Err(Error::conflict("busy", "A chat in this project is running. Stop it first."));
        }
        crate::task::leave_behind(&mut db, id).await?;
        crate::proposal::leave_behind(&mut db, id).await?;
        crate::process::leave_behind(&mut db, caller, id).await?;
        db.purge_grants(caller, id.0).await?;
        crate::routine::leave_behind(&mut db, Owner::Project(id)).await?;
        db.delete_project(caller, id).await?;
        db.put_project(there, &new, now()).await.map_err(|error| match error {
            workstead_store::Error::Duplicate => Error::name_taken("project", &new.slug),
            other => other.into(),
        })?;
        db.move_process(there, id).await?;
        let detail = format!("Moved it to the workspace \"{workspace}\"");
        audit::About::project(&new.name, people.is_some())
            .record(&mut db, caller, "project.shared", &detail)
            .await?;
        if let Some(people) = people {
            name_people(&mut db, there, &new, Some(super::with_caller(people, caller)?)).await?;
        }

        self.boundaries.end(&folder).await;
        trash::remove(&self.config.shelf(caller, id.0).0)?;
        trash::remove(&self.config.record(caller, id.0).shown())?;
        for (home, waiting) in self.moving_parts(caller, id, &old.folder) {
            shift(&home, &waiting).map_err(|error| match error.kind() {
                io::ErrorKind::CrossesDevices => Error::conflict(
                    "other-disk",
                    "Its folder is on another disk than the data folder. Move it out of the projects' root, link it, and share that.",
                ),
                _ => error.into(),
            })?;
        }
        Ok(db.commit().await?)
    }

    /// The projects whose files are in transit, whichever workspace has them.
    pub(super) fn in_transit(&self) -> impl Iterator<Item = ProjectId> {
        let waiting = fs::read_dir(self.config.transit()).into_iter().flatten().flatten();
        waiting.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
    }

    /// Takes the files of one of the caller's projects out of transit. The workspace must be locked.
    pub(super) fn receive(&self, caller: &Caller, id: ProjectId, folder: &Path) -> io::Result<()> {
        let transit = self.transit(id);
        let attachments = transit.kept().join("assets").join(attachment::FOLDER);
        if caller.in_shared && attachments.symlink_metadata().is_ok() {
            // Copies of what was attached to the chats that stayed behind.
            fs::remove_dir_all(attachments)?;
        }
        // After a crash, a look at its assets may have made this folder anew.
        let _ = fs::remove_dir(self.config.record(caller, id.0).assets());
        for (home, waiting) in self.moving_parts(caller, id, folder) {
            shift(&waiting, &home)?;
        }
        fs::remove_dir(transit.0)
    }

    /// Each folder that moves, and its place in transit. A linked one stays where it is. So does the commands'
    /// `HOME`, which may hold logins.
    fn moving_parts(&self, caller: &Caller, id: ProjectId, folder: &Path) -> Vec<(PathBuf, PathBuf)> {
        let transit = self.transit(id);
        let record = self.config.record(caller, id.0);
        let mut parts = vec![(record.kept(), transit.kept()), (record.library(), transit.0.join("library"))];
        if folder.is_relative() {
            parts.push((self.config.projects_root(caller).join(folder), transit.0.join("folder")));
        }
        parts
    }

    fn transit(&self, id: ProjectId) -> Transit {
        Transit(self.config.transit().join(id.to_string()))
    }
}

impl Transit {
    fn kept(&self) -> PathBuf {
        self.0.join("kept")
    }
}

/// The record as it arrives. It goes by its present name, which is what must be free there.
fn shared(mut project: ProjectRecord) -> ProjectRecord {
    project.slug = name::slug(&project.name);
    if !project.is_linked() && project.worker.is_none() {
        project.folder = project.slug.as_str().into();
    }
    project.agent = None;
    project.audiences.clear();
    project.tools.on.retain(|name| !workstead_core::connector::is_switch(name));
    project.rights.commands.retain(|name| !workstead_core::connector::is_switch(name));
    project.rights.hosts.retain(|host| host.address().is_none());
    project
}

/// Renames a folder for good, unless it is missing.
fn shift(from: &Path, to: &Path) -> io::Result<()> {
    let (Some(old_parent), Some(parent), Ok(_)) = (from.parent(), to.parent(), from.symlink_metadata())
    else {
        return Ok(());
    };
    fs::create_dir_all(parent)?;
    fs::rename(from, to)?;
    // The folders above it may be new too.
    parent.ancestors().take(3).chain([old_parent]).try_for_each(|folder| File::open(folder)?.sync_all())
}
