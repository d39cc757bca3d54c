//! A worker's life: it takes from Temporal's queues, says that it is alive, and hands its work back when it stops.

use std::sync::Arc;

use anyhow::{Context, Result};
use futures::future::try_join_all;
use secrecy::SecretString;
use temporalio_sdk::{
    Runtime, Worker, WorkerOptions,
    runtime::{
        PollerBehavior, RuntimeOptions,
        worker_tuner::{FixedSizeSlotSupplier, TunerHolder},
    },
};
use tokio::{
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use workstead_app::{App, Dispatch, cluster::LEASE};

use super::{
    IfOpen, Temporal,
    duty::{Duty, HEARTBEAT, RECOVER_EVERY},
    workflow::{Chore, Work, own_queue, runs_queue},
};
use crate::{Shift, TIDY_EVERY, repeat};

/// For the queues whose work is bounded elsewhere.
const PLENTY: usize = 100_000;
/// A worker that hangs leaves its polls open, and each then swallows a try at the work that another should take over.
const ONE_POLL: PollerBehavior = PollerBehavior::SimpleMaximum(1);

impl Temporal {
    pub async fn work(
        self: &Arc<Self>,
        app: &App,
        shift: &Shift,
        token: &SecretString,
        ready: impl FnOnce() -> Result<()>,
        stop: impl Future<Output = ()>,
    ) -> Result<()> {
        let duty = Duty {
            app: app.clone(),
            temporal: Arc::clone(self),
            places: Arc::new(Semaphore::new(shift.runs.into())),
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
            turns: Arc::default(),
        };
        let runtime =
            RuntimeOptions::builder().heartbeat_interval(None).build().map_err(anyhow::Error::msg)?;
        let runtime = Runtime::from_current_tokio(runtime)?;
        let mut pollers = self.pollers(&runtime, &duty, shift)?;
        let closers: Vec<_> = pollers.iter().map(Worker::shutdown_handle).collect();
        self.report_in(app, &shift.address, token).await?;
        self.start(app, Work::Recovery, IfOpen::Wake).await.context("Temporal starts no workflow")?;
        ready()?;

        let polling = try_join_all(pollers.iter_mut().map(Worker::run));
        let draining = async {
            stop.await;
            app.give_notice();
            tracing::info!("stopping, once the runs here have ended");
            for close in &closers {
                close();
            }
            let _ = timeout(shift.grace, duty.runs_at_rest()).await;
            duty.stopping.cancel();
            // Which is how long it takes to tell a Temporal that answers.
            sleep(HEARTBEAT).await;
        };
        let polled = tokio::select! {
            polled = polling => polled.map(drop),
            () = draining => Ok(()),
            _ = self.keep_watch(app, &shift.address, token) => Ok(()),
        };
        duty.stopping.cancel();
        duty.tasks.close();
        duty.tasks.wait().await;
        let _ = timeout(HEARTBEAT, app.retire_worker(self.process())).await;
        Ok(polled?)
    }

    fn pollers(&self, runtime: &Runtime, duty: &Duty, shift: &Shift) -> Result<Vec<Worker>> {
        let options = |queue: String, activities| {
            let slots = FixedSizeSlotSupplier::new;
            let tuner = TunerHolder::builder()
                .activity_task_slot_supplier(slots(activities))
                .workflow_task_slot_supplier(slots(PLENTY))
                .local_activity_task_slot_supplier(slots(1))
                .nexus_task_slot_supplier(slots(1));
            WorkerOptions::new(queue)
                .register_activities(duty.clone())
                .tuner(tuner.build())
                .activity_task_poller_behavior(ONE_POLL)
                .workflow_task_poller_behavior(ONE_POLL)
                .max_cached_workflows(0)
                .max_heartbeat_throttle_interval(LEASE / 3)
        };
        let mut all = vec![options(own_queue(&self.queue, self.process()), PLENTY).build()];
        if duty.app.worker_name().is_none() {
            all.push(options(runs_queue(&self.queue), shift.runs.into()).build());
            all.push(options(self.queue.clone(), PLENTY).register_workflow::<Chore>()?.build());
        }
        all.into_iter().map(|options| Ok(Worker::new(runtime, self.client.clone(), options)?)).collect()
    }

    async fn keep_watch(&self, app: &App, address: &str, token: &SecretString) -> ((), (), ()) {
        tokio::join!(
            repeat(HEARTBEAT, || self.report_in(app, address, token)),
            // In case Temporal has lost it.
            repeat(RECOVER_EVERY, || self.start(app, Work::Recovery, IfOpen::Leave)),
            repeat(TIDY_EVERY, || async {
                self.presence.forget_the_dead()?;
                Ok(app.tidy().await?)
            }),
        )
    }

    /// A worker whose lock in the data folder is free has ended, which is known sooner than that its lease has.
    async fn report_in(&self, app: &App, address: &str, token: &SecretString) -> Result<()> {
        app.report_in(address, token).await?;
        for worker in app.workers().await? {
            if self.has_died(worker.id) {
                tracing::warn!(worker = %worker.id, address = worker.address, "a worker has died");
                app.retire_worker(worker.id).await?;
            }
        }
        Ok(())
    }
}
