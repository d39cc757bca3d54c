//! The chats of an export, one at a time.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::SystemTime,
};

use tokio::runtime::Handle;
use uuid::Uuid;
use workstead_core::{
    archive::{
        self,
        log::{self, Customs},
    },
    connector,
    event::Attachment,
    id::ChatId,
    sub_agent::SubAgent,
    turn::Blob,
};
use workstead_files::{Content, portable::secret};

use super::{Export, Packing};
use crate::Result;

impl Export {
    /// How many there are, without those of sub-agents.
    pub(super) fn write_chats(&self, out: &mut Packing<'_>) -> Result<u64> {
        let numbers = self.chat_numbers();
        let masks = out.is_writing();
        for (chat, file) in &self.chats {
            let folder = format!("{}/{}", archive::CHATS, numbers[&chat.id]);
            let stored = &|id: &str| self.blob(chat.id, id);
            let (blobs, kept_back) = Default::default();
            let mut leaving = Leaving { export: self, masks, numbers: &numbers, stored, blobs, kept_back };
            let lines = log::portable(
                &Handle::current().block_on(self.app.log_tail(chat.id, |_| false))?,
                &mut leaving,
            );
            out.json(&format!("{folder}/{}", archive::CHAT), file)?;
            out.lines(&format!("{folder}/{}", archive::LOG), &lines)?;
            for id in &leaving.blobs {
                let path = format!("{folder}/{}/{id}", archive::BLOBS);
                match leaving.open(id) {
                    Some(blob) => out.file(&path, blob)?,
                    None => out.leave_out(&path, "It cannot be read"),
                }
            }
            for (name, why) in leaving.kept_back {
                out.leave_out(&format!("{folder}/{}/{name}", archive::BLOBS), why);
            }
        }
        Ok(self.chats.iter().filter(|(chat, _)| chat.parent_id.is_none()).count() as u64)
    }

    fn blob(&self, chat: ChatId, id: &str) -> Option<Content> {
        let bytes = Handle::current().block_on(self.app.blobs.get(self.caller.org, chat, id)).ok()??;
        Some(Content::of_bytes(bytes.into(), SystemTime::now()))
    }

    pub(super) fn chat_numbers(&self) -> BTreeMap<ChatId, u32> {
        self.chats.iter().map(|(chat, _)| chat.id).zip(1..).collect()
    }
}

struct Leaving<'a> {
    export: &'a Export,
    /// Masking takes most of the time, and texts that are only counted need none.
    masks: bool,
    numbers: &'a BTreeMap<ChatId, u32>,
    /// Opens one of the chat's blobs.
    stored: &'a dyn Fn(&str) -> Option<Content>,
    /// Those that the log names.
    blobs: BTreeSet<String>,
    /// Attachments, by name, with why.
    kept_back: BTreeMap<String, &'static str>,
}

impl Leaving<'_> {
    fn open(&self, id: &str) -> Option<Content> {
        (self.stored)(id)
    }
}

impl Customs for Leaving<'_> {
    fn text(&self, text: &str) -> String {
        if self.masks { (self.export.mask)(text) } else { text.into() }
    }

    fn is_personal(&self, tool: &str) -> bool {
        self.export.memory_connectors.iter().any(|slug| connector::belongs_to(tool, slug))
    }

    fn attachment(&mut self, attachment: Attachment) -> Option<Attachment> {
        let judged =
            self.open(&attachment.id).map(|mut file| secret(&self.export.keys, &attachment.name, &mut file));
        if let Some(why) = judged.and_then(Result::ok).unwrap_or(Some("It cannot be read")) {
            self.kept_back.insert(attachment.name, why);
            return None;
        }
        self.blobs.insert(attachment.id.clone());
        Some(Attachment { path: format!("{}/{}", archive::BLOBS, attachment.id), ..attachment })
    }

    fn picture(&mut self, picture: Blob) -> Option<Blob> {
        self.blobs.insert(picture.id.clone());
        Some(picture)
    }

    /// The id of its chat spells that chat's number.
    fn sub_agent(&mut self, SubAgent { name, chat_id, .. }: SubAgent) -> Option<SubAgent> {
        let number = *self.numbers.get(&chat_id)?;
        Some(SubAgent { name, chat_id: Uuid::from_u128(number.into()).into(), run_id: Uuid::nil().into() })
    }
}
