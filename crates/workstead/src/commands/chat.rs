use std::process::ExitCode;

use anyhow::{Context, Result};
use workstead_app::{chat::ChatChange, run::Run};
use workstead_core::record::Chat;

use super::{place::Place, run::see_through};
use crate::{arguments::ChatCommand, client::Client, terminal::Terminal};

pub async fn run(client: &Client, command: ChatCommand, terminal: Terminal) -> Result<ExitCode> {
    match command {
        ChatCommand::List { project } => {
            let filter = match project {
                Some(key) => Place::named(client, &key).await?.filter(client).await?,
                None => String::new(),
            };
            terminal.result(&client.list::<Chat>("/chats", &filter).await?, |chats| {
                match chats.items.as_slice() {
                    [] => "No chats yet. `workstead run \"your task\"` starts one.".into(),
                    chats => chats.iter().map(row).collect::<Vec<_>>().join("\n"),
                }
            })?;
        }
        ChatCommand::Rename { id, title } => {
            let change = ChatChange { title: Some(title), ..ChatChange::default() };
            terminal.result(&client.patch(&format!("/chats/{id}"), &change).await?, row)?;
        }
        ChatCommand::Stop { id } => {
            let chat: Chat = client.get(&format!("/chats/{id}")).await?;
            let active = chat.active_run_id.context("Nothing is running in that chat.")?;
            terminal.result(&client.post::<Run>(&format!("/runs/{active}/stop"), &()).await?, |_| {
                "Stopped.".into()
            })?;
        }
        ChatCommand::Retry { id } => {
            return see_through(client, client.post(&format!("/chats/{id}/retry"), &()), terminal).await;
        }
        ChatCommand::Delete { id } => {
            let chat: Chat = client.get(&format!("/chats/{id}")).await?;
            client.delete(&format!("/chats/{id}")).await?;
            terminal.result(&chat, |chat| format!("\"{}\" is in the trash for 30 days.", chat.title))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn row(chat: &Chat) -> String {
    let mark = if chat.active_run_id.is_some() { " (running)" } else { "" };
    format!("{}  {}  {}{mark}", chat.id, chat.updated_at.strftime("%F"), chat.title)
}
