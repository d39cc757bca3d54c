//! Model calls that are no step of a run. They are put off, not kept waiting, while a budget has no room for them.

use std::{collections::HashMap, sync::Arc, time::Duration};

use uuid::Uuid;
use workstead_core::{
    budget::{Hold, Verdict},
    run::RunRecord,
    turn::{Reply, Turn},
    usage::{Account, Charge},
};
use workstead_models::{Delta, ErrorKind, Model, Request};
use workstead_store::{Db, Reserver};

use super::desk::{Claim, Sheet, account, guess};
use crate::{App, Error, Result, new_id, now};

const PATIENCE: Duration = Duration::from_mins(5);
const LEAST_OUTPUT: u64 = 2_048;
const AFTER_OTHERS: Duration = Duration::from_secs(3);
/// A change of a budget or a price makes it due at once.
const AFTER_A_HOLD: Duration = Duration::from_hours(24);

/// One question, with no tools and no history.
pub(crate) struct Aside<'a> {
    pub purpose: &'static str,
    pub system: &'a str,
    pub text: String,
}

/// For one call, which counts against the budgets of a project, a member and their organization.
pub(crate) struct Bill {
    account: Account,
    /// False if the organization is known never to have had a budget or a price.
    may_have_terms: bool,
    reservation: Option<Uuid>,
    charge: Option<Charge>,
}

pub(crate) enum Unanswered {
    /// A budget has no room, so nothing was sent.
    PutOff {
        reason: String,
        delay: Duration,
    },
    Model(workstead_models::Error),
    Fault(Error),
}

impl From<Error> for Unanswered {
    fn from(error: Error) -> Self {
        Self::Fault(error)
    }
}

impl Bill {
    pub fn new(account: Account) -> Self {
        Self { account, may_have_terms: true, reservation: None, charge: None }
    }

    /// For a call that follows a run, and is put down to the same.
    pub async fn after(db: &mut Db, run: &RunRecord) -> Result<Self> {
        Ok(Self { may_have_terms: run.budget_revision > 0, ..Self::new(account(db, run).await?) })
    }

    /// It must follow every [`App::ask_aside`], whatever that came to.
    pub async fn pay(&mut self, db: &mut Db) -> Result<()> {
        // A reservation that is gone was taken for lost, and its estimate has been booked.
        let is_owed = match self.reservation.take() {
            Some(id) => db.take_reservation(id, None).await?.is_some(),
            None => true,
        };
        if let Some(charge) = self.charge.take().filter(|_| is_owed) {
            db.book(&self.account, &charge).await?;
        }
        Ok(())
    }
}

impl App {
    pub(crate) async fn ask_aside(
        &self,
        model: &mut Model,
        Aside { purpose, system, text }: Aside<'_>,
        bill: &mut Bill,
    ) -> Result<Reply, Unanswered> {
        let (turns, images) = ([Arc::new(Turn::User { text, images: Vec::new() })], HashMap::new());
        let request = Request { system, turns: &turns, tools: &[], images: &images, purpose: Some(purpose) };
        model.look_up_window().await;
        let mut call = model.prepare(request).map_err(Unanswered::Model)?;
        let sheet = if bill.may_have_terms { self.sheet(&bill.account, None).await? } else { Sheet::blank() };
        let (rules, guess) = (sheet.rules(&mut call), guess(&call));
        if !rules.is_empty() {
            let (id, demand) = (new_id(), call.demand(LEAST_OUTPUT));
            let claim =
                Claim { org: bill.account.org, sheet: sheet.into(), rules, demand, guess: guess.clone() };
            call.limit_output(self.reserve_aside(id, bill.account, &claim).await?);
            bill.reservation = Some(id);
        }

        let answer = tokio::time::timeout(PATIENCE, call.send(&mut |_: Delta<'_>| {})).await;
        bill.charge = match &answer {
            Ok(Ok(reply)) => Some(guess.or_reported(now(), reply)),
            Ok(Err(failed)) if !failed.had_begun => None,
            _ => Some(guess.charge(0)),
        };
        let too_slow = |_| workstead_models::Error {
            kind: ErrorKind::Transient,
            message: "The model took too long.".into(),
        };
        answer
            .map_err(too_slow)
            .and_then(|sent| sent.map_err(|failed| failed.error))
            .map_err(Unanswered::Model)
    }

    /// The limit on the call's output.
    async fn reserve_aside(&self, id: Uuid, account: Account, claim: &Claim) -> Result<u64, Unanswered> {
        // No run's end would settle it if its task were lost.
        let expires_at = Some(now() + PATIENCE * 2);
        let reserver = Reserver { id, account, leader: None, process: self.dispatch.process(), expires_at };
        let hold = match claim.reserve(self.store.begin().await.map_err(Error::from)?, &reserver).await? {
            Verdict::Go(output) => return Ok(output),
            Verdict::Busy => {
                self.clear_lost_reservations(account.org).await?;
                let reason = "Other calls have reserved what is left of a budget.".into();
                return Err(Unanswered::PutOff { reason, delay: AFTER_OTHERS });
            }
            Verdict::Spent(rule) => Hold::spent(rule, claim.sheet.day),
            Verdict::Unpriced(rule) => Hold::unpriced(rule, &claim.guess.model),
        };
        let delay = hold
            .until
            .map_or(AFTER_A_HOLD, |until| now().duration_until(until).try_into().unwrap_or_default());
        Err(Unanswered::PutOff { reason: hold.detail, delay })
    }
}
