//! Restoring a backup. It only ever fills places that are empty, so nothing can be lost by it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    fs::{self, DirBuilder, File},
    io,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use bytes::Bytes;
use futures::future::try_join_all;
use serde::Deserialize;
use workstead_core::id::{ChatId, OrgId};
use workstead_files::{
    Folder,
    backup::{Packed, Unpacker},
    portable,
};
use workstead_store::{
    BlobName, Blobs,
    dump::{Loader, Rows},
};

use super::{
    BLOBS, BLOBS_AT_ONCE, DATABASE, FORMAT, MANIFEST, Manifest, OLD_SETTINGS, SETTINGS, SUMMARY, Summary,
    folders::{DATA, STAGING},
};
use crate::{Config, Error, Result, blobs, config::SQLITE_FILE};

/// Into the folders, the database and the bucket that `config` names. Nothing takes its place until all is checked.
pub async fn restore(config: &Config, file: &Path) -> Result<Summary> {
    check_vacant(config, file)?;
    let unreadable =
        |error| Error::invalid("bad-backup", format_args!("{} cannot be read: {error}", file.display()));
    let mut unpacker = Unpacker::open(file).map_err(unreadable)?.ok_or_else(damaged)?;
    let mut entries = unpacker.entries()?;
    let manifest = manifest(entries.next().ok_or_else(damaged)??)?;
    check_folders(config, &manifest)?;

    let turn = File::open(&config.data)?;
    turn.try_lock().map_err(|_| occupied("Another restore is filling this data folder."))?;
    let staging =
        config.folders().map(|(name, place)| Ok((name, Staging::new(place)?))).collect::<Result<_>>()?;
    let mut target = Target::open(config, &manifest, staging).await?;
    let filled = target.fill(entries).await.and_then(|summary| check_vacant(config, file).map(|()| summary));
    match filled {
        Ok(summary) => target.settle(config).await.map(|()| summary),
        Err(error) => {
            target.remove_blobs().await;
            Err(error)
        }
    }
}

fn damaged() -> Error {
    Error::invalid("bad-backup", "This is no backup, or one that is damaged or cut off. Nothing was changed.")
}

fn occupied(detail: impl Display) -> Error {
    Error::conflict("not-empty", detail)
}

fn manifest(mut first: Packed<'_>) -> Result<Manifest> {
    /// All that every format's manifest has.
    #[derive(Deserialize)]
    struct Any {
        format: u32,
    }
    let bytes = Some(first.bytes()?).filter(|_| first.top == MANIFEST).ok_or_else(damaged)?;
    if serde_json::from_slice(&bytes).is_ok_and(|Any { format }| format > FORMAT) {
        return Err(workstead_store::Error::Newer.into());
    }
    let manifest: Manifest = serde_json::from_slice(&bytes).map_err(|_| damaged())?;
    manifest.schema.check()?;
    Ok(manifest)
}

fn check_vacant(config: &Config, file: &Path) -> Result<()> {
    for (name, folder) in config.folders() {
        if !config.is_vacant(folder)? {
            let file = file.to_string_lossy();
            let fix = if name == DATA {
                let file = shlex::try_quote(&file).unwrap_or_default();
                format!(
                    "Restore into a new data folder, and then serve that one:\n\n  WORKSTEAD_DATA=NEW-FOLDER workstead restore {file}"
                )
            } else {
                format!("Set `{name}` to an empty folder.")
            };
            return Err(occupied(format_args!(
                "{} is not empty, and a restore replaces nothing. {fix}",
                folder.display()
            )));
        }
    }
    Ok(())
}

/// Files would otherwise lie where the install does not look for them.
fn check_folders(config: &Config, manifest: &Manifest) -> Result<()> {
    let then: BTreeSet<_> = manifest.folders.iter().map(String::as_str).collect();
    let now = config.folders().map(|(name, _)| name).collect();
    let detail = match then.symmetric_difference(&now).next() {
        None => return Ok(()),
        Some(name) if then.contains(name) => {
            format!("The install in this backup had `{name}` set. Set it to an empty folder.")
        }
        Some(name) => format!("The install in this backup had no `{name}`. Leave that setting out."),
    };
    Err(Error::invalid("other-folders", detail))
}

struct Target {
    loader: Loader,
    blobs: Blobs,
    /// The chats that it has given blobs.
    chats: BTreeSet<(OrgId, ChatId)>,
    staging: BTreeMap<&'static str, Staging>,
}

impl Target {
    async fn open(
        config: &Config,
        manifest: &Manifest,
        staging: BTreeMap<&'static str, Staging>,
    ) -> Result<Self> {
        let (data, sqlite) = (&staging[DATA].files, staging[DATA].sqlite_file());
        let loader = Loader::open(config.database(&sqlite), &manifest.schema).await?;
        let blobs = blobs::open(data, config.bucket.as_ref())?;
        // Deleting a chat in either install would take its blobs from both.
        if !blobs.list().await?.is_empty() {
            return Err(occupied("`blobs.url` holds an install's blobs already. Set it to a new prefix."));
        }
        DirBuilder::new().mode(0o700).create(data.join(blobs::FOLDER))?;
        Ok(Self { loader, blobs, chats: BTreeSet::new(), staging })
    }

    async fn fill(&mut self, entries: impl Iterator<Item = io::Result<Packed<'_>>>) -> Result<Summary> {
        let mut blobs = Vec::new();
        for entry in entries {
            let mut entry = entry?;
            match &*entry.top {
                DATABASE => {
                    let table = entry.path.parent().ok_or_else(damaged)?.to_string_lossy().into();
                    self.loader.add(&Rows { table, lines: entry.bytes()? }).await?;
                }
                BLOBS => {
                    let name = entry.path.to_str().and_then(BlobName::parse).ok_or_else(damaged)?;
                    blobs.push((name, entry.bytes()?.into()));
                    if blobs.len() == BLOBS_AT_ONCE {
                        self.put(&mut blobs).await?;
                    }
                }
                SUMMARY => {
                    let summary: Summary = serde_json::from_slice(&entry.bytes()?).map_err(|_| damaged())?;
                    self.put(&mut blobs).await?;
                    self.loader.verify(&summary.tables).await?;
                    return Ok(summary);
                }
                top => {
                    // They may name the other install's database and folders.
                    if top == DATA && entry.path == Path::new(SETTINGS) {
                        entry.path = OLD_SETTINGS.into();
                    }
                    let staging = self.staging.get(top).ok_or_else(damaged)?;
                    let path = staging.place.join(&entry.path);
                    entry.lay_out(&staging.folder).map_err(|error| {
                        io::Error::new(error.kind(), format!("{}: {error}", path.display()))
                    })?;
                }
            }
        }
        Err(damaged())
    }

    async fn put(&mut self, blobs: &mut Vec<(BlobName, Bytes)>) -> Result<()> {
        self.chats.extend(blobs.iter().map(|(name, _)| (name.org, name.chat)));
        try_join_all(blobs.drain(..).map(|(name, bytes)| self.blobs.put(name.org, name.chat, bytes))).await?;
        Ok(())
    }

    /// The database comes last, so there is no install until all its files are in place.
    async fn settle(self, config: &Config) -> Result<()> {
        self.staging.values().try_for_each(Staging::settle)?;
        self.loader.commit().await?;
        if config.database_url.is_none() {
            fs::rename(self.staging[DATA].sqlite_file(), config.sqlite_file())?;
        }
        Ok(File::open(&config.data)?.sync_all()?)
    }

    /// As far as it can be done: the error that led here is the one to tell.
    async fn remove_blobs(&self) {
        for &(org, chat) in &self.chats {
            if self.blobs.remove_all(org, chat).await.is_err() {
                return;
            }
        }
    }
}

/// A hidden folder inside the one that it is for. It goes when dropped, or after a crash with the next restore.
struct Staging {
    place: PathBuf,
    /// What lies in here moves to the place.
    files: PathBuf,
    folder: Folder,
}

impl Staging {
    fn new(place: &Path) -> Result<Self> {
        let _ = fs::remove_dir_all(place.join(STAGING));
        let files = place.join(STAGING).join("files");
        DirBuilder::new().recursive(true).mode(0o700).create(&files)?;
        Ok(Self { place: place.into(), folder: Folder::open(&files)?, files })
    }

    fn sqlite_file(&self) -> PathBuf {
        self.files.with_file_name(SQLITE_FILE)
    }

    fn settle(&self) -> io::Result<()> {
        move_all(&self.files, &self.place)?;
        portable::flush(&self.folder)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.place.join(STAGING));
    }
}

/// A folder that is there already, as one that a setting names, is filled instead of replaced.
fn move_all(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() && to.is_dir() {
            fs::set_permissions(&to, entry.metadata()?.permissions())?;
            move_all(&from, &to)?;
        } else {
            fs::rename(from, to)?;
        }
    }
    Ok(())
}
