//! Gemini makes a picture as a part of an answer, and a video in an interaction.

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use serde_json::{Value, json};
use workstead_core::media::MediaKind;

use super::{Medium, Order, Shape, Studio, billed, transport::decoded};
use crate::Failed;

/// Unless it is told a length, the model chooses one up to this.
pub(super) const MOST_UNASKED_SECONDS: u32 = 10;

impl Studio {
    pub(super) async fn gemini_picture(&self, order: &Order) -> Result<Bytes, Failed> {
        let source = |Medium { format, bytes }: &Medium| json!({"inlineData": {"mimeType": format.media_type, "data": BASE64_STANDARD.encode(bytes)}});
        let parts: Vec<_> = order.sources.iter().map(source).chain([json!({"text": order.prompt})]).collect();
        let mut config = json!({"responseModalities": ["TEXT", "IMAGE"]});
        if let Some(shape) = order.shape {
            config["imageConfig"]["aspectRatio"] = match shape {
                Shape::Square => "1:1",
                Shape::Landscape => "3:2",
                Shape::Portrait => "2:3",
            }
            .into();
        }
        let body = json!({"contents": [{"role": "user", "parts": parts}], "generationConfig": config});
        let route = format!("/v1beta/models/{}:generateContent", self.model);
        let answer = self.parsed(&self.post_json(&route, &body).await?)?;

        let candidate = &answer["candidates"][0];
        // A model that thinks shows its sketches first.
        let parts = || items(&candidate["content"]["parts"]).iter().filter(|part| part["thought"] != true);
        parts().rev().find_map(|part| decoded(part["inlineData"]["data"].as_str()?)).ok_or_else(|| {
            let reasons = [&answer["promptFeedback"]["blockReason"], &candidate["finishReason"]];
            // A refusal comes with the status 200.
            let refusal = reasons.into_iter().filter_map(Value::as_str).find(|reason| *reason != "STOP");
            let said = parts().find_map(|part| part["text"].as_str()).or(refusal);
            let error = self.sent_no(MediaKind::Picture, said.unwrap_or_default());
            Failed { error, had_begun: refusal.is_none() }
        })
    }

    pub(super) async fn gemini_video(&self, order: &Order) -> Result<Bytes, Failed> {
        let source = |Medium { format, bytes }: &Medium| json!({"type": "image", "mime_type": format.media_type, "data": BASE64_STANDARD.encode(bytes)});
        let text = json!({"type": "text", "text": order.prompt});
        let input: Vec<_> = order.sources.iter().map(source).chain([text]).collect();
        let mut format = json!({"type": "video", "delivery": "uri"});
        if let Some(shape) = order.shape {
            format["aspect_ratio"] = if shape == Shape::Portrait { "9:16" } else { "16:9" }.into();
        }
        if let Some(seconds) = order.seconds {
            format["duration"] = format!("{seconds}s").into();
        }
        let body = json!({"model": self.model, "input": input, "response_format": format});
        let job = self.parsed(&self.post_json("/v1beta/interactions", &body).await?)?;
        let route = format!("/v1beta/interactions/{}", job["id"].as_str().unwrap_or_default());
        let is_at_work = |job: &Value| matches!(job["status"].as_str(), Some("queued" | "in_progress"));
        let job = self.finished(&route, job, is_at_work).await?;
        let outputs = || items(&job["steps"]).iter().filter(|step| step["type"] == "model_output");
        if job["status"] != "completed" {
            let mut errors = items(&job["errors"]).iter().chain(outputs().map(|step| &step["error"]));
            let said = errors.find_map(|error| error["message"].as_str()).or(job["status"].as_str());
            return Err(self.gave_up(said.unwrap_or_default()));
        }

        let content: Vec<_> = outputs().flat_map(|step| items(&step["content"])).collect();
        let video =
            content.iter().rfind(|content| content["type"] == "video").copied().unwrap_or(&Value::Null);
        let bytes = match video["uri"].as_str().and_then(|uri| uri.split_once("/files/")) {
            Some((_, file)) => Some(self.gemini_file(file.split([':', '?']).next().unwrap_or(file)).await?),
            None => self.content(&video["data"], &video["uri"]).await?,
        };
        let said = content.iter().find_map(|content| content["text"].as_str()).unwrap_or_default();
        bytes.ok_or_else(|| billed(self.sent_no(MediaKind::Video, said)))
    }

    /// It is asked for under the base URL, so that it also comes through a gateway.
    async fn gemini_file(&self, id: &str) -> Result<Bytes, Failed> {
        let route = format!("/v1beta/files/{id}");
        self.finished(&route, Value::Null, |file| file.is_null() || file["state"] == "PROCESSING").await?;
        let mut url = self.provider.url(&format!("{route}:download")).map_err(billed)?;
        url.query_pairs_mut().append_pair("alt", "media");
        self.fetch(url).await
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
