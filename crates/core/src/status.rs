//! The columns of a workspace's board.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::name::{self, NameError};

pub const MAX_STATUSES: usize = 20;
const MAX_NAME_CHARS: usize = 40;
const TODO: &str = "todo";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {
    /// It stays through a rename. Leave it empty for a new status, which gets one from its name.
    #[serde(default)]
    #[schema(required)]
    pub id: String,
    pub name: String,
}

/// In the board's order, and never none.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Statuses {
    pub items: Vec<Status>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum StatusError {
    #[error("A board has 1 to {MAX_STATUSES} statuses.")]
    Count,
    #[error("Two statuses go by \"{0}\". Give them different names.")]
    Twice(String),
    #[error("There is no status \"{0}\". The statuses are {1}.")]
    Unknown(String, String),
    #[error(transparent)]
    Name(#[from] NameError),
}

impl Default for Statuses {
    fn default() -> Self {
        let names = ["Backlog", "Todo", "Needs review", "Done", "Cancelled"];
        Self { items: names.map(|name| Status { id: name::slug(name), name: name.into() }).into() }
    }
}

impl Statuses {
    pub fn checked(self) -> Result<Self, StatusError> {
        if !(1..=MAX_STATUSES).contains(&self.items.len()) {
            return Err(StatusError::Count);
        }
        let mut items: Vec<Status> = Vec::new();
        for Status { id, name } in &self.items {
            let name = name::line("name of a status", name, MAX_NAME_CHARS)?;
            let id = match name::slug(id) {
                id if !id.is_empty() => id,
                // A renamed status may still hold the id that this name would give.
                _ => {
                    let is_free = |id: &String| self.items.iter().chain(&items).all(|other| other.id != *id);
                    name::Name::like(name).map(|name| name.slug).find(is_free).ok_or(NameError::NoLetters)?
                }
            };
            if items.iter().any(|other| other.id == id || other.name.to_lowercase() == name.to_lowercase()) {
                return Err(StatusError::Twice(name.into()));
            }
            items.push(Status { id, name: name.into() });
        }
        Ok(Self { items })
    }

    /// The id of the status with this id or name.
    pub fn find(&self, key: &str) -> Result<&str, StatusError> {
        let slug = name::slug(key);
        let by_id = self.items.iter().find(|status| status.id == slug);
        let found = by_id.or_else(|| self.items.iter().find(|status| name::slug(&status.name) == slug));
        let known = || self.items.iter().map(|status| status.id.as_str()).collect::<Vec<_>>().join(", ");
        found.map(|status| status.id.as_str()).ok_or_else(|| StatusError::Unknown(key.into(), known()))
    }

    /// Where a new chat starts, and where the chats of a removed status go.
    pub fn first(&self) -> &str {
        self.items
            .iter()
            .find(|status| status.id == TODO)
            .or(self.items.first())
            .map_or(TODO, |status| &status.id)
    }
}
