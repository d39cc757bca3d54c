//! Sending what is owed to each channel. A crash in the middle can repeat a message, but never lose one.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use futures::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use tokio::sync::Mutex;
use uuid::Uuid;
use workstead_core::{
    approval::Request,
    errand::Errand,
    id::{ChannelId, WorkspaceId},
    notice::{
        Topic,
        channel::{ChannelRecord, MAX_ATTEMPTS, Pace, Try},
        message::Message,
    },
    record::{Caller, Owner},
};

use super::Notice;
use crate::{
    App, Result,
    feed::Change,
    inbox::{Approval, Inbox},
    now,
};

const TIMEOUT: Duration = Duration::from_secs(20);
/// How long others leave a channel to the process that sends to it.
const CLAIMED_FOR: SignedDuration = SignedDuration::from_mins(1);
const AT_ONCE: usize = 16;

/// What a process that is about to end must know of its own sending.
#[derive(Default)]
pub(crate) struct Outbox {
    is_used: AtomicBool,
    sending: Mutex<()>,
}

/// An item of the Inbox, before its secrets are masked.
struct Draft {
    folder: Option<Uuid>,
    title: String,
    text: String,
    path: String,
}

pub(super) async fn in_time<T>(sending: impl Future<Output = Result<T, String>>) -> Result<T, String> {
    let late = |_| {
        Err(format!("There was no answer within {} seconds. Check the address and port.", TIMEOUT.as_secs()))
    };
    tokio::time::timeout(TIMEOUT, sending).await.unwrap_or_else(late)
}

impl App {
    /// Follows a commit that may have stored deliveries.
    pub(crate) fn deliver_soon(&self) {
        self.outbox.is_used.store(true, Ordering::Relaxed);
        self.dispatch.send(self, Errand::Deliveries);
    }

    /// For a command with no server behind it, whose failure may be the very thing to tell of.
    pub async fn finish_deliveries(&self) {
        if self.outbox.is_used.load(Ordering::Relaxed)
            && let Err(error) = self.deliver().await
        {
            tracing::warn!(%error, "notices could not be sent, and wait for the next server");
        }
    }

    /// Sends all that is due, and returns when to look again.
    pub(crate) async fn deliver(&self) -> Result<Option<Timestamp>> {
        let _turn = self.outbox.sending.lock().await;
        let (owed, now) = (self.store.read().await?.owed_channels().await?, now());
        let due: Vec<_> = owed.iter().filter(|(_, at)| *at <= now).map(|(channel, _)| *channel).collect();
        let sent: Vec<_> =
            stream::iter(due).map(|it| self.deliver_to(it)).buffer_unordered(AT_ONCE).collect().await;
        sent.into_iter().collect::<Result<()>>()?;
        Ok(owed.into_iter().map(|(_, at)| at).min())
    }

    pub(super) fn link(&self, path: &str, workspace: Option<WorkspaceId>) -> String {
        let query = workspace.map(|workspace| format!("?workspace={workspace}")).unwrap_or_default();
        format!("{}{path}{query}", self.config.origin)
    }

    async fn deliver_to(&self, id: ChannelId) -> Result<()> {
        let mut db = self.store.begin().await?;
        let Some(channel) = db.claim_channel(id, now(), now() + CLAIMED_FOR).await? else { return Ok(()) };
        if db.member_record(channel.org, channel.user).await?.is_none() {
            db.delete_channel(id).await?;
            return Ok(db.commit().await?);
        }
        // Left by attempts that never came to their end.
        db.delete_deliveries(id, MAX_ATTEMPTS).await?;
        let (abouts, attempts): (BTreeSet<_>, Vec<_>) =
            db.attempt_deliveries(id, now()).await?.into_iter().unzip();
        let holder = db.member(channel.user, None).await?;
        db.commit().await?;

        let outcome = match self.message(&holder, &channel, &abouts).await {
            Ok(Some(message)) => Some(self.send_to(&holder, &channel, &message).await),
            Ok(None) => None,
            Err(error) => {
                tracing::warn!(%error, "a message could not be made");
                Some(Err("The message could not be made. The server's log says why.".into()))
            }
        };
        let (pace, over_after) = match outcome {
            None => (Pace { rest_until: now(), ..channel.pace }, 1),
            Some(Ok(())) => (channel.pace.after_sending(now()), 1),
            Some(Err(_)) => {
                (channel.pace.after_failing(now(), attempts.into_iter().max().unwrap_or(1)), MAX_ATTEMPTS)
            }
        };
        let last_try = outcome.map(|outcome| Try { at: now(), failure: outcome.err() }).or(channel.last_try);
        let mut db = self.store.begin().await?;
        db.set_channel_state(id, last_try.as_ref(), pace).await?;
        db.delete_deliveries(id, over_after).await?;
        db.commit().await?;
        self.live.announce(&holder, Change::Notices);
        Ok(())
    }

    /// It is made from the holder's Inbox as it is now, so it has nothing that is settled or no longer theirs.
    async fn message(
        &self,
        holder: &Caller,
        channel: &ChannelRecord,
        abouts: &BTreeSet<String>,
    ) -> Result<Option<Message>> {
        let is_owed = |about: String, topic| abouts.contains(&about) && channel.topics.contains(&topic);
        let Inbox { items: mut approvals, mut notices, .. } = self.inbox(holder).await?;
        approvals.retain(|approval| is_owed(approval.id.to_string(), Topic::Decisions));
        notices.retain(|notice| is_owed(notice.subject.key(), notice.topic));
        let mut messages = Vec::new();
        for draft in
            approvals.into_iter().map(Draft::of_approval).chain(notices.into_iter().map(Draft::of_notice))
        {
            let Draft { folder, title, text, path } = draft;
            let (there, owner) = match folder {
                Some(id) => {
                    let there = self.enter_holder(holder, id).await?;
                    let project = self.store.read().await?.project(&there, &id.to_string()).await?;
                    (
                        there,
                        Some(project.map_or(Owner::Agent(id.into()), |project| Owner::Project(project.id))),
                    )
                }
                None => (*holder, None),
            };
            let secrets = self.secrets(&there, owner.as_slice()).await?;
            let link = self.link(&path, (!there.in_personal).then_some(there.workspace));
            messages.push(Message::new(&secrets.mask(&title), &secrets.mask(&text), link));
        }
        Ok(Message::gather(messages, self.link("/inbox", None)))
    }
}

impl Draft {
    fn of_notice(Notice { title, text, uncut, path, folder_id, folder_name, count, .. }: Notice) -> Self {
        let [title, text] = uncut.unwrap_or([title, text]);
        let place = folder_name.map(|name| format!("{name} · ")).unwrap_or_default();
        let times = if count > 1 { format!(" ({count} times)") } else { String::new() };
        Self { folder: folder_id, title: format!("{place}{title}{times}"), text, path }
    }

    /// It leaves out the command or the change, which are to be read whole, where they are decided.
    fn of_approval(Approval { request, folder_id, folder_name, chat_id, chat_title, .. }: Approval) -> Self {
        let wish = match request {
            Request::Change { .. } => "change files".into(),
            Request::Command { .. } => "run a command".into(),
            Request::Outside { .. } => "run a command outside the boundary".into(),
            Request::Connector { name, .. } => format!("use {name}"),
            Request::Host { host, .. } => format!("reach {host}"),
            Request::Project { .. } => "set up a project".into(),
            Request::Report { .. } => "send a report".into(),
        };
        Self {
            folder: Some(folder_id),
            title: format!("{folder_name} · An agent asks to {wish}"),
            text: chat_title.map(|title| format!("\"{title}\" waits for your answer.")).unwrap_or_default(),
            path: chat_id.map_or("/inbox".into(), |chat| format!("/chats/{chat}")),
        }
    }
}
