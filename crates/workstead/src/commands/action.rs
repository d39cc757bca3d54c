//! An agent's actions: declaring them, and pressing one in a chat.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use workstead_app::{
    Page,
    action::{OfferedAction, Press},
    agent::AgentChange,
};
use workstead_core::{
    action::{Action, Condition},
    id::ChatId,
    name,
    record::Agent,
};

use super::run::see_through;
use crate::{
    arguments::ActionFlags,
    client::{Client, encoded},
    layout::listing,
    terminal::Terminal,
};

pub fn list(agent: &Agent, terminal: Terminal) -> Result<()> {
    let none = "It has no actions. `workstead agent action` adds one.";
    terminal.result(&agent.actions.iter().collect::<Page<_>>(), |actions| {
        listing(&actions.items, none, |Action { label, prompt, agent, when }| {
            [label.clone(), when.words(), with(agent.as_deref()), beginning(prompt)]
        })
    })
}

/// Adds, changes or removes the one with this label.
pub async fn set(
    client: &Client,
    agent: Agent,
    label: String,
    flags: ActionFlags,
    terminal: Terminal,
) -> Result<()> {
    let ActionFlags { prompt, with, always, if_exists, if_missing, remove } = flags;
    let mut actions = agent.actions;
    let at = actions.iter().position(|action| action.id() == name::slug(&label)).unwrap_or(actions.len());
    if at == actions.len() {
        ensure!(prompt.is_some(), "{} has no action \"{label}\". To add it, give a --prompt.", agent.name);
        actions.push(Action { label, ..Action::default() });
    }
    let old = actions.remove(at);
    let when = (if_exists.map(|path| Condition::FileExists { path }))
        .or(if_missing.map(|path| Condition::FileMissing { path }))
        .or(always.then_some(Condition::Always));
    if !remove {
        let (prompt, when) = (prompt.unwrap_or(old.prompt), when.unwrap_or(old.when));
        actions.insert(at, Action { label: old.label, prompt, agent: with.or(old.agent), when });
    }
    let change = AgentChange { actions: Some(actions), ..AgentChange::default() };
    list(&client.patch(&format!("/agents/{}", agent.id), &change).await?, terminal)
}

pub async fn offered(client: &Client, chat: ChatId, terminal: Terminal) -> Result<()> {
    terminal.result(&offered_in(client, chat).await?, |actions| {
        listing(&actions.items, "This chat offers no action now.", |action| {
            [action.id.clone(), with(action.agent.as_deref()), beginning(&action.prompt)]
        })
    })
}

pub async fn press(client: &Client, chat: ChatId, action: &str, terminal: Terminal) -> Result<ExitCode> {
    let (path, press) =
        (format!("/chats/{chat}/actions/{}", encoded(action)), Press { unattended: !terminal.is_attended() });
    see_through(client, client.post(&path, &press), terminal).await
}

/// A line for each, with the command that presses it.
pub async fn hints(client: &Client, chat: ChatId) -> Result<String> {
    let hint = |OfferedAction { id, label, .. }| format!("{label}: workstead chat press {chat} {id}\n");
    Ok(offered_in(client, chat).await?.items.into_iter().map(hint).collect())
}

async fn offered_in(client: &Client, chat: ChatId) -> Result<Page<OfferedAction>> {
    client.get(&format!("/chats/{chat}/actions")).await
}

fn with(agent: Option<&str>) -> String {
    agent.map(|agent| format!("with {agent}")).unwrap_or_default()
}

fn beginning(prompt: &str) -> String {
    name::title(prompt).unwrap_or_default()
}
