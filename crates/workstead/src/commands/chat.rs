use std::process::ExitCode;

use anyhow::{Context, Result};
use workstead_app::{chat::ChatChange, run::Run};
use workstead_core::{id::ChatId, record::Chat};

use super::{context, place::Place, run::see_through, trash};
use crate::{arguments::ChatCommand, client::Client, terminal::Terminal};

pub async fn run(client: &Client, command: ChatCommand, terminal: Terminal) -> Result<ExitCode> {
    match command {
        ChatCommand::List(place) => {
            let filter = Place::named(client, &place).await?.map(|place| place.filter()).unwrap_or_default();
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
        ChatCommand::Move { id, to } => {
            let place = Place::choose(client, &to, terminal).await?;
            let (project_id, agent) = place.keys();
            let change = ChatChange { project_id, agent, ..ChatChange::default() };
            terminal.result(&client.patch::<Chat>(&format!("/chats/{id}"), &change).await?, |chat| {
                format!("\"{}\" is now in {}.", chat.title, place.name())
            })?;
        }
        ChatCommand::Context { id, piece } => context::show(client, id, piece, terminal).await?,
        ChatCommand::Reload { id } => reload(client, id, terminal).await?,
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
            client.delete::<()>(&format!("/chats/{id}")).await?;
            terminal.result(&chat, |chat| trash::receipt(&chat.title, id))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub async fn reload(client: &Client, id: ChatId, terminal: Terminal) -> Result<()> {
    client.post::<()>(&format!("/chats/{id}/reload"), &()).await?;
    terminal.result(&client.get::<Chat>(&format!("/chats/{id}")).await?, |_| {
        "Reloaded. The next message starts from the current context.".into()
    })
}

fn row(chat: &Chat) -> String {
    let mark = if chat.active_run_id.is_some() { " (running)" } else { "" };
    format!("{}  {}  {}{mark}", chat.id, chat.updated_at.strftime("%F"), chat.title)
}
