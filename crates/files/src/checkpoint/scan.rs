//! A parallel walk that finds how a folder differs from what is known of it, and keeps the new content.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use cap_std::fs::{Dir, DirEntry, Metadata, MetadataExt};
use rayon_core::Scope;
use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use super::log::Hash;
use super::state::{Skip, State, open_below, read_entry};
use crate::ignores::{Ignores, Surroundings};
use crate::search::with_pool;
use crate::{Entry, Folder, Kind, RelPath, Stop};

/// Once a checkpoint holds this much, further files and folders are skipped.
const MAX_ENTRIES: u64 = 250_000;
const MAX_BYTES: u64 = 2 << 30;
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
    fn of(found: &Metadata) -> Self {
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

fn is_surely_before(stamped: Duration, moment: Duration) -> bool {
    stamped + if stamped.subsec_nanos() == 0 { COARSE_TICK } else { TICK } < moment
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seen {
    pub state: State,
    pub stamp: Stamp,
    /// It was too fresh for its stamp to vouch for it.
    pub is_racy: bool,
}

impl Seen {
    pub fn kept_bytes(&self) -> u64 {
        self.state.content().map_or(0, |_| self.stamp.size)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Update {
    pub path: String,
    pub before: Seen,
    pub after: Seen,
}

/// What the last walk saw, by path, and whether the walk under way has met it.
pub type Known = HashMap<String, (Seen, AtomicBool)>;

pub type Keep<'a> = &'a (dyn Fn(&[u8]) -> io::Result<Hash> + Sync);

/// What a walk leaves out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Omit {
    /// What the ignore files name.
    ByRules,
    /// The same for new paths. Known ones stay as they were, covered or not, even if the rules have changed.
    AsBefore,
    Nothing,
}

pub fn updates(
    folder: &Folder,
    known: &Known,
    omit: Omit,
    keep: Keep<'_>,
    stop: &Stop,
) -> io::Result<Vec<Update>> {
    let mut updates =
        Walk::new(folder, known, omit, keep, stop).run(Arc::clone(&folder.root), RelPath::default())?;
    let gone = known.iter().filter(|(_, (_, met))| !met.load(Relaxed));
    updates.extend(gone.map(|(path, (before, _))| Update {
        path: path.clone(),
        before: *before,
        after: Seen::default(),
    }));
    Ok(updates)
}

/// All that lies in `dir`, which is at `path`, ignored or not.
pub fn contents(
    folder: &Folder,
    dir: Dir,
    path: RelPath,
    keep: Keep<'_>,
) -> io::Result<Vec<(String, State)>> {
    let found =
        Walk::new(folder, &Known::new(), Omit::Nothing, keep, &Stop::default()).run(Arc::new(dir), path)?;
    Ok(found.into_iter().map(|update| (update.path, update.after.state)).collect())
}

struct Walk<'a> {
    folder: &'a Folder,
    known: &'a Known,
    omit: Omit,
    keep: Keep<'a>,
    stop: &'a Stop,
    surroundings: Surroundings,
    began: Duration,
    entries: AtomicU64,
    bytes: AtomicU64,
    found: Mutex<io::Result<Vec<Update>>>,
}

/// A folder that is being walked.
struct Level {
    dir: Arc<Dir>,
    path: RelPath,
    ignores: Ignores,
    is_ignored: bool,
}

impl<'a> Walk<'a> {
    fn new(folder: &'a Folder, known: &'a Known, omit: Omit, keep: Keep<'a>, stop: &'a Stop) -> Self {
        let mut bytes = 0;
        for (seen, met) in known.values() {
            met.store(false, Relaxed);
            bytes += seen.kept_bytes();
        }
        let began = super::now();
        let surroundings = if omit == Omit::Nothing { None } else { Surroundings::of(folder.real_path()) };
        let surroundings = surroundings.unwrap_or_default();
        let (entries, bytes, found) = ((known.len() as u64).into(), bytes.into(), Mutex::new(Ok(Vec::new())));
        Self { folder, known, omit, keep, stop, surroundings, began, entries, bytes, found }
    }

    fn run(self, dir: Arc<Dir>, path: RelPath) -> io::Result<Vec<Update>> {
        let listing = dir.entries()?.collect::<io::Result<_>>()?;
        let top = Level { dir, path, ignores: Ignores::default(), is_ignored: false };
        with_pool(|pool| pool.in_place_scope(|scope| self.report(self.visit(scope, top, listing))))?;
        self.found.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn visit<'s>(
        &'s self,
        scope: &Scope<'s>,
        mut level: Level,
        listing: Vec<DirEntry>,
    ) -> io::Result<Vec<Update>> {
        let names: Vec<_> = listing.iter().map(DirEntry::file_name).collect();
        if self.omit != Omit::Nothing {
            let hidden = names.iter().filter_map(|name| name.to_str()).filter(|name| name.starts_with('.'));
            let hidden: Vec<_> = hidden.map(|name| Entry { name: name.into(), kind: Kind::File }).collect();
            level.ignores = level.ignores.enter(self.folder, &level.path, &hidden);
        }
        let mut updates = Vec::new();
        for (entry, name) in listing.into_iter().zip(names) {
            self.stop.check()?;
            let found = match entry.metadata() {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                found => found.ok().filter(|_| name.to_str().is_some()),
            };
            let path = level.path.join(&name.to_string_lossy());
            let before = self.known.get(path.as_str()).map_or_else(Seen::default, |(seen, met)| {
                met.store(true, Relaxed);
                *seen
            });
            let Some(found) = found else {
                updates.extend(update(&path, before, skipped(Skip::Unreadable, Stamp::default())));
                continue;
            };
            let kind = found.file_type().into();
            let is_ignored = self.omit != Omit::Nothing
                && (level.is_ignored || self.surroundings.skips(&level.ignores, &path, kind));
            let after = self.look(&level.dir, &name, &found, before, is_ignored)?;
            if after.state.is_folder() {
                let (dir, ignores) = (Arc::clone(&level.dir), level.ignores.clone());
                let above = Level { dir, path, ignores, is_ignored };
                scope.spawn(move |scope| self.report(self.descend(scope, above, before, after)));
            } else {
                updates.extend(update(&path, before, after));
            }
        }
        Ok(updates)
    }

    /// `level` still holds the folder above, so that those which wait their turn take no file descriptor.
    fn descend<'s>(
        &'s self,
        scope: &Scope<'s>,
        level: Level,
        before: Seen,
        after: Seen,
    ) -> io::Result<Vec<Update>> {
        let opened = open_below(&level.dir, level.path.name().as_ref(), OFlags::RDONLY | OFlags::DIRECTORY);
        let listed = opened
            .map(Dir::from_std_file)
            .and_then(|dir| Ok((dir.entries()?.collect::<io::Result<_>>()?, dir)));
        let Ok((listing, dir)) = listed else {
            return Ok(Vec::from_iter(update(&level.path, before, skipped(Skip::Unreadable, after.stamp))));
        };
        let own = update(&level.path, before, after);
        let mut updates = self.visit(scope, Level { dir: Arc::new(dir), ..level }, listing)?;
        updates.extend(own);
        Ok(updates)
    }

    fn look(
        &self,
        dir: &Dir,
        name: &OsStr,
        found: &Metadata,
        before: Seen,
        is_ignored: bool,
    ) -> io::Result<Seen> {
        let stamp = Stamp::of(found);
        if name.eq_ignore_ascii_case(".git") {
            // How far its reflog has grown tells of commits.
            let reflog = dir.symlink_metadata(std::path::Path::new(name).join(super::commits::REFLOG));
            let size = reflog.map_or(0, |reflog| reflog.len());
            return Ok(skipped(
                Skip::Git,
                Stamp { inode: stamp.inode, born: stamp.born, size, ..Stamp::default() },
            ));
        }
        let is_covered = before.state != State::Absent && before.state.skip().is_none();
        let is_omitted = match self.omit {
            Omit::AsBefore if before.state != State::Absent => before.state == State::Skipped(Skip::Ignored),
            _ => is_ignored,
        };
        if is_omitted {
            return Ok(skipped(Skip::Ignored, stamp));
        }
        if before.state.content().is_some() && before.stamp == stamp && !before.is_racy {
            return Ok(before);
        }
        if !is_covered && !self.has_room_for(found, before) {
            return Ok(skipped(Skip::Overflow, stamp));
        }
        let state = read_entry(dir, name, found, self.keep)?;
        Ok(Seen {
            state,
            stamp,
            is_racy: state.content().is_some() && !is_surely_before(stamp.changed, self.began),
        })
    }

    fn has_room_for(&self, found: &Metadata, before: Seen) -> bool {
        let size = if found.is_file() && found.len() <= super::MAX_FILE_BYTES { found.len() } else { 0 };
        let add = |sum: u64| Some(sum + size).filter(|sum| *sum <= MAX_BYTES || size == 0);
        self.entries.fetch_add((before.state == State::Absent).into(), Relaxed) < MAX_ENTRIES
            && self.bytes.fetch_update(Relaxed, Relaxed, add).is_ok()
    }

    fn report(&self, updates: io::Result<Vec<Update>>) {
        match (&mut *self.found.lock().unwrap_or_else(PoisonError::into_inner), updates) {
            (Ok(found), Ok(updates)) => found.extend(updates),
            (found, Err(error)) => *found = Err(error),
            (Err(_), Ok(_)) => {}
        }
    }
}

fn skipped(why: Skip, stamp: Stamp) -> Seen {
    Seen { state: State::Skipped(why), stamp, is_racy: false }
}

fn update(path: &RelPath, before: Seen, after: Seen) -> Option<Update> {
    (before != after).then(|| Update { path: path.as_str().into(), before, after })
}
