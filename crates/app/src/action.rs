//! The actions that a chat offers, and pressing one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    action::{self, Action, Condition},
    id::ChatId,
    name::{self, UNTITLED},
    ready_made::ReadyMade,
    record::{Agent, Caller, Chat, Ground},
};
use workstead_files::{Files, RelPath};

use crate::{
    App, Error, Page, Result, agent, blocking,
    chat::NewChat,
    message::{NewMessage, busy},
    run::Run,
    setup::Setup,
};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct OfferedAction {
    pub id: String,
    pub label: String,
    pub prompt: String,
    /// The name of the agent that gets the prompt, in a new chat. With none, this chat goes on.
    pub agent: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Press {
    /// As for a message.
    #[serde(default)]
    pub unattended: bool,
}

impl App {
    /// Those of its agent whose conditions hold now.
    pub async fn chat_actions(&self, caller: &Caller, id: ChatId) -> Result<Page<OfferedAction>> {
        let setup = self.setup(caller, self.chat(caller, id).await?).await?;
        let (agents, mut offered) = (self.agents(caller).await?.items, Vec::new());
        for action in declared(&setup) {
            if self.is_due(caller, &setup, &action).await? {
                let named = |slug: String| recipient(&agents, &slug).map_or(slug, |(_, name)| name);
                let (id, Action { label, prompt, agent, .. }) = (action.id(), action);
                offered.push(OfferedAction { id, label, prompt, agent: agent.map(named) });
            }
        }
        Ok(offered.into_iter().collect())
    }

    /// Sends an action's prompt. The run says in which chat.
    pub async fn press(&self, caller: &Caller, id: ChatId, key: &str, press: Press) -> Result<Run> {
        let setup = self.setup(caller, self.chat(caller, id).await?).await?;
        let action = declared(&setup).find(|action| action.id() == name::slug(key));
        let action = action.ok_or_else(|| Error::not_found(format_args!("action \"{key}\" in this chat")))?;
        // What it builds on may be half written.
        if setup.chat.active_run_id.is_some() {
            return Err(busy());
        }
        if !self.is_due(caller, &setup, &action).await? {
            let detail = format!("\"{}\" is offered only {}.", action.label, action.when.words());
            return Err(Error::conflict("not-offered", detail));
        }
        let Action { label, prompt, agent, .. } = action;
        let message = NewMessage { text: prompt, unattended: press.unattended, ..NewMessage::default() };
        match agent {
            Some(agent) => self.hand_on(caller, &setup.chat, &label, agent, message).await,
            None => self.send(caller, id, message).await,
        }
    }

    /// A chat's history holds what its agent was told and has read, which is not another's to see. So the other gets
    /// a chat of its own, and only the project's files pass between them.
    async fn hand_on(
        &self,
        caller: &Caller,
        from: &Chat,
        label: &str,
        agent: String,
        message: NewMessage,
    ) -> Result<Run> {
        let title = if from.title == UNTITLED { label.into() } else { format!("{label}: {}", from.title) };
        let new = NewChat {
            project_id: from.project_id.map(|id| id.to_string()),
            agent: Some(agent),
            title: name::title(&title),
            private_copy: Some(from.wants_copy()),
            ..NewChat::default()
        };
        let chat = self.create_chat(caller, new).await?;
        let started = self.send(caller, chat.id, message).await;
        if started.is_err() {
            self.delete_chat(caller, chat.id).await?;
        }
        started
    }

    async fn is_due(&self, caller: &Caller, setup: &Setup, action: &Action) -> Result<bool> {
        if action.when == Condition::Always {
            return Ok(true);
        }
        // A new chat starts from the project's folder, and sees nothing that is still on this one's copy.
        let place = match action.agent {
            Some(_) => self.place_of(caller, setup.project.as_ref(), setup.agent.as_ref())?,
            None => self.place(caller, setup)?,
        };
        let (when, drive) = (action.when.clone(), self.drive(caller, None));
        blocking(move || {
            let files: Arc<dyn Files> = match place.ground {
                Ground::Folder(_) => Arc::new(place.working(None)?),
                Ground::Drive => drive,
                Ground::Scratch(_) | Ground::Nothing => return Ok(false),
            };
            Ok(when.holds(|path| RelPath::new(path).and_then(|path| files.read(&path)).is_ok()))
        })
        .await
    }
}

/// With the agent that each names as a slug. `agents` are those of the workspace, and `old` what was stored before,
/// which may name one that has been deleted since.
pub(crate) fn checked(actions: &[Action], old: &[Action], agents: &[Agent]) -> Result<Vec<Action>> {
    let mut actions = action::checked(actions).map_err(|error| Error::invalid("invalid", error))?;
    for Action { label, agent, .. } in &mut actions {
        let Some(key) = agent else { continue };
        match recipient(agents, key) {
            Some((slug, _)) => *key = slug,
            None if old.iter().any(|action| action.agent.as_ref() == Some(key)) => {}
            None => {
                let detail = format!("\"{label}\" names the agent \"{key}\", and there is none such.");
                return Err(Error::invalid("invalid", detail));
            }
        }
    }
    Ok(actions)
}

/// The slug and the name of an agent that is here, or is ready-made.
fn recipient(agents: &[Agent], key: &str) -> Option<(String, String)> {
    let present = agent::find(agents, key).ok().map(|agent| (agent.slug.clone(), agent.name.clone()));
    present.or_else(|| ReadyMade::named(key).map(ReadyMade::listed).map(|its| (its.slug, its.name)))
}

/// A sub-agent, a step and a sweep have none: what follows them is decided elsewhere.
fn declared(setup: &Setup) -> impl Iterator<Item = Action> {
    let agent = setup.agent.as_ref().filter(|_| setup.chat.parent_id.is_none() && !setup.is_placed());
    agent.into_iter().flat_map(|agent| agent.actions.iter().cloned())
}
