use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use workstead_core::id::DecisionId;

use super::TimingFlags;

#[derive(Args)]
pub struct ProcessCommand {
    #[command(subcommand)]
    pub action: ProcessAction,
    /// The project [default: the one that holds this folder]
    #[arg(long, short, global = true)]
    pub project: Option<String>,
}

/// A schedule is given by its step's or its agent's name, by both as STEP/AGENT, or for a start by its number.
#[derive(Subcommand)]
pub enum ProcessAction {
    /// Show the steps, their agents and reviewers, and the schedules
    Show,
    /// List the templates
    Templates,
    /// Replace the process by a template, and make its agents
    Use { template: String },
    /// Print the process as YAML, with the goals, guardrails and playbooks of its agents
    Export,
    /// Replace the process by that of a file, and make the agents that are missing
    Import {
        /// A YAML file, or - for standard input
        file: PathBuf,
    },
    /// Remove the process, with its schedules and its webhook. Its agents stay
    Remove,
    /// Switch or change the schedule of a cycle's placement, or of a workflow's start
    Schedule {
        /// STEP, AGENT, STEP/AGENT, or the number of a start
        which: String,
        #[command(flatten)]
        timing: TimingFlags,
        /// Switch it on. It fires while a server is running
        #[arg(long)]
        on: bool,
        /// Switch it off
        #[arg(long, conflicts_with = "on")]
        off: bool,
    },
    /// Have a placement sweep now, and watch that
    Sweep {
        /// STEP, AGENT or STEP/AGENT
        which: String,
    },
    /// List the firings of a placement or a start, the newest first
    History {
        /// STEP, AGENT, STEP/AGENT, or the number of a start
        which: String,
    },
    /// List the decisions that sweeps have raised and that wait
    Decisions {
        /// Those that are decided instead
        #[arg(long)]
        decided: bool,
    },
    /// Decide what a sweep has raised
    Decide {
        id: DecisionId,
        verdict: SweepVerdict,
        /// For its next sweep, and for the project's memory
        comment: Option<String>,
    },
    /// Show, make or change the signed webhook that starts a workflow's tasks
    Webhook {
        /// What each task is asked to do with what was sent
        #[arg(long)]
        request: Option<String>,
        /// Make a new secret, with which the old one stops working
        #[arg(long)]
        replace_secret: bool,
        /// Remove it
        #[arg(long, conflicts_with_all = ["request", "replace_secret"])]
        remove: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SweepVerdict {
    Approve,
    Reject,
    /// Neither yes nor no: the comment says it
    Answer,
}
