//! Reads and changes files that an agent can write, from outside its fence. Each access goes through
//! a directory capability, so no link leads it elsewhere.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, FileType, MetadataExt, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt};
use cap_tempfile::TempFile;

use super::policy::HELD_BACK;

/// The largest hook or configuration that is read, and so can be put back.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Seconds and nanoseconds, as file systems stamp them.
pub type Stamp = (i64, i64);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    File {
        bytes: Vec<u8>,
        mode: u32,
    },
    Link(PathBuf),
    Folder,
    /// Too large, unreadable or no plain file: known only by when it last changed.
    Opaque(Stamp),
}

pub struct Files(Vec<(PathBuf, Dir)>);

impl Files {
    pub fn new<'a>(roots: impl IntoIterator<Item = &'a PathBuf>) -> io::Result<Self> {
        let open = |root: &PathBuf| Ok((root.clone(), Dir::open_ambient_dir(root, ambient_authority())?));
        roots.into_iter().map(open).collect::<io::Result<_>>().map(Self)
    }

    /// Adds a root that is open already.
    pub fn with(mut self, root: &Path, dir: Dir) -> Self {
        self.0.push((root.to_owned(), dir));
        self
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.locate(path).is_ok()
    }

    /// Whether a root is no longer at its name.
    pub fn has_moved(&self) -> bool {
        self.0.iter().any(|(root, _)| !root.exists())
    }

    fn locate<'a>(&self, path: &'a Path) -> io::Result<(&Dir, &'a Path)> {
        let found = self.0.iter().find_map(|(root, dir)| Some((dir, path.strip_prefix(root).ok()?)));
        let (dir, rest) = found.ok_or(io::ErrorKind::NotFound)?;
        Ok((dir, if rest.as_os_str().is_empty() { Path::new(".") } else { rest }))
    }

    pub fn changed_at(&self, path: &Path) -> Option<Stamp> {
        let (dir, path) = self.locate(path).ok()?;
        dir.symlink_metadata(path).ok().map(|found| (found.ctime(), found.ctime_nsec()))
    }

    pub fn read(&self, path: &Path) -> Option<Content> {
        let (dir, path) = self.locate(path).ok()?;
        let found = dir.symlink_metadata(path).ok()?;
        let content = if found.is_dir() {
            Ok(Content::Folder)
        } else if found.is_symlink() {
            dir.read_link_contents(path).map(Content::Link)
        } else if found.is_file() && found.len() <= MAX_FILE_BYTES {
            // It may be a FIFO by now.
            let mut bytes = Vec::new();
            dir.open_with(path, OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK))
                .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
                .map(|_| Content::File { bytes, mode: found.mode() & 0o777 })
        } else {
            Err(io::ErrorKind::InvalidData.into())
        };
        match content {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            content => Some(content.unwrap_or(Content::Opaque((found.ctime(), found.ctime_nsec())))),
        }
    }

    pub fn list(&self, folder: &Path) -> io::Result<impl Iterator<Item = (PathBuf, FileType)> + use<>> {
        let (dir, path) = self.locate(folder)?;
        let entries = dir.read_dir(path)?.map_while(Result::ok);
        Ok(entries.filter_map(|entry| Some((entry.file_name().into(), entry.file_type().ok()?))))
    }

    /// Replaces a file in one step.
    pub fn write(&self, path: &Path, content: &Content) -> io::Result<()> {
        let (parent, name) = self.parent(path)?;
        match content {
            Content::File { bytes, mode } => {
                let mut file = TempFile::new(&parent)?;
                file.write_all(bytes)?;
                file.as_file().set_permissions(Permissions::from_mode(*mode))?;
                file.replace(name)
            }
            Content::Link(target) => parent.symlink_contents(target, name),
            Content::Folder | Content::Opaque(_) => Ok(()),
        }
    }

    pub fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let ((parent, from), (_, to)) = (self.parent(from)?, self.parent(to)?);
        parent.rename(from, &parent, to)
    }

    /// A free name beside `path`, which git takes no notice of.
    pub fn held_back_name(&self, path: &Path) -> PathBuf {
        let name = |suffix: String| {
            let mut name = path.as_os_str().to_owned();
            name.push(format!("{HELD_BACK}{suffix}"));
            PathBuf::from(name)
        };
        let (mut free, mut number) = (name(String::new()), 1);
        while self.changed_at(&free).is_some() {
            number += 1;
            free = name(format!("-{number}"));
        }
        free
    }

    /// The folder that holds `path`, made writable again if the agent locked it.
    fn parent<'a>(&self, path: &'a Path) -> io::Result<(Dir, &'a Path)> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(io::ErrorKind::InvalidInput.into());
        };
        let (dir, parent) = self.locate(parent)?;
        let mode = dir.metadata(parent)?.mode();
        if mode & 0o700 != 0o700 {
            dir.set_permissions(parent, Permissions::from_mode(mode | 0o700))?;
        }
        Ok((dir.open_dir(parent)?, name.as_ref()))
    }
}

/// The path in a `.git`, `commondir` or `gitdir` file.
pub fn named_path(bytes: &[u8], prefix: &str) -> Option<PathBuf> {
    Some(str::from_utf8(bytes).ok()?.strip_prefix(prefix)?.trim_end_matches(['\r', '\n']).into())
}

/// A small plain file that may lie anywhere.
pub fn read_file(path: &Path) -> Option<Vec<u8>> {
    let real = path.canonicalize().ok()?;
    match Files::new([&real.parent()?.to_owned()]).ok()?.read(&real)? {
        Content::File { bytes, .. } => Some(bytes),
        _ => None,
    }
}

/// `path` with the links above its last part resolved, so that it can be looked at without following one.
pub fn resolve(path: &Path) -> PathBuf {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| resolve(path));
    match path.parent().zip(path.file_name()) {
        Some((parent, name)) => real(parent).join(name),
        None => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
    }
}
