//! One answer in each provider's wire format.

use bytes::Bytes;
use serde_json::{Value, json};

const SIGNATURE: &str = "c2lnbmVk";

#[derive(Debug, Clone)]
pub(crate) struct Answer {
    pub reasoning: String,
    pub text: String,
    /// Each call's tool, and its arguments as text.
    pub calls: Vec<(String, String)>,
    pub finish: Option<String>,
    pub input: u64,
    pub output: u64,
}

impl Default for Answer {
    fn default() -> Self {
        let (reasoning, text, calls) = Default::default();
        Self { reasoning, text, calls, finish: None, input: 1000, output: 10 }
    }
}

/// One server-sent event.
pub(crate) fn frame(event: &Value) -> String {
    match (event.as_str(), event["type"].as_str()) {
        (Some(bare), _) => format!("data: {bare}\n\n"),
        (None, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
        (None, None) => format!("data: {event}\n\n"),
    }
}

/// Events gathered into chunks that each end with a piece of the answer.
#[derive(Default)]
struct Chunks {
    done: Vec<Bytes>,
    open: String,
}

impl Chunks {
    fn push(&mut self, event: &Value) {
        self.open.push_str(&frame(event));
    }

    fn send(&mut self, event: &Value) {
        self.push(event);
        self.done.push(std::mem::take(&mut self.open).into());
    }
}

impl Answer {
    pub fn render(&self, path: &str, number: usize) -> Vec<Bytes> {
        let mut out = Chunks::default();
        match path.rsplit(['/', ':']).next() {
            Some("responses") => self.responses(number, &mut out),
            Some("messages") => self.anthropic(number, &mut out),
            Some("streamGenerateContent") => self.gemini(&mut out),
            _ => self.chat(number, &mut out),
        }
        out.done
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.text.split_inclusive(' ')
    }

    fn calls(&self, number: usize) -> impl Iterator<Item = (String, &str, &str)> {
        let calls = self.calls.iter().enumerate();
        calls.map(move |(at, (tool, arguments))| (format!("call_{number}_{at}"), &**tool, &**arguments))
    }

    fn chat(&self, number: usize, out: &mut Chunks) {
        let chunk = |delta: Value| json!({"choices": [{"index": 0, "delta": delta}]});
        out.push(&chunk(json!({"role": "assistant"})));
        if !self.reasoning.is_empty() {
            out.push(&chunk(json!({"reasoning_content": self.reasoning})));
        }
        for word in self.words() {
            out.send(&chunk(json!({"content": word})));
        }
        for (index, (id, name, arguments)) in self.calls(number).enumerate() {
            let function = json!({"name": name, "arguments": arguments});
            let call = json!({"index": index, "id": id, "type": "function", "function": function});
            out.send(&chunk(json!({"tool_calls": [call]})));
        }
        let usual = if self.calls.is_empty() { "stop" } else { "tool_calls" };
        let finish = self.finish.as_deref().unwrap_or(usual);
        out.push(&json!({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}));
        let usage = json!({"prompt_tokens": self.input, "completion_tokens": self.output});
        out.push(&json!({"choices": [], "usage": usage}));
        out.send(&json!("[DONE]"));
    }

    fn responses(&self, number: usize, out: &mut Chunks) {
        let done = |item: Value| json!({"type": "response.output_item.done", "item": item});
        if !self.reasoning.is_empty() {
            out.push(&done(json!({
                "type": "reasoning", "id": format!("rs_{number}"), "encrypted_content": SIGNATURE,
                "summary": [{"type": "summary_text", "text": self.reasoning}],
            })));
        }
        if !self.text.is_empty() {
            let mut item = json!({"type": "message", "id": format!("msg_{number}"), "role": "assistant"});
            out.push(&json!({"type": "response.output_item.added", "item": item}));
            for word in self.words() {
                out.send(
                    &json!({"type": "response.output_text.delta", "item_id": item["id"], "delta": word}),
                );
            }
            item["content"] = json!([{"type": "output_text", "text": self.text}]);
            out.push(&done(item));
        }
        for (id, name, arguments) in self.calls(number) {
            out.send(&done(json!({
                "type": "function_call", "id": format!("fc_{id}"), "call_id": id,
                "name": name, "arguments": arguments,
            })));
        }
        let (kind, reason) = match self.finish.as_deref() {
            Some("length") => ("response.incomplete", Some("max_output_tokens")),
            Some("content_filter") => ("response.incomplete", Some("content_filter")),
            _ => ("response.completed", None),
        };
        let usage = json!({"input_tokens": self.input, "output_tokens": self.output});
        out.send(
            &json!({"type": kind, "response": {"usage": usage, "incomplete_details": {"reason": reason}}}),
        );
    }

    fn anthropic(&self, number: usize, out: &mut Chunks) {
        out.push(&json!({"type": "message_start", "message": {"usage": {"input_tokens": self.input}}}));
        let mut blocks = Vec::new();
        if !self.reasoning.is_empty() {
            let deltas = vec![
                json!({"type": "thinking_delta", "thinking": self.reasoning}),
                json!({"type": "signature_delta", "signature": SIGNATURE}),
            ];
            blocks.push((json!({"type": "thinking", "thinking": ""}), deltas));
        }
        if !self.text.is_empty() {
            let deltas = self.words().map(|word| json!({"type": "text_delta", "text": word})).collect();
            blocks.push((json!({"type": "text", "text": ""}), deltas));
        }
        for (id, name, arguments) in self.calls(number) {
            let deltas = vec![json!({"type": "input_json_delta", "partial_json": arguments})];
            blocks.push((json!({"type": "tool_use", "id": id, "name": name, "input": {}}), deltas));
        }
        for (index, (block, deltas)) in blocks.iter().enumerate() {
            out.push(&json!({"type": "content_block_start", "index": index, "content_block": block}));
            for delta in deltas {
                let event = json!({"type": "content_block_delta", "index": index, "delta": delta});
                if block["type"] == "thinking" { out.push(&event) } else { out.send(&event) }
            }
            out.push(&json!({"type": "content_block_stop", "index": index}));
        }
        let reason = match self.finish.as_deref() {
            Some("length") => "max_tokens",
            Some("content_filter") => "refusal",
            _ if self.calls.is_empty() => "end_turn",
            _ => "tool_use",
        };
        let usage = json!({"output_tokens": self.output});
        out.push(&json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}));
        out.send(&json!({"type": "message_stop"}));
    }

    fn gemini(&self, out: &mut Chunks) {
        let chunk = |part: Value| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]});
        let mut signature = (!self.reasoning.is_empty()).then_some(SIGNATURE);
        let mut signed = |mut part: Value| {
            if let Some(signature) = signature.take() {
                part["thoughtSignature"] = signature.into();
            }
            chunk(part)
        };
        if !self.reasoning.is_empty() {
            out.push(&chunk(json!({"text": self.reasoning, "thought": true})));
        }
        for word in self.words() {
            let part = json!({"text": word});
            out.send(&if self.calls.is_empty() { signed(part) } else { chunk(part) });
        }
        for (name, arguments) in &self.calls {
            let args = serde_json::from_str(arguments).unwrap_or_else(|_| json!(arguments));
            out.send(&signed(json!({"functionCall": {"name": name, "args": args}})));
        }
        let reason = match self.finish.as_deref() {
            Some("length") => "MAX_TOKENS",
            Some("content_filter") => "SAFETY",
            _ => "STOP",
        };
        let usage = json!({"promptTokenCount": self.input, "candidatesTokenCount": self.output});
        out.send(&json!({"candidates": [{"finishReason": reason}], "usageMetadata": usage}));
    }
}
