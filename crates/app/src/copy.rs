//! Copies of a chat: a fork to go on in, and an export to take away.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    event::{Body, Event},
    export,
    id::{ChatId, Seq},
    name::MAX_TITLE_CHARS,
    record::{Caller, Chat},
    sub_agent::started_in,
};

use crate::{App, Error, Result, feed::Change, new_id, now, search, sub_agent};

const FORK_MARK: &str = " (fork)";

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewFork {
    /// The `seq` of the `ended` event of the last run to copy. Without it, every run that has ended.
    pub up_to: Option<i64>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ExportQuery {
    /// `markdown` unless given.
    #[param(inline)]
    pub format: Option<Format>,
}

#[derive(Debug, Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// The conversation, with no system prompt or notes.
    Markdown,
    /// `{chat, events, subAgents}`, with the whole log, and the same for each sub-agent's chat.
    Json,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Export {
    Markdown(String),
    Json { chat: Box<Chat>, events: Vec<Event>, sub_agents: Vec<Export> },
}

impl App {
    /// A new chat in the same place, with the same history. Both work on the same files.
    pub async fn fork(&self, caller: &Caller, id: ChatId, new: NewFork) -> Result<Chat> {
        let original = self.chat(caller, id).await?;
        sub_agent::refuse(original.parent_id.is_some())?;
        self.place(caller, &self.setup(caller, original.clone()).await?)?;
        let mut events = self.log_tail(id, |_| false).await?;
        let is_end = |event: &Event| {
            matches!(event.body, Body::Ended(_)) && new.up_to.is_none_or(|seq| seq == event.seq)
        };
        let last = events.iter().rposition(is_end).ok_or_else(|| {
            Error::invalid("invalid", "A chat is forked at the end of a run, and none has ended there.")
        })?;
        events.truncate(last + 1);
        let up_to: Seq = events[last].seq;

        let stem: String = original
            .title
            .trim_end_matches(FORK_MARK)
            .chars()
            .take(MAX_TITLE_CHARS - FORK_MARK.len())
            .collect();
        let now = now();
        let fork = Chat {
            id: new_id(),
            title: stem + FORK_MARK,
            origin: None,
            // A step's agent, and so its write limit, would be lost with the origin.
            with_agent: original.own_agent(),
            copy_id: None,
            private_copy: original.wants_copy(),
            pinned: false,
            archived: false,
            reloaded_at: original.reloaded_at.min(up_to),
            created_at: now,
            updated_at: now,
            ..original
        };
        self.blobs.share(caller.org, id, fork.id).await?;
        let mut db = self.store.begin().await?;
        db.insert_chat(caller, &fork).await?;
        db.copy_events(id, fork.id, up_to).await?;
        search::index_title(&mut db, fork.id, &fork.title).await?;
        search::index(&mut db, fork.id, &events).await?;
        db.commit().await?;
        self.live.announce(caller, Change::Chat { id: fork.id });
        self.chat(caller, fork.id).await
    }

    pub async fn export(&self, caller: &Caller, id: ChatId, query: &ExportQuery) -> Result<Export> {
        let (chat, events) = (self.chat(caller, id).await?, self.log_tail(id, |_| false).await?);
        Ok(match query.format {
            None | Some(Format::Markdown) => Export::Markdown(export::markdown(&chat.title, &events)),
            Some(Format::Json) => {
                let mut sub_agents = Vec::new();
                for started in started_in(&events) {
                    // A fork names those of its original, which may be gone or closed to the caller.
                    if self.store.read().await?.chat(caller, started.chat_id).await?.is_some() {
                        sub_agents.push(Box::pin(self.export(caller, started.chat_id, query)).await?);
                    }
                }
                Export::Json { chat: Box::new(chat), events, sub_agents }
            }
        })
    }
}
