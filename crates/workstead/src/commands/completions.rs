use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::{arguments::Arguments, terminal::Terminal};

pub fn run(shell: Shell, terminal: Terminal) -> Result<()> {
    // The generator panics if a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_BIN_NAME"), &mut script);
    let script = String::from_utf8(script)?;
    terminal.result(&json!({"script": &script}), |_| script)
}
