//! Advancing a run: reads the log, acts, and appends to it. The same code serves every dispatcher.

use std::sync::Arc;

use bytes::Bytes;
use jiff::ZonedDateTime;
use workstead_agent::{Halt, Host};
use workstead_core::{
    conversation::Conversation,
    event::{Body, Event, Note},
    id::Seq,
    prompt,
    record::Caller,
    run::{Failure, RunRecord},
};
use workstead_models::Delta;

use crate::{
    App, Error, Result, blocking,
    live::{Channel, POLL},
    place::Place,
    run::{Ending, numbered},
};

/// Past this, the run itself is likely to be what brings its process down.
const MAX_EPOCHS: i64 = 25;

impl App {
    /// Takes a run over and works on it until it ends. Whoever held it before can append no more.
    ///
    /// It does nothing if the run has changed since it was read, so it is safe to call twice. If the future is
    /// dropped or fails, the run is left as a crash would leave it, and a later call goes on from the log.
    pub async fn advance_run(&self, run: &RunRecord) -> Result<()> {
        let channel = self.live.channel(run.chat);
        let mut endings = channel.endings();
        let Some(run) = self.store.write().await?.claim_run(run, self.dispatch.process()).await? else {
            return Ok(());
        };
        let caller = self.store.read().await?.member(run.user).await?;
        let held = Held { app: self, caller, run, channel };

        let superseded = async {
            loop {
                let _ = tokio::time::timeout(POLL, endings.changed()).await;
                if let Err(Halt::Superseded) = held.check().await {
                    return Err(Halt::Superseded);
                }
            }
        };
        let halt = tokio::select! {
            biased;
            worked = held.work() => worked,
            lost = superseded => lost,
        };
        if let Err(Halt::Failed(failure)) = halt {
            while !self.end_run(&caller, &held.run, Ending::Failed(failure.clone())).await?
                && held.check().await.is_ok()
            {}
        }
        Ok(())
    }
}

/// A run that this process holds.
struct Held<'a> {
    app: &'a App,
    caller: Caller,
    run: RunRecord,
    channel: Arc<Channel>,
}

impl Held<'_> {
    async fn work(&self) -> Result<(), Halt> {
        let Self { app, caller, run, .. } = self;
        if run.epoch > MAX_EPOCHS {
            let detail = "This run was interrupted too many times. Look at the server's log, then retry.";
            return Err(Failure::new("interrupted", detail).into());
        }
        let place = app.place(caller, &app.chat(caller, run.chat).await?).await?;
        let (tools, shell_note) = app.toolbox(caller, &place)?;
        let (provider, name) = app.resolve_model(caller, &run.model).await?;
        let model = app.models.model(&provider, name, &run.chat.to_string());
        let conversation = Conversation::replay(&app.log_tail(run.chat, Conversation::is_whole_in).await?);
        let notes = [prompt::today(ZonedDateTime::now().date())].into_iter().chain(shell_note).collect();
        workstead_agent::run(run.id, &Working { held: self, place, notes }, conversation, model, &tools).await
    }

    async fn check(&self) -> Result<(), Halt> {
        let found =
            async { Ok::<_, Error>(self.app.store.read().await?.run(&self.caller, self.run.id).await?) };
        if found.await?.is_some_and(|run| run.epoch == self.run.epoch) {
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

struct Working<'a> {
    held: &'a Held<'a>,
    place: Place,
    notes: Vec<Note>,
}

impl Host for Working<'_> {
    async fn append(&self, after: Seq, bodies: Vec<Body>) -> Result<Vec<Event>, Halt> {
        let Held { app, run, channel, .. } = self.held;
        let (mut news, mut ours) = (Vec::new(), numbered(run, after, bodies));
        while !app.store.append(run, &ours).await.map_err(Error::from)? {
            news = self.held.news(after).await?;
            let last_seq = news.last().map_or(after, |last| last.seq);
            ours = numbered(run, last_seq, ours.into_iter().map(|event| event.body).collect());
        }
        news.append(&mut ours);
        channel.start_draft(news.last().map_or(after, |last| last.seq));
        Ok(news)
    }

    async fn finish(&self, after: Seq) -> Result<Vec<Event>, Halt> {
        let Held { app, caller, run, .. } = self.held;
        if app.end_run(caller, run, Ending::Done { after }).await? {
            Ok(Vec::new())
        } else {
            self.held.news(after).await
        }
    }

    async fn system_prompt(&self) -> Result<String, Halt> {
        let place = self.place.clone();
        Ok(blocking(move || place.system_prompt()).await?)
    }

    fn notes(&self) -> Vec<Note> {
        self.notes.clone()
    }

    async fn put_blob(&self, bytes: Bytes) -> Result<String, Halt> {
        let Held { app, run, .. } = self.held;
        Ok(app.blobs.put(run.org, run.chat, bytes).await.map_err(Error::from)?)
    }

    async fn blob(&self, id: &str) -> Result<Bytes, Halt> {
        let Held { app, caller, run, .. } = self.held;
        Ok(app.blob(caller, run.chat, id).await?)
    }

    fn show_delta(&self, delta: Delta<'_>) {
        self.held.channel.add_delta(delta);
    }

    fn show_output(&self, bytes: &[u8]) {
        self.held.channel.add_output(bytes);
    }
}
