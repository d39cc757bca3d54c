//! What people set for their whole organization, and what this machine can enforce.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{member::Role, record::Caller};
use workstead_store::Db;

use crate::{App, Error, Result, audit, member, provider::NO_PROVIDER};

const DEFAULT_MODEL: &str = "model";

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    /// The default model. While it is null, the first message picks one.
    pub model: Option<String>,
    /// The operator's `model` setting decides it.
    pub model_fixed: bool,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingsChange {
    pub model: String,
}

impl App {
    pub async fn settings(&self, caller: &Caller) -> Result<Settings> {
        if let Some(model) = &self.config.model {
            return Ok(Settings { model: Some(model.clone()), model_fixed: true });
        }
        let stored = self.store.read().await?.setting(caller.org, DEFAULT_MODEL).await?;
        // A default whose provider has gone, from here or from the environment, is no default.
        let model = match self.checked_model(caller, stored.as_deref()).await {
            Err(error) if error.code == NO_PROVIDER => None,
            _ => stored,
        };
        Ok(Settings { model, model_fixed: false })
    }

    pub async fn change_settings(&self, caller: &Caller, change: SettingsChange) -> Result<Settings> {
        member::require(caller, Role::Admin)?;
        if self.config.model.is_some() {
            let detail =
                "The default model is set by `model` in workstead.toml or WORKSTEAD_MODEL. Change it there.";
            return Err(Error::conflict("from-environment", detail));
        }
        let model = self.checked_model(caller, Some(&change.model)).await?.filter(|model| !model.is_empty());
        let detail = model
            .as_ref()
            .map_or("Cleared the default model".into(), |model| format!("Set the default model to {model}"));
        let mut db = self.store.begin().await?;
        db.put_setting(caller.org, DEFAULT_MODEL, model.as_deref()).await?;
        audit::record(&mut db, caller, "model.changed", &detail).await?;
        db.commit().await?;
        Ok(Settings { model, model_fixed: false })
    }

    /// Starts a boundary to see what it can enforce. It names the server's paths, so it is the owner's to see.
    pub async fn diagnose(&self, caller: &Caller) -> Result<workstead_sandbox::Diagnosis> {
        if !caller.owns_install {
            return Err(Error::not_found("such page"));
        }
        Ok(self.boundaries.diagnose().await)
    }

    /// Picks one and keeps it if nobody has, so that a key alone is enough to start.
    pub(crate) async fn default_model(&self, caller: &Caller) -> Result<String> {
        if let Some(model) = self.settings(caller).await?.model {
            return Ok(model);
        }
        let no_model = |detail| Error::invalid("no-model", detail);
        let first = self.providers(caller).await?.items.into_iter().next().ok_or_else(|| {
            no_model(if caller.role < Role::Admin {
                "No provider is set up. Ask an admin to add one."
            } else {
                "No provider is set up. Run `workstead` and add one in the browser, or set OPENAI_API_KEY, \
                 ANTHROPIC_API_KEY or GEMINI_API_KEY."
            })
        })?;
        let model = self.models(caller, &first.name).await?.suggested;
        let model = model.ok_or_else(|| {
            no_model("The provider lists no model. Name one in Settings or in WORKSTEAD_MODEL.")
        })?;
        self.store.write().await?.put_setting(caller.org, DEFAULT_MODEL, Some(&model)).await?;
        Ok(model)
    }

    /// For a transaction: the default as it is set, without asking whether its provider is still there.
    pub(crate) async fn known_default_model(&self, db: &mut Db, caller: &Caller) -> Result<Option<String>> {
        Ok(match &self.config.model {
            Some(fixed) => Some(fixed.clone()),
            None => db.setting(caller.org, DEFAULT_MODEL).await?,
        })
    }
}
