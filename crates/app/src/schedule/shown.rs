//! Looking at schedules: those that there are, their history, and one that is being typed.

use std::collections::{HashMap, hash_map::Entry};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    record::Caller,
    schedule::{Firing, KEPT_FIRINGS, ScheduleRecord, Target, Timing, TimingError},
};

use crate::{App, Error, Page, Result, now, sharing};

const USUAL_TIMES: usize = 3;
const MAX_TIMES: usize = 100;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Schedule {
    /// That of its routine, agent, placement or scheduled task.
    pub id: Uuid,
    /// The id of its project, or of the agent whose home it is in.
    pub folder: Uuid,
    pub target: Target,
    pub timing: Timing,
    /// Its timing in plain words.
    pub words: String,
    pub is_on: bool,
    /// Null if it is off or has no time left. In the past while it waits for its last firing to end.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub next_at: Option<Timestamp>,
    /// Why its firings are skipped as things stand.
    pub held: Option<String>,
    /// In a shared workspace, who saved it last. It fires with their rights.
    pub runs_as: Option<String>,
    pub last: Option<Firing>,
}

/// A timing, and which of its times are wanted.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TimesQuery {
    pub cron: Option<String>,
    pub at: Option<String>,
    pub every_minutes: Option<u32>,
    /// UTC unless given.
    pub time_zone: Option<String>,
    /// Now unless given.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub after: Option<Timestamp>,
    /// 3 unless given, and 100 at most.
    pub count: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Times {
    pub words: String,
    /// In RFC 3339, with the offset that the time zone has then.
    pub times: Vec<String>,
}

/// Whoever saved a schedule last, and what keeps it from firing as them.
#[derive(Clone)]
struct Saver {
    name: Option<String>,
    held: Option<&'static str>,
}

pub fn preview(query: TimesQuery) -> Result<Times> {
    let TimesQuery { cron, at, every_minutes, time_zone, after, count } = query;
    let usual = Timing::default();
    let timing = Timing { cron, at, every_minutes, time_zone: time_zone.unwrap_or(usual.time_zone), ..usual };
    let (calendar, after) = (timing.checked()?.calendar()?, after.unwrap_or_else(now));
    calendar.next(after).ok_or(TimingError::Past)?;
    let times = calendar.times(after).take(count.unwrap_or(USUAL_TIMES).min(MAX_TIMES));
    Ok(Times { words: calendar.words(), times: times.map(|time| calendar.local(time)).collect() })
}

impl App {
    /// Those of a project or a home, as they were made.
    pub async fn schedules(&self, caller: &Caller, folder: &str) -> Result<Page<Schedule>> {
        let owner = self.owner_of(caller, folder).await?;
        let (records, mut items) = (self.store.read().await?.schedules(owner).await?, Vec::new());
        let mut savers = HashMap::new();
        for record in records {
            let saver = match savers.entry(record.user) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.schedule_saver(caller, &record).await?),
            };
            items.push(self.schedule_with(record, saver.clone()).await?);
        }
        Ok(items.into_iter().collect())
    }

    /// The newest first.
    pub async fn firings(&self, caller: &Caller, folder: &str, id: Uuid) -> Result<Page<Firing>> {
        let schedule = self.schedule_record(caller, folder, id).await?;
        Ok(self.store.read().await?.firings(schedule.id, KEPT_FIRINGS).await?.into_iter().collect())
    }

    pub(super) async fn schedule_record(
        &self,
        caller: &Caller,
        folder: &str,
        id: Uuid,
    ) -> Result<ScheduleRecord> {
        let owner = self.owner_of(caller, folder).await?;
        self.store
            .read()
            .await?
            .schedule_of(owner, id)
            .await?
            .ok_or_else(|| Error::not_found("such schedule"))
    }

    pub(crate) async fn show_schedule(&self, caller: &Caller, record: ScheduleRecord) -> Result<Schedule> {
        let saver = self.schedule_saver(caller, &record).await?;
        self.schedule_with(record, saver).await
    }

    async fn schedule_saver(&self, caller: &Caller, record: &ScheduleRecord) -> Result<Saver> {
        let held = self.firer(record.org, record.user, record.owner).await?.err();
        let found = sharing::participant(&mut self.store.read().await?, caller, record.user).await;
        Ok(Saver { name: found.ok().filter(|_| caller.in_shared).map(|saver| saver.name), held })
    }

    async fn schedule_with(&self, record: ScheduleRecord, saver: Saver) -> Result<Schedule> {
        Ok(Schedule {
            id: record.target.id(),
            folder: record.owner.id(),
            words: record
                .timing
                .calendar()
                .map_or_else(|error| error.to_string(), |calendar| calendar.words()),
            last: self.store.read().await?.firings(record.id, 1).await?.pop(),
            runs_as: saver.name,
            target: record.target,
            timing: record.timing,
            is_on: record.is_on,
            next_at: record.due_at,
            held: saver.held.map(String::from),
        })
    }
}
