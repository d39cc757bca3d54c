use clap::{Args, Subcommand};
use workstead_app::notice::MailSecurity;
use workstead_core::{
    id::{ChannelId, NoticeId},
    notice::Topic,
};

use super::one_of;

const TOPICS: &[&str] = &["decisions", "failures", "words"];

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Dismissed {
    pub ids: Vec<NoticeId>,
    /// All that does not wait for a decision
    #[arg(long)]
    pub all: bool,
}

#[derive(Subcommand)]
pub enum ChannelCommand {
    /// List your channels, and how the last message to each went
    List,
    /// Add an email address or a webhook
    Add {
        #[command(subcommand)]
        target: ChannelTarget,
        /// What is sent there [default: all]
        #[arg(long, global = true, value_delimiter = ',', value_parser = one_of::<Topic>(TOPICS))]
        topics: Option<Vec<Topic>>,
    },
    /// Choose what is sent there. With no topic, nothing is
    Set {
        id: ChannelId,
        #[arg(value_delimiter = ',', value_parser = one_of::<Topic>(TOPICS))]
        topics: Vec<Topic>,
    },
    /// Send a message there now
    Test { id: ChannelId },
    /// Stop sending there, and erase its address
    Remove { id: ChannelId },
}

#[derive(Subcommand)]
pub enum ChannelTarget {
    /// An email address
    Email {
        /// [default: your account's]
        address: Option<String>,
    },
    /// A Slack-compatible webhook. Its address is asked for, or read from standard input
    Slack,
    /// An ntfy topic. Its address is asked for, or read from standard input
    Ntfy {
        /// Also ask for an access token, or read it from the next line
        #[arg(long)]
        with_token: bool,
    },
}

#[derive(Subcommand)]
pub enum MailCommand {
    /// Show the server
    Show,
    /// Sign in to a server, and keep it if that works
    Set {
        host: String,
        /// The sender: an address, or "Name <address>"
        #[arg(long, value_name = "ADDRESS")]
        from: String,
        /// [default: 587 for starttls, 465 for tls, 25 for plain]
        #[arg(long)]
        port: Option<u16>,
        /// [default: starttls]
        #[arg(long, value_parser = one_of::<MailSecurity>(&["starttls", "tls", "plain"]))]
        security: Option<MailSecurity>,
        /// Its password is asked for, or read from standard input
        #[arg(long)]
        user: Option<String>,
    },
    /// Remove the server and its password
    Remove,
}
