//! The binary: configuration and the command line. Every command but `serve` is a client of the HTTP API.

mod arguments;
mod bucket;
mod client;
mod commands;
mod input;
mod install;
mod layout;
mod open_files;
mod rendezvous;
mod scaling;
mod settings;
mod signals;
mod telemetry;
mod terminal;

use std::{env, fmt::Display, process::ExitCode};

use axum::http::StatusCode;
use clap::Parser;
use tokio::runtime;
use workstead_server::Problem;

use crate::{
    arguments::{Arguments, Command},
    telemetry::Telemetry,
    terminal::Terminal,
};

/// The command was used wrongly in a way that the argument parser cannot see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct WrongUsage(String);

fn main() -> ExitCode {
    workstead_sandbox::serve_if_helper();
    workstead_documents::serve_if_helper();
    workstead_embeddings::serve_if_helper();
    limit_arenas();
    let Arguments { command, json, workspace } = Arguments::try_parse().unwrap_or_else(|error| {
        if error.use_stderr() && env::args_os().any(|argument| argument == "--json") {
            let _ = Terminal { json: true }.result(&wrong_usage(&error), |_| String::new());
        }
        error.exit()
    });
    let terminal = Terminal { json };

    run(command, workspace.as_deref(), terminal).unwrap_or_else(|error| {
        let is_usage = error.is::<WrongUsage>();
        terminal.problem(&match error.downcast() {
            Ok(problem) => problem,
            Err(error) if is_usage => wrong_usage(&error),
            Err(error) => Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "failed", format!("{error:#}")),
        });
        ExitCode::from(if is_usage { 2 } else { 1 })
    })
}

/// glibc gives up to eight threads per core a heap each, and each keeps what it once needed.
fn limit_arenas() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Ok(Ok(cores)) = std::thread::available_parallelism().map(|cores| cores.get().try_into()) {
        #[allow(unsafe_code)]
        // SAFETY: it takes two integers, and no other thread exists yet.
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, cores);
        }
    }
}

fn wrong_usage(error: &impl Display) -> Problem {
    Problem::new(StatusCode::BAD_REQUEST, "wrong-usage", error.to_string())
}

fn run(command: Option<Command>, workspace: Option<&str>, terminal: Terminal) -> anyhow::Result<ExitCode> {
    // One run needs one thread, and starts sooner without the others.
    let mut builder = match command {
        None | Some(Command::Serve { .. } | Command::Worker) => {
            open_files::make_room();
            runtime::Builder::new_multi_thread()
        }
        Some(_) => {
            Telemetry::only_log();
            runtime::Builder::new_current_thread()
        }
    };
    let runtime = builder.enable_all().build()?;
    let code = runtime.block_on(commands::run(command, workspace, terminal));
    // All that matters is stored by now. A search or a read of the terminal may still hold a thread.
    runtime.shutdown_background();
    code
}
