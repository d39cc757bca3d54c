use std::{
    fmt::Write,
    fs::File,
    io::{BufWriter, Seek},
    path::Path,
};

use anyhow::{Context, Result, bail};
use workstead_app::import::{Import, MAX_IMPORT_BYTES, pack_import};
use workstead_core::import::{Fate, Group, Kind};

use crate::{
    arguments::ImportCommand,
    client::{Client, encoded},
    input,
    layout::{count, word},
    terminal::{self, PLAIN, Terminal},
};

/// Of each group, not counting those that have a note. `--json` has more.
const SHOWN: usize = 10;

pub async fn run(client: &Client, command: ImportCommand, terminal: Terminal) -> Result<()> {
    let ImportCommand { path, agent, preview: only_preview, yes } = command;
    let query = agent.map(|agent| format!("agent={}", encoded(&agent))).unwrap_or_default();
    let upload = upload_of(&path).with_context(|| format!("{} cannot be imported", path.display()))?;
    let preview: Import = client.post_file(&format!("/imports?{query}"), upload).await?;
    let at = format!("/imports/{}?{query}", preview.id);
    if only_preview {
        client.delete::<()>(&at).await?;
        return terminal.result(&preview, text);
    }
    if terminal.is_attended() && !yes && preview.report.changes_anything() {
        terminal::remark(PLAIN, &format!("{}\n", text(&preview)));
        if !terminal::confirm("Import this?").await.unwrap_or_default() {
            client.delete::<()>(&at).await?;
            bail!("Nothing was imported.");
        }
    }
    terminal.result(&client.post(&at, &()).await?, text)
}

fn upload_of(path: &Path) -> Result<File> {
    if !path.is_dir() {
        input::check_upload(path, MAX_IMPORT_BYTES.try_into().unwrap_or(usize::MAX))?;
        return Ok(File::open(path)?);
    }
    let mut packed = tempfile::tempfile()?;
    pack_import(path, BufWriter::new(&mut packed))?;
    packed.rewind()?;
    Ok(packed)
}

fn text(Import { agent, report, .. }: &Import) -> String {
    let source = report.source.name();
    let mut text = match (report.is_preview, report.changes_anything()) {
        (_, false) => format!("There is nothing new to import from {source}.\n"),
        (true, true) => format!("This would be imported from {source}. Nothing has changed yet.\n"),
        (false, true) => format!("Imported from {source}.\n"),
    };
    if let Some(agent) = agent.as_ref().filter(|_| report.changes_anything()) {
        let _ = writeln!(text, "Home files and chats with no project: in the home of {agent}.");
    }
    for group in &report.groups {
        let _ = writeln!(text, "\n{}", heading(group));
        let (noted, plain): (Vec<_>, Vec<_>) = group.items.iter().partition(|item| !item.note.is_empty());
        let plain = plain.into_iter().take(if group.fate == Fate::Present { 0 } else { SHOWN });
        let shown: Vec<_> = noted.into_iter().take(5 * SHOWN).chain(plain).collect();
        for item in &shown {
            let line = if item.note.is_empty() {
                item.name.clone()
            } else {
                format!("{}  ({})", item.name, item.note)
            };
            let _ = writeln!(text, "  {}", line.replace(char::is_control, " "));
        }
        if (1..group.count).contains(&shown.len()) {
            let _ = writeln!(text, "  and {} more", group.count - shown.len());
        }
    }
    text
}

fn heading(group: &Group) -> String {
    let fate = match group.fate {
        Fate::New => "New",
        Fate::Updated => "Updated",
        Fate::Present => "Already here",
        Fate::Skipped => "Skipped",
    };
    let things = match (group.kind, group.count) {
        (Kind::Entry, 1) => "1 entry of memory".into(),
        (Kind::Entry, many) => format!("{many} entries of memory"),
        (Kind::Process, many @ 2..) => format!("{many} processes"),
        (kind, number) => count(number as u64, &word(kind)),
    };
    format!("{fate}: {things}")
}
