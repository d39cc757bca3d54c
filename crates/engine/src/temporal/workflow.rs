//! The one workflow: have some work seen to, there and then, until none is left. The records say what it is.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use temporalio_common::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{
    ActivityOptions, ContinueAsNewOptions, SyncWorkflowContext, WorkflowContext, WorkflowResult,
    workflows::select,
};
use workstead_app::{App, cluster::LEASE};
use workstead_core::{
    errand::Errand,
    id::{ProcessId, RunId},
    record::Owner,
    run::RunRecord,
};

use super::duty::Duty;

/// A run may wait for a person for any time. Heartbeats say whether its worker lives.
const LONGEST_ACTIVITY: Duration = Duration::from_hours(24 * 365);
/// A worker's own queue always has room, so one that leaves work lying for this long is gone.
const PICK_UP: Duration = Duration::from_secs(3);
const LONGEST_RETRY: Duration = Duration::from_mins(1);
/// A worker keeps no workflow in memory and replays each history, so those are kept short.
const ROUNDS: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Work {
    Run(RunId),
    /// Its parent takes up room while it waits, so it must not need any.
    SubAgent(RunId),
    Errand(Errand),
    /// Of memory, from this run.
    Selection(RunId),
    /// Starting those that are due.
    Selections,
    /// Starting all that is stored and was never dispatched.
    Recovery,
}

#[derive(Serialize, Deserialize)]
pub enum Next {
    Done,
    After(Duration),
    /// At once, on this worker.
    At(ProcessId),
}

impl Work {
    pub fn of(run: &RunRecord) -> Self {
        if run.parent.is_some() { Self::SubAgent(run.id) } else { Self::Run(run.id) }
    }

    /// The project or the home at whose seat it is to be done.
    pub async fn owner(self, app: &App) -> workstead_app::Result<Option<Owner>> {
        match self {
            Self::Run(id) | Self::SubAgent(id) => app.owner_of_run(id).await,
            Self::Errand(errand) => app.owner_of_errand(errand).await,
            Self::Selection(_) | Self::Selections | Self::Recovery => Ok(None),
        }
    }
}

/// Runs have a queue apart, from which a worker takes no more than it has room for.
pub(super) fn runs_queue(queue: &str) -> String {
    format!("{queue}/runs")
}

pub(super) fn own_queue(queue: &str, worker: ProcessId) -> String {
    format!("{queue}/{worker}")
}

#[workflow]
#[derive(Default)]
pub struct Chore {
    is_rung: bool,
}

#[workflow_methods]
impl Chore {
    #[run]
    pub async fn run(
        ctx: &mut WorkflowContext<Self>,
        input: (Work, Option<ProcessId>),
    ) -> WorkflowResult<()> {
        let (work, mut worker) = input;
        for _ in 0..ROUNDS {
            ctx.state_mut(|chore| chore.is_rung = false);
            let options = options(ctx.task_queue(), work, worker.take());
            match ctx.execute_activity(Duty::see_to, work, options).await {
                Ok(Next::Done) if !ctx.state(|chore| chore.is_rung) => return Ok(()),
                Ok(Next::At(other)) => worker = Some(other),
                Ok(Next::After(pause)) if !pause.is_zero() => select! {
                    _ = ctx.timer(pause) => {}
                    _ = ctx.wait_condition(|chore| chore.is_rung) => {}
                },
                // Only a worker's own queue gives an error, when nobody takes from it.
                Ok(_) | Err(_) => {}
            }
        }
        match ctx.continue_as_new((work, worker), ContinueAsNewOptions::default())? {}
    }

    #[signal]
    pub fn ring(&mut self, _ctx: &mut SyncWorkflowContext<Self>) {
        self.is_rung = true;
    }
}

fn options(queue: &str, work: Work, worker: Option<ProcessId>) -> ActivityOptions {
    let queue = match (worker, work) {
        (Some(worker), _) => own_queue(queue, worker),
        (None, Work::Run(_)) => runs_queue(queue),
        (None, _) => queue.into(),
    };
    ActivityOptions::with_start_to_close_timeout(LONGEST_ACTIVITY)
        .task_queue(queue)
        .maybe_schedule_to_start_timeout(worker.map(|_| PICK_UP))
        .heartbeat_timeout(LEASE)
        .retry_policy(RetryPolicy::builder().maximum_interval(LONGEST_RETRY).build())
        .build()
}
