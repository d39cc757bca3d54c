//! What a task needs between runs: its turn, its copies, its proposal and its retries.

use jiff::Timestamp;
use workstead_core::{
    errand::Errand,
    id::TaskId,
    record::Caller,
    run::Failure,
    task::{Chore, MAX_AT_WORK, Made, Next, TaskRecord},
};
use workstead_store::Backing;

use super::moving::{Moving, lost_footing, obstacle};
use crate::{App, Error, Result, now, proposal::TaskWork};

fn failure(Error { code, detail, .. }: Error) -> Failure {
    Failure { code, detail }
}

impl App {
    /// Does what a task's record calls for, until only a run, a person or time can move it on. It is safe to call
    /// twice and to drop. Returns when to call it again, if that is known.
    pub(crate) async fn advance_task(&self, id: TaskId) -> Result<Option<Timestamp>> {
        loop {
            let mut db = self.store.read().await?;
            let Some(task) = db.task_record(id).await? else { return Ok(None) };
            let next = match task.flow.next(now()) {
                Next::Nothing => return Ok(None),
                Next::At(time) => return Ok(Some(time)),
                next => next,
            };
            let backing = db.backing(&task).await?;
            drop(db);
            match next {
                Next::Queue if !self.give_turn(&backing.caller, &task).await? => return Ok(None),
                Next::Start(_) => self.start_placements(&backing.caller, id).await?,
                Next::Chore(chore) => self.see_to_chore(&backing, &task, chore).await?,
                _ => {}
            }
        }
    }

    pub(crate) async fn task_errands(&self) -> Result<Vec<Errand>> {
        if self.require_projects().is_err() {
            return Ok(Vec::new());
        }
        Ok(self.store.read().await?.pending_tasks().await?.into_iter().map(Errand::Task).collect())
    }

    /// False if it must wait for one. The oldest go first.
    async fn give_turn(&self, caller: &Caller, task: &TaskRecord) -> Result<bool> {
        let mut db = self.store.begin_in(caller).await?;
        let free = i64::from(MAX_AT_WORK) - db.task_counts(task.project).await?.at_work;
        let Some(mut moving) = Moving::lock(&mut db, task.id).await? else { return Ok(false) };
        let is_due = db.queued_tasks(task.project, free.max(0)).await?.contains(&task.id);
        if is_due {
            moving.task.flow.take_turn();
            self.commit_task(db, moving).await?;
        }
        Ok(is_due)
    }

    async fn start_placements(&self, caller: &Caller, id: TaskId) -> Result<()> {
        let default = self.default_model(caller).await.map_err(failure);
        let mut db = self.store.begin().await?;
        let Some(mut moving) = Moving::lock(&mut db, id).await? else { return Ok(()) };
        moving.start_due(self, &mut db, Some(default)).await?;
        self.commit_task(db, moving).await
    }

    async fn see_to_chore(&self, backing: &Backing, task: &TaskRecord, chore: Chore) -> Result<()> {
        let barred = match chore {
            Chore::MakeCopy | Chore::Fork { .. } => obstacle(backing),
            Chore::Merge { .. } | Chore::Propose { .. } => lost_footing(backing),
            Chore::Settle(_) | Chore::Stop(_) => None,
        };
        let done = match barred {
            Some(why) => Err(why),
            None => match self.do_chore(&backing.caller, task, chore).await {
                // The task has been given up, so there is nobody to ask. The errand is tried again.
                Err(error) if matches!(chore, Chore::Stop(_)) => return Err(error),
                done => done.map_err(failure),
            },
        };

        let mut db = self.store.begin().await?;
        let moving = Moving::lock(&mut db, task.id).await?;
        // A person, or another process, may have moved it on meanwhile.
        let is_due = |moving: &Moving| {
            moving.task.flow.place() == task.flow.place()
                && moving.task.flow.next(now()) == Next::Chore(chore)
        };
        let spare = if let Some(mut moving) = moving.filter(is_due) {
            let merged =
                if let (Chore::Merge { from, .. }, Ok(_)) = (chore, &done) { Some(from) } else { None };
            match done {
                Ok(made) => moving.task.flow.did(chore, made, now()),
                Err(why) => moving.task.flow.hinder(why, now()),
            }
            moving.start_due(self, &mut db, None).await?;
            self.commit_task(db, moving).await?;
            merged
        } else {
            drop(db);
            done.ok().and_then(|made| made.copy)
        };
        match spare {
            Some(copy) => self.discard_copy(&backing.caller, copy).await,
            None => Ok(()),
        }
    }

    async fn do_chore(&self, caller: &Caller, task: &TaskRecord, chore: Chore) -> Result<Made> {
        let propose = |copy, at_review| {
            let (title, runs) = (task.title.clone(), task.flow.unaccepted_runs());
            self.propose_for_task(
                caller,
                TaskWork { project: task.project, copy, task: task.id, title, runs, at_review },
            )
        };
        let mut made = Made::default();
        match chore {
            Chore::MakeCopy => {
                let project = self.project_record(caller, &task.project.to_string()).await?;
                made.copy = self.copy_for_unattended(caller, &project).await?;
            }
            Chore::Fork { from, .. } => {
                made.copy = Some(self.make_copy(caller, task.project, Some(from)).await?)
            }
            Chore::Merge { from, into, .. } => made.conflicts = self.merge_copy(caller, from, into).await?,
            Chore::Propose { copy, at_review } => made.proposal = propose(copy, at_review).await?,
            Chore::Settle(copy) => {
                self.see_to_proposal(copy).await?;
                // This discards a copy with no changes, and leaves to a person an acceptance that has not gone through.
                propose(copy, false).await?;
            }
            // Also if its member may no longer see it.
            Chore::Stop(run) => drop(self.stop_run(&Caller { in_shared: false, ..*caller }, run).await?),
        }
        Ok(made)
    }
}
