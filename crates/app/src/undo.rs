//! Taking a run's changes back, and taking that back.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    event::Body,
    id::RunId,
    record::Caller,
    run::RunRecord,
    undo::{self, some_of},
};
use workstead_files::{
    Folder,
    checkpoint::{Direction, Journal, UndoError},
};
use workstead_store::ChatChange;

use crate::{
    App, Error, Result, blocking,
    chat::no_such_chat,
    feed::Change,
    memory,
    message::busy,
    quota::Gauge,
    run::{Run, numbered},
    versioned::Versioned,
};

/// How long a run can be undone for.
pub(crate) const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Undo {
    /// Also takes the run, and all that followed it, out of the conversation.
    pub rewind: bool,
    /// Leaves the files that clash as they are, and undoes the rest.
    pub skip_clashes: bool,
    /// Undoes the files although the run made commits, which stay.
    pub despite_commits: bool,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Redo {
    /// Leaves the files that clash as they are, and redoes the rest.
    pub skip_clashes: bool,
}

impl App {
    /// Undoing a run that is undone changes no file.
    pub async fn undo(&self, caller: &Caller, id: RunId, how: Undo) -> Result<Run> {
        self.take_back(caller, id, Direction::Undo, how).await
    }

    /// Brings back the files. What was rewound stays out of the conversation.
    pub async fn redo(&self, caller: &Caller, id: RunId, Redo { skip_clashes }: Redo) -> Result<Run> {
        self.take_back(caller, id, Direction::Redo, Undo { skip_clashes, ..Undo::default() }).await
    }

    pub(crate) async fn prune_checkpoints(&self) -> Result<()> {
        self.prune_histories().await?;
        let checkpoints = self.checkpoints.clone();
        blocking(move || Ok(checkpoints.prune(SystemTime::now() - KEPT_FOR)?)).await
    }

    async fn take_back(&self, caller: &Caller, id: RunId, direction: Direction, how: Undo) -> Result<Run> {
        let run = self.run_record(caller, id).await?;
        if self.chat(caller, run.chat).await?.active_run_id.is_some() {
            return Err(busy());
        }
        let (journal, versioned) = self.kept_changes(caller, &run).await?;
        if !how.skip_clashes && self.has_lost_its_copy(caller, &journal).await? {
            let detail = "This run changed a private copy, which is gone. If its proposal was accepted, undo that. \
                          Skip the clashes to take back what else the run did.";
            return Err(Error::conflict("clash", detail));
        }
        let trees = self.trees(caller, &run, &journal).await?;
        // A task of its own, so that the log hears of it even if the caller hangs up.
        let (app, caller, gauge) = (self.clone(), *caller, self.gauge(caller));
        let work = async move {
            let files = blocking(move || {
                journal.settle(&trees)?;
                let review = journal.review(&trees, 0, drop)?;
                if direction == Direction::Undo && !(review.is_undone || review.commits.is_empty() || how.despite_commits) {
                    let named = review.commits.iter().map(|commit| format!("{:.7} {}", commit.id, commit.subject));
                    let detail = format!(
                        "This run made commits, which an undo leaves in the repository: {}. Confirm to undo its \
                         files all the same.",
                        some_of(&named.collect::<Vec<_>>())
                    );
                    return Err(Error::conflict("has-commits", detail));
                }
                let versioned = versioned.filter(|versioned| versioned.next == direction).map(|versioned| versioned.changes);
                let reserve = |gauge: Gauge| gauge.for_undo().reserve_blocking(growth(&journal, &trees, versioned.as_ref(), direction)?);
                let _room = gauge.map(reserve).transpose()?;
                match take_back_all(&journal, &trees, versioned, direction, how.skip_clashes) {
                    Err(UndoError::OnlyClashes(_)) if how.rewind => Ok(None),
                    files => Ok(Some(files?)),
                }
            })
            .await?;
            app.log_undo(&caller, &run, direction == Direction::Redo, how.rewind, files.as_deref()).await?;
            app.copy_has_changed(&caller, run.chat).await?;
            app.show_run(run).await
        };
        tokio::spawn(work).await.map_err(Error::internal)?
    }

    /// Without `files`, the run's changes stand and only the conversation is rewound.
    async fn log_undo(
        &self,
        caller: &Caller,
        run: &RunRecord,
        redo: bool,
        rewind: bool,
        files: Option<&[String]>,
    ) -> Result<()> {
        let is_busy = loop {
            let mut db = self.store.begin().await?;
            if !db.update_chat(caller, run.chat, ChatChange::default()).await? {
                return Err(no_such_chat());
            }
            // A run may have started meanwhile, and its conversation must not change under it.
            let is_busy = db.latest_run(run.chat).await?.is_some_and(|latest| latest.outcome.is_none());
            let log = db.events_after(run.chat, run.first_seq - 1, u32::MAX).await?;
            let mut bodies = Vec::new();
            if rewind && !is_busy {
                bodies.push(Body::Rewound { to: run.first_seq });
            }
            if files.is_some() && undo::is_undone(&log, run.id) == redo {
                bodies.push(Body::Undone { run: run.id, redo });
            }
            if let Some(files) = files.filter(|files| !(rewind || is_busy || files.is_empty())) {
                bodies.push(Body::Note(undo::note(files, redo)));
            }
            let last_seq = db.last_seq(run.chat).await?;
            let touches_memory = memory::keep_in_step(&mut db, caller, run.chat, &bodies).await?;
            if db.append(run, &numbered(run, last_seq, bodies)).await? {
                db.commit().await?;
                if touches_memory {
                    self.memory_has_changed(caller, run.chat).await;
                }
                break is_busy;
            }
        };
        self.live.signal(run.chat);
        self.live.announce(caller, Change::Chat { id: run.chat });
        if rewind && is_busy { Err(busy()) } else { Ok(()) }
    }
}

/// How many more bytes would be stored afterwards.
fn growth(
    journal: &Journal,
    trees: &[Folder],
    versioned: Option<&Versioned>,
    direction: Direction,
) -> Result<u64, UndoError> {
    let in_versions = versioned.map_or(Ok(0), |changes| changes.growth(direction))?;
    Ok(journal.growth(trees, direction, workstead_sandbox::ENTRY_BYTES)? + in_versions)
}

/// A clash anywhere leaves all trees as they are.
fn take_back_all(
    journal: &Journal,
    trees: &[Folder],
    versioned: Option<Versioned>,
    direction: Direction,
    skip_clashes: bool,
) -> Result<Vec<String>, UndoError> {
    let Some(changes) = versioned else {
        return journal.take_back(trees, direction, skip_clashes);
    };
    let (clashes, has_rest) = changes.clashes(direction)?;
    if !(clashes.is_empty() || skip_clashes) {
        return Err(UndoError::Clash(clashes));
    }
    let mut files = match journal.take_back(trees, direction, skip_clashes) {
        Err(UndoError::OnlyClashes(_)) if has_rest => Vec::new(),
        files => files?,
    };
    if files.is_empty() && !has_rest && !clashes.is_empty() {
        return Err(UndoError::OnlyClashes(clashes));
    }
    files.extend(changes.take_back(direction, skip_clashes)?);
    Ok(files)
}

impl From<UndoError> for Error {
    fn from(error: UndoError) -> Self {
        match error {
            UndoError::Clash(paths) => Self::conflict(
                "clash",
                format_args!(
                    "Nothing was changed, because these clash with other changes or are git's to run: {}. Skip \
                     the clashes to leave them as they are and do the rest.",
                    some_of(&paths)
                ),
            ),
            UndoError::OnlyClashes(paths) => Self::conflict(
                "clash",
                format_args!(
                    "Nothing was changed, because every file clashes: {}. The run's changes show what to edit by hand.",
                    some_of(&paths)
                ),
            ),
            UndoError::Gone => Self::conflict(
                "expired",
                format_args!(
                    "This run's checkpoints are gone or damaged, so its changes cannot be shown or taken back. \
                     They are kept for {} days.",
                    KEPT_FOR.as_secs() / (24 * 60 * 60)
                ),
            ),
            UndoError::Stopped(path, error) => Self::conflict(
                "unfinished",
                format_args!("It stopped at {path}: {error}. Nothing is lost; try again to do the rest."),
            ),
            UndoError::Io(error) => error.into(),
        }
    }
}
