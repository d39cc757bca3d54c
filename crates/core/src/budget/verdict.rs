//! Whether a model call may be made, and how much it may write.

use super::{Price, Rule};
use crate::usage::Amount;

/// With less than this free of others' reservations, a call that could have more waits for them to settle.
const AMPLE_OUTPUT: u64 = 8_192;

/// What a call may come to, in tokens.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Demand {
    /// The most that the request can be counted as.
    pub input: u64,
    /// With less, the call is not worth making.
    pub least_output: u64,
    pub most_output: u64,
    /// `None` if it is unknown.
    pub price: Option<Price>,
}

impl Demand {
    /// The most that the call can use with this limit on its output.
    pub fn amount(&self, output: u64) -> Amount {
        let nanos = self.price.map_or(0, |price| price.most(self.input, output));
        Amount { tokens: self.input.saturating_add(output), nanos }
    }
}

/// How things stand with one rule.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Standing {
    pub rule: Rule,
    pub spent: Amount,
    /// For calls that are under way.
    pub reserved: Amount,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Verdict {
    /// With this limit on its output.
    Go(u64),
    /// Only others' reservations are in the way.
    Busy,
    /// Too little is left of this budget.
    Spent(Rule),
    /// This budget is in money, and the model has no price.
    Unpriced(Rule),
}

impl Rule {
    /// Whether it has any say over a call at this price. One in money has none over a free call.
    pub fn bears_on(&self, price: Option<Price>) -> bool {
        self.limit.tokens.is_some() || !price.is_some_and(Price::is_free)
    }

    /// How much output the call can have once `used` is gone.
    fn room(&self, used: Amount, demand: &Demand) -> u64 {
        let in_tokens =
            self.limit.tokens.map(|limit| limit.saturating_sub(used.tokens).saturating_sub(demand.input));
        let in_money = self.limit.nanos().zip(demand.price).map(|(limit, price)| {
            price.affords(demand.input, limit.saturating_sub(used.nanos)).unwrap_or_default()
        });
        in_tokens.into_iter().chain(in_money).fold(demand.most_output, u64::min)
    }
}

/// Of several budgets that are spent, the verdict names the one that keeps the call waiting longest.
pub fn weigh(standings: &[Standing], demand: &Demand) -> Verdict {
    let in_money = standings.iter().find(|standing| standing.rule.limit.usd.is_some());
    if let (Some(standing), None) = (in_money, demand.price) {
        return Verdict::Unpriced(standing.rule);
    }
    let least = demand.least_output.min(demand.most_output).max(1);
    let alone = |standing: &Standing| standing.rule.room(standing.spent, demand);
    let spent = standings.iter().filter(|standing| alone(standing) < least).map(|standing| standing.rule);
    if let Some(rule) = spent.max_by_key(|rule| rule.period.map_or(u8::MAX, |period| period as u8)) {
        return Verdict::Spent(rule);
    }
    let beside_others = |standing: &Standing| standing.rule.room(standing.spent + standing.reserved, demand);
    let now = standings.iter().map(beside_others).fold(demand.most_output, u64::min);
    let enough = standings.iter().map(alone).fold(AMPLE_OUTPUT.max(least).min(demand.most_output), u64::min);
    if now >= enough { Verdict::Go(now) } else { Verdict::Busy }
}
