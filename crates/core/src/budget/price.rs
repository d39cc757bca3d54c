//! What a model's tokens cost.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::BudgetError;
use crate::{turn::Usage, usage::nanos};

pub(super) const MAX_RATE: f64 = 10_000.0;
const MILLION: u128 = 1_000_000;

/// In US dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    /// Null is the price of other input.
    pub cache_read: Option<f64>,
    /// Null is the price of other input.
    pub cache_write: Option<f64>,
}

impl Price {
    pub const FREE: Self = Self { input: 0.0, output: 0.0, cache_read: None, cache_write: None };

    pub fn check(self) -> Result<Self, BudgetError> {
        let is_sane =
            self.input_rates().into_iter().chain([self.output]).all(|rate| (0.0..=MAX_RATE).contains(&rate));
        if is_sane { Ok(self) } else { Err(BudgetError::Price) }
    }

    pub fn is_free(self) -> bool {
        self.dearest_input() == 0 && nanos(self.output) == 0
    }

    /// In billionths of a dollar.
    pub fn cost(self, usage: Usage) -> u64 {
        let fresh = usage.input.saturating_sub(usage.cache_read).saturating_sub(usage.cache_write);
        let input = [fresh, usage.cache_read, usage.cache_write].into_iter().zip(self.input_rates());
        let parts = input.chain([(usage.output, self.output)]);
        rounded_up(parts.map(|(tokens, rate)| times(tokens, nanos(rate))).sum())
    }

    /// The most that so many tokens can cost, whatever the provider's cache does with them.
    pub(super) fn most(self, input: u64, output: u64) -> u64 {
        rounded_up(times(input, self.dearest_input()) + times(output, nanos(self.output)))
    }

    /// How much output `money` is sure to pay for after this input. `None` if not even for the input.
    pub(super) fn affords(self, input: u64, money: u64) -> Option<u64> {
        let left = (u128::from(money) * MILLION).checked_sub(times(input, self.dearest_input()))?;
        let output = left.checked_div(nanos(self.output).into());
        Some(output.and_then(|output| output.try_into().ok()).unwrap_or(u64::MAX))
    }

    fn input_rates(self) -> [f64; 3] {
        [self.input, self.cache_read.unwrap_or(self.input), self.cache_write.unwrap_or(self.input)]
    }

    fn dearest_input(self) -> u64 {
        nanos(self.input_rates().into_iter().fold(0.0, f64::max))
    }
}

fn times(tokens: u64, rate: u64) -> u128 {
    u128::from(tokens) * u128::from(rate)
}

fn rounded_up(millionths: u128) -> u64 {
    millionths.div_ceil(MILLION).try_into().unwrap_or(u64::MAX)
}

/// What an organization's admins have said of prices.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Prices {
    /// By `provider/name`. Each takes the place of any other price.
    pub models: BTreeMap<String, Price>,
    /// By provider, whether it is local, and so free. Any other is if its address is the server's own.
    pub local: BTreeMap<String, bool>,
}

/// How one model's calls are priced.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Tariff {
    /// As the provider or the catalog says, and else free if it is served from this machine.
    #[default]
    Usual,
    /// As the provider or the catalog says.
    NotLocal,
    Entered(Price),
}

impl Prices {
    pub fn tariff(&self, model: &str) -> Tariff {
        let provider = model.split_once('/').map_or(model, |(provider, _)| provider);
        match (self.models.get(model), self.local.get(provider)) {
            (Some(price), _) => Tariff::Entered(*price),
            (None, Some(true)) => Tariff::Entered(Price::FREE),
            (None, Some(false)) => Tariff::NotLocal,
            (None, None) => Tariff::Usual,
        }
    }
}
