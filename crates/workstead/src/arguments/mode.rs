use clap::{Args, Subcommand};

use super::ToolFlags;

#[derive(Subcommand)]
pub enum ModeCommand {
    /// List the built-in modes, then your own
    List,
    /// Show a mode's prompt, tools and model
    Show { mode: String },
    /// Define a mode
    Create {
        name: String,
        #[command(flatten)]
        fields: ModeFields,
    },
    /// Change a mode of your own. An empty value clears a setting
    Edit {
        mode: String,
        /// A new name
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        fields: ModeFields,
        /// Forget the tool switches that it had
        #[arg(long)]
        tools_reset: bool,
    },
    /// Stop offering a mode. Chats that have it keep it
    Delete { mode: String },
}

#[derive(Args)]
pub struct ModeFields {
    /// What it is for
    #[arg(long)]
    pub description: Option<String>,
    /// Text to add to the system prompt
    #[arg(long)]
    pub prompt: Option<String>,
    /// Its model, as provider/name
    #[arg(long, short)]
    pub model: Option<String>,
    #[command(flatten)]
    pub tools: ToolFlags,
}
