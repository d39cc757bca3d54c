//! Init as a container's first process.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use rustix::process::getpid;

use super::give_up_rights;
use crate::container::Contents;
use crate::environment::Environment;
use crate::helper::init;
use crate::wire::{self, Call, NotStarted};
use crate::{Doing, Mode, ssh, sys};

pub const ROLE: &str = "--boundary-contained";
/// Holds the helper, its libraries and the way to the warden.
pub const OWN: &str = "/.workstead";
pub const DOOR: &str = "/.workstead/door";

/// The device and inode that each mount must have.
pub type Expected = Vec<(PathBuf, (u64, u64))>;

pub fn serve() -> io::Result<()> {
    sys::close_all_but(&[])?;
    let warden =
        UnixStream::connect(DOOR).doing("calling the server, which must be on the engine's machine")?;
    let (contents, listener) = match settle_in(&wire::receive(&warden)?) {
        Ok(settled) => settled,
        Err(error) => return wire::send(&warden, &Err::<Contents, NotStarted>(error.into())),
    };
    wire::send(&warden, &Ok::<_, NotStarted>(contents))?;
    wire::send_call(&warden, Call::HAND_OVER, &[listener.as_fd()])?;
    drop(listener);
    init::serve(&warden, || {})
}

fn settle_in(expected: &Expected) -> io::Result<(Contents, TcpListener)> {
    if !getpid().is_init() {
        return Err(io::Error::other("the engine's settings give a container no processes of its own"));
    }
    // An engine goes by names and follows links, so a folder that was swapped meanwhile could lead anywhere.
    for (path, identity) in expected {
        if !path.symlink_metadata().is_ok_and(|found| (found.dev(), found.ino()) == *identity) {
            return Err(io::Error::other(format!("the engine mounted something else at {}", path.display())));
        }
    }
    let image = Environment::new(&std::env::vars_os().collect::<Vec<_>>());
    let shell = image.shell();
    if !shell.is_file() {
        return Err(io::Error::other("its image has neither Bash nor /bin/sh"));
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).doing("opening the proxy's port")?;
    give_up_rights(Mode::Full)?;
    Ok((Contents { shell, ssh_programs: ssh::programs(&image), variables: image.into() }, listener))
}
