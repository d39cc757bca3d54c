use bytes::Bytes;
use workstead_core::{
    conversation::Conversation,
    event::{Body, Event},
    id::Seq,
    run::Failure,
    turn::Reply,
};
use workstead_models::{Call, Delta};

use crate::tools::Toolbox;

/// What the loop needs from the program that it runs in.
pub trait Host: Sync {
    /// Stores events for good. Returns all that follow `after`: any that others appended meanwhile, then these.
    fn append(&self, after: Seq, bodies: Vec<Body>) -> impl Future<Output = Result<Vec<Event>, Halt>> + Send;

    /// Ends the run as done and returns nothing, unless a message has arrived since `after`.
    /// Then it returns the events that the loop has not seen.
    fn finish(&self, after: Seq) -> impl Future<Output = Result<Vec<Event>, Halt>> + Send;

    /// Asked before the model first sees a message, and after a compaction.
    fn brief(&self, conversation: &Conversation) -> impl Future<Output = Result<Briefing, Halt>> + Send;

    /// Asked before each model call. Waits until the budgets have room for it with `least_output` tokens of answer,
    /// and limits it to what it may have. Appending its reply or summary settles it.
    fn reserve(
        &self,
        call: &mut Call<'_>,
        least_output: u64,
    ) -> impl Future<Output = Result<(), Halt>> + Send;

    /// Settles the latest call, which no event will record.
    fn write_off(&self, call: Unlogged<'_>) -> impl Future<Output = Result<(), Halt>> + Send;

    fn put_blob(&self, bytes: Bytes) -> impl Future<Output = Result<String, Halt>> + Send;

    fn blob(&self, id: &str) -> impl Future<Output = Result<Bytes, Halt>> + Send;

    /// Shows a piece of a reply that is not final yet.
    fn show_delta(&self, delta: Delta<'_>);

    /// Shows a running command's output.
    fn show_output(&self, bytes: &[u8]);
}

/// What became of a call that left no reply in the log.
#[derive(Clone, Copy)]
pub enum Unlogged<'a> {
    /// The provider did not take it on.
    Refused,
    /// About so many tokens had arrived.
    BrokeOff {
        output: u64,
    },
    Unused(&'a Reply),
}

/// How things stand now.
pub struct Briefing {
    /// The system prompt and notes that the conversation lacks.
    pub events: Vec<Body>,
    pub tools: Toolbox,
}

/// Why the loop stopped before the work was done.
#[derive(Debug)]
pub enum Halt {
    Failed(Failure),
    /// The run was stopped or taken over, so nothing more may be written.
    Superseded,
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}
