use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;
use workstead_files::Folder;
use workstead_sandbox::{Boundaries, End, Finished, Spec};

use super::watch::Watch;
use super::{Effect, Output, Progress, Tool, ToolError};

const DEFAULT_SECONDS: f64 = 120.0;
const MAX_SECONDS: f64 = 3600.0;

pub struct Bash {
    pub boundaries: Arc<Boundaries>,
    pub spec: Spec,
    /// The working folder, whose changes are recorded.
    pub folder: Folder,
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    command: String,
    /// Seconds. Default 120, at most 3600
    timeout: Option<f64>,
}

impl Tool for Bash {
    type Input = Input;
    const NAME: &str = "bash";
    const DESCRIPTION: &str = "Run a command in a fresh bash in the working folder, with no input. Returns its \
        output (the ends, if long). A process started with & stays for later commands. Use the other tools to \
        read, search and edit files.";
    const EFFECT: Effect = Effect::Changes;

    async fn run(&self, input: Input, progress: Progress<'_>) -> Result<Output, ToolError> {
        let seconds =
            input.timeout.filter(|seconds| *seconds > 0.0).unwrap_or(DEFAULT_SECONDS).min(MAX_SECONDS);
        let watch = Watch::begin(&self.folder).await?;
        let running =
            self.boundaries.run(&self.spec, &input.command, Duration::from_secs_f64(seconds), progress);
        let finished = watch.during(running).await;
        let recorded = watch.finish().await;
        let Finished { end, output, blocked_hosts, mut notes } = finished.map_err(ToolError::new)?;
        notes.extend(
            recorded.err().map(|error| format!("Its changes could not be recorded for undo: {error}")),
        );

        let failure = match end {
            End::Exited(0) => None,
            End::Exited(code) => Some(format!("Exit code {code}")),
            End::Signaled(signal) => Some(format!("Ended by signal {signal}")),
            End::TimedOut => {
                Some(format!("Stopped after {seconds} s. Give a longer timeout, or run it with &"))
            }
        };
        let is_error = failure.is_some();
        let blocked = (!blocked_hosts.is_empty()).then(|| {
            format!(
                "The boundary blocked {}: the network is off here. The person has been offered to turn it on; \
                 tell them if you need it",
                blocked_hosts.join(", ")
            )
        });
        let remarks = failure.into_iter().chain(blocked).chain(notes).map(|remark| format!("[{remark}]"));
        let output = Some(output.trim_end().to_owned()).filter(|output| !output.is_empty());
        let lines: Vec<_> = output.into_iter().chain(remarks).collect();
        let text = if lines.is_empty() { "[Done, with no output]".into() } else { lines.join("\n") };
        Ok(Output { text, is_error, blocked_hosts, ..Output::default() })
    }
}
