//! Lets git work inside a boundary, and keeps an agent from making it run anything outside.
//!
//! Nothing here runs git, which would obey the repository.

mod config;
mod files;
mod guard;
mod identity;
mod location;
mod policy;
mod search;
mod survey;
mod watch;

pub use identity::pass_identity;
pub use location::{folder_elsewhere, frozen_paths};
pub use watch::Watch;
