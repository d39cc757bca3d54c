//! The rules, as plain data and pure functions. Nothing here does I/O, reads a clock or is async.

pub mod id;
pub mod provider;
pub mod turn;
