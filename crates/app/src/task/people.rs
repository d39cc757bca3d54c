//! What people do to a task: decide on its reviews, and help it on or give it up when something has failed.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    id::TaskId,
    member::Role,
    proposal::Acceptance,
    record::Caller,
    task::{Decided, Flow, MAX_COMMENT_CHARS, Refusal, TaskRecord, Verdict},
};

use super::{
    Task,
    moving::{Moving, lost_footing},
    no_such_task, show,
};
use crate::{
    App, Error, Result, member, now,
    proposal::{self, Ruling},
};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = NewTaskDecision)]
pub struct NewDecision {
    pub decision: Verdict,
    /// The next step is given it. Sending back needs one.
    pub comment: Option<String>,
    /// The name of the step to send it back to. Without one, the nearest that has agents.
    pub step: Option<String>,
    /// That of the review which the person looked at. If the task has moved on since, the answer is 409.
    pub visit: Option<usize>,
    /// What advancing past the last review accepts of the proposal. Without it, all.
    pub accept: Option<Acceptance>,
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = TaskAdvice)]
pub struct Advice {
    /// A message for the agents that go on.
    pub comment: Option<String>,
}

impl App {
    /// Of two people who decide at once, one is refused.
    pub async fn decide_task(&self, caller: &Caller, id: TaskId, new: NewDecision) -> Result<Task> {
        let task = self.task_to_change(caller, id).await?;
        let review = task.flow.review().ok_or(Refusal::NoReview)?;
        let reviewers = show::reviewers(&mut self.store.read().await?, caller, &task, review).await?;
        if reviewers.iter().all(|reviewer| reviewer.id != caller.user) {
            let names: Vec<_> = reviewers.into_iter().map(|reviewer| reviewer.name).collect();
            return Err(Error::forbidden(format_args!(
                "This review is for {} to decide.",
                names.join(" or ")
            )));
        }
        let (verdict, visit) = (new.decision, new.visit.unwrap_or(task.flow.place()));
        let to = new.step.map(|name| way_back(&task.flow, &name)).transpose()?;
        let decided = Decided { verdict, comment: comment(new.comment)?, by: caller.user, to };

        // On a draft first, so that a refusal comes before any other work.
        let mut after = task.flow.clone();
        after.decide(visit, decided.clone(), now())?;
        let entry = self.persons_entry(caller, task.project, &record(&task, &after, &decided)).await?;
        let ruling = if verdict == Verdict::Reject {
            Ruling::Reject
        } else {
            Ruling::Accept(new.accept.unwrap_or_default())
        };
        let on_changes = match task.flow.copy().filter(|_| task.flow.is_final(verdict)) {
            Some(copy) => self.verdict_on_copy(caller, copy, ruling).await?,
            None => None,
        };

        let mut db = self.store.begin().await?;
        let mut moving = Moving::lock(&mut db, id).await?.ok_or_else(no_such_task)?;
        moving.task.flow.decide(visit, decided, now())?;
        if let Some(on_changes) = &on_changes {
            on_changes.store(&mut db).await?;
        } else if verdict == Verdict::Reject {
            proposal::retire_entries(&mut db, caller, &task.flow.unaccepted_runs()).await?;
        }
        if let Some(entry) = &entry {
            db.add_entry(caller.org, entry).await?;
        }
        let moved = moving.save(&mut db).await?;
        db.commit().await?;

        let settled = match on_changes {
            Some(on_changes) => self.carry_out_verdict(caller, on_changes).await,
            None => Ok(()),
        };
        self.announce_memory(caller, Some(task.project));
        self.task_moved(moved);
        settled?;
        self.task(caller, id, Duration::ZERO).await
    }

    /// Has what failed or was stopped go on from where it ended.
    pub async fn retry_task(&self, caller: &Caller, id: TaskId, advice: Advice) -> Result<Task> {
        let advice = Some(comment(advice.comment)?).filter(|advice| !advice.is_empty());
        self.change_task(caller, id, |flow| flow.retry(advice.as_deref(), now())).await
    }

    /// Goes on without the placements that failed or were stopped.
    pub async fn skip_in_task(&self, caller: &Caller, id: TaskId) -> Result<Task> {
        self.change_task(caller, id, |flow| flow.skip(now())).await
    }

    /// Stopping a task that has ended changes nothing.
    pub async fn stop_task(&self, caller: &Caller, id: TaskId) -> Result<Task> {
        let stop = |flow: &mut Flow| {
            flow.stop(now());
            Ok(())
        };
        self.change_task(caller, id, stop).await
    }

    /// If its member can no longer work in the project, the caller takes it over.
    async fn change_task(
        &self,
        caller: &Caller,
        id: TaskId,
        change: impl FnOnce(&mut Flow) -> Result<(), Refusal>,
    ) -> Result<Task> {
        self.task_to_change(caller, id).await?;
        let mut db = self.store.begin().await?;
        let mut moving = Moving::lock(&mut db, id).await?.ok_or_else(no_such_task)?;
        let was_open = moving.task.flow.status().is_open();
        change(&mut moving.task.flow)?;
        if was_open {
            if lost_footing(&moving.backing).is_some() {
                moving.task.user = caller.user;
                moving.backing = db.backing(&moving.task).await?;
            }
            self.commit_task(db, moving).await?;
        } else {
            drop(db);
        }
        self.task(caller, id, Duration::ZERO).await
    }

    async fn task_to_change(&self, caller: &Caller, id: TaskId) -> Result<TaskRecord> {
        member::require(caller, Role::Member)?;
        Ok(self.store.read().await?.task(caller, id).await?.ok_or_else(no_such_task)?.0)
    }
}

fn comment(typed: Option<String>) -> Result<String> {
    let comment = typed.unwrap_or_default();
    if comment.trim().chars().count() > MAX_COMMENT_CHARS {
        let detail =
            format!("A comment has {MAX_COMMENT_CHARS} characters at most. Put the rest in a Library file.");
        return Err(Error::invalid("invalid", detail));
    }
    Ok(comment.trim().into())
}

fn way_back(flow: &Flow, name: &str) -> Result<usize> {
    let name_of = |step: usize| flow.steps()[step].name.as_str();
    flow.ways_back().find(|&step| name_of(step).to_lowercase() == name.trim().to_lowercase()).ok_or_else(
        || {
            let names: Vec<_> = flow.ways_back().map(name_of).collect();
            Error::invalid(
                "invalid",
                format_args!("{} Name one of these: {}.", Refusal::NoWayBack, names.join(", ")),
            )
        },
    )
}

/// A decision as the project's memory keeps it.
fn record(task: &TaskRecord, after: &Flow, decided: &Decided) -> String {
    let deed = match decided.verdict {
        Verdict::Advance => "Approved".into(),
        Verdict::SendBack => format!("Sent back to \"{}\"", after.step().name),
        Verdict::Reject => "Rejected".into(),
    };
    format!(
        "{deed} in the review \"{}\": the task \"{}\". {}",
        task.flow.step().name,
        task.title,
        decided.comment
    )
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NoReview => Self::conflict("no-review", refusal),
            Refusal::NoTrouble | Refusal::NothingToSkip => Self::conflict("nothing-failed", refusal),
            Refusal::NoWayBack | Refusal::NoComment => Self::invalid("invalid", refusal),
        }
    }
}
