//! The binary: configuration and the command line. Every command but `serve` is a client of the HTTP API.

mod arguments;
mod client;
mod commands;
mod install;
mod rendezvous;
mod settings;
mod terminal;

use std::process::ExitCode;

use axum::http::StatusCode;
use clap::Parser;
use tokio::runtime;
use workstead_server::Problem;

use crate::{
    arguments::{Arguments, Command},
    terminal::Terminal,
};

/// The command was used wrongly in a way that the argument parser cannot see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct WrongUsage(String);

fn main() -> ExitCode {
    workstead_sandbox::serve_if_helper();
    let Arguments { command, json } = Arguments::parse();
    let terminal = Terminal { json };
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();

    run(command, terminal).unwrap_or_else(|error| {
        let is_usage = error.is::<WrongUsage>();
        terminal.problem(&error.downcast().unwrap_or_else(|error| {
            let (status, code) = if is_usage {
                (StatusCode::BAD_REQUEST, "wrong-usage")
            } else {
                (StatusCode::INTERNAL_SERVER_ERROR, "failed")
            };
            Problem::new(status, code, format!("{error:#}"))
        }));
        ExitCode::from(if is_usage { 2 } else { 1 })
    })
}

fn run(command: Option<Command>, terminal: Terminal) -> anyhow::Result<ExitCode> {
    // One run needs one thread, and starts sooner without the others.
    let mut builder = match command {
        None | Some(Command::Serve { .. }) => runtime::Builder::new_multi_thread(),
        Some(_) => runtime::Builder::new_current_thread(),
    };
    let runtime = builder.enable_all().build()?;
    let code = runtime.block_on(commands::run(command, terminal));
    // All that matters is stored by now. A search or a read of the terminal may still hold a thread.
    runtime.shutdown_background();
    code
}
