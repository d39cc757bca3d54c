use clap::Subcommand;
use workstead_core::{id::TaskId, task::Verdict};

use super::{Accepting, one_of};

#[derive(Subcommand)]
pub enum TaskCommand {
    /// Start a task, and wait until it ends or needs a person
    Start {
        /// The request, or - for standard input
        text: String,
        /// [default: the start of the request]
        #[arg(long)]
        title: Option<String>,
        /// [default: the one that holds the current folder]
        #[arg(long, short)]
        project: Option<String>,
        /// Return at once. With no server, the task then stands still until `task wait`
        #[arg(long)]
        no_wait: bool,
    },
    /// List the tasks that run or wait, the newest first
    List {
        /// Those that have ended too
        #[arg(long)]
        all: bool,
        /// [default: the one that holds the current folder]
        #[arg(long, short)]
        project: Option<String>,
    },
    /// Show a task, with every answer and decision
    Show { id: TaskId },
    /// Wait until a task ends or needs a person
    Wait { id: TaskId },
    /// Decide on the review that a task waits on
    Decide {
        id: TaskId,
        #[arg(value_parser = one_of::<Verdict>(&["advance", "send-back", "reject"]))]
        decision: Verdict,
        /// Sending back needs one
        #[arg(long, short = 'm')]
        comment: Option<String>,
        /// The step to send it back to [default: the nearest that has agents]
        #[arg(long)]
        step: Option<String>,
        /// The review that you looked at, as `task show` numbers it. A later one is then not decided unseen
        #[arg(long, value_name = "NUMBER")]
        visit: Option<usize>,
        /// Return at once
        #[arg(long)]
        no_wait: bool,
        #[command(flatten, next_help_heading = "What advancing past the last review accepts")]
        accepting: Accepting,
    },
    /// Have what failed or was stopped go on from where it ended
    Retry {
        id: TaskId,
        /// A message for the agents that go on
        #[arg(long, short = 'm')]
        comment: Option<String>,
    },
    /// Go on without the placements that failed or were stopped
    Skip { id: TaskId },
    /// Give a task up. What its agents changed becomes a proposal
    Stop { id: TaskId },
}
