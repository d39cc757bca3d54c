//! What each member sets for the selection after their own runs.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::record::Caller;
use workstead_store::Db;

use crate::{App, Result, now};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct MemorySettings {
    /// Whether a model selects entries after the caller's runs.
    pub select: bool,
    /// The one that does. Null is each run's own.
    pub model: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MemorySettingsChange {
    pub select: Option<bool>,
    /// Empty goes back to each run's own.
    pub model: Option<String>,
}

fn off(caller: &Caller) -> String {
    format!("selection-off {}", caller.user)
}

fn model(caller: &Caller) -> String {
    format!("selection-model {}", caller.user)
}

pub(super) async fn selects(db: &mut Db, caller: &Caller) -> Result<bool> {
    Ok(db.setting(caller.org, &off(caller)).await?.is_none())
}

impl App {
    pub async fn memory_settings(&self, caller: &Caller) -> Result<MemorySettings> {
        let mut db = self.store.read().await?;
        let select = selects(&mut db, caller).await?;
        Ok(MemorySettings { select, model: db.setting(caller.org, &model(caller)).await? })
    }

    pub async fn change_memory_settings(
        &self,
        caller: &Caller,
        change: MemorySettingsChange,
    ) -> Result<MemorySettings> {
        let chosen = self.checked_model(caller, change.model.as_deref()).await?;
        let mut db = self.store.begin().await?;
        if let Some(select) = change.select {
            db.put_setting(caller.org, &off(caller), (!select).then_some("")).await?;
        }
        if let Some(chosen) = chosen.as_deref() {
            db.put_setting(caller.org, &model(caller), Some(chosen).filter(|name| !name.is_empty())).await?;
        }
        db.resume_cues(caller.user, now()).await?;
        db.commit().await?;
        self.memory_settings(caller).await
    }
}
