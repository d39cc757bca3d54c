use std::path::PathBuf;

use clap::Subcommand;

use super::Where;

#[derive(Subcommand)]
pub enum GrantCommand {
    /// Show what is granted, without any value
    List {
        #[command(flatten)]
        place: Where,
    },
    /// Give commands a variable. Its value is asked for, or read from standard input
    Set {
        name: String,
        #[command(flatten)]
        place: Where,
    },
    /// Take a variable away
    Unset {
        name: String,
        #[command(flatten)]
        place: Where,
    },
    /// Let agents read another folder
    Folder {
        path: PathBuf,
        /// Let them change it too. Undo does not cover that
        #[arg(long)]
        writable: bool,
        /// Take it away
        #[arg(long, conflicts_with = "writable")]
        remove: bool,
        #[command(flatten)]
        place: Where,
    },
    /// Let gh and git use your GitHub login, as `gh auth token` gives it
    Github {
        /// For GitHub Enterprise
        #[arg(long)]
        host: Option<String>,
        /// Use another token, which is asked for or read from standard input
        #[arg(long)]
        with_token: bool,
        /// Take it away
        #[arg(long, conflicts_with_all = ["host", "with_token"])]
        remove: bool,
        #[command(flatten)]
        place: Where,
    },
    /// Let ssh and git use your SSH agent
    SshAgent {
        /// Take it away
        #[arg(long)]
        remove: bool,
        #[command(flatten)]
        place: Where,
    },
    /// Choose the container image that commands run in
    Image {
        #[arg(required_unless_present = "remove")]
        name: Option<String>,
        /// Go back to the server's default
        #[arg(long, conflicts_with = "name")]
        remove: bool,
        #[command(flatten)]
        place: Where,
    },
}

impl GrantCommand {
    pub fn place(&self) -> &Where {
        let (Self::List { place }
        | Self::Set { place, .. }
        | Self::Unset { place, .. }
        | Self::Folder { place, .. }
        | Self::Github { place, .. }
        | Self::Image { place, .. }
        | Self::SshAgent { place, .. }) = self;
        place
    }
}
