//! The connections that are open. One opens at a connector's first call, and closes when idle, broken or outdated.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    sync::{OnceCell, watch},
    time::timeout,
};
use workstead_agent::connector::Connection;
use workstead_core::{
    connector::{ConnectorRecord, Problem},
    id::{ConnectorId, UserId, WorkspaceId},
    record::Caller,
};

use super::{ConnectorState, sign_in::Waiting};
use crate::{App, Result, boundary::WorkingFolder, feed::Change};

const IDLE: Duration = Duration::from_mins(10);
/// Between two listings, for a server that announces changes without end.
const LISTING_PAUSE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Pool {
    slots: Mutex<HashMap<Key, Arc<Slot>>>,
    pub(super) sign_ins: Waiting,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub workspace: WorkspaceId,
    pub connector: ConnectorId,
    revision: i64,
    /// A program that works in a folder runs once for each, and for each member, in whose name it commits.
    pub work: Option<(WorkingFolder, UserId)>,
}

#[derive(Default)]
struct Slot {
    connection: OnceCell<Arc<Connection>>,
    /// Sent to after each use, and `true` once the calls under way are to give up.
    ended: watch::Sender<bool>,
}

impl Pool {
    /// Also fails the calls that are under way.
    pub fn end(&self, which: impl Fn(&Key) -> bool) {
        for (_, slot) in self.slots.lock().extract_if(|key, _| which(key)) {
            slot.ended.send_replace(true);
        }
    }

    pub(super) fn state(&self, connector: ConnectorId) -> Option<ConnectorState> {
        let slots = self.slots.lock();
        let states = slots.iter().filter(|(key, _)| key.connector == connector).filter_map(|(_, slot)| {
            match slot.connection.get() {
                Some(connection) => connection.is_open().then_some(ConnectorState::Connected),
                None => (Arc::strong_count(slot) > 1).then_some(ConnectorState::Starting),
            }
        });
        states.max_by_key(|state| *state == ConnectorState::Connected)
    }

    fn slot(&self, key: &Key) -> Arc<Slot> {
        let mut slots = self.slots.lock();
        let slot = slots.entry(key.clone()).or_default();
        if slot.connection.get().is_some_and(|connection| !connection.is_open()) {
            *slot = Arc::default();
        }
        Arc::clone(slot)
    }

    /// Lets it close once no call uses it, unless another has taken its place.
    fn release(&self, key: &Key, slot: &Weak<Slot>) {
        self.slots.lock().retain(|its, held| its != key || Arc::as_ptr(held) != slot.as_ptr());
    }
}

impl App {
    /// Does some work on a connector's connection. A problem is stored for people to see, and the next use
    /// connects anew.
    pub(super) async fn using<T, F: Future<Output = Result<T, Problem>>>(
        &self,
        caller: &Caller,
        record: &ConnectorRecord,
        folder: Option<WorkingFolder>,
        work: impl FnOnce(Arc<Connection>) -> F,
    ) -> Result<T, Problem> {
        let work_in = folder.map(|folder| (folder, caller.user));
        let key = Key {
            workspace: caller.workspace,
            connector: record.id,
            revision: record.revision,
            work: work_in,
        };
        let slot = self.connections.slot(&key);
        let working = async {
            let connection =
                slot.connection.get_or_try_init(|| self.fill_slot(caller, record, &key, &slot)).await?;
            work(Arc::clone(connection)).await
        };
        let mut ended = slot.ended.subscribe();
        let outcome = tokio::select! {
            outcome = working => outcome,
            _ = ended.wait_for(|ended| *ended) => return Err(Problem::new("A person changed or restarted it.")),
        };
        slot.ended.send_modify(|_| {});
        if let Err(problem) = &outcome {
            self.connections.release(&key, &Arc::downgrade(&slot));
            let stored = async { self.store.write().await?.set_problem(record, Some(problem)).await };
            // The caller hears of the problem either way.
            let _ = stored.await;
            self.live.announce(caller, Change::Connectors);
        }
        outcome
    }

    async fn fill_slot(
        &self,
        caller: &Caller,
        record: &ConnectorRecord,
        key: &Key,
        slot: &Arc<Slot>,
    ) -> Result<Arc<Connection>, Problem> {
        self.live.announce(caller, Change::Connectors);
        let folder = key.work.as_ref().map(|(folder, _)| folder);
        let connection = Arc::new(Box::pin(self.open_connection(caller, record, folder)).await?);
        self.list_tools(record, &connection).await?;
        // Connecting says nothing of a permission that only some calls need.
        if record.problem.as_ref().is_some_and(|problem| !problem.wants_more_scopes()) {
            let cleared = async { self.store.write().await?.set_problem(record, None).await };
            cleared.await.map_err(Problem::new)?;
        }
        let attendant = Attendant {
            app: self.clone(),
            caller: *caller,
            record: record.clone(),
            key: key.clone(),
            slot: Arc::downgrade(slot),
        };
        tokio::spawn(attendant.attend(Arc::clone(&connection), slot.ended.subscribe()));
        Ok(connection)
    }

    async fn list_tools(&self, record: &ConnectorRecord, connection: &Connection) -> Result<(), Problem> {
        let catalog = connection.catalog(&record.slug).await?;
        let stored = async { self.store.write().await?.set_catalog(record, &catalog).await };
        stored.await.map_err(Problem::new)
    }
}

/// Keeps the stored tools current while a connection is open, and closes it when it is idle.
struct Attendant {
    app: App,
    caller: Caller,
    record: ConnectorRecord,
    key: Key,
    slot: Weak<Slot>,
}

impl Attendant {
    async fn attend(self, connection: Arc<Connection>, mut uses: watch::Receiver<bool>) {
        let Self { app, caller, record, key, slot } = &self;
        let announce = || app.live.announce(caller, Change::Connectors);
        let following = connection.follow(|| async {
            // If it fails, the last list stays.
            if app.list_tools(record, &connection).await.is_ok() {
                announce();
            }
            tokio::time::sleep(LISTING_PAUSE).await;
        });
        let idling = async {
            loop {
                match timeout(IDLE, uses.changed()).await {
                    Ok(Err(_dropped)) => return,
                    Err(_) if slot.strong_count() == 1 => app.connections.release(key, slot),
                    _ => {}
                }
            }
        };
        announce();
        tokio::select! {
            () = following => {}
            () = idling => {}
        }
        announce();
    }
}
