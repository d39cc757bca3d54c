//! Looking at, copying and removing one name in an open folder. No link is ever followed.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::os::unix::fs::FileExt;
use std::time::Duration;

use cap_std::fs::Dir;
use rustix::fs::{
    AtFlags, FileType, Mode, OFlags, SeekFrom, Stat, Timespec, Timestamps, chmodat, seek, statat,
};
use rustix::io::Errno;
use uuid::Uuid;

use super::marks::Mark;
use crate::checkpoint::open_below;

/// What a name is charged at least.
pub const ENTRY_BYTES: u64 = 4096;

/// What the file system says of a name.
#[derive(Clone, Copy)]
pub struct Facts(pub Stat);

impl Facts {
    /// `None` if there is no such name.
    pub fn of(dir: &Dir, name: &OsStr) -> io::Result<Option<Self>> {
        match statat(dir, name, AtFlags::SYMLINK_NOFOLLOW) {
            Err(Errno::NOENT) => Ok(None),
            found => Ok(Some(Self(found?))),
        }
    }

    pub fn kind(&self) -> FileType {
        FileType::from_raw_mode(self.0.st_mode)
    }

    /// Without set-user-id and its like, as the copy may have another owner. That owner can always read it.
    pub fn mode(&self) -> Mode {
        let own = if self.kind().is_dir() { Mode::RUSR | Mode::XUSR } else { Mode::RUSR };
        Mode::from_raw_mode(self.0.st_mode & 0o777) | own
    }

    pub fn has_mode(&self, mode: Mode) -> bool {
        self.0.st_mode & 0o7777 == mode.as_raw_mode()
    }

    pub fn size(&self) -> u64 {
        number(self.0.st_size)
    }

    /// Less than its size if it has holes.
    pub fn stored_bytes(&self) -> u64 {
        self.size().min(number::<u64>(self.0.st_blocks) * 512)
    }

    pub fn modified(&self) -> Timespec {
        Timespec { tv_sec: number(self.0.st_mtime), tv_nsec: number(self.0.st_mtime_nsec) }
    }

    pub fn times(&self) -> Timestamps {
        Timestamps { last_access: self.modified(), last_modification: self.modified() }
    }

    pub fn changed(&self) -> Duration {
        Duration::new(number(self.0.st_ctime), number(self.0.st_ctime_nsec))
    }

    pub fn mark(&self) -> Mark {
        Mark(number(self.0.st_ino), self.changed().as_nanos().try_into().unwrap_or_default())
    }

    pub fn identity(&self) -> (u64, u64) {
        (number(self.0.st_dev), number(self.0.st_ino))
    }
}

/// Systems differ in how wide these numbers are.
fn number<T: Default>(found: impl TryInto<T>) -> T {
    found.try_into().unwrap_or_default()
}

/// In order.
pub fn names(dir: &Dir) -> io::Result<Vec<OsString>> {
    let mut names = dir.entries()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort_unstable();
    Ok(names)
}

pub fn enter(dir: &Dir, name: &OsStr) -> io::Result<Dir> {
    open_below(dir, name, OFlags::RDONLY | OFlags::DIRECTORY).map(Dir::from_std_file)
}

/// Enters a folder of a copy in order to change it, whatever its mode.
pub fn force(dir: &Dir, name: &OsStr, facts: &Facts) -> io::Result<Dir> {
    if !Mode::from_raw_mode(facts.0.st_mode).contains(Mode::RWXU) {
        chmodat(dir, name, Mode::RWXU, AtFlags::empty())?;
    }
    enter(dir, name)
}

/// With all that is in it, at any depth, read-only folders included.
pub fn remove(dir: &Dir, name: &OsStr) -> io::Result<()> {
    remove_by(dir, name, force)
}

/// The same, but it changes no mode. `remove_dir_all` recurses, so a deep nest would overflow the stack.
pub fn remove_unforced(dir: &Dir, name: &OsStr) -> io::Result<()> {
    remove_by(dir, name, |parent, name, _| enter(parent, name))
}

/// What another removes meanwhile is no error.
fn remove_by(dir: &Dir, name: &OsStr, enter: fn(&Dir, &OsStr, &Facts) -> io::Result<Dir>) -> io::Result<()> {
    /// Each takes a file descriptor, so a folder below these is moved to the top, and removed from there.
    const MOST_OPEN: usize = 128;
    let mut open: Vec<(OsString, Dir, Vec<OsString>)> = Vec::new();
    let step = |open: &mut Vec<(OsString, Dir, Vec<OsString>)>, next: Option<OsString>| {
        let emptied = if next.is_none() { open.pop() } else { None };
        let parent = open.last().map_or(dir, |(_, inner, _)| inner);
        let Some(name) = next else { return emptied.map_or(Ok(()), |(name, ..)| parent.remove_dir(name)) };
        let Some(facts) = Facts::of(parent, &name)? else { return Ok(()) };
        if !facts.kind().is_dir() {
            return parent.remove_file(&name);
        }
        let inner = enter(parent, &name, &facts)?;
        if open.len() < MOST_OPEN {
            let inside = names(&inner)?;
            open.push((name, inner, inside));
        } else {
            let lifted = Uuid::now_v7().to_string();
            parent.rename(&name, &open[0].1, &lifted)?;
            open[0].2.push(lifted.into());
        }
        Ok(())
    };
    let mut next = Some(name.to_owned());
    loop {
        match step(&mut open, next) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let Some((.., inside)) = open.last_mut() else { return Ok(()) };
        next = inside.pop();
    }
}

/// Makes a file that shares nothing with `from` that a write could reach. File systems that can clone do.
pub fn copy(mut from: &File, facts: &Facts, dir: &Dir, name: &OsStr) -> io::Result<File> {
    #[cfg(target_os = "macos")]
    if rustix::fs::fclonefileat(from, dir, name, rustix::fs::CloneFlags::NOOWNERCOPY).is_ok() {
        return open_below(dir, name, OFlags::RDONLY);
    }
    let mut to = open_below(dir, name, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL)?;
    if facts.stored_bytes() == facts.size() {
        io::copy(&mut from.take(facts.size()), &mut to)?;
        return Ok(to);
    }
    let mut end = 0;
    while end < facts.size() {
        let start = match seek(from, SeekFrom::Data(end)) {
            Err(Errno::NXIO) => break,
            start => start?,
        };
        end = seek(from, SeekFrom::Hole(start))?;
        from.seek(io::SeekFrom::Start(start))?;
        to.seek(io::SeekFrom::Start(start))?;
        io::copy(&mut from.take(end - start), &mut to)?;
    }
    to.set_len(facts.size())?;
    Ok(to)
}

/// For two files of this size. Neither one's position moves.
pub fn have_same_bytes(one: &File, other: &File, size: u64) -> io::Result<bool> {
    const CHUNK_BYTES: usize = 1 << 17;
    let rest = |at: u64| usize::try_from(size - at).map_or(CHUNK_BYTES, |rest| rest.min(CHUNK_BYTES));
    let (mut ours, mut theirs) = (vec![0; rest(0)], vec![0; rest(0)]);
    for at in (0..size).step_by(CHUNK_BYTES) {
        let (ours, theirs) = (&mut ours[..rest(at)], &mut theirs[..rest(at)]);
        match one.read_exact_at(ours, at).and_then(|()| other.read_exact_at(theirs, at)) {
            Err(error) if error.kind() != ErrorKind::UnexpectedEof => return Err(error),
            Ok(()) if ours == theirs => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}
