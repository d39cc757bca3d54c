//! An archive, written out to a folder.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind, Read, Seek};
use std::path::Path;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};

use super::{Item, Limits, MAX_DEPTH, Refusal, each};
use crate::RelPath;
use crate::folder::MODE_BITS;

#[derive(Debug, Default)]
pub struct Unpacked {
    pub files: u64,
    pub bytes: u64,
    /// The links that were not made, as they lead out of the folder.
    pub links_out: Vec<RelPath>,
}

/// Fills the empty folder `to`, which is the caller's to remove after a refusal. Nothing is synced.
pub fn to_folder(archive: impl Read + Seek, to: &Path, limits: Limits) -> Result<Unpacked, Refusal> {
    let mut filling = Filling::new(to)?;
    each(archive, limits, |path, item| {
        filling.put(path, item)?;
        // A path can bring many folders that have no entry.
        if filling.folders.len() > limits.entries { Err(Refusal::TooLarge(limits)) } else { Ok(()) }
    })?;
    filling.finish()
}

/// An empty folder that nobody else uses, and what has been put into it.
pub struct Filling {
    root: Dir,
    folders: BTreeSet<RelPath>,
    /// They are made last, so that nothing is written through one.
    links: Vec<(RelPath, String)>,
    unpacked: Unpacked,
}

impl Filling {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let root = Dir::open_ambient_dir(folder, ambient_authority())?;
        Ok(Self { root, folders: BTreeSet::new(), links: Vec::new(), unpacked: Unpacked::default() })
    }

    pub fn put(&mut self, path: RelPath, item: Item<'_>) -> Result<(), Refusal> {
        if path.names().count() > MAX_DEPTH {
            return Err(Refusal::Damaged(format!("it holds folders nested over {MAX_DEPTH} deep")));
        }
        let needed = matches!(item, Item::Folder).then(|| path.clone()).into_iter().chain(path.parents());
        let missing: Vec<_> = needed.take_while(|it| !it.is_root() && !self.folders.contains(it)).collect();
        for folder in missing.into_iter().rev() {
            // Where case is ignored, it may be there under another spelling.
            self.root.create_dir_all(folder.as_path()).map_err(|error| unwritten(&folder, error))?;
            self.folders.insert(folder);
        }
        match item {
            Item::Folder => {}
            Item::Link(target) => self.links.push((path, target)),
            Item::File { mode, modified, content, .. } => {
                let mode = if mode & MODE_BITS == 0 { 0o644 } else { mode & MODE_BITS | 0o400 };
                let mut options = OpenOptions::new();
                options.write(true).create(true).truncate(true).mode(mode);
                let file = self.root.open_with(path.as_path(), &options);
                let mut file = file.map_err(|error| unwritten(&path, error))?.into_std();
                self.unpacked.bytes += io::copy(content, &mut file)?;
                self.unpacked.files += 1;
                modified.map(|time| file.set_modified(time)).transpose()?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Unpacked, Refusal> {
        for (path, target) in self.links {
            if stays_inside(&path, &target) {
                let made = self.root.symlink_contents(&target, path.as_path());
                made.map_err(|error| unwritten(&path, error))?;
            } else if self.folders.contains(&path) {
                return Err(Refusal::Escapes(path.as_str().into()));
            } else {
                self.unpacked.links_out.push(path);
            }
        }
        Ok(self.unpacked)
    }
}

/// Whether a link stays in its tree, given that all other links do. After a name, which may be a link,
/// nobody can tell where `..` leads.
pub fn stays_inside(link: &RelPath, target: &str) -> bool {
    let names = || target.split('/').filter(|name| !matches!(*name, "" | "."));
    let ups = names().take_while(|name| *name == "..").count();
    !target.is_empty()
        && !target.starts_with('/')
        && !target.contains('\0')
        && ups < link.names().count()
        && names().skip(ups).all(|name| name != "..")
}

fn unwritten(path: &RelPath, error: io::Error) -> Refusal {
    let path = path.as_str();
    match error.kind() {
        ErrorKind::AlreadyExists | ErrorKind::IsADirectory | ErrorKind::NotADirectory => {
            Refusal::Damaged(format!("it holds {path:?} twice"))
        }
        ErrorKind::InvalidFilename => Refusal::Damaged(format!("the name {path:?} is too long")),
        _ => Refusal::Io(error),
    }
}
