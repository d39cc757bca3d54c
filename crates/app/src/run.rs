//! Looking at runs, and ending them.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};
use utoipa::ToSchema;
use workstead_core::{
    budget::Hold,
    conversation::Conversation,
    errand::Errand,
    event::{Body, Event},
    id::{ChatId, RunId, Seq},
    memory::selection::Selection,
    record::Caller,
    run::{Failure, GUEST, Outcome, RunRecord, RunStatus},
    turn::{Content, Finish, Reply, Usage},
};
use workstead_store::{ChatChange, Db};

use crate::{App, Error, Result, budget, feed::Change, live::POLL, memory, notice, now, search, sub_agent};

pub const MAX_WAIT: Duration = Duration::from_mins(5);

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub id: RunId,
    pub chat_id: ChatId,
    pub model: String,
    /// The place in the chat's log where its events begin.
    pub first_seq: i64,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The selection of memory that follows it. Null for a run that gets none.
    pub selection: Option<Selection>,
    /// The budget that it waits for.
    pub hold: Option<Hold>,
}

pub(crate) enum Ending {
    /// Holds only while the log ends at `after`, since a later message wants an answer.
    Done {
        after: Seq,
    },
    Failed(Failure),
    Stopped,
}

impl App {
    /// Waits up to `wait` for the run to end, or to need a person.
    pub async fn run(&self, caller: &Caller, id: RunId, wait: Duration) -> Result<Run> {
        let deadline = Instant::now() + wait.min(MAX_WAIT);
        let mut run = self.run_record(caller, id).await?;
        if run.outcome.is_none() && !wait.is_zero() {
            let channel = self.live.channel(run.chat);
            let mut endings = channel.endings();
            loop {
                run = self.run_record(caller, id).await?;
                if run.outcome.is_some()
                    || run.is_waiting
                    || Instant::now() >= deadline
                    || self.live.is_closed()
                {
                    break;
                }
                let _ = timeout_at(deadline.min(Instant::now() + POLL), endings.changed()).await;
            }
        }
        self.show_run(run).await
    }

    /// Stopping a run that has ended changes nothing.
    pub async fn stop_run(&self, caller: &Caller, id: RunId) -> Result<Run> {
        loop {
            let run = self.run_record(caller, id).await?;
            if run.outcome.is_some() {
                return self.show_run(run).await;
            }
            self.end_run(caller, &run, Ending::Stopped).await?;
        }
    }

    /// The runs of every organization that have not ended, for a dispatcher to recover.
    pub async fn active_runs(&self) -> Result<Vec<RunRecord>> {
        Ok(self.store.read().await?.active_runs().await?)
    }

    /// One of those.
    pub async fn active_run(&self, id: RunId) -> Result<Option<RunRecord>> {
        Ok(self.store.read().await?.run_of_anyone(id).await?.filter(|run| run.outcome.is_none()))
    }

    /// False if the log or the run changed first, and nothing was written.
    pub(crate) async fn end_run(&self, caller: &Caller, run: &RunRecord, ending: Ending) -> Result<bool> {
        let mut db = self.store.begin().await?;
        db.update_chat(caller, run.chat, ChatChange { active_at: Some(now()), ..ChatChange::default() })
            .await?;
        let Some((outcome, had_asked, events)) = self.write_end(&mut db, run, ending).await? else {
            return Ok(false);
        };
        let sub_agents =
            if outcome.sub_agents.is_some() { db.sub_agent_runs(run.id).await? } else { Vec::new() };
        let is_told = notice::raise_failure(&mut db, caller, run, outcome.error.as_ref()).await?;
        let moved = Box::pin(self.move_task_on(&mut db, run, &outcome)).await?;
        let closed = budget::close(&mut db, run, &events, &sub_agents).await?;
        db.commit().await?;
        tracing::event!(name: "run_ended", tracing::Level::TRACE, status = ?outcome.status);
        if is_told {
            self.notify(caller);
        }
        self.after_closing(caller, &closed);
        for ended in sub_agents.iter().chain([run]) {
            self.live.signal_end(ended.chat);
        }
        self.live.announce(caller, Change::Chat { id: run.chat });
        // Nobody waits for the end of a sub-agent, or of each of a guest's changes.
        if run.parent.is_none() && run.model != GUEST {
            let status = outcome.status;
            self.live.announce(caller, Change::Ended { id: run.chat, workspace: caller.workspace, status });
        }
        if let Some(moved) = moved {
            self.task_moved(moved);
        } else if let Some(errand) = run.errand {
            self.dispatch.send(self, errand);
        }
        if outcome.selects {
            self.dispatch.select(self);
        }
        if had_asked || !sub_agents.is_empty() {
            self.live.announce(caller, Change::Inbox);
        }
        if let Err(error) = self.pass_turn_on(run).await {
            tracing::warn!(%error, "a queued run was not woken, and starts a little later");
        }
        Ok(true)
    }

    /// The outcome, whether the run had approvals, and its events. With `None`, the transaction must be dropped.
    pub(crate) async fn write_end(
        &self,
        db: &mut Db,
        run: &RunRecord,
        ending: Ending,
    ) -> Result<Option<(Outcome, bool, Vec<Event>)>> {
        let mut events = db.events_after(run.chat, run.first_seq - 1, u32::MAX).await?;
        let last_seq = events.last().map_or(run.first_seq - 1, |last| last.seq);

        let mut closing = Vec::new();
        let (status, error) = match ending {
            Ending::Done { after } if after != last_seq => return Ok(None),
            Ending::Done { .. } => (RunStatus::Done, None),
            Ending::Failed(failure) => (RunStatus::Failed, Some(failure)),
            Ending::Stopped => {
                closing.extend(
                    self.live.channel(run.chat).unfinished_text(&events).map(|text| cut_short(run, text)),
                );
                (RunStatus::Stopped, None)
            }
        };
        if !self.stop_sub_agents(db, run, &events).await? {
            return Ok(None);
        }
        closing.extend(sub_agent::cut_off(db, run, &events).await?);
        if status != RunStatus::Done {
            // What was queued stays in the conversation, for the next run to read.
            closing.extend(Conversation::replay(&events).queued().iter().cloned().map(Body::Message));
        }
        let stored = events.len();
        events.extend(numbered(run, last_seq, closing));
        let selects = memory::queue_selection(db, run, &events, status).await?;
        let remembered = memory::has_remembered(db, run, &events).await?;
        let outcome =
            Outcome { selects, remembered, error, ..sub_agent::outcome(db, run, &events, status).await? };
        let last_seq = events.last().map_or(last_seq, |last| last.seq);
        events.extend(numbered(run, last_seq, vec![Body::Ended(outcome.clone())]));

        if !db.append(run, &events[stored..]).await? {
            return Ok(None);
        }
        db.end_run(run.id, &outcome).await?;
        let had_asked = db.delete_approvals_of(run.id).await?;
        if run.parent.is_none() {
            // A hand-over repeats what other chats said, and search finds it there.
            let is_handed_over = matches!(run.errand, Some(Errand::Task(_))) && run.first_seq == 1;
            // Once for the whole run, so that no step pays for the index.
            search::index(db, run.chat, &events[usize::from(is_handed_over)..]).await?;
        }
        Ok(Some((outcome, had_asked, events)))
    }

    pub(crate) async fn show_run(&self, run: RunRecord) -> Result<Run> {
        let status = run.progress();
        let outcome = match run.outcome {
            Some(outcome) => outcome,
            None if status == RunStatus::Queued => Outcome::of(&[], status, None),
            None => {
                let mut db = self.store.read().await?;
                let events = db.events_of(&run).await?;
                sub_agent::outcome(&mut db, &run, &events, status).await?
            }
        };
        let selection =
            if outcome.selects { self.store.read().await?.selection(run.id).await? } else { None };
        let selection = selection.map(|selection| selection.shown);
        Ok(Run {
            id: run.id,
            chat_id: run.chat,
            model: run.model,
            first_seq: run.first_seq,
            outcome,
            selection,
            hold: run.hold,
        })
    }

    pub(crate) async fn run_record(&self, caller: &Caller, id: RunId) -> Result<RunRecord> {
        self.store.read().await?.run(caller, id).await?.ok_or_else(|| Error::not_found("such run"))
    }
}

/// Stores a run that took place elsewhere, and whose end is among its events. Its calls count against no budget here.
pub(crate) async fn store_past(db: &mut Db, run: &RunRecord, events: &[Event]) -> Result<()> {
    let outcome =
        events.iter().find_map(|event| if let Body::Ended(it) = &event.body { Some(it) } else { None });
    db.insert_run(run).await?;
    db.append(run, events).await?;
    db.end_run(run.id, outcome.ok_or_else(|| Error::internal("A past run has no end."))?).await?;
    if run.parent.is_none() { search::index(db, run.chat, events).await } else { Ok(()) }
}

/// Makes events of what happened, for the places that follow `after`.
pub(crate) fn numbered(run: &RunRecord, after: Seq, bodies: Vec<Body>) -> Vec<Event> {
    let at = now();
    (after + 1..).zip(bodies).map(|(seq, body)| Event { seq, run_id: run.id, at, body }).collect()
}

/// Keeps what a person had already read. The provider reports no usage for a call that was dropped.
fn cut_short(run: &RunRecord, text: String) -> Body {
    let parts = vec![Content::Text { text }.into()];
    Body::Reply(Reply {
        model: run.model.clone(),
        parts,
        finish: Finish::Stopped,
        usage: Usage::default(),
        cost_usd: None,
    })
}
