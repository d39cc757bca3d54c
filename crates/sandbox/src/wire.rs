//! What the server and the helper say to each other, over Unix sockets.
//!
//! The control socket carries a [`Plan`], its answer, and then one [`Call`] after another. Each call
//! brings a socket of its own, so calls never wait for each other and closing one cancels it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt, BufReader};

use crate::container::{Container, Order};
use crate::git::Inherited;
use crate::layout::Layout;
use crate::{End, Error, Executor, Limits, Mode};

const MAX_FRAME_BYTES: usize = 8 << 20;
const MAX_DESCRIPTORS: usize = 2;

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub executor: Executor,
    pub container: Option<Order>,
    pub layout: Layout,
    pub limits: Limits,
    pub git: Inherited,
    /// Workstead's own, for a fence that shares the machine's loopback.
    pub forbidden_ports: BTreeSet<u16>,
}

/// The answer to a plan. If it is ready, the proxy's listener (where there is one) follows.
pub type Started = Result<Ready, NotStarted>;

#[derive(Serialize, Deserialize)]
pub struct Ready {
    pub mode: Mode,
    /// Why the mode is not the full one.
    pub shortfall: Option<String>,
    pub temp: PathBuf,
    pub container: Option<Container>,
}

#[derive(Serialize, Deserialize)]
pub enum NotStarted {
    /// The machine offers no fence.
    Unavailable(String),
    Failed(String),
}

impl From<io::Error> for NotStarted {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// The byte that travels with descriptors, and says what they are for.
pub struct Call;

impl Call {
    /// A socket that takes a [`Job`] and answers with [`Event`]s.
    pub const RUN: u8 = b'r';
    /// A socket that answers with notes, once git's folders have been checked.
    pub const SETTLE: u8 = b's';
    /// A socket that is sent the git guard's notes as they come. Once it is shut, it gets the last
    /// ones and an empty list.
    pub const NOTES: u8 = b'n';
    /// Sockets that answer with a descriptor from inside the fence: its root folder, or a TCP socket.
    pub const ROOT: u8 = b'/';
    pub const SOCKET_V4: u8 = b'4';
    pub const SOCKET_V6: u8 = b'6';
    /// What a new fence hands out: the proxy's listener, or the supervisor's.
    pub const HAND_OVER: u8 = b'h';
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Returns when its shell ends, and may leave processes behind.
    Command,
    /// Lasts as long as any of its processes.
    Job,
    /// Lasts as long as its shell. Its end of a PTY follows the [`Job`].
    Terminal,
    /// Lasts as long as its shell. Its standard input and output follow the [`Job`].
    Piped,
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub kind: Kind,
    pub shell: PathBuf,
    pub script: String,
    pub folder: PathBuf,
    pub variables: BTreeMap<String, String>,
    /// In bytes.
    pub largest_file: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// Sent before anything runs: a job that never got this far can safely be sent again.
    Taken,
    /// The next frame is raw output.
    Output,
    NotRun(String),
    Ended {
        end: End,
        lingering: bool,
    },
}

/// The server's reading of a job's socket, which closes once the job's whole tree has gone.
pub struct Events<R> {
    from: BufReader<R>,
    pub end: End,
    /// Whether a command has returned and left processes behind.
    pub is_lingering: bool,
}

impl<R: AsyncRead + Unpin> Events<R> {
    pub fn new(from: R) -> Self {
        Self { from: BufReader::new(from), end: End::Signaled(libc::SIGKILL), is_lingering: false }
    }

    /// The next output, or `None` when the job returns or its socket closes.
    pub async fn next(&mut self) -> Result<Option<Vec<u8>>, Error> {
        while let Ok(event) = next_message(&mut self.from).await {
            match event {
                Event::Taken => {}
                Event::Output => return Ok(next_frame(&mut self.from).await.ok()),
                Event::NotRun(reason) => return Err(Error::Refused(reason)),
                Event::Ended { end, lingering } => {
                    (self.end, self.is_lingering) = (end, lingering);
                    if lingering {
                        break;
                    }
                }
            }
        }
        Ok(None)
    }
}

pub fn frame(payload: &[u8]) -> io::Result<Vec<u8>> {
    let length = u32::try_from(payload.len()).map_err(io::Error::other)?;
    Ok([&length.to_be_bytes(), payload].concat())
}

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    frame(&serde_json::to_vec(message)?)
}

pub fn send(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    to.write_all(&encode(message)?)
}

fn room_for(header: [u8; 4]) -> io::Result<Vec<u8>> {
    match u32::from_be_bytes(header) as usize {
        length @ ..=MAX_FRAME_BYTES => Ok(vec![0; length]),
        _ => Err(io::Error::other("a message from the helper is too long")),
    }
}

pub fn receive<T: DeserializeOwned>(mut from: impl Read) -> io::Result<T> {
    let mut header = [0; 4];
    from.read_exact(&mut header)?;
    let mut payload = room_for(header)?;
    from.read_exact(&mut payload)?;
    Ok(serde_json::from_slice(&payload)?)
}

pub async fn next_frame(from: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut header = [0; 4];
    from.read_exact(&mut header).await?;
    let mut payload = room_for(header)?;
    from.read_exact(&mut payload).await?;
    Ok(payload)
}

pub async fn next_message<T: DeserializeOwned>(from: &mut (impl AsyncRead + Unpin)) -> io::Result<T> {
    Ok(serde_json::from_slice(&next_frame(from).await?)?)
}

pub fn send_call(to: impl AsFd, call: u8, descriptors: &[BorrowedFd]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
    let mut extra = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        extra.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    retry_on_intr(|| sendmsg(&to, &[IoSlice::new(&[call])], &mut extra, SendFlags::empty()))?;
    Ok(())
}

/// The next call and its descriptors. It fails once the other side has gone.
pub fn receive_call(from: impl AsFd) -> io::Result<(u8, Vec<OwnedFd>)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
    let mut extra = RecvAncillaryBuffer::new(&mut space);
    let mut call = [0];
    let read =
        retry_on_intr(|| recvmsg(&from, &mut [IoSliceMut::new(&mut call)], &mut extra, RecvFlags::empty()))?;
    if read.bytes == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let mut descriptors = Vec::new();
    for message in extra.drain() {
        if let RecvAncillaryMessage::ScmRights(passed) = message {
            descriptors.extend(passed);
        }
    }
    for descriptor in &descriptors {
        fcntl_setfd(descriptor, FdFlags::CLOEXEC)?;
    }
    Ok((call[0], descriptors))
}
