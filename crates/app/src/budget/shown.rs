//! A budget as people see it: with what has been spent of it, and what waits for it.

use std::collections::HashMap;

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    budget::{BudgetRecord, Hold, Limit, Period, RunBudgets, Scope, UNATTENDED_TOKENS, UNATTENDED_USD},
    id::{ChatId, RunId},
    member::Role,
    record::Caller,
    usage::{Total, day_of, start_of, usd},
};
use workstead_store::{Db, Grouping, UsageFilter};

use super::Holder;
use crate::{App, Result, now};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Budget {
    /// Of its run, project, member or organization.
    pub id: Uuid,
    pub scope: Scope,
    pub name: String,
    pub tokens: Option<u64>,
    pub usd: Option<f64>,
    pub period: Period,
    pub spent_tokens: u64,
    /// Calls of unknown price are left out.
    pub spent_usd: f64,
    pub unpriced_calls: u64,
    /// Null for a run.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub turns_at: Option<Timestamp>,
    /// Only a project has them.
    pub runs: Option<RunBudgets>,
    /// What an unattended run gets unless its project says otherwise: the money, or with no known price the tokens.
    pub unattended_default: Limit,
    /// Only a run has one.
    pub chat_id: Option<ChatId>,
    /// How many runs wait for it.
    pub waiting: usize,
    /// Why one of them does.
    pub hold: Option<Hold>,
    pub may_change: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Budgets {
    pub organization: Budget,
    /// For anyone but an admin, their own alone.
    pub members: Vec<Budget>,
}

impl Budget {
    fn new(caller: &Caller, holder: Holder, set: BudgetRecord, spent: Total, holds: Vec<Hold>) -> Self {
        let Holder { id, scope, .. } = holder;
        Self {
            id,
            scope,
            may_change: caller.role >= holder.least_role(),
            name: holder.name,
            tokens: set.limit.tokens,
            usd: set.limit.usd,
            period: set.period,
            spent_tokens: spent.input + spent.output,
            spent_usd: spent.usd,
            unpriced_calls: spent.unpriced_calls,
            turns_at: (scope != Scope::Run).then(|| start_of(set.period.turns_on(day_of(now())))),
            runs: (scope == Scope::Project).then_some(set.runs),
            unattended_default: Limit { tokens: Some(UNATTENDED_TOKENS), usd: Some(UNATTENDED_USD) },
            chat_id: None,
            waiting: holds.len(),
            hold: holds.into_iter().next(),
        }
    }
}

impl App {
    pub async fn budgets(&self, caller: &Caller) -> Result<Budgets> {
        let organization = self.budget(caller, caller.org.0).await?;
        let mut db = self.store.read().await?;
        let set: HashMap<_, _> = db.budgets(caller.org).await?.into_iter().collect();
        let today = by_member(&mut db, caller, caller.org.0, Period::Day).await?;
        let this_month = by_member(&mut db, caller, caller.org.0, Period::Month).await?;
        let mut members = Vec::new();
        for member in db.members(caller.org).await? {
            if member.id == caller.user || caller.role >= Role::Admin {
                let holder = Holder::of_member(&member);
                let holds =
                    if set.contains_key(&holder.id) { db.holds(holder.id).await? } else { Vec::new() };
                let set = set.get(&holder.id).copied().unwrap_or_default();
                let spent = if set.period == Period::Day { &today } else { &this_month };
                let spent = spent.get(&holder.id.to_string()).copied().unwrap_or_default();
                members.push(Budget::new(caller, holder, set, spent, holds));
            }
        }
        Ok(Budgets { organization, members })
    }

    pub(super) async fn show_budget(&self, caller: &Caller, holder: Holder) -> Result<Budget> {
        let mut db = self.store.read().await?;
        let (set, holds) =
            (db.budget(caller.org, holder.id).await?.unwrap_or_default(), db.holds(holder.id).await?);
        let mut spent = Total::default();
        if holder.scope != Scope::Run {
            by_member(&mut db, caller, holder.id, set.period)
                .await?
                .into_values()
                .for_each(|part| spent += part);
            return Ok(Budget::new(caller, holder, set, spent, holds));
        }
        let (run, spent_by_run) =
            (db.run(caller, RunId(holder.id)).await?, db.spent_by_run(RunId(holder.id)).await?);
        // One that it has from its project or by default shows once the run has met it.
        let set = BudgetRecord { limit: holds.first().map_or(set.limit, |hold| hold.limit), ..set };
        Ok(Budget {
            spent_tokens: spent_by_run.tokens,
            spent_usd: usd(spent_by_run.nanos),
            chat_id: run.map(|run| run.chat),
            ..Budget::new(caller, holder, set, spent, holds)
        })
    }
}

async fn by_member(
    db: &mut Db,
    caller: &Caller,
    holder: Uuid,
    period: Period,
) -> Result<HashMap<String, Total>> {
    let filter =
        UsageFilter { days: period.first_day(day_of(now()))..=Date::MAX, holder, is_confined: false };
    Ok(db.totals(caller, &filter, Grouping::Member).await?.into_iter().collect())
}
