//! The books: what model calls have used, added up by day. Nothing that is deleted is taken out of them.

use std::ops::{Range, RangeInclusive};

use jiff::civil::Date;
use uuid::Uuid;
use workstead_core::{
    budget::Hold,
    id::{OrgId, RunId, Seq},
    origin::Origin,
    record::Caller,
    turn::Usage,
    usage::{Account, Amount, Charge, Total, usd},
};

use crate::{Db, Result, query::sql, row::Row, sharing::open_to};

/// Where a run stands in the books.
#[derive(Debug)]
pub struct Tab {
    pub account: Account,
    /// The calls in its log up to here are in the books.
    pub booked_to: Seq,
    pub has_reservation: bool,
    pub hold: Option<Hold>,
}

#[derive(Debug, Clone, Copy)]
pub enum Grouping {
    Day,
    Project,
    Agent,
    Model,
    Member,
}

/// Which rows of the caller's organization are added up.
#[derive(Debug, Clone)]
pub struct UsageFilter {
    pub days: RangeInclusive<Date>,
    /// Only those of this project, member or organization.
    pub holder: Uuid,
    /// Only the caller's own, and those of the projects that are open to them.
    pub is_confined: bool,
}

/// The projects that the user `$2` can open, in any workspace.
macro_rules! open_projects {
    ($columns:literal) => {
        concat!(
            "SELECT ",
            $columns,
            " FROM workspace_members m JOIN workspaces w ON w.id = m.workspace_id AND w.deleted_at IS NULL
              JOIN projects p ON p.workspace_id = w.id WHERE w.org_id = $1 AND m.user_id = $2 AND ",
            open_to!("$2", "w.id", "p.id")
        )
    };
}

/// The rows of the organization `$1` whose day is `$when`, for a holder: a member, a project or the organization
/// itself. Each kind has its own part, so that each has its index.
macro_rules! rows_of {
    ($holder:literal, $when:literal) => {
        concat!(
            "(SELECT * FROM usage WHERE org_id = $1 AND ",
            $holder,
            " = $1 AND ",
            $when,
            " UNION ALL SELECT * FROM usage WHERE org_id || '' = $1 AND user_id = ",
            $holder,
            " AND ",
            $when,
            " UNION ALL SELECT * FROM usage WHERE org_id || '' = $1 AND project_id = ",
            $holder,
            " AND ",
            $when,
            ") AS usage"
        )
    };
}

macro_rules! totals_by {
    ($key:literal) => {
        concat!(
            "SELECT ",
            $key,
            " AS key, CAST(SUM(calls) AS BIGINT) AS calls, CAST(SUM(input) AS BIGINT) AS input,
                 CAST(SUM(output) AS BIGINT) AS output, CAST(SUM(nanos) AS BIGINT) AS nanos,
                 CAST(SUM(calls * (1 - is_priced)) AS BIGINT) AS unpriced, CAST(SUM(estimated) AS BIGINT) AS estimated
             FROM ",
            rows_of!("$5", "day BETWEEN $3 AND $4"),
            " WHERE ($6 = 0 OR user_id = $2 OR project_id IN (",
            open_projects!("p.id"),
            ")) GROUP BY 1"
        )
    };
}

pub(crate) fn signed(count: u64) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}

pub(crate) fn count(row: &Row, column: &str) -> Result<u64> {
    Ok(row.integer(column)?.try_into().unwrap_or_default())
}

pub(crate) fn amount(row: &Row) -> Result<Amount> {
    Ok(Amount { tokens: count(row, "tokens")?, nanos: count(row, "nanos")? })
}

fn total(row: &Row) -> Result<(String, Total)> {
    let total = Total {
        calls: count(row, "calls")?,
        input: count(row, "input")?,
        output: count(row, "output")?,
        usd: usd(count(row, "nanos")?),
        unpriced_calls: count(row, "unpriced")?,
        estimated_calls: count(row, "estimated")?,
    };
    Ok((row.text("key")?, total))
}

pub(crate) fn account(row: &Row) -> Result<Account> {
    Ok(Account {
        org: row.id("org_id")?,
        user: row.id("user_id")?,
        project: row.text("project_id")?.parse().ok(),
        agent: row.text("agent_id")?.parse().ok(),
    })
}

fn unpriced(row: &Row) -> Result<(Account, Charge)> {
    let account = account(row)?;
    let usage = Usage {
        input: count(row, "input")?,
        output: count(row, "output")?,
        cache_read: count(row, "cache_read")?,
        cache_write: count(row, "cache_write")?,
    };
    let (calls, estimated) = (count(row, "calls")?, count(row, "estimated")?);
    Ok((
        account,
        Charge { day: row.id("day")?, model: row.text("model")?, calls, estimated, usage, nanos: None },
    ))
}

impl Db {
    /// `None` if the run has been removed for good.
    pub async fn tab(&mut self, run: RunId) -> Result<Option<Tab>> {
        let select = "SELECT r.org_id, r.user_id, r.booked_to, r.hold, c.project_id, c.origin,
                          COALESCE(c.agent_id, c.with_agent, (SELECT agent_id FROM projects WHERE id = c.project_id)) AS agent_id,
                          (SELECT COUNT(*) FROM reservations WHERE id = r.id) AS reserved
                      FROM runs r JOIN chats c ON c.id = r.chat_id WHERE r.id = $1";
        let Some(row) = sql!(select, run.to_string()).fetch_optional(self.link()).await? else {
            return Ok(None);
        };
        let account = Account {
            org: row.id("org_id")?,
            user: row.id("user_id")?,
            project: row.maybe_id("project_id")?,
            agent: row.maybe_json("origin")?.and_then(Origin::placed).or(row.maybe_id("agent_id")?),
        };
        Ok(Some(Tab {
            account,
            booked_to: row.integer("booked_to")?,
            has_reservation: row.flag("reserved")?,
            hold: row.maybe_json("hold")?,
        }))
    }

    /// Adds to what a run has spent. With `booked_to`, the calls in its log up to there are now in the books.
    pub async fn add_to_tab(&mut self, run: RunId, spent: Amount, booked_to: Option<Seq>) -> Result<()> {
        let update = "UPDATE runs SET spent_tokens = spent_tokens + $2, spent_nanos = spent_nanos + $3,
                          booked_to = COALESCE($4, booked_to) WHERE id = $1";
        let update = sql!(update, run.to_string(), signed(spent.tokens), signed(spent.nanos), booked_to);
        update.execute(self.link()).await?;
        Ok(())
    }

    pub async fn book(&mut self, account: &Account, charge: &Charge) -> Result<()> {
        sql!(
            "INSERT INTO usage (org_id, day, user_id, project_id, agent_id, model, is_priced,
                 calls, estimated, input, output, cache_read, cache_write, nanos)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
             ON CONFLICT (org_id, day, user_id, project_id, agent_id, model, is_priced) DO UPDATE SET
                 calls = usage.calls + $8, estimated = usage.estimated + $9, input = usage.input + $10,
                 output = usage.output + $11, cache_read = usage.cache_read + $12,
                 cache_write = usage.cache_write + $13, nanos = usage.nanos + $14",
            account.org.to_string(),
            charge.day.to_string(),
            account.user.to_string(),
            account.project.map(|id| id.to_string()).unwrap_or_default(),
            account.agent.map(|id| id.to_string()).unwrap_or_default(),
            &charge.model,
            i64::from(charge.nanos.is_some()),
            signed(charge.calls),
            signed(charge.estimated),
            signed(charge.usage.input),
            signed(charge.usage.output),
            signed(charge.usage.cache_read),
            signed(charge.usage.cache_write),
            signed(charge.nanos.unwrap_or_default()),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// Undoes the booking of one call that used no tokens, on a run's tab too.
    pub async fn take_back(&mut self, account: &Account, run: Option<RunId>, charge: &Charge) -> Result<()> {
        let (org, day, nanos) =
            (account.org.to_string(), charge.day.to_string(), signed(charge.amount().nanos));
        let update = "UPDATE runs SET spent_nanos = spent_nanos - $2 WHERE id = $1";
        sql!(update, run.map(|id| id.to_string()), nanos).execute(self.link()).await?;
        sql!(
            "UPDATE usage SET calls = calls - 1, nanos = nanos - $8 WHERE org_id = $1 AND day = $2 AND user_id = $3
                 AND project_id = $4 AND agent_id = $5 AND model = $6 AND is_priced = $7",
            &org,
            &day,
            account.user.to_string(),
            account.project.map(|id| id.to_string()).unwrap_or_default(),
            account.agent.map(|id| id.to_string()).unwrap_or_default(),
            &charge.model,
            i64::from(charge.nanos.is_some()),
            nanos,
        )
        .execute(self.link())
        .await?;
        sql!("DELETE FROM usage WHERE org_id = $1 AND day = $2 AND calls = 0", &org, &day)
            .execute(self.link())
            .await?;
        Ok(())
    }

    /// Takes out a model's calls of unknown price, to be booked again.
    pub async fn take_unpriced(&mut self, org: OrgId, model: &str) -> Result<Vec<(Account, Charge)>> {
        let delete = "DELETE FROM usage WHERE org_id = $1 AND model = $2 AND is_priced = 0 RETURNING *";
        sql!(delete, org.to_string(), model)
            .slow()
            .fetch_all(self.link())
            .await?
            .iter()
            .map(unpriced)
            .collect()
    }

    pub async fn unpriced_models(&mut self, org: OrgId) -> Result<Vec<String>> {
        let select = "SELECT DISTINCT model FROM usage WHERE org_id = $1 AND is_priced = 0";
        sql!(select, org.to_string())
            .slow()
            .fetch_all(self.link())
            .await?
            .iter()
            .map(|row| row.text("model"))
            .collect()
    }

    /// By a project, a member or the organization itself.
    pub async fn spent(&mut self, org: OrgId, holder: Uuid, days: Range<Date>) -> Result<Amount> {
        let select = concat!(
            "SELECT CAST(COALESCE(SUM(input + output), 0) AS BIGINT) AS tokens,
                    CAST(COALESCE(SUM(nanos), 0) AS BIGINT) AS nanos FROM ",
            rows_of!("$2", "day >= $3 AND day < $4")
        );
        let select =
            sql!(select, org.to_string(), holder.to_string(), days.start.to_string(), days.end.to_string());
        amount(&select.slow().fetch_one(self.link()).await?)
    }

    /// With its sub-agents.
    pub async fn spent_by_run(&mut self, run: RunId) -> Result<Amount> {
        let select = "SELECT CAST(COALESCE(SUM(spent_tokens), 0) AS BIGINT) AS tokens,
                             CAST(COALESCE(SUM(spent_nanos), 0) AS BIGINT) AS nanos
                      FROM runs WHERE id = $1 OR parent_id = $1";
        amount(&sql!(select, run.to_string()).fetch_one(self.link()).await?)
    }

    /// Each with its day, model or id, which is empty for calls with no project or no agent.
    pub async fn totals(
        &mut self,
        caller: &Caller,
        filter: &UsageFilter,
        by: Grouping,
    ) -> Result<Vec<(String, Total)>> {
        let select = match by {
            Grouping::Day => totals_by!("day"),
            Grouping::Project => totals_by!("project_id"),
            Grouping::Agent => totals_by!("agent_id"),
            Grouping::Model => totals_by!("model"),
            Grouping::Member => totals_by!("user_id"),
        };
        let select = sql!(
            select,
            caller.org.to_string(),
            caller.user.to_string(),
            filter.days.start().to_string(),
            filter.days.end().to_string(),
            filter.holder.to_string(),
            i64::from(filter.is_confined),
        );
        select.slow().fetch_all(self.link()).await?.iter().map(total).collect()
    }

    /// Of the projects and agents that the caller can open, in any workspace, by id.
    pub async fn open_names(&mut self, caller: &Caller) -> Result<Vec<(String, String)>> {
        let select = concat!(
            open_projects!("p.id, p.name"),
            " UNION ALL SELECT a.id, a.name FROM workspace_members m JOIN agents a ON a.workspace_id = m.workspace_id
              WHERE m.user_id = $2"
        );
        let rows = sql!(select, caller.org.to_string(), caller.user.to_string())
            .slow()
            .fetch_all(self.link())
            .await?;
        rows.iter().map(|row| Ok((row.text("id")?, row.text("name")?))).collect()
    }
}
