use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Error, Files, RelPath};

/// The trees that a chat can reach, and the paths by which it names them.
#[derive(Clone)]
pub struct Roots {
    working: Arc<Root>,
    named: Vec<Arc<Root>>,
}

struct Root {
    /// Empty for the working folder.
    prefix: String,
    absolute: PathBuf,
    files: Arc<dyn Files>,
    writable: bool,
}

/// What a typed path names.
pub struct Location {
    root: Arc<Root>,
    pub path: RelPath,
}

impl Roots {
    /// Plain paths, and absolute ones inside `absolute`, mean `files`.
    pub fn new(files: Arc<dyn Files>, absolute: &Path) -> Self {
        let working = Root { prefix: String::new(), absolute: absolute.into(), files, writable: true };
        Self { working: Arc::new(working), named: Vec::new() }
    }

    /// Adds a tree that is read as `PREFIX/path`, or by its absolute path.
    #[must_use]
    pub fn with_read_only(mut self, prefix: &str, files: Arc<dyn Files>, absolute: &Path) -> Self {
        let root = Root { prefix: prefix.into(), absolute: absolute.into(), files, writable: false };
        self.named.push(Arc::new(root));
        self
    }

    /// Resolves a path for reading. It looks at no file: links are the business of [`Files`].
    pub fn resolve(&self, typed: &str) -> Result<Location, Error> {
        let (first, rest) = typed.split_once('/').unwrap_or((typed, ""));
        if typed.starts_with('/') {
            self.resolve_absolute(typed)
        } else if let Some(root) = self.named.iter().find(|root| root.prefix == first) {
            Location::new(root, rest.trim_start_matches('/'))
        } else if is_for_a_shell(first) {
            Err(Error::Unexpanded)
        } else {
            Location::new(&self.working, typed)
        }
    }

    /// Resolves a path that is about to be changed.
    pub fn resolve_writable(&self, typed: &str) -> Result<Location, Error> {
        Some(self.resolve(typed)?).filter(|location| location.root.writable).ok_or(Error::ReadOnly)
    }

    fn resolve_absolute(&self, typed: &str) -> Result<Location, Error> {
        let clean = Path::new("/").join(RelPath::new(typed.trim_start_matches('/'))?.as_str());
        let (root, rest) = (self.named.iter().chain([&self.working]))
            .filter_map(|root| Some((root, clean.strip_prefix(&root.absolute).ok()?.to_str()?)))
            .min_by_key(|(_, rest)| rest.len())
            .ok_or(Error::Outside)?;
        Location::new(root, rest)
    }
}

impl Location {
    fn new(root: &Arc<Root>, path: &str) -> Result<Self, Error> {
        Ok(Self { root: Arc::clone(root), path: RelPath::new(path)? })
    }

    pub fn files(&self) -> &dyn Files {
        &*self.root.files
    }

    /// What to type for `path` in the same tree.
    pub fn spell(&self, path: &RelPath) -> String {
        match self.root.prefix.as_str() {
            "" if !path.names().next().is_some_and(is_for_a_shell) => path.as_str().to_owned(),
            "" => format!("./{}", path.as_str()),
            prefix => format!("{prefix}/{}", path.as_str()),
        }
    }
}

/// Taken as a name, `~` or `$HOME` would quietly make a folder that nobody meant.
fn is_for_a_shell(name: &str) -> bool {
    let is_variable =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || b"_{}".contains(&byte));
    name == "~" || name.strip_prefix('$').is_some_and(is_variable)
}
