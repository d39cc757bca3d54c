//! Drives the real binary through its command line and its HTTP API. Only the model is scripted.

#![allow(clippy::unwrap_used)]

mod access;
mod agents;
mod assets;
mod bad_input;
mod blank_slates;
mod chats;
mod command_line;
mod compaction;
mod context;
mod crashes;
mod deletion;
mod documents;
mod folders;
mod harness;
mod layers;
mod managing;
mod organize;
mod projects;
mod providers;
mod runs;
mod search;
mod settings;
mod steps;
mod streams;
mod trash;
mod undo;
