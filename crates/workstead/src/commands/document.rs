//! Prints, sets and edits instructions, notes and home files.

use std::{env, fs, io, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use tokio::process::Command;
use workstead_app::document::{Document, DocumentChange};
use workstead_server::Problem;

use crate::{
    arguments::TextChange,
    client::Client,
    input,
    terminal::{self, NOTICE, QUIET, Terminal},
};

/// `path` is the document's in the API.
pub async fn run(client: &Client, path: &str, change: TextChange, terminal: Terminal) -> Result<()> {
    let saved = |document: &Document| {
        if document.text.is_empty() { "The text is empty, so there is no file." } else { "Saved." }.into()
    };
    let document = if let Some(file) = change.set {
        let document = client.put(path, &DocumentChange { text: input::text(&file)?, version: None }).await?;
        terminal.result(&document, saved)?;
        document
    } else {
        let opened: Document = client.get(path).await?;
        if !change.edit {
            terminal.result(&opened, |opened| opened.text.clone())?;
            opened
        } else if let Some(edited) = edit(client, path, &opened, terminal).await? {
            terminal.result(&edited, saved)?;
            edited
        } else {
            terminal.result(&opened, |_| "Nothing changed.".into())?;
            opened
        }
    };
    if !terminal.json {
        report_use(&document);
    }
    Ok(())
}

/// `None` if the text was left as it was. The draft is removed only once it holds nothing unsaved.
async fn edit(
    client: &Client,
    path: &str,
    opened: &Document,
    terminal: Terminal,
) -> Result<Option<Document>> {
    let (_, draft) = tempfile::Builder::new().prefix("workstead-").suffix(".md").tempfile()?.keep()?;
    fs::write(&draft, &opened.text)?;
    let closed = run_editor(&draft).await;
    let typed = input::text(&draft);
    let saved = if typed.as_ref().is_ok_and(|text| *text == opened.text) {
        closed.map(|()| None)
    } else {
        let saving = async { save(client, path, closed.and(typed)?, &opened.version, terminal).await };
        Ok(Some(saving.await.map_err(|error| pointing_to(&draft, error))?))
    };
    fs::remove_file(draft).ok();
    saved
}

async fn run_editor(file: &Path) -> Result<()> {
    let mut chosen = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| env::var(name).ok());
    let editor = chosen.find(|editor| !editor.is_empty()).unwrap_or_else(|| "vi".into());
    // By convention the variable is a piece of shell, such as `code --wait`. Standard output is for the result.
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(file).stdout(io::stderr());
    let status = shell.status().await.context("The editor cannot be started")?;
    ensure!(status.success(), "The editor `{editor}` failed ({status}). $VISUAL or $EDITOR picks another.");
    Ok(())
}

async fn save(
    client: &Client,
    path: &str,
    text: String,
    version: &str,
    terminal: Terminal,
) -> Result<Document> {
    let change = DocumentChange { text, version: Some(version.into()) };
    let saved = client.put(path, &change).await;
    let is_stale =
        |error: &anyhow::Error| error.downcast_ref().is_some_and(|it: &Problem| it.code == "stale");
    if saved.as_ref().is_err_and(is_stale)
        && terminal.is_attended()
        && terminal::confirm("The file has changed since it was opened. Save over that change?").await?
    {
        return client.put(path, &DocumentChange { version: None, ..change }).await;
    }
    saved
}

/// Adds where the typed text is, and keeps a refusal's code.
fn pointing_to(draft: &Path, error: anyhow::Error) -> anyhow::Error {
    let hint = format!("Your text is in {}. To save it, use --set with that file.", draft.display());
    match error.downcast::<Problem>() {
        Ok(problem) => Problem { detail: format!("{}\n{hint}", problem.detail), ..problem }.into(),
        Err(error) => anyhow!("{error:#}\n{hint}"),
    }
}

fn report_use(Document { text, cap, .. }: &Document) {
    let Some(cap) = cap else {
        return terminal::remark(QUIET, if text.is_empty() { "The file is empty or absent.\n" } else { "" });
    };
    let (chars, lines) = (text.chars().count(), text.trim_end().lines().count());
    let of_lines = cap.lines.map(|most| format!(" and {lines} of {most} lines")).unwrap_or_default();
    let used = format!("{chars} of {} characters{of_lines} used.", cap.chars);
    if chars > cap.chars || cap.lines.is_some_and(|most| lines > most) {
        terminal::remark(NOTICE, &format!("{used} The model is not sent what is over.\n"));
    } else {
        terminal::remark(QUIET, &format!("{used}\n"));
    }
}
