//! Proposals. One is frozen from a private copy when the work on that is over, checked, and then decided.
//!
//! Every change to its record is made under a lock, from the state that is found there. What touches the disk is
//! done by its errand or on its behalf, and is safe to repeat.

mod chats;
mod checks;
mod deciding;
mod landing;
mod making;
mod settings;
mod shown;

use std::{fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use uuid::Uuid;
use workstead_core::{
    id::{CopyId, ProjectId, ProposalId},
    notice::{Recipients, Subject},
    proposal::{Acceptance, Check, Cost, ProposalRecord, ProposalStatus},
    record::{Caller, Owner},
};
use workstead_files::{
    checkpoint::Commit,
    merge::Patch,
    private::{Branch, Tip},
};
use workstead_store::Db;

pub(crate) use self::{
    chats::{allow_copy, ask_for_copy, enter},
    deciding::{Return, Ruling, retire_entries},
    making::TaskWork,
    settings::{leave_behind, purge},
};
pub use self::{
    deciding::{Rejection, SendingBack},
    shown::{ChatProposal, Proposal, ProposalConflict, ProposalDecision, ProposalFile, Remark},
};
use crate::{
    App, Error, Result,
    changes::SkippedPath,
    feed::Change,
    new_id,
    notice::{self, NewNotice},
    now,
    undo::KEPT_FOR,
};

type Record = ProposalRecord<Details>;

/// All of a proposal that no query looks into.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Details {
    title: String,
    contents: Contents,
    /// The agent's last answer.
    summary: String,
    cost: Cost,
    /// Its last run was not cut short.
    is_finished: bool,
    /// No person started its chat.
    is_unattended: bool,
    checks: Vec<Check>,
    /// The copy that the checks run in, and how often they have been begun.
    bench: Option<CopyId>,
    attempts: u32,
    /// Why it could not be made, accepted automatically or written.
    problem: Option<String>,
    remarks: Vec<Remark>,
    decision: Option<ProposalDecision>,
    acceptance: Acceptance,
    branches: Vec<Branch>,
    /// Its copy has been discarded.
    is_cleared: bool,
}

/// What a revision holds besides its patch.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Contents {
    files: usize,
    left_out: Vec<SkippedPath>,
    commits: Vec<Commit>,
    tips: Vec<Tip>,
    held_back: Vec<String>,
    /// Its commits could not be brought back, and people have been told that accepting goes on without them.
    drops_commits: bool,
}

fn new_record(caller: &Caller, project: ProjectId, copy: CopyId) -> Record {
    Record {
        id: new_id(),
        org: caller.org,
        workspace: caller.workspace,
        project,
        copy,
        user: caller.user,
        chat: None,
        task: None,
        status: ProposalStatus::Working,
        revision: 0,
        patch: None,
        is_due: true,
        runs: Vec::new(),
        details: Details::default(),
        created_at: now(),
        updated_at: now(),
    }
}

/// Stores it, and has the Inbox follow. One that a task's review decides has no item of its own there.
async fn put(db: &mut Db, caller: &Caller, record: &mut Record) -> Result<()> {
    let subject = Subject::Proposal { proposal: record.id };
    record.updated_at = now();
    record.is_due = record.status != ProposalStatus::Open && !record.details.is_cleared;
    db.put_proposal(record).await?;
    let Details { title, summary, problem, .. } = &record.details;
    let (title, text) = match record.status {
        ProposalStatus::Open if !record.is_at_review() => (format!("Proposal: {title}"), summary.clone()),
        // The problem may name the server's paths, and a notice can leave by email.
        ProposalStatus::Accepting if problem.is_some() => (
            format!("Held up: {title}"),
            "It was accepted, and only part of it may be in the folder. It is tried again. Its page says why.".into(),
        ),
        status if status.is_decided() => return notice::settle(db, subject).await,
        _ => return Ok(()),
    };
    let (owner, to) = (Some(Owner::Project(record.project)), Recipients::person(record.user));
    notice::raise(db, caller, NewNotice { subject, owner, to, title, text }).await
}

fn no_such_proposal() -> Error {
    Error::not_found("such proposal")
}

impl App {
    async fn proposal_record(&self, caller: &Caller, id: ProposalId) -> Result<Record> {
        self.require_projects()?;
        self.store.read().await?.proposal(caller, id).await?.ok_or_else(no_such_proposal)
    }

    async fn record_of_copy(&self, copy: CopyId) -> Result<Option<Record>> {
        Ok(self.store.read().await?.proposal_of_copy(copy).await?)
    }

    /// Returns the new record, or `None` if `change` declines by returning false.
    async fn amend_proposal(
        &self,
        caller: &Caller,
        copy: CopyId,
        change: impl FnOnce(&mut Record) -> bool,
    ) -> Result<Option<Record>> {
        let mut db = self.store.begin().await?;
        let Some(mut record) = db.lock_proposal(copy).await? else { return Ok(None) };
        if !change(&mut record) {
            return Ok(None);
        }
        put(&mut db, caller, &mut record).await?;
        db.commit().await?;
        self.announce_proposal(caller, &record);
        Ok(Some(record))
    }

    fn announce_proposal(&self, caller: &Caller, record: &Record) {
        self.live.announce(caller, Change::Work { owner: Owner::Project(record.project) });
        if record.status == ProposalStatus::Open || record.status.is_decided() {
            self.notify(caller);
        }
    }

    /// Holds its patches, and its lock.
    fn proposal_folder(&self, record: &Record) -> PathBuf {
        let project =
            self.config.workspace_folder(record.workspace).join("records").join(record.project.to_string());
        project.join("proposals").join(record.id.to_string())
    }

    fn patch_file(&self, record: &Record, name: Uuid) -> PathBuf {
        self.proposal_folder(record).join(name.to_string())
    }

    /// It blocks.
    fn open_patch(&self, record: &Record) -> Result<Option<Patch>> {
        let damaged =
            |_| Error::conflict("damaged", "This proposal's changes are gone or damaged. Renew it.");
        record.patch.map(|name| Patch::open(&self.patch_file(record, name)).map_err(damaged)).transpose()
    }

    /// A decided one is kept for as long as it could be undone.
    pub(crate) async fn prune_proposals(&self) -> Result<()> {
        let old: Vec<Record> = self.store.write().await?.prune_proposals(now() - KEPT_FOR).await?;
        for record in old {
            let _ = fs::remove_dir_all(self.proposal_folder(&record));
        }
        Ok(())
    }
}
