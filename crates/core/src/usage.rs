//! What model calls have used, as it is entered in the books.

use std::{
    collections::BTreeMap,
    iter::Sum,
    ops::{Add, AddAssign},
};

use jiff::{Timestamp, civil::Date, tz::Offset};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    budget::Price,
    conversation::estimate,
    event::{Body, Event},
    id::{AgentId, OrgId, ProjectId, UserId},
    run::GUEST,
    turn::{Finish, Reply, Turn, Usage},
};

const NANOS_PER_USD: f64 = 1e9;
/// Far above any real call, so that a provider's wild figure cannot overflow a sum.
const MAX_CALL_TOKENS: u64 = 100_000_000;
const MAX_CALL_USD: f64 = 10_000.0;

/// Dollars as whole billionths, which add up exactly.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast saturates")]
pub fn nanos(usd: f64) -> u64 {
    (usd * NANOS_PER_USD).round() as u64
}

#[expect(clippy::cast_precision_loss, reason = "it is exact to the cent for any real sum")]
pub fn usd(nanos: u64) -> f64 {
    nanos as f64 / NANOS_PER_USD
}

/// With cents, and with more digits for less than a dime.
pub fn dollars(usd: f64) -> String {
    if usd > 0.0 && usd < 0.1 { format!("${usd:.4}") } else { format!("${usd:.2}") }
}

/// With commas between the thousands.
pub fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// The books are kept by the days of UTC, which every member and process agrees on.
pub fn day_of(at: Timestamp) -> Date {
    Offset::UTC.to_datetime(at).date()
}

pub fn start_of(day: Date) -> Timestamp {
    Offset::UTC.to_timestamp(day.into()).unwrap_or(Timestamp::MAX)
}

/// What counts against a budget.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Amount {
    pub tokens: u64,
    /// Billionths of a dollar.
    pub nanos: u64,
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            tokens: self.tokens.saturating_add(other.tokens),
            nanos: self.nanos.saturating_add(other.nanos),
        }
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Add::add)
    }
}

/// Whom a run's calls are put down to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Account {
    pub org: OrgId,
    pub user: UserId,
    pub project: Option<ProjectId>,
    pub agent: Option<AgentId>,
}

/// Calls to one model on one day.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Charge {
    pub day: Date,
    pub model: String,
    pub calls: u64,
    /// How many of them the provider gave no figures for.
    pub estimated: u64,
    pub usage: Usage,
    /// `None` if the price is unknown.
    pub nanos: Option<u64>,
}

impl Charge {
    pub fn new(at: Timestamp, model: &str, usage: Usage, cost_usd: Option<f64>) -> Self {
        let [input, output, cache_read, cache_write] =
            [usage.input, usage.output, usage.cache_read, usage.cache_write].map(|n| n.min(MAX_CALL_TOKENS));
        Self {
            day: day_of(at),
            model: model.into(),
            calls: 1,
            estimated: 0,
            usage: Usage { input, output, cache_read, cache_write },
            nanos: cost_usd.map(|usd| nanos(usd.min(MAX_CALL_USD))),
        }
    }

    pub fn amount(&self) -> Amount {
        Amount { tokens: self.usage.input + self.usage.output, nanos: self.nanos.unwrap_or_default() }
    }
}

/// What a call's input likely comes to, in case the provider never says.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Guess {
    pub at: Timestamp,
    pub model: String,
    pub input: u64,
    pub price: Option<Price>,
}

impl Guess {
    /// For a call of which so many tokens were seen to arrive.
    pub fn charge(&self, output: u64) -> Charge {
        let usage = Usage { input: self.input, output, ..Usage::default() };
        let cost = self.price.map(|price| usd(price.cost(usage)));
        Charge { estimated: 1, ..Charge::new(self.at, &self.model, usage, cost) }
    }

    /// The provider's figures, if it gave any.
    pub fn or_reported(&self, at: Timestamp, reply: &Reply) -> Charge {
        if reply.usage.input > 0 {
            return Charge::new(at, &reply.model, reply.usage, reply.cost_usd);
        }
        self.charge(estimate(&Turn::Assistant { model: String::new(), parts: reply.parts.clone() }))
    }
}

/// The call that an event records, if any. `model` is its run's, and `guess` is for this very call.
pub fn charge_of(event: &Event, model: &str, guess: Option<&Guess>) -> Option<Charge> {
    match (&event.body, guess) {
        _ if model == GUEST => None,
        (Body::Reply(reply), Some(guess)) => Some(guess.or_reported(event.at, reply)),
        (Body::Reply(reply), None) if reply.finish == Finish::Stopped => None,
        (Body::Reply(reply), None) => Some(Charge::new(event.at, model, reply.usage, reply.cost_usd)),
        (Body::Compacted(summary), Some(guess)) if summary.usage.input == 0 => {
            Some(guess.charge(crate::conversation::tokens_in(&summary.summary)))
        }
        (Body::Compacted(summary), _) => Some(Charge::new(event.at, model, summary.usage, summary.cost_usd)),
        _ => None,
    }
}

/// One for each day and model, with those of unknown price apart, in the same order whoever asks.
pub fn merged(charges: impl IntoIterator<Item = Charge>) -> Vec<Charge> {
    let mut merged = BTreeMap::<_, Charge>::new();
    for charge in charges {
        let key = (charge.day, charge.model.clone(), charge.nanos.is_some());
        merged.entry(key).and_modify(|sum| *sum += &charge).or_insert(charge);
    }
    merged.into_values().collect()
}

impl AddAssign<&Self> for Charge {
    fn add_assign(&mut self, other: &Self) {
        self.calls += other.calls;
        self.estimated += other.estimated;
        self.usage += other.usage;
        self.nanos = self.nanos.zip(other.nanos).map(|(sum, more)| sum + more);
    }
}

/// What some calls add up to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = UsageTotal)]
pub struct Total {
    pub calls: u64,
    /// Tokens, cached ones included.
    pub input: u64,
    /// Tokens, reasoning included.
    pub output: u64,
    /// What the calls of known price cost.
    pub usd: f64,
    /// The calls whose price is unknown, which `usd` leaves out.
    pub unpriced_calls: u64,
    /// The calls that broke off, or for which the provider gave no figures, so that their tokens are estimates.
    pub estimated_calls: u64,
}

impl AddAssign for Total {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.input += other.input;
        self.output += other.output;
        self.usd = usd(nanos(self.usd) + nanos(other.usd));
        self.unpriced_calls += other.unpriced_calls;
        self.estimated_calls += other.estimated_calls;
    }
}
