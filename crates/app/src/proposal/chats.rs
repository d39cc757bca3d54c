//! A chat and its private copy: getting one before a run, and losing it once its proposal is decided.

use workstead_core::{
    errand::Errand,
    event::Body,
    id::{ChatId, CopyId},
    memory::RunLink,
    piece::{Piece, Topic},
    proposal::{Acceptance, ProposalStatus},
    record::{Caller, Chat, Owner},
    run::RunRecord,
};
use workstead_store::Db;

use super::{Record, new_record, put};
use crate::{App, Error, Result, feed::Change, run::numbered};

/// Notes, in the transaction that stores a run, that a proposal is to follow it. False if the chat is about to lose
/// its copy, and the run must not be stored.
pub(crate) async fn enter(db: &mut Db, caller: &Caller, chat: &Chat, run: &RunRecord) -> Result<bool> {
    let (Some(project), Some(copy)) = (chat.project_id, chat.copy_id) else {
        return Ok(!chat.wants_copy());
    };
    if matches!(run.errand, Some(Errand::Task(_))) {
        // A task says for itself when the work on its copy is over.
        return Ok(true);
    }
    let mut record: Record = match db.lock_proposal(copy).await? {
        Some(record) if record.status.is_decided() => return Ok(false),
        Some(record) => record,
        None => {
            let mut record = new_record(caller, project, copy);
            record.details.is_unattended = chat.origin.is_some() && !chat.private_copy;
            record
        }
    };
    let link = RunLink { chat_id: chat.id, run_id: run.id };
    if !record.runs.contains(&link) {
        record.runs.push(link);
        (record.status, record.user, record.chat) = (ProposalStatus::Working, caller.user, Some(chat.id));
        put(db, caller, &mut record).await?;
    }
    Ok(true)
}

pub(crate) fn allow_copy(is_on: bool, owner: Option<Owner>) -> Result<()> {
    if is_on && owner.and_then(Owner::project).is_none() {
        return Err(Error::invalid(
            "invalid",
            "Only a chat in a project can work on a private copy. Name a project.",
        ));
    }
    Ok(())
}

/// `owner` is where the chat is about to be.
pub(crate) async fn ask_for_copy(db: &mut Db, chat: &Chat, is_on: bool, owner: Option<Owner>) -> Result<()> {
    allow_copy(is_on, owner)?;
    if chat.private_copy != is_on && !chat.empty {
        let detail = "A private copy is asked for before a chat's first message. Start a new chat.";
        return Err(Error::conflict("copy-fixed", detail));
    }
    Ok(db.set_private_copy(chat.id, is_on).await?)
}

impl App {
    /// Sees to it that a chat which wants a copy has one that can be worked on.
    pub(crate) async fn provide_copy(&self, caller: &Caller, id: ChatId) -> Result<()> {
        let chat = self.chat(caller, id).await?;
        let Some(project) = chat.project_id.filter(|_| chat.wants_copy()) else { return Ok(()) };
        if let Some(copy) = chat.copy_id {
            let Some(decided) = self.record_of_copy(copy).await?.filter(|record| record.status.is_decided())
            else {
                return Ok(());
            };
            if self.finish_proposal(caller, &decided).await?.is_some_and(|now| !now.status.is_decided()) {
                return Ok(());
            }
            self.store.write().await?.release_copy(project, copy).await?;
        }
        let copy = self.make_copy(caller, project, None).await?;
        if !self.store.write().await?.give_copy(id, project, copy).await? {
            self.discard_copy(caller, copy).await?;
        }
        Ok(())
    }

    /// After something other than a run has changed a chat's copy.
    pub(crate) async fn copy_has_changed(&self, caller: &Caller, chat: ChatId) -> Result<()> {
        let Some(copy) = self.chat(caller, chat).await?.copy_id else { return Ok(()) };
        self.reopen_proposal(caller, copy, |record| record.chat == Some(chat)).await.map(drop)
    }

    pub(super) async fn reopen_proposal(
        &self,
        caller: &Caller,
        copy: CopyId,
        prepare: impl FnOnce(&mut Record) -> bool,
    ) -> Result<bool> {
        let renewed = self.amend_proposal(caller, copy, |record| {
            let is_wanted = !record.status.is_decided() && prepare(record);
            record.status = ProposalStatus::Working;
            is_wanted
        });
        let is_renewed = renewed.await?.is_some();
        self.dispatch.send(self, Errand::Proposal(copy));
        Ok(is_renewed)
    }

    /// Takes the copy from its chats. An agent that may go on hears what became of its changes.
    pub(super) async fn release_chats(&self, caller: &Caller, record: &Record) -> Result<()> {
        let mut db = self.store.begin().await?;
        let chats = db.release_copy(record.project, record.copy).await?;
        if let Some((chat, text)) = record.chat.filter(|chat| chats.contains(chat)).zip(fate(record))
            && let Some(run) = db.latest_run(chat).await?.filter(|run| run.outcome.is_some())
        {
            let (note, last) =
                (Body::Note(Piece::new(Topic::Undo, "A proposal", text)), db.last_seq(chat).await?);
            db.append(&run, &numbered(&run, last, vec![note])).await?;
        }
        db.commit().await?;
        for id in chats {
            self.live.signal(id);
            self.live.announce(caller, Change::Chat { id });
        }
        Ok(())
    }
}

/// `None` if the files are as the agent left them.
fn fate(record: &Record) -> Option<String> {
    let is_whole = Acceptance { revision: None, as_shown: false, ..record.details.acceptance.clone() }
        == Acceptance::default();
    let what = match record.status {
        ProposalStatus::Rejected => "rejected your changes so far",
        ProposalStatus::Accepted if !is_whole => "accepted only part of your changes so far",
        _ => return None,
    };
    Some(format!(
        "The person {what}. You now work on a fresh copy of the folder. Read files again before you rely on them."
    ))
}
