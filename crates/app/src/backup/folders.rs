//! The folders that make up an install, and what in them is no part of a backup.

use std::{fs, io, path::Path};

use crate::{Config, blobs, version};

pub const SETTINGS: &str = "workstead.toml";
/// Where a restore puts the settings that a backup holds.
pub const OLD_SETTINGS: &str = "workstead.old.toml";
pub(super) const DATA: &str = "data";
/// In each folder, what a restore fills before anything takes its place.
pub(super) const STAGING: &str = ".restoring";

/// In the data folder, these say who is running now.
const PASSING: [&str; 5] = ["processes", "server.json", "server.lock", "workstead.lock", version::FILE];
/// These travel in another form.
const STORES: [&str; 4] = ["workstead.db", "workstead.db-wal", "workstead.db-shm", blobs::FOLDER];

impl Config {
    /// By their names in a backup, which are also those of their settings. The data folder is the first.
    pub(super) fn folders(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let chosen = [("agent_home", &self.agent_home), ("projects_root", &self.projects_root)];
        let chosen = chosen.into_iter().filter_map(|(name, folder)| Some((name, folder.as_deref()?)));
        [(DATA, &*self.data)].into_iter().chain(chosen)
    }

    /// One of the folders may lie in another, and goes in only once.
    pub(super) fn is_skipped(&self, path: &Path) -> bool {
        self.is_in_data(path, &PASSING)
            || self.is_in_data(path, &STORES)
            || self.is_in_data(path, &[OLD_SETTINGS])
            || self.is_staging(path)
            || self.folders().any(|(_, folder)| path == folder)
    }

    /// Whether a folder holds only empty ones, and what a restore itself needs.
    pub(super) fn is_vacant(&self, folder: &Path) -> io::Result<bool> {
        for entry in fs::read_dir(folder)? {
            let (kind, path) = entry.and_then(|entry| Ok((entry.file_type()?, entry.path())))?;
            let is_needed = self.is_staging(&path) || self.is_in_data(&path, &[SETTINGS]);
            if !(is_needed || kind.is_dir() && (path.ends_with("lost+found") || self.is_vacant(&path)?)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_in_data(&self, path: &Path, names: &[&str]) -> bool {
        path.parent() == Some(&self.data) && names.iter().any(|name| path.ends_with(name))
    }

    fn is_staging(&self, path: &Path) -> bool {
        path.ends_with(STAGING) && self.folders().any(|(_, folder)| path.parent() == Some(folder))
    }
}
