//! Telling people. A notice is raised and settled in the transaction that changes its subject.

use workstead_core::{
    errand::Errand,
    notice::{self, MAX_TEXT_CHARS, MAX_TITLE_CHARS, NoticeRecord, Recipients, Subject},
    record::{Caller, Owner},
};
use workstead_store::Db;

use crate::{App, Result, feed::Change, new_id, now};

pub struct NewNotice {
    pub subject: Subject,
    /// Only those who may see it are told. With none, any member of the organization may be.
    pub owner: Option<Owner>,
    pub to: Recipients,
    /// It must make sense alone, beside the name of the project. This and the text may be any text, and are cut.
    pub title: String,
    /// It may leave by email and webhook.
    pub text: String,
}

/// A subject that already waits for a decision keeps the notice that it has.
pub async fn raise(db: &mut Db, caller: &Caller, new: NewNotice) -> Result<()> {
    let NewNotice { subject, owner, to, title, text } = new;
    let record = NoticeRecord {
        id: new_id(),
        subject,
        owner,
        to,
        title: notice::line(&title, MAX_TITLE_CHARS),
        text: notice::excerpt(&text, MAX_TEXT_CHARS),
        workspace: caller.workspace,
        count: 1,
        at: now(),
    };
    db.insert_notice(caller.org, &record).await?;
    Ok(())
}

/// It does nothing if the subject has no notice.
pub async fn settle(db: &mut Db, subject: Subject) -> Result<()> {
    Ok(db.delete_notice(&subject.key()).await?)
}

impl App {
    /// Follows the commit of a transaction that raised or settled a notice.
    pub fn notify(&self, caller: &Caller) {
        self.live.announce(caller, Change::Inbox);
        self.dispatch.send(self, Errand::Deliveries);
    }
}
