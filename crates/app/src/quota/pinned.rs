//! Counting the folders that lie on dedicated workers. Only its worker can walk one, and notes the size for the rest.

use std::{collections::HashSet, fs, path::PathBuf};

use workstead_core::id::WorkspaceId;
use workstead_files::Files;

use super::count::{Walk, named};
use crate::{Config, Result, tree};

impl Config {
    /// What those of the projects with these ids hold. It blocks.
    pub(super) fn pinned_bytes(
        &self,
        workspace: WorkspaceId,
        ids: &HashSet<String>,
        walk: &mut Walk,
    ) -> Result<u64> {
        if self.cluster.is_none() {
            return Ok(0);
        }
        let notes = self.workspace_folder(workspace).join("sizes-on-workers");
        let own = self.worker_folder.as_ref().map(|root| named(root, ids)).transpose()?;
        for folder in own.unwrap_or_default() {
            let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            tree::made(&notes)?.write_file(&name, walk.sum(vec![folder]).to_string().as_bytes())?;
        }
        let read = |note: PathBuf| fs::read_to_string(note).ok()?.parse::<u64>().ok();
        Ok(named(&notes, ids).unwrap_or_default().into_iter().filter_map(read).sum())
    }
}
