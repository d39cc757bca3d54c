//! Prometheus metrics. They are counted from the spans that traces are made of, so no other crate knows of them.

use std::{fmt, sync::OnceLock, time::Instant};

use prometheus_client::{
    encoding::text::{encode_eof, encode_registry},
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use tracing::{
    Event, Subscriber,
    field::{Field, Visit},
    span::{Attributes, Id, Record},
};
use tracing_subscriber::{Layer, layer::Context, registry::LookupSpan};
use workstead_app::{App, access::fingerprint};
use workstead_core::run::RunStatus;

const PREFIX: &str = "workstead";
/// The fields that become labels. Each has few values, and none that a tenant chose.
const LABELS: [&str; 5] = ["method", "route", "status", "purpose", "outcome"];

/// One for the process, as its subscriber is.
static METRICS: OnceLock<Metrics> = OnceLock::new();

type Labels = Vec<(&'static str, String)>;
type Durations = Family<Labels, Histogram, fn() -> Histogram>;

pub(super) struct Metrics {
    /// Its fingerprint.
    token: String,
    registry: Registry,
    requests: Durations,
    model_calls: Durations,
    tool_calls: Durations,
    tokens: Family<[(&'static str, &'static str); 1], Counter>,
    runs_ended: Family<Labels, Counter>,
    runs_held: Gauge,
}

/// Turns `/metrics` on for those who have the token, and gives the layer that counts.
pub fn count_metrics<S: Subscriber + for<'a> LookupSpan<'a>>(token: &str) -> impl Layer<S> + use<S> {
    Counting(METRICS.get_or_init(|| Metrics::new(token)))
}

pub(super) fn counted() -> Option<&'static Metrics> {
    METRICS.get()
}

/// What is the same from every process. It is read at each scrape, and at no other time.
pub(super) async fn of_install(app: &App) -> workstead_app::Result<Registry> {
    let (mut registry, runs) = (Registry::with_prefix(PREFIX), Family::<_, Gauge>::default());
    let active = app.active_runs().await?;
    for status in [RunStatus::Queued, RunStatus::Running, RunStatus::Waiting] {
        let count = active.iter().filter(|run| run.progress() == status).count();
        runs.get_or_create(&[("status", label(&status))]).set(count.try_into().unwrap_or(i64::MAX));
    }
    registry.register("runs", "The install's runs that have not ended", runs);
    if app.is_scaled_out() {
        let workers = Gauge::<i64>::default();
        workers.set(app.workers().await?.len().try_into().unwrap_or(i64::MAX));
        registry.register("workers", "The install's live workers", workers);
    }
    Ok(registry)
}

impl Metrics {
    fn new(token: &str) -> Self {
        let mut registry = Registry::with_prefix(PREFIX);
        let mut durations = |name, help| {
            // From a millisecond to over four minutes.
            let family =
                Durations::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 10)));
            registry.register(name, help, family.clone());
            family
        };
        let requests = durations("http_request_duration_seconds", "API requests, until the answer began");
        let model_calls = durations("model_call_duration_seconds", "Attempts to get a model's reply");
        let tool_calls = durations("tool_call_duration_seconds", "Tool calls, with any wait for a person");
        let (tokens, runs_ended, runs_held) = (Family::default(), Family::default(), Gauge::default());
        registry.register("model_tokens", "Tokens, as providers counted them", tokens.clone());
        registry.register("runs_ended", "Runs that this process ended", runs_ended.clone());
        registry.register("runs_held", "Runs that this process is advancing", runs_held.clone());
        let token = fingerprint(token);
        Self { token, registry, requests, model_calls, tool_calls, tokens, runs_ended, runs_held }
    }

    pub fn admits(&self, token: &str) -> bool {
        fingerprint(token) == self.token
    }

    pub fn encode(&self, install: &Registry) -> Result<String, fmt::Error> {
        let mut text = String::new();
        encode_registry(&mut text, &self.registry)?;
        encode_registry(&mut text, install)?;
        encode_eof(&mut text)?;
        Ok(text)
    }
}

struct Counting(&'static Metrics);

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Counting {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let Some(span) = context.span(id) else { return };
        if span.name() == "run" {
            self.0.runs_held.inc();
        }
        let mut reading = Reading::new(self.0);
        attributes.record(&mut reading);
        span.extensions_mut().insert(reading);
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        if let Some(span) = context.span(id)
            && let Some(reading) = span.extensions_mut().get_mut::<Reading>()
        {
            values.record(reading);
        }
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if event.metadata().name() == "run_ended" {
            let mut reading = Reading::new(self.0);
            event.record(&mut reading);
            self.0.runs_ended.get_or_create(&reading.labels).inc();
        }
    }

    fn on_close(&self, id: Id, context: Context<'_, S>) {
        let Some(span) = context.span(&id) else { return };
        let Some(Reading { started, mut labels, .. }) = span.extensions_mut().remove() else { return };
        let (durations, result) = match span.name() {
            "request" => (&self.0.requests, "status"),
            "model_call" => (&self.0.model_calls, "outcome"),
            "tool_call" => (&self.0.tool_calls, "outcome"),
            "run" => {
                self.0.runs_held.dec();
                return;
            }
            _ => return,
        };
        if !labels.iter().any(|(name, _)| *name == result) {
            labels.push((result, "cancelled".into()));
        }
        durations.get_or_create(&labels).observe(started.elapsed().as_secs_f64());
    }
}

/// What a span or an event has said so far.
struct Reading {
    metrics: &'static Metrics,
    started: Instant,
    labels: Labels,
}

impl Reading {
    fn new(metrics: &'static Metrics) -> Self {
        Self { metrics, started: Instant::now(), labels: Labels::new() }
    }
}

impl Visit for Reading {
    fn record_i64(&mut self, field: &Field, count: i64) {
        if let Some(kind) = field.name().strip_prefix("tokens.") {
            self.metrics.tokens.get_or_create(&[("kind", kind)]).inc_by(count.cast_unsigned());
        }
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        if LABELS.contains(&field.name()) {
            self.labels.push((field.name(), value.into()));
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        if LABELS.contains(&field.name()) {
            self.labels.push((field.name(), label(value)));
        }
    }
}

fn label(variant: &dyn fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}
