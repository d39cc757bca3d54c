use std::fmt::Display;

use anyhow::Result;
use workstead_core::trash::Trashed;

use crate::{
    arguments::TrashCommand,
    client::{Client, encoded},
    layout::{listing, word},
    terminal::Terminal,
};

pub async fn run(client: &Client, command: TrashCommand, terminal: Terminal) -> Result<()> {
    match command {
        TrashCommand::List => terminal.result(&client.list("/trash", "").await?, |trash| {
            listing(&trash.items, "The trash is empty.", |Trashed { id, kind, name, deleted_at }| {
                [id.to_string(), deleted_at.strftime("%F").to_string(), word(kind), name.clone()]
            })
        }),
        TrashCommand::Restore { id } => {
            let restored: Trashed = client.post(&format!("/trash/{}/restore", encoded(&id)), &()).await?;
            terminal.result(&restored, |it| format!("Restored the {} \"{}\".", word(it.kind), it.name))
        }
    }
}

pub fn receipt(name: &str, id: impl Display) -> String {
    format!("\"{name}\" is in the trash for 30 days. To bring it back: workstead trash restore {id}")
}
