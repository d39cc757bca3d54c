//! The model, if any, that lets an organization's recall go by meaning as well as by words.

mod embedder;
mod upkeep;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{id::OrgId, member::Role, record::Caller};
use workstead_embeddings::{MODELS, Model};

use self::embedder::Embedder;
pub(crate) use self::upkeep::{Embedders, Meaning};
use crate::{App, Error, Result, audit, cluster::Order, member};

const SETTING: &str = "embeddings";

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Embeddings {
    /// A local model's name, or `provider/name`. Null while they are off.
    pub model: Option<String>,
    /// How many of the organization's entries have been embedded with it.
    pub embedded: u32,
    pub entries: u32,
    /// Why recall goes by words alone for now.
    pub problem: Option<String>,
    pub local_models: Vec<LocalModel>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct LocalModel {
    pub name: String,
    pub languages: String,
    pub bytes: u64,
    pub downloaded_bytes: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EmbeddingsChange {
    /// A local model's name, or `provider/name`.
    pub model: String,
}

/// A model, and what was learned of it when it was chosen.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Choice {
    model: String,
    dimensions: usize,
    /// The cosine of texts that have nothing in common.
    unrelated: f32,
}

impl Choice {
    /// Vectors can be compared if they have this in common.
    fn space(&self) -> String {
        format!("{} {}", self.model, self.dimensions)
    }
}

impl App {
    pub async fn embeddings(&self, caller: &Caller) -> Result<Embeddings> {
        member::require(caller, Role::Admin)?;
        let choice = self.embedding_choice(caller.org).await?;
        let space = choice.as_ref().map(Choice::space).unwrap_or_default();
        let (embedded, entries) = self.store.read().await?.embedded_entries(caller.org, &space).await?;
        let local_models = self.embedders.local(&self.config).iter().map(|local| LocalModel {
            name: local.model.name.into(),
            languages: local.model.languages.into(),
            bytes: local.model.bytes(),
            downloaded_bytes: local.downloaded_bytes(),
        });
        Ok(Embeddings {
            model: choice.map(|choice| choice.model),
            embedded,
            entries,
            problem: self.embedders.problem(caller.org),
            local_models: local_models.collect(),
        })
    }

    /// A provider's model is stored only if it answers. The download and the entries follow in the background.
    pub async fn use_embeddings(&self, caller: &Caller, change: EmbeddingsChange) -> Result<Embeddings> {
        member::require(caller, Role::Admin)?;
        let typed = change.model.trim();
        let choice = if let Some(model) = Model::named(typed) {
            Choice { model: typed.into(), dimensions: model.dimensions, unrelated: 0.0 }
        } else if typed.contains('/') {
            self.embedder(caller.org, typed).await?.measure(typed).await?
        } else {
            let local = MODELS.each_ref().map(|model| model.name).join(" or ");
            let detail = format!("Name a provider's model as provider/name, or a local one: {local}.");
            return Err(Error::invalid("invalid", detail));
        };
        let detail = format!("Set the model for embeddings to {}", choice.model);
        self.choose_embeddings(
            caller,
            Some(&serde_json::to_string(&choice).map_err(Error::internal)?),
            &detail,
        )
        .await?;
        self.embed_in_background(caller.org);
        self.embeddings(caller).await
    }

    /// The vectors stay, so that turning the same model on again costs only the entries since.
    pub async fn stop_embeddings(&self, caller: &Caller) -> Result<Embeddings> {
        member::require(caller, Role::Admin)?;
        self.choose_embeddings(caller, None, "Turned embeddings off").await?;
        self.embeddings(caller).await
    }

    /// Takes up what a server before this one left undone.
    pub(crate) async fn resume_embedding(&self) -> Result<()> {
        let orgs = self.store.read().await?.organizations_with(SETTING).await?;
        for org in orgs {
            self.embed_in_background(org);
        }
        Ok(())
    }

    async fn choose_embeddings(&self, caller: &Caller, choice: Option<&str>, detail: &str) -> Result<()> {
        let mut db = self.store.begin().await?;
        db.put_setting(caller.org, SETTING, choice).await?;
        audit::record(&mut db, caller, "embeddings.changed", detail).await?;
        db.commit().await?;
        self.everywhere(Order::ForgetEmbedder(caller.org)).await
    }

    /// Ends this process's work for an earlier choice, and the local models that nobody has chosen.
    pub(crate) async fn forget_embedder(&self, org: OrgId) -> Result<()> {
        self.embedders.forget(org);
        let orgs = self.store.read().await?.organizations_with(SETTING).await?;
        let mut used = Vec::new();
        for org in orgs {
            used.extend(self.embedding_choice(org).await?.map(|choice| choice.model));
        }
        for local in self.embedders.local(&self.config) {
            if !used.iter().any(|name| name == local.model.name) {
                local.stop().await;
            }
        }
        Ok(())
    }

    async fn embedding_choice(&self, org: OrgId) -> Result<Option<Choice>> {
        let stored = self.store.read().await?.setting(org, SETTING).await?;
        stored.map(|stored| serde_json::from_str(&stored)).transpose().map_err(Error::internal)
    }

    async fn embedder(&self, org: OrgId, model: &str) -> Result<Embedder> {
        if let Some(local) = self.embedders.local(&self.config).iter().find(|local| local.model.name == model)
        {
            return Ok(Embedder::Local(local.clone()));
        }
        let (served, name) = self.resolve_model(org, model).await?;
        Ok(Embedder::Provider(served, name.into()))
    }
}
