//! The server's end of a PTY. A boundary gets the other end, and so needs no way to the machine's.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::fs::{Mode, OFlags, fcntl_setfl, openat};
use rustix::termios::{InputModes, OptionalActions, Winsize, tcgetattr, tcsetattr, tcsetwinsize};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::sync::Mutex;

use crate::sys;

const CHUNK_BYTES: usize = 16 << 10;
const OPEN: OFlags = OFlags::RDWR.union(OFlags::NOCTTY).union(OFlags::CLOEXEC);

/// A terminal's size, in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub columns: u16,
    pub rows: u16,
}

pub struct Terminal {
    master: AsyncFd<OwnedFd>,
    /// Keeps input and changes of size whole and in order.
    turn: Mutex<()>,
    awaits_echo: AtomicBool,
}

impl Terminal {
    /// Opens one with a `device` under `root`, and gives the shell's end as well.
    pub fn open(root: &OwnedFd, device: &str, size: Size) -> io::Result<(Self, OwnedFd)> {
        let master = openat(root, device, OPEN, Mode::empty())?;
        rustix::pty::grantpt(&master)?;
        rustix::pty::unlockpt(&master)?;
        #[cfg(target_os = "linux")]
        let shells =
            rustix::pty::ioctl_tiocgptpeer(&master, rustix::pty::OpenptFlags::from_bits_retain(OPEN.bits()))?;
        #[cfg(not(target_os = "linux"))]
        let shells = rustix::fs::open(rustix::pty::ptsname(&master, [])?, OPEN, Mode::empty())?;
        let mut settings = tcgetattr(&shells)?;
        settings.input_modes |= InputModes::IUTF8;
        tcsetattr(&shells, OptionalActions::Now, &settings)?;
        set_size(&master, size)?;
        fcntl_setfl(&master, OFlags::NONBLOCK)?;
        let (turn, awaits_echo) = Default::default();
        Ok((Self { master: sys::watched(master)?, turn, awaits_echo }, shells))
    }

    /// Fails once nothing has the other end open.
    pub async fn read(&self) -> io::Result<Vec<u8>> {
        self.master.async_io(Interest::READABLE, |_| self.read_now()).await
    }

    pub fn read_now(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(CHUNK_BYTES);
        match rustix::io::read(&self.master, rustix::buffer::spare_capacity(&mut bytes))? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(bytes.as_slice().into()),
        }
    }

    /// Whether anything was typed since this was last asked.
    pub fn was_typed_in(&self) -> bool {
        self.awaits_echo.swap(false, Ordering::Relaxed)
    }

    pub async fn write(&self, mut input: &[u8]) -> io::Result<()> {
        let _turn = self.turn.lock().await;
        self.awaits_echo.store(true, Ordering::Relaxed);
        while !input.is_empty() {
            let mut ready = self.master.writable().await?;
            if ready.ready().is_write_closed() {
                return Err(io::ErrorKind::BrokenPipe.into());
            }
            if let Ok(written) = ready.try_io(|master| Ok(rustix::io::write(master, input)?)) {
                input = &input[written?..];
            }
        }
        Ok(())
    }

    pub async fn resize(&self, size: Size) -> io::Result<()> {
        let _turn = self.turn.lock().await;
        set_size(self.master.get_ref(), size)
    }
}

fn set_size(master: &OwnedFd, Size { columns, rows }: Size) -> io::Result<()> {
    Ok(tcsetwinsize(master, Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 })?)
}
