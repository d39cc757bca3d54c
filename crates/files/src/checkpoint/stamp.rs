//! Telling that a file or folder is unchanged without reading it.

use std::time::Duration;

use cap_std::fs::{Dir, Metadata, MetadataExt};
use rustix::fs::{AtFlags, statat};
use serde::{Deserialize, Serialize};

/// A file system's clock moves in ticks, so a file this fresh may change again and keep its times.
const TICK: Duration = Duration::from_millis(25);
/// The same, on one that keeps no fractions of a second.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// What the file system says of a file. While that stays the same, so does the content.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub inode: u64,
    pub size: u64,
    pub modified: (i64, i64),
    /// Unlike `modified`, no program can set it.
    pub changed: Duration,
    /// Not every file system keeps it.
    pub born: Option<Duration>,
}

impl Stamp {
    pub fn of(found: &Metadata) -> Self {
        let (seconds, nanos) = (found.ctime().try_into(), found.ctime_nsec().try_into());
        let changed = Duration::new(seconds.unwrap_or_default(), nanos.unwrap_or_default());
        let born = found.created().ok().map(|born| super::moment(born.into_std()));
        Self {
            inode: found.ino(),
            size: found.len(),
            modified: (found.mtime(), found.mtime_nsec()),
            changed,
            born,
        }
    }

    /// Whether a name still has this stamp. A checkpoint asks this of every file, so it takes the plainest call.
    pub fn is_on(&self, dir: &Dir, name: &str) -> bool {
        let Self { inode, size, modified, changed, .. } = *self;
        statat(dir, name, AtFlags::SYMLINK_NOFOLLOW).is_ok_and(|found| {
            equal(found.st_ino, inode)
                && equal(found.st_size, size)
                && equal(found.st_mtime, modified.0)
                && equal(found.st_mtime_nsec, modified.1)
                && equal(found.st_ctime, changed.as_secs())
                && equal(found.st_ctime_nsec, changed.subsec_nanos())
        })
    }

    /// Whether a change after `moment` could leave it as it is.
    pub fn is_racy_at(&self, moment: Duration) -> bool {
        !is_surely_before(self.changed, moment)
    }

    /// Follows a file through renames and edits. An inode's number alone is soon used again.
    pub fn identity(&self) -> (u64, Option<Duration>) {
        (self.inode, self.born)
    }

    pub fn is_older_than(&self, moment: Duration) -> bool {
        let modified = Duration::from_secs(self.modified.0.try_into().unwrap_or_default());
        let modified = modified + Duration::from_nanos(self.modified.1.try_into().unwrap_or_default());
        is_surely_before(self.born.unwrap_or(modified), moment)
    }
}

pub fn is_surely_before(stamped: Duration, moment: Duration) -> bool {
    stamped + if stamped.subsec_nanos() == 0 { COARSE_TICK } else { TICK } < moment
}

/// Systems differ in how wide these numbers are.
fn equal(one: impl Into<i128>, other: impl Into<i128>) -> bool {
    one.into() == other.into()
}

/// The device of a folder, if its file system is known to restamp a folder whenever a name in it comes or goes.
/// FAT and some network and user-space ones do not.
#[cfg(target_os = "linux")]
pub fn faithful_device(dir: &Dir) -> Option<u64> {
    /// ext4, XFS, Btrfs, ZFS, F2FS and tmpfs.
    const FAITHFUL: [u32; 6] = [0xEF53, 0x5846_5342, 0x9123_683E, 0x2FC1_2FC1, 0xF2F5_2010, 0x0102_1994];
    let kind = rustix::fs::fstatfs(dir).ok()?.f_type;
    dir.dir_metadata()
        .ok()
        .filter(|_| FAITHFUL.iter().any(|known| equal(*known, kind)))
        .map(|found| found.dev())
}

#[cfg(not(target_os = "linux"))]
pub fn faithful_device(_: &Dir) -> Option<u64> {
    None
}
