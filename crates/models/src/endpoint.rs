//! The addresses and headers of a provider's routes.

use http::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use secrecy::ExposeSecret;
use url::{Host, Url};
use workstead_core::provider::Wire;

use crate::{Error, ErrorKind, Provider};

const ANTHROPIC_VERSION: &str = "2023-06-01";

pub(crate) fn host_of(url: &str) -> Option<Host> {
    Url::parse(url.trim()).ok()?.host().map(|host| host.to_owned())
}

pub(crate) fn is_loopback<S: AsRef<str>>(host: &Host<S>) -> bool {
    workstead_core::host::is_loopback(host) || matches!(host, Host::Ipv4(address) if address.is_unspecified())
}

/// A base URL's path, without the part of a route that people paste along with it.
fn base_path(wire: Wire, path: &str) -> &str {
    let pasted: &[&str] = match wire {
        Wire::Chat | Wire::Responses => &["/chat/completions", "/responses", "/models"],
        Wire::Anthropic => &["/messages", "/models", "/v1"],
        Wire::Gemini => &["/models", "/v1beta", "/v1"],
    };
    pasted.iter().fold(path.trim_end_matches('/'), |path, suffix| path.strip_suffix(suffix).unwrap_or(path))
}

impl Provider {
    /// The URL of `route` under the base URL, whose query is kept.
    pub(crate) fn url(&self, route: &str) -> Result<Url, Error> {
        let url =
            Url::parse(self.base_url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or_else(|| {
            let fix = self.setting("BASE_URL");
            let cause = format!("has a base URL that is not an http:// or https:// address. Change it {fix}");
            self.error(ErrorKind::Rejected, &cause, "")
        })?;
        url.set_path(&format!("{}{route}", base_path(self.wire, url.path())));
        Ok(url)
    }

    pub(crate) fn completion_url(&self, model: &str) -> Result<Url, Error> {
        match self.wire {
            Wire::Chat => self.url("/chat/completions"),
            Wire::Responses => self.url("/responses"),
            Wire::Anthropic => self.url("/v1/messages"),
            Wire::Gemini => {
                let mut url = self.url(&format!("/v1beta/models/{model}:streamGenerateContent"))?;
                url.query_pairs_mut().append_pair("alt", "sse");
                Ok(url)
            }
        }
    }

    /// What every request carries. The key is always a header: URLs end up in logs.
    pub(crate) fn headers(&self) -> Result<HeaderMap, Error> {
        let mut headers = HeaderMap::new();
        if self.wire == Wire::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static(ANTHROPIC_VERSION));
        }
        if let Some(key) = self.exposed_key() {
            let (name, scheme) = match self.wire {
                Wire::Chat | Wire::Responses => (AUTHORIZATION, "Bearer "),
                Wire::Anthropic => (HeaderName::from_static("x-api-key"), ""),
                Wire::Gemini => (HeaderName::from_static("x-goog-api-key"), ""),
            };
            let mut value = HeaderValue::try_from(format!("{scheme}{key}")).map_err(|_| {
                let fix = self.setting("API_KEY");
                let cause = format!("has an API key with a line break or control character. Change it {fix}");
                self.error(ErrorKind::BadKey, &cause, "")
            })?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(headers)
    }

    pub(crate) fn exposed_key(&self) -> Option<&str> {
        self.key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty())
    }
}
