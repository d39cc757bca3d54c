//! Paying for a call that follows a run. It is put off, not kept waiting, while a budget has no room for it.

use std::{sync::Arc, time::Duration};

use workstead_core::{
    budget::{Hold, Verdict},
    id::RunId,
    run::RunRecord,
    turn::Reply,
    usage::{Charge, Guess},
};
use workstead_models::{Call, Failed};
use workstead_store::Db;

use super::{
    books,
    desk::{Claim, Sheet, guess},
};
use crate::{App, Result, now};

const LEAST_OUTPUT: u64 = 2_048;
const AFTER_OTHERS: Duration = Duration::from_secs(3);
/// A change of a budget or a price makes it due at once.
const AFTER_A_HOLD: Duration = Duration::from_hours(24);

/// What is owed for a call that may be made.
pub(crate) struct Bill {
    run: RunId,
    guess: Guess,
    is_reserved: bool,
    charge: Option<Charge>,
}

/// Why a call cannot be made now, and when to try again.
pub(crate) struct PutOff {
    pub reason: String,
    pub delay: Duration,
}

impl Bill {
    pub fn enter(&mut self, result: &Result<Reply, Failed>) {
        match result {
            Ok(reply) => self.charge = Some(self.guess.or_reported(now(), reply)),
            Err(failed) if failed.had_begun => {}
            Err(_) => self.charge = None,
        }
    }

    /// A call that was neither answered nor refused is booked by its estimate.
    pub async fn pay(self, db: &mut Db) -> Result<()> {
        books::write_off(db, self.run, self.is_reserved, self.charge).await
    }
}

impl App {
    /// It counts against the budgets of the run's project, member and organization.
    pub(crate) async fn admit_housekeeping(
        &self,
        run: &RunRecord,
        call: &mut Call<'_>,
    ) -> Result<Result<Bill, PutOff>> {
        let sheet = match run.budget_revision {
            0 => Sheet::blank(),
            _ => Sheet::read(&mut self.store.read().await?, run).await?,
        };
        let (rules, guess) = (sheet.rules(call), guess(call));
        let bill = Bill {
            run: run.id,
            charge: Some(guess.charge(0)),
            guess: guess.clone(),
            is_reserved: !rules.is_empty(),
        };
        if rules.is_empty() {
            return Ok(Ok(bill));
        }
        // An earlier attempt may have been cut off.
        let mut db = self.store.begin().await?;
        books::write_off_lost(&mut db, run.id, None).await?;
        db.commit().await?;

        let claim = Claim { run, sheet: Arc::new(sheet), rules, demand: call.demand(LEAST_OUTPUT), guess };
        let hold = match self.reserve_call(&claim).await? {
            Some(Verdict::Go(output)) => {
                call.limit_output(output);
                return Ok(Ok(bill));
            }
            Some(Verdict::Busy) | None => {
                self.clear_dead_reservations(run).await?;
                let reason = "Other calls have reserved what is left of a budget.".into();
                return Ok(Err(PutOff { reason, delay: AFTER_OTHERS }));
            }
            Some(Verdict::Spent(rule)) => Hold::spent(rule, claim.sheet.day),
            Some(Verdict::Unpriced(rule)) => Hold::unpriced(rule, call.model()),
        };
        let delay = hold
            .until
            .map_or(AFTER_A_HOLD, |until| now().duration_until(until).try_into().unwrap_or_default());
        Ok(Err(PutOff { delay, reason: hold.detail }))
    }
}
