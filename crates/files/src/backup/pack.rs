//! Writing a backup while the folders in it change.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata, MetadataExt, OpenOptions, OpenOptionsExt};
use flate2::{Compression, write::GzEncoder};
use rustix::fs::OFlags;
use tar::{Builder, EntryType, Header};

use super::seal::Sealing;

/// Each level keeps a folder open, and a path must fit one system call when it is restored.
const MAX_DEPTH: usize = 128;
const MAX_PATH_BYTES: usize = 3000;
/// A file up to this size is read before its size is written down, so it may change meanwhile.
const SMALL_BYTES: u64 = 16 << 20;

pub struct Packer<W: Write> {
    tar: Builder<GzEncoder<Sealing<W>>>,
    /// Where files with several names were first met. An inode's number alone is soon used again.
    linked: HashMap<(u64, u64, i64, i64), PathBuf>,
    pub files: u64,
    pub omissions: Vec<Omission>,
}

/// Something that a backup lacks, or holds only in part.
pub struct Omission {
    pub path: PathBuf,
    pub why: &'static str,
}

/// One file or folder, by its path on this machine and in the backup.
struct Spot {
    real: PathBuf,
    packed: PathBuf,
}

impl<W: Write> Packer<W> {
    pub fn new(out: W) -> Self {
        let tar = Builder::new(GzEncoder::new(Sealing::new(out), Compression::fast()));
        Self { tar, linked: HashMap::new(), files: 0, omissions: Vec::new() }
    }

    pub fn piece(&mut self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let mut header = header(EntryType::Regular, None);
        header.set_size(bytes.len() as u64);
        self.tar.append_data(&mut header, path, bytes)
    }

    /// All in a folder, below `name`, but for the paths that `skips`. Sockets and pipes hold nothing to keep.
    pub fn folder(&mut self, name: &str, real: &Path, skips: &dyn Fn(&Path) -> bool) -> io::Result<()> {
        self.linked.clear();
        let dir = Dir::open_ambient_dir(real, ambient_authority())?;
        self.all_in(&dir, &Spot { real: real.into(), packed: name.into() }, skips)
    }

    pub fn finish(self) -> io::Result<W> {
        self.tar.into_inner()?.finish()?.finish()
    }

    fn all_in(&mut self, dir: &Dir, at: &Spot, skips: &dyn Fn(&Path) -> bool) -> io::Result<()> {
        let names = dir.entries().and_then(|all| all.map(|entry| Ok(entry?.file_name())).collect());
        let names: Vec<_> = self.readable(at, names)?.unwrap_or_default();
        for name in names {
            let spot = Spot { real: at.real.join(&name), packed: at.packed.join(&name) };
            if spot.packed.iter().count() > MAX_DEPTH || spot.packed.as_os_str().len() > MAX_PATH_BYTES {
                self.omit(&spot, "Its path is too long");
            } else if !skips(&spot.real) {
                self.entry(dir, &name, &spot, skips)?;
            }
        }
        Ok(())
    }

    fn entry(&mut self, dir: &Dir, name: &OsStr, at: &Spot, skips: &dyn Fn(&Path) -> bool) -> io::Result<()> {
        let Some(found) = self.readable(at, dir.symlink_metadata(name))? else { return Ok(()) };
        if found.is_dir() {
            let Some(inside) = self.readable(at, dir.open_dir(name))? else { return Ok(()) };
            self.tar.append_data(&mut header(EntryType::Directory, Some(&found)), &at.packed, io::empty())?;
            self.all_in(&inside, at, skips)
        } else if found.is_symlink() {
            let Some(target) = self.readable(at, dir.read_link_contents(name))? else { return Ok(()) };
            self.tar.append_link(&mut header(EntryType::Symlink, Some(&found)), &at.packed, target)
        } else if found.is_file() {
            self.file(dir, name, at)
        } else {
            Ok(())
        }
    }

    fn file(&mut self, dir: &Dir, name: &OsStr, at: &Spot) -> io::Result<()> {
        // It may have become a pipe since it was looked at.
        let flags = OFlags::NONBLOCK.bits().cast_signed();
        let opened = dir.open_with(name, OpenOptions::new().read(true).custom_flags(flags));
        let Some(file) = self.readable(at, opened)? else { return Ok(()) };
        let found = file.metadata()?;
        if !found.is_file() {
            return Ok(());
        }
        self.files += 1;
        if found.nlink() > 1 {
            let identity = (found.dev(), found.ino(), found.mtime(), found.mtime_nsec());
            if let Some(first) = self.linked.get(&identity) {
                return self.tar.append_link(&mut header(EntryType::Link, Some(&found)), &at.packed, first);
            }
            self.linked.insert(identity, at.packed.clone());
        }
        // A log that keeps growing must not keep the backup from ending.
        let (mut header, mut content) = (header(EntryType::Regular, Some(&found)), file.take(found.len()));
        if found.len() <= SMALL_BYTES {
            let mut bytes = Vec::new();
            content.read_to_end(&mut bytes)?;
            header.set_size(bytes.len() as u64);
            return self.tar.append_data(&mut header, &at.packed, &*bytes);
        }
        header.set_size(found.len());
        self.tar.append_data(
            &mut header,
            &at.packed,
            content.by_ref().chain(io::repeat(0)).take(found.len()),
        )?;
        if content.limit() > 0 {
            self.omit(at, "It shrank while it was read, and zeros stand for its end");
        }
        Ok(())
    }

    /// Passes over what has gone since it was listed, and notes what is closed or has become something else.
    fn readable<T>(&mut self, at: &Spot, result: io::Result<T>) -> io::Result<Option<T>> {
        match result.as_ref().map_err(io::Error::kind) {
            Ok(_) => return result.map(Some),
            Err(ErrorKind::NotFound) => {}
            Err(ErrorKind::PermissionDenied | ErrorKind::NotADirectory | ErrorKind::InvalidInput) => {
                self.omit(at, "It cannot be read");
            }
            Err(kind) => return Err(io::Error::new(kind, format!("{}: {kind}", at.real.display()))),
        }
        Ok(None)
    }

    fn omit(&mut self, at: &Spot, why: &'static str) {
        self.omissions.push(Omission { path: at.real.clone(), why });
    }
}

/// It names no owner.
fn header(kind: EntryType, found: Option<&Metadata>) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(found.map_or(0o600, |found| found.mode() & 0o777));
    header.set_mtime(found.and_then(|found| found.mtime().try_into().ok()).unwrap_or_default());
    header.set_size(0);
    header.set_uid(0);
    header.set_gid(0);
    header
}
