//! Weighing a call against the budgets that it counts against, and reserving for it.

use std::{collections::HashMap, sync::Arc};

use jiff::{ToSpan, civil::Date};
use uuid::Uuid;
use workstead_core::{
    budget::{Demand, Rule, Scope, Standing, Terms, Verdict, weigh},
    id::RunId,
    run::RunRecord,
    usage::{Account, Amount, Guess, day_of},
};
use workstead_models::Call;
use workstead_store::Db;

use super::{books, price::prices};
use crate::{App, Error, Result, now};

/// A run's budgets and prices, as they were on one day.
#[derive(Default)]
pub(super) struct Sheet {
    pub terms: Terms,
    pub day: Date,
    /// By holder, what was spent in its period before yesterday. That no longer changes, and is most of the rows.
    earlier: HashMap<Uuid, Amount>,
}

impl Sheet {
    /// For an organization that has never had a budget or a price.
    pub fn blank() -> Self {
        Self { day: day_of(now()), ..Self::default() }
    }

    pub async fn read(db: &mut Db, run: &RunRecord) -> Result<Self> {
        let account = account(db, run).await?;
        let mut sheet = Self::blank();
        sheet.terms.prices = prices(db, run.org).await?;
        let holders =
            [(Scope::Run, run.leader().0), (Scope::Member, run.user.0), (Scope::Organization, run.org.0)];
        for (scope, holder) in account.project.map(|id| (Scope::Project, id.0)).into_iter().chain(holders) {
            sheet.terms.budgets.extend(db.budget(run.org, holder).await?.map(|set| (scope, holder, set)));
        }
        for rule in sheet.terms.shared_rules() {
            let days = rule.period.unwrap_or_default().first_day(sheet.day)..sheet.yesterday();
            if !days.is_empty() {
                sheet.earlier.insert(rule.holder, db.spent(run.org, rule.holder, days).await?);
            }
        }
        Ok(sheet)
    }

    /// Prices a call, and gives the shared rules that have a say over it.
    pub fn rules(&self, call: &mut Call<'_>) -> Vec<Rule> {
        call.set_tariff(self.terms.prices.tariff(call.model()));
        self.terms.shared_rules().filter(|rule| rule.bears_on(call.price())).collect()
    }

    fn yesterday(&self) -> Date {
        self.day.saturating_sub(1.day())
    }
}

/// One call's request for room under some rules.
pub(super) struct Claim<'a> {
    pub run: &'a RunRecord,
    pub sheet: Arc<Sheet>,
    pub rules: Vec<Rule>,
    pub demand: Demand,
    pub guess: Guess,
}

impl Claim<'_> {
    pub async fn weigh(&self, db: &mut Db) -> Result<Verdict> {
        let Self { run, sheet, .. } = self;
        let mut standings = Vec::new();
        for &rule in &self.rules {
            // In this order, a call that settles in between is counted twice, rather than not at all.
            let reserved = db.reserved(rule.holder).await?;
            let spent = match rule.period {
                None => db.spent_by_run(RunId(rule.holder)).await?,
                Some(period) => {
                    let lately = period.first_day(sheet.day).max(sheet.yesterday())..Date::MAX;
                    let earlier = sheet.earlier.get(&rule.holder).copied().unwrap_or_default();
                    earlier + db.spent(run.org, rule.holder, lately).await?
                }
            };
            standings.push(Standing { rule, spent, reserved });
        }
        Ok(weigh(&standings, &self.demand))
    }
}

pub(super) fn guess(call: &Call<'_>) -> Guess {
    Guess { at: now(), model: call.model().into(), input: call.likely_input(), price: call.price() }
}

async fn account(db: &mut Db, run: &RunRecord) -> Result<Account> {
    Ok(db.tab(run.id).await?.ok_or_else(|| Error::not_found("such run"))?.account)
}

impl App {
    /// Weighs a claim while nobody else in the organization can, and reserves for it if it may go.
    /// `None` if its run has been ended or taken over.
    pub(super) async fn reserve_call(&self, claim: &Claim<'_>) -> Result<Option<Verdict>> {
        let Claim { run, demand, guess, .. } = claim;
        let mut db = self.store.begin().await?;
        if !db.lock_run(run).await? {
            return Ok(None);
        }
        let account = account(&mut db, run).await?;
        db.lock_organization(run.org).await?;
        let verdict = claim.weigh(&mut db).await?;
        if let Verdict::Go(output) = verdict {
            db.insert_reservation(run, &account, self.dispatch.process(), demand.amount(output), guess)
                .await?;
            db.commit().await?;
        }
        Ok(Some(verdict))
    }

    /// Settles the reservations of processes that have died. With no server, nobody else would.
    pub(super) async fn clear_dead_reservations(&self, run: &RunRecord) -> Result<()> {
        let others =
            self.store.read().await?.reservations_of_others(run.org, self.dispatch.process()).await?;
        for (lost, process) in others.into_iter().filter(|(_, process)| self.dispatch.has_died(*process)) {
            let mut db = self.store.begin().await?;
            books::write_off_lost(&mut db, lost, Some(process)).await?;
            db.commit().await?;
            self.budgets.settle();
        }
        Ok(())
    }
}
