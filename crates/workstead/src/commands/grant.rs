use std::{
    io::{self, IsTerminal},
    path::{self, Path},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use workstead_app::{Page, grant::Grant};
use workstead_core::grant::GrantKind;

use super::place::Place;
use crate::{
    WrongUsage,
    arguments::GrantCommand,
    client::{Client, encoded},
    input,
    layout::{table, word},
    terminal::Terminal,
};

pub async fn run(client: &Client, command: GrantCommand, terminal: Terminal) -> Result<()> {
    // A secret is not to land in Home because the command was typed in the wrong folder.
    let place = Place::named_or_here(client, command.place()).await?.ok_or_else(|| {
        WrongUsage(
            "This folder is in no project. Name one with --project, or Home with --project home.".into(),
        )
    })?;
    let path = format!("{}/grants", place.folder_path());
    let add = async |new: Value| client.post::<Grant>(&path, &new).await.map(drop);
    let remove = async |kind: GrantKind, name: &str| {
        client.delete::<()>(&format!("{path}?kind={}&name={}", word(kind), encoded(name))).await
    };
    match command {
        GrantCommand::List { .. } => {}
        GrantCommand::Set { name, .. } => {
            let usage = "Give the name alone. The value is asked for, or read from standard input.";
            ensure!(!name.contains('='), WrongUsage(usage.into()));
            add(json!({"kind": GrantKind::Variable, "name": name, "value": secret(&name)?})).await?;
        }
        GrantCommand::Unset { name, .. } => remove(GrantKind::Variable, &name).await?,
        GrantCommand::Folder { path: folder, remove: true, .. } => {
            remove(GrantKind::Folder, &as_listed(&client.get(&path).await?, &folder)?).await?;
        }
        GrantCommand::Folder { path: folder, writable, .. } => {
            let folder = path::absolute(folder)?;
            add(json!({"kind": GrantKind::Folder, "path": folder.to_string_lossy(), "writable": writable}))
                .await?;
        }
        GrantCommand::Github { remove: true, .. } => remove(GrantKind::Github, "").await?,
        GrantCommand::Github { host, with_token, .. } => {
            let token = with_token.then(|| secret("Token")).transpose()?;
            add(json!({"kind": GrantKind::Github, "host": host, "token": token})).await?;
        }
        GrantCommand::SshAgent { remove: true, .. } => remove(GrantKind::SshAgent, "").await?,
        GrantCommand::SshAgent { .. } => add(json!({"kind": GrantKind::SshAgent})).await?,
        GrantCommand::Image { name: None, .. } => remove(GrantKind::Image, "").await?,
        GrantCommand::Image { name, .. } => add(json!({"kind": GrantKind::Image, "name": name})).await?,
    }
    terminal.result(&client.get::<Page<Grant>>(&path).await?, |grants| {
        if grants.items.is_empty() {
            return format!("Nothing is granted in {}.", place.name());
        }
        format!("Granted in {}:\n{}", place.name(), table(grants.items.iter().map(row)))
    })
}

/// Never an argument, which other users and the shell's history would see.
pub fn secret(label: &str) -> Result<String> {
    if io::stdin().is_terminal() {
        return rpassword::prompt_password(format!("{label}: ")).context("The terminal cannot be read");
    }
    // As in a shell's `$(…)`, the last line's end is no part of the value.
    Ok(input::text(Path::new(input::STANDARD))?.trim_end_matches(['\r', '\n']).into())
}

/// A folder is listed by the real path that it had, though it may be gone or be a link by now.
fn as_listed(grants: &Page<Grant>, typed: &Path) -> Result<String> {
    let typed = path::absolute(typed)?;
    let real = || typed.canonicalize().unwrap_or_else(|_| typed.clone()).to_string_lossy().into();
    let listed = grants.items.iter().find(|grant| Path::new(&grant.name) == typed);
    Ok(listed.map_or_else(real, |grant| grant.name.clone()))
}

fn row(grant: &Grant) -> [String; 3] {
    let remark = match &grant.missing {
        Some(why) => format!("missing: {why}"),
        None if grant.kind != GrantKind::Folder => String::new(),
        None => if grant.writable { "writable" } else { "read-only" }.into(),
    };
    [word(grant.kind), grant.name.clone(), remark]
}
