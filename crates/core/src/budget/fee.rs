//! Whether a call may be made that is priced by the piece, such as a picture, and not by its tokens.

use super::{Rule, Standing, hold::named};

#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum Unaffordable {
    #[error("{} has too little left for it.", named(*.0))]
    Spent(Rule),
    #[error(
        "{} is in money, and the model has no price. An admin enters it in Settings, under Media and voice.",
        named(*.0)
    )]
    Unpriced(Rule),
}

/// `fee` is in billionths of a dollar, and `None` if it is unknown. It takes no tokens, but needs some to be left.
pub fn weigh_fee(standings: &[Standing], fee: Option<u64>) -> Result<(), Unaffordable> {
    for &Standing { rule, spent, reserved } in standings {
        let is_over = match (rule.limit.nanos(), fee) {
            (Some(_), None) => return Err(Unaffordable::Unpriced(rule)),
            (Some(limit), Some(fee)) => fee > limit.saturating_sub((spent + reserved).nanos),
            (None, _) => false,
        };
        if is_over || rule.limit.tokens.is_some_and(|limit| spent.tokens >= limit) {
            return Err(Unaffordable::Spent(rule));
        }
    }
    Ok(())
}
