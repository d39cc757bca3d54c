//! Entering calls in the books, each once, in a transaction that holds their run.
//!
//! A call that was reserved for is booked with its reply. Any other is booked when its run ends, or when a budget
//! comes to need it, so that a run under no budget pays nothing for the books at each step.

use uuid::Uuid;
use workstead_core::{
    event::Event,
    id::{ProcessId, RunId},
    notice::Subject,
    record::Caller,
    run::RunRecord,
    usage::{self, Charge},
};
use workstead_store::{Db, Tab};

use crate::{App, Result, notice};

/// What the end of a run has let go of, for those who must hear of it after the commit.
#[derive(Default)]
pub(crate) struct Closed {
    had_reservation: bool,
    was_held: bool,
}

/// Books what a run's log holds that is not in the books yet.
pub(super) async fn book_log(db: &mut Db, run: &RunRecord) -> Result<()> {
    let Some(tab) = db.tab(run.id).await? else { return Ok(()) };
    let events = db.events_after(run.chat, tab.booked_to.max(run.first_seq - 1), u32::MAX).await?;
    let Some(last) = events.last() else { return Ok(()) };
    let charges = charges(db, run, &tab, &events, false).await?;
    db.add_to_tab(run.id, charges.iter().map(Charge::amount).sum(), Some(last.seq)).await?;
    book(db, &tab, &charges).await
}

/// Lets go of a run's reservation, and books in its place a call that the log does not record.
pub(super) async fn write_off(
    db: &mut Db,
    run: RunId,
    is_reserved: bool,
    charge: Option<Charge>,
) -> Result<()> {
    // A reservation that is gone was taken for lost, and its estimate has been booked.
    let is_owed = !is_reserved || db.take_reservation(run.0, None).await?.is_some();
    let Some(charge) = charge.filter(|_| is_owed) else { return Ok(()) };
    let Some(tab) = db.tab(run).await? else { return Ok(()) };
    db.add_to_tab(run, charge.amount(), None).await?;
    book(db, &tab, &[charge]).await
}

/// Books the estimate for a call that nobody is making any more. With `process`, only if that one made it.
pub(super) async fn write_off_lost(db: &mut Db, id: Uuid, process: Option<ProcessId>) -> Result<()> {
    let Some((account, guess)) = db.take_reservation(id, process).await? else { return Ok(()) };
    let charge = guess.charge(0);
    db.add_to_tab(RunId(id), charge.amount(), None).await?;
    Ok(db.book(&account, &charge).await?)
}

/// In the transaction that has ended a run, and any of its sub-agents that were still going.
pub(crate) async fn close(
    db: &mut Db,
    run: &RunRecord,
    events: &[Event],
    sub_agents: &[RunRecord],
) -> Result<Closed> {
    let (mut closed, mut tabs) = (Closed::default(), Vec::new());
    // Holds come first, as whoever locks both the organization and the books does so in that order.
    for its in sub_agents.iter().chain([run]) {
        let Some(tab) = db.tab(its.id).await? else { continue };
        if let Some(hold) = &tab.hold {
            db.set_hold(its.id, None).await?;
            settle_notice(db, its, hold.holder_id).await?;
        }
        closed.had_reservation |= tab.has_reservation;
        closed.was_held |= tab.hold.is_some();
        tabs.push((its, tab));
    }
    for (its, tab) in tabs {
        let events = if its.id == run.id { events } else { &db.events_of(its).await? };
        let charges = charges(db, its, &tab, events, true).await?;
        // Only a parent looks at the tab of a run that has ended.
        if its.parent.is_some() {
            let spent = charges.iter().map(Charge::amount).sum();
            db.add_to_tab(its.id, spent, events.last().map(|last| last.seq)).await?;
        }
        book(db, &tab, &charges).await?;
    }
    Ok(closed)
}

/// Unless another run still waits for that holder's budget.
pub(super) async fn settle_notice(db: &mut Db, run: &RunRecord, holder: Uuid) -> Result<()> {
    // Two runs that leave at once would each see the other waiting.
    db.lock_organization(run.org).await?;
    if db.holds(holder).await?.is_empty() {
        notice::settle(db, Subject::Budget { holder }).await?;
    }
    Ok(())
}

/// A run reserves only with its earlier calls booked, so its reservation is for the one call that is not.
async fn charges(
    db: &mut Db,
    run: &RunRecord,
    tab: &Tab,
    events: &[Event],
    has_ended: bool,
) -> Result<Vec<Charge>> {
    let of = |guess| -> Vec<_> {
        let unbooked = events.iter().filter(|event| event.seq > tab.booked_to);
        unbooked.filter_map(|event| usage::charge_of(event, &run.model, guess)).collect()
    };
    let reported = of(None);
    if !tab.has_reservation || (reported.is_empty() && !has_ended) {
        return Ok(usage::merged(reported));
    }
    let guess = db.take_reservation(run.id.0, None).await?.map(|(_, guess)| guess);
    let charges = of(guess.as_ref());
    Ok(if charges.is_empty() { guess.iter().map(|guess| guess.charge(0)).collect() } else { charges })
}

async fn book(db: &mut Db, tab: &Tab, charges: &[Charge]) -> Result<()> {
    for charge in charges {
        db.book(&tab.account, charge).await?;
    }
    Ok(())
}

impl App {
    /// Brings the books up to date with a run that is under way, unless it has been ended or taken over.
    pub(super) async fn catch_up(&self, run: &RunRecord) -> Result<()> {
        let mut db = self.store.begin().await?;
        if db.lock_run(run).await? {
            book_log(&mut db, run).await?;
        }
        Ok(db.commit().await?)
    }

    /// A sub-agent's parent may have calls that only its own process has counted.
    pub(super) async fn catch_up_with_parent(&self, caller: &Caller, run: &RunRecord) -> Result<()> {
        let Some(parent) = run.parent else { return Ok(()) };
        self.catch_up(&self.run_record(caller, parent.run).await?).await
    }

    /// Follows the commit of [`close`].
    pub(crate) fn after_closing(&self, caller: &Caller, closed: &Closed) {
        if closed.had_reservation {
            self.budgets.settle();
        }
        if closed.was_held {
            self.notify(caller);
        }
    }
}
