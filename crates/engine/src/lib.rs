//! Says when and where a run is advanced. It holds no rule.

mod engine;
mod errands;
mod in_process;
mod memory;
mod presence;
#[cfg(feature = "temporal")]
mod temporal;

use std::time::Duration;

pub use engine::{Engine, Shift, Target};

const TIDY_EVERY: Duration = Duration::from_hours(1);

/// Does a job now, and again after each pause, for ever.
async fn repeat<F: Future<Output = anyhow::Result<()>>>(pause: Duration, job: impl Fn() -> F) {
    loop {
        if let Err(error) = job().await {
            tracing::warn!(%error, "a background job failed and will be tried again");
        }
        tokio::time::sleep(pause).await;
    }
}
