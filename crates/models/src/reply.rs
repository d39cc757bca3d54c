//! rig's response as a reply that is safe to act on.

use rig_core::completion::{self, CompletionResponse, FinishReason};
use rig_core::message::{AssistantContent, ToolCall};
use serde_json::{Value, json};
use workstead_core::provider::Wire;
use workstead_core::turn::{Call, Content, Finish, Part, Reply, Usage};

use crate::native;
use crate::profile::Profile;

/// Words in the finish reasons with which chat servers give up half way.
const FAILURE_WORDS: &[&str] = &["error", "abort", "cancel", "fail", "insufficient", "malformed", "timeout"];
/// The filters that rig does not know as such.
const FILTERS: &[&str] =
    &["RECITATION", "IMAGE_RECITATION", "LANGUAGE", "ESCALATION", "PUP_LIMITED_DISABLED", "sensitive"];

/// The reply, or the provider's reason for not finishing it.
pub(crate) fn from_response(profile: &Profile, response: CompletionResponse) -> Result<Reply, String> {
    let finish = finish(profile.wire, &response)?;
    let cost_usd = response.usage.cost.map(|cost| cost.total + billed_upstream(&response.raw["usage"]));
    let last = response.choice.len().saturating_sub(1);
    let blocks = response.choice.into_iter().enumerate();
    Ok(Reply {
        model: profile.id.clone(),
        parts: blocks.filter_map(|(at, block)| part(profile.wire, block, finish, at == last)).collect(),
        finish,
        usage: usage(&response.usage),
        cost_usd,
    })
}

/// With a person's own key for the maker, OpenRouter's `cost` is only its fee.
fn billed_upstream(usage: &Value) -> f64 {
    if usage["is_byok"] != true {
        return 0.0;
    }
    let cost = |name: &str| usage["cost_details"][name].as_f64().filter(|cost| *cost >= 0.0);
    let parts = ["upstream_inference_prompt_cost", "upstream_inference_completions_cost"];
    cost("upstream_inference_cost").unwrap_or_else(|| parts.into_iter().filter_map(cost).sum())
}

/// OpenRouter reports this failure of Gemini's as a stop, once reasoning has been sent.
fn is_malformed(response: &CompletionResponse) -> bool {
    let reason = || response.raw["choices"][0]["native_finish_reason"].as_str();
    response.choice.iter().all(|block| matches!(block, AssistantContent::Reasoning(_)))
        && reason().is_some_and(|reason| reason.eq_ignore_ascii_case("malformed_response"))
}

fn finish(wire: Wire, response: &CompletionResponse) -> Result<Finish, String> {
    let failed = |reason: &str| {
        // Gemini has a word for every way of failing, and one for success.
        wire == Wire::Gemini || FAILURE_WORDS.iter().any(|word| reason.to_lowercase().contains(word))
    };
    match (response.finish_reason(), &response.error) {
        (Some(FinishReason::ContentFilter), _) => Ok(Finish::Refused),
        (Some(FinishReason::Other(reason)), _) if FILTERS.contains(&&*reason) => Ok(Finish::Refused),
        (Some(FinishReason::Other(reason)), _) if reason == "CONTINUATION" => Ok(Finish::Length),
        (_, Some(error)) => Err(error.clone()),
        (Some(FinishReason::Length), None) => Ok(Finish::Length),
        (Some(FinishReason::Other(reason)), None) if failed(&reason) => Err(reason),
        _ if is_malformed(response) => Err("the reply was malformed".to_owned()),
        // A model may have nothing to add, but then it has still read something.
        _ if response.choice.is_empty() && response.usage.input_tokens.unwrap_or(0) == 0 => {
            Err("the reply held nothing".to_owned())
        }
        _ => Ok(Finish::Complete),
    }
}

fn part(wire: Wire, block: AssistantContent, finish: Finish, is_last: bool) -> Option<Part> {
    let (content, item) = match block {
        AssistantContent::Text(text) => (Content::Text { text: text.text }, text.native),
        AssistantContent::Reasoning(reasoning) => {
            (Content::Reasoning { text: reasoning.text }, reasoning.native)
        }
        AssistantContent::ToolCall(mut made) => {
            let item = made.native.take();
            (Content::Call(call(made, finish, is_last)), item)
        }
        _ => return None,
    };
    let native = item.and_then(|item| native::pack(wire, &content, item.item));
    let empty = matches!(&content, Content::Text { text } | Content::Reasoning { text } if text.is_empty());
    (!empty || native.is_some()).then_some(Part { content, native })
}

fn call(made: ToolCall, finish: Finish, is_last: bool) -> Call {
    let ToolCall { id, function, .. } = made;
    let invalid = match (finish, &function.invalid_arguments) {
        (Finish::Refused, _) => Some("the provider stopped the reply that held this call".to_owned()),
        // Arguments that never began look like none at all.
        (Finish::Length, text) if text.is_some() || is_last && function.arguments.is_empty() => {
            Some("the arguments were cut off by the output limit".to_owned())
        }
        (_, Some(text)) => Some(match serde_json::from_str::<Value>(text) {
            Err(error) => format!("the arguments are not valid JSON: {error}"),
            Ok(_) => "the arguments are not a JSON object".to_owned(),
        }),
        (_, None) => None,
    };
    // rig completes broken arguments, which would then pass for what the model meant.
    let arguments = if invalid.is_some() { json!({}) } else { function.arguments.into() };
    Call { id: id.wire().into_owned(), name: function.name.into(), arguments, invalid }
}

fn usage(reported: &completion::Usage) -> Usage {
    let input = reported.input_tokens.unwrap_or(0);
    // xAI counts reasoning in the total, but not in the output.
    let generated = reported.input_tokens.and(reported.total_tokens).unwrap_or(0).saturating_sub(input);
    Usage {
        input,
        output: reported.output_tokens.unwrap_or(0).max(generated),
        cache_read: reported.cached_input_tokens.unwrap_or(0),
        cache_write: reported.cache_creation_input_tokens.unwrap_or(0),
    }
}

/// Prices depend on the host, so a local server cannot show them.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::Provider;
    use crate::decode::Decoder;

    async fn cost(base_url: &str, name: &str, usage: &Value) -> Option<f64> {
        let provider =
            Provider { name: "test".into(), wire: Wire::Chat, base_url: base_url.into(), key: None };
        let profile = Profile::new(&provider, name, "chat");
        let mut decoder = Decoder::new(&profile).unwrap();
        let last =
            json!({"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}], "usage": usage});
        decoder.frame(last.to_string(), &mut |_| {}).unwrap();
        from_response(&profile, decoder.finish(&mut |_| {}).await.unwrap()).unwrap().cost_usd
    }

    #[tokio::test]
    async fn a_cost_is_reported_or_listed_or_unknown() {
        let million = 1_000_000;
        let mut usage = json!({
            "prompt_tokens": 3 * million, "completion_tokens": million,
            "prompt_tokens_details": {"cached_tokens": 2 * million},
        });
        // $2 for the fresh input, twice $0.50 for the cached, and $8 for the output.
        assert_eq!(cost("https://api.openai.com/v1", "gpt-4.1", &usage).await, Some(11.0));
        assert_eq!(cost("https://api.openai.com/v1", "gpt-unheard-of", &usage).await, None);
        assert_eq!(cost("https://api.openai.com/v1", "gpt-4.1", &Value::Null).await, None);
        assert_eq!(cost("https://gateway.example/v1", "gpt-4.1", &usage).await, None);
        usage["cost"] = json!(0.25);
        assert_eq!(cost("https://openrouter.ai/api/v1", "openai/gpt-4.1", &usage).await, Some(0.25));
        for (is_byok, upstream, total) in
            [(false, json!(5), 0.25), (true, json!(5), 5.25), (true, Value::Null, 3.25)]
        {
            usage["is_byok"] = is_byok.into();
            usage["cost_details"] = json!({
                "upstream_inference_cost": upstream,
                "upstream_inference_prompt_cost": 1, "upstream_inference_completions_cost": 2,
            });
            assert_eq!(cost("https://openrouter.ai/api/v1", "openai/gpt-4.1", &usage).await, Some(total));
        }
    }
}
