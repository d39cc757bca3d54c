//! One file interface, with the folder and the drive behind it.
//!
//! [`Roots`] turns a typed path into a [`Files`] and a checked [`RelPath`] inside it. All else,
//! [`search`] included, is written against those two and never sees a path of the machine.

mod archive;
pub mod backup;
pub mod checkpoint;
mod copy;
pub mod drive;
mod error;
mod folder;
mod ignores;
pub mod library;
pub mod merge;
mod pack;
mod path;
pub mod portable;
pub mod private;
mod remove;
mod roots;
mod search;
pub mod skill;
mod stop;
mod text;
pub mod unpack;
pub mod unsaved;
mod writable;

use std::io::{self, Read};
use std::sync::Arc;
use std::time::SystemTime;

pub use archive::zip;
pub use copy::{Copied, CopyError, MAX_COPIED_ENTRIES, copy};
pub use error::Error;
pub use folder::{Folder, Snapshot};
pub use pack::pack;
pub use path::RelPath;
pub use remove::remove;
pub use roots::{Access, Location, Roots};
pub use search::{Found, Hit, Scan, search, search_content};
pub use stop::Stop;
pub use text::{Text, decoded};
pub use writable::Writable;

/// A tree of files. Every method blocks, and none reaches outside the tree.
pub trait Files: Send + Sync {
    /// Opens a regular file.
    fn read(&self, path: &RelPath) -> Result<Content, Error>;

    /// A folder's entries, in no particular order.
    fn list(&self, path: &RelPath) -> Result<Vec<Entry>, Error>;

    /// All below a folder in bulk, for a tree that a search could not afford to ask file by file. With `reads`,
    /// files come with their content. What wraps a tree must pass this on.
    fn scan(&self, _folder: &RelPath, _reads: bool) -> Result<Option<Scan>, Error> {
        Ok(None)
    }

    /// Replaces a file with what `change` makes of it, or creates it and its parents.
    ///
    /// The step is atomic and durable, and updates of one file take turns, also before it exists. If
    /// `change` fails, nothing is touched. It is called again if another writer comes first.
    fn update(&self, path: &RelPath, change: Change<'_>) -> Result<(), Error>;

    /// Replaces or creates a file with all that `from` gives, in flat memory, atomically and durably.
    /// `executable` makes it so; otherwise a replaced file's permissions stay.
    fn write_stream(&self, path: &RelPath, from: &mut dyn Read, executable: bool) -> Result<Written, Error>;

    /// Creates a folder and its parents, unless it exists.
    fn make_folder(&self, path: &RelPath) -> Result<(), Error>;

    /// The same tree, refusing every change that does not land on or in one of `paths`.
    fn writable_only(&self, paths: &Writable) -> Arc<dyn Files>;

    /// Removes a file, a link (never its target) or a folder, which must be empty unless `recursive`.
    fn delete(&self, path: &RelPath, recursive: bool) -> Result<(), Error>;

    /// Up to `max_bytes` of a file's text, with `\n` for line ends. `None` if there is no such file.
    fn read_text(&self, path: &str, max_bytes: usize) -> Result<Option<Text>, Error> {
        match self.read(&RelPath::new(path)?) {
            Ok(content) => Text::read(content, max_bytes).map(Some),
            Err(Error::NotFound) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// An [`update`](Self::update) that does not depend on what was there.
    fn write_file(&self, path: &str, bytes: &[u8]) -> Result<(), Error> {
        self.update(&RelPath::new(path)?, &mut |_| Ok(bytes.to_vec()))
    }

    /// A [`write_stream`](Self::write_stream) of plain data. If `from` fails, the old file stays.
    fn write_from(&self, path: &RelPath, from: &mut dyn Read) -> Result<(), Error> {
        self.write_stream(path, from, false).map(drop)
    }
}

/// What people can do with a tree besides. Tools are given [`Files`] alone.
pub trait Browse: Files {
    /// What a path leads to, without opening it.
    fn stat(&self, path: &RelPath) -> Result<Stat, Error>;

    /// Moves a file, a link or a folder, and makes the parents. It fails if `to` is taken.
    /// No run's journal records it.
    fn rename(&self, from: &RelPath, to: &RelPath) -> Result<(), Error>;
}

/// Makes a file's new bytes from the present file, if there is one.
pub type Change<'a> = &'a mut dyn FnMut(Option<Content>) -> Result<Vec<u8>, Error>;

/// What a streaming write did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Written {
    pub bytes: u64,
    /// Whether a file was there before.
    pub replaced: bool,
}

/// An open file.
pub struct Content {
    /// In bytes, when it was opened.
    pub size: u64,
    pub executable: bool,
    pub modified: SystemTime,
    pub reader: Box<dyn Read + Send>,
}

impl Content {
    pub fn of_bytes(bytes: Vec<u8>, modified: SystemTime) -> Self {
        Self {
            size: bytes.len() as u64,
            executable: false,
            modified,
            reader: Box::new(io::Cursor::new(bytes)),
        }
    }

    /// Reads the next `limit` bytes, or all that are left if those are fewer.
    pub fn read_up_to(&mut self, limit: usize) -> io::Result<Vec<u8>> {
        let expected = usize::try_from(self.size).map_or(limit, |size| size.min(limit));
        let mut bytes = Vec::with_capacity(expected);
        self.reader.by_ref().take(limit as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// A file or a folder, seen from outside.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stat {
    /// Never a link, as those are followed.
    pub kind: Kind,
    pub size: u64,
    pub modified: SystemTime,
    /// Differs after a change to a file's content or to a folder's names.
    pub revision: u64,
}

/// One name in a folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A pipe, socket or device.
    Special,
}
