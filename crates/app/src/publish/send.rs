//! Sending a snapshot, which makes a publication or a new version of one.

use std::fs;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    publish::{Kind, PublicationRecord, Target},
    record::{Caller, Owner},
};
use workstead_files::Folder;
use workstead_store::Db;

use super::{
    KEY_START, LinkTemplate, NewSnapshot, Publication, Snapshot, manage::given, owner_of, shelf::Waiting,
    snapshot::gone, what,
};
use crate::{App, Error, ErrorKind, Result, audit, blocking, new_id, now, trash, vault};

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Sending {
    /// The remote site if the caller has connected one, and otherwise a link.
    pub to: Option<Target>,
    /// For a link. Null is never. If it is left out, a link that is in use keeps its end.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub expires_at: Option<Option<Timestamp>>,
}

impl App {
    /// Takes a snapshot of a project's publish folder, and sends it at once.
    pub async fn publish_project(
        &self,
        caller: &Caller,
        key: &str,
        sending: Sending,
        links: &LinkTemplate,
    ) -> Result<Publication> {
        let new = NewSnapshot { project: Some(key.into()), ..NewSnapshot::default() };
        let id = self.take_snapshot(caller, new).await?.id;
        let sent = self.send_snapshot(caller, id, sending, links).await;
        drop(self.discard_snapshot(caller, id).await);
        sent
    }

    /// If it fails, nothing is stored as published, and the snapshot can be sent again.
    pub async fn send_snapshot(
        &self,
        caller: &Caller,
        id: Uuid,
        sending: Sending,
        links: &LinkTemplate,
    ) -> Result<Publication> {
        let (snapshot, waiting) = self.waiting_snapshot(caller, id).await?;
        let target = match sending.to {
            None if self.publish_config(caller).await?.base_url.is_some() => Target::Remote,
            to => to.unwrap_or(Target::Link),
        };
        check(&snapshot, target, sending.expires_at.flatten())?;
        let (app, caller, links) = (self.clone(), *caller, links.clone());
        // In a task, so that what has left is recorded even if the request is given up.
        let sent = tokio::spawn(async move {
            let publication = match target {
                Target::Link => app.keep_at_link(&caller, &snapshot, &waiting, sending, &links).await?,
                Target::Remote => app.send_to_remote(&caller, &snapshot, &waiting, &links).await?,
            };
            drop(waiting.discard().await);
            Ok(publication)
        });
        sent.await.map_err(Error::internal)?
    }

    async fn keep_at_link(
        &self,
        caller: &Caller,
        snapshot: &Snapshot,
        waiting: &Waiting,
        sending: Sending,
        links: &LinkTemplate,
    ) -> Result<Publication> {
        let folder = waiting.files();
        let synced = blocking(move || Ok(Folder::open(&folder).and_then(|it| it.sync_snapshot())));
        unless_sent(synced.await?)?;

        let mut db = self.store.begin_in(caller).await?;
        let owner = owner_of(&mut db, caller, &snapshot.source).await?;
        let mut record = record_for(&mut db, caller, snapshot, None).await?;
        // Those who had a link that has expired do not get the new version.
        if record.versions.is_empty() || record.has_expired(now()) {
            record.address = format!("{KEY_START}{}", hex::encode(vault::random::<16>()?));
            record.expires_at = None;
        }
        record.expires_at = sending.expires_at.unwrap_or(record.expires_at);
        let dropped = record.add_version(now(), snapshot.files.len(), snapshot.bytes());
        enter(&mut db, caller, owner, snapshot, "at a link").await?;

        let (published, id, number) = (self.published_shelf(caller.workspace), record.id, record.shown);
        let dropped: Vec<_> = dropped.iter().map(|version| published.version(id, version.number)).collect();
        let (version, files, waiting) = (published.version(id, number), waiting.files(), waiting.clone());
        unless_sent(blocking(move || Ok(published.keep(&waiting, id, number).map_err(Into::into))).await?)?;
        let committed = links.commit(db, caller, record).await;
        // After any other failure, the commit may have gone through.
        if committed.as_ref().is_err_and(|error| error.kind == ErrorKind::DiskFull) {
            blocking(move || Ok(fs::rename(version, files)?)).await?;
        }
        let publication = committed?;
        blocking(move || Ok(dropped.iter().try_for_each(|version| trash::remove(version))?)).await?;
        Ok(publication)
    }

    async fn send_to_remote(
        &self,
        caller: &Caller,
        snapshot: &Snapshot,
        waiting: &Waiting,
        links: &LinkTemplate,
    ) -> Result<Publication> {
        let owner = owner_of(&mut self.store.read().await?, caller, &snapshot.source).await?;
        let connection = self.publish_connection(caller).await?;
        let address = self.post_to_remote(caller, &connection, snapshot, waiting).await?;

        let mut db = self.store.begin_in(caller).await?;
        let mut record = record_for(&mut db, caller, snapshot, Some(address.as_str())).await?;
        record.add_version(now(), snapshot.files.len(), snapshot.bytes());
        enter(&mut db, caller, owner, snapshot, &format!("to {}", connection.base_url.authority())).await?;
        links.commit(db, caller, record).await
    }
}

fn check(snapshot: &Snapshot, target: Target, expires_at: Option<Timestamp>) -> Result<()> {
    let detail = match (snapshot.source.kind, expires_at) {
        (Kind::Chat, _) if snapshot.messages.is_empty() => "Nothing has been said in this chat yet.",
        _ if snapshot.files.is_empty() => "The publish folder holds nothing that may leave. Choose another.",
        (_, Some(_)) if target == Target::Remote => {
            "Only a link can expire. A remote site keeps what it is sent."
        }
        (_, Some(end)) if end <= now() => "The link would have expired already. Give a later time.",
        _ => return Ok(()),
    };
    Err(Error::invalid("invalid", detail))
}

/// Of two requests that send one snapshot, the second finds its files gone.
fn unless_sent(result: Result<(), workstead_files::Error>) -> Result<()> {
    crate::tree::present(result)?.ok_or_else(gone)
}

/// The caller's link to the same source, or their publication of it at a `remote` address, or one with no version yet.
///
/// A site that gives a new address, as for a chat that has grown, still shows the old one, so that stays listed.
async fn record_for(
    db: &mut Db,
    caller: &Caller,
    Snapshot { source, title, .. }: &Snapshot,
    remote: Option<&str>,
) -> Result<PublicationRecord> {
    let target = if remote.is_some() { Target::Remote } else { Target::Link };
    Ok(match db.publication_of(caller, source, target, remote).await? {
        Some(record) => PublicationRecord { title: title.clone(), ..record },
        None => PublicationRecord {
            id: new_id(),
            workspace: caller.workspace,
            user: caller.user,
            source: source.clone(),
            target,
            address: remote.unwrap_or_default().into(),
            title: title.clone(),
            versions: Vec::new(),
            shown: 0,
            expires_at: None,
            published_at: now(),
        },
    })
}

async fn enter(db: &mut Db, caller: &Caller, owner: Owner, snapshot: &Snapshot, place: &str) -> Result<()> {
    let detail = format!("Published {} {place} ({} bytes)", what(&snapshot.source), snapshot.bytes());
    audit::record_in(db, caller, owner, "publish.sent", &detail).await
}
