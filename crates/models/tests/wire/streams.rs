//! Odd but honest streams give the right reply.

use std::collections::HashSet;

use serde_json::{Value, json};
use workstead_core::provider::Wire;
use workstead_core::turn::{Content, Finish, Reply, Usage};
use workstead_models::Request;
use workstead_scripted::{calls, document, events, raw, raw_call, say};

use crate::{Chat, WIRES};

fn fragments(calls: &Value) -> Value {
    json!({"choices": [{"delta": {"tool_calls": calls}}]})
}

fn finish(reason: &str) -> Value {
    json!({"choices": [{"delta": {}, "finish_reason": reason}]})
}

fn text(text: &str) -> Value {
    json!({"choices": [{"delta": {"content": text}}]})
}

/// The calls as `[name, arguments]`, once their ids have proved distinct and they are all valid.
fn made(reply: &Reply) -> Value {
    let ids: HashSet<_> = reply.calls().map(|call| &call.id).filter(|id| !id.is_empty()).collect();
    assert_eq!(ids.len(), reply.calls().count(), "{reply:?}");
    assert!(reply.calls().all(|call| call.invalid.is_none()), "{reply:?}");
    reply.calls().map(|call| json!([call.name, call.arguments])).collect()
}

#[tokio::test]
async fn every_wire_gives_reasoning_text_calls_and_usage() {
    for wire in WIRES {
        let mut chat = Chat::new(wire).await;
        let script = calls([("read", json!({"path": "a"})), ("ls", json!({}))]);
        let reply =
            chat.ask(script.reasoning("Let me see").saying("I will look now").usage(120, 7)).await.unwrap();

        assert_eq!((&*chat.reasoning, &*chat.text), ("Let me see", "I will look now"), "{wire:?}");
        assert_eq!(reply.parts[0].content, Content::Reasoning { text: "Let me see".into() });
        assert_eq!(reply.text(), "I will look now");
        assert_eq!(made(&reply), json!([["read", {"path": "a"}], ["ls", {}]]));
        assert_eq!(reply.usage, Usage { input: 120, output: 7, ..Usage::default() });
        assert_eq!((&*reply.model, reply.finish, reply.cost_usd), ("acme/mock", Finish::Complete, Some(0.0)));
    }
}

#[tokio::test]
async fn fragments_make_the_right_calls_however_they_are_labelled() {
    let piece = |mut labels: Value, name: Option<&str>, arguments: &str| {
        labels["function"] = json!({"name": name, "arguments": arguments});
        labels
    };
    let (head, tail) = (r#"{"path":"#, r#""a"}"#);
    let cases = [
        ("no index", [json!({"id": "x"}), json!({}), json!({"id": "y"})]),
        ("no id", [json!({"index": 0}), json!({"index": 0}), json!({"index": 1})]),
        ("neither", [json!({}), json!({}), json!({})]),
        (
            "reused index",
            [json!({"index": 0, "id": "x"}), json!({"index": 0}), json!({"index": 0, "id": "y"})],
        ),
        ("reused id", [json!({"index": 0, "id": "x"}), json!({"index": 0}), json!({"index": 1, "id": "x"})]),
        (
            "empty id",
            [json!({"index": 1, "id": "x"}), json!({"index": 1, "id": ""}), json!({"index": 2, "id": "y"})],
        ),
    ];
    for (case, [first, more, second]) in cases {
        let pieces =
            [piece(first, Some("read"), head), piece(more, None, tail), piece(second, Some("ls"), "")];
        let apart = pieces.iter().map(|piece| fragments(&json!([piece]))).collect();
        for mut stream in [apart, vec![fragments(&json!(pieces))]] {
            stream.extend([finish("stop"), json!("[DONE]")]);
            let mut chat = Chat::new(Wire::Chat).await;
            let reply = chat.step(events(stream)).await;
            assert_eq!(made(&reply), json!([["read", {"path": "a"}], ["ls", {}]]), "{case}");

            let sent = chat.sent().await.messages();
            let ids = [0, 1].map(|at| &sent[2]["tool_calls"][at]["id"]);
            assert_eq!(ids, [&sent[3]["tool_call_id"], &sent[4]["tool_call_id"]], "{case}");
        }
    }
}

#[tokio::test]
async fn either_a_finish_reason_or_done_ends_a_chat_stream() {
    for ending in [finish("stop"), finish("eos_token"), json!("[DONE]")] {
        let reply = Chat::new(Wire::Chat).await.ask(events([text("Hi"), text("!"), ending])).await.unwrap();
        assert_eq!((&*reply.text(), reply.finish), ("Hi!", Finish::Complete));
    }
}

#[tokio::test]
async fn text_keeps_its_place_among_other_chunks() {
    let thought = json!({"choices": [{"delta": {"content": "b", "reasoning": "hm"}}]});
    let call = fragments(&json!([{"id": "x", "function": {"name": "ls", "arguments": "{}"}}]));
    let mut chat = Chat::new(Wire::Chat).await;
    let reply =
        chat.ask(events([text("a\n"), thought, text("c"), call, text("d"), finish("stop")])).await.unwrap();
    assert_eq!((&*chat.text, &*reply.text(), &*chat.reasoning), ("a\nbcd", "a\nbcd", "hm"));
    assert_eq!(reply.parts.last().unwrap().content, Content::Text { text: "d".into() });
}

/// The shortest stream that says `text`. It used 100 tokens, 60 of them cached, and made 30, 20 of
/// them reasoning.
fn shortest(wire: Wire, said: &str) -> Vec<Value> {
    match wire {
        Wire::Chat => {
            let usage = json!({
                "prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 130,
                "prompt_tokens_details": {"cached_tokens": 60},
            });
            vec![text(said), finish("stop"), json!({"choices": [], "usage": usage})]
        }
        Wire::Responses => {
            let usage = json!({"input_tokens": 100, "output_tokens": 30, "input_tokens_details": {"cached_tokens": 60}});
            vec![
                json!({"type": "response.output_text.delta", "output_index": 0, "delta": said}),
                json!({"type": "response.completed", "response": {"usage": usage}}),
            ]
        }
        Wire::Anthropic => vec![
            json!({"type": "message_start", "message": {"usage": {"input_tokens": 40, "cache_read_input_tokens": 60}}}),
            json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": said}}),
            json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 30}}),
        ],
        Wire::Gemini => vec![json!({
            "candidates": [{"content": {"parts": [{"text": said}]}, "finishReason": "STOP"}],
            "usageMetadata": {
                "promptTokenCount": 100, "cachedContentTokenCount": 60,
                "candidatesTokenCount": 10, "thoughtsTokenCount": 20,
            },
        })],
    }
}

#[tokio::test]
async fn usage_counts_cached_input_and_reasoning() {
    for wire in WIRES {
        let reply = Chat::new(wire).await.ask(events(shortest(wire, "Hi"))).await.unwrap();
        assert_eq!(reply.usage, Usage { input: 100, output: 30, cache_read: 60, cache_write: 0 }, "{wire:?}");
    }
}

#[tokio::test]
async fn split_characters_comments_and_crlf_do_not_change_the_text() {
    for wire in WIRES {
        let framed =
            shortest(wire, "日本語 🚀").into_iter().map(|event| format!(": ping\r\n\r\ndata: {event}"));
        // The last event has no blank line after it.
        let stream = framed.collect::<Vec<_>>().join("\r\n\r\n");
        let mut chat = Chat::new(wire).await;
        let reply = chat.ask(raw(stream.bytes().map(|byte| vec![byte]))).await.unwrap();
        assert_eq!(
            (&*chat.text, &*reply.text(), reply.usage.output),
            ("日本語 🚀", "日本語 🚀", 30),
            "{wire:?}"
        );
    }
}

#[tokio::test]
async fn a_server_that_does_not_stream_is_understood() {
    let whole =
        json!({"choices": [{"message": {"role": "assistant", "content": "Hi"}, "finish_reason": "stop"}]});
    let mut chat = Chat::new(Wire::Chat).await;
    assert_eq!(chat.ask(document(&whole)).await.unwrap().text(), "Hi");
    assert_eq!(chat.text, "Hi");
}

#[tokio::test]
async fn broken_arguments_are_marked_and_never_repaired() {
    let cases = [
        (r#"{"path": "/home/me/proj"#, "length", "cut off"),
        ("", "length", "cut off"),
        (r#"{"path": "a""#, "tool_calls", "not valid JSON"),
        ("path=a", "tool_calls", "not valid JSON"),
        ("[1]", "tool_calls", "not a JSON object"),
        (r#"{"path": "a"}"#, "content_filter", "stopped"),
    ];
    for wire in WIRES {
        for (arguments, finish, reason) in cases {
            let mut chat = Chat::new(wire).await;
            let reply = chat.step(raw_call("read", arguments, finish)).await;
            let call = reply.calls().next().unwrap();
            let invalid = call.invalid.as_deref().unwrap_or("valid");
            // Gemini sends arguments as JSON, so text there can only be a string.
            let reason =
                if wire == Wire::Gemini && reason == "not valid JSON" { "not a JSON object" } else { reason };
            assert!(invalid.contains(reason), "{wire:?} {arguments}: {invalid}");
            assert_eq!(call.arguments, json!({}));

            let sent = chat.sent().await.text();
            assert!(sent.contains("result 2") && !sent.contains("/home/me"), "{wire:?}: {sent}");
        }
    }
}

#[tokio::test]
async fn a_cut_or_filtered_answer_says_so() {
    for wire in WIRES {
        for (reason, finish) in [("length", Finish::Length), ("content_filter", Finish::Refused)] {
            let reply = Chat::new(wire).await.ask(say("So far").finish(reason)).await.unwrap();
            assert_eq!((&*reply.text(), reply.finish), ("So far", finish), "{wire:?}");
        }
    }
    let filters = ["RECITATION", "LANGUAGE", "ESCALATION", "PUP_LIMITED_DISABLED"];
    for (reason, finish) in
        filters.map(|it| (it, Finish::Refused)).into_iter().chain([("CONTINUATION", Finish::Length)])
    {
        let last =
            json!({"candidates": [{"content": {"parts": [{"text": "So far"}]}, "finishReason": reason}]});
        assert_eq!(
            Chat::new(Wire::Gemini).await.ask(events([last])).await.unwrap().finish,
            finish,
            "{reason}"
        );
    }
}

#[tokio::test]
async fn text_is_reported_as_it_arrives_and_a_dropped_call_leaves_the_model_usable() {
    for wire in WIRES {
        let mut chat = Chat::new(wire).await;
        let (held, _release) = say("First second").held();
        chat.server.play([held]);
        let (deltas, mut seen) = tokio::sync::mpsc::unbounded_channel();
        let mut on_delta = |delta: workstead_models::Delta<'_>| deltas.send(format!("{delta:?}")).unwrap();
        let Chat { model, system, turns, tools, images, .. } = &mut chat;
        let call = model.prepare(Request { system, turns, tools, images, purpose: None }).unwrap();
        tokio::select! {
            reply = call.send(&mut on_delta) => {
                panic!("{wire:?} ended early: {reply:?}")
            }
            first = seen.recv() => assert_eq!(first.unwrap(), r#"Text("First ")"#),
        }
        assert_eq!(chat.sent().await.text(), chat.server.requests()[0].text());
    }
}
