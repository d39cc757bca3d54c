//! The fence on Linux: namespaces where the system allows them, and Landlock and seccomp.

mod binds;
pub mod contained;
pub mod container;
mod landlock;
mod root;
mod seccomp;
mod shown;
mod supervisor;

use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::mount::{MountPropagationFlags, mount_change};
use rustix::process::{DumpableBehavior, Resource, getegid, geteuid, set_dumpable_behavior};
use rustix::thread::{CapabilitySet, CapabilitySets};

pub use self::landlock::has_landlock;
use super::{Fence, command, fork_with_socket, init, restrain};
use crate::layout::Layout;
use crate::wire::{self, Call, NotStarted, Plan, Ready};
use crate::{Doing, Limits, Mode, sys};

/// A helper that only finds out whether namespaces can be had.
pub const ROLE: &str = "--boundary-probe";

pub fn serve() -> io::Result<()> {
    enter_namespaces()
}

/// Why no fence can be had, if none can.
pub fn obstacle(helper: &Path) -> Option<String> {
    if has_landlock() {
        return None;
    }
    match command(helper, ROLE).output() {
        Ok(probe) if probe.status.success() => None,
        Ok(probe) => Some(neither(String::from_utf8_lossy(&probe.stderr).trim())),
        Err(error) => Some(neither(&error.to_string())),
    }
}

fn neither(shortfall: &str) -> String {
    format!("it has no Landlock (Linux 5.19 or later) and allows no namespaces ({shortfall})")
}

/// Starts init in the strongest fence that the machine allows. Only what the machine lacks leads to
/// the reduced one, and nothing that an agent could arrange in its folder.
pub(super) fn raise(Plan { layout, limits, .. }: &Plan, temp: &Path) -> Result<Fence, NotStarted> {
    let shortfall = match fenced_init(|warden| full(layout, *limits, warden)) {
        Ok((init, listener)) => {
            let ready = Ready { mode: Mode::Full, shortfall: None, temp: root::TEMP.into(), container: None };
            return Ok(Fence { ready, init, listener: Some(listener) });
        }
        Err(NotStarted::Unavailable(shortfall)) if has_landlock() => shortfall,
        Err(NotStarted::Unavailable(shortfall)) => return Err(NotStarted::Unavailable(neither(&shortfall))),
        Err(failed) => return Err(failed),
    };
    if let Some(private) = layout.private.iter().find(|private| layout.is_inside_writable(private)) {
        let private = private.display();
        return Err(NotStarted::Failed(format!(
            "the folder, or one that is granted for writing, holds {private}, which only the full mode can hide"
        )));
    }
    let (init, referrals) = fenced_init(|warden| reduced(layout, temp, warden))?;
    // What the supervisor does for a command, it does with no more rights than the command.
    drop_capabilities()?;
    let writable: Vec<PathBuf> = layout.writable().cloned().chain([temp.to_owned()]).collect();
    std::thread::Builder::new().spawn(move || supervisor::serve(referrals.as_fd(), &writable))?;
    let ready =
        Ready { mode: Mode::Reduced, shortfall: Some(shortfall), temp: temp.to_owned(), container: None };
    Ok(Fence { ready, init, listener: None })
}

fn fenced_init(
    child: impl FnOnce(&UnixStream) -> io::Result<()>,
) -> Result<(UnixStream, OwnedFd), NotStarted> {
    let init = fork_with_socket(|warden| child(&warden))?;
    // A system-call filter around the server, such as systemd's, kills instead of refusing.
    let killed = |_| NotStarted::Unavailable("the system ended the process that asked for them".into());
    wire::receive::<Result<(), NotStarted>>(&init).map_err(killed)??;
    let handed =
        wire::receive_call(&init)?.1.pop().ok_or_else(|| io::Error::other("init handed nothing over"))?;
    Ok((init, handed))
}

/// Tells the warden how raising the fence went, and gives it a copy of the descriptor.
fn report(warden: &UnixStream, fenced: Result<OwnedFd, NotStarted>) -> io::Result<OwnedFd> {
    wire::send(warden, &fenced.as_ref().map(drop))?;
    let handed = fenced.map_err(|_| io::Error::other("there is no fence"))?;
    wire::send_call(warden, Call::HAND_OVER, &[handed.as_fd()])?;
    Ok(handed)
}

fn full(layout: &Layout, limits: Limits, warden: &UnixStream) -> io::Result<()> {
    let lacking = |error: io::Error| NotStarted::Unavailable(error.to_string());
    if let Err(error) = enter_namespaces() {
        return report(warden, Err(lacking(error))).map(drop);
    }
    let fence = || {
        let proc = root::own_proc().map_err(lacking)?;
        root::enter(layout, proc, limits.usable_memory())?;
        // For a burst between two looks of the overseer. The kernel counts by user namespace, and exempts root.
        if let Some(backstop) = limits.processes.checked_mul(2) {
            restrain(Resource::Nproc, backstop)?;
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).doing("opening the proxy's port")?;
        if has_landlock() {
            landlock::restrict(layout, Path::new(root::TEMP), Mode::Full)?;
        }
        if layout.is_tenants {
            root::leave_mount_table().doing("leaving the table of mounts")?;
        }
        give_up_rights(Mode::Full)?;
        Ok(listener.into())
    };
    // Only a child is in the new PID namespace. This process ends, and the warden adopts it.
    sys::fork(&[warden.as_raw_fd()], || {
        report(warden, fence()).map(drop).and_then(|()| init::serve(warden, || {}))
    })
    .map(drop)
}

fn reduced(layout: &Layout, temp: &Path, warden: &UnixStream) -> io::Result<()> {
    let fence = || {
        landlock::restrict(layout, temp, Mode::Reduced)?;
        give_up_rights(Mode::Reduced)?;
        Ok(seccomp::refer_to_supervisor()?)
    };
    let referrals = report(warden, fence())?;
    // Init's own signals need a supervisor too, and the warden may have been killed.
    init::serve(warden, || {
        let _ = std::thread::Builder::new().spawn(move || supervisor::serve(referrals.as_fd(), &[]));
    })
}

/// Ubuntu lets `unshare` succeed and denies the capabilities, so these are put to use as well.
fn enter_namespaces() -> io::Result<()> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    sys::unshare_namespaces().doing("making namespaces")?;
    fs::write("/proc/self/setgroups", "deny")
        .and_then(|()| fs::write("/proc/self/uid_map", format!("{user} {user} 1")))
        .and_then(|()| fs::write("/proc/self/gid_map", format!("{group} {group} 1")))
        .doing("mapping the user in a new namespace")?;
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .doing("mounting in a new namespace")?;
    UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).and_then(sys::raise_loopback).doing("starting a new loopback")
}

fn give_up_rights(mode: Mode) -> io::Result<()> {
    // Commands share a user with init and the keepers, but may not trace them or take their sockets.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    drop_capabilities()?;
    seccomp::restrict(mode)
}

fn drop_capabilities() -> io::Result<()> {
    // With this, not even root gets them back by running a program.
    rustix::thread::set_no_new_privs(true)?;
    let none = CapabilitySet::empty();
    rustix::thread::set_capabilities(
        None,
        CapabilitySets { effective: none, permitted: none, inheritable: none },
    )
    .doing("dropping capabilities")
}
