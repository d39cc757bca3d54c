//! What is asked of each provider, and where.

use serde_json::{Value, json};
use workstead_core::provider::Wire;
use workstead_models::{ErrorKind, Provider};
use workstead_scripted::{call, refuse, say};

use crate::{Chat, KEY, WIRES, provider};

async fn body(wire: Wire, name: &str) -> Value {
    Chat::with_model(wire, name).await.sent().await.body
}

#[tokio::test]
async fn each_wire_has_its_route_and_its_header_for_the_key() {
    let bearer = format!("Bearer {KEY}");
    let cases = [
        (Wire::Chat, "/v1", "/v1/chat/completions", "authorization", &*bearer),
        (Wire::Responses, "/v1", "/v1/responses", "authorization", &*bearer),
        (Wire::Anthropic, "/v1", "/v1/messages", "x-api-key", KEY),
        (Wire::Gemini, "/v1beta", "/v1beta/models/mock:streamGenerateContent", "x-goog-api-key", KEY),
    ];
    for (wire, version, route, header, value) in cases {
        let mut chat = Chat::new(wire).await;
        for pasted in [version, &format!("{version}/"), route.trim_end_matches("/mock:streamGenerateContent")]
        {
            let base_url = format!("{}/proxy{pasted}?tenant=7", chat.server.url());
            chat.use_model(&Provider { base_url, ..provider(&chat.server, wire) }, "mock");
            let sent = chat.sent().await;
            assert_eq!((&*sent.path, sent.header(header)), (&*format!("/proxy{route}"), Some(value)));
            assert_eq!(sent.query, if wire == Wire::Gemini { "tenant=7&alt=sse" } else { "tenant=7" });
            assert_eq!(sent.header("x-workstead-purpose"), None);
        }
        chat.use_model(&Provider { key: None, ..provider(&chat.server, wire) }, "mock");
        chat.purpose = Some("compaction");
        let sent = chat.sent().await;
        assert_eq!((sent.header(header), sent.header("x-workstead-purpose")), (None, Some("compaction")));
    }
}

#[tokio::test]
async fn an_unknown_chat_server_gets_only_the_common_fields() {
    let parameters = json!({"type": "object", "properties": {"path": {"type": "string"}}});
    let expected = json!({
        "model": "mock",
        "stream": true,
        "stream_options": {"include_usage": true},
        "tools": [{"type": "function", "function": {"name": "read", "description": "Reads a file.", "parameters": parameters}}],
        "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}],
    });
    assert_eq!(body(Wire::Chat, "mock").await, expected);
}

#[tokio::test]
async fn each_request_starts_with_the_bytes_of_the_one_before_on_one_connection() {
    for wire in WIRES {
        let mut chat = Chat::new(wire).await;
        chat.step(call("read", json!({"path": "a"})).reasoning("First a")).await;
        chat.step(call("read", json!({"path": "b"})).saying("Now b")).await;
        chat.step(say("Both read")).await;
        // The next run has a model of its own, which encodes everything afresh.
        chat.use_model(&provider(&chat.server, wire), "mock");
        chat.user("Thanks");
        chat.step(say("Welcome")).await;

        let sent = chat.server.requests();
        for pair in sent.windows(2) {
            let before = pair[0].text();
            assert!(pair[1].text().starts_with(before.strip_suffix("]}").unwrap()), "{wire:?}: {before}");
        }
        assert_eq!([sent[1].peer, sent[2].peer], [sent[0].peer; 2]);
    }
}

#[tokio::test]
async fn a_change_of_prompt_tools_or_history_is_sent() {
    for wire in WIRES {
        let mut chat = Chat::new(wire).await;
        chat.step(say("Hi")).await;
        chat.system = "Be kind.";
        assert!(chat.sent().await.text().contains("Be kind."));
        chat.tools[0].description = "Opens a file.".into();
        assert!(chat.sent().await.text().contains("Opens a file."));
        chat.turns.clear();
        chat.user("A summary");
        chat.user("Go on");
        let sent = chat.sent().await.text();
        assert!(sent.contains("A summary") && !sent.contains("Hello"));
    }
}

#[tokio::test]
async fn anthropic_gets_an_output_limit_breakpoints_and_thinking() {
    let mut chat = Chat::with_model(Wire::Anthropic, "claude-opus-5-5").await;
    let sent = chat.sent().await;
    assert_eq!(sent.header("anthropic-version"), Some("2023-06-01"));
    assert!(sent.header("anthropic-beta").unwrap().starts_with("thinking-binding"));
    assert_eq!(sent.body["max_tokens"], 32_000);
    assert_eq!(
        [&sent.body["thinking"]["type"], &sent.body["thinking"]["display"]],
        ["adaptive", "summarized"]
    );
    for marked in [&sent.body, &sent.body["system"][0], &sent.body["tools"][0]] {
        assert_eq!(marked["cache_control"]["type"], "ephemeral");
    }
    assert_eq!(chat.model.context_window(), Some(1_000_000));

    let older = body(Wire::Anthropic, "claude-haiku-4-5-20251001").await;
    assert_eq!(older["thinking"], json!({"type": "enabled", "budget_tokens": 8000}));
    let unknown = body(Wire::Anthropic, "mock").await;
    assert_eq!((&unknown["max_tokens"], unknown.get("thinking")), (&json!(8192), None));
    assert_eq!(Chat::new(Wire::Anthropic).await.model.context_window(), None);
}

#[tokio::test]
async fn openrouter_caches_claude_and_shows_its_reasoning() {
    let mut chat = Chat::new(Wire::Chat).await;
    let openrouter = Provider { name: "openrouter".into(), ..provider(&chat.server, Wire::Chat) };
    chat.use_model(&openrouter, "anthropic/claude-sonnet-4.5");
    let body = chat.sent().await.body;
    assert_eq!(body["reasoning"], json!({"enabled": true}));
    for marked in [&body, &body["messages"][0]["content"][0]] {
        assert_eq!(marked["cache_control"], json!({"type": "ephemeral"}));
    }
    chat.use_model(&openrouter, "openai/gpt-4.1");
    let sent = chat.sent().await.text();
    assert!(!sent.contains("cache_control") && !sent.contains("reasoning"), "{sent}");
}

#[tokio::test]
async fn responses_is_stateless_and_reasons_where_it_can() {
    let mut chat = Chat::with_model(Wire::Responses, "gpt-5").await;
    let sent = chat.sent().await.body;
    assert_eq!((&sent["store"], &sent["instructions"]), (&json!(false), &json!("Be brief.")));
    assert_eq!(sent["include"], json!(["reasoning.encrypted_content"]));
    assert_eq!(sent["reasoning"]["summary"], "auto");

    let unverified = refuse(400, "Your organization must be verified to generate reasoning summaries.");
    assert_eq!(chat.ask(unverified).await.unwrap_err().kind, ErrorKind::Transient);
    assert_eq!(chat.sent().await.body["reasoning"].get("summary"), None);

    let plain = body(Wire::Responses, "gpt-4.1").await;
    assert_eq!((&plain["store"], plain.get("reasoning"), plain.get("include")), (&json!(false), None, None));
}

#[tokio::test]
async fn gemini_is_asked_for_thoughts_where_it_has_them() {
    let thinking = body(Wire::Gemini, "models/gemini-2.5-pro").await;
    assert_eq!(thinking["generationConfig"], json!({"thinkingConfig": {"includeThoughts": true}}));
    assert_eq!(thinking["systemInstruction"]["parts"][0]["text"], "Be brief.");
    assert_eq!(body(Wire::Gemini, "gemini-2.0-flash").await.get("generationConfig"), None);
}

#[tokio::test]
async fn a_schema_is_sent_as_a_plain_object() {
    let kind = |name: &str| json!({"properties": {"kind": {"const": name}, name: {"type": "string"}}});
    let either = json!({"$schema": "draft", "oneOf": [kind("file"), kind("url")]});
    let merged = json!({
        "kind": {"anyOf": [{"const": "file"}, {"const": "url"}]},
        "file": {"type": "string"},
        "url": {"type": "string"},
    });
    let places = [
        "/tools/0/function/parameters",
        "/tools/0/parameters",
        "/tools/0/input_schema",
        "/tools/0/functionDeclarations/0/parametersJsonSchema",
    ];
    for (wire, place) in WIRES.into_iter().zip(places) {
        let mut chat = Chat::new(wire).await;
        for (schema, properties) in [(&either, &merged), (&json!(true), &json!({}))] {
            chat.tools[0].parameters = schema.clone().into();
            let expected = json!({"type": "object", "properties": properties});
            assert_eq!(chat.sent().await.body.pointer(place), Some(&expected));
        }
    }
}
