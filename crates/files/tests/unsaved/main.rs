//! The search for unsaved git work, on repositories made with the git command.
#![allow(clippy::unwrap_used)]

mod commits;
mod edits;
mod places;
mod safety;
mod scratch;
