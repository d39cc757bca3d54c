//! Asking a person, and waiting for the answer. The question is stored, so it outlasts the process that put it.

use workstead_core::{
    approval::{ApprovalRecord, Decision, Request, Scope},
    event::Body,
    id::RunId,
    record::{Caller, Owner},
    rights::{Rights, Verdict},
};
use workstead_store::Db;

use crate::{App, Error, Result, feed::Change, live::POLL, new_id, notice, now, run::numbered};

/// For one run, or for a folder's jobs and unattended runs together. A command that tries host after host
/// must not bury the Inbox.
const MAX_WAITING: usize = 20;

/// Permission, or why there is none, in words for the model.
pub(crate) type Answer = Result<(), String>;

/// A request, and who puts it.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    pub caller: &'a Caller,
    pub scope: Scope,
    pub call: Option<&'a str>,
    pub request: &'a Request,
}

impl App {
    pub(crate) async fn rights(&self, caller: &Caller, owner: Owner) -> Result<Rights> {
        Ok(match owner {
            Owner::Project(id) => self.project_record(caller, &id.to_string()).await?.rights,
            // A caller may be kept for long, as by a preview or a command.
            Owner::Agent(id) if !self.takes_part(caller, id.0).await? => {
                return Err(Error::not_found("such agent"));
            }
            Owner::Agent(id) => self.agent(caller, &id.to_string()).await?.rights,
        })
    }

    /// Puts the question unless it has been put, and returns its answer if there is one yet.
    pub(crate) async fn ask(&self, question: &Question<'_>) -> Result<Option<Answer>> {
        match self.standing(question).await? {
            Standing::Answered(answer) => Ok(Some(answer)),
            Standing::Waiting => Ok(None),
            Standing::Unasked => self.raise(question).await.map(|()| None),
        }
    }

    /// [`Self::ask`], until a person decides or changes the rights so that nobody need.
    pub(crate) async fn ask_and_wait(&self, question: &Question<'_>) -> Result<Answer> {
        let (mut rulings, mut question, mut has_asked) = (self.live.rulings(), *question, false);
        loop {
            match self.standing(&question).await? {
                Standing::Answered(answer) => return Ok(answer),
                Standing::Waiting => {}
                // Its run has moved on. A program that outlasts the pause asks as a job would.
                Standing::Unasked if has_asked && question.call.is_none() => {
                    (question.scope.run, has_asked) = (None, false);
                    tokio::time::sleep(POLL).await;
                    continue;
                }
                Standing::Unasked => self.raise(&question).await?,
            }
            has_asked = true;
            let _ = tokio::time::timeout(POLL, rulings.changed()).await;
        }
    }

    /// Takes back undecided questions, which would keep their run waiting and count against the limit.
    pub(crate) async fn withdraw(
        &self,
        caller: &Caller,
        is_moot: impl Fn(&ApprovalRecord) -> bool,
    ) -> Result<()> {
        let waiting = self.store.read().await?.waiting_approvals(caller).await?;
        for moot in waiting.into_iter().filter(is_moot) {
            self.store.write().await?.delete_approval(moot.id).await?;
            self.live.announce(caller, Change::Inbox);
        }
        Ok(())
    }

    async fn standing(&self, Question { caller, scope, call, request }: &Question<'_>) -> Result<Standing> {
        // In this order, as a choice that lasts may remove its approval as it changes the rights.
        let stored = self.store.read().await?.approval_on(*scope, &request.subject(), now()).await?;
        let rights = self.rights(caller, scope.owner).await?;
        let verdict = rights.judge(request);
        if call.is_none() {
            let is_settled = |other: &ApprovalRecord| {
                other.scope == *scope && other.call.is_none() && rights.judge(&other.request) != Verdict::Ask
            };
            self.withdraw(caller, is_settled).await?;
        }
        let answer = stored.as_ref().and_then(|stored| stored.decision.as_ref()).map(Decision::refusal);
        Ok(match (verdict, answer) {
            (Verdict::Refuse(reason), _) => Standing::Answered(Err(reason.into())),
            // A no to a host gives way to listing it. A no to a call stands.
            (Verdict::Allow, _) if matches!(request, Request::Host { .. }) => Standing::Answered(Ok(())),
            (_, Some(Some(refusal))) => Standing::Answered(Err(refusal)),
            (Verdict::Allow, _) | (_, Some(None)) => Standing::Answered(Ok(())),
            (Verdict::Ask, None) if stored.is_some() => Standing::Waiting,
            (Verdict::Ask, None) => Standing::Unasked,
        })
    }

    async fn raise(&self, &Question { caller, scope, call, request }: &Question<'_>) -> Result<()> {
        let approval = ApprovalRecord {
            id: new_id(),
            workspace: caller.workspace,
            scope,
            call: call.map(String::from),
            request: request.clone(),
            decision: None,
            created_at: now(),
        };
        loop {
            let mut db = self.store.begin_in(caller).await?;
            let waiting = db.waiting_approvals(caller).await?;
            if call.is_none() && waiting.iter().filter(|other| other.scope == scope).count() >= MAX_WAITING {
                return Err(Error::conflict("busy", format!("{MAX_WAITING} other hosts wait for a person")));
            }
            if !db.insert_approval(caller, &approval).await? {
                return Ok(());
            }
            notice::send_approval(&mut db, caller, &approval).await?;
            let asked = Body::Asked { approval: approval.id, request: request.clone() };
            if self.commit_with(caller, db, scope.run, asked).await? {
                self.deliver_soon();
                return Ok(());
            }
        }
    }

    /// Commits, along with an event in the log of the run that waits. False if another event took its place.
    pub(crate) async fn commit_with(
        &self,
        caller: &Caller,
        mut db: Db,
        run: Option<RunId>,
        body: Body,
    ) -> Result<bool> {
        let mut chat = None;
        if let Some(run) = run {
            let run = db.run(caller, run).await?.filter(|run| run.outcome.is_none());
            let run = run.ok_or_else(|| Error::conflict("ended", "The run that asked has ended."))?;
            let last_seq = db.last_seq(run.chat).await?;
            if !db.append(&run, &numbered(&run, last_seq, vec![body])).await? {
                return Ok(false);
            }
            chat = Some(run.chat);
        }
        db.commit().await?;
        chat.inspect(|chat| self.live.signal_wait(*chat));
        self.live.announce(caller, Change::Inbox);
        Ok(true)
    }
}

enum Standing {
    Answered(Answer),
    Waiting,
    Unasked,
}
