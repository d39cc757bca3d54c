//! Drives the real binary through its command line and its HTTP API. Only the model is scripted.

#![allow(clippy::unwrap_used)]

mod access;
mod bad_input;
mod chats;
mod command_line;
mod compaction;
mod crashes;
mod harness;
mod projects;
mod providers;
mod runs;
mod settings;
mod steps;
mod streams;
