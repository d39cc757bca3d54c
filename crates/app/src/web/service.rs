//! How each search service is asked, and how it answers.

use std::{net::SocketAddr, sync::Arc};

use async_trait::async_trait;
use reqwest::{Client, StatusCode, header::ACCEPT};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;
use utoipa::ToSchema;
use workstead_sandbox::{Boundaries, Gate};

use super::request::{self, Failure};

const MAX_HITS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum SearchService {
    Brave,
    Tavily,
    Searxng,
}

impl SearchService {
    pub(super) const ALL: [Self; 3] = [Self::Brave, Self::Tavily, Self::Searxng];

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Brave => "Brave",
            Self::Tavily => "Tavily",
            Self::Searxng => "SearXNG",
        }
    }

    /// Empty for one that people run themselves.
    pub(super) fn usual_base_url(self) -> &'static str {
        match self {
            Self::Brave => "https://api.search.brave.com",
            Self::Tavily => "https://api.tavily.com",
            Self::Searxng => "",
        }
    }

    pub(super) fn needs_key(self) -> bool {
        self != Self::Searxng
    }

    /// The answer's own words are left out: they may quote the key.
    fn complaint(self, status: StatusCode) -> Failure {
        let advice = match (self, status.as_u16()) {
            (Self::Searxng, 403) => "Add json to `search.formats` in its settings.yml.",
            (Self::Searxng, 429) => "Its limiter is holding Workstead back. Try later, or switch that off.",
            (Self::Brave | Self::Tavily, 401 | 403) => "Check the key in Settings.",
            (Self::Brave, 422) => "Shorten the query, or check the key in Settings.",
            (Self::Tavily, 400) => "Shorten the query. It takes 400 characters at most.",
            (_, 402 | 429 | 432 | 433) => "The plan's limit is reached. Try later.",
            (_, 300..=399 | 404 | 405) => "Check the base URL in Settings.",
            _ => "Try later.",
        };
        Failure::new(format!("{} answered with status {}. {advice}", self.label(), status.as_u16()))
    }
}

pub(super) struct Hit {
    pub title: String,
    pub url: String,
    pub excerpt: String,
}

/// A service at an address, ready to be asked.
pub(super) struct Endpoint {
    pub service: SearchService,
    pub base_url: String,
    /// Empty if the service needs none.
    pub key: SecretString,
    pub may_be_private: bool,
}

impl Endpoint {
    /// With no `gate`, a person is asking. A redirect is never followed, so the key goes to no other host.
    pub async fn search(
        &self,
        boundaries: &Boundaries,
        gate: Option<Arc<dyn Gate>>,
        query: &str,
    ) -> Result<Vec<Hit>, Failure> {
        let Self { service, base_url, key, may_be_private } = self;
        let (key, count) = (key.expose_secret(), MAX_HITS.to_string());
        let (path, parameters, list, excerpt): (_, &[_], _, _) = match service {
            SearchService::Brave => (
                "res/v1/web/search",
                &[("q", query), ("count", &count), ("text_decorations", "false")],
                "/web/results",
                "description",
            ),
            SearchService::Tavily => ("search", &[], "/results", "content"),
            SearchService::Searxng => ("search", &[("q", query), ("format", "json")], "/results", "content"),
        };
        let mut url = Url::parse(&format!("{base_url}/{path}")).map_err(Failure::new)?;
        for (name, value) in parameters {
            url.query_pairs_mut().append_pair(name, value);
        }
        let request = |client: &Client, url| {
            let request = match service {
                SearchService::Brave => client.get(url).header("X-Subscription-Token", key),
                SearchService::Tavily => {
                    client.post(url).bearer_auth(key).json(&json!({"query": query, "max_results": MAX_HITS}))
                }
                SearchService::Searxng => client.get(url),
            };
            request.header(ACCEPT, "application/json")
        };
        let gate = Chosen { gate, may_be_private: *may_be_private };
        let response = request::send(boundaries, &gate, &url, request).await.map_err(Failure::for_tenant)?;
        if !response.status().is_success() {
            return Err(service.complaint(response.status()));
        }

        let answer: Value = serde_json::from_slice(&request::body(response).await?).unwrap_or_default();
        // Brave leaves the list out when it has found nothing.
        let none = (*service == SearchService::Brave && answer["type"] == "search").then_some(&[][..]);
        let hits =
            answer.pointer(list).and_then(Value::as_array).map(Vec::as_slice).or(none).ok_or_else(|| {
                Failure::new(format!(
                    "The answer is not {}'s. Check the base URL in Settings.",
                    service.label()
                ))
            })?;
        // SearXNG answers so when the engines behind it have blocked it.
        if hits.is_empty() && answer["unresponsive_engines"].get(0).is_some() {
            return Err(Failure::new(
                "SearXNG found nothing, but not all of its engines answered. Try later.",
            ));
        }
        let hit = |hit: &Value| {
            let text = |field: &str| hit[field].as_str().unwrap_or_default().into();
            Some(Hit { url: hit["url"].as_str()?.into(), title: text("title"), excerpt: text(excerpt) })
        };
        Ok(hits.iter().filter_map(hit).take(MAX_HITS).collect())
    }
}

/// A project's gate, for a host that a person has chosen: its address need not be listed as well.
pub(crate) struct Chosen {
    pub gate: Option<Arc<dyn Gate>>,
    pub may_be_private: bool,
}

#[async_trait]
impl Gate for Chosen {
    async fn admits(&self, host: &str, port: u16) -> Result<(), String> {
        let Some(gate) = &self.gate else { return Ok(()) };
        gate.admits(host, port).await
    }

    async fn lists(&self, _: SocketAddr) -> bool {
        self.may_be_private
    }
}
