//! Sees to errands as tasks of this process, each to one at a time.

use std::{collections::HashMap, sync::Arc, time::Duration};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::{sync::mpsc, time::timeout};
use workstead_app::App;
use workstead_core::errand::Errand;

/// The pause after a failure doubles from the first of these to the second.
const FIRST_RETRY: Duration = Duration::from_secs(3);
const LAST_RETRY: Duration = Duration::from_mins(5);
/// Timers stand still while a laptop sleeps, and know nothing of a clock that is set.
const LONGEST_SLEEP: Duration = Duration::from_secs(15);

/// Those that have a task, with the bell that has it look again.
#[derive(Clone, Default)]
pub(crate) struct Errands(Arc<Mutex<HashMap<Errand, mpsc::Sender<()>>>>);

impl Errands {
    pub fn has(&self, errand: Errand) -> bool {
        self.0.lock().get(&errand).is_some_and(|bell| !bell.is_closed())
    }

    /// The task to spawn, unless the errand has one.
    pub fn ring(&self, app: &App, errand: Errand) -> Option<impl Future<Output = ()> + use<>> {
        let mut bells = self.0.lock();
        // A closed bell is that of a task that panicked.
        if let Some(bell) = bells.get(&errand).filter(|bell| !bell.is_closed()) {
            let _ = bell.try_send(());
            return None;
        }
        let (bell, rings) = mpsc::channel(1);
        bells.insert(errand, bell);
        Some(self.clone().see_to(app.clone(), errand, rings))
    }

    async fn see_to(self, app: App, errand: Errand, mut rings: mpsc::Receiver<()>) {
        let mut retry = FIRST_RETRY;
        loop {
            let pause = match app.see_to(errand).await {
                Ok(Some(due)) => {
                    retry = FIRST_RETRY;
                    LONGEST_SLEEP.min(Timestamp::now().duration_until(due).try_into().unwrap_or_default())
                }
                Ok(None) => {
                    let mut bells = self.0.lock();
                    if rings.try_recv().is_ok() {
                        continue;
                    }
                    bells.remove(&errand);
                    return;
                }
                Err(error) => {
                    tracing::warn!(?errand, %error, "an errand failed and will be tried again");
                    let next = LAST_RETRY.min(retry * 2);
                    std::mem::replace(&mut retry, next)
                }
            };
            let _ = timeout(pause, rings.recv()).await;
        }
    }
}
