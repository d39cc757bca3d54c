//! rig's wires behind one interface, with no transport of rig's.

use std::sync::{Arc, Mutex};

use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use http::HeaderMap;
use rig_core::ProviderError;
use rig_core::completion::{CompletionRequest, ReplayTarget};
use rig_core::driver::{Exchange, Opened, Opening, Transport};
use rig_core::message::Origin;
use rig_core::operation::Completion;
use rig_core::streaming::CompletionStream;
use rig_core::wire::{Body, Encoded, Mode, Operation, Wire, WireFrame};

pub(crate) trait Codec: Send + Sync {
    /// What marks an assistant turn as this model's own, so that its native data is sent back.
    fn origin(&self) -> Origin;

    /// The headers and the JSON body of a streamed request.
    fn encode(&self, request: CompletionRequest) -> Result<(HeaderMap, Vec<u8>), ProviderError>;

    /// The events of the reply whose frames arrive in `frames`.
    fn decode(&self, frames: UnboundedReceiver<WireFrame>) -> Result<CompletionStream, ProviderError>;
}

impl<W> Codec for W
where
    W: Wire<Op = Completion, Payload = Encoded, Frame = WireFrame> + ReplayTarget,
{
    fn origin(&self) -> Origin {
        Origin::new(self.api(), self.provider(), self.model())
    }

    fn encode(&self, request: CompletionRequest) -> Result<(HeaderMap, Vec<u8>), ProviderError> {
        let request = Completion::prepare(request, &self.describe())?;
        match Wire::encode(self, request, Mode::Streaming)?.request.into_parts() {
            (head, Body::Bytes(body)) => Ok((head.headers, body)),
            (_, Body::Multipart(_)) => Err(ProviderError::request("the request is not JSON")),
        }
    }

    fn decode(&self, frames: UnboundedReceiver<WireFrame>) -> Result<CompletionStream, ProviderError> {
        // rig opens a decoder only for a request. This one goes nowhere.
        rig_core::Model::new(self.clone(), Feed(Arc::new(Mutex::new(Some(frames))))).stream(".")
    }
}

/// A transport that sends nothing, and answers once with the frames that it is fed.
#[derive(Clone)]
struct Feed(Arc<Mutex<Option<UnboundedReceiver<WireFrame>>>>);

impl<W: Wire<Frame = WireFrame>> Transport<W> for Feed {
    fn send(&self, _: W::Payload, _: Exchange) -> Opening<WireFrame> {
        match self.0.lock().ok().and_then(|mut frames| frames.take()) {
            Some(frames) => Opening::ready(Opened::new(frames.map(Ok))),
            None => Opening::failed(ProviderError::Truncated),
        }
    }
}
