//! Proposals as people see them.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};
use utoipa::ToSchema;
use workstead_core::{
    errand::Errand,
    id::{ChatId, CopyId, ProjectId, ProposalId, TaskId},
    proposal::{Acceptance, Check, ConflictKind, Cost, Keep, ProposalStatus},
    record::{Caller, Cursor},
};
use workstead_files::{checkpoint::Commit, merge::Choices};

use super::Record;
use crate::{
    App, Page, Paging, Result, blocking,
    changes::{Difference, MAX_DIFF_BYTES, SkippedPath},
    page::page_size,
    run::MAX_WAIT,
};

const LOOK_EVERY: Duration = Duration::from_millis(50);

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    pub id: ProposalId,
    pub project_id: ProjectId,
    /// Where its agent goes on, if it is sent back.
    pub chat_id: Option<ChatId>,
    pub task_id: Option<TaskId>,
    /// Its task's review decides it.
    pub at_review: bool,
    pub title: String,
    /// The agent's last answer.
    pub summary: String,
    pub status: ProposalStatus,
    /// Rises whenever its changes do.
    pub revision: u32,
    /// How many it changes.
    pub files: usize,
    /// Changes in the copy that it does not hold, and that go with the copy.
    pub left_out: Vec<SkippedPath>,
    /// Hooks and settings of git's that the agent wrote. Only a person can put them in place, by hand.
    pub held_back: Vec<String>,
    pub commits: Vec<Commit>,
    /// Those that its commits came back as.
    pub branches: Vec<String>,
    /// In a list, without their output.
    pub checks: Vec<Check>,
    pub cost: Cost,
    /// Why it could not be made, accepted automatically or written.
    pub problem: Option<String>,
    /// What it was sent back with, oldest first.
    pub remarks: Vec<Remark>,
    pub decision: Option<ProposalDecision>,
    /// How much of it was accepted.
    pub accepted: Option<Acceptance>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = ProposalRemark)]
pub struct Remark {
    pub by: String,
    pub text: String,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ProposalDecision {
    /// A person's name. Null if it was accepted because its checks passed.
    pub by: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ChatProposal {
    /// Its newest. Null if it has made none.
    pub proposal: Option<Proposal>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ProposalFile {
    pub path: String,
    #[serde(flatten)]
    pub difference: Difference,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ProposalConflict {
    pub path: String,
    pub kind: ConflictKind,
    pub why: String,
    /// What can be kept.
    pub offers: Vec<Keep>,
    /// What has happened to it in the folder since the copy was made.
    pub meanwhile: Option<Difference>,
}

impl From<Record> for Proposal {
    fn from(record: Record) -> Self {
        let at_review = record.is_at_review();
        let Record { id, project, chat, task, status, revision, details, created_at, updated_at, .. } =
            record;
        let is_accepted = matches!(status, ProposalStatus::Accepted | ProposalStatus::Undone);
        Self {
            id,
            project_id: project,
            chat_id: chat,
            task_id: task,
            at_review,
            title: details.title,
            summary: details.summary,
            status,
            revision,
            files: details.contents.files,
            left_out: details.contents.left_out,
            held_back: details.contents.held_back,
            commits: details.contents.commits,
            branches: details.branches.into_iter().map(|branch| branch.name).collect(),
            checks: details.checks,
            cost: details.cost,
            problem: details.problem,
            remarks: details.remarks,
            decision: details.decision,
            accepted: is_accepted.then_some(details.acceptance),
            created_at,
            updated_at,
        }
    }
}

impl App {
    /// Newest first.
    pub async fn proposals(&self, caller: &Caller, key: &str, paging: &Paging) -> Result<Page<Proposal>> {
        let project = self.project_record(caller, key).await?.id;
        let mut db = self.store.read().await?;
        let mut records: Vec<Record> =
            db.proposals(caller, project, None, paging.cursor()?, paging.rows()).await?;
        records
            .iter_mut()
            .flat_map(|record| &mut record.details.checks)
            .for_each(|check| check.output.clear());
        let listed = records.into_iter().map(Proposal::from).collect();
        Ok(paging.page(listed, |proposal| Cursor::new(proposal.created_at, proposal.id.0)))
    }

    /// Waits up to `wait` while it is being renewed, checked or written.
    pub async fn proposal(&self, caller: &Caller, id: ProposalId, wait: Duration) -> Result<Proposal> {
        self.await_errand(self.proposal_record(caller, id).await?.copy, wait).await?;
        self.proposal_now(caller, id).await
    }

    /// Waits as [`Self::proposal`] does, and also for one that is yet to be made.
    pub async fn chat_proposal(&self, caller: &Caller, id: ChatId, wait: Duration) -> Result<ChatProposal> {
        let chat = self.chat(caller, id).await?;
        let Some(project) = chat.project_id.filter(|_| self.require_projects().is_ok()) else {
            return Ok(ChatProposal { proposal: None });
        };
        if let Some(copy) = chat.copy_id {
            self.await_errand(copy, wait).await?;
        }
        let mut newest: Vec<Record> =
            self.store.read().await?.proposals(caller, project, Some(id), Cursor::START, 1).await?;
        Ok(ChatProposal { proposal: newest.pop().map(Proposal::from) })
    }

    /// In the order of their paths. A page also ends where its diffs have grown long.
    pub async fn proposal_files(
        &self,
        caller: &Caller,
        id: ProposalId,
        paging: &Paging,
    ) -> Result<Page<ProposalFile>> {
        let (app, record) = (self.clone(), self.proposal_record(caller, id).await?);
        let (after, limit) = (paging.after.clone().unwrap_or_default(), page_size(paging.limit) as usize);
        blocking(move || {
            let Some(patch) = app.open_patch(&record)? else { return Ok(Page::from_iter([])) };
            let (mut items, mut room) = (Vec::<ProposalFile>::new(), MAX_DIFF_BYTES);
            for path in patch.paths().into_iter().filter(|path| *path > after.as_str()) {
                if items.len() == limit || room == 0 {
                    return Ok(Page { next: items.last().map(|last| last.path.clone()), items });
                }
                let [before, after] = patch.sides(path)?;
                items.push(ProposalFile {
                    path: path.into(),
                    difference: Difference::within(&before, &after, &mut room),
                });
            }
            Ok(Page { items, next: None })
        })
        .await
    }

    /// With the folder as it is now. None, unless it can be decided.
    pub async fn proposal_conflicts(
        &self,
        caller: &Caller,
        id: ProposalId,
    ) -> Result<Page<ProposalConflict>> {
        let (app, record) = (self.clone(), self.proposal_record(caller, id).await?);
        if !record.status.can_be_decided() {
            return Ok(Page::from_iter([]));
        }
        let folder = self.folder_to_merge_into(caller, &record).await?;
        blocking(move || {
            let Some(patch) = app.open_patch(&record)? else { return Ok(Page::from_iter([])) };
            let (all, mut room) = (Choices::default(), MAX_DIFF_BYTES);
            let merge = patch.merge(&folder, &all)?;
            let shown = merge.conflicts.iter().map(|conflict| {
                let ([base, _], now, kind) =
                    (patch.sides(&conflict.path)?, merge.present(conflict)?, conflict.kind);
                let has_sides = !matches!(kind, ConflictKind::InTheWay | ConflictKind::Protected);
                let meanwhile = has_sides.then(|| Difference::within(&base, &now, &mut room));
                let offers = conflict.offers.clone();
                Ok(ProposalConflict {
                    path: conflict.path.clone(),
                    kind,
                    why: kind.why().into(),
                    offers,
                    meanwhile,
                })
            });
            shown.collect()
        })
        .await
    }

    pub(super) async fn proposal_now(&self, caller: &Caller, id: ProposalId) -> Result<Proposal> {
        self.proposal_record(caller, id).await.map(Proposal::from)
    }

    async fn await_errand(&self, copy: CopyId, wait: Duration) -> Result<()> {
        let (deadline, mut is_sent) = (Instant::now() + wait.min(MAX_WAIT), false);
        while Instant::now() < deadline
            && !self.live.is_closed()
            && self.record_of_copy(copy).await?.is_some_and(|record| record.is_due)
        {
            if !std::mem::replace(&mut is_sent, true) {
                // With no server, nobody else would take up what an earlier process has left.
                self.dispatch.send(self, Errand::Proposal(copy));
            }
            sleep(LOOK_EVERY).await;
        }
        Ok(())
    }
}
