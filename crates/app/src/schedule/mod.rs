//! The schedules that routines, heartbeats, sweeps and scheduled tasks share.

mod fire;
mod shown;
mod trouble;
mod watch;
mod work;

use uuid::Uuid;
use workstead_core::{
    errand::Errand,
    id::{RunId, ScheduleId},
    record::{Caller, Owner},
    schedule::{ScheduleRecord, Target, Timing, TimingError},
};
use workstead_store::Db;

pub use self::shown::{Schedule, Times, TimesQuery, preview};
pub(crate) use self::watch::leaves_no_memory;
use crate::{App, Error, Result, feed::Change, new_id, now};

impl From<TimingError> for Error {
    fn from(error: TimingError) -> Self {
        Self::invalid("bad-schedule", error)
    }
}

/// From now on it fires with the caller's rights. A time that is due stays so, unless the timing or the switch changes.
///
/// Call [`App::schedules_changed`] after the commit.
pub(crate) async fn put(
    db: &mut Db,
    caller: &Caller,
    owner: Owner,
    target: Target,
    timing: &Timing,
    is_on: bool,
) -> Result<ScheduleRecord> {
    let (timing, old) = (timing.checked()?, db.lock_schedule(owner, target.id()).await?);
    let (due_at, wake_at) = match &old {
        Some(old)
            if old.timing == timing
                && old.is_on == is_on
                && (old.due_at.is_some() || timing.at.is_some()) =>
        {
            (old.due_at, old.wake_at)
        }
        _ if is_on => {
            let next = timing.calendar()?.next(now()).ok_or(TimingError::Past)?;
            (Some(next), Some(next))
        }
        _ => (None, None),
    };
    // So a routine is found by its id alone. The ids of other targets need be unique only in their project.
    let own_id = || if let Target::Routine(routine) = &target { routine.id.0.into() } else { new_id() };
    let (id, revision) = old.map_or_else(|| (own_id(), 0), |old| (old.id, old.revision + 1));
    let (org, user) = (caller.org, caller.user);
    let schedule = ScheduleRecord { id, org, owner, user, target, timing, is_on, due_at, wake_at, revision };
    db.put_schedule(&schedule).await?;
    Ok(schedule)
}

/// With its history. It is refused while a run of it is going, whose time nothing would keep any more.
pub(crate) async fn remove(db: &mut Db, owner: Owner, target: Uuid) -> Result<()> {
    let Some(schedule) = db.lock_schedule(owner, target).await? else { return Ok(()) };
    if going(db, schedule.id).await?.is_some() {
        let detail =
            "A run of something that this removes is still going. Stop it in its chat, or wait for it.";
        return Err(Error::conflict("busy", detail));
    }
    Ok(db.delete_schedule(schedule.id).await?)
}

/// Its run that has not ended.
pub(crate) async fn going(db: &mut Db, schedule: ScheduleId) -> Result<Option<RunId>> {
    let Some(run) = db.open_firing(schedule).await?.and_then(|(firing, _)| firing.run_id) else {
        return Ok(None);
    };
    Ok(db.run_of_anyone(run).await?.filter(|run| run.outcome.is_none()).map(|run| run.id))
}

impl App {
    /// The project or home that `/folders` means by a key, whether or not its folder is there.
    pub(crate) async fn owner_of(&self, caller: &Caller, key: &str) -> Result<Owner> {
        match self.agents(caller).await?.items.iter().find(|agent| agent.id.to_string() == key) {
            Some(agent) => Ok(Owner::Agent(agent.id)),
            None => Ok(Owner::Project(self.project_record(caller, key).await?.id)),
        }
    }

    pub(crate) fn schedules_changed(&self, caller: &Caller, owner: Owner) {
        self.live.announce(caller, Change::Work { owner });
        self.dispatch.send(self, Errand::Schedules);
    }
}
