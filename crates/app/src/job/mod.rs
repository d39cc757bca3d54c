//! Background jobs and terminals: what goes on in a boundary apart from any run. None of it is stored.

mod entry;
mod registry;
mod tail;
pub mod terminal;
mod tool;

use std::{fmt, path::Path, sync::Arc, time::Duration};

use async_stream::stream;
use futures::{Stream, StreamExt};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::record::Caller;
use workstead_sandbox::Launch;

pub(crate) use self::registry::Jobs;
use self::{
    entry::{Entry, Kind},
    tail::{Excerpt, KEPT_BYTES},
};
use crate::{App, Error, Page, Result, place::Place, private_copy::Site};

/// What a job prints within this time travels together.
const FRAME_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    /// Unique among the jobs and terminals of its project or home.
    pub id: u32,
    pub command: String,
    pub status: JobStatus,
    /// For one that ended by itself. After a signal it is 128 plus that signal's number.
    pub exit_code: Option<i32>,
    #[schema(value_type = String, format = DateTime)]
    pub started_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub ended_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum JobStatus {
    Running,
    Done,
    Failed,
    Stopped,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct JobList {
    /// The oldest first.
    #[serde(flatten)]
    pub page: Page<Job>,
    /// The ports that anything in the boundary listens on.
    pub ports: Vec<u16>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct JobOutput {
    #[serde(flatten)]
    pub job: Job,
    /// The end of standard output and error, in the order written.
    pub output: String,
    /// How many bytes before it are left out.
    pub skipped: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum JobFrame {
    /// To append. The first has all that is kept.
    Output {
        text: String,
        /// How many bytes before it are left out.
        skipped: u64,
    },
    /// The last frame.
    Ended(Job),
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewJob {
    /// A Bash script. It runs in the working folder, with no input and no time limit.
    pub command: String,
}

impl Job {
    /// Such as "running" or "failed with exit code 1".
    pub fn state(&self) -> impl fmt::Display {
        fmt::from_fn(|f| match (self.status, self.exit_code) {
            (JobStatus::Running, _) => f.write_str("running"),
            (JobStatus::Done, _) => f.write_str("done"),
            (JobStatus::Stopped, _) => f.write_str("stopped"),
            (JobStatus::Failed, Some(code)) => write!(f, "failed with exit code {code}"),
            (JobStatus::Failed, None) => f.write_str("failed"),
        })
    }
}

impl App {
    pub async fn jobs(&self, caller: &Caller, folder: &str) -> Result<JobList> {
        Ok(self.jobs_in(&self.site(caller, folder).await?).await)
    }

    pub async fn create_job(&self, caller: &Caller, folder: &str, new: NewJob) -> Result<Job> {
        Ok(self.launch_job(caller, &self.folder_or_copy(caller, folder).await?, new.command).await?.job())
    }

    pub async fn job(&self, caller: &Caller, folder: &str, id: u32) -> Result<JobOutput> {
        Ok(self.entry(caller, folder, Kind::Job, id).await?.read(KEPT_BYTES))
    }

    /// Ends its whole tree. A job that has ended stays as it is.
    pub async fn stop_job(&self, caller: &Caller, folder: &str, id: u32) -> Result<Job> {
        let entry = self.entry(caller, folder, Kind::Job, id).await?;
        entry.stop().await;
        Ok(entry.job())
    }

    /// It ends with the job, or when the server is stopping.
    pub async fn follow_job(
        &self,
        caller: &Caller,
        folder: &str,
        id: u32,
    ) -> Result<impl Stream<Item = JobFrame> + use<>> {
        let entry = self.entry(caller, folder, Kind::Job, id).await?;
        let frames = stream! {
            // A character may be split between two excerpts.
            let mut decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();
            for await Excerpt { bytes, skipped } in entry.output() {
                let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
                let _ = decoder.decode_to_string(&bytes, &mut text, false);
                yield JobFrame::Output { text, skipped };
                entry.ends_within(FRAME_INTERVAL).await;
            }
            yield JobFrame::Ended(entry.job());
        };
        Ok(frames.take_until(self.live.closed()))
    }

    pub(crate) async fn ports_in(&self, place: &Place) -> Vec<u16> {
        self.ports_at(place.ground.folder()).await
    }

    async fn ports_at(&self, folder: Option<&Path>) -> Vec<u16> {
        match folder {
            Some(folder) => self.boundaries.ports(folder).await,
            None => Vec::new(),
        }
    }

    async fn jobs_in(&self, site: &Site) -> JobList {
        let ports = self.ports_at(site.folder.as_deref()).await;
        JobList { page: self.jobs.list(site, Kind::Job).map(|entry| entry.job()).collect(), ports }
    }

    async fn launch_job(&self, caller: &Caller, place: &Place, command: String) -> Result<Arc<Entry>> {
        if command.trim().is_empty() {
            return Err(Error::invalid("invalid", "A job needs a command."));
        }
        self.launch(caller, place, Launch::Script(command)).await
    }

    async fn entry(&self, caller: &Caller, folder: &str, kind: Kind, id: u32) -> Result<Arc<Entry>> {
        self.jobs.find(&self.site(caller, folder).await?, kind, id)
    }
}
