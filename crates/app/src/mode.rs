//! Modes: the built-in ones, and those that people define.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    mode::{self, Mode},
    name::{self, MAX_BRIEF_CHARS, MAX_DESCRIPTION_CHARS, Name},
    record::Caller,
    tools::Switches,
};

use crate::{App, Error, Page, Result, new_id};

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMode {
    pub name: String,
    pub description: Option<String>,
    pub prompt: Option<String>,
    pub model: Option<String>,
    pub tools: Option<Switches>,
}

impl App {
    pub async fn modes(&self, caller: &Caller) -> Result<Page<Mode>> {
        Ok(mode::built_in().into_iter().chain(self.store.read().await?.modes(caller).await?).collect())
    }

    /// By id or name. A deleted one is found by its id, for the chats that have it.
    pub async fn mode(&self, caller: &Caller, key: &str) -> Result<Mode> {
        let slug = name::slug(key);
        if let Some(built_in) = mode::built_in().into_iter().find(|mode| mode.id == slug) {
            return Ok(built_in);
        }
        let mut db = self.store.read().await?;
        let found = match db.mode(caller, &slug).await? {
            None => db.modes(caller).await?.into_iter().find(|mode| name::slug(&mode.name) == slug),
            found => found,
        };
        found.ok_or_else(|| Error::not_found(format_args!("mode \"{key}\"")))
    }

    pub async fn create_mode(&self, caller: &Caller, new: NewMode) -> Result<Mode> {
        self.put_mode(caller, new_id::<Uuid>().to_string(), new).await
    }

    /// Chats that have the mode get its tools at their next message, and its prompt after a reload.
    pub async fn replace_mode(&self, caller: &Caller, key: &str, new: NewMode) -> Result<Mode> {
        self.put_mode(caller, self.own_mode(caller, key).await?, new).await
    }

    pub async fn delete_mode(&self, caller: &Caller, key: &str) -> Result<()> {
        let id = self.own_mode(caller, key).await?;
        Ok(self.store.write().await?.delete_mode(caller, &id).await?)
    }

    async fn own_mode(&self, caller: &Caller, key: &str) -> Result<String> {
        let mode = Some(self.mode(caller, key).await?).filter(|mode| !mode.built_in);
        mode.map(|mode| mode.id).ok_or_else(|| {
            Error::conflict("built-in", "A built-in mode cannot be changed. Make one of your own.")
        })
    }

    async fn put_mode(&self, caller: &Caller, id: String, new: NewMode) -> Result<Mode> {
        let Name { name, slug } = Name::parse(&new.name)?;
        let mode = Mode {
            id,
            name,
            description: name::prose(
                "description",
                &new.description.unwrap_or_default(),
                MAX_DESCRIPTION_CHARS,
            )?,
            prompt: name::prose("prompt", &new.prompt.unwrap_or_default(), MAX_BRIEF_CHARS)?,
            model: self.checked_model(caller, new.model.as_deref()).await?.filter(|model| !model.is_empty()),
            tools: new.tools.unwrap_or_default().checked()?,
            built_in: false,
        };
        let mut db = self.store.begin_in(caller).await?;
        let mut others =
            mode::built_in().into_iter().chain(db.modes(caller).await?).filter(|other| other.id != mode.id);
        if others.any(|other| name::slug(&other.name) == slug) {
            return Err(Error::name_taken("mode", &slug));
        }
        db.put_mode(caller, &mode).await?;
        db.commit().await?;
        Ok(mode)
    }
}
