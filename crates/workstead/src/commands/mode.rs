use anyhow::Result;
use workstead_app::{Page, mode::NewMode};
use workstead_core::{mode::Mode, tools::Switches};

use super::tools;
use crate::{
    arguments::{ModeCommand, ModeFields},
    client::{Client, encoded},
    layout::{fields, marks, table},
    terminal::Terminal,
};

pub async fn run(client: &Client, command: ModeCommand, terminal: Terminal) -> Result<()> {
    let path = |key: &str| format!("/modes/{}", encoded(key));
    match command {
        ModeCommand::List => terminal.result(&client.get::<Page<Mode>>("/modes").await?, |modes| {
            let row = |mode: &Mode| {
                [mode.name.clone(), marks(&[(mode.built_in, "built in")]), mode.description.clone()]
            };
            table(modes.items.iter().map(row))
        }),
        ModeCommand::Show { mode } => terminal.result(&client.get(&path(&mode)).await?, details),
        ModeCommand::Create { name, fields } => {
            let new = changed(Mode { name, ..Mode::default() }, fields);
            terminal.result(&client.post("/modes", &new).await?, details)
        }
        ModeCommand::Edit { mode, name, fields, tools_reset } => {
            let old: Mode = client.get(&path(&mode)).await?;
            let tools = if tools_reset { Switches::default() } else { old.tools };
            let new = changed(Mode { name: name.unwrap_or(old.name), tools, ..old }, fields);
            terminal.result(&client.put(&path(&mode), &new).await?, details)
        }
        ModeCommand::Delete { mode } => {
            let mode: Mode = client.get(&path(&mode)).await?;
            client.delete::<()>(&path(&mode.id)).await?;
            terminal.result(&mode, |mode| format!("Deleted {}. Chats that have it keep it.", mode.name))
        }
    }
}

/// The API replaces a mode whole, so what was not typed is sent as it was.
fn changed(old: Mode, ModeFields { description, prompt, model, tools }: ModeFields) -> NewMode {
    NewMode {
        name: old.name,
        description: description.or(Some(old.description)),
        prompt: prompt.or(Some(old.prompt)),
        model: model.or(old.model),
        tools: Some(tools.over(old.tools)),
    }
}

fn details(mode: &Mode) -> String {
    fields(&[
        ("Name", &mode.name),
        ("Description", &mode.description),
        ("Model", mode.model.as_deref().unwrap_or_default()),
        ("Tools", &tools::exceptions(&mode.tools)),
        ("Prompt", &mode.prompt),
    ])
}
