//! Files that people attach to messages. They are uploaded first, and become assets when the message is sent.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_agent::tools::image_type;
use workstead_core::{
    event::{Attachment, Body},
    id::ChatId,
    name,
    record::{Caller, Chat, Ground},
};
use workstead_files::Files;

use crate::{App, Error, Result, blocking, config::Record, place::Place, tree};

pub const MAX_ATTACHMENT_BYTES: usize = 25 * 1024 * 1024;
pub const MAX_ATTACHMENTS: usize = 20;
/// Among the assets, but in no list of them, so that other chats are not told what it holds.
pub(crate) const FOLDER: &str = ".attachments";

/// An upload, as a message names it.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Upload {
    pub id: String,
    pub name: String,
}

impl App {
    pub async fn upload(
        &self,
        caller: &Caller,
        chat: ChatId,
        name: &str,
        bytes: Bytes,
    ) -> Result<Attachment> {
        let name = name::file_name(name)?;
        self.chat(caller, chat).await?;
        let _room = self.reserve(caller, bytes.len()).await?;
        let id = self.blobs.put(caller.org, chat, bytes.clone()).await?;
        Ok(describe(chat, id, name, &bytes))
    }

    pub async fn blob(&self, caller: &Caller, chat: ChatId, id: &str) -> Result<Bytes> {
        self.chat(caller, chat).await?;
        self.blobs.get(caller.org, chat, id).await?.ok_or_else(|| Error::not_found("such file in this chat"))
    }

    /// Puts uploads where the chat's tools can read them.
    pub(crate) async fn attach(
        &self,
        caller: &Caller,
        chat: ChatId,
        place: &Place,
        uploads: Vec<Upload>,
    ) -> Result<Vec<Attachment>> {
        if uploads.len() > MAX_ATTACHMENTS {
            return Err(Error::invalid(
                "invalid",
                format!("A message can have {MAX_ATTACHMENTS} attachments at most."),
            ));
        }
        let mut attachments = Vec::new();
        for upload in uploads {
            let bytes = self.blob(caller, chat, &upload.id).await?;
            let attachment = describe(chat, upload.id, name::file_name(&upload.name)?, &bytes);
            if place.ground != Ground::Nothing {
                let _room = self.reserve(caller, bytes.len()).await?;
                lay_out(&place.record, &attachment, bytes).await?;
            } else if attachment.image().is_none() {
                let detail = format!(
                    "This agent has no home, so it can see images but cannot open \"{}\". Paste the text instead.",
                    attachment.name
                );
                return Err(Error::invalid("no-files", detail));
            }
            attachments.push(attachment);
        }
        Ok(attachments)
    }

    /// Uploads and attaches in one step, for a chat that is yet to be stored.
    pub(crate) async fn enclose(
        &self,
        caller: &Caller,
        chat: &Chat,
        name: &str,
        bytes: Bytes,
    ) -> Result<Attachment> {
        let _room = self.reserve(caller, 2 * bytes.len()).await?;
        let attachment =
            describe(chat.id, self.blobs.put(caller.org, chat.id, bytes.clone()).await?, name, &bytes);
        if let Some(owner) = chat.owner() {
            lay_out(&self.config.record(caller, owner.id()), &attachment, bytes).await?;
        }
        Ok(attachment)
    }

    /// Lays a chat's attachments out where it has moved to, and nowhere else.
    pub(crate) async fn take_attachments_along(
        &self,
        caller: &Caller,
        chat: ChatId,
        to: &Record,
    ) -> Result<()> {
        let records = self.config.records(caller);
        blocking(move || Ok(copies(&records, chat).try_for_each(fs::remove_dir_all)?)).await?;
        for event in self.log_tail(chat, |_| false).await? {
            let Body::Message(message) = event.body else { continue };
            for attachment in &message.attachments {
                lay_out(to, attachment, self.blob(caller, chat, &attachment.id).await?).await?;
            }
        }
        Ok(())
    }
}

async fn lay_out(record: &Record, attachment: &Attachment, bytes: Bytes) -> Result<()> {
    let (assets, path) = (record.assets(), attachment.path.clone());
    blocking(move || Ok(tree::made(&assets)?.write_file(&path, &bytes)?)).await
}

/// Where a chat's attachments lie among the assets.
fn folder(chat: ChatId) -> String {
    // An id's end is its random part.
    format!("{FOLDER}/{}", hex::encode(&chat.0.as_bytes()[10..]))
}

/// The folders, among all records, that hold a chat's attachments.
pub(crate) fn copies(records: &Path, chat: ChatId) -> impl Iterator<Item = PathBuf> + use<> {
    let records = fs::read_dir(records).into_iter().flatten().flatten();
    records
        .map(move |record| Record(record.path()).assets().join(folder(chat)))
        .filter(|copies| copies.exists())
}

/// The type comes from the bytes, never from the name or the sender.
pub(crate) fn describe(chat: ChatId, id: String, name: &str, bytes: &[u8]) -> Attachment {
    let media_type = image_type(bytes).unwrap_or("application/octet-stream").into();
    // The start of the hash keeps files of the same name apart.
    let path = format!("{}/{}/{name}", folder(chat), id.get(..8).unwrap_or(&id));
    Attachment { id, name: name.into(), media_type, size: bytes.len() as u64, path }
}
