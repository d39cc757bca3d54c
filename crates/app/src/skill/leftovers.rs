//! Files in a workspace's folder of skills that would count against its quota for nothing. All of it blocks.

use std::{
    fs::{self, DirEntry},
    io,
    path::Path,
    time::Duration,
};

use tempfile::TempDir;
use uuid::Uuid;
use workstead_files::skill::Shelf;

const SCRATCH: &str = ".scratch-";
/// No fetch or upload takes this long.
const ABANDONED_AFTER: Duration = Duration::from_hours(1);

/// A folder that goes away with its value.
pub(crate) fn scratch(all: &Path) -> io::Result<TempDir> {
    fs::create_dir_all(all)?;
    remove_abandoned(all);
    // Its own errors name the path, which is not for everyone to see.
    TempDir::with_prefix_in(SCRATCH, all).map_err(|error| error.kind().into())
}

/// Removes the scratch folders of processes that died. One that resists is tried again the next time.
pub(crate) fn remove_abandoned(all: &Path) {
    let age = |entry: &DirEntry| entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    for entry in entries(all).filter(|entry| name(entry).starts_with(SCRATCH)) {
        if age(&entry).is_some_and(|age| age > ABANDONED_AFTER) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Takes a skill that is being purged off every shelf, whose links would keep its bytes.
pub(crate) fn unshelve(all: &Path, skill: Uuid) -> io::Result<()> {
    let digests = entries(&all.join(skill.to_string())).map(|version| name(&version)).collect();
    entries(all).try_for_each(|entry| Shelf(entry.path()).withdraw(&digests))
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn name(entry: &DirEntry) -> String {
    entry.file_name().to_string_lossy().into()
}
