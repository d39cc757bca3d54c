use std::process::ExitCode;

use anyhow::Result;
use workstead_app::{
    Page,
    proposal::Proposal,
    run::MAX_WAIT,
    task::{Advice, NewDecision, NewTask, Task, TaskCard, TaskPlacement, TaskVisit, WaitsFor},
};
use workstead_core::{
    id::ProposalId,
    task::{Cost, TaskStatus},
};

use super::{
    place,
    proposal::{acceptance, naming_keep, size},
};
use crate::{
    arguments::TaskCommand,
    client::Client,
    input,
    layout::{count, fields, listing, word},
    terminal::{self, QUIET, Terminal},
};

/// How soon a change of step is shown.
const LOOK_SECONDS: u64 = 3;

pub async fn run(client: &Client, command: TaskCommand, terminal: Terminal) -> Result<ExitCode> {
    let is_stop = matches!(command, TaskCommand::Stop { .. });
    let (mut task, waits): (Task, _) = match command {
        TaskCommand::List { all, project } => {
            let path = format!("/projects/{}/tasks", place::project(client, project.as_deref()).await?.id);
            let tasks = client.list(&path, if all { "" } else { "open=true" }).await?;
            return terminal.result(&tasks, |tasks| listed(tasks, all)).map(|()| ExitCode::SUCCESS);
        }
        TaskCommand::Show { id } => {
            let task = client.get(&format!("/tasks/{id}")).await?;
            let changes = changes(client, &task, false).await;
            return terminal.result(&task, |task| whole(task, &changes)).map(|()| ExitCode::SUCCESS);
        }
        TaskCommand::Start { text, title, project, no_wait } => {
            let text = if text == input::STANDARD { input::text(text.as_ref())? } else { text };
            let path = format!("/projects/{}/tasks", place::project(client, project.as_deref()).await?.id);
            (client.post(&path, &NewTask { text, title }).await?, !no_wait)
        }
        TaskCommand::Wait { id } => (client.get(&format!("/tasks/{id}")).await?, true),
        TaskCommand::Decide { id, decision, comment, step, visit, no_wait, accepting } => {
            let accept = match latest_proposal(&client.get(&format!("/tasks/{id}")).await?) {
                Some(proposal) => Some(acceptance(client, proposal, accepting).await?),
                None => None,
            };
            let new = NewDecision { decision, comment, step, visit, accept };
            (client.post(&format!("/tasks/{id}/decision"), &new).await.map_err(naming_keep)?, !no_wait)
        }
        TaskCommand::Retry { id, comment } => {
            (client.post(&format!("/tasks/{id}/retry"), &Advice { comment }).await?, true)
        }
        TaskCommand::Skip { id } => (client.post(&format!("/tasks/{id}/skip"), &()).await?, true),
        TaskCommand::Stop { id } => (client.post(&format!("/tasks/{id}/stop"), &()).await?, true),
    };
    if waits {
        task = follow(client, task, terminal).await?;
    }
    let changes = changes(client, &task, waits && !terminal.json).await;
    terminal.result(&task, |task| latest(task, &changes))?;
    let has_failed = task.card.status == TaskStatus::Failed && !is_stop;
    let is_held_up = matches!(task.card.waits_for, Some(WaitsFor::Retry | WaitsFor::Run));
    Ok(if has_failed || is_held_up { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Ctrl-C only ends the waiting.
async fn follow(client: &Client, mut task: Task, terminal: Terminal) -> Result<Task> {
    let (path, mut said) = (format!("/tasks/{}?wait={LOOK_SECONDS}", task.card.id), String::new());
    while task.card.status == TaskStatus::Running {
        let line = format!("Task {}, step \"{}\"\n", task.card.id, task.card.step);
        if !terminal.json && line != said {
            terminal::remark(QUIET, &line);
            said = line;
        }
        task = tokio::select! {
            task = client.get(&path) => task?,
            error = client.stalled() => return Err(error),
        };
    }
    Ok(task)
}

/// Its latest proposal in a line, or nothing if that is gone. At a review it can wait for the checks.
async fn changes(client: &Client, task: &Task, waits: bool) -> String {
    let Some(id) = latest_proposal(task) else {
        return String::new();
    };
    let seconds = if waits && task.review.is_some() { MAX_WAIT.as_secs() } else { 0 };
    let proposal = client.get::<Proposal>(&format!("/proposals/{id}?wait={seconds}")).await;
    proposal.map(|it| format!("{id} ({}): {}", word(it.status), size(&it))).unwrap_or_default()
}

fn latest_proposal(task: &Task) -> Option<ProposalId> {
    task.history.iter().rev().find_map(|visit| visit.proposal_id)
}

/// It names the review, so that a decision which comes late does not land on the next one.
pub fn how_to_decide(task: &Task) -> String {
    format!(
        "workstead task decide {} --visit {} advance|send-back|reject",
        task.card.id,
        task.history.len() - 1
    )
}

fn listed(tasks: &Page<TaskCard>, all: bool) -> String {
    let none = if all {
        "This project has had no task yet."
    } else {
        "No task runs or waits. --all lists those that have ended."
    };
    listing(&tasks.items, none, |task| {
        [task.id.to_string(), state(task), task.step.clone(), task.title.clone()]
    })
}

fn state(task: &TaskCard) -> String {
    match task.waits_for {
        Some(WaitsFor::Review) => "waits for a review".into(),
        Some(WaitsFor::Retry) => "held up".into(),
        Some(WaitsFor::Run) if task.hold.is_some() => "waits for a budget".into(),
        Some(WaitsFor::Run) => "waits for an approval".into(),
        Some(WaitsFor::Turn) => "queued".into(),
        None if task.status == TaskStatus::Failed => "stopped".into(),
        None => word(task.status),
    }
}

/// The last answers, and where the task stands.
fn latest(task: &Task, changes: &str) -> String {
    let worked = task.history.iter().rfind(|visit| !visit.placements.is_empty());
    let answers = worked.filter(|_| task.card.status != TaskStatus::Running).map(visit);
    answers.into_iter().chain([summary(task, changes)]).collect::<Vec<_>>().join("\n\n")
}

fn whole(task: &Task, changes: &str) -> String {
    let steps = task.history.iter().map(visit).filter(|text| !text.is_empty());
    [task.text.clone()]
        .into_iter()
        .chain(steps)
        .chain([summary(task, changes)])
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn visit(visit: &TaskVisit) -> String {
    let decision = visit.decision.iter().map(|it| {
        let to = it.step.as_ref().map(|step| format!(" to {step}")).unwrap_or_default();
        format!("== {}: {} ({}{to})\n{}", visit.step, it.by, word(it.decision), it.comment)
    });
    let placement = |it: &TaskPlacement| {
        let attempts =
            if it.run_ids.len() > 1 { format!(", {} attempts", it.run_ids.len()) } else { String::new() };
        let chat = it.chat_id.map(|chat| format!(", chat {chat}")).unwrap_or_default();
        let conflicts = it.conflicts.iter().flat_map(|path| ["\nIn conflict: ", path]).collect::<String>();
        format!(
            "== {}: {} ({}{attempts}{chat})\n{}{conflicts}",
            visit.step,
            it.agent,
            word(it.status),
            it.answer
        )
    };
    let parts = visit.placements.iter().map(placement).chain(decision);
    parts.map(|part| part.trim_end().to_owned()).collect::<Vec<_>>().join("\n\n")
}

fn summary(task: &Task, changes: &str) -> String {
    let TaskCard { id, title, step, error, cost: Cost { usage, usd }, .. } = &task.card;
    let price = usd.map(|usd| format!(", ${usd:.4}")).unwrap_or_default();
    let reviewers =
        task.review.iter().flat_map(|review| &review.reviewers).map(|person| person.name.as_str());
    let next = match task.card.waits_for {
        Some(WaitsFor::Review) => how_to_decide(task),
        Some(WaitsFor::Retry) if task.may_skip => format!("workstead task retry|skip|stop {id}"),
        Some(WaitsFor::Retry) => format!("workstead task retry|stop {id}"),
        Some(WaitsFor::Run) => format!("workstead inbox\nworkstead task wait {id}"),
        _ if task.card.status.is_open() => format!("workstead task wait {id}"),
        _ => String::new(),
    };
    fields(&[
        ("Task", &format!("{title} ({id})")),
        ("Status", &format!("{}, on the step \"{step}\"", state(&task.card))),
        ("Cause", error.as_ref().map_or("", |error| &error.detail)),
        ("Budget", task.card.hold.as_ref().map_or("", |hold| &hold.detail)),
        ("Reviewers", &reviewers.collect::<Vec<_>>().join(", ")),
        ("Proposal", changes),
        ("Cost", &(count(usage.input + usage.output, "token") + &price)),
        ("Next", &next),
    ])
}
