//! The use cases, as methods of [`App`], a module per word. Each takes the caller, checks access and commits.

pub mod access;
pub mod action;
mod admission;
mod advance;
pub mod agent;
mod approval;
pub mod archive;
pub mod attachment;
pub mod audit;
mod authority;
pub mod backup;
mod blobs;
mod board;
mod boundary;
pub mod budget;
pub mod changes;
pub mod chat;
pub mod cluster;
mod config;
pub mod connector;
pub mod context;
pub mod copy;
pub mod destination;
mod dispatch;
pub mod document;
pub mod drive;
pub mod embeddings;
mod errand;
mod error;
pub mod feed;
pub mod feedback;
pub mod file;
pub mod grant;
pub mod guest;
pub mod heartbeat;
pub mod import;
pub mod inbox;
pub mod job;
mod library;
mod live;
pub mod log;
pub mod media;
pub mod member;
pub mod memory;
pub mod message;
pub mod mode;
mod network;
pub mod notice;
mod nowhere;
mod page;
mod place;
pub mod playbook;
pub mod preview;
mod private_copy;
pub mod process;
pub mod project;
pub mod proposal;
pub mod provider;
pub mod publish;
pub mod quota;
mod recent;
pub mod routine;
pub mod run;
pub mod schedule;
pub mod search;
pub mod settings;
mod setup;
pub mod sharing;
pub mod sign_in;
pub mod skill;
mod sub_agent;
pub mod sweep;
pub mod task;
mod toolbox;
pub mod tools;
mod trash;
mod tree;
mod unattended;
pub mod undo;
pub mod usage;
mod vault;
pub mod version;
mod versioned;
pub mod web;
pub mod workspace;

use std::{fs::DirBuilder, ops::Deref, os::unix::fs::DirBuilderExt, sync::Arc};

use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::record::Caller;
use workstead_files::checkpoint::Checkpoints;
use workstead_sandbox::Boundaries;
use workstead_store::{Blobs, Store};

pub use crate::{
    config::Config,
    dispatch::Dispatch,
    error::{Error, ErrorKind, Result},
    page::{Page, Paging},
};
use crate::{live::Live, vault::Vault};

/// One install. Clones share everything.
#[derive(Clone)]
pub struct App(Arc<Parts>);

#[doc(hidden)]
pub struct Parts {
    config: Config,
    owner: Caller,
    /// What was due before then is late.
    opened_at: Timestamp,
    store: Store,
    blobs: Blobs,
    checkpoints: Checkpoints,
    vault: Vault,
    models: workstead_models::Client,
    boundaries: Arc<Boundaries>,
    /// So that a guest's calls at once find one chat.
    guests_arriving: tokio::sync::Mutex<()>,
    admitting: tokio::sync::Mutex<()>,
    connections: connector::Pool,
    jobs: job::Jobs,
    previews: preview::Previews,
    sign_ins: sign_in::SignIns,
    usage: quota::Usage,
    budgets: budget::Signals,
    embedders: embeddings::Embedders,
    outbox: notice::Outbox,
    live: Live,
    cluster: cluster::Cluster,
    dispatch: Arc<dyn Dispatch>,
}

impl Deref for App {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl App {
    /// Opens the install, and sets it up if it is new.
    pub async fn open(config: Config, dispatch: Arc<dyn Dispatch>) -> Result<Self> {
        // The data folder itself may be one that others can read.
        for private in [blobs::FOLDER, "checkpoints", "workspaces"] {
            DirBuilder::new().recursive(true).mode(0o700).create(config.data.join(private))?;
        }
        let store = Store::open(config.database(&config.sqlite_file())).await?;
        version::mark(&config.data);
        Ok(Self(Arc::new(Parts {
            owner: access::install_owner(&store).await?,
            opened_at: now(),
            store,
            blobs: blobs::open(&config.data, config.bucket.as_ref())?,
            checkpoints: Checkpoints(config.data.join("checkpoints")),
            vault: Vault::new(config.data.join("secret.key")),
            models: workstead_models::Client::new(),
            boundaries: Arc::new(Boundaries::new(config.sandbox())),
            guests_arriving: tokio::sync::Mutex::default(),
            admitting: tokio::sync::Mutex::default(),
            connections: connector::Pool::default(),
            jobs: job::Jobs::default(),
            previews: preview::Previews::default(),
            sign_ins: sign_in::SignIns::default(),
            usage: quota::Usage::default(),
            budgets: budget::Signals::default(),
            embedders: embeddings::Embedders::default(),
            outbox: notice::Outbox::default(),
            live: Live::default(),
            cluster: cluster::Cluster::default(),
            dispatch,
            config,
        })))
    }

    /// Ends every event stream and wait, so that a server can finish its requests.
    pub fn drain(&self) {
        self.live.close();
    }

    /// Ends every command. Call it once no run is being advanced.
    pub async fn close(&self) {
        self.boundaries.shutdown().await;
        self.store.close().await;
    }

    /// [`Self::close`] for a short-lived process, which leaves the database ready for the next one.
    pub async fn leave(&self) {
        self.boundaries.shutdown().await;
        self.store.leave_open();
    }
}

fn new_id<T: From<Uuid>>() -> T {
    Uuid::now_v7().into()
}

/// To the millisecond, as the store keeps it, so that a time reads the same before and after it is stored.
fn now() -> Timestamp {
    let now = Timestamp::now();
    Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
}

/// Keeps work on the disk off the threads that serve requests.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
