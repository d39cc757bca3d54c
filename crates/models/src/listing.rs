//! Which models a provider has, and which to start with.

use std::collections::HashSet;

use serde_json::Value;
use url::Url;
use workstead_core::provider::Wire;

use crate::client::read_document;
use crate::{Client, Error, ErrorKind, Provider};

const PAGE_SIZE: &str = "1000";
const MAX_PAGES: usize = 50;

/// Words in the names of models that cannot hold a chat. Most lists tell nothing else.
const NOT_FOR_CHAT: &[&str] = &[
    "audio",
    "babbage",
    "dall",
    "davinci",
    "embed",
    "embedding",
    "embeddings",
    "image",
    "moderation",
    "realtime",
    "rerank",
    "reranker",
    "sora",
    "transcribe",
    "tts",
    "whisper",
];

/// Good general models, best first, as what comes before and after the version in their names.
const FAMILIES: &[(&str, &[&str])] =
    &[("claude-sonnet-", &[""]), ("gpt-", &["", "-sol"]), ("gemini-", &["-flash", "-pro"])];
/// Open models that are known to call tools well, best first.
const OPEN_MODELS: &[&str] = &["coder", "gpt-oss", "devstral", "qwen", "kimi", "glm", "deepseek", "llama"];

impl Client {
    /// The provider's chat models, in its own order. A wrong key fails here.
    pub async fn list_models(&self, provider: &Provider) -> Result<Vec<String>, Error> {
        if provider.is_openrouter() {
            // Its list is public, so only this route tells whether the key works.
            self.get(provider, provider.url("/key")?).await?;
        }
        let (mut names, mut seen, mut cursor) = (Vec::new(), HashSet::new(), None);
        for _ in 0..MAX_PAGES {
            let page = self.get(provider, page_url(provider, cursor.as_deref())?).await?;
            let entries = match provider.wire {
                Wire::Gemini => &page["models"],
                _ => page.get("data").unwrap_or(&page),
            };
            let listed = entries.as_array().into_iter().flatten().filter_map(chat_model);
            names.extend(listed.filter(|name| seen.insert(name.clone())));
            cursor = next_cursor(provider.wire, &page);
            if cursor.is_none() {
                return Ok(names);
            }
        }
        Err(provider.error(ErrorKind::Rejected, &format!("lists more than {MAX_PAGES} pages of models"), ""))
    }

    pub(crate) async fn get(&self, provider: &Provider, url: Url) -> Result<Value, Error> {
        let sent = self.send(provider, url, provider.headers()?, None).await;
        let mut response = sent.map_err(|error| match error.kind {
            // No model was named: what is missing is the `/models` route.
            ErrorKind::UnknownModel => provider.wrong_address("HTTP 404"),
            _ => error,
        })?;
        let body = read_document(provider, &mut response).await?;
        let page: Value =
            serde_json::from_str(&body).map_err(|_| provider.wrong_address("It sent no JSON"))?;
        if !page["error"].is_null() {
            return Err(provider.reported_error(None, response.headers(), &body));
        }
        Ok(page)
    }
}

fn page_url(provider: &Provider, cursor: Option<&str>) -> Result<Url, Error> {
    let (route, size, after) = match provider.wire {
        Wire::Chat | Wire::Responses => return provider.url("/models"),
        Wire::Anthropic => ("/v1/models", "limit", "after_id"),
        Wire::Gemini => ("/v1beta/models", "pageSize", "pageToken"),
    };
    let mut url = provider.url(route)?;
    url.query_pairs_mut().append_pair(size, PAGE_SIZE).extend_pairs(cursor.map(|cursor| (after, cursor)));
    Ok(url)
}

fn next_cursor(wire: Wire, page: &Value) -> Option<String> {
    let cursor = match wire {
        Wire::Anthropic if page["has_more"] == true => page["last_id"].as_str(),
        Wire::Gemini => page["nextPageToken"].as_str(),
        _ => None,
    };
    cursor.filter(|cursor| !cursor.is_empty()).map(str::to_owned)
}

/// The name of a listed model, unless the entry shows that an agent cannot use it.
fn chat_model(entry: &Value) -> Option<String> {
    let name = entry["id"].as_str().or_else(|| entry["name"].as_str()?.strip_prefix("models/"))?;
    let lacks = |list: &str, wanted: &str| {
        entry[list].as_array().is_some_and(|list| !list.iter().any(|item| item == wanted))
    };
    let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
    let unfit = lacks("supportedGenerationMethods", "generateContent")
        || lacks("supported_parameters", "tools")
        || words.any(|word| NOT_FOR_CHAT.iter().any(|other| word.eq_ignore_ascii_case(other)));
    (!unfit).then(|| name.to_owned())
}

/// A sensible model for someone who gave only a key: the newest of a good family, or else the first.
pub fn pick_default(listed: &[String]) -> Option<&str> {
    let newest = |(prefix, suffixes): &(&str, &[&str])| {
        let members = listed.iter().filter_map(|name| Some((version(name, prefix, suffixes)?, name)));
        // Of two names for one version, the shorter is the alias that follows updates.
        members
            .max_by_key(|(version, name)| (version.clone(), std::cmp::Reverse(name.len())))
            .map(|(_, name)| name)
    };
    let open = |word: &&str| listed.iter().find(|name| name.to_lowercase().contains(word));
    let chosen = FAMILIES.iter().find_map(newest).or_else(|| OPEN_MODELS.iter().find_map(open));
    chosen.or(listed.first()).map(String::as_str)
}

/// `[4, 5]` for `anthropic/claude-sonnet-4.5` and for `claude-sonnet-4-5-20250929`.
fn version(name: &str, prefix: &str, suffixes: &[&str]) -> Option<Vec<u32>> {
    let rest = name.rsplit('/').next()?.strip_prefix(prefix)?;
    suffixes.iter().find_map(|suffix| {
        let numbers = rest.strip_suffix(suffix)?.split(['.', '-']).map(|number| number.parse().ok());
        let numbers: Vec<u32> = numbers.collect::<Option<_>>()?;
        // A larger number starts a date.
        Some(numbers.into_iter().take_while(|number| *number < 100).collect())
    })
}
