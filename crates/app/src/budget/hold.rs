//! Marking a run as waiting for a budget, and telling people so.

use workstead_core::{
    budget::{Hold, Scope},
    event::Body,
    member::Role,
    notice::{Recipients, Subject},
    record::{Caller, Owner},
    run::RunRecord,
};

use super::books::settle_notice;
use crate::{
    App, Result,
    feed::Change,
    notice::{self, NewNotice},
    now,
    run::numbered,
};

impl App {
    /// Stores what a run waits for, if that has changed. False if the run has been ended or taken over.
    pub(super) async fn hold_run(
        &self,
        caller: &Caller,
        run: &RunRecord,
        hold: Option<&Hold>,
    ) -> Result<bool> {
        let Some(tab) = self.store.read().await?.tab(run.id).await? else { return Ok(false) };
        if tab.hold.as_ref() == hold {
            return Ok(true);
        }
        let owner = self.chat(caller, run.chat).await?.owner();
        loop {
            let mut db = self.store.begin().await?;
            let events = numbered(
                run,
                db.last_seq(run.chat).await?,
                hold.cloned().map(Body::Held).into_iter().collect(),
            );
            let has_its_place = db.append(run, &events).await?;
            if !db.lock_run(run).await? {
                return Ok(false);
            }
            if !has_its_place {
                continue;
            }
            db.set_hold(run.id, None).await?;
            if let Some(old) = &tab.hold {
                settle_notice(&mut db, run, old.holder_id).await?;
            }
            if let Some(hold) = hold {
                db.set_hold(run.id, Some(hold)).await?;
                db.lock_organization(run.org).await?;
                // It was weighed against budgets that have changed since, and is about to be weighed again.
                if db.run(caller, run.id).await?.is_some_and(|now| now.budget_revision > run.budget_revision)
                {
                    return Ok(true);
                }
                notice::raise(&mut db, caller, notice_of(hold, run, owner)).await?;
            }
            db.commit().await?;
            events.last().inspect(|held| self.live.channel(run.chat).start_draft(held.seq));
            break;
        }
        self.live.signal_wait(run.chat);
        self.live.announce(caller, Change::Chat { id: run.chat });
        owner.inspect(|&owner| self.live.announce(caller, Change::Work { owner }));
        self.notify(caller);
        Ok(true)
    }

    /// For a run that no process may have been watching the clock for: it waits no more for a period that has turned.
    pub(crate) async fn end_outdated_hold(&self, caller: &Caller, run: RunRecord) -> Result<RunRecord> {
        if run.hold.as_ref().and_then(|hold| hold.until).is_none_or(|until| until > now()) {
            return Ok(run);
        }
        let sub_agents = self.store.read().await?.sub_agent_runs(run.id).await?;
        for held in sub_agents.iter().chain([&run]) {
            self.hold_run(caller, held, None).await?;
        }
        self.run_record(caller, run.id).await
    }
}

/// For all whose runs it may hold up, as there is one for each budget, and for those who can let them go on.
fn notice_of(hold: &Hold, run: &RunRecord, owner: Option<Owner>) -> NewNotice {
    let is_of_place = matches!(hold.scope, Scope::Run | Scope::Project);
    let role = match hold.scope {
        Scope::Project | Scope::Organization => Some(Role::Member),
        Scope::Run if hold.unpriced.is_none() => None,
        _ => Some(Role::Admin),
    };
    NewNotice {
        subject: Subject::Budget { holder: hold.holder_id },
        owner: owner.filter(|_| is_of_place),
        to: Recipients { people: vec![run.user], role },
        title: hold.title(),
        text: hold.detail.clone(),
    }
}
