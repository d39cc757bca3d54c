//! Real boundaries, driven from outside. When run by root, each test also runs as a normal user.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod commands;
mod containers;
mod copies;
mod files;
mod gate;
mod git;
mod grants;
mod hooks;
mod limits;
mod logins;
mod modes;
#[expect(dead_code, reason = "the rest serves the tests of text")]
#[path = "../../../core/tests/core/mutate.rs"]
mod mutate;
mod network;
mod processes;
mod rig;
mod tenants;
