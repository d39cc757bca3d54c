//! Every change to a task: one transaction that also starts the runs, and raises the notices, that follow from it.

use workstead_core::{
    errand::Errand,
    id::{ProjectId, TaskId},
    member::Role,
    notice::{Recipients, Subject},
    origin::Origin,
    process::Review,
    record::{Agent, Caller, Owner},
    run::{Failure, Outcome, RunRecord, RunStatus},
    search,
    task::{Call, Flow, MAX_AT_WORK, Next, Request, TaskRecord, Verdict},
    tools::Switches,
};
use workstead_store::{Backing, Db};

use super::{handover::handover, is_in_open_task};
use crate::{
    App, Result,
    feed::Change,
    notice::{self, NewNotice},
    now,
    unattended::Assignment,
};

/// A task that a transaction has locked.
pub(super) struct Moving {
    pub task: TaskRecord,
    pub backing: Backing,
    request: Request,
    before: Flow,
    started: Vec<RunRecord>,
}

/// What is left to do once that transaction is committed.
pub(crate) struct Moved {
    caller: Caller,
    project: ProjectId,
    started: Vec<RunRecord>,
    has_notified: bool,
    errands: Vec<TaskId>,
}

/// Why no work can be done with the rights of a task's member.
pub(super) fn lost_footing(backing: &Backing) -> Option<Failure> {
    if !backing.has_project {
        return Some(Failure::new(
            "deleted",
            "Its project was deleted. Once that is restored, retry the task.",
        ));
    }
    let detail =
        "The member whom this task ran for can no longer work in its project. Retry it to take it over.";
    (!backing.takes_part || backing.caller.role < Role::Member).then(|| Failure::new("no-rights", detail))
}

/// Why no run can start.
pub(super) fn obstacle(backing: &Backing) -> Option<Failure> {
    let detail = "Its project is archived. Bring that back, then retry the task.";
    lost_footing(backing).or_else(|| backing.is_archived.then(|| Failure::new("archived", detail)))
}

fn is_sent_back(flow: &Flow) -> bool {
    let decided = flow.visits().nth_back(1).and_then(|before| before.decided.as_ref());
    decided.is_some_and(|decided| decided.verdict == Verdict::SendBack)
}

impl Moving {
    pub async fn lock(db: &mut Db, id: TaskId) -> Result<Option<Self>> {
        let Some((task, request)) = db.lock_task(id).await? else { return Ok(None) };
        let (backing, before) = (db.backing(&task).await?, task.flow.clone());
        Ok(Some(Self { task, backing, request, before, started: Vec::new() }))
    }

    /// Starts the placements that are due. Only the errand can go and find a `default` model where none is set.
    pub async fn start_due(
        &mut self,
        app: &App,
        db: &mut Db,
        default: Option<Result<String, Failure>>,
    ) -> Result<()> {
        while let Next::Start(work) = self.task.flow.next(now()) {
            if let Some(why) = obstacle(&self.backing) {
                self.task.flow.hinder(why, now());
                break;
            }
            let placed = self.task.flow.visit().works[work].placement.agent;
            let agents = db.agents(&self.backing.caller).await?;
            let Some(agent) = agents.into_iter().find(|agent| agent.id == placed) else {
                let detail =
                    "Its agent was deleted. Restore that from the trash and retry, or skip this placement.";
                self.task.flow.not_started(work, Failure::new("no-agent", detail), now());
                continue;
            };
            let model = match (agent.model.clone(), default.clone()) {
                (Some(own), _) => Some(Ok(own)),
                (None, None) => app.known_default_model(db, &self.backing.caller).await?.map(Ok),
                (None, found) => found,
            };
            match model {
                Some(Ok(model)) => self.start(app, db, work, &agent, &model).await?,
                Some(Err(why)) => self.task.flow.not_started(work, why, now()),
                None => break,
            }
        }
        Ok(())
    }

    async fn start(
        &mut self,
        app: &App,
        db: &mut Db,
        place: usize,
        agent: &Agent,
        model: &str,
    ) -> Result<()> {
        let (task, caller, errand) = (&self.task, &self.backing.caller, Errand::Task(self.task.id));
        let (visit, work) = (task.flow.visit(), &task.flow.visit().works[place]);
        let resumed = match work.chat {
            // While its project was in the trash, the chat may have been moved or deleted.
            Some(chat) if is_in_open_task(db, caller, chat).await? => {
                Some(app.resume(db, caller, chat, model, errand, work.advice.as_deref()).await?)
            }
            _ => None,
        };
        let run = if let Some(run) = resumed {
            run
        } else {
            let (step, placement) = (visit.step.try_into().unwrap_or(u32::MAX), work.placement.id);
            let mut text = handover(db, task, &self.request, placement).await?.text();
            if let Some(copy) = task.flow.copy().filter(|_| is_sent_back(&task.flow)) {
                text += &App::failed_checks_on(db, copy).await?;
            }
            text.extend(work.advice.iter().flat_map(|advice| ["\n\nA person adds:\n", advice]));
            let request = (task.flow.place() == 0).then(|| search::terms(&text));
            let assignment = Assignment {
                owner: Owner::Project(task.project),
                origin: Origin::Step { task: task.id, step, placement, agent: agent.id },
                title: format!("{}: {}", task.flow.step().name, task.title),
                text,
                tools: Switches::default(),
                copy: work.copy.or(task.flow.copy()),
                errand,
            };
            let run = app.assign(db, caller, assignment, model).await?;
            // The first hand-over holds only the request, which no other chat has said.
            if let Some(terms) = request {
                db.index(run.chat, run.first_seq, &terms).await?;
            }
            run
        };
        self.task.flow.started(place, &agent.name, run.chat, run.id);
        self.started.push(run);
        Ok(())
    }

    pub async fn save(mut self, db: &mut Db) -> Result<Moved> {
        self.task.updated_at = now();
        db.update_task(&self.task).await?;
        let (flow, mut errands) = (&self.task.flow, Vec::new());
        let (called, call) = (self.before.call(), flow.call());
        let has_notified = called != call;
        if let Some(called) = called.filter(|_| has_notified) {
            notice::settle(db, self.subject(&called)).await?;
        }
        if let Some(call) = call.filter(|_| has_notified) {
            notice::raise(db, &self.backing.caller, self.notice(&call)).await?;
        }
        if flow.next(now()) != Next::Nothing {
            errands.push(self.task.id);
        }
        if self.before.has_turn() && !flow.has_turn() {
            errands.extend(db.queued_tasks(self.task.project, MAX_AT_WORK.into()).await?);
        }
        let Self { task, backing, started, .. } = self;
        Ok(Moved { caller: backing.caller, project: task.project, started, has_notified, errands })
    }

    fn subject(&self, call: &Call) -> Subject {
        let task = self.task.id;
        if matches!(call, Call::Review { .. }) {
            Subject::Review { task }
        } else {
            Subject::FailedPlacement { task }
        }
    }

    fn notice(&self, call: &Call) -> NewNotice {
        let TaskRecord { title, flow, user, project, .. } = &self.task;
        let step = flow.step();
        let (to, title, text) = match call {
            Call::Review { .. } => {
                let to = step.review.as_ref().map(Review::recipients).unwrap_or_default();
                (
                    to,
                    format!("Review: {title}"),
                    format!("It waits for a decision on the step \"{}\".", step.name),
                )
            }
            Call::Trouble(why) => {
                // Other causes may name the server's paths, and a notice can leave by email.
                let cause = if why.code == "internal" { "Its page says why." } else { &why.detail };
                let text = format!("It cannot go on from the step \"{}\". {cause}", step.name);
                (Recipients::person(*user), format!("Held up: {title}"), text)
            }
        };
        NewNotice { subject: self.subject(call), owner: Some(Owner::Project(*project)), to, title, text }
    }
}

impl App {
    /// In the transaction that ends a run, so that no crash comes between the two and a hand-over takes one commit.
    pub(crate) async fn move_task_on(
        &self,
        db: &mut Db,
        run: &RunRecord,
        outcome: &Outcome,
    ) -> Result<Option<Moved>> {
        let Some(Errand::Task(id)) = run.errand else { return Ok(None) };
        let Some(mut moving) = Moving::lock(db, id).await? else { return Ok(None) };
        let stopped_for = lost_footing(&moving.backing).filter(|_| outcome.status == RunStatus::Stopped);
        let outcome = Outcome { error: stopped_for.or_else(|| outcome.error.clone()), ..outcome.clone() };
        moving.task.flow.ended(run.id, &outcome, now());
        moving.start_due(self, db, None).await?;
        Ok(Some(moving.save(db).await?))
    }

    /// Once it is stored for good.
    pub(crate) fn task_moved(&self, moved: Moved) {
        let Moved { caller, project, started, has_notified, errands } = moved;
        for run in started {
            self.live.announce(&caller, Change::Chat { id: run.chat });
            self.dispatch.dispatch(self, run);
        }
        self.live.announce(&caller, Change::Work { owner: Owner::Project(project) });
        if has_notified {
            self.notify(&caller);
        }
        for id in errands {
            self.dispatch.send(self, Errand::Task(id));
        }
    }

    pub(super) async fn commit_task(&self, mut db: Db, moving: Moving) -> Result<()> {
        let moved = moving.save(&mut db).await?;
        db.commit().await?;
        self.task_moved(moved);
        Ok(())
    }
}
