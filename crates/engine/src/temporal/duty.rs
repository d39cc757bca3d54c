//! The one activity, as a worker does it.

use std::{
    collections::HashMap,
    future::pending,
    sync::{Arc, Weak},
    time::Duration,
};

use anyhow::{Result, anyhow};
use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use parking_lot::Mutex;
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use tokio::{
    sync::{Semaphore, oneshot},
    time::sleep,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use workstead_app::{App, Dispatch, cluster::Seating};
use workstead_core::id::RunId;

use super::{
    IfOpen, Temporal, if_open,
    workflow::{Next, Work, runs_queue},
};

pub(super) const HEARTBEAT: Duration = Duration::from_secs(2);
pub(super) const RECOVER_EVERY: Duration = Duration::from_secs(15);
/// For work that awaits its turn or its dedicated worker.
const LOOK_AGAIN: Duration = Duration::from_secs(5);
const STARTS_AT_ONCE: usize = 16;

/// Work outlives its activity, so that it goes on while Temporal is away. The activity's retry then waits for it.
#[derive(Clone)]
pub struct Duty {
    pub app: App,
    pub temporal: Arc<Temporal>,
    /// For runs that are at work, other than sub-agents.
    pub places: Arc<Semaphore>,
    pub tasks: TaskTracker,
    pub stopping: CancellationToken,
    pub turns: Arc<Mutex<HashMap<Work, Weak<tokio::sync::Mutex<()>>>>>,
}

#[activities]
impl Duty {
    #[activity]
    pub async fn see_to(self: Arc<Self>, ctx: ActivityContext, work: Work) -> Result<Next, ActivityError> {
        let (is_waiting, waits) = oneshot::channel();
        let duty = Arc::clone(&self);
        let doing = async move { Box::pin(duty.in_turn(work, is_waiting)).await };
        let doing = self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(doing));
        let beating = async {
            while !ctx.is_cancelled() && ctx.record_heartbeat(()).await.is_ok() {
                sleep(HEARTBEAT).await;
            }
        };
        let takes_room = ctx.info().task_queue == runs_queue(&self.temporal.queue);
        tokio::select! {
            done = doing => match done? {
                Some(Ok(next)) => Ok(next),
                Some(Err(error)) => {
                    tracing::warn!(?work, %error, "work failed and will be tried again");
                    // The cause may quote what people wrote.
                    Err(anyhow!("See the worker's log.").into())
                }
                None => Ok(Next::After(Duration::ZERO)),
            },
            Ok(()) = waits, if takes_room => Ok(Next::At(self.temporal.process())),
            () = beating => Err(ActivityError::cancelled()),
        }
    }
}

impl Duty {
    async fn in_turn(&self, work: Work, is_waiting: oneshot::Sender<()>) -> Result<Next> {
        let turn = self.turn(work);
        let _turn = turn.lock().await;
        let Some(owner) = work.owner(&self.app).await? else { return self.carry_out(work, is_waiting).await };
        match self.app.take_seat(owner).await? {
            Seating::Here(mut seat) => tokio::select! {
                next = self.carry_out(work, is_waiting) => next,
                () = seat.lost() => Ok(Next::After(Duration::ZERO)),
            },
            Seating::At(worker) => Ok(Next::At(worker.id)),
            Seating::Awaits(_) => Ok(Next::After(LOOK_AGAIN)),
        }
    }

    fn turn(&self, work: Work) -> Arc<tokio::sync::Mutex<()>> {
        let mut turns = self.turns.lock();
        turns.retain(|_, turn| turn.strong_count() > 0);
        let turn = turns.get(&work).and_then(Weak::upgrade).unwrap_or_default();
        turns.insert(work, Arc::downgrade(&turn));
        turn
    }

    async fn carry_out(&self, work: Work, is_waiting: oneshot::Sender<()>) -> Result<Next> {
        let app = &self.app;
        Ok(match work {
            Work::Run(id) => self.advance(id, is_waiting).await?,
            Work::Errand(errand) => app.see_to(errand).await?.map_or(Next::Done, |due| {
                Next::After(Timestamp::now().duration_until(due).try_into().unwrap_or_default())
            }),
            Work::Selection(run) => {
                if let Some(selection) = app.due_selection(run).await? {
                    app.select(&selection).await?;
                }
                Next::Done
            }
            Work::Selections => {
                let due = app.due_selections().await?.into_iter();
                self.start_all(due.map(|it| (Work::Selection(it.run.run_id), IfOpen::Leave)).collect()).await?;
                Next::Done
            }
            Work::Recovery => {
                let mut all = vec![(Work::Selections, IfOpen::Wake)];
                all.extend(app.active_runs().await?.iter().map(|run| (Work::Run(run.id), if_open(run))));
                all.extend(app.open_errands().await?.into_iter().map(|it| (Work::Errand(it), IfOpen::Wake)));
                self.start_all(all).await?;
                Next::After(RECOVER_EVERY)
            }
        })
    }

    async fn advance(&self, id: RunId, is_waiting: oneshot::Sender<()>) -> Result<Next> {
        let Some(run) = self.app.active_run(id).await? else { return Ok(Next::Done) };
        let place = if run.parent.is_none() && !run.is_waiting { Some(self.places.acquire().await?) } else { None };
        let making_room = async {
            while place.is_some() && !matches!(self.app.active_run(id).await, Ok(Some(run)) if run.is_waiting) {
                sleep(HEARTBEAT).await;
            }
            drop(place);
            let _ = is_waiting.send(());
            pending().await
        };
        tokio::select! {
            advanced = self.app.advance_run(&run) => advanced?,
            () = making_room => {}
        }
        Ok(self.app.active_run(id).await?.map_or(Next::Done, |_| Next::After(LOOK_AGAIN)))
    }

    async fn start_all(&self, all: Vec<(Work, IfOpen)>) -> Result<()> {
        let start = |(work, if_open)| self.temporal.start(&self.app, work, if_open);
        stream::iter(all).map(Ok).try_for_each_concurrent(STARTS_AT_ONCE, start).await
    }
}
