//! Calls that are priced by the piece. Each is booked before it is made, so neither a stop nor a crash hides it.

use workstead_core::{
    budget::{Unaffordable, weigh_fee},
    record::Caller,
    run::RunRecord,
    turn::Usage,
    usage::{Account, Charge},
};
use workstead_models::Failed;

use super::desk::account;
use crate::{App, Error, Result, now};

/// Whom a fee is put down to.
#[derive(Clone, Copy)]
pub(crate) enum Payer<'a> {
    Run(&'a Caller, &'a RunRecord),
    /// Outside any run.
    Person(Account),
}

impl From<Unaffordable> for Error {
    fn from(error: Unaffordable) -> Self {
        Self::conflict("over-budget", error)
    }
}

impl App {
    /// Makes a call if every budget has room for `usd`, which is `None` if the price is unknown. A call that the
    /// provider turns down is taken out of the books again.
    pub(crate) async fn pay_for<T>(
        &self,
        payer: Payer<'_>,
        model: &str,
        usd: Option<f64>,
        call: impl Future<Output = Result<T, Failed>>,
    ) -> Result<T> {
        let charge = Charge::new(now(), model, Usage::default(), usd);
        let (account, run) = match payer {
            Payer::Run(caller, run) => {
                self.catch_up_with_parent(caller, run).await?;
                self.catch_up(run).await?;
                (account(&mut self.store.read().await?, run).await?, Some(run))
            }
            Payer::Person(account) => (account, None),
        };
        self.book_fee(&account, run, &charge).await?;
        let outcome = call.await;
        if let Err(Failed { had_begun: false, .. }) = outcome {
            let mut db = self.store.begin().await?;
            db.take_back(&account, run.map(|run| run.id), &charge).await?;
            db.commit().await?;
            self.budgets.settle();
        }
        Ok(outcome.map_err(|failed| failed.error)?)
    }

    async fn book_fee(&self, account: &Account, run: Option<&RunRecord>, charge: &Charge) -> Result<()> {
        let sheet = self.sheet(account, run.map(RunRecord::leader)).await?;
        // Tokens cannot stand in for an unknown price here, so an unattended run is held to its limit in money.
        let own = run.and_then(|run| sheet.terms.run_rule(run.leader().0, run.is_unattended, true));
        let rules: Vec<_> = sheet.terms.shared_rules().chain(own).collect();

        let mut db = self.store.begin().await?;
        if let Some(run) = run
            && !db.lock_run(run).await?
        {
            return Err(Error::conflict("busy", "This run has ended, or another process has taken it over."));
        }
        db.lock_organization(account.org).await?;
        weigh_fee(&sheet.standings(&mut db, account.org, &rules).await?, charge.nanos)?;
        if let Some(run) = run {
            db.add_to_tab(run.id, charge.amount(), None).await?;
        }
        db.book(account, charge).await?;
        Ok(db.commit().await?)
    }
}
