//! Firing. One transaction moves a schedule on, enters the firing and stores the work that it starts, and it holds
//! only if the schedule is as it was read. So neither a crash nor a second server loses or doubles a firing.

use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;
use workstead_core::{
    errand::Errand,
    id::{OrgId, ScheduleId, UserId},
    member::Role,
    record::{Caller, Owner},
    schedule::{Firing, FiringStatus, KEPT_FIRINGS, Plan, ScheduleRecord, Situation, Target, Watch},
};
use workstead_store::Db;

use super::{trouble, work::Work};
use crate::{App, Error, ErrorKind, Result, feed::Change, now};

/// How many are being fired at a time.
const AT_ONCE: u32 = 32;
/// For one that waits for its last firing. The end of a run wakes it sooner.
const LOOK_AGAIN: SignedDuration = SignedDuration::from_secs(30);
/// How long a fault of the server's own leaves a firing due, so that it is tried again.
const RETRY_FOR: SignedDuration = SignedDuration::from_secs(30);

const FAULT: &str = "The server met a fault of its own. Its log has the cause.";
pub(super) const LEFT: &str = "Whoever saved it last can no longer work here. Save it again to take it over.";
const GONE: &str = "Its project or agent was deleted.";
const ARCHIVED: &str = "Its project is archived.";
const NO_PROJECTS: &str = "Projects are switched off.";

impl App {
    /// Gives each that is due an errand of its own, so that a slow or broken one holds up no other.
    pub(crate) async fn wake_schedules(&self) -> Result<Option<Timestamp>> {
        let soonest = self.store.read().await?.next_schedules(AT_ONCE).await?;
        for (id, wake_at) in soonest {
            if wake_at > now() {
                return Ok(Some(wake_at));
            }
            self.dispatch.send(self, Errand::Schedule(id));
        }
        Ok(None)
    }

    /// Does nothing unless it is due.
    pub(crate) async fn fire(&self, id: ScheduleId) -> Result<()> {
        self.watch_firing(id).await?;
        let (found, now) = (self.store.read().await?.schedule(id).await?, now());
        let Some(schedule) = found.filter(|it| it.wake_at.is_some_and(|wake_at| wake_at <= now)) else {
            return Ok(());
        };
        let situation = Situation {
            due_at: schedule.due_at.unwrap_or(now),
            now,
            // One worker's start says nothing of whether others were there.
            up_since: if self.is_scaled_out() { Timestamp::MIN } else { self.opened_at },
            is_busy: self.is_busy(&schedule).await?,
            has_waited: schedule.wake_at != schedule.due_at,
            skips_missed: schedule.timing.skip_missed,
        };
        let plan = match schedule.timing.calendar() {
            Ok(calendar) => situation.plan(&calendar),
            // Its time zone has gone from the system. Saving it again sets it going.
            Err(error) => {
                let firing = Firing::new(FiringStatus::Failed, schedule.due_at, now);
                Some(Plan {
                    skipped: None,
                    firing: Some(Firing { detail: error.to_string(), ..firing }),
                    next: None,
                })
            }
        };
        if let Some(Plan { skipped, firing, next }) = plan {
            let firer = self.firer(schedule.org, schedule.user, schedule.owner).await?;
            let may_retry = now < schedule.wake_at.unwrap_or(now).max(self.opened_at) + RETRY_FOR;
            let moved_on = ScheduleRecord { due_at: next, wake_at: next, ..schedule };
            self.carry_out(firer, &moved_on, skipped, firing, may_retry).await?;
        } else {
            let waiting = ScheduleRecord { wake_at: Some(now + LOOK_AGAIN), ..schedule };
            self.store.write().await?.move_schedule_on(&waiting).await?;
        }
        self.dispatch.send(self, Errand::Schedules);
        Ok(())
    }

    /// Fires it with the caller's rights, also if it is off. Its own times stay as they are.
    pub async fn run_now(&self, caller: &Caller, folder: &str, id: Uuid) -> Result<Firing> {
        loop {
            self.watch_firing(self.schedule_record(caller, folder, id).await?.id).await?;
            let schedule = self.schedule_record(caller, folder, id).await?;
            if matches!(&schedule.target, Target::Routine(routine) if routine.proposed_in.is_some()) {
                return Err(Error::conflict(
                    "not-accepted",
                    "This routine is only proposed. Accept it first.",
                ));
            }
            if self.is_busy(&schedule).await? {
                return Err(Error::conflict(
                    "busy",
                    "Its last firing is still going. Stop that, or wait for it.",
                ));
            }
            let firer = self.firer(caller.org, caller.user, schedule.owner).await?;
            firer.map_err(|reason| Error::conflict("held", reason))?;
            let firing = Firing::new(FiringStatus::Running, None, now());
            if let Some(firing) = self.carry_out(firer, &schedule, None, Some(firing), true).await? {
                return Ok(firing);
            }
        }
    }

    /// Who a firing would act as, or why there can be none.
    pub(crate) async fn firer(
        &self,
        org: OrgId,
        user: UserId,
        owner: Owner,
    ) -> Result<Result<Caller, &'static str>> {
        let mut db = self.store.read().await?;
        if db.member_record(org, user).await?.is_none_or(|member| member.role < Role::Member) {
            return Ok(Err(LEFT));
        }
        let caller = db.member(user, Some(owner.id())).await?;
        let is_archived = match owner {
            Owner::Project(_) if self.require_projects().is_err() => return Ok(Err(NO_PROJECTS)),
            Owner::Project(id) => db.project(&caller, &id.to_string()).await?.map(|project| project.archived),
            Owner::Agent(id) => db.agents(&caller).await?.iter().any(|agent| agent.id == id).then_some(false),
        };
        Ok(match is_archived {
            // As for any run: others can change what it does.
            Some(false) => Ok(Caller { owns_install: caller.owns_install && !caller.in_shared, ..caller }),
            Some(true) => Err(ARCHIVED),
            None if db.owner_exists(owner).await? => Err(LEFT),
            None => Err(GONE),
        })
    }

    async fn is_busy(&self, schedule: &ScheduleRecord) -> Result<bool> {
        let mut db = self.store.read().await?;
        if let Target::Task { .. } = schedule.target {
            let last =
                db.firings(schedule.id, KEPT_FIRINGS).await?.into_iter().find_map(|firing| firing.task_id);
            return Ok(if let Some(task) = last { db.is_task_open(task).await? } else { false });
        }
        Ok(db.open_firing(schedule.id).await?.is_some())
    }

    /// The firing as it was entered. `None` also if the schedule has changed meanwhile, and nothing was written.
    async fn carry_out(
        &self,
        firer: Result<Caller, &str>,
        schedule: &ScheduleRecord,
        skipped: Option<Firing>,
        firing: Option<Firing>,
        may_retry: bool,
    ) -> Result<Option<Firing>> {
        let firing = match (firing, firer) {
            (Some(firing), Ok(caller)) if firing.status == FiringStatus::Running => {
                match self.start_firing(&caller, schedule, skipped.clone(), firing.clone()).await {
                    Err(error) if error.kind != ErrorKind::Internal => {
                        Some(firing.ended(FiringStatus::Failed, error.detail))
                    }
                    // Its words may name the server's paths.
                    Err(error) if !may_retry => {
                        tracing::warn!(schedule = %schedule.id, %error, "a firing could not start");
                        Some(firing.ended(FiringStatus::Failed, FAULT))
                    }
                    started => return started,
                }
            }
            (Some(firing), Err(reason)) => {
                Some(Firing { late: None, ..firing.ended(FiringStatus::Skipped, reason) })
            }
            (firing, _) => firing,
        };
        let Some(mut db) = self.begin_firing(schedule, skipped).await? else { return Ok(None) };
        let firing = if let Some(firing) = firing {
            Some(enter(&mut db, schedule, firing, None).await?)
        } else {
            None
        };
        let reporter = match &firing {
            Some(firing) => trouble::report(&mut db, firer, schedule, firing).await?,
            None => None,
        };
        db.commit().await?;
        if let Some(caller) = reporter.or(firer.ok()) {
            self.live.announce(&caller, Change::Work { owner: schedule.owner });
        }
        if let Some(caller) = reporter {
            self.notify(&caller);
        }
        Ok(firing)
    }

    async fn start_firing(
        &self,
        caller: &Caller,
        schedule: &ScheduleRecord,
        skipped: Option<Firing>,
        firing: Firing,
    ) -> Result<Option<Firing>> {
        let work = self.prepare_work(caller, schedule).await?;
        let stored = async {
            let Some(mut db) = self.begin_firing(schedule, skipped).await? else { return Ok(None) };
            let firing = work.store(&mut db, caller, firing).await?;
            let watch = matches!(work, Work::Run(_)).then_some(Watch { seen_at: now(), worked: 0 });
            let firing = enter(&mut db, schedule, firing, watch.as_ref()).await?;
            db.commit().await?;
            Ok(Some(firing))
        };
        let stored: Result<_> = stored.await;
        if let Ok(Some(firing)) = &stored {
            self.set_work_off(caller, schedule, work, firing);
            self.live.announce(caller, Change::Work { owner: schedule.owner });
        } else {
            self.drop_work(caller, work).await?;
        }
        stored
    }

    async fn begin_firing(&self, schedule: &ScheduleRecord, skipped: Option<Firing>) -> Result<Option<Db>> {
        let mut db = self.store.begin().await?;
        if !db.move_schedule_on(schedule).await? {
            return Ok(None);
        }
        if let Some(skipped) = skipped {
            enter(&mut db, schedule, skipped, None).await?;
        }
        Ok(Some(db))
    }
}

/// Adds to the history of a schedule that is locked.
async fn enter(
    db: &mut Db,
    schedule: &ScheduleRecord,
    firing: Firing,
    watch: Option<&Watch>,
) -> Result<Firing> {
    let last = db.firings(schedule.id, 1).await?.pop();
    let joined = last.as_ref().and_then(|last| last.joined(&firing));
    let firing = joined.unwrap_or(Firing { number: last.map_or(1, |last| last.number + 1), ..firing });
    db.put_firing(schedule, &firing, watch).await?;
    Ok(firing)
}
