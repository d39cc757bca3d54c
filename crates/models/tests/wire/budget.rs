//! What a call asks of a budget, and how it keeps to what it is given.

use serde_json::json;
use workstead_core::budget::Demand;
use workstead_core::provider::Wire;
use workstead_core::turn::{Blob, Turn};
use workstead_models::{ErrorKind, Provider, Request};
use workstead_scripted::{refuse, say};

use crate::{Chat, WIRES, provider};

impl Chat {
    fn demand(&mut self) -> Demand {
        let Self { model, system, tools, turns, images, .. } = self;
        model.prepare(Request { system, turns, tools, images, purpose: None }).unwrap().demand(0)
    }
}

#[tokio::test]
async fn each_wire_has_the_limit_in_its_own_field_and_is_otherwise_the_same() {
    let fields = ["/max_tokens", "/max_output_tokens", "/max_tokens", "/generationConfig/maxOutputTokens"];
    for (wire, field) in WIRES.into_iter().zip(fields) {
        let mut chat = Chat::new(wire).await;
        let mut free = chat.sent().await.body;
        chat.limit = Some(777);
        let mut limited = chat.sent().await.body;
        assert_eq!(limited.pointer(field), Some(&json!(777)), "{wire:?}");
        for body in [&mut free, &mut limited] {
            body.as_object_mut().unwrap().remove(field.split('/').nth(1).unwrap());
        }
        assert_eq!(free, limited, "{wire:?}");
    }
}

#[tokio::test]
async fn thinking_fits_into_the_limit() {
    let mut chat = Chat::with_model(Wire::Anthropic, "claude-haiku-4-5").await;
    let least = chat.demand().least_output;
    for (limit, thinking) in [(least, 1_024), (32_000, 8_000)] {
        chat.limit = Some(limit);
        assert_eq!(chat.sent().await.body["thinking"], json!({"type": "enabled", "budget_tokens": thinking}));
    }
    let mut chat = Chat::with_model(Wire::Gemini, "gemini-2.5-pro").await;
    chat.limit = Some(3_000);
    let config = json!({"thinkingConfig": {"includeThoughts": true}, "maxOutputTokens": 3_000});
    assert_eq!(chat.sent().await.body["generationConfig"], config);
}

#[tokio::test]
async fn a_server_that_refuses_the_limit_is_asked_again_in_a_way_that_it_takes() {
    let mut chat = Chat::new(Wire::Chat).await;
    chat.limit = Some(32_000);
    let renamed = refuse(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
    assert_eq!(chat.ask(renamed).await.unwrap_err().kind, ErrorKind::Transient);
    let sent = chat.sent().await.body;
    assert_eq!((sent.get("max_tokens"), &sent["max_completion_tokens"]), (None, &json!(32_000)));

    let too_large =
        "'max_tokens' or 'max_completion_tokens' is too large. The maximum context length is 16384.";
    assert_eq!(chat.ask(refuse(400, too_large)).await.unwrap_err().kind, ErrorKind::Transient);
    assert_eq!(chat.demand().most_output, 8_000);
}

#[tokio::test]
async fn input_is_bounded_by_its_bytes_and_its_images_and_then_by_the_providers_count() {
    for wire in WIRES {
        let mut chat = Chat::new(wire).await;
        let bare = chat.demand().input;
        let rare = "𒀀ⴰ🜁".repeat(1_000);
        chat.user(&rare);
        let with_text = chat.demand().input;
        assert!(with_text >= bare + rare.len() as u64, "{wire:?}");

        chat.images.insert("photo".into(), vec![7; 3_000_000].into());
        chat.push(Turn::User {
            text: "See".into(),
            images: vec![Blob { id: "photo".into(), media_type: "image/png".into() }],
        });
        assert!((16_000..17_000).contains(&(chat.demand().input - with_text)), "{wire:?}");

        chat.step(say("Seen").usage(5_000, 10)).await;
        chat.user("More");
        assert!((5_010..6_500).contains(&chat.demand().input), "{wire:?}");
    }
}

#[tokio::test]
async fn a_price_is_listed_for_its_own_vendor_and_zero_on_this_machine() {
    let mut chat = Chat::new(Wire::Chat).await;
    let mut input_price = |base_url: Option<&str>| {
        let local = provider(&chat.server, Wire::Chat);
        chat.use_model(
            &Provider { base_url: base_url.map_or(local.base_url.clone(), Into::into), ..local },
            "gpt-4.1",
        );
        chat.demand().price.map(|price| price.input)
    };
    assert_eq!(input_price(Some("https://api.openai.com/v1")), Some(2.0));
    assert_eq!(input_price(Some("https://gateway.example/v1")), None);
    assert_eq!(input_price(None), Some(0.0));
    assert_eq!(chat.ask(say("Hi")).await.unwrap().cost_usd, Some(0.0));
}
