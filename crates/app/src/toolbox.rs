//! Puts a chat's tools together.

use std::sync::Arc;

use workstead_agent::tools::{Bash, Toolbox};
use workstead_core::{
    id::{ChatId, ConnectorId},
    origin::Origin,
    piece::Piece,
    playbook::Stage,
    record::Caller,
    rights::Purpose,
    routine,
    run::RunRecord,
    sub_agent,
    tools::{CODEMODE, SUB_AGENTS, ToolState},
};
use workstead_files::checkpoint::Journal;
use workstead_sandbox::Grants;

use crate::{
    App, Result,
    authority::{Delegated, Terms},
    boundary::RunShell,
    feedback::Report,
    memory::Desk,
    network::HostRules,
    place::Place,
    playbook::MarkStages,
    project::CreateProject,
    recent::Recent,
    routine::ProposeRoutine,
    search::SearchChats,
    skill::Kit,
    sub_agent::SubAgents,
    task::ReadHandover,
};

/// What a chat's tools are made from.
pub(crate) struct Outfit<'a> {
    pub chat: ChatId,
    pub origin: Option<Origin>,
    pub place: Place,
    pub desk: Option<&'a Desk>,
    pub states: &'a [ToolState],
    /// The connector whose tools need no loading.
    pub at_hand: Option<ConnectorId>,
    pub grants: Grants,
    pub terms: Arc<Terms>,
    pub has_shell: bool,
    pub reaches_home: bool,
    /// The notes and memory index that the model has before it.
    pub shown: &'a [&'a Piece],
    /// The one that the model has been told.
    pub playbook: Option<&'a [Stage]>,
    pub skills: &'a Arc<Kit>,
    /// The run that will call them, and where they enter what they change. With none they are only looked at.
    pub run: Option<(&'a RunRecord, &'a Journal)>,
}

impl App {
    pub(crate) async fn toolbox(&self, caller: &Caller, outfit: Outfit<'_>) -> Result<Toolbox> {
        let Outfit {
            chat,
            origin,
            place,
            desk,
            states,
            at_hand,
            grants,
            terms,
            has_shell,
            reaches_home,
            shown,
            playbook,
            skills,
            run,
        } = outfit;
        let recording = run.map(|(run, journal)| (run.leader(), journal));
        let (run, owner) = (run.map(|(run, _)| run), place.owner);
        let is_on = |name: &str| states.iter().any(|tool| tool.on && tool.name == name);
        let gate = |purpose| {
            Arc::new(HostRules {
                app: self.clone(),
                caller: *caller,
                owner,
                purpose,
                run: run.map(|run| run.id),
                rights: Recent::default(),
            })
        };

        let mut tools =
            place.file_tools(reaches_home, shown, &place.widen(grants.clone()), skills, recording)?;
        let files = tools.clone();
        if has_shell {
            let shell = RunShell {
                app: self.clone(),
                caller: *caller,
                place: place.clone(),
                gate: gate(Purpose::Command),
                skills: Arc::clone(skills),
            };
            let (boundaries, folder) = (Arc::clone(&self.boundaries), place.working(recording)?);
            tools.add(Bash { boundaries, shell: Box::new(shell), folder });
            self.add_job_tool(caller, &place, &mut tools);
        }
        self.add_web_tools(caller, gate(Purpose::Reading), &mut tools).await?;
        match owner.project() {
            Some(project) => tools.add(SearchChats {
                app: self.clone(),
                caller: *caller,
                project,
                chat: Some(chat),
                task: origin.and_then(Origin::task),
            }),
            None => tools.add(CreateProject { app: self.clone(), caller: *caller }),
        }
        if let Some(desk) = desk {
            desk.add_tools(self, caller, &grants, &mut tools);
        }
        tools.add(Report {
            app: self.clone(),
            caller: *caller,
            terms: Arc::clone(&terms),
            run: run.cloned(),
        });
        let layer = routine::no_wider_than(states);
        tools.add(ProposeRoutine {
            app: self.clone(),
            caller: *caller,
            owner,
            chat,
            terms: Arc::clone(&terms),
            tools: layer,
        });
        self.add_connector_tools(caller, &place, states, at_hand, recording, &mut tools).await?;
        tools.retain(is_on);
        skills.add_tool(&mut tools);
        if let Some(Origin::Step { task, placement, .. }) = origin {
            tools.add(ReadHandover { app: self.clone(), caller: *caller, task, placement });
        }
        if let Some(run) = run {
            tools.answer_to(Delegated::new(run, terms));
        }
        if is_on(CODEMODE) {
            tools.add_codemode();
        }
        // These come after `codemode`, since a script's calls are not in the log.
        self.add_media_tools(caller, owner.project(), run, is_on, &mut tools).await?;
        if let Some(stages) = playbook {
            tools.add(MarkStages(stages.into()));
        }
        if is_on(SUB_AGENTS) {
            let memory = if owner.project().is_some() { "project:/memory" } else { "memory" };
            let (app, ceiling) = (self.clone(), sub_agent::ceiling(states));
            tools.add(SubAgents { app, caller: *caller, run: run.cloned(), ceiling, files, memory });
        }
        tools.add_loader();
        Ok(tools)
    }
}
