//! Sending an order, waiting for it and fetching its result.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::{Bytes, BytesMut};
use futures::TryStreamExt;
use http::{
    HeaderMap, HeaderValue,
    header::{CONTENT_TYPE, LOCATION},
};
use reqwest::multipart::Form;
use serde_json::Value;
use url::Url;
use workstead_core::retry;

use super::{MAX_MEDIA_BYTES, Studio, billed, unbilled};
use crate::{Error, ErrorKind, Failed, client::read_up_to};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// A result that is paid for is worth some patience.
const MAX_TRIES: u32 = 6;
const MAX_REDIRECTS: usize = 5;
/// A gateway lost touch with a provider that may be at work.
const LOST_ON_THE_WAY: [u16; 3] = [502, 504, 524];

impl Studio {
    pub(super) async fn post_json(&self, route: &str, body: &Value) -> Result<Bytes, Failed> {
        self.post(route, "application/json", body.to_string().into()).await
    }

    pub(super) async fn post_form(&self, route: &str, form: Form) -> Result<Bytes, Failed> {
        let content_type = format!("multipart/form-data; boundary={}", form.boundary());
        let body: Result<BytesMut, _> = form.into_stream().try_collect().await;
        let body = body.map_err(|error| unbilled(self.provider.network_error(error)))?;
        self.post(route, &content_type, body.freeze()).await
    }

    async fn post(&self, route: &str, content_type: &str, body: Bytes) -> Result<Bytes, Failed> {
        let Self { client, provider, .. } = self;
        let (url, mut headers) =
            (provider.url(route).map_err(unbilled)?, provider.headers().map_err(unbilled)?);
        headers.extend(HeaderValue::try_from(content_type).ok().map(|value| (CONTENT_TYPE, value)));
        let response = client.exchange(provider, url, headers, Some(body)).await?;
        let had_begun = LOST_ON_THE_WAY.contains(&response.status().as_u16());
        let mut response = provider.accepted(response).await.map_err(|error| Failed { error, had_begun })?;
        read_up_to(provider, &mut response, MAX_MEDIA_BYTES).await.map(Into::into).map_err(billed)
    }

    /// An answer that should be JSON, and may report an error in spite of its status.
    pub(super) fn parsed(&self, body: &[u8]) -> Result<Value, Failed> {
        let answer: Value =
            serde_json::from_slice(body).map_err(|_| billed(self.provider.wrong_address("")))?;
        if answer["error"].is_null() {
            return Ok(answer);
        }
        Err(unbilled(self.provider.reported_error(None, &HeaderMap::new(), &answer.to_string())))
    }

    /// Asks for a job's state until it is no longer at work.
    pub(super) async fn finished(
        &self,
        route: &str,
        mut job: Value,
        is_at_work: impl Fn(&Value) -> bool,
    ) -> Result<Value, Failed> {
        let mut pause = FIRST_PAUSE;
        while is_at_work(&job) {
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
            job = self.parsed(&self.fetch(self.provider.url(route).map_err(billed)?).await?)?;
        }
        Ok(job)
    }

    /// A result that is given in the answer, or by its address.
    pub(super) async fn content(&self, base64: &Value, address: &Value) -> Result<Option<Bytes>, Failed> {
        let in_address = || Some(address.as_str()?.strip_prefix("data:")?.split_once(";base64,")?.1);
        if let Some(bytes) = base64.as_str().and_then(decoded).or_else(|| decoded(in_address()?)) {
            return Ok(Some(bytes));
        }
        let base = self.provider.url("/").map_err(billed)?;
        let Some(url) = address.as_str().and_then(|address| base.join(address).ok()) else { return Ok(None) };
        self.fetch(url).await.map(Some)
    }

    /// Reading costs nothing, so it is tried again.
    pub(super) async fn fetch(&self, url: Url) -> Result<Bytes, Failed> {
        let mut tries = 1;
        loop {
            let asked = match self.get(url.clone()).await {
                Err(Error { kind, .. }) if kind.may_pass() && tries < MAX_TRIES => kind.retry_after(),
                outcome => return outcome.map_err(billed),
            };
            let pause = asked.unwrap_or(FIRST_PAUSE * 2_u32.pow(tries));
            tokio::time::sleep(pause.min(retry::MAX_DELAY)).await;
            tries += 1;
        }
    }

    /// The key, and the right to a private address, go to the provider's own origin alone.
    async fn get(&self, mut url: Url) -> Result<Bytes, Error> {
        let Self { client, outside, provider, .. } = self;
        let own = provider.url("/")?.origin();
        for _ in 0..MAX_REDIRECTS {
            let (client, headers) =
                if url.origin() == own { (client, provider.headers()?) } else { (outside, HeaderMap::new()) };
            let response =
                client.exchange(provider, url.clone(), headers, None).await.map_err(|failed| failed.error)?;
            let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
            let Some(next) = location.and_then(|location| url.join(location.to_str().ok()?).ok()) else {
                let mut response = provider.accepted(response).await?;
                return read_up_to(provider, &mut response, MAX_MEDIA_BYTES).await.map(Into::into);
            };
            url = next;
        }
        Err(provider.error(ErrorKind::Rejected, "redirects too often", ""))
    }
}

pub(super) fn decoded(base64: &str) -> Option<Bytes> {
    BASE64_STANDARD.decode(base64).ok().filter(|bytes| !bytes.is_empty()).map(Into::into)
}
