#![allow(clippy::unwrap_used)]

mod admission;
mod archive;
mod budget;
mod circles;
mod company;
mod connectors;
mod context;
mod conversation;
mod damaged;
mod import;
mod library;
mod log;
mod media;
mod members;
mod memory;
mod memory_connector;
mod mutate;
mod names;
mod notice;
mod playbook;
mod process;
mod prompt;
mod publish;
mod recall;
mod retry;
mod rights;
mod schedules;
mod search;
mod skills;
mod tasks;
mod tools;
mod write_limit;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
