//! Where snapshots lie: in their workspace's folder, so that they count against its quota.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use uuid::Uuid;
use workstead_core::{
    id::{PublicationId, UserId, WorkspaceId},
    record::Caller,
    trash::KEPT_FOR,
};

use crate::{App, Result, blocking, now, trash};

/// For a snapshot that has not been sent.
const WAITS_FOR: Duration = Duration::from_hours(2);
/// Of one person in one workspace. One more drops the oldest.
const MAX_WAITING: usize = 8;
const WAITING: &str = "waiting";

/// Holds `waiting/{user}/{snapshot}` and `{publication}/{version}`.
#[derive(Clone)]
pub(super) struct Shelf(PathBuf);

/// A snapshot that has not been sent.
#[derive(Clone)]
pub(super) struct Waiting(pub PathBuf);

impl Waiting {
    pub fn files(&self) -> PathBuf {
        self.0.join("files")
    }

    /// What the person was shown. It is written last.
    pub fn list(&self) -> PathBuf {
        self.0.join("list.json")
    }

    pub fn has_lapsed(&self) -> bool {
        let age = self.0.metadata().and_then(|found| found.modified()).map(|at| at.elapsed());
        age.is_ok_and(|age| age.is_ok_and(|age| age > WAITS_FOR))
    }

    pub async fn discard(self) -> Result<()> {
        blocking(move || Ok(self.remove()?)).await
    }

    /// It is renamed first, so that a request which is sending it gets all of its files or none.
    fn remove(&self) -> io::Result<()> {
        let aside = self.0.with_extension("gone");
        fs::rename(&self.0, &aside).and_then(|()| trash::remove(&aside)).or_else(|error| match error.kind() {
            io::ErrorKind::NotFound => Ok(()),
            _ => Err(error),
        })
    }
}

impl Shelf {
    pub fn waiting(&self, user: UserId, snapshot: Uuid) -> Waiting {
        Waiting(self.0.join(WAITING).join(user.to_string()).join(snapshot.to_string()))
    }

    pub fn publication(&self, id: PublicationId) -> PathBuf {
        self.0.join(id.to_string())
    }

    pub fn version(&self, id: PublicationId, number: u32) -> PathBuf {
        self.publication(id).join(number.to_string())
    }

    /// Makes a snapshot's files a version, in place of whatever a crash has left there.
    pub fn keep(&self, snapshot: &Waiting, id: PublicationId, number: u32) -> io::Result<()> {
        let version = self.version(id, number);
        trash::remove(&version)?;
        fs::create_dir_all(self.publication(id))?;
        fs::rename(snapshot.files(), &version)?;
        version.ancestors().skip(1).take(3).try_for_each(|folder| File::open(folder)?.sync_all())
    }

    /// Removes the snapshots that have waited too long, and a person's oldest if they have many.
    pub fn thin_out(&self) -> io::Result<()> {
        for person in inside(&self.0.join(WAITING)) {
            // Ids sort by their time.
            for (newer, snapshot) in inside(&person).into_iter().rev().map(Waiting).enumerate() {
                if newer >= MAX_WAITING || snapshot.has_lapsed() {
                    snapshot.remove()?;
                }
            }
        }
        Ok(())
    }
}

impl App {
    pub(super) fn published_shelf(&self, workspace: WorkspaceId) -> Shelf {
        Shelf(self.config.workspace_folder(workspace).join("published"))
    }

    /// Removes for good what can no longer be served in a workspace.
    pub(crate) async fn purge_publications(&self, workspace: WorkspaceId) -> Result<()> {
        let published = self.published_shelf(workspace);
        if !published.0.exists() {
            return Ok(());
        }
        // A folder is made in the transaction that stores its row, so all these have one once that has ended.
        let (found, waiting) = (published.clone(), published.0.join(WAITING));
        let mut folders = blocking(move || Ok(inside(&found.0))).await?;
        let mut db = self.store.begin_in(&Caller { workspace, ..self.owner }).await?;
        let kept = db.purge_publications(workspace, now() - KEPT_FOR).await?;
        db.commit().await?;
        blocking(move || {
            folders.retain(|folder| {
                *folder != waiting && kept.iter().all(|id| published.publication(*id) != *folder)
            });
            folders.iter().try_for_each(|folder| trash::remove(folder))?;
            Ok(published.thin_out()?)
        })
        .await
    }

    pub(crate) async fn tidy_publications(&self) -> Result<()> {
        if self.require_publishing().is_err() {
            return Ok(());
        }
        let all = self.config.data.join("workspaces");
        for folder in blocking(move || Ok(inside(&all))).await? {
            if let Some(id) = folder.file_name().and_then(|name| name.to_str()?.parse().ok()) {
                self.purge_publications(id).await?;
            }
        }
        Ok(())
    }
}

/// In the order of their names.
fn inside(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort_unstable();
    paths
}
