use std::time::Duration;

use proptest::prelude::*;
use workstead_core::retry::{ATTEMPTS, MAX_DELAY, delay};

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn waits_grow_and_then_end(spread: u8) {
        let waits: Vec<_> = (1..100).map_while(|failures| delay(failures, None, spread)).collect();
        prop_assert_eq!(waits.len(), ATTEMPTS as usize - 1);
        prop_assert!(waits.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn a_provider_is_never_asked_sooner_than_it_said(seconds in prop_oneof![0..600u64, Just(u64::MAX)], spread: u8) {
        let asked = Duration::from_secs(seconds);
        match delay(1, Some(asked), spread) {
            Some(wait) => prop_assert!(wait >= asked),
            None => prop_assert!(asked > MAX_DELAY),
        }
    }
}
