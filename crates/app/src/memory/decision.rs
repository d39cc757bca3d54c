//! A person's decision, as an entry that is stored in the same transaction as the decision.

use workstead_core::{
    id::ProjectId,
    memory::{EntryRecord, Scope},
    record::{Caller, Owner},
};

use super::blank;
use crate::{App, Result};

impl App {
    /// Only reads. `None` if the memory is full, which must not keep anyone from deciding.
    pub(crate) async fn persons_entry(
        &self,
        caller: &Caller,
        project: ProjectId,
        text: &str,
    ) -> Result<Option<EntryRecord>> {
        let scope = Scope::Project(project);
        if self.is_memory_full(scope).await? {
            return Ok(None);
        }
        let text = self.secrets(caller, &[Owner::Project(project)]).await?.entry_text(text)?;
        Ok(Some(EntryRecord { text, ..blank(caller, scope) }))
    }
}
