//! A workspace's connectors: adding, changing, trying and removing them.

mod link;
mod pool;
mod reach;
mod secrets;
mod shown;
mod sign_in;
mod tools;

use std::collections::BTreeMap;

use secrecy::SecretString;
use serde::Deserialize;
use utoipa::ToSchema;
use workstead_core::{
    connector::{self, ConnectorRecord, Reach, Server, SharedFolder, paste},
    member::Role,
    name::{self, MAX_NAME_CHARS, NameError},
    record::Caller,
};
use workstead_store::Db;

pub(crate) use self::pool::Pool;
use self::secrets::Secrets;
pub use self::{
    shown::{Connector, ConnectorState},
    sign_in::Callback,
};
use crate::{App, Error, Page, Result, audit, blocking, cluster::Order, feed::Change, member, new_id};

const MAX_CONNECTORS: usize = 100;
/// It is sent with every request of the chats that have the connector.
const MAX_DESCRIPTION_CHARS: usize = 200;
const DEFAULT_TIMEOUT: u32 = 120;
const MAX_TIMEOUT: u32 = 3600;
/// The web app has the page that a sign-in comes back to at this name.
const CALLBACK: &str = "callback";

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewConnectors {
    /// The usual `mcpServers` JSON, one entry of it, or an address.
    #[schema(value_type = String, write_only)]
    pub config: SecretString,
    /// In place of the name in it, if it has one server.
    pub name: Option<String>,
}

/// What is left out stays as it is.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ConnectorChange {
    pub name: Option<String>,
    /// Tells agents what it is for.
    pub description: Option<String>,
    /// As for a new one, with one server.
    #[schema(value_type = Option<String>, write_only)]
    pub config: Option<SecretString>,
    /// Values for its placeholders. An empty one is removed.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, String>, write_only)]
    pub secrets: BTreeMap<String, SecretString>,
    pub working_folder: Option<bool>,
    pub folders: Option<Vec<SharedFolder>>,
    pub hosts: Option<Vec<String>>,
    /// In seconds.
    pub timeout: Option<u32>,
}

impl App {
    pub async fn connectors(&self, caller: &Caller) -> Result<Page<Connector>> {
        let records = self.store.read().await?.connectors(caller).await?;
        Ok(records.into_iter().map(|record| self.shown_connector(caller, record)).collect())
    }

    pub async fn connector(&self, caller: &Caller, key: &str) -> Result<Connector> {
        Ok(self.shown_connector(caller, self.connector_record(caller, key).await?))
    }

    /// By id or slug.
    pub(crate) async fn connector_record(&self, caller: &Caller, key: &str) -> Result<ConnectorRecord> {
        find(&mut self.store.read().await?, caller, key).await
    }

    /// Adds all of them or none. Nothing is started until [`Self::test_connector`].
    pub async fn add_connectors(&self, caller: &Caller, new: NewConnectors) -> Result<Page<Connector>> {
        let mut servers = secrets::parse(&new.config)?;
        match (&mut servers[..], new.name) {
            ([(name, _)], Some(chosen)) => *name = chosen,
            (_, Some(_)) => return Err(Error::invalid("invalid", "A name can be given to one server only.")),
            (_, None) => {}
        }
        let mut db = self.store.begin_in(caller).await?;
        let mut all = db.connectors(caller).await?;
        let first_new = all.len();
        if first_new + servers.len() > MAX_CONNECTORS {
            let detail = format!("A workspace can have {MAX_CONNECTORS} connectors at most. Remove some.");
            return Err(Error::invalid("invalid", detail));
        }
        for (name, server) in servers {
            let mut record = blank(caller, &name, server.clone())?;
            if all.iter().any(|other| other.slug == record.slug) {
                return Err(Error::name_taken("connector", &record.slug));
            }
            let mut secrets = Secrets::default();
            record.server = secrets.lift(caller, server);
            self.seal_secrets(&mut record, secrets)?;
            // A switch can be set before its connector is there, and was not meant for this one.
            db.forget_connector(caller, &record.slug).await?;
            db.put_connector(caller, &record).await?;
            note(&mut db, caller, &record, "connector.added", &format!("Added, {}", outline(&record)))
                .await?;
            all.push(record);
        }
        db.commit().await?;
        self.live.announce(caller, Change::Connectors);
        Ok(all.drain(first_new..).map(|record| self.shown_connector(caller, record)).collect())
    }

    /// It ends the connector's connections.
    pub async fn change_connector(
        &self,
        caller: &Caller,
        key: &str,
        change: ConnectorChange,
    ) -> Result<Connector> {
        let mut db = self.store.begin_in(caller).await?;
        let old = find_own(&mut db, caller, key).await?;
        let mut record = old.clone();
        if let Some(name) = &change.name {
            record.name = name::line("name", name, MAX_NAME_CHARS)?.into();
        }
        if let Some(description) = &change.description {
            record.description = name::prose("description", description, MAX_DESCRIPTION_CHARS)?;
        }
        record.timeout = change.timeout.unwrap_or(old.timeout);
        if !(1..=MAX_TIMEOUT).contains(&record.timeout) {
            return Err(Error::invalid("invalid", format!("The time-out is 1 to {MAX_TIMEOUT} seconds.")));
        }
        record.reach = self.changed_reach(caller, &old.reach, &change)?;
        let given = self.change_server(caller, &mut record, &change)?;
        if record.server != old.server || record.reach != old.reach || !given.is_empty() {
            record.problem = None;
            let given = if given.is_empty() { String::new() } else { format!(". Set {}", given.join(", ")) };
            note(
                &mut db,
                caller,
                &record,
                "connector.changed",
                &format!("Changed, {}{given}", outline(&record)),
            )
            .await?;
        }
        self.replace_connector(db, caller, record).await
    }

    /// For good, with its secrets, its switches and what its program has stored.
    pub async fn delete_connector(&self, caller: &Caller, key: &str) -> Result<()> {
        let mut db = self.store.begin_in(caller).await?;
        let record = find_own(&mut db, caller, key).await?;
        db.delete_connector(&record).await?;
        db.forget_connector(caller, &record.slug).await?;
        note(&mut db, caller, &record, "connector.removed", "Removed").await?;
        db.commit().await?;
        self.everywhere(Order::EndConnector(record.id)).await?;
        self.live.announce(caller, Change::Connectors);
        let folder = self.config.record(caller, record.id.0);
        self.everywhere(Order::EndBoundary(folder.scratch())).await?;
        blocking(move || Ok(workstead_files::remove(&folder.0))).await.map(drop)
    }

    /// Connects afresh and lists its tools. A failure is no error: the answer tells of it.
    pub async fn test_connector(&self, caller: &Caller, key: &str) -> Result<Connector> {
        let mut record = self.connector_record(caller, key).await?;
        self.everywhere(Order::EndConnector(record.id)).await?;
        if record.problem.take().is_some() {
            self.store.write().await?.set_problem(&record, None).await?;
        }
        let (app, tester) = (self.clone(), *caller);
        // In a task of its own, as a request is dropped when its sender goes away.
        let testing =
            tokio::spawn(async move { drop(app.using(&tester, &record, None, |_| async { Ok(()) }).await) });
        testing.await.map_err(Error::internal)?;
        self.connector(caller, key).await
    }

    async fn replace_connector(
        &self,
        mut db: Db,
        caller: &Caller,
        mut record: ConnectorRecord,
    ) -> Result<Connector> {
        record.revision += 1;
        db.put_connector(caller, &record).await?;
        db.commit().await?;
        self.everywhere(Order::EndConnector(record.id)).await?;
        self.live.announce(caller, Change::Connectors);
        Ok(self.shown_connector(caller, record))
    }
}

fn blank(caller: &Caller, name: &str, server: Server) -> Result<ConnectorRecord> {
    let name = name::line("name", name, MAX_NAME_CHARS)?;
    let slug = match connector::slug(name).as_str() {
        "" => return Err(NameError::NoLetters.into()),
        CALLBACK => format!("{CALLBACK}-mcp"),
        slug => slug.into(),
    };
    Ok(ConnectorRecord {
        id: new_id(),
        slug,
        name: name.into(),
        description: String::new(),
        made_by: caller.user,
        revision: 0,
        server,
        reach: Reach::default(),
        timeout: DEFAULT_TIMEOUT,
        sealed_secrets: None,
        sealed_sign_in: None,
        catalog: None,
        problem: None,
    })
}

async fn find(db: &mut Db, caller: &Caller, key: &str) -> Result<ConnectorRecord> {
    let found = if key.contains('\0') { None } else { db.connector(caller, key).await? };
    found.ok_or_else(|| Error::not_found(format_args!("connector \"{key}\"")))
}

/// Whoever changes a connector gets what every project sends to it.
fn may_change(caller: &Caller, record: &ConnectorRecord) -> bool {
    let role = if record.made_by == caller.user { Role::Member } else { Role::Admin };
    member::require(caller, role).is_ok()
}

async fn find_own(db: &mut Db, caller: &Caller, key: &str) -> Result<ConnectorRecord> {
    let record = Some(find(db, caller, key).await?).filter(|record| may_change(caller, record));
    record.ok_or_else(|| {
        Error::forbidden("Only the member who added this connector, or an admin, can change it.")
    })
}

async fn note(db: &mut Db, by: &Caller, record: &ConnectorRecord, action: &str, detail: &str) -> Result<()> {
    audit::About { kind: "Connector", name: &record.name, is_private: !by.in_shared }
        .record(db, by, action, detail)
        .await
}

/// For the audit log, which holds no secret and no server path.
fn outline(ConnectorRecord { server, reach, .. }: &ConnectorRecord) -> String {
    match server {
        Server::Http { url, .. } => {
            format!("at {}", url.split(['/', '?']).take(3).collect::<Vec<_>>().join("/"))
        }
        Server::Stdio { command, .. } => format!(
            "running {}, {} the working folder, with {} other folders and {}",
            command.rsplit('/').next().unwrap_or_default(),
            if reach.working_folder { "in" } else { "without" },
            reach.folders.len(),
            if reach.hosts.is_empty() { "any host".into() } else { format!("{} hosts", reach.hosts.len()) },
        ),
    }
}

impl From<paste::PasteError> for Error {
    fn from(error: paste::PasteError) -> Self {
        Self::invalid("bad-config", error)
    }
}
