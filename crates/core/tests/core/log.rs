//! Builds logs the way the loop and the use cases do.

use jiff::Timestamp;
use serde_json::json;
use uuid::Uuid;
use workstead_core::{
    compaction::{Keep, Plan},
    conversation::{Conversation, Next},
    event::{Body, Compaction, Event, Message, ToolResult},
    id::RunId,
    run::{Outcome, RunStatus},
    turn::{Call, Content, Finish, Reply, Usage},
};

#[derive(Default)]
pub struct Log {
    pub events: Vec<Event>,
    runs: u128,
}

impl Log {
    pub fn run(&self) -> RunId {
        RunId(Uuid::from_u128(self.runs))
    }

    pub fn conversation(&self) -> Conversation {
        Conversation::replay(&self.events)
    }

    pub fn next(&self) -> Next {
        self.conversation().next(self.run())
    }

    pub fn push(&mut self, body: Body) {
        let seq = self.events.last().map_or(1, |last| last.seq + 1);
        self.events.push(Event { seq, run_id: self.run(), at: Timestamp::UNIX_EPOCH, body });
    }

    pub fn send(&mut self, text: &str) {
        self.push(Body::Message(message(text)));
    }

    /// A reply with one call for each of `commands`.
    pub fn reply(&mut self, commands: &[&str]) {
        let call = |(index, command)| {
            let id = format!("call-{}-{index}", self.events.len());
            Content::Call(Call {
                id,
                name: "bash".into(),
                arguments: json!({ "command": command }),
                invalid: None,
            })
        };
        let parts =
            [Content::Text { text: "Said.".into() }].into_iter().chain(commands.iter().enumerate().map(call));
        let parts = parts.map(Into::into).collect();
        let usage = Usage::default();
        self.push(Body::Reply(Reply {
            model: "a/b".into(),
            parts,
            finish: Finish::Complete,
            usage,
            cost_usd: None,
        }));
    }

    pub fn answer(&mut self, call: &Call, text: &str, is_error: bool) {
        self.push(Body::Result(ToolResult {
            call_id: call.id.clone(),
            text: text.into(),
            is_error,
            ..ToolResult::default()
        }));
    }

    pub fn step(&mut self, command: &str, result: &str, is_error: bool) {
        self.reply(&[command]);
        let Next::Run(calls) = self.next() else { panic!("a call is open") };
        self.answer(&calls[0], result, is_error);
    }

    pub fn compact(&mut self, keep: Keep) -> bool {
        let Some(Plan { keep_from, request, .. }) = Plan::new(&self.conversation(), keep) else {
            return false;
        };
        let summary = "The story so far.".into();
        self.push(Body::Compacted(Compaction {
            summary,
            keep_from,
            request,
            usage: Usage::default(),
            cost_usd: None,
        }));
        true
    }

    pub fn end(&mut self) {
        for waiting in self.conversation().queued() {
            self.push(Body::Message(waiting.clone()));
        }
        self.push(Body::Ended(Outcome::of(&[], RunStatus::Stopped, None)));
        self.runs += 1;
    }
}

pub fn message(text: &str) -> Message {
    Message { text: text.into(), ..Message::default() }
}
