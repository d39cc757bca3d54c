//! A task's stay on one step, and what each placement did there.

use std::iter::Sum;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    id::{ChatId, CopyId, ProposalId, RunId, UserId},
    process::Placement,
    retry,
    run::{Failure, Outcome, RunStatus},
    turn::Usage,
};

/// How often a placement is run before a person is asked.
pub const ATTEMPTS: u32 = 3;
/// The failures that may pass by themselves. Any other would only cost the same again.
const PASSING: [&str; 8] = [
    "provider-unavailable",
    "provider-refused",
    "rate-limited",
    "going-in-circles",
    "output-limit",
    "no-summary",
    "interrupted",
    "internal",
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    /// Its place among the task's steps.
    pub step: usize,
    /// The visit whose answers and saves it starts from, or reviews.
    pub source: Option<usize>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// One for each placement, as they are listed.
    pub works: Vec<Work>,
    pub decided: Option<Decided>,
    /// The changes to the folder that its review was shown, or that the task ended with.
    pub proposal: Option<ProposalId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub placement: Placement,
    pub state: WorkState,
    /// Its agent's, when it last started.
    pub name: String,
    pub chat: Option<ChatId>,
    /// One for each attempt. A later one goes on where the earlier one ended.
    pub runs: Vec<RunId>,
    /// Since it began, or a person had it tried again.
    pub failures: u32,
    /// What that person said, until it is sent.
    pub advice: Option<String>,
    /// Of the runs that have ended.
    pub cost: Cost,
    /// A parallel placement's own, until that is merged.
    pub copy: Option<CopyId>,
    /// The files that it and another placement changed in different ways.
    pub conflicts: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WorkState {
    Pending,
    Running,
    Retrying {
        at: Timestamp,
        after: Failure,
    },
    /// It waits for a person.
    Held(Failure),
    Done,
    /// A person had the task go on, or end, without it.
    Skipped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = TaskVerdict)]
pub enum Verdict {
    Advance,
    SendBack,
    Reject,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decided {
    pub verdict: Verdict,
    pub comment: String,
    pub by: UserId,
    /// The step that it was sent back to. Left out, that is the nearest with agents.
    pub to: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = TaskCost)]
pub struct Cost {
    pub usage: Usage,
    /// Null when the price of any call is unknown.
    pub usd: Option<f64>,
}

impl Cost {
    pub const NONE: Self =
        Self { usage: Usage { input: 0, output: 0, cache_read: 0, cache_write: 0 }, usd: Some(0.0) };

    /// A run's, with its sub-agents'.
    pub fn of(outcome: &Outcome) -> Self {
        let handed = outcome.sub_agents.map(|spent| Self { usage: spent.usage, usd: spent.cost_usd });
        handed.into_iter().chain([Self { usage: outcome.usage, usd: outcome.cost_usd }]).sum()
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::NONE, |mut sum, cost| {
            sum.usage += cost.usage;
            Self { usd: sum.usd.zip(cost.usd).map(|(sum, usd)| sum + usd), ..sum }
        })
    }
}

impl Work {
    pub(super) fn new(placement: Placement) -> Self {
        let (name, chat, runs, failures, advice, copy, conflicts) = Default::default();
        let (state, cost) = (WorkState::Pending, Cost::NONE);
        Self { placement, state, name, chat, runs, failures, advice, cost, copy, conflicts }
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.state, WorkState::Done | WorkState::Skipped)
    }

    /// Why it waits for a person.
    pub fn hold(&self) -> Option<&Failure> {
        if let WorkState::Held(failure) = &self.state { Some(failure) } else { None }
    }

    pub fn active_run(&self) -> Option<RunId> {
        self.runs.last().copied().filter(|_| self.state == WorkState::Running)
    }

    pub(super) fn end(&mut self, outcome: &Outcome, now: Timestamp) {
        self.cost = [self.cost, Cost::of(outcome)].into_iter().sum();
        if outcome.status == RunStatus::Done {
            self.state = WorkState::Done;
            return;
        }
        self.failures += 1;
        let failure =
            outcome.error.clone().unwrap_or_else(|| Failure::new("stopped", "Its run was stopped."));
        let may_pass = self.failures < ATTEMPTS && PASSING.contains(&failure.code.as_str());
        self.state = match retry::delay(self.failures, None, 0).filter(|_| may_pass) {
            Some(delay) => WorkState::Retrying { at: now + delay, after: failure },
            None => WorkState::Held(failure),
        };
    }
}
