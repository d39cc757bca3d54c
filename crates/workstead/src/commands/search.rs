use anyhow::Result;
use workstead_app::{Page, search::Hit};

use super::place;
use crate::{
    client::{Client, encoded},
    terminal::Terminal,
};

pub async fn run(client: &Client, words: &[String], project: Option<&str>, terminal: Terminal) -> Result<()> {
    let filter = match project {
        Some(key) => format!("&projectId={}", place::project(client, Some(key)).await?.id),
        None => String::new(),
    };
    let hits: Page<Hit> = client.get(&format!("/search?q={}{filter}", encoded(&words.join(" ")))).await?;
    let shown =
        |hit: &Hit| format!("{}  {}  {}\n  {}", hit.chat_id, hit.at.strftime("%F"), hit.title, hit.snippet);
    terminal.result(&hits, |hits| match hits.items.as_slice() {
        [] => "No chat has all of those words.".into(),
        hits => hits.iter().map(shown).collect::<Vec<_>>().join("\n"),
    })
}
