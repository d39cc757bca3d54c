//! One job or terminal: its process, and what that has printed.

use std::{
    convert::Infallible,
    sync::{Arc, atomic::AtomicU64},
    time::Duration,
};

use async_stream::stream;
use futures::Stream;
use jiff::Timestamp;
use tokio::{
    sync::{mpsc, watch},
    time::timeout,
};
use workstead_core::id::{CopyId, UserId};
use workstead_sandbox::{Control, End, Happening, Process};

use super::{
    Job, JobOutput, JobStatus,
    tail::{Excerpt, KEPT_BYTES, Tail},
    terminal::Input,
};
use crate::now;

/// How many inputs wait for a program that is not reading, before their senders must.
const INPUT_BACKLOG: usize = 64;
/// How long a tree gets to end, which takes it milliseconds.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Job,
    Terminal,
}

pub(super) struct Entry {
    pub id: u32,
    pub kind: Kind,
    pub started_by: UserId,
    /// The private copy that it runs in.
    pub copy: Option<CopyId>,
    pub started_at: Timestamp,
    pub input: mpsc::Sender<Input>,
    /// Of the screens that share a terminal, the one that was last used.
    pub lead_screen: AtomicU64,
    command: String,
    control: Control,
    state: watch::Sender<State>,
}

#[derive(Default)]
struct State {
    tail: Tail,
    is_stopped: bool,
    ended: Option<(End, Timestamp)>,
}

impl Entry {
    /// The future serves the process until that ends. It always takes the output, whoever is reading.
    pub fn new(
        id: u32,
        kind: Kind,
        started_by: UserId,
        copy: Option<CopyId>,
        command: String,
        Process { mut output, control }: Process,
    ) -> (Arc<Self>, impl Future<Output = End>) {
        let (input, inputs) = mpsc::channel(INPUT_BACKLOG);
        let (lead_screen, state) = Default::default();
        let entry = Arc::new(Self {
            id,
            kind,
            started_by,
            copy,
            started_at: now(),
            input,
            lead_screen,
            command,
            control,
            state,
        });
        let served = Arc::clone(&entry);
        let serving = async move {
            let keeping = async {
                loop {
                    match output.next().await {
                        Happening::Output(bytes) => served.state.send_modify(|state| state.tail.push(&bytes)),
                        Happening::Ended(end) => return end,
                    }
                }
            };
            tokio::select! {
                end = keeping => end,
                never = served.feed(inputs) => match never {},
            }
        };
        (entry, serving)
    }

    async fn feed(&self, mut inputs: mpsc::Receiver<Input>) -> Infallible {
        while let Some(input) = inputs.recv().await {
            match input {
                Input::Bytes(bytes) => self.control.write(&bytes).await,
                Input::Size(size) => self.control.resize(size.into()).await,
            }
        }
        std::future::pending().await
    }

    pub fn finish(&self, end: End) {
        self.state.send_modify(|state| state.ended = Some((end, now())));
    }

    pub fn ended_at(&self) -> Option<Timestamp> {
        self.state.borrow().ended.map(|(_, at)| at)
    }

    pub async fn ends_within(&self, time: Duration) -> bool {
        timeout(time, self.state.subscribe().wait_for(|state| state.ended.is_some())).await.is_ok()
    }

    /// Ends its whole tree, and waits until that has gone.
    pub async fn stop(&self) {
        self.state.send_modify(|state| state.is_stopped |= state.ended.is_none());
        self.control.stop();
        self.ends_within(PATIENCE).await;
    }

    pub fn job(&self) -> Job {
        let state = self.state.borrow();
        let (status, exit_code) = match state.ended.map(|(end, _)| end) {
            None => (JobStatus::Running, None),
            Some(_) if state.is_stopped => (JobStatus::Stopped, None),
            Some(End::Exited(0)) => (JobStatus::Done, Some(0)),
            Some(End::Exited(code)) => (JobStatus::Failed, Some(code)),
            Some(End::Signaled(signal)) => (JobStatus::Failed, Some(128 + signal)),
            Some(End::TimedOut) => (JobStatus::Failed, None),
        };
        Job {
            id: self.id,
            command: self.command.clone(),
            status,
            exit_code,
            started_at: self.started_at,
            ended_at: state.ended.map(|(_, at)| at),
        }
    }

    /// The job, with the last `limit` bytes of its output.
    pub fn read(&self, limit: usize) -> JobOutput {
        // In this order, a job that is shown as ended has all its output.
        let job = self.job();
        let Excerpt { bytes, skipped } = self.state.borrow().tail.since(0, limit);
        JobOutput { job, output: String::from_utf8_lossy(&bytes).into(), skipped }
    }

    /// What is kept, even if that is nothing, and then what is printed, until the process ends.
    ///
    /// Nothing is queued for a reader. One that falls behind what is kept skips ahead.
    pub fn output(&self) -> impl Stream<Item = Excerpt> + use<> {
        let mut states = self.state.subscribe();
        stream! {
            let mut read = None;
            loop {
                let news = |state: &State| read != Some(state.tail.end());
                let excerpt = match states.wait_for(|state| news(state) || state.ended.is_some()).await {
                    Ok(state) if news(&state) => {
                        state.tail.since(read.replace(state.tail.end()).unwrap_or(0), KEPT_BYTES)
                    }
                    _ => return,
                };
                yield excerpt;
            }
        }
    }
}
