//! Runs a reply's tool calls.

use std::sync::Arc;

use futures::{FutureExt, StreamExt, channel::mpsc, future::try_join, stream};
use tracing::{Instrument, field::Empty};
use workstead_core::{
    event::{Body, ToolResult},
    turn::{Blob, Call},
};

use crate::{
    Halt, Host,
    log::Log,
    tools::{Effect, Output, Toolbox},
};

const MAX_AT_ONCE: usize = 8;

/// Neighbours that only read run side by side. A call that changes something runs alone, in its turn.
pub(crate) async fn run(log: &mut Log<'_, impl Host>, calls: &[Call]) -> Result<(), Halt> {
    let (host, tools) = (log.host, &*Arc::clone(&log.tools));
    let reads = |call: &Call| tools.effect(&call.name) == Effect::Reads;
    let waves: Vec<_> = calls.chunk_by(|a, b| reads(a) && reads(b)).collect();
    for wave in waves {
        let answers: Vec<_> = wave.iter().map(|call| answer(host, tools, call)).collect();
        let (done, mut results) = mpsc::unbounded();
        // The others go on while one is recorded. Left alone, one could keep a connection that the log waits for.
        let answering =
            stream::iter(answers).buffer_unordered(MAX_AT_ONCE).map(Ok).forward(done).map(|_| Ok(()));
        let recording = async {
            while let Some(result) = results.next().await {
                log.record([Body::Result(result?)]).await?;
            }
            Ok::<_, Halt>(())
        };
        try_join(answering, recording).await?;
    }
    Ok(())
}

async fn answer(host: &impl Host, tools: &Toolbox, call: &Call) -> Result<ToolResult, Halt> {
    let span = tracing::trace_span!(
        "tool_call",
        // A name that is no tool's is the model's own text.
        tool = tools.specs().iter().find(|spec| spec.name == call.name).map(|spec| spec.name.as_str()),
        outcome = Empty
    );
    let Output { text, is_error, images, diff, blocked_hosts, handed, made } =
        tools.call(call, &|bytes| host.show_output(bytes)).instrument(span.clone()).await;
    span.record("outcome", if is_error { "failed" } else { "ok" });
    let mut result = ToolResult {
        call_id: call.id.clone(),
        text,
        is_error,
        diff,
        blocked_hosts,
        made,
        ..ToolResult::default()
    };
    [result.steps, result.changed] = [handed.steps, handed.changed].map(|count| (count > 0).then_some(count));
    for image in images {
        result.images.push(Blob { id: host.put_blob(image.bytes).await?, media_type: image.media_type });
    }
    Ok(result)
}
