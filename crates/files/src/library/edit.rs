//! Changing a Library. Bytes are stored first, and then one transaction adds the versions that name them.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::library::{Cause, Standpoint, Stored, Version, View};

use super::{Library, MAX_FILE_BYTES, find};
use crate::drive::normalized;
use crate::{Change, Error, Files, Folder, RelPath, Written};

impl Library {
    /// `change` runs outside the transaction, and again if the file has changed by then.
    pub(super) fn replace(&self, path: &RelPath, change: Change<'_>) -> Result<(), Error> {
        let path = &self.changeable(path)?;
        loop {
            let seen = find(&*self.view()?, path)?.cloned();
            let new = change(seen.as_ref().map(|old| self.content(old)).transpose()?)?;
            let stored = self.keep(&mut &*new)?;
            if self.save(path, stored, |now| now == seen.as_ref())? {
                return Ok(());
            }
        }
    }

    pub(super) fn overwrite(&self, path: &RelPath, from: &mut dyn Read) -> Result<Written, Error> {
        let (path, mut replaced) = (self.changeable(path)?, false);
        let stored = self.keep(from)?;
        self.save(&path, stored, |now| {
            replaced = now.is_some();
            true
        })?;
        Ok(Written { bytes: stored.size, replaced })
    }

    pub(super) fn remove(&self, path: &RelPath, recursive: bool) -> Result<(), Error> {
        let path = self.changeable(path)?;
        self.commit(|view| {
            if !recursive && view.has_folder(path.as_str()) {
                return Err(Error::NotEmpty);
            }
            Ok(files_at(view, &path)?.into_iter().map(|(path, _)| self.draft(view, path, None)).collect())
        })
    }

    pub(super) fn move_to(&self, from: &RelPath, to: &RelPath) -> Result<(), Error> {
        let (from, to) = (self.changeable(from)?, self.changeable(to)?);
        self.commit(|view| {
            let files = files_at(view, &from)?;
            if to.below(&from).is_some() {
                return Err(Error::Declined("cannot be moved onto or into itself".into()));
            }
            is_free(view, &to)?;
            let mut drafts = Vec::new();
            for (path, file) in files {
                let target = normalized(&to.join(path[from.as_str().len()..].trim_start_matches('/')))?;
                let gone = self.draft(view, path, None);
                drafts.push(Version { from: gone.from, ..self.draft(view, target.as_str(), file.content) });
                drafts.push(gone);
            }
            Ok(drafts)
        })
    }

    /// Gives each version's path the content that comes with it, in the task that the version was made in. A file
    /// that is there gives way, as its history keeps it.
    pub fn restore(&self, versions: &[(Version, Stored)]) -> Result<(), Error> {
        self.commit(|view| {
            let restored = |(version, stored): &(Version, Stored)| {
                find(view, &RelPath::trusted(version.path.clone())).map_err(|_| Error::Exists)?;
                let draft = self.draft(view, &version.path, Some(*stored));
                Ok(Version { from: self.within(version).unwrap_or(self.from), ..draft })
            };
            versions.iter().map(restored).collect()
        })
    }

    /// Makes `stored` the file's content if `is_wanted` agrees, given the file as it is by then.
    fn save(
        &self,
        path: &RelPath,
        stored: Stored,
        mut is_wanted: impl FnMut(Option<&Version>) -> bool,
    ) -> Result<bool, Error> {
        let mut is_saved = false;
        let outcome = self.commit(|view| {
            let found = find(view, path);
            is_saved = found.as_ref().is_ok_and(|now| is_wanted(*now));
            found?;
            Ok(is_saved.then(|| self.draft(view, path.as_str(), Some(stored))).into_iter().collect())
        });
        // A commit that reports a failure may have gone through, so its bytes stay.
        if !is_saved {
            fs::remove_file(self.path_of(stored))?;
        }
        outcome.map(|()| is_saved)
    }

    /// The version that gives `path` this content. [`Self::commit`] numbers it.
    pub(super) fn draft(&self, view: &View, path: &str, content: Option<Stored>) -> Version {
        let (stored_path, old) = (view.stored_path(path), view.file(path));
        // What a person makes of a task's file is handed on in its place.
        let inherited = old.filter(|_| self.run.is_none()).and_then(|old| self.within(old));
        Version {
            number: 0,
            alias: (stored_path != path).then(|| path.into()),
            previous: old.filter(|old| old.path == stored_path).map(|old| old.number),
            path: stored_path,
            content,
            from: inherited.unwrap_or(self.from),
            run: self.run,
            cause: Cause::Edit,
            at: Timestamp::UNIX_EPOCH,
        }
    }

    /// Where a version was made, unless that is outside the task that this Library is seen from.
    fn within(&self, version: &Version) -> Option<Standpoint> {
        Some(version.from).filter(|from| self.from.task.is_none() || self.from.task == from.task)
    }

    /// Adds all the versions that `plan` gives, or none. If another writer comes first, it plans again.
    pub(super) fn commit<E: From<Error>>(
        &self,
        mut plan: impl FnMut(&View) -> Result<Vec<Version>, E>,
    ) -> Result<(), E> {
        let drafts = loop {
            let view = self.view()?;
            let (drafts, at) = (plan(&view)?, Timestamp::now());
            if drafts.is_empty() {
                return Ok(());
            }
            let adding = async {
                let mut db = self.store.begin().await?;
                for (draft, number) in drafts.iter().zip(view.last() + 1..) {
                    let version = Version { number, at, ..draft.clone() };
                    db.add_library_version(&self.caller, self.project, &version).await?;
                }
                db.commit().await
            };
            match self.runtime.block_on(adding) {
                Ok(()) => break drafts,
                Err(workstead_store::Error::Duplicate) => {}
                Err(error) => return Err(Error::from(error).into()),
            }
        };
        if let Some(journal) = &self.journal {
            for draft in &drafts {
                journal.count(super::PREFIX, &draft.path);
            }
        }
        (self.on_change)();
        Ok(())
    }

    /// Stores bytes for good, under a new name.
    pub(super) fn keep(&self, from: &mut dyn Read) -> Result<Stored, Error> {
        if !self.contents.exists() {
            fs::create_dir_all(&self.contents)?;
            // The project's record may be new too.
            self.contents
                .ancestors()
                .skip(1)
                .take(3)
                .try_for_each(|folder| File::open(folder)?.sync_all())?;
        }
        let id = Uuid::now_v7();
        let (name, mut from) = (RelPath::trusted(id.to_string()), from.take(MAX_FILE_BYTES + 1));
        let stored =
            Stored { id, size: Folder::open(&self.contents)?.write_stream(&name, &mut from, false)?.bytes };
        if stored.size > MAX_FILE_BYTES {
            fs::remove_file(self.path_of(stored))?;
            let megabytes = MAX_FILE_BYTES >> 20;
            return Err(Error::Declined(format!("a file in the Library may have {megabytes} MB at most")));
        }
        // Commands are shown links to it, also where no fence makes those read-only.
        fs::set_permissions(self.path_of(stored), Permissions::from_mode(0o400))?;
        Ok(stored)
    }

    fn changeable(&self, path: &RelPath) -> Result<RelPath, Error> {
        let path = normalized(path)?;
        self.writable.as_ref().map_or(Ok(()), |only| only.check(path.as_path()))?;
        // Commands see it, and a zip of it must not unpack as a repository with hooks.
        if path.names().any(|name| name.eq_ignore_ascii_case(".git")) { Err(Error::Git) } else { Ok(path) }
    }
}

/// The file at a path, or all in the folder there.
fn files_at<'a>(view: &'a View, path: &'a RelPath) -> Result<Vec<(&'a str, &'a Version)>, Error> {
    match find(view, path) {
        _ if path.is_root() => Err(Error::Kept),
        Err(Error::IsFolder) => Ok(view.below(path.as_str()).collect()),
        found => Ok(vec![(path.as_str(), found?.ok_or(Error::NotFound)?)]),
    }
}

fn is_free(view: &View, path: &RelPath) -> Result<(), Error> {
    match find(view, path) {
        Ok(Some(_)) | Err(Error::IsFolder) => Err(Error::Exists),
        found => found.map(drop),
    }
}
