//! Tells the other processes what is happening in this one, and hears the same of them. A signal that is lost only
//! costs time: listeners read the log.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::{
    sync::mpsc::{self, UnboundedReceiver},
    time::{Instant, sleep},
};
use uuid::Uuid;
use workstead_core::{
    id::{ChatId, OrgId, ProcessId},
    record::Caller,
};
use workstead_store::Listener;

use super::Order;
use crate::{
    App, Result,
    live::{Channel, News},
};

/// What happens within this time travels together.
const FRAME: Duration = Duration::from_millis(10);
const RETRY: Duration = Duration::from_secs(1);
/// How long a draft is kept whose run gives no sign.
const SILENCE: Duration = Duration::from_mins(10);

#[derive(Serialize, Deserialize)]
pub(crate) enum Signal {
    Chat(ChatId, News<'static>),
    Change(Caller, Value),
    /// If it is repeated, with the workers that have not answered.
    Order(Uuid, Order, Option<HashSet<ProcessId>>),
    Obeyed(Uuid),
    /// What is wrong with an organization's embedding model, if anything.
    Embedder(OrgId, Option<String>),
    /// Some of the sender's signals were lost.
    Gap,
}

/// The chats that have a draft in another process, so that a listener who comes late gets all of it.
type Drafts = HashMap<ChatId, (Arc<Channel>, Instant)>;

impl App {
    /// Begins to listen. The future passes signals both ways for as long as it is polled.
    pub async fn relay(&self) -> Result<impl Future<Output = ()> + use<>> {
        let (app, listener, (outbox, signals)) =
            (self.clone(), self.store.listen().await?, mpsc::unbounded_channel());
        self.live.relay_to(outbox);
        Ok(async move {
            tokio::join!(app.keep_telling(signals), app.keep_hearing(listener));
        })
    }

    async fn keep_telling(&self, mut signals: UnboundedReceiver<Signal>) {
        let mut batch = Vec::new();
        while signals.recv_many(&mut batch, usize::MAX).await > 0 {
            let message = serde_json::to_string(&(self.dispatch.process(), joined(batch.drain(..))));
            if self.store.broadcast(&message.unwrap_or_default()).await.is_err() {
                batch.push(Signal::Gap);
            }
            sleep(FRAME).await;
        }
    }

    async fn keep_hearing(&self, mut listener: Listener) {
        let (mut drafts, mut pruned_at) = (Drafts::new(), Instant::now());
        loop {
            while let Some(message) = listener.next().await {
                // In an upgrade, a newer process may say what this one does not understand.
                let (from, signals) = serde_json::from_str::<(ProcessId, Vec<Signal>)>(&message)
                    .unwrap_or_else(|_| (Uuid::nil().into(), vec![Signal::Gap]));
                if from != self.dispatch.process() {
                    for signal in signals {
                        self.hear(from, signal, &mut drafts);
                    }
                }
                if pruned_at.elapsed() > SILENCE {
                    drafts.retain(|_, (_, heard_at)| *heard_at > pruned_at);
                    pruned_at = Instant::now();
                }
            }
            // A pool that is closing waits for its connection.
            drop(listener);
            listener = loop {
                match self.store.listen().await {
                    Ok(listener) => break listener,
                    Err(_) => sleep(RETRY).await,
                }
            };
            self.hear(self.dispatch.process(), Signal::Gap, &mut drafts);
        }
    }

    fn hear(&self, from: ProcessId, signal: Signal, drafts: &mut Drafts) {
        match signal {
            Signal::Chat(chat, news) => {
                let channel = self.live.channel(chat);
                channel.take_in(&news);
                match news {
                    News::Draft(_) => drop(drafts.insert(chat, (channel, Instant::now()))),
                    News::Ended => drop(drafts.remove(&chat)),
                    _ => {}
                }
            }
            Signal::Change(by, change) => match serde_json::from_value(change) {
                Ok(change) => self.live.take_in(&by, change),
                Err(_) => self.live.lose_track(),
            },
            Signal::Order(_, _, Some(only)) if !only.contains(&self.dispatch.process()) => {}
            Signal::Order(id, order, _) => self.hear_order(id, order),
            Signal::Obeyed(id) => self.hear_obeyed(id, from),
            Signal::Embedder(org, problem) => self.embedders.set_problem(org, problem),
            Signal::Gap => {
                for (_, (channel, _)) in drafts.drain() {
                    channel.take_in(&News::Draft(0));
                }
                self.live.lose_track();
            }
        }
    }
}

/// Makes one signal of the words that a chat got in a row.
fn joined(signals: impl Iterator<Item = Signal>) -> Vec<Signal> {
    let (mut all, mut latest) = (Vec::new(), HashMap::new());
    for signal in signals {
        if let Signal::Chat(chat, news) = &signal {
            if let Some(Signal::Chat(_, earlier)) = latest.get(chat).and_then(|at| all.get_mut(*at))
                && earlier.absorb(news)
            {
                continue;
            }
            latest.insert(*chat, all.len());
        }
        all.push(signal);
    }
    all
}
