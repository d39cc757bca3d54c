//! The tools with which an agent adds to memory and searches it.

use schemars::JsonSchema;
use serde::Deserialize;
use workstead_agent::tools::{Effect, Output, Progress, Tool, ToolError, Toolbox};
use workstead_core::{
    approval::Request,
    event::{Body, Event},
    id::{EntryId, ProjectId},
    memory::{EntryAuthor, EntryRecord, RunLink, Scope, note},
    origin::Origin,
    record::{Agent, Caller, Owner},
    run::RunRecord,
    tools::{CODEMODE, RECALL, REMEMBER, SUB_AGENTS},
};
use workstead_sandbox::Grants;
use workstead_store::Db;

use super::blank;
use crate::{App, Error, Result, setup::Setup};

const MAX_REMEMBERED_PER_RUN: usize = 50;

/// The memory that a chat's agent works with, and in whose name it writes there.
#[derive(Clone)]
pub(crate) struct Desk {
    pub(super) scope: Scope,
    pub(super) owner: Owner,
    agent: String,
    /// With none, the chat is only looked at.
    pub(super) run: Option<RunLink>,
    origin: Option<Origin>,
}

impl Desk {
    /// `None` where a chat has no memory.
    pub fn of(caller: &Caller, setup: &Setup, run: Option<&RunRecord>) -> Option<Self> {
        Some(Self {
            origin: setup.chat.origin,
            ..Self::at(caller, setup.chat.owner()?, setup.agent.as_ref(), run)?
        })
    }

    /// For another program's agent.
    pub fn for_guest(project: ProjectId, run: Option<&RunRecord>) -> Self {
        let (scope, owner) = (Scope::Project(project), Owner::Project(project));
        Self { scope, owner, agent: "A guest".into(), run: run.map(RunLink::from), origin: None }
    }

    pub(super) fn at(
        caller: &Caller,
        owner: Owner,
        agent: Option<&Agent>,
        run: Option<&RunRecord>,
    ) -> Option<Self> {
        Some(Self {
            scope: Scope::of(caller, owner, agent)?,
            owner,
            agent: agent.map(|agent| agent.name.clone()).unwrap_or_default(),
            run: run.map(RunLink::from),
            origin: None,
        })
    }

    pub(super) fn entry(&self, caller: &Caller, text: String, cues: String) -> EntryRecord {
        let (author, agent) = (EntryAuthor::Agent, self.agent.clone());
        EntryRecord { text, cues, author, agent, run: self.run, ..blank(caller, self.scope) }
    }

    /// Leaves out the entries of the other placements on its step, which may give their answers away.
    pub(super) async fn screen(&self, app: &App, mut found: Vec<EntryRecord>) -> Result<Vec<EntryRecord>> {
        if let Some(Origin::Step { task, placement, .. }) = self.origin
            && found.iter().any(|entry| entry.run.is_some())
            && let Some(task) = app.store.read().await?.task_record(task).await?
        {
            found.retain(|entry| entry.run.is_none_or(|run| !task.flow.is_beside(placement, run.chat_id)));
        }
        Ok(found)
    }

    pub fn add_tools(&self, app: &App, caller: &Caller, grants: &Grants, tools: &mut Toolbox) {
        tools.add(Remember {
            app: app.clone(),
            caller: *caller,
            desk: self.clone(),
            first_grants: grants.clone(),
        });
        tools.add(Recall { app: app.clone(), caller: *caller, desk: self.clone() });
    }
}

/// Whether a run that is ending has added entries. Only one with a call that can have done so costs a query.
pub(crate) async fn has_remembered(db: &mut Db, run: &RunRecord, events: &[Event]) -> Result<bool> {
    let may_have = |event: &Event| match &event.body {
        Body::Reply(reply) => {
            reply.calls().any(|call| [REMEMBER, CODEMODE, SUB_AGENTS].contains(&&*call.name))
        }
        _ => false,
    };
    Ok(events.iter().any(may_have) && !db.entries_of_run(run.id).await?.is_empty())
}

struct Remember {
    app: App,
    caller: Caller,
    desk: Desk,
    /// As they were at the briefing. What is taken away since is still a secret.
    first_grants: Grants,
}

#[derive(Deserialize, JsonSchema)]
struct Lesson {
    /// One or two sentences that make sense alone.
    text: String,
    /// Up to 12 other words that someone who needs it might use.
    cues: Option<Vec<String>>,
    /// The id of an agent's entry that this one corrects.
    retires: Option<String>,
}

impl Remember {
    async fn add(&self, run: RunLink, lesson: Lesson) -> Result<String> {
        let Self { app, caller, desk, .. } = self;
        let retires = lesson.retires.as_deref().map(str::trim).filter(|id| !id.is_empty());
        let retires: Option<EntryId> =
            retires.map(str::parse).transpose().map_err(|_| super::no_such_entry())?;
        let mut secrets = app.secrets(caller, &[desk.owner]).await?;
        secrets.grants.push(self.first_grants.clone());
        let text = secrets.entry_text(&lesson.text)?;
        if retires.is_none()
            && let Some(same) = app.same_entry(caller, desk.scope, &text).await?
        {
            return Ok(format!("That is remembered already, as {}.", same.id));
        }
        let earlier = app.store.read().await?.entries_of_run(run.run_id).await?;
        if earlier.iter().filter(|entry| entry.run == desk.run).count() >= MAX_REMEMBERED_PER_RUN {
            let detail = format!("a run can add {MAX_REMEMBERED_PER_RUN} entries. Put the rest in a file");
            return Err(Error::conflict("too-many", detail));
        }
        let new = desk.entry(caller, text, secrets.fitting_cues(lesson.cues.as_deref()));
        Ok(format!("Remembered as {}.", app.commit_entry(caller, new, retires).await?.id))
    }
}

impl Tool for Remember {
    type Input = Lesson;
    const NAME: &str = REMEMBER;
    const DESCRIPTION: &str = "Keep a choice and its reason, or an obstacle and the way past it. Later runs are given \
                               it when it is relevant. An entry can be retired but never deleted, so write no secret.";
    const EFFECT: Effect = Effect::Changes;
    const ON_DEMAND: Option<&str> = Some("a choice or obstacle");

    /// It overwrites nothing, and an undo takes it back.
    fn request(&self, _: &mut Lesson) -> Option<Request> {
        None
    }

    async fn run(&self, lesson: Lesson, _: Progress<'_>) -> Result<Output, ToolError> {
        let run = self.desk.run.ok_or_else(|| ToolError::not_run("only a run can remember"))?;
        Ok(self.add(run, lesson).await.map_err(ToolError::not_run)?.into())
    }
}

struct Recall {
    app: App,
    caller: Caller,
    desk: Desk,
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    query: String,
}

impl Tool for Recall {
    type Input = Search;
    const NAME: &str = RECALL;
    const DESCRIPTION: &str = "Search the choices and obstacles that were remembered here, best first.";
    const EFFECT: Effect = Effect::Reads;
    const ON_DEMAND: Option<&str> = Some("past choices");

    async fn run(&self, Search { query }: Search, _: Progress<'_>) -> Result<Output, ToolError> {
        let found = self.app.recall(&self.caller, self.desk.scope, &query, note::MAX_RECALLED).await;
        let found = self.desk.screen(&self.app, found.map_err(ToolError::not_run)?).await;
        let lines: Vec<_> = found.map_err(ToolError::not_run)?.iter().map(note::line).collect();
        if lines.is_empty() {
            return Ok(String::from("No entry matches.").into());
        }
        Ok(format!("{}\n{}", note::CAUTION, lines.join("\n")).into())
    }
}
