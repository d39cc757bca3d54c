//! The processes that make up a boundary. They are copies of the server's binary, started with an
//! empty environment, and they run no async runtime.
//!
//! ```text
//! server ── warden ─┬─ init ─┬─ keeper ── bash ── …
//!                   │        └─ keeper ── bash ── …
//!        outside    │    inside the fence
//! ```
//!
//! Each of the three ends what is below it when the one above it goes.

mod connector;
mod init;
mod keeper;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
pub mod tree;
mod warden;

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

#[cfg(target_os = "linux")]
use linux as platform;
#[cfg(target_os = "linux")]
pub use linux::has_landlock;
#[cfg(target_os = "macos")]
use macos as platform;
pub use platform::obstacle;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::sys;
use crate::wire::Ready;

pub const WARDEN: &str = "--boundary-warden";
pub const CONNECTOR: &str = "--boundary-connect";

/// If this process was started as a boundary's helper, does that job and never returns.
///
/// It must be the first thing that `main` does, before any thread starts.
pub fn serve_if_helper() {
    let outcome = match std::env::args_os().nth(1) {
        Some(role) if role == WARDEN => inherited_socket().and_then(warden::serve),
        Some(role) if role == CONNECTOR => connector::serve(),
        #[cfg(target_os = "linux")]
        Some(role) if role == linux::contained::ROLE => linux::contained::serve(),
        Some(role) if role == platform::ROLE => platform::serve(),
        _ => return,
    };
    if let Err(error) = &outcome {
        eprintln!("{error}");
    }
    std::process::exit(i32::from(outcome.is_err()));
}

pub fn command(binary: &Path, role: &str) -> Command {
    let mut command = Command::new(binary);
    // Commands can list init, and are not to learn where the binary lies.
    command
        .arg0("workstead")
        .arg(role)
        .env_clear()
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(Stdio::null());
    command
}

/// Takes the socket from standard input, and lets go of all else that was inherited.
fn inherited_socket() -> io::Result<UnixStream> {
    sys::close_all_but(&[])?;
    let socket = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    Ok(socket.into())
}

/// Lowers a limit of this process and its descendants for good.
fn restrain(resource: Resource, most: u64) -> io::Result<()> {
    let Rlimit { current, maximum } = getrlimit(resource);
    let lowered = |limit: Option<u64>| Some(limit.map_or(most, |limit| limit.min(most)));
    Ok(setrlimit(resource, Rlimit { current: lowered(current), maximum: lowered(maximum) })?)
}

/// A running init, as its warden holds it.
struct Fence {
    ready: Ready,
    init: UnixStream,
    /// The proxy's listener.
    listener: Option<OwnedFd>,
}

/// Runs `child` in a new process, and returns a socket to it.
fn fork_with_socket(child: impl FnOnce(UnixStream) -> io::Result<()>) -> io::Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    sys::fork(&[theirs.as_raw_fd()], || child(theirs))?;
    Ok(ours)
}

/// Waits until a source can be read or has closed, or a signal comes, and says which are ready.
fn wait_for(sources: &[BorrowedFd], limit: Option<Duration>) -> io::Result<Vec<bool>> {
    let mut polled: Vec<_> = sources.iter().map(|source| PollFd::new(source, PollFlags::IN)).collect();
    match poll(&mut polled, limit.and_then(|limit| Timespec::try_from(limit).ok()).as_ref()) {
        Ok(_) | Err(Errno::INTR) => Ok(polled.iter().map(|source| !source.revents().is_empty()).collect()),
        Err(error) => Err(error.into()),
    }
}
