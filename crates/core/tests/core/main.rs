#![allow(clippy::unwrap_used)]

mod budget;
mod circles;
mod company;
mod connectors;
mod context;
mod conversation;
mod library;
mod log;
mod members;
mod memory;
mod memory_connector;
mod names;
mod notice;
mod playbook;
mod process;
mod prompt;
mod recall;
mod retry;
mod rights;
mod schedules;
mod search;
mod skills;
mod tasks;
mod tools;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
