//! Having the selecting model write cues for the entries that came without any.

use std::time::Duration;

use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{
    errand::Errand,
    member::Role,
    memory::{EntryRecord, Scope, cues},
    recall::{Passage, index::Addition},
    record::{Caller, Owner},
    usage::Account,
};
use workstead_store::recall::Uncued;

use super::settings::selects;
use crate::{
    App, ErrorKind, Result,
    budget::{Aside, Bill, Unanswered},
    feed::Change,
    now,
};

const MAX_ATTEMPTS: u32 = 5;
/// Longer than a call may take. Each further attempt waits four times as long.
const FIRST_PAUSE: Duration = Duration::from_mins(6);

impl App {
    /// The errands of every organization for cues that are due.
    pub async fn due_cues(&self) -> Result<Vec<Errand>> {
        Ok(self.store.read().await?.scopes_due_cues(now()).await?.into_iter().map(Errand::Cues).collect())
    }

    /// Makes one call, about entries of one person.
    pub(crate) async fn write_cues(&self, scope: Uuid) -> Result<Option<Timestamp>> {
        let mut due = self.store.read().await?.due_cues(scope, now(), cues::AT_ONCE).await?;
        let Some(first) = due.first().map(|first| first.entry.clone()) else { return Ok(None) };
        due.retain(|uncued| uncued.entry.user == first.user);
        let until = match self.cue_writer(&first).await {
            Ok(Some(writer)) => match self.cue(&writer, first.scope, due).await {
                Ok(()) => return Ok(Some(now())),
                Err(error) => {
                    tracing::warn!(%error, "cues could not be written, and will be tried again");
                    Some(now() + FIRST_PAUSE)
                }
            },
            Ok(None) => None,
            // Such as a project in the trash, or no model yet.
            Err(error) if error.kind != ErrorKind::Internal => Some(now() + FIRST_PAUSE),
            Err(error) => return Err(error),
        };
        self.store.write().await?.put_off_cues(scope, first.user, now(), until).await?;
        Ok(Some(now()))
    }

    /// `None` if the entry's person has left, or has switched selection off.
    async fn cue_writer(&self, entry: &EntryRecord) -> Result<Option<Writer>> {
        let mut db = self.store.read().await?;
        let caller = db.maybe_member(entry.user, Some(entry.scope.id())).await?;
        let Some(caller) = caller.filter(|caller| caller.role >= Role::Member) else { return Ok(None) };
        if !selects(&mut db, &caller).await? {
            return Ok(None);
        }
        drop(db);
        let owner = match entry.scope.project() {
            Some(project) => self.require_projects().map(|()| Owner::Project(project))?,
            None => Owner::Agent(self.default_agent(&caller).await?.id),
        };
        // Entries go to no model but the one that a new chat there would show them to.
        let setup = self.setup(&caller, crate::chat::blank(owner, "")).await?;
        let model = match self.memory_settings(&caller).await?.model.or(setup.model()) {
            Some(model) => model,
            None => self.default_model(&caller).await?,
        };
        let agent = setup.agent.map(|agent| agent.id);
        let account = Account { org: caller.org, user: caller.user, project: owner.project(), agent };
        Ok(Some(Writer { caller, owner, account, model }))
    }

    async fn cue(&self, writer: &Writer, scope: Scope, due: Vec<Uncued>) -> Result<()> {
        let claimed = self.claim_cues(due).await?;
        if claimed.is_empty() {
            return Ok(());
        }
        let Writer { caller, owner, .. } = writer;
        let secrets = self.secrets(caller, &[*owner]).await?;
        let Some(answer) = self.ask_for_cues(writer, &claimed).await? else { return Ok(()) };
        let answers = cues::answers(&answer);
        let written: Vec<_> = (1..)
            .zip(claimed)
            .filter_map(|(number, uncued)| Some((uncued, secrets.fitting_cues(Some(answers.get(&number)?)))))
            .collect();
        while !self.store_cues(scope, &written).await? {}
        self.live.announce(caller, Change::Memory { project: scope.project() });
        Ok(())
    }

    /// `None` if a budget has no room. Then the entries are put off, and lose no attempt.
    async fn ask_for_cues(&self, writer: &Writer, claimed: &[Uncued]) -> Result<Option<String>> {
        let mut model = self.model(&writer.caller, &writer.model, crate::new_id()).await?;
        let text = cues::question(claimed.iter().map(|uncued| &uncued.entry));
        let (aside, mut bill) =
            (Aside { purpose: "cues", system: cues::INSTRUCTIONS, text }, Bill::new(writer.account));
        let answer = self.ask_aside(&mut model, aside, &mut bill).await;

        let mut db = self.store.begin().await?;
        bill.pay(&mut db).await?;
        if let Err(Unanswered::PutOff { delay, .. }) = answer {
            for uncued in claimed {
                db.refund_cues(uncued.entry.id, uncued.attempts, now() + delay).await?;
            }
        }
        db.commit().await?;
        self.budgets.settle();
        match answer {
            Ok(reply) => Ok(Some(reply.text())),
            Err(Unanswered::PutOff { .. }) => Ok(None),
            Err(Unanswered::Model(error)) => Err(error.into()),
            Err(Unanswered::Fault(error)) => Err(error),
        }
    }

    /// Those that this process is to ask about. The retired need no cues.
    async fn claim_cues(&self, due: Vec<Uncued>) -> Result<Vec<Uncued>> {
        let (mut db, mut claimed) = (self.store.begin().await?, Vec::new());
        for uncued in due {
            let next = (uncued.attempts + 1 < MAX_ATTEMPTS)
                .then(|| now() + FIRST_PAUSE * 4_u32.pow(uncued.attempts));
            if uncued.entry.retirement.is_some() {
                db.put_cues(uncued.entry.id, "").await?;
            } else if db.claim_cues(&uncued, next).await? {
                claimed.push(uncued);
            }
        }
        db.commit().await?;
        Ok(claimed)
    }

    /// False if the index changed meanwhile, and nothing was stored.
    async fn store_cues(&self, scope: Scope, written: &[(Uncued, String)]) -> Result<bool> {
        // With all of them indexed, nobody can be about to index one without its cues.
        let Some(index) = self.current_index(scope, 1).await? else { return Ok(true) };
        let (mut db, mut gains) = (self.store.begin().await?, Vec::new());
        for (Uncued { entry, place, .. }, cues) in written {
            if db.put_cues(entry.id, cues).await? {
                let cued = EntryRecord { later_cues: cues.clone(), ..entry.clone() };
                gains.push((*place, [entry, &cued].map(Passage::of)));
            }
        }
        let is_stored =
            db.add_postings(index.scope, index.indexed, &Addition::of_gains(index.indexed, gains)).await?;
        if is_stored {
            db.commit().await?;
        }
        Ok(is_stored)
    }
}

/// Who asks for cues, where, and of which model.
struct Writer {
    caller: Caller,
    owner: Owner,
    account: Account,
    model: String,
}
