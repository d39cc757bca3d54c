//! Taking a snapshot: a copy of exactly what would leave, with the list of what would not.

use std::fs;

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    id::{ChatId, MediaId},
    memory::text::mask_shapes,
    publish::{
        Kind, LeftOut, Source, Taken,
        screen::Keys,
        transcript::{self, Said, Transcript},
    },
    record::{Caller, Owner},
};
use workstead_files::{Files, RelPath};
use workstead_sandbox::{ENTRY_BYTES, Masker};

use super::shelf::Waiting;
use crate::{App, Error, ErrorKind, Result, blocking, new_id, place, place::Place, tree};

const MAX_CHAT_BYTES: usize = 20 << 20;

/// One of `project`, `chat`, `project` with `item`, and `folder` with `file`.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSnapshot {
    /// The id or slug of the project whose publish folder is taken.
    pub project: Option<String>,
    /// Another folder of that project, for this once. It is read as a publish path is.
    pub publish: Option<String>,
    /// One item of that project's Gallery instead.
    pub item: Option<MediaId>,
    pub chat: Option<ChatId>,
    /// A project's id or slug, or an agent's id for its home.
    pub folder: Option<String>,
    /// The path of a picture, a video or a sound in that folder.
    pub file: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub id: Uuid,
    pub source: Source,
    pub title: String,
    /// The project's description, or the prompt that made the media. Only a remote site is told.
    pub description: String,
    /// The model that answered or made it. Only a remote site is told.
    pub model: String,
    /// A chat has the page that is made of its `messages`.
    pub files: Vec<Taken>,
    pub messages: Vec<Said>,
    pub left_out: Vec<LeftOut>,
}

impl Snapshot {
    fn new(id: Uuid, kind: Kind, subject: Uuid, title: String) -> Self {
        let (description, model, files, messages, left_out) = Default::default();
        let source = Source { kind, subject, file: String::new() };
        Self { id, source, title, description, model, files, messages, left_out }
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }
}

impl App {
    /// Nothing leaves until it is sent, which only the caller can do.
    pub async fn take_snapshot(&self, caller: &Caller, new: NewSnapshot) -> Result<Snapshot> {
        let (id, published) = (new_id(), self.published_shelf(caller.workspace));
        let waiting = published.waiting(caller.user, id);
        let taken = match (new.project, new.publish, new.item, new.chat, new.folder, new.file) {
            (Some(key), typed, None, None, None, None) => {
                self.snapshot_of_site(caller, &key, typed.as_deref(), id, &waiting).await
            }
            (Some(key), None, Some(item), None, None, None) => {
                let item = self.gallery_item(caller, &key, item).await?;
                let taken = self.snapshot_of_media(caller, &key, &item.path, id, &waiting).await;
                taken.map(|snapshot| Snapshot { description: item.prompt, model: item.model, ..snapshot })
            }
            (None, None, None, Some(chat), None, None) => {
                self.snapshot_of_chat(caller, chat, id, &waiting).await
            }
            (None, None, None, None, Some(folder), Some(file)) => {
                self.snapshot_of_media(caller, &folder, &file, id, &waiting).await
            }
            _ => {
                let detail =
                    "Give one of `project`, `chat`, `project` with `item`, and `folder` with `file`.";
                return Err(Error::invalid("invalid", detail));
            }
        };
        blocking(move || {
            let snapshot = taken.inspect_err(|_| drop(fs::remove_dir_all(&waiting.0)))?;
            fs::write(waiting.list(), serde_json::to_vec(&snapshot).map_err(Error::internal)?)?;
            published.thin_out()?;
            Ok(snapshot)
        })
        .await
    }

    pub async fn discard_snapshot(&self, caller: &Caller, id: Uuid) -> Result<()> {
        self.waiting_snapshot(caller, id).await?.1.discard().await
    }

    pub(super) async fn waiting_snapshot(&self, caller: &Caller, id: Uuid) -> Result<(Snapshot, Waiting)> {
        let waiting = self.published_shelf(caller.workspace).waiting(caller.user, id);
        blocking(move || {
            let list = fs::read(waiting.list()).ok().filter(|_| !waiting.has_lapsed());
            Ok((list.and_then(|list| serde_json::from_slice(&list).ok()).ok_or_else(gone)?, waiting))
        })
        .await
    }

    async fn snapshot_of_site(
        &self,
        caller: &Caller,
        key: &str,
        typed: Option<&str>,
        id: Uuid,
        to: &Waiting,
    ) -> Result<Snapshot> {
        let mut project = self.project_record(caller, key).await?;
        self.set_publish_path(caller, &mut project, typed)?;
        let (place, path) = (self.place_of(caller, Some(&project), None)?, RelPath::new(&project.publish)?);
        let mut snapshot = Snapshot::new(id, Kind::Site, project.id.0, project.name);
        snapshot.description = project.description;
        self.copy_into(caller, snapshot, place, path, to).await
    }

    async fn snapshot_of_media(
        &self,
        caller: &Caller,
        folder: &str,
        file: &str,
        id: Uuid,
        to: &Waiting,
    ) -> Result<Snapshot> {
        let place = self.folder_or_copy(caller, folder).await?;
        let path = RelPath::new(file).map_err(|error| Error::of_file(file, error))?;
        let kind = mime_guess::from_path(path.name()).first_or_octet_stream();
        if ![mime::IMAGE, mime::VIDEO, mime::AUDIO].contains(&kind.type_()) {
            let detail = format!("{file} is no picture, video or sound. Publish its folder as a site.");
            return Err(Error::invalid("bad-file", detail));
        }
        let mut snapshot = Snapshot::new(id, Kind::Media, place.owner.id(), path.name().into());
        snapshot.source.file = path.as_str().into();
        self.copy_into(caller, snapshot, place, path, to).await
    }

    async fn snapshot_of_chat(
        &self,
        caller: &Caller,
        chat: ChatId,
        id: Uuid,
        to: &Waiting,
    ) -> Result<Snapshot> {
        let chat = self.chat(caller, chat).await?;
        let owner = chat.owner().ok_or_else(place::unbound)?;
        if owner.project().is_some() {
            self.require_projects()?;
        }
        let (secrets, log) =
            (self.secrets(caller, &[owner]).await?, self.log_tail(chat.id, |_| false).await?);
        let site_key = self.publish_connection(caller).await.map(|connection| connection.key);
        let site_key = Masker::new(site_key.iter().map(SecretString::expose_secret));
        let (gauge, to) = (self.gauge(caller), to.files());
        blocking(move || {
            // Not as a memory entry is masked, which would take the tabs out of code.
            let mask = |text: &str| mask_shapes(&secrets.mask_known(&site_key.clone().whole(text)));
            let (title, transcript) =
                (transcript::title(&chat.title, &log, mask), Transcript::of(&log, mask));
            let page = transcript.page(&title);
            if page.len() > MAX_CHAT_BYTES {
                let detail = format!("This chat is over the limit of {} MB of text.", MAX_CHAT_BYTES >> 20);
                return Err(Error::invalid("too-large", detail));
            }
            let file = Taken { path: "index.html".into(), size: page.len() as u64 };
            let _room = gauge.map(|gauge| gauge.reserve_blocking(2 * file.size)).transpose()?;
            tree::made(&to)?.write_file(&file.path, page.as_bytes())?;
            let Transcript { messages, left_out, model } = transcript;
            let files = vec![file];
            Ok(Snapshot {
                model,
                files,
                messages,
                left_out,
                ..Snapshot::new(id, Kind::Chat, chat.id.0, title)
            })
        })
        .await
    }

    async fn copy_into(
        &self,
        caller: &Caller,
        snapshot: Snapshot,
        place: Place,
        path: RelPath,
        to: &Waiting,
    ) -> Result<Snapshot> {
        let (keys, gauge, to) =
            (self.keys_to_look_for(caller, place.owner).await?, self.gauge(caller), to.files());
        blocking(move || {
            let mut make_room = |bytes: u64| {
                gauge
                    .as_ref()
                    .map_or(Ok(()), |gauge| gauge.reserve_blocking(bytes.max(ENTRY_BYTES)).map(drop))
            };
            let (from, to) = (place.working(None)?, tree::made(&to)?);
            let copy = workstead_files::Snapshot::new(&from, &to, &keys, &mut make_room);
            let copy =
                if snapshot.source.kind == Kind::Site { copy.of_folder(&path) } else { copy.of_file(&path) }?;
            Ok(Snapshot { files: copy.files, left_out: copy.left_out, ..snapshot })
        })
        .await
    }

    /// Those that an agent in this project or home may have come by, and the caller's own for publishing.
    pub(crate) async fn keys_to_look_for(&self, caller: &Caller, owner: Owner) -> Result<Keys> {
        let (mut keys, grants) = (self.provider_keys(caller.org).await?, self.grants(caller, owner).await?);
        keys.extend(self.connector_secrets(caller).await?);
        keys.extend(grants.variables.into_values().chain(grants.github.map(|(_, token)| token)));
        keys.extend(self.publish_connection(caller).await.map(|connection| connection.key));
        // Its own error would quote them.
        let too_many = |_| Error::internal("There are too many keys to look for.");
        blocking(move || Keys::new(keys.iter().map(SecretString::expose_secret)).map_err(too_many)).await
    }
}

pub(super) fn gone() -> Error {
    Error::new(ErrorKind::NotFound, "not-found", "That snapshot has been sent, or is too old. Take another.")
}
