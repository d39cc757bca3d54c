//! The rules, as plain data and pure functions. Nothing here does I/O, reads a clock or is async.

pub mod circles;
pub mod compaction;
pub mod conversation;
pub mod event;
pub mod id;
pub mod name;
pub mod prompt;
pub mod provider;
pub mod record;
pub mod retry;
pub mod run;
pub mod turn;
