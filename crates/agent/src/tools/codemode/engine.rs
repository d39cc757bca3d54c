//! A script on a thread of its own. It takes turns with its caller: it runs until it has to wait,
//! hands over a [`Step`], and sleeps until one of its calls is answered.

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;
use std::sync::mpsc;
use std::{io, mem, thread};

use rquickjs::context::EvalOptions;
use rquickjs::promise::PromiseState;
use rquickjs::{CaughtError, Coerced, Context, Ctx, Exception, Function, Object, Promise, Runtime, Value};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use workstead_files::Stop;

use super::report::{MAX_TEXT_BYTES, cut};

const MAX_MEMORY_BYTES: usize = 128 << 20;
const MAX_STACK_BYTES: usize = 4 << 20;
const MAX_CALLS: usize = 500;
/// Of all calls together. They wait outside the engine, where its memory limit does not count them.
const MAX_ARGUMENT_BYTES: usize = 32 << 20;
const MAX_TRACKED_REJECTIONS: usize = MAX_CALLS;
const MAX_INTERRUPTS: usize = 100;
/// What stack traces call the script.
const FILE: &str = "codemode";

pub struct Engine {
    pub steps: UnboundedReceiver<Step>,
    pub answers: mpsc::Sender<Answer>,
}

/// What a script did in one turn.
#[derive(Default)]
pub struct Step {
    pub printed: String,
    pub requests: Vec<Request>,
    pub end: Option<End>,
}

/// What a script returned, if anything, or why it failed.
pub type End = Result<Option<String>, Failure>;

pub struct Failure {
    pub message: String,
    pub line: Option<usize>,
}

pub struct Request {
    /// Counts from 0.
    pub id: usize,
    pub name: String,
    pub arguments: serde_json::Value,
}

pub struct Answer {
    pub id: usize,
    pub text: String,
    pub is_error: bool,
}

impl Engine {
    /// The thread ends with the script, at `stop`, or when it waits for an engine that was dropped.
    pub fn start(code: String, names: Vec<String>, stop: Stop) -> io::Result<Self> {
        let ((step_sender, steps), (answers, answer_receiver)) = (unbounded_channel(), mpsc::channel());
        thread::Builder::new().name("codemode".into()).stack_size(2 * MAX_STACK_BYTES).spawn(move || {
            let script = Script { state: Rc::default(), stop, steps: step_sender, answers: answer_receiver };
            let end = script.run(&code, names).unwrap_or_else(|error| Err(Failure::new(error.to_string())));
            script.hand_over(Some(end));
        })?;
        Ok(Self { steps, answers })
    }
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), line: None }
    }

    fn thrown(value: &Value<'_>) -> Self {
        if value.is_null() {
            // All that the engine can throw when it has no room for an error.
            return Self::new("out of memory");
        }
        let error = value.as_exception();
        let line = error.and_then(Exception::stack).and_then(|stack| {
            let place = stack.split_once(&format!("{FILE}:"))?.1;
            place.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
        });
        let json = || value.ctx().json_stringify(value).ok()??.to_string().ok();
        let text = || value.get::<Coerced<String>>().ok().map(|text| text.0);
        let message = if error.is_some() { text().or_else(|| error?.message()) } else { json() };
        let message = message.unwrap_or_else(|| "it threw something that cannot be shown".into());
        Self { message: cut(&message, MAX_TEXT_BYTES).into(), line }
    }
}

struct Script {
    state: Rc<RefCell<State>>,
    stop: Stop,
    steps: UnboundedSender<Step>,
    answers: mpsc::Receiver<Answer>,
}

#[derive(Default)]
struct State {
    step: Step,
    calls: usize,
    argument_bytes: usize,
    /// The rejected promises that nothing has handled yet, each by the hash of its address.
    rejected: Vec<(u64, Failure)>,
}

impl Script {
    fn run(&self, code: &str, names: Vec<String>) -> rquickjs::Result<End> {
        let runtime = Runtime::new()?;
        runtime.set_memory_limit(MAX_MEMORY_BYTES);
        runtime.set_max_stack_size(MAX_STACK_BYTES);
        self.heed_stop(&runtime);
        self.track_rejections(&runtime);

        Ok(Context::full(&runtime)?.with(|ctx| {
            CaughtError::catch(&ctx, self.take_turns(&ctx, code, names)).unwrap_or_else(|error| {
                Err(match error {
                    CaughtError::Error(error) => Failure::new(error.to_string()),
                    CaughtError::Exception(error) => Failure::thrown(error.as_value()),
                    CaughtError::Value(value) => Failure::thrown(&value),
                })
            })
        }))
    }

    fn take_turns(&self, ctx: &Ctx<'_>, code: &str, names: Vec<String>) -> rquickjs::Result<End> {
        let prelude = self.install(ctx, names)?;
        let (show, answer): (Function<'_>, Function<'_>) = (prelude.get("show")?, prelude.get("answer")?);
        let mut options = EvalOptions::default();
        (options.filename, options.strict) = (Some(FILE.into()), false);
        let main: Promise<'_> = ctx.eval_with_options(format!("(async () => {{{code}\n}})()"), options)?;

        // A call that the script did not await is still answered before the script ends.
        for answered in 0.. {
            ctx.drain_jobs().or_else(|failed| Err(ctx.throw(failed.into_value(ctx)?)))?;
            if main.state() == PromiseState::Rejected || answered == self.state.borrow().calls {
                break;
            }
            self.hand_over(None);
            let Answer { id, text, is_error } = self.answers.recv().map_err(io::Error::other)?;
            answer.call::<_, ()>((id, text, is_error))?;
        }

        let returned = main.result::<Value<'_>>().transpose()?;
        if let Some((_, failure)) = self.state.borrow_mut().rejected.drain(..).next() {
            return Ok(Err(failure));
        }
        Ok(match returned {
            None => Err(Failure::new("it awaits a promise that nothing will settle")),
            Some(value) if value.is_undefined() => Ok(None),
            Some(value) => Ok(Some(show.call((value,))?)),
        })
    }

    fn install<'js>(&self, ctx: &Ctx<'js>, names: Vec<String>) -> rquickjs::Result<Object<'js>> {
        let state = Rc::clone(&self.state);
        let request = Function::new(ctx.clone(), move |ctx: Ctx<'_>, name: String, json: String| {
            let made = state.borrow_mut().request(name, &json);
            made.map_err(|reason| Exception::throw_message(&ctx, &reason))
        })?;
        let state = Rc::clone(&self.state);
        let print = Function::new(ctx.clone(), move |line: String| {
            let printed = &mut state.borrow_mut().step.printed;
            if printed.len() <= MAX_TEXT_BYTES {
                printed.extend([&cut(&line, MAX_TEXT_BYTES + 1), "\n"]);
            }
        })?;
        ctx.eval::<Function<'_>, _>(include_str!("prelude.js"))?.call((names, request, print))
    }

    fn heed_stop(&self, runtime: &Runtime) {
        let (stop, mut interrupts) = (self.stop.clone(), 0);
        runtime.set_interrupt_handler(Some(Box::new(move || {
            interrupts += usize::from(stop.check().is_err());
            // `new Promise(…)` turns an interrupt into a rejection, so a loop around one outlives them
            // all. A thread cannot be ended from outside, but it can be kept off the processor.
            if interrupts > MAX_INTERRUPTS {
                loop {
                    thread::park();
                }
            }
            interrupts > 0
        })));
    }

    /// Without this, an error in a function that the script did not await would pass for success.
    fn track_rejections(&self, runtime: &Runtime) {
        let (state, hasher) = (Rc::clone(&self.state), RandomState::new());
        runtime.set_host_promise_rejection_tracker(Some(Box::new(
            move |ctx, promise, reason, is_handled| {
                let key = hasher.hash_one(&promise);
                if is_handled {
                    let rejected = &mut state.borrow_mut().rejected;
                    rejected.iter().rposition(|(known, _)| *known == key).map(|at| rejected.remove(at));
                } else if state.borrow().rejected.len() < MAX_TRACKED_REJECTIONS {
                    let failure = Failure::thrown(&reason);
                    // To describe an error can throw another, which is not the script's.
                    ctx.catch();
                    state.borrow_mut().rejected.push((key, failure));
                }
            },
        )));
    }

    fn hand_over(&self, end: Option<End>) {
        // If nobody listens any more, the wait for an answer fails next.
        let _ = self.steps.send(Step { end, ..mem::take(&mut self.state.borrow_mut().step) });
    }
}

impl State {
    fn request(&mut self, name: String, json: &str) -> Result<usize, String> {
        let (id, bytes) = (self.calls, self.argument_bytes + name.len() + json.len());
        if id == MAX_CALLS || bytes > MAX_ARGUMENT_BYTES {
            return Err(format!(
                "a script may make {MAX_CALLS} calls, with {MAX_ARGUMENT_BYTES} bytes of arguments in all; \
                 do the rest in another"
            ));
        }
        let arguments = serde_json::from_str(json).map_err(|error| format!("tools.{name}: {error}"))?;
        self.step.requests.push(Request { id, name, arguments });
        (self.calls, self.argument_bytes) = (id + 1, bytes);
        Ok(id)
    }
}
