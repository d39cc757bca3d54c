//! Blobs as files.

use std::{
    collections::HashSet,
    fs::{self, DirEntry, File},
    io::{self, Write},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use bytes::Bytes;
use tempfile::NamedTempFile;
use workstead_core::id::{ChatId, OrgId};

use super::{BlobName, blocking};
use crate::Result;

#[derive(Clone)]
pub(super) struct Folder(pub PathBuf);

impl Folder {
    pub async fn put(&self, name: &BlobName, bytes: Bytes) -> Result<()> {
        let (folder, id) = (self.of(name.org, name.chat), name.id.clone());
        blocking(move || {
            fs::create_dir_all(&folder)?;
            // Its own errors name the path, which is not for everyone to see.
            let mut file = NamedTempFile::new_in(&folder).map_err(|error| io::Error::from(error.kind()))?;
            file.as_file_mut().write_all(&bytes)?;
            file.as_file().sync_all()?;
            file.persist(folder.join(id)).map_err(io::Error::from)?;
            // The chat's folder, the organization's and the root may each be new.
            sync(&folder, 4)
        })
        .await
    }

    pub async fn get(&self, name: &BlobName) -> Result<Option<Bytes>> {
        Ok(found(tokio::fs::read(self.0.join(name.to_string())).await)?.map(Bytes::from))
    }

    pub async fn share(&self, org: OrgId, from: ChatId, to: ChatId) -> Result<()> {
        let (from, to) = (self.of(org, from), self.of(org, to));
        blocking(move || {
            let blobs = entries(&from)?;
            if blobs.is_empty() {
                return Ok(());
            }
            fs::create_dir_all(&to)?;
            for blob in blobs {
                found(fs::hard_link(blob.path(), to.join(blob.file_name())))?;
            }
            sync(&to, 2)
        })
        .await
    }

    pub async fn remove_all(&self, org: OrgId, chat: ChatId) -> Result<()> {
        found(tokio::fs::remove_dir_all(self.of(org, chat)).await).map(drop)
    }

    pub async fn size(&self, org: OrgId, chats: Vec<ChatId>, least: u64) -> Result<u64> {
        let folder = self.clone();
        blocking(move || {
            let (mut bytes, mut shared) = (0, HashSet::new());
            // Few chats have any, so the folders are listed rather than tried.
            let chats: HashSet<_> = chats.into_iter().collect();
            let is_asked = |chat: &DirEntry| {
                chat.file_name().to_str().and_then(|id| id.parse().ok()).is_some_and(|id| chats.contains(&id))
            };
            for chat in entries(&folder.0.join(org.to_string()))?.into_iter().filter(is_asked) {
                for blob in entries(&chat.path())? {
                    let file = found(blob.metadata())?;
                    let file = file.filter(|file| file.nlink() == 1 || shared.insert(file.ino()));
                    bytes += file.map_or(0, |file| (file.blocks() * 512).max(least));
                }
            }
            Ok(bytes)
        })
        .await
    }

    pub async fn list(&self) -> Result<Vec<BlobName>> {
        let root = self.0.clone();
        blocking(move || {
            let (mut names, mut waiting) = (Vec::new(), entries(&root)?);
            while let Some(entry) = waiting.pop() {
                let path = entry.path();
                if path.is_dir() {
                    waiting.extend(entries(&path)?);
                } else {
                    names.extend(
                        path.strip_prefix(&root).ok().and_then(Path::to_str).and_then(BlobName::parse),
                    );
                }
            }
            Ok(names)
        })
        .await
    }

    fn of(&self, org: OrgId, chat: ChatId) -> PathBuf {
        self.0.join(org.to_string()).join(chat.to_string())
    }
}

/// None if the folder is missing.
fn entries(folder: &Path) -> Result<Vec<DirEntry>> {
    Ok(found(fs::read_dir(folder).and_then(Iterator::collect))?.unwrap_or_default())
}

/// A folder and those above it, `count` in all.
fn sync(folder: &Path, count: usize) -> Result<()> {
    Ok(folder.ancestors().take(count).try_for_each(|folder| File::open(folder)?.sync_all())?)
}

fn found<T>(result: io::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => Ok(Some(other?)),
    }
}
