//! The first process inside the fence. All commands descend from it, and so share one fence and can
//! signal each other. It gives each a keeper.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::net::{AddressFamily, SocketType, socket};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, setsid};

use super::{keeper, tree, wait_for};
use crate::sys::{self, ChildAlarm};
use crate::wire::{self, Call};

/// Takes jobs until the warden lets go, and then ends them all, after `before_ending`.
pub fn serve(mut warden: &UnixStream, before_ending: impl FnOnce()) -> io::Result<()> {
    // It fails only for one that leads its own group already, as the first process of a container does.
    let _ = setsid();
    tree::adopt_orphans()?;
    let outcome = take_jobs(warden);
    before_ending();
    if tree::reap(WaitOptions::empty(), |_, _| {}) {
        tree::end_descendants(|_| false);
    }
    // Says that all have ended, so that the warden need not wait for the kernel to undo the mounts.
    outcome.and(warden.write_all(&[0]))
}

fn take_jobs(warden: &UnixStream) -> io::Result<()> {
    let alarm = ChildAlarm::install()?;
    // Each job's two sockets stay open until its whole tree has gone. The warden's closes first, so
    // that the warden knows by the time that the server asks it.
    let mut keepers: HashMap<Pid, [OwnedFd; 2]> = HashMap::new();
    loop {
        if wait_for(&[warden.as_fd(), alarm.as_fd()], None)?[0] {
            let Ok((call, sockets)) = wire::receive_call(warden) else { return Ok(()) };
            if let [asker] = &sockets[..] {
                // With no answer, the socket closes.
                let _ = open(call).and_then(|lent| wire::send_call(asker, call, &[lent.as_fd()]));
            } else if let Ok(sockets) = <[OwnedFd; 2]>::try_from(sockets) {
                let [life, job] = &sockets;
                let keep = || keeper::serve(life.as_fd(), &job.try_clone()?.into());
                if let Ok(keeper) = sys::fork(&[life.as_raw_fd(), job.as_raw_fd()], keep) {
                    keepers.insert(keeper, sockets);
                }
            }
        }

        alarm.reset();
        let (mut ended, mut has_strays) = (Vec::new(), false);
        tree::reap(WaitOptions::UNTRACED, |child, status| {
            if status.stopped() {
                let _ = kill_process(child, Signal::KILL);
            } else {
                has_strays |= status.exit_status() != Some(0);
                ended.extend(keepers.remove(&child));
            }
        });
        // Killing or stopping its keeper does not set a command free.
        if has_strays {
            tree::end_descendants(|child| keepers.contains_key(&child));
        }
    }
}

/// What the server needs from inside the fence.
fn open(call: u8) -> io::Result<OwnedFd> {
    match call {
        Call::SOCKET_V4 => Ok(socket(AddressFamily::INET, SocketType::STREAM, None)?),
        Call::SOCKET_V6 => Ok(socket(AddressFamily::INET6, SocketType::STREAM, None)?),
        _ => Ok(File::open("/")?.into()),
    }
}
