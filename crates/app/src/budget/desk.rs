//! Weighing a call against the budgets that it counts against, and reserving for it.

use std::{collections::HashMap, sync::Arc};

use jiff::{ToSpan, civil::Date};
use uuid::Uuid;
use workstead_core::{
    budget::{Demand, Rule, Scope, Standing, Terms, Verdict, weigh},
    id::{OrgId, RunId},
    run::RunRecord,
    usage::{Account, Amount, Guess, day_of},
};
use workstead_models::Call;
use workstead_store::{Db, Reserver};

use super::{books, price::prices};
use crate::{App, Error, Result, now};

/// The budgets and prices of some calls, as they were on one day.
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

    async fn read(db: &mut Db, account: &Account, leader: Option<RunId>) -> Result<Self> {
        let (mut sheet, org) = (Self::blank(), account.org);
        sheet.terms.prices = prices(db, org).await?;
        let holders = [
            leader.map(|run| (Scope::Run, run.0)),
            account.project.map(|project| (Scope::Project, project.0)),
            Some((Scope::Member, account.user.0)),
            Some((Scope::Organization, org.0)),
        ];
        for (scope, holder) in holders.into_iter().flatten() {
            sheet.terms.budgets.extend(db.budget(org, holder).await?.map(|set| (scope, holder, set)));
        }
        for rule in sheet.terms.shared_rules() {
            let days = rule.period.unwrap_or_default().first_day(sheet.day)..sheet.yesterday();
            if !days.is_empty() {
                sheet.earlier.insert(rule.holder, db.spent(org, rule.holder, days).await?);
            }
        }
        Ok(sheet)
    }

    /// Prices a call, and gives the shared rules that have a say over it.
    pub fn rules(&self, call: &mut Call<'_>) -> Vec<Rule> {
        call.set_tariff(self.terms.prices.tariff(call.model()));
        self.terms.shared_rules().filter(|rule| rule.bears_on(call.price())).collect()
    }

    pub async fn standings(&self, db: &mut Db, org: OrgId, rules: &[Rule]) -> Result<Vec<Standing>> {
        let mut standings = Vec::new();
        for &rule in rules {
            // In this order, a call that settles in between is counted twice, rather than not at all.
            let reserved = db.reserved(rule.holder).await?;
            let spent = match rule.period {
                None => db.spent_by_run(RunId(rule.holder)).await?,
                Some(period) => {
                    let lately = period.first_day(self.day).max(self.yesterday())..Date::MAX;
                    let earlier = self.earlier.get(&rule.holder).copied().unwrap_or_default();
                    earlier + db.spent(org, rule.holder, lately).await?
                }
            };
            standings.push(Standing { rule, spent, reserved });
        }
        Ok(standings)
    }

    fn yesterday(&self) -> Date {
        self.day.saturating_sub(1.day())
    }
}

/// One call's request for room under some rules.
pub(super) struct Claim {
    pub org: OrgId,
    pub sheet: Arc<Sheet>,
    pub rules: Vec<Rule>,
    pub demand: Demand,
    pub guess: Guess,
}

impl Claim {
    /// Weighs it while nobody else in the organization can, and commits a reservation if it may go.
    pub async fn reserve(&self, mut db: Db, by: &Reserver) -> Result<Verdict> {
        db.lock_organization(self.org).await?;
        let verdict = self.weigh(&mut db).await?;
        if let Verdict::Go(output) = verdict {
            db.insert_reservation(by, self.demand.amount(output), &self.guess).await?;
            db.commit().await?;
        }
        Ok(verdict)
    }

    pub async fn weigh(&self, db: &mut Db) -> Result<Verdict> {
        Ok(weigh(&self.sheet.standings(db, self.org, &self.rules).await?, &self.demand))
    }
}

pub(super) fn guess(call: &Call<'_>) -> Guess {
    Guess { at: now(), model: call.model().into(), input: call.likely_input(), price: call.price() }
}

pub(super) async fn account(db: &mut Db, run: &RunRecord) -> Result<Account> {
    Ok(db.tab(run.id).await?.ok_or_else(|| Error::not_found("such run"))?.account)
}

impl App {
    /// With `leader`, for the calls of that run or of its sub-agents.
    pub(super) async fn sheet(&self, account: &Account, leader: Option<RunId>) -> Result<Sheet> {
        Sheet::read(&mut self.store.read().await?, account, leader).await
    }

    /// `None` if the run has been ended or taken over.
    pub(super) async fn reserve_step(&self, run: &RunRecord, claim: &Claim) -> Result<Option<Verdict>> {
        let mut db = self.store.begin().await?;
        if !db.lock_run(run).await? {
            return Ok(None);
        }
        let (account, process) = (account(&mut db, run).await?, self.dispatch.process());
        let reserver =
            Reserver { id: run.id.0, account, leader: Some(run.leader()), process, expires_at: None };
        claim.reserve(db, &reserver).await.map(Some)
    }

    /// Settles those that have expired or whose process has died. With no server, nobody else would.
    pub(super) async fn clear_lost_reservations(&self, org: OrgId) -> Result<()> {
        let doubtful =
            self.store.read().await?.doubtful_reservations(org, self.dispatch.process(), now()).await?;
        for (id, process, has_expired) in doubtful {
            if has_expired || self.dispatch.has_died(process) {
                let mut db = self.store.begin().await?;
                books::write_off_lost(&mut db, id, Some(process)).await?;
                db.commit().await?;
                self.budgets.settle();
            }
        }
        Ok(())
    }
}
