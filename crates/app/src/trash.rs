//! Deleting, which can be taken back for a while.

use std::fs;

use jiff::SignedDuration;
use workstead_core::{
    id::ChatId,
    record::{Caller, Chat, Cursor, Trashed},
};
use workstead_store::{ChatChange, PurgedChat};

use crate::{App, Page, Paging, Result, attachment, blocking, chat::no_such_chat, feed::Change, now};

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(24 * 30);

impl App {
    /// Stops the chat's run and moves it to the trash. No folder is touched.
    pub async fn delete_chat(&self, caller: &Caller, id: ChatId) -> Result<()> {
        loop {
            if let Some(run) = self.chat(caller, id).await?.active_run_id {
                self.stop_run(caller, run).await?;
            }
            let mut db = self.store.begin().await?;
            db.update_chat(caller, id, ChatChange::default()).await?;
            // With the chat locked, no message can start a run between this look and the deletion.
            if db.chat(caller, id).await?.ok_or_else(no_such_chat)?.active_run_id.is_none() {
                db.set_chat_deleted(caller, id, Some(now())).await?;
                db.commit().await?;
                self.live.announce(caller, Change::Chat { id });
                return Ok(());
            }
        }
    }

    pub async fn trash(&self, caller: &Caller, paging: &Paging) -> Result<Page<Trashed>> {
        let items = self.store.read().await?.trash(caller, paging.cursor()?, paging.rows()).await?;
        Ok(paging.page(items, |item| Cursor::new(item.deleted_at, item.id.0)))
    }

    pub async fn restore(&self, caller: &Caller, id: ChatId) -> Result<Chat> {
        self.store.write().await?.set_chat_deleted(caller, id, None).await?;
        let chat = self.chat(caller, id).await?;
        self.live.announce(caller, Change::Chat { id });
        Ok(chat)
    }

    /// Removes for good what has been in the trash long enough, and tokens that have expired.
    pub async fn tidy(&self) -> Result<()> {
        self.store.write().await?.delete_expired_tokens(now()).await?;
        let purged = self.store.write().await?.purge_chats(now() - KEPT_FOR).await?;
        for PurgedChat { id, org, workspace } in purged {
            self.blobs.remove_all(org, id).await?;
            let records = self.config.records(workspace);
            blocking(move || {
                for record in fs::read_dir(records).into_iter().flatten() {
                    let copies = record?.path().join("assets").join(attachment::folder(id));
                    if copies.exists() {
                        fs::remove_dir_all(copies)?;
                    }
                }
                Ok(())
            })
            .await?;
        }
        Ok(())
    }
}
