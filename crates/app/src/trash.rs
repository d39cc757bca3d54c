//! The trash, from which what was deleted can be restored for a while.

use std::io;

use uuid::Uuid;
use workstead_core::{
    id::ChatId,
    record::{Caller, Cursor, Workspace},
    trash::{KEPT_FOR, Remains, Trashed},
};
pub(crate) use workstead_files::remove;

use crate::{App, Error, Page, Paging, Result, attachment, blocking, feed::Change, now, skill};

impl App {
    pub async fn trash(&self, caller: &Caller, paging: &Paging) -> Result<Page<Trashed>> {
        let items = self.store.read().await?.trash(caller, paging.cursor()?, paging.rows()).await?;
        Ok(paging.page(items, |item| Cursor::new(item.deleted_at, item.id)))
    }

    /// A project, agent or workspace whose name has been taken meanwhile comes back under a numbered one.
    pub async fn restore(&self, caller: &Caller, id: Uuid) -> Result<Trashed> {
        let mut db = self.store.begin_in(caller).await?;
        let (mut item, remains) =
            db.trashed(caller, id).await?.ok_or_else(|| Error::not_found("such item in the trash"))?;
        db.take_from_trash(caller, id).await?;
        match remains {
            Remains::Chat => {
                db.set_chat_deleted(caller, ChatId(id), None).await?;
                db.commit().await?;
                self.live.announce(caller, Change::Chat { id: ChatId(id) });
            }
            Remains::Project(project) => item.name = self.restore_project(caller, db, project).await?,
            Remains::Agent(agent) => item.name = self.restore_agent(caller, db, agent).await?,
            Remains::Skill => self.restore_skill(caller, db, &item).await?,
            Remains::Routine { folder, routine, timing } => {
                self.restore_routine(caller, db, folder, routine, &timing).await?;
            }
            Remains::Workspace(workspace) => {
                item.name = self.restore_workspace(caller, db, workspace).await?;
            }
            // Copying may take long, so it happens outside the transaction, which is rolled back.
            Remains::File { tree, path } => {
                drop(db);
                self.restore_content(caller, id, &self.former_spot(caller, &tree, &path).await?).await?;
            }
            Remains::Removed { tree, path } => {
                drop(db);
                self.restore_removed(caller, id, &self.former_spot(caller, &tree, &path).await?).await?;
            }
        }
        Ok(item)
    }

    /// Removes for good what has been in the trash long enough, old checkpoints, expired tokens and the
    /// personal memory of members who were removed as long ago.
    /// It also takes up embedding that was left undone.
    pub async fn tidy(&self) -> Result<()> {
        self.store.write().await?.delete_expired_tokens(now()).await?;
        self.store.write().await?.purge_personal_memory(now() - KEPT_FOR).await?;
        self.tidy_notices().await?;
        self.resume_embedding().await?;
        let old = self.store.read().await?.old_trash(now() - KEPT_FOR).await?;
        for (id, user) in old {
            let caller = self.store.read().await?.on_behalf_of(user, id).await?;
            if let Err(error) = self.purge(&caller, id).await {
                tracing::warn!(%id, %error, "not all files of an item in the trash could be removed");
            }
        }
        self.tidy_copies().await?;
        self.tidy_publications().await?;
        self.prune_proposals().await?;
        self.prune_checkpoints().await?;
        self.tidy_own_folders().await
    }

    /// Every path that it removes is named by the item's id, so a linked folder cannot be among them.
    pub(crate) async fn purge(&self, caller: &Caller, id: Uuid) -> Result<()> {
        let mut db = self.store.begin_in(caller).await?;
        let Some((_, remains)) = db.trashed(caller, id).await? else { return Ok(()) };
        db.take_from_trash(caller, id).await?;
        let ((chats, mut owners), own) = if let Remains::Workspace(Workspace { id, .. }) = remains {
            (db.purge_workspace(id).await?, vec![self.config.workspace_folder(id)])
        } else {
            db.purge_grants(caller, id).await?;
            db.purge_process(id).await?;
            db.purge_tasks(id).await?;
            db.purge_skills(id).await?;
            db.purge_schedules(id).await?;
            db.purge_memory(id).await?;
            db.purge_library(id).await?;
            db.purge_imports(caller, id).await?;
            db.purge_gallery(id).await?;
            crate::proposal::purge(&mut db, caller, id).await?;
            (
                (db.purge_chats(caller, id).await?, vec![id.to_string()]),
                self.config.all_that_belongs_to(caller, id),
            )
        };
        db.commit().await?;
        for chat in &chats {
            self.blobs.remove_all(caller.org, *chat).await?;
        }
        self.purge_publications(caller.workspace).await?;
        let (records, checkpoints) = (self.config.records(caller), self.checkpoints.clone());
        let skills = matches!(remains, Remains::Skill).then(|| self.config.skills(caller));
        blocking(move || {
            let unshelved = skills.map(|all| skill::unshelve(&all, id));
            owners.extend(chats.iter().map(ToString::to_string));
            let copies = chats.into_iter().flat_map(|chat| attachment::copies(&records, chat));
            let removals: Vec<_> = own.into_iter().chain(copies).map(|path| remove(&path)).collect();
            Ok(removals
                .into_iter()
                .chain(unshelved)
                .chain([checkpoints.purge(&owners)])
                .collect::<io::Result<()>>()?)
        })
        .await
    }
}
