//! Sends spans to an OpenTelemetry collector, as OTLP over HTTP, in batches from a thread of their own.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use opentelemetry::{KeyValue, trace::TracerProvider};
use opentelemetry_otlp::WithExportConfig;
use opentelemetry_sdk::{
    Resource,
    error::OTelSdkResult,
    trace::{SdkTracerProvider, SpanData, SpanExporter},
};
use tracing_subscriber::{Layer, Registry};
use url::Url;

use super::OWN;

pub struct Traces(SdkTracerProvider);

impl Traces {
    pub fn new(endpoint: &Url) -> Result<Self> {
        ensure!(
            matches!(endpoint.scheme(), "http" | "https"),
            "`traces.endpoint` must be a collector's OTLP/HTTP address, such as http://localhost:4318."
        );
        let mut url = endpoint.clone();
        if url.path() == "/" {
            url.set_path("/v1/traces");
        }
        // This fails only if the process has chosen its cryptography already.
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, which no collector requires")]
        drop(rustls::crypto::ring::default_provider().install_default());
        let exporter = opentelemetry_otlp::SpanExporter::builder().with_http().with_endpoint(url).build();
        let exporter = Complaining(exporter.context("Traces cannot be sent to `traces.endpoint`")?);
        let version = KeyValue::new("service.version", env!("CARGO_PKG_VERSION"));
        let resource = Resource::builder().with_service_name(OWN).with_attribute(version).build();
        Ok(Self(SdkTracerProvider::builder().with_resource(resource).with_batch_exporter(exporter).build()))
    }

    pub fn layer(&self) -> impl Layer<Registry> + use<> {
        tracing_opentelemetry::layer()
            .with_tracer(self.0.tracer(OWN))
            .with_location(false)
            .with_threads(false)
            .with_tracked_inactivity(false)
    }
}

impl Drop for Traces {
    fn drop(&mut self) {
        if let Err(error) = self.0.shutdown() {
            tracing::warn!(%error, "the last traces could not be sent");
        }
    }
}

/// The library drops a batch that it cannot send without a word.
#[derive(Debug)]
struct Complaining<E>(E);

impl<E: SpanExporter> SpanExporter for Complaining<E> {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let sent = self.0.export(batch).await;
        sent.inspect_err(|error| tracing::warn!(%error, "traces could not be sent to `traces.endpoint`"))
    }

    fn shutdown_with_timeout(&self, timeout: Duration) -> OTelSdkResult {
        self.0.shutdown_with_timeout(timeout)
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.0.set_resource(resource);
    }
}
