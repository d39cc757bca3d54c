//! Freezing a copy's changes as a revision of its proposal, and the errand that does all that follows.

use std::fs;

use uuid::Uuid;
use workstead_core::{
    errand::Errand,
    id::{CopyId, ProjectId, ProposalId, TaskId},
    memory::RunLink,
    notice::excerpt,
    proposal::{Check, CheckStatus, Cost, ProposalStatus},
    record::Caller,
    run::RunStatus,
};
use workstead_files::merge::{Draft, Patch};

use super::{Contents, Details, Record, new_record, put};
use crate::{App, Result, blocking, changes::SkippedPath, new_id, private_copy::CopyChanges};

const MAX_SUMMARY_CHARS: usize = 4000;
const MAX_LISTED: usize = 200;

/// A task's work on its copy, up to a review or to its end.
pub(crate) struct TaskWork {
    pub project: ProjectId,
    pub copy: CopyId,
    pub task: TaskId,
    pub title: String,
    /// Oldest first.
    pub runs: Vec<RunLink>,
    /// Otherwise it waits in the Inbox like any other.
    pub at_review: bool,
}

/// A copy's changes at one moment. Its file is removed unless a record comes to name it.
pub(super) struct Frozen {
    name: Uuid,
    file: tempfile::TempPath,
    pub patch: Patch,
    contents: Contents,
}

impl App {
    /// `None` if the copy has no changes. It may be asked again, and is renewed when there have been more runs.
    pub(crate) async fn propose_for_task(
        &self,
        caller: &Caller,
        work: TaskWork,
    ) -> Result<Option<ProposalId>> {
        let TaskWork { project, copy, task, title, runs, at_review } = work;
        let mut db = self.store.begin().await?;
        let found: Option<Record> = db.lock_proposal(copy).await?;
        if found.is_none() && db.copy(copy).await?.is_none() {
            return Ok(None);
        }
        let mut record =
            found.unwrap_or_else(|| Record { task: Some(task), ..new_record(caller, project, copy) });
        let chat = runs.last().map(|run| run.chat_id).filter(|_| !at_review);
        let is_news =
            record.chat.is_none() && (record.revision == 0 || record.runs != runs || chat.is_some());
        if is_news && !record.status.is_decided() {
            (record.status, record.runs, record.chat) = (ProposalStatus::Working, runs, chat);
            (record.details.title, record.details.is_unattended) = (title, true);
            put(&mut db, caller, &mut record).await?;
        }
        db.commit().await?;
        if record.status == ProposalStatus::Working {
            self.revise(caller, &record).await?;
        }
        self.dispatch.send(self, Errand::Proposal(copy));
        let made = self.record_of_copy(copy).await?;
        Ok(made
            .filter(|made| made.revision > 0 && made.status != ProposalStatus::Withdrawn)
            .map(|made| made.id))
    }

    pub(crate) async fn see_to_proposal(&self, copy: CopyId) -> Result<()> {
        while let Some(record) = self.record_of_copy(copy).await?.filter(|record| record.is_due) {
            let (mut caller, may_work) = self.store.read().await?.proposer(record.id).await?;
            // What runs no command is done for those who have left too, so that their work can be decided.
            caller.in_shared &= may_work;
            if self.require_projects().is_err()
                || self.store.read().await?.project(&caller, &record.project.to_string()).await?.is_none()
            {
                break;
            }
            match record.status {
                ProposalStatus::Working if self.is_at_work(&record).await? => break,
                ProposalStatus::Working => self.revise(&caller, &record).await?,
                ProposalStatus::Checking => {
                    // Whoever is running them sees to all that follows.
                    let Some(_turn) = self.turn_at_checks(&record)? else { break };
                    self.check_proposal(&caller, record, may_work).await?;
                }
                _ => drop(self.finish_proposal(&caller, &record).await?),
            }
        }
        Ok(())
    }

    pub(crate) async fn due_proposals(&self) -> Result<Vec<Errand>> {
        if self.require_projects().is_err() {
            return Ok(Vec::new());
        }
        Ok(self.store.read().await?.due_proposals().await?.into_iter().map(Errand::Proposal).collect())
    }

    async fn is_at_work(&self, record: &Record) -> Result<bool> {
        let Some(chat) = record.chat else { return Ok(false) };
        Ok(self.store.read().await?.latest_run(chat).await?.is_some_and(|run| run.outcome.is_none()))
    }

    pub(super) async fn freeze(&self, caller: &Caller, record: &Record) -> Result<Frozen> {
        let name = new_id();
        let (folder, file) = (self.proposal_folder(record), self.patch_file(record, name));
        let (file, draft) = blocking(move || {
            fs::create_dir_all(&folder)?;
            let draft = Draft::create(&file)?;
            folder.ancestors().skip(1).take(2).try_for_each(|above| fs::File::open(above)?.sync_all())?;
            Ok((tempfile::TempPath::try_from_path(file)?, draft))
        })
        .await?;
        let CopyChanges { patch, commits, tips, held_back } =
            self.copy_changes(caller, record.copy, draft).await?;
        let left_out = patch.left_out().iter().take(MAX_LISTED);
        let left_out =
            left_out.map(|(path, why)| SkippedPath { path: path.clone(), why: why.to_string() }).collect();
        let contents =
            Contents { files: patch.paths().len(), left_out, commits, tips, held_back, drops_commits: false };
        Ok(Frozen { name, file, patch, contents })
    }

    /// Whether the record's patch holds just these changes.
    pub(super) fn is_current(&self, record: &Record, frozen: &Frozen) -> bool {
        record.details.contents.tips == frozen.contents.tips
            && record.details.contents.held_back == frozen.contents.held_back
            && self.open_patch(record).is_ok_and(|old| old.is_some_and(|old| old.is_same_as(&frozen.patch)))
    }

    /// Makes the next revision, unless another run has begun meanwhile. What stands in its way is shown to people.
    async fn revise(&self, caller: &Caller, read: &Record) -> Result<()> {
        let frozen = self.freeze(caller, read).await;
        let is_unchanged = |Frozen { contents, .. }: &Frozen| {
            contents.files == 0
                && contents.left_out.is_empty()
                && contents.tips.is_empty()
                && contents.held_back.is_empty()
        };
        if frozen.as_ref().is_ok_and(is_unchanged) {
            return self.withdraw_proposal(caller, read).await;
        }
        let commands = self.proposal_settings_of(caller, read.project.0).await?.checks;
        let mut details = self.summed_up(caller, read).await?;
        let is_same = frozen.as_ref().is_ok_and(|frozen| self.is_current(read, frozen));
        let stand = is_same
            && details.checks.iter().map(|check| &check.command).eq(&commands)
            && details.checks.iter().all(|check| check.status != CheckStatus::Pending);
        details.problem =
            frozen.as_ref().err().map(|error| format!("The copy's changes could not be read. {error}"));
        if !stand {
            let pending = |command| Check {
                command,
                status: CheckStatus::Pending,
                output: String::new(),
                milliseconds: 0,
            };
            details.checks = commands.into_iter().filter(|_| frozen.is_ok()).map(pending).collect();
            details.attempts = 0;
        }

        let mut frozen = frozen.ok().filter(|_| !is_same);
        // From here on a record may name it, whatever becomes of this call.
        if let Some(frozen) = &mut frozen {
            frozen.file.disable_cleanup(true);
        }
        let revised = self.amend_proposal(caller, read.copy, |record| {
            if !is_still(record, read) {
                return false;
            }
            if !is_same {
                (record.revision, record.patch) =
                    (record.revision + 1, frozen.as_ref().map(|frozen| frozen.name));
                details.contents = frozen.as_ref().map(|frozen| frozen.contents.clone()).unwrap_or_default();
            }
            let has_checks = !stand && !details.checks.is_empty();
            record.status = if has_checks { ProposalStatus::Checking } else { ProposalStatus::Open };
            record.details =
                Details { remarks: record.details.remarks.clone(), bench: record.details.bench, ..details };
            true
        });
        let spare =
            if revised.await?.is_some() { read.patch.filter(|_| !is_same) } else { frozen.map(|it| it.name) };
        let _ = spare.map(|name| fs::remove_file(self.patch_file(read, name)));
        Ok(())
    }

    /// Its details, with what its runs have said and cost.
    async fn summed_up(&self, caller: &Caller, record: &Record) -> Result<Details> {
        let (mut db, mut details, mut outcomes) =
            (self.store.read().await?, record.details.clone(), Vec::new());
        for run in &record.runs {
            outcomes.extend(db.outcome_of(run.run_id).await?);
        }
        if let Some(chat) = record.chat.filter(|_| record.task.is_none()) {
            details.title = db.chat(caller, chat).await?.map_or(details.title, |chat| chat.title);
        }
        details.cost = Cost::of(&outcomes);
        details.is_finished = outcomes.last().is_some_and(|last| last.status == RunStatus::Done);
        details.summary =
            outcomes.last().map(|last| excerpt(&last.text, MAX_SUMMARY_CHARS)).unwrap_or_default();
        Ok(details)
    }

    /// With no change there is no proposal, and the copy goes. It stays for a task that goes on, and for a person
    /// whose chat has left something running in it.
    async fn withdraw_proposal(&self, caller: &Caller, read: &Record) -> Result<()> {
        let is_in_use = async {
            let place = self.place_on(caller, read.copy).await.ok()?;
            Some(self.boundaries.has_processes(place.folder().ok()?))
        };
        if !read.is_at_review() && (read.details.is_unattended || is_in_use.await != Some(true)) {
            let withdraw = |record: &mut Record| {
                let is_due = is_still(record, read);
                (record.status, record.patch) = (ProposalStatus::Withdrawn, None);
                (record.details.contents, record.details.checks) = Default::default();
                is_due
            };
            return self.amend_proposal(caller, read.copy, withdraw).await.map(drop);
        }
        let mut db = self.store.begin().await?;
        let Some(mut record) = db.lock_proposal(read.copy).await?.filter(|record| is_still(record, read))
        else {
            return Ok(());
        };
        record.status = ProposalStatus::Withdrawn;
        put(&mut db, caller, &mut record).await?;
        db.delete_proposal(record.id).await?;
        db.commit().await?;
        let _ = fs::remove_dir_all(self.proposal_folder(read));
        self.announce_proposal(caller, &record);
        Ok(())
    }
}

/// Whether it still waits for the revision that was begun from `read`.
fn is_still(record: &Record, read: &Record) -> bool {
    record.status == ProposalStatus::Working
        && (record.id, record.revision, record.chat) == (read.id, read.revision, read.chat)
        && (&record.runs, record.updated_at) == (&read.runs, read.updated_at)
}
