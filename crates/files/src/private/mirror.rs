//! A parallel walk of two trees that makes one equal the other, and writes only what differs.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use cap_std::fs::Dir;
use parking_lot::Mutex;
use rayon_core::Scope;
use rustix::fs::{AtFlags, FileType, OFlags, fchmod, fstat, fsync, futimens, utimensat};
use rustix::io::Errno;

use super::entry::{self, ENTRY_BYTES, Facts};
use super::git::detach;
use super::marks::{Mark, Marks, Pair};
use super::{Room, Source, open};
use crate::checkpoint::{is_surely_before, now, open_below};
use crate::search::with_pool;

/// Beyond so many, one sync of the whole file system is quicker.
const MAX_SINGLE_SYNCS: usize = 256;

/// Names in order, each with the folder that has it.
pub type Listing = Vec<(OsString, Arc<Dir>)>;

/// Makes `name` in `home` equal the source. Files that vanish meanwhile or cannot be read are left out, as are
/// pipes, sockets and devices. Returns what replaces `marks`, once all of it is on the disk.
pub fn bring_in_line(
    source: &Source<'_>,
    home: &Arc<Dir>,
    name: &OsStr,
    marks: &Marks,
    room: Room<'_>,
) -> io::Result<Marks> {
    let hidden = source.hidden.iter().filter_map(|path| Some(Facts(rustix::fs::stat(path).ok()?).identity()));
    let (syncs, last) = Default::default();
    let (hidden, pairs) = (hidden.collect(), Mutex::new(Ok(Vec::new())));
    let walk = Walk { source, marks, room, hidden, began: now(), syncs, last, pairs };

    let from = Arc::new(open(source.folder)?);
    let (facts, listing) = (Facts(fstat(&from)?), list(&from)?);
    let (to, is_new) = walk.folder_at(home, name, Facts::of(home, name)?)?;
    with_pool(|pool| {
        pool.in_place_scope(|scope| walk.report(walk.fill(scope, listing, &facts, (to, is_new), Zone::Top)));
        while let Some(task) = { walk.last.lock().pop() } {
            pool.in_place_scope(|scope| walk.report(walk.descend(scope, &task)));
        }
    })?;
    let pairs = walk.pairs.into_inner()?;
    if walk.syncs.into_inner() > MAX_SINGLE_SYNCS {
        #[cfg(target_os = "linux")]
        rustix::fs::syncfs(entry::enter(home, name)?)?;
        #[cfg(not(target_os = "linux"))]
        rustix::fs::sync();
    }
    Ok(Marks::new(pairs))
}

pub fn list(dir: &Arc<Dir>) -> io::Result<Listing> {
    Ok(entry::names(dir)?.into_iter().map(|name| (name, Arc::clone(dir))).collect())
}

struct Walk<'a> {
    source: &'a Source<'a>,
    marks: &'a Marks,
    room: Room<'a>,
    hidden: Vec<(u64, u64)>,
    began: Duration,
    syncs: AtomicUsize,
    /// Git's objects come after all that names them, so that a commit made meanwhile is whole or not there.
    last: Mutex<Vec<Task>>,
    pairs: Mutex<io::Result<Vec<Pair>>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Top,
    Plain,
    Git,
    Objects,
}

/// A folder that waits its turn. It holds those above it, and so takes no file descriptor.
struct Task {
    name: OsString,
    from: Arc<Dir>,
    to: Arc<Dir>,
    facts: Facts,
    old: Facts,
    zone: Zone,
}

impl Walk<'_> {
    fn descend<'s>(&'s self, scope: &Scope<'s>, task: &Task) -> io::Result<Vec<Pair>> {
        if self.pairs.lock().is_err() {
            return Ok(Vec::new());
        }
        let Task { name, from, to, facts, old, zone } = task;
        let listing = if self.hidden.contains(&facts.identity()) {
            None
        } else {
            readable(entry::enter(from, name).and_then(|dir| list(&Arc::new(dir))))?
        };
        self.fill(scope, listing.unwrap_or_default(), facts, (entry::force(to, name, old)?, false), *zone)
    }

    /// Gives a folder the names of `listing`, and the mode and time of `facts`.
    fn fill<'s>(
        &'s self,
        scope: &Scope<'s>,
        mut listing: Listing,
        facts: &Facts,
        (to, mut has_changed): (Dir, bool),
        zone: Zone,
    ) -> io::Result<Vec<Pair>> {
        if zone == Zone::Git {
            // A git that is at work in the source would block every git in the copy for good.
            listing.retain(|(name, _)| !name.as_bytes().ends_with(b".lock"));
        }
        let (to, mut pairs) = (Arc::new(to), Vec::with_capacity(listing.len()));
        let (present, before) = (entry::names(&to)?, Facts(fstat(&to)?));
        for name in present.iter().filter(|name| listing.binary_search_by_key(name, |(it, _)| it).is_err()) {
            entry::remove(&to, name)?;
            has_changed = true;
        }
        for (name, from) in listing {
            let old = if present.binary_search(&name).is_ok() { Facts::of(&to, &name)? } else { None };
            has_changed |= match readable(Facts::of(&from, &name))?.flatten() {
                Some(_) if zone == Zone::Top && name == ".git" && self.source.git_folder.is_some() => {
                    let (git, is_new) = self.folder_at(&to, &name, old)?;
                    let listing = detach::listing(self.source.folder)?;
                    pairs.extend(self.fill(scope, listing, facts, (git, is_new), Zone::Git)?);
                    is_new
                }
                Some(facts) if facts.kind().is_dir() => {
                    let (old, is_new) = self.make_folder(&to, &name, old)?;
                    self.plan(scope, Task { name, from, to: Arc::clone(&to), facts, old, zone });
                    is_new
                }
                Some(facts) if facts.kind().is_file() => {
                    let kept = old.and_then(|old| self.unchanged(&from, &to, &name, &facts, &old));
                    pairs.extend(if kept.is_some() { kept } else { self.copy_file(&from, &to, &name)? });
                    kept.is_none()
                }
                Some(facts) if facts.kind() == FileType::Symlink => {
                    self.copy_link(&from, &to, &name, &facts, old)?
                }
                _ => old.map(|_| entry::remove(&to, &name)).transpose()?.is_some(),
            };
        }
        if !before.has_mode(facts.mode()) {
            fchmod(&to, facts.mode())?;
        }
        if has_changed || before.modified() != facts.modified() {
            futimens(&to, &facts.times())?;
        }
        if has_changed {
            self.sync(&to)?;
        }
        Ok(pairs)
    }

    /// The task comes with the zone of the folder above.
    fn plan<'s>(&'s self, scope: &Scope<'s>, mut task: Task) {
        match task.zone {
            Zone::Git if task.name == "objects" => {
                return self.last.lock().push(Task { zone: Zone::Objects, ..task });
            }
            Zone::Top | Zone::Plain => task.zone = if task.name == ".git" { Zone::Git } else { Zone::Plain },
            Zone::Git | Zone::Objects => {}
        }
        scope.spawn(move |scope| self.report(self.descend(scope, &task)));
    }

    /// With whether it is new.
    fn make_folder(&self, to: &Dir, name: &OsStr, old: Option<Facts>) -> io::Result<(Facts, bool)> {
        if let Some(old) = old.filter(|old| old.kind().is_dir()) {
            return Ok((old, false));
        }
        self.clear(to, name, 0)?;
        to.create_dir(name)?;
        Ok((Facts::of(to, name)?.ok_or(Errno::NOENT)?, true))
    }

    fn folder_at(&self, to: &Dir, name: &OsStr, old: Option<Facts>) -> io::Result<(Dir, bool)> {
        let (facts, is_new) = self.make_folder(to, name, old)?;
        Ok((entry::force(to, name, &facts)?, is_new))
    }

    /// The way that nearly every file of a spare takes. One that a run has touched in any way is never kept.
    fn unchanged(&self, from: &Dir, to: &Dir, name: &OsStr, facts: &Facts, old: &Facts) -> Option<Pair> {
        let (mark, copied) = self.marks.find(old.mark())?;
        let looks_alike =
            (old.size(), old.modified()) == (facts.size(), facts.modified()) && old.has_mode(facts.mode());
        let has_same_bytes = || {
            let [ours, theirs] = [to, from].map(|dir| open_below(dir, name, OFlags::RDONLY));
            entry::have_same_bytes(&ours?, &theirs?, facts.size())
        };
        (looks_alike && (copied == Some(facts.mark()) || has_same_bytes().unwrap_or(false)))
            .then(|| (mark, self.vouched(facts)))
    }

    fn vouched(&self, facts: &Facts) -> Option<Mark> {
        is_surely_before(facts.changed(), self.began).then(|| facts.mark())
    }

    fn copy_file(&self, from: &Dir, to: &Dir, name: &OsStr) -> io::Result<Option<Pair>> {
        let opened = |file: File| Ok((Facts(fstat(&file)?), file));
        let found = readable(open_below(from, name, OFlags::RDONLY).and_then(opened))?;
        let Some((facts, file)) = found.filter(|(facts, _)| facts.kind().is_file()) else {
            return entry::remove(to, name).map(|()| None);
        };
        self.clear(to, name, facts.stored_bytes())?;
        let copy = entry::copy(&file, &facts, to, name)?;
        fchmod(&copy, facts.mode())?;
        futimens(&copy, &facts.times())?;
        self.sync(&copy)?;
        Ok(Some((Facts(fstat(&copy)?).mark(), self.vouched(&facts))))
    }

    /// Whether it has changed anything.
    fn copy_link(
        &self,
        from: &Dir,
        to: &Dir,
        name: &OsStr,
        facts: &Facts,
        old: Option<Facts>,
    ) -> io::Result<bool> {
        let target = |dir: &Dir| dir.read_link_contents(name).ok().map(std::path::PathBuf::into_os_string);
        let Some(wanted) = target(from) else { return entry::remove(to, name).map(|()| true) };
        if old.is_some_and(|old| old.modified() == facts.modified()) && target(to).as_ref() == Some(&wanted) {
            return Ok(false);
        }
        self.clear(to, name, 0)?;
        to.symlink_contents(wanted, name)?;
        utimensat(to, name, &facts.times(), AtFlags::SYMLINK_NOFOLLOW)?;
        Ok(true)
    }

    /// Frees a name for something of this size.
    fn clear(&self, to: &Dir, name: &OsStr, bytes: u64) -> io::Result<()> {
        entry::remove(to, name)?;
        (self.room)(bytes.max(ENTRY_BYTES))
    }

    /// A file that a power cut emptied would count as a run's change.
    fn sync(&self, written: impl AsFd) -> io::Result<()> {
        if self.syncs.fetch_add(1, Relaxed) < MAX_SINGLE_SYNCS {
            fsync(written)?;
        }
        Ok(())
    }

    fn report(&self, pairs: io::Result<Vec<Pair>>) {
        match (&mut *self.pairs.lock(), pairs) {
            (Ok(all), Ok(pairs)) => all.extend(pairs),
            (all @ Ok(_), Err(error)) => *all = Err(error),
            (Err(_), _) => {}
        }
    }
}

/// `None` for what has gone, has become something else, or is closed to this account.
fn readable<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    match result {
        Err(error)
            if matches!(error.kind(), NotFound | PermissionDenied | NotADirectory)
                || Errno::from_io_error(&error) == Some(Errno::LOOP) =>
        {
            Ok(None)
        }
        other => other.map(Some),
    }
}
