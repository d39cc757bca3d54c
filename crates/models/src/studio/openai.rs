//! OpenAI's images, videos and audio routes, which other servers speak too.

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, header::CONTENT_TYPE};
use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};
use workstead_core::media::MediaKind;

use super::{Medium, Order, Shape, Studio, billed};
use crate::{Failed, provider::OPENAI};

pub(super) const USUAL_SECONDS: u32 = 4;

impl Studio {
    /// What is said in a WAV file.
    pub async fn transcribe(&self, wav: Bytes) -> Result<String, Failed> {
        let form = Form::new().text("model", self.model.clone()).text("response_format", "json");
        let form = form.part("file", file("speech.wav".into(), "audio/wav", wav));
        let answer = self.parsed(&self.post_form("/audio/transcriptions", form).await?)?;
        Ok(answer["text"].as_str().ok_or_else(|| billed(self.sent_no("transcript", "")))?.trim().into())
    }

    /// Audio, which is asked for as WAV.
    pub async fn speak(&self, text: &str, voice: &str) -> Result<Bytes, Failed> {
        let body = json!({"model": self.model, "input": text, "voice": voice, "response_format": "wav"});
        let audio = self.post_json("/audio/speech", &body).await?;
        if matches!(audio.first(), None | Some(b'{' | b'<')) {
            self.parsed(&audio)?;
            return Err(billed(self.sent_no("audio", "")));
        }
        Ok(audio)
    }

    pub(super) async fn openai_picture(&self, order: &Order) -> Result<Bytes, Failed> {
        let mut fields = vec![("model", self.model.clone()), ("prompt", order.prompt.clone())];
        fields.extend(order.shape.map(|shape| match shape {
            Shape::Square => ("size", "1024x1024".into()),
            Shape::Landscape => ("size", "1536x1024".into()),
            Shape::Portrait => ("size", "1024x1536".into()),
        }));
        // OpenAI's own models always answer so, and refuse to be asked.
        if !self.provider.is_at(&OPENAI) && !self.model.contains("gpt-image") {
            fields.push(("response_format", "b64_json".into()));
        }
        let answer = if order.sources.is_empty() {
            self.post_json("/images/generations", &Value::from_iter(fields)).await?
        } else {
            let name = if order.sources.len() == 1 { "image" } else { "image[]" };
            self.post_form("/images/edits", form(fields, name, &order.sources)).await?
        };
        let picture = &self.parsed(&answer)?["data"][0];
        let bytes = self.content(&picture["b64_json"], &picture["url"]).await?;
        bytes.ok_or_else(|| billed(self.sent_no(MediaKind::Picture, "")))
    }

    pub(super) async fn openai_video(&self, order: &Order) -> Result<Bytes, Failed> {
        let mut fields = vec![
            ("model", self.model.clone()),
            ("prompt", order.prompt.clone()),
            ("seconds", self.units(order).to_string()),
        ];
        let size = |shape| if shape == Shape::Portrait { "720x1280" } else { "1280x720" };
        fields.extend(order.shape.map(|shape| ("size", size(shape).into())));
        let job =
            self.parsed(&self.post_form("/videos", form(fields, "input_reference", &order.sources)).await?)?;
        let id = job["id"].as_str().ok_or_else(|| billed(self.sent_no(MediaKind::Video, "")))?;
        let route = format!("/videos/{id}");
        let is_at_work =
            |job: &Value| !matches!(job["status"].as_str(), Some("completed" | "failed" | "cancelled"));
        if self.finished(&route, job, is_at_work).await?["status"] != "completed" {
            return Err(self.gave_up(""));
        }
        self.fetch(self.provider.url(&format!("{route}/content")).map_err(billed)?).await
    }
}

fn form(fields: Vec<(&'static str, String)>, name: &'static str, sources: &[Medium]) -> Form {
    // The brackets of `image[]` must stay as they are.
    let form = Form::new().percent_encode_noop();
    let form = fields.into_iter().fold(form, |form, (name, value)| form.text(name, value));
    sources.iter().zip(1..).fold(form, |form, (Medium { format, bytes }, number): (_, u32)| {
        form.part(name, file(format!("{number}.{}", format.extension()), format.media_type, bytes.clone()))
    })
}

fn file(name: String, media_type: &'static str, bytes: Bytes) -> Part {
    let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static(media_type))]);
    Part::stream(bytes).file_name(name).headers(headers)
}
