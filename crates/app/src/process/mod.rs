//! A project's process: reading and saving it, its file, and the ways in which its work starts.

mod file;
mod hook;
mod shown;
mod signature;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    id::{AgentId, ProjectId},
    member::{Member, Role},
    process::{Process, ProcessChange, ProcessError, Resolved, Scheduled, Surroundings},
    record::{Agent, Caller, Cursor, Owner, ProjectRecord},
    schedule::{ScheduleRecord, Target, Timing},
};
use workstead_store::Db;

pub use self::{
    file::{ImportQuery, Imported, ProcessTemplate, ProcessText, templates},
    hook::{Delivered, Hook, HookChange, HookState},
    shown::{ShownPlacement, ShownProcess, ShownReview, ShownStart, ShownStep},
    signature::Delivery,
};
use crate::{App, Error, Result, agent, audit, feed::Change, new_id, now, project::members_of, schedule};

/// What is left out stays as it is.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProcessScheduleChange {
    pub schedule: Option<Timing>,
    /// For a placement, its sweep switch.
    pub on: Option<bool>,
}

/// A project's process as it stands, with all that it refers to.
struct Standing {
    project: ProjectRecord,
    /// Zero before the first save.
    version: i64,
    process: Process,
    /// Its own, without the project's routines.
    schedules: Vec<ScheduleRecord>,
    agents: Vec<Agent>,
    people: Vec<Member>,
}

impl From<ProcessError> for Error {
    fn from(error: ProcessError) -> Self {
        Self::invalid("bad-process", error)
    }
}

impl App {
    pub async fn process(&self, caller: &Caller, key: &str) -> Result<ShownProcess> {
        let project = self.project_record(caller, key).await?;
        let mut db = self.store.read().await?;
        Standing::read(&mut db, caller, project).await?.show(&mut db, caller).await
    }

    /// Tasks under way keep the version that they started with. The schedules that it changes fire with the caller's rights.
    pub async fn save_process(
        &self,
        caller: &Caller,
        key: &str,
        change: &ProcessChange,
    ) -> Result<ShownProcess> {
        let (db, standing) = self.lock_process(caller, key, change.version).await?;
        let resolved = standing.resolve(change)?;
        self.commit_process(caller, db, &standing, resolved).await
    }

    /// That of a placement or a start. Unlike a save of the whole, it works while a placement has lost its agent.
    pub async fn change_process_schedule(
        &self,
        caller: &Caller,
        key: &str,
        id: Uuid,
        change: ProcessScheduleChange,
    ) -> Result<ShownProcess> {
        let (mut db, standing) = self.lock_process(caller, key, None).await?;
        let old = standing.schedule(id).ok_or_else(|| Error::not_found("such schedule in this process"))?;
        let (timing, is_on) =
            (change.schedule.as_ref().unwrap_or(&old.timing), change.on.unwrap_or(old.is_on));
        schedule::put(&mut db, caller, old.owner, old.target.clone(), timing, is_on).await?;
        // A new version, so that an editor which is open does not undo this unseen.
        self.commit_version(caller, db, &standing, &standing.process).await
    }

    /// The agent of a placement, or why it cannot work in the project.
    pub(crate) async fn placed_agent(
        &self,
        caller: &Caller,
        project: &ProjectRecord,
        id: AgentId,
    ) -> Result<Agent> {
        let mut db = self.store.read().await?;
        let agents = db.agents(caller).await?;
        able_agent(&mut db, caller, project, &agents, id).await.cloned()
    }

    async fn lock_process(&self, caller: &Caller, key: &str, opened: Option<i64>) -> Result<(Db, Standing)> {
        let (mut db, project) = self.lock_project(caller, key).await?;
        let standing = Standing::read(&mut db, caller, project).await?;
        if opened.is_some_and(|opened| opened != standing.version) {
            let detail = "The process has changed since it was opened. Load the new version, or save anyway.";
            return Err(Error::conflict("stale", detail));
        }
        Ok((db, standing))
    }

    async fn commit_process(
        &self,
        caller: &Caller,
        mut db: Db,
        old: &Standing,
        Resolved { process, schedules }: Resolved,
    ) -> Result<ShownProcess> {
        let owner = Owner::Project(old.project.id);
        for (_, placement) in process.placements() {
            able_agent(&mut db, caller, &old.project, &old.agents, placement.agent).await?;
        }
        for gone in old.schedules.iter().map(|schedule| schedule.target.id()) {
            if schedules.iter().all(|kept| kept.target.id() != gone) {
                schedule::remove(&mut db, owner, gone).await?;
            }
        }
        for Scheduled { target, timing, is_on, place } in schedules.into_iter().filter(|it| !old.has(it)) {
            let put = schedule::put(&mut db, caller, owner, target, &timing, is_on).await;
            put.map_err(|error| Error { detail: format!("{place}: {error}"), ..error })?;
        }
        if !process.takes_tasks() {
            hook::remove(&mut db, caller, old.project.id).await?;
        }
        let reviews =
            |process: &Process| process.reviews().map(|(_, review)| review.clone()).collect::<Vec<_>>();
        if reviews(&process) != reviews(&old.process) {
            let detail = "Changed the review steps of its process, or who decides on them";
            audit::record_in(&mut db, caller, owner, "process.reviews-changed", detail).await?;
        }
        self.commit_version(caller, db, old, &process).await
    }

    async fn commit_version(
        &self,
        caller: &Caller,
        mut db: Db,
        old: &Standing,
        new: &Process,
    ) -> Result<ShownProcess> {
        let id = old.project.id;
        db.insert_process(caller, id, old.version + 1, new, now()).await?;
        let shown = Standing::read(&mut db, caller, old.project.clone()).await?.show(&mut db, caller).await?;
        db.commit().await?;
        self.schedules_changed(caller, Owner::Project(id));
        // Each agent lists the projects where it is placed.
        self.live.announce(caller, Change::Project { id });
        Ok(shown)
    }
}

impl Standing {
    async fn read(db: &mut Db, caller: &Caller, project: ProjectRecord) -> Result<Self> {
        let (version, process) = db.process(project.id).await?.unwrap_or_default();
        let mut schedules = db.schedules(Owner::Project(project.id)).await?;
        schedules.retain(|it| matches!(it.target, Target::Sweep { .. } | Target::Task { .. }));
        let (agents, people) = (db.agents(caller).await?, members_of(db, caller, &project).await?);
        Ok(Self { project, version, process, schedules, agents, people })
    }

    fn resolve(&self, change: &ProcessChange) -> Result<Resolved> {
        let Self { process: old, schedules, people, agents, .. } = self;
        let agent = |key: &str| agent::find(agents, key).ok();
        Ok(change.resolve(&Surroundings { old, schedules, people, agent: &agent, new_id: &new_id })?)
    }

    /// Whether it is stored as it is, under someone who can still have it fire. Then a save does not take it over.
    fn has(&self, new: &Scheduled) -> bool {
        self.schedule(new.target.id()).is_some_and(|old| {
            (&old.target, &old.timing, old.is_on) == (&new.target, &new.timing, new.is_on)
                && self.people.iter().any(|person| person.id == old.user && person.role >= Role::Member)
        })
    }

    /// That of a placement or a start.
    fn schedule(&self, id: Uuid) -> Option<&ScheduleRecord> {
        self.schedules.iter().find(|it| it.target.id() == id)
    }
}

/// For a project that moves to a shared workspace. Its steps go along. Its webhook is a key, and its sweeps' questions
/// come from chats that stay behind.
pub(crate) async fn leave_behind(db: &mut Db, caller: &Caller, project: ProjectId) -> Result<()> {
    if !db.decisions(project, false, Cursor::START, 1).await?.is_empty() {
        return Err(Error::conflict("busy", "A sweep's question in this project waits. Decide it first."));
    }
    db.delete_decisions(project).await?;
    hook::remove(db, caller, project).await
}

/// `agents` are those of the workspace.
async fn able_agent<'a>(
    db: &mut Db,
    caller: &Caller,
    project: &ProjectRecord,
    agents: &'a [Agent],
    id: AgentId,
) -> Result<&'a Agent> {
    if let Some(agent) = agents.iter().find(|agent| agent.id == id) {
        agent::require_may_serve(db, caller, agent, project.is_restricted).await?;
        return Ok(agent);
    }
    let detail = match db.trashed(caller, id.0).await? {
        Some((item, _)) => format!("{} was deleted. Restore it from the trash, or place another agent.", item.name),
        None if caller.in_shared => {
            "The agent was deleted, or is a personal one that stayed behind when the project was shared. Place one \
             of this workspace."
                .into()
        }
        None => "The agent was deleted. Place another.".into(),
    };
    Err(Error::conflict("agent-gone", detail))
}
