//! A project as one archive.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use futures::TryStreamExt;
use serde::Serialize;
use tempfile::NamedTempFile;
use workstead_app::archive::{ArchiveContents, LeftOut};
use workstead_core::archive::UNFINISHED;

use super::place;
use crate::{
    arguments::Exporting,
    client::Client,
    layout::{count, fields, table},
    terminal::Terminal,
};

#[derive(Serialize)]
struct Exported {
    /// Null after a dry run.
    path: Option<PathBuf>,
    #[serde(flatten)]
    contents: ArchiveContents,
}

pub async fn run(client: &Client, how: Exporting, terminal: Terminal) -> Result<()> {
    let route = format!("/projects/{}/export", place::project(client, how.which.key()).await?.id);
    let history = (how.history || how.no_history).then(|| format!("&history={}", how.history));
    let query = format!("ignored={}{}", how.ignored, history.unwrap_or_default());
    let contents: ArchiveContents = client.get(&format!("{route}/contents?{query}")).await?;
    let path = (!how.dry_run).then(|| how.output.unwrap_or_else(|| contents.file_name.as_str().into()));
    if let Some(path) = &path {
        save(client, &format!("{route}?{query}"), path).await?;
    }
    terminal.result(&Exported { path, contents }, |exported| told(exported, how.history))
}

/// The file appears once it is whole, and replaces none.
async fn save(client: &Client, route: &str, to: &Path) -> Result<()> {
    let refusal = || format!("{} cannot be made. Name a new file with --output", to.display());
    ensure!(to.symlink_metadata().is_err(), "{}: it exists.", refusal());
    let mut file = NamedTempFile::with_suffix_in(UNFINISHED, std::path::absolute(to)?.parent().unwrap_or(to))
        .with_context(refusal)?;
    let mut chunks = client.download(route).await?;
    let broken = "The export broke off, perhaps as a file changed meanwhile. Try again";
    while let Some(chunk) = chunks.try_next().await.context(broken)? {
        file.write_all(&chunk)?;
    }
    file.as_file().sync_all()?;
    file.persist_noclobber(to).map(drop).with_context(refusal)
}

fn told(Exported { path, contents }: &Exported, insists_on_history: bool) -> String {
    let some = |number, noun| if number == 0 { String::new() } else { count(number, noun) };
    let mut blocks = vec![fields(&[
        ("Folder", &count(contents.files, "file")),
        ("Notes and assets", &some(contents.kept_files, "file")),
        ("Chats", &some(contents.chats, "chat")),
        ("Memory", &some(contents.entries, "entry").replace("entrys", "entries")),
        ("Library", &some(contents.library_files, "file")),
        ("Process", if contents.has_process { "yes" } else { "" }),
        ("Routines", &some(contents.routines, "routine")),
        ("Agents", &contents.agents.join(", ")),
        ("Skills", &contents.skills.join(", ")),
    ])];
    if !contents.left_out.is_empty() {
        let rows = contents.left_out.iter().map(|LeftOut { path, why }| [format!("  {path}"), why.clone()]);
        let more = (contents.more_left_out > 0)
            .then(|| [format!("  and {} more", contents.more_left_out), String::new()]);
        blocks.push(format!("Left out:\n{}", table(rows.chain(more))));
    }
    blocks.push(format!("No archive holds:\n  {}", contents.never.join("\n  ")));
    if !contents.committed.is_empty() {
        let outcome = if insists_on_history {
            "so they leave in git's history"
        } else {
            "so git's history is left out. --history takes it all the same"
        };
        blocks
            .push(format!("These secrets are committed, {outcome}:\n  {}", contents.committed.join("\n  ")));
    }
    blocks
        .extend(path.as_ref().map(|path| format!("Saved {}. `workstead import` reads it.", path.display())));
    blocks.iter().map(|block| block.trim_end()).collect::<Vec<_>>().join("\n\n")
}
