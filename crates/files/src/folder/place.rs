//! Where a path really leads.
//!
//! The path is walked one name at a time, and each folder is opened from the one before without
//! following a link. So what was checked is what gets changed, even if a link is swapped in meanwhile.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use cap_std::fs::Dir;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::{Folder, HARMLESS, sync};
use crate::{Error, Kind, RelPath};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// What to do when the path's last name is a link.
#[derive(Clone, Copy, PartialEq)]
pub enum LastLink {
    Follow,
    Keep,
}

pub struct Place<'a> {
    root: &'a Dir,
    /// The folders that lead from the root to the name, as far as they exist.
    folders: Vec<Dir>,
    /// Those that do not exist yet.
    missing: Vec<OsString>,
    passed_git: bool,
    pub name: OsString,
    /// What has that name now.
    pub kind: Option<Kind>,
}

impl<'a> Place<'a> {
    pub fn find(folder: &'a Folder, path: &RelPath, last_link: LastLink) -> Result<Self, Error> {
        let mut place = Self {
            root: &folder.root,
            folders: Vec::new(),
            missing: Vec::new(),
            passed_git: false,
            name: ".".into(),
            kind: Some(Kind::Folder),
        };
        let mut ahead = Vec::new();
        place.plan(&mut ahead, path.as_path());
        let mut links = 0;
        while let Some(name) = ahead.pop() {
            if name == ".." {
                if !place.missing.is_empty() {
                    return Err(Error::NotFound);
                }
                place.folders.pop().ok_or(Error::Outside)?;
                continue;
            }
            match place.kind_of(&name)? {
                Some(Kind::Link) if !ahead.is_empty() || last_link == LastLink::Follow => {
                    links += 1;
                    if links > MAX_LINKS {
                        return Err(Error::Io(Errno::LOOP.into()));
                    }
                    let target = place.parent().read_link_contents(&name)?;
                    let mut target = target.as_path();
                    if target.is_absolute() {
                        let inside = folder.spellings.iter().find_map(|root| target.strip_prefix(root).ok());
                        target = inside.ok_or(Error::Outside)?;
                        place.folders.clear();
                    }
                    place.plan(&mut ahead, target);
                }
                kind if ahead.is_empty() => (place.name, place.kind) = (name, kind),
                Some(_) => place.descend(&name)?,
                None => place.missing.push(name),
            }
        }
        Ok(place)
    }

    /// The innermost folder that exists.
    pub fn parent(&self) -> &Dir {
        self.folders.last().unwrap_or(self.root)
    }

    pub fn make_parents(&mut self) -> io::Result<()> {
        for name in std::mem::take(&mut self.missing) {
            match self.parent().create_dir(&name) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
                _ => sync(self.parent())?,
            }
            self.descend(&name)?;
        }
        Ok(())
    }

    /// A hook or setting planted among git's files would run, unfenced, at a person's next git command.
    pub fn refuse_git(&self) -> Result<(), Error> {
        // A `.git` file or link can give that role to a folder of any name.
        let is_repository = |dir: &Dir| ["HEAD", "objects", "refs"].iter().all(|name| dir.exists(name));
        if self.passed_git || self.folders.iter().chain([self.root]).any(is_repository) {
            return Err(Error::Git);
        }
        Ok(())
    }

    /// Opens one name in the parent, and fails if it is a link.
    pub fn open(&self, name: &OsStr, flags: OFlags) -> io::Result<File> {
        let flags = flags | HARMLESS | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(self.parent(), name, flags, Mode::empty())?.into())
    }

    /// Puts the names of `path` on the stack of those still to be walked.
    fn plan(&mut self, ahead: &mut Vec<OsString>, path: &Path) {
        self.passed_git |= path.iter().any(|name| name.eq_ignore_ascii_case(".git"));
        ahead.extend(path.iter().rev().filter(|name| *name != ".").map(OsString::from));
    }

    fn kind_of(&self, name: &OsStr) -> io::Result<Option<Kind>> {
        if !self.missing.is_empty() {
            return Ok(None);
        }
        match self.parent().symlink_metadata(name) {
            Ok(metadata) => Ok(Some(metadata.file_type().into())),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn descend(&mut self, name: &OsStr) -> io::Result<()> {
        let folder = self.open(name, OFlags::RDONLY | OFlags::DIRECTORY)?;
        self.folders.push(Dir::from_std_file(folder));
        Ok(())
    }
}
