use proptest::prelude::*;
use workstead_core::circles::{FAILING_ROUNDS, IDLE_ROUNDS};

use crate::log::Log;

fn is_stopped(log: &Log) -> bool {
    log.conversation().steps().check().is_err()
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 24, ..crate::seeded() })]

    #[test]
    fn a_circle_is_stopped_after_its_rounds_and_no_sooner(period in 1..=4usize, fails: bool, lead in 0..3usize) {
        let mut log = Log::default();
        log.send("Go.");
        for step in 0..lead {
            log.step(&format!("look {step}"), "", false);
        }
        for step in 0..period * if fails { FAILING_ROUNDS } else { IDLE_ROUNDS } {
            prop_assert!(!is_stopped(&log));
            let result = if fails { format!("failed at {step}") } else { "same".into() };
            log.step(&format!("try {}", step % period), &result, fails);
        }
        prop_assert!(is_stopped(&log));
        log.send("Try something else.");
        prop_assert!(!is_stopped(&log));
    }
}

#[test]
fn a_failing_test_between_different_edits_is_progress() {
    let mut log = Log::default();
    for edit in 0..30 {
        log.step(&format!("edit {edit}"), "", false);
        log.step("test", "1 failed", true);
        assert!(!is_stopped(&log));
    }
}
