//! What can be typed. The doc comments are the help.

use std::{fmt, net::SocketAddr, path::PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
use workstead_core::{id::ChatId, record::Network};

/// A place where AI agents do real work in projects.
///
/// With no command it starts the server and opens the browser.
#[derive(Parser)]
#[command(name = "workstead", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print one JSON value, and nothing else, on standard output
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start the server and print a sign-in link
    Serve {
        /// The address and port [default: 127.0.0.1:7340]
        #[arg(long, value_name = "ADDR")]
        listen: Option<SocketAddr>,
    },
    /// Print a new sign-in link for the running server, and open it
    Open,
    #[command(flatten)]
    Client(ClientCommand),
}

/// Those that work with or without a server.
#[derive(Subcommand)]
pub enum ClientCommand {
    /// Give an agent a task and watch it work
    Run(Task),
    /// Make, link and list projects
    #[command(subcommand)]
    Project(ProjectCommand),
    /// List, rename, stop, retry and delete chats
    #[command(subcommand)]
    Chat(ChatCommand),
    /// Let commands reach the network, or stop them
    Network {
        setting: Switch,
        /// A project, or "home" [default: the project that holds this folder, else Home]
        #[arg(long, short)]
        project: Option<String>,
    },
    /// Make API tokens
    #[command(subcommand)]
    Token(TokenCommand),
    /// Say what the boundary can enforce on this machine
    Doctor,
}

#[derive(Args)]
pub struct Task {
    /// What to do, or - to read it from standard input
    pub prompt: String,
    /// A project, or "home" [default: the project that holds this folder, else Home]
    #[arg(long, short, conflicts_with = "chat")]
    pub project: Option<String>,
    /// Go on in this chat instead of starting one
    #[arg(long, short, value_name = "ID")]
    pub chat: Option<ChatId>,
    /// The chat's model, as provider/name
    #[arg(long, short)]
    pub model: Option<String>,
    /// A file or image to attach; repeat it for more
    #[arg(long, short, value_name = "FILE")]
    pub attach: Vec<PathBuf>,
}

#[derive(Subcommand)]
pub enum ProjectCommand {
    /// Make a project, or link a folder as one
    Create {
        name: String,
        /// Link this folder instead of making one
        #[arg(long, value_name = "PATH")]
        dir: Option<PathBuf>,
        /// What it is about
        #[arg(long)]
        description: Option<String>,
        /// The text of its AGENTS.md
        #[arg(long)]
        instructions: Option<String>,
    },
    /// List projects, most recently used first
    List,
}

#[derive(Subcommand)]
pub enum ChatCommand {
    /// List chats, most recently active first
    List {
        /// Only this project's
        #[arg(long, short)]
        project: Option<String>,
    },
    /// Give a chat another title
    Rename { id: ChatId, title: String },
    /// Stop a chat's run
    Stop { id: ChatId },
    /// Go on from a failed or stopped run, or answer the last message afresh
    Retry { id: ChatId },
    /// Move a chat to the trash
    Delete { id: ChatId },
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Print a new token for the install's owner
    Create,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

impl fmt::Display for Switch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::On => "on",
            Self::Off => "off",
        })
    }
}

impl From<Switch> for Network {
    fn from(switch: Switch) -> Self {
        match switch {
            Switch::On => Self::On,
            Switch::Off => Self::Off,
        }
    }
}
