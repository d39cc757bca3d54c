//! Reading a zip, or a tar that may be gzipped, that anyone could have made.
//!
//! Nothing that an archive says of its sizes is believed: what comes out of it is counted.

mod folder;

use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, BufReader, Read, Seek};
use std::time::{Duration, SystemTime};

use flate2::read::MultiGzDecoder;
use tar::EntryType;
use zip::ZipArchive;

pub use self::folder::{Filling, Unpacked, stays_inside, to_folder};
use crate::RelPath;

pub(crate) const MAX_DEPTH: usize = 200;
const MAX_PATH_BYTES: usize = 4096;
/// A tar's long names and other headers are read into memory whole.
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// What the headers of one entry take on average, at most.
const USUAL_HEADER_BYTES: u64 = 4096;

/// The most that an archive may expand to.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub bytes: u64,
    /// Files, folders and links.
    pub entries: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("That is neither a zip nor a tar.gz")]
    NoArchive,
    #[error("The archive cannot be read ({0}). Pack it again, as a zip or a tar.gz")]
    Damaged(String),
    #[error("{0:?} leads out of the archive, so nothing was added")]
    Escapes(String),
    #[error("The archive expands to over {} MB or {} files, so nothing was added", .0.bytes >> 20, .0.entries)]
    TooLarge(Limits),
    /// The fault is not the archive's.
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub enum Item<'a> {
    Folder,
    File {
        /// 0 if the archive has none.
        mode: u32,
        modified: Option<SystemTime>,
        /// As it is claimed.
        size: u64,
        content: &'a mut dyn Read,
    },
    /// Where it leads, unchecked.
    Link(String),
}

/// Gives `visit` each entry in turn, in flat memory. Pipes and devices are passed over.
pub fn each(
    mut archive: impl Read + Seek,
    limits: Limits,
    visit: impl FnMut(RelPath, Item<'_>) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let mut head = Vec::new();
    archive.by_ref().take(262).read_to_end(&mut head)?;
    archive.rewind()?;
    let mut reading = Reading { limits, bytes: 0, entries: 0, visit };
    if head.starts_with(b"PK") {
        reading.zip(BufReader::new(archive))
    } else if head.starts_with(&[0x1f, 0x8b]) {
        reading.tar(MultiGzDecoder::new(archive))
    } else if head.get(257..) == Some(b"ustar") && head[..257].contains(&0) {
        reading.tar(BufReader::new(archive))
    } else {
        Err(Refusal::NoArchive)
    }
}

enum Kind {
    Folder,
    File {
        mode: u32,
        modified: Option<SystemTime>,
        size: u64,
    },
    /// Its content is where it leads.
    Link,
    Other,
}

struct Reading<V> {
    limits: Limits,
    bytes: u64,
    entries: usize,
    visit: V,
}

impl<V: FnMut(RelPath, Item<'_>) -> Result<(), Refusal>> Reading<V> {
    fn zip(&mut self, archive: impl Read + Seek) -> Result<(), Refusal> {
        let mut zip = ZipArchive::new(archive).map_err(damaged)?;
        for at in 0..zip.len() {
            let entry = zip.by_index(at).map_err(damaged)?;
            let name = entry.name().map_err(damaged)?.replace('\\', "/");
            let kind = match entry.unix_mode().unwrap_or_default() {
                _ if name.ends_with('/') => Kind::Folder,
                _ if entry.is_symlink() => Kind::Link,
                mode => Kind::File { mode, modified: None, size: entry.size() },
            };
            self.entry(&name, &kind, entry)?;
        }
        Ok(())
    }

    fn tar(&mut self, archive: impl Read) -> Result<(), Refusal> {
        let ration = Cell::new(MAX_HEADER_BYTES);
        let mut for_headers = MAX_HEADER_BYTES + USUAL_HEADER_BYTES * self.limits.entries as u64;
        let mut tar = tar::Archive::new(Rationed { inner: archive, left: &ration });
        for entry in tar.entries().map_err(damaged)? {
            let spent = MAX_HEADER_BYTES - ration.replace(u64::MAX);
            for_headers = for_headers.checked_sub(spent).ok_or(Refusal::TooLarge(self.limits))?;
            let mut entry = entry.map_err(damaged)?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let mut target = entry.link_name_bytes().unwrap_or_default().into_owned();
            let header = entry.header();
            let kind = match header.entry_type() {
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    let since = header.mtime().ok().map(Duration::from_secs);
                    let modified = since.and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since));
                    Kind::File { mode: header.mode().unwrap_or_default(), modified, size: entry.size() }
                }
                EntryType::Directory => Kind::Folder,
                EntryType::Symlink => Kind::Link,
                // It names its target from the top of the archive.
                EntryType::Link => {
                    let up = "../".repeat(name.trim_start_matches("./").matches('/').count());
                    target.splice(..0, up.into_bytes());
                    Kind::Link
                }
                _ => Kind::Other,
            };
            let target = if matches!(kind, Kind::Link) { &*target } else { &[] };
            self.entry(&name, &kind, target.chain(&mut entry))?;
            ration.set(MAX_HEADER_BYTES);
        }
        // A gzip's checksum comes last.
        io::copy(&mut tar.into_inner(), &mut io::sink()).map(drop).map_err(damaged)
    }

    fn entry(&mut self, name: &str, kind: &Kind, content: impl Read) -> Result<(), Refusal> {
        if name.len() > MAX_PATH_BYTES {
            return Err(damaged("a path in it is too long"));
        }
        let path = RelPath::new(name).map_err(|_| Refusal::Escapes(name.into()))?;
        let room = self.limits.bytes - self.bytes;
        let mut content = Watched { inner: content.take(room.saturating_add(1)), failure: None };
        self.entries += 1;
        let visited = match *kind {
            _ if self.entries > self.limits.entries => Err(Refusal::TooLarge(self.limits)),
            _ if path.is_root() => Ok(()),
            Kind::Other => Ok(()),
            Kind::Folder => (self.visit)(path, Item::Folder),
            Kind::File { mode, modified, size } => {
                (self.visit)(path, Item::File { mode, modified, size, content: &mut content })
            }
            Kind::Link => {
                let mut target = Vec::new();
                let read = content.by_ref().take(MAX_PATH_BYTES as u64).read_to_end(&mut target);
                let item = Item::Link(String::from_utf8_lossy(&target).into());
                read.map_err(damaged).and_then(|_| (self.visit)(path, item))
            }
        };
        // What is passed over counts too.
        let drained = visited.and_then(|()| Ok(io::copy(&mut content, &mut io::sink())?));
        if let Some(failure) = content.failure {
            return Err(Refusal::Damaged(failure));
        }
        drained?;
        let unused = content.inner.limit().checked_sub(1).ok_or(Refusal::TooLarge(self.limits))?;
        self.bytes += room - unused;
        Ok(())
    }
}

/// Fails once `left` is spent.
struct Rationed<'a, R> {
    inner: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left.get() == 0 {
            return Err(io::Error::other("too much lies between its files"));
        }
        let read = self.inner.by_ref().take(self.left.get()).read(buffer)?;
        self.left.set(self.left.get() - read as u64);
        Ok(read)
    }
}

/// Tells the archive's failures from those of whoever reads it.
struct Watched<R> {
    inner: R,
    failure: Option<String>,
}

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect_err(|error| self.failure = Some(error.to_string()))
    }
}

fn damaged(error: impl Display) -> Refusal {
    Refusal::Damaged(error.to_string())
}
