//! The agent loop and its tools. It asks a [`Host`] for all that is stored or shown.

mod ask;
mod calls;
pub mod connector;
mod host;
mod log;
mod run;
pub mod tools;

pub use crate::{
    ask::failure,
    host::{Briefing, Halt, Host, Unlogged},
    run::{answer, run},
};
