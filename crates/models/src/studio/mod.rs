//! Pictures, video and speech from a provider. A request that may be billed is sent once, and never again.

mod gemini;
mod openai;
mod transport;

use bytes::Bytes;
use workstead_core::{
    media::{MediaFormat, MediaKind, MediaUse},
    provider::Wire,
};

use crate::{
    Client, Error, ErrorKind, Failed, Provider,
    endpoint::{host_of, is_loopback},
};

/// The most that is taken of any answer.
const MAX_MEDIA_BYTES: usize = 100 << 20;

/// One model at one provider.
#[derive(Debug)]
pub struct Studio {
    client: Client,
    /// For a result that the provider keeps at another address.
    outside: Client,
    provider: Provider,
    model: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Square,
    Landscape,
    Portrait,
}

/// What is to be made.
#[derive(Debug)]
pub struct Order {
    pub kind: MediaKind,
    pub prompt: String,
    /// Pictures to change, to combine or to set in motion.
    pub sources: Vec<Medium>,
    pub shape: Option<Shape>,
    /// Of a video.
    pub seconds: Option<u32>,
}

/// A picture or a video.
#[derive(Debug, Clone)]
pub struct Medium {
    pub format: MediaFormat,
    pub bytes: Bytes,
}

impl Medium {
    /// `None` unless the bytes are of this kind, whatever they were said to be.
    pub fn new(kind: MediaKind, bytes: Bytes) -> Option<Self> {
        MediaFormat::of(&bytes).filter(|format| format.kind == kind).map(|format| Self { format, bytes })
    }
}

impl Studio {
    /// Fails if the provider's wire has nothing for `what`. `outside` must reach public addresses alone.
    pub fn new(
        client: Client,
        outside: Client,
        provider: Provider,
        model: &str,
        what: MediaUse,
    ) -> Result<Self, Error> {
        let model = match (provider.wire, what) {
            (Wire::Chat | Wire::Responses, _) => model,
            (Wire::Gemini, MediaUse::Pictures | MediaUse::Video) => model.trim_start_matches("models/"),
            (Wire::Gemini | Wire::Anthropic, _) => {
                let cause = format!("cannot be used for {what}. Choose an OpenAI-compatible one");
                return Err(provider.error(ErrorKind::Rejected, &cause, ""));
            }
        };
        Ok(Self { client, outside, provider, model: model.into() })
    }

    /// Whether it is served from this machine.
    pub fn is_local(&self) -> bool {
        host_of(&self.provider.base_url).is_some_and(|host| is_loopback(&host))
    }

    /// How many pictures or seconds of video an order is to be paid as.
    pub fn units(&self, order: &Order) -> u32 {
        match (order.kind, self.provider.wire) {
            (MediaKind::Picture, _) => 1,
            (MediaKind::Video, Wire::Gemini) => order.seconds.unwrap_or(gemini::MOST_UNASKED_SECONDS),
            (MediaKind::Video, _) => order.seconds.unwrap_or(openai::USUAL_SECONDS),
        }
    }

    /// It waits for as long as the provider says that it is at work. Dropping the future ends the wait.
    pub async fn make(&self, order: &Order) -> Result<Medium, Failed> {
        let bytes = match (order.kind, self.provider.wire) {
            (MediaKind::Picture, Wire::Gemini) => self.gemini_picture(order).await?,
            (MediaKind::Video, Wire::Gemini) => self.gemini_video(order).await?,
            (MediaKind::Picture, _) => self.openai_picture(order).await?,
            (MediaKind::Video, _) => self.openai_video(order).await?,
        };
        Medium::new(order.kind, bytes).ok_or_else(|| billed(self.sent_no(order.kind, "")))
    }

    fn sent_no(&self, what: impl std::fmt::Display, said: &str) -> Error {
        let cause =
            format!("sent no {what}. It may have declined, or {} is not a model for that", self.model);
        self.provider.error(ErrorKind::Rejected, &cause, said)
    }

    /// A job that the provider itself calls failed is not billed.
    fn gave_up(&self, said: &str) -> Failed {
        unbilled(self.provider.error(ErrorKind::Rejected, "could not make the video", said))
    }
}

fn billed(error: Error) -> Failed {
    Failed { error, had_begun: true }
}

fn unbilled(error: Error) -> Failed {
    Failed { error, had_begun: false }
}
