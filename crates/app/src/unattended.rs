//! Starting a run that no person asked for just now, in a chat of its own.

use workstead_core::{
    errand::Errand,
    event::{Body, Message},
    id::{ChatId, CopyId, Seq},
    origin::Origin,
    record::{Caller, Chat, Owner},
    run::RunRecord,
    tools::Switches,
};
use workstead_store::{ChatChange, Db};

use crate::{App, Result, chat, feed::Change, now, run::numbered, search};

pub(crate) struct Assignment {
    pub owner: Owner,
    pub origin: Origin,
    pub title: String,
    pub text: String,
    pub tools: Switches,
    pub copy: Option<CopyId>,
    /// What is seen to once the run has ended.
    pub errand: Errand,
}

/// A chat and its run, which are stored in the same transaction as whatever calls for them.
pub(crate) struct Unattended {
    pub chat: Chat,
    pub run: RunRecord,
    text: String,
}

fn message(text: &str) -> Body {
    Body::Message(Message { text: text.into(), ..Message::default() })
}

impl Assignment {
    fn chat(&self, status: &str) -> Chat {
        let (title, tools) = (self.title.clone(), self.tools.clone());
        Chat {
            title,
            tools,
            origin: Some(self.origin),
            copy_id: self.copy,
            ..chat::blank(self.owner, status)
        }
    }
}

impl Unattended {
    pub async fn store(&self, db: &mut Db, caller: &Caller) -> Result<()> {
        db.insert_chat(caller, &self.chat).await?;
        search::index_title(db, self.chat.id, &self.chat.title).await?;
        db.insert_run(&self.run).await?;
        db.append(&self.run, &numbered(&self.run, 0, vec![message(&self.text)])).await?;
        crate::proposal::enter(db, caller, &self.chat, &self.run).await?;
        Ok(())
    }
}

impl App {
    /// Only reads, and must come before the transaction.
    pub(crate) async fn unattended(&self, caller: &Caller, assignment: Assignment) -> Result<Unattended> {
        let setup = self.setup(caller, assignment.chat(self.statuses(caller).await?.first())).await?;
        let model = match setup.model() {
            Some(model) => model,
            None => self.default_model(caller).await?,
        };
        let run = self.unattended_run(caller, setup.chat.id, &model, 1, assignment.errand);
        Ok(Unattended { chat: setup.chat, run, text: assignment.text })
    }

    /// Makes and stores one within a transaction, for a caller who knows the model.
    pub(crate) async fn assign(
        &self,
        db: &mut Db,
        caller: &Caller,
        assignment: Assignment,
        model: &str,
    ) -> Result<RunRecord> {
        let chat = assignment.chat(db.statuses(caller).await?.first());
        let run = self.unattended_run(caller, chat.id, model, 1, assignment.errand);
        let unattended = Unattended { chat, run, text: assignment.text };
        unattended.store(db, caller).await?;
        Ok(unattended.run)
    }

    /// Stores a run that goes on where the chat's last one ended, so that nothing is done twice.
    pub(crate) async fn resume(
        &self,
        db: &mut Db,
        caller: &Caller,
        chat: ChatId,
        model: &str,
        errand: Errand,
        text: Option<&str>,
    ) -> Result<RunRecord> {
        db.update_chat(caller, chat, ChatChange { active_at: Some(now()), ..ChatChange::default() }).await?;
        let last_seq = db.last_seq(chat).await?;
        let run = self.unattended_run(caller, chat, model, last_seq + 1, errand);
        db.insert_run(&run).await?;
        db.append(&run, &numbered(&run, last_seq, text.map(message).into_iter().collect())).await?;
        Ok(run)
    }

    fn unattended_run(
        &self,
        caller: &Caller,
        chat: ChatId,
        model: &str,
        first_seq: Seq,
        errand: Errand,
    ) -> RunRecord {
        RunRecord {
            is_unattended: true,
            errand: Some(errand),
            ..self.new_run(caller, chat, model, first_seq)
        }
    }

    /// Once it is stored for good.
    pub(crate) fn set_off(&self, caller: &Caller, stored: Unattended) {
        self.live.announce(caller, Change::Chat { id: stored.chat.id });
        self.dispatch.dispatch(self, stored.run);
    }
}
