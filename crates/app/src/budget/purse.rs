//! What a run may still spend. It is asked before each model call, and waits while the answer is no.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering},
};

use tokio::sync::{Mutex, watch};
use workstead_agent::{Halt, Unlogged};
use workstead_core::{
    budget::{Hold, Rule, Scope, Standing, Verdict, weigh},
    event::{Body, Event},
    record::Caller,
    run::RunRecord,
    tools::{MAKE_PICTURE, MAKE_VIDEO},
    usage::{self, Amount, Guess, day_of},
};
use workstead_models::Call;

use super::{
    books,
    desk::{Claim, Sheet, account, guess},
};
use crate::{App, Result, live::POLL, now};

pub(crate) struct Purse<'a> {
    app: &'a App,
    caller: Caller,
    run: RunRecord,
    /// Of the organization's budgets and prices, as last seen in a read of the run.
    revision: AtomicI64,
    state: Mutex<State>,
}

struct State {
    sheet: Arc<Sheet>,
    /// The revision that `sheet` was read at.
    revision: i64,
    /// Tells of this process's own changes at once.
    changes: watch::Receiver<()>,
    /// What the run has spent, while this process has seen all of it and nothing is reserved in its name.
    alone: Option<Amount>,
    is_caught_up: bool,
    is_reserved: bool,
    may_be_held: bool,
    /// For the latest call.
    guess: Option<Guess>,
}

impl<'a> Purse<'a> {
    pub fn new(app: &'a App, caller: Caller, run: &RunRecord) -> Self {
        let state = State {
            sheet: Sheet::blank().into(),
            revision: 0,
            changes: app.budgets.changed.subscribe(),
            alone: (run.epoch == 1 && run.parent.is_none()).then(Amount::default),
            is_caught_up: false,
            is_reserved: false,
            may_be_held: run.hold.is_some(),
            guess: None,
        };
        Self { app, caller, run: run.clone(), revision: run.budget_revision.into(), state: state.into() }
    }

    /// Settles the call that was under way when the run was last let go of.
    pub async fn recover(&self) -> Result<()> {
        if self.run.epoch > 1 {
            let mut db = self.app.store.begin().await?;
            if db.lock_run(&self.run).await? {
                books::write_off_lost(&mut db, self.run.id.0, None).await?;
            }
            db.commit().await?;
        }
        Ok(())
    }

    /// Takes a hint from the run's record as it is now.
    pub fn hear(&self, run: &RunRecord) {
        self.revision.store(run.budget_revision, Ordering::Relaxed);
    }

    pub async fn reserve(&self, call: &mut Call<'_>, least_output: u64) -> Result<(), Halt> {
        let (Self { app, run, .. }, state) = (self, &mut *self.state.lock().await);
        let (mut settlements, mut has_waited) = (app.budgets.settled.subscribe(), false);
        loop {
            self.refresh(state).await?;
            let mut rules = state.sheet.rules(call);
            let own = state.sheet.terms.run_rule(run.leader().0, run.is_unattended, call.price().is_some());
            rules.extend(own.filter(|rule| rule.bears_on(call.price())));
            let guess = state.guess.insert(guess(call)).clone();
            if rules.iter().all(|rule| is_far_off(*rule, state.alone, call)) {
                return self.show(state, None).await;
            }
            self.catch_up(state).await?;
            let claim = Claim {
                org: run.org,
                sheet: Arc::clone(&state.sheet),
                rules,
                demand: call.demand(least_output),
                guess,
            };
            // Those who wait only read, and so keep nobody from writing.
            let mut verdict = None;
            if has_waited {
                verdict = Some(self.peek(&claim).await?).filter(|verdict| !matches!(verdict, Verdict::Go(_)));
            }
            if verdict.is_none() {
                verdict = app.reserve_step(run, &claim).await?;
            }
            let hold = match verdict.ok_or(Halt::Superseded)? {
                Verdict::Go(output) => {
                    state.is_reserved = true;
                    call.limit_output(output);
                    return self.show(state, None).await;
                }
                Verdict::Busy => None,
                Verdict::Spent(rule) => Some(Hold::spent(rule, state.sheet.day)),
                Verdict::Unpriced(rule) => Some(Hold::unpriced(rule, call.model())),
            };
            self.show(state, hold.as_ref()).await?;
            if hold.is_none() {
                app.clear_lost_reservations(run.org).await?;
            }
            let mut changes = state.changes.clone();
            tokio::select! {
                _ = settlements.changed(), if hold.is_none() => {}
                _ = changes.changed() => {}
                () = tokio::time::sleep(POLL) => {}
            }
            has_waited = true;
        }
    }

    /// [`workstead_store::Store::append`], which also settles the call that the events record.
    pub async fn append(&self, events: &[Event]) -> Result<bool> {
        let (Self { app, run, .. }, state) = (self, &mut *self.state.lock().await);
        if events.iter().any(leads_to_a_fee) {
            state.alone = None;
        }
        let Some(charge) = events.iter().find_map(|event| usage::charge_of(event, &run.model, None)) else {
            return Ok(app.store.append(run, events).await?);
        };
        if !state.is_reserved {
            let is_stored = app.store.append(run, events).await?;
            if is_stored {
                // With no figures from the provider, only a reservation has an estimate to book.
                state.alone =
                    state.alone.filter(|_| charge.usage.input > 0).map(|spent| spent + charge.amount());
                state.is_caught_up = false;
            }
            return Ok(is_stored);
        }
        let mut db = app.store.begin().await?;
        if !(db.append(run, events).await? && db.lock_run(run).await?) {
            return Ok(false);
        }
        books::book_log(&mut db, run).await?;
        db.commit().await?;
        state.is_reserved = false;
        app.budgets.settle();
        Ok(true)
    }

    /// Takes in the events that others have appended.
    pub async fn notice(&self, news: &[Event]) {
        if news.iter().any(|event| matches!(event.body, Body::Handed(_))) {
            self.state.lock().await.alone = None;
        }
    }

    pub async fn write_off(&self, call: Unlogged<'_>) -> Result<()> {
        let (Self { app, run, .. }, state) = (self, &mut *self.state.lock().await);
        let charge = state.guess.as_ref().and_then(|guess| match call {
            Unlogged::Refused => None,
            Unlogged::BrokeOff { output } => Some(guess.charge(output)),
            Unlogged::Unused(reply) => Some(guess.or_reported(now(), reply)),
        });
        if state.is_reserved || charge.is_some() {
            state.alone = state.alone.map(|spent| spent + charge.iter().map(usage::Charge::amount).sum());
            let mut db = app.store.begin().await?;
            if db.lock_run(run).await? {
                books::write_off(&mut db, run.id, state.is_reserved, charge).await?;
            }
            db.commit().await?;
            state.is_reserved = false;
            app.budgets.settle();
        }
        Ok(())
    }

    async fn refresh(&self, state: &mut State) -> Result<()> {
        let (revision, today) = (self.revision.load(Ordering::Relaxed), day_of(now()));
        if revision > state.revision
            || today != state.sheet.day
            || state.changes.has_changed().unwrap_or(true)
        {
            state.changes.mark_unchanged();
            state.revision = self.app.run_record(&self.caller, self.run.id).await?.budget_revision;
            let account = account(&mut self.app.store.read().await?, &self.run).await?;
            state.sheet = self.app.sheet(&account, Some(self.run.leader())).await?.into();
        }
        Ok(())
    }

    /// Before a first reservation.
    async fn catch_up(&self, state: &mut State) -> Result<()> {
        let Self { app, caller, run, .. } = self;
        if state.is_caught_up {
            return Ok(());
        }
        app.catch_up_with_parent(caller, run).await?;
        if state.alone.take() != Some(Amount::default()) {
            app.catch_up(run).await?;
        }
        state.is_caught_up = true;
        Ok(())
    }

    async fn peek(&self, claim: &Claim) -> Result<Verdict> {
        claim.weigh(&mut self.app.store.read().await?).await
    }

    async fn show(&self, state: &mut State, hold: Option<&Hold>) -> Result<(), Halt> {
        let may_have_changed = std::mem::replace(&mut state.may_be_held, hold.is_some()) || hold.is_some();
        if !may_have_changed {
            return Ok(());
        }
        let run = RunRecord { budget_revision: state.revision, ..self.run.clone() };
        if self.app.hold_run(&self.caller, &run, hold).await? { Ok(()) } else { Err(Halt::Superseded) }
    }
}

/// A fee goes straight into the books, so from then on only they know what the run has spent.
fn leads_to_a_fee(event: &Event) -> bool {
    let Body::Reply(reply) = &event.body else { return false };
    reply.calls().any(|call| [MAKE_PICTURE, MAKE_VIDEO].contains(&call.name.as_str()))
}

/// Whether a rule needs no reservation: nobody else spends under it, and the call fits whatever it comes to.
fn is_far_off(rule: Rule, alone: Option<Amount>, call: &Call<'_>) -> bool {
    alone.filter(|_| rule.scope == Scope::Run).is_some_and(|spent| {
        matches!(
            weigh(&[Standing { rule, spent, reserved: Amount::default() }], &call.unlimited()),
            Verdict::Go(_)
        )
    })
}
