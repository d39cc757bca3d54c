use std::path::PathBuf;

use clap::Subcommand;
use workstead_core::media::MediaUse;

use super::{dollars, one_of};

const USES: &[&str] = &["pictures", "video", "listening", "speaking"];

#[derive(Subcommand)]
pub enum MediaCommand {
    /// Show the models for pictures, video, listening and speaking
    Show,
    /// Choose one of them
    Use {
        #[arg(value_parser = one_of::<MediaUse>(USES))]
        what: MediaUse,
        /// As provider/name
        model: String,
        /// The price of a picture, a second of video, a minute of listening or 1,000 spoken characters [default: as before, for the same model]
        #[arg(long, value_parser = dollars)]
        usd: Option<f64>,
        /// The voice of agents that have none of their own
        #[arg(long)]
        voice: Option<String>,
    },
    /// Turn one of them off
    Off {
        #[arg(value_parser = one_of::<MediaUse>(USES))]
        what: MediaUse,
    },
    /// List the pictures and videos that were made in a project
    Gallery {
        /// The project [default: the one that holds this folder]
        #[arg(long, short)]
        project: Option<String>,
    },
    /// Save one of them as a new file
    Get {
        /// As the gallery lists it
        path: String,
        /// The project [default: the one that holds this folder]
        #[arg(long, short)]
        project: Option<String>,
        /// Where to, or - for standard output [default: its name, in this folder]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Move one of them to the trash
    Remove {
        /// As the gallery lists it
        path: String,
        /// The project [default: the one that holds this folder]
        #[arg(long, short)]
        project: Option<String>,
    },
    /// Print what is said in a WAV file
    Hear { file: PathBuf },
    /// Speak a text into a new WAV file
    Say {
        text: String,
        /// [default: the default voice]
        #[arg(long)]
        voice: Option<String>,
        /// Where to, or - for standard output [default: speech.wav]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}
