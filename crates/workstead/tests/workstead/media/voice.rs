//! Listening and speaking.

use std::fs;

use serde_json::json;
use workstead_scripted::document;

use super::{Stage, bytes};
use crate::harness::{Answer, Method, assert_has};

/// Half a minute, at 100 bytes a second.
fn recording() -> Vec<u8> {
    let mut wav =
        b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x64\0\0\0\x64\0\0\0\x01\0\x08\0data\0\0\0\0".to_vec();
    wav.resize(3000, b'~');
    wav
}

#[tokio::test]
async fn a_chat_speaks_in_the_voice_of_its_agent_also_in_a_linked_project() {
    let Stage { install, studio, chat, .. } = Stage::new().await;
    studio.respond(|_| bytes(b"RIFF sound"));
    let voice_in = async |chat: &str| {
        let path = format!("/voice/speech?chat={chat}");
        assert_eq!(install.attempt(Method::POST, &path, json!({"text": "Hi"})).await.body, "RIFF sound");
        studio.requests().pop().unwrap().body["voice"].take()
    };
    assert_eq!(voice_in(&chat).await, "alloy");
    install.json(&["media", "use", "speaking", "studio/mouth", "--voice", "john"]).await;
    let ada = install.json(&["agent", "create", "Ada", "--voice", "cori"]).await;
    assert_eq!(voice_in(&chat).await, "john");
    assert_eq!(voice_in(&install.chat_with(json!({"agent": "ada"})).await).await, "cori");
    install.put("/projects/site/agent", json!({"agent": ada["id"]})).await;
    assert_eq!(voice_in(&chat).await, "cori");

    install.json(&["media", "say", "Good day", "--voice", "amy"]).await;
    assert_eq!(fs::read(install.folder("home").join("speech.wav")).unwrap(), b"RIFF sound");
    let sent = studio.requests().pop().unwrap();
    assert_eq!(sent.path, "/v1/audio/speech");
    assert_eq!(
        sent.body,
        json!({"model": "mouth", "input": "Good day", "voice": "amy", "response_format": "wav"})
    );
}

#[tokio::test]
async fn a_recording_is_transcribed_and_paid_for_by_its_length() {
    let Stage { install, studio, chat, .. } = Stage::new().await;
    studio.respond(|_| document(&json!({"text": " Hello there.\n"})));
    fs::write(install.folder("home").join("hello.wav"), recording()).unwrap();
    assert_eq!(install.cli(&["media", "hear", "hello.wav"]).await.exited(0).out, "Hello there.\n");
    let sent = studio.requests().pop().unwrap();
    assert_eq!(sent.path, "/v1/audio/transcriptions");
    assert_has(&sent.text(), "name=\"model\"\r\n\r\near\r\n");
    assert_has(&sent.text(), &String::from_utf8(recording()).unwrap());

    let hear = async |wav: Vec<u8>| {
        Answer::to(install.request(Method::POST, &format!("/voice/transcriptions?chat={chat}")).body(wav))
            .await
    };
    assert_has(&hear(b"ID3".into()).await.refused(422, "invalid"), "WAV");
    install.json(&["media", "use", "listening", "studio/ear", "--usd", "1"]).await;
    install.put("/projects/site/budget", json!({"usd": 0.75})).await;
    hear(recording()).await.ok();
    assert_has(&hear(recording()).await.refused(409, "over-budget"), "The project's budget");
    install.json(&["media", "off", "listening"]).await;
    hear(recording()).await.refused(409, "no-model");
    assert_eq!(studio.requests().len(), 2);
}
