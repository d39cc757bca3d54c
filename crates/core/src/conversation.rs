//! Folds a chat's log into what the model is sent, and says what a run must do next.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    sync::Arc,
};

use crate::{
    circles::Steps,
    event::{Attachment, Body, Compaction, Event, Message, Prompt, ToolResult, standing},
    id::{RunId, Seq},
    memory::note::leave_out_entries,
    piece::{Piece, Topic},
    prompt,
    run::GUEST,
    tools::LOAD_TOOLS,
    turn::{Blob, Call, Content, Finish, Reply, Turn},
};

/// The origin of turns that a compaction made, which lie before all others.
const BEFORE_ALL: Seq = 0;

/// Whatever the log holds, the turns are valid for a provider: every call has one result, right after it.
#[derive(Debug, Default)]
pub struct Conversation {
    last_seq: Seq,
    prompt: Option<(Seq, Prompt)>,
    turns: Vec<Arc<Turn>>,
    /// For each turn, the event that it came from. Results share their reply's.
    origins: Vec<Seq>,
    /// The latest reply's calls, until all have their results.
    open: Vec<(Call, Option<ToolResult>)>,
    queued: Vec<Message>,
    /// The message that began the work at hand, and those that were queued behind it.
    request: Vec<(Seq, Message)>,
    /// The latest word on each topic, from the prompt or a note.
    told: BTreeMap<Topic, Piece>,
    notes: Vec<Piece>,
    /// By origin, what the turns that hold notes are without them: a person's message, or nothing.
    without_notes: BTreeMap<Seq, Option<Arc<Turn>>>,
    /// The run that made the last turn, and how that turn ended if it was a reply.
    last: Option<(RunId, Option<Finish>)>,
    /// The tools that the turns call or load.
    wanted: BTreeSet<String>,
    steps: Steps,
    tokens: u64,
}

#[derive(Debug, PartialEq)]
pub enum Next {
    /// These calls have no result yet.
    Run(Vec<Call>),
    /// These messages have been waiting.
    Deliver(Vec<Message>),
    Ask,
    /// An earlier run's answer was left unfinished.
    Resume,
    End(Finish),
}

impl Conversation {
    pub fn replay(log: &[Event]) -> Self {
        let mut conversation = Self::default();
        standing(log).collect::<Vec<_>>().into_iter().rev().for_each(|event| conversation.apply(event));
        conversation
    }

    /// Whether this end of a log replays to the same conversation as all of it.
    pub fn is_whole_in(tail: &[Event]) -> bool {
        let needed_from = standing(tail).find_map(|event| match &event.body {
            Body::Compacted(compaction) => Some(compaction.keep_from),
            _ => None,
        });
        tail.first().is_none_or(|first| first.seq <= needed_from.unwrap_or(1))
    }

    /// Takes in the next event. Only [`Self::replay`] can follow a rewind, which happens between runs.
    pub fn apply(&mut self, event: &Event) {
        self.last_seq = event.seq;
        match &event.body {
            Body::Message(message) => self.on_message(event, message),
            Body::Queued(message) => self.queued.push(Message { queued: Some(event.seq), ..message.clone() }),
            Body::Prompt(prompt) => self.on_prompt(event, prompt),
            Body::Note(note) => self.on_note(event, note),
            Body::Reply(reply) => self.on_reply(event, reply),
            Body::Result(result) => self.on_result(result),
            Body::Compacted(compaction) => self.on_compaction(compaction),
            Body::Ended(_) => {
                self.close_calls();
                self.steps = Steps::default();
            }
            // What still looks queued was delivered in the part that was rewound.
            Body::Rewound { .. } => self.queued.clear(),
            Body::Started { .. }
            | Body::Handed(_)
            | Body::Asked { .. }
            | Body::Decided { .. }
            | Body::Held(_)
            | Body::Retrying(_)
            | Body::Undone { .. } => {}
        }
    }

    pub fn next(&self, run: RunId) -> Next {
        if !self.open.is_empty() {
            let waiting = self.open.iter().filter(|(_, result)| result.is_none());
            return Next::Run(waiting.map(|(call, _)| call.clone()).collect());
        }
        if !self.queued.is_empty() {
            return Next::Deliver(self.queued.clone());
        }
        match self.last {
            Some((by, Some(finish))) if by == run => Next::End(finish),
            Some((_, Some(_))) => Next::Resume,
            _ => Next::Ask,
        }
    }

    pub fn last_seq(&self) -> Seq {
        self.last_seq
    }

    /// Absent before the first run and after a compaction.
    pub fn prompt(&self) -> Option<(Seq, &Prompt)> {
        self.prompt.as_ref().map(|(seq, prompt)| (*seq, prompt))
    }

    pub fn system(&self) -> &str {
        self.prompt.as_ref().map_or("", |(_, prompt)| &prompt.text)
    }

    /// The notes that the turns hold, oldest first.
    pub fn notes(&self) -> impl Iterator<Item = &Piece> {
        self.notes.iter()
    }

    pub fn turns(&self) -> &[Arc<Turn>] {
        &self.turns
    }

    pub fn wanted_tools(&self) -> &BTreeSet<String> {
        &self.wanted
    }

    pub fn has_open_calls(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn is_summarized(&self) -> bool {
        self.origins.first() == Some(&BEFORE_ALL)
    }

    pub fn queued(&self) -> &[Message] {
        &self.queued
    }

    pub(crate) fn told(&self, topic: Topic) -> Option<&Piece> {
        self.told.get(&topic)
    }

    pub(crate) fn all_told(&self) -> impl Iterator<Item = &Piece> {
        self.told.values()
    }

    pub fn steps(&self) -> &Steps {
        &self.steps
    }

    /// Holds until the next message.
    pub fn limit_steps(&mut self, limit: usize) {
        self.steps.limit_to(limit);
    }

    /// The size of the next request: what the provider last counted, plus an estimate of the rest.
    pub fn tokens(&self) -> u64 {
        self.tokens
    }

    pub(crate) fn origins(&self) -> &[Seq] {
        &self.origins
    }

    /// The first `count` turns as they are without notes and memory.
    pub(crate) fn bare_turns(&self, count: usize) -> Vec<Arc<Turn>> {
        let bare = |(turn, origin): (&Arc<Turn>, &Seq)| {
            self.without_notes.get(origin).cloned().unwrap_or_else(|| Some(Arc::clone(turn)))
        };
        let mut turns: Vec<_> = self.turns.iter().zip(&self.origins).take(count).filter_map(bare).collect();
        turns.iter_mut().for_each(leave_out_entries);
        turns
    }

    pub(crate) fn request(&self) -> &[(Seq, Message)] {
        &self.request
    }

    fn push(&mut self, origin: Seq, turn: Turn) {
        self.tokens = self.tokens.saturating_add(estimate(&turn));
        self.wanted.extend(wanted_in(&turn));
        self.turns.push(Arc::new(turn));
        self.origins.push(origin);
    }

    fn on_message(&mut self, event: &Event, message: &Message) {
        self.close_calls();
        match message.queued {
            Some(_) => self.queued.retain(|waiting| waiting.queued != message.queued),
            None => self.request.clear(),
        }
        self.request.push((event.seq, message.clone()));
        self.steps = Steps::default();
        self.push(event.seq, user_turn(message));
        self.last = Some((event.run_id, None));
    }

    /// Earlier notes go, so that a chat whose agent was unlinked holds nothing of that agent's files.
    fn on_prompt(&mut self, event: &Event, prompt: &Prompt) {
        for (origin, turn) in mem::take(&mut self.without_notes) {
            match (self.origins.binary_search(&origin), turn) {
                (Ok(at), Some(turn)) => self.turns[at] = turn,
                (Ok(at), None) => drop((self.turns.remove(at), self.origins.remove(at))),
                (Err(_), _) => {}
            }
        }
        let earlier = self.origins.partition_point(|&origin| origin <= prompt.reloaded_at);
        self.turns[..earlier].iter_mut().for_each(leave_out_entries);
        self.notes.clear();
        self.told = prompt.pieces.iter().map(|piece| (piece.topic, piece.clone())).collect();
        self.prompt = Some((event.seq, prompt.clone()));
    }

    /// A note joins a message that has not been sent yet, since some models need the roles to alternate.
    fn on_note(&mut self, event: &Event, note: &Piece) {
        self.close_calls();
        let told = prompt::note(note);
        let is_fresh = self.last == Some((event.run_id, None));
        self.last = Some((event.run_id, None));
        // These are turns of the conversation like any other, and no state to keep current.
        if matches!(note.topic, Topic::Resume | Topic::Undo) {
            return self.push(event.seq, Turn::User { text: told, images: Vec::new() });
        }
        // Recalled entries add up, where any other note replaces the one before.
        if note.topic != Topic::Recalled {
            self.told.insert(note.topic, note.clone());
        }
        self.notes.push(note.clone());
        if let (true, Some(turn), Some(&origin)) = (is_fresh, self.turns.last_mut(), self.origins.last())
            && let Turn::User { text, images } = &**turn
        {
            let joined = Arc::new(Turn::User { text: format!("{told}\n\n{text}"), images: images.clone() });
            self.without_notes.entry(origin).or_insert(Some(mem::replace(turn, joined)));
        } else {
            self.without_notes.insert(event.seq, None);
            self.push(event.seq, Turn::User { text: told, images: Vec::new() });
        }
    }

    fn on_reply(&mut self, event: &Event, reply: &Reply) {
        self.close_calls();
        // Some providers refuse a conversation that the assistant begins.
        if reply.model == GUEST && self.turns.is_empty() {
            let text = "The next calls were made by another program's agent, not by you.".into();
            self.push(event.seq, Turn::User { text, images: Vec::new() });
        }
        self.push(event.seq, Turn::Assistant { model: reply.model.clone(), parts: reply.parts.clone() });
        if reply.usage.input > 0 {
            self.tokens = reply.usage.input.saturating_add(reply.usage.output);
        }
        self.open = reply.calls().map(|call| (call.clone(), None)).collect();
        self.last = Some((event.run_id, self.open.is_empty().then_some(reply.finish)));
    }

    fn on_result(&mut self, result: &ToolResult) {
        if let Some((_, slot)) = self.open.iter_mut().find(|(call, _)| call.id == result.call_id) {
            slot.get_or_insert_with(|| result.clone());
        }
        if self.open.iter().all(|(_, result)| result.is_some()) {
            self.close_calls();
        }
    }

    /// Results are stored as they finish, and sent in the order of their calls.
    fn close_calls(&mut self) {
        let Some(&origin) = self.origins.last().filter(|_| !self.open.is_empty()) else { return };
        let answer = |(call, result): (Call, Option<_>)| {
            let result = result.unwrap_or_else(|| ToolResult::unknown(call.id.clone()));
            (call, result)
        };
        let answered: Vec<_> = mem::take(&mut self.open).into_iter().map(answer).collect();
        self.steps.record(&answered);
        for (Call { name, .. }, ToolResult { call_id, text, is_error, images, .. }) in answered {
            self.push(origin, Turn::Result { call_id, name, text, is_error, images });
        }
    }

    fn on_compaction(&mut self, compaction: &Compaction) {
        self.close_calls();
        let cut = self.origins.partition_point(|&origin| origin < compaction.keep_from);
        let summary = format!(
            "The earlier part of this chat no longer fits, so it was summarized.\n{}",
            prompt::tagged("summary", &compaction.summary)
        );
        let summary = Turn::User { text: summary, images: Vec::new() };
        let head = [summary].into_iter().chain(compaction.request.iter().map(user_turn));
        self.turns.splice(..cut, head.map(Arc::new));
        self.origins.splice(..cut, vec![BEFORE_ALL; 1 + compaction.request.len()]);
        self.request.retain(|(seq, _)| *seq >= compaction.keep_from);
        self.request.splice(..0, compaction.request.iter().map(|message| (BEFORE_ALL, message.clone())));
        self.tokens = self.turns.iter().map(|turn| estimate(turn)).sum();
        self.wanted = self.turns.iter().flat_map(|turn| wanted_in(turn)).collect();
        // The cache is lost anyway, so the prompt and the notes start afresh.
        self.prompt = None;
        self.last = None;
    }
}

fn wanted_in(turn: &Turn) -> Vec<String> {
    let Turn::Assistant { parts, .. } = turn else { return Vec::new() };
    let names = parts.iter().flat_map(|part| match &part.content {
        Content::Call(call) if call.name == LOAD_TOOLS => call.arguments["names"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|name| name.as_str())
            .collect(),
        Content::Call(call) => vec![call.name.as_str()],
        Content::Text { .. } | Content::Reasoning { .. } => Vec::new(),
    });
    names.map(str::to_owned).collect()
}

fn user_turn(message: &Message) -> Turn {
    let images = message.attachments.iter().filter_map(Attachment::image).collect();
    Turn::User { text: prompt::message(message), images }
}

pub(crate) const BYTES_PER_TOKEN: u64 = 4;
const IMAGE_TOKENS: u64 = 1_500;
/// A scan has up to ten pages.
const SCAN_TOKENS: u64 = 5 * IMAGE_TOKENS;

/// A rough count of a text's tokens.
pub fn tokens_in(text: &str) -> u64 {
    (text.len() as u64).div_ceil(BYTES_PER_TOKEN)
}

/// A rough count of a turn's tokens.
pub fn estimate(turn: &Turn) -> u64 {
    let bytes = match turn {
        Turn::User { text, .. } | Turn::Result { text, .. } => text.len(),
        Turn::Assistant { parts, .. } => parts
            .iter()
            .map(|part| match &part.content {
                Content::Text { text } | Content::Reasoning { text } => text.len(),
                Content::Call(call) => call.arguments.to_string().len(),
            })
            .sum(),
    };
    let seen = |blob: &Blob| if blob.media_type == "application/pdf" { SCAN_TOKENS } else { IMAGE_TOKENS };
    bytes as u64 / BYTES_PER_TOKEN + turn.images().iter().map(seen).sum::<u64>()
}
