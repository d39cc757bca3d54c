//! Making, changing and deleting chats.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    id::{AgentId, ChatId, ProjectId},
    mode,
    name::{self, MAX_TITLE_CHARS, UNTITLED},
    origin::Origin,
    record::{Caller, Chat, Cursor, Owner},
    tools::Switches,
    trash::Remains,
};
use workstead_store::{ChatChange as StoredChange, ChatFilter, Db};

use crate::{
    App, Error, Page, Paging, Result, agent::require_may_serve, feed::Change, message::busy, new_id, now,
    proposal, search, sub_agent, task,
};

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewChat {
    /// An id or a slug.
    pub project_id: Option<String>,
    /// An id or a slug. With a project, the agent for this chat alone; else the one in whose home it is. With
    /// neither, it is in the default agent's home.
    pub agent: Option<String>,
    /// A mode's id or name.
    pub mode: Option<String>,
    pub title: Option<String>,
    pub model: Option<String>,
    /// The id or name of a column of the board.
    pub status: Option<String>,
    /// A prompt to start later. Without a title, it names the chat.
    pub prompt: Option<String>,
    /// It works on a private copy of its project's folder, and its changes become a proposal.
    pub private_copy: Option<bool>,
}

/// What is left out stays as it is.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChatChange {
    pub title: Option<String>,
    /// Holds from the chat's next run. Empty follows its mode, its agent or the default.
    pub model: Option<String>,
    /// Moves the chat to this project.
    pub project_id: Option<String>,
    /// Moves the chat to this agent's home.
    pub agent: Option<String>,
    /// In a project, the agent for this chat alone, from its next message. Empty follows the project's link.
    pub with_agent: Option<String>,
    /// Only before the chat's first message.
    pub mode: Option<String>,
    /// Only before the chat's first message.
    pub private_copy: Option<bool>,
    pub tools: Option<Switches>,
    /// The id or name of a column of the board.
    pub status: Option<String>,
    pub pinned: Option<bool>,
    pub archived: Option<bool>,
    pub prompt: Option<String>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct ChatQuery {
    /// Only this project's chats.
    pub project_id: Option<ProjectId>,
    /// Only the chats in this agent's home.
    pub agent_id: Option<AgentId>,
    /// Only the chats whose project or agent was deleted.
    pub unbound: Option<bool>,
    /// Only the chats in this column of the board.
    pub status: Option<String>,
    /// Only the pinned chats.
    pub pinned: Option<bool>,
    /// The archived chats, instead of the others.
    pub archived: Option<bool>,
}

impl App {
    pub async fn create_chat(&self, caller: &Caller, new: NewChat) -> Result<Chat> {
        let prompt = new.prompt.unwrap_or_default();
        let named = title(new.title.as_deref())?.map(Into::into).or_else(|| name::title(&prompt));
        let statuses = self.statuses(caller).await?;
        let status = new.status.map_or(Ok(statuses.first()), |key| statuses.find(&key))?;
        let model = self.checked_model(caller, new.model.as_deref()).await?.filter(|model| !model.is_empty());
        let mode = self.mode(caller, new.mode.as_deref().unwrap_or(mode::DEFAULT)).await?.id;
        let (project, agent) = (new.project_id.as_deref(), new.agent.as_deref());
        let (home, own) = if project.is_some() { (None, agent) } else { (agent, None) };
        let owner = match self.named_owner(caller, project, home).await? {
            Some(owner) => owner,
            None => Owner::Agent(self.default_agent(caller).await?.id),
        };
        let title = named.clone().unwrap_or_else(|| UNTITLED.into());
        let private_copy = new.private_copy == Some(true);
        proposal::allow_copy(private_copy, Some(owner))?;
        let with_agent = self.picked_agent(caller, Some(owner), own.unwrap_or_default()).await?;
        let chat = Chat { with_agent, title, prompt, mode, model, private_copy, ..blank(owner, status) };
        let mut db = self.store.begin().await?;
        db.insert_chat(caller, &chat).await?;
        if let Some(title) = named {
            search::index_title(&mut db, chat.id, &title).await?;
        }
        db.commit().await?;
        self.live.announce(caller, Change::Chat { id: chat.id });
        Ok(chat)
    }

    pub async fn chats(&self, caller: &Caller, query: &ChatQuery, paging: &Paging) -> Result<Page<Chat>> {
        let (owner, only_unbound) = (
            query.project_id.map(Owner::Project).or(query.agent_id.map(Owner::Agent)),
            query.unbound == Some(true),
        );
        if (query.project_id.is_some() && query.agent_id.is_some()) || (owner.is_some() && only_unbound) {
            return Err(Error::invalid("invalid", "Give only one of projectId, agentId and unbound."));
        }
        let status = self.status(caller, query.status.as_deref()).await?;
        let filter = ChatFilter {
            owner,
            status: status.as_deref(),
            only_unbound,
            only_pinned: query.pinned == Some(true),
            archived: query.archived == Some(true),
        };
        let chats = self.store.read().await?.chats(caller, filter, paging.cursor()?, paging.rows()).await?;
        Ok(paging.page(chats, |chat| Cursor::new(chat.updated_at, chat.id.0)))
    }

    pub async fn chat(&self, caller: &Caller, id: ChatId) -> Result<Chat> {
        self.store.read().await?.chat(caller, id).await?.ok_or_else(no_such_chat)
    }

    /// A chat that moves keeps its own tool switches, and gets the context of its new place at its next message.
    pub async fn change_chat(&self, caller: &Caller, id: ChatId, change: ChatChange) -> Result<Chat> {
        let model = self.checked_model(caller, change.model.as_deref()).await?;
        let owner = self.named_owner(caller, change.project_id.as_deref(), change.agent.as_deref()).await?;
        let mode = match &change.mode {
            Some(key) => Some(self.mode(caller, key).await?.id),
            None => None,
        };
        let with_agent = match &change.with_agent {
            Some(key) => {
                Some(self.picked_agent(caller, owner.or(self.chat(caller, id).await?.owner()), key).await?)
            }
            None => None,
        };
        let (title, tools) =
            (title(change.title.as_deref())?, change.tools.map(Switches::checked).transpose()?);

        let status = self.status(caller, change.status.as_deref()).await?;
        // A fork's attachments take room of their own once it moves.
        let _room = if owner.is_some() { self.reserve(caller, 0).await? } else { None };

        let (mut db, before) = self.lock_chat(caller, id).await?;
        if !before.empty && mode.as_ref().is_some_and(|mode| *mode != before.mode) {
            return Err(Error::conflict(
                "mode-fixed",
                "A mode is picked before a chat's first message. Start a new chat.",
            ));
        }
        if let Some(is_on) = change.private_copy {
            proposal::ask_for_copy(&mut db, &before, is_on, owner.or(before.owner())).await?;
        }
        let moves_to = owner.filter(|owner| before.owner() != Some(*owner));
        if let Some(owner) = moves_to {
            before.active_run_id.map_or(Ok(()), |_| Err(busy()))?;
            task::require_no_open_task(&mut db, caller, id).await?;
            db.move_chat(caller, id, owner).await?;
        }
        let with_agent = with_agent.filter(|agent| *agent != before.with_agent);
        if let Some(agent) = with_agent {
            before.active_run_id.map_or(Ok(()), |_| Err(busy()))?;
            if moves_to.is_none() && before.origin.and_then(Origin::placed).is_some() {
                let detail = "A step or a sweep keeps the agent that was placed on it. Fork this chat to give it another.";
                return Err(Error::invalid("invalid", detail));
            }
            db.set_chat_agent(id, agent).await?;
        }
        let stored = StoredChange {
            title,
            model: model.as_deref(),
            mode: mode.as_deref(),
            tools: tools.as_ref(),
            status: status.as_deref(),
            pinned: change.pinned,
            archived: change.archived,
            prompt: change.prompt.as_deref(),
            reload: moves_to.is_some() || with_agent.is_some(),
            ..StoredChange::default()
        };
        db.update_chat(caller, id, stored).await?;
        if let Some(title) = title {
            search::index_title(&mut db, id, title).await?;
        }
        db.commit().await?;

        if let Some(owner) = moves_to.filter(|_| !before.empty) {
            self.take_attachments_along(caller, id, &self.config.record(caller, owner.id())).await?;
        }
        if let Some(left) = before.owner().filter(|_| moves_to.is_some() && caller.in_shared) {
            // For those who cannot follow it.
            self.live.announce(caller, Change::of(left));
        }
        self.live.announce(caller, Change::Chat { id });
        self.chat(caller, id).await
    }

    /// Stops the chat's run and moves it to the trash. No folder is touched.
    pub async fn delete_chat(&self, caller: &Caller, id: ChatId) -> Result<()> {
        loop {
            let (mut db, chat) = self.lock_chat(caller, id).await?;
            task::require_no_open_task(&mut db, caller, id).await?;
            if let Some(run) = chat.active_run_id {
                drop(db);
                self.stop_run(caller, run).await?;
                continue;
            }
            db.set_chat_deleted(caller, id, Some(now())).await?;
            db.put_in_trash(caller, id.0, &chat.title, &Remains::Chat, now()).await?;
            db.commit().await?;
            self.live.announce(caller, Change::Chat { id });
            return Ok(());
        }
    }

    /// A transaction in which no message can start a run in the chat.
    async fn lock_chat(&self, caller: &Caller, id: ChatId) -> Result<(Db, Chat)> {
        let mut db = self.store.begin().await?;
        db.update_chat(caller, id, StoredChange::default()).await?;
        let chat = db.chat(caller, id).await?.ok_or_else(no_such_chat)?;
        sub_agent::refuse(chat.parent_id.is_some())?;
        Ok((db, chat))
    }

    async fn status(&self, caller: &Caller, key: Option<&str>) -> Result<Option<String>> {
        let Some(key) = key else { return Ok(None) };
        Ok(Some(self.statuses(caller).await?.find(key)?.into()))
    }

    /// The agent for one chat of a project. An empty `key` names none.
    async fn picked_agent(
        &self,
        caller: &Caller,
        owner: Option<Owner>,
        key: &str,
    ) -> Result<Option<AgentId>> {
        if key.is_empty() {
            return Ok(None);
        }
        let project = owner.and_then(Owner::project).ok_or_else(|| {
            Error::invalid(
                "invalid",
                "Only a chat in a project has an agent of its own. Move it to a project first.",
            )
        })?;
        let is_restricted = self.project_record(caller, &project.to_string()).await?.is_restricted;
        let agent = self.agent_or_ready_made(caller, key).await?;
        require_may_serve(&mut self.store.read().await?, caller, &agent, is_restricted).await?;
        Ok(Some(agent.id))
    }

    async fn named_owner(
        &self,
        caller: &Caller,
        project: Option<&str>,
        agent: Option<&str>,
    ) -> Result<Option<Owner>> {
        Ok(match (project, agent) {
            (Some(key), None) => Some(Owner::Project(self.project_record(caller, key).await?.id)),
            (None, Some(key)) => Some(Owner::Agent(self.agent_or_ready_made(caller, key).await?.id)),
            (None, None) => None,
            (Some(_), Some(_)) => {
                let detail = "A chat is in a project or in an agent's home, not both. In a project, give withAgent instead.";
                return Err(Error::invalid("invalid", detail));
            }
        })
    }
}

fn title(typed: Option<&str>) -> Result<Option<&str>> {
    Ok(typed.map(|title| name::line("title", title, MAX_TITLE_CHARS)).transpose()?)
}

pub(crate) fn no_such_chat() -> Error {
    Error::not_found("such chat")
}

pub(crate) fn blank(owner: Owner, status: &str) -> Chat {
    let now = now();
    Chat {
        id: new_id(),
        title: UNTITLED.into(),
        project_id: owner.project(),
        agent_id: owner.agent(),
        with_agent: None,
        parent_id: None,
        origin: None,
        copy_id: None,
        private_copy: false,
        status: status.into(),
        pinned: false,
        archived: false,
        prompt: String::new(),
        mode: mode::DEFAULT.into(),
        tools: Switches::default(),
        reloaded_at: 0,
        model: None,
        active_run_id: None,
        empty: true,
        created_at: now,
        updated_at: now,
    }
}
