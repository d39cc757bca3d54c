use jiff::Timestamp;
use sqlx::any::AnyRow;
use workstead_core::{
    id::{AgentId, ChatId, OrgId, ProjectId, WorkspaceId},
    name::UNTITLED,
    record::{Caller, Chat, Cursor, Trashed},
};

use crate::{
    Db, Result,
    row::{Columns, sql},
};

#[derive(Debug, Clone, Copy)]
pub enum ChatFilter {
    All,
    Project(ProjectId),
    Home(AgentId),
}

#[derive(Debug, PartialEq, Eq)]
pub struct PurgedChat {
    pub id: ChatId,
    pub org: OrgId,
    pub workspace: WorkspaceId,
}

/// What is `None` stays as it is.
#[derive(Debug, Default)]
pub struct ChatChange<'a> {
    pub title: Option<&'a str>,
    /// Holds only if the chat has no title yet.
    pub first_title: Option<&'a str>,
    pub model: Option<&'a str>,
    pub active_at: Option<Timestamp>,
}

macro_rules! chats {
    ($($rest:literal),*) => {
        concat!(
            "SELECT c.*,
                 (SELECT id FROM runs WHERE chat_id = c.id AND outcome IS NULL) AS active_run_id,
                 (SELECT id FROM runs WHERE chat_id = c.id LIMIT 1) AS any_run_id
             FROM chats c WHERE deleted_at IS NULL AND workspace_id = $1 AND ",
            $($rest),*
        )
    };
}

macro_rules! page_of_chats {
    ($filter:literal) => {
        chats!($filter, " = $2 AND (updated_at, id) < ($3, $4) ORDER BY updated_at DESC, id DESC LIMIT $5")
    };
}

fn chat(row: &AnyRow) -> Result<Chat> {
    Ok(Chat {
        id: row.id("id")?,
        title: title(row)?,
        project_id: row.maybe_id("project_id")?,
        agent_id: row.maybe_id("agent_id")?,
        status: row.text("status")?,
        model: row.maybe_text("model")?,
        active_run_id: row.maybe_id("active_run_id")?,
        empty: row.maybe_text("any_run_id")?.is_none(),
        created_at: row.time("created_at")?,
        updated_at: row.time("updated_at")?,
    })
}

fn title(row: &AnyRow) -> Result<String> {
    Ok(row.maybe_text("title")?.unwrap_or_else(|| UNTITLED.into()))
}

impl Db {
    pub async fn insert_chat(&mut self, caller: &Caller, chat: &Chat) -> Result<()> {
        sql!(
            "INSERT INTO chats
                 (id, org_id, workspace_id, project_id, agent_id, title, status, model, created_at, updated_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
            chat.id.to_string(),
            caller.org.to_string(),
            caller.workspace.to_string(),
            chat.project_id.map(|id| id.to_string()),
            chat.agent_id.map(|id| id.to_string()),
            Some(chat.title.as_str()).filter(|title| *title != UNTITLED),
            &chat.status,
            chat.model.as_deref(),
            chat.created_at.as_millisecond(),
            chat.updated_at.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn chat(&mut self, caller: &Caller, id: ChatId) -> Result<Option<Chat>> {
        let select = sql!(chats!("id = $2"), caller.workspace.to_string(), id.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(chat).transpose()
    }

    /// Most recently active first.
    pub async fn chats(
        &mut self,
        caller: &Caller,
        filter: ChatFilter,
        after: Cursor,
        limit: u32,
    ) -> Result<Vec<Chat>> {
        let (select, key) = match filter {
            ChatFilter::All => (page_of_chats!("org_id"), caller.org.to_string()),
            ChatFilter::Project(id) => (page_of_chats!("project_id"), id.to_string()),
            ChatFilter::Home(id) => (page_of_chats!("agent_id"), id.to_string()),
        };
        let workspace = caller.workspace.to_string();
        let select = sql!(select, workspace, key, after.millis, after.id.to_string(), i64::from(limit));
        select.fetch_all(self.link()).await?.iter().map(chat).collect()
    }

    /// Whether the chat was found. In a transaction this also locks it, so others who change it wait their turn.
    pub async fn update_chat(&mut self, caller: &Caller, id: ChatId, change: ChatChange<'_>) -> Result<bool> {
        let update = sql!(
            "UPDATE chats SET title = COALESCE($3, title, $4), model = COALESCE($5, model),
                 updated_at = COALESCE($6, updated_at)
             WHERE workspace_id = $1 AND id = $2 AND deleted_at IS NULL",
            caller.workspace.to_string(),
            id.to_string(),
            change.title,
            change.first_title,
            change.model,
            change.active_at.map(Timestamp::as_millisecond),
        );
        Ok(update.execute(self.link()).await?.rows_affected() == 1)
    }

    /// Moves a chat into the trash, or with `None` out of it. Whether it was found.
    pub async fn set_chat_deleted(
        &mut self,
        caller: &Caller,
        id: ChatId,
        at: Option<Timestamp>,
    ) -> Result<bool> {
        let update = "UPDATE chats SET deleted_at = $3 WHERE workspace_id = $1 AND id = $2";
        let update =
            sql!(update, caller.workspace.to_string(), id.to_string(), at.map(Timestamp::as_millisecond));
        Ok(update.execute(self.link()).await?.rows_affected() == 1)
    }

    /// Most recently deleted first.
    pub async fn trash(&mut self, caller: &Caller, after: Cursor, limit: u32) -> Result<Vec<Trashed>> {
        let select = "SELECT id, title, deleted_at FROM chats
                      WHERE workspace_id = $1 AND deleted_at IS NOT NULL AND (deleted_at, id) < ($2, $3)
                      ORDER BY deleted_at DESC, id DESC LIMIT $4";
        let select =
            sql!(select, caller.workspace.to_string(), after.millis, after.id.to_string(), i64::from(limit));
        let rows = select.fetch_all(self.link()).await?;
        let trashed = |row: &AnyRow| {
            Ok(Trashed { id: row.id("id")?, name: title(row)?, deleted_at: row.time("deleted_at")? })
        };
        rows.iter().map(trashed).collect()
    }

    /// Removes for good the chats deleted before a time, with their runs and events, and says which they were.
    pub async fn purge_chats(&mut self, before: Timestamp) -> Result<Vec<PurgedChat>> {
        let delete = "DELETE FROM chats WHERE deleted_at < $1 RETURNING id, org_id, workspace_id";
        let rows = sql!(delete, before.as_millisecond()).fetch_all(self.link()).await?;
        rows.iter()
            .map(|row| {
                Ok(PurgedChat {
                    id: row.id("id")?,
                    org: row.id("org_id")?,
                    workspace: row.id("workspace_id")?,
                })
            })
            .collect()
    }
}
