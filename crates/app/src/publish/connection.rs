//! Each person's own connection to a remote llms.py site.

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;
use workstead_core::record::Caller;
use workstead_store::Db;

use crate::{App, Error, Result, audit};

const MAX_TEXT_BYTES: usize = 2000;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PublishConfig {
    /// Null if the caller has connected no site. The key is never returned.
    pub base_url: Option<String>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewPublishConfig {
    /// Such as `https://ai.llmspy.org`.
    pub base_url: String,
    #[schema(value_type = String, format = Password)]
    pub api_key: SecretString,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    base_url: Url,
    sealed_key: String,
}

pub(super) struct Connection {
    pub base_url: Url,
    pub key: SecretString,
}

impl App {
    pub async fn publish_config(&self, caller: &Caller) -> Result<PublishConfig> {
        let stored = self.stored_connection(caller).await?;
        Ok(PublishConfig { base_url: stored.map(|it| it.base_url.as_str().trim_end_matches('/').into()) })
    }

    /// It takes the key each time, so that a stored one never goes to another site.
    pub async fn set_publish_config(&self, caller: &Caller, new: NewPublishConfig) -> Result<PublishConfig> {
        let base_url = checked_url(&new.base_url, caller.owns_install)?;
        let key = new.api_key.expose_secret().trim_start_matches('\u{feff}').trim();
        if key.is_empty() || key.len() > MAX_TEXT_BYTES || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::invalid("invalid", "Give the site's API key alone, with no spaces."));
        }
        let sealed_key = self.vault.seal(&key.into(), &purpose(caller, &base_url))?;
        let detail = format!("Connected {} for publishing", base_url.authority());
        let stored = serde_json::to_string(&Stored { base_url, sealed_key }).map_err(Error::internal)?;
        let mut db = self.store.begin().await?;
        db.put_setting(caller.org, &setting(caller), Some(&stored)).await?;
        audit::record(&mut db, caller, "publish.connected", &detail).await?;
        db.commit().await?;
        self.publish_config(caller).await
    }

    pub async fn delete_publish_config(&self, caller: &Caller) -> Result<()> {
        let Some(Stored { base_url, .. }) = self.stored_connection(caller).await? else { return Ok(()) };
        let (mut db, detail) = (self.store.begin().await?, format!("Disconnected {}", base_url.authority()));
        forget_connection(&mut db, caller).await?;
        audit::record(&mut db, caller, "publish.disconnected", &detail).await?;
        Ok(db.commit().await?)
    }

    pub(super) async fn publish_connection(&self, caller: &Caller) -> Result<Connection> {
        let missing = |detail| Error::conflict("not-connected", detail);
        let Stored { base_url, sealed_key } = self.stored_connection(caller).await?.ok_or_else(|| {
            missing("You have connected no llms.py site. Connect one in Settings, or with `workstead publish connect`.")
        })?;
        let key = self.vault.open(&sealed_key, &purpose(caller, &base_url)).ok_or_else(|| {
            missing("Your site's key does not fit the data folder's secret.key. Connect the site again.")
        })?;
        Ok(Connection { base_url, key })
    }

    async fn stored_connection(&self, caller: &Caller) -> Result<Option<Stored>> {
        let stored = self.store.read().await?.setting(caller.org, &setting(caller)).await?;
        stored.map(|text| serde_json::from_str(&text)).transpose().map_err(Error::internal)
    }
}

pub(crate) async fn forget_connection(db: &mut Db, person: &Caller) -> Result<()> {
    Ok(db.put_setting(person.org, &setting(person), None).await?)
}

fn setting(caller: &Caller) -> String {
    format!("publish/{}", caller.user)
}

fn purpose(caller: &Caller, base_url: &Url) -> String {
    format!("{} {base_url}", setting(caller))
}

fn checked_url(typed: &str, owns_install: bool) -> Result<Url> {
    let typed = typed.trim_start_matches('\u{feff}').trim();
    let whole = if typed.contains("://") { typed.into() } else { format!("https://{typed}") };
    let is_bare = |url: &Url| {
        ["http", "https"].contains(&url.scheme())
            && !url.authority().contains('@')
            && url.query().or(url.fragment()).is_none()
            && typed.len() <= MAX_TEXT_BYTES
    };
    let url = Url::parse(&whole).ok().filter(is_bare).ok_or_else(|| {
        Error::invalid("invalid", "Give the site's address alone, such as https://ai.llmspy.org.")
    })?;
    if url.scheme() == "http" && !owns_install {
        return Err(Error::invalid(
            "invalid",
            "Your key is sent there, so the address must start with https://.",
        ));
    }
    Ok(url)
}
