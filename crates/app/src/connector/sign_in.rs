//! Signing a connector in. All of the workspace's runs that have it then act as whoever did.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use parking_lot::{Mutex, MutexGuard};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;
use utoipa::ToSchema;
use workstead_agent::connector::{Keeper, SignIn};
use workstead_core::{
    connector::{ConnectorRecord, Problem, Server},
    notice::Subject,
    record::Caller,
};

use super::{CALLBACK, Connector, find_own, note};
use crate::{App, Error, Result, notice};

const LIFE: Duration = Duration::from_mins(15);

/// Where a service has sent the browser back to.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ConnectorCallback)]
pub struct Callback {
    #[schema(value_type = String, write_only)]
    pub url: SecretString,
}

/// The sign-ins that have begun: the latest of each connector.
#[derive(Default)]
pub(super) struct Waiting(Mutex<VecDeque<Begun>>);

struct Begun {
    caller: Caller,
    connector: ConnectorRecord,
    sign_in: SignIn,
    at: Instant,
}

impl Waiting {
    fn current(&self) -> MutexGuard<'_, VecDeque<Begun>> {
        let mut all = self.0.lock();
        all.retain(|begun| begun.at.elapsed() < LIFE);
        all
    }

    fn add(&self, begun: Begun) {
        let mut all = self.current();
        all.retain(|other| other.connector.id != begun.connector.id);
        all.push_back(begun);
    }

    /// Only who began one can finish it, so nobody is lured into signing another's connector in.
    fn take(&self, caller: &Caller, state: &str) -> Option<Begun> {
        let mut all = self.current();
        let is_it = |begun: &Begun| {
            begun.caller.user == caller.user
                && parameter(&begun.sign_in.url, "state").as_deref() == Some(state)
        };
        let at = all.iter().position(is_it)?;
        all.remove(at)
    }
}

impl App {
    /// Gives the service's page, which sends the browser back to the web app at `site`.
    pub async fn begin_connector_sign_in(&self, caller: &Caller, key: &str, site: &Url) -> Result<Url> {
        let connector = find_own(&mut self.store.read().await?, caller, key).await?;
        let (server, mask) = self.open_secrets(&connector).fill(&connector.server, "").map_err(refusal)?;
        let Server::Http { url, headers, oauth } = server else {
            return Err(Error::invalid("invalid", "A program has no sign-in. Give it its keys as secrets."));
        };
        let remote = self.remote(caller, &connector, &url, &headers).map_err(refusal)?;
        let callback = site.join(&format!("/connectors/{CALLBACK}")).map_err(Error::internal)?;
        let challenge = connector.problem.as_ref().and_then(|problem| problem.challenge.as_deref());
        let sign_in = Box::pin(SignIn::begin(&remote, oauth.unwrap_or_default(), challenge, &callback)).await;
        let sign_in = sign_in.map_err(|problem| refusal(mask.problem(problem)))?;
        let url = sign_in.url.clone();
        self.connections.sign_ins.add(Begun { caller: *caller, connector, sign_in, at: Instant::now() });
        Ok(url)
    }

    /// It holds for the workspace in which it was begun, whichever the caller names.
    pub async fn finish_connector_sign_in(&self, caller: &Caller, callback: Callback) -> Result<Connector> {
        let over =
            || Error::invalid("sign-in-over", "This sign-in has expired, or is not yours. Start it again.");
        let url = Url::parse(callback.url.expose_secret().trim()).map_err(|_| over())?;
        let state = parameter(&url, "state").ok_or_else(over)?;
        let begun = self.connections.sign_ins.take(caller, &state).ok_or_else(over)?;
        let Some(code) = parameter(&url, "code") else {
            let reason = parameter(&url, "error_description").or_else(|| parameter(&url, "error"));
            let detail = format!(
                "The service refused the sign-in: {}",
                reason.as_deref().unwrap_or("no reason given")
            );
            return Err(refusal(Problem::new(detail)));
        };
        let kept =
            begun.sign_in.finish(&code, &state, parameter(&url, "iss").as_deref()).await.map_err(refusal)?;

        let caller = &Caller { role: caller.role, ..begun.caller };
        let mut db = self.store.begin_in(caller).await?;
        let record = find_own(&mut db, caller, &begun.connector.id.to_string()).await?;
        if record.revision != begun.connector.revision {
            return Err(over());
        }
        let sealed_sign_in = Some(self.vault.seal(&kept.into(), &purpose(&record))?);
        note(&mut db, caller, &record, "connector.signed-in", "Signed in").await?;
        notice::settle(&mut db, Subject::SignIn { connector: record.id }).await?;
        let shown = self
            .replace_connector(db, caller, ConnectorRecord { sealed_sign_in, problem: None, ..record })
            .await?;
        self.notify(caller);
        self.test_connector(caller, &shown.slug).await
    }

    pub async fn sign_connector_out(&self, caller: &Caller, key: &str) -> Result<Connector> {
        let mut db = self.store.begin_in(caller).await?;
        let mut record = find_own(&mut db, caller, key).await?;
        if record.sealed_sign_in.take().is_some() {
            record.problem =
                Some(Problem { detail: "It was signed out.".into(), challenge: Some("Bearer".into()) });
            note(&mut db, caller, &record, "connector.signed-out", "Signed out").await?;
        }
        self.replace_connector(db, caller, record).await
    }
}

/// The sign-in of one revision of a connector.
pub(super) struct Kept {
    pub app: App,
    pub caller: Caller,
    pub connector: ConnectorRecord,
}

#[async_trait]
impl Keeper for Kept {
    async fn load(&self) -> Result<Option<String>, String> {
        let Self { app, caller, connector } = self;
        let now =
            app.connector_record(caller, &connector.id.to_string()).await.map_err(|error| error.detail)?;
        let sealed = now.sealed_sign_in.filter(|_| now.revision == connector.revision);
        Ok(sealed.and_then(|it| app.vault.open(&it, &purpose(connector))).map(|it| it.expose_secret().into()))
    }

    async fn save(&self, sign_in: String) -> Result<(), String> {
        let Self { app, connector, .. } = self;
        let saving = async {
            let sealed = app.vault.seal(&sign_in.into(), &purpose(connector))?;
            Ok(app.store.write().await?.renew_sign_in(connector, sealed).await?)
        };
        saving.await.map_err(|error: Error| error.detail)
    }
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into())
}

fn refusal(Problem { detail, .. }: Problem) -> Error {
    Error::invalid("sign-in-failed", detail)
}

fn purpose(record: &ConnectorRecord) -> String {
    format!("connector {} sign-in", record.id)
}
