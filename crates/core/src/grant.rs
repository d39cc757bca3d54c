//! What a person can grant a project or a home, beyond its folder.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GrantKind {
    Variable,
    Folder,
    Github,
    SshAgent,
    Image,
}

/// A grant as it is stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GrantRecord {
    pub kind: GrantKind,
    /// A variable's name, a folder's real path, a login's host or an image's name. Empty for the SSH agent.
    pub name: String,
    /// A variable's value or a login's token, encrypted.
    pub sealed: Option<String>,
    /// Of a folder.
    pub is_writable: bool,
}

impl GrantRecord {
    /// Whether it is the one of this kind and name. There is one image, and one login of each kind, so those need no name.
    pub fn is(&self, kind: GrantKind, name: &str) -> bool {
        self.kind == kind && (self.name == name || !matches!(kind, GrantKind::Variable | GrantKind::Folder))
    }
}
