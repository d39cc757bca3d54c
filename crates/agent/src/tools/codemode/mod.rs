//! A tool that runs JavaScript, whose only way out is the chat's other tools.

mod engine;
mod report;

use std::collections::VecDeque;
use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{Instant, timeout};
use workstead_core::{approval, turn::Call};
use workstead_files::Stop;

use self::engine::{Answer, End, Engine, Failure, Request, Step};
use self::report::Report;
use super::blocking::StopOnDrop;
use super::{Effect, Output, Progress, Tool, ToolError, Toolbox};

/// How long the script itself may compute, without the time that it waits for tools.
const MAX_OWN_TIME: Duration = Duration::from_secs(5);
const MAX_WHOLE_TIME: Duration = Duration::from_hours(1);
/// How long an interrupted script gets to say where it was.
const LAST_WORDS: Duration = Duration::from_secs(2);
const MAX_READS_AT_ONCE: usize = 8;

pub struct Codemode(pub Toolbox);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// The body of an async function
    code: String,
}

impl Tool for Codemode {
    type Input = Input;
    const NAME: &str = "codemode";
    const DESCRIPTION: &str = "Run JavaScript that loops over, filters or chains your other tools in one step. \
        `await tools.NAME({…})` gives the text that you would get, or throws. You see only what it \
        console.logs and returns. No imports, timers or other access.";
    const EFFECT: Effect = Effect::Changes;

    /// Each of the script's calls asks for itself.
    fn request(&self, _: &mut Input) -> Option<approval::Request> {
        None
    }

    async fn run(&self, Input { code }: Input, progress: Progress<'_>) -> Result<Output, ToolError> {
        let guard = StopOnDrop(Stop::default());
        let names = self.0.specs().iter().map(|spec| spec.name.clone()).collect();
        let engine = Engine::start(code, names, guard.0.clone()).map_err(ToolError::new)?;
        let mut run = Run { engine, stop: &guard.0, time_left: MAX_OWN_TIME, report: Report::default() };
        let end = timeout(MAX_WHOLE_TIME, run.serve(&self.0, progress)).await.unwrap_or_else(|_| {
            Err(Failure::new(format!("it was stopped after {} s in all", MAX_WHOLE_TIME.as_secs())))
        });
        Ok(run.report.finish(end))
    }
}

struct Run<'a> {
    engine: Engine,
    stop: &'a Stop,
    time_left: Duration,
    report: Report,
}

impl Run<'_> {
    /// Makes the script's calls in its order: neighbours that read side by side, any other alone. The
    /// script hears each answer before another call starts, so none starts after it has failed.
    async fn serve(&mut self, tools: &Toolbox, progress: Progress<'_>) -> End {
        let (mut queue, mut running, mut answered) =
            (VecDeque::new(), FuturesUnordered::new(), VecDeque::new());
        let mut is_reading = false;
        let reads = |request: &Request| tools.effect(&request.name) == Effect::Reads;
        loop {
            // Calls go on while the script computes, as one that is left alone could keep a connection from others.
            let Step { printed, requests, end } = {
                let mut step = pin!(self.step());
                loop {
                    tokio::select! {
                        biased;
                        step = &mut step => break step,
                        Some(answer) = running.next() => answered.push_back(answer),
                    }
                }
            };
            self.report.print(&printed);
            for request in requests {
                self.report.asked(&request, reads(&request));
                queue.push_back(request);
            }
            if let Some(end) = end {
                return end;
            }

            while let Some(request) = queue.pop_front_if(|next| {
                (running.is_empty() && answered.is_empty())
                    || (is_reading && reads(next) && running.len() < MAX_READS_AT_ONCE)
            }) {
                is_reading = reads(&request);
                let Request { id, name, arguments } = request;
                self.report.started(id);
                let call = Call { id: format!("{} {id}", Codemode::NAME), name, arguments, invalid: None };
                running.push(async move { (id, tools.call(&call, progress).await) });
            }
            if answered.is_empty() {
                answered.extend(running.next().await);
            }
            if let Some((id, output)) = answered.pop_front() {
                let answer = Answer { id, text: output.text.clone(), is_error: output.is_error };
                self.report.answered(id, output);
                // An engine that is gone shows at the next step.
                let _ = self.engine.answers.send(answer);
            }
        }
    }

    /// Lets the script take its turn, on its own clock.
    async fn step(&mut self) -> Step {
        let start = Instant::now();
        if let Ok(step) = timeout(self.time_left, self.engine.steps.recv()).await {
            self.time_left = self.time_left.saturating_sub(start.elapsed());
            return step.unwrap_or(Step { end: Some(Err(Failure::new("it crashed"))), ..Step::default() });
        }
        self.stop.request();
        let last = timeout(LAST_WORDS, self.engine.steps.recv()).await.ok().flatten().unwrap_or_default();
        let line = last.end.and_then(|end| end.err()?.line);
        let message = format!("it was stopped after {} s of its own computing", MAX_OWN_TIME.as_secs());
        Step { end: Some(Err(Failure { message, line })), ..last }
    }
}
