use schemars::JsonSchema;
use serde::Deserialize;
use workstead_agent::tools::{Effect, Output, Progress, Tool, ToolError};
use workstead_core::{
    context,
    record::{Caller, ProjectRecord},
};

use crate::{App, blocking, place::Place};

/// What a chat of the project has in its system prompt, a guest must ask for.
pub(super) struct ReadContext {
    pub app: App,
    pub caller: Caller,
    pub place: Place,
    pub project: ProjectRecord,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {}

impl Tool for ReadContext {
    type Input = Input;
    const NAME: &str = "context";
    const DESCRIPTION: &str =
        "Get the project's description, instructions, notes and list of assets, and company memory.";
    const EFFECT: Effect = Effect::Reads;

    async fn run(&self, _: Input, _: Progress<'_>) -> Result<Output, ToolError> {
        let place = self.place.clone();
        let mut found = blocking(move || place.pieces()).await.map_err(ToolError::new)?;
        found.extend(self.app.company_pieces(&self.caller, None, None).await.map_err(ToolError::new)?);
        Ok(context::for_guest(&self.project, found).into())
    }
}
