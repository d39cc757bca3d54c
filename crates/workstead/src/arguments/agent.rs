use std::path::PathBuf;

use clap::{Args, Subcommand};
use workstead_core::record::HomeKind;

use super::{ActionFlags, HeartbeatFlags, LimitedWriting, MemoryHolder, TextChange, ToolFlags, one_of};

#[derive(Subcommand)]
pub enum AgentCommand {
    /// List agents
    List,
    /// Show an agent's settings
    Show { agent: String },
    /// Make an agent, with an empty home
    Create {
        name: String,
        #[command(flatten)]
        fields: AgentFields,
    },
    /// Add a ready-made agent, such as planner or coder, or list those that can be added
    Add { name: Option<String> },
    /// Change an agent. An empty value clears a setting
    Edit {
        agent: String,
        /// A new name. The slug stays
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        fields: AgentFields,
    },
    /// Print an agent's playbook as YAML, or set it
    Playbook {
        agent: String,
        /// Replace it with a file's stages, or with - standard input's. `[]` removes it
        #[arg(long, value_name = "FILE")]
        set: Option<PathBuf>,
    },
    /// List the buttons that an agent has in its chats
    Actions { agent: String },
    /// Add, change or remove one of those
    Action {
        agent: String,
        /// The words on its button
        label: String,
        #[command(flatten)]
        flags: ActionFlags,
    },
    /// Show or set what holds an agent's memory: its MEMORY.md, or a connector
    Memory {
        agent: String,
        #[command(flatten)]
        holder: MemoryHolder,
    },
    /// Show or set an agent's heartbeat, its regular look at what its WATCH.md lists
    Heartbeat {
        agent: String,
        #[command(flatten)]
        flags: HeartbeatFlags,
    },
    /// List the projects that use an agent, in all of which a change to it holds
    Projects { agent: String },
    /// Copy an agent, with its playbook, skills, home files and memory
    Duplicate {
        agent: String,
        /// Link this project to the copy; repeat it for more
        #[arg(long, value_name = "PROJECT")]
        relink: Vec<String>,
    },
    /// Move an agent and its home to the trash. Its projects become blank slates
    Delete { agent: String },
    /// Write the starter files that an agent's home lacks
    Setup { agent: String },
    /// Show or pick the agent that new chats start with
    Default { agent: Option<String> },
    /// List the files in an agent's home
    Files { agent: String },
    /// Print, set, edit or remove a file in an agent's home
    File {
        agent: String,
        /// Such as SOUL.md or memory/people.md
        path: String,
        #[command(flatten)]
        change: TextChange,
        /// Move it to the trash
        #[arg(long, conflicts_with_all = ["set", "edit"])]
        remove: bool,
    },
}

#[derive(Args)]
pub struct AgentFields {
    /// One emoji or letter
    #[arg(long)]
    pub avatar: Option<String>,
    /// Its voice in voice mode, as the model for speaking names it
    #[arg(long)]
    pub voice: Option<String>,
    /// What it works towards
    #[arg(long)]
    pub goal: Option<String>,
    /// What it must not do
    #[arg(long)]
    pub guardrails: Option<String>,
    /// Its model, as provider/name
    #[arg(long, short)]
    pub model: Option<String>,
    /// Where it keeps its files
    #[arg(long, value_parser = one_of::<HomeKind>(&["folder", "drive", "none"]))]
    pub home: Option<HomeKind>,
    #[command(flatten)]
    pub writing: LimitedWriting,
    #[command(flatten)]
    pub tools: ToolFlags,
}
