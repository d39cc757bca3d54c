//! What the model is told of its grants: names, and never values.

use workstead_core::piece::{Piece, Topic};
use workstead_sandbox::Grants;

/// `None` if nothing is granted.
pub(crate) fn piece(grants: &Grants) -> Option<Piece> {
    let mut lines = Vec::new();
    if !grants.variables.is_empty() {
        let names: Vec<_> = grants.variables.keys().map(String::as_str).collect();
        lines.push(format!("Variables for commands, masked in output: {}", names.join(", ")));
    }
    for folder in &grants.folders {
        let path = folder.path.to_string_lossy().replace(char::is_control, " ");
        let access = if folder.is_writable { "writable, with no undo" } else { "read-only" };
        lines.push(format!("A folder for all tools, by its full path ({access}): {path}"));
    }
    if let Some((host, _)) = &grants.github {
        lines.push(format!("Their login to {host}, which gh and git over HTTPS use by themselves"));
    }
    if grants.ssh_agent {
        lines.push("Their SSH agent, which ssh and git use by themselves".into());
    }
    if let Some(image) = &grants.image {
        lines.push(format!("The container image {image}, read-only, which commands run in"));
    }
    let text = format!("The person has granted you:\n- {}", lines.join("\n- "));
    (!lines.is_empty()).then(|| Piece::new(Topic::Access, "The person's grants", text))
}
