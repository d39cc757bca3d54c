//! The board's columns.

use workstead_core::{record::Caller, status::Statuses};

use crate::{App, Result, feed::Change};

impl App {
    pub async fn statuses(&self, caller: &Caller) -> Result<Statuses> {
        Ok(self.store.read().await?.statuses(caller).await?)
    }

    /// The chats of a status that is left out go where new chats start.
    pub async fn set_statuses(&self, caller: &Caller, statuses: Statuses) -> Result<Statuses> {
        let statuses = statuses.checked()?;
        let mut db = self.store.begin_in(caller).await?;
        for old in db.statuses(caller).await?.items {
            if statuses.items.iter().all(|new| new.id != old.id) {
                db.replace_status(caller, &old.id, statuses.first()).await?;
            }
        }
        db.set_statuses(caller, &statuses).await?;
        db.commit().await?;
        self.live.announce(caller, Change::Board);
        Ok(statuses)
    }
}
