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
    IfOpen, Temporal,
    workflow::{Next, Work, runs_queue},
};

pub(super) const HEARTBEAT: Duration = Duration::from_secs(2);
pub(super) const RECOVER_EVERY: Duration = Duration::from_secs(15);
/// For work that awaits its dedicated worker.
const LOOK_AGAIN: Duration = Duration::from_secs(5);
/// For a run that awaits its turn. The end of another wakes it sooner.
const STILL_QUEUED: Duration = Duration::from_secs(20);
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
    /// Returns once each run here has ended, or waits for a person or a budget.
    pub async fn runs_at_rest(&self) {
        'looking: loop {
            let here: Vec<_> = self
                .turns
                .lock()
                .iter()
                .filter(|(_, turn)| turn.strong_count() > 0)
                .map(|it| *it.0)
                .collect();
            for work in here {
                if let Work::Run(id) = work
                    && matches!(self.app.active_run(id).await, Ok(Some(run)) if !run.is_waiting)
                {
                    sleep(HEARTBEAT / 10).await;
                    continue 'looking;
                }
            }
            return;
        }
    }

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
            Work::Run(id) | Work::SubAgent(id) => self.advance(id, is_waiting).await?,
            Work::Errand(errand) => app.see_to(errand).await?.map_or(Next::Done, at),
            Work::Selection(run) => {
                if let Some(due) =
                    app.pending_selection(run).await?.filter(|it| it.due_at <= Timestamp::now())
                {
                    app.select(&due).await?;
                }
                app.pending_selection(run).await?.map_or(Next::Done, |put_off| at(put_off.due_at))
            }
            Work::Selections => {
                let due = app.due_selections().await?.into_iter();
                self.start_all(due.map(|it| (Work::Selection(it.run.run_id), IfOpen::Wake)).collect())
                    .await?;
                Next::Done
            }
            Work::Recovery => {
                let mut all = vec![(Work::Selections, IfOpen::Wake)];
                all.extend(app.active_runs().await?.iter().map(|run| (Work::of(run), IfOpen::Leave)));
                all.extend(app.open_errands().await?.into_iter().map(|it| (Work::Errand(it), IfOpen::Wake)));
                self.start_all(all).await?;
                Next::After(RECOVER_EVERY)
            }
        })
    }

    async fn advance(&self, id: RunId, is_waiting: oneshot::Sender<()>) -> Result<Next> {
        let Some(run) = self.app.active_run(id).await? else { return Ok(Next::Done) };
        if self.temporal.presence.is_at_work_alone(run.owner) {
            return Ok(Next::After(HEARTBEAT));
        }
        if run.epoch > 0 && run.owner != self.temporal.process() {
            tracing::info!(run = %id, from = %run.owner, "taking a run over");
        }
        let place =
            if run.parent.is_none() && !run.is_waiting { Some(self.places.acquire().await?) } else { None };
        let making_room = async {
            while place.is_some() && !matches!(self.app.active_run(id).await, Ok(Some(run)) if run.is_waiting)
            {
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
        Ok(self
            .app
            .active_run(id)
            .await?
            .map_or(Next::Done, |now| Next::After(if now.epoch == 0 { STILL_QUEUED } else { HEARTBEAT })))
    }

    async fn start_all(&self, all: Vec<(Work, IfOpen)>) -> Result<()> {
        let start = |(work, if_open)| self.temporal.start(&self.app, work, if_open);
        stream::iter(all).map(Ok).try_for_each_concurrent(STARTS_AT_ONCE, start).await
    }
}

fn at(time: Timestamp) -> Next {
    Next::After(Timestamp::now().duration_until(time).try_into().unwrap_or_default())
}
