//! Starting a run that no person asked for just now, in a chat of its own.

use workstead_core::{
    errand::Errand,
    event::{Body, Message},
    id::CopyId,
    origin::Origin,
    record::{Caller, Chat, Owner},
    run::RunRecord,
    tools::Switches,
};
use workstead_store::Db;

use crate::{App, Result, chat, feed::Change, run::numbered, search};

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

impl Unattended {
    pub async fn store(&self, db: &mut Db, caller: &Caller) -> Result<()> {
        let message = Body::Message(Message { text: self.text.clone(), ..Message::default() });
        db.insert_chat(caller, &self.chat).await?;
        search::index_title(db, self.chat.id, &self.chat.title).await?;
        db.insert_run(&self.run).await?;
        db.append(&self.run, &numbered(&self.run, 0, vec![message])).await?;
        Ok(())
    }
}

impl App {
    /// Only reads, and must come before the transaction.
    pub(crate) async fn unattended(&self, caller: &Caller, assignment: Assignment) -> Result<Unattended> {
        let Assignment { owner, origin, title, text, tools, copy, errand } = assignment;
        let blank = chat::blank(owner, self.statuses(caller).await?.first());
        let chat = Chat { title, tools, origin: Some(origin), copy_id: copy, ..blank };
        let setup = self.setup(caller, chat).await?;
        let model = match setup.model() {
            Some(model) => model,
            None => self.default_model(caller).await?,
        };
        let run = self.new_run(caller, setup.chat.id, &model, 1);
        let run = RunRecord { is_unattended: true, errand: Some(errand), ..run };
        Ok(Unattended { chat: setup.chat, run, text })
    }

    /// Once it is stored for good.
    pub(crate) fn set_off(&self, caller: &Caller, stored: Unattended) {
        self.live.announce(caller, Change::Chat { id: stored.chat.id });
        self.dispatch.dispatch(self, stored.run);
    }
}
