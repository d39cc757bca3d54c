//! Advancing a run: reads the log, acts, and appends to it. The same code serves every dispatcher.

use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::Mutex;
use tracing::Instrument;

use workstead_agent::{Briefing, Halt, Host, Unlogged};
use workstead_core::{
    approval::{ApprovalRecord, Request},
    conversation::Conversation,
    event::{Body, Event},
    id::Seq,
    record::Caller,
    rights::Purpose,
    run::{Failure, GUEST, RunRecord},
};
use workstead_files::checkpoint::Journal;
use workstead_models::{Call, Delta};

use crate::{
    App, Error, ErrorKind, Result, blocking,
    budget::Purse,
    error::DATABASE_AWAY,
    live::{Channel, POLL},
    quota::Gauge,
    run::{Ending, numbered},
    skill::Kit,
};

/// Past this, the run itself is likely to be what brings its process down.
const MAX_EPOCHS: i64 = 25;

impl App {
    /// Takes a run over and works on it until it ends. Whoever held it before can append no more.
    ///
    /// It does nothing if the run must await its turn, or has changed since it was read, so it is safe to call twice.
    /// If the future is dropped or fails, the run is left as a crash would leave it, and a later call goes on from the log.
    pub async fn advance_run(&self, run: &RunRecord) -> Result<()> {
        let channel = self.live.channel(run.chat);
        let mut endings = channel.endings();
        let Some(run) = self.claim(run).await? else { return Ok(()) };
        let Some(caller) = Box::pin(self.runner(&run)).await? else { return Ok(()) };
        let held = Held {
            app: self,
            caller,
            journal: self.journal(&run),
            purse: Purse::new(self, caller, &run),
            run,
            channel,
            gauge: self.gauge(&caller),
            skills: Mutex::default(),
        };

        let superseded = async {
            loop {
                let _ = tokio::time::timeout(POLL, endings.changed()).await;
                if let Err(Halt::Superseded) = held.check().await {
                    return Err(Halt::Superseded);
                }
            }
        };
        let RunRecord { id, chat, org, epoch, .. } = held.run;
        let span = tracing::trace_span!(parent: None, "run", run = %id, %chat, %org, epoch);
        let halt = tokio::select! {
            biased;
            worked = held.work().instrument(span) => worked,
            lost = superseded => lost,
        };
        if let Err(Halt::Failed(failure)) = halt {
            if failure.code == DATABASE_AWAY {
                return Err(Error::new(ErrorKind::Unavailable, DATABASE_AWAY, failure.detail));
            }
            while !Box::pin(self.end_run(&caller, &held.run, Ending::Failed(failure.clone()))).await?
                && held.check().await.is_ok()
            {}
        }
        Ok(())
    }
}

/// A run that this process holds. What it does only once is boxed, or every run would keep room for it throughout.
struct Held<'a> {
    app: &'a App,
    caller: Caller,
    run: RunRecord,
    journal: Journal,
    purse: Purse<'a>,
    channel: Arc<Channel>,
    gauge: Option<Gauge>,
    /// Those of the latest briefing.
    skills: Mutex<Arc<Kit>>,
}

impl Held<'_> {
    async fn work(&self) -> Result<(), Halt> {
        let Self { app, caller, run, .. } = self;
        if run.epoch > MAX_EPOCHS && !run.is_waiting {
            let detail = "This run was interrupted too many times. Look at the server's log, then retry.";
            return Err(Failure::new("interrupted", detail).into());
        }
        self.purse.recover().await?;
        if run.is_waiting {
            self.withdraw_connections().await?;
        }
        // A new sub-agent shares a journal that its parent has settled, and that others are at work in.
        if self.journal.exists() && (run.parent.is_none() || run.epoch > 1) {
            // At once, so that little of what others do after a crash is put down to a command that it cut off.
            let (trees, journal) = (app.trees(caller, run, &self.journal).await?, self.journal.clone());
            blocking(move || Ok(journal.settle(&trees)?)).await?;
        }
        if run.model == GUEST {
            return Box::pin(app.work_for_guest(caller, run, &self.journal, self)).await;
        }
        let (model, mut conversation) =
            (app.model(caller, &run.model, run.chat).await?, app.conversation(run.chat).await?);
        if let Some(parent) = run.parent {
            conversation.limit_steps(parent.max_steps);
        }
        workstead_agent::run(run.id, self, conversation, model).await
    }

    /// For when no command is running: the run waits for no host that one wanted.
    async fn withdraw_connections(&self) -> Result<()> {
        let is_moot = |approval: &ApprovalRecord| {
            approval.scope.run == Some(self.run.id)
                && matches!(approval.request, Request::Host { purpose: Purpose::Command, .. })
        };
        self.app.withdraw(&self.caller, is_moot).await
    }

    async fn check(&self) -> Result<(), Halt> {
        let found =
            async { Ok::<_, Error>(self.app.store.read().await?.run(&self.caller, self.run.id).await?) };
        if found.await?.inspect(|run| self.purse.hear(run)).is_some_and(|run| run.epoch == self.run.epoch) {
            Ok(())
        } else {
            Err(Halt::Superseded)
        }
    }

    /// After a write that did not go through: the events that got there first, if the run is still ours.
    async fn news(&self, after: Seq) -> Result<Vec<Event>, Halt> {
        let news = async {
            Ok::<_, Error>(self.app.store.read().await?.events_after(self.run.chat, after, u32::MAX).await?)
        };
        let news = news.await?;
        self.check().await?;
        Ok(news)
    }
}

impl Host for Held<'_> {
    async fn append(&self, after: Seq, mut bodies: Vec<Body>) -> Result<Vec<Event>, Halt> {
        let Self { run, channel, journal, .. } = self;
        // A call that changes files runs alone, so all since the last result is its doing.
        for body in &mut bodies {
            self.skills.lock().await.enter_uses(body);
            if let Body::Result(result) = body {
                let count = result.changed.unwrap_or_default() + journal.take_count();
                result.changed = (count > 0).then_some(count);
            }
        }
        let is_result = bodies.iter().any(|body| matches!(body, Body::Result(_)));
        let (mut news, mut ours) = (Vec::new(), numbered(run, after, bodies));
        while !self.purse.append(&ours).await? {
            news = self.news(after).await?;
            let last_seq = news.last().map_or(after, |last| last.seq);
            ours = numbered(run, last_seq, ours.into_iter().map(|event| event.body).collect());
        }
        if news.iter().any(|event| matches!(event.body, Body::Asked { .. })) {
            self.withdraw_connections().await?;
        }
        self.purse.notice(&news).await;
        news.append(&mut ours);
        channel.start_draft(news.last().map_or(after, |last| last.seq));
        match self.gauge.as_ref().filter(|_| is_result).and_then(Gauge::stop) {
            Some(over_quota) => Err(over_quota.into()),
            None => Ok(news),
        }
    }

    async fn finish(&self, after: Seq) -> Result<Vec<Event>, Halt> {
        let Self { app, caller, run, .. } = self;
        if Box::pin(app.end_run(caller, run, Ending::Done { after })).await? {
            Ok(Vec::new())
        } else {
            self.news(after).await
        }
    }

    async fn brief(&self, conversation: &Conversation) -> Result<Briefing, Halt> {
        let Self { app, caller, run, .. } = self;
        let setup = app.setup(caller, app.chat(caller, run.chat).await?).await?;
        let prepared =
            Box::pin(app.prepare(caller, &setup, conversation, Some((run, &self.journal)))).await?;
        *self.skills.lock().await = prepared.skills;
        Ok(prepared.briefing)
    }

    async fn reserve(&self, call: &mut Call<'_>, least_output: u64) -> Result<(), Halt> {
        self.purse.reserve(call, least_output).await
    }

    async fn write_off(&self, call: Unlogged<'_>) -> Result<(), Halt> {
        Ok(self.purse.write_off(call).await?)
    }

    async fn put_blob(&self, bytes: Bytes) -> Result<String, Halt> {
        let Self { app, run, .. } = self;
        Ok(app.blobs.put(run.org, run.chat, bytes).await.map_err(Error::from)?)
    }

    async fn blob(&self, id: &str) -> Result<Bytes, Halt> {
        let Self { app, caller, run, .. } = self;
        Ok(app.blob(caller, run.chat, id).await?)
    }

    fn show_delta(&self, delta: Delta<'_>) {
        self.channel.add_delta(delta);
    }

    fn show_output(&self, bytes: &[u8]) {
        self.channel.add_output(bytes);
    }
}
