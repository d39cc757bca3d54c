//! Where the log, metrics and traces go.
//!
//! Workstead's own spans and events at the level `TRACE` are what metrics and traces are made of. They hold ids and
//! counts, never text, and while both are off each costs one comparison. The levels above are the log.

#[cfg(feature = "scale")]
mod traces;

use std::io;

use anyhow::{Result, ensure};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use tracing::{Level, level_filters::LevelFilter};
use tracing_subscriber::{
    Layer, Registry,
    filter::{Targets, filter_fn},
    fmt,
    prelude::*,
};
use url::Url;

/// The name of each of its crates starts so.
const OWN: &str = "workstead";
const LEAST_TOKEN_BYTES: usize = 16;

type Boxed = Box<dyn Layer<Registry> + Send + Sync>;

#[derive(Default)]
pub struct TelemetrySettings {
    pub log: LogSettings,
    pub metrics: MetricsSettings,
    pub traces: TraceSettings,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogSettings {
    format: Format,
    level: Detail,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MetricsSettings {
    token: Option<SecretString>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TraceSettings {
    endpoint: Option<Url>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Detail {
    Error,
    Warn,
    #[default]
    Info,
    Debug,
}

/// Dropping it sends the spans that have not left yet.
pub struct Telemetry {
    #[cfg(feature = "scale")]
    _traces: Option<traces::Traces>,
}

impl Telemetry {
    /// For a server or a worker. Call it once, and before any router is built.
    pub fn start(settings: &TelemetrySettings) -> Result<Self> {
        let TelemetrySettings { log, metrics, traces } = settings;
        let mut layers = vec![log.layer()];
        if let Some(token) = metrics.token.as_ref().map(ExposeSecret::expose_secret) {
            ensure!(
                token.len() >= LEAST_TOKEN_BYTES,
                "`metrics.token` needs {LEAST_TOKEN_BYTES} characters or more. `openssl rand -base64 24` makes one."
            );
            layers.push(measuring(workstead_server::count_metrics(token)));
        }
        #[cfg(not(feature = "scale"))]
        ensure!(
            traces.endpoint.is_none(),
            "This build cannot send traces. Leave `traces.endpoint` out, or build with `--features scale`."
        );
        #[cfg(feature = "scale")]
        let traces = traces.endpoint.as_ref().map(traces::Traces::new).transpose()?;
        #[cfg(feature = "scale")]
        layers.extend(traces.as_ref().map(|traces| measuring(traces.layer())));
        tracing_subscriber::registry().with(layers).try_init()?;
        Ok(Self {
            #[cfg(feature = "scale")]
            _traces: traces,
        })
    }

    /// For any other command, which a person reads.
    pub fn only_log() {
        tracing_subscriber::registry().with(LogSettings::default().layer()).init();
    }
}

impl LogSettings {
    fn layer(&self) -> Boxed {
        let own = match self.level {
            Detail::Error => Level::ERROR,
            Detail::Warn => Level::WARN,
            Detail::Info => Level::INFO,
            Detail::Debug => Level::DEBUG,
        };
        // Below warnings, libraries chatter and quote requests. The MCP library's warnings too quote what servers
        // say, and addresses that may hold keys.
        let targets = Targets::new()
            .with_default(own.min(Level::WARN))
            .with_target(OWN, own)
            .with_target("rmcp", LevelFilter::OFF);
        let lines = fmt::layer().with_writer(io::stderr);
        match self.format {
            Format::Text => lines.with_ansi(false).with_target(false).with_filter(targets).boxed(),
            Format::Json => lines.json().flatten_event(true).with_filter(targets).boxed(),
        }
    }
}

/// Keeps the log's lines from a layer, as an error's text can hold anything.
fn measuring(layer: impl Layer<Registry> + Send + Sync) -> Boxed {
    layer.with_filter(filter_fn(|it| *it.level() == Level::TRACE && it.target().starts_with(OWN))).boxed()
}
