use std::{path::Path, process::ExitCode};

use anyhow::{Context, Result, bail};
use workstead_app::{
    Page,
    routine::{NewRoutine, RoutineChange},
    schedule::{Schedule, Times, TimesQuery},
};
use workstead_core::{
    id::RoutineId,
    name,
    routine::Routine,
    schedule::{Target, Timing},
    tools::Switches,
};

use super::{place::Place, schedule, trash};
use crate::{
    arguments::{RoutineAction, RoutineCommand, TimingFlags},
    client::Client,
    input,
    layout::{fields, listing},
    terminal::Terminal,
};

pub async fn run(client: &Client, command: RoutineCommand, terminal: Terminal) -> Result<ExitCode> {
    let named_place = command.place();
    let place = async || Place::choose(client, &named_place, terminal).await;
    let find = async |key: &str| {
        if key.parse::<RoutineId>().is_ok() {
            let found: Schedule = client.get(&format!("/routines/{key}")).await?;
            client.enter_holder(&found.folder.to_string()).await?;
            return Ok(found);
        }
        named(client, &place().await?, key).await
    };
    let change = async |old: &Schedule, change: RoutineChange| {
        terminal.result(&client.patch(&format!("/routines/{}", old.id), &change).await?, details)
    };
    let switched = |is_on| RoutineChange { is_on: Some(is_on), ..RoutineChange::default() };
    match command.action {
        RoutineAction::List => terminal.result(&all(client, &place().await?).await?, |page| {
            listing(&page.items, "No routines here. `workstead routine add` makes one.", |it| {
                let name = routine(it).map(|routine| routine.name.clone()).unwrap_or_default();
                [
                    name,
                    it.words.clone(),
                    schedule::state(it),
                    it.last.as_ref().map(schedule::brief).unwrap_or_default(),
                ]
            })
        })?,
        RoutineAction::Show { routine } => terminal.result(&find(&routine).await?, details)?,
        RoutineAction::Add { name, prompt, timing, tools, paused } => {
            let (prompt, tools) = (typed(prompt)?, Some(tools.over(Switches::default())));
            let new = NewRoutine {
                name,
                prompt,
                timing: over(timing, schedule::local()),
                tools,
                is_on: Some(!paused),
            };
            let path = format!("{}/routines", place().await?.folder_path());
            terminal.result(&client.post(&path, &new).await?, details)?;
        }
        RoutineAction::Edit { routine: key, name, prompt, timing, tools } => {
            let old = find(&key).await?;
            let (prompt, timing) = (prompt.map(typed).transpose()?, Some(over(timing, old.timing.clone())));
            let tools = routine(&old).map(|routine| tools.over(routine.tools.clone()));
            change(&old, RoutineChange { name, prompt, timing, tools, is_on: None }).await?;
        }
        RoutineAction::Pause { routine } => change(&find(&routine).await?, switched(false)).await?,
        RoutineAction::Resume { routine } => change(&find(&routine).await?, switched(true)).await?,
        RoutineAction::Run { routine } => {
            return schedule::run_now(client, &find(&routine).await?, terminal).await;
        }
        RoutineAction::History { routine } => {
            schedule::history(client, &find(&routine).await?, terminal).await?
        }
        RoutineAction::Delete { routine } => {
            let found = find(&routine).await?;
            client.delete::<()>(&format!("/routines/{}", found.id)).await?;
            terminal.result(&found, |found| match self::routine(found) {
                Some(Routine { name, proposed_in: None, .. }) => trash::receipt(name, found.id),
                _ => "Declined.".into(),
            })?;
        }
        RoutineAction::Preview { timing, count } => {
            let Timing { cron, at, every_minutes, time_zone, .. } = over(timing, schedule::local());
            let query = TimesQuery {
                cron,
                at,
                every_minutes,
                time_zone: Some(time_zone),
                after: None,
                count: Some(count),
            };
            terminal
                .result(&client.post("/schedules/preview", &query).await?, |Times { words, times }| {
                    format!("{words}\n{}", times.join("\n"))
                })?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn all(client: &Client, place: &Place) -> Result<Page<Schedule>> {
    client.get(&format!("{}/routines", place.folder_path())).await
}

async fn named(client: &Client, place: &Place, key: &str) -> Result<Schedule> {
    let mut found = all(client, place).await?.items;
    found.retain(|it| routine(it).is_some_and(|routine| name::slug(&routine.name) == name::slug(key)));
    if found.len() > 1 {
        let ids: Vec<_> = found.iter().map(|it| format!("{} ({})", it.id, it.words)).collect();
        bail!("Several routines are called \"{key}\". Give one of their ids: {}", ids.join(", "));
    }
    found.pop().with_context(|| format!("There is no routine \"{key}\" in {}.", place.name()))
}

fn routine(schedule: &Schedule) -> Option<&Routine> {
    if let Target::Routine(routine) = &schedule.target { Some(routine) } else { None }
}

fn typed(prompt: String) -> Result<String> {
    if prompt == input::STANDARD { input::text(Path::new(input::STANDARD)) } else { Ok(prompt) }
}

/// What the flags do not name stays as it was.
pub fn over(TimingFlags { cron, at, every, time_zone, missed }: TimingFlags, old: Timing) -> Timing {
    let (cron, at, every_minutes) = match (cron, at, every) {
        (None, None, None) => (old.cron, old.at, old.every_minutes),
        given => given,
    };
    let skip_missed = missed.map_or(old.skip_missed, |missed| missed == "skip");
    Timing { cron, at, every_minutes, time_zone: time_zone.unwrap_or(old.time_zone), skip_missed }
}

fn details(schedule: &Schedule) -> String {
    let Some(Routine { name, prompt, tools, .. }) = routine(schedule) else { return String::new() };
    let switched = workstead_core::audit::switches(&Switches::default(), tools).unwrap_or_default();
    fields(&[
        ("Name", name),
        ("Id", &schedule.id.to_string()),
        ("Schedule", &schedule.words),
        ("If missed", if schedule.timing.skip_missed { "skipped" } else { "runs late" }),
        ("State", &schedule::state(schedule)),
        ("Last", &schedule.last.as_ref().map(schedule::brief).unwrap_or_default()),
        ("Runs as", schedule.runs_as.as_deref().unwrap_or_default()),
        ("Tools", &switched),
        ("Prompt", prompt),
    ])
}
