//! Private copies of a folder: making them, what has changed in them, and their commits.
//!
//! A copy that is discarded is kept as a spare, and the next one is that spare brought in line with the folder.
//! So only the first costs more than a look at each file.

mod changes;
pub(crate) mod entry;
mod git;
mod marks;
mod merge;
mod mirror;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use cap_std::{ambient_authority, fs::Dir};
use serde::{Deserialize, Serialize};

pub use self::git::{Branch, Commits, Repository, Tip};
use self::git::{Heads, detach};
use self::marks::Marks;
use crate::checkpoint::base::{self, Checkpoint};
use crate::{Error, Folder};

/// Enough for the placements of most parallel steps.
const MAX_SPARES: usize = 4;
const SPARE: &str = "spare-";
const FOLDER: &str = "folder";
const BASELINE: &str = "baseline";
const MARKS: &str = "marks";
const MERGE: &str = "merge";
/// It is written last, so a copy that lacks it was never handed out.
const BASE: &str = "base";

/// Asked before so many more bytes are stored. A refusal ends the work.
pub type Room<'a> = &'a (dyn Fn(u64) -> io::Result<()> + Sync);

/// The folder that holds one project's copies, by their ids, and its spares.
#[derive(Debug, Clone)]
pub struct Copies(pub PathBuf);

/// What a copy is made from. All paths are real ones.
pub struct Source<'a> {
    pub folder: &'a Path,
    /// Its git directory, where that is known to lie elsewhere.
    pub git_folder: Option<&'a Path>,
    /// Folders whose content is left out, should they lie inside.
    pub hidden: &'a [PathBuf],
}

#[derive(Debug, Clone)]
pub struct PrivateCopy {
    home: PathBuf,
    original: PathBuf,
}

/// How a copy was when it was made.
#[derive(Serialize, Deserialize)]
struct Base {
    checkpoint: Checkpoint,
    heads: Heads,
}

impl Copies {
    /// `original` is the real path of the folder that it stands for. `None` unless the copy is whole.
    pub fn find(&self, id: &str, original: &Path) -> Option<PrivateCopy> {
        let home = self.0.join(id).canonicalize().ok()?;
        home.join(BASE).exists().then(|| PrivateCopy { home, original: original.into() })
    }

    /// When it returns, the copy survives a power cut. If it fails, nothing is left.
    pub fn make(
        &self,
        id: &str,
        original: &Path,
        source: &Source<'_>,
        room: Room<'_>,
    ) -> io::Result<PrivateCopy> {
        fs::create_dir_all(&self.0)?;
        let copy = PrivateCopy { home: self.0.canonicalize()?.join(id), original: original.into() };
        let attempt = || copy.fill(source, room).or_else(|error| self.remove(id).and(Err(error)));
        if self.spares().any(|spare| fs::rename(spare, &copy.home).is_ok()) {
            // Whatever a run has left in a spare must not stand in the way of the next.
            if attempt().is_ok() {
                return Ok(copy);
            }
        }
        fs::create_dir(&copy.home)?;
        attempt()?;
        self.0.ancestors().skip(1).take(2).try_for_each(sync)?;
        Ok(copy)
    }

    /// Keeps it from being found. Returns where its files are, if it was whole.
    pub fn withdraw(&self, id: &str) -> Option<PathBuf> {
        let home = self.0.join(id).canonicalize().ok()?;
        fs::remove_file(home.join(BASE)).ok().map(|()| home.join(FOLDER))
    }

    /// For one that is withdrawn, once nothing is at work in it. It is safe to repeat.
    pub fn discard(&self, id: &str, may_keep: bool) -> io::Result<()> {
        let home = self.0.join(id);
        let _ = fs::remove_dir_all(home.join(MERGE));
        if may_keep && self.spares().any(|spare| fs::rename(&home, spare).is_ok()) {
            return Ok(());
        }
        self.remove(id)
    }

    /// Those that were last used before `time`.
    pub fn remove_spares(&self, time: SystemTime) -> io::Result<()> {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let is_old = entry.metadata().and_then(|found| found.modified()).is_ok_and(|last| last < time);
            // Once it is renamed, nobody takes it.
            let claimed = format!("{SPARE}{}", uuid::Uuid::now_v7());
            if is_old
                && entry.file_name().to_string_lossy().starts_with(SPARE)
                && fs::rename(entry.path(), self.0.join(&claimed)).is_ok()
            {
                self.remove(&claimed)?;
            }
        }
        Ok(())
    }

    fn spares(&self) -> impl Iterator<Item = PathBuf> {
        (0..MAX_SPARES).map(|number| self.0.join(format!("{SPARE}{number}")))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        match open(&self.0).and_then(|all| entry::remove(&all, name.as_ref())) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }
}

impl PrivateCopy {
    /// Where its files really are.
    pub fn path(&self) -> PathBuf {
        self.home.join(FOLDER)
    }

    /// The folder that it stands for.
    pub fn original(&self) -> &Path {
        &self.original
    }

    pub fn open(&self) -> Result<Folder, Error> {
        Ok(Folder::open(&self.path())?.standing_for(&self.original, self.home.join(BASELINE)))
    }

    /// Those that have been made in it.
    pub fn commits(&self) -> Result<Commits, Error> {
        self.repository().map_or_else(|| Ok(Commits::default()), |own| own.commits_since(&self.base()?.heads))
    }

    pub fn repository(&self) -> Option<Repository> {
        Repository::open(&self.path(), None)
    }

    fn base(&self) -> io::Result<Base> {
        postcard::from_bytes(&fs::read(self.home.join(BASE))?).map_err(io::Error::other)
    }

    fn marks(&self) -> Marks {
        Marks::read(&self.home.join(MARKS))
    }

    fn fill(&self, source: &Source<'_>, room: Room<'_>) -> io::Result<()> {
        let (home, old) = (Arc::new(open(&self.home)?), self.marks());
        // A power cut may have brought back that of the copy which it was.
        let _ = home.remove_file(BASE);
        let marks = mirror::bring_in_line(source, &home, FOLDER.as_ref(), &old, room)?;
        if marks != old {
            marks.write(&self.home.join(MARKS))?;
        }
        let folder = self.open().map_err(io::Error::other)?;
        if source.git_folder.is_some() {
            detach::finish(source.folder, &folder).map_err(io::Error::other)?;
        }
        let checkpoint = base::take(&self.home.join(BASELINE), &folder, room)?;
        let heads = self.repository().map(|own| own.heads()).unwrap_or_default();

        let mut file = File::create(self.home.join(BASE))?;
        file.write_all(&postcard::to_stdvec(&Base { checkpoint, heads }).map_err(io::Error::other)?)?;
        file.sync_all()?;
        self.home.ancestors().take(2).try_for_each(sync)
    }
}

fn open(path: &Path) -> io::Result<Dir> {
    Dir::open_ambient_dir(path, ambient_authority())
}

/// Writes one of git's files, which no [`Folder`] would, in one durable step.
fn put(dir: &Dir, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (parent, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::InvalidInput)?;
    dir.create_dir_all(parent)?;
    let parent = dir.open_dir(Path::new(".").join(parent))?;
    let mut file = cap_tempfile::TempFile::new(&parent)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.replace(name)?;
    parent.open(".")?.sync_all()
}

fn sync(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}
