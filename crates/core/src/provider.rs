//! How providers are told apart.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The protocol that a provider speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Wire {
    /// OpenAI chat completions, which most other servers speak too.
    Chat,
    /// OpenAI Responses.
    Responses,
    Anthropic,
    Gemini,
}
