//! Memory's share of an undo, a redo and a rewind, in the transaction that logs them.

use workstead_core::{
    event::Body,
    id::ChatId,
    memory::{
        EntryRecord, Retirement, RunLink,
        selection::SelectionStatus::{Cancelled, Pending},
        undo::{reversal, runs_behind},
    },
    record::Caller,
};
use workstead_store::Db;

use super::follow;
use crate::{App, Result, new_id, now};

impl App {
    /// Follows the commit, if [`keep_in_step`] has changed something.
    pub(crate) async fn memory_has_changed(&self, caller: &Caller, chat: ChatId) {
        let project = self.chat(caller, chat).await.ok().and_then(|chat| chat.project_id);
        self.announce_memory(caller, project);
        self.dispatch.select(self);
    }
}

/// Acts on the events that are being appended to a chat, and says whether memory has changed. A rewind takes back
/// every run that it takes out of the conversation, in whole or in part.
pub(crate) async fn keep_in_step(
    db: &mut Db,
    caller: &Caller,
    chat_id: ChatId,
    bodies: &[Body],
) -> Result<bool> {
    let mut has_changed = false;
    for body in bodies {
        let (runs, redo) = match *body {
            Body::Rewound { to } => (db.remembering_runs(chat_id, to).await?, false),
            Body::Undone { run, redo } => (vec![run], redo),
            _ => continue,
        };
        for run_id in runs {
            has_changed |= take_back(db, caller, RunLink { chat_id, run_id }, redo).await?;
        }
    }
    Ok(has_changed)
}

pub(crate) async fn take_back(db: &mut Db, caller: &Caller, run: RunLink, redo: bool) -> Result<bool> {
    // First, since that waits for a selection that is just being stored.
    let (from, to) = if redo { (Cancelled, Pending) } else { (Pending, Cancelled) };
    let has_moved = db.move_selection(run.run_id, from, to).await?;

    let Some(first) = db.entries_of_run(run.run_id).await?.into_iter().next() else { return Ok(has_moved) };
    // Two runs may have a part in one entry, and their undos must not both bring it back.
    db.lock_memory(first.scope.id()).await?;
    let entries = db.entries_of_run(run.run_id).await?;
    if redo {
        db.mark_redone(run.run_id).await?;
    } else {
        db.mark_undone(run.run_id, first.id).await?;
    }
    let undone = db.undone_among(&runs_behind(&entries)).await?;
    let (reversal, at) = (reversal(&entries, &undone), now());
    for old in &reversal.retire {
        db.retire_entry(old, &Retirement { by: None, run: Some(run), is_undo: true, at }).await?;
    }
    for &old in &reversal.add_anew {
        let original = old.original.or(Some(old.id));
        let mut new = EntryRecord { id: new_id(), original, created_at: at, retirement: None, ..old.clone() };
        follow(&mut new, old);
        db.add_entry(caller.org, &new).await?;
    }
    Ok(has_moved || !(reversal.retire.is_empty() && reversal.add_anew.is_empty()))
}
