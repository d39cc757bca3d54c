//! Projects that are pinned to a dedicated worker. Each has a folder named by its id on that worker's own disk.
//!
//! The folder never moves, so its project can go to the trash and back with the worker down. Deleting leaves a
//! mark on the shared volume, and the worker removes a marked folder once its project is purged. It never goes by
//! the database alone, which may have been put back to before the project was made.

use std::{collections::BTreeSet, fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    id::ProjectId,
    record::{Caller, Owner, ProjectRecord},
};

use crate::{
    App, Config, Error, ErrorKind, Page, Result, blocking, cluster::ClusterRole,
    member::require_install_owner, trash, tree,
};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct DedicatedWorker {
    pub name: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkerState {
    /// False for a project that is not pinned.
    pub is_down: bool,
}

pub(crate) fn out_of_reach(worker: &str) -> Error {
    let detail = format!(
        "This project's folder is on the worker \"{worker}\", which cannot be reached. Start that worker, and try again."
    );
    Error::new(ErrorKind::Unavailable, "worker-unavailable", detail)
}

impl Config {
    /// Only that worker gets a path: on any other machine the same one would be another folder.
    pub(crate) fn pinned_folder(&self, worker: &str, project: ProjectId) -> Result<PathBuf> {
        let is_here =
            matches!(&self.cluster, Some(ClusterRole::Worker { name: Some(name) }) if name == worker);
        let root = self.worker_folder.as_ref().filter(|_| is_here).ok_or_else(|| out_of_reach(worker))?;
        Ok(root.join(project.to_string()))
    }

    fn deletion_marks(&self) -> PathBuf {
        self.data.join("deleted-on-workers")
    }
}

impl App {
    /// Those that are running, by name.
    pub async fn dedicated_workers(&self, caller: &Caller) -> Result<Page<DedicatedWorker>> {
        require_install_owner(caller)?;
        let names: BTreeSet<_> = self.workers().await?.into_iter().filter_map(|worker| worker.name).collect();
        Ok(names.into_iter().map(|name| DedicatedWorker { name }).collect())
    }

    pub async fn worker_state(&self, caller: &Caller, key: &str) -> Result<WorkerState> {
        let project = self.project_record(caller, key).await?;
        let is_down = project.worker.is_some() && self.seated_at(Owner::Project(project.id)).await?.is_none();
        Ok(WorkerState { is_down })
    }

    /// A dedicated worker removes the folders of the projects that are gone for good.
    pub(crate) async fn tidy_own_folders(&self) -> Result<()> {
        let Some(root) = &self.config.worker_folder else { return Ok(()) };
        for mark in fs::read_dir(self.config.deletion_marks()).into_iter().flatten().flatten() {
            let Some(id) = mark.file_name().to_str().and_then(|name| name.parse().ok()) else { continue };
            let folder = root.join(mark.file_name());
            if folder.exists() && self.store.read().await?.dedicated_worker(id).await?.is_none() {
                blocking(move || Ok(trash::remove(&folder).and_then(|()| fs::remove_file(mark.path()))?))
                    .await?;
            }
        }
        Ok(())
    }

    /// For a project that is about to be made.
    pub(super) async fn pin(
        &self,
        caller: &Caller,
        project: &mut ProjectRecord,
        worker: String,
    ) -> Result<()> {
        if self.dedicated_workers(caller).await?.items.iter().all(|live| live.name != worker) {
            let detail = format!(
                "No dedicated worker named \"{worker}\" is running. Start `workstead worker` with that `worker.name`."
            );
            return Err(Error::invalid("no-such-worker", detail));
        }
        if project.is_linked() {
            let detail =
                "A dedicated worker makes a project's folder itself. Give a worker or a folder to link.";
            return Err(Error::invalid("invalid", detail));
        }
        (project.folder, project.worker) = (project.id.to_string().into(), Some(worker));
        Ok(())
    }

    pub(super) fn mark_deleted(&self, project: ProjectId) -> Result<()> {
        tree::create(&tree::made(&self.config.deletion_marks())?, &project.to_string(), "").map(drop)
    }
}
