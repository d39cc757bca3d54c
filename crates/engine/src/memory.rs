//! Makes the selections that runs are owed, a few at a time.

use std::{collections::HashMap, time::Duration};

use tokio::{
    sync::Notify,
    task::{self, JoinSet},
    time::timeout,
};
use workstead_app::App;
use workstead_core::{id::RunId, memory::selection::SelectionRecord};

use crate::presence::Presence;

const AT_ONCE: usize = 8;
/// For those that were put off, or left by another process.
const LOOK_EVERY: Duration = Duration::from_secs(3);
/// For what follows the end of a run and is waited for, such as a task's next step.
const HEAD_START: Duration = Duration::from_millis(20);

/// A server's duty. `due` is notified when a run has left a selection.
pub(crate) async fn keep_selecting(app: &App, presence: &Presence, due: &Notify) {
    let mut selector = Selector::default();
    loop {
        selector.start(app, presence).await;
        tokio::select! {
            _ = timeout(LOOK_EVERY, due.notified()) => tokio::time::sleep(HEAD_START).await,
            Some(ended) = selector.tasks.join_next_with_id() => {
                let task = ended.as_ref().map_or_else(task::JoinError::id, |(task, _)| *task);
                if !matches!(ended, Ok((_, true))) {
                    tokio::time::sleep(LOOK_EVERY).await;
                }
                selector.under_way.remove(&task);
            }
        }
    }
}

/// For a process that is no server: those that are due now, and cues, for as long as it happens to live.
pub(crate) async fn select_once(app: &App, presence: &Presence) {
    let mut selector = Selector::default();
    selector.start(app, presence).await;
    for errand in app.due_cues().await.inspect_err(warn).unwrap_or_default() {
        let _ = app.see_to(errand).await.inspect_err(warn);
    }
    while selector.tasks.join_next().await.is_some() {}
}

/// Dropping it ends its tasks, which leaves their selections as a crash would.
#[derive(Default)]
struct Selector {
    tasks: JoinSet<bool>,
    under_way: HashMap<task::Id, RunId>,
}

impl Selector {
    async fn start(&mut self, app: &App, presence: &Presence) {
        let is_free = |selection: &SelectionRecord| {
            selection.holder.is_none_or(|holder| holder == presence.id || presence.is_dead(holder))
        };
        let due = app.due_selections().await.inspect_err(warn).unwrap_or_default();
        for selection in due.into_iter().filter(is_free) {
            let (app, run) = (app.clone(), selection.run.run_id);
            if self.under_way.len() < AT_ONCE && self.under_way.values().all(|other| *other != run) {
                let task =
                    self.tasks.spawn(async move { app.select(&selection).await.inspect_err(warn).is_ok() });
                self.under_way.insert(task.id(), run);
            }
        }
    }
}

fn warn(error: &workstead_app::Error) {
    tracing::warn!(%error, "a selection of memory failed and will be tried again");
}
