//! What may not be changed in a folder. Each rule is checked against where a path really leads.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;

use super::Folder;
use super::place::{LastLink, Place};
use crate::{Error, Kind, RelPath};

/// Given a repository and its absolute path, the paths below it that git would run or obey, with links
/// resolved.
pub type Controlled = fn(&Dir, &Path) -> Vec<PathBuf>;

impl Folder {
    /// Finds a path that is about to be changed, if it may be.
    pub(super) fn place_to_change(&self, path: &RelPath, last_link: LastLink) -> Result<Place<'_>, Error> {
        let place = Place::find(self, path.as_path(), last_link)?;
        let real = place.path();
        match &self.writable {
            Some(only) if place.kind == Some(Kind::Folder) => only.check_folder(&real)?,
            Some(only) => only.check(&real)?,
            None => {}
        }
        // A hook or setting planted among git's files would run, unfenced, at a person's next git
        // command. A `.git` file or link can give that role to a folder of any name.
        // The name that is about to be made counts too, or one could be put together piece by piece.
        let is_repository = |((_, dir), next): ((_, &Dir), &OsStr)| {
            let has = |name| next.eq_ignore_ascii_case(name) || dir.exists(name);
            has("HEAD") && (has("commondir") || (has("objects") && has("refs")))
        };
        if place.passed_git || place.way().zip(&real).any(is_repository) {
            return Err(Error::Git);
        }
        let is_touched =
            |controlled: &PathBuf| overlap(controlled, &real) || overlap(controlled, path.as_path());
        if self.controlled_around(&place).iter().any(is_touched) {
            return Err(Error::RunByGit);
        }
        Ok(place)
    }

    pub(super) fn refuse_kept(&self, place: &Place<'_>) -> Result<(), Error> {
        let real = place.path();
        if self.kept.iter().any(|kept| Path::new(kept).starts_with(&real)) {
            Err(Error::Kept)
        } else {
            Ok(())
        }
    }

    /// What the repositories on the way to `place` control, as paths from the root.
    fn controlled_around(&self, place: &Place<'_>) -> Vec<PathBuf> {
        let Some(controlled) = self.controlled else { return Vec::new() };
        let repositories = place.way().filter(|(_, dir)| dir.symlink_metadata(".git").is_ok());
        let paths = repositories.flat_map(|(folder, dir)| {
            let absolute: PathBuf = self.spellings[0].iter().chain(&folder).collect();
            controlled(dir, &absolute).into_iter().map(move |path| folder.join(path))
        });
        paths.collect()
    }
}

/// Whether one path is the other or lies in it, also on a file system that ignores case.
fn overlap(a: &Path, b: &Path) -> bool {
    a.iter().zip(b).all(|(a, b)| a.eq_ignore_ascii_case(b))
}
