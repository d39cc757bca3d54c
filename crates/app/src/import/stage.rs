//! Uploads that wait to be imported, unpacked in their workspace's folder, where they count against its quota.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use bytes::Bytes;
use futures::{Stream, StreamExt};
use tokio::io::AsyncWriteExt;
use uuid::Uuid;
use workstead_core::record::Caller;
use workstead_files::unpack::{Limits, Refusal};
use workstead_sandbox::ENTRY_BYTES;

use super::{
    bad_import,
    contents::{FILES, LINKS_OUT, unpack_into},
};
use crate::{App, Error, Result, blocking, trash};

/// Both packed and unpacked.
pub const MAX_IMPORT_BYTES: u64 = 10 << 30;
const MAX_ENTRIES: usize = 500_000;
const KEPT_FOR: Duration = Duration::from_hours(24);
const UPLOADS: &str = "imports";

/// An upload. While this is held, no other import works in its workspace, in any process.
pub(super) struct Staged {
    pub folder: PathBuf,
    _turn: File,
}

impl Staged {
    pub fn files(&self) -> PathBuf {
        self.folder.join(FILES)
    }
}

impl App {
    pub(super) async fn stage(
        &self,
        caller: &Caller,
        id: Uuid,
        upload: impl Stream<Item = io::Result<Bytes>> + Unpin,
    ) -> Result<Staged> {
        let upload = self.receive_upload(caller, upload).await?;
        let staged = self.take_turn(caller, id).await?;
        self.count_anew(caller).await?;
        let room = match self.gauge(caller) {
            Some(gauge) => gauge.room().await?,
            None => u64::MAX,
        };
        let entries =
            usize::try_from(room / ENTRY_BYTES).map_or(MAX_ENTRIES, |fitting| fitting.min(MAX_ENTRIES));
        let (limits, folder) = (Limits { bytes: room.min(MAX_IMPORT_BYTES), entries }, staged.folder.clone());
        let Err(refusal) = blocking(move || Ok(unpack_into(&folder, upload, limits))).await? else {
            self.count_anew(caller).await?;
            return Ok(staged);
        };
        self.unstage(caller, staged).await?;
        Err(match refusal {
            Refusal::Io(error) => error.into(),
            Refusal::TooLarge(_) if room < MAX_IMPORT_BYTES => {
                bad_import(format_args!("{refusal}. That is all the room that your storage quota leaves."))
            }
            _ => bad_import(format_args!("{refusal}.")),
        })
    }

    /// Into a file with no name, of which a crash leaves nothing.
    async fn receive_upload(
        &self,
        caller: &Caller,
        mut upload: impl Stream<Item = io::Result<Bytes>> + Unpin,
    ) -> Result<File> {
        let data = self.config.data.clone();
        // Its own errors name the path, which is not for everyone to see.
        let file =
            blocking(move || Ok(tempfile::tempfile_in(data).map_err(|error| io::Error::from(error.kind()))?));
        let (mut file, mut size, mut room) = (tokio::fs::File::from_std(file.await?), 0, Vec::new());
        while let Some(chunk) = upload.next().await {
            let chunk = chunk.map_err(|_| bad_import("The upload broke off. Send it again."))?;
            size += chunk.len() as u64;
            if size > MAX_IMPORT_BYTES {
                return Err(too_large());
            }
            room.extend(self.reserve(caller, chunk.len()).await?);
            file.write_all(&chunk).await?;
        }
        file.flush().await?;
        Ok(file.into_std().await)
    }

    /// Only whoever sent an upload finds it.
    pub(super) async fn staged(&self, caller: &Caller, id: Uuid) -> Result<Staged> {
        let staged = self.take_turn(caller, id).await?;
        if tokio::fs::try_exists(staged.folder.join(LINKS_OUT)).await? {
            Ok(staged)
        } else {
            Err(Error::not_found("such upload. It is kept for a day, or until it is imported"))
        }
    }

    pub(super) async fn unstage(&self, caller: &Caller, staged: Staged) -> Result<()> {
        blocking(move || {
            let whole = staged;
            Ok(trash::remove(&whole.folder)?)
        })
        .await?;
        self.count_anew(caller).await
    }

    async fn take_turn(&self, caller: &Caller, id: Uuid) -> Result<Staged> {
        let all = self.config.workspace_folder(caller.workspace).join(UPLOADS);
        let folder = all.join(format!("{}-{id}", caller.user));
        blocking(move || {
            fs::create_dir_all(&all)?;
            let turn = File::open(all)?;
            turn.lock()?;
            Ok(Staged { folder, _turn: turn })
        })
        .await
    }
}

/// Removes the uploads in a workspace's folder that are over a day old, or all of them, unless an import is at work.
pub(crate) fn remove_stale_uploads(workspace: &Path, all: bool) {
    let uploads = workspace.join(UPLOADS);
    let Some(_turn) = File::open(&uploads).ok().filter(|turn| turn.try_lock().is_ok()) else { return };
    for upload in fs::read_dir(uploads).into_iter().flatten().flatten() {
        let age =
            upload.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        if all || age.is_some_and(|age| age > KEPT_FOR) {
            // One that resists is tried again the next time.
            let _ = fs::remove_dir_all(upload.path());
        }
    }
}

pub(super) fn too_large() -> Error {
    bad_import(format_args!("That is over {} GB. Import it in parts.", MAX_IMPORT_BYTES >> 30))
}
