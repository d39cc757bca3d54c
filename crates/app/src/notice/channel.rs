//! Each person's own email addresses and webhooks. A webhook's address goes in, and never comes out.

use std::collections::BTreeSet;

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    id::ChannelId,
    member::{self, Role},
    notice::{
        Topic,
        channel::{ChannelKind, ChannelRecord, Pace, Try},
        message::Message,
    },
    record::Caller,
};

use super::{mail, webhook::Webhook};
use crate::{App, Error, Result, audit, new_id, now, sharing};

/// For one person.
const MAX_CHANNELS: usize = 10;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Channel {
    pub id: ChannelId,
    pub kind: ChannelKind,
    /// An email address, or a webhook's host and the end of its address.
    pub label: String,
    pub topics: BTreeSet<Topic>,
    pub last_try: Option<Try>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Channels {
    pub items: Vec<Channel>,
    /// Whether the organization has a mail server.
    pub can_email: bool,
    /// What the links in messages start with.
    pub origin: String,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewChannel {
    pub kind: ChannelKind,
    /// A webhook's, an ntfy topic's, or for email the caller's own unless an admin gives another.
    #[schema(value_type = Option<String>, write_only)]
    pub address: Option<SecretString>,
    /// The access token of a protected ntfy topic.
    #[schema(value_type = Option<String>, write_only)]
    pub token: Option<SecretString>,
    /// All unless given.
    pub topics: Option<BTreeSet<Topic>>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ChannelChange {
    /// With none, nothing is sent there.
    pub topics: BTreeSet<Topic>,
}

/// What a channel keeps sealed.
#[derive(PartialEq, Serialize, Deserialize)]
enum Target {
    Email(String),
    Webhook(Webhook),
}

impl From<ChannelRecord> for Channel {
    fn from(ChannelRecord { id, kind, label, topics, last_try, .. }: ChannelRecord) -> Self {
        Self { id, kind, label, topics, last_try }
    }
}

impl App {
    pub async fn channels(&self, caller: &Caller) -> Result<Channels> {
        let records = self.store.read().await?.channels(caller.org, Some(caller.user)).await?;
        Ok(Channels {
            items: records.into_iter().map(Channel::from).collect(),
            can_email: self.stored_mail_server(caller.org).await?.is_some(),
            origin: self.config.origin.clone(),
        })
    }

    /// It sends nothing.
    pub async fn add_channel(&self, caller: &Caller, new: NewChannel) -> Result<Channel> {
        let NewChannel { kind, address, token, topics } = new;
        let [address, token] =
            [&address, &token].map(|it| it.as_ref().map_or("", |it| pasted(it.expose_secret())));
        if kind != ChannelKind::Ntfy && !token.is_empty() {
            return Err(Error::invalid("invalid", "Only an ntfy topic takes a token."));
        }
        let (label, target) = if kind == ChannelKind::Email {
            let address = self.email_address(caller, address).await?;
            (address.clone(), Target::Email(address))
        } else {
            let webhook = Webhook::parse(kind, address, token, caller.owns_install)?;
            (webhook.label(), Target::Webhook(webhook))
        };
        let (id, plain) = (new_id(), serde_json::to_string(&target).map_err(Error::internal)?);
        let record = ChannelRecord {
            id,
            org: caller.org,
            user: caller.user,
            kind,
            label,
            sealed: self.vault.seal(&plain.into(), &purpose(id))?,
            topics: topics.unwrap_or([Topic::Decisions, Topic::Failures, Topic::Words].into()),
            last_try: None,
            pace: Pace::default(),
        };
        let mut db = self.store.begin().await?;
        db.lock_organization(caller.org).await?;
        let held = db.channels(caller.org, Some(caller.user)).await?;
        if held.iter().any(|other| self.target(other).as_ref() == Some(&target)) {
            return Err(Error::conflict("exists", "You have added that address already."));
        } else if held.len() >= MAX_CHANNELS {
            let detail = format!("A person can have {MAX_CHANNELS} channels. Remove one first.");
            return Err(Error::conflict("too-many", detail));
        }
        db.insert_channel(&record).await?;
        audit::record(
            &mut db,
            caller,
            "channel.added",
            &format!("Sends their notices to {}", place(&record)),
        )
        .await?;
        db.commit().await?;
        Ok(record.into())
    }

    pub async fn change_channel(
        &self,
        caller: &Caller,
        id: ChannelId,
        change: ChannelChange,
    ) -> Result<Channel> {
        let record = ChannelRecord { topics: change.topics, ..self.own_channel(caller, id).await? };
        self.store.write().await?.set_channel_topics(id, &record.topics).await?;
        Ok(record.into())
    }

    pub async fn remove_channel(&self, caller: &Caller, id: ChannelId) -> Result<()> {
        let detail =
            format!("No longer sends their notices to {}", place(&self.own_channel(caller, id).await?));
        let mut db = self.store.begin().await?;
        db.delete_channel(id).await?;
        audit::record(&mut db, caller, "channel.removed", &detail).await?;
        Ok(db.commit().await?)
    }

    /// Sends a message now. If it is taken, what has failed to go there is tried again at once.
    pub async fn test_channel(&self, caller: &Caller, id: ChannelId) -> Result<Channel> {
        let record = self.own_channel(caller, id).await?;
        let text = "What waits for you, or fails, will reach you here.";
        let message = Message::new("A test from Workstead", text, self.link("/inbox", None));
        let failure = self.send_to(caller, &record, &message).await.err();
        let mut record = self.own_channel(caller, id).await?;
        if failure.is_none() {
            record.pace = revived(&record);
        }
        record.last_try = Some(Try { at: now(), failure: failure.clone() });
        self.store.write().await?.set_channel_state(id, record.last_try.as_ref(), record.pace).await?;
        self.notify(caller);
        failure.map_or(Ok(record.into()), |failure| Err(Error::invalid("not-sent", failure)))
    }

    /// A failure is in words for the channel's `holder`, and holds nothing of a webhook's address but its host.
    pub(super) async fn send_to(
        &self,
        holder: &Caller,
        channel: &ChannelRecord,
        message: &Message,
    ) -> Result<(), String> {
        let sending = async {
            match self.target(channel) {
                Some(Target::Email(address)) => self.send_email(holder.org, &address, message).await,
                Some(Target::Webhook(webhook)) => {
                    webhook.post(&self.boundaries, holder.owns_install, message).await
                }
                None => Err("Its address does not fit the data folder's secret.key. Add it again.".into()),
            }
        };
        super::delivery::in_time(sending).await
    }

    fn target(&self, channel: &ChannelRecord) -> Option<Target> {
        serde_json::from_str(self.vault.open(&channel.sealed, &purpose(channel.id))?.expose_secret()).ok()
    }

    async fn own_channel(&self, caller: &Caller, id: ChannelId) -> Result<ChannelRecord> {
        let own = self.store.read().await?.channels(caller.org, Some(caller.user)).await?;
        own.into_iter().find(|channel| channel.id == id).ok_or_else(|| Error::not_found("such channel"))
    }

    /// The mail server is the admins', so others cannot have it write to strangers.
    async fn email_address(&self, caller: &Caller, typed: &str) -> Result<String> {
        if self.stored_mail_server(caller.org).await?.is_none() {
            return Err(Error::conflict("no-mail-server", mail::NO_SERVER));
        }
        let own = sharing::participant(&mut self.store.read().await?, caller, caller.user).await?.email;
        let typed = Some(typed).filter(|typed| !typed.is_empty()).or(own.as_deref());
        let typed =
            typed.ok_or_else(|| Error::invalid("invalid", "Your account has no email address. Give one."))?;
        let address = member::email(mail::mailbox(typed)?.email.as_ref())?;
        if caller.role < Role::Admin && own.as_ref() != Some(&address) {
            return Err(Error::forbidden(
                "Only an admin can have email sent to another address than their account's.",
            ));
        }
        Ok(address)
    }
}

/// Its pace, without the pause that follows a failure.
pub(super) fn revived(channel: &ChannelRecord) -> Pace {
    let has_failed = channel.last_try.as_ref().is_some_and(|last| last.failure.is_some());
    if has_failed { Pace { rest_until: now(), ..channel.pace } } else { channel.pace }
}

/// Without what comes along when a value is copied from a page, a file or a shell.
pub(super) fn pasted(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}\"'`“”".contains(c))
}

/// For the audit log.
fn place(channel: &ChannelRecord) -> &str {
    channel.label.split('/').next().unwrap_or_default()
}

fn purpose(id: ChannelId) -> String {
    format!("channel {id}")
}
