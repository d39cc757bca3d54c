use jiff::{ToSpan, civil::date};
use proptest::{option, prelude::*};
use uuid::Uuid;
use workstead_core::{
    budget::{
        BudgetRecord, Demand, Limit, Period, Price, Rule, RunBudgets, Scope, Standing, Terms,
        UNATTENDED_TOKENS, UNATTENDED_USD, Verdict, weigh,
    },
    turn::Usage,
    usage::{Amount, nanos},
};

fn price() -> impl Strategy<Value = Price> {
    let rate = || prop_oneof![Just(0.0), 0.0..100.0];
    (rate(), rate(), option::of(rate()), option::of(rate()))
        .prop_map(|(input, output, cache_read, cache_write)| Price { input, output, cache_read, cache_write })
}

fn rule() -> impl Strategy<Value = Rule> {
    (option::of(0..300_000u64), option::of(0.0..5.0)).prop_map(|(tokens, usd)| Rule {
        scope: Scope::Project,
        holder: Uuid::nil(),
        limit: Limit { tokens, usd },
        period: Some(Period::Day),
    })
}

fn demand() -> impl Strategy<Value = Demand> {
    (1..40_000u64, 1..3_000u64, 3_000..40_000u64, price()).prop_map(
        |(input, least_output, most_output, price)| Demand {
            input,
            least_output,
            most_output,
            price: Some(price),
        },
    )
}

fn standing() -> impl Strategy<Value = Standing> {
    let amount = || (0..150_000u64, 0..3_000_000_000u64).prop_map(|(tokens, nanos)| Amount { tokens, nanos });
    (rule(), amount(), amount()).prop_map(|(rule, spent, reserved)| Standing { rule, spent, reserved })
}

fn is_within(used: Amount, limit: Limit) -> bool {
    limit.tokens.is_none_or(|most| used.tokens <= most)
        && limit.usd.is_none_or(|most| used.nanos <= nanos(most))
}

/// A call that uses these percentages of its input, of that from and into the cache, and of its output.
fn used(demand: &Demand, limit: u64, [sent, read, written, said]: [u64; 4]) -> Amount {
    let (input, output) = (demand.input * sent / 100, limit * said / 100);
    let cache_read = input * read / 100;
    let usage = Usage { input, output, cache_read, cache_write: (input - cache_read) * written / 100 };
    Amount { tokens: input + output, nanos: demand.price.unwrap().cost(usage) }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn calls_that_start_and_settle_in_any_order_never_overshoot(
        rules in prop::collection::vec(rule(), 1..4),
        moves in prop::collection::vec((demand(), prop::array::uniform4(prop_oneof![Just(100), 0..=100u64]), any::<bool>()), 0..60),
    ) {
        let (mut spent, mut under_way) = (Amount::default(), Vec::<(Amount, Amount)>::new());
        for (at, (demand, shares, settles)) in moves.into_iter().enumerate() {
            if settles && !under_way.is_empty() {
                spent = spent + under_way.remove(at % under_way.len()).1;
            }
            let reserved = under_way.iter().map(|(reserved, _)| *reserved).sum();
            let standings: Vec<_> = rules.iter().map(|&rule| Standing { rule, spent, reserved }).collect();
            if let Verdict::Go(limit) = weigh(&standings, &demand) {
                prop_assert!((demand.least_output..=demand.most_output).contains(&limit));
                under_way.push((demand.amount(limit), used(&demand, limit, shares)));
            }
            let in_the_end = spent + under_way.iter().map(|(_, used)| *used).sum();
            prop_assert!(rules.iter().all(|rule| is_within(in_the_end, rule.limit)));
        }
    }

    #[test]
    fn only_spending_makes_a_run_wait(standings in prop::collection::vec(standing(), 1..4), demand in demand()) {
        let alone: Vec<_> = standings.iter().map(|&it| Standing { reserved: Amount::default(), ..it }).collect();
        match (weigh(&standings, &demand), weigh(&alone, &demand)) {
            (Verdict::Busy | Verdict::Go(_), Verdict::Go(_)) | (Verdict::Spent(_), Verdict::Spent(_)) => {}
            verdicts => prop_assert!(false, "{verdicts:?}"),
        }
    }

    #[test]
    fn a_lowered_limit_is_all_that_is_left(Standing { rule, spent, .. } in standing(), demand in demand()) {
        let verdict = weigh(&[Standing { rule, spent, reserved: Amount::default() }], &demand);
        let too_much = match verdict {
            Verdict::Go(limit) if limit == demand.most_output => return Ok(()),
            Verdict::Go(limit) => limit + 1,
            _ => demand.least_output,
        };
        prop_assert!(!is_within(spent + demand.amount(too_much), rule.limit));
    }

    #[test]
    fn an_unknown_price_is_never_free_and_a_free_call_needs_no_money(standing in standing(), demand in demand()) {
        let verdict = weigh(&[standing], &Demand { price: None, ..demand });
        prop_assert_eq!(matches!(verdict, Verdict::Unpriced(_)), standing.rule.limit.usd.is_some());
        let rule = Rule { limit: Limit { tokens: None, usd: Some(0.0) }, ..standing.rule };
        let verdict = weigh(&[Standing { rule, ..standing }], &Demand { price: Some(Price::FREE), ..demand });
        prop_assert_eq!(verdict, Verdict::Go(demand.most_output));
    }

    #[test]
    fn periods_follow_each_other_with_no_gap(days in 0..4_000i32, period in prop_oneof![Just(Period::Day), Just(Period::Month)]) {
        let today = date(2024, 1, 1) + days.days();
        let (first, next) = (period.first_day(today), period.turns_on(today));
        prop_assert!((first..next).contains(&today));
        prop_assert_eq!((period.first_day(next), period.first_day(next - 1.day())), (next, first));
    }
}

#[test]
fn a_run_has_its_own_budget_or_else_the_tightest_of_its_project_and_the_default() {
    let usd = |usd| Limit { tokens: None, usd: Some(usd) };
    let limit = |budgets: &[(Scope, BudgetRecord)], is_unattended, is_priced| {
        let budgets = budgets.iter().map(|&(scope, set)| (scope, Uuid::nil(), set)).collect();
        Terms { budgets, ..Terms::default() }
            .run_rule(Uuid::nil(), is_unattended, is_priced)
            .map(|rule| rule.limit)
    };
    let project = |every, unattended| {
        (Scope::Project, BudgetRecord { runs: RunBudgets { every, unattended }, ..BudgetRecord::default() })
    };
    assert_eq!(limit(&[], false, true), None);
    assert_eq!(limit(&[], true, true), Some(usd(UNATTENDED_USD)));
    assert_eq!(limit(&[], true, false), Some(Limit { tokens: Some(UNATTENDED_TOKENS), usd: None }));
    assert_eq!(limit(&[project(usd(2.0), None)], true, true), Some(usd(2.0)));
    assert_eq!(limit(&[project(usd(90.0), Some(usd(60.0)))], true, true), Some(usd(60.0)));
    assert_eq!(limit(&[project(usd(90.0), Some(usd(60.0)))], false, true), Some(usd(90.0)));
    assert_eq!(limit(&[project(Limit::default(), Some(Limit::default()))], true, true), None);
    let own = (Scope::Run, BudgetRecord { limit: usd(200.0), ..BudgetRecord::default() });
    assert_eq!(limit(&[project(usd(2.0), None), own], true, true), Some(usd(200.0)));
}
