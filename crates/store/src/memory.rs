//! Memory's entries. Triggers refuse to change one, and to delete one before its owner has gone for good.

use std::{collections::BTreeSet, fmt::Display};

use jiff::Timestamp;
use sqlx::AssertSqlSafe;
use uuid::Uuid;
use workstead_core::{
    id::{EntryId, OrgId, RunId},
    memory::{EntryRecord, Retirement, RunLink, Scope},
    record::Cursor,
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, word},
};

/// Selects what [`entry`] reads, from the entries `e` and their retirements `r`.
macro_rules! entries {
    ($($rest:expr),+) => {
        concat!(
            "SELECT e.*, r.by_entry, r.chat_id AS retired_in, r.run_id AS retired_by,
                    COALESCE(r.is_undo, -1) AS is_undo, COALESCE(r.at, 0) AS retired_at,
                    (SELECT cues FROM later_cues WHERE entry_id = e.id) AS later_cues
             FROM entries e LEFT JOIN retirements r ON r.entry_id = e.id ",
            $($rest),+
        )
    };
}
pub(crate) use entries;

fn link(row: &Row, chat: &str, run: &str) -> Result<Option<RunLink>> {
    Ok(row.maybe_id(chat)?.zip(row.maybe_id(run)?).map(|(chat_id, run_id)| RunLink { chat_id, run_id }))
}

pub(crate) fn entry(row: &Row) -> Result<EntryRecord> {
    let retirement = Retirement {
        by: row.maybe_id("by_entry")?,
        run: link(row, "retired_in", "retired_by")?,
        is_undo: row.flag("is_undo")?,
        at: row.time("retired_at")?,
    };
    Ok(EntryRecord {
        id: row.id("id")?,
        scope: match row.text("scope")?.as_str() {
            "personal" => Scope::Personal(row.id("scope_id")?),
            "company" => Scope::Company(row.id("scope_id")?),
            _ => Scope::Project(row.id("scope_id")?),
        },
        text: row.text("text")?,
        cues: row.text("cues")?,
        later_cues: row.maybe_text("later_cues")?.unwrap_or_default(),
        author: row.word("author")?,
        user: row.id("user_id")?,
        agent: row.text("agent")?,
        run: link(row, "chat_id", "run_id")?,
        original: row.maybe_id("original_id")?,
        created_at: row.time("created_at")?,
        retirement: (row.integer("is_undo")? >= 0).then_some(retirement),
    })
}

/// For `IN`. Ids need no escaping.
fn listed(ids: &BTreeSet<impl Display>) -> String {
    ids.iter().map(|id| format!("'{id}'")).collect::<Vec<_>>().join(", ")
}

impl Db {
    /// The one way in. Call it in a transaction.
    pub async fn add_entry(&mut self, org: OrgId, new: &EntryRecord) -> Result<()> {
        sql!(
            "INSERT INTO entries (id, org_id, scope, scope_id, text, cues, author, user_id, agent, chat_id, run_id,
                                  original_id, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)",
            new.id.to_string(),
            org.to_string(),
            match new.scope {
                Scope::Project(_) => "project",
                Scope::Personal(_) => "personal",
                Scope::Company(_) => "company",
            },
            new.scope.id().to_string(),
            &new.text,
            &new.cues,
            word(new.author)?,
            new.user.to_string(),
            &new.agent,
            new.run.map(|run| run.chat_id.to_string()),
            new.run.map(|run| run.run_id.to_string()),
            new.original.map(|id| id.to_string()),
            new.created_at.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        if matches!(new.scope, Scope::Company(_)) { Ok(()) } else { self.give_place(org, new).await }
    }

    /// The one way out of recall. Call it in a transaction. True for only one of any who try at once.
    pub async fn retire_entry(&mut self, old: &EntryRecord, how: &Retirement) -> Result<bool> {
        let insert = sql!(
            "INSERT INTO retirements (entry_id, org_id, by_entry, chat_id, run_id, is_undo, at)
             SELECT id, org_id, $2, $3, $4, $5, $6 FROM entries WHERE id = $1
             ON CONFLICT DO NOTHING",
            old.id.to_string(),
            how.by.map(|id| id.to_string()),
            how.run.map(|run| run.chat_id.to_string()),
            how.run.map(|run| run.run_id.to_string()),
            i64::from(how.is_undo),
            how.at.as_millisecond(),
        );
        Ok(insert.execute(self.link()).await?.rows_affected() == 1)
    }

    pub async fn entry(&mut self, scope: Scope, id: EntryId) -> Result<Option<EntryRecord>> {
        let select =
            sql!(entries!("WHERE e.id = $2 AND e.scope_id = $1"), scope.id().to_string(), id.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(entry).transpose()
    }

    /// The newest first, without the empty ones that withdraw another.
    pub async fn entries(
        &mut self,
        scope: Scope,
        with_retired: bool,
        after: Cursor,
        limit: u32,
    ) -> Result<Vec<EntryRecord>> {
        let select = sql!(
            entries!(
                "WHERE e.scope_id = $1 AND ($2 = 1 OR r.entry_id IS NULL) AND (e.created_at, e.id) < ($3, $4)
                     AND e.text <> ''
                 ORDER BY e.created_at DESC, e.id DESC LIMIT $5"
            ),
            scope.id().to_string(),
            i64::from(with_retired),
            after.millis,
            after.id.to_string(),
            i64::from(limit),
        );
        select.fetch_all(self.link()).await?.iter().map(entry).collect()
    }

    /// Those that are retired, each with what took its place.
    pub async fn retired_among(
        &mut self,
        ids: &BTreeSet<EntryId>,
    ) -> Result<Vec<(EntryId, Option<EntryId>)>> {
        let listed = listed(ids);
        let select =
            format!("SELECT entry_id, by_entry FROM retirements WHERE entry_id IN ({listed}) ORDER BY at");
        let rows = sql!(AssertSqlSafe(select)).persistent(false).fetch_all(self.link()).await?;
        rows.iter().map(|row| Ok((row.id("entry_id")?, row.maybe_id("by_entry")?))).collect()
    }

    /// What a run added or retired, with every entry that has said the same before or since. The oldest first.
    pub async fn entries_of_run(&mut self, run: RunId) -> Result<Vec<EntryRecord>> {
        let select = concat!(
            "WITH firsts AS (
                 SELECT id FROM entries WHERE run_id = $1 AND original_id IS NULL
                 UNION SELECT COALESCE(original_id, id) FROM retirements r JOIN entries ON id = entry_id
                       WHERE r.run_id = $1) ",
            entries!(
                "WHERE e.id IN (SELECT id FROM firsts
                                UNION ALL SELECT c.id FROM firsts f JOIN entries c ON c.original_id = f.id)
                 ORDER BY e.created_at, e.id"
            )
        );
        sql!(select, run.to_string()).fetch_all(self.link()).await?.iter().map(entry).collect()
    }

    /// `entry` is any that the run added or retired.
    pub async fn mark_undone(&mut self, run: RunId, entry: EntryId) -> Result<()> {
        let insert = "INSERT INTO undone_runs (run_id, org_id, entry_id) SELECT $1, org_id, id FROM entries WHERE id = $2
                      ON CONFLICT DO NOTHING";
        sql!(insert, run.to_string(), entry.to_string()).execute(self.link()).await?;
        Ok(())
    }

    pub async fn mark_redone(&mut self, run: RunId) -> Result<()> {
        sql!("DELETE FROM undone_runs WHERE run_id = $1", run.to_string()).execute(self.link()).await?;
        Ok(())
    }

    pub async fn undone_among(&mut self, runs: &BTreeSet<RunId>) -> Result<BTreeSet<RunId>> {
        let select = format!("SELECT run_id FROM undone_runs WHERE run_id IN ({})", listed(runs));
        let rows = sql!(AssertSqlSafe(select)).persistent(false).fetch_all(self.link()).await?;
        rows.iter().map(|row| row.id("run_id")).collect()
    }

    /// Removes the personal memory of those who were removed before a time.
    pub async fn purge_personal_memory(&mut self, before: Timestamp) -> Result<()> {
        let delete = "DELETE FROM entries WHERE scope_id IN (SELECT id FROM users WHERE removed_at < $1)";
        sql!(delete, before.as_millisecond()).slow().execute(self.link()).await?;
        Ok(())
    }

    /// Removes the memory of a project that has just been purged. For any other id it does nothing.
    pub async fn purge_memory(&mut self, project: Uuid) -> Result<()> {
        sql!("DELETE FROM entries WHERE scope_id = $1", project.to_string())
            .slow()
            .execute(self.link())
            .await?;
        Ok(())
    }
}
