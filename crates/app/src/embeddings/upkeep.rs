//! Embedding a query without holding up its run, and the entries in the background.
//!
//! Once a model has failed or been slow, no query waits for it until the background has seen it answer in time.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{task::AbortHandle, time};
use workstead_core::{
    id::OrgId,
    recall::{ends, vector::Vector},
};
use workstead_embeddings::{Local, MODELS};
use workstead_store::recall::Index;

use super::{Choice, embedder::PROBES};
use crate::{App, Config, Error, Result, cluster::Signal};

/// How long a message waits for its vector.
const PATIENCE: Duration = Duration::from_millis(1500);
/// A local model reads about this much, and a longer query only blurs.
const MAX_QUERY_BYTES: usize = 1000;
const MAX_ENTRY_BYTES: usize = 2000;
/// The pauses between failures, which outlast a limit per minute. After the last, the next use starts afresh.
const PAUSE_SECONDS: [u64; 9] = [1, 2, 4, 8, 15, 30, 60, 60, 60];

#[derive(Default)]
pub(crate) struct Embedders {
    local: OnceLock<Vec<Arc<Local>>>,
    states: Mutex<HashMap<OrgId, State>>,
}

#[derive(Default)]
struct State {
    problem: Option<String>,
    worker: Option<AbortHandle>,
    /// There may be work that the worker has not seen.
    is_wanted: bool,
}

/// What a query means.
pub(crate) struct Meaning {
    pub vector: Vector,
    pub unrelated: f32,
}

impl Embedders {
    pub(super) fn local(&self, config: &Config) -> &[Arc<Local>] {
        self.local.get_or_init(|| {
            let mirror =
                config.environment.iter().find(|(name, value)| name == "HF_ENDPOINT" && !value.is_empty());
            let (folder, mirror) = (config.data.join("models"), mirror.and_then(|(_, value)| value.to_str()));
            MODELS.iter().map(|model| Arc::new(Local::new(model, &folder, mirror))).collect()
        })
    }

    pub(super) fn problem(&self, org: OrgId) -> Option<String> {
        self.states.lock().get(&org)?.problem.clone()
    }

    /// Ends the work for an earlier choice of model.
    pub(crate) fn forget(&self, org: OrgId) {
        if let Some(State { worker: Some(worker), .. }) = self.states.lock().remove(&org) {
            worker.abort();
        }
    }

    pub(crate) fn set_problem(&self, org: OrgId, problem: Option<String>) {
        self.states.lock().entry(org).or_default().problem = problem;
    }

    /// Whether the worker is to go on. If not, its place is free from now.
    fn is_wanted_again(&self, org: OrgId) -> bool {
        let mut states = self.states.lock();
        let state = states.entry(org).or_default();
        state.worker.take_if(|_| !state.is_wanted);
        std::mem::take(&mut state.is_wanted)
    }
}

impl App {
    /// `None` unless embeddings are on, the scope has some, and the model answers in time.
    pub(crate) async fn meaning(&self, org: OrgId, index: &Index, query: &str) -> Result<Option<Meaning>> {
        let Some(choice) = self.embedding_choice(org).await? else { return Ok(None) };
        let (embedded, mut meaning) = (index.embedded_by(&choice.space()), None);
        if embedded > 0 && !query.trim().is_empty() && self.embedders.problem(org).is_none() {
            match self.embed_in_time(org, &choice, &ends(query, MAX_QUERY_BYTES)).await {
                Ok(vector) => meaning = Some(Meaning { vector, unrelated: choice.unrelated }),
                Err(error) => self.set_embedding_problem(org, Some(error)),
            }
        }
        if embedded < index.entries || self.embedders.problem(org).is_some() {
            self.embed_in_background(org);
        }
        Ok(meaning)
    }

    /// Has an organization's entries embedded, if it has chosen a model.
    pub(crate) fn embed_in_background(&self, org: OrgId) {
        let mut states = self.embedders.states.lock();
        let state = states.entry(org).or_default();
        if state.worker.as_ref().is_some_and(|worker| !worker.is_finished()) {
            state.is_wanted = true;
        } else {
            let app = self.clone();
            state.worker = Some(tokio::spawn(async move { app.keep_embedding(org).await }).abort_handle());
        }
    }

    fn set_embedding_problem(&self, org: OrgId, problem: Option<Error>) {
        let problem = problem.map(|error| error.detail);
        self.live.tell_others(|| Signal::Embedder(org, problem.clone()));
        self.embedders.set_problem(org, problem);
    }

    async fn keep_embedding(&self, org: OrgId) {
        let mut pauses = PAUSE_SECONDS.iter();
        while !self.live.is_closed() {
            match self.embed_some(org).await {
                Ok(true) => pauses = PAUSE_SECONDS.iter(),
                Ok(false) if self.embedders.is_wanted_again(org) => {}
                Ok(false) => return,
                Err(error) => {
                    self.set_embedding_problem(org, Some(error));
                    let Some(seconds) = pauses.next() else { return };
                    time::sleep(Duration::from_secs(*seconds)).await;
                }
            }
        }
    }

    /// False if there was nothing to do.
    async fn embed_some(&self, org: OrgId) -> Result<bool> {
        let Some(choice) = self.embedding_choice(org).await? else {
            self.set_embedding_problem(org, None);
            return Ok(false);
        };
        let (embedder, space) = (self.embedder(org, &choice.model).await?, choice.space());
        embedder.prepare().await?;
        let index = self.store.read().await?.unembedded_scope(org, &space).await?;
        if let Some(index) = &index {
            let from = index.embedded_by(&space);
            let places = from..from.saturating_add(embedder.appetite().try_into().unwrap_or(1));
            let entries = self.store.read().await?.entries_between(index.scope, places).await?;
            let live = entries.iter().filter(|entry| entry.retirement.is_none());
            let texts: Vec<_> =
                live.map(|entry| ends(&entry.with_cues(), MAX_ENTRY_BYTES).into_owned()).collect();
            let mut fresh = embedder.all(&choice, &texts).await?.into_iter();
            let vectors =
                entries.iter().map(|entry| entry.retirement.is_none().then(|| fresh.next()).flatten());
            let vectors: Vec<_> =
                vectors.map(|vector| vector.unwrap_or_else(|| Vector::blank(choice.dimensions))).collect();
            let mut db = self.store.begin().await?;
            db.add_vectors(index, &space, &vectors).await?;
            db.commit().await?;
        }
        if self.embedders.problem(org).is_some() {
            match self.embed_in_time(org, &choice, PROBES[0]).await {
                Err(error) if index.is_none() => return Err(error),
                // A model that is too slow for queries can still do the entries.
                outcome => self.set_embedding_problem(org, outcome.err()),
            }
        }
        Ok(index.is_some())
    }

    async fn embed_in_time(&self, org: OrgId, choice: &Choice, text: &str) -> Result<Vector> {
        let (embedder, choice, text) =
            (self.embedder(org, &choice.model).await?, choice.clone(), text.to_owned());
        // It goes on when nobody waits any more, so that a local model gets to load.
        let embedding = tokio::spawn(async move { embedder.one(&choice, &text).await });
        let slow = |_| {
            let seconds = PATIENCE.as_secs_f32();
            Error::invalid("slow", format_args!("The model took more than {seconds} seconds to answer."))
        };
        Ok(time::timeout(PATIENCE, embedding).await.map_err(slow)?.map_err(Error::internal)??)
    }
}
