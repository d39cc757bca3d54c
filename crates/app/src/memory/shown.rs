//! Entries as people see them, with where each came from.

use std::collections::{HashMap, hash_map::Entry::Vacant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    id::{ChatId, EntryId, RunId, UserId, WorkspaceId},
    memory::{EntryAuthor, EntryRecord, RunLink, text::cues},
    record::Caller,
};
use workstead_store::Db;

use crate::{App, Result, sharing::Participant};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = MemoryEntry)]
pub struct Entry {
    pub id: EntryId,
    pub text: String,
    /// Other words that it is found by.
    pub cues: Vec<String>,
    pub author: EntryAuthor,
    /// Who wrote it, or whom the agent was working for.
    pub user_id: UserId,
    /// Their name. Null if they have left.
    pub member: Option<String>,
    /// The agent's name at the time, if one with a name wrote it.
    pub agent: Option<String>,
    /// Null also if the chat is deleted, or is not the caller's to see.
    pub run: Option<EntryRun>,
    /// An undo or a redo has brought it back.
    pub restored: bool,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    pub retired: bool,
    pub retirement: Option<EntryRetirement>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct EntryRun {
    pub id: RunId,
    pub chat_id: ChatId,
    pub workspace_id: WorkspaceId,
    /// Where it starts in the chat's log.
    pub seq: i64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct EntryRetirement {
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    pub replaced_by: Option<Successor>,
    pub run: Option<EntryRun>,
    /// It was retired by an undo or a redo of `run`, and not by the run itself.
    pub by_undo: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Successor {
    pub id: EntryId,
    pub text: String,
    pub author: EntryAuthor,
}

/// Asks once for each member and each run.
struct Lookups<'a> {
    db: Db,
    caller: &'a Caller,
    names: HashMap<UserId, Option<String>>,
    runs: HashMap<RunId, Option<EntryRun>>,
}

impl App {
    pub(super) async fn show_entries(
        &self,
        caller: &Caller,
        records: Vec<EntryRecord>,
    ) -> Result<Vec<Entry>> {
        let mut lookups =
            Lookups { db: self.store.read().await?, caller, names: HashMap::new(), runs: HashMap::new() };
        let mut entries = Vec::new();
        for record in records {
            entries.push(lookups.entry(record).await?);
        }
        Ok(entries)
    }
}

impl Lookups<'_> {
    async fn entry(&mut self, record: EntryRecord) -> Result<Entry> {
        let EntryRecord { id, scope, text, author, user, agent, run, original, created_at, .. } = record;
        let mut retirement = None;
        if let Some(how) = record.retirement {
            let successor = match how.by {
                Some(by) => self.db.entry(scope, by).await?,
                None => None,
            };
            let replaced_by =
                successor.map(|EntryRecord { id, text, author, .. }| Successor { id, text, author });
            let run = self.run(how.run).await?;
            retirement = Some(EntryRetirement { at: how.at, replaced_by, run, by_undo: how.is_undo });
        }
        Ok(Entry {
            id,
            text,
            cues: cues(&record.cues).chain(cues(&record.later_cues)).map(Into::into).collect(),
            author,
            user_id: user,
            member: self.name(user).await?,
            agent: Some(agent).filter(|name| !name.is_empty()),
            run: self.run(run).await?,
            restored: original.is_some(),
            created_at,
            retired: retirement.is_some(),
            retirement,
        })
    }

    async fn name(&mut self, user: UserId) -> Result<Option<String>> {
        if let Vacant(unknown) = self.names.entry(user) {
            let member = self.db.member_record(self.caller.org, user).await?;
            unknown.insert(member.map(|member| Participant::from(member).name));
        }
        Ok(self.names[&user].clone())
    }

    async fn run(&mut self, link: Option<RunLink>) -> Result<Option<EntryRun>> {
        let Some(RunLink { chat_id, run_id: id }) = link else { return Ok(None) };
        if let Vacant(unknown) = self.runs.entry(id) {
            let found = self.db.whereabouts(self.caller.user, id).await?;
            unknown.insert(found.map(|(workspace_id, seq)| EntryRun { id, chat_id, workspace_id, seq }));
        }
        Ok(self.runs[&id])
    }
}
