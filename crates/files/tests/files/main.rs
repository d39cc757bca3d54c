#![allow(clippy::unwrap_used)]

mod folder;
mod merge;
mod moving;
mod paths;
mod private;
mod search;
mod undo;
mod unpack;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
