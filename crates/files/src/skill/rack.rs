//! How file tools reach a chat's skills.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use crate::{Change, Content, Entry, Error, Files, Folder, Kind, RelPath, Scan, Writable, Written};

/// Where a skill's files lie.
#[derive(Clone)]
pub enum Subtree {
    /// It is opened only when it is needed, as a chat may have hundreds.
    OnDisk(PathBuf),
    Of(Arc<dyn Files>, RelPath),
}

impl Subtree {
    /// A tree, and the folder in it.
    pub fn open(&self) -> Result<(Arc<dyn Files>, RelPath), Error> {
        Ok(match self {
            Self::OnDisk(path) => (Arc::new(Folder::open(path)?), RelPath::default()),
            Self::Of(tree, folder) => (Arc::clone(tree), folder.clone()),
        })
    }

    pub fn read(&self, path: &RelPath) -> Result<Content, Error> {
        self.open().and_then(|(tree, folder)| tree.read(&folder.join(path.as_str())))
    }

    pub fn list(&self, path: &RelPath) -> Result<Vec<Entry>, Error> {
        self.open().and_then(|(tree, folder)| tree.list(&folder.join(path.as_str())))
    }
}

/// A read-only tree with a folder for each skill, wherever that lies.
#[derive(Clone)]
pub struct Rack(pub BTreeMap<String, Subtree>);

impl Rack {
    fn locate(&self, path: &RelPath) -> Result<(&Subtree, RelPath), Error> {
        let (name, rest) = path.as_str().split_once('/').unwrap_or((path.as_str(), ""));
        let skill = self.0.get(name).ok_or(if path.is_root() { Error::IsFolder } else { Error::NotFound })?;
        Ok((skill, RelPath::default().join(rest)))
    }
}

impl Files for Rack {
    fn read(&self, path: &RelPath) -> Result<Content, Error> {
        self.locate(path).and_then(|(skill, path)| skill.read(&path))
    }

    fn list(&self, path: &RelPath) -> Result<Vec<Entry>, Error> {
        if path.is_root() {
            return Ok(self.0.keys().map(|name| Entry { name: name.clone(), kind: Kind::Folder }).collect());
        }
        self.locate(path).and_then(|(skill, path)| skill.list(&path))
    }

    fn update(&self, _: &RelPath, _: Change<'_>) -> Result<(), Error> {
        Err(Error::ReadOnly)
    }

    fn write_stream(&self, _: &RelPath, _: &mut dyn Read, _: bool) -> Result<Written, Error> {
        Err(Error::ReadOnly)
    }

    fn make_folder(&self, _: &RelPath) -> Result<(), Error> {
        Err(Error::ReadOnly)
    }

    fn writable_only(&self, _: &Writable) -> Arc<dyn Files> {
        Arc::new(self.clone())
    }

    fn delete(&self, _: &RelPath, _: bool) -> Result<(), Error> {
        Err(Error::ReadOnly)
    }
}

/// A working folder in which what is missing may lie in a skill that has been opened.
pub struct Opened<F> {
    pub working: Arc<dyn Files>,
    /// Finds the skill that has a path.
    pub holder: F,
}

impl<F: Fn(&RelPath) -> Result<Subtree, Error> + Send + Sync> Opened<F> {
    fn or_in_skill<T>(
        &self,
        path: &RelPath,
        found: Result<T, Error>,
        look: fn(&Subtree, &RelPath) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match found {
            // A search asks for such as `.gitignore`, and means the working folder's.
            Err(Error::NotFound) if !path.as_str().starts_with('.') => look(&(self.holder)(path)?, path),
            found => found,
        }
    }
}

impl<F: Fn(&RelPath) -> Result<Subtree, Error> + Send + Sync> Files for Opened<F> {
    fn read(&self, path: &RelPath) -> Result<Content, Error> {
        self.or_in_skill(path, self.working.read(path), Subtree::read)
    }

    fn list(&self, path: &RelPath) -> Result<Vec<Entry>, Error> {
        self.or_in_skill(path, self.working.list(path), Subtree::list)
    }

    fn scan(&self, folder: &RelPath, reads: bool) -> Result<Option<Scan>, Error> {
        self.working.scan(folder, reads)
    }

    fn update(&self, path: &RelPath, change: Change<'_>) -> Result<(), Error> {
        self.working.update(path, change)
    }

    fn write_stream(&self, path: &RelPath, from: &mut dyn Read, executable: bool) -> Result<Written, Error> {
        self.working.write_stream(path, from, executable)
    }

    fn make_folder(&self, path: &RelPath) -> Result<(), Error> {
        self.working.make_folder(path)
    }

    fn writable_only(&self, paths: &Writable) -> Arc<dyn Files> {
        self.working.writable_only(paths)
    }

    fn delete(&self, path: &RelPath, recursive: bool) -> Result<(), Error> {
        self.working.delete(path, recursive)
    }
}
