//! Guests: other programs' agents, which use a project's context, files and memory under a member's token.

mod change;
mod context;

use std::sync::Arc;

use serde_json::Value;
use workstead_agent::tools::{Effect, Output, Toolbox};
use workstead_core::{
    event::ToolResult,
    member::Intent,
    record::{Caller, Owner, ProjectRecord},
    run::RunRecord,
    tools::{self, Layer},
    turn::{Call, ToolSpec},
};
use workstead_files::checkpoint::Journal;
use workstead_sandbox::Grants;

pub use workstead_agent::tools::Image;

use crate::{
    App, Result,
    access::Credential,
    authority::{Delegated, Terms},
    member,
    memory::Desk,
    recent::Stamp,
    search::SearchChats,
};

/// One request's visit to a project.
pub struct Guest {
    app: App,
    caller: Caller,
    with: Credential,
    project: ProjectRecord,
    tools: Toolbox,
}

pub struct GuestAnswer {
    pub text: String,
    pub is_error: bool,
    pub images: Vec<Image>,
}

impl App {
    pub async fn guest(&self, caller: &Caller, with: Credential, project: &str) -> Result<Guest> {
        let project = self.project_record(caller, project).await?;
        let tools = self.guest_tools(caller, &project, None).await?;
        Ok(Guest { app: self.clone(), caller: *caller, with, project, tools })
    }

    /// A guest is not the project's agent, so it has no home, no shell and none of the project's grants.
    async fn guest_tools(
        &self,
        caller: &Caller,
        project: &ProjectRecord,
        run: Option<(&RunRecord, &Journal)>,
    ) -> Result<Toolbox> {
        let place = self.place_of(caller, Some(project), None)?;
        let mut states = self.tools_under(caller, None, None, &[(Layer::Project, &project.tools)]).await?;
        tools::hold_to(project.rights.delegation, &mut states);

        let recording = run.map(|(run, journal)| (run.id, journal));
        let mut tools = place.file_tools(false, &[], &Grants::default(), &Arc::default(), recording)?;
        tools.add(SearchChats {
            app: self.clone(),
            caller: *caller,
            project: project.id,
            chat: None,
            task: None,
        });
        Desk::for_guest(project.id, run.map(|(run, _)| run)).add_tools(
            self,
            caller,
            &Grants::default(),
            &mut tools,
        );
        let (all, may_change) = (tools.clone(), member::permit(caller, Intent::Change).is_ok());
        tools.retain(|name| {
            states.iter().any(|tool| tool.on && tool.name == name)
                && (may_change || all.effect(name) == Effect::Reads)
        });
        if let Some((run, _)) = run {
            let (stamp, owner) = (Stamp::new(self), place.owner);
            let (rights, grants) = (self.rights(caller, owner).await?, self.grants(caller, owner).await?);
            tools.answer_to(Delegated::new(
                run,
                Terms::new(self, caller, owner, &stamp, rights, grants).into(),
            ));
        }
        tools.add(context::ReadContext {
            app: self.clone(),
            caller: *caller,
            place,
            project: project.clone(),
        });
        Ok(tools)
    }
}

impl Guest {
    pub fn project_name(&self) -> &str {
        &self.project.name
    }

    /// Each with whether it only reads.
    pub fn tools(&self) -> impl Iterator<Item = (&ToolSpec, bool)> {
        self.tools.specs().iter().map(|spec| (spec, self.tools.effect(&spec.name) == Effect::Reads))
    }

    /// A reading call leaves no trace. Any other is a run, which people can see, approve and undo.
    pub async fn call(&self, name: String, arguments: Value) -> Result<GuestAnswer> {
        let call =
            Call { id: crate::new_id::<uuid::Uuid>().simple().to_string(), name, arguments, invalid: None };
        if self.tools.effect(&call.name) == Effect::Reads {
            // A command may have left a granted secret in a file.
            let grants = self.app.grants(&self.caller, Owner::Project(self.project.id)).await?;
            let Output { text, is_error, images, .. } = self.tools.call(&call, &|_| {}).await;
            return Ok(GuestAnswer { text: grants.mask(&text).into(), is_error, images });
        }
        let ToolResult { text, is_error, .. } = self.change(call).await?;
        Ok(GuestAnswer { text, is_error, images: Vec::new() })
    }
}
