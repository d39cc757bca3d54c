//! What is happening right now. None of it is stored: listeners that it wakes read the log.

use std::{
    borrow::Cow,
    collections::HashMap,
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{broadcast, mpsc::UnboundedSender, watch};
use workstead_core::{
    event::{Body, Event},
    id::{ChatId, Seq},
    record::Caller,
};
use workstead_models::Delta;

use crate::{cluster::Signal, feed::Change};

/// How often a listener looks at the database for what other processes have done.
pub(crate) const POLL: Duration = Duration::from_secs(2);
const OUTPUT_TAIL_BYTES: usize = 4096;
const CHANGES_BACKLOG: usize = 256;

#[derive(Default)]
struct Hub {
    channels: Mutex<HashMap<ChatId, Weak<Channel>>>,
    /// To the other processes of a scaled-out install.
    relay: OnceLock<UnboundedSender<Signal>>,
}

impl Hub {
    fn tell_others(&self, signal: impl FnOnce() -> Signal) {
        if let Some(relay) = self.relay.get() {
            let _ = relay.send(signal());
        }
    }
}

pub(crate) struct Live {
    hub: Arc<Hub>,
    changes: broadcast::Sender<(Caller, Change)>,
    rulings: watch::Sender<()>,
    gaps: watch::Sender<()>,
    closed: watch::Sender<bool>,
}

/// One chat's signals. It lasts while anyone holds it.
pub(crate) struct Channel {
    chat: ChatId,
    hub: Arc<Hub>,
    state: watch::Sender<State>,
    /// Apart from `state`, so that those who wait for an end are not woken by every word.
    endings: watch::Sender<()>,
}

#[derive(Default)]
pub(crate) struct State {
    /// Rises whenever the log has grown.
    pub appends: u64,
    /// The event that the draft follows.
    pub base: Seq,
    pub text: String,
    pub reasoning: String,
    pub output: Vec<u8>,
}

/// Of one chat. Words name the event that their draft follows, as a process that has lost its run may still have some.
#[derive(Serialize, Deserialize)]
pub(crate) enum News<'a> {
    Grown,
    /// Its run has begun or ceased to wait for a person.
    Waits,
    Ended,
    /// The log has grown to here, and the draft is empty.
    Draft(Seq),
    Text(Seq, Cow<'a, str>),
    Reasoning(Seq, Cow<'a, str>),
    /// The end of it.
    Output(Seq, Vec<u8>),
}

impl News<'_> {
    /// Takes in what follows it, if that is more of the same.
    pub fn absorb(&mut self, next: &Self) -> bool {
        match (self, next) {
            (Self::Text(base, words), Self::Text(same, more))
            | (Self::Reasoning(base, words), Self::Reasoning(same, more))
                if base == same =>
            {
                words.to_mut().push_str(more);
            }
            (Self::Output(base, output), Self::Output(same, more)) if base == same => {
                add_to_tail(output, more)
            }
            _ => return false,
        }
        true
    }

    fn into_owned(self) -> News<'static> {
        match self {
            Self::Grown => News::Grown,
            Self::Waits => News::Waits,
            Self::Ended => News::Ended,
            Self::Draft(base) => News::Draft(base),
            Self::Text(base, words) => News::Text(base, words.into_owned().into()),
            Self::Reasoning(base, words) => News::Reasoning(base, words.into_owned().into()),
            Self::Output(base, bytes) => News::Output(base, bytes),
        }
    }
}

fn tail(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.len().saturating_sub(OUTPUT_TAIL_BYTES)..]
}

fn add_to_tail(output: &mut Vec<u8>, bytes: &[u8]) {
    output.extend(bytes);
    output.drain(..output.len().saturating_sub(OUTPUT_TAIL_BYTES));
}

/// Whether an event makes the draft before it final or void.
pub(crate) fn ends_draft(event: &Event) -> bool {
    !matches!(event.body, Body::Queued(_) | Body::Asked { .. } | Body::Decided { .. })
}

impl Default for Live {
    fn default() -> Self {
        Self {
            hub: Arc::default(),
            changes: broadcast::Sender::new(CHANGES_BACKLOG),
            rulings: watch::Sender::default(),
            gaps: watch::Sender::default(),
            closed: watch::Sender::default(),
        }
    }
}

impl Live {
    pub fn channel(&self, chat: ChatId) -> Arc<Channel> {
        let mut channels = self.hub.channels.lock();
        channels.get(&chat).and_then(Weak::upgrade).unwrap_or_else(|| {
            let (state, endings) = Default::default();
            let channel = Arc::new(Channel { chat, hub: Arc::clone(&self.hub), state, endings });
            channels.insert(chat, Arc::downgrade(&channel));
            channel
        })
    }

    /// Says that a chat's log has grown.
    pub fn signal(&self, chat: ChatId) {
        self.channel(chat).tell(News::Grown);
    }

    pub fn signal_end(&self, chat: ChatId) {
        self.channel(chat).tell(News::Ended);
    }

    pub fn signal_wait(&self, chat: ChatId) {
        self.channel(chat).tell(News::Waits);
    }

    pub fn relay_to(&self, relay: UnboundedSender<Signal>) {
        self.hub.relay.get_or_init(|| relay);
    }

    pub fn tell_others(&self, signal: impl FnOnce() -> Signal) {
        self.hub.tell_others(signal);
    }

    /// Says that signals from other processes have been missed.
    pub fn lose_track(&self) {
        self.rulings.send_replace(());
        self.gaps.send_replace(());
    }

    pub fn lost_track(&self) -> impl Future<Output = ()> + use<> {
        let mut gaps = self.gaps.subscribe();
        async move { drop(gaps.changed().await) }
    }

    /// Fires when a person may have decided something, or changed some rights or grants, or who takes part.
    pub fn rulings(&self) -> watch::Receiver<()> {
        self.rulings.subscribe()
    }

    pub fn announce(&self, caller: &Caller, change: Change) {
        self.tell_others(|| Signal::Change(*caller, change.in_full()));
        self.take_in(caller, change);
    }

    /// Tells this process's listeners alone.
    pub fn take_in(&self, caller: &Caller, change: Change) {
        if matches!(
            change,
            Change::Inbox
                | Change::People
                | Change::Access { .. }
                | Change::Project { .. }
                | Change::Agent { .. }
        ) {
            self.rulings.send_replace(());
        }
        let _ = self.changes.send((*caller, change));
    }

    pub fn changes(&self) -> broadcast::Receiver<(Caller, Change)> {
        self.changes.subscribe()
    }

    pub fn close(&self) {
        self.closed.send_replace(true);
        let channels: Vec<_> = self.hub.channels.lock().values().filter_map(Weak::upgrade).collect();
        for channel in channels {
            channel.endings.send_replace(());
        }
    }

    pub fn is_closed(&self) -> bool {
        *self.closed.borrow()
    }

    pub fn closed(&self) -> impl Future<Output = ()> + use<> {
        let mut closed = self.closed.subscribe();
        async move { drop(closed.wait_for(|closed| *closed).await) }
    }
}

impl Channel {
    pub fn state(&self) -> watch::Receiver<State> {
        self.state.subscribe()
    }

    pub fn endings(&self) -> watch::Receiver<()> {
        self.endings.subscribe()
    }

    /// Says that the log has grown to `base`, and empties the draft.
    pub fn start_draft(&self, base: Seq) {
        self.tell(News::Draft(base));
    }

    pub fn add_delta(&self, delta: Delta<'_>) {
        let base = self.state.borrow().base;
        self.tell(match delta {
            Delta::Text(text) => News::Text(base, text.into()),
            Delta::Reasoning(text) => News::Reasoning(base, text.into()),
        });
    }

    pub fn add_output(&self, bytes: &[u8]) {
        let base = self.state.borrow().base;
        self.tell(News::Output(base, tail(bytes).into()));
    }

    fn tell(&self, news: News<'_>) {
        self.take_in(&news);
        self.hub.tell_others(|| Signal::Chat(self.chat, news.into_owned()));
    }

    /// Tells this process's listeners alone.
    pub fn take_in(&self, news: &News<'_>) {
        self.state.send_modify(|state| match *news {
            News::Grown | News::Waits => state.appends += 1,
            News::Ended => *state = State { appends: state.appends + 1, ..State::default() },
            News::Draft(base) => *state = State { appends: state.appends + 1, base, ..State::default() },
            News::Text(base, ref words) if base == state.base => state.text += words,
            News::Reasoning(base, ref words) if base == state.base => state.reasoning += words,
            News::Output(base, ref bytes) if base == state.base => add_to_tail(&mut state.output, bytes),
            News::Text(..) | News::Reasoning(..) | News::Output(..) => {}
        });
        if matches!(news, News::Waits | News::Ended) {
            self.endings.send_replace(());
        }
    }

    /// The draft's text, unless the log has moved past it.
    pub fn unfinished_text(&self, log: &[Event]) -> Option<String> {
        let state = self.state.borrow();
        let is_current =
            log.iter().rfind(|event| ends_draft(event)).is_some_and(|last| last.seq == state.base);
        (is_current && !state.text.trim().is_empty()).then(|| state.text.clone())
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        let mut channels = self.hub.channels.lock();
        // A new channel may already have taken this one's place.
        if channels.get(&self.chat).is_some_and(|channel| channel.strong_count() == 0) {
            channels.remove(&self.chat);
        }
    }
}
