//! A parallel walk that finds how a folder differs from what is known of it, and keeps the new content.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use cap_std::fs::{Dir, Metadata, MetadataExt};
use parking_lot::Mutex;
use rayon_core::Scope;
use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use super::copies::fingerprint;
use super::known::{Known, Listing, Seen};
use super::log::Hash;
use super::stamp::{Stamp, faithful_device};
use super::state::{Skip, State, open_below, read_entry};
use crate::ignores::{Ignores, Surroundings};
use crate::search::with_pool;
use crate::{Entry, Folder, Kind, RelPath, Stop};

/// Once a checkpoint holds this much, further files and folders are skipped.
const MAX_ENTRIES: u64 = 250_000;
const MAX_BYTES: u64 = 2 << 30;
/// No undo could name a longer one.
const MAX_PATH_BYTES: usize = 4095;
/// Each folder's path repeats all those above it, so a deep nest would fill the memory and the disk.
const MAX_DEPTH: usize = 256;

#[derive(Debug, Serialize, Deserialize)]
pub struct Update {
    pub path: String,
    pub before: Seen,
    pub after: Seen,
}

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
    Walk::new(folder, known, omit, keep, stop).run(Arc::clone(&folder.root), RelPath::default())
}

/// All that lies in `dir`, which is at `path`, ignored or not.
pub fn contents(
    folder: &Folder,
    dir: Dir,
    path: RelPath,
    keep: Keep<'_>,
) -> io::Result<Vec<(String, State)>> {
    let found = Walk::new(folder, &Known::default(), Omit::Nothing, keep, &Stop::default())
        .run(Arc::new(dir), path)?;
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
    /// On this device, a folder that has its old stamp has its old names.
    faithful: Option<u64>,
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
        let (began, faithful) = (super::now(), faithful_device(&folder.root));
        let surroundings =
            if omit == Omit::Nothing { None } else { Surroundings::of(folder.original_path()) };
        let surroundings = surroundings.unwrap_or_default();
        let (entries, bytes, found) =
            (known.entries.into(), known.kept_bytes.into(), Mutex::new(Ok(Vec::new())));
        Self { folder, known, omit, keep, stop, surroundings, began, faithful, entries, bytes, found }
    }

    fn run(self, dir: Arc<Dir>, path: RelPath) -> io::Result<Vec<Update>> {
        let names = names_in(&dir)?;
        let top = Level { dir, path, ignores: Ignores::default(), is_ignored: false };
        with_pool(|pool| pool.in_place_scope(|scope| self.report(self.visit(scope, top, Some(&names)))))?;
        self.found.into_inner()
    }

    /// Without `names`, the folder has those that are known.
    fn visit<'s>(
        &'s self,
        scope: &Scope<'s>,
        mut level: Level,
        names: Option<&Names>,
    ) -> io::Result<Vec<Update>> {
        let (known, mut updates) = (self.known.listing(&level.path), Vec::new());
        let (absent, mut entries) = (Seen::default(), Vec::with_capacity(known.len()));
        for (name, before) in known {
            match names.map_or(Some(&true), |names| names.get(name)) {
                Some(is_exact) => entries.push((&**name, before, *is_exact)),
                None => self.note(&mut updates, &level.path.join(name), *before, absent),
            }
        }
        let new = names.into_iter().flatten().filter(|(name, _)| !known.contains_key(*name));
        entries.extend(new.map(|(name, is_exact)| (&**name, &absent, *is_exact)));

        if self.omit != Omit::Nothing {
            let hidden = entries.iter().map(|(name, ..)| *name).filter(|name| name.starts_with('.'));
            let hidden: Vec<_> = hidden.map(|name| Entry { name: name.into(), kind: Kind::File }).collect();
            level.ignores = level.ignores.enter(self.folder, &level.path, &hidden);
        }
        for (name, before, is_exact) in entries {
            self.stop.check()?;
            if is_exact && self.is_unchanged(&level, name, before) {
                continue;
            }
            let path = level.path.join(name);
            let is_in_reach = path.as_str().len() <= MAX_PATH_BYTES && path.names().count() <= MAX_DEPTH;
            let after = match (is_exact && is_in_reach).then(|| level.dir.symlink_metadata(name)) {
                Some(Err(error)) if error.kind() == io::ErrorKind::NotFound => absent,
                Some(Err(_)) | None => Seen::skipped(Skip::Unreadable, Stamp::default()),
                Some(Ok(found)) => {
                    let is_ignored = self.is_ignored(&level, &path, found.file_type().into());
                    let (before, after) =
                        (*before, self.look(&level.dir, name.as_ref(), &found, *before, is_ignored)?);
                    if after.state.is_folder() {
                        let is_same = self.faithful == Some(found.dev())
                            && before.state.is_folder()
                            && before.is_vouched_by(after.stamp);
                        let (dir, ignores) = (Arc::clone(&level.dir), level.ignores.clone());
                        let above = Level { dir, path, ignores, is_ignored };
                        scope.spawn(move |scope| {
                            self.report(self.descend(scope, above, [before, after], is_same))
                        });
                        continue;
                    }
                    after
                }
            };
            self.note(&mut updates, &path, *before, after);
        }
        Ok(updates)
    }

    /// `level` still holds the folder above, so that those which wait their turn take no file descriptor.
    fn descend<'s>(
        &'s self,
        scope: &Scope<'s>,
        level: Level,
        [before, after]: [Seen; 2],
        has_same_names: bool,
    ) -> io::Result<Vec<Update>> {
        let must_list = !has_same_names || lacks_a_name(self.known.listing(&level.path));
        let opened = open_below(&level.dir, level.path.name().as_ref(), OFlags::RDONLY | OFlags::DIRECTORY);
        let listed = opened
            .map(Dir::from_std_file)
            .and_then(|dir| Ok((must_list.then(|| names_in(&dir)).transpose()?, dir)));
        let mut updates = Vec::new();
        if let Ok((names, dir)) = listed {
            self.note(&mut updates, &level.path, before, after);
            updates.extend(self.visit(scope, Level { dir: Arc::new(dir), ..level }, names.as_ref())?);
        } else {
            self.note(&mut updates, &level.path, before, Seen::skipped(Skip::Unreadable, after.stamp));
        }
        Ok(updates)
    }

    /// The short way, which nearly every file takes.
    fn is_unchanged(&self, level: &Level, name: &str, before: &Seen) -> bool {
        before.state.content().is_some()
            && !before.is_racy
            && before.stamp.is_on(&level.dir, name)
            && (self.omit != Omit::ByRules || !self.is_ignored(level, &level.path.join(name), Kind::File))
    }

    fn is_ignored(&self, level: &Level, path: &RelPath, kind: Kind) -> bool {
        self.omit != Omit::Nothing
            && (level.is_ignored || self.surroundings.skips(&level.ignores, path, kind))
    }

    /// What was in a folder goes with it.
    fn note(&self, updates: &mut Vec<Update>, path: &RelPath, before: Seen, after: Seen) {
        let update = |path: &RelPath, before, after| Update { path: path.as_str().into(), before, after };
        updates.extend((before != after).then(|| update(path, before, after)));
        if before.state.is_folder() && !after.state.is_folder() {
            let inside = self.known.below(path).into_iter();
            updates.extend(inside.map(|(path, before)| update(&path, before, Seen::default())));
        }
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
            return Ok(Seen::skipped(
                Skip::Git,
                Stamp { inode: stamp.inode, born: stamp.born, size, ..Stamp::default() },
            ));
        }
        let is_covered = before.state != State::Absent && before.state.skip().is_none();
        let is_omitted = match self.omit {
            Omit::AsBefore if before.state != State::Absent => before.state == State::Skipped(Skip::Ignored),
            _ => is_ignored,
        };
        let is_racy = stamp.is_racy_at(self.began);
        if is_omitted {
            let is_same = before.state == State::Skipped(Skip::Ignored) && before.is_vouched_by(stamp);
            let fingerprint = if is_same { before.fingerprint } else { fingerprint(dir, name, found) };
            let is_racy = is_racy && fingerprint.is_some();
            return Ok(Seen { is_racy, fingerprint, ..Seen::skipped(Skip::Ignored, stamp) });
        }
        if !is_covered && !self.has_room_for(found, before) {
            return Ok(Seen::skipped(Skip::Overflow, stamp));
        }
        let state = read_entry(dir, name, found, self.keep)?;
        Ok(Seen { state, stamp, is_racy: is_racy && state.skip().is_none(), fingerprint: None })
    }

    fn has_room_for(&self, found: &Metadata, before: Seen) -> bool {
        let size = if found.is_file() && found.len() <= super::MAX_FILE_BYTES { found.len() } else { 0 };
        let add = |sum: u64| Some(sum + size).filter(|sum| *sum <= MAX_BYTES || size == 0);
        self.entries.fetch_add((before.state == State::Absent).into(), Relaxed) < MAX_ENTRIES
            && self.bytes.fetch_update(Relaxed, Relaxed, add).is_ok()
    }

    fn report(&self, updates: io::Result<Vec<Update>>) {
        match (&mut *self.found.lock(), updates) {
            (Ok(found), Ok(updates)) => found.extend(updates),
            (found, Err(error)) => *found = Err(error),
            (Err(_), Ok(_)) => {}
        }
    }
}

/// A folder's names, and whether each is exact. One that is not UTF-8 is not.
type Names = BTreeMap<Box<str>, bool>;

fn names_in(dir: &Dir) -> io::Result<Names> {
    let mut names = Names::new();
    for entry in dir.entries()? {
        let name = entry?.file_name();
        *names.entry(name.to_string_lossy().into()).or_default() |= name.to_str().is_some();
    }
    Ok(names)
}

/// Whether one of the names may not be exact.
fn lacks_a_name(listing: &Listing) -> bool {
    listing.values().any(|seen| seen.state == State::Skipped(Skip::Unreadable))
}
