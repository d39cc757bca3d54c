//! Files that people attach to messages. They are uploaded first, and become assets when the message is sent.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_agent::tools::image_type;
use workstead_core::{event::Attachment, id::ChatId, name, record::Caller};
use workstead_files::Files;

use crate::{App, Error, Result, blocking, config::Record, place::Place, tree};

pub const MAX_ATTACHMENT_BYTES: usize = 25 * 1024 * 1024;
pub const MAX_ATTACHMENTS: usize = 20;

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
            let (assets, path) = (place.record.assets(), attachment.path.clone());
            blocking(move || Ok(tree::made(&assets)?.write_file(&path, &bytes)?)).await?;
            attachments.push(attachment);
        }
        Ok(attachments)
    }
}

/// Where a chat's attachments lie among the assets: hidden, so that other chats are not told of them.
fn folder(chat: ChatId) -> String {
    // An id's end is its random part.
    format!(".attachments/{}", hex::encode(&chat.0.as_bytes()[10..]))
}

/// The folders, among all records, that hold a chat's attachments.
pub(crate) fn copies(records: &Path, chat: ChatId) -> impl Iterator<Item = PathBuf> + use<> {
    let records = fs::read_dir(records).into_iter().flatten().flatten();
    records
        .map(move |record| Record(record.path()).assets().join(folder(chat)))
        .filter(|copies| copies.exists())
}

/// Takes a chat's attachments along to where it has moved.
pub(crate) fn take_along(records: &Path, chat: ChatId, to: &Record) -> Result<()> {
    let to = to.assets().join(folder(chat));
    if let Some(from) = copies(records, chat).next().filter(|_| !to.exists()) {
        to.parent().map(fs::create_dir_all).transpose()?;
        fs::rename(from, to)?;
    }
    Ok(())
}

/// The type comes from the bytes, never from the name or the sender.
fn describe(chat: ChatId, id: String, name: &str, bytes: &[u8]) -> Attachment {
    let media_type = image_type(bytes).unwrap_or("application/octet-stream").into();
    // The start of the hash keeps files of the same name apart.
    let path = format!("{}/{}/{name}", folder(chat), id.get(..8).unwrap_or(&id));
    Attachment { id, name: name.into(), media_type, size: bytes.len() as u64, path }
}
