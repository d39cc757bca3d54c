//! What a firing starts, for each kind of target.

use workstead_core::{
    errand::Errand,
    heartbeat,
    id::CopyId,
    notice,
    origin::Origin,
    record::{Caller, Owner, ProjectRecord},
    schedule::{Firing, FiringStatus, KEPT_FIRINGS, ScheduleRecord, Target},
    task::{Request, Source},
    tools::Switches,
};
use workstead_store::{ChatChange, Db};

use crate::{
    App, Result, now,
    sweep::Sweep,
    task::{self, Start},
    unattended::{Assignment, Unattended},
};

/// Of a scheduled task's request, where that stands for its name.
const NAME_CHARS: usize = 60;

/// Prepared, and not yet stored.
pub(super) enum Work {
    Run(Box<Unattended>),
    /// With its request.
    Task(Box<ProjectRecord>, String),
    /// With the reason.
    Nothing(String),
}

pub(super) fn name(target: &Target) -> String {
    match target {
        Target::Routine(routine) => routine.name.clone(),
        Target::Heartbeat { .. } => "Heartbeat".into(),
        Target::Sweep { .. } => "Sweep".into(),
        Target::Task { text, .. } => notice::line(text, NAME_CHARS),
    }
}

impl Work {
    /// Returns the firing, with what it has started.
    pub async fn store(&self, db: &mut Db, caller: &Caller, firing: Firing) -> Result<Firing> {
        match self {
            Self::Run(work) => {
                work.store(db, caller).await?;
                if matches!(work.chat.origin, Some(Origin::Heartbeat | Origin::Sweep { .. })) {
                    // It comes out once it has something to say.
                    let hidden = ChatChange { archived: Some(true), ..ChatChange::default() };
                    db.update_chat(caller, work.chat.id, hidden).await?;
                }
                Ok(Firing { chat_id: Some(work.chat.id), run_id: Some(work.run.id), ..firing })
            }
            Self::Task(project, text) => {
                let request = Request { text: text.clone(), outside: None };
                let task = task::start(
                    db,
                    caller,
                    project,
                    Start { title: None, request, source: Source::Schedule },
                )
                .await?;
                Ok(Firing { status: FiringStatus::Started, task_id: Some(task), ..firing })
            }
            Self::Nothing(reason) => Ok(Firing { late: None, ..firing.ended(FiringStatus::Skipped, reason) }),
        }
    }
}

impl App {
    pub(super) async fn prepare_work(&self, caller: &Caller, schedule: &ScheduleRecord) -> Result<Work> {
        let ScheduleRecord { id, owner, ref target, ref timing, .. } = *schedule;
        let clock = timing.calendar()?.clock(now());
        let (origin, title, text, tools) = match target {
            Target::Task { text, .. } => {
                let project = self.project_record(caller, &owner.id().to_string()).await?;
                return Ok(Work::Task(project.into(), text.clone()));
            }
            Target::Routine(routine) => (
                Origin::Routine { routine: routine.id },
                name(target),
                routine.message(&clock),
                routine.tools.clone(),
            ),
            Target::Heartbeat { agent } => {
                let Some(file) = self.watched(caller, *agent).await? else {
                    return Ok(Work::Nothing(crate::heartbeat::nothing_to_watch()));
                };
                let history = self.store.read().await?.firings(id, KEPT_FIRINGS).await?;
                (
                    Origin::Heartbeat,
                    name(target),
                    heartbeat::message(&file, &history, &clock),
                    heartbeat::tools(),
                )
            }
            &Target::Sweep { placement } => {
                let Sweep { agent, title, text } = self.sweep_of(caller, owner, placement, &clock).await?;
                (Origin::Sweep { placement, agent }, title, text, Switches::default())
            }
        };
        let copy = self.copy_for_firing(caller, owner).await?;
        let assignment = Assignment { owner, origin, title, text, tools, copy, errand: Errand::Firing(id) };
        match self.unattended(caller, assignment).await {
            Ok(work) => Ok(Work::Run(work.into())),
            Err(error) => self.drop_copy(caller, copy).await.and(Err(error)),
        }
    }

    pub(super) fn set_work_off(
        &self,
        caller: &Caller,
        schedule: &ScheduleRecord,
        work: Work,
        firing: &Firing,
    ) {
        match work {
            Work::Run(work) => {
                self.set_off(caller, *work);
                self.dispatch.send(self, Errand::Firing(schedule.id));
            }
            Work::Task(project, _) => {
                if let Some(task) = firing.task_id {
                    self.task_started(caller, project.id, task);
                }
            }
            Work::Nothing(_) => {}
        }
    }

    /// For work that was not stored after all.
    pub(super) async fn drop_work(&self, caller: &Caller, work: Work) -> Result<()> {
        if let Work::Run(work) = work { self.drop_copy(caller, work.chat.copy_id).await } else { Ok(()) }
    }

    async fn copy_for_firing(&self, caller: &Caller, owner: Owner) -> Result<Option<CopyId>> {
        let Some(project) = owner.project() else { return Ok(None) };
        self.copy_for_unattended(caller, &self.project_record(caller, &project.to_string()).await?).await
    }

    async fn drop_copy(&self, caller: &Caller, copy: Option<CopyId>) -> Result<()> {
        let Some(copy) = copy else { return Ok(()) };
        self.discard_copy(caller, copy).await
    }
}
