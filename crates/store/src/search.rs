//! The full-text index. Its one query is all that is written twice.
//!
//! A passage begins with two tags, which no text can give: `#` and the hex id of its chat's project or agent, and the
//! same for its workspace. They let the index itself narrow a search to either.

use uuid::Uuid;
use workstead_core::{
    id::{ChatId, ProjectId, Seq, TaskId},
    record::{Caller, Owner},
};

use crate::{
    Db, Result,
    query::sql,
    sharing::{chat_open_to, checked_user},
};

/// The place of a chat's title among its passages.
pub const TITLE: Seq = 0;

#[derive(Debug, Clone, Copy)]
pub struct Search<'a> {
    /// As `search::query` makes them: a passage must have all.
    pub terms: &'a [String],
    /// The last term may be the start of a longer one.
    pub is_prefix: bool,
    pub project: Option<ProjectId>,
    pub except: Option<ChatId>,
    /// All the chats of this task are left out.
    pub except_task: Option<TaskId>,
}

macro_rules! hits {
    ($from:literal, $matches:literal, $newest:literal) => {
        concat!(
            "SELECT p.chat_id, p.seq FROM ",
            $from,
            " CROSS JOIN chats c WHERE ",
            $matches,
            " AND c.id = p.chat_id AND c.workspace_id = $2 AND c.deleted_at IS NULL
              AND (c.project_id = $3 OR $3 IS NULL) AND (c.id <> $4 OR $4 IS NULL)
              AND (COALESCE(c.origin, '') NOT LIKE $7 OR $7 IS NULL) AND ",
            chat_open_to!("$6"),
            " ORDER BY ",
            $newest,
            " DESC LIMIT $5"
        )
    };
}

fn tag(id: Uuid) -> String {
    format!("#{}", id.simple())
}

impl Db {
    /// A place that is indexed already stays as it is.
    pub async fn index(&mut self, chat: ChatId, seq: Seq, terms: &str) -> Result<()> {
        let insert = "INSERT INTO passages (org_id, chat_id, seq, terms)
                      SELECT org_id, id, $2, RTRIM(
                          REPLACE('#' || COALESCE(project_id, agent_id, unbound_from) || ' #' || workspace_id, '-', '')
                          || ' ' || $3)
                      FROM chats WHERE id = $1 ON CONFLICT DO NOTHING";
        sql!(insert, chat.to_string(), seq, terms).execute(self.link()).await?;
        Ok(())
    }

    pub(crate) async fn move_passages(&mut self, chat: ChatId, to: Owner) -> Result<()> {
        let update = "UPDATE passages SET terms = $2 || SUBSTR(terms, 34) WHERE chat_id = $1";
        sql!(update, chat.to_string(), tag(to.id())).execute(self.link()).await?;
        Ok(())
    }

    pub async fn unindex(&mut self, chat: ChatId, from: Seq, to: Seq) -> Result<()> {
        let delete = "DELETE FROM passages WHERE chat_id = $1 AND seq BETWEEN $2 AND $3";
        sql!(delete, chat.to_string(), from, to).execute(self.link()).await?;
        Ok(())
    }

    /// The newest passages that match.
    pub async fn search(
        &mut self,
        caller: &Caller,
        search: Search<'_>,
        limit: usize,
    ) -> Result<Vec<(ChatId, Seq)>> {
        let (select, quote, and, prefix) = if self.is_sqlite() {
            (
                hits!(
                    "passages_index i CROSS JOIN passages p",
                    "passages_index MATCH $1 AND p.id = i.rowid",
                    "i.rowid"
                ),
                '"',
                " ",
                "*",
            )
        } else {
            (hits!("passages p", "p.lexemes @@ CAST($1 AS TEXT)::TSQUERY", "p.id"), '\'', " & ", ":*")
        };
        let within = tag(search.project.map_or(caller.workspace.0, |project| project.0));
        let quoted: Vec<_> =
            [&within].into_iter().chain(search.terms).map(|term| format!("{quote}{term}{quote}")).collect();
        let query = quoted.join(and) + if search.is_prefix { prefix } else { "" };
        let (project, except) =
            (search.project.map(|id| id.to_string()), search.except.map(|id| id.to_string()));
        let rows = sql!(
            select,
            query,
            caller.workspace.to_string(),
            project,
            except,
            i64::try_from(limit).unwrap_or(i64::MAX),
            checked_user(caller),
            search.except_task.map(|id| format!("%{id}%"))
        )
        .slow()
        .fetch_all(self.link())
        .await?;
        rows.iter().map(|row| Ok((row.id("chat_id")?, row.integer("seq")?))).collect()
    }
}
