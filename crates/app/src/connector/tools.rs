//! Gives a chat the tools of its connectors, from their stored lists. No server is started for that.

use std::{collections::BTreeSet, time::Duration};

use async_trait::async_trait;
use serde_json::{Map, Value};
use workstead_agent::tools::{Connector, Line, Output, ToolError, Toolbox};
use workstead_core::{
    connector::{ConnectorTool, group},
    id::ConnectorId,
    record::{Caller, Owner},
    tools::{Layer, ToolState},
};

use crate::{
    App, Result,
    boundary::WorkingFolder,
    place::{Place, Recording},
};

impl App {
    pub(crate) async fn add_connector_tools(
        &self,
        caller: &Caller,
        place: &Place,
        states: &[ToolState],
        at_hand: Option<ConnectorId>,
        recording: Recording<'_>,
        toolbox: &mut Toolbox,
    ) -> Result<()> {
        let on = states.iter().filter(|state| state.on && state.connector.is_some());
        let on: BTreeSet<_> = on.map(|state| &state.name).collect();
        if on.is_empty() {
            return Ok(());
        }
        let records = self.store.read().await?.connectors(caller).await?;
        for record in records {
            // One that only comes along as the agent's memory has no business in a project's files.
            let switch = group(&record.slug);
            let is_chosen = states.iter().any(|state| state.name == switch && state.layer != Layer::Default);
            let works_here = record.is_program()
                && record.reach.working_folder
                // That a tool only reads is its own word, which a write limit does not rest on.
                && !place.write_limit.on
                && (is_chosen || place.owner.project().is_none());
            let mut catalog = record.catalog.unwrap_or_default();
            catalog.tools.retain(|tool| on.contains(&tool.name));
            if catalog.tools.is_empty() {
                continue;
            }
            let folder = place.working_folder().filter(|_| works_here);
            let connector = Connector {
                is_at_hand: at_hand == Some(record.id),
                slug: record.slug,
                name: record.name,
                description: record.description,
                instructions: catalog.instructions,
                folder: folder.as_ref().map(|_| place.working(recording)).transpose()?,
                line: Box::new(RunLine {
                    app: self.clone(),
                    caller: *caller,
                    owner: place.owner,
                    connector: record.id,
                    folder,
                }),
            };
            toolbox.add_connector(connector, catalog.tools);
        }
        Ok(())
    }
}

struct RunLine {
    app: App,
    caller: Caller,
    owner: Owner,
    connector: ConnectorId,
    folder: Option<WorkingFolder>,
}

#[async_trait]
impl Line for RunLine {
    async fn call(&self, tool: &ConnectorTool, arguments: Map<String, Value>) -> Result<Output, ToolError> {
        let Self { app, caller, owner, connector, folder } = self;
        // Read for each call, so that what a person changes or takes away holds at once.
        let record =
            app.connector_record(caller, &connector.to_string()).await.map_err(ToolError::not_run)?;
        let folder = folder.clone().filter(|_| record.reach.working_folder);
        let (patience, mut was_sent) = (Duration::from_secs(record.timeout.into()), false);
        let calling = app.using(caller, &record, folder, |connection| {
            was_sent = true;
            async move { connection.call(tool, arguments, patience).await }
        });
        let outcome = calling.await;
        if outcome.as_ref().is_err_and(|problem| problem.challenge.is_some()) {
            app.ask_to_sign_in(caller, *owner, &record).await.map_err(ToolError::not_run)?;
        }
        outcome.map_err(|problem| {
            let (name, detail) = (&record.name, problem.detail);
            match (problem.challenge, was_sent) {
                (Some(_), _) => {
                    ToolError::not_run(format!("a person must sign in to {name}, under Connectors. {detail}"))
                }
                (None, false) => ToolError::not_run(format!("{name} could not be started. {detail}")),
                (None, true) => ToolError::new(format!(
                    "The outcome of this call is unknown. {name} connects anew at the next one. {detail}"
                )),
            }
        })
    }
}
