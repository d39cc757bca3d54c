//! What is known of one model at one provider, and what to ask of it.

use std::sync::Arc;

use rig_core::catalog::{Catalog, ModelSpec};
use rig_core::completion::Effort;
use rig_core::providers::anthropic::completion::{CacheTtl, claude_spec};
use rig_core::providers::anthropic::wire::{AnthropicConfig, Messages, ToolInputStreaming};
use rig_core::providers::gemini::GeminiConfig;
use rig_core::providers::gemini::completion::GenerateContent;
use rig_core::providers::openai::responses_api::wire::Responses;
use rig_core::providers::openai::wire::{self as openai, Dialect, OpenAIConfig};
use rig_core::providers::registry::ProviderId;
use serde_json::{Value, json};
use workstead_core::budget::Price;
use workstead_core::provider::Wire;
use workstead_core::turn::Turn;

use crate::Provider;
use crate::codec::Codec;
use crate::endpoint::{host_of, is_loopback};
use crate::media::Sight;
use crate::provider::{ANTHROPIC, OPENAI};

/// Anthropic requires a limit on output, and older models count it against their context.
const MAX_OUTPUT_TOKENS: u32 = 32_000;
/// The limit for a model of another maker on Anthropic's wire.
const UNKNOWN_MAX_OUTPUT_TOKENS: u32 = 8_192;
/// For Claude models that cannot choose for themselves how long to think.
pub(crate) const THINKING_TOKENS: u32 = 8_000;

/// Starts reading the catalog of models on another thread. The first model of a process otherwise
/// waits a few milliseconds for it.
pub fn warm_up() {
    // With no thread to spare, the catalog is read when it is needed.
    drop(std::thread::Builder::new().spawn(Catalog::builtin));
}

pub(crate) struct Profile {
    /// `provider/name`.
    pub id: String,
    /// The model's name on the wire.
    pub name: String,
    pub wire: Wire,
    pub codec: Box<dyn Codec>,
    pub spec: Option<&'static ModelSpec>,
    /// At this vendor, which may differ from the maker's.
    pub price: Option<Price>,
    /// Served from this machine.
    pub local: bool,
    /// Fields that every request has besides its prompt, tools and history.
    pub options: Value,
    pub sight: Sight,
    /// Turns whose reasoning the provider would not take back.
    disowned: Vec<Arc<Turn>>,
}

impl Profile {
    pub fn new(provider: &Provider, name: &str, cache_key: &str) -> Self {
        let id = format!("{}/{name}", provider.name);
        let name = match provider.wire {
            Wire::Gemini => name.strip_prefix("models/").unwrap_or(name),
            _ => name,
        };
        let codec = codec(provider, name);
        let spec = spec(&codec.origin().provider, name);
        let price = price(&codec.origin().provider, name);
        Self {
            id,
            price,
            name: name.to_owned(),
            wire: provider.wire,
            codec,
            spec,
            local: host_of(&provider.base_url).is_some_and(|host| is_loopback(&host)),
            options: options(provider, name, spec, cache_key),
            sight: Sight::new(provider.wire, name, spec),
            disowned: Vec::new(),
        }
    }

    /// Whether a turn goes back with its reasoning and signatures.
    pub fn owns(&self, turn: &Arc<Turn>) -> bool {
        matches!(&**turn, Turn::Assistant { model, .. } if *model == self.id)
            && !self.disowned.iter().any(|other| Arc::ptr_eq(other, turn))
    }

    /// Has these turns sent like another model's. False if all were already.
    pub fn disown(&mut self, turns: &[Arc<Turn>]) -> bool {
        let owned: Vec<_> = turns.iter().filter(|turn| self.owns(turn)).cloned().collect();
        self.disowned.extend_from_slice(&owned);
        !owned.is_empty()
    }

    /// Stops asking for summaries of reasoning. False if none were asked for.
    pub fn forgo_summaries(&mut self) -> bool {
        let reasoning = self.options.get_mut("reasoning").and_then(Value::as_object_mut);
        reasoning.is_some_and(|reasoning| reasoning.remove("summary").is_some())
    }
}

/// rig gets no key and no URL: only the bodies that it writes are used.
fn codec(provider: &Provider, name: &str) -> Box<dyn Codec> {
    let openai = || OpenAIConfig::with_key(&dialect(provider), "");
    match provider.wire {
        Wire::Chat => Box::new(openai().chat(name)),
        Wire::Responses => Box::new(Responses::new(openai(), name)),
        Wire::Gemini => Box::new(GenerateContent::new(GeminiConfig::new(""), name)),
        Wire::Anthropic => Box::new(Messages {
            provider: AnthropicConfig::new(""),
            model: name.to_owned(),
            default_max_tokens: Some(max_output_tokens(name).into()),
            // The breakpoint that follows the conversation is in `options`, where it changes no turn.
            prompt_caching: false,
            static_prefix_cache_ttl: Some(CacheTtl::FiveMinutes),
            strict_tools: false,
            tool_input_streaming: if provider.is_at(&ANTHROPIC) {
                ToolInputStreaming::Eager
            } else {
                ToolInputStreaming::Off
            },
        }),
    }
}

/// The variant of OpenAI's wires that a host speaks. Its name also selects the prices.
fn dialect(provider: &Provider) -> Dialect {
    let host = host_of(&provider.base_url).filter(|host| !is_loopback(host));
    let known = match host {
        _ if provider.is_openrouter() => Some(&openai::OPENROUTER),
        Some(host) => openai::all().find(|dialect| host_of(dialect.base_url).as_ref() == Some(&host)),
        None => None,
    };
    let mut dialect = known.copied().unwrap_or(Dialect::gateway("compatible", "http://localhost", ""));
    dialect.quirks.done_without_finish_reason = true;
    dialect
}

/// The catalog's entry at this vendor, or else at the model's maker, for which a gateway may stand.
fn spec(vendor: &str, name: &str) -> Option<&'static ModelSpec> {
    let at = |vendor: &str| Catalog::builtin().find(ProviderId::catalog(vendor)?, name);
    at(vendor).or_else(|| at(OPENAI.name)).or_else(|| claude_spec(name))
}

/// The price that rig puts on replies. It puts none on those of a subscription or of Ollama.
fn price(vendor: &str, name: &str) -> Option<Price> {
    let vendor =
        ProviderId::catalog(vendor).filter(|_| !["chatgpt", "copilot", "ollama"].contains(&vendor))?;
    let listed = Catalog::builtin().find(vendor, name)?.pricing.as_ref()?;
    Some(Price {
        input: listed.input,
        output: listed.output,
        cache_read: listed.cache_read,
        cache_write: listed.cache_write,
    })
}

pub(crate) fn max_output_tokens(name: &str) -> u32 {
    match claude_spec(name).and_then(|spec| spec.max_output_tokens) {
        Some(limit) => limit.min(MAX_OUTPUT_TOKENS),
        None if name.contains("claude") => MAX_OUTPUT_TOKENS,
        None => UNKNOWN_MAX_OUTPUT_TOKENS,
    }
}

fn options(provider: &Provider, name: &str, spec: Option<&ModelSpec>, cache_key: &str) -> Value {
    let reasoner = spec.filter(|spec| spec.reasoning.supported);
    let mut options = json!({});
    // Other servers may refuse a field that they do not know.
    if provider.is_at(&OPENAI) {
        options["prompt_cache_key"] = cache_key.into();
    }
    if provider.wire == Wire::Anthropic || provider.is_openrouter() && name.starts_with("anthropic/") {
        options["cache_control"] = json!({"type": "ephemeral"});
    }
    match (provider.wire, reasoner) {
        (Wire::Chat, Some(_)) if provider.is_openrouter() => options["reasoning"] = json!({"enabled": true}),
        (Wire::Responses, _) => {
            options["store"] = false.into();
            if let Some(ModelSpec { reasoning, .. }) = reasoner {
                options["reasoning"] = json!({"summary": "auto"});
                if reasoning.default.is_none() && reasoning.levels.contains(&Effort::Medium) {
                    options["reasoning"]["effort"] = "medium".into();
                }
            }
        }
        (Wire::Anthropic, Some(spec)) if spec.compat.adaptive_thinking => {
            options["thinking"] = json!({"type": "adaptive", "display": "summarized"});
        }
        (Wire::Anthropic, Some(spec)) if spec.reasoning.budget.is_some() => {
            options["thinking"] = json!({"type": "enabled", "budget_tokens": THINKING_TOKENS});
        }
        // A Gemini model that the catalog lacks is newer than it, and all of those think.
        (Wire::Gemini, _) if reasoner.is_some() || spec.is_none() && name.starts_with("gemini-") => {
            options["generationConfig"] = json!({"thinkingConfig": {"includeThoughts": true}});
        }
        _ => {}
    }
    options
}
