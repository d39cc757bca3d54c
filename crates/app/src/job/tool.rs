//! What an agent has of jobs: the start of one for `bash`, and the `job` tool.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;
use workstead_agent::tools::{Effect, Output, Progress, Tool, ToolError, Toolbox};
use workstead_core::{approval::Request, record::Caller, tools::JOB};

use super::{Job, JobList, JobOutput, JobStatus, entry::Kind};
use crate::{App, Error, Result, place::Place};

/// How long a start waits to see the job fail or listen.
const FIRST_LOOK: Duration = Duration::from_secs(2);
const GLANCE: Duration = Duration::from_millis(100);
const SHOWN_OUTPUT_BYTES: usize = 10_000;
const SHOWN_COMMAND_CHARS: usize = 200;

impl App {
    /// Starts a job for `bash`, and returns what the model is told. One that fails at once is an error.
    pub(crate) async fn start_job(&self, caller: &Caller, place: &Place, command: &str) -> Result<String> {
        let known = self.ports_in(place).await;
        let (entry, started) = (self.launch_job(caller, place, command.into()).await?, Instant::now());
        let mut ports = Vec::new();
        while !entry.ends_within(GLANCE).await && ports.is_empty() && started.elapsed() < FIRST_LOOK {
            ports = self.ports_in(place).await;
            ports.retain(|port| !known.contains(port));
        }
        let read = entry.read(SHOWN_OUTPUT_BYTES);
        match read.job.status {
            JobStatus::Failed => Err(Error::invalid("job-failed", report(&read))),
            JobStatus::Running => Ok(report(&read) + &listening(&ports)),
            JobStatus::Done | JobStatus::Stopped => Ok(report(&read)),
        }
    }

    pub(crate) fn add_job_tool(&self, _: &Caller, place: &Place, tools: &mut Toolbox) {
        tools.add(JobTool { app: self.clone(), place: place.clone() });
    }
}

/// It is made for one folder, and takes no argument that could name another, or a terminal.
struct JobTool {
    app: App,
    place: Place,
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    id: Option<u32>,
    #[serde(default)]
    stop: bool,
}

impl Tool for JobTool {
    type Input = Input;
    const NAME: &str = JOB;
    const DESCRIPTION: &str = "List background jobs, or with id read or stop one.";
    /// A stop must not be repeated blindly.
    const EFFECT: Effect = Effect::Changes;
    const ON_DEMAND: Option<&str> = Some("background jobs");

    fn request(&self, _: &mut Input) -> Option<Request> {
        None
    }

    async fn run(&self, Input { id, stop }: Input, _: Progress<'_>) -> Result<Output, ToolError> {
        let Some(id) = id else {
            let list = listing(&self.app.jobs_in(&self.place.site()).await);
            return if stop {
                Err(ToolError::new(format!("Nothing was stopped: give the job's id.\n{list}")))
            } else {
                Ok(list.into())
            };
        };
        let entry = self.app.jobs.find(&self.place.site(), Kind::Job, id).map_err(ToolError::new)?;
        if stop {
            entry.stop().await;
            return Ok(state(&entry.job()).into());
        }
        Ok(report(&entry.read(SHOWN_OUTPUT_BYTES)).into())
    }
}

fn state(job: &Job) -> String {
    format!("[Job {}: {}]", job.id, job.state())
}

fn report(JobOutput { job, output, skipped }: &JobOutput) -> String {
    let cut = (*skipped > 0).then(|| format!("[{skipped} bytes of output left out]"));
    let output = Some(output.trim_end()).filter(|output| !output.is_empty()).unwrap_or("[No output]");
    cut.into_iter().chain([output.into(), state(job)]).collect::<Vec<_>>().join("\n")
}

fn listing(JobList { page, ports }: &JobList) -> String {
    let line = |job: &Job| {
        let words = job.command.split_whitespace().collect::<Vec<_>>().join(" ");
        format!("{} {words:.SHOWN_COMMAND_CHARS$}", state(job))
    };
    let lines: Vec<_> = page.items.iter().map(line).collect();
    let jobs =
        if lines.is_empty() { "[No jobs. They end when Workstead stops]".into() } else { lines.join("\n") };
    jobs + &listening(ports)
}

/// A line to append, or nothing.
fn listening(ports: &[u16]) -> String {
    let addresses: Vec<_> = ports.iter().map(|port| format!("localhost:{port}")).collect();
    if ports.is_empty() { String::new() } else { format!("\n[Listening: {}]", addresses.join(", ")) }
}
