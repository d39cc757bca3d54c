//! Searching what was said in chats, for people and for a project's agents.

use std::collections::{HashMap, hash_map::Entry};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_agent::tools::{Effect, Output, Progress, Tool, ToolError};
use workstead_core::{
    event::{Body, Event},
    id::{ChatId, ProjectId, Seq, TaskId},
    record::Caller,
    search,
    tools::SEARCH_CHATS,
};
use workstead_store::{Db, Search, TITLE};

use crate::{App, Page, Result};

const MAX_HITS: usize = 50;
/// So that one long chat does not crowd out the others.
const MAX_HITS_PER_CHAT: usize = 3;
/// How many matches are looked at, each if those before lie in too few chats to fill the list.
const FURTHER_LOOKS: [usize; 2] = [500, 20_000];
const TOOL_HITS: usize = 10;
const TOOL_MESSAGE_BYTES: usize = 2_000;

#[derive(Debug, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct SearchQuery {
    /// Words that must all occur in one message or title.
    pub q: String,
    pub project_id: Option<ProjectId>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub chat_id: ChatId,
    pub title: String,
    pub project_id: Option<ProjectId>,
    /// The event that holds the words. Null if it is the title.
    pub seq: Option<i64>,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    /// Plain text.
    pub snippet: String,
    #[serde(skip)]
    text: String,
}

impl App {
    /// The newest hits first.
    pub async fn search(&self, caller: &Caller, query: &SearchQuery) -> Result<Page<Hit>> {
        Ok(self.hits(caller, &query.q, query.project_id, (None, None), MAX_HITS).await?.into_iter().collect())
    }

    async fn hits(
        &self,
        caller: &Caller,
        typed: &str,
        project: Option<ProjectId>,
        (except, except_task): (Option<ChatId>, Option<TaskId>),
        limit: usize,
    ) -> Result<Vec<Hit>> {
        let terms = &search::query(typed);
        let Some(last) = terms.last() else { return Ok(Vec::new()) };
        let (mut db, mut search) =
            (self.store.read().await?, Search { terms, is_prefix: false, project, except, except_task });
        let mut look = 2 * limit;
        let mut found = db.search(caller, search, look).await?;
        // A prefix costs more than a word, so it is tried only for one that may be half typed.
        if found.is_empty() && last.len() > 1 {
            search.is_prefix = true;
            found = db.search(caller, search, look).await?;
        }
        for further in FURTHER_LOOKS {
            if found.len() == look && sure_hits(&found) < limit {
                (found, look) = (db.search(caller, search, further).await?, further);
            }
        }

        let (mut hits, mut chats) = (Vec::new(), HashMap::new());
        for (chat_id, seq) in found {
            let (chat, count) = match chats.entry(chat_id) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert((db.chat(caller, chat_id).await?, 0)),
            };
            // A title is most often the start of a message that has been found too.
            let Some(chat) =
                chat.as_ref().filter(|_| *count < if seq == TITLE { 1 } else { MAX_HITS_PER_CHAT })
            else {
                continue;
            };
            let event = db.events_after(chat_id, seq - 1, 1).await?.pop().filter(|_| seq != TITLE);
            let text = event
                .as_ref()
                .and_then(|event| search::said(&event.body))
                .unwrap_or_else(|| chat.title.clone());
            hits.push(Hit {
                chat_id,
                title: chat.title.clone(),
                project_id: chat.project_id,
                seq: event.as_ref().map(|event| event.seq),
                at: event.map_or(chat.updated_at, |event| event.at),
                snippet: search::snippet(&text, terms),
                text,
            });
            *count += 1;
            if hits.len() == limit {
                break;
            }
        }
        Ok(hits)
    }
}

/// How many of these matches will be shown at least.
fn sure_hits(found: &[(ChatId, Seq)]) -> usize {
    let mut counts = HashMap::new();
    for (chat, _) in found.iter().filter(|(_, seq)| *seq != TITLE) {
        *counts.entry(chat).or_default() += 1;
    }
    counts.into_values().map(|count| MAX_HITS_PER_CHAT.min(count)).sum()
}

/// Brings the index up to date with events that follow all those it has seen.
pub(crate) async fn index(db: &mut Db, chat: ChatId, events: &[Event]) -> Result<()> {
    for event in events {
        if let Body::Rewound { to } = event.body {
            db.unindex(chat, to, event.seq).await?;
        } else if let Some(text) = search::said(&event.body) {
            db.index(chat, event.seq, &search::terms(&text)).await?;
        }
    }
    Ok(())
}

pub(crate) async fn index_title(db: &mut Db, chat: ChatId, title: &str) -> Result<()> {
    db.unindex(chat, TITLE, TITLE).await?;
    Ok(db.index(chat, TITLE, &search::terms(title)).await?)
}

/// It is made for one project, and takes no argument that could name another.
pub(crate) struct SearchChats {
    pub app: App,
    pub caller: Caller,
    pub project: ProjectId,
    /// The one that searches, which is left out.
    pub chat: Option<ChatId>,
    /// The one that it is a step of, whose chats are left out too.
    pub task: Option<TaskId>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// Words that must all occur
    query: String,
}

impl Tool for SearchChats {
    type Input = Input;
    const NAME: &str = SEARCH_CHATS;
    const DESCRIPTION: &str = "Search what was said in this project's other chats.";
    const EFFECT: Effect = Effect::Reads;

    async fn run(&self, input: Input, _: Progress<'_>) -> Result<Output, ToolError> {
        let hits =
            self.app.hits(&self.caller, &input.query, Some(self.project), (self.chat, self.task), TOOL_HITS);
        let shown = |hit: Hit| {
            let text = if hit.text.len() <= TOOL_MESSAGE_BYTES { hit.text } else { hit.snippet };
            format!("[{}, in \"{}\"]\n{text}", hit.at.strftime("%F"), hit.title)
        };
        let found: Vec<_> = hits.await.map_err(ToolError::new)?.into_iter().map(shown).collect();
        Ok(if found.is_empty() {
            "[No other chat here has all of those words.]".into()
        } else {
            found.join("\n\n")
        }
        .into())
    }
}
