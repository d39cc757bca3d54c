//! What each file of the drive or of a Library has been, and bringing that back.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    id::{ChatId, ProjectId, RunId, TaskId},
    library::{self, Cause},
    record::{Caller, Cursor, FileEntry, Tree},
};
use workstead_files::{RelPath, checkpoint::Side, drive::absolute, library::Library};
use workstead_store::{Attributed, drive};

use super::{Root, Spot, refusal};
use crate::{App, Error, Page, Paging, Result, blocking, changes::Difference, now};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileVersion {
    pub id: i64,
    /// It starts with a slash.
    pub path: String,
    pub change: VersionChange,
    /// In bytes: of what was written, or else of what went.
    pub size: u64,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    /// The name of who made the change, or started its run.
    pub by: String,
    /// The run that made the change, or that was undone or redone by it.
    pub run_id: Option<RunId>,
    /// In a Library, that run's chat, while it is in the project.
    pub chat: Option<VersionChat>,
    /// In a Library, the task that the version belongs to.
    pub task_id: Option<TaskId>,
    pub cause: VersionCause,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct VersionChat {
    pub id: ChatId,
    pub title: String,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum VersionChange {
    Written,
    Deleted,
    /// To another path of the drive, where a new history begins.
    Moved,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum VersionCause {
    Person,
    Agent,
    Undo,
    Redo,
}

impl App {
    /// Newest first. The file need not exist any more.
    pub async fn file_history(
        &self,
        caller: &Caller,
        folder: &str,
        path: &str,
        paging: Paging,
    ) -> Result<Page<FileVersion>> {
        let (spot, library) = self.with_history(caller, folder, path).await?;
        let (before, rows, mut db) = (paging.cursor()?.millis, paging.rows(), self.store.read().await?);
        Ok(match library {
            Some(it) => {
                page(&paging, db.library_history(it.project(), spot.path.as_str(), before, rows).await?)
            }
            None => page(&paging, db.file_history(caller.org, &absolute(&spot.path), before, rows).await?),
        })
    }

    /// Most recently deleted first.
    pub async fn deleted_files(
        &self,
        caller: &Caller,
        folder: &str,
        paging: Paging,
    ) -> Result<Page<FileVersion>> {
        let (_, library) = self.with_history(caller, folder, "").await?;
        let (before, rows, mut db) = (paging.cursor()?.millis, paging.rows(), self.store.read().await?);
        Ok(match library {
            Some(it) => page(&paging, db.deleted_from_library(it.project(), before, rows).await?),
            None => page(&paging, db.deleted_files(caller.org, before, rows).await?),
        })
    }

    /// What a version wrote, or else what it removed.
    pub async fn version_bytes(&self, caller: &Caller, folder: &str, id: i64) -> Result<Vec<u8>> {
        let (_, [before, after]) = self.version(caller, folder, id).await?;
        after.or(before).ok_or_else(no_such_version)
    }

    pub async fn version_difference(&self, caller: &Caller, folder: &str, id: i64) -> Result<Difference> {
        let [before, after] = self.version(caller, folder, id).await?.1.map(Side::of_bytes);
        blocking(move || Ok(Difference::between(&before, &after))).await
    }

    /// Makes [`Self::version_bytes`] the file's next version.
    pub async fn restore_version(&self, caller: &Caller, folder: &str, id: i64) -> Result<FileEntry> {
        let Some(library) = self.with_history(caller, folder, "").await?.1 else {
            let (path, [before, after]) = self.version(caller, folder, id).await?;
            let bytes = after.or(before).ok_or_else(no_such_version)?;
            return self.write_file(caller, &Tree::Drive, &path, bytes.into()).await;
        };
        let (version, previous) = self.library_version(library.project(), id).await?;
        let stored = version.content.or(previous.and_then(|it| it.content)).ok_or_else(no_such_version)?;
        let entry = FileEntry { path: version.path.clone(), size: stored.size, modified_at: now() };
        blocking(move || {
            library.restore(&[(version, stored)]).map_err(|error| refusal(&entry.path, error))?;
            Ok(entry)
        })
        .await
    }

    /// Brings back all that went when a path of a Library was last deleted, up to a time.
    pub(super) async fn bring_back(
        &self,
        library: Library,
        path: RelPath,
        deleted_by: Timestamp,
    ) -> Result<()> {
        let deletions =
            self.store.read().await?.library_deletion(library.project(), path.as_str(), deleted_by).await?;
        let mut gone = Vec::new();
        for number in deletions {
            let (version, previous) = self.library_version(library.project(), number).await?;
            gone.push((version, previous.and_then(|it| it.content).ok_or_else(no_such_version)?));
        }
        if gone.is_empty() {
            return Err(no_such_version());
        }
        blocking(move || library.restore(&gone).map_err(|error| refusal(path.as_str(), error))).await
    }

    /// A path in a tree that keeps versions, and that tree if it is a Library.
    async fn with_history(
        &self,
        caller: &Caller,
        folder: &str,
        path: &str,
    ) -> Result<(Spot, Option<Library>)> {
        let spot = self.spot_in(caller, folder, path).await?;
        match spot.root.clone() {
            Root::Drive(_) => Ok((spot, None)),
            Root::Library(library) => Ok((spot, Some(library))),
            Root::Disk(_) => {
                Err(Error::not_found("history for this folder, as only the drive and a Library keep one"))
            }
        }
    }

    /// Its path, and the file's bytes before and after it.
    async fn version(
        &self,
        caller: &Caller,
        folder: &str,
        id: i64,
    ) -> Result<(String, [Option<Vec<u8>>; 2])> {
        if let Some(library) = self.with_history(caller, folder, "").await?.1 {
            let (version, previous) = self.library_version(library.project(), id).await?;
            return blocking(move || {
                let bytes = |version: Option<&library::Version>| -> Result<_> {
                    let Some(written) = version.filter(|it| it.content.is_some()) else { return Ok(None) };
                    Ok(Some(library.content(written)?.read_up_to(usize::MAX)?))
                };
                let sides = [bytes(previous.as_ref())?, bytes(Some(&version))?];
                Ok((version.path, sides))
            })
            .await;
        }
        let mut db = self.store.read().await?;
        let version = db.drive_version(caller.org, id).await?.ok_or_else(no_such_version)?;
        let before = match version.previous {
            Some(previous) => db.version_bytes(caller.org, previous).await?,
            None => None,
        };
        Ok((version.path, [before, db.version_bytes(caller.org, id).await?]))
    }

    /// With the one that it replaced, if that is kept.
    async fn library_version(
        &self,
        project: ProjectId,
        number: i64,
    ) -> Result<(library::Version, Option<library::Version>)> {
        let mut db = self.store.read().await?;
        let version = db.library_version(project, number).await?.ok_or_else(no_such_version)?;
        let previous = match version.previous {
            Some(previous) => db.library_version(project, previous).await?,
            None => None,
        };
        Ok((version, previous))
    }
}

fn no_such_version() -> Error {
    Error::not_found("such version")
}

/// Versions are numbered in the order of time, so their numbers stand in for it.
fn page(paging: &Paging, versions: Vec<impl Into<FileVersion>>) -> Page<FileVersion> {
    let items = versions.into_iter().map(Into::into).collect();
    paging.page(items, |version| Cursor { millis: version.id, id: Uuid::nil() })
}

impl VersionCause {
    fn new(cause: Cause, run: Option<RunId>) -> Self {
        match cause {
            Cause::Edit if run.is_some() => Self::Agent,
            Cause::Edit => Self::Person,
            Cause::Undo => Self::Undo,
            Cause::Redo => Self::Redo,
        }
    }
}

impl From<drive::Version> for FileVersion {
    fn from(
        drive::Version { id, path, change, cause, size, at, user_name, run, .. }: drive::Version,
    ) -> Self {
        let change = match change {
            drive::Change::Written | drive::Change::FolderMade => VersionChange::Written,
            drive::Change::Deleted | drive::Change::FolderDeleted => VersionChange::Deleted,
            drive::Change::Moved => VersionChange::Moved,
        };
        let cause = VersionCause::new(cause, run);
        Self { id, path, change, size, at, by: user_name, run_id: run, chat: None, task_id: None, cause }
    }
}

impl From<Attributed> for FileVersion {
    fn from(Attributed { version, size, user_name, chat }: Attributed) -> Self {
        Self {
            id: version.number,
            path: format!("/{}", version.path),
            change: if version.content.is_some() { VersionChange::Written } else { VersionChange::Deleted },
            size,
            at: version.at,
            by: user_name,
            run_id: version.run,
            chat: chat.map(|(id, title)| VersionChat { id, title }),
            task_id: version.from.task,
            cause: VersionCause::new(version.cause, version.run),
        }
    }
}
