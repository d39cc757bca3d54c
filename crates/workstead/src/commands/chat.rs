use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::Value;
use workstead_app::{chat::ChatChange, copy::NewFork, run::Run};
use workstead_core::{id::ChatId, record::Chat};

use super::{
    action, context, latest,
    place::Place,
    run::{see_through, watch},
    trash,
};
use crate::{
    arguments::ChatCommand,
    client::{Client, encoded},
    layout::marks,
    terminal::{self, Terminal},
};

pub async fn run(client: &Client, command: ChatCommand, terminal: Terminal) -> Result<ExitCode> {
    let change = async |id: ChatId, change: ChatChange| {
        terminal.result(&client.patch(&format!("/chats/{id}"), &change).await?, row)
    };
    let pinned = |pinned| ChatChange { pinned: Some(pinned), ..ChatChange::default() };
    let archived = |archived| ChatChange { archived: Some(archived), ..ChatChange::default() };
    match command {
        ChatCommand::List { place, status, archived, all } => {
            let place = Place::named(client, &place).await?.map(|place| place.filter());
            let status = status.map(|status| format!("status={}", encoded(&status)));
            let filter = [format!("archived={archived}")]
                .into_iter()
                .chain(place)
                .chain(status)
                .collect::<Vec<_>>()
                .join("&");
            terminal.result(&latest::<Chat>(client, "/chats", &filter, all).await?, |chats| {
                match chats.items.as_slice() {
                    [] => "No chats yet. `workstead run \"your task\"` starts one.".into(),
                    chats => chats.iter().map(row).collect::<Vec<_>>().join("\n"),
                }
            })?;
        }
        ChatCommand::Rename { id, title } => {
            change(id, ChatChange { title: Some(title), ..ChatChange::default() }).await?
        }
        ChatCommand::Status { id, status } => {
            change(id, ChatChange { status: Some(status), ..ChatChange::default() }).await?
        }
        ChatCommand::Pin { id } => change(id, pinned(true)).await?,
        ChatCommand::Unpin { id } => change(id, pinned(false)).await?,
        ChatCommand::Archive { id } => change(id, archived(true)).await?,
        ChatCommand::Unarchive { id } => change(id, archived(false)).await?,
        ChatCommand::Fork { id } => {
            terminal.result(&client.post(&format!("/chats/{id}/fork"), &NewFork::default()).await?, row)?
        }
        ChatCommand::Export { id } if terminal.json => terminal
            .result(&client.get::<Value>(&format!("/chats/{id}/export?format=json")).await?, |_| {
                String::new()
            })?,
        ChatCommand::Export { id } => {
            terminal::answer(str::from_utf8(&client.get_bytes(&format!("/chats/{id}/export")).await?)?)
        }
        ChatCommand::Move { id, to } => {
            client.enter_holder(&id.to_string()).await?;
            let place = Place::choose(client, &to, terminal).await?;
            let (project_id, agent) = place.keys();
            let change = ChatChange { project_id, agent, ..ChatChange::default() };
            terminal.result(&client.patch::<Chat>(&format!("/chats/{id}"), &change).await?, |chat| {
                format!("\"{}\" is now in {}.", chat.title, place.name())
            })?;
        }
        ChatCommand::Context { id, piece } => context::show(client, id, piece, terminal).await?,
        ChatCommand::Reload { id } => reload(client, id, terminal).await?,
        ChatCommand::Actions { id } => action::offered(client, id, terminal).await?,
        ChatCommand::Press { id, action } => return action::press(client, id, &action, terminal).await,
        ChatCommand::Watch { id } => watch(client, id, terminal).await?,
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
    let marks = marks(&[
        (true, &chat.status),
        (chat.active_run_id.is_some(), "running"),
        (chat.pinned, "pinned"),
        (chat.archived, "archived"),
        (chat.owner().is_none(), "read-only"),
    ]);
    format!("{}  {}  {} ({marks})", chat.id, chat.updated_at.strftime("%F"), chat.title)
}
