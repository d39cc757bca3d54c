//! Routines: prompts on a schedule, in a project or a home.

mod tool;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    audit::switches,
    connector,
    id::{ChatId, RoutineId, ScheduleId},
    name::{self, MAX_BRIEF_CHARS, MAX_NAME_CHARS, NameError},
    notice::{Recipients, Subject},
    record::{Caller, Owner},
    routine::{MAX_PROPOSED, MAX_ROUTINES, Routine},
    schedule::{ScheduleRecord, Target, Timing, TimingError},
    tools::Switches,
    trash::Remains,
};
use workstead_store::Db;

pub(crate) use self::tool::ProposeRoutine;
use crate::{
    App, Error, Page, Result, audit, new_id,
    notice::{self, NewNotice},
    now,
    schedule::{self, Schedule},
};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewRoutine {
    pub name: String,
    pub prompt: String,
    pub timing: Timing,
    /// Its exceptions to the tools of its project or home.
    pub tools: Option<Switches>,
    /// True unless given.
    pub is_on: Option<bool>,
}

/// What is absent stays as it is. Whoever saves a routine takes it over: it then runs with their rights.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RoutineChange {
    pub name: Option<String>,
    pub prompt: Option<String>,
    pub timing: Option<Timing>,
    pub tools: Option<Switches>,
    /// Switching on a routine that an agent has proposed accepts it.
    pub is_on: Option<bool>,
}

impl App {
    pub async fn routines(&self, caller: &Caller, folder: &str) -> Result<Page<Schedule>> {
        let all = self.schedules(caller, folder).await?.items.into_iter();
        Ok(all.filter(|schedule| matches!(schedule.target, Target::Routine(_))).collect())
    }

    pub async fn routine(&self, caller: &Caller, id: RoutineId) -> Result<Schedule> {
        let (caller, record) = self.routine_record(caller, id).await?;
        self.show_schedule(&caller, record).await
    }

    pub async fn create_routine(&self, caller: &Caller, folder: &str, new: NewRoutine) -> Result<Schedule> {
        let record = self.add_routine(caller, self.owner_of(caller, folder).await?, new, None).await?;
        self.show_schedule(caller, record).await
    }

    pub async fn change_routine(
        &self,
        caller: &Caller,
        id: RoutineId,
        change: RoutineChange,
    ) -> Result<Schedule> {
        let (caller, ScheduleRecord { owner, .. }) = self.routine_record(caller, id).await?;
        let mut db = self.store.begin().await?;
        let (ScheduleRecord { timing, is_on, .. }, old) = lock(&mut db, owner, id).await?;
        let is_on = change.is_on.unwrap_or(is_on);
        let routine = checked(Routine {
            id,
            name: change.name.unwrap_or(old.name),
            prompt: change.prompt.unwrap_or(old.prompt),
            tools: change.tools.unwrap_or(old.tools.clone()),
            proposed_in: old.proposed_in.filter(|_| !is_on),
        })?;
        let is_accepted = old.proposed_in.is_some() && is_on;
        if is_accepted {
            notice::settle(&mut db, Subject::ProposedRoutine { routine: id }).await?;
        }
        let deed =
            if is_accepted { ("routine.accepted", "Accepted") } else { ("routine.changed", "Changed") };
        record(&mut db, &caller, owner, deed, &routine, &old.tools).await?;
        let timing = change.timing.unwrap_or(timing);
        let saved = schedule::put(&mut db, &caller, owner, Target::Routine(routine), &timing, is_on).await?;
        db.commit().await?;
        self.schedules_changed(&caller, owner);
        if is_accepted {
            self.notify(&caller);
        }
        self.show_schedule(&caller, saved).await
    }

    /// Stops its run and moves it to the trash, without its history. One that was only proposed is declined for good.
    pub async fn delete_routine(&self, caller: &Caller, id: RoutineId) -> Result<()> {
        let (caller, ScheduleRecord { id: schedule, owner, .. }) = self.routine_record(caller, id).await?;
        let going = schedule::going(&mut self.store.read().await?, schedule).await?;
        if let Some(run) = going {
            self.stop_run(&caller, run).await?;
        }
        let mut db = self.store.begin().await?;
        let (ScheduleRecord { timing, .. }, routine) = lock(&mut db, owner, id).await?;
        schedule::remove(&mut db, owner, id.0).await?;
        if routine.proposed_in.is_some() {
            notice::settle(&mut db, Subject::ProposedRoutine { routine: id }).await?;
        } else {
            record(&mut db, &caller, owner, ("routine.deleted", "Deleted"), &routine, &routine.tools).await?;
            let name = routine.name.clone();
            db.put_in_trash(
                &caller,
                id.0,
                &name,
                &Remains::Routine { folder: owner.id(), routine, timing },
                now(),
            )
            .await?;
        }
        db.commit().await?;
        self.schedules_changed(&caller, owner);
        self.notify(&caller);
        Ok(())
    }

    /// It comes back paused.
    pub(crate) async fn restore_routine(
        &self,
        caller: &Caller,
        mut db: Db,
        folder: Uuid,
        routine: Routine,
        timing: &Timing,
    ) -> Result<()> {
        let project =
            db.project(caller, &folder.to_string()).await?.map(|project| Owner::Project(project.id));
        let homes = db.agents(caller).await?.into_iter().map(|agent| Owner::Agent(agent.id));
        let owner = homes.chain(project).find(|owner| owner.id() == folder).ok_or_else(|| {
            Error::conflict("deleted", "Its project or agent is no longer here. Restore that first.")
        })?;
        refuse_too_many(&db.schedules(owner).await?, false)?;
        schedule::put(&mut db, caller, owner, Target::Routine(routine), timing, false).await?;
        db.commit().await?;
        self.schedules_changed(caller, owner);
        Ok(())
    }

    async fn add_routine(
        &self,
        caller: &Caller,
        owner: Owner,
        new: NewRoutine,
        proposed_in: Option<ChatId>,
    ) -> Result<ScheduleRecord> {
        let NewRoutine { name, prompt, timing, tools, is_on } = new;
        let routine =
            checked(Routine { id: new_id(), name, prompt, tools: tools.unwrap_or_default(), proposed_in })?;
        let calendar = timing.checked()?.calendar()?;
        calendar.next(now()).ok_or(TimingError::Past)?;

        let mut db = self.store.begin_in(caller).await?;
        refuse_too_many(&db.schedules(owner).await?, proposed_in.is_some())?;
        if proposed_in.is_some() {
            let notice = NewNotice {
                subject: Subject::ProposedRoutine { routine: routine.id },
                owner: Some(owner),
                to: Recipients::person(caller.user),
                title: format!("Proposed routine: {}", routine.name),
                text: calendar.words(),
            };
            notice::raise(&mut db, caller, notice).await?;
        } else {
            record(&mut db, caller, owner, ("routine.created", "Made"), &routine, &Switches::default())
                .await?;
        }
        let is_on = proposed_in.is_none() && is_on.unwrap_or(true);
        let saved = schedule::put(&mut db, caller, owner, Target::Routine(routine), &timing, is_on).await?;
        db.commit().await?;
        self.schedules_changed(caller, owner);
        if proposed_in.is_some() {
            self.notify(caller);
        }
        Ok(saved)
    }

    /// With the caller in its workspace, since the Inbox spans them.
    async fn routine_record(&self, caller: &Caller, id: RoutineId) -> Result<(Caller, ScheduleRecord)> {
        let found = self.store.read().await?.schedule(ScheduleId(id.0)).await?;
        let record =
            found.filter(|it| it.org == caller.org && it.target.id() == id.0).ok_or_else(no_such_routine)?;
        let inside = self.enter_holder(caller, record.owner.id()).await?;
        match self.owner_of(&inside, &record.owner.id().to_string()).await {
            Ok(owner) if owner == record.owner => Ok((inside, record)),
            Err(error) if error.kind == crate::ErrorKind::Internal => Err(error),
            _ => Err(no_such_routine()),
        }
    }
}

/// For a project that moves to a shared workspace. A connector of the same name would be another one there, and the
/// history quotes chats that stay behind.
pub(crate) async fn leave_behind(db: &mut Db, owner: Owner) -> Result<()> {
    for schedule in db.schedules(owner).await? {
        let Some(mut schedule) = db.lock_schedule(owner, schedule.target.id()).await? else { continue };
        db.delete_firings(schedule.id).await?;
        if let Target::Routine(routine) = &mut schedule.target {
            routine.tools.on.retain(|name| !connector::is_switch(name));
            db.put_schedule(&schedule).await?;
        }
    }
    Ok(())
}

async fn lock(db: &mut Db, owner: Owner, id: RoutineId) -> Result<(ScheduleRecord, Routine)> {
    let schedule = db.lock_schedule(owner, id.0).await?.ok_or_else(no_such_routine)?;
    let Target::Routine(routine) = schedule.target.clone() else { return Err(no_such_routine()) };
    Ok((schedule, routine))
}

pub(crate) fn checked(routine: Routine) -> Result<Routine> {
    let name = name::line("name", &routine.name, MAX_NAME_CHARS)?.into();
    let prompt = name::prose("prompt", &routine.prompt, MAX_BRIEF_CHARS)?;
    if prompt.is_empty() {
        return Err(NameError::Empty("prompt").into());
    }
    Ok(Routine { name, prompt, tools: routine.tools.checked()?, ..routine })
}

fn refuse_too_many(others: &[ScheduleRecord], is_proposed: bool) -> Result<()> {
    let routines = others
        .iter()
        .filter_map(|it| if let Target::Routine(routine) = &it.target { Some(routine) } else { None });
    let detail = if routines.clone().count() >= MAX_ROUTINES {
        format!("There are {MAX_ROUTINES} routines here, which is the most. Delete one first.")
    } else if is_proposed && routines.filter(|routine| routine.proposed_in.is_some()).count() >= MAX_PROPOSED
    {
        format!("{MAX_PROPOSED} proposed routines wait for a person here, which is the most.")
    } else {
        return Ok(());
    };
    Err(Error::conflict("too-many", detail))
}

async fn record(
    db: &mut Db,
    caller: &Caller,
    owner: Owner,
    (action, deed): (&str, &str),
    routine: &Routine,
    old_tools: &Switches,
) -> Result<()> {
    let tools =
        switches(old_tools, &routine.tools).map(|it| format!(", with tools {it}")).unwrap_or_default();
    audit::record_in(db, caller, owner, action, &format!("{deed} the routine \"{}\"{tools}", routine.name))
        .await
}

fn no_such_routine() -> Error {
    Error::not_found("such routine")
}
