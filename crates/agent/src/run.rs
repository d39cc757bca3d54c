//! The loop: ask the model, run its calls, and repeat.

use std::sync::Arc;

use workstead_core::{
    context,
    conversation::{Conversation, Next},
    event::{Body, ToolResult},
    id::RunId,
    run::{Failure, GUEST},
    turn::{Call, Finish},
};
use workstead_models::Model;

use crate::{Briefing, Halt, Host, ask::Asker, calls, log::Log, tools::Toolbox};

/// Takes a run from wherever its conversation stands to its end.
///
/// Dropping the future stops the model call or the commands under way.
pub async fn run(
    id: RunId,
    host: &impl Host,
    conversation: Conversation,
    mut model: Model,
) -> Result<(), Halt> {
    let Briefing { events, tools } = host.brief(&conversation).await?;
    let next = conversation.next(id);
    let mut log = Log { host, conversation, tools: Arc::new(tools), is_briefed: next == Next::Ask };
    let mut opening = vec![Body::Started { model: model.id().into() }];
    match next {
        Next::Run(calls) => opening.extend(in_doubt(&log.tools, &calls).await),
        Next::Ask => opening.extend(events),
        _ => {}
    }
    log.record(opening).await?;

    model.look_up_window().await;
    let mut asker = Asker::new(id, model);
    loop {
        match log.conversation.next(id) {
            Next::Run(calls) => calls::run(&mut log, &calls).await?,
            Next::Deliver(messages) => log.record(messages.into_iter().map(Body::Message)).await?,
            Next::Resume => log.record([Body::Note(context::go_on())]).await?,
            Next::Ask => {
                log.conversation.steps().check()?;
                asker.step(&mut log).await?;
            }
            Next::End(finish) => {
                is_whole(finish)?;
                if log.finish().await? {
                    return Ok(());
                }
            }
        }
    }
}

/// Answers the open calls of a run whose model is somebody else's, and ends it.
pub async fn answer(
    id: RunId,
    host: &impl Host,
    conversation: Conversation,
    tools: Toolbox,
    is_resumed: bool,
) -> Result<(), Halt> {
    let mut opening = vec![Body::Started { model: GUEST.into() }];
    if let (true, Next::Run(calls)) = (is_resumed, conversation.next(id)) {
        opening.extend(in_doubt(&tools, &calls).await);
    }
    let mut log = Log { host, conversation, tools: Arc::new(tools), is_briefed: true };
    log.record(opening).await?;
    loop {
        match log.conversation.next(id) {
            Next::Run(calls) => calls::run(&mut log, &calls).await?,
            _ if log.finish().await? => return Ok(()),
            _ => {}
        }
    }
}

/// For calls that were left by a process that died. Only those that change nothing are safe to repeat.
async fn in_doubt(tools: &Toolbox, calls: &[Call]) -> Vec<Body> {
    let unknown = |call: &Call| Body::Result(ToolResult::unknown(call.id.clone()));
    tools.in_doubt(calls).await.into_iter().map(unknown).collect()
}

/// Half an answer is never done.
fn is_whole(finish: Finish) -> Result<(), Failure> {
    match finish {
        Finish::Complete => Ok(()),
        Finish::Length | Finish::Stopped => Err(Failure::new(
            "output-limit",
            "The answer was cut off at the model's limit. Retry to let it go on.",
        )),
        Finish::Refused => Err(Failure::new(
            "refused",
            "The provider declined to answer this. Reword the message, or choose another model.",
        )),
    }
}
