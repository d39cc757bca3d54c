//! Changing a drive. Each change is one transaction, and the transactions of one drive take turns.

use jiff::Timestamp;
use uuid::Uuid;
use workstead_store::Db;
use workstead_store::drive::{Entry as Row, inside};

use super::core::Core;
use super::{
    Drive, Found, MAX_DRIVE_FILE_BYTES, MAX_PATH_BYTES, absolute, normalized, relative, time, too_long,
};
use crate::{Browse, Change, Content, Error, Kind, RelPath};

/// For one organization.
const MAX_PROPOSED_EDITS: i64 = 500;

impl Drive {
    /// `change` runs outside the transaction, so that a slow one holds up nobody. If the file has changed by
    /// then, it runs again.
    pub(super) fn replace(&self, path: &RelPath, change: Change<'_>) -> Result<(), Error> {
        let path = &self.changeable(path)?;
        loop {
            let (seen, old) =
                self.reading(path, async |db, core, path| match self.find(db, core, path, true).await {
                    Err(Error::NotFound) => Ok((None, None)),
                    Ok(Found::Own(row, bytes)) if !row.is_folder => Ok((Some(row), Some(bytes))),
                    Ok(Found::Core(_)) => Ok((None, Some(core.text(db, path).await?.into()))),
                    found => found.and(Err(Error::IsFolder)),
                })?;
            let modified = time(seen.map(|row| row.modified_at).unwrap_or_default());
            let new = change(old.clone().map(|bytes| Content::of_bytes(bytes, modified)))?;
            if new.len() > MAX_DRIVE_FILE_BYTES {
                let megabytes = MAX_DRIVE_FILE_BYTES >> 20;
                return Err(Error::Declined(format!("a file on the drive may have {megabytes} MB at most")));
            } else if old.as_ref() == Some(&new) {
                return Ok(());
            } else if let (None, Some(base)) = (seen, &old) {
                let (base, text) = (Core::text_of(base)?, Core::text_of(&new)?);
                self.writing(async |db| self.propose(db, path, base, Some(text)).await)?;
                return Err(Error::Proposed);
            }
            let is_written = self.writing(async |db| {
                if db.drive_entry(self.author.org, &absolute(path)).await? != seen {
                    return Ok(false);
                }
                self.put(db, path, seen, Some(&new)).await.map(|()| true)
            })?;
            if is_written {
                self.count(path);
                return Ok(());
            }
        }
    }

    pub(super) fn add_folder(&self, path: &RelPath) -> Result<(), Error> {
        let path = &self.changeable(path)?;
        self.writing(async |db| {
            let core = Core::around(db, self.shipped, path).await?;
            match self.find(db, &core, path, false).await {
                Err(Error::NotFound) => self.put(db, path, None, None).await,
                found => found?.is_folder().then_some(()).ok_or(Error::NotFolder),
            }
        })?;
        self.count(path);
        Ok(())
    }

    /// A folder with core files in it stays whole, with the drive's own files too.
    pub(super) fn remove(&self, path: &RelPath, recursive: bool) -> Result<(), Error> {
        if path.is_root() {
            return Err(Error::Kept);
        }
        let (path, org) = (&self.changeable(path)?, self.author.org);
        let is_removed = self.writing(async |db| {
            let (core, key) = (Core::around(db, self.shipped, path).await?, absolute(path));
            let core_files = match self.find(db, &core, path, false).await? {
                Found::Own(..) if recursive || !db.has_drive_entries(org, &inside(&key)).await? => {
                    db.delete_from_drive(&self.author, &key, Timestamp::now()).await?;
                    return Ok(true);
                }
                Found::Core(_) => vec![(path.clone(), Kind::File)],
                Found::SharedFolder if recursive => core.below(path).collect(),
                _ => return Err(Error::NotEmpty),
            };
            for (file, _) in core_files.iter().filter(|(_, kind)| *kind == Kind::File) {
                let base = core.text(db, file).await?;
                self.propose(db, file, &base, None).await?;
            }
            Ok(false)
        })?;
        is_removed.then(|| self.count(path)).ok_or(Error::Proposed)
    }

    pub(super) fn move_to(&self, from: &RelPath, to: &RelPath) -> Result<(), Error> {
        if from.is_root() {
            return Err(Error::Kept);
        }
        let (from, to) = (&self.changeable(from)?, &self.changeable(to)?);
        self.writing(async |db| {
            let core = Core::load(db, self.shipped).await?;
            if !matches!(self.find(db, &core, from, false).await?, Found::Own(..)) {
                return Err(Error::Declined("belongs to the core layer, so it cannot be moved".into()));
            } else if to.below(from).is_some() {
                return Err(Error::Declined("cannot be moved onto or into itself".into()));
            }
            match self.find(db, &core, to, false).await {
                Err(Error::NotFound) => {}
                found => return found.and(Err(Error::Exists)),
            }
            let (source, target) = (absolute(from), absolute(to));
            let longest = db.longest_drive_path(self.author.org, &source).await?;
            if longest - source.len() + to.as_str().len() > MAX_PATH_BYTES {
                return Err(too_long());
            }
            self.make_parents(db, to).await?;
            Ok(db.move_on_drive(&self.author, &source, &target, Timestamp::now()).await?)
        })
    }

    /// The bytes that [`Self::bring_back`] would add.
    pub async fn size_of_deletion(&self, path: &RelPath, deleted_by: Timestamp) -> Result<u64, Error> {
        let path = absolute(&normalized(path)?);
        let gone = self.store.read().await?.deletion(self.author.org, &path, deleted_by).await?;
        Ok(gone.iter().map(|version| version.size).sum())
    }

    /// Brings back all that went when `path` was last deleted, up to a time. A file that has taken its name gives
    /// way to a file, as its history keeps it. Anything else that has taken the name stays, and this fails.
    pub fn bring_back(&self, path: &RelPath, deleted_by: Timestamp) -> Result<(), Error> {
        let (path, org) = (&self.changeable(path)?, self.author.org);
        self.writing(async |db| {
            let gone = db.deletion(org, &absolute(path), deleted_by).await?;
            let is_file = gone.first().ok_or(Error::NotFound)?.previous.is_some();
            let core = Core::around(db, self.shipped, path).await?;
            let old = match self.find(db, &core, path, false).await {
                Err(Error::NotFound) => None,
                Ok(Found::Own(row, _)) if is_file && !row.is_folder => Some(row),
                found => return found.and(Err(Error::Exists)),
            };
            for version in gone {
                let bytes = match version.previous {
                    Some(file) => Some(db.version_bytes(org, file).await?.ok_or(Error::NotFound)?),
                    None => None,
                };
                self.put(db, &relative(version.path), old, bytes.as_deref()).await?;
            }
            Ok(())
        })
    }

    /// Commits what `work` does, unless it fails.
    pub(super) fn writing<T, E: From<Error>>(
        &self,
        work: impl AsyncFnOnce(&mut Db) -> Result<T, E>,
    ) -> Result<T, E> {
        self.runtime.block_on(async {
            let mut db = self.store.begin().await.map_err(Error::from)?;
            db.lock_drive(self.author.org, Timestamp::now()).await.map_err(Error::from)?;
            let outcome = work(&mut db).await?;
            db.commit().await.map_err(Error::from)?;
            Ok(outcome)
        })
    }

    /// Writes a file over `old`, or with no bytes makes a folder.
    pub(super) async fn put(
        &self,
        db: &mut Db,
        path: &RelPath,
        old: Option<Row>,
        bytes: Option<&[u8]>,
    ) -> Result<(), Error> {
        if old.is_none() {
            self.make_parents(db, path).await?;
        }
        Ok(db.put_on_drive(&self.author, &absolute(path), old, bytes, Timestamp::now()).await?)
    }

    async fn make_parents(&self, db: &mut Db, path: &RelPath) -> Result<(), Error> {
        for parent in self.missing_parents(db, path).await?.iter().rev() {
            db.put_on_drive(&self.author, &absolute(parent), None, None, Timestamp::now()).await?;
        }
        Ok(())
    }

    async fn propose(
        &self,
        db: &mut Db,
        path: &RelPath,
        base: &str,
        text: Option<&str>,
    ) -> Result<(), Error> {
        if db.count_proposed_edits(self.author.org).await? >= MAX_PROPOSED_EDITS {
            return Err(Error::Declined(format!(
                "belongs to the read-only core layer, and {MAX_PROPOSED_EDITS} proposed edits await review already"
            )));
        }
        Ok(db
            .propose_edit(&self.author, Uuid::now_v7(), &absolute(path), base, text, Timestamp::now())
            .await?)
    }

    fn changeable(&self, path: &RelPath) -> Result<RelPath, Error> {
        let path = normalized(path)?;
        self.writable.as_ref().map_or(Ok(()), |only| only.check(path.as_path()))?;
        // A zip of the drive, unpacked, must not be a repository with hooks.
        if path.names().any(|name| name.eq_ignore_ascii_case(".git")) {
            return Err(self
                .stat(&path)
                .err()
                .filter(|error| matches!(error, Error::NotFolder))
                .unwrap_or(Error::Git));
        }
        Ok(path)
    }

    fn count(&self, path: &RelPath) {
        if let Some(journal) = &self.journal {
            journal.count(&self.author.org.to_string(), path.as_str());
        }
    }
}
