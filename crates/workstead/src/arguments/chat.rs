use std::path::PathBuf;

use clap::{Args, Subcommand};
use workstead_core::id::ChatId;

use super::Where;

#[derive(Args)]
pub struct Task {
    /// What to do, or - to read it from standard input. Also /reload, /new or /clear
    pub prompt: String,
    #[command(flatten)]
    pub place: Where,
    /// Go on in this chat instead of starting one
    #[arg(long, short, value_name = "ID", conflicts_with_all = ["project", "agent"])]
    pub chat: Option<ChatId>,
    /// In a project, the agent for this chat alone, such as planner or coder
    #[arg(long, value_name = "AGENT", conflicts_with = "agent")]
    pub with: Option<String>,
    /// The chat's model, as provider/name
    #[arg(long, short)]
    pub model: Option<String>,
    /// The chat's mode, such as plan or code. Only before its first message
    #[arg(long)]
    pub mode: Option<String>,
    /// Work on a private copy of the project's folder, and propose the changes
    #[arg(long)]
    pub private_copy: bool,
    /// A file or image to attach; repeat it for more
    #[arg(long, short, value_name = "FILE")]
    pub attach: Vec<PathBuf>,
}

#[derive(Subcommand)]
pub enum ChatCommand {
    /// List chats, most recently active first: all, or those of one project or home
    List {
        #[command(flatten)]
        place: Where,
        /// Only those in this column of the board
        #[arg(long)]
        status: Option<String>,
        /// The archived ones instead
        #[arg(long)]
        archived: bool,
        /// Every one, not only the first 100
        #[arg(long)]
        all: bool,
    },
    /// Give a chat another title
    Rename { id: ChatId, title: String },
    /// Put a chat in a column of the board, such as needs-review
    Status { id: ChatId, status: String },
    /// Keep a chat at the top of the sidebar
    Pin { id: ChatId },
    /// Take a chat's pin away
    Unpin { id: ChatId },
    /// Leave a chat out of lists until its next message
    Archive { id: ChatId },
    /// Bring a chat back into lists
    Unarchive { id: ChatId },
    /// Start a chat with a copy of this one's history
    Fork { id: ChatId },
    /// Print a chat as Markdown, or with --json its whole log
    Export { id: ChatId },
    /// Move a chat to a project or a home
    Move {
        id: ChatId,
        #[command(flatten)]
        to: Where,
    },
    /// Show what a chat's next model call will hold
    Context {
        id: ChatId,
        /// Print the text of this piece, as the table names it
        #[arg(long)]
        piece: Option<String>,
    },
    /// Have a chat pick up changed instructions and a changed agent
    Reload { id: ChatId },
    /// List the actions that a chat offers now
    Actions { id: ChatId },
    /// Press one of them, by id or label, and follow the run
    Press { id: ChatId, action: String },
    /// Follow the latest run of a chat, such as a sub-agent's
    Watch { id: ChatId },
    /// Stop a chat's run
    Stop { id: ChatId },
    /// Go on from a failed or stopped run, or answer the last message afresh
    Retry { id: ChatId },
    /// Move a chat to the trash
    Delete { id: ChatId },
}
