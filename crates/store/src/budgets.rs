//! Budgets, what calls under way have reserved of them, and the runs that wait for them.

use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{
    budget::{BudgetRecord, Hold},
    id::{EntryId, OrgId, ProcessId, RunId},
    run::RunRecord,
    usage::{Account, Amount, Guess},
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json},
    usage::{account, amount, signed},
};

/// Who reserves for a call.
#[derive(Debug)]
pub struct Reserver {
    /// Its run's, if it is a step of one. A run makes one call at a time.
    pub id: Uuid,
    pub account: Account,
    /// That run, or a sub-agent's parent.
    pub leader: Option<RunId>,
    pub process: ProcessId,
    pub expires_at: Option<Timestamp>,
}

fn budget(row: &Row) -> Result<(Uuid, BudgetRecord)> {
    Ok((row.id("holder_id")?, row.json("terms")?))
}

impl Db {
    pub async fn budgets(&mut self, org: OrgId) -> Result<Vec<(Uuid, BudgetRecord)>> {
        let select = sql!("SELECT holder_id, terms FROM budgets WHERE org_id = $1", org.to_string());
        select.fetch_all(self.link()).await?.iter().map(budget).collect()
    }

    pub async fn budget(&mut self, org: OrgId, holder: Uuid) -> Result<Option<BudgetRecord>> {
        let select = "SELECT terms FROM budgets WHERE org_id = $1 AND holder_id = $2";
        let row = sql!(select, org.to_string(), holder.to_string()).fetch_optional(self.link()).await?;
        row.map(|row| row.json("terms")).transpose()
    }

    /// Also forgets those whose run has ended, or whose project or member is gone for good.
    pub async fn put_budget(&mut self, org: OrgId, holder: Uuid, budget: &BudgetRecord) -> Result<()> {
        let upsert = "INSERT INTO budgets (org_id, holder_id, terms) VALUES ($1, $2, $3)
                      ON CONFLICT (org_id, holder_id) DO UPDATE SET terms = $3";
        sql!(upsert, org.to_string(), holder.to_string(), json(budget)?).execute(self.link()).await?;
        let delete = "DELETE FROM budgets WHERE org_id = $1 AND (terms = $2 OR holder_id NOT IN (
                          SELECT id FROM memory_owners UNION ALL SELECT id FROM organizations
                          UNION ALL SELECT id FROM runs WHERE outcome IS NULL))";
        sql!(delete, org.to_string(), json(&BudgetRecord::default())?).execute(self.link()).await?;
        Ok(())
    }

    /// Has the organization's runs read their budgets and prices again, and takes its lock.
    pub async fn revise_budgets(&mut self, org: OrgId) -> Result<()> {
        let update = "UPDATE organizations SET budget_revision = budget_revision + 1 WHERE id = $1";
        sql!(update, org.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// Keeps others from ending a run or from writing in its books. False if its epoch has moved on.
    pub async fn lock_run(&mut self, run: &RunRecord) -> Result<bool> {
        let update =
            sql!("UPDATE runs SET epoch = epoch WHERE id = $1 AND epoch = $2", run.id.to_string(), run.epoch);
        Ok(update.execute(self.link()).await?.rows_affected() == 1)
    }

    pub async fn insert_reservation(&mut self, by: &Reserver, most: Amount, guess: &Guess) -> Result<()> {
        let Reserver { id, account, leader, process, expires_at } = by;
        sql!(
            "INSERT INTO reservations (id, org_id, user_id, project_id, agent_id, leader_id, process, expires_at,
                 tokens, nanos, guess)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
            id.to_string(),
            account.org.to_string(),
            account.user.to_string(),
            account.project.map(|id| id.to_string()).unwrap_or_default(),
            account.agent.map(|id| id.to_string()).unwrap_or_default(),
            leader.map(|id| id.to_string()),
            process.to_string(),
            expires_at.map(Timestamp::as_millisecond),
            signed(most.tokens),
            signed(most.nanos),
            json(guess)?,
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// With `process`, only if that one made it.
    pub async fn take_reservation(
        &mut self,
        id: Uuid,
        process: Option<ProcessId>,
    ) -> Result<Option<(Account, Guess)>> {
        let delete = "DELETE FROM reservations WHERE id = $1 AND process = COALESCE($2, process) RETURNING *";
        let rows =
            sql!(delete, id.to_string(), process.map(|id| id.to_string())).fetch_all(self.link()).await?;
        rows.first().map(|row| Ok((account(row)?, row.json("guess")?))).transpose()
    }

    /// Those that have expired or are other processes', each with its process and whether it has expired.
    pub async fn doubtful_reservations(
        &mut self,
        org: OrgId,
        own: ProcessId,
        now: Timestamp,
    ) -> Result<Vec<(Uuid, ProcessId, bool)>> {
        let select =
            "SELECT id, process, CAST(CASE WHEN expires_at < $3 THEN 1 ELSE 0 END AS BIGINT) AS expired
                      FROM reservations WHERE org_id = $1 AND (process <> $2 OR expires_at < $3)";
        let rows = sql!(select, org.to_string(), own.to_string(), now.as_millisecond())
            .fetch_all(self.link())
            .await?;
        rows.iter().map(|row| Ok((row.id("id")?, row.id("process")?, row.flag("expired")?))).collect()
    }

    pub async fn reserved(&mut self, holder: Uuid) -> Result<Amount> {
        let select = "SELECT CAST(COALESCE(SUM(tokens), 0) AS BIGINT) AS tokens,
                             CAST(COALESCE(SUM(nanos), 0) AS BIGINT) AS nanos
                      FROM reservations WHERE $1 IN (org_id, user_id, project_id, leader_id)";
        amount(&sql!(select, holder.to_string()).fetch_one(self.link()).await?)
    }

    pub async fn set_hold(&mut self, run: RunId, hold: Option<&Hold>) -> Result<()> {
        sql!(
            "UPDATE runs SET hold = $2, held_by = $3 WHERE id = $1",
            run.to_string(),
            hold.map(json).transpose()?,
            hold.map(|hold| hold.holder_id.to_string()),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// Those of the runs that wait for this holder's budget.
    pub async fn holds(&mut self, holder: Uuid) -> Result<Vec<Hold>> {
        let select = sql!("SELECT hold FROM runs WHERE outcome IS NULL AND held_by = $1", holder.to_string());
        select.fetch_all(self.link()).await?.iter().map(|row| row.json("hold")).collect()
    }

    /// Gives back an attempt at a selection that a budget kept from being made.
    pub async fn refund_attempt(&mut self, run: RunId, attempts: u32) -> Result<()> {
        let update = "UPDATE selections SET attempts = attempts - 1 WHERE run_id = $1 AND attempts = $2";
        sql!(update, run.to_string(), i64::from(attempts)).execute(self.link()).await?;
        Ok(())
    }

    /// Makes the organization's selections and cues that were put off due now.
    pub async fn hasten_housekeeping(&mut self, org: OrgId, now: Timestamp) -> Result<()> {
        let update =
            "UPDATE selections SET due_at = $2 WHERE status = 'pending' AND due_at > $2 AND org_id = $1";
        sql!(update, org.to_string(), now.as_millisecond()).execute(self.link()).await?;
        let update = "UPDATE later_cues SET due_at = $2
                      WHERE due_at IS NOT NULL AND due_at > $2 AND attempts = 0 AND org_id = $1";
        sql!(update, org.to_string(), now.as_millisecond()).slow().execute(self.link()).await?;
        Ok(())
    }

    /// Gives back the attempt at an entry's cues that followed so many, and puts the next off.
    pub async fn refund_cues(&mut self, entry: EntryId, attempts: u32, until: Timestamp) -> Result<()> {
        let update = "UPDATE later_cues SET attempts = $2, due_at = $3
                      WHERE entry_id = $1 AND attempts = $2 + 1 AND cues IS NULL";
        sql!(update, entry.to_string(), i64::from(attempts), until.as_millisecond())
            .execute(self.link())
            .await?;
        Ok(())
    }
}
