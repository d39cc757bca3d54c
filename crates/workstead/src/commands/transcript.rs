//! Draws a run in the terminal as it happens.

use std::{
    collections::{BTreeSet, HashMap},
    io::{self, IsTerminal},
};

use anstyle::Style;
use workstead_app::feed::Frame;
use workstead_core::{
    event::{Body, Retrying, ToolResult},
    id::Seq,
    playbook::MARK_STAGES,
    run::{Outcome, RunStatus},
    tools::CODEMODE,
    turn::{Call, Reply, Usage},
};

use crate::{
    layout::shortened,
    terminal::{self, BAD, GOOD, NOTICE, PLAIN, QUIET},
};

const LINE_CHARS: usize = 160;
const OUTPUT_LINES: usize = 6;
const DIFF_LINES: usize = 30;

#[derive(Default)]
pub struct Transcript {
    /// What has been printed of the answer in progress.
    drafted: String,
    /// A line of reasoning is open on standard error.
    is_reasoning: bool,
    calls: HashMap<String, Call>,
    blocked_hosts: BTreeSet<String>,
    last_seq: Seq,
    has_ended: bool,
}

impl Transcript {
    pub fn show(&mut self, frame: &Frame) {
        let body = match frame {
            Frame::Draft(draft) => return self.draft(&draft.reasoning, &draft.text),
            Frame::Event(event) => {
                self.last_seq = event.seq;
                &event.body
            }
        };
        match body {
            Body::Reply(reply) => self.reply(reply),
            Body::Result(result) => self.result(result),
            Body::Retrying(Retrying { attempt, attempts, delay_ms, reason }) => {
                let seconds = delay_ms.div_ceil(1000);
                self.line(
                    NOTICE,
                    &format!("{reason}\nAttempt {attempt} of {attempts} starts over in {seconds} s."),
                );
            }
            Body::Compacted(_) => {
                self.line(QUIET, "The earlier part of the chat was summarized to make room.")
            }
            Body::Ended(outcome) => self.ended(outcome),
            _ => {}
        }
    }

    pub fn blocked_hosts(&self) -> &BTreeSet<String> {
        &self.blocked_hosts
    }

    pub fn last_seq(&self) -> Seq {
        self.last_seq
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    fn draft(&mut self, reasoning: &str, text: &str) {
        if !reasoning.is_empty() && io::stderr().is_terminal() {
            self.is_reasoning = true;
            terminal::remark(QUIET, reasoning);
        }
        if !text.is_empty() {
            self.end_reasoning();
            self.drafted += text;
            terminal::answer(text);
        }
    }

    fn reply(&mut self, reply: &Reply) {
        let text = reply.text();
        self.draft("", text.strip_prefix(&self.drafted).unwrap_or_default());
        self.end_draft();
        self.calls = reply.calls().map(|call| (call.id.clone(), call.clone())).collect();
        for call in reply.calls() {
            self.line(PLAIN, &format!("● {}", summary(call)));
        }
    }

    fn result(&mut self, result: &ToolResult) {
        self.blocked_hosts.extend(result.blocked_hosts.iter().cloned());
        let Some(call) = self.calls.get(&result.call_id) else { return };
        let lines: Vec<_> = if result.interrupted {
            vec![(NOTICE, "Interrupted. It may have run in full, in part or not at all.")]
        } else if let Some(diff) = &result.diff {
            let style = |line: &str| match line.chars().next() {
                Some('+') => GOOD,
                Some('-') => BAD,
                _ => QUIET,
            };
            let more = diff.lines().nth(DIFF_LINES).map(|_| (QUIET, "…"));
            diff.lines().take(DIFF_LINES).map(|line| (style(line), line)).chain(more).collect()
        } else if call.name == MARK_STAGES && !result.is_error {
            result.text.lines().map(|line| (QUIET, line)).collect()
        } else if result.is_error || ["bash", CODEMODE].contains(&call.name.as_str()) {
            let skipped = result.text.lines().count().saturating_sub(OUTPUT_LINES);
            let style = if result.is_error { BAD } else { QUIET };
            (skipped > 0)
                .then_some("…")
                .into_iter()
                .chain(result.text.lines().skip(skipped))
                .map(|line| (style, line))
                .collect()
        } else {
            return;
        };
        if self.calls.len() > 1 {
            terminal::remark(QUIET, &format!("  {}:\n", summary(call)));
        }
        for (style, line) in lines {
            // A line in brackets is the tool's own remark, such as what the boundary held back.
            let line = if line.starts_with('[') && line.len() < 4 * LINE_CHARS {
                line.into()
            } else {
                shortened(line, LINE_CHARS)
            };
            terminal::remark(style, &format!("  │ {line}\n"));
        }
    }

    fn ended(&mut self, outcome: &Outcome) {
        self.has_ended = true;
        for skill in &outcome.skills {
            self.line(QUIET, &format!("Used the skill {skill}"));
        }
        if let Some(error) = &outcome.error {
            self.line(BAD, &error.detail);
        }
        self.line(QUIET, &facts(outcome));
    }

    fn line(&mut self, style: Style, text: &str) {
        self.end_draft();
        terminal::remark(style, &format!("{text}\n"));
    }

    fn end_reasoning(&mut self) {
        if std::mem::take(&mut self.is_reasoning) {
            terminal::remark(PLAIN, "\n");
        }
    }

    fn end_draft(&mut self) {
        self.end_reasoning();
        if !self.drafted.is_empty() && !self.drafted.ends_with('\n') {
            terminal::answer("\n");
        }
        self.drafted.clear();
    }
}

/// How a run ended, and what it used.
pub fn facts(Outcome { status, usage, cost_usd, sub_agents, .. }: &Outcome) -> String {
    let status = match status {
        RunStatus::Failed => "Failed",
        RunStatus::Stopped => "Stopped",
        _ => "Done",
    };
    let used = |usage: Usage, usd: Option<f64>| {
        let cost = usd.map_or_else(|| "cost unknown".into(), |usd| format!("${usd:.4}"));
        format!("{} tokens in, {} out · {cost}", usage.input, usage.output)
    };
    let more = sub_agents.map(|spent| format!("\nIts sub-agents · {}", used(spent.usage, spent.cost_usd)));
    format!("{status} · {}{}", used(*usage, *cost_usd), more.unwrap_or_default())
}

pub fn summary(call: &Call) -> String {
    let given = |keys: &[&str]| -> Vec<_> {
        keys.iter().filter_map(|key| call.arguments.get(key)?.as_str()).collect()
    };
    let subject = match call.name.as_str() {
        "copy" => given(&["from", "to"]).join(" → "),
        CODEMODE => given(&["code"]).concat().split_whitespace().collect::<Vec<_>>().join(" "),
        _ => given(&["command", "pattern", "path", "url", "query", "name", "folder"]).join(" "),
    };
    shortened(format!("{} {subject}", call.name).trim_end().replace('\n', " ⏎ ").as_str(), LINE_CHARS)
}
