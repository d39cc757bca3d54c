//! Keeps a command between two checkpoints, however it ends.

use std::{thread, time::Duration};

use workstead_files::Folder;
use workstead_files::checkpoint::{Command, PULSE};

use super::{ToolError, blocking};

/// A command that is stopped takes a moment to die, and may write until then.
const DYING: Duration = Duration::from_millis(100);

pub struct Watch(Option<Command>);

impl Watch {
    pub async fn begin(folder: &Folder) -> Result<Self, ToolError> {
        let folder = folder.clone();
        blocking::stoppable(move |stop| {
            Command::begin(&folder, stop).map(Self).map_err(|error| {
                ToolError::new(format!("Nothing was run: no checkpoint could be taken for undo: {error}"))
            })
        })
        .await
    }

    pub async fn during<T>(&self, running: impl Future<Output = T>) -> T {
        tokio::pin!(running);
        loop {
            if let Ok(done) = tokio::time::timeout(PULSE, &mut running).await {
                return done;
            }
            self.0.iter().for_each(Command::pulse);
        }
    }

    pub async fn finish(mut self) -> Result<(), ToolError> {
        let command = self.0.take();
        blocking::stoppable(move |_| command.map_or(Ok(()), Command::finish).map_err(ToolError::new)).await
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some(command) = self.0.take() {
            // If this fails, the journal is left as a crash would leave it.
            let _ = thread::Builder::new().spawn(|| {
                thread::sleep(DYING);
                command.finish()
            });
        }
    }
}
