//! Has an engine raise the fence, as the warden does it.
//!
//! Init calls back through a socket that is mounted in the container, and ends when that closes. So a container
//! ends with its warden however that goes, and the engine then removes it.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use super::binds::Binds;
use super::contained::{DOOR, ROLE};
use super::root::TEMP;
use crate::boundary::{CONTAINER_PATIENCE, PATIENCE};
use crate::container::{Container, Contents, Engine, Order};
use crate::helper::{Fence, wait_for};
use crate::layout::SCRATCH;
use crate::wire::{self, NotStarted, Plan, Ready};
use crate::{Doing, Limits, Mode, sys};

/// Both engines take all of these. Some only undo what an image or the engine's own settings could ask for.
const OPTIONS: &str = "--rm --pull=never --network=none --read-only --cap-drop=ALL \
    --security-opt=no-new-privileges --security-opt=label=disable --userns=host --ipc=private --init=false \
    --no-healthcheck --log-driver=none --stop-signal=KILL --workdir=/ --label=workstead=boundary";
/// The most that Linux takes as a limit on processes.
const MAX_PROCESSES: u64 = 1 << 22;
const LOOK_EVERY: Duration = Duration::from_millis(20);

/// The container has the name of its temp folder.
fn name(temp: &Path) -> String {
    temp.file_name().unwrap_or_default().to_string_lossy().into()
}

/// For one that did not end by itself.
pub fn remove(order: &Order, temp: &Path) {
    let _ = order.engine.ask(&["rm", "--force", "--volumes", &name(temp)]);
}

pub(in crate::helper) fn raise(plan: &Plan, order: &Order, temp: &Path) -> Result<Fence, NotStarted> {
    // A socket's address is too short for some paths.
    let folder = File::open(temp)?;
    let door = UnixListener::bind(format!("/proc/self/fd/{}/door", folder.as_raw_fd()))?;
    let mut binds = Binds::of(&plan.layout, temp)?;
    binds.add(DOOR.into(), temp.join("door"), false)?;
    let helper = binds.add_helper()?;

    let errors = File::create_new(temp.join("errors"))?;
    let mut run = run(order, &name(temp), &binds, plan.limits, &helper);
    let mut client = run.stderr(errors.try_clone()?).spawn().doing("starting the container engine")?;
    let raised = match await_call(&door, &mut client) {
        Ok(Some(init)) => greet(init, &binds, order, helper),
        Ok(None) => Err(refusal(order, &Engine::complaint(errors))),
        Err(error) => Err(error.into()),
    };
    if raised.is_err() {
        let _ = client.kill();
        remove(order, temp);
    }
    raised
}

fn run(
    Order { engine, image }: &Order,
    name: &str,
    binds: &Binds,
    limits: Limits,
    helper: &[PathBuf],
) -> Command {
    let (mut run, memory) = (engine.command(), limits.usable_memory());
    run.arg("run").args(OPTIONS.split_whitespace()).args(["--name", name, "--user", &engine.user()]);
    if engine.abilities.can_limit {
        // For a burst between two looks of the overseer, which stops only the largest command and says why.
        run.arg(format!("--memory={}", memory.saturating_mul(2)));
        run.arg(format!("--pids-limit={}", limits.processes.saturating_mul(2).min(MAX_PROCESSES)));
    }
    for scratch in SCRATCH.iter().filter(|scratch| !binds.has(scratch)) {
        run.arg(format!("--tmpfs={scratch}:rw,exec,nosuid,nodev,mode=1777,size={memory}"));
    }
    run.args(binds.options().map(|mount| format!("--mount={mount}")));
    let mut words = helper.iter();
    run.arg("--entrypoint").args(words.next()).arg(image.to_string()).args(words).arg(ROLE);
    run
}

/// `None` if the engine gives up first.
fn await_call(door: &UnixListener, client: &mut Child) -> io::Result<Option<UnixStream>> {
    let started = Instant::now();
    while started.elapsed() < CONTAINER_PATIENCE {
        if wait_for(&[door.as_fd()], Some(LOOK_EVERY))?[0] {
            return Ok(Some(door.accept()?.0));
        }
        if client.try_wait()?.is_some() {
            return Ok(None);
        }
    }
    Err(io::Error::other("the container did not start in time"))
}

fn refusal(Order { engine, image }: &Order, complaint: &str) -> NotStarted {
    let program = engine.program.display();
    NotStarted::Unavailable(match engine.ask(&["image", "inspect", &image.to_string()]) {
        Ok(_) => format!("{program} could not start a container of {image} ({complaint})"),
        Err(_) => format!("{program} has no image {image}. Get it with `{program} pull {image}`"),
    })
}

fn greet(init: UnixStream, binds: &Binds, order: &Order, helper: Vec<PathBuf>) -> Result<Fence, NotStarted> {
    let pid = sys::peer(&init)?.ok_or_else(|| {
        NotStarted::Unavailable("the server cannot see the processes of the engine's containers".into())
    })?;
    init.set_read_timeout(Some(PATIENCE))?;
    wire::send(&init, &binds.expected()?)?;
    let contents = wire::receive::<Result<Contents, NotStarted>>(&init).doing("waiting for init")??;
    let listener = wire::receive_call(&init)?.1.pop();
    let container = Some(Container { image: order.image.clone(), init: pid.as_raw_pid(), helper, contents });
    let ready = Ready { mode: Mode::Full, shortfall: None, temp: TEMP.into(), container };
    Ok(Fence { ready, init, listener })
}
