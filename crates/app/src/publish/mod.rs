//! Publishing a site, a chat or a picture, at a link of Workstead's own or to a remote llms.py site.
//!
//! A snapshot is taken first, and sent in a second step, so what a person was shown is what leaves. No tool
//! leads here: only a person publishes.

mod connection;
mod manage;
mod remote;
mod send;
mod shelf;
mod snapshot;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;
use workstead_core::{
    id::{ChatId, PublicationId, UserId},
    member::Member,
    part::Part,
    publish::{Kind, PublicationRecord, Source, Target, Version, publish_path},
    record::{Caller, Cursor, Owner, ProjectRecord},
};
use workstead_store::Db;

pub(crate) use self::connection::forget_connection;
pub use self::{
    connection::{NewPublishConfig, PublishConfig},
    manage::PublicationChange,
    send::Sending,
    snapshot::{NewSnapshot, Snapshot},
};
use crate::{
    App, Error, ErrorKind, Page, Paging, Result, agent, now, place,
    preview::{Site, TICKET},
};

/// What the key of a link starts with, and a preview's ticket never does.
pub const KEY_START: char = 'p';

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Publication {
    pub id: PublicationId,
    pub title: String,
    pub source: Source,
    pub target: Target,
    /// Whoever has it can see what was published.
    pub published_url: String,
    /// The number of the version that visitors get.
    pub version: u32,
    /// The newest first.
    pub versions: Vec<Version>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub expires_at: Option<Timestamp>,
    pub expired: bool,
    #[schema(value_type = String, format = DateTime)]
    pub published_at: Timestamp,
    pub user_id: UserId,
    pub user_name: String,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PublicationQuery {
    /// The id of a chat, or of a project or an agent, whose chats are included.
    pub of: Option<Uuid>,
}

/// The address that links have for a caller, with [`TICKET`] for the key.
#[derive(Clone)]
pub struct LinkTemplate(pub String);

impl App {
    /// Where people's browsers reach the server, as far as its settings tell.
    pub fn origin(&self) -> &str {
        &self.config.origin
    }

    pub fn require_publishing(&self) -> Result<()> {
        if self.disabled().contains(&Part::Publish) {
            let detail = "Publishing is off on this server. Its operator turns it on with `publish.enabled`.";
            return Err(Error::new(ErrorKind::NotFound, "publishing-off", detail));
        }
        Ok(())
    }

    pub async fn publications(
        &self,
        caller: &Caller,
        query: &PublicationQuery,
        paging: &Paging,
        links: &LinkTemplate,
    ) -> Result<Page<Publication>> {
        let mut db = self.store.read().await?;
        let records = db.publications(caller, query.of, paging.cursor()?, paging.rows()).await?;
        let members = db.members(caller.org).await?;
        let shown = records.into_iter().map(|record| {
            let maker = members.iter().find(|member| member.id == record.user);
            links.show(record, maker)
        });
        Ok(paging.page(shown.collect(), |shown| Cursor::new(shown.published_at, shown.id.0)))
    }

    /// What a link shows now to whoever has it. `root` is the path at which they have its `/`.
    pub async fn published(&self, key: &str, root: &str) -> Result<(Kind, Site)> {
        let found = match self.require_publishing() {
            Ok(()) => self.store.read().await?.published_link(key).await?,
            Err(_) => None,
        };
        let is_served = |(record, is_of_project): &(PublicationRecord, bool)| {
            !record.has_expired(now()) && (!is_of_project || self.require_projects().is_ok())
        };
        let (record, _) = found.filter(is_served).ok_or_else(|| {
            let detail = "There is nothing at this link. It may have expired, or have been revoked.";
            Error::new(ErrorKind::NotFound, "not-found", detail)
        })?;
        let folder = self.published_shelf(record.workspace).version(record.id, record.shown);
        let moved_to = Some(root).filter(|root| *root != "/" && record.source.kind == Kind::Site);
        Ok((record.source.kind, Site::published(folder, moved_to)))
    }

    pub(crate) fn set_publish_path(
        &self,
        caller: &Caller,
        project: &mut ProjectRecord,
        typed: Option<&str>,
    ) -> Result<()> {
        let Some(typed) = typed else { return Ok(()) };
        let real = self.config.project_folder(caller, project)?;
        // Anyone else could test a guess at the server's path.
        let known = if caller.owns_install { real.as_path() } else { self.tenancy(caller).folder(&real) };
        project.publish = publish_path(typed, &known.to_string_lossy(), &project.slug)?;
        Ok(())
    }
}

impl LinkTemplate {
    fn show(&self, record: PublicationRecord, maker: Option<&Member>) -> Publication {
        let published_url = match record.target {
            Target::Link => {
                let name = record.source.file.rsplit('/').next().unwrap_or_default();
                let root = self.0.replacen(TICKET, &record.address, 1);
                remote::below(&root, &[name]).map_or(root, Into::into)
            }
            Target::Remote => record.address.clone(),
        };
        Publication {
            expired: record.has_expired(now()),
            id: record.id,
            title: record.title,
            source: record.source,
            target: record.target,
            published_url,
            version: record.shown,
            versions: record.versions,
            expires_at: record.expires_at,
            published_at: record.published_at,
            user_id: record.user,
            user_name: maker.map(Member::label).unwrap_or_default(),
        }
    }

    async fn commit(&self, mut db: Db, caller: &Caller, record: PublicationRecord) -> Result<Publication> {
        db.put_publication(caller, &record).await?;
        let maker = db.member_record(caller.org, record.user).await?;
        db.commit().await?;
        Ok(self.show(record, maker.as_ref()))
    }
}

/// The project or home that a source lies in, if that is still open to the caller.
async fn owner_of(db: &mut Db, caller: &Caller, source: &Source) -> Result<Owner> {
    if source.kind == Kind::Chat {
        let chat = db.chat(caller, ChatId(source.subject)).await?;
        return chat.ok_or_else(|| Error::not_found("such chat"))?.owner().ok_or_else(place::unbound);
    }
    let key = source.subject.to_string();
    if let Some(project) = db.project(caller, &key).await? {
        return Ok(Owner::Project(project.id));
    }
    let agents = db.agents(caller).await?;
    Ok(Owner::Agent(agent::find(&agents, &key).map_err(|_| Error::not_found("such project or home"))?.id))
}

/// For the audit log, which holds neither an address nor a private name.
fn what(source: &Source) -> String {
    match source.kind {
        Kind::Site => "the site".into(),
        Kind::Chat => format!("the chat {}", source.subject),
        Kind::Media => "a media file".into(),
    }
}
