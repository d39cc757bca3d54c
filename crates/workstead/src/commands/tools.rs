use anyhow::{Result, bail};
use workstead_app::tools::ToolLayer;
use workstead_core::tools::{SwitchError, Switches, ToolState};

use super::place::Place;
use crate::{
    arguments::{ToolFlags, ToolsCommand},
    client::Client,
    layout::{table, word},
    terminal::Terminal,
};

pub async fn run(client: &Client, command: ToolsCommand, terminal: Terminal) -> Result<()> {
    let ToolsCommand { place, chat, settings, on, off, reset } = command;
    let (owner, name) = if let Some(id) = chat {
        (format!("/chats/{id}"), "this chat".into())
    } else if !settings && let Some(place) = Place::named_or_here(client, &place).await? {
        (place.path(), place.name())
    } else {
        (String::new(), "Settings, which every project and home follows".into())
    };
    let path = format!("{owner}/tools");
    let mut layer: ToolLayer = client.get(&path).await?;
    if reset.is_some() || !on.is_empty() || !off.is_empty() {
        let switches = ToolFlags { on, off }.over(kept(&layer, reset.as_deref())?);
        layer = client.put(&path, &switches).await?;
    }
    terminal.result(&layer, |layer| {
        let rows = layer.tools.iter().map(|tool| row(tool, tool.description.clone()));
        format!("Tools in {name}:\n{}", table([heading("")].into_iter().chain(rows)))
    })
}

/// The layer's exceptions without those that are reset. Naming none resets all.
fn kept(layer: &ToolLayer, reset: Option<&[String]>) -> Result<Switches> {
    let is_known = |name: &String| layer.tools.iter().any(|tool| tool.name == *name);
    if let Some(unknown) = reset.into_iter().flatten().find(|name| !is_known(name)) {
        bail!(SwitchError::Unknown(unknown.clone()));
    }
    let stays = |tool: &&String| reset.is_none_or(|names| !names.is_empty() && !names.contains(tool));
    let [off, on] = [&layer.off, &layer.on].map(|tools| tools.iter().filter(stays).cloned().collect());
    Ok(Switches { off, on })
}

pub fn heading(last: &str) -> [String; 4] {
    ["TOOL", "STATE", "DECIDED BY", last].map(Into::into)
}

pub fn row(tool: &ToolState, last: String) -> [String; 4] {
    [tool.name.clone(), if tool.on { "on" } else { "off" }.into(), word(tool.layer), last]
}

/// Such as "bash off, codemode on". Empty if there are none.
pub fn exceptions(Switches { off, on }: &Switches) -> String {
    let (off, on) =
        (off.iter().map(|tool| format!("{tool} off")), on.iter().map(|tool| format!("{tool} on")));
    off.chain(on).collect::<Vec<_>>().join(", ")
}
