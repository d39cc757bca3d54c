//! What the commands of all that has a schedule share, and an agent's heartbeat.

use std::{process::ExitCode, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use jiff::{Timestamp, tz::TimeZone};
use workstead_app::{
    Page,
    heartbeat::{Heartbeat, HeartbeatChange},
    run::Run,
    schedule::Schedule,
};
use workstead_core::{
    notice,
    run::RunStatus,
    schedule::{Firing, FiringStatus, Target, Timing},
};

use super::run;
use crate::{
    arguments::HeartbeatFlags,
    client::Client,
    layout::{fields, listing, word},
    terminal::Terminal,
};

const DETAIL_CHARS: usize = 100;

/// In this machine's time zone.
pub fn local() -> Timing {
    Timing::in_zone(&TimeZone::system())
}

/// `agent` is its path in the API.
pub async fn heartbeat(
    client: &Client,
    agent: &str,
    flags: HeartbeatFlags,
    terminal: Terminal,
) -> Result<()> {
    let HeartbeatFlags { on, off, every, now, history: wants_history } = flags;
    let path = format!("{agent}/heartbeat");
    let mut heartbeat: Heartbeat = client.get(&path).await?;
    if on || off || every.is_some() || (heartbeat.schedule.is_none() && (now || wants_history)) {
        let time_zone = heartbeat.schedule.is_none().then(|| local().time_zone);
        let change = HeartbeatChange { is_on: (on || off).then_some(on), every_minutes: every, time_zone };
        heartbeat = client.patch(&path, &change).await?;
    }
    match &heartbeat.schedule {
        Some(schedule) if now => {
            ensure!(
                run_now(client, schedule, terminal).await? == ExitCode::SUCCESS,
                "The look did not finish."
            );
        }
        Some(schedule) if wants_history => history(client, schedule, terminal).await?,
        schedule => terminal.result(&heartbeat, |heartbeat| {
            fields(&[
                ("Heartbeat", &schedule.as_ref().map_or_else(|| "off".into(), state)),
                ("Interval", &format!("{} minutes", heartbeat.every_minutes)),
                ("Last", &schedule.as_ref().and_then(|it| it.last.as_ref()).map(brief).unwrap_or_default()),
                ("Idle", heartbeat.idle.as_deref().unwrap_or_default()),
            ])
        })?,
    }
    Ok(())
}

fn firings_path(schedule: &Schedule) -> String {
    format!("/folders/{}/schedules/{}/firings", schedule.folder, schedule.id)
}

/// Follows the run that it starts, if it starts one.
pub async fn run_now(client: &Client, schedule: &Schedule, terminal: Terminal) -> Result<ExitCode> {
    let path = firings_path(schedule);
    let firing: Firing = client.post(&path, &()).await?;
    let run = match firing.run_id {
        Some(run) => format!("/runs/{run}"),
        None if firing.status == FiringStatus::Failed => bail!(firing.detail),
        None => return terminal.result(&firing, |it| row(it)[1..].join(" ")).map(|()| ExitCode::SUCCESS),
    };
    let code = run::see_through(client, client.get(&run), terminal).await?;
    if client.get::<Run>(&run).await?.outcome.status == RunStatus::Waiting {
        return Ok(code);
    }
    // With no server, it is this process that enters the end in the history.
    loop {
        let history: Page<Firing> = client.get(&path).await?;
        let entered =
            history.items.iter().find(|it| it.number == firing.number).context("Its history is gone.")?;
        if !matches!(entered.status, FiringStatus::Running | FiringStatus::Waiting) {
            return Ok(code);
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

pub async fn history(client: &Client, schedule: &Schedule, terminal: Terminal) -> Result<()> {
    let history: Page<Firing> = client.get(&firings_path(schedule)).await?;
    terminal.result(&history, |page| listing(&page.items, "It has not fired yet.", row))
}

pub fn state(schedule: &Schedule) -> String {
    match (&schedule.target, &schedule.held, schedule.next_at) {
        (Target::Routine(routine), ..) if routine.proposed_in.is_some() => "proposed".into(),
        (Target::Routine(_), ..) if !schedule.is_on => "paused".into(),
        _ if !schedule.is_on => "off".into(),
        (_, _, None) => "over".into(),
        (_, Some(reason), _) => format!("held: {reason}"),
        (_, None, Some(next)) => format!("next {}", time(next)),
    }
}

pub fn brief(firing: &Firing) -> String {
    let [when, status, ..] = row(firing);
    format!("{status} {when}")
}

fn row(firing: &Firing) -> [String; 4] {
    let times = if firing.times > 1 { format!(" {} times", firing.times) } else { String::new() };
    let remark = match (&firing.late, firing.due_at) {
        (Some(reason), _) => format!("late, at {}: {reason}", time(firing.at)),
        (None, None) => "by hand".into(),
        (None, Some(_)) => String::new(),
    };
    let status = word(firing.status) + &times;
    [time(firing.due_at.unwrap_or(firing.at)), status, remark, notice::line(&firing.detail, DETAIL_CHARS)]
}

fn time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%a %F %H:%M").to_string()
}
