use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Error, Files, RelPath, Writable};

/// These name a tree in any chat, so in a chat that lacks the tree they are an error and not a name.
const PREFIXES: [&str; 4] = ["project:", "home:", "library:", "drive:"];

/// The trees that a chat can reach, and the paths by which it names them.
#[derive(Clone)]
pub struct Roots {
    working: Arc<Root>,
    /// Stands for the working folder where that is only read.
    reading: Option<Arc<dyn Files>>,
    named: Vec<Arc<Root>>,
    /// An absolute path, and the typed path that it stands for.
    aliases: Vec<(PathBuf, String)>,
    /// If set, nothing can be changed but these paths of the working folder.
    limit: Option<Writable>,
}

/// What a chat may change in a tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// These alone, wherever a link leads. A folder's path ends in `/`.
    WriteOnly(&'static [&'static str]),
}

struct Root {
    /// Empty for the working folder.
    prefix: String,
    /// Where commands see the tree, if they do.
    absolute: Option<PathBuf>,
    files: Arc<dyn Files>,
    writable: bool,
}

/// What a typed path names.
pub struct Location {
    root: Arc<Root>,
    files: Arc<dyn Files>,
    pub path: RelPath,
}

impl Roots {
    /// Plain paths, and absolute ones inside `absolute`, mean `files`.
    pub fn new(files: Arc<dyn Files>, absolute: &Path) -> Self {
        let working = Root { prefix: String::new(), absolute: Some(absolute.into()), files, writable: true };
        Self {
            working: Arc::new(working),
            reading: None,
            named: Vec::new(),
            aliases: Vec::new(),
            limit: None,
        }
    }

    /// Adds a tree that is reached as `PREFIX/path`. After a prefix that ends in `:`, the `/` is optional.
    #[must_use]
    pub fn with(mut self, prefix: &str, files: Arc<dyn Files>, access: Access) -> Self {
        let files = if let Access::WriteOnly(paths) = access {
            files.writable_only(&Writable::new(paths))
        } else {
            files
        };
        let root = Root { prefix: prefix.into(), absolute: None, files, writable: access != Access::Read };
        self.named.push(Arc::new(root));
        self
    }

    /// Adds a tree that is read as `PREFIX/path`, or by its absolute path.
    #[must_use]
    pub fn with_read_only(mut self, prefix: &str, files: Arc<dyn Files>, absolute: &Path) -> Self {
        let root = Root { prefix: prefix.into(), absolute: Some(absolute.into()), files, writable: false };
        self.named.push(Arc::new(root));
        self
    }

    /// Adds a tree that is reached by its absolute path alone.
    #[must_use]
    pub fn with_absolute(mut self, files: Arc<dyn Files>, absolute: &Path, writable: bool) -> Self {
        let prefix = absolute.to_string_lossy().into();
        self.named.push(Arc::new(Root { prefix, absolute: Some(absolute.into()), files, writable }));
        self
    }

    /// Makes the absolute path `typed`, and all below it, stand for `means`, unless it lies in a tree.
    #[must_use]
    pub fn with_alias(mut self, typed: &str, means: &str) -> Self {
        self.aliases.push((typed.into(), means.into()));
        self
    }

    /// Has what is read in the working folder go through the tree that `wrap` makes of it.
    #[must_use]
    pub fn reading_through(mut self, wrap: impl FnOnce(Arc<dyn Files>) -> Arc<dyn Files>) -> Self {
        self.reading = Some(wrap(Arc::clone(&self.working.files)));
        self
    }

    /// With `Some`, makes every tree read-only, those added later too, but for these paths of the working folder.
    #[must_use]
    pub fn writing_only(self, paths: Option<&[String]>) -> Self {
        Self { limit: paths.map(Writable::new), ..self }
    }

    /// Resolves a path for reading. It looks at no file: links are the business of [`Files`].
    pub fn resolve(&self, typed: &str) -> Result<Location, Error> {
        let found = self.locate(typed)?;
        let reading = self.reading.clone().filter(|_| Arc::ptr_eq(&found.root, &self.working));
        Ok(Location { files: reading.unwrap_or(found.files), ..found })
    }

    fn locate(&self, typed: &str) -> Result<Location, Error> {
        if typed.starts_with('/') { self.resolve_absolute(typed) } else { self.resolve_relative(typed) }
    }

    /// Resolves a path that is about to be changed.
    pub fn resolve_writable(&self, typed: &str) -> Result<Location, Error> {
        let found = self.locate(typed)?;
        match &self.limit {
            Some(limit) if Arc::ptr_eq(&found.root, &self.working) => {
                Ok(Location { files: found.files.writable_only(limit), ..found })
            }
            Some(limit) => Err(Error::Limited(limit.clone())),
            None if found.root.writable => Ok(found),
            None => Err(Error::ReadOnly),
        }
    }

    fn resolve_relative(&self, typed: &str) -> Result<Location, Error> {
        if let Some((root, rest)) =
            self.named.iter().find_map(|root| Some((root, after(&root.prefix, typed)?)))
        {
            Location::new(root, rest)
        } else if let Some(prefix) = known_prefix(typed) {
            Err(Error::NoSuchRoot(prefix))
        } else if is_for_a_shell(typed) {
            Err(Error::Unexpanded)
        } else {
            Location::new(&self.working, typed)
        }
    }

    fn resolve_absolute(&self, typed: &str) -> Result<Location, Error> {
        let clean = Path::new("/").join(RelPath::new(typed.trim_start_matches('/'))?.as_str());
        let below = |folder: &Path| clean.strip_prefix(folder).ok()?.to_str();
        let innermost = (self.named.iter().chain([&self.working]))
            .filter_map(|root| Some((root, below(root.absolute.as_ref()?)?)))
            .min_by_key(|(_, rest)| rest.len());
        if let Some((root, rest)) = innermost {
            return Location::new(root, rest);
        }
        let meant = self.aliases.iter().find_map(|(alias, means)| Some(format!("{means}/{}", below(alias)?)));
        self.resolve_relative(&meant.ok_or(Error::Outside)?)
    }
}

impl Location {
    fn new(root: &Arc<Root>, path: &str) -> Result<Self, Error> {
        Ok(Self { root: Arc::clone(root), files: Arc::clone(&root.files), path: RelPath::new(path)? })
    }

    pub fn files(&self) -> &dyn Files {
        &*self.files
    }

    /// Whether a plain path would name it.
    pub fn is_in_working_folder(&self) -> bool {
        self.root.prefix.is_empty()
    }

    /// What to type for `path` in the same tree.
    pub fn spell(&self, path: &RelPath) -> String {
        spell(&self.root.prefix, path.as_str())
    }

    pub(crate) fn shares_tree_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.root, &other.root)
    }
}

/// What to type for a path in the tree that has this prefix.
pub(crate) fn spell(prefix: &str, path: &str) -> String {
    match prefix {
        "" if path.is_empty() || is_for_a_shell(path) || known_prefix(path).is_some() => format!("./{path}"),
        "" => path.to_owned(),
        prefix => format!("{prefix}/{path}"),
    }
}

/// The rest of a path that starts with `prefix`.
fn after<'a>(prefix: &str, typed: &'a str) -> Option<&'a str> {
    let (first, rest) = typed.split_once('/').unwrap_or((typed, ""));
    let rest = match prefix {
        _ if first == prefix => rest,
        _ if !prefix.ends_with(':') => return None,
        // `Project:/plan.md` is a slip, but `Project: plan.md` is a name.
        _ if first.eq_ignore_ascii_case(prefix) => rest,
        _ => typed.strip_prefix(prefix)?,
    };
    Some(rest.trim_start_matches('/'))
}

fn known_prefix(typed: &str) -> Option<&'static str> {
    PREFIXES.into_iter().find(|prefix| after(prefix, typed).is_some())
}

/// Taken as a name, `~` or `$HOME` would quietly make a folder that nobody meant.
fn is_for_a_shell(typed: &str) -> bool {
    let first = typed.split_once('/').map_or(typed, |(first, _)| first);
    let is_variable =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || b"_{}".contains(&byte));
    first == "~" || first.strip_prefix('$').is_some_and(is_variable)
}
