//! Bringing in what another program, or another install, has written.
//!
//! An upload is staged, and then gone through twice by the same code: for the preview, and to import it.

mod chats;
mod contents;
mod files;
mod job;
mod places;
mod stage;

use std::{io, path::Path};

use bytes::Bytes;
use futures::Stream;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;
use workstead_core::{
    archive::MANIFEST,
    import::{Kind, Report, Source, left_out},
    record::Caller,
};

pub use self::stage::MAX_IMPORT_BYTES;
pub(crate) use self::stage::remove_stale_uploads;
use self::{job::Job, stage::Staged};
use crate::{App, Error, Result, blocking, new_id};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Import {
    /// The upload's. It is kept for a day, or until it is imported.
    pub id: Uuid,
    /// The name of the agent whose home takes the source's home files and chats, if it has any.
    pub agent: Option<String>,
    #[serde(flatten)]
    pub report: Report,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ImportChoice {
    /// The agent whose home takes home files and chats: the default one unless given. A new name makes one.
    pub agent: Option<String>,
}

impl App {
    /// Takes a zip, a tar that may be gzipped, or a JSON file, and returns the preview.
    pub async fn upload_import(
        &self,
        caller: &Caller,
        upload: impl Stream<Item = io::Result<Bytes>> + Unpin,
        choice: &ImportChoice,
    ) -> Result<Import> {
        let id = new_id();
        let staged = self.stage(caller, id, upload).await?;
        let preview = self.go_through(caller, id, &staged, choice, true).await;
        if preview.is_err() {
            self.unstage(caller, staged).await?;
        }
        preview
    }

    pub async fn preview_import(&self, caller: &Caller, id: Uuid, choice: &ImportChoice) -> Result<Import> {
        self.go_through(caller, id, &self.staged(caller, id).await?, choice, true).await
    }

    /// It goes on if whoever asked has gone. After a failure the upload stays, and can be imported again.
    pub async fn import(&self, caller: &Caller, id: Uuid, choice: ImportChoice) -> Result<Import> {
        let (app, caller) = (self.clone(), *caller);
        let work = async move {
            let staged = app.staged(&caller, id).await?;
            let import = app.go_through(&caller, id, &staged, &choice, false).await?;
            app.unstage(&caller, staged).await?;
            Ok(import)
        };
        tokio::spawn(work).await.map_err(Error::internal)?
    }

    pub async fn discard_import(&self, caller: &Caller, id: Uuid) -> Result<()> {
        self.unstage(caller, self.staged(caller, id).await?).await
    }

    async fn go_through(
        &self,
        caller: &Caller,
        id: Uuid,
        staged: &Staged,
        choice: &ImportChoice,
        is_preview: bool,
    ) -> Result<Import> {
        let folder = staged.folder.clone();
        let contents = blocking(move || contents::read(&folder)).await?;
        let (mut report, mut agent) = (Report::new(contents.found.source, is_preview), None);
        let is_archive = report.source == Source::Workstead;
        if is_archive {
            for root in &contents.found.roots {
                Box::pin(self.import_archive(caller, &staged.files().join(root), &mut report)).await?;
            }
        } else {
            let job = Job::new(self, caller, contents.files, &mut report);
            agent = Box::pin(job.run(contents.plan, choice)).await?;
        }
        for link in contents.links_out {
            report.skip(Kind::File, link, "It is a link that leads out of the source.");
        }
        for link in contents.links.into_iter().filter(|_| !is_archive) {
            report.skip(Kind::File, link, "It is a link, and none is followed.");
        }
        Ok(Import { id, agent, report })
    }
}

/// Writes a folder of this machine as an upload, without the content of what would not be imported.
pub fn pack_import(folder: &Path, out: impl io::Write) -> Result<()> {
    let inner = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_archive = inner.chain([folder.to_owned()]).any(|it| it.join(MANIFEST).exists());
    let stays_behind = |name: &str| !is_archive && left_out(name).is_some();
    if workstead_files::pack(folder, out, MAX_IMPORT_BYTES, stays_behind)? {
        Ok(())
    } else {
        Err(stage::too_large())
    }
}

fn bad_import(detail: impl std::fmt::Display) -> Error {
    Error::invalid("bad-import", detail)
}
