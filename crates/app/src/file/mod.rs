//! Files that people read and write: in a project's folder, among its assets, in its Library, in a home and on the drive.

mod browse;
mod download;
mod history;
mod removal;
mod spot;

use bytes::Bytes;
use unicode_normalization::UnicodeNormalization;
use workstead_core::{
    library::Standpoint,
    record::{Caller, FileEntry, HomeKind, Owner, Tree},
};
use workstead_files::{Browse, RelPath};

pub use self::browse::{FileMove, FilePaths, FileStat, FolderListing, FolderLocation, NewEntry};
pub(crate) use self::download::{Download, download};
pub use self::history::FileVersion;
pub(crate) use self::spot::Spot;
use self::spot::{Disk, Root, refusal};
use crate::{App, Error, Page, Result, attachment, blocking, drive, feed::Change, library, now, tree};

/// For an upload. A download has no limit.
pub const MAX_FILE_BYTES: usize = 100 * 1024 * 1024;

impl App {
    pub async fn files(&self, caller: &Caller, tree: &Tree) -> Result<Page<FileEntry>> {
        let root = self.spot(caller, tree, "").await?.root;
        blocking(move || {
            let folder = root.open()?;
            Ok(tree::entries(&*folder, tree::paths(&*folder, "")?).collect())
        })
        .await
    }

    /// What it replaces goes to the trash, or on the drive and in a Library to its history.
    pub async fn write_file(
        &self,
        caller: &Caller,
        tree: &Tree,
        path: &str,
        bytes: Bytes,
    ) -> Result<FileEntry> {
        let (spot, size) = (self.spot(caller, tree, path).await?, bytes.len());
        let new = bytes.clone();
        let is_same = move |files: &dyn Browse, path: &RelPath| {
            let old = tree::present(files.read(path))?.filter(|old| old.size == size as u64);
            Ok(old.map(|mut old| old.read_up_to(size)).transpose()?.is_some_and(|old| old == new))
        };
        if !spot.work(is_same).await? {
            let _room = self.reserve(caller, size).await?;
            self.keep_in_trash(caller, &spot).await?;
            spot.change(move |files, path| files.write_from(path, &mut &*bytes)).await?;
            self.announce_file(caller, &spot);
        }
        Ok(FileEntry { path: spot.path.as_str().into(), size: size as u64, modified_at: now() })
    }

    /// In the working folder of a project, in a home, in a Library, or by the organization's id on the drive.
    pub(crate) async fn spot_in(&self, caller: &Caller, folder: &str, path: &str) -> Result<Spot> {
        let tree = if folder == caller.org.to_string() {
            Tree::Drive
        } else if let Some(library) = library::tree_named(folder) {
            library
        } else if self.agents(caller).await?.items.iter().any(|agent| agent.id.to_string() == folder) {
            Tree::Home(folder.into())
        } else {
            Tree::Working(folder.into())
        };
        self.spot(caller, &tree, path).await
    }

    pub(crate) async fn spot(&self, caller: &Caller, tree: &Tree, path: &str) -> Result<Spot> {
        let on_drive = |owner| {
            let root = Root::Drive(self.open_drive(caller, None));
            Ok(Spot {
                tree: Tree::Drive,
                owner,
                owner_name: "Drive".into(),
                root,
                path: drive::parsed(path)?,
            })
        };
        let mut is_guarded = false;
        let (tree, owner, owner_name, root) = match tree {
            Tree::Drive => return on_drive(None),
            Tree::Library(key, task) => {
                let project = self.project_record(caller, key).await?;
                if let Some(task) = task {
                    let found = self.store.read().await?.task_record(*task).await?;
                    found
                        .filter(|task| task.project == project.id)
                        .ok_or_else(|| Error::not_found("such task"))?;
                }
                return Ok(Spot {
                    tree: Tree::Library(project.id.to_string(), *task),
                    owner: Some(Owner::Project(project.id)),
                    owner_name: format!("{} Library", project.name),
                    root: Root::Library(self.library(
                        caller,
                        project.id,
                        Standpoint { task: *task, seat: None },
                    )),
                    path: drive::parsed(path)?,
                });
            }
            Tree::Home(key) => {
                let agent = self.agent(caller, key).await?;
                let home = match agent.home {
                    HomeKind::Folder => self.config.home(caller, &agent),
                    HomeKind::Drive => return on_drive(Some(Owner::Agent(agent.id))),
                    HomeKind::None => return Err(crate::agent::no_home(&agent)),
                };
                (Tree::Home(agent.id.to_string()), Owner::Agent(agent.id), agent.name, home)
            }
            Tree::Working(key) | Tree::Kept(key) | Tree::Assets(key) => {
                let project = match self.project_record(caller, key).await {
                    Err(error) if matches!(tree, Tree::Working(_)) => {
                        return Spot::on_copy(self, self.copy_instead(caller, key, error).await?, path);
                    }
                    found => found?,
                };
                let (id, owner) = (project.id.to_string(), Owner::Project(project.id));
                let record = self.config.record(caller, owner.id());
                // The install's owner runs git in a linked folder with no fence.
                is_guarded = project.is_linked() && matches!(tree, Tree::Working(_)) && !caller.owns_install;
                let (tree, root) = match tree {
                    Tree::Working(_) => (Tree::Working(id), self.config.present_folder(caller, &project)?),
                    Tree::Assets(_) => (Tree::Assets(id), record.assets()),
                    _ => (Tree::Kept(id), record.kept()),
                };
                (tree, owner, project.name, root)
            }
        };
        // A Mac spells accents apart, and a model types them joined.
        let joined: String = if matches!(tree, Tree::Assets(_)) { path.nfc().collect() } else { path.into() };
        let path = RelPath::new(&joined).map_err(|error| Error::of_file(path, error))?;
        if matches!(tree, Tree::Assets(_)) && path.as_str().split('/').any(|name| name == attachment::FOLDER)
        {
            return Err(Error::invalid(
                "bad-file",
                format!("The name {} is reserved for chats' attachments.", attachment::FOLDER),
            ));
        }
        let checkpoints =
            matches!(tree, Tree::Working(_) | Tree::Home(_)).then(|| (self.checkpoints.clone(), owner));
        Ok(Spot {
            tree,
            owner: Some(owner),
            owner_name,
            root: Root::Disk(Disk { path: root, checkpoints, is_guarded, copy: None }),
            path,
        })
    }

    pub(crate) fn announce_file(&self, caller: &Caller, spot: &Spot) {
        if let Some(owner) = spot.owner {
            self.live.announce(caller, Change::of(owner));
        }
    }
}
