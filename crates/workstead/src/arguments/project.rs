use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{TextChange, ToolFlags};

#[derive(Subcommand)]
pub enum ProjectCommand {
    /// Make a project, or link a folder as one
    Create(Creation),
    /// List projects, most recently used first
    List {
        /// The archived ones instead
        #[arg(long)]
        archived: bool,
        /// Every one, not only the first 100
        #[arg(long)]
        all: bool,
    },
    /// Show a project's settings
    Show(Which),
    /// Change a project's name, description or colour
    Edit {
        #[command(flatten)]
        which: Which,
        /// A new name. The slug and the folder stay
        #[arg(long)]
        name: Option<String>,
        /// What it is about
        #[arg(long)]
        description: Option<String>,
        /// In hex, such as 3b82f6. Empty clears it
        #[arg(long)]
        color: Option<String>,
    },
    /// Have an agent work in a project, with its skills, playbook and home files
    LinkAgent {
        agent: String,
        /// Whether the connector that holds its memory does so here too
        #[arg(long, value_parser = ["on", "off"])]
        memory: Option<String>,
        #[command(flatten)]
        which: Which,
    },
    /// Make a project a blank slate again
    UnlinkAgent(Which),
    /// Print, set or edit a project's instructions, its AGENTS.md
    Instructions(ProjectText),
    /// Print, set or edit a project's notes
    Notes(ProjectText),
    /// List, add, get and remove a project's assets
    Assets {
        #[command(subcommand)]
        command: Option<AssetsCommand>,
        /// The project [default: the one that holds this folder]
        #[arg(long, short, global = true)]
        project: Option<String>,
    },
    /// List, add, get and restore the files of a project's Library
    Library {
        #[command(subcommand)]
        command: Option<super::LibraryCommand>,
        /// The project [default: the one that holds this folder]
        #[arg(long, short, global = true)]
        project: Option<String>,
    },
    /// Save a project as one archive of plain files, with no secrets, which another install can import
    Export(Exporting),
    /// Leave a project out of lists
    Archive(Which),
    /// Bring a project back into lists
    Unarchive(Which),
    /// Move a project to the trash. A linked folder is only unlinked
    Delete(Removal),
}

#[derive(Args)]
pub struct Which {
    /// The project [default: the one that holds this folder]
    #[arg(value_name = "PROJECT")]
    operand: Option<String>,
    /// The same as PROJECT
    #[arg(long, short, conflicts_with = "operand")]
    project: Option<String>,
}

impl Which {
    pub fn key(&self) -> Option<&str> {
        self.operand.as_deref().or(self.project.as_deref())
    }
}

#[derive(Args)]
pub struct Creation {
    pub name: String,
    /// Link this folder instead of making one
    #[arg(long, value_name = "PATH")]
    pub dir: Option<PathBuf>,
    /// Pin it to this dedicated worker, which keeps its folder and does all of its work
    #[arg(long, value_name = "NAME", conflicts_with = "dir")]
    pub worker: Option<String>,
    /// What it is about
    #[arg(long)]
    pub description: Option<String>,
    /// The text of its AGENTS.md
    #[arg(long)]
    pub instructions: Option<String>,
    /// An agent to link. Without one the project is a blank slate
    #[arg(long)]
    pub agent: Option<String>,
    #[command(flatten)]
    pub tools: ToolFlags,
}

#[derive(Args)]
pub struct ProjectText {
    #[command(flatten)]
    pub which: Which,
    #[command(flatten)]
    pub change: TextChange,
}

#[derive(Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Exporting {
    #[command(flatten)]
    pub which: Which,
    /// A new file [default: NAME.workstead.tar.gz, in this folder]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also take what the ignore files name, and installed packages
    #[arg(long)]
    pub ignored: bool,
    /// Leave out git's history, which is not searched for secrets
    #[arg(long)]
    pub no_history: bool,
    /// Take git's history even if a secret is committed
    #[arg(long, conflicts_with = "no_history")]
    pub history: bool,
    /// Only say what would be in it, and what would be left out
    #[arg(long, alias = "preview", conflicts_with = "output")]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct Removal {
    #[command(flatten)]
    pub which: Which,
    /// Keep its chats, read-only, or delete them with it
    #[arg(long, default_value = "keep", value_parser = ["keep", "delete"])]
    pub chats: String,
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
    /// Do not ask about git work that exists nowhere else
    #[arg(long)]
    pub discard: bool,
}

#[derive(Subcommand)]
pub enum AssetsCommand {
    /// List them
    List,
    /// Add files, and folders without their hidden files. What is replaced goes to the trash
    Add {
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// Save one as a new file
    Get {
        path: String,
        /// Where to, or - for standard output [default: its name, in this folder]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Move one to the trash
    Remove { path: String },
}
