//! Chats, and reading their logs.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    event::Event,
    id::{AgentId, ChatId, ProjectId, Seq},
    name::{self, MAX_TITLE_CHARS, UNTITLED},
    record::{Caller, Chat, Cursor},
};
use workstead_store::{ChatChange as StoredChange, ChatFilter};

use crate::{App, Error, Page, Paging, Result, feed::Change, new_id, now, page::page_size};

const FIRST_STATUS: &str = "todo";

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewChat {
    /// An id or a slug. Without one the chat is in Home.
    pub project_id: Option<String>,
    pub title: Option<String>,
    pub model: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ChatChange {
    pub title: Option<String>,
    /// Holds from the chat's next run.
    pub model: Option<String>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct ChatQuery {
    /// Only this project's chats.
    pub project_id: Option<ProjectId>,
    /// Only the chats in this agent's home.
    pub agent_id: Option<AgentId>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LogQuery {
    /// The `next` of the later page. Without it, the newest page.
    pub before: Option<i64>,
    /// 100 unless given, and 500 at most.
    pub limit: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Log {
    /// Oldest first.
    pub items: Vec<Event>,
    /// Pass it as `before` for the earlier page. Null at the start of the log.
    pub next: Option<i64>,
}

impl App {
    pub async fn create_chat(&self, caller: &Caller, new: NewChat) -> Result<Chat> {
        let title = title(new.title.as_deref())?.unwrap_or(UNTITLED).into();
        let model = self.checked_model(caller, new.model.as_deref()).await?;
        let (project_id, agent_id) = match &new.project_id {
            Some(key) => (Some(self.project_record(caller, key).await?.id), None),
            None => (None, Some(self.agent(caller, None).await?.id)),
        };
        let now = now();
        let chat = Chat {
            id: new_id(),
            title,
            project_id,
            agent_id,
            status: FIRST_STATUS.into(),
            model,
            active_run_id: None,
            empty: true,
            created_at: now,
            updated_at: now,
        };
        self.store.write().await?.insert_chat(caller, &chat).await?;
        self.live.announce(caller, Change::Chat { id: chat.id });
        Ok(chat)
    }

    pub async fn chats(&self, caller: &Caller, query: &ChatQuery, paging: &Paging) -> Result<Page<Chat>> {
        let filter = match (query.project_id, query.agent_id) {
            (None, None) => ChatFilter::All,
            (Some(project), None) => ChatFilter::Project(project),
            (None, Some(agent)) => ChatFilter::Home(agent),
            (Some(_), Some(_)) => {
                return Err(Error::invalid("invalid", "Give projectId or agentId, not both."));
            }
        };
        let chats = self.store.read().await?.chats(caller, filter, paging.cursor()?, paging.rows()).await?;
        Ok(paging.page(chats, |chat| Cursor::new(chat.updated_at, chat.id.0)))
    }

    pub async fn chat(&self, caller: &Caller, id: ChatId) -> Result<Chat> {
        self.store.read().await?.chat(caller, id).await?.ok_or_else(no_such_chat)
    }

    pub async fn change_chat(&self, caller: &Caller, id: ChatId, change: ChatChange) -> Result<Chat> {
        let model = self.checked_model(caller, change.model.as_deref()).await?;
        let change = StoredChange {
            title: title(change.title.as_deref())?,
            model: model.as_deref(),
            ..StoredChange::default()
        };
        self.store.write().await?.update_chat(caller, id, change).await?;
        let chat = self.chat(caller, id).await?;
        self.live.announce(caller, Change::Chat { id });
        Ok(chat)
    }

    pub async fn log(&self, caller: &Caller, id: ChatId, query: &LogQuery) -> Result<Log> {
        self.chat(caller, id).await?;
        let before = query.before.unwrap_or(Seq::MAX);
        let items = self.store.read().await?.events_before(id, before, page_size(query.limit)).await?;
        Ok(Log { next: items.first().map(|first| first.seq).filter(|&seq| seq > 1), items })
    }

    /// Reads a log from its end until `is_enough` says so, or all of it.
    pub(crate) async fn log_tail(
        &self,
        id: ChatId,
        is_enough: impl Fn(&[Event]) -> bool,
    ) -> Result<Vec<Event>> {
        let (mut tail, mut limit) = (Vec::<Event>::new(), 128);
        loop {
            let before = tail.first().map_or(Seq::MAX, |first| first.seq);
            let earlier = self.store.read().await?.events_before(id, before, limit).await?;
            let is_all = earlier.len() < limit as usize;
            tail.splice(..0, earlier);
            if is_all || is_enough(&tail) {
                return Ok(tail);
            }
            limit = limit.saturating_mul(2);
        }
    }
}

fn title(typed: Option<&str>) -> Result<Option<&str>> {
    Ok(typed.map(|title| name::line("title", title, MAX_TITLE_CHARS)).transpose()?)
}

pub(crate) fn no_such_chat() -> Error {
    Error::not_found("such chat")
}
