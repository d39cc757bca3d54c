//! The tool by which an agent proposes a routine.

use std::sync::Arc;

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;
use workstead_agent::tools::{Effect, Output, Progress, Tool, ToolError};
use workstead_core::{
    approval::Request,
    id::ChatId,
    record::{Caller, Owner},
    schedule::Timing,
    tools::{PROPOSE_ROUTINE, Switches},
};

use super::NewRoutine;
use crate::{App, authority::Terms};

pub(crate) struct ProposeRoutine {
    pub app: App,
    pub caller: Caller,
    pub owner: Owner,
    pub chat: ChatId,
    pub terms: Arc<Terms>,
    /// The layer that keeps a routine to the tools of this chat.
    pub tools: Switches,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    name: String,
    /// All that a fresh chat needs to know to do it
    prompt: String,
    /// Five fields, to repeat it
    cron: Option<String>,
    /// Instead, to run it once: 2030-01-31T09:00
    at: Option<String>,
    /// Such as Europe/Berlin. The server's unless given
    time_zone: Option<String>,
}

impl Tool for ProposeRoutine {
    type Input = Input;
    const NAME: &str = PROPOSE_ROUTINE;
    const DESCRIPTION: &str =
        "Propose a prompt to run here on a schedule. It does nothing until a person accepts it.";
    const EFFECT: Effect = Effect::Changes;
    const ON_DEMAND: Option<&str> = Some("schedule work");

    /// The call is itself the question.
    fn request(&self, _: &mut Input) -> Option<Request> {
        None
    }

    async fn run(&self, input: Input, _: Progress<'_>) -> Result<Output, ToolError> {
        let Input { mut name, mut prompt, cron, at, time_zone } = input;
        self.terms.mask(&mut name).await;
        self.terms.mask(&mut prompt).await;
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let (usual, time_zone) = (Timing::in_zone(&TimeZone::system()), given(time_zone));
        let timing = Timing {
            cron: given(cron),
            at: given(at),
            time_zone: time_zone.unwrap_or(usual.time_zone),
            ..usual
        };
        let new = NewRoutine { name, prompt, timing, tools: Some(self.tools.clone()), is_on: None };
        let saved = self.app.add_routine(&self.caller, self.owner, new, Some(self.chat)).await;
        let saved = saved.map_err(ToolError::not_run)?;
        let words = saved.timing.calendar().map_err(ToolError::new)?.words();
        Ok(format!("Proposed routine {}: {words}. It does nothing until a person accepts it.", saved.id)
            .into())
    }
}
