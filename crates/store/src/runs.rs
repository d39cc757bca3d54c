use workstead_core::{
    id::{ChatId, ProcessId, RunId},
    record::Caller,
    run::{Outcome, RunRecord},
    sub_agent::Parent,
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json},
    sharing::{chat_open_to, checked_user},
};

macro_rules! runs {
    ($($rest:expr),+) => {
        concat!(
            "SELECT r.*, (SELECT COUNT(*) FROM approvals WHERE scope = r.id AND decision IS NULL) + COALESCE((
                 SELECT MIN((SELECT COUNT(*) FROM approvals WHERE scope = s.id AND decision IS NULL)
                            + CASE WHEN s.hold IS NULL THEN 0 ELSE 1 END)
                 FROM runs s WHERE s.parent_id = r.id AND s.outcome IS NULL), 0) AS waits,
                 (SELECT MAX(hold) FROM runs WHERE parent_id = r.id) AS hold_below,
                 (SELECT budget_revision FROM organizations WHERE id = r.org_id) AS budget_revision
             FROM runs r ",
            $($rest),+
        )
    };
}

fn parent(row: &Row) -> Result<Option<Parent>> {
    let Some(run) = row.maybe_id("parent_id")? else { return Ok(None) };
    let max_steps = row.integer("max_steps")?.try_into().unwrap_or_default();
    Ok(Some(Parent { run, chat: row.id("parent_chat_id")?, max_steps }))
}

fn run(row: &Row) -> Result<RunRecord> {
    let waits = row.integer("waits")? > 0;
    let hold = row.maybe_json("hold")?.or(row.maybe_json("hold_below")?.filter(|_| waits));
    Ok(RunRecord {
        id: row.id("id")?,
        org: row.id("org_id")?,
        chat: row.id("chat_id")?,
        user: row.id("user_id")?,
        model: row.text("model")?,
        first_seq: row.integer("first_seq")?,
        owner: row.id("owner")?,
        epoch: row.integer("epoch")?,
        is_unattended: row.flag("unattended")?,
        parent: parent(row)?,
        errand: row.maybe_json("errand")?,
        is_waiting: waits || hold.is_some(),
        hold,
        budget_revision: row.integer("budget_revision")?,
        outcome: row.maybe_json("outcome")?,
    })
}

impl Db {
    /// Fails as a duplicate if the chat has a run that has not ended.
    pub async fn insert_run(&mut self, run: &RunRecord) -> Result<()> {
        sql!(
            "INSERT INTO runs (id, org_id, chat_id, user_id, model, first_seq, owner, epoch, unattended,
                 parent_id, parent_chat_id, max_steps, errand)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)",
            run.id.to_string(),
            run.org.to_string(),
            run.chat.to_string(),
            run.user.to_string(),
            &run.model,
            run.first_seq,
            run.owner.to_string(),
            run.epoch,
            i64::from(run.is_unattended),
            run.parent.map(|parent| parent.run.to_string()),
            run.parent.map(|parent| parent.chat.to_string()),
            run.parent.and_then(|parent| i64::try_from(parent.max_steps).ok()),
            run.errand.as_ref().map(json).transpose()?,
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn run(&mut self, caller: &Caller, id: RunId) -> Result<Option<RunRecord>> {
        let select = runs!(
            "JOIN chats c ON c.id = r.chat_id
                      WHERE r.id = $2 AND c.workspace_id = $1 AND c.deleted_at IS NULL AND ",
            chat_open_to!("$3")
        );
        let row = sql!(select, caller.workspace.to_string(), id.to_string(), checked_user(caller))
            .fetch_optional(self.link())
            .await?;
        row.as_ref().map(run).transpose()
    }

    /// Whoever may see it, and also while its chat is in the trash.
    pub async fn run_of_anyone(&mut self, id: RunId) -> Result<Option<RunRecord>> {
        let select = sql!(runs!("WHERE r.id = $1"), id.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(run).transpose()
    }

    pub async fn latest_run(&mut self, chat: ChatId) -> Result<Option<RunRecord>> {
        let select = sql!(runs!("WHERE chat_id = $1 ORDER BY first_seq DESC LIMIT 1"), chat.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(run).transpose()
    }

    pub async fn sub_agent_runs(&mut self, parent: RunId) -> Result<Vec<RunRecord>> {
        let select = sql!(runs!("WHERE r.parent_id = $1"), parent.to_string());
        select.fetch_all(self.link()).await?.iter().map(run).collect()
    }

    /// Those of every organization that have not ended.
    pub async fn active_runs(&mut self) -> Result<Vec<RunRecord>> {
        sql!(runs!("WHERE outcome IS NULL")).fetch_all(self.link()).await?.iter().map(run).collect()
    }

    /// Those of them that have been taken up.
    pub async fn started_runs(&mut self) -> Result<Vec<RunRecord>> {
        sql!(runs!("WHERE outcome IS NULL AND epoch > 0"))
            .fetch_all(self.link())
            .await?
            .iter()
            .map(run)
            .collect()
    }

    /// The oldest for each organization and model, in that order. Sub-agents do not queue.
    pub async fn first_queued_runs(&mut self) -> Result<Vec<RunRecord>> {
        let select = runs!(
            "WHERE r.id IN (SELECT MIN(id) FROM runs WHERE outcome IS NULL AND epoch = 0 AND parent_id IS NULL
                            GROUP BY org_id, model)
             ORDER BY r.org_id, r.model"
        );
        sql!(select).fetch_all(self.link()).await?.iter().map(run).collect()
    }

    /// Of its organization and model.
    pub async fn count_queued_before(&mut self, run: &RunRecord) -> Result<usize> {
        let select = "SELECT COUNT(*) AS count FROM runs
                      WHERE outcome IS NULL AND epoch = 0 AND parent_id IS NULL
                          AND org_id = $1 AND model = $2 AND id < $3";
        let row =
            sql!(select, run.org.to_string(), &run.model, run.id.to_string()).fetch_one(self.link()).await?;
        Ok(row.integer("count")?.try_into().unwrap_or_default())
    }

    /// Until the transaction ends, no other lets a run start under the limit of this name. SQLite has one writer anyway.
    pub async fn lock_admissions(&mut self, limit: &str) -> Result<()> {
        if !self.is_sqlite() {
            // Others' runs wait for it, so a process that is paused loses it soon.
            let lock = "SELECT set_config('idle_in_transaction_session_timeout', '3s', TRUE)
                        FROM pg_advisory_xact_lock(hashtext('workstead admissions'), hashtext($1))";
            sql!(lock, limit).execute(self.link()).await?;
        }
        Ok(())
    }

    /// The caller's that have not ended, in chats of their workspace that are no longer open to them.
    pub async fn shut_out_runs(&mut self, caller: &Caller) -> Result<Vec<RunRecord>> {
        let select = runs!(
            "CROSS JOIN chats c
             WHERE r.outcome IS NULL AND r.user_id = $2 AND c.id = r.chat_id AND c.workspace_id = $1 AND NOT ",
            chat_open_to!("$2")
        );
        let select = sql!(select, caller.workspace.to_string(), caller.user.to_string());
        select.fetch_all(self.link()).await?.iter().map(run).collect()
    }

    /// Takes a run over, unless it has changed since it was read.
    pub async fn claim_run(&mut self, run: &RunRecord, owner: ProcessId) -> Result<Option<RunRecord>> {
        let update = "UPDATE runs SET owner = $3, epoch = epoch + 1 WHERE id = $1 AND epoch = $2 AND outcome IS NULL
                      RETURNING (SELECT budget_revision FROM organizations WHERE id = runs.org_id) AS revision";
        // No owner outlives a power cut, and the first thing that one does is to append, which syncs this too.
        let update = sql!(update, run.id.to_string(), run.epoch, owner.to_string()).unsynced();
        let rows = update.fetch_all(self.link()).await?;
        let revision = rows.first().map(|row| row.integer("revision")).transpose()?;
        Ok(revision.map(|budget_revision| RunRecord {
            owner,
            epoch: run.epoch + 1,
            budget_revision,
            ..run.clone()
        }))
    }

    pub async fn end_run(&mut self, id: RunId, outcome: &Outcome) -> Result<()> {
        let update = sql!(
            "UPDATE runs SET outcome = $2, epoch = epoch + 1 WHERE id = $1",
            id.to_string(),
            json(outcome)?
        );
        update.execute(self.link()).await?;
        Ok(())
    }
}
