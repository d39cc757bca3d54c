//! Ollama refuses no prompt that is too long. It drops the oldest messages unasked, so its window must be known.

use http::header::{CONTENT_TYPE, HeaderValue};
use serde_json::json;
use workstead_core::provider::Wire;

use crate::provider::OLLAMA;
use crate::{Client, Error, ErrorKind, Provider};

const PORT: u16 = 11434;
/// Hardly any text has more, so a request that is over the window by this count would be cut.
const MOST_BYTES_PER_TOKEN: u64 = 6;

impl Provider {
    pub(crate) fn is_ollama(&self) -> bool {
        self.wire != Wire::Gemini
            && (self.name == OLLAMA.name || self.url("").is_ok_and(|url| url.port() == Some(PORT)))
    }

    /// The refusal that any other server would give.
    pub(crate) fn check_fit(&self, text_bytes: u64, window: u64) -> Result<(), Error> {
        if text_bytes / MOST_BYTES_PER_TOKEN <= window {
            return Ok(());
        }
        let cause = format!(
            "gives this model a context of {window} tokens, and would drop part of the conversation. Send less at \
             once, or start Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as 64000"
        );
        Err(self.error(ErrorKind::ContextTooLong, &cause, ""))
    }
}

impl Client {
    /// It depends on the machine and is known only of a loaded model, so this loads it. The call that follows
    /// reports any failure.
    pub(crate) async fn ollama_window(&self, provider: &Provider, model: &str) -> Option<u64> {
        // Its own routes lie beside `/v1`.
        let url = |route| provider.url(&format!("/../api/{route}")).ok();
        let mut headers = provider.headers().ok()?;
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let no_prompt = json!({"model": model}).to_string();
        self.send(provider, url("generate")?, headers, Some(no_prompt.into())).await.ok()?;

        let loaded = self.get(provider, url("ps")?).await.ok()?;
        let tagged = format!("{model}:latest");
        let is_it = |name: &str| name.eq_ignore_ascii_case(model) || name.eq_ignore_ascii_case(&tagged);
        let entry =
            loaded["models"].as_array()?.iter().find(|entry| entry["name"].as_str().is_some_and(is_it))?;
        entry["context_length"].as_u64().filter(|tokens| *tokens > 0)
    }
}
