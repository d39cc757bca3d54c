//! Lets appends that arrive together share one commit, and so one sync of the disk. SQLite has a single
//! writer, which would otherwise be what many runs at once wait for.

use tokio::sync::{mpsc, oneshot};

use crate::{Access, Error, Pool, Result, events::NewEvent};

const MAX_BATCH: usize = 256;

struct Request {
    events: Vec<NewEvent>,
    answer: oneshot::Sender<Result<bool>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Batcher(mpsc::UnboundedSender<Request>);

impl Batcher {
    /// Its task ends with the last clone. The queue is as long as there are runs, since each waits for its answer.
    pub fn start(pool: Pool) -> Self {
        let (sender, mut queue) = mpsc::unbounded_channel::<Request>();
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while queue.recv_many(&mut batch, MAX_BATCH).await > 0 {
                let together = if batch.len() > 1 { together(&pool, &batch).await } else { None };
                for (at, Request { events, answer }) in batch.drain(..).enumerate() {
                    let appended = match &together {
                        Some(appended) => Ok(appended[at]),
                        None => pool.append(&events).await,
                    };
                    let _ = answer.send(appended);
                }
            }
        });
        Self(sender)
    }

    pub async fn append(&self, events: Vec<NewEvent>) -> Result<bool> {
        let (answer, answered) = oneshot::channel();
        let _ = self.0.send(Request { events, answer });
        answered.await.map_err(Error::database)?
    }
}

/// `None` if the batch cannot be stored as one. Each request is then tried alone, and gets its own error.
async fn together(pool: &Pool, batch: &[Request]) -> Option<Vec<bool>> {
    let (mut db, mut appended) = (pool.lend(Access::Transaction).await.ok()?, Vec::new());
    for request in batch {
        match db.insert_events(&request.events).await.ok()? {
            0 => appended.push(false),
            count if count == request.events.len() => appended.push(true),
            _ => return None,
        }
    }
    db.commit().await.ok().map(|()| appended)
}
