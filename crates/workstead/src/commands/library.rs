//! A project's Library.

use anyhow::{Context, Result};
use workstead_app::{Page, changes::Difference, file::FileVersion};
use workstead_core::{id::ProjectId, record::FileEntry};

use super::files;
use crate::{
    arguments::LibraryCommand,
    client::{Client, encoded},
    layout::{count, listing, word},
    terminal::Terminal,
};

pub async fn run(
    client: &Client,
    project: ProjectId,
    command: LibraryCommand,
    terminal: Terminal,
) -> Result<()> {
    let (tree, versions) =
        (format!("/projects/{project}/library"), format!("/folders/{project}:library/versions"));
    let history = async |path: &str| -> Result<Page<FileVersion>> {
        client.list(&versions, &format!("path={}", encoded(path))).await
    };
    match command {
        LibraryCommand::List => {
            let none = "The Library is empty. Agents save to it as library:/, and `workstead project library add FILE` does.";
            files::list(client, &tree, none, terminal).await
        }
        LibraryCommand::Add { paths } => files::add(client, &tree, &paths, terminal).await,
        LibraryCommand::Get { path, at: None, output } => {
            files::get(client, &tree, &path, output, terminal).await
        }
        LibraryCommand::Get { path, at: Some(number), output } => {
            let found = history(&path).await?.items.into_iter().find(|version| version.id == number);
            found.with_context(|| {
                format!("{path} has no version {number}. `workstead project library history` lists them.")
            })?;
            files::save(client, &format!("{versions}/{number}"), &path, output, terminal).await
        }
        LibraryCommand::Remove { path } => files::remove(client, &tree, &path, terminal).await,
        LibraryCommand::History { path } => terminal.result(&history(&path).await?, |versions| {
            listing(&versions.items, "The Library has had no such file.", row)
        }),
        LibraryCommand::Diff { number } => {
            let difference: Difference = client.get(&format!("{versions}/{number}/difference")).await?;
            terminal.result(&difference, |Difference { diff, note, .. }| {
                diff.as_deref().or(note.as_deref()).unwrap_or("No change.").trim_end().to_owned()
            })
        }
        LibraryCommand::Restore { number } => {
            let restored: FileEntry = client.post(&format!("{versions}/{number}/restore"), &()).await?;
            terminal.result(&restored, |file| format!("Restored {}", file.path))
        }
    }
}

fn row(version: &FileVersion) -> [String; 5] {
    let maker = match version.run_id {
        Some(run) => format!("{} for {}, run {run}", word(version.cause), version.by),
        None => version.by.clone(),
    };
    let at = version.at.strftime("%F %R").to_string();
    [version.id.to_string(), at, word(version.change), count(version.size, "byte"), maker]
}
