//! A project's assets and Library, and the files in a home. `tree` is their path in the API.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use ignore::WalkBuilder;
use serde_json::json;
use workstead_app::{Page, file::MAX_FILE_BYTES};
use workstead_core::{record::FileEntry, trash::Trashed};

use super::trash;
use crate::{
    WrongUsage,
    client::{Client, encoded},
    input,
    layout::{count, listing},
    terminal::{self, NOTICE, Terminal},
};

pub async fn list(client: &Client, tree: &str, none: &str, terminal: Terminal) -> Result<()> {
    terminal.result(&client.list(tree, "").await?, |files| listing(&files.items, none, row))
}

/// Looks at every file before it sends the first, so that a mistyped name adds nothing.
pub async fn add(client: &Client, tree: &str, sources: &[PathBuf], terminal: Terminal) -> Result<()> {
    let mut files = Vec::new();
    for source in sources {
        files.extend(gather(source).with_context(|| format!("{} cannot be added", source.display()))?);
    }
    let mut items = Vec::new();
    for (file, name) in &files {
        let sending = async { client.put_bytes(&format!("{tree}/{}", encoded(name)), fs::read(file)?).await };
        items.push(sending.await.inspect_err(|_| {
            let added = count(items.len() as u64, "file");
            terminal::remark(NOTICE, &format!("Stopped at {}, with {added} added.\n", file.display()));
        })?);
    }
    terminal
        .result(&Page { items, next: None }, |added| listing(&added.items, "There was no file to add.", row))
}

pub async fn get(
    client: &Client,
    tree: &str,
    path: &str,
    to: Option<PathBuf>,
    terminal: Terminal,
) -> Result<()> {
    save(client, &format!("{tree}/{}", encoded(path)), path, to, terminal).await
}

/// Saves the bytes that a route gives, by default under the last name of `path`.
pub async fn save(
    client: &Client,
    route: &str,
    path: &str,
    to: Option<PathBuf>,
    terminal: Terminal,
) -> Result<()> {
    save_from(client.get_bytes(route), path, to, terminal).await
}

/// [`save`] for bytes from any request.
pub async fn save_from(
    bytes: impl Future<Output = Result<axum::body::Bytes>>,
    path: &str,
    to: Option<PathBuf>,
    terminal: Terminal,
) -> Result<()> {
    let to = to.unwrap_or_else(|| Path::new(".").join(Path::new(path).file_name().unwrap_or_default()));
    let is_printed = to.as_os_str() == input::STANDARD;
    ensure!(!(is_printed && terminal.json), WrongUsage("With --json, --output must be a file.".into()));
    let bytes = bytes.await?;
    if is_printed {
        return terminal::contents(&bytes);
    }
    File::create_new(&to)
        .and_then(|mut file| file.write_all(&bytes))
        .with_context(|| format!("{} cannot be made. Name a new file with --output", to.display()))?;
    terminal.result(&json!({ "path": to.to_string_lossy(), "size": bytes.len() }), |_| {
        format!("Saved {}", to.display())
    })
}

pub async fn remove(client: &Client, tree: &str, path: &str, terminal: Terminal) -> Result<()> {
    let trashed: Trashed = client.delete(&format!("{tree}/{}", encoded(path))).await?;
    terminal.result(&trashed, |trashed| trash::receipt(&trashed.name, trashed.id))
}

/// A file, or those in a folder, each with the name that it gets. A folder keeps its own name.
fn gather(source: &Path) -> Result<Vec<(PathBuf, String)>> {
    let root = source.canonicalize()?;
    let top = Path::new(source.file_name().or(root.file_name()).unwrap_or_default());
    let mut files = Vec::new();
    for entry in
        WalkBuilder::new(&root).standard_filters(false).hidden(true).sort_by_file_path(Path::cmp).build()
    {
        let entry = entry?;
        let name: PathBuf = top.iter().chain(entry.path().strip_prefix(&root)?).collect();
        if entry.path_is_symlink() {
            terminal::remark(NOTICE, &format!("Left out {}, which is a link.\n", name.display()));
        } else if !entry.path().is_dir() {
            input::check_upload(entry.path(), MAX_FILE_BYTES).with_context(|| name.display().to_string())?;
            files.push((entry.into_path(), name.to_string_lossy().into()));
        }
    }
    Ok(files)
}

fn row(FileEntry { path, size, modified_at }: &FileEntry) -> [String; 3] {
    [modified_at.strftime("%F").to_string(), count(*size, "byte"), path.clone()]
}
