//! Where a path really leads.
//!
//! The path is walked one name at a time, and each folder is opened from the one before without
//! following a link. So what was checked is what gets changed, even if a link is swapped in meanwhile.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, Metadata};
use rustix::fs::OFlags;
use rustix::io::Errno;
use unicode_normalization::UnicodeNormalization;

use super::{Folder, sync};
use crate::checkpoint::open_below;
use crate::{Error, Kind};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// What to do when the path's last name is a link.
#[derive(Clone, Copy, PartialEq)]
pub enum LastLink {
    Follow,
    Keep,
}

pub struct Place<'a> {
    pub folder: &'a Folder,
    /// The folders that lead from the root to the name, as far as they exist.
    folders: Vec<(OsString, Dir)>,
    /// Those that do not exist yet.
    missing: Vec<OsString>,
    /// Whether the path, or a link on it, names a `.git`.
    pub passed_git: bool,
    pub name: OsString,
    /// What has that name now.
    pub kind: Option<Kind>,
}

impl<'a> Place<'a> {
    pub fn find(folder: &'a Folder, path: &Path, last_link: LastLink) -> Result<Self, Error> {
        let mut place = Self {
            folder,
            folders: Vec::new(),
            missing: Vec::new(),
            passed_git: false,
            name: ".".into(),
            kind: Some(Kind::Folder),
        };
        let mut ahead = Vec::new();
        place.plan(&mut ahead, path);
        let mut links = 0;
        while let Some(name) = ahead.pop() {
            if name == ".." {
                if !place.missing.is_empty() {
                    return Err(Error::NotFound);
                }
                place.folders.pop().ok_or(Error::Outside)?;
                continue;
            }
            let (name, kind) = place.look_up(name)?;
            match kind {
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
                Some(_) => place.descend(name)?,
                None => place.missing.push(name),
            }
        }
        Ok(place)
    }

    /// The innermost folder that exists.
    pub fn parent(&self) -> &Dir {
        self.folders.last().map_or(&self.folder.root, |(_, dir)| dir)
    }

    /// The path from the root, with no link on the way and each name as it is on disk.
    pub fn path(&self) -> PathBuf {
        let names = self.folders.iter().map(|(name, _)| name).chain(&self.missing).chain([&self.name]);
        names.filter(|name| *name != ".").collect()
    }

    /// The root and each existing folder on the way, with its path from the root.
    pub fn way(&self) -> impl Iterator<Item = (PathBuf, &Dir)> {
        let below = self.folders.iter().scan(PathBuf::new(), |path, (name, dir)| {
            path.push(name);
            Some((path.clone(), dir))
        });
        [(PathBuf::new(), &*self.folder.root)].into_iter().chain(below)
    }

    pub fn lacks_parents(&self) -> bool {
        !self.missing.is_empty()
    }

    /// Makes the name a folder, with its parents.
    pub fn make_folder(mut self) -> io::Result<()> {
        self.missing.push(self.name.clone());
        self.make_parents()
    }

    pub fn make_parents(&mut self) -> io::Result<()> {
        for name in std::mem::take(&mut self.missing) {
            let path: PathBuf = self.folders.iter().map(|(name, _)| name).chain([&name]).collect();
            match self.making(&path, || self.parent().create_dir(&name)) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
                _ => sync(self.parent())?,
            }
            self.descend(name)?;
        }
        Ok(())
    }

    /// What has one name in the parent now, without following a link.
    pub fn metadata(&self, name: &OsStr) -> io::Result<Option<Metadata>> {
        match self.parent().symlink_metadata(name) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            found => found.map(Some),
        }
    }

    /// Opens one name in the parent, and fails if it is a link.
    pub fn open(&self, name: &OsStr, flags: OFlags) -> io::Result<File> {
        open_below(self.parent(), name, flags)
    }

    /// Puts the names of `path` on the stack of those still to be walked.
    fn plan(&mut self, ahead: &mut Vec<OsString>, path: &Path) {
        self.passed_git |= path.iter().any(|name| name.eq_ignore_ascii_case(".git"));
        ahead.extend(path.iter().rev().filter(|name| *name != ".").map(OsString::from));
    }

    /// A name as it is on disk, and what has it. `é` is one character as typed, but two in a name that
    /// came from a Mac, and nobody can see which.
    fn look_up(&self, name: OsString) -> io::Result<(OsString, Option<Kind>)> {
        if self.lacks_parents() {
            return Ok((name, None));
        }
        let kind = |metadata: Metadata| Some(metadata.file_type().into());
        if let Some(metadata) = self.metadata(&name)? {
            return Ok((name, kind(metadata)));
        }
        let accented = name.to_str().filter(|name| !name.is_ascii());
        let forms = accented.map(|name| [name.nfc().collect::<String>(), name.nfd().collect()]);
        let twin = forms.into_iter().flatten().map(OsString::from).find_map(|form| {
            let metadata = self.metadata(&form).ok()??;
            Some((form, kind(metadata)))
        });
        Ok(twin.unwrap_or((name, None)))
    }

    fn descend(&mut self, name: OsString) -> io::Result<()> {
        let folder = self.open(&name, OFlags::RDONLY | OFlags::DIRECTORY)?;
        self.folders.push((name, Dir::from_std_file(folder)));
        Ok(())
    }
}
