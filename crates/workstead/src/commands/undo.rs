//! Shows a run's changes, takes them back, and brings them back.

use anyhow::{Context, Result};
use workstead_app::{
    Page,
    changes::{ChangedFile, RunChanges},
    run::Run,
    undo::{Redo, Undo},
};
use workstead_core::{event::Event, id::RunId, record::Chat};

use super::place::Place;
use crate::{
    arguments::{UndoCommand, WhichRun},
    client::Client,
    layout::{count, marks, table, word},
    terminal::Terminal,
};

const NO_RUN: &str = "There is no run here yet.";

pub async fn run(client: &Client, command: UndoCommand, terminal: Terminal) -> Result<()> {
    let (UndoCommand::Changes { which, .. }
    | UndoCommand::Undo { which, .. }
    | UndoCommand::Redo { which, .. }) = &command;
    let id = choose(client, which, terminal).await?;
    let changes: RunChanges = client.get(&format!("/runs/{id}/changes")).await?;
    let (run, done): (Run, _) = match command {
        UndoCommand::Changes { diff, .. } => {
            return terminal.result(&changes, |changes| shown(changes, diff));
        }
        UndoCommand::Undo { rewind, skip_clashes, despite_commits, .. } => {
            let how = Undo { rewind, skip_clashes, despite_commits };
            let done = (!changes.undone).then(|| format!("Undone. To bring it back: workstead redo {id}"));
            (
                client.post(&format!("/runs/{id}/undo"), &how).await?,
                done.ok_or("This run was undone already."),
            )
        }
        UndoCommand::Redo { skip_clashes, .. } => {
            let done = changes.undone.then(|| "Redone.".to_owned()).ok_or("This run is not undone.");
            (client.post(&format!("/runs/{id}/redo"), &Redo { skip_clashes }).await?, done)
        }
    };
    terminal
        .result(&run, |_| done.map_or_else(Into::into, |done| format!("{}\n{done}", shown(&changes, false))))
}

async fn choose(client: &Client, which: &WhichRun, terminal: Terminal) -> Result<RunId> {
    let chat = match (which.run, which.chat) {
        (Some(run), _) => return Ok(run),
        (_, Some(chat)) => chat,
        (None, None) => {
            let filter = Place::choose(client, &which.place, terminal).await?.filter();
            let latest: Page<Chat> = client.get(&format!("/chats?{filter}&limit=1")).await?;
            latest.items.first().context(NO_RUN)?.id
        }
    };
    let log: Page<Event> = client.get(&format!("/chats/{chat}/log")).await?;
    // An undo's events go by the run that was undone, which may be an earlier one.
    let own = log.items.iter().filter(|event| !event.body.may_follow_an_end());
    Ok(own.max_by_key(|event| event.seq).context(NO_RUN)?.run_id)
}

fn shown(changes: &RunChanges, with_diffs: bool) -> String {
    let row = |file: &ChangedFile| {
        let note = file.difference.note.as_deref().unwrap_or_default();
        [
            word(file.difference.change),
            file.path.clone(),
            marks(&[(file.clash, "clashes"), (!note.is_empty(), note)]),
        ]
    };
    let mut parts = match changes.files.as_slice() {
        [] => vec!["This run changed no files.".into()],
        files if with_diffs => files
            .iter()
            .map(|file| {
                format!("{}\n{}", table([row(file)]), file.difference.diff.as_deref().unwrap_or_default())
            })
            .collect(),
        files => vec![table(files.iter().map(row))],
    };
    parts.extend((changes.more > 0).then(|| format!("and {}", count(changes.more as u64, "more file"))));
    parts.extend(
        changes.skipped.iter().map(|skipped| format!("Not covered: {} ({})", skipped.path, skipped.why)),
    );
    parts.extend(changes.commits.iter().map(|commit| format!("Commit {:.7} {}", commit.id, commit.subject)));
    parts.join("\n")
}
