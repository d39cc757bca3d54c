//! Gathering a placement's hand-over, and the tool that reads what was cut from it.

use schemars::JsonSchema;
use serde::Deserialize;
use workstead_agent::tools::{Effect, Output, Progress, Tool, ToolError};
use workstead_core::{
    id::{PlacementId, TaskId},
    record::Caller,
    task::{
        Request, TaskRecord,
        handover::{Answers, Handover, READ_HANDOVER},
    },
};
use workstead_store::Db;

use super::no_such_task;
use crate::{App, Result};

pub(super) async fn handover(
    db: &mut Db,
    task: &TaskRecord,
    request: &Request,
    placement: PlacementId,
) -> Result<Handover> {
    let sources = task.flow.sources(placement);
    let mut answers = Answers::new();
    for id in sources.runs() {
        answers.extend(db.outcome_of(id).await?.map(|outcome| (id, outcome.text)));
    }
    let saves =
        if sources.follows_work() { db.library_saves(task.project, task.id).await? } else { Vec::new() };
    Ok(sources.handover(request, &answers, &saves))
}

/// It is made for one placement, and takes no argument that could name another.
pub(crate) struct ReadHandover {
    pub app: App,
    pub caller: Caller,
    pub task: TaskId,
    pub placement: PlacementId,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    part: usize,
    offset: usize,
}

impl ReadHandover {
    async fn page(&self, Input { part, offset }: Input) -> Result<Option<String>> {
        let mut db = self.app.store.read().await?;
        let (task, request) = db.task(&self.caller, self.task).await?.ok_or_else(no_such_task)?;
        Ok(handover(&mut db, &task, &request, self.placement).await?.page(part, offset))
    }
}

impl Tool for ReadHandover {
    type Input = Input;
    const NAME: &str = READ_HANDOVER;
    const DESCRIPTION: &str =
        "Read on in a part of your first message that was cut. The cut names both numbers.";
    const EFFECT: Effect = Effect::Reads;
    const ON_DEMAND: Option<&str> = Some("the rest of a cut answer");

    async fn run(&self, input: Input, _: Progress<'_>) -> Result<Output, ToolError> {
        let page = self.page(input).await.map_err(ToolError::not_run)?;
        Ok(page.ok_or_else(|| ToolError::not_run("there is no such part"))?.into())
    }
}
