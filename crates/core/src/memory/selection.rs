//! Selection: after a run, a model picks out what is worth knowing next time.

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    EntryRecord, RunLink, Scope,
    note::{json, line},
};
use crate::{
    compaction::ends,
    event::{Body, Event},
    id::{EntryId, ProcessId, UserId},
    prompt,
    run::RunStatus,
    turn::{Call, Reply, Usage},
};

pub const MAX_PICKS: usize = 5;

/// From these sizes on, a message or an answer has room for a choice, in whatever language.
const LONG_MESSAGE_BYTES: usize = 240;
const LONG_ANSWER_BYTES: usize = 4_000;
/// An agent that has spoken this often has explained itself along the way.
const MANY_REMARKS: usize = 3;
/// A line for each language: its code, and its words of choice. A star stands for any letters.
const PERSONS_CHOICE: &str = include_str!("choices.txt");
const AGENTS_CHOICE: &str = "en chose, decided, instead, opted, workaround";

const MAX_TRANSCRIPT_BYTES: usize = 32_000;
const MAX_SPEECH_BYTES: usize = 6_000;
const MAX_FAILURE_BYTES: usize = 1_500;
const MAX_STEP_BYTES: usize = 400;

/// How a run's selection stands.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    pub status: SelectionStatus,
    /// Null until one has answered.
    pub model: Option<String>,
    /// Apart from the run's own.
    pub usage: Usage,
    /// Null until a model has answered, and when its price is unknown.
    pub cost_usd: Option<f64>,
    pub added: usize,
    pub retired: usize,
    /// Why the last attempt failed.
    pub error: Option<String>,
}

impl Selection {
    /// One that was cancelled under way and then redone is paid for twice.
    pub fn pay_for(&mut self, reply: &Reply) {
        let so_far = if self.model.is_some() { self.cost_usd } else { Some(0.0) };
        self.cost_usd = so_far.zip(reply.cost_usd).map(|(sum, cost)| sum + cost);
        self.usage += reply.usage;
        self.model = Some(reply.model.clone());
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SelectionStatus {
    #[default]
    Pending,
    Done,
    Failed,
    Cancelled,
}

/// A selection as it is stored.
#[derive(Debug, Clone, PartialEq)]
pub struct SelectionRecord {
    pub run: RunLink,
    pub user: UserId,
    /// The project or the agent that the chat was with when the run ended.
    pub owner: Uuid,
    /// The process that is at work on it.
    pub holder: Option<ProcessId>,
    /// Rises whenever it is taken up, which shuts out whoever held it before.
    pub attempts: u32,
    pub due_at: Timestamp,
    pub shown: Selection,
}

/// Whether a run shows no sign of a choice or an obstacle, so that no model is asked about it.
pub fn is_trivial(events: &[Event], status: RunStatus) -> bool {
    let (mut asked, mut said, mut replies, mut met_obstacle) = (Vec::new(), Vec::new(), 0, false);
    for event in events {
        match &event.body {
            Body::Message(message) => asked.push(message.text.as_str()),
            Body::Reply(reply) => {
                replies += 1;
                said.extend(Some(reply.text()).filter(|text| !text.trim().is_empty()));
            }
            Body::Result(result) => met_obstacle |= result.is_error && !result.interrupted,
            _ => {}
        }
    }
    let person_chose = asked.len() > 1
        || asked.iter().any(|text| text.len() >= LONG_MESSAGE_BYTES || has_word(text, PERSONS_CHOICE));
    let agent_chose = said.len() >= MANY_REMARKS
        || said.iter().any(|text| text.len() >= LONG_ANSWER_BYTES || has_word(text, AGENTS_CHOICE));
    // Whoever stops a run wants nothing more spent on it.
    status == RunStatus::Stopped || replies == 0 || !(met_obstacle || person_chose || agent_chose)
}

fn has_word(text: &str, listed: &str) -> bool {
    let is_gap = |c: char| {
        c.is_whitespace()
            || (c.is_ascii_punctuation() && c != '\'')
            || matches!(c, '¿' | '¡' | '«' | '»' | '„' | '“' | '”' | '…')
    };
    let text = format!(" {} ", text.to_lowercase().replace('’', "'").replace(is_gap, " "));
    let words = listed.lines().filter_map(|line| line.split_once(' ')).flat_map(|(_, its)| its.split(", "));
    // Most are not there in any form, which is quicker to see.
    let mut present = words.filter(|word| text.contains(word.trim_matches('*')));
    present.any(|word| text.contains(&format!(" {word} ").replace(" *", "").replace("* ", "")))
}

pub fn instructions(scope: Scope) -> String {
    let subject = match scope {
        Scope::Project(_) => "one project. Everyone who works in it reads that memory",
        Scope::Company(_) => "a company",
        Scope::Personal(_) => "one person: their lasting preferences, circumstances and decisions",
    };
    format!("You keep the memory of {subject}.\n{}", include_str!("selection.md").trim_end())
}

#[derive(Serialize)]
struct Said {
    from: &'static str,
    text: String,
    /// A call or a result with no failure. These go first when there is too little room.
    #[serde(skip)]
    is_routine: bool,
}

/// A run's events for the selecting model. Texts are masked before they are cut, which could split a secret.
pub struct Transcript(Vec<Said>);

impl Transcript {
    pub fn new(events: &[Event], mask: impl Fn(&str) -> String) -> Self {
        let (mut all, mut open) = (Vec::new(), Vec::new());
        let mut add = |from, text: &str, max_bytes, is_routine| {
            if !text.trim().is_empty() {
                all.push(Said { from, text: ends(&mask(text), max_bytes), is_routine });
            }
        };
        for event in events {
            match &event.body {
                Body::Message(message) => add("person", &message.text, MAX_SPEECH_BYTES, false),
                Body::Reply(reply) => {
                    add("agent", &reply.text(), MAX_SPEECH_BYTES, false);
                    open = reply.calls().collect();
                }
                Body::Result(result) => {
                    if let Some(call) = open.iter().find(|call| call.id == result.call_id) {
                        add("call", &plain(call), MAX_STEP_BYTES, !result.is_error);
                    }
                    if result.is_error {
                        add("failed tool", &result.text, MAX_FAILURE_BYTES, false);
                    } else {
                        add("tool", &result.text, MAX_STEP_BYTES, true);
                    }
                }
                _ => {}
            }
        }
        if all.iter().map(|said| said.text.len()).sum::<usize>() > MAX_TRANSCRIPT_BYTES {
            all.retain(|said| !said.is_routine);
        }
        Self(all)
    }

    /// The words by which to recall the entries that the run may repeat or disprove.
    pub fn gist(&self) -> String {
        let notable = self.0.iter().filter(|said| !said.is_routine).map(|said| said.text.as_str());
        ends(&notable.collect::<Vec<_>>().join("\n"), MAX_SPEECH_BYTES)
    }

    pub fn question(&self, known: &[EntryRecord]) -> String {
        let known: Vec<_> = known.iter().map(line).collect();
        let lines: Vec<_> = self.0.iter().map(json).collect();
        // Whole lines go, from the middle: half of one could pass for anything.
        let fitting = |lines: &mut dyn Iterator<Item = &String>| {
            let mut size = 0;
            let fits = |line: &&String| {
                let has_room = size < MAX_TRANSCRIPT_BYTES / 2;
                size += line.len();
                has_room
            };
            lines.take_while(fits).count()
        };
        let head = fitting(&mut lines.iter());
        let tail = lines.len() - fitting(&mut lines[head..].iter().rev());
        let gap = if head < tail { vec!["[…]".to_owned()] } else { Vec::new() };
        let kept = [&lines[..head], &gap, &lines[tail..]].concat();
        let known = prompt::tagged("memory", &known.join("\n"));
        format!("{known}\n{}", prompt::tagged("transcript", &kept.join("\n")))
    }
}

/// With its texts unescaped, so that a secret among them is recognized.
fn plain(call: &Call) -> String {
    let argument = |(name, value): (&String, &Value)| match value {
        Value::String(text) => format!("\n{name}: {text}"),
        other => format!("\n{name}: {other}"),
    };
    let arguments = call.arguments.as_object().into_iter().flatten().map(argument);
    [call.name.clone()].into_iter().chain(arguments).collect()
}

/// One thing that the model selected: a new entry, the end of an old one, or both.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Pick {
    pub text: Option<String>,
    pub cues: Option<Vec<String>>,
    pub retires: Option<EntryId>,
}

pub fn picks(answer: &str) -> Vec<Pick> {
    listed_in(answer).take(MAX_PICKS).collect()
}

/// An answer that holds no JSON list gives nothing, and neither does an item of another shape.
pub(super) fn listed_in<T: DeserializeOwned>(answer: &str) -> impl Iterator<Item = T> + use<T> {
    // Some local models think aloud first.
    let answer = answer.rsplit("</think>").next().unwrap_or(answer);
    let list = answer.find('[').zip(answer.rfind(']')).and_then(|(start, end)| answer.get(start..=end));
    let items: Vec<Value> = list.and_then(|list| serde_json::from_str(list).ok()).unwrap_or_default();
    items.into_iter().filter(Value::is_object).filter_map(|item| serde_json::from_value(item).ok())
}
