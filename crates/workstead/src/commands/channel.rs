//! Where a person's notices are sent, and the server that sends email.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use workstead_app::notice::{Channel, ChannelChange, Channels, MailServer, MailSettings};
use workstead_core::notice::channel::{ChannelKind, Try};

use super::grant::secret;
use crate::{
    arguments::{ChannelCommand, ChannelTarget, MailCommand},
    client::Client,
    layout::{fields, listing, table, word},
    terminal::Terminal,
};

pub async fn run(client: &Client, command: ChannelCommand, terminal: Terminal) -> Result<()> {
    match command {
        ChannelCommand::List => terminal.result(&client.get::<Channels>("/channels").await?, |channels| {
            listing(&channels.items, "Nothing is sent to you. `workstead channel add` adds a channel.", row)
        }),
        ChannelCommand::Add { target, topics } => {
            let mut new = read(target)?;
            new["topics"] = json!(topics);
            terminal.result(&client.post("/channels", &new).await?, |Channel { id, label, .. }| {
                format!("Added {label}. To try it: workstead channel test {id}")
            })
        }
        ChannelCommand::Set { id, topics } => {
            let change = ChannelChange { topics: topics.into_iter().collect() };
            terminal.result(&client.patch(&format!("/channels/{id}"), &change).await?, |it| table([row(it)]))
        }
        ChannelCommand::Test { id } => {
            let tested: Channel = client.post(&format!("/channels/{id}/test"), &()).await?;
            terminal.result(&tested, |tested| format!("Sent to {}.", tested.label))
        }
        ChannelCommand::Remove { id } => {
            client.delete::<()>(&format!("/channels/{id}")).await?;
            terminal.result(&(), |()| "Removed.".into())
        }
    }
}

pub async fn mail(client: &Client, command: MailCommand, terminal: Terminal) -> Result<()> {
    let settings: MailSettings = match command {
        MailCommand::Show => client.get("/mail-server").await?,
        MailCommand::Set { host, from, port, security, user } => {
            let password = user.as_ref().map(|_| secret("Password")).transpose()?;
            let new = json!({
                "host": host, "port": port, "security": security, "user": user, "password": password, "from": from,
            });
            client.put("/mail-server", &new).await?
        }
        MailCommand::Remove => {
            client.delete::<()>("/mail-server").await.map(|()| MailSettings { server: None })?
        }
    };
    terminal.result(&settings, |settings| match &settings.server {
        Some(MailServer { host, port, security, user, from }) => fields(&[
            ("Server", &format!("{host}:{port}")),
            ("Security", &word(security)),
            ("User", user),
            ("From", from),
        ]),
        None => "There is no mail server, so no email is sent.".into(),
    })
}

fn read(target: ChannelTarget) -> Result<Value> {
    Ok(match target {
        ChannelTarget::Email { address } => json!({"kind": ChannelKind::Email, "address": address}),
        ChannelTarget::Slack => json!({"kind": ChannelKind::Slack, "address": secret("Webhook address")?}),
        ChannelTarget::Ntfy { with_token } => {
            let typed = secret("Topic address")?;
            let (address, token) = match with_token {
                false => (typed.as_str(), None),
                true if io::stdin().is_terminal() => (typed.as_str(), Some(secret("Token")?)),
                true => {
                    let lines = typed.trim().split_once(['\r', '\n']);
                    let (address, token) = lines.context("Give the token on the line after the address.")?;
                    (address, Some(token.into()))
                }
            };
            json!({"kind": ChannelKind::Ntfy, "address": address, "token": token})
        }
    })
}

fn row(Channel { id, kind, label, topics, last_try }: &Channel) -> [String; 5] {
    let topics = if topics.is_empty() {
        "nothing".into()
    } else {
        topics.iter().map(word).collect::<Vec<_>>().join(",")
    };
    let last = match last_try {
        None => String::new(),
        Some(Try { at, failure: None }) => format!("sent {}", at.strftime("%F %R UTC")),
        Some(Try { at, failure: Some(failure) }) => format!("failed {}: {failure}", at.strftime("%F %R UTC")),
    };
    [id.to_string(), word(kind), label.clone(), topics, last]
}
