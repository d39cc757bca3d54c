//! The Library as a folder, for commands. Its files are hard links to the stored bytes, so it takes no room.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::Library;
use crate::Error;

/// One standpoint's folder, among those that a boundary shows.
#[derive(Clone)]
pub struct Shown {
    pub among: PathBuf,
    pub name: String,
}

impl Shown {
    pub fn folder(&self) -> PathBuf {
        self.among.join("views").join(&self.name)
    }

    /// Whether a command has ever been shown it.
    pub fn is_used(&self) -> bool {
        self.folder().exists()
    }

    pub fn remove(&self) -> io::Result<()> {
        absent_is_fine(fs::remove_file(self.mark()))?;
        absent_is_fine(fs::remove_dir_all(self.folder()))
    }

    /// Holds the number of the last version that the folder has. Writers take turns by its lock.
    fn mark(&self) -> PathBuf {
        self.among.join(&self.name)
    }
}

impl Library {
    /// Brings the folder up to date. That asks the database nothing until the Library has had a file.
    pub fn show(&self, shown: &Shown) -> Result<(), Error> {
        let folder = shown.folder();
        fs::create_dir_all(&folder)?;
        if !self.contents.exists() {
            return Ok(());
        }
        let mark = File::options().read(true).write(true).create(true).truncate(false).open(shown.mark())?;
        mark.lock()?;
        let mut number = [0; size_of::<i64>()];
        let held = mark.read_exact_at(&mut number, 0).map_or(0, |()| i64::from_le_bytes(number));
        let news = self.since(held)?;
        let Some(last) = news.last().map(|version| version.number) else { return Ok(()) };

        let view = self.view()?;
        let paths = news.iter().flat_map(|version| [&*version.path, view.known_as(&version.path)]);
        let source = |path| view.file(path)?.content.map(|stored| self.path_of(stored));
        stock(&folder, paths.map(|path| (source(path), path)).collect())?;
        Ok(mark.write_all_at(&last.to_le_bytes(), 0)?)
    }
}

/// Gives each path the content of its source, or none. Removals sort first, as a file may take a folder's name.
fn stock(folder: &Path, files: BTreeSet<(Option<PathBuf>, &str)>) -> io::Result<()> {
    for (source, path) in files {
        let target = folder.join(path);
        let parents = target.ancestors().skip(1).take_while(|parent| *parent != folder);
        match source {
            Some(source) => link(&source, &target, &folder.with_extension("new"))?,
            None if fs::remove_file(&target).is_ok() => {
                drop(parents.map(fs::remove_dir).find(Result::is_err))
            }
            None => {}
        }
    }
    Ok(())
}

/// In one step, so that a command that reads meanwhile finds the old file or the new.
fn link(source: &Path, target: &Path, staged: &Path) -> io::Result<()> {
    absent_is_fine(fs::remove_file(staged))?;
    fs::hard_link(source, staged).or_else(|_| fs::copy(source, staged).map(drop))?;
    target.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::rename(staged, target)?;
    // A rename onto another name of the same file does nothing.
    absent_is_fine(fs::remove_file(staged))
}

fn absent_is_fine(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
