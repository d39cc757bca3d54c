use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::Error;

/// The only paths of a tree that may be changed. One that ends in `/` is a folder, with all that is in it.
#[derive(Debug, Clone)]
pub struct Writable(Arc<[String]>);

impl Writable {
    pub fn new(paths: &[impl AsRef<str>]) -> Self {
        Self(paths.iter().map(|path| path.as_ref().into()).collect())
    }

    /// `path` has no link on its way.
    pub(crate) fn check(&self, path: &Path) -> Result<(), Error> {
        if self.0.iter().any(|listed| Path::new(listed) == path) { Ok(()) } else { self.check_folder(path) }
    }

    /// A file's name gives no right to a folder of that name.
    pub(crate) fn check_folder(&self, path: &Path) -> Result<(), Error> {
        let is_inside = self.0.iter().any(|listed| listed.ends_with('/') && path.starts_with(listed));
        if is_inside { Ok(()) } else { Err(Error::WritableOnly(self.clone())) }
    }
}

impl fmt::Display for Writable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(" and "))
    }
}
