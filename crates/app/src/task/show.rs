//! From a task's record to what people see of it.

use std::collections::HashMap;

use jiff::Timestamp;
use workstead_core::{
    id::{RunId, UserId},
    process::Review,
    record::{Agent, Caller},
    run::RunRecord,
    task::{Call, Flow, Next, Request, TaskRecord, TaskStatus, Verdict, Visit, Work, WorkState},
};
use workstead_store::Db;

use super::{
    PlacementStatus, Task, TaskCard, TaskDecision, TaskPlacement, TaskReview, TaskStep, TaskVisit, WaitsFor,
    no_such_task,
};
use crate::{Result, project::members_of, sharing::Participant};

pub(super) async fn active_runs(db: &mut Db, caller: &Caller, task: &TaskRecord) -> Result<Vec<RunRecord>> {
    let mut runs = Vec::new();
    for id in task.flow.active_runs() {
        runs.extend(db.run(caller, id).await?.filter(|run| run.outcome.is_none()));
    }
    Ok(runs)
}

pub(super) async fn reviewers(
    db: &mut Db,
    caller: &Caller,
    task: &TaskRecord,
    review: &Review,
) -> Result<Vec<Participant>> {
    let project = db.project(caller, &task.project.to_string()).await?.ok_or_else(no_such_task)?;
    let people = members_of(db, caller, &project).await?;
    let ids = review.reviewers(&people);
    Ok(people.into_iter().filter(|member| ids.contains(&member.id)).map(Participant::from).collect())
}

pub(super) async fn card(db: &mut Db, caller: &Caller, task: &TaskRecord) -> Result<TaskCard> {
    let flow = &task.flow;
    let runs = active_runs(db, caller, task).await?;
    let is_asking = flow.end().is_none() && runs.iter().any(|run| run.is_waiting);
    let (waits_for, error) = match flow.call() {
        Some(Call::Trouble(why)) => (Some(WaitsFor::Retry), Some(why)),
        Some(Call::Review { .. }) => (Some(WaitsFor::Review), None),
        None if is_asking => (Some(WaitsFor::Run), None),
        None => ((flow.next(Timestamp::MAX) == Next::Queue).then_some(WaitsFor::Turn), None),
    };
    let at_work = flow.visit().works.iter().filter(|work| work.active_run().is_some());
    Ok(TaskCard {
        id: task.id,
        project_id: task.project,
        title: task.title.clone(),
        status: if is_asking { TaskStatus::Waiting } else { flow.status() },
        step: flow.step().name.clone(),
        waits_for,
        error,
        hold: runs.into_iter().find_map(|run| run.hold),
        at_work: at_work.map(|work| work.name.clone()).collect(),
        source: task.source,
        version: task.version,
        cost: flow.cost(),
        created_at: task.created_at,
        updated_at: task.updated_at,
    })
}

pub(super) async fn whole(
    db: &mut Db,
    caller: &Caller,
    card: TaskCard,
    task: &TaskRecord,
    request: Request,
) -> Result<Task> {
    let flow = &task.flow;
    let mut known =
        Known { flow, agents: db.agents(caller).await?, runs: HashMap::new(), people: HashMap::new() };
    for &id in
        flow.visits().flat_map(|visit| &visit.works).filter_map(|work| work.runs.last()).collect::<Vec<_>>()
    {
        known.runs.extend(db.run(caller, id).await?.map(|run| (id, run)));
    }
    for id in flow
        .visits()
        .filter_map(|visit| Some(visit.decided.as_ref()?.by))
        .chain([task.user])
        .collect::<Vec<_>>()
    {
        known.people.extend(db.member_record(caller.org, id).await?.map(|member| (id, member.label())));
    }
    let review = match flow.review() {
        Some(review) => {
            let reviewers = reviewers(db, caller, task, review).await?;
            Some(TaskReview {
                visit: flow.place(),
                of: flow.visit().source,
                may_decide: reviewers.iter().any(|reviewer| reviewer.id == caller.user),
                reviewers,
                send_back_to: flow.ways_back().map(|step| known.step(step)).collect(),
                is_last: flow.is_final(Verdict::Advance),
            })
        }
        None => None,
    };
    let steps = flow.steps().iter().map(|step| TaskStep {
        name: step.name.clone(),
        is_review: step.review.is_some(),
        parallel: step.parallel,
    });
    Ok(Task {
        card,
        text: request.text,
        outside: request.outside,
        acts_for: known.person(task.user),
        steps: steps.collect(),
        history: flow.visits().map(|visit| known.visit(visit)).collect(),
        review,
        may_skip: flow.may_skip(),
        copy_id: flow.copy(),
    })
}

/// The records that a task names, as far as they are still there.
struct Known<'a> {
    flow: &'a Flow,
    agents: Vec<Agent>,
    runs: HashMap<RunId, RunRecord>,
    people: HashMap<UserId, String>,
}

impl Known<'_> {
    fn step(&self, place: usize) -> String {
        self.flow.steps()[place].name.clone()
    }

    fn person(&self, id: UserId) -> String {
        self.people.get(&id).map_or("A former member", String::as_str).into()
    }

    fn visit(&self, visit: &Visit) -> TaskVisit {
        TaskVisit {
            step: self.step(visit.step),
            started_at: visit.started_at,
            ended_at: visit.ended_at,
            placements: visit.works.iter().map(|work| self.placement(work)).collect(),
            decision: visit.decided.as_ref().map(|decided| TaskDecision {
                decision: decided.verdict,
                comment: decided.comment.clone(),
                by: self.person(decided.by),
                step: decided.to.map(|step| self.step(step)),
            }),
            proposal_id: visit.proposal,
        }
    }

    fn placement(&self, work: &Work) -> TaskPlacement {
        let run = work.runs.last().and_then(|id| self.runs.get(id));
        let (status, error) = match &work.state {
            WorkState::Pending => (PlacementStatus::Pending, None),
            WorkState::Running if run.is_some_and(|run| run.is_waiting) => (PlacementStatus::Waiting, None),
            WorkState::Running => (PlacementStatus::Running, None),
            WorkState::Retrying { after, .. } => (PlacementStatus::Retrying, Some(after.clone())),
            WorkState::Held(why) => (PlacementStatus::Failed, Some(why.clone())),
            WorkState::Done => (PlacementStatus::Done, None),
            WorkState::Skipped => (PlacementStatus::Skipped, None),
        };
        let listed = self
            .agents
            .iter()
            .find(|agent| agent.id == work.placement.agent)
            .map(|agent| agent.name.as_str());
        let outcome = run.and_then(|run| run.outcome.as_ref()).filter(|_| status == PlacementStatus::Done);
        TaskPlacement {
            id: work.placement.id,
            agent_id: work.placement.agent,
            agent: listed.or(work.chat.map(|_| work.name.as_str())).unwrap_or("A deleted agent").into(),
            status,
            chat_id: work.chat,
            run_ids: work.runs.clone(),
            answer: outcome.map(|outcome| outcome.text.clone()).unwrap_or_default(),
            conflicts: work.conflicts.clone(),
            cost: work.cost,
            error,
        }
    }
}
