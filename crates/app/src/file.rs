//! Files that people read and write: in a project's folder, among its assets, and in a home.

use std::{fs::File, path::PathBuf};

use bytes::Bytes;
use unicode_normalization::UnicodeNormalization;
use uuid::Uuid;
use workstead_core::{
    record::{Caller, FileEntry, Owner, Tree},
    trash::{Remains, Trashed},
};
use workstead_files::{Files, Folder, RelPath};

use crate::{App, Error, ErrorKind, Page, Result, attachment, blocking, feed::Change, new_id, now, tree};

pub const MAX_FILE_BYTES: usize = 100 * 1024 * 1024;

/// One file of a tree, which need not exist.
#[derive(Clone)]
pub(crate) struct Spot {
    /// By id, so that it outlasts a rename.
    tree: Tree,
    owner: Owner,
    owner_name: String,
    root: PathBuf,
    pub path: RelPath,
}

impl Spot {
    /// Runs `work` off the async threads, and names the file in its errors.
    pub async fn work<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Folder, &RelPath) -> Result<T, workstead_files::Error> + Send + 'static,
    ) -> Result<T> {
        let Self { root, path, .. } = self.clone();
        blocking(move || {
            work(&tree::made(&root)?, &path).map_err(|error| Error::of_file(path.as_str(), error))
        })
        .await
    }
}

impl App {
    pub async fn files(&self, caller: &Caller, tree: &Tree) -> Result<Page<FileEntry>> {
        let root = self.spot(caller, tree, "").await?.root;
        blocking(move || {
            let folder = tree::made(&root)?;
            Ok(tree::entries(&folder, tree::paths(&folder, "")?).collect())
        })
        .await
    }

    pub async fn read_file(&self, caller: &Caller, tree: &Tree, path: &str) -> Result<Bytes> {
        let read = |folder: &Folder, path: &RelPath| {
            let mut content = folder.read(path)?;
            if content.size > MAX_FILE_BYTES as u64 {
                return Err(workstead_files::Error::Declined(format!(
                    "is over {} MB, too large to download",
                    MAX_FILE_BYTES >> 20
                )));
            }
            Ok(content.read_up_to(MAX_FILE_BYTES)?.into())
        };
        self.spot(caller, tree, path).await?.work(read).await
    }

    /// What it replaces goes to the trash.
    pub async fn write_file(
        &self,
        caller: &Caller,
        tree: &Tree,
        path: &str,
        bytes: Bytes,
    ) -> Result<FileEntry> {
        let (spot, size) = (self.spot(caller, tree, path).await?, bytes.len());
        let new = bytes.clone();
        let is_same = move |folder: &Folder, path: &RelPath| {
            let old = tree::present(folder.read(path))?.filter(|old| old.size == size as u64);
            Ok(old.map(|mut old| old.read_up_to(size)).transpose()?.is_some_and(|old| old == new))
        };
        if !spot.work(is_same).await? {
            self.keep_in_trash(caller, &spot).await?;
            spot.work(move |folder, path| folder.write_from(path, &mut &*bytes)).await?;
            self.announce_file(caller, &spot);
        }
        Ok(FileEntry { path: spot.path.as_str().into(), size: size as u64, modified_at: now() })
    }

    pub async fn delete_file(&self, caller: &Caller, tree: &Tree, path: &str) -> Result<Trashed> {
        let spot = self.spot(caller, tree, path).await?;
        self.remove_file(caller, &spot)
            .await?
            .ok_or_else(|| Error::not_found(format_args!("file \"{path}\"")))
    }

    /// `None` if there was no such file.
    pub(crate) async fn remove_file(&self, caller: &Caller, spot: &Spot) -> Result<Option<Trashed>> {
        let Some(trashed) = self.keep_in_trash(caller, spot).await? else { return Ok(None) };
        spot.work(|folder, path| folder.delete(path, false)).await?;
        self.announce_file(caller, spot);
        Ok(Some(trashed))
    }

    /// A file that has taken its place goes to the trash in turn.
    pub(crate) async fn restore_file(
        &self,
        caller: &Caller,
        id: Uuid,
        tree: &Tree,
        path: &str,
    ) -> Result<()> {
        let spot = self.spot(caller, tree, path).await.map_err(|error| match error.kind {
            ErrorKind::NotFound => {
                Error::conflict("owner-deleted", "Its project or agent is deleted too. Restore that first.")
            }
            _ => error,
        })?;
        self.keep_in_trash(caller, &spot).await?;
        let kept = self.config.file_trash(caller).join(id.to_string());
        let source = kept.clone();
        spot.work(move |folder, path| folder.write_from(path, &mut File::open(source)?)).await?;
        self.store.write().await?.take_from_trash(caller, id).await?;
        self.announce_file(caller, &spot);
        Ok(tokio::fs::remove_file(kept).await?)
    }

    pub(crate) async fn spot(&self, caller: &Caller, tree: &Tree, path: &str) -> Result<Spot> {
        let (tree, owner, owner_name, root) = match tree {
            Tree::Home(key) => {
                let agent = self.agent(caller, key).await?;
                let home = self.config.home(caller, &agent);
                (Tree::Home(agent.id.to_string()), Owner::Agent(agent.id), agent.name, home)
            }
            Tree::Working(key) | Tree::Kept(key) | Tree::Assets(key) => {
                let project = self.project_record(caller, key).await?;
                let (id, owner) = (project.id.to_string(), Owner::Project(project.id));
                let record = self.config.record(caller, owner.id());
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
        Ok(Spot { tree, owner, owner_name, root, path })
    }

    pub(crate) fn announce_file(&self, caller: &Caller, spot: &Spot) {
        self.live.announce(caller, Change::of(spot.owner));
    }

    /// Puts a copy in the trash, if the file exists.
    pub(crate) async fn keep_in_trash(&self, caller: &Caller, spot: &Spot) -> Result<Option<Trashed>> {
        let Some(content) = spot.work(|folder, path| tree::present(folder.read(path))).await? else {
            return Ok(None);
        };
        let (id, trash): (Uuid, _) = (new_id(), self.config.file_trash(caller));
        let mut reader = content.reader;
        blocking(move || Ok(tree::made(&trash)?.write_from(&RelPath::new(&id.to_string())?, &mut reader)?))
            .await?;
        let name = format!("{} in {}", spot.path.as_str(), spot.owner_name);
        let remains = Remains::File { tree: spot.tree.clone(), path: spot.path.as_str().into() };
        Ok(Some(self.store.write().await?.put_in_trash(caller, id, &name, &remains, now()).await?))
    }
}
