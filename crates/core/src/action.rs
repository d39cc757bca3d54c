//! Actions: buttons in an agent's chats that send a prompt, to it or to another agent.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::name::{self, MAX_BRIEF_CHARS, NameError};

pub const MAX_ACTIONS: usize = 20;
pub const MAX_LABEL_CHARS: usize = 60;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// The words on its button.
    pub label: String,
    pub prompt: String,
    /// The slug of the agent that gets the prompt, in a new chat. With none, the chat goes on.
    #[serde(default)]
    pub agent: Option<String>,
    #[serde(default)]
    #[schema(required)]
    pub when: Condition,
}

/// When an action is offered. A path is one in the chat's folder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Condition {
    #[default]
    Always,
    FileExists {
        path: String,
    },
    FileMissing {
        path: String,
    },
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ActionError {
    #[error("An agent has {MAX_ACTIONS} actions at most. Remove one.")]
    TooMany,
    #[error("Action {0}: {1}")]
    Action(usize, NameError),
    #[error("Two actions go by \"{0}\". Give one another label.")]
    Twice(String),
}

impl Action {
    /// What names it in an address.
    pub fn id(&self) -> String {
        name::slug(&self.label)
    }

    fn checked(&self) -> Result<Self, NameError> {
        let checked = Self {
            label: name::line("label", &self.label, MAX_LABEL_CHARS)?.into(),
            prompt: name::prose("prompt", &self.prompt, MAX_BRIEF_CHARS)?,
            agent: self.agent.clone().filter(|agent| !agent.trim().is_empty()),
            when: self.when.checked()?,
        };
        match checked {
            _ if checked.id().is_empty() => Err(NameError::NoLetters),
            _ if checked.prompt.is_empty() => Err(NameError::Empty("prompt")),
            checked => Ok(checked),
        }
    }
}

impl Condition {
    pub fn holds(&self, is_file: impl FnOnce(&str) -> bool) -> bool {
        match self {
            Self::Always => true,
            Self::FileExists { path } => is_file(path),
            Self::FileMissing { path } => !is_file(path),
        }
    }

    /// As the end of a sentence.
    pub fn words(&self) -> String {
        match self {
            Self::Always => "always".into(),
            Self::FileExists { path } => format!("while {path} exists"),
            Self::FileMissing { path } => format!("while {path} is missing"),
        }
    }

    fn checked(&self) -> Result<Self, NameError> {
        Ok(match self {
            Self::Always => Self::Always,
            Self::FileExists { path } => Self::FileExists { path: name::inner_path(path)? },
            Self::FileMissing { path } => Self::FileMissing { path: name::inner_path(path)? },
        })
    }
}

pub fn checked(actions: &[Action]) -> Result<Vec<Action>, ActionError> {
    if actions.len() > MAX_ACTIONS {
        return Err(ActionError::TooMany);
    }
    let mut all = Vec::<Action>::new();
    for (number, action) in (1..).zip(actions) {
        let action = action.checked().map_err(|why| ActionError::Action(number, why))?;
        if all.iter().any(|other| other.id() == action.id()) {
            return Err(ActionError::Twice(action.id()));
        }
        all.push(action);
    }
    Ok(all)
}
