//! The providers that serve models. Their keys go in, and never come out.

use std::collections::HashSet;

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;
use workstead_core::{
    id::{ChatId, OrgId},
    media::MediaUse,
    member::Role,
    name,
    provider::Wire,
    record::Caller,
};
use workstead_models::{self as models, PRESETS};
use workstead_store::StoredProvider;

use crate::{App, Error, Page, Result, audit, member};

pub(crate) const NO_PROVIDER: &str = "no-provider";

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Provider {
    pub name: String,
    pub wire: Wire,
    /// For admins. For one from the environment, for the install's owner alone.
    pub base_url: Option<String>,
    pub has_key: bool,
    /// It cannot be changed or removed here.
    pub from_environment: bool,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preset {
    pub name: &'static str,
    pub label: &'static str,
    pub wire: Wire,
    pub base_url: &'static str,
    pub needs_key: bool,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewProvider {
    pub wire: Wire,
    pub base_url: String,
    #[schema(value_type = Option<String>, write_only)]
    pub key: Option<SecretString>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Models {
    /// Each as `provider/name`.
    pub items: Vec<String>,
    /// Always null: the list is given whole.
    pub next: Option<String>,
    /// A good one to start with.
    pub suggested: Option<String>,
}

/// A provider, and the client that may reach it.
pub(crate) struct Served {
    provider: models::Provider,
    client: models::Client,
}

impl Served {
    pub async fn embed(&self, model: &str, texts: &[String]) -> Result<Vec<Vec<f32>>, models::Error> {
        self.client.embed(&self.provider, model, texts).await
    }

    pub fn studio(self, model: &str, what: MediaUse) -> Result<models::Studio, models::Error> {
        let outside = self.client.confined(workstead_sandbox::is_public);
        models::Studio::new(self.client, outside, self.provider, model, what)
    }

    async fn models(&self) -> Result<Models> {
        let listed = self.client.list_models(&self.provider).await?;
        let qualified = |name: &str| format!("{}/{name}", self.provider.name);
        let suggested = models::pick_default(&listed).map(qualified);
        Ok(Models { items: listed.iter().map(|name| qualified(name)).collect(), next: None, suggested })
    }
}

pub fn presets() -> Page<Preset> {
    let preset = |&models::Preset { name, label, wire, base_url, needs_key }| Preset {
        name,
        label,
        wire,
        base_url,
        needs_key,
    };
    PRESETS.iter().map(preset).collect()
}

impl App {
    pub async fn providers(&self, caller: &Caller) -> Result<Page<Provider>> {
        // One key can give two names for the same service. Both work, and the first is listed.
        let mut seen = HashSet::new();
        let given =
            self.config.providers.iter().filter(|provider| seen.insert((provider.wire, &provider.base_url)));
        let given = given.map(|provider| Provider {
            name: provider.name.clone(),
            wire: provider.wire,
            base_url: caller.owns_install.then(|| without_login(&provider.base_url)),
            has_key: provider.key.is_some(),
            from_environment: true,
        });
        let stored = self.store.read().await?.providers(caller.org).await?;
        let stored = stored.into_iter().filter(|provider| self.given_provider(&provider.name).is_none());
        let stored = stored.map(|StoredProvider { name, wire, base_url, sealed_key, .. }| Provider {
            name,
            wire,
            base_url: (caller.role >= Role::Admin).then_some(base_url),
            has_key: sealed_key.is_some(),
            from_environment: false,
        });
        Ok(given.chain(stored).collect())
    }

    /// Tries a provider, and stores it only if it answers.
    pub async fn put_provider(&self, caller: &Caller, name: &str, new: NewProvider) -> Result<Models> {
        member::require(caller, Role::Admin)?;
        let name = name::provider_name(name)?;
        self.refuse_if_given(name)?;
        let key = new.key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty());
        let provider = models::Provider {
            name: name.into(),
            wire: new.wire,
            base_url: base_url(&new.base_url)?,
            key: key.map(SecretString::from),
        };
        let may_be_private = caller.owns_install;
        let served = self.served(provider, may_be_private);
        let models = served.models().await?;
        let models::Provider { name, wire, base_url, key } = served.provider;
        let mut stored = StoredProvider { name, wire, base_url, sealed_key: None, may_be_private };
        stored.sealed_key =
            key.map(|key| self.vault.seal(&key, &purpose(caller.org, &stored))).transpose()?;
        let key = if stored.sealed_key.is_some() { "a new key" } else { "no key" };
        let detail =
            format!("Set up the provider {} at {}, with {key}", stored.name, origin(&stored.base_url));
        let mut db = self.store.begin().await?;
        db.put_provider(caller.org, &stored).await?;
        audit::record(&mut db, caller, "provider.set", &detail).await?;
        db.commit().await?;
        Ok(models)
    }

    pub async fn delete_provider(&self, caller: &Caller, name: &str) -> Result<()> {
        member::require(caller, Role::Admin)?;
        self.refuse_if_given(name)?;
        let mut db = self.store.begin().await?;
        if name::provider_name(name).is_err() || !db.delete_provider(caller.org, name).await? {
            return Err(Error::not_found(format_args!("provider \"{name}\"")));
        }
        audit::record(&mut db, caller, "provider.removed", &format!("Removed the provider {name}")).await?;
        Ok(db.commit().await?)
    }

    pub async fn models(&self, caller: &Caller, provider: &str) -> Result<Models> {
        let found = self.find_provider(caller.org, provider).await?;
        found.ok_or_else(|| Error::not_found(format_args!("provider \"{provider}\"")))?.models().await
    }

    pub(crate) async fn model(&self, caller: &Caller, model: &str, chat: ChatId) -> Result<models::Model> {
        let (Served { provider, client }, name) = self.resolve_model(caller.org, model).await?;
        Ok(client.model(&provider, name, &chat.to_string()))
    }

    /// The provider that serves `provider/name`, with its key, and the name.
    pub(crate) async fn resolve_model<'m>(&self, org: OrgId, model: &'m str) -> Result<(Served, &'m str)> {
        let (provider, name) = name::split_model(model)?;
        let missing = || {
            let detail = format!(
                "The model {model} needs a provider \"{provider}\", and there is none. Add it in Settings or set \
                 its key in the environment, or choose another model."
            );
            Error::invalid(NO_PROVIDER, detail)
        };
        Ok((self.find_provider(org, provider).await?.ok_or_else(missing)?, name))
    }

    /// A model as a person typed it, tidied, if there is a provider for it. Empty, which clears a choice, stays empty.
    pub(crate) async fn checked_model(&self, caller: &Caller, typed: Option<&str>) -> Result<Option<String>> {
        let Some(typed) = typed.filter(|typed| !typed.is_empty()) else { return Ok(typed.map(Into::into)) };
        let (Served { provider, .. }, name) = self.resolve_model(caller.org, typed).await?;
        Ok(Some(format!("{}/{name}", provider.name)))
    }

    /// All that an organization can use, for masking.
    pub(crate) async fn provider_keys(&self, org: OrgId) -> Result<Vec<SecretString>> {
        let stored = self.store.read().await?.providers(org).await?;
        let open =
            |stored: &StoredProvider| self.vault.open(stored.sealed_key.as_ref()?, &purpose(org, stored));
        let given = self.config.providers.iter().filter_map(|provider| provider.key.clone());
        Ok(given.chain(stored.iter().filter_map(open)).collect())
    }

    async fn find_provider(&self, org: OrgId, name: &str) -> Result<Option<Served>> {
        if let Some(given) = self.given_provider(name) {
            return Ok(Some(self.served(given.clone(), true)));
        }
        let stored = self.store.read().await?.providers(org).await?;
        let Some(stored) = stored.into_iter().find(|provider| provider.name == name) else { return Ok(None) };
        let unreadable = || {
            let detail = format!(
                "The key of {name} does not fit the data folder's secret.key. Enter it again in Settings."
            );
            Error::invalid("bad-key", detail)
        };
        let open = |sealed| self.vault.open(sealed, &purpose(org, &stored)).ok_or_else(unreadable);
        let key = stored.sealed_key.as_deref().map(open).transpose()?;
        let StoredProvider { name, wire, base_url, may_be_private, .. } = stored;
        Ok(Some(self.served(models::Provider { name, wire, base_url, key }, may_be_private)))
    }

    /// Only the install's owner can vouch for an address in the server's own network. The well-known hosted
    /// services need nobody to, and so can be reached through the server's proxy.
    fn served(&self, provider: models::Provider, may_be_private: bool) -> Served {
        let is_hosted = PRESETS.iter().any(|preset| preset.needs_key && preset.base_url == provider.base_url);
        let client = if may_be_private || is_hosted {
            self.models.clone()
        } else {
            self.models.confined(workstead_sandbox::is_public)
        };
        Served { provider, client }
    }

    fn given_provider(&self, name: &str) -> Option<&models::Provider> {
        self.config.providers.iter().find(|provider| provider.name == name)
    }

    fn refuse_if_given(&self, name: &str) -> Result<()> {
        let detail =
            format!("\"{name}\" is set by the server's environment. Change it there, or use another name.");
        self.given_provider(name).map_or(Ok(()), |_| Err(Error::conflict("from-environment", detail)))
    }
}

/// Binds a key to the address that it was tried at.
fn purpose(org: OrgId, provider: &StoredProvider) -> String {
    format!("provider {org} {} {}", provider.name, provider.base_url)
}

pub(crate) fn base_url(typed: &str) -> Result<String> {
    let url = Url::parse(typed.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.ok_or_else(|| Error::invalid("invalid", "The address must start with http:// or https://."))?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        let detail =
            "The address may hold no login or query, as it is stored in the clear. Give the key as the key.";
        return Err(Error::invalid("invalid", detail));
    }
    Ok(url.as_str().trim_end_matches('/').into())
}

/// An address from the environment may carry a secret of its own.
fn without_login(address: &str) -> String {
    let plain =
        |url: Url| format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
    Url::parse(address).map(plain).unwrap_or_default()
}

/// For the audit log, as a gateway's path may hold a key.
pub(crate) fn origin(address: &str) -> String {
    Url::parse(address).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}
