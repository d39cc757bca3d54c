//! Failures are sorted by what to do next, and half an answer is one of them.

use std::time::Duration;

use serde_json::json;
use workstead_core::provider::Wire;
use workstead_models::ErrorKind::{
    self, BadKey, Busy, ContextTooLong, Declined, NoCredit, RateLimited, Rejected, Transient, UnknownModel,
};
use workstead_models::{Client, Provider};
use workstead_scripted::{Scripted, call, document, events, raw, refuse, say};

use crate::{Chat, KEY, WIRES, provider};

fn limited(seconds: f64) -> ErrorKind {
    RateLimited { retry_after: Some(Duration::from_secs_f64(seconds)) }
}

#[tokio::test]
async fn refusals_are_classified_and_sent_once() {
    let coded = |status, error| document(&json!({"error": error})).status(status);
    let quota = "You exceeded your current quota, please check your plan and billing details.";
    let cases = [
        (refuse(401, "No"), BadKey),
        (refuse(400, "API key not valid. Please pass a valid API key."), BadKey),
        (refuse(403, "Your key lacks permission"), BadKey),
        (refuse(404, "The model `mock` does not exist"), UnknownModel),
        (coded(404, json!({"type": "not_found_error", "message": "model: mock"})), UnknownModel),
        (refuse(400, "mock is not a valid model ID"), UnknownModel),
        (refuse(402, "Pay"), NoCredit),
        (refuse(403, "Key limit exceeded"), NoCredit),
        (coded(429, json!({"code": "insufficient_quota", "message": quota})), NoCredit),
        (refuse(400, "Your credit balance is too low"), NoCredit),
        (coded(400, json!({"code": "context_length_exceeded", "message": "No"})), ContextTooLong),
        (refuse(400, "prompt is too long: 210000 tokens > 200000 maximum"), ContextTooLong),
        (refuse(400, "The input token count (2000000) exceeds the maximum"), ContextTooLong),
        (refuse(400, "request (900 tokens) exceeds the available context size"), ContextTooLong),
        (refuse(400, "Input length 9000 exceeds the maximum allowed input length of 8000"), ContextTooLong),
        (refuse(400, "Range of input length should be [1, 8000]"), ContextTooLong),
        (refuse(400, "prompt token count of 9000 exceeds the limit of 8000"), ContextTooLong),
        (refuse(400, "Prompt exceeds max length"), ContextTooLong),
        (refuse(400, "decoded body exceeds 1000 bytes"), ContextTooLong),
        (refuse(413, "Too big"), ContextTooLong),
        (refuse(429, "Slow down"), RateLimited { retry_after: None }),
        (refuse(429, "Slow down").header("retry-after", 7), limited(7.0)),
        (refuse(429, "Slow down").header("retry-after", -1), RateLimited { retry_after: None }),
        (refuse(429, "Slow down").header("retry-after-ms", 250), limited(0.25)),
        (refuse(429, "Slow down").header("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"), limited(0.0)),
        (
            coded(
                429,
                json!({"status": "RESOURCE_EXHAUSTED", "message": quota, "details": [{"retryDelay": "9s"}]}),
            ),
            limited(9.0),
        ),
        (refuse(500, "Oops"), Transient),
        (refuse(529, "Overloaded"), Transient),
        (refuse(503, "Down").header("retry-after", 40), Busy { retry_after: Duration::from_secs(40) }),
        (refuse(500, "Oops").header("x-should-retry", false), Declined),
        (refuse(400, "Not yet").header("x-should-retry", true), Transient),
        (raw(["<html>Bad gateway</html>"]).status(502), Transient),
        (refuse(408, "Too slow"), Transient),
        (refuse(400, "temperature must be a number"), Rejected),
        (raw(["404 page not found"]).status(404), Rejected),
        (raw(["<html>Sign in</html>"]).header("content-type", "text/html"), Rejected),
    ];
    for wire in WIRES {
        let mut chat = Chat::new(wire).await;
        for (reply, kind) in cases.clone() {
            let error = chat.ask(reply).await.unwrap_err();
            assert_eq!(error.kind, kind, "{wire:?}: {error}");
            assert!(error.message.contains("acme") && !error.message.contains("<html>"), "{error}");
        }
        let sent = chat.server.requests();
        assert_eq!(sent.len(), cases.len());
        assert!(sent.iter().all(|request| request.text() == sent[0].text()));
    }
}

#[tokio::test]
async fn a_message_names_the_setting_and_hides_the_key() {
    let mut chat = Chat::new(Wire::Chat).await;
    chat.use_model(&Provider { name: "openai".into(), ..provider(&chat.server, Wire::Chat) }, "mock");
    let echo = format!("Incorrect API key provided: {KEY}\n{}", "é".repeat(100_000));
    let message = chat.ask(refuse(401, &echo)).await.unwrap_err().message;
    assert!(message.contains("OPENAI_API_KEY") && message.contains("provided: [key] é"), "{message}");
    assert!(!message.contains(KEY) && message.chars().count() < 700);
}

#[tokio::test]
async fn half_an_answer_is_never_a_reply() {
    for wire in WIRES {
        let start = match wire {
            Wire::Chat => json!({"choices": [{"delta": {"content": "Half "}}]}),
            Wire::Responses => json!({"type": "response.output_text.delta", "delta": "Half "}),
            Wire::Anthropic => {
                json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Half "}})
            }
            Wire::Gemini => json!({"candidates": [{"content": {"parts": [{"text": "Half "}]}}]}),
        };
        let error = json!({"message": "Overloaded"});
        let failure = match wire {
            Wire::Chat | Wire::Gemini => json!({"error": error}),
            Wire::Responses => json!({"type": "response.failed", "response": {"error": error}}),
            Wire::Anthropic => json!({"type": "error", "error": error}),
        };
        let mut chat = Chat::new(wire).await;
        for (reply, cause) in [
            (say("Half an answer").dies(), "broke off"),
            (call("read", json!({})).saying("Half way").dies(), "broke off"),
            (events([start.clone()]), "broke off"),
            (events([start.clone(), json!(r#"{"cut": "#)]), "cannot be read"),
            (events([start, failure, json!("[DONE]")]), "Overloaded"),
        ] {
            let error = chat.ask(reply).await.unwrap_err();
            assert_eq!((error.kind, &*chat.text), (Transient, "Half "), "{wire:?}: {error}");
            assert!(error.message.contains(cause), "{wire:?}: {error}");
        }
        assert_eq!(chat.ask(events([json!("[DONE]")])).await.unwrap_err().kind, Transient);
        assert_eq!(chat.ask(say("A whole answer")).await.unwrap().text(), "A whole answer");
    }
}

#[tokio::test]
async fn a_reply_with_neither_words_nor_usage_is_no_answer() {
    let opening = json!({"choices": [{"delta": {"role": "assistant"}}]});
    for reply in [events([]), events([opening, json!("[DONE]")]), document(&json!({"choices": []}))] {
        assert_eq!(Chat::new(Wire::Chat).await.ask(reply).await.unwrap_err().kind, Transient);
    }
}

#[tokio::test]
async fn a_failure_inside_a_success_is_classified() {
    let ended = |reason| json!({"choices": [{"delta": {"content": ""}, "finish_reason": reason}]});
    let mut out_of_credit = ended("error");
    out_of_credit["error"] = json!({"code": 402, "message": "Top up"});
    let mut malformed = ended("stop");
    malformed["choices"][0]["native_finish_reason"] = "MALFORMED_RESPONSE".into();
    malformed["choices"][0]["delta"]["reasoning"] = "Let me see".into();
    let coded = |code, message| json!({"type": "error", "code": code, "message": message});
    let cases = [
        (Wire::Chat, malformed, Transient),
        (Wire::Responses, coded("rate_limit_exceeded", "Please try again in 11.5s. See"), limited(11.5)),
        (Wire::Responses, coded("rate_limit_exceeded", "Try again in 35 seconds."), limited(35.0)),
        (
            Wire::Responses,
            coded("rate_limit_exceeded", "Try again in 28ms."),
            RateLimited { retry_after: None },
        ),
        (Wire::Responses, coded("server_error", "Oops"), Transient),
        (Wire::Responses, coded("bio_policy", "No"), Rejected),
        (Wire::Responses, coded("misalignment_policy_violation", "No"), Rejected),
        (Wire::Responses, coded("data_residency_mismatch", "No"), Rejected),
        (Wire::Responses, coded("image_too_small", "No"), Rejected),
        (Wire::Chat, ended("error"), Transient),
        (Wire::Chat, ended("insufficient_system_resource"), Transient),
        (Wire::Chat, out_of_credit, NoCredit),
        (Wire::Responses, json!({"type": "error", "code": "context_length_exceeded"}), ContextTooLong),
        (
            Wire::Anthropic,
            json!({"type": "error", "error": {"type": "rate_limit_error"}}),
            RateLimited { retry_after: None },
        ),
        (Wire::Gemini, json!({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}), Transient),
        (Wire::Gemini, json!({"promptFeedback": {"blockReason": "SAFETY"}}), Rejected),
    ];
    for (wire, event, kind) in cases {
        for reply in [document(&event), events([event.clone()])] {
            assert_eq!(Chat::new(wire).await.ask(reply).await.unwrap_err().kind, kind, "{event}");
        }
    }
}

#[tokio::test]
async fn silence_ends_the_attempt() {
    let client = Client::with_silence_timeout(Duration::from_millis(50));
    let mut chat = Chat::new(Wire::Chat).await;
    let (held, _release) = say("First second").held();
    // A listener that never accepts is silent before the headers too.
    let mute = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    for base_url in [chat.server.url(), format!("http://{}", mute.local_addr().unwrap())] {
        chat.model = client.model(&Provider { base_url, ..provider(&chat.server, Wire::Chat) }, "mock", "");
        let error = chat.ask(held.clone()).await.unwrap_err();
        assert_eq!(error.kind, Transient);
        assert!(error.message.contains("silent"), "{error}");
    }
}

#[tokio::test]
async fn a_server_that_is_down_is_named() {
    let mut chat = Chat::new(Wire::Chat).await;
    // Bound but not listening: the port stays ours, and refuses connections.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let base_url = format!("http://{}", closed.local_addr().unwrap());
    chat.use_model(&Provider { base_url: base_url.clone(), ..provider(&chat.server, Wire::Chat) }, "mock");
    let error = chat.ask(say("unheard")).await.unwrap_err();
    assert_eq!(error.kind, Transient);
    assert!(error.message.contains("cannot be reached") && !error.message.contains(&base_url), "{error}");
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Scripted::start().await;
    let mut chat = Chat::new(Wire::Anthropic).await;
    let error = chat.ask(refuse(307, "Moved").header("location", elsewhere.url())).await.unwrap_err();
    assert_eq!((error.kind, elsewhere.requests().len()), (Rejected, 0));
    assert!(error.message.contains("redirects"), "{error}");
}

#[tokio::test]
async fn an_endless_event_is_cut_off() {
    let line = bytes::Bytes::from(format!("data: {}\n", "x".repeat(1 << 20)));
    let error = Chat::new(Wire::Chat).await.ask(raw(vec![line; 20])).await.unwrap_err();
    assert_eq!(error.kind, Rejected);
    assert!(error.message.contains("16 MiB"), "{error}");
}

#[tokio::test]
async fn settings_that_cannot_work_send_nothing() {
    let mut chat = Chat::new(Wire::Chat).await;
    let good = provider(&chat.server, Wire::Chat);
    for (bad, kind, cause) in [
        (Provider { base_url: "localhost:11434".into(), ..good.clone() }, Rejected, "base URL"),
        (Provider { key: Some("sk-one\nsk-two".into()), ..good }, BadKey, "line break"),
    ] {
        chat.use_model(&bad, "mock");
        let error = chat.ask(say("unheard")).await.unwrap_err();
        assert!(error.kind == kind && error.message.contains(cause), "{error}");
    }
    assert!(chat.server.requests().is_empty());
}
