//! PDFs, and the limits on what one request shows.

use serde_json::{Value, json};
use workstead_core::provider::Wire;
use workstead_core::turn::{Blob, Turn};
use workstead_models::ErrorKind;
use workstead_scripted::{Sent, calls, refuse, say};

use crate::history::{GEMINI_3, add_call, answered_calls, messages};
use crate::{Chat, WIRES, provider};

const PDF: &str = "application/pdf";
const PNG: &str = "image/png";
/// "abc" in base64.
const DATA: &str = "YWJj";

/// Stores a blob that is "abc" over and over.
fn blob(chat: &mut Chat, media_type: &str, bytes: usize) -> Blob {
    let id = chat.images.len().to_string();
    chat.images.insert(id.clone(), "abc".repeat(bytes / 3).into());
    Blob { id, media_type: media_type.into() }
}

fn read(chat: &mut Chat, media_type: &str, bytes: usize) {
    let blob = blob(chat, media_type, bytes);
    add_call(chat, &format!("call_{}", blob.id), "read", vec![blob]);
}

fn count(sent: &Sent, text: &str) -> usize {
    sent.text().matches(text).count()
}

#[tokio::test]
async fn a_pdf_follows_all_of_a_reply_s_results_as_a_document() {
    for wire in WIRES {
        let mut chat = Chat::with_model(wire, GEMINI_3).await;
        chat.step(calls([("read", json!({"path": "a.pdf"})), ("read", json!({"path": "b.txt"}))])).await;
        let (pdf, mut first) = (blob(&mut chat, PDF, 3), (*chat.turns[2]).clone());
        let Turn::Result { images, .. } = &mut first else { panic!("{first:?}") };
        images.push(pdf);
        chat.turns[2] = first.into();

        let sent = chat.sent().await;
        let last = messages(&sent).last().unwrap();
        let part = ["content", "parts"].iter().find_map(|key| last[key].as_array()?.last()).unwrap();
        let (url, name) = (format!("data:{PDF};base64,{DATA}"), "document.pdf");
        let expected: Value = match wire {
            Wire::Chat => json!({"type": "file", "file": {"file_data": url, "filename": name}}),
            Wire::Responses => json!({"type": "input_file", "file_data": url, "filename": name}),
            Wire::Anthropic => {
                json!({"type": "document", "source": {"type": "base64", "media_type": PDF, "data": DATA}})
            }
            Wire::Gemini => json!({"inlineData": {"mimeType": PDF, "data": DATA}, "thought": false}),
        };
        assert_eq!((&last["role"], part), (&json!("user"), &expected));
        assert_eq!((answered_calls(&sent), count(&sent, "see PDF 1")), (2, 1));

        chat.use_model(&provider(&chat.server, wire), "gpt-3.5-turbo");
        let sent = chat.sent().await;
        assert_eq!((count(&sent, PDF), count(&sent, "PDF omitted: this model does not take PDFs")), (0, 1));
    }
}

#[tokio::test]
async fn a_refused_pdf_becomes_a_note_and_images_stay() {
    let refusals = [
        (400, "invalid message format"),
        (400, "Invalid 'content': its type must be either 'text' or 'image_url'"),
        (500, "unsupported content[].type"),
    ];
    for (wire, (status, words)) in WIRES.into_iter().flat_map(|wire| refusals.map(|refusal| (wire, refusal)))
    {
        let mut chat = Chat::with_model(wire, GEMINI_3).await;
        read(&mut chat, PNG, 3);
        read(&mut chat, PDF, 3);
        chat.ask(refuse(503, "The file servers are busy")).await.unwrap_err();
        assert_eq!(count(&chat.sent().await, PDF), 1);

        let error = chat.ask(refuse(status, words)).await.unwrap_err();
        assert!(error.kind == ErrorKind::Transient && error.message.contains("without PDFs"), "{error}");
        let sent = chat.sent().await;
        assert_eq!([PDF, "PDF omitted", PNG].map(|text| count(&sent, text)), [0, 1, 1], "{}", sent.text());
        assert_eq!(chat.ask(refuse(400, "No")).await.unwrap_err().kind, ErrorKind::Rejected);
    }
}

#[tokio::test]
async fn gemini_gets_a_note_for_a_gif() {
    let others = WIRES.map(|wire| (wire, "gpt-5", wire != Wire::Gemini));
    for (wire, name, is_sent) in others.into_iter().chain([(Wire::Chat, "google/gemini-2.5-pro", false)]) {
        let mut chat = Chat::with_model(wire, name).await;
        read(&mut chat, "image/gif", 3);
        let sent = chat.sent().await;
        assert_eq!([DATA, "convert it to PNG"].map(|text| count(&sent, text) == 1), [is_sent, !is_sent]);
    }
}

#[tokio::test]
async fn claude_gets_the_latest_twenty_images_and_its_cache_is_seldom_lost() {
    for wire in [Wire::Anthropic, Wire::Chat] {
        let mut chat = Chat::with_model(wire, "claude-sonnet-4-6").await;
        let (mut before, mut rewritten) = (Vec::new(), Vec::new());
        for number in 1..=40 {
            read(&mut chat, PNG, 3);
            let sent = chat.sent().await;
            let (shown, text) = (count(&sent, PNG), sent.text());
            assert!((number.min(10)..=20).contains(&shown), "{shown} of {number}");
            assert_eq!(shown + count(&sent, "image omitted"), number);
            assert!(text.rfind("image omitted") < text.find(PNG));
            if !messages(&sent).starts_with(&before) {
                rewritten.push(number);
            }
            before = messages(&sent).to_vec();
        }
        assert_eq!(rewritten, [21, 32]);
        // The next run sends the same.
        chat.use_model(&provider(&chat.server, wire), "claude-sonnet-4-6");
        assert_eq!(messages(&chat.sent().await), before);
    }
}

#[tokio::test]
async fn images_that_the_model_has_not_seen_fill_the_whole_limit() {
    let mut chat = Chat::new(Wire::Anthropic).await;
    read(&mut chat, "image/webp", 3);
    chat.step(say("A cat")).await;
    let images = (0..25).map(|_| blob(&mut chat, PNG, 3)).collect();
    chat.push(Turn::User { text: "And these?".into(), images });
    let sent = chat.sent().await;
    assert_eq!([PNG, "image/webp", "image omitted"].map(|text| count(&sent, text)), [20, 0, 6]);
}

#[tokio::test]
async fn old_pdfs_and_large_images_make_room() {
    for wire in WIRES {
        let mut chat = Chat::new(wire).await;
        (0..11).for_each(|_| read(&mut chat, PDF, 3));
        let sent = chat.sent().await;
        assert_eq!([PDF, "PDF omitted"].map(|text| count(&sent, text)), [5, 6]);
    }
    for (wire, images, shown) in [(Wire::Anthropic, 6, 2), (Wire::Gemini, 4, 1)] {
        let mut chat = Chat::new(wire).await;
        (0..images).for_each(|_| read(&mut chat, PNG, 3_750_000));
        let sent = chat.sent().await;
        assert_eq!([PNG, "image omitted"].map(|text| count(&sent, text)), [shown, images - shown]);
    }
}
