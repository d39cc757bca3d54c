//! Writing an accepted proposal to the folder, clearing up after any decision, and undoing.

use std::fs::{self, File};

use workstead_core::{
    id::ProposalId,
    name,
    proposal::ProposalStatus,
    record::{Caller, Owner},
};
use workstead_files::{
    Folder,
    checkpoint::{Direction, Journal, Tree, UndoError},
    merge::Applied,
};

use super::{
    Proposal, Record,
    deciding::{choices, unsettled},
};
use crate::{App, Error, Result, blocking, feed::Change, undo::Redo};

const MAX_BRANCH_CHARS: usize = 40;

impl App {
    /// Does what is left of a decision, and returns the record as it then is.
    pub(super) async fn finish_proposal(&self, caller: &Caller, read: &Record) -> Result<Option<Record>> {
        let _turn = self.turn_at_proposal(read).await?;
        let mut found = self.record_of_copy(read.copy).await?;
        if let Some(record) = found.as_ref().filter(|record| record.status == ProposalStatus::Accepting) {
            found = self.write_proposal(caller, record).await?;
        }
        let Some(record) = found.as_ref().filter(|record| record.status.is_decided() && record.is_due) else {
            return Ok(found);
        };
        self.release_chats(caller, record).await?;
        self.clear_bench(caller, record).await?;
        self.discard_copy(caller, record.copy).await?;
        if record.revision == 0 {
            let _ = fs::remove_dir_all(self.proposal_folder(record));
            self.store.write().await?.delete_proposal(record.id).await?;
            return Ok(None);
        }
        let clear = |record: &mut Record| {
            record.details.is_cleared = true;
            true
        };
        self.amend_proposal(caller, record.copy, clear).await
    }

    /// Takes its changes out of the folder, or puts them back, and keeps everyone else's.
    pub async fn undo_proposal(
        &self,
        caller: &Caller,
        id: ProposalId,
        is_redo: bool,
        how: Redo,
    ) -> Result<Proposal> {
        let read = self.proposal_record(caller, id).await?;
        let (app, who, direction) =
            (self.clone(), *caller, if is_redo { Direction::Redo } else { Direction::Undo });
        // A task of its own, so that the record hears of it even if the caller hangs up.
        let done = tokio::spawn(async move { app.take_proposal_back(&who, &read, direction, how).await });
        done.await.map_err(Error::internal)??;
        self.proposal_now(caller, id).await
    }

    /// Branches stay: they are all that is left of the commits.
    async fn take_proposal_back(
        &self,
        caller: &Caller,
        read: &Record,
        direction: Direction,
        how: Redo,
    ) -> Result<()> {
        if !matches!(read.status, ProposalStatus::Accepted | ProposalStatus::Undone) {
            return Err(Error::conflict(
                "not-accepted",
                "This proposal has not been accepted, so the folder has nothing of it.",
            ));
        }
        let _turn = self.turn_at_proposal(read).await?;
        let (trees, journal, gauge) =
            ([self.folder_to_merge_into(caller, read).await?], self.journal_of(read), self.gauge(caller));
        blocking(move || {
            if !journal.exists() {
                return Err(UndoError::Gone.into());
            }
            let growth = journal.growth(&trees, direction, workstead_sandbox::ENTRY_BYTES)?;
            let _room = gauge.map(|gauge| gauge.for_undo().reserve_blocking(growth)).transpose()?;
            Ok(journal.take_back(&trees, direction, how.skip_clashes)?)
        })
        .await?;
        let mark = |record: &mut Record| {
            record.status =
                if direction == Direction::Undo { ProposalStatus::Undone } else { ProposalStatus::Accepted };
            true
        };
        self.amend_proposal(caller, read.copy, mark).await.map(drop)
    }

    /// The project's own folder, guarded, and recording in the proposal's journal.
    pub(super) async fn folder_to_merge_into(&self, caller: &Caller, record: &Record) -> Result<Folder> {
        let project = self.project_record(caller, &record.project.to_string()).await?;
        let tree = Tree { prefix: String::new(), owner: project.id.to_string() };
        self.place_of(caller, Some(&project), None)?.tree(&self.journal_of(record), tree)
    }

    fn journal_of(&self, record: &Record) -> Journal {
        self.checkpoints.journal(&record.project.to_string(), &record.id.to_string())
    }

    /// The right to touch the disk for a proposal. It holds between processes too.
    async fn turn_at_proposal(&self, record: &Record) -> Result<File> {
        let folder = self.proposal_folder(record);
        blocking(move || {
            fs::create_dir_all(&folder)?;
            let turn = File::open(folder)?;
            turn.lock()?;
            Ok(turn)
        })
        .await
    }

    /// All of it, or nothing: then it waits for a person again, and says why.
    async fn write_proposal(&self, caller: &Caller, record: &Record) -> Result<Option<Record>> {
        let carried =
            self.carry_commits(caller, record.copy, &record.details.contents.tips, &branch(record)).await;
        let is_stranded = carried.is_err();
        let (branches, written) = match carried {
            Ok(branches) => (branches, self.write_files(caller, record).await),
            Err(_) if record.details.contents.drops_commits => {
                (Vec::new(), self.write_files(caller, record).await)
            }
            Err(error) => (Vec::new(), Err(error)),
        };
        let (journal, owner) = (self.journal_of(record), Owner::Project(record.project));
        if let Err(error) = &written
            && blocking(move || Ok(!journal.trees()?.is_empty())).await?
        {
            // Some of it may be in the folder, so the errand must go on with it.
            let detail = format!("It could not be finished yet, and is tried again: {error}");
            self.amend_proposal(caller, record.copy, |now| {
                now.details.problem.replace(detail.clone()).as_ref() != Some(&detail)
            })
            .await?;
            return Err(Error::conflict("unfinished", detail));
        }
        if written.is_err() && !branches.is_empty() {
            let project = self.project_record(caller, &record.project.to_string()).await?;
            self.take_branches_back(caller, &project, &branches).await?;
        }
        self.live.announce(caller, Change::of(owner));
        let settle = |now: &mut Record| {
            match written {
                Ok(()) => {
                    (now.status, now.details.branches, now.details.problem) =
                        (ProposalStatus::Accepted, branches, None)
                }
                Err(error) => {
                    (now.status, now.details.decision) = (ProposalStatus::Open, None);
                    let advice = if is_stranded {
                        " Accept it again to take its files without its commits."
                    } else {
                        ""
                    };
                    now.details.problem = Some(format!(
                        "It could not be accepted, and the folder is as it was: {error}{advice}"
                    ));
                    now.details.contents.drops_commits = is_stranded;
                    // Its task has gone past the review.
                    now.chat = now.chat.or(now.runs.last().map(|run| run.chat_id));
                }
            }
            true
        };
        self.amend_proposal(caller, record.copy, settle).await
    }

    async fn write_files(&self, caller: &Caller, record: &Record) -> Result<()> {
        let (app, record, folder) =
            (self.clone(), record.clone(), self.folder_to_merge_into(caller, record).await?);
        blocking(move || {
            let patch = app.open_patch(&record)?.ok_or(UndoError::Gone)?;
            let applied = patch.apply(&folder, &choices(&patch, &record.details.acceptance)?);
            match applied.map_err(|error| Error::conflict("unfinished", format_args!("{error}.")))? {
                Applied::Done => Ok(()),
                Applied::Conflicts(open) => {
                    Err(unsettled(&open.into_iter().map(|it| it.path).collect::<Vec<_>>()))
                }
            }
        })
        .await
    }
}

/// Such as `proposal/fix-the-login-page-3f9a`.
fn branch(record: &Record) -> String {
    let slug: String = name::slug(&record.details.title).chars().take(MAX_BRANCH_CHARS).collect();
    let [.., high, low] = record.id.0.into_bytes();
    format!("proposal/{}-{high:02x}{low:02x}", slug.trim_end_matches('-'))
}
