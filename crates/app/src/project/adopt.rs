//! Any folder directly under the projects' root is a project, whoever made it.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use workstead_core::{
    id::ProjectId,
    name::Name,
    record::{Caller, ProjectRecord},
};
use workstead_store::Db;

use super::link::overlap;
use crate::{App, Error, Result, feed::Change, new_id, now};

/// A difference between the records and the disk.
enum Stray {
    /// A folder with no record.
    Unknown(String),
    /// A deletion moved the folder, and a crash came before it was stored.
    HalfDeleted { from: PathBuf, to: PathBuf },
    /// A project whose files wait between two workspaces, and the folder that it has here.
    InTransit(ProjectId, PathBuf),
}

impl App {
    pub(crate) async fn adopt_folders(&self, caller: &Caller) -> Result<()> {
        let known = self.store.read().await?.project_folders(caller).await?;
        if self.strays(caller, &known).is_empty() {
            return Ok(());
        }
        // Looked at again under the lock, since a project that is being made or deleted looks the same.
        let (mut db, mut adopted) = (self.store.begin_in(caller).await?, Vec::new());
        let (root, linked) = (self.config.projects_root(caller), db.linked_folders().await?);
        for stray in self.strays(caller, &db.project_folders(caller).await?) {
            match stray {
                // Some workspace linked it before the root came to lie here.
                Stray::Unknown(folder)
                    if linked.iter().any(|other| overlap(&other.folder, &root.join(&folder))) => {}
                Stray::Unknown(folder) => {
                    let id = new_id();
                    let project = ProjectRecord::new(
                        id,
                        free_name(&mut db, caller, id, &folder, |_| true).await?,
                        folder.into(),
                    );
                    db.put_project(caller, &project, now()).await?;
                    adopted.push(project.id);
                }
                Stray::HalfDeleted { from, to } => fs::rename(from, to)?,
                Stray::InTransit(id, folder) => {
                    // The other projects must still be listed. This one shows as missing, and is tried again.
                    if let Err(error) = self.receive(caller, id, &folder) {
                        tracing::warn!(%id, %error, "a project's files could not be taken out of transit");
                    }
                }
            }
        }
        db.commit().await?;
        for id in adopted {
            self.live.announce(caller, Change::Project { id });
        }
        Ok(())
    }

    fn strays(&self, caller: &Caller, known: &[(ProjectId, PathBuf)]) -> Vec<Stray> {
        let root = self.config.projects_root(caller);
        let folders = fs::read_dir(&root).into_iter().flatten().flatten();
        // A link could lead anywhere, and only a person links a folder.
        let folders = folders.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let mut names: HashSet<PathBuf> = folders.map(|entry| entry.file_name().into()).collect();

        let missing = known.iter().filter(|(_, folder)| folder.is_relative() && !names.remove(folder));
        let moved = missing.map(|(id, folder)| (self.config.trashed_folder(caller, id.0), root.join(folder)));
        let mut strays: Vec<_> = moved
            .filter(|(from, to)| from.exists() && !to.exists())
            .map(|(from, to)| Stray::HalfDeleted { from, to })
            .collect();

        let arriving = self.in_transit().filter_map(|id| known.iter().find(|(known, _)| *known == id));
        strays.extend(arriving.map(|(id, folder)| Stray::InTransit(*id, folder.clone())));

        let is_free = |folder: &Path| {
            self.why_not_a_project(caller, folder).is_none()
                && !known.iter().any(|(_, other)| overlap(other, folder))
        };
        let names = names.into_iter().filter_map(|name| name.into_os_string().into_string().ok());
        let mut names: Vec<_> =
            names.filter(|name| !name.starts_with('.') && is_free(&root.join(name))).collect();
        names.sort_unstable();
        strays.extend(names.into_iter().map(Stray::Unknown));
        strays
    }
}

/// The first name like `wish` that no other project goes by and that `fits`.
pub(crate) async fn free_name(
    db: &mut Db,
    caller: &Caller,
    id: ProjectId,
    wish: &str,
    fits: impl Fn(&Name) -> bool,
) -> Result<Name> {
    for name in Name::like(wish) {
        if fits(&name) && !db.is_slug_taken(caller, &name.slug, id).await? {
            return Ok(name);
        }
    }
    Err(Error::name_taken("project", wish))
}
