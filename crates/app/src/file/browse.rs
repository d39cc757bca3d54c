//! A project's folder or a home, one folder at a time: what is in it, what has changed, and new names.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::record::{Caller, Owner, Tree};
use workstead_files::{Browse, Error as FileError, Kind, RelPath, Stat};

use super::{Root, refusal};
use crate::{App, Error, Page, Result, blocking, tree};

const MAX_ENTRIES: usize = 250_000;
const MAX_STATS: usize = 1000;
const RECENT: Duration = Duration::from_secs(30);
/// The coarsest clock that a file system has. Changes closer together than this can carry the same time.
const CLOCK_TICK: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EntryKind {
    File,
    Folder,
    /// A link that leads out of the working folder, or nowhere. It is never followed.
    Link,
    /// A pipe, socket or device.
    Special,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FolderEntry {
    pub name: String,
    /// For a link that stays inside, that of its target.
    pub kind: EntryKind,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    pub is_link: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FolderListing {
    /// In no particular order, and without `.git`.
    pub items: Vec<FolderEntry>,
    /// The folder's, just before it was read.
    pub version: String,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileStat {
    /// As it was asked for.
    pub path: String,
    pub kind: EntryKind,
    /// In bytes.
    pub size: u64,
    /// Changes with a file's content, and with the names in a folder.
    pub version: String,
    /// Whether it changed in the last 30 seconds, by the server's clock.
    pub is_recent: bool,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FilePaths {
    /// 1,000 at most. The empty path is the folder itself.
    pub paths: Vec<String>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewEntry {
    pub path: String,
    #[serde(default)]
    pub is_folder: bool,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FileMove {
    pub from: String,
    /// The whole new path. Folders on the way are made.
    pub to: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FolderLocation {
    /// On the server, for the install's owner alone.
    #[schema(value_type = Option<String>)]
    pub path: Option<PathBuf>,
}

impl App {
    pub async fn folder_location(&self, caller: &Caller, folder: &str) -> Result<FolderLocation> {
        let path = match self.spot_in(caller, folder, "").await?.root {
            Root::Disk(_) if caller.owns_install => {
                Some(self.folder_or_copy(caller, folder).await?.folder()?.into())
            }
            _ => None,
        };
        Ok(FolderLocation { path })
    }

    /// Only links are looked at one by one, so that a large folder costs little more than its names.
    pub async fn list_folder(&self, caller: &Caller, folder: &str, path: &str) -> Result<FolderListing> {
        let list = |files: &dyn Browse, path: &RelPath| {
            let (version, entries) = (version(&files.stat(path)?), files.list(path)?);
            if entries.len() > MAX_ENTRIES {
                return Err(FileError::Declined(format!("has over {MAX_ENTRIES} entries; use the terminal")));
            }
            let items = entries.into_iter().filter(|entry| entry.name != ".git").map(|entry| {
                let is_link = entry.kind == Kind::Link;
                let target = is_link.then(|| stat(files, &format!("./{}/{}", path.as_str(), entry.name)));
                let kind = target.flatten().map_or(entry.kind, |target| target.kind);
                FolderEntry { name: entry.name, kind: kind.into(), is_link }
            });
            Ok(FolderListing { items: items.collect(), version })
        };
        self.spot_in(caller, folder, path).await?.work(list).await
    }

    /// Paths that lead nowhere, or out, are missing from the answer.
    pub async fn stat_files(
        &self,
        caller: &Caller,
        folder: &str,
        asked: FilePaths,
    ) -> Result<Page<FileStat>> {
        if asked.paths.len() > MAX_STATS {
            return Err(Error::invalid("invalid", format_args!("Ask for {MAX_STATS} paths at most.")));
        }
        let stat_all = |files: &dyn Browse, _: &RelPath| {
            let stats = asked.paths.into_iter().filter_map(|path| {
                let found = stat(files, &path)?;
                let (version, is_recent) = (version(&found), changed_within(&found, RECENT));
                Some(FileStat { path, kind: found.kind.into(), size: found.size, version, is_recent })
            });
            Ok(stats.collect())
        };
        self.spot_in(caller, folder, "").await?.work(stat_all).await
    }

    /// Makes an empty file or folder, and the folders on the way.
    pub async fn create_entry(&self, caller: &Caller, folder: &str, new: NewEntry) -> Result<()> {
        let spot = self.spot_in(caller, folder, &new.path).await?;
        if new.is_folder && matches!(spot.root, Root::Library(_)) {
            let detail =
                "In the Library a folder comes with its first file. Make a file such as folder/notes.md.";
            return Err(Error::invalid("bad-file", detail));
        }
        let _room = self.reserve(caller, 0).await?;
        spot.change(move |files, path| match tree::present(files.stat(path))? {
            Some(_) => Err(FileError::Exists),
            None if new.is_folder => files.make_folder(path),
            None => files.update(path, &mut |old| old.map_or(Ok(Vec::new()), |_| Err(FileError::Exists))),
        })
        .await?;
        self.announce_file(caller, &spot);
        Ok(())
    }

    /// Renames or moves. It never replaces anything.
    pub async fn move_file(
        &self,
        caller: &Caller,
        folder: &str,
        FileMove { from, to }: FileMove,
    ) -> Result<()> {
        let spot = self.spot_in(caller, folder, &from).await?;
        let to = RelPath::new(&to).map_err(|error| Error::of_file(&to, error))?;
        let (root, paths) = (spot.root.clone(), [spot.path.clone(), to.clone()]);
        blocking(move || {
            let (folder, [from, to]) = (root.open()?, &paths);
            root.by_hand(&paths, || folder.rename(from, to)).map_err(|error| match error {
                FileError::Exists => refusal(to.as_str(), error),
                FileError::NotFound => refusal(from.as_str(), error),
                _ => refusal(&format!("{} → {}", from.as_str(), to.as_str()), error),
            })
        })
        .await?;
        if let Some(project) = spot.owner.and_then(Owner::project)
            && matches!(&spot.tree, Tree::Working(key) if key.parse() == Ok(project))
        {
            self.store.write().await?.move_in_gallery(project, spot.path.as_str(), to.as_str()).await?;
        }
        self.announce_file(caller, &spot);
        Ok(())
    }
}

fn stat(files: &dyn Browse, path: &str) -> Option<Stat> {
    files.stat(&RelPath::new(path).ok()?).ok()
}

fn changed_within(stat: &Stat, time: Duration) -> bool {
    stat.modified.elapsed().is_ok_and(|age| age < time)
}

/// A folder's changes once more when its clock has moved on, so that no change hides behind an earlier one.
fn version(stat: &Stat) -> String {
    let unsettled = if stat.kind == Kind::Folder && changed_within(stat, CLOCK_TICK) { "+" } else { "" };
    format!("{:x}{unsettled}", stat.revision)
}

impl From<Kind> for EntryKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::File => Self::File,
            Kind::Folder => Self::Folder,
            Kind::Link => Self::Link,
            Kind::Special => Self::Special,
        }
    }
}
