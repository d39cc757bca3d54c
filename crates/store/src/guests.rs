//! The chats that hold guests' changes.

use jiff::Timestamp;
use workstead_core::{
    id::{ChatId, ProjectId},
    record::Caller,
    run::GUEST,
};

use crate::{Db, Result, query::sql};

impl Db {
    /// The caller's latest chat of this title in a project, if it has been active since then or has a change under way.
    /// One that a person has gone on in is theirs.
    pub async fn guest_chat(
        &mut self,
        caller: &Caller,
        project: ProjectId,
        title: &str,
        since: Timestamp,
    ) -> Result<Option<ChatId>> {
        let select = sql!(
            "SELECT id FROM chats
             WHERE project_id = $1 AND deleted_at IS NULL AND user_id = $3 AND title = $4
               AND (updated_at > $2 OR EXISTS (SELECT 1 FROM runs WHERE chat_id = chats.id AND outcome IS NULL))
               AND NOT EXISTS (SELECT 1 FROM runs r WHERE r.chat_id = chats.id AND r.model <> $5)
             ORDER BY updated_at DESC LIMIT 1",
            project.to_string(),
            since.as_millisecond(),
            caller.user.to_string(),
            title,
            GUEST,
        );
        select.fetch_optional(self.link()).await?.map(|row| row.id("id")).transpose()
    }
}
