//! What each kind of provider is sent, and how its answers are read.

use std::{
    fs,
    sync::atomic::{AtomicUsize, Ordering},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use workstead_scripted::{Scripted, call, document, refuse};

use super::{JPEG, MP4, PNG, STUDIO_KEY, Stage, bytes, film, paint, picture};
use crate::harness::{assert_has, assert_lacks};

#[tokio::test]
async fn openai_makes_and_edits_pictures() {
    let stage = Stage::new().await;
    stage
        .result_of(call("make_picture", json!({"prompt": "A fox", "path": "a.png", "shape": "landscape"})))
        .await;
    fs::write(stage.site.folder.join("b.jpg"), JPEG).unwrap();
    for (path, from) in [("c.png", json!(["a.png"])), ("d.png", json!(["a.png", "b.jpg"]))] {
        stage.result_of(call("make_picture", json!({"prompt": "Redder", "path": path, "from": from}))).await;
    }
    let [made, edited, combined] = stage.studio.requests().try_into().unwrap();
    assert_eq!((&*made.path, &*edited.path), ("/v1/images/generations", "/v1/images/edits"));
    assert_eq!(made.header("authorization").unwrap(), format!("Bearer {STUDIO_KEY}"));
    assert_eq!(
        made.body,
        json!({"model": "paint", "prompt": "A fox", "size": "1536x1024", "response_format": "b64_json"})
    );
    assert_has(&edited.text(), "name=\"prompt\"\r\n\r\nRedder\r\n");
    assert_has(&edited.text(), "name=\"image\"; filename=\"1.png\"\r\ncontent-type: image/png\r\n\r\n");
    assert_has(&combined.text(), "name=\"image[]\"; filename=\"2.jpg\"");
    assert_has(&combined.text(), "second\r\n");
}

#[tokio::test]
async fn only_a_picture_is_saved_and_only_the_provider_is_followed_to_a_private_address() {
    let (stage, elsewhere) = (Stage::new().await, Scripted::start().await);
    let at = |url: &str| document(&json!({"data": [{"url": format!("{url}/out/1.png")}]}));
    stage.studio.respond_to_gets(|_| bytes(PNG));
    stage.studio.play([
        picture(b"<svg onload=\"alert(1)\"/>"),
        at(&elsewhere.url()),
        at(&stage.studio.url()),
    ]);
    assert_has(&stage.result_of(paint("a.png")).await, "sent no picture");
    assert_has(&stage.result_of(paint("a.png")).await, "private network");
    assert!(elsewhere.gets().is_empty());
    stage.result_of(paint("a.png")).await;
    assert_eq!(stage.file("a.png"), PNG);

    stage.studio.play([refuse(503, &format!("Busy, {STUDIO_KEY}"))]);
    assert_lacks(&stage.result_of(paint("b.png")).await, STUDIO_KEY);
    assert_eq!(stage.studio.requests().len(), 4);

    let url = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(PNG));
    stage.studio.play([document(&json!({"data": [{"b64_json": null, "url": url}]}))]);
    stage.result_of(paint("b.png")).await;
    assert_eq!(stage.file("b.png"), PNG);
}

#[tokio::test]
async fn openai_makes_a_video_as_a_job() {
    let stage = Stage::new().await;
    let job = |status: &str| document(&json!({"id": "v1", "status": status, "error": null}));
    let looks = AtomicUsize::new(0);
    stage.studio.respond(move |_| job("queued"));
    stage.studio.respond_to_gets(move |sent| match (&*sent.path, looks.fetch_add(1, Ordering::Relaxed)) {
        ("/v1/videos/v1", 0) => refuse(503, "Busy"),
        ("/v1/videos/v1", 1) => job("completed"),
        ("/v1/videos/v1/content", _) => bytes(MP4),
        _ => document(&json!({"id": "v1", "status": "failed", "error": {"message": "Too many foxes"}})),
    });
    fs::write(stage.site.folder.join("a.png"), PNG).unwrap();
    let input =
        json!({"prompt": "It runs", "path": "a.mp4", "from": "a.png", "portrait": true, "seconds": 8});
    stage.result_of(call("make_video", input)).await;
    assert_eq!(stage.file("a.mp4"), MP4);
    let [sent] = stage.studio.requests().try_into().unwrap();
    assert_eq!(sent.path, "/v1/videos");
    for part in ["\"seconds\"\r\n\r\n8\r\n", "\"size\"\r\n\r\n720x1280\r\n", "\"input_reference\"; filename"]
    {
        assert_has(&sent.text(), part);
    }
    assert_has(&stage.result_of(film("b.mp4")).await, "Too many foxes");
}

#[tokio::test]
async fn gemini_makes_pictures_and_videos() {
    let stage = Stage::new().await;
    stage.speak_wire("gemini").await;
    fs::write(stage.site.folder.join("a.jpg"), JPEG).unwrap();
    let inline = |bytes| json!({"mimeType": "image/jpeg", "data": BASE64_STANDARD.encode(bytes)});
    let answer = |parts| document(&json!({"candidates": [{"content": {"parts": parts}}]}));
    let uri = "https://generativelanguage.googleapis.com/v1beta/files/f1:download?alt=media";
    let steps = json!([{"type": "model_output", "content": [{"type": "video", "uri": uri}]}]);
    stage.studio.play([
        answer(json!([{"inlineData": inline(PNG)}, {"thought": true, "inlineData": inline(JPEG)}])),
        answer(json!([{"text": "I would rather not."}])),
        document(&json!({"id": "i1", "status": "completed", "steps": steps})),
    ]);
    stage.studio.respond_to_gets(|sent| match (&*sent.path, &*sent.query) {
        ("/v1beta/files/f1", _) => document(&json!({"state": "ACTIVE"})),
        ("/v1beta/files/f1:download", "alt=media") => {
            bytes(b"").status(302).header("location", "/download/f1")
        }
        ("/download/f1", _) if sent.header("x-goog-api-key") == Some(STUDIO_KEY) => bytes(MP4),
        _ => refuse(404, "No such path"),
    });

    let edit = json!({"prompt": "Redder", "path": "b.png", "from": ["a.jpg"], "shape": "square"});
    stage.result_of(call("make_picture", edit)).await;
    assert_has(&stage.result_of(paint("c.png")).await, "I would rather not.");
    stage.result_of(call("make_video", json!({"prompt": "It runs", "path": "a.mp4", "seconds": 6}))).await;
    assert_eq!((stage.file("b.png"), stage.file("a.mp4")), (PNG.into(), MP4.into()));

    let [edit, _, video] = stage.studio.requests().try_into().unwrap();
    assert_eq!((&*edit.path, &*video.path), ("/v1beta/models/paint:generateContent", "/v1beta/interactions"));
    assert_eq!(edit.body["contents"][0]["parts"], json!([{"inlineData": inline(JPEG)}, {"text": "Redder"}]));
    assert_eq!(edit.body["generationConfig"]["imageConfig"]["aspectRatio"], "1:1");
    let format = json!({"type": "video", "delivery": "uri", "aspect_ratio": "16:9", "duration": "6s"});
    assert_eq!(
        video.body,
        json!({"model": "film", "input": [{"type": "text", "text": "It runs"}], "response_format": format})
    );
}
