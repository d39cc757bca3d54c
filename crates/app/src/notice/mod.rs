//! Telling people. A notice is raised and settled in the transaction that changes its subject.

mod channel;
mod delivery;
mod mail;
mod readers;
mod shown;
mod webhook;

use jiff::SignedDuration;
use uuid::Uuid;
use workstead_core::{
    approval::ApprovalRecord,
    connector::ConnectorRecord,
    notice::{self, NoticeRecord, Recipients, Subject, Topic, channel::ChannelRecord},
    origin::Origin,
    record::{Caller, Owner},
    run::{Failure, RunRecord},
};
use workstead_store::Db;

pub(crate) use self::delivery::Outbox;
use self::readers::{Readers, Told};
pub use self::{
    channel::{Channel, ChannelChange, Channels, NewChannel},
    mail::{MailSecurity, MailServer, MailSettings, NewMailServer},
    shown::{Dismissal, Notice},
};
use crate::{App, Result, feed::Change, new_id, now};

/// A failure that keeps coming is sent no more often than this.
const REMIND_EVERY: SignedDuration = SignedDuration::from_hours(24);
/// Whoever is watching a run has this long to answer it before a message goes out.
const TIME_TO_ANSWER: SignedDuration = SignedDuration::from_mins(5);
/// For one project or home. Older ones are still in their chats.
const MAX_WORDS: i64 = 50;
/// Far more than is shown, so that a long secret is still whole when a message is masked.
const MAX_STORED_CHARS: usize = 40_000;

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

/// A subject keeps the notice that it has. Only a failure's is brought up to date, and counts how often.
pub async fn raise(db: &mut Db, caller: &Caller, new: NewNotice) -> Result<()> {
    let NewNotice { subject, owner, to, title, text } = new;
    let record = NoticeRecord {
        id: new_id(),
        subject,
        owner,
        to,
        title: notice::excerpt(&title, MAX_STORED_CHARS),
        text: notice::excerpt(&text, MAX_STORED_CHARS),
        workspace: caller.workspace,
        count: 1,
        at: now(),
    };
    let (key, topic) = (subject.key(), subject.topic());
    let mut is_news = db.insert_notice(caller.org, &record).await?;
    match (topic, owner) {
        (Topic::Failures, _) if !is_news => {
            db.repeat_notice(&record).await?;
            is_news = db.resend_notice(&key, record.at - REMIND_EVERY).await?;
        }
        (Topic::Words, Some(owner)) => db.trim_words(caller.org, owner, MAX_WORDS).await?,
        _ => {}
    }
    if is_news { send_out(db, caller, &record).await } else { Ok(()) }
}

/// It does nothing if the subject has no notice.
pub async fn settle(db: &mut Db, subject: Subject) -> Result<()> {
    Ok(db.delete_notice(&subject.key()).await?)
}

async fn send_out(db: &mut Db, caller: &Caller, record: &NoticeRecord) -> Result<()> {
    let channels = db.channels(caller.org, None).await?;
    if !channels.is_empty()
        && let Some((_, folder)) = db.notice(&record.subject.key()).await?
    {
        let told = Readers::new(caller).told(db, &record.to, folder.as_ref()).await?;
        send(db, record, &told, &channels).await?;
    }
    Ok(())
}

/// For a transaction in which people lose access: sends what waited for them alone to those who now stand in.
pub(crate) async fn pass_on(db: &mut Db, caller: &Caller) -> Result<()> {
    let (mut readers, channels) = (Readers::new(caller), db.channels(caller.org, None).await?);
    if channels.is_empty() {
        return Ok(());
    }
    for (record, folder) in db.notices_to_pass_on(caller.org).await? {
        let told = readers.told(db, &record.to, folder.as_ref()).await?;
        if told.stand_in {
            send(db, &record, &told, &channels).await?;
        }
    }
    Ok(())
}

async fn send(db: &mut Db, record: &NoticeRecord, told: &Told, channels: &[ChannelRecord]) -> Result<()> {
    let (key, topic) = (record.subject.key(), record.subject.topic());
    for channel in channels.iter().filter(|it| it.topics.contains(&topic) && told.people.contains(&it.user)) {
        db.insert_delivery(&key, channel.id, record.at).await?;
    }
    if told.stand_in {
        db.mark_passed_on(&key).await?;
    }
    Ok(())
}

/// An approval is in the Inbox by itself. This has it sent to the person who is asked, unless they answer first.
pub(crate) async fn send_approval(db: &mut Db, caller: &Caller, approval: &ApprovalRecord) -> Result<()> {
    let channels = db.channels(caller.org, Some(caller.user)).await?;
    for channel in channels.iter().filter(|channel| channel.topics.contains(&Topic::Decisions)) {
        let is_unattended = match approval.scope.run {
            Some(run) => db.run(caller, run).await?.is_some_and(|run| run.is_unattended),
            None => false,
        };
        let due = approval.created_at + if is_unattended { SignedDuration::ZERO } else { TIME_TO_ANSWER };
        db.insert_delivery(&approval.id.to_string(), channel.id, due).await?;
    }
    Ok(())
}

/// For a run that nobody watched. False if its failure is for a task or a parent to deal with.
pub(crate) async fn raise_failure(
    db: &mut Db,
    caller: &Caller,
    run: &RunRecord,
    failure: Option<&Failure>,
) -> Result<bool> {
    let Some(failure) = failure.filter(|_| run.is_unattended && run.parent.is_none()) else {
        return Ok(false);
    };
    let Some(chat) = db.chat(caller, run.chat).await? else { return Ok(false) };
    let Some(owner) = chat.owner() else { return Ok(false) };
    let source = match chat.origin {
        Some(Origin::Step { .. }) => return Ok(false),
        Some(Origin::Sweep { placement, .. }) => placement.0,
        Some(Origin::Routine { routine }) => routine.0,
        Some(Origin::Heartbeat) => owner.id(),
        // A script makes a chat for each run, so its failures count as those of its person in its folder.
        None => Uuid::from_u128(owner.id().as_u128() ^ run.user.0.as_u128()),
    };
    let failed = NewNotice {
        subject: Subject::FailedRun { source, chat: Some(chat.id) },
        owner: Some(owner),
        to: Recipients::person(run.user),
        title: format!("Failed: {}", chat.title),
        text: failure.detail.clone(),
    };
    raise(db, caller, failed).await.map(|()| true)
}

impl App {
    /// Follows the commit of a transaction that raised or settled a notice.
    pub fn notify(&self, caller: &Caller) {
        self.live.announce(caller, Change::Notices);
        self.deliver_soon();
    }

    /// Tells whoever added a connector that a run in this project or home could not use it.
    pub(crate) async fn ask_to_sign_in(
        &self,
        caller: &Caller,
        owner: Owner,
        connector: &ConnectorRecord,
    ) -> Result<()> {
        let wanted = NewNotice {
            subject: Subject::SignIn { connector: connector.id },
            owner: Some(owner),
            to: Recipients::person(connector.made_by),
            title: format!("Sign in to {}", connector.name),
            text: "An agent could not use this connector, and cannot until someone signs in.".into(),
        };
        let mut db = self.store.begin().await?;
        raise(&mut db, caller, wanted).await?;
        db.commit().await?;
        self.notify(caller);
        Ok(())
    }
}
