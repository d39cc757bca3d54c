//! Private copies of a project's folder: making one, merging one into another, and discarding it.

mod changes;
mod place;
mod room;

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use workstead_core::{
    id::{CopyId, ProjectId, WorkspaceId},
    record::{Caller, Owner},
};
use workstead_files::private::{Copies, Source};
use workstead_sandbox::git_controlled;
use workstead_store::CopyRecord;

pub(crate) use self::changes::CopyChanges;
pub(crate) use self::place::{OnCopy, Site};
use self::room::Room;
use crate::{App, Error, Result, blocking, boundary::is_tenant, config::Record, new_id, now, trash};

/// In a project's record.
const COPIES: &str = "copies";
/// Far longer than it takes from making a copy to storing what it is for.
const UNNAMED_FOR: Duration = Duration::from_hours(24);
/// A weekly routine finds its spare.
const SPARES_KEPT_FOR: Duration = Duration::from_hours(8 * 24);

impl App {
    /// Of the project's folder as it is now, or of another copy. Call it outside a transaction.
    pub(crate) async fn make_copy(
        &self,
        caller: &Caller,
        project: ProjectId,
        from: Option<CopyId>,
    ) -> Result<CopyId> {
        let record = self.project_record(caller, &project.to_string()).await?;
        let original = self.config.present_folder(caller, &record)?;
        let from = from.map(|from| self.find_copy(caller, project, from, &original)).transpose()?;
        // The record comes first, so that tidying finds whatever a crash leaves.
        let id = new_id();
        self.store.write().await?.insert_copy(caller, id, project, now()).await?;

        let (copies, hidden) = (self.copies(caller.workspace, project), self.config.sandbox().private);
        let (room, caller) = (Room::new(self, caller), *caller);
        let made = blocking(move || {
            let (folder, git_folder) = match from {
                Some(from) => (from.files.path(), None),
                None => (original.clone(), git_folder(&caller, &original)),
            };
            let source = Source { folder: &folder, git_folder: git_folder.as_deref(), hidden: &hidden };
            let made = copies.make(&id.to_string(), &original, &source, &|bytes| room.take(bytes));
            made.map(drop).map_err(|error| room.explain("The private copy could not be made", error))
        })
        .await;
        if made.is_err() {
            self.store.write().await?.delete_copy(id).await?;
        }
        made.map(|()| id)
    }

    /// Returns the paths that conflicted, or could not be merged. It is safe to repeat until `from` is discarded.
    pub(crate) async fn merge_copy(
        &self,
        caller: &Caller,
        from: CopyId,
        into: CopyId,
    ) -> Result<Vec<String>> {
        let (from, into) = (self.open_copy(caller, from).await?, self.open_copy(caller, into).await?);
        self.boundaries.end(&from.files.path()).await;
        let room = Room::new(self, caller);
        blocking(move || {
            // An id starts with the time, and ends with chance.
            let label = format!("parallel-{:08x}", from.id.0.as_u128() & 0xffff_ffff);
            let folder = into.files.open()?.guarding(git_controlled);
            let merged = from.files.merge_into(&into.files, folder, &label, &|bytes| room.take(bytes));
            merged.map_err(|error| room.refusal().unwrap_or_else(|| error.into()))
        })
        .await
    }

    /// Ends all that runs in it. It is safe to repeat. Call it outside a transaction.
    pub(crate) async fn discard_copy(&self, caller: &Caller, id: CopyId) -> Result<()> {
        let Some(record) = self.copy_record(caller, id).await? else { return Ok(()) };
        // A spare is never what fills a quota.
        let may_keep = match self.gauge(caller) {
            Some(gauge) => gauge.is_half_free().await?,
            None => true,
        };
        self.remove_copy(record, may_keep).await?;
        if may_keep { Ok(()) } else { self.count_anew(caller).await }
    }

    /// Removes the copies that nothing names, and old spares and uploads.
    pub(crate) async fn tidy_copies(&self) -> Result<()> {
        let abandoned = self.store.read().await?.abandoned_copies(now() - UNNAMED_FOR).await?;
        for record in abandoned {
            if let Err(error) = self.remove_copy(record, false).await {
                tracing::warn!(id = %record.id, %error, "a private copy could not be removed");
            }
        }
        let all = self.config.data.join("workspaces");
        blocking(move || {
            for workspace in fs::read_dir(all)?.flatten() {
                remove_spares(&workspace.path(), SystemTime::now() - SPARES_KEPT_FOR);
                crate::import::remove_stale_uploads(&workspace.path(), false);
            }
            Ok(())
        })
        .await
    }

    async fn remove_copy(&self, record: CopyRecord, may_keep: bool) -> Result<()> {
        let (copies, name) = (self.copies(record.workspace, record.project), record.id.to_string());
        // From here on nothing new starts in it.
        let folder = copies.withdraw(&name);
        self.jobs.end_on_copy(Owner::Project(record.project), record.id).await;
        if let Some(folder) = &folder {
            self.boundaries.end(folder).await;
        }
        let library = self.record_in(record.workspace, record.project).shown_in(Some(record.id));
        blocking(move || Ok(trash::remove(&library)?)).await?;
        blocking(move || Ok(copies.discard(&name, may_keep && folder.is_some())?)).await?;
        Ok(self.store.write().await?.delete_copy(record.id).await?)
    }

    async fn copy_record(&self, caller: &Caller, id: CopyId) -> Result<Option<CopyRecord>> {
        Ok(self.store.read().await?.copy(id).await?.filter(|record| record.workspace == caller.workspace))
    }

    fn copies(&self, workspace: WorkspaceId, project: ProjectId) -> Copies {
        Copies(self.record_in(workspace, project).0.join(COPIES))
    }

    fn record_in(&self, workspace: WorkspaceId, project: ProjectId) -> Record {
        Record(self.config.workspace_folder(workspace).join("records").join(project.to_string()))
    }
}

/// Those in a workspace's folder that were last used before `time`. It blocks.
pub(crate) fn remove_spares(workspace: &Path, time: SystemTime) {
    for record in fs::read_dir(workspace.join("records")).into_iter().flatten().flatten() {
        if let Err(error) = Copies(record.path().join(COPIES)).remove_spares(time) {
            tracing::warn!(%error, "a spare private copy could not be removed");
        }
    }
}

/// That of a worktree or submodule. A tenant's commands do not have it in the folder itself either.
fn git_folder(caller: &Caller, folder: &Path) -> Option<PathBuf> {
    workstead_sandbox::folder_elsewhere(folder).filter(|_| !is_tenant(caller))
}

fn gone() -> Error {
    Error::conflict(
        "copy-gone",
        "This worked on a private copy, which is gone, as its changes have been accepted or rejected. Start a new \
         chat to go on.",
    )
}
