#![allow(clippy::unwrap_used)]

mod folder;
mod merge;
mod moving;
#[expect(dead_code, reason = "the rest serves the tests of text")]
#[path = "../../../core/tests/core/mutate.rs"]
mod mutate;
mod paths;
mod private;
mod search;
mod undo;
mod unpack;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
