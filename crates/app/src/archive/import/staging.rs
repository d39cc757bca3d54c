//! Folders that are filled out of sight, and then take their places. All of it blocks.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use tempfile::TempDir;
use workstead_files::{Folder, portable};

use crate::{Result, trash};

const HIDDEN: &str = ".importing";

/// What has not taken its place goes away with it, or after a crash with the next one.
pub(super) struct Staging {
    /// The projects' root may be on another disk than the data folder.
    among_projects: TempDir,
    in_data: TempDir,
    moves: Vec<(PathBuf, PathBuf)>,
}

impl Staging {
    pub fn new(projects_root: &Path, in_data: &Path) -> Result<Self> {
        Ok(Self { among_projects: scratch(projects_root)?, in_data: scratch(in_data)?, moves: Vec::new() })
    }

    /// An empty folder that will become `place`, under the projects' root.
    pub fn for_project(&mut self, place: PathBuf) -> Result<PathBuf> {
        self.add(self.among_projects.path().join(self.moves.len().to_string()), place)
    }

    /// An empty folder that will become `place`, in the data folder.
    pub fn for_data(&mut self, place: PathBuf) -> Result<PathBuf> {
        self.add(self.in_data.path().join(self.moves.len().to_string()), place)
    }

    pub fn flush(&self) -> Result<()> {
        for scratch in [&self.among_projects, &self.in_data] {
            portable::flush(&Folder::open(scratch.path())?)?;
        }
        Ok(())
    }

    /// All take their places for good, or none does.
    pub fn settle(self) -> Result<()> {
        self.rename_all().inspect_err(|_| {
            // Each is named by an id that nothing else has.
            self.moves.iter().for_each(|(_, place)| drop(fs::remove_dir_all(place)));
        })
    }

    fn rename_all(&self) -> Result<()> {
        let mut above = BTreeSet::new();
        for (staged, place) in &self.moves {
            place.parent().map(fs::create_dir_all).transpose()?;
            fs::rename(staged, place)?;
            // Those may be new too.
            above.extend(place.ancestors().skip(1).take(3));
        }
        Ok(above.into_iter().try_for_each(|folder| File::open(folder)?.sync_all())?)
    }

    fn add(&mut self, staged: PathBuf, place: PathBuf) -> Result<PathBuf> {
        fs::create_dir(&staged)?;
        self.moves.push((staged.clone(), place));
        Ok(staged)
    }
}

/// Imports in a workspace take turns, so one that is there already was left by a crash.
fn scratch(parent: &Path) -> io::Result<TempDir> {
    fs::create_dir_all(parent)?;
    trash::remove(&parent.join(HIDDEN))?;
    // Its own errors name the path, which is not for everyone to see.
    tempfile::Builder::new()
        .prefix(HIDDEN)
        .rand_bytes(0)
        .tempdir_in(parent)
        .map_err(|error| error.kind().into())
}
