use jiff::Timestamp;
use sqlx::AssertSqlSafe;
use uuid::Uuid;
use workstead_core::{
    id::{AgentId, ChatId, ProjectId},
    name::UNTITLED,
    record::{Caller, Chat, Cursor, Owner},
    tools::Switches,
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json},
    sharing::{chat_open_to, checked_user},
};

#[derive(Debug, Clone, Copy, Default)]
pub struct ChatFilter<'a> {
    pub owner: Option<Owner>,
    pub status: Option<&'a str>,
    pub only_unbound: bool,
    pub only_pinned: bool,
    /// The archived chats instead of the others.
    pub archived: bool,
}

/// What is `None` stays as it is.
#[derive(Debug, Default)]
pub struct ChatChange<'a> {
    pub title: Option<&'a str>,
    /// Holds only if the chat has no title yet.
    pub first_title: Option<&'a str>,
    /// Empty clears it.
    pub model: Option<&'a str>,
    pub mode: Option<&'a str>,
    pub tools: Option<&'a Switches>,
    pub status: Option<&'a str>,
    pub pinned: Option<bool>,
    pub archived: Option<bool>,
    pub prompt: Option<&'a str>,
    pub active_at: Option<Timestamp>,
    /// Voids the system prompt that it has.
    pub reload: bool,
}

/// The values of `project_id` and `agent_id`.
fn columns(owner: Owner) -> (Option<String>, Option<String>) {
    (owner.project().as_ref().map(ProjectId::to_string), owner.agent().as_ref().map(AgentId::to_string))
}

/// A task's page leads to the chats of its steps, for as long as they are in its project.
const NO_STEPS: &str = r#" AND (origin IS NULL OR project_id IS NULL OR origin NOT LIKE '{"type":"step"%')"#;

macro_rules! chats {
    ($user:literal, $rest:literal) => {
        concat!(
            "SELECT c.*,
                 (SELECT id FROM runs WHERE chat_id = c.id AND outcome IS NULL) AS active_run_id,
                 (SELECT COUNT(*) FROM events WHERE chat_id = c.id AND seq = 1) AS has_events
             FROM chats c WHERE deleted_at IS NULL AND ",
            chat_open_to!($user),
            " AND ",
            $rest
        )
    };
}

fn chat(row: &Row) -> Result<Chat> {
    Ok(Chat {
        id: row.id("id")?,
        title: row.maybe_text("title")?.unwrap_or_else(|| UNTITLED.into()),
        project_id: row.maybe_id("project_id")?,
        agent_id: row.maybe_id("agent_id")?,
        with_agent: row.maybe_id("with_agent")?,
        parent_id: row.maybe_id("parent_id")?,
        origin: row.maybe_json("origin")?,
        copy_id: row.maybe_id("copy_id")?,
        private_copy: row.flag("private_copy")?,
        status: row.text("status")?,
        mode: row.text("mode")?,
        tools: row.json("tools")?,
        reloaded_at: row.integer("reloaded_at")?,
        model: row.maybe_text("model")?,
        active_run_id: row.maybe_id("active_run_id")?,
        empty: !row.flag("has_events")?,
        pinned: row.flag("pinned")?,
        archived: row.flag("archived")?,
        prompt: row.json("prompt")?,
        created_at: row.time("created_at")?,
        updated_at: row.time("updated_at")?,
    })
}

impl Db {
    pub async fn insert_chat(&mut self, caller: &Caller, chat: &Chat) -> Result<()> {
        sql!(
            "INSERT INTO chats
                 (id, org_id, workspace_id, project_id, agent_id, title, status, model, created_at, updated_at,
                  mode, tools, prompt, reloaded_at, user_id, parent_id, origin, copy_id, private_copy, with_agent)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)",
            chat.id.to_string(),
            caller.org.to_string(),
            caller.workspace.to_string(),
            chat.project_id.map(|id| id.to_string()),
            chat.agent_id.map(|id| id.to_string()),
            Some(chat.title.as_str()).filter(|title| *title != UNTITLED),
            &chat.status,
            chat.model.as_deref(),
            chat.created_at.as_millisecond(),
            chat.updated_at.as_millisecond(), &chat.mode, json(&chat.tools)?, json(&chat.prompt)?, chat.reloaded_at,
            caller.user.to_string(),
            chat.parent_id.map(|id| id.to_string()),
            chat.origin.as_ref().map(json).transpose()?,
            chat.copy_id.map(|id| id.to_string()),
            i64::from(chat.private_copy),
            chat.with_agent.map(|id| id.to_string()),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn chat(&mut self, caller: &Caller, id: ChatId) -> Result<Option<Chat>> {
        let select = sql!(
            chats!("$3", "workspace_id = $1 AND id = $2"),
            caller.workspace.to_string(),
            id.to_string(),
            checked_user(caller)
        );
        select.fetch_optional(self.link()).await?.as_ref().map(chat).transpose()
    }

    /// Most recently active first. Sub-agents' and unpinned steps' chats are left out, and so are other people's
    /// blank ones, so that nobody takes one for their own.
    pub async fn chats(
        &mut self,
        caller: &Caller,
        filter: ChatFilter<'_>,
        after: Cursor,
        limit: u32,
    ) -> Result<Vec<Chat>> {
        // Only the conditions that apply are spelled out, so that the planner can pick the index for them.
        let mut text =
            String::from(chats!("$8", "archived = $5 AND parent_id IS NULL AND (updated_at, id) < ($2, $3)"));
        text += match filter.owner {
            // The `||` keeps SQLite off the workspace's far larger index.
            Some(Owner::Project(_)) => " AND workspace_id || '' = $1 AND project_id = $6",
            Some(Owner::Agent(_)) => " AND workspace_id || '' = $1 AND agent_id = $6",
            None if filter.only_unbound => {
                " AND workspace_id || '' = $1 AND org_id = $6 AND unbound_from IS NOT NULL"
            }
            None => " AND workspace_id = $1 AND org_id = $6",
        };
        text += if filter.status.is_some() { " AND status = $7" } else { " AND $7 = ''" };
        text += if filter.only_pinned { " AND pinned = 1" } else { NO_STEPS };
        if caller.in_shared {
            text += " AND (user_id = $8 OR title IS NOT NULL OR EXISTS (SELECT 1 FROM events WHERE chat_id = c.id))";
        }
        text += " ORDER BY updated_at DESC, id DESC LIMIT $4";
        let select = sql!(
            AssertSqlSafe(text),
            caller.workspace.to_string(),
            after.millis,
            after.id.to_string(),
            i64::from(limit),
            i64::from(filter.archived),
            filter.owner.map_or(caller.org.0, Owner::id).to_string(),
            filter.status.unwrap_or_default(),
            checked_user(caller),
        );
        select.fetch_all(self.link()).await?.iter().map(chat).collect()
    }

    /// Oldest first, with the archived ones and those of sub-agents and steps.
    pub async fn chats_of_project(&mut self, caller: &Caller, project: ProjectId) -> Result<Vec<Chat>> {
        let select = chats!("$3", "workspace_id || '' = $1 AND project_id = $2 ORDER BY created_at, id");
        let select = sql!(select, caller.workspace.to_string(), project.to_string(), checked_user(caller));
        select.slow().fetch_all(self.link()).await?.iter().map(chat).collect()
    }

    pub async fn replace_status(&mut self, caller: &Caller, old: &str, new: &str) -> Result<()> {
        let update = "UPDATE chats SET status = $3 WHERE workspace_id = $1 AND status = $2";
        sql!(update, caller.workspace.to_string(), old, new).execute(self.link()).await?;
        Ok(())
    }

    /// Whether the chat was found. In a transaction this also locks it, so others who change it wait their turn.
    pub async fn update_chat(&mut self, caller: &Caller, id: ChatId, change: ChatChange<'_>) -> Result<bool> {
        let update = sql!(
            concat!("UPDATE chats AS c SET title = COALESCE($3, title, $4), model = NULLIF(COALESCE($5, model), ''),
                 updated_at = COALESCE($6, updated_at), mode = COALESCE($7, mode), tools = COALESCE($8, tools),
                 status = COALESCE($10, status), pinned = COALESCE($11, pinned), archived = COALESCE($12, archived),
                 prompt = COALESCE($13, prompt),
                 reloaded_at = CASE WHEN $9 = 0 THEN reloaded_at
                                    ELSE (SELECT COALESCE(MAX(seq), 0) FROM events WHERE chat_id = $2) END
             WHERE workspace_id = $1 AND id = $2 AND deleted_at IS NULL AND ", chat_open_to!("$14")),
            caller.workspace.to_string(),
            id.to_string(),
            change.title,
            change.first_title,
            change.model,
            change.active_at.map(Timestamp::as_millisecond), change.mode, change.tools.map(json).transpose()?, i64::from(change.reload), change.status, change.pinned.map(i64::from), change.archived.map(i64::from), change.prompt.as_ref().map(json).transpose()?,
            checked_user(caller),
        );
        Ok(update.execute(self.link()).await?.rows_affected() == 1)
    }

    /// Marks a chat and its sub-agents' as deleted, or with `None` as not. Whether it was found.
    pub async fn set_chat_deleted(
        &mut self,
        caller: &Caller,
        id: ChatId,
        at: Option<Timestamp>,
    ) -> Result<bool> {
        let update =
            "UPDATE chats SET deleted_at = $3 WHERE workspace_id = $1 AND (id = $2 OR parent_id = $2)";
        let update =
            sql!(update, caller.workspace.to_string(), id.to_string(), at.map(Timestamp::as_millisecond));
        Ok(update.execute(self.link()).await?.rows_affected() > 0)
    }

    pub async fn move_chat(&mut self, caller: &Caller, id: ChatId, to: Owner) -> Result<()> {
        let update = "UPDATE chats SET project_id = $3, agent_id = $4, unbound_from = NULL, origin = NULL, copy_id = NULL,
                          with_agent = CASE WHEN $4 IS NULL THEN with_agent END
                      WHERE workspace_id = $1 AND (id = $2 OR parent_id = $2)";
        let (project, agent) = columns(to);
        sql!(update, caller.workspace.to_string(), id.to_string(), project, agent)
            .execute(self.link())
            .await?;
        self.move_passages(id, to).await
    }

    pub async fn set_chat_agent(&mut self, id: ChatId, agent: Option<AgentId>) -> Result<()> {
        let update = "UPDATE chats SET with_agent = $2 WHERE id = $1";
        sql!(update, id.to_string(), agent.map(|id| id.to_string())).execute(self.link()).await?;
        Ok(())
    }

    /// Takes all chats out of a project or home, and with a time deletes them too. False if one is running.
    pub async fn unbind_chats(&mut self, from: Owner, deleted_at: Option<Timestamp>) -> Result<bool> {
        let update = "UPDATE chats SET project_id = NULL, agent_id = NULL, unbound_from = $1, deleted_at = COALESCE(deleted_at, $2)
                      WHERE project_id = $1 OR agent_id = $1";
        sql!(update, from.id().to_string(), deleted_at.map(Timestamp::as_millisecond))
            .execute(self.link())
            .await?;
        // Asked once the chats are locked, so that no run can start after the answer.
        let select = "SELECT r.id FROM runs r JOIN chats c ON c.id = r.chat_id WHERE r.outcome IS NULL AND c.unbound_from = $1";
        Ok(sql!(select, from.id().to_string()).fetch_optional(self.link()).await?.is_none())
    }

    /// Undoes [`Self::unbind_chats`]. A chat that is in the trash by itself stays there.
    pub async fn rebind_chats(&mut self, caller: &Caller, to: Owner) -> Result<()> {
        let update = "UPDATE chats SET project_id = $3, agent_id = $4, unbound_from = NULL,
                          deleted_at = (SELECT deleted_at FROM trash WHERE trash.id = COALESCE(chats.parent_id, chats.id))
                      WHERE org_id = $1 AND unbound_from = $2 AND workspace_id || '' = $5";
        let (project, agent) = columns(to);
        sql!(
            update,
            caller.org.to_string(),
            to.id().to_string(),
            project,
            agent,
            caller.workspace.to_string()
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// Removes for good, with their runs and events, the deleted chats that went with one item of the trash.
    pub async fn purge_chats(&mut self, caller: &Caller, item: Uuid) -> Result<Vec<ChatId>> {
        let delete = "DELETE FROM chats
                      WHERE deleted_at IS NOT NULL AND (id = $2 OR parent_id = $2 OR (org_id = $1 AND unbound_from = $2))
                        AND workspace_id || '' = $3
                        AND NOT EXISTS (SELECT 1 FROM trash WHERE trash.id = COALESCE(chats.parent_id, chats.id))
                      RETURNING id";
        sql!(delete, caller.org.to_string(), item.to_string(), caller.workspace.to_string())
            .slow()
            .fetch_all(self.link())
            .await?
            .iter()
            .map(|row| row.id("id"))
            .collect()
    }
}
