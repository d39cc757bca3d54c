//! A request that is ready to be sent: what it may come to, and a limit on its answer.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use tracing::field::Empty;
use workstead_core::budget::{Demand, Price, Tariff};
use workstead_core::provider::Wire;
use workstead_core::turn::Reply;
use workstead_core::usage::usd;

use crate::body::Body;
use crate::profile::{Profile, THINKING_TOKENS, max_output_tokens};
use crate::provider::OPENAI;
use crate::{Delta, Error, ErrorKind, Model, Provider, Request};

/// What a provider adds of its own, such as instructions on how to call tools.
const HIDDEN_TOKENS: u64 = 1_024;
const USUAL_BYTES_PER_TOKEN: u64 = 4;
/// The longest answer that is reserved for. Each call under way holds this much of a budget.
const MAX_LIMIT: u64 = 32_000;
/// The longest answer of a model that the catalog lacks.
const ASSUMED_CEILING: u64 = 128_000;
const LEAST_OUTPUT: u64 = 256;
/// Anthropic takes no thinking budget under 1,024 tokens, and the answer needs as much again.
const LEAST_REASONED_OUTPUT: u64 = 2_048;

const OLD_FIELD: &str = "max_tokens";
const NEW_FIELD: &str = "max_completion_tokens";

/// How a model's calls are bounded and priced.
pub(crate) struct Meter {
    /// The longest answer that can be asked for.
    ceiling: u64,
    /// What the chat wire calls the limit.
    field: &'static str,
    tariff: Tariff,
    /// It has named a price, so it is not free, wherever it is served from.
    has_billed: bool,
}

impl Meter {
    pub fn new(provider: &Provider, profile: &Profile) -> Self {
        let ceiling = match profile.wire {
            Wire::Anthropic => Some(max_output_tokens(&profile.name)),
            _ => profile.spec.and_then(|spec| spec.max_output_tokens),
        };
        Self {
            ceiling: ceiling.map_or(ASSUMED_CEILING, u64::from),
            field: if provider.is_at(&OPENAI) { NEW_FIELD } else { OLD_FIELD },
            tariff: Tariff::Usual,
            has_billed: false,
        }
    }

    /// Only a refusal shows what limit a server takes, and by which name. False if this was none.
    fn learn_from(&mut self, error: &Error, limit: u64) -> bool {
        let message = error.message.to_lowercase();
        let names = [OLD_FIELD, NEW_FIELD, "max_output_tokens", "maxoutputtokens", "in the completion"];
        if !matches!(error.kind, ErrorKind::Rejected | ErrorKind::ContextTooLong | ErrorKind::UnknownModel) {
            return false;
        }
        if self.field == OLD_FIELD && message.contains(NEW_FIELD) && message.contains("unsupported") {
            self.field = NEW_FIELD;
        } else if limit > LEAST_REASONED_OUTPUT && names.iter().any(|name| message.contains(name)) {
            self.ceiling = (limit / 4).max(LEAST_REASONED_OUTPUT);
        } else {
            return false;
        }
        true
    }
}

/// A body's weight, and the tokens that the provider counted for it and its answer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counted {
    weight: u64,
    tokens: u64,
}

/// An attempt that gave no reply.
#[derive(Debug)]
pub struct Failed {
    pub error: Error,
    /// The provider had begun to answer, so it is likely to bill the call.
    pub had_begun: bool,
}

pub struct Call<'a> {
    model: &'a mut Model,
    request: Request<'a>,
    body: Body,
    limit: Option<u64>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(model: &'a mut Model, request: Request<'a>, body: Body) -> Self {
        Self { model, request, body, limit: None }
    }

    /// `provider/name`.
    pub fn model(&self) -> &str {
        self.model.id()
    }

    pub fn set_tariff(&mut self, tariff: Tariff) {
        self.model.meter.tariff = tariff;
    }

    /// `None` if it is unknown.
    pub fn price(&self) -> Option<Price> {
        let Model { profile, meter, .. } = &*self.model;
        match meter.tariff {
            Tariff::Entered(price) => Some(price),
            Tariff::Usual if profile.local && !meter.has_billed => profile.price.or(Some(Price::FREE)),
            Tariff::Usual | Tariff::NotLocal => profile.price,
        }
    }

    /// What it can come to with no limit on its answer.
    pub fn unlimited(&self) -> Demand {
        let ceiling = self.model.meter.ceiling;
        Demand { least_output: ceiling, most_output: ceiling, ..self.demand(0) }
    }

    /// What it asks of a budget, if it is worth making with room for `least_output` tokens.
    pub fn demand(&self, least_output: u64) -> Demand {
        let Model { profile, meter, .. } = &*self.model;
        let (counted, added) = self.size();
        let input = counted.saturating_add(added + HIDDEN_TOKENS);
        let reasons = profile.spec.is_some_and(|spec| spec.reasoning.supported);
        let most_output = meter.ceiling.min(MAX_LIMIT);
        let floor = if reasons { LEAST_REASONED_OUTPUT } else { LEAST_OUTPUT };
        Demand {
            input,
            least_output: least_output.max(floor).min(most_output),
            most_output,
            price: self.price(),
        }
    }

    /// What the provider is likely to count the request as.
    pub fn likely_input(&self) -> u64 {
        let (counted, added) = self.size();
        counted.saturating_add(added / USUAL_BYTES_PER_TOKEN)
    }

    pub fn limit_output(&mut self, tokens: u64) {
        self.limit = Some(tokens);
    }

    /// Whether its answer may end sooner than the model itself would end it.
    pub fn is_lowered(&self) -> bool {
        self.limit.is_some_and(|limit| limit < self.model.meter.ceiling)
    }

    /// Makes one attempt, which dropping the future cancels. After an error, the deltas that were
    /// reported belong to no reply.
    pub async fn send(mut self, on_delta: &mut (dyn FnMut(Delta<'_>) + Send)) -> Result<Reply, Failed> {
        let span = tracing::trace_span!(
            "model_call",
            otel.kind = "client",
            model = self.model(),
            purpose = self.request.purpose.unwrap_or("step"),
            outcome = Empty,
            tokens.input = Empty,
            tokens.output = Empty,
            tokens.cached = Empty
        );
        let (result, had_begun) = match self.post().await {
            Ok(response) => (self.model.receive(response, on_delta).await, true),
            Err(error) => (Err(error), false),
        };
        let result = result.map(|reply| self.take_in(reply));
        note_outcome(&span, &result);
        let Self { model, request, body, limit } = self;
        model.last_body = Some(body);
        result.map_err(|error| {
            let is_mended = limit.is_some_and(|limit| model.meter.learn_from(&error, limit));
            let error = if is_mended {
                Error { kind: ErrorKind::Transient, ..error }
            } else {
                model.learn_from(error, &request)
            };
            Failed { error, had_begun }
        })
    }

    async fn post(&self) -> Result<reqwest::Response, Error> {
        self.model.check_fit(&self.body)?;
        let bytes = match self.limit {
            Some(limit) => self.limited(limit).map_err(|error| self.model.unsendable(&error))?,
            None => self.body.bytes.clone(),
        };
        self.model.send(&self.request, self.body.betas.clone(), bytes).await
    }

    /// Prices a reply, and keeps its count of tokens for the next request.
    fn take_in(&mut self, mut reply: Reply) -> Reply {
        let is_counted = reply.usage.input > 0;
        let tokens = reply.usage.input.saturating_add(reply.usage.output);
        self.body.counted =
            if is_counted { Counted { weight: self.weight(), tokens } } else { self.body.counted };
        let meter = &mut self.model.meter;
        match meter.tariff {
            Tariff::Entered(price) => {
                reply.cost_usd = (is_counted || price.is_free()).then(|| usd(price.cost(reply.usage)));
            }
            _ if reply.cost_usd.is_some_and(|cost| cost > 0.0) => meter.has_billed = true,
            _ => {
                reply.cost_usd = reply.cost_usd.or(self.price().filter(|price| price.is_free()).map(|_| 0.0))
            }
        }
        reply
    }

    /// The tokens that the provider has counted of the request, and the weight of the rest.
    fn size(&self) -> (u64, u64) {
        let Counted { weight, tokens } = self.body.counted;
        (tokens, self.weight().saturating_sub(weight))
    }

    /// No text has more tokens than bytes, in any script. Images and PDFs weigh the most that they can count as.
    fn weight(&self) -> u64 {
        self.body.text_bytes() + self.body.media.tokens
    }

    /// The body with the limit where its wire has it. The prompt and the history keep their bytes.
    fn limited(&self, limit: u64) -> serde_json::Result<Bytes> {
        let Model { profile, meter, .. } = &*self.model;
        let mut fields: BTreeMap<&str, &RawValue> = serde_json::from_slice(&self.body.bytes)?;
        let with = |field: &'static str, inner: &str, tokens: u64| {
            let mut object: Value =
                fields.get(field).map_or(Ok(json!({})), |raw| serde_json::from_str(raw.get()))?;
            object[inner] = tokens.into();
            to_raw_value(&object).map(|object| (field, object))
        };
        let mut changes = vec![match profile.wire {
            Wire::Chat => (meter.field, to_raw_value(&limit)?),
            Wire::Responses => ("max_output_tokens", to_raw_value(&limit)?),
            Wire::Anthropic => (OLD_FIELD, to_raw_value(&limit)?),
            Wire::Gemini => with("generationConfig", "maxOutputTokens", limit)?,
        }];
        if profile.options["thinking"].get("budget_tokens").is_some() {
            changes.push(with("thinking", "budget_tokens", (limit / 2).min(THINKING_TOKENS.into()))?);
        }
        fields.extend(changes.iter().map(|(field, value)| (*field, &**value)));
        serde_json::to_vec(&fields).map(Bytes::from)
    }
}

fn note_outcome(span: &tracing::Span, result: &Result<Reply, Error>) {
    let outcome = match result {
        Ok(Reply { usage, .. }) => {
            // OpenTelemetry's integers are signed.
            span.record("tokens.input", usage.input.cast_signed());
            span.record("tokens.output", usage.output.cast_signed());
            span.record("tokens.cached", usage.cache_read.cast_signed());
            "ok"
        }
        Err(Error { kind: ErrorKind::RateLimited { .. }, .. }) => "rate-limited",
        Err(_) => "failed",
    };
    span.record("outcome", outcome);
}
