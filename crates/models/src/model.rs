//! One call to one model.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue};
use reqwest::Response;
use rig_core::ProviderError;
use workstead_core::turn::{Reply, ToolSpec, Turn};

use crate::body::{BETAS, Body};
use crate::call::{Call, Meter};
use crate::client::{MAX_DOCUMENT_BYTES, read_document, too_large};
use crate::decode::{Decoder, OnDelta};
use crate::error::BAD_IMAGE;
use crate::media::is_pdf;
use crate::profile::Profile;
use crate::{Client, Error, ErrorKind, Provider, reply};

/// A stream spends up to 400 bytes on each token, and the longest answers have 128,000.
const MAX_STREAM_BYTES: usize = 128 << 20;
/// How long to wait for a response's end after its last event, so as to keep the connection.
const END_GRACE: Duration = Duration::from_millis(100);

/// Words with which servers refuse a part of a message.
const REFUSALS: &[&str] =
    &["support", "invalid", "could not process", "unknown variant", "unknown part", "exceed", "missing data"];

/// What a model is asked.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub system: &'a str,
    /// Turns that are the same `Arc`s as in the call before are not encoded again.
    pub turns: &'a [Arc<Turn>],
    pub tools: &'a [ToolSpec],
    /// The bytes of the turns' images and PDFs, by `Blob::id`.
    pub images: &'a HashMap<String, Bytes>,
    /// Marks a housekeeping call, in the `X-Workstead-Purpose` header.
    pub purpose: Option<&'static str>,
}

/// A piece of a reply, as it arrives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delta<'a> {
    Text(&'a str),
    Reasoning(&'a str),
}

/// One model at one provider, for the length of a run.
pub struct Model {
    client: Client,
    provider: Provider,
    pub(crate) profile: Profile,
    pub(crate) meter: Meter,
    pub(crate) last_body: Option<Body>,
    /// Set where the server would cut a longer request, and not refuse it.
    served_window: Option<u64>,
}

impl Model {
    pub(crate) fn new(client: Client, provider: Provider, name: &str, cache_key: &str) -> Self {
        let profile = Profile::new(&provider, name, cache_key);
        Self {
            client,
            meter: Meter::new(&provider, &profile),
            profile,
            provider,
            last_body: None,
            served_window: None,
        }
    }

    /// `provider/name`.
    pub fn id(&self) -> &str {
        &self.profile.id
    }

    /// In tokens, if the server has told it or the catalog knows the model.
    pub fn context_window(&self) -> Option<u64> {
        if self.provider.is_ollama() {
            self.served_window
        } else {
            self.profile.spec?.context_window.map(u64::from)
        }
    }

    /// Asks the server, if it is one that chooses the window itself.
    pub async fn look_up_window(&mut self) {
        if self.provider.is_ollama() {
            self.served_window =
                Box::pin(self.client.ollama_window(&self.provider, &self.profile.name)).await;
        }
    }

    pub(crate) fn check_fit(&self, body: &Body) -> Result<(), Error> {
        self.served_window.map_or(Ok(()), |window| self.provider.check_fit(body.text_bytes(), window))
    }

    /// Encodes a request, so that a budget can be asked before it is sent.
    pub fn prepare<'a>(&'a mut self, request: Request<'a>) -> Result<Call<'a>, Error> {
        let body = Body::new(&self.profile, &request, self.last_body.take())
            .map_err(|error| self.unsendable(&error))?;
        Ok(Call::new(self, request, body))
    }

    pub(crate) fn unsendable(&self, cause: &impl ToString) -> Error {
        self.provider.error(ErrorKind::Rejected, "cannot be sent this request", &cause.to_string())
    }

    pub(crate) async fn send(
        &self,
        request: &Request<'_>,
        betas: Option<HeaderValue>,
        body: Bytes,
    ) -> Result<Response, Error> {
        let url = self.provider.completion_url(&self.profile.name)?;
        let mut headers = self.provider.headers()?;
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        headers.insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
        if let Some(betas) = betas {
            headers.insert(BETAS, betas);
        }
        if let Some(purpose) = request.purpose {
            headers.insert("x-workstead-purpose", HeaderValue::from_static(purpose));
        }
        self.client.send(&self.provider, url, headers, Some(body)).await
    }

    pub(crate) async fn receive(
        &self,
        mut response: Response,
        on_delta: &mut OnDelta<'_>,
    ) -> Result<Reply, Error> {
        let broken = |error| self.decoding_error(&error);
        let mut decoder = Decoder::new(&self.profile).map_err(broken)?;
        let content_type = response.headers().get(CONTENT_TYPE).map_or(&[][..], HeaderValue::as_bytes);
        if content_type.starts_with(b"text/html") {
            return Err(self.provider.wrong_address("It sent a web page"));
        } else if content_type.starts_with(b"application/json") {
            decoder.frame(read_document(&self.provider, &mut response).await?, on_delta).map_err(broken)?;
        } else {
            self.read_stream(response, &mut decoder, on_delta).await?;
        }
        reply::from_response(&self.profile, decoder.finish(on_delta).await.map_err(broken)?)
            .map_err(|reason| self.provider.error(ErrorKind::Transient, "did not finish its answer", &reason))
    }

    async fn read_stream(
        &self,
        mut response: Response,
        decoder: &mut Decoder,
        on_delta: &mut OnDelta<'_>,
    ) -> Result<(), Error> {
        // While a chunk is held, the connection replaces a full buffer. It would otherwise grow it, with all that
        // has been read, and keep that for as long as it stays open.
        let (mut received, mut _held) = (0, Bytes::new());
        while !decoder.ended() {
            let Some(chunk) = response.chunk().await.map_err(|error| self.provider.network_error(error))?
            else {
                return Ok(());
            };
            received += chunk.len();
            if received > MAX_STREAM_BYTES {
                return Err(too_large(&self.provider, MAX_STREAM_BYTES));
            }
            if decoder.pending_bytes() > MAX_DOCUMENT_BYTES {
                return Err(too_large(&self.provider, MAX_DOCUMENT_BYTES));
            }
            decoder.push(&chunk, on_delta).map_err(|error| self.decoding_error(&error))?;
            _held = chunk;
        }
        let rest = async { while let Ok(Some(_)) = response.chunk().await {} };
        // The reply is whole either way.
        tokio::time::timeout(END_GRACE, rest).await.ok();
        Ok(())
    }

    fn decoding_error(&self, error: &ProviderError) -> Error {
        let provider = &self.provider;
        match (error, error.provider_response()) {
            (_, Some(report)) if report.refusal => {
                provider.error(ErrorKind::Rejected, "blocked the request", &report.body)
            }
            (_, Some(report)) => provider.reported_error(report.status, &HeaderMap::new(), &report.body),
            (ProviderError::Truncated, _) => provider.error(ErrorKind::Transient, "broke off its answer", ""),
            _ => {
                provider.error(ErrorKind::Transient, "sent an answer that cannot be read", &error.to_string())
            }
        }
    }

    /// Only a refusal shows that a model lacks something optional. The next attempt does without it.
    pub(crate) fn learn_from(&mut self, error: Error, request: &Request<'_>) -> Error {
        let message = error.message.to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| message.contains(word));
        let blobs = || request.turns.iter().flat_map(|turn| turn.images());
        let sent_pdfs = self.profile.sight.pdfs && blobs().any(is_pdf);
        let sent_images = self.profile.sight.images && !blobs().all(is_pdf);
        let refuses = |things: &[&str]| says(things) && says(REFUSALS);
        let refuses_images = says(BAD_IMAGE) || refuses(&["image", "multimodal", "multi-modal"]);
        // Reasoning is sealed for one account, so a change of key would otherwise end the chat for good.
        let refuses_reasoning = says(&["encrypted content", "encrypted_content"])
            && says(&["invalid", "verified"])
            || says(&["thinking"]) && says(&["signature", "must contain thinking"]);
        // Servers word this in any way, even as "must be text or image_url", so PDFs are suspected first.
        let refuses_pdfs = error.kind == ErrorKind::Rejected
            || refuses_images
            || refuses(&["pdf", "file", "document", "content"]);
        let may_be_refusal =
            matches!(error.kind, ErrorKind::Rejected | ErrorKind::Transient | ErrorKind::UnknownModel);
        let forgone = match error.kind {
            ErrorKind::Rejected if refuses_reasoning && self.profile.disown(request.turns) => {
                "its earlier reasoning"
            }
            ErrorKind::Rejected if says(&["summar"]) && self.profile.forgo_summaries() => "visible reasoning",
            _ if may_be_refusal && sent_pdfs && refuses_pdfs => {
                self.profile.sight.pdfs = false;
                "PDFs"
            }
            _ if may_be_refusal && sent_images && refuses_images => {
                self.profile.sight.images = false;
                "images"
            }
            _ => return error,
        };
        self.last_body = None;
        Error { kind: ErrorKind::Transient, message: format!("{error} This run goes on without {forgone}.") }
    }
}
