//! Provider wire formats as one stream of events, with classified errors and prices.
//!
//! `rig` encodes and decodes each wire. This crate decides what is asked for, owns the connection,
//! and judges whether an answer is whole.

// rig's error is large, and is turned into ours before it leaves the crate.
#![allow(clippy::result_large_err)]

mod body;
mod call;
mod client;
mod codec;
mod decode;
mod embedding;
mod endpoint;
mod error;
mod history;
mod listing;
mod media;
mod model;
mod native;
mod ollama;
mod profile;
mod provider;
mod reply;
mod schema;
mod studio;

pub use call::{Call, Failed};
pub use client::Client;
pub use embedding::MAX_EMBEDDED_AT_ONCE;
pub use error::{Error, ErrorKind};
pub use listing::pick_default;
pub use model::{Delta, Model, Request};
pub use profile::warm_up;
pub use provider::{PRESETS, Preset, Provider, providers_from_env};
pub use studio::{Medium, Order, Shape, Studio};
