use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
pub struct ImportCommand {
    /// A folder, a zip, a tar.gz or a JSON file. It is only read
    pub path: PathBuf,
    /// The agent whose home takes home files and chats. A new name makes one [default: the default agent]
    #[arg(long)]
    pub agent: Option<String>,
    /// Show what would be imported, and change nothing
    #[arg(long, alias = "dry-run")]
    pub preview: bool,
    /// Do not ask after the preview
    #[arg(long, short, conflicts_with = "preview")]
    pub yes: bool,
}
