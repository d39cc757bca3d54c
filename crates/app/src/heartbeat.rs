//! An agent's heartbeat.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    heartbeat::{self, FILE, MAX_FILE_BYTES, USUAL_MINUTES},
    id::AgentId,
    record::{Caller, HomeKind, Owner, Tree},
    schedule::{Target, Timing},
};

use crate::{
    App, Error, Result,
    agent::no_home,
    audit,
    schedule::{self, Schedule},
};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Heartbeat {
    pub is_on: bool,
    pub every_minutes: u32,
    /// Why it would call no model as things stand: its `WATCH.md` lists nothing, or cannot be read.
    pub idle: Option<String>,
    /// Null until it is first saved.
    pub schedule: Option<Schedule>,
}

/// What is absent stays as it is.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct HeartbeatChange {
    pub is_on: Option<bool>,
    pub every_minutes: Option<u32>,
    /// The one in which the agent is told the time.
    pub time_zone: Option<String>,
}

pub(crate) fn nothing_to_watch() -> String {
    format!("{FILE} lists nothing to watch, so no model is called.")
}

impl App {
    pub async fn heartbeat(&self, caller: &Caller, key: &str) -> Result<Heartbeat> {
        let id = self.agent(caller, key).await?.id;
        let record = self.store.read().await?.schedule_of(Owner::Agent(id), id.0).await?;
        let schedule =
            if let Some(record) = record { Some(self.show_schedule(caller, record).await?) } else { None };
        Ok(Heartbeat {
            is_on: schedule.as_ref().is_some_and(|it| it.is_on),
            every_minutes: schedule.as_ref().and_then(|it| it.timing.every_minutes).unwrap_or(USUAL_MINUTES),
            idle: match self.watched(caller, id).await {
                Ok(file) => file.is_none().then(nothing_to_watch),
                Err(error) => Some(error.detail),
            },
            schedule,
        })
    }

    pub async fn change_heartbeat(
        &self,
        caller: &Caller,
        key: &str,
        change: HeartbeatChange,
    ) -> Result<Heartbeat> {
        let agent = self.agent(caller, key).await?;
        if change.is_on == Some(true) && agent.home == HomeKind::None {
            return Err(no_home(&agent));
        }
        let (owner, mut db) = (Owner::Agent(agent.id), self.store.begin_in(caller).await?);
        let (was_on, old) =
            db.schedule_of(owner, agent.id.0).await?.map(|it| (it.is_on, it.timing)).unwrap_or_default();
        let timing = Timing {
            every_minutes: change.every_minutes.or(old.every_minutes).or(Some(USUAL_MINUTES)),
            time_zone: change.time_zone.unwrap_or(old.time_zone),
            ..Timing::default()
        };
        let is_on = change.is_on.unwrap_or(was_on);
        schedule::put(&mut db, caller, owner, Target::Heartbeat { agent: agent.id }, &timing, is_on).await?;
        if is_on != was_on {
            let detail = format!("Switched the heartbeat {}", if is_on { "on" } else { "off" });
            audit::record_in(&mut db, caller, owner, "heartbeat.changed", &detail).await?;
        }
        db.commit().await?;
        self.schedules_changed(caller, owner);
        self.heartbeat(caller, key).await
    }

    /// The text of its `WATCH.md`, if that lists anything.
    pub(crate) async fn watched(&self, caller: &Caller, agent: AgentId) -> Result<Option<String>> {
        if self.agent(caller, &agent.to_string()).await?.home == HomeKind::None {
            return Ok(None);
        }
        let spot = self.spot(caller, &Tree::Home(agent.to_string()), FILE).await?;
        match spot.work(|files, path| files.read_text(path.as_str(), MAX_FILE_BYTES)).await? {
            Some(file) if file.truncated => {
                let detail = format!("{FILE} is over {} KB. Make it shorter.", MAX_FILE_BYTES >> 10);
                Err(Error::invalid("bad-file", detail))
            }
            file => Ok(file.map(|file| file.text).filter(|text| heartbeat::lists_something(text))),
        }
    }
}
