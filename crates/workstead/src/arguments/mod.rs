//! What can be typed. The doc comments are the help.

mod action;
mod agent;
mod budget;
mod channel;
mod chat;
mod company;
mod connector;
mod embeddings;
mod grant;
mod import;
mod job;
mod library;
mod media;
mod memory;
mod memory_connector;
mod mode;
mod process;
mod project;
mod proposal;
mod publish;
mod rights;
mod routine;
mod skill;
mod task;
mod token;
mod tools;
mod undo;
mod user;
mod workspace;

use std::{net::SocketAddr, path::PathBuf};

use clap::{
    Args, Parser, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use clap_complete::Shell;
use serde::de::DeserializeOwned;

pub use self::{
    action::{ActionFlags, LimitedWriting},
    agent::{AgentCommand, AgentFields},
    budget::{BudgetCommand, LimitFlags, UsageCommand, Whose},
    channel::{ChannelCommand, ChannelTarget, Dismissed, MailCommand},
    chat::{ChatCommand, Task},
    company::{AudienceFlags, CompanyCommand},
    connector::{ConnectorCommand, ConnectorFields},
    embeddings::EmbeddingsCommand,
    grant::GrantCommand,
    import::ImportCommand,
    job::JobCommand,
    library::LibraryCommand,
    media::MediaCommand,
    memory::MemoryCommand,
    memory_connector::MemoryHolder,
    mode::{ModeCommand, ModeFields},
    process::{ProcessAction, ProcessCommand, SweepVerdict},
    project::{AssetsCommand, Creation, Exporting, ProjectCommand, ProjectText, Removal},
    proposal::{Accepting, ProposalCommand, ProposalFlags, TakingBack},
    publish::{PublishCommand, PublishFlags},
    rights::{DecideCommand, DelegateCommand, NetworkCommand},
    routine::{HeartbeatFlags, RoutineAction, RoutineCommand, TimingFlags},
    skill::{SkillCommand, SkillSource},
    task::TaskCommand,
    token::TokenCommand,
    tools::{ToolFlags, ToolsCommand},
    undo::{UndoCommand, WhichRun},
    user::UserCommand,
    workspace::WorkspaceCommand,
};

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
    /// The workspace to work in [default: your personal one]
    #[arg(long, short, global = true)]
    pub workspace: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start the server and print a sign-in link
    Serve {
        /// The address and port [default: 127.0.0.1:7340]
        #[arg(long, value_name = "ADDR")]
        listen: Option<SocketAddr>,
    },
    /// Do the runs of a scaled-out install
    Worker,
    /// Print a new sign-in link for the running server, and open it
    Open,
    /// Save the whole install in one file, also while it runs
    Backup {
        /// A new file, such as workstead.tar.gz. It will hold the install's keys
        file: PathBuf,
    },
    /// Fill an empty data folder from a backup
    Restore {
        /// What `backup` wrote
        file: PathBuf,
    },
    /// Copy the install from SQLite to an empty PostgreSQL database, and its blobs to `blobs.url`
    Migrate {
        /// The database's address [default: the `database_url` setting]
        #[arg(long, value_name = "URL")]
        to: Option<String>,
    },
    /// Print the script with which a shell completes commands and options
    Completions { shell: Shell },
    #[command(flatten)]
    Client(ClientCommand),
}

/// Those that work with or without a server.
#[derive(Subcommand)]
pub enum ClientCommand {
    /// Give an agent a task and watch it work
    Run(Task),
    #[command(flatten)]
    Undo(UndoCommand),
    /// Manage projects, with their instructions, notes and assets
    #[command(subcommand)]
    Project(ProjectCommand),
    /// Manage a project's process: its file, schedules, sweeps and webhook
    Process(ProcessCommand),
    /// Read and decide the changes that were made on private copies
    #[command(subcommand)]
    Proposal(ProposalCommand),
    /// Publish a site, a chat or a picture, and manage the links
    #[command(subcommand)]
    Publish(PublishCommand),
    /// Manage agents and their home files
    #[command(subcommand)]
    Agent(Box<AgentCommand>),
    /// Manage routines, which are prompts on a schedule
    Routine(Box<RoutineCommand>),
    /// Manage skills, their versions and who has them
    #[command(subcommand)]
    Skill(SkillCommand),
    /// Manage chats, and see what the model is sent
    #[command(subcommand)]
    Chat(ChatCommand),
    /// Start, follow and review the tasks of a workflow
    #[command(subcommand)]
    Task(TaskCommand),
    /// Find chats by what was said in them
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        /// Only in this project
        #[arg(long, short)]
        project: Option<String>,
    },
    /// Read and add to a project's memory, or your own
    #[command(subcommand)]
    Memory(MemoryCommand),
    /// Manage the modes that a chat can start in
    #[command(subcommand)]
    Mode(ModeCommand),
    /// Show which tools are on and what decided it, or switch them
    Tools(ToolsCommand),
    /// Show or set how much agents may do without asking
    Delegate(DelegateCommand),
    /// Show or set which hosts commands and the web tools may reach
    Network(NetworkCommand),
    /// List what waits for you, and the news
    Inbox,
    /// Take news out of your Inbox
    Dismiss(Dismissed),
    /// Have what waits or fails sent to you by email, Slack or ntfy
    #[command(subcommand)]
    Channel(ChannelCommand),
    /// Set up the SMTP server that email is sent through
    #[command(subcommand)]
    Mail(MailCommand),
    /// Answer an approval, and follow the run that waited
    Decide(DecideCommand),
    /// Grant variables, folders, your GitHub login or your SSH agent
    #[command(subcommand)]
    Access(GrantCommand),
    /// Add, test and choose MCP servers
    #[command(subcommand)]
    Connector(ConnectorCommand),
    /// List, read and stop background jobs
    #[command(subcommand)]
    Job(JobCommand),
    /// Keep company memory, and choose whose an agent reads
    #[command(subcommand)]
    Company(CompanyCommand),
    /// Let memory be recalled by meaning, with a local model or a provider's
    #[command(subcommand)]
    Embeddings(EmbeddingsCommand),
    /// Choose the models for pictures, video and voice, and list what was made
    #[command(subcommand)]
    Media(MediaCommand),
    /// Show and set budgets, and enter prices
    #[command(subcommand)]
    Budget(BudgetCommand),
    /// Show cost and tokens by project, agent, model, member or day
    Usage(UsageCommand),
    /// Import from ChatGPT, Claude, OpenClaw, Pithagoras, Craft Agents, llms.py or a project's archive
    #[allow(clippy::doc_markdown, reason = "it is the help")]
    Import(ImportCommand),
    /// Manage workspaces
    #[command(subcommand)]
    Workspace(WorkspaceCommand),
    /// List and restore what was deleted
    #[command(subcommand)]
    Trash(TrashCommand),
    /// Manage people and their organizations
    #[command(subcommand)]
    User(UserCommand),
    /// Manage API tokens
    #[command(subcommand)]
    Token(TokenCommand),
    /// Say what the boundary can enforce on this machine
    Doctor,
}

#[derive(Args)]
pub struct Where {
    /// A project, or "home"
    #[arg(long, short)]
    pub project: Option<String>,
    /// This agent's home
    #[arg(long, conflicts_with = "project")]
    pub agent: Option<String>,
}

#[derive(Args)]
pub struct TextChange {
    /// Replace the text with a file's, or with - standard input's. Empty text removes it
    #[arg(long, value_name = "FILE")]
    pub set: Option<PathBuf>,
    /// Open it in $VISUAL or $EDITOR
    #[arg(long, short, conflicts_with = "set")]
    pub edit: bool,
}

#[derive(Subcommand)]
pub enum TrashCommand {
    /// List what can be restored
    List,
    /// Bring back a chat, project, agent or file
    Restore { id: String },
}

/// Reads an enum by the words that the API has for it.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    words: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.into()))
}

/// JSON would carry `inf` and `nan` as null, which means no amount at all.
fn dollars(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|usd: &f64| usd.is_finite()).ok_or("write a number of US dollars, such as 2.50")
}
