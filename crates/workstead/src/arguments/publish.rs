use clap::{Args, Subcommand};
use jiff::{Span, Timestamp, ZonedDateTime};
use workstead_core::id::{ChatId, PublicationId};

#[derive(Subcommand)]
pub enum PublishCommand {
    /// Publish a project's publish folder
    Site {
        /// The folder under the project, which is remembered once it is published [default: the one used last, at first the root]
        folder: Option<String>,
        /// The project [default: the one that holds this folder]
        #[arg(long, short)]
        project: Option<String>,
        #[command(flatten)]
        how: PublishFlags,
    },
    /// Publish what was said in a chat
    Chat {
        id: ChatId,
        #[command(flatten)]
        how: PublishFlags,
    },
    /// Publish one picture, video or sound
    Media {
        /// Its path in the project's folder, or its id in the Gallery
        file: String,
        /// The project [default: the one that holds this folder]
        #[arg(long, short)]
        project: Option<String>,
        #[command(flatten)]
        how: PublishFlags,
    },
    /// List what has been published from the workspace
    List,
    /// Have a link show another of its versions
    Rollback {
        id: PublicationId,
        /// [default: the one before the one that it shows]
        version: Option<u32>,
    },
    /// Change when a link ends
    Expire {
        id: PublicationId,
        /// A span such as 12h or 7d, a time in RFC 3339, now or never
        #[arg(value_parser = expiry)]
        when: Expiry,
    },
    /// End a link for good, or forget the address of what a remote site was sent
    Revoke { id: PublicationId },
    /// Connect an llms.py site. Its key is asked for, or read from standard input
    Connect {
        /// Such as ai.llmspy.org. Without it, show which site is connected
        address: Option<String>,
    },
    /// Disconnect the site, and erase its key
    Disconnect,
}

#[derive(Args)]
pub struct PublishFlags {
    /// Send it to your llms.py site, and not to a link on this server
    #[arg(long)]
    pub remote: bool,
    /// When the link ends: a span such as 12h or 7d, a time in RFC 3339, or never
    #[arg(long, value_name = "WHEN", value_parser = expiry, conflicts_with = "remote")]
    pub expires: Option<Expiry>,
    /// Only show what would leave
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask first
    #[arg(long, short, conflicts_with = "dry_run")]
    pub yes: bool,
}

/// `None` is never.
#[derive(Clone, Copy)]
pub struct Expiry(pub Option<Timestamp>);

fn expiry(typed: &str) -> Result<Expiry, &'static str> {
    let after = |span: Span| ZonedDateTime::now().checked_add(span).map(|end| end.timestamp());
    let end = match typed.to_lowercase().as_str() {
        "never" => return Ok(Expiry(None)),
        "now" => Ok(Timestamp::now()),
        _ => typed.parse().or_else(|_| typed.parse().and_then(after)),
    };
    end.map(|end| Expiry(Some(end))).map_err(|_| "write it like 12h, 7d, 2030-01-31T12:00Z or never")
}
