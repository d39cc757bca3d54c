//! Tasks: starting them, looking at them, and moving them through their workflow.

mod errand;
mod handover;
mod moving;
mod people;
mod show;
mod shown;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    errand::Errand,
    id::{ChatId, ProjectId, TaskId},
    member::Role,
    name::{self, MAX_TITLE_CHARS},
    process::ProcessType,
    record::{Caller, Cursor, Owner, ProjectRecord},
    task::{Flow, MAX_OPEN, MAX_REQUEST_CHARS, Next, Request, Source, TaskRecord, TaskStatus},
};
use workstead_store::Db;

pub(crate) use self::handover::ReadHandover;
pub use self::{
    people::{Advice, NewDecision},
    shown::{
        PlacementStatus, Task, TaskCard, TaskDecision, TaskPlacement, TaskReview, TaskStep, TaskVisit,
        WaitsFor,
    },
};
use crate::{App, Error, Page, Paging, Result, feed::Change, live::POLL, member, new_id, now, run::MAX_WAIT};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTask {
    /// The request, which every step is given.
    pub text: String,
    /// Without one, the start of the request.
    pub title: Option<String>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TaskQuery {
    /// Only those that run or wait, or with `false` only those that have ended.
    pub open: Option<bool>,
}

pub(crate) struct Start<'a> {
    pub title: Option<&'a str>,
    pub request: Request,
    pub source: Source,
}

/// Stores a task on the project's current workflow. [`App::task_started`] follows the commit.
pub(crate) async fn start(
    db: &mut Db,
    caller: &Caller,
    project: &ProjectRecord,
    new: Start<'_>,
) -> Result<TaskId> {
    member::require(caller, Role::Member)?;
    let Start { title, request, source } = new;
    let opening = name::title(&request.text)
        .ok_or_else(|| Error::invalid("invalid", "The request is empty. Say what the task is."))?;
    let title = title
        .map(|title| name::line("title", title, MAX_TITLE_CHARS))
        .transpose()?
        .map_or(opening, Into::into);
    if request.text.chars().count() > MAX_REQUEST_CHARS {
        let detail = format!(
            "A request has {MAX_REQUEST_CHARS} characters at most. Add the rest to the project's assets."
        );
        return Err(Error::invalid("invalid", detail));
    }
    if project.archived {
        return Err(Error::conflict("archived", "This project is archived. Bring it back to start a task."));
    }
    let (workflow, now) =
        (db.process(project.id).await?.filter(|(_, it)| it.kind == ProcessType::Workflow), now());
    let Some((version, flow)) = workflow.and_then(|(version, it)| Some((version, Flow::new(it.steps, now)?)))
    else {
        return Err(Error::conflict(
            "no-workflow",
            "This project has no workflow. Set one up as its process first.",
        ));
    };
    if db.task_counts(project.id).await?.open >= MAX_OPEN.into() {
        let detail =
            format!("This project has {MAX_OPEN} open tasks. Decide on some of them, or stop some, first.");
        return Err(Error::conflict("too-many", detail));
    }
    let task = TaskRecord {
        id: new_id(),
        workspace: caller.workspace,
        project: project.id,
        user: caller.user,
        title,
        source,
        version,
        flow,
        created_at: now,
        updated_at: now,
    };
    db.insert_task(caller, &task, &request).await?;
    Ok(task.id)
}

pub(crate) async fn is_in_open_task(db: &mut Db, caller: &Caller, chat: ChatId) -> Result<bool> {
    let Some(task) = db.chat(caller, chat).await?.and_then(|chat| chat.task()) else { return Ok(false) };
    Ok(db.is_task_open(task).await?)
}

/// A task goes on from its chats, so they stay where they are until it has ended.
pub(crate) async fn require_no_open_task(db: &mut Db, caller: &Caller, chat: ChatId) -> Result<()> {
    if is_in_open_task(db, caller, chat).await? {
        return Err(Error::conflict(
            "task-open",
            "This chat is part of a task that has not ended. Stop the task first.",
        ));
    }
    Ok(())
}

/// For a project that leaves its workspace. Tasks stay no more than the chats and agents that they name.
pub(crate) async fn leave_behind(db: &mut Db, project: ProjectId) -> Result<()> {
    if db.task_counts(project).await?.open > 0 {
        return Err(Error::conflict(
            "busy",
            "A task in this project has not ended. Finish or stop it first.",
        ));
    }
    Ok(db.purge_tasks(project.0).await?)
}

/// While a task is open, it alone starts runs in its chats.
pub(crate) fn not_by_hand() -> Error {
    let detail = "This chat is a step of a task, and takes messages only while its agent is at work. \
                  Retry the task or send it back from its page, or fork this chat to talk on.";
    Error::conflict("step-chat", detail)
}

impl App {
    pub async fn start_task(&self, caller: &Caller, key: &str, new: NewTask) -> Result<Task> {
        let project = self.project_record(caller, key).await?;
        let request = Request { text: new.text, outside: None };
        let mut db = self.store.begin().await?;
        let id = start(
            &mut db,
            caller,
            &project,
            Start { title: new.title.as_deref(), request, source: Source::Person },
        )
        .await?;
        db.commit().await?;
        self.task_started(caller, project.id, id);
        self.task(caller, id, Duration::ZERO).await
    }

    pub(crate) fn task_started(&self, caller: &Caller, project: ProjectId, id: TaskId) {
        self.live.announce(caller, Change::Work { owner: Owner::Project(project) });
        self.dispatch.send(self, Errand::Task(id));
    }

    /// The newest first.
    pub async fn tasks(
        &self,
        caller: &Caller,
        key: &str,
        query: &TaskQuery,
        paging: &Paging,
    ) -> Result<Page<TaskCard>> {
        let project = self.project_record(caller, key).await?.id;
        let (mut db, mut tasks) = (self.store.read().await?, Vec::new());
        // Each half comes from the index in order.
        for is_open in [true, false].into_iter().filter(|&half| query.open.is_none_or(|open| open == half)) {
            tasks.extend(db.tasks(caller, project, is_open, paging.cursor()?, paging.rows()).await?);
        }
        tasks.sort_by_key(|task| std::cmp::Reverse((task.created_at, task.id)));
        tasks.dedup_by_key(|task| task.id);
        let Page { items, next } = paging.page(tasks, |task| Cursor::new(task.created_at, task.id.0));
        let mut cards = Vec::new();
        for task in &items {
            cards.push(show::card(&mut db, caller, task).await?);
        }
        Ok(Page { items: cards, next })
    }

    /// Waits up to `wait` for the task to end, or to need a person.
    pub async fn task(&self, caller: &Caller, id: TaskId, wait: Duration) -> Result<Task> {
        let (deadline, mut changes) = (Instant::now() + wait.min(MAX_WAIT), self.live.changes());
        loop {
            let mut db = self.store.read().await?;
            let (task, request) = db.task(caller, id).await?.ok_or_else(no_such_task)?;
            let card = show::card(&mut db, caller, &task).await?;
            if card.status != TaskStatus::Running || Instant::now() >= deadline || self.live.is_closed() {
                return show::whole(&mut db, caller, card, &task, request).await;
            }
            drop(db);
            let news = async {
                while let Ok((by, change)) = changes.recv().await {
                    match change {
                        Change::Work { owner } if owner == Owner::Project(task.project) => return,
                        Change::Inbox if by.workspace == caller.workspace => return,
                        _ => {}
                    }
                }
            };
            let woken = tokio::select! {
                woken = timeout_at(deadline.min(Instant::now() + POLL), news) => woken,
                () = self.live.closed() => Ok(()),
            };
            if woken.is_err() && !self.is_scaled_out() {
                self.take_up_task(caller, &task).await?;
            }
        }
    }

    /// With no server, a task stands still once the command that moved it has gone. Whoever waits for it goes on
    /// with it, and with those that it is queued behind.
    async fn take_up_task(&self, caller: &Caller, task: &TaskRecord) -> Result<()> {
        let (mut db, mut tasks) = (self.store.read().await?, vec![task.clone()]);
        if task.flow.next(now()) == Next::Queue {
            let ahead = [db.tasks_at_work(task.project).await?, db.queued_tasks(task.project, 1).await?];
            for id in ahead.concat() {
                tasks.extend(db.task_record(id).await?);
            }
        }
        for task in tasks {
            self.dispatch.send(self, Errand::Task(task.id));
            for run in show::active_runs(&mut db, caller, &task).await? {
                self.dispatch.dispatch(self, run);
            }
        }
        Ok(())
    }
}

fn no_such_task() -> Error {
    Error::not_found("such task")
}
