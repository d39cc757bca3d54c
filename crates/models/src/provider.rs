//! Where models are served, and how the environment names those places.

use secrecy::SecretString;
use workstead_core::provider::Wire;

use crate::endpoint::host_of;

/// A server that answers model calls.
#[derive(Debug, Clone)]
pub struct Provider {
    pub name: String,
    pub wire: Wire,
    /// What comes before `/chat/completions`, `/responses`, `/v1/messages` or `/v1beta/models`.
    pub base_url: String,
    pub key: Option<SecretString>,
}

/// A well-known provider, to offer as a choice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    pub label: &'static str,
    pub wire: Wire,
    pub base_url: &'static str,
    pub needs_key: bool,
}

const fn hosted(name: &'static str, label: &'static str, wire: Wire, base_url: &'static str) -> Preset {
    Preset { name, label, wire, base_url, needs_key: true }
}

const fn local(name: &'static str, label: &'static str, base_url: &'static str) -> Preset {
    Preset { name, label, wire: Wire::Chat, base_url, needs_key: false }
}

pub(crate) const OPENAI: Preset = hosted("openai", "OpenAI", Wire::Responses, "https://api.openai.com/v1");
pub(crate) const ANTHROPIC: Preset =
    hosted("anthropic", "Anthropic", Wire::Anthropic, "https://api.anthropic.com");
const GEMINI: Preset = hosted("gemini", "Gemini", Wire::Gemini, "https://generativelanguage.googleapis.com");
const OPENROUTER: Preset = hosted("openrouter", "OpenRouter", Wire::Chat, "https://openrouter.ai/api/v1");
pub(crate) const OLLAMA: Preset = local("ollama", "Ollama", "http://localhost:11434/v1");

pub const PRESETS: &[Preset] = &[
    OPENAI,
    ANTHROPIC,
    GEMINI,
    OPENROUTER,
    OLLAMA,
    local("llama-cpp", "llama.cpp", "http://localhost:8080/v1"),
];

/// The providers that the environment can give, and what their variables start with.
const FROM_ENV: [(Preset, &str); 5] = [
    (OPENAI, "OPENAI"),
    (ANTHROPIC, "ANTHROPIC"),
    (GEMINI, "GEMINI"),
    (OPENROUTER, "OPENROUTER"),
    (Preset { name: "openai-responses", ..OPENAI }, "OPENAI"),
];

/// Every provider for which `var` has a key or a base URL. A blank value counts as none.
pub fn providers_from_env(var: impl Fn(&str) -> Option<String>) -> Vec<Provider> {
    let value =
        |name: String| var(&name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
    let provider = |(preset, prefix): &(Preset, &str)| {
        let (key, base_url) = (value(format!("{prefix}_API_KEY")), value(format!("{prefix}_BASE_URL")));
        key.as_ref().or(base_url.as_ref())?;
        let mut provider = Provider {
            name: preset.name.to_owned(),
            wire: preset.wire,
            base_url: base_url.unwrap_or_else(|| preset.base_url.to_owned()),
            key: key.map(SecretString::from),
        };
        if *preset == OPENAI && !provider.is_at(&OPENAI) {
            provider.wire = Wire::Chat;
        }
        Some(provider)
    };
    FROM_ENV.iter().filter_map(provider).collect()
}

impl Provider {
    /// Whether this is the preset's own host, as opposed to a server that speaks its wire.
    pub(crate) fn is_at(&self, preset: &Preset) -> bool {
        host_of(&self.base_url) == host_of(preset.base_url)
    }

    pub(crate) fn is_openrouter(&self) -> bool {
        self.wire == Wire::Chat && (self.name == OPENROUTER.name || self.is_at(&OPENROUTER))
    }

    /// Where a person changes this provider's `API_KEY` or `BASE_URL`.
    pub(crate) fn setting(&self, suffix: &str) -> String {
        match FROM_ENV.iter().find(|(preset, _)| preset.name == self.name) {
            Some((_, prefix)) => format!("in the provider's settings, or {prefix}_{suffix} if that is set"),
            None => "in the provider's settings".to_owned(),
        }
    }
}
