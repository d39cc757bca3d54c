//! Finding providers and their models.

use serde_json::json;
use workstead_core::provider::Wire;
use workstead_models::{Client, ErrorKind, Provider, pick_default, providers_from_env};
use workstead_scripted::{Scripted, document, refuse};

use crate::{KEY, WIRES, provider};

fn from_env(vars: &[(&str, &str)]) -> Vec<String> {
    let var = |name: &str| vars.iter().find(|(set, _)| *set == name).map(|(_, value)| (*value).to_owned());
    let describe =
        |Provider { name, wire, base_url, key }| format!("{name} {wire:?} {base_url} {}", key.is_some());
    providers_from_env(var).into_iter().map(describe).collect()
}

#[test]
fn the_environment_gives_providers() {
    assert!(from_env(&[("OPENAI_API_KEY", " ")]).is_empty());
    assert_eq!(
        from_env(&[("OPENAI_API_KEY", "k"), ("OPENROUTER_API_KEY", "k"), ("GEMINI_API_KEY", "k")]),
        [
            "openai Responses https://api.openai.com/v1 true",
            "gemini Gemini https://generativelanguage.googleapis.com true",
            "openrouter Chat https://openrouter.ai/api/v1 true",
            "openai-responses Responses https://api.openai.com/v1 true",
        ]
    );
    assert_eq!(
        from_env(&[("OPENAI_BASE_URL", "http://box/v1"), ("ANTHROPIC_BASE_URL", "http://box")]),
        [
            "openai Chat http://box/v1 false",
            "anthropic Anthropic http://box false",
            "openai-responses Responses http://box/v1 false",
        ]
    );
}

#[tokio::test]
async fn listing_sends_the_key_and_fails_on_a_bad_one() {
    for (wire, path) in WIRES.into_iter().zip(["/models", "/models", "/v1/models", "/v1beta/models"]) {
        let server = Scripted::start().await;
        let provider = provider(&server, wire);
        assert_eq!(Client::new().list_models(&provider).await.unwrap(), ["mock"]);
        let sent = &server.gets()[0];
        assert_eq!(sent.path, path);
        assert!(sent.headers.values().any(|value| value.to_str().unwrap().ends_with(KEY)));
        assert!(!format!("{provider:?}").contains(KEY));

        server.respond_to_gets(|_| refuse(401, "No"));
        assert_eq!(Client::new().list_models(&provider).await.unwrap_err().kind, ErrorKind::BadKey);
        server.respond_to_gets(|_| refuse(404, "Cannot GET /models"));
        assert!(Client::new().list_models(&provider).await.unwrap_err().message.contains("base URL"));
    }
}

#[tokio::test]
async fn openrouters_public_list_does_not_vouch_for_a_key() {
    let server = Scripted::start().await;
    server.respond_to_gets(|sent| match &*sent.path {
        "/key" => refuse(401, "No auth credentials found"),
        _ => document(&json!({"data": [{"id": "public"}]})),
    });
    let openrouter = Provider { name: "openrouter".into(), ..provider(&server, Wire::Chat) };
    assert_eq!(Client::new().list_models(&openrouter).await.unwrap_err().kind, ErrorKind::BadKey);
}

#[tokio::test]
async fn listing_reads_every_page_and_keeps_chat_models() {
    let server = Scripted::start().await;
    server.respond_to_gets(|sent| {
        let gemini = |name, method| json!({"name": name, "supportedGenerationMethods": [method]});
        document(&match &*sent.query {
            "limit=1000" => json!({"data": [{"id": "a"}], "has_more": true, "last_id": "a"}),
            "limit=1000&after_id=a" => json!({"data": [{"id": "b"}], "has_more": false, "last_id": "b"}),
            "pageSize=1000" => json!({"models": [gemini("models/a", "generateContent")], "nextPageToken": "p+2"}),
            "pageSize=1000&pageToken=p%2B2" => {
                json!({"models": [gemini("models/aqa", "generateAnswer"), gemini("models/b", "generateContent")]})
            }
            _ => json!({"data": [
                {"id": "a"}, {"id": "text-embedding-3-small"}, {"id": "whisper-1"}, {"id": "a"},
                {"id": "toolless", "supported_parameters": []}, {"id": "b", "supported_parameters": ["tools"]},
            ]}),
        })
    });
    for wire in WIRES {
        assert_eq!(
            Client::new().list_models(&provider(&server, wire)).await.unwrap(),
            ["a", "b"],
            "{wire:?}"
        );
    }
    server.respond_to_gets(|_| document(&json!({"models": [], "nextPageToken": "again"})));
    assert!(
        Client::new()
            .list_models(&provider(&server, Wire::Gemini))
            .await
            .unwrap_err()
            .message
            .contains("pages")
    );
}

#[test]
fn the_default_is_the_newest_of_a_good_family() {
    let cases: [(&[&str], _); 7] = [
        (
            &["gpt-4-0613", "gpt-5-nano", "gpt-5.2-2025-12-11", "gpt-5.2", "gpt-5.2-pro", "gpt-4o"],
            Some("gpt-5.2"),
        ),
        (&["claude-opus-4-6", "claude-sonnet-4-20250514", "claude-sonnet-4-6"], Some("claude-sonnet-4-6")),
        (
            &["gemini-2.0-flash", "gemini-2.5-flash-lite", "gemini-2.5-flash", "gemma-3"],
            Some("gemini-2.5-flash"),
        ),
        (&["openai/gpt-5", "anthropic/claude-sonnet-4.5"], Some("anthropic/claude-sonnet-4.5")),
        (&["llava:7b", "qwen3:8b"], Some("qwen3:8b")),
        (&["mine.gguf", "other.gguf"], Some("mine.gguf")),
        (&[], None),
    ];
    for (listed, expected) in cases {
        let listed: Vec<_> = listed.iter().map(|name| (*name).to_owned()).collect();
        assert_eq!(pick_default(&listed), expected);
    }
}
