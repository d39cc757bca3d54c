//! Memory: reading entries and adding to them, for people and for runs.

mod briefing;
mod company;
mod cues;
mod decision;
mod recall;
mod secrets;
mod selection;
mod settings;
mod shown;
mod tools;
mod undo;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    id::{EntryId, ProjectId},
    member::Role,
    memory::{CannotRetire, EntryAuthor, EntryRecord, Retirement, Scope, text},
    record::{Caller, Cursor, Owner},
};
use workstead_store::Db;

pub use self::{
    company::{CompanyQuery, ListedAudience, WhichAudience},
    settings::{MemorySettings, MemorySettingsChange},
    shown::Entry,
};
pub(crate) use self::{
    selection::queue_selection,
    tools::{Desk, has_remembered},
    undo::{keep_in_step, take_back},
};
use crate::{App, Error, Page, Paging, Result, feed::Change, member, new_id, now, page::page_size};

/// How many entries are looked through for one that says the very same.
const ALIKE: usize = 10;
/// In one memory, with the retired ones. No quota counts entries.
pub(crate) const MAX_ENTRIES: u32 = 250_000;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = NewMemoryEntry)]
pub struct NewEntry {
    pub text: String,
    /// Other words to find it by: 12 at most, of up to 60 characters each. Company memory takes none.
    #[serde(default)]
    pub cues: Vec<String>,
    /// The entry that this one corrects.
    pub retires: Option<EntryId>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MemoryQuery {
    /// Gives the live entries that a run would recall for this, best first, on one page.
    pub q: Option<String>,
    /// Without `q`: lists the retired entries too.
    pub retired: Option<bool>,
}

/// With no project, each of these means the caller's personal memory.
impl App {
    /// The newest first, unless they are searched.
    pub async fn memory(
        &self,
        caller: &Caller,
        project: Option<&str>,
        query: &MemoryQuery,
        paging: &Paging,
    ) -> Result<Page<Entry>> {
        let scope = self.scope(caller, project).await?;
        let Page { items, next } = if let Some(words) = query.q.as_ref().filter(|q| !q.trim().is_empty()) {
            self.recall(caller, scope, words, page_size(paging.limit) as usize).await?.into_iter().collect()
        } else {
            let (with_retired, mut db) = (query.retired == Some(true), self.store.read().await?);
            let records = db.entries(scope, with_retired, paging.cursor()?, paging.rows()).await?;
            paging.page(records, |entry| Cursor::new(entry.created_at, entry.id.0))
        };
        Ok(Page { items: self.show_entries(caller, items).await?, next })
    }

    /// Adds an entry as a person's decision.
    pub async fn add_entry(&self, caller: &Caller, project: Option<&str>, new: NewEntry) -> Result<Entry> {
        member::require(caller, Role::Member)?;
        let scope = self.scope(caller, project).await?;
        let owners = match scope {
            Scope::Project(id) => vec![Owner::Project(id)],
            Scope::Personal(_) | Scope::Company(_) => {
                self.agents(caller).await?.items.iter().map(|agent| Owner::Agent(agent.id)).collect()
            }
        };
        let secrets = self.secrets(caller, &owners).await?;
        let (text, cues) =
            (secrets.entry_text(&new.text)?, text::all_cues(&secrets.mask(&new.cues.join("\n")))?);
        let entry = self
            .commit_entry(caller, EntryRecord { text, cues, ..blank(caller, scope) }, new.retires)
            .await?;
        self.show_entries(caller, vec![entry]).await?.pop().ok_or_else(no_such_entry)
    }

    async fn scope(&self, caller: &Caller, project: Option<&str>) -> Result<Scope> {
        Ok(match project {
            Some(key) => Scope::Project(self.project_record(caller, key).await?.id),
            None => Scope::Personal(caller.user),
        })
    }

    /// Adds the one and retires the other, or does neither.
    async fn commit_entry(
        &self,
        caller: &Caller,
        new: EntryRecord,
        retires: Option<EntryId>,
    ) -> Result<EntryRecord> {
        let is_correction = new.author == EntryAuthor::Person && retires.is_some();
        if !is_correction && self.is_memory_full(new.scope).await? {
            return Err(memory_full());
        }
        let mut db = self.store.begin().await?;
        let new = put_entry(&mut db, caller, new, retires).await?;
        db.commit().await?;
        self.announce_memory(caller, new.scope.project());
        Ok(new)
    }

    async fn is_memory_full(&self, scope: Scope) -> Result<bool> {
        let index = self.store.read().await?.recall_index(scope.id()).await?;
        Ok(index.is_some_and(|index| index.entries >= MAX_ENTRIES))
    }

    /// The live entry that has this text already, so that agents do not pile up repeats.
    async fn same_entry(&self, caller: &Caller, scope: Scope, text: &str) -> Result<Option<EntryRecord>> {
        Ok(self.recall(caller, scope, text, ALIKE).await?.into_iter().find(|entry| entry.text == text))
    }

    pub(crate) fn announce_memory(&self, caller: &Caller, project: Option<ProjectId>) {
        self.embed_in_background(caller.org);
        self.live.announce(caller, Change::Memory { project });
    }
}

/// `db` is a transaction.
async fn put_entry(
    db: &mut Db,
    caller: &Caller,
    mut new: EntryRecord,
    retires: Option<EntryId>,
) -> Result<EntryRecord> {
    let old = match retires {
        Some(id) => Some(db.entry(new.scope, id).await?.ok_or_else(no_such_entry)?),
        None => None,
    };
    if let Some(old) = &old {
        follow(&mut new, old);
        old.check_retirement(Some(&new))?;
    }
    db.add_entry(caller.org, &new).await?;
    if let Some(old) = &old
        && !replace(db, old, &new).await?
    {
        return Err(CannotRetire::Retired.into());
    }
    Ok(new)
}

/// A person's new entry, with no text yet.
fn blank(caller: &Caller, scope: Scope) -> EntryRecord {
    EntryRecord {
        id: new_id(),
        scope,
        text: String::new(),
        cues: String::new(),
        later_cues: String::new(),
        author: EntryAuthor::Person,
        user: caller.user,
        agent: String::new(),
        run: None,
        original: None,
        created_at: now(),
        retirement: None,
    }
}

/// Makes an entry later than another, also within a millisecond or with a clock that was set back.
fn follow(new: &mut EntryRecord, old: &EntryRecord) {
    new.created_at = new.created_at.max(old.created_at + Duration::from_millis(1));
}

async fn replace(db: &mut Db, old: &EntryRecord, new: &EntryRecord) -> Result<bool> {
    let how = Retirement { by: Some(new.id), run: new.run, is_undo: false, at: new.created_at };
    Ok(db.retire_entry(old, &how).await?)
}

fn memory_full() -> Error {
    let detail = format!(
        "This memory has reached its {MAX_ENTRIES} entries. A person can still correct one. Keep what is new in notes."
    );
    Error::conflict("memory-full", detail)
}

fn no_such_entry() -> Error {
    Error::not_found("such entry in this memory")
}

impl From<CannotRetire> for Error {
    fn from(error: CannotRetire) -> Self {
        Self::conflict(if error == CannotRetire::Retired { "retired" } else { "cannot-retire" }, error)
    }
}

impl From<text::BadText> for Error {
    fn from(error: text::BadText) -> Self {
        Self::invalid("invalid", error)
    }
}
