//! The fence on macOS: init runs under `sandbox-exec`.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;

use super::{Fence, inherited_socket, init};
use crate::layout::Layout;
use crate::wire::{NotStarted, Ready};
use crate::{Mode, seatbelt};

pub const ROLE: &str = "--boundary-init";
const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

pub fn serve() -> io::Result<()> {
    init::serve(&inherited_socket()?, || {})
}

pub fn obstacle(_helper: &Path) -> Option<String> {
    (!Path::new(SANDBOX_EXEC).exists()).then(|| format!("{SANDBOX_EXEC} is missing"))
}

pub(super) fn raise(layout: &Layout, temp: &Path) -> Result<Fence, NotStarted> {
    let helper = std::env::current_exe()?.canonicalize()?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let (init, theirs) = UnixStream::pair()?;
    Command::new(SANDBOX_EXEC)
        .args(seatbelt::arguments(layout, &helper, temp, listener.local_addr()?.port()))
        .arg(helper)
        .arg(ROLE)
        .stdin(OwnedFd::from(theirs))
        .spawn()?;
    let ready = Ready { mode: Mode::Full, shortfall: None, temp: temp.to_owned() };
    Ok(Fence { ready, init, listener: Some(listener.into()) })
}
