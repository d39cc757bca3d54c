//! Any history makes a valid request on any wire.

use std::collections::HashSet;

use serde_json::{Value, json};
use workstead_core::provider::Wire;
use workstead_core::turn::{Blob, Call, Content, Turn};
use workstead_models::ErrorKind;
use workstead_scripted::{Sent, call, calls, events, refuse, say};

use crate::{Chat, WIRES, provider};

const THOUGHT: &str = "The file will tell me what to do next";
const SIGNATURE: &str = "c2lnbmVk";
pub const GEMINI_3: &str = "gemini-3-pro-preview";

pub fn messages(sent: &Sent) -> &[Value] {
    ["messages", "input", "contents"].iter().find_map(|key| sent.body[key].as_array()).unwrap()
}

/// Checks that calls have distinct, legal ids, and that their results follow them at once and in
/// order. Returns how many there are.
pub fn answered_calls(sent: &Sent) -> usize {
    let (mut seen, mut waiting) = (HashSet::new(), Vec::new());
    for message in messages(sent) {
        let nested = ["tool_calls", "content", "parts"].iter().filter_map(|key| message[key].as_array());
        for item in [message].into_iter().chain(nested.flatten()) {
            let (call, result) = match item["type"].as_str() {
                Some("function" | "tool_use") => (&item["id"], &Value::Null),
                Some("function_call") => (&item["call_id"], &Value::Null),
                Some("function_call_output") => (&Value::Null, &item["call_id"]),
                Some("tool_result") => (&Value::Null, &item["tool_use_id"]),
                _ => (
                    &item["functionCall"]["id"],
                    item.get("tool_call_id").unwrap_or(&item["functionResponse"]["id"]),
                ),
            };
            if let Some(id) = call.as_str() {
                let legal =
                    id.len() <= 40 && id.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
                assert!(legal && seen.insert(id), "{id} in {}", sent.text());
                waiting.push(call);
            } else if result.is_string() {
                assert_eq!(waiting.remove(0), result, "{}", sent.text());
            }
        }
        let waits = message["role"] == "user" && !waiting.is_empty();
        assert!(!waits, "a user message before a result in {}", sent.text());
    }
    assert!(waiting.is_empty(), "a call with no result in {}", sent.text());
    seen.len()
}

pub fn add_call(chat: &mut Chat, id: &str, name: &str, images: Vec<Blob>) {
    let call = Call { id: id.into(), name: name.into(), arguments: json!({}), invalid: None };
    chat.push(Turn::Assistant { model: "other/model".into(), parts: vec![Content::Call(call).into()] });
    chat.push(Turn::Result {
        call_id: id.into(),
        name: name.into(),
        text: String::new(),
        is_error: true,
        images,
    });
}

fn add_images(chat: &mut Chat) {
    let [attached, read] = ["attached", "readfile"].map(|id| {
        chat.images.insert(id.into(), id.into());
        Blob { id: id.into(), media_type: "image/png".into() }
    });
    chat.push(Turn::User { text: String::new(), images: vec![attached] });
    add_call(chat, "call_a", "read", vec![read]);
}

/// How many of `add_images`' two are in the request.
fn images_in(sent: &Sent) -> usize {
    ["YXR0YWNoZWQ=", "cmVhZGZpbGU="].iter().filter(|base64| sent.text().contains(*base64)).count()
}

#[tokio::test]
async fn reasoning_goes_back_only_to_the_model_that_made_it() {
    for from in WIRES {
        let mut chat = Chat::with_model(from, GEMINI_3).await;
        let script = calls([("read", json!({"path": "a.txt"})), ("read", json!({"path": "b.txt"}))]);
        chat.step(script.reasoning(THOUGHT).saying("Reading both")).await;
        chat.user("Hurry");
        // The last has the same wire and another name; the others, the same name.
        for (to, name) in WIRES.map(|to| (to, GEMINI_3)).into_iter().chain([(from, "gemini-3-flash-preview")])
        {
            chat.use_model(&provider(&chat.server, to), name);
            let sent = chat.sent().await;
            let (text, own) = (sent.text(), (to, name) == (from, GEMINI_3));
            assert_eq!(answered_calls(&sent), 2);
            assert_eq!(text.contains(THOUGHT), own, "{from:?} to {to:?}: {text}");
            assert_eq!(text.contains(SIGNATURE), own && to != Wire::Chat, "{from:?} to {to:?}: {text}");
            assert_eq!(
                text.contains("skip_thought_signature_validator"),
                to == Wire::Gemini && !own,
                "{text}"
            );
            for kept in ["Reading both", "a.txt", "b.txt", "result 2", "result 3", "Hurry"] {
                assert_eq!(text.matches(kept).count(), 1, "{kept} from {from:?} to {to:?}: {text}");
            }
        }
    }
}

#[tokio::test]
async fn reasoning_that_is_refused_is_left_out_and_later_reasoning_is_not() {
    for (wire, words) in [
        (Wire::Responses, "The encrypted content c2ln could not be verified."),
        (Wire::Anthropic, "messages.1.content.0: Invalid `signature` in `thinking` block"),
    ] {
        let mut chat = Chat::new(wire).await;
        chat.step(call("read", json!({})).reasoning(THOUGHT)).await;
        for kind in [ErrorKind::Transient, ErrorKind::Rejected] {
            assert_eq!(chat.ask(refuse(400, words)).await.unwrap_err().kind, kind);
        }
        chat.step(call("read", json!({})).reasoning("A later thought")).await;
        let sent = chat.sent().await;
        let text = sent.text();
        assert_eq!((answered_calls(&sent), text.matches(SIGNATURE).count()), (2, 1), "{text}");
        assert!(!text.contains(THOUGHT) && text.contains("A later thought"), "{text}");
    }
}

#[tokio::test]
async fn native_data_repeats_neither_text_nor_arguments() {
    let (said, path) = ("I am about to read the file you named", "a/long/path/to/the/file.txt");
    for wire in WIRES {
        let script = call("read", json!({"path": path})).reasoning(THOUGHT).saying(said);
        let stored = serde_json::to_string(&Chat::new(wire).await.ask(script).await.unwrap()).unwrap();
        for once in [THOUGHT, said, path] {
            assert_eq!(stored.matches(once).count(), 1, "{wire:?}: {stored}");
        }
    }
}

#[tokio::test]
async fn ids_and_names_that_a_provider_would_refuse_are_replaced() {
    for wire in WIRES {
        let mut chat = Chat::with_model(wire, GEMINI_3).await;
        for id in ["call_1", "call_1", "functions.read:0", &"x".repeat(200), "call_2"] {
            add_call(&mut chat, id, "tools.read", Vec::new());
            chat.sent().await;
        }
        let sent = chat.sent().await;
        assert_eq!(answered_calls(&sent), 5);
        assert!(!sent.text().contains("tools.read"));
    }
}

#[tokio::test]
async fn empty_turns_are_left_out_and_their_neighbours_joined() {
    for wire in WIRES {
        let mut chat = Chat::new(wire).await;
        chat.step(say("")).await;
        chat.user("Anyone?");
        chat.step(say(" ").reasoning(THOUGHT)).await;
        chat.user(" ");
        let sent = chat.sent().await;
        let roles: Vec<_> = messages(&sent).iter().map(|message| message["role"].as_str().unwrap()).collect();
        let expected: &[&str] = match wire {
            Wire::Chat => &["system", "user"],
            Wire::Responses => &["user"; 3],
            Wire::Anthropic | Wire::Gemini => &["user"],
        };
        assert_eq!(roles, expected, "{}", sent.text());
        assert!(["Hello", "Anyone?", "(empty)"].iter().all(|text| sent.text().contains(text)));
    }
}

#[tokio::test]
async fn a_call_that_was_stopped_before_its_result_still_gets_one() {
    for wire in WIRES {
        let mut chat = Chat::with_model(wire, GEMINI_3).await;
        chat.step(call("read", json!({}))).await;
        chat.turns.pop();
        chat.user("Stop that");
        assert_eq!(answered_calls(&chat.sent().await), 1);
    }
}

#[tokio::test]
async fn with_no_tools_on_offer_calls_and_results_go_as_text() {
    for wire in WIRES {
        let mut chat = Chat::with_model(wire, GEMINI_3).await;
        chat.step(call("read", json!({"path": "a.txt"})).reasoning(THOUGHT)).await;
        chat.tools.clear();
        let sent = chat.sent().await;
        assert_eq!((answered_calls(&sent), sent.body.get("tools")), (0, None));
        assert!(sent.text().contains("a.txt") && sent.text().contains("result 2"));
    }
}

#[tokio::test]
async fn images_reach_a_model_that_takes_them() {
    for wire in WIRES {
        let mut chat = Chat::with_model(wire, GEMINI_3).await;
        add_images(&mut chat);
        let sent = chat.sent().await;
        assert_eq!((images_in(&sent), answered_calls(&sent)), (2, 1), "{}", sent.text());
        assert!(
            sent.messages().iter().all(|message| message["role"] != "tool" || message["content"].is_string())
        );

        chat.use_model(&provider(&chat.server, wire), "gpt-3.5-turbo");
        let sent = chat.sent().await;
        assert_eq!((images_in(&sent), sent.text().matches("image omitted").count()), (0, 2));
    }
}

#[tokio::test]
async fn a_model_that_refuses_images_is_next_asked_without_them() {
    let mut chat = Chat::new(Wire::Chat).await;
    let refusal = refuse(400, "image input is not supported");
    assert_eq!(chat.ask(refusal.clone()).await.unwrap_err().kind, ErrorKind::Rejected);
    add_images(&mut chat);
    chat.ask(refuse(503, "The image servers are busy")).await.unwrap_err();
    assert_eq!(images_in(&chat.sent().await), 2);

    let error = chat.ask(refusal.clone()).await.unwrap_err();
    assert!(error.kind == ErrorKind::Transient && error.message.contains("without images"), "{error}");
    assert_eq!(images_in(&chat.sent().await), 0);
    assert_eq!(chat.ask(refusal).await.unwrap_err().kind, ErrorKind::Rejected);
}

#[tokio::test]
async fn an_image_that_a_stream_refuses_by_its_code_is_left_out() {
    let mut chat = Chat::new(Wire::Responses).await;
    add_images(&mut chat);
    let error = json!({"code": "image_too_small", "message": "No"});
    let refusal = events([json!({"type": "response.failed", "response": {"error": error}})]);
    assert_eq!(chat.ask(refusal).await.unwrap_err().kind, ErrorKind::Transient);
    assert_eq!(images_in(&chat.sent().await), 0);
}
