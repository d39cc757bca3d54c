//! The fence on macOS: init runs under `sandbox-exec`.

use std::collections::HashSet;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;

use rustix::process::{Signal, getpid, getppid, kill_process, test_kill_process};

use super::{Fence, inherited_socket, init, tree};
use crate::wire::{NotStarted, Plan, Ready};
use crate::{Doing, Mode, loopback, seatbelt};

pub const ROLE: &str = "--boundary-init";
const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

pub fn serve() -> io::Result<()> {
    // The warden is the same user's, so only the fence can keep a signal from it.
    let warden = getppid().filter(|parent| !parent.is_init());
    if warden.is_none_or(|warden| test_kill_process(warden).is_ok()) {
        return Err(io::Error::other("the fence does not hold signals in"));
    }
    init::serve(&inherited_socket()?, end_all_inside)
}

/// No orphan can be traced here. But a signal reaches just those inside the fence, whatever their session.
fn end_all_inside() {
    let mut ended = HashSet::from([getpid()]);
    loop {
        let before = ended.len();
        for pid in tree::processes() {
            if !ended.contains(&pid) && kill_process(pid, Signal::KILL).is_ok() {
                ended.insert(pid);
            }
        }
        if ended.len() == before {
            return;
        }
    }
}

pub fn obstacle(_helper: &Path) -> Option<String> {
    (!Path::new(SANDBOX_EXEC).exists()).then(|| format!("{SANDBOX_EXEC} is missing"))
}

pub(super) fn raise(plan: &Plan, temp: &Path) -> Result<Fence, NotStarted> {
    let helper = std::env::current_exe()?.canonicalize()?;
    let choices: Vec<_> = seatbelt::PROXY_PORTS.map(|port| (Ipv4Addr::LOCALHOST, port).into()).collect();
    let listener = TcpListener::bind(&choices[..]).doing("opening the proxy's port")?;
    let proxy_port = listener.local_addr()?.port();
    // A list that lacks the port that was just opened is not the whole truth.
    let in_use = loopback::ports_in_use().ok().filter(|ports| ports.contains(&proxy_port));
    let taken = in_use.map(|ports| &ports | &plan.forbidden_ports);
    let (init, theirs) = UnixStream::pair()?;
    Command::new(SANDBOX_EXEC)
        .args(seatbelt::arguments(&plan.layout, &helper, temp, proxy_port, taken.as_ref()))
        .arg(helper)
        .arg(ROLE)
        .stdin(OwnedFd::from(theirs))
        .spawn()?;
    let ready = Ready { mode: Mode::Full, shortfall: None, temp: temp.to_owned(), container: None };
    Ok(Fence { ready, init, listener: Some(listener.into()) })
}
