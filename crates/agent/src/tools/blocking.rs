//! The one hop that a tool makes to a blocking thread.

use std::{num::NonZero, sync::LazyLock, thread, time::Duration};

use tokio::{sync::Semaphore, time::timeout};
use workstead_files::{Error, Location, Roots, Stop};

use super::{Output, ToolError};

/// A thread for each of many calls at once costs memory and gains nothing, so they take turns.
static TURNS: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(3 * thread::available_parallelism().map_or(1, NonZero::get)));
/// After this a call goes ahead without a turn, so that slow ones hold up nobody else's.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// Does `work` at a typed path. It is asked to stop when this future is dropped.
pub async fn reading(
    roots: &Roots,
    path: &str,
    work: impl FnOnce(&Location, &Stop) -> Result<Output, Error> + Send + 'static,
) -> Result<Output, ToolError> {
    let location = roots.resolve(path);
    let done = stoppable(move |stop| Ok(location.and_then(|at| work(&at, stop)))).await?;
    done.map_err(|error| ToolError::at(path, &error))
}

/// Does `work` at a typed path that may be changed. Once begun, it runs to its end.
pub async fn changing(
    roots: &Roots,
    path: &str,
    work: impl FnOnce(&Location) -> Result<Output, Error> + Send + 'static,
) -> Result<Output, ToolError> {
    let location = roots.resolve_writable(path);
    let done = stoppable(move |_| Ok(location.and_then(|at| work(&at)))).await?;
    done.map_err(|error| ToolError::at(path, &error))
}

/// Does `work`, and asks it to stop when this future is dropped.
pub async fn stoppable<T: Send + 'static>(
    work: impl FnOnce(&Stop) -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    let _turn = timeout(LONGEST_WAIT, TURNS.acquire()).await;
    let guard = StopOnDrop(Stop::default());
    let stop = guard.0.clone();
    tokio::task::spawn_blocking(move || work(&stop)).await.map_err(ToolError::new)?
}

pub struct StopOnDrop(pub Stop);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.request();
    }
}
