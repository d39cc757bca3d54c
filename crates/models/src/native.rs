//! A provider's own item for a part, stored without what the part holds already.
//!
//! The stored form is `{WIRE: item}`. In the item, a call's arguments are `null`, and a string
//! that the part's text holds is `{"$text": [start, end]}`.

use serde_json::{Value, json};
use workstead_core::provider::Wire;
use workstead_core::turn::Content;

const SPAN: &str = "$text";
/// A shorter string takes less room than a reference to it.
const MIN_SPAN_BYTES: usize = 24;
/// An item with no other keys can be rebuilt from its part.
const PLAIN_KEYS: &[&str] = &["type", "id", "name", "text", "function", "input", "caller"];

/// The wire's key in the stored form, and where its calls keep their arguments.
fn layout(wire: Wire) -> (&'static str, &'static str) {
    match wire {
        Wire::Chat => ("chat", "/function/arguments"),
        Wire::Responses => ("responses", "/arguments"),
        Wire::Anthropic => ("anthropic", "/input"),
        Wire::Gemini => ("gemini", "/functionCall/args"),
    }
}

/// What to store of `item`, if it says anything that `content` does not.
pub(crate) fn pack(wire: Wire, content: &Content, mut item: Value) -> Option<Value> {
    if item.as_object()?.keys().all(|key| PLAIN_KEYS.contains(&key.as_str())) {
        return None;
    }
    let (key, arguments) = layout(wire);
    match content {
        Content::Text { text } | Content::Reasoning { text } => refer(&mut item, text),
        Content::Call(_) => drop(item.pointer_mut(arguments).map(Value::take)),
    }
    Some(json!({key: item}))
}

/// The item again, unless it was made on another wire or no longer fits `content`.
pub(crate) fn unpack(wire: Wire, content: &Content, stored: &Value) -> Option<Value> {
    let (key, arguments) = layout(wire);
    let mut item = stored.get(key)?.clone();
    match content {
        Content::Text { text } | Content::Reasoning { text } => resolve(&mut item, text)?,
        Content::Call(call) => {
            if let Some(slot) = item.pointer_mut(arguments) {
                *slot = match wire {
                    Wire::Chat | Wire::Responses => call.arguments.to_string().into(),
                    Wire::Anthropic | Wire::Gemini => call.arguments.clone(),
                };
            }
        }
    }
    Some(item)
}

fn refer(value: &mut Value, text: &str) {
    match value {
        Value::String(piece) if piece.len() >= MIN_SPAN_BYTES => {
            if let Some(start) = text.find(piece.as_str()) {
                *value = json!({SPAN: [start, start + piece.len()]});
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| refer(item, text)),
        Value::Object(fields) => fields.values_mut().for_each(|field| refer(field, text)),
        _ => {}
    }
}

fn resolve(value: &mut Value, text: &str) -> Option<()> {
    if let Some(span) = value.get(SPAN) {
        let (start, end) = serde_json::from_value(span.clone()).ok()?;
        *value = text.get(start..end)?.into();
    }
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(|item| resolve(item, text)),
        Value::Object(fields) => fields.values_mut().try_for_each(|field| resolve(field, text)),
        _ => Some(()),
    }
}
