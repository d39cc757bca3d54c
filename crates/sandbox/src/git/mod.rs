//! Lets git work inside a boundary, and keeps an agent from making it run anything outside.
//!
//! Nothing here runs git, which would obey the repository.

mod config;
mod controlled;
mod files;
mod ground;
mod guard;
mod identity;
mod location;
mod person;
mod policy;
mod portable;
mod search;
mod survey;
mod watch;

pub use controlled::git_controlled;
pub use identity::pass_identity;
pub use location::{folder_elsewhere, frozen_paths};
pub use person::Inherited;
pub use policy::HELD_BACK;
pub use portable::portable_git_settings;
pub use watch::Watch;
