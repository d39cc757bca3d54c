//! Gets the model's next reply, through retries and compaction.

use std::{collections::HashMap, sync::Arc};

use bytes::Bytes;
use workstead_core::{
    compaction::{self, Keep, Plan},
    context,
    conversation::tokens_in,
    event::{Body, Compaction, Retrying},
    id::RunId,
    retry,
    run::Failure,
    turn::{Finish, Reply, Turn},
};
use workstead_models::{Delta, Error, ErrorKind, Failed, Model, Request};

use crate::{Halt, Host, Unlogged, log::Log};

/// How often a transcript that is itself too long is halved.
const MAX_HALVINGS: u32 = 6;
/// How often in a row an answer is taken up again after a budget's limit has cut it off.
const MAX_CONTINUATIONS: u32 = 8;

pub(crate) struct Asker {
    model: Model,
    images: HashMap<String, Bytes>,
    spread: u8,
    /// Whether the latest call had less room for its answer than the model has.
    was_lowered: bool,
    continuations: u32,
}

/// What the model is asked for.
enum Question {
    NextStep,
    Summary([Arc<Turn>; 1]),
}

impl Asker {
    pub fn new(run: RunId, model: Model) -> Self {
        let [.., random] = *run.0.as_bytes();
        Self { model, images: HashMap::new(), spread: random, was_lowered: false, continuations: 0 }
    }

    /// Records one reply.
    pub async fn step(&mut self, log: &mut Log<'_, impl Host>) -> Result<(), Halt> {
        let mut remedies = [Keep::Recent, Keep::Request].into_iter();
        if compaction::is_due(&log.conversation, self.window()) {
            self.compact(log, &mut remedies).await?;
        }
        loop {
            log.brief().await?;
            self.load_images(log).await?;
            match self.ask(log, &Question::NextStep).await? {
                Ok(reply) => {
                    let go_on = self.must_go_on(&reply).then(|| Body::Note(context::go_on()));
                    return log.record([Body::Reply(reply)].into_iter().chain(go_on)).await;
                }
                Err(too_long) if !self.compact(log, &mut remedies).await? => {
                    return Err(failure(&too_long).into());
                }
                Err(_) => {}
            }
        }
    }

    /// An answer that a budget cut off is neither done nor a failure. Calls that were cut off get an error instead.
    fn must_go_on(&mut self, reply: &Reply) -> bool {
        let is_cut_off = self.was_lowered && reply.finish == Finish::Length && reply.calls().next().is_none();
        self.continuations = if is_cut_off { self.continuations + 1 } else { 0 };
        (1..=MAX_CONTINUATIONS).contains(&self.continuations)
    }

    /// Applies the mildest remedy that drops something. False if none is left.
    async fn compact(
        &mut self,
        log: &mut Log<'_, impl Host>,
        remedies: &mut (impl Iterator<Item = Keep> + Send),
    ) -> Result<bool, Halt> {
        let Some(plan) = remedies.find_map(|keep| Plan::new(&log.conversation, keep)) else {
            return Ok(false);
        };
        for halvings in 0..=MAX_HALVINGS {
            let room = (self.window() / 2) >> halvings;
            let turn = Turn::User { text: plan.transcript(room), images: Vec::new() };
            let Ok(reply) = self.ask(log, &Question::Summary([Arc::new(turn)])).await? else { continue };
            let (summary, &Reply { usage, cost_usd, finish, .. }) = (reply.text(), &reply);
            if summary.trim().is_empty() || finish != Finish::Complete {
                log.host.write_off(Unlogged::Unused(&reply)).await?;
                let detail = "This chat has outgrown the model's context, and the model gave no whole summary of it. \
                              Retry, or choose another model.";
                return Err(Failure::new("no-summary", detail).into());
            }
            let Plan { keep_from, request, .. } = plan;
            log.record([Body::Compacted(Compaction { summary, keep_from, request, usage, cost_usd })])
                .await?;
            self.images.clear();
            return Ok(true);
        }
        Ok(false)
    }

    /// Retries what may pass. The inner error says that the request is too long, which the caller can mend.
    async fn ask(
        &mut self,
        log: &mut Log<'_, impl Host>,
        question: &Question,
    ) -> Result<Result<Reply, Error>, Halt> {
        let mut failures = 0;
        loop {
            let error = match self.attempt(log, question).await? {
                Ok(reply) => return Ok(Ok(reply)),
                Err(error) => error,
            };
            failures += 1;
            let delay = match error.kind {
                ErrorKind::ContextTooLong => return Ok(Err(error)),
                kind if kind.may_pass() => retry::delay(failures, kind.retry_after(), self.spread),
                _ => None,
            };
            let delay = delay.ok_or_else(|| failure(&error))?;
            let delay_ms = u64::try_from(delay.as_millis()).unwrap_or(u64::MAX);
            let retrying = Retrying {
                attempt: failures + 1,
                attempts: retry::ATTEMPTS,
                delay_ms,
                reason: error.message,
            };
            log.record([Body::Retrying(retrying)]).await?;
            tokio::time::sleep(delay).await;
        }
    }

    async fn attempt(
        &mut self,
        log: &Log<'_, impl Host>,
        question: &Question,
    ) -> Result<Result<Reply, Error>, Halt> {
        let (images, offered) = (&self.images, log.tools.offered(log.conversation.wanted_tools()));
        let (request, least_output) = match question {
            Question::NextStep => {
                let (system, turns) = (log.conversation.system(), log.conversation.turns());
                (Request { system, turns, tools: &offered, images, purpose: None }, 0)
            }
            // Half a summary is of no use, so it waits for room for a whole one.
            Question::Summary(turns) => {
                let system = compaction::INSTRUCTIONS;
                (Request { system, turns, tools: &[], images, purpose: Some("compaction") }, u64::MAX)
            }
        };
        let mut call = match self.model.prepare(request) {
            Ok(call) => call,
            Err(error) => return Ok(Err(error)),
        };
        log.host.reserve(&mut call, least_output).await?;
        self.was_lowered = call.is_lowered();

        let mut output = 0;
        let mut on_delta = |delta: Delta<'_>| {
            let (Delta::Text(text) | Delta::Reasoning(text)) = delta;
            output += tokens_in(text);
            if request.purpose.is_none() {
                log.host.show_delta(delta);
            }
        };
        match call.send(&mut on_delta).await {
            Ok(reply) => Ok(Ok(reply)),
            Err(Failed { error, had_begun }) => {
                log.host
                    .write_off(if had_begun { Unlogged::BrokeOff { output } } else { Unlogged::Refused })
                    .await?;
                Ok(Err(error))
            }
        }
    }

    async fn load_images(&mut self, log: &Log<'_, impl Host>) -> Result<(), Halt> {
        for turn in log.conversation.turns() {
            for image in turn.images() {
                if !self.images.contains_key(&image.id) {
                    self.images.insert(image.id.clone(), log.host.blob(&image.id).await?);
                }
            }
        }
        Ok(())
    }

    fn window(&self) -> u64 {
        self.model.context_window().unwrap_or(compaction::ASSUMED_WINDOW)
    }
}

pub fn failure(error: &Error) -> Failure {
    let code = match error.kind {
        ErrorKind::BadKey => "bad-key",
        ErrorKind::UnknownModel => "unknown-model",
        ErrorKind::NoCredit => "no-credit",
        ErrorKind::ContextTooLong => "too-long",
        ErrorKind::RateLimited { .. } => "rate-limited",
        ErrorKind::Busy { .. } | ErrorKind::Transient | ErrorKind::Declined => "provider-unavailable",
        ErrorKind::Rejected => "provider-refused",
    };
    Failure::new(code, &error.message)
}
