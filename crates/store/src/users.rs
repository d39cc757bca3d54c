//! Who is calling.

use uuid::Uuid;
use workstead_core::{id::UserId, record::Caller, run::RunRecord};

use crate::{Db, Result, query::sql, row::Row, sharing::chat_open_to};

/// Each member, once for every workspace that they may enter.
macro_rules! callers {
    ($more_columns:literal, $($rest:expr),+) => {
        concat!(
            "SELECT u.id, u.org_id, u.role, u.owns_install, w.id AS workspace_id, w.is_personal, w.is_shared",
            $more_columns,
            " FROM users u JOIN workspace_members m ON m.user_id = u.id AND u.removed_at IS NULL
              JOIN workspaces w ON w.id = m.workspace_id AND w.deleted_at IS NULL ",
            $($rest),+
        )
    };
}

/// Picks the workspace that the id `$1` belongs to, else the personal one.
macro_rules! holder_or_personal {
    () => {
        " AND (w.is_personal = 1 OR w.id IN (
                   SELECT workspace_id FROM chats WHERE id = $1
         UNION ALL SELECT workspace_id FROM chats WHERE id = (SELECT chat_id FROM runs WHERE id = $1)
         UNION ALL SELECT workspace_id FROM projects WHERE id = $1
         UNION ALL SELECT workspace_id FROM projects WHERE id = (SELECT project_id FROM decisions WHERE id = $1)
         UNION ALL SELECT workspace_id FROM copies WHERE id = $1
         UNION ALL SELECT workspace_id FROM agents WHERE id = $1
         UNION ALL SELECT workspace_id FROM tasks WHERE id = $1
         UNION ALL SELECT workspace_id FROM proposals WHERE id = $1
         UNION ALL SELECT workspace_id FROM modes WHERE id = $1
         UNION ALL SELECT workspace_id FROM skills WHERE id = $1
         UNION ALL SELECT workspace_id FROM approvals WHERE id = $1
         UNION ALL SELECT workspace_id FROM trash WHERE id = $1))
         ORDER BY w.is_personal LIMIT 1"
    };
}

pub(crate) use {callers, holder_or_personal};

pub(crate) fn caller(row: &Row) -> Result<Caller> {
    Ok(Caller {
        user: row.id("id")?,
        org: row.id("org_id")?,
        workspace: row.id("workspace_id")?,
        in_personal: row.flag("is_personal")?,
        in_shared: row.flag("is_shared")?,
        role: row.word("role")?,
        owns_install: row.flag("owns_install")?,
    })
}

impl Db {
    pub async fn install_owner(&mut self) -> Result<Option<Caller>> {
        let select = sql!(callers!("", "WHERE u.owns_install = 1 AND w.is_personal = 1"));
        select.fetch_optional(self.link()).await?.as_ref().map(caller).transpose()
    }

    /// In the workspace of theirs that holds a thing with this id, and if none does in their personal one.
    pub async fn member(&mut self, user: UserId, holding: Option<Uuid>) -> Result<Caller> {
        self.maybe_member(user, holding).await?.ok_or(crate::Error::Gone)
    }

    /// `None` for one who has been removed.
    pub async fn maybe_member(&mut self, user: UserId, holding: Option<Uuid>) -> Result<Option<Caller>> {
        let select = callers!("", "WHERE u.id = $2", holder_or_personal!());
        sql!(select, holding.map(String::from), user.to_string())
            .fetch_optional(self.link())
            .await?
            .as_ref()
            .map(caller)
            .transpose()
    }

    /// Who a run acts as, in its chat's workspace. `None` if they no longer take part there. In a shared one
    /// others write to the run too, so it has none of the install owner's rights.
    pub async fn runner(&mut self, run: &RunRecord) -> Result<Option<Caller>> {
        let select = callers!(
            "",
            "WHERE u.id = $2 AND w.id = (SELECT workspace_id FROM chats c WHERE c.id = $1 AND ",
            chat_open_to!("$2"),
            ")"
        );
        let row =
            sql!(select, run.chat.to_string(), run.user.to_string()).fetch_optional(self.link()).await?;
        let found = row.as_ref().map(caller).transpose()?;
        Ok(found.map(|caller| Caller { owns_install: caller.owns_install && !caller.in_shared, ..caller }))
    }
}
