use clap::Args;
use workstead_core::{id::ChatId, tools::Switches};

use super::Where;

#[derive(Args)]
pub struct ToolsCommand {
    #[command(flatten)]
    pub place: Where,
    /// A chat's own layer
    #[arg(long, short, value_name = "ID", conflicts_with_all = ["project", "agent"])]
    pub chat: Option<ChatId>,
    /// The layer that all others follow. It is also the one outside any project
    #[arg(long, conflicts_with_all = ["project", "agent", "chat"])]
    pub settings: bool,
    /// Switch these on, such as codemode
    #[arg(long, value_name = "TOOLS", value_delimiter = ',')]
    pub on: Vec<String>,
    /// Switch these off, such as bash,delete
    #[arg(long, value_name = "TOOLS", value_delimiter = ',')]
    pub off: Vec<String>,
    /// Have these follow the layer before, or all if none is named
    #[arg(long, value_name = "TOOLS", value_delimiter = ',', num_args = 0..=1)]
    pub reset: Option<Vec<String>>,
}

#[derive(Args)]
pub struct ToolFlags {
    /// Switch these tools on, such as codemode
    #[arg(long = "tools-on", value_name = "TOOLS", value_delimiter = ',')]
    pub on: Vec<String>,
    /// Switch these tools off, such as bash,delete
    #[arg(long = "tools-off", value_name = "TOOLS", value_delimiter = ',')]
    pub off: Vec<String>,
}

impl ToolFlags {
    /// Tools that the flags do not name stay as they were.
    pub fn over(self, mut switches: Switches) -> Switches {
        switches.on.retain(|tool| !self.off.contains(tool));
        switches.off.retain(|tool| !self.on.contains(tool));
        switches.on.extend(self.on);
        switches.off.extend(self.off);
        switches
    }
}
