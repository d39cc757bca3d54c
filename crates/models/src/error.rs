//! Failures, sorted by what to do next.

use std::time::{Duration, SystemTime};

use http::{HeaderMap, HeaderValue, StatusCode};
use serde_json::Value;

use crate::Provider;

/// How much of a provider's own wording a message repeats.
const MAX_DETAIL_CHARS: usize = 500;
/// Shorter keys are placeholders for local servers, and would match ordinary words.
const MIN_SECRET_CHARS: usize = 6;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    /// For a person. It names the provider and the cause, and never holds the key.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    BadKey,
    UnknownModel,
    NoCredit,
    ContextTooLong,
    RateLimited {
        retry_after: Option<Duration>,
    },
    /// A server fault, and how long the provider says that it will last.
    Busy {
        retry_after: Duration,
    },
    /// Another attempt may work: a server fault, a cut stream, silence or no connection.
    Transient,
    /// A fault or a limit of the provider's, which it says not to try again.
    Declined,
    /// The same request would fail again.
    Rejected,
}

impl ErrorKind {
    /// Whether the same request is worth another attempt.
    pub fn may_pass(self) -> bool {
        matches!(self, Self::RateLimited { .. } | Self::Busy { .. } | Self::Transient)
    }

    pub fn retry_after(self) -> Option<Duration> {
        match self {
            Self::RateLimited { retry_after } => retry_after,
            Self::Busy { retry_after } => Some(retry_after),
            _ => None,
        }
    }
}

// Providers agree on few status codes, so the wording and the error codes in the body decide too.
const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "insufficient credit",
    "insufficient balance",
    "credit balance",
    "billing_error",
    "billing_hard_limit",
    "billing_not_active",
    "limit: 0,",
    "key limit exceeded",
];
const BAD_KEY: &[&str] =
    &["invalid_api_key", "api_key_invalid", "authentication_error", "api key not valid", "incorrect api key"];
const TOO_LONG: &[&str] = &[
    "context_length_exceeded",
    "context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "maximum prompt length",
    "input token count",
    "model token limit",
    "reduce the length",
    "request too large",
    "request_too_large",
    "prompt exceeds max length",
    "maximum allowed input length",
    "range of input length",
    "prompt token count",
    "decoded body exceeds",
];
/// Parts of the codes with which a stream refuses a request, as opposed to failing at it.
const REFUSED: &[&str] =
    &["invalid_request", "invalid_prompt", "bio_policy", "policy_violation", "data_residency_mismatch"];
/// The same for one of its images.
pub(crate) const BAD_IMAGE: &[&str] = &[
    "invalid_image",
    "invalid_base64_image",
    "image_too_",
    "image_parse_error",
    "image_content_policy",
    "image_file_",
    "unsupported_image",
    "empty_image",
];
const NO_MODEL: &[&str] =
    &["model_not_found", "unknown model", "invalid model", "not a valid model", "model not exist"];

impl Provider {
    /// `cause` continues a sentence that starts with the provider's name. `detail` is outside text.
    pub(crate) fn error(&self, kind: ErrorKind, cause: &str, detail: &str) -> Error {
        let detail = match self.exposed_key().filter(|key| key.len() >= MIN_SECRET_CHARS) {
            Some(key) => detail.replace(key, "[key]"),
            None => detail.to_owned(),
        };
        let words =
            detail.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        let mut detail = words.collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = detail.char_indices().nth(MAX_DETAIL_CHARS) {
            detail.replace_range(end.., "…");
        }
        let detail = if detail.is_empty() { detail } else { format!(" ({detail})") };
        Error { kind, message: format!("The provider {} {cause}.{detail}", self.name) }
    }

    /// The request failed on the way there, or the answer on the way back.
    pub(crate) fn network_error(&self, error: reqwest::Error) -> Error {
        let cause = if error.is_connect() {
            // Not its address, which is for admins to know.
            let fix = self.setting("BASE_URL");
            format!("cannot be reached. Check that it is running, and its base URL {fix}")
        } else if error.is_timeout() {
            "was silent for too long".to_owned()
        } else {
            "broke off its answer".to_owned()
        };
        let error: &dyn std::error::Error = &error.without_url();
        let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        self.error(ErrorKind::Transient, &cause, &root.to_string())
    }

    /// What answered is no model API at all.
    pub(crate) fn wrong_address(&self, detail: &str) -> Error {
        let fix = self.setting("BASE_URL");
        let cause = format!("has no model API at its base URL, which often must end in /v1. Check it {fix}");
        self.error(ErrorKind::Rejected, &cause, detail)
    }

    /// The provider reported a failure: with an HTTP status, or inside a successful response.
    pub(crate) fn reported_error(
        &self,
        status: Option<StatusCode>,
        headers: &HeaderMap,
        body: &str,
    ) -> Error {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        // Gemini wraps some errors in a list, and Responses in the response that failed.
        let report = json.get(0).or(json.get("response")).unwrap_or(&json);
        let report = report.get("error").unwrap_or(report);
        let code = status.map(|status| u64::from(status.as_u16())).or(report["code"].as_u64());
        let said = wording(report)
            .unwrap_or_else(|| if body.trim_start().starts_with('<') { "" } else { body }.into());
        let whole = if report.is_null() { said.clone() } else { report.to_string() };
        let whole = whole.to_lowercase();
        let kind = classify(code, &whole, retry_after(headers, report, &whole));
        let detail = match code {
            Some(code) if said.is_empty() => format!("HTTP {code}"),
            Some(code) => format!("HTTP {code}: {said}"),
            None => match report["code"].as_str().filter(|name| !said.contains(name)) {
                Some(name) => format!("{name}: {said}"),
                None => said,
            },
        };
        let key = self.setting("API_KEY");
        let cause = match kind {
            ErrorKind::Rejected if matches!(code, Some(300..=399)) => {
                format!("redirects elsewhere. Give the final base URL {}", self.setting("BASE_URL"))
            }
            ErrorKind::Rejected if matches!(code, Some(404 | 405)) => {
                return self.wrong_address(&detail);
            }
            ErrorKind::BadKey if self.exposed_key().is_none() => format!("needs an API key. Give one {key}"),
            ErrorKind::BadKey => format!("refused the API key. Change it {key}"),
            ErrorKind::UnknownModel => {
                "does not offer this model. Choose another, or change the `model` setting".into()
            }
            ErrorKind::NoCredit => {
                format!("has no credit left for this API key. Add some, or change the key {key}")
            }
            ErrorKind::ContextTooLong => "says that the conversation is too long for this model. Send less at once, or choose a model with a larger context".into(),
            ErrorKind::RateLimited { .. } => "has hit its rate limit".into(),
            ErrorKind::Busy { .. } | ErrorKind::Transient | ErrorKind::Declined => "failed to answer".into(),
            ErrorKind::Rejected => "rejected the request".into(),
        };
        // OpenAI and Anthropic overrule a status with this.
        let kind = match headers.get("x-should-retry").map(HeaderValue::as_bytes) {
            Some(b"false") if kind.may_pass() => ErrorKind::Declined,
            Some(b"true") if kind == ErrorKind::Rejected => ErrorKind::Transient,
            _ => kind,
        };
        self.error(kind, &cause, &detail)
    }
}

/// The sentence in an error report, with the upstream one that a gateway passes on.
fn wording(report: &Value) -> Option<String> {
    let said = report.as_str().or(report["message"].as_str()).or(report["detail"].as_str())?;
    Some(match report["metadata"]["raw"].as_str() {
        Some(upstream) => format!("{said}: {upstream}"),
        None => said.to_owned(),
    })
}

fn classify(code: Option<u64>, text: &str, retry_after: Option<Duration>) -> ErrorKind {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    // Gemini words a limit per minute as OpenAI words an empty account.
    let quota_spent = says(&["exceeded your current quota"]) && !says(&["resource_exhausted"]);
    let model_missing = says(&["model"]) && says(&["not found", "not_found", "does not exist"]);
    let fault = retry_after.map_or(ErrorKind::Transient, |retry_after| ErrorKind::Busy { retry_after });
    match code {
        _ if says(NO_CREDIT) || quota_spent => ErrorKind::NoCredit,
        Some(402) => ErrorKind::NoCredit,
        Some(401) => ErrorKind::BadKey,
        // A request larger than the limit per minute would never get through.
        Some(429) if !says(&["request too large"]) => ErrorKind::RateLimited { retry_after },
        Some(413) => ErrorKind::ContextTooLong,
        _ if says(BAD_KEY) => ErrorKind::BadKey,
        _ if says(TOO_LONG) => ErrorKind::ContextTooLong,
        _ if says(NO_MODEL) => ErrorKind::UnknownModel,
        Some(400 | 404) if model_missing => ErrorKind::UnknownModel,
        Some(404) if says(&["model", "no endpoints found"]) => ErrorKind::UnknownModel,
        Some(403) if says(&["key", "auth", "permission"]) => ErrorKind::BadKey,
        Some(408 | 409) => fault,
        Some(300..=499) => ErrorKind::Rejected,
        None if says(&["rate_limit", "rate limit"]) => ErrorKind::RateLimited { retry_after },
        None if says(REFUSED) || says(BAD_IMAGE) => ErrorKind::Rejected,
        _ => fault,
    }
}

fn retry_after(headers: &HeaderMap, report: &Value, text: &str) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let until = |text: &str| {
        Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
    };
    let in_body = || report["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str());
    // An error inside a stream has no headers. OpenAI's says "try again in 11.5s".
    let in_words = || seconds(text.split_once("try again in ")?.1.split_once('s')?.0);
    (header("retry-after-ms").and_then(seconds).map(|delay| delay / 1000))
        .or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| until(text))))
        .or_else(|| seconds(in_body()?.strip_suffix('s')?))
        .or_else(in_words)
}
