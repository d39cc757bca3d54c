//! Modes: a prompt, tools and a model that a chat is started with.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::tools::{CODEMODE, Switches};

pub const DEFAULT: &str = "default";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Mode {
    pub id: String,
    pub name: String,
    pub description: String,
    /// Added to the system prompt.
    pub prompt: String,
    pub model: Option<String>,
    pub tools: Switches,
    /// It cannot be changed or deleted.
    pub built_in: bool,
}

pub fn built_in() -> [Mode; 3] {
    let mode = |name: &str, description: &str, prompt: &str, tools| Mode {
        id: name.to_lowercase(),
        name: name.into(),
        description: description.into(),
        prompt: prompt.into(),
        model: None,
        tools,
        built_in: true,
    };
    [
        mode("Default", "Does the work", "", Switches::default()),
        mode(
            "Plan",
            "Reads and proposes, and changes nothing",
            "You are planning, and change nothing. Study what is there, ask what only the person can settle, and \
             answer with a plan: the steps in order, the files that each touches, the risks, and how to check the result.",
            Switches::read_only(),
        ),
        mode(
            "Code",
            "Can also script its tools in JavaScript",
            "Use codemode when one short script can replace many calls, or can sift a large result down to what you need.",
            Switches { on: [CODEMODE.into()].into(), ..Switches::default() },
        ),
    ]
}
