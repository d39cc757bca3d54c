use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};
use uuid::Uuid;
use workstead_core::admission::{Crowd, Draw, RunLimits};

fn draw(org: u128, provider: &str) -> Draw {
    Draw { org: Uuid::from_u128(org).into(), provider: provider.into() }
}

#[test]
fn a_free_place_goes_to_the_organization_that_has_least() {
    let limits = RunLimits { organization: None, providers: [("a".into(), 3)].into() };
    let (big, small) = (draw(1, "a"), draw(2, "a"));
    let crowd = Crowd { at_work: vec![big.clone(); 2], queued: vec![big.clone(), small.clone()] };
    assert_eq!((limits.admit(&big, 0, &crowd), limits.admit(&small, 0, &crowd)), (false, true));
    assert!(limits.admit(&draw(1, "b"), 0, &crowd));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_limit_is_passed_and_every_run_gets_its_turn(
        runs in vec((0..4_u128, prop::sample::select(&["a", "b", "c"][..])), 0..40),
        (organization, a, b) in (1..6_usize, 1..6_usize, 1..6_usize),
    ) {
        let limits = RunLimits { organization: Some(organization), providers: [("a".into(), a), ("b".into(), b)].into() };
        let mut queued: Vec<_> = runs.into_iter().map(|(org, provider)| draw(org, provider)).collect();
        let mut at_work = Vec::new();
        while !queued.is_empty() {
            let kinds = queued.iter().enumerate().filter(|(at, it)| !queued[..*at].contains(it));
            let crowd = Crowd { at_work: at_work.clone(), queued: kinds.map(|(_, it)| it.clone()).collect() };
            let older = |at: usize| queued[..at].iter().filter(|it| **it == queued[at]).count();
            if let Some(next) = (0..queued.len()).rfind(|&at| limits.admit(&queued[at], older(at), &crowd)) {
                let run = queued.remove(next);
                at_work.push(run.clone());
                prop_assert!(at_work.iter().filter(|it| it.org == run.org).count() <= organization);
                let most = limits.providers.get(&run.provider).copied().unwrap_or(usize::MAX);
                prop_assert!(at_work.iter().filter(|it| it.provider == run.provider).count() <= most);
            } else {
                prop_assert!(!at_work.is_empty(), "nothing runs, and nothing may start");
                at_work.remove(0);
            }
        }
    }
}
