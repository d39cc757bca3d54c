//! The one hop that a file tool makes to a blocking thread.

use workstead_files::{Error, Location, Roots, Stop};

use super::{Output, ToolError};

/// Does `work` at a typed path. It is asked to stop when this future is dropped.
pub async fn reading(
    roots: &Roots,
    path: &str,
    work: impl FnOnce(&Location, &Stop) -> Result<Output, Error> + Send + 'static,
) -> Result<Output, ToolError> {
    let guard = StopOnDrop(Stop::default());
    let (location, stop) = (roots.resolve(path), guard.0.clone());
    hop(path, move || work(&location?, &stop)).await
}

/// Does `work` at a typed path that may be changed. Once begun, it runs to its end.
pub async fn changing(
    roots: &Roots,
    path: &str,
    work: impl FnOnce(&Location) -> Result<Output, Error> + Send + 'static,
) -> Result<Output, ToolError> {
    let location = roots.resolve_writable(path);
    hop(path, move || work(&location?)).await
}

async fn hop(
    path: &str,
    work: impl FnOnce() -> Result<Output, Error> + Send + 'static,
) -> Result<Output, ToolError> {
    let result = tokio::task::spawn_blocking(work).await.map_err(ToolError::new)?;
    result.map_err(|error| ToolError::new(format!("{}: {error}", if path.is_empty() { "." } else { path })))
}

struct StopOnDrop(Stop);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.request();
    }
}
