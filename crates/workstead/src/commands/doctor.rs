use std::process::ExitCode;

use anyhow::Result;
use workstead_sandbox::{Diagnosis, Mode};

use crate::{client::Client, terminal::Terminal};

/// Fails if commands cannot run at all.
pub async fn run(client: &Client, terminal: Terminal) -> Result<ExitCode> {
    let diagnosis: Diagnosis = client.get("/boundary").await?;
    terminal.result(&diagnosis, |Diagnosis { mode, checks, fix }| {
        let verdict = match mode {
            Mode::Full => "Commands run inside the full boundary.",
            Mode::Reduced => "Commands run inside a reduced boundary.",
            Mode::None => "This machine cannot fence commands in, so the shell is off.",
            Mode::Host => "Commands run with no boundary, because `executor` is \"host\".",
        };
        let checks = checks
            .iter()
            .map(|check| format!("  {} {}: {}", if check.ok { '✓' } else { '✗' }, check.name, check.detail));
        let fix = fix.iter().map(|fix| format!("\nTo get the full boundary, run:\n  {fix}"));
        [verdict.to_owned()].into_iter().chain(checks).chain(fix).collect::<Vec<_>>().join("\n")
    })?;
    Ok(if diagnosis.mode == Mode::None { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
