use std::path::PathBuf;

use clap::Subcommand;

#[derive(Subcommand)]
pub enum LibraryCommand {
    /// List its files
    List,
    /// Add files, and folders without their hidden files. What is replaced stays as an earlier version
    Add {
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// Save one as a new file
    Get {
        path: String,
        /// An earlier version, by its number in `history`
        #[arg(long, value_name = "NUMBER")]
        at: Option<i64>,
        /// Where to, or - for standard output [default: its name, in this folder]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Move one to the trash
    Remove { path: String },
    /// List a file's versions, with who or which run made each
    History { path: String },
    /// Show what a version changed
    Diff { number: i64 },
    /// Make a version the file's latest again
    Restore { number: i64 },
}
