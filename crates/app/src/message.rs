//! The ways that a person sets a chat to work: send, edit and resend, and retry.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    errand::Errand,
    event::{Author, Body, Event, Message, standing},
    id::{ChatId, Seq},
    name,
    record::{Caller, Owner},
    run::{GUEST, RunRecord, RunStatus},
    turn::Reply,
};
use workstead_store::ChatChange;

use crate::{
    App, Error, Result,
    attachment::Upload,
    chat::no_such_chat,
    feed::Change,
    memory, new_id, now,
    proposal::{self, Return},
    run::{Run, numbered},
    setup::Setup,
    sharing, sub_agent, task,
};

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMessage {
    pub text: String,
    #[serde(default)]
    pub attachments: Vec<Upload>,
    /// The `seq` of an earlier message. It and all that followed leave the conversation. Files stay as they are.
    pub replaces: Option<i64>,
    /// Nobody will watch the run that this starts, so an unlisted host is refused at once and left in the Inbox.
    #[serde(default)]
    pub unattended: bool,
}

/// What is appended to set a chat to work.
enum Opening {
    /// A message, which joins the run under way if there is one.
    Send(Message),
    /// Events that make sense only while the log still ends at `after`.
    Redo { after: Seq, bodies: Vec<Body> },
    /// A guest's call, which is a run of its own.
    Call(Reply),
}

/// How a run is started.
#[derive(Clone, Copy, Default)]
struct Manner<'a> {
    is_unattended: bool,
    wants_copy: bool,
    /// The proposal that its message sends back.
    back: Option<&'a Return>,
}

impl App {
    /// Starts a run, or queues the message for the one under way. Returns once it is stored.
    pub async fn send(&self, caller: &Caller, id: ChatId, new: NewMessage) -> Result<Run> {
        self.send_with(caller, id, new, None).await
    }

    pub(crate) async fn send_with(
        &self,
        caller: &Caller,
        id: ChatId,
        new: NewMessage,
        back: Option<&Return>,
    ) -> Result<Run> {
        let manner = Manner { is_unattended: new.unattended, back, ..Manner::default() };
        if new.text.trim().is_empty() && new.attachments.is_empty() {
            return Err(Error::invalid(
                "invalid",
                "The message is empty. Write something, or attach a file.",
            ));
        }
        let setup = self.setup(caller, self.chat(caller, id).await?).await?;
        sub_agent::refuse(setup.chat.parent_id.is_some())?;
        let place = self.place(caller, &setup)?;
        let skill = self.invocation(caller, &setup, &new.text).await?;
        let attachments = self.attach(caller, id, &place, new.attachments).await?;
        let message =
            Message { text: new.text, attachments, queued: None, author: self.author(caller).await?, skill };
        let Some(to) = new.replaces else {
            return self.start(caller, &setup, Opening::Send(message), manner).await;
        };

        let tail = self.log_tail(id, |tail| tail.first().is_some_and(|first| first.seq <= to)).await?;
        if !standing(&tail).any(|event| event.seq == to && matches!(event.body, Body::Message(_))) {
            return Err(Error::invalid("invalid", "`replaces` names no message of this conversation."));
        }
        self.start(caller, &setup, resend(&tail, to, message), manner).await
    }

    /// Goes on from where a failed or stopped run ended. After a finished one, answers the last message afresh.
    pub async fn retry(&self, caller: &Caller, id: ChatId) -> Result<Run> {
        let setup = self.setup(caller, self.chat(caller, id).await?).await?;
        sub_agent::refuse(setup.chat.parent_id.is_some())?;
        self.place(caller, &setup)?;
        if let Some(active) = setup.chat.active_run_id {
            // Its process may have died, with no server here to notice.
            let run = self.end_outdated_hold(caller, self.run_record(caller, active).await?).await?;
            return if self.dispatch.dispatch(self, run.clone()) {
                self.show_run(run).await
            } else {
                Err(busy())
            };
        }
        let tail = self.log_tail(id, |tail| last_message(tail).is_some()).await?;
        let (Some((to, message)), Some(last)) = (last_message(&tail), tail.last()) else {
            return Err(Error::conflict("nothing-to-retry", "This chat has no message yet."));
        };
        let opening = match standing(&tail).map(|event| &event.body).find(|body| !body.may_follow_an_end()) {
            Some(Body::Ended(outcome)) if outcome.status == RunStatus::Done => {
                let skill = self.invocation(caller, &setup, &message.text).await?;
                resend(&tail, to, Message { skill, ..message.clone() })
            }
            Some(Body::Ended(_)) => Opening::Redo { after: last.seq, bodies: Vec::new() },
            _ => return Err(busy()),
        };
        self.start(caller, &setup, opening, Manner::default()).await
    }

    async fn start(
        &self,
        caller: &Caller,
        setup: &Setup,
        opening: Opening,
        manner: Manner<'_>,
    ) -> Result<Run> {
        let model = match setup.model() {
            Some(model) => model,
            None => self.default_model(caller).await?,
        };
        self.resolve_model(caller.org, &model).await?;
        let manner = Manner { wants_copy: setup.chat.wants_copy(), ..manner };
        self.show_run(self.open_run(caller, setup.chat.id, &model, opening, manner).await?).await
    }

    pub(crate) async fn start_as_guest(
        &self,
        caller: &Caller,
        chat: ChatId,
        call: Reply,
    ) -> Result<RunRecord> {
        self.open_run(caller, chat, GUEST, Opening::Call(call), Manner::default()).await
    }

    async fn open_run(
        &self,
        caller: &Caller,
        chat: ChatId,
        model: &str,
        opening: Opening,
        Manner { is_unattended, wants_copy, back }: Manner<'_>,
    ) -> Result<RunRecord> {
        let first_title = match &opening {
            Opening::Send(message) => {
                name::title(&message.text).or_else(|| name::title(&message.attachments.first()?.name))
            }
            Opening::Redo { .. } | Opening::Call(_) => None,
        };

        let (run, project) = loop {
            if wants_copy && back.is_none() {
                self.provide_copy(caller, chat).await?;
            }
            let mut db = self.store.begin().await?;
            let touch = ChatChange {
                first_title: first_title.as_deref(),
                active_at: Some(now()),
                archived: Some(false),
                prompt: Some(""),
                ..ChatChange::default()
            };
            if !db.update_chat(caller, chat, touch).await? {
                return Err(no_such_chat());
            }
            let on_copy = if wants_copy { db.chat(caller, chat).await? } else { None };
            if let Some(back) = back {
                back.store(&mut db, on_copy.as_ref()).await?;
            }
            let (latest, last_seq) = (db.latest_run(chat).await?, db.last_seq(chat).await?);
            let was_a_steps = latest.as_ref().is_some_and(|run| matches!(run.errand, Some(Errand::Task(_))));
            let active = latest.filter(|run| run.outcome.is_none());
            let bodies = match (&opening, &active) {
                // No model takes part in it that could answer.
                (Opening::Send(_), Some(run)) if run.model == GUEST => {
                    let detail =
                        "A guest's change is under way in this chat. Allow, refuse or stop it first.";
                    return Err(Error::conflict("busy", detail));
                }
                (Opening::Send(message), Some(_)) => vec![Body::Queued(message.clone())],
                (Opening::Send(message), None) => vec![Body::Message(message.clone())],
                (Opening::Redo { after, bodies }, None) if *after == last_seq => bodies.clone(),
                (Opening::Call(reply), None) => vec![Body::Reply(reply.clone())],
                (Opening::Redo { .. } | Opening::Call(_), _) => return Err(busy()),
            };
            let run = if let Some(active) = active {
                active
            } else if was_a_steps && task::is_in_open_task(&mut db, caller, chat).await? {
                return Err(task::not_by_hand());
            } else {
                let errand = on_copy.as_ref().and_then(|chat| chat.copy_id).map(Errand::Proposal);
                let run =
                    RunRecord { is_unattended, errand, ..self.new_run(caller, chat, model, last_seq + 1) };
                db.insert_run(&run).await?;
                run
            };
            if let Some(chat) = &on_copy
                && !proposal::enter(&mut db, caller, chat, &run).await?
            {
                continue;
            }
            let touches_memory = memory::keep_in_step(&mut db, caller, chat, &bodies).await?;
            if db.append(&run, &numbered(&run, last_seq, bodies)).await? {
                db.commit().await?;
                if touches_memory {
                    self.memory_has_changed(caller, chat).await;
                }
                break (run, on_copy.and_then(|chat| chat.project_id));
            }
        };

        if let Some(project) = project {
            self.live.announce(caller, Change::Work { owner: Owner::Project(project) });
        }
        self.live.signal(chat);
        self.live.announce(caller, Change::Chat { id: chat });
        self.dispatch.dispatch(self, run.clone());
        Ok(run)
    }

    async fn author(&self, caller: &Caller) -> Result<Option<Author>> {
        if !caller.in_shared {
            return Ok(None);
        }
        let writer = sharing::participant(&mut self.store.read().await?, caller, caller.user).await?;
        Ok(Some(Author { id: writer.id, name: writer.name }))
    }

    pub(crate) fn new_run(&self, caller: &Caller, chat: ChatId, model: &str, first_seq: Seq) -> RunRecord {
        let (org, user, owner) = (caller.org, caller.user, self.dispatch.process());
        RunRecord {
            id: new_id(),
            org,
            chat,
            user,
            model: model.into(),
            first_seq,
            owner,
            epoch: 0,
            is_unattended: false,
            parent: None,
            errand: None,
            is_waiting: false,
            hold: None,
            budget_revision: 0,
            outcome: None,
        }
    }
}

fn resend(tail: &[Event], to: Seq, message: Message) -> Opening {
    let bodies = vec![Body::Rewound { to }, Body::Message(Message { queued: None, ..message })];
    Opening::Redo { after: tail.last().map_or(0, |last| last.seq), bodies }
}

fn last_message(tail: &[Event]) -> Option<(Seq, &Message)> {
    standing(tail).find_map(|event| match &event.body {
        Body::Message(message) => Some((event.seq, message)),
        _ => None,
    })
}

pub(crate) fn busy() -> Error {
    Error::conflict("busy", "The agent is at work in this chat. Stop it, or wait until it is done.")
}
