//! Budgets in tokens or money, and which of them apply to a model call.

mod fee;
mod hold;
mod price;
mod verdict;

use std::fmt;

use jiff::{ToSpan, civil::Date};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::{
    fee::{Unaffordable, weigh_fee},
    hold::Hold,
    price::{Price, Prices, Tariff},
    verdict::{Demand, Standing, Verdict, weigh},
};
use crate::usage::{grouped, nanos};

/// What one unattended run may spend, unless its project says otherwise.
pub const UNATTENDED_USD: f64 = 25.0;
/// In place of [`UNATTENDED_USD`], for a model whose price is unknown.
pub const UNATTENDED_TOKENS: u64 = 20_000_000;
pub const MAX_TOKENS: u64 = 1_000_000_000_000_000;
pub const MAX_USD: f64 = 1e9;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum BudgetError {
    #[error("A budget in tokens can be {} at most.", grouped(MAX_TOKENS))]
    Tokens,
    #[error("A budget in money must be between 0 and {MAX_USD} US dollars.")]
    Usd,
    #[error("A price must be between 0 and {} US dollars for a million tokens.", price::MAX_RATE)]
    Price,
}

/// With both, both hold. With neither, there is no limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = BudgetLimit)]
pub struct Limit {
    /// Input and output together, cached and reasoning ones included.
    pub tokens: Option<u64>,
    pub usd: Option<f64>,
}

impl Limit {
    pub fn is_set(self) -> bool {
        self.tokens.is_some() || self.usd.is_some()
    }

    pub fn check(self) -> Result<Self, BudgetError> {
        if self.tokens.is_some_and(|tokens| tokens > MAX_TOKENS) {
            return Err(BudgetError::Tokens);
        }
        if self.usd.is_some_and(|usd| !(0.0..=MAX_USD).contains(&usd)) {
            return Err(BudgetError::Usd);
        }
        Ok(self)
    }

    fn nanos(self) -> Option<u64> {
        self.usd.map(nanos)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tokens = self.tokens.map(|tokens| format!("{} tokens", grouped(tokens)));
        match (self.usd.map(crate::usage::dollars), tokens) {
            (Some(usd), Some(tokens)) => write!(f, "{usd} and {tokens}"),
            (Some(one), None) | (None, Some(one)) => f.write_str(&one),
            (None, None) => f.write_str("no limit"),
        }
    }
}

/// A day or a month of the calendar, in UTC.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = BudgetPeriod)]
pub enum Period {
    Day,
    #[default]
    Month,
}

impl Period {
    pub fn first_day(self, today: Date) -> Date {
        match self {
            Self::Day => today,
            Self::Month => today.first_of_month(),
        }
    }

    /// The first day of the period after today's.
    pub fn turns_on(self, today: Date) -> Date {
        match self {
            Self::Day => today,
            Self::Month => today.last_of_month(),
        }
        .saturating_add(1.day())
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Whose spending a budget counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = BudgetScope)]
pub enum Scope {
    /// A run, with its sub-agents.
    Run,
    Project,
    Member,
    Organization,
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a project allows each of its runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RunBudgets {
    #[serde(default)]
    pub every: Limit,
    /// For those that nobody watches, besides `every`. Null is the default.
    pub unattended: Option<Limit>,
}

/// All that is set for one holder. A run's has no use for the period, and only a project's has `runs`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct BudgetRecord {
    pub limit: Limit,
    pub period: Period,
    pub runs: RunBudgets,
}

/// One limit on one holder's spending.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rule {
    pub scope: Scope,
    pub holder: Uuid,
    pub limit: Limit,
    /// A run's has none.
    pub period: Option<Period>,
}

/// What is set for the holders that a run's calls count against.
#[derive(Debug, Clone, Default)]
pub struct Terms {
    pub budgets: Vec<(Scope, Uuid, BudgetRecord)>,
    pub prices: Prices,
}

impl Terms {
    /// Those of the project, the member and the organization.
    pub fn shared_rules(&self) -> impl Iterator<Item = Rule> {
        let shared = self.budgets.iter().filter(|(scope, _, set)| *scope != Scope::Run && set.limit.is_set());
        shared.map(|&(scope, holder, BudgetRecord { limit, period, .. })| Rule {
            scope,
            holder,
            limit,
            period: Some(period),
        })
    }

    /// A run's own budget takes the place of its project's for each run, and of the default.
    pub fn run_rule(&self, run: Uuid, is_unattended: bool, is_priced: bool) -> Option<Rule> {
        let of = |wanted| self.budgets.iter().find(|(scope, ..)| *scope == wanted).map(|(.., set)| *set);
        let RunBudgets { every, unattended } = of(Scope::Project).unwrap_or_default().runs;
        let limit = match (of(Scope::Run), unattended) {
            (Some(own), _) => own.limit,
            _ if !is_unattended => every,
            (None, Some(unattended)) => tighter(every, unattended),
            (None, None) if is_priced => tighter(every, Limit { tokens: None, usd: Some(UNATTENDED_USD) }),
            (None, None) => tighter(every, Limit { tokens: Some(UNATTENDED_TOKENS), usd: None }),
        };
        limit.is_set().then_some(Rule { scope: Scope::Run, holder: run, limit, period: None })
    }
}

fn tighter(one: Limit, other: Limit) -> Limit {
    Limit {
        tokens: one.tokens.into_iter().chain(other.tokens).min(),
        usd: one.usd.into_iter().chain(other.usd).reduce(f64::min),
    }
}
