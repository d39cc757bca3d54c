//! One pass over the folder, which follows no link.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::git_dir::is_checkout;

/// Tools fill these with clones that can be fetched again.
const NOT_SEARCHED: [&str; 7] =
    ["node_modules", ".venv", "venv", "__pycache__", ".tox", ".mypy_cache", ".cache"];

#[derive(Default)]
pub struct Contents {
    pub files: u64,
    pub checkouts: Vec<PathBuf>,
    /// Directories that could not be listed, and so may hold any work.
    pub closed: Vec<PathBuf>,
}

pub fn contents(folder: &Path) -> Contents {
    let mut contents = Contents::default();
    let mut waiting = vec![(folder.to_owned(), true)];
    while let Some((dir, searched)) = waiting.pop() {
        let listed = contents.list(&dir, searched, &mut waiting);
        if searched && listed.is_err_and(|error| error.kind() != io::ErrorKind::NotFound) {
            contents.closed.push(dir);
        }
    }
    contents
}

impl Contents {
    fn list(&mut self, dir: &Path, searched: bool, waiting: &mut Vec<(PathBuf, bool)>) -> io::Result<()> {
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            self.files += u64::from(kind.is_file() || kind.is_symlink());
            if name == ".git" {
                self.checkouts.extend((searched && is_checkout(dir)).then(|| dir.to_owned()));
            } else if kind.is_dir() {
                let path = entry.path();
                let skipped = NOT_SEARCHED.iter().any(|listed| name == *listed) && !is_checkout(&path);
                waiting.push((path, searched && !skipped));
            }
        }
        Ok(())
    }
}
