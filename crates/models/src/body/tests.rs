use std::collections::HashMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use workstead_core::turn::{Blob, Call, Content, Part};

use super::*;
use crate::{PRESETS, Provider};

const MODELS: &[(Wire, &str)] = &[
    (Wire::Chat, "mock"),
    (Wire::Responses, "gpt-5"),
    (Wire::Anthropic, "claude-sonnet-4-6"),
    (Wire::Gemini, "gemini-2.5-pro"),
    (Wire::Gemini, "gemini-3-pro-preview"),
];

fn text() -> impl Strategy<Value = String> {
    select(&["", " ", "one", "\"]}\n", "日本語"][..]).prop_map(str::to_owned)
}

fn images() -> impl Strategy<Value = Vec<Blob>> {
    let blob = |id: &str| Blob { id: id.to_owned(), media_type: "image/png".to_owned() };
    prop::collection::vec(select(&["kept", "lost"][..]).prop_map(blob), 0..2)
}

fn reasoning() -> impl Strategy<Value = Part> {
    let signed = json!({
        "chat": {"reasoning_content": "hm"},
        "responses": {"type": "reasoning", "id": "rs_1", "encrypted_content": "c2ln", "summary": []},
        "anthropic": {"type": "thinking", "thinking": "hm", "signature": "c2ln"},
        "gemini": {"text": "hm", "thought": true},
    });
    let content = Content::Reasoning { text: "hm".to_owned() };
    prop::option::of(Just(signed)).prop_map(move |native| Part { content: content.clone(), native })
}

/// A user's turn, or a reply and its results. `own` is the id of the model that is asked.
fn step(own: String) -> impl Strategy<Value = Vec<Turn>> {
    let ids = prop::sample::subsequence(&["call_0", "call_1", "functions.read:0", "a|b"][..], 0..3);
    let reply = (any::<bool>(), prop::option::of(reasoning()), text(), ids, text(), images());
    let reply = reply.prop_map(move |(is_own, reasoning, text, ids, output, images)| {
        let name = "read".to_owned();
        let call =
            |id: &&str| Call { id: (*id).into(), name: name.clone(), arguments: json!({}), invalid: None };
        let said = [Content::Text { text }].into_iter().chain(ids.iter().map(call).map(Content::Call));
        let parts = reasoning.into_iter().chain(said.map(Part::from)).collect();
        let results = ids.iter().map(|id| Turn::Result {
            call_id: (*id).into(),
            name: name.clone(),
            text: output.clone(),
            is_error: false,
            images: images.clone(),
        });
        let model = if is_own { own.clone() } else { "other/model".to_owned() };
        [Turn::Assistant { model, parts }].into_iter().chain(results).collect()
    });
    prop_oneof![1 => (text(), images()).prop_map(|(text, images)| vec![Turn::User { text, images }]), 3 => reply]
}

fn chat() -> impl Strategy<Value = (Wire, &'static str, Vec<Vec<Turn>>)> {
    select(MODELS).prop_flat_map(|(wire, name)| {
        (Just(wire), Just(name), prop::collection::vec(step(format!("test/{name}")), 1..7))
    })
}

fn tools() -> [ToolSpec; 1] {
    [ToolSpec { name: "read".into(), description: "Reads.".into(), parameters: json!({}).into() }]
}

fn hello() -> Vec<Arc<Turn>> {
    vec![Arc::new(Turn::User { text: "Hello".into(), images: Vec::new() })]
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_grown_body_holds_what_rig_makes_of_the_whole_history((wire, name, steps) in chat()) {
        let provider = Provider { name: "test".into(), wire, base_url: "http://localhost".into(), key: None };
        let profile = Profile::new(&provider, name, "chat");
        let images = &HashMap::from([("kept".to_owned(), Bytes::from_static(b"png"))]);
        let (tools, mut turns, mut before) = (tools(), hello(), None);
        for step in steps {
            turns.extend(step.into_iter().map(Arc::new));
            let request = Request { system: "", turns: &turns, tools: &tools, images, purpose: None };
            let grown = Body::new(&profile, &request, before.take()).unwrap();
            prop_assert_eq!(&grown.bytes, &Body::new(&profile, &request, None).unwrap().bytes);

            let (outdated, ids) = (profile.sight.outdated(&request), &mut CallIds::default());
            let messages = History { profile: &profile, request: &request, outdated, ids, media: &mut Weight::default() }.messages(&turns);
            let (_, whole) = encode(&profile, messages, vec![definition(&tools[0]).unwrap()]).unwrap();
            let list = |body: &[u8]| serde_json::from_slice::<Listed<'_>>(body).unwrap().messages.to_string();
            prop_assert_eq!(list(&grown.bytes), list(&whole));
            before = Some(grown);
        }
    }
}

#[test]
fn only_new_turns_are_encoded() {
    let provider = Provider { name: "test".into(), wire: Wire::Chat, base_url: String::new(), key: None };
    let profile = Profile::new(&provider, "mock", "chat");
    let images = vec![Blob { id: "a".into(), media_type: "image/png".into() }];
    let mut turns = vec![Arc::new(Turn::User { text: "Look".into(), images })];
    let (tools, stored) = (tools(), HashMap::from([("a".to_owned(), Bytes::from_static(b"png"))]));
    let request = Request { system: "", turns: &turns, tools: &tools, images: &stored, purpose: None };
    let before = Body::new(&profile, &request, None).unwrap();

    let parts = vec![Content::Text { text: "A cat".into() }.into()];
    turns.push(Arc::new(Turn::Assistant { model: profile.id.clone(), parts }));
    let request =
        Request { system: "", turns: &turns, tools: &tools, images: &HashMap::new(), purpose: None };
    let grown = Body::new(&profile, &request, Some(before)).unwrap();
    // Encoding the first turn again would have found its image gone.
    assert!(String::from_utf8_lossy(&grown.bytes).contains("base64,cG5n"));
}

/// What depends on the host cannot be seen through a local server.
#[test]
fn fields_that_one_host_knows_go_to_no_other() {
    let fields = |provider: &Provider, name| {
        let (tools, turns, images) = (tools(), hello(), HashMap::new());
        let request =
            Request { system: "Be brief.", turns: &turns, tools: &tools, images: &images, purpose: None };
        let body = Body::new(&Profile::new(provider, name, "chat-1"), &request, None).unwrap();
        serde_json::from_slice::<Value>(&body.bytes).unwrap()
    };
    let [openai, anthropic] = ["openai", "anthropic"].map(|name| {
        let preset = PRESETS.iter().find(|preset| preset.name == name).unwrap();
        Provider { name: name.into(), wire: preset.wire, base_url: preset.base_url.into(), key: None }
    });
    let moved =
        |provider: &Provider| Provider { base_url: "https://gateway.example".into(), ..provider.clone() };

    assert_eq!(fields(&openai, "gpt-5")["prompt_cache_key"], "chat-1");
    assert_eq!(fields(&moved(&openai), "gpt-5").get("prompt_cache_key"), None);
    assert_eq!(fields(&anthropic, "claude-haiku-4-5")["tools"][0]["eager_input_streaming"], true);
    assert_eq!(fields(&moved(&anthropic), "claude-haiku-4-5")["tools"][0].get("eager_input_streaming"), None);
}
