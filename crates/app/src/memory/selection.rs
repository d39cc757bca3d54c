//! Selection. It is owed from the transaction that ends a run, and made later by whichever process can.

use std::time::Duration;

use workstead_core::{
    event::Event,
    id::RunId,
    member::Role,
    memory::{
        EntryRecord, Retirement,
        selection::{self, Pick, SelectionRecord, SelectionStatus, Transcript},
    },
    record::{Caller, Owner},
    retry,
    run::{GUEST, RunRecord, RunStatus},
};
use workstead_store::Db;

use super::{Desk, memory_full, replace, secrets::Secrets, settings::selects};
use crate::{
    App, Error, Result, blocking,
    budget::{Aside, Bill, Unanswered},
    now,
};

/// How many of the entries at hand the model is shown, to leave out repeats and retire what is disproved.
const KNOWN: usize = 20;
/// How many that are due a dispatcher is shown at a time.
const DUE: u32 = 64;

/// Whether a run that is ending gets a selection.
pub(crate) async fn queue_selection(
    db: &mut Db,
    run: &RunRecord,
    events: &[Event],
    status: RunStatus,
) -> Result<bool> {
    if run.parent.is_some() || run.model == GUEST || selection::is_trivial(events, status) {
        return Ok(false);
    }
    let Some(caller) = db.runner(run).await? else { return Ok(false) };
    if crate::schedule::leaves_no_memory(db, &caller, run, events).await? {
        return Ok(false);
    }
    let Some(desk) = desk(db, &caller, run).await? else { return Ok(false) };
    db.insert_selection(run, desk.owner, now()).await?;
    Ok(true)
}

/// Where a run's selection would go as things stand, if anywhere.
async fn desk(db: &mut Db, caller: &Caller, run: &RunRecord) -> Result<Option<Desk>> {
    let chat = db.chat(caller, run.chat).await?;
    let (owner, own) = chat.map(|chat| (chat.owner(), chat.own_agent())).unwrap_or_default();
    let (Some(owner), true) = (owner, selects(db, caller).await?) else { return Ok(None) };
    let agent = match owner {
        Owner::Project(_) if own.is_some() => own,
        Owner::Project(id) => db.project(caller, &id.to_string()).await?.and_then(|project| project.agent),
        Owner::Agent(id) => Some(id),
    };
    let agents = db.agents(caller).await?;
    Ok(Desk::at(caller, owner, agents.iter().find(|listed| Some(listed.id) == agent), Some(run)))
}

/// Why an attempt gave no answer, and whether another may do better.
enum Setback {
    Passing(String, Option<Duration>),
    Lasting(String),
    /// It does not count as an attempt.
    Budget(String, Duration),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Passing(error.detail, None)
    }
}

impl From<Unanswered> for Setback {
    fn from(why: Unanswered) -> Self {
        match why {
            Unanswered::PutOff { reason, delay } => Self::Budget(reason, delay),
            Unanswered::Model(error) => error.into(),
            Unanswered::Fault(error) => error.into(),
        }
    }
}

impl From<workstead_models::Error> for Setback {
    fn from(error: workstead_models::Error) -> Self {
        if error.kind.may_pass() {
            Self::Passing(error.message, error.kind.retry_after())
        } else {
            Self::Lasting(error.message)
        }
    }
}

/// A pick that has passed every check: an entry to add, one to retire, or both.
type Step = (Option<EntryRecord>, Option<EntryRecord>);

/// A selection that this process holds.
struct Held<'a> {
    app: &'a App,
    caller: Caller,
    run: RunRecord,
    desk: Desk,
    record: SelectionRecord,
    bill: Bill,
}

impl App {
    /// The pending selections of every organization whose time has come, for a dispatcher.
    pub async fn due_selections(&self) -> Result<Vec<SelectionRecord>> {
        Ok(self.store.read().await?.due_selections(now(), DUE).await?)
    }

    /// A run's, whether or not its time has come.
    pub async fn pending_selection(&self, run: RunId) -> Result<Option<SelectionRecord>> {
        let selection = self.store.read().await?.selection(run).await?;
        Ok(selection.filter(|it| it.shown.status == SelectionStatus::Pending))
    }

    /// Makes one attempt at a selection. It is safe to call twice, and to drop: only one attempt is ever stored.
    pub async fn select(&self, read: &SelectionRecord) -> Result<()> {
        let claimed = self.store.write().await?.claim_selection(read, self.dispatch.process()).await?;
        let Some(mut record) = claimed else { return Ok(()) };
        let Some(mut held) = self.hold(&record).await? else {
            record.shown.status = SelectionStatus::Cancelled;
            self.store.write().await?.settle_selection(&record).await?;
            return Ok(());
        };
        match held.attempt().await {
            Ok(steps) => held.store(steps).await?,
            Err(setback) => held.put_off(setback).await?,
        }
        self.budgets.settle();
        self.announce_memory(&held.caller, held.desk.scope.project());
        Ok(())
    }

    /// `None` if the chat has been deleted or moved, or its person has left or switched selection off.
    async fn hold(&self, record: &SelectionRecord) -> Result<Option<Held<'_>>> {
        let mut db = self.store.read().await?;
        let former = db.on_behalf_of(record.user, record.run.chat_id.0).await?;
        let Some(run) = db.run(&former, record.run.run_id).await? else { return Ok(None) };
        let caller = db.runner(&run).await?.filter(|caller| caller.role >= Role::Member);
        let Some(caller) = caller else { return Ok(None) };
        let desk = desk(&mut db, &caller, &run).await?.filter(|desk| desk.owner.id() == record.owner);
        let bill = Bill::after(&mut db, &run).await?;
        Ok(desk.map(|desk| Held { app: self, caller, run, desk, record: record.clone(), bill }))
    }
}

impl Held<'_> {
    async fn attempt(&mut self) -> Result<Vec<Step>, Setback> {
        let Self { app, caller, run, desk, record, bill } = self;
        if record.attempts > retry::ATTEMPTS {
            return Err(Setback::Lasting("It was interrupted too often.".into()));
        }
        if app.is_memory_full(desk.scope).await? {
            return Err(Setback::Lasting(memory_full().detail));
        }
        let secrets = app.secrets(caller, &[desk.owner]).await?;
        let transcript = transcript(app, run, secrets.clone()).await?;
        let known = app.recall(caller, desk.scope, &transcript.gist(), KNOWN).await?;

        let name = app.memory_settings(caller).await?.model.unwrap_or_else(|| run.model.clone());
        let mut model = app.model(caller, &name, run.chat).await?;
        let (system, text) = (&selection::instructions(desk.scope), transcript.question(&known));
        let reply = app.ask_aside(&mut model, Aside { purpose: "memory", system, text }, bill).await?;
        record.shown.pay_for(&reply);

        let mut steps = Vec::new();
        for pick in selection::picks(&reply.text()) {
            let step = self.checked(&pick, &known, &secrets, &steps).await?;
            steps.extend(step);
        }
        Ok(steps)
    }

    /// A pick against a person's entry, or one that the model was not shown, is dropped whole.
    async fn checked(
        &self,
        pick: &Pick,
        known: &[EntryRecord],
        secrets: &Secrets,
        earlier: &[Step],
    ) -> Result<Option<Step>> {
        let Self { app, caller, desk, .. } = self;
        let old =
            known.iter().find(|entry| Some(entry.id) == pick.retires && entry.check_retirement(None).is_ok());
        let text = pick.text.as_deref().and_then(|text| secrets.entry_text(text).ok());
        if old.is_some() != pick.retires.is_some() || old.is_some_and(|old| Some(&old.text) == text.as_ref())
        {
            return Ok(None);
        }
        let mut new = None;
        if let Some(text) = text
            && earlier.iter().flat_map(|(new, _)| new).all(|new| new.text != text)
            && app.same_entry(caller, desk.scope, &text).await?.is_none()
        {
            new = Some(desk.entry(caller, text, secrets.fitting_cues(pick.cues.as_deref())));
        }
        Ok(Some((new, old.cloned())))
    }

    async fn store(&mut self, steps: Vec<Step>) -> Result<()> {
        let Self { app, caller, run, desk, record, bill } = self;
        let mut db = app.store.begin().await?;
        bill.pay(&mut db).await?;
        let is_in_place =
            db.chat(caller, run.chat).await?.is_some_and(|chat| chat.owner() == Some(desk.owner));
        record.shown.status = if is_in_place { SelectionStatus::Done } else { SelectionStatus::Cancelled };
        record.shown.error = None;
        // What it cost is kept even if an undo has cancelled it meanwhile.
        if db.settle_selection(record).await? {
            for (new, old) in steps {
                // What has been retired meanwhile, perhaps by a person, needs no correction of ours.
                if let Some(old) = &old {
                    let has_retired = if let Some(new) = &new {
                        replace(&mut db, old, new).await?
                    } else {
                        let how = Retirement { by: None, run: desk.run, is_undo: false, at: now() };
                        db.retire_entry(old, &how).await?
                    };
                    if !has_retired {
                        continue;
                    }
                    record.shown.retired += 1;
                }
                if let Some(new) = &new {
                    db.add_entry(caller.org, new).await?;
                    record.shown.added += 1;
                }
            }
            db.settle_selection(record).await?;
        }
        Ok(db.commit().await?)
    }

    async fn put_off(&mut self, setback: Setback) -> Result<()> {
        let [.., spread] = *self.run.id.0.as_bytes();
        let mut db = self.app.store.begin().await?;
        self.bill.pay(&mut db).await?;
        let (reason, delay) = match setback {
            Setback::Budget(reason, delay) => {
                db.refund_attempt(self.run.id, self.record.attempts).await?;
                self.record.attempts -= 1;
                (reason, Some(delay))
            }
            Setback::Passing(reason, asked) => (reason, retry::delay(self.record.attempts, asked, spread)),
            Setback::Lasting(reason) => (reason, None),
        };
        match delay {
            Some(delay) => self.record.due_at = now() + delay,
            None => self.record.shown.status = SelectionStatus::Failed,
        }
        self.record.shown.error = Some(reason);
        db.settle_selection(&self.record).await?;
        Ok(db.commit().await?)
    }
}

async fn transcript(app: &App, run: &RunRecord, secrets: Secrets) -> Result<Transcript> {
    let events = app.store.read().await?.events_of(run).await?;
    blocking(move || Ok(Transcript::new(&events, |text| secrets.mask(text)))).await
}
