//! A project's process: its file, its schedules, the decisions that its sweeps raise, and its webhook.

use std::{fmt::Write, process::ExitCode};

use anyhow::{Context, Result, bail, ensure};
use workstead_app::{
    Page,
    process::{
        HookChange, HookState, Imported, ProcessScheduleChange, ProcessTemplate, ProcessText, ShownProcess,
        ShownStart,
    },
    project::Project,
    schedule::Schedule,
    sweep::{NewRuling, RaisedDecision},
};
use workstead_core::{
    id::DecisionId,
    name, notice,
    process::{ProcessChange, decision::Verdict, usual_sweeps},
    schedule::{Target, Timing},
};
use workstead_server::API;

use super::{place, routine, schedule};
use crate::{
    arguments::{ProcessAction, ProcessCommand, SweepVerdict},
    client::{Client, encoded},
    input,
    layout::{fields, table, word},
    terminal::Terminal,
};

const REQUEST_CHARS: usize = 60;

pub async fn run(client: &Client, command: ProcessCommand, terminal: Terminal) -> Result<ExitCode> {
    let ProcessCommand { action, project } = command;
    let open = async || {
        Ok::<_, anyhow::Error>(Open::of(client, &place::project(client, project.as_deref()).await?, terminal))
    };
    match action {
        ProcessAction::Templates => terminal.result(&templates(client).await?, |page| {
            table(page.items.iter().map(|it| [it.id.clone(), word(it.kind), it.description.clone()]))
        })?,
        ProcessAction::Decide { id, verdict, comment } => {
            decide(client, id, verdict, comment, terminal).await?
        }
        ProcessAction::Show => {
            let open = open().await?;
            open.print(&client.get(&open.path).await?).await?;
        }
        ProcessAction::Use { template } => {
            let found = templates(client).await?.items.into_iter().find(|it| it.id == name::slug(&template));
            let found =
                found.context("There is no such template. `workstead process templates` lists them.")?;
            open()
                .await?
                .import(found.text, &format!("?timeZone={}", encoded(&schedule::local().time_zone)))
                .await?;
        }
        ProcessAction::Import { file } => open().await?.import(input::text(&file)?, "").await?,
        ProcessAction::Export => {
            let file = client.get(&format!("{}/file", open().await?.path)).await?;
            terminal.result(&file, |ProcessText { text }| text.clone())?;
        }
        ProcessAction::Remove => {
            let removed: ShownProcess = client.put(&open().await?.path, &ProcessChange::default()).await?;
            terminal.result(&removed, |_| "Removed. Tasks under way go on.".into())?;
        }
        ProcessAction::Schedule { which, timing, on, off } => {
            let open = open().await?;
            let old = open.schedule(&which).await?;
            // Until a person has chosen its times, a placement has no time zone of theirs.
            let is_unset = !old.is_on && old.timing == usual_sweeps();
            let base = if is_unset {
                Timing { time_zone: schedule::local().time_zone, ..old.timing }
            } else {
                old.timing
            };
            let change = ProcessScheduleChange {
                schedule: Some(routine::over(timing, base)),
                on: (on || off).then_some(on),
            };
            open.print(&client.patch(&format!("{}/schedules/{}", open.path, old.id), &change).await?).await?;
        }
        ProcessAction::Sweep { which } => {
            let found = open().await?.schedule(&which).await?;
            ensure!(matches!(found.target, Target::Sweep { .. }), "Only a cycle's placements sweep.");
            return schedule::run_now(client, &found, terminal).await;
        }
        ProcessAction::History { which } => {
            schedule::history(client, &open().await?.schedule(&which).await?, terminal).await?
        }
        ProcessAction::Decisions { decided } => {
            let path = format!("/projects/{}/decisions", open().await?.project);
            let page: Page<RaisedDecision> = client.list(&path, &format!("decided={decided}")).await?;
            terminal.result(&page, |page| match &page.items[..] {
                [] => "There are none.".into(),
                all => all.iter().map(decision).collect::<Vec<_>>().join("\n\n"),
            })?;
        }
        ProcessAction::Webhook { request, replace_secret, remove } => {
            open().await?.webhook(&HookChange { request, replace_secret }, remove).await?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The process of one project.
struct Open<'a> {
    client: &'a Client,
    terminal: Terminal,
    project: String,
    path: String,
}

impl<'a> Open<'a> {
    fn of(client: &'a Client, project: &Project, terminal: Terminal) -> Self {
        Self {
            client,
            terminal,
            project: project.id.to_string(),
            path: format!("/projects/{}/process", project.id),
        }
    }

    async fn schedules(&self) -> Result<Vec<Schedule>> {
        Ok(self.client.get::<Page<Schedule>>(&format!("/folders/{}/schedules", self.project)).await?.items)
    }

    async fn schedule(&self, typed: &str) -> Result<Schedule> {
        let (process, key): (ShownProcess, _) = (self.client.get(&self.path).await?, name::slug(typed));
        let starts = (1_usize..).zip(&process.starts).filter(|(number, _)| number.to_string() == key);
        let mut found: Vec<_> = starts.map(|(number, start)| (start.id, number.to_string())).collect();
        for step in &process.steps {
            for placement in step.placements.iter().filter(|it| it.schedule.is_some()) {
                let both = format!("{}/{}", step.name, placement.agent_name);
                if [&step.name, &placement.agent_name, &both].into_iter().any(|it| name::slug(it) == key) {
                    found.push((placement.id.0, format!("\"{both}\"")));
                }
            }
        }
        if found.len() > 1 {
            let names: Vec<_> = found.into_iter().map(|(_, name)| name).collect();
            bail!("That fits several. Name one of {}.", names.join(", "));
        }
        let schedule =
            self.schedules().await?.into_iter().find(|it| found.iter().any(|(id, _)| *id == it.id));
        schedule
            .with_context(|| format!("No schedule goes by \"{typed}\". `workstead process show` lists them."))
    }

    async fn print(&self, process: &ShownProcess) -> Result<()> {
        let schedules = self.schedules().await?;
        self.terminal.result(process, |process| outline(process, &schedules))
    }

    async fn import(&self, text: String, query: &str) -> Result<()> {
        let imported: Imported =
            self.client.put_bytes(&format!("{}/file{query}", self.path), text.into()).await?;
        let schedules = self.schedules().await?;
        self.terminal.result(&imported, |Imported { process, notes }| {
            format!("{}\n\n{}", outline(process, &schedules), notes.join("\n")).trim_end().into()
        })
    }

    async fn webhook(&self, change: &HookChange, remove: bool) -> Result<()> {
        let path = format!("{}/webhook", self.path);
        if remove {
            self.client.delete::<()>(&path).await?;
        }
        let changes = change.request.is_some() || change.replace_secret;
        let state =
            if changes { self.client.put(&path, change).await? } else { self.client.get(&path).await? };
        self.terminal.result(&state, |HookState { webhook }| {
            let Some(hook) = webhook else { return "It has no webhook. --request makes one.".into() };
            let secret = hook.secret.as_ref().map(|secret| format!("{secret}\nIt is shown only now."));
            fields(&[
                ("Address", &format!("{API}/hooks/{} on your server", hook.id)),
                ("Secret", &secret.unwrap_or_default()),
                ("Request", &hook.request),
                ("Problem", hook.problem.as_deref().unwrap_or_default()),
            ])
        })
    }
}

async fn templates(client: &Client) -> Result<Page<ProcessTemplate>> {
    client.get("/process-templates").await
}

async fn decide(
    client: &Client,
    id: DecisionId,
    verdict: SweepVerdict,
    comment: Option<String>,
    terminal: Terminal,
) -> Result<()> {
    let verdict = match verdict {
        SweepVerdict::Approve => Verdict::Approve,
        SweepVerdict::Reject => Verdict::Reject,
        SweepVerdict::Answer => Verdict::Answer,
    };
    let decided: RaisedDecision =
        client.post(&format!("/decisions/{id}"), &NewRuling { decision: verdict, comment }).await?;
    terminal.result(&decided, |it| format!("Decided. {} is told at its next sweep.", it.agent))
}

fn outline(process: &ShownProcess, schedules: &[Schedule]) -> String {
    if process.steps.is_empty() {
        return "This project has no process. `workstead process templates` lists some to start from.".into();
    }
    let timing = |id| {
        let found = schedules.iter().find(|schedule| schedule.id == id);
        found.map(|it| format!("{}, {}", it.words, schedule::state(it))).unwrap_or_default()
    };
    let mut rows = Vec::new();
    for step in &process.steps {
        let mut name = if step.parallel { format!("{} (parallel)", step.name) } else { step.name.clone() };
        rows.extend(
            step.review
                .iter()
                .map(|it| [name.clone(), format!("review by {}", it.reviewers.join(" or ")), String::new()]),
        );
        for placement in &step.placements {
            let remark = placement.problem.clone().unwrap_or_else(|| timing(placement.id.0));
            rows.push([std::mem::take(&mut name), placement.agent_name.clone(), remark]);
        }
    }
    let mut text = format!("A {}, version {}\n\n{}", word(process.kind), process.version, table(rows));
    if !process.starts.is_empty() {
        let row = |(number, start): (usize, &ShownStart)| {
            [format!("Start {number}"), notice::line(&start.request, REQUEST_CHARS), timing(start.id)]
        };
        let _ = write!(text, "\n\n{}", table((1..).zip(&process.starts).map(row)));
    }
    text
}

fn decision(raised: &RaisedDecision) -> String {
    let ruling = raised.ruling.as_ref().map(|it| format!("{} {}", word(it.decision), it.comment));
    fields(&[
        ("Id", &raised.id.to_string()),
        ("Question", &raised.question),
        ("From", &format!("{}, on {}", raised.agent, raised.step)),
        ("Details", &raised.details),
        ("Decision", ruling.unwrap_or_default().trim_end()),
    ])
}
