//! Where a file is, on disk or on the drive, and working on it there.

use std::path::PathBuf;

use workstead_core::record::{Owner, Tree};
use workstead_files::{
    Browse, Error as FileError, Folder, RelPath, checkpoint::Checkpoints, drive::Drive, library::Library,
};
use workstead_sandbox::git_controlled;

use crate::{App, Error, Result, blocking, place::Place, private_copy::OnCopy, tree};

/// One file of a tree, which need not exist.
#[derive(Clone)]
pub(crate) struct Spot {
    /// By id, so that it outlasts a rename.
    pub(super) tree: Tree,
    /// `None` for the drive, unless it was reached as a home.
    pub(super) owner: Option<Owner>,
    pub(super) owner_name: String,
    pub(super) root: Root,
    pub path: RelPath,
}

#[derive(Clone)]
pub(super) enum Root {
    Disk(Disk),
    Drive(Drive),
    Library(Library),
}

#[derive(Clone)]
pub(super) struct Disk {
    pub path: PathBuf,
    /// For a folder that commands run in.
    pub checkpoints: Option<(Checkpoints, Owner)>,
    /// Whether what git would run is kept from this person, as it is from agents.
    pub is_guarded: bool,
    pub copy: Option<OnCopy>,
}

impl Disk {
    fn guard(&self, folder: Folder) -> Folder {
        if self.is_guarded { folder.guarding(git_controlled) } else { folder }
    }
}

impl Spot {
    pub(super) fn on_copy(app: &App, place: Place, path: &str) -> Result<Self> {
        let (tree, owner, root) = (Tree::Working(place.key()), place.owner, place.folder()?.into());
        let checkpoints = Some((app.checkpoints.clone(), owner));
        Ok(Self {
            tree,
            owner: Some(owner),
            owner_name: "a private copy".into(),
            root: Root::Disk(Disk { path: root, checkpoints, is_guarded: true, copy: place.copy }),
            path: RelPath::new(path).map_err(|error| Error::of_file(path, error))?,
        })
    }

    /// Runs `work` off the async threads, and names the file in its errors.
    pub async fn work<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Browse, &RelPath) -> Result<T, FileError> + Send + 'static,
    ) -> Result<T> {
        let Self { root, path, .. } = self.clone();
        blocking(move || work(&*root.open()?, &path).map_err(|error| refusal(path.as_str(), error))).await
    }

    /// [`Self::work`] that changes the file.
    pub async fn change<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Browse, &RelPath) -> Result<T, FileError> + Send + 'static,
    ) -> Result<T> {
        let root = self.root.clone();
        self.work(move |files, path| root.by_hand(std::slice::from_ref(path), || work(files, path))).await
    }

    /// [`Self::change`] that only a folder can do.
    pub(super) async fn change_on_disk<T: Send + 'static>(
        &self,
        disk: &Disk,
        work: impl FnOnce(&Folder, &RelPath) -> Result<T, FileError> + Send + 'static,
    ) -> Result<T> {
        let disk = disk.clone();
        self.change(move |_, path| work(&disk.guard(Folder::open(&disk.path)?), path)).await
    }
}

impl Root {
    pub fn open(&self) -> Result<Box<dyn Browse>> {
        Ok(match self {
            Self::Disk(disk) => Box::new(disk.guard(tree::made(&disk.path)?)),
            Self::Drive(drive) => Box::new(drive.clone()),
            Self::Library(library) => Box::new(library.clone()),
        })
    }

    /// A command that is running meanwhile is not credited with the change.
    pub fn by_hand<T>(
        &self,
        paths: &[RelPath],
        change: impl FnOnce() -> Result<T, FileError>,
    ) -> Result<T, FileError> {
        match self {
            Self::Disk(Disk { copy: Some(copy), checkpoints: Some((checkpoints, _)), .. }) => {
                checkpoints.unclaimed(&copy.tree_owner(), &copy.files.open()?, paths, change)
            }
            Self::Disk(Disk { path, checkpoints: Some((checkpoints, owner)), .. }) => {
                checkpoints.unclaimed(&owner.id().to_string(), &Folder::open(path)?, paths, change)
            }
            _ => change(),
        }
    }
}

pub(super) fn refusal(path: &str, error: FileError) -> Error {
    match error {
        FileError::Exists => Error::conflict(
            "name-taken",
            format_args!("There is already a file or folder \"{path}\". One of the two needs another name."),
        ),
        FileError::Proposed => Error::conflict("proposed", format_args!("{path} {error}.")),
        _ => Error::of_file(path, error),
    }
}
