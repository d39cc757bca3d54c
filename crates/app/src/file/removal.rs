//! Files and folders on their way to the trash and back.

use std::fs::File;

use uuid::Uuid;
use workstead_core::{
    record::{Caller, Tree},
    trash::{Remains, Trashed},
};
use workstead_files::{Files, Folder, Kind, RelPath};

use super::{Disk, Root, Spot};
use crate::{App, Error, ErrorKind, Result, blocking, new_id, now, tree};

impl App {
    /// Moves a file, a whole folder or a link (never its target) to the trash.
    pub async fn delete_file(&self, caller: &Caller, tree: &Tree, path: &str) -> Result<Trashed> {
        let spot = self.spot(caller, tree, path).await?;
        self.remove_file(caller, &spot)
            .await?
            .ok_or_else(|| Error::not_found(format_args!("file \"{path}\"")))
    }

    /// `None` if there was no such file.
    pub(crate) async fn remove_file(&self, caller: &Caller, spot: &Spot) -> Result<Option<Trashed>> {
        let (id, slash) = (new_id(), if spot.is_folder().await { "/" } else { "" });
        let name = format!("{}{slash} in {}", spot.path.as_str(), spot.owner_name);
        let remains = Remains::Removed { tree: spot.tree.clone(), path: spot.path.as_str().into() };
        let Root::Disk(disk) = &spot.root else {
            // The tree's history holds what went, and the record only points to it.
            let removed = spot.change(|files, path| tree::present(files.delete(path, true))).await?;
            if removed.is_none() {
                return Ok(None);
            }
            self.announce_file(caller, spot);
            return Ok(Some(
                self.store.write().await?.put_in_trash(caller, id, &name, &remains, now()).await?,
            ));
        };
        let folder = disk.path.clone();
        if !spot.work(move |_, path| Folder::open(&folder)?.has(path)).await? {
            return Ok(None);
        }
        let (trash, kept) = self.in_trash(caller, id).await?;
        // The record comes first, so that no crash leaves files in the trash that nobody can find.
        let trashed = self.store.write().await?.put_in_trash(caller, id, &name, &remains, now()).await?;
        let (to, at) = (trash.clone(), kept.clone());
        let moved = spot.change_on_disk(disk, move |folder, path| folder.move_to(path, &to, &at)).await;
        if moved.is_err() && !blocking(move || Ok(trash.has(&kept)?)).await? {
            self.store.write().await?.take_from_trash(caller, id).await?;
        }
        self.announce_file(caller, spot);
        moved.map(|()| Some(trashed))
    }

    /// Puts a copy in the trash, if the file exists and has no history to keep one.
    pub(crate) async fn keep_in_trash(&self, caller: &Caller, spot: &Spot) -> Result<()> {
        if !matches!(spot.root, Root::Disk(_)) {
            return Ok(());
        }
        let Some(mut content) = spot.work(|files, path| tree::present(files.read(path))).await? else {
            return Ok(());
        };
        let id = new_id();
        let (trash, kept) = self.in_trash(caller, id).await?;
        blocking(move || Ok(trash.write_from(&kept, &mut content.reader)?)).await?;
        let name = format!("{} in {}", spot.path.as_str(), spot.owner_name);
        let remains = Remains::File { tree: spot.tree.clone(), path: spot.path.as_str().into() };
        self.store.write().await?.put_in_trash(caller, id, &name, &remains, now()).await?;
        Ok(())
    }

    /// Gives a file its earlier content back. The present one goes to the trash in turn.
    pub(crate) async fn restore_content(&self, caller: &Caller, id: Uuid, spot: &Spot) -> Result<()> {
        self.keep_in_trash(caller, spot).await?;
        let kept = self.config.file_trash(caller).join(id.to_string());
        let source = kept.clone();
        spot.change(move |files, path| files.write_from(path, &mut File::open(source)?)).await?;
        self.store.write().await?.take_from_trash(caller, id).await?;
        self.announce_file(caller, spot);
        Ok(tokio::fs::remove_file(kept).await?)
    }

    /// A file that has taken the name goes to the trash in turn. A folder may hold any amount of new work,
    /// so it stays, and the restore is refused.
    pub(crate) async fn restore_removed(&self, caller: &Caller, id: Uuid, spot: &Spot) -> Result<()> {
        let trashed = self.store.read().await?.trashed(caller, id).await?;
        let (item, _) = trashed.ok_or_else(|| Error::not_found("such item in the trash"))?;
        match spot.root.clone() {
            Root::Library(library) => self.bring_back(library, spot.path.clone(), item.deleted_at).await?,
            Root::Disk(disk) => self.move_back(caller, id, spot, &disk).await?,
            Root::Drive(drive) => {
                // It comes back as new versions, beside those in the history.
                let bytes = drive.size_of_deletion(&spot.path, item.deleted_at).await?;
                let _room = self.reserve(caller, bytes.try_into().unwrap_or(usize::MAX)).await?;
                spot.change(move |_, path| drive.bring_back(path, item.deleted_at)).await?;
            }
        }
        self.store.write().await?.take_from_trash(caller, id).await?;
        self.announce_file(caller, spot);
        Ok(())
    }

    async fn move_back(&self, caller: &Caller, id: Uuid, spot: &Spot, disk: &Disk) -> Result<()> {
        let (trash, kept) = self.in_trash(caller, id).await?;
        let move_back = || {
            let (trash, kept) = (trash.clone(), kept.clone());
            spot.change_on_disk(disk, move |folder, path| trash.move_to(&kept, folder, path))
        };
        match move_back().await {
            Err(error) if error.kind == ErrorKind::Conflict && !spot.is_folder().await => {
                self.remove_file(caller, spot).await?;
                move_back().await
            }
            moved => moved,
        }
    }

    /// Where an item of the trash came from.
    pub(crate) async fn former_spot(&self, caller: &Caller, tree: &Tree, path: &str) -> Result<Spot> {
        self.spot(caller, tree, path).await.map_err(|error| match error.kind {
            ErrorKind::NotFound => {
                Error::conflict("owner-deleted", "Its project or agent is deleted too. Restore that first.")
            }
            _ => error,
        })
    }

    async fn in_trash(&self, caller: &Caller, id: Uuid) -> Result<(Folder, RelPath)> {
        let trash = self.config.file_trash(caller);
        blocking(move || Ok((tree::made(&trash)?, RelPath::new(&id.to_string())?))).await
    }
}

impl Spot {
    async fn is_folder(&self) -> bool {
        let kind = self.work(|files, path| Ok(files.stat(path)?.kind)).await;
        matches!(kind, Ok(Kind::Folder))
    }
}
