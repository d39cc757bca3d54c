//! A response's bytes as deltas and, at the end, rig's whole response.

use std::borrow::Cow;

use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::{FutureExt, StreamExt};
use rig_core::ProviderError;
use rig_core::completion::CompletionResponse;
use rig_core::http_client::framing::SseFramer;
use rig_core::streaming::{CompletionStream, Item, StreamEvent};
use rig_core::wire::WireFrame;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use workstead_core::provider::Wire;

use crate::Delta;
use crate::profile::Profile;

pub(crate) type OnDelta<'a> = dyn FnMut(Delta<'_>) + Send + 'a;

pub(crate) struct Decoder {
    wire: Wire,
    framer: SseFramer,
    frames: UnboundedSender<WireFrame>,
    events: CompletionStream,
    /// Text that the caller has seen and rig has not.
    held: String,
    ended: bool,
}

impl Decoder {
    pub fn new(profile: &Profile) -> Result<Self, ProviderError> {
        let (frames, receiver) = unbounded();
        let events = profile.codec.decode(receiver)?;
        Ok(Self {
            wire: profile.wire,
            framer: SseFramer::new(),
            frames,
            events,
            held: String::new(),
            ended: false,
        })
    }

    /// Whether the provider has marked the end of its reply.
    pub fn ended(&self) -> bool {
        self.ended
    }

    /// The size of the event that has not yet arrived whole.
    pub fn pending_bytes(&self) -> usize {
        self.framer.pending()
    }

    /// Takes the next bytes of an event stream.
    pub fn push(&mut self, bytes: &[u8], on_delta: &mut OnDelta<'_>) -> Result<(), ProviderError> {
        // A line at a time, because the framer moves all that it holds after each line.
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            for event in self.framer.push(line).collect::<Vec<_>>() {
                self.frame(event.data, on_delta)?;
            }
        }
        Ok(())
    }

    /// Takes one event's data, or a whole reply that was not streamed.
    pub fn frame(&mut self, data: String, on_delta: &mut OnDelta<'_>) -> Result<(), ProviderError> {
        if self.ended || data.trim().is_empty() {
            return Ok(());
        }
        if self.wire == Wire::Chat
            && let Ok(chunk) = serde_json::from_str::<ChatChunk<'_>>(&data)
        {
            if chunk.error.is_some() {
                // rig overlooks an error that comes with choices, as OpenRouter's do.
                return Err(ProviderError::from_provider_body(data));
            }
            if let Some(text) = chunk.plain_text() {
                on_delta(Delta::Text(text));
                self.held.push_str(text);
                return Ok(());
            }
        }
        self.hand_over_text()?;
        self.feed(data, on_delta)
    }

    /// Fails unless the reply is whole.
    pub async fn finish(mut self, on_delta: &mut OnDelta<'_>) -> Result<CompletionResponse, ProviderError> {
        // Some servers leave out the blank line after their last event.
        self.push(b"\n\n", on_delta)?;
        self.hand_over_text()?;
        self.frames.close_channel();
        self.events.finish().await
    }

    fn hand_over_text(&mut self) -> Result<(), ProviderError> {
        if self.held.is_empty() {
            return Ok(());
        }
        let chunk = json!({"choices": [{"delta": {"content": std::mem::take(&mut self.held)}}]});
        self.feed(chunk.to_string(), &mut |_| {})
    }

    fn feed(&mut self, data: String, on_delta: &mut OnDelta<'_>) -> Result<(), ProviderError> {
        // The receiver is gone only once the reply has ended, which the loop below sees.
        drop(self.frames.unbounded_send(WireFrame::Text(data)));
        while let Some(next) = self.events.next().now_or_never() {
            match next.transpose()? {
                Some(Item::Event(StreamEvent::Text { text, .. })) => on_delta(Delta::Text(&text)),
                Some(Item::Event(StreamEvent::Reasoning { text, .. })) => on_delta(Delta::Reasoning(&text)),
                Some(_) => {}
                None => {
                    self.ended = true;
                    break;
                }
            }
        }
        Ok(())
    }
}

/// A chat completions chunk that adds nothing but text, which nearly all do. rig parses each chunk
/// five times, so runs of these reach it joined into one.
#[derive(Deserialize)]
struct ChatChunk<'a> {
    #[serde(borrow)]
    choices: (ChatChoice<'a>,),
    error: Option<serde_json::Map<String, serde_json::Value>>,
    usage: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct ChatChoice<'a> {
    #[serde(borrow)]
    delta: TextDelta<'a>,
    finish_reason: Option<IgnoredAny>,
    usage: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TextDelta<'a> {
    #[serde(borrow, default)]
    content: Cow<'a, str>,
    #[serde(rename = "role")]
    _role: Option<IgnoredAny>,
}

impl ChatChunk<'_> {
    fn plain_text(&self) -> Option<&str> {
        let (choice,) = &self.choices;
        let plain = self.usage.is_none() && choice.usage.is_none() && choice.finish_reason.is_none();
        Some(&*choice.delta.content).filter(|text| plain && !text.is_empty())
    }
}
