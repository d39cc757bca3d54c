//! Finding out what a workspace holds on disk.

use std::{
    collections::HashSet,
    fs, io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::Instant,
};

use workstead_core::id::{OrgId, ProjectId, WorkspaceId};
use workstead_sandbox::ENTRY_BYTES;

use crate::{App, Result, blocking};

/// In bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub files: u64,
    /// These grow with a deletion too.
    pub checkpoints: u64,
    /// A folder, or the blobs, could not be read.
    pub is_partial: bool,
}

impl App {
    /// Walks all that a workspace holds, and stores the result for the others to see.
    pub(super) async fn count(&self, org: OrgId, workspace: WorkspaceId) -> Result<()> {
        self.tally(org, workspace).await?;
        let meter = self.usage.meter(org, workspace);
        let _turn = meter.storing.lock().await;
        let news = meter.state().take_news(self.is_scaled_out());
        if let Some(bytes) = news {
            self.store.write().await?.put_share(workspace, bytes).await?;
            self.usage.forget_terms(org);
        }
        Ok(())
    }

    /// The walk alone. Storing waits for the disk, which is slow just when a runaway is filling it.
    pub(super) async fn tally(&self, org: OrgId, workspace: WorkspaceId) -> Result<()> {
        let meter = self.usage.meter(org, workspace);
        let _turn = meter.counting.lock().await;
        let (started, disk, added) = (Instant::now(), self.disk_use(), meter.state().added);
        let holdings = self.store.read().await?.holdings(workspace, None).await?;
        let mut folders = holdings.linked_folders;
        folders.push(self.config.workspace_folder(workspace));
        let blobs = self.blobs.size(org, holdings.chats, ENTRY_BYTES).await.ok();
        let (checkpoints, ids) = (self.checkpoints.0.clone(), holdings.ids.into_iter().collect());
        let app = self.clone();
        let count = blocking(move || {
            let mut walk = Walk::default();
            let pinned = app.config.pinned_bytes(workspace, &ids, &mut walk)?;
            let (files, checkpoints) = (walk.sum(folders), walk.sum(named(&checkpoints, &ids)?));
            let (files, is_partial) =
                (files + pinned + blobs.unwrap_or(0), walk.is_partial || blobs.is_none());
            Ok(Count { files, checkpoints, is_partial })
        })
        .await?;
        meter.state().take_in(count, started, disk, added);
        Ok(())
    }

    /// What these folders of a project hold, with its checkpoint.
    pub(super) async fn size_of(&self, project: ProjectId, mut folders: Vec<PathBuf>) -> Result<u64> {
        let checkpoints = self.checkpoints.0.clone();
        blocking(move || {
            folders.extend(named(&checkpoints, &HashSet::from([project.to_string()]))?);
            Ok(Walk::default().sum(folders))
        })
        .await
    }

    /// What the whole disk under the data folder holds, and a dedicated worker's own. Its growth says, at no cost,
    /// when a count is worth it.
    pub(super) fn disk_use(&self) -> u64 {
        let folders = [&self.config.data].into_iter().chain(&self.config.worker_folder);
        let held = folders.filter_map(|folder| rustix::fs::statvfs(folder).ok()).map(|disk| {
            let files = disk.f_files.saturating_sub(disk.f_ffree);
            disk.f_blocks.saturating_sub(disk.f_bfree) * disk.f_frsize + files * ENTRY_BYTES
        });
        held.sum()
    }
}

/// What a folder holds for the chats, projects and agents with these ids.
pub(super) fn named(folder: &Path, ids: &HashSet<String>) -> io::Result<Vec<PathBuf>> {
    let is_ours = |path: &PathBuf| path.file_stem().is_some_and(|id| ids.contains(&*id.to_string_lossy()));
    Ok(fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(is_ours).collect())
}

#[derive(Default)]
pub(super) struct Walk {
    /// The files with several names that have been counted.
    linked: HashSet<(u64, u64)>,
    is_partial: bool,
}

impl Walk {
    /// It follows no link.
    pub fn sum(&mut self, mut waiting: Vec<PathBuf>) -> u64 {
        let mut bytes = 0;
        while let Some(path) = waiting.pop() {
            match self.visit(&path, &mut waiting) {
                Ok(its) => bytes += its,
                Err(error) => self.is_partial |= error.kind() != io::ErrorKind::NotFound,
            }
        }
        bytes
    }

    fn visit(&mut self, path: &Path, waiting: &mut Vec<PathBuf>) -> io::Result<u64> {
        let found = path.symlink_metadata()?;
        if found.is_dir() {
            for entry in fs::read_dir(path)? {
                waiting.push(entry?.path());
            }
        } else if found.nlink() > 1 && !self.linked.insert((found.dev(), found.ino())) {
            return Ok(0);
        }
        Ok((found.blocks() * 512).max(ENTRY_BYTES))
    }
}
