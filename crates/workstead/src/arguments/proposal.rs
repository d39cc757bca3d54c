use clap::{Args, Subcommand};
use workstead_core::{
    id::ProposalId,
    proposal::{Keep, Landing},
};

use super::one_of;

#[derive(Subcommand)]
pub enum ProposalCommand {
    /// List a project's proposals, the newest first
    List {
        /// The project [default: the one that holds this folder]
        #[arg(long, short)]
        project: Option<String>,
    },
    /// Show its changes, checks, cost and conflicts
    Show {
        id: ProposalId,
        /// Show the changed lines too, with each hunk's number
        #[arg(long)]
        diff: bool,
    },
    /// Merge all or part of it into the folder
    Accept {
        id: ProposalId,
        #[command(flatten)]
        how: Accepting,
    },
    /// Have its agent go on in the same copy, and follow it
    SendBack { id: ProposalId, comment: String },
    /// Discard it, and retire what its agents added to memory
    Reject { id: ProposalId },
    /// Take its copy as it is now, and run the checks again
    Renew { id: ProposalId },
    /// Take what was accepted out of the folder again
    Undo(TakingBack),
    /// Bring back what an undo took out
    Redo(TakingBack),
    /// Show or set a project's checks, and how unattended changes reach its folder
    Settings(ProposalFlags),
}

#[derive(Args)]
pub struct Accepting {
    /// Only these files, as `proposal show` names them
    pub files: Vec<String>,
    /// Only this hunk of a file, by its number in `proposal show --diff`
    #[arg(long, value_name = "FILE:N", value_parser = hunk)]
    pub hunk: Vec<(String, usize)>,
    /// Settle a conflict: keep the folder's, the proposal's, or both with markers
    #[arg(long, value_name = "FILE=folder|proposal|both", value_parser = keep)]
    pub keep: Vec<(String, Keep)>,
    /// The revision of the proposal that you saw, if it has been renewed
    #[arg(long, value_name = "N")]
    pub revision: Option<u32>,
    /// Go ahead although its copy has changed since, and drop those changes
    #[arg(long)]
    pub as_shown: bool,
}

#[derive(Args)]
pub struct TakingBack {
    pub id: ProposalId,
    /// Leave the files that clash as they are, and do the rest
    #[arg(long)]
    pub skip_clashes: bool,
}

#[derive(Args)]
pub struct ProposalFlags {
    /// The project [default: the one that holds this folder]
    #[arg(long, short)]
    pub project: Option<String>,
    /// A check command. Those given replace all that it had, and "" leaves none
    #[arg(long, value_name = "COMMAND")]
    pub check: Vec<String>,
    /// How long each check may take
    #[arg(long, value_name = "N")]
    pub check_seconds: Option<u32>,
    /// How the changes of unattended runs reach the folder
    #[arg(long, value_parser = one_of::<Landing>(&["propose", "accept-if-checks-pass", "in-place"]))]
    pub unattended: Option<Landing>,
}

fn hunk(typed: &str) -> Result<(String, usize), &'static str> {
    let parsed = typed.rsplit_once(':').and_then(|(path, number)| Some((path.into(), number.parse().ok()?)));
    parsed.ok_or("give a file and a number, such as src/main.rs:2")
}

fn keep(typed: &str) -> Result<(String, Keep), &'static str> {
    let parsed = typed
        .rsplit_once('=')
        .and_then(|(path, side)| Some((path.into(), serde_json::from_value(side.into()).ok()?)));
    parsed.ok_or("give a file and folder, proposal or both, such as src/main.rs=proposal")
}
