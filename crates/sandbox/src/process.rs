//! Lasting processes: background jobs, terminals, and programs that the server talks to.

use std::collections::HashMap;
use std::os::fd::{AsFd, BorrowedFd};
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf, pipe};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::sleep;

use crate::boundary::{Boundary, ENDED};
use crate::mask::Masker;
use crate::proxy::Client;
use crate::terminal::{Size, Terminal};
use crate::wire::{self, Call, Events, Kind};
use crate::{Doing, End, Error, Spec};

/// Pieces of output that may wait to be taken. After that the process waits.
const MAX_WAITING_PIECES: usize = 8;
/// More reads than it takes to empty a PTY.
const LAST_READS: usize = 64;
/// How long a terminal holds back what may begin a secret: after a key, and otherwise.
const ECHO_HOLD: Duration = Duration::from_millis(15);
const OUTPUT_HOLD: Duration = Duration::from_secs(1);
/// A note is not repeated within this time, since programs retry.
const NOTE_PAUSE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub enum Launch {
    /// A Bash script with no input. It has ended when its whole tree has.
    Script(String),
    /// An interactive Bash. Its tree is killed when it ends.
    Terminal(Size),
}

pub struct Process {
    pub output: ProcessOutput,
    pub control: Control,
}

/// A program in a boundary of its own, which ends with it.
pub struct Piped {
    pub input: pipe::Sender,
    /// Its standard output, in which nothing is masked.
    pub answers: pipe::Receiver,
    /// Its standard error, and the boundary's notes.
    pub remarks: ProcessOutput,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Happening {
    Output(Bytes),
    Ended(End),
}

type Room = Option<OwnedSemaphorePermit>;

/// Dropping it ends the process's whole tree.
pub struct ProcessOutput {
    happenings: mpsc::UnboundedReceiver<(Happening, Room)>,
    end: End,
    control: Control,
    /// A boundary that lasts only as long as this does.
    own: Option<Arc<Boundary>>,
}

impl ProcessOutput {
    /// Loses nothing if it is cancelled. Once the process has ended, it says so every time.
    pub async fn next(&mut self) -> Happening {
        let next = self.happenings.recv().await.map_or(Happening::Ended(self.end), |(next, _room)| next);
        if let Happening::Ended(end) = next {
            self.end = end;
        }
        next
    }
}

impl Drop for ProcessOutput {
    fn drop(&mut self) {
        self.control.stop();
    }
}

/// Does nothing once the process has ended. Only a terminal has input and a size.
#[derive(Clone)]
pub struct Control(Weak<Link>);

impl Control {
    /// Waits while the terminal's input is full.
    pub async fn write(&self, input: &[u8]) {
        if let Some(Link { terminal: Some(terminal), .. }) = self.0.upgrade().as_deref() {
            let _ = terminal.write(input).await;
        }
    }

    pub async fn resize(&self, size: Size) {
        if let Some(Link { terminal: Some(terminal), .. }) = self.0.upgrade().as_deref() {
            let _ = terminal.resize(size).await;
        }
    }

    /// Kills the whole tree, whether or not its output is being taken.
    pub fn stop(&self) {
        if let Some(link) = self.0.upgrade() {
            let _ = rustix::net::shutdown(link.leash.as_ref(), rustix::net::Shutdown::Write);
            // The keeper may be waiting to write. What is left to come is little.
            link.room.close();
        }
    }
}

struct Link {
    leash: OwnedWriteHalf,
    room: Arc<Semaphore>,
    terminal: Option<Terminal>,
}

/// `None` if the helper had gone, so that nothing ran.
pub async fn start(boundary: &Boundary, spec: &Spec, launch: &Launch) -> Result<Option<Process>, Error> {
    match launch {
        Launch::Script(script) => submit(boundary, spec, Kind::Job, script, &[], None).await,
        Launch::Terminal(size) => {
            let Ok(root) = boundary.root().await else { return Ok(None) };
            // In a container the usual name is a link, which a command may be able to replace.
            let device = if boundary.has_namespaces() { "dev/pts/ptmx" } else { "dev/ptmx" };
            let (terminal, shells) = Terminal::open(&root, device, *size).doing("opening a terminal")?;
            submit(boundary, spec, Kind::Terminal, "", &[shells.as_fd()], Some(terminal)).await
        }
    }
}

pub async fn start_piped(boundary: Arc<Boundary>, spec: &Spec, script: &str) -> Result<Option<Piped>, Error> {
    let ((their_input, input), (answers, their_output)) = (std::io::pipe()?, std::io::pipe()?);
    let (input, answers) =
        (pipe::Sender::from_owned_fd(input.into())?, pipe::Receiver::from_owned_fd(answers.into())?);
    let ends = [their_input.as_fd(), their_output.as_fd()];
    let Some(Process { output: mut remarks, .. }) =
        submit(&boundary, spec, Kind::Piped, script, &ends, None).await?
    else {
        return Ok(None);
    };
    remarks.own = Some(boundary);
    Ok(Some(Piped { input, answers, remarks }))
}

async fn submit(
    boundary: &Boundary,
    spec: &Spec,
    kind: Kind,
    script: &str,
    ends: &[BorrowedFd<'_>],
    terminal: Option<Terminal>,
) -> Result<Option<Process>, Error> {
    let tree = boundary.count_tree();
    let client = boundary.proxy.enrol(&spec.gate, kind);
    let Ok(git) = boundary.call(Call::NOTES).await else { return Ok(None) };
    let Some(socket) = boundary.submit(spec, kind, script, ends).await? else { return Ok(None) };
    let (events, leash) = socket.into_split();
    let link = Arc::new(Link { leash, room: Arc::new(Semaphore::new(MAX_WAITING_PIECES)), terminal });
    let control = Control(Arc::downgrade(&link));
    let (sender, happenings) = mpsc::unbounded_channel();
    let (is_in_line, told) = Default::default();
    let relay = Relay { link, sender, masker: boundary.masker(spec), is_in_line, told };
    tokio::spawn(async move {
        let end = relay.all(Events::new(events), git, client).await;
        drop(tree);
        let _ = relay.sender.send((Happening::Ended(end), None));
    });
    let output =
        ProcessOutput { happenings, end: End::Signaled(libc::SIGKILL), control: control.clone(), own: None };
    Ok(Some(Process { output, control }))
}

/// Makes one stream of a process's masked output and the boundary's notes.
struct Relay {
    link: Arc<Link>,
    sender: mpsc::UnboundedSender<(Happening, Room)>,
    masker: Masker,
    is_in_line: AtomicBool,
    told: Mutex<HashMap<String, Instant>>,
}

impl Relay {
    async fn all(&self, mut events: Events<OwnedReadHalf>, git: UnixStream, client: Arc<Client>) -> End {
        let (mut git_notes, mut git_leash) = git.into_split();
        let output = async {
            let relayed = match &self.link.terminal {
                Some(terminal) => self.terminal(terminal, &mut events).await,
                None => self.script(&mut events).await,
            };
            if let Err(error) = relayed {
                self.note([error], None);
            }
            let _ = git_leash.shutdown().await;
        };
        let notes = async {
            loop {
                match wire::next_message::<Vec<String>>(&mut git_notes).await {
                    Ok(notes) if notes.is_empty() => return true,
                    Ok(notes) => self.note(notes, self.room().await),
                    Err(_) => return false,
                }
            }
        };
        let refusals = async {
            loop {
                client.refused().await;
                let room = self.room().await;
                self.note(client.take_refusals(), room);
                self.note(client.take_alert(), None);
            }
        };
        let boundary_lives = tokio::select! {
            ((), lives) = async { tokio::join!(output, notes) } => lives,
            never = refusals => never,
        };
        self.note(client.take_refusals(), None);
        self.note(client.take_alert(), None);
        self.note((!boundary_lives).then_some(ENDED), None);
        events.end
    }

    async fn script(&self, events: &mut Events<OwnedReadHalf>) -> Result<(), Error> {
        let mut masker = self.masker.clone();
        while let Some(bytes) = events.next().await? {
            self.output(masker.push(bytes)).await;
        }
        self.output(masker.release()).await;
        Ok(())
    }

    async fn terminal(&self, terminal: &Terminal, events: &mut Events<OwnedReadHalf>) -> Result<(), Error> {
        let (mut masker, mut ended) = (self.masker.clone(), pin!(events.next()));
        let (mut is_open, mut hold) = (true, OUTPUT_HOLD);
        loop {
            let shown = tokio::select! {
                biased;
                ended = &mut ended => break ended.map(drop)?,
                read = terminal.read(), if is_open => {
                    is_open = read.is_ok();
                    hold = if terminal.was_typed_in() { ECHO_HOLD } else { OUTPUT_HOLD };
                    masker.push(read.unwrap_or_default())
                }
                () = sleep(hold), if masker.is_holding() => masker.release(),
            };
            self.output(shown).await;
        }
        for bytes in (0..LAST_READS).map_while(|_| terminal.read_now().ok()) {
            self.output(masker.push(bytes)).await;
        }
        self.output(masker.release()).await;
        Ok(())
    }

    async fn room(&self) -> Room {
        Arc::clone(&self.link.room).acquire_owned().await.ok()
    }

    async fn output(&self, bytes: Vec<u8>) {
        if !bytes.is_empty() {
            self.send(bytes, self.room().await);
        }
    }

    /// Shows each note in brackets, on a line of its own.
    fn note(&self, notes: impl IntoIterator<Item = impl ToString>, mut room: Room) {
        let line_end = if self.link.terminal.is_some() { "\r\n" } else { "\n" };
        let mut told = self.told.lock();
        told.retain(|_, at| at.elapsed() < NOTE_PAUSE);
        for note in notes {
            // A file's name in a note must not steer the terminal.
            let note = self.masker.clone().whole(&note.to_string()).replace(char::is_control, " ");
            told.entry(note).or_insert_with_key(|note| {
                let start = if self.is_in_line.load(Ordering::Relaxed) { line_end } else { "" };
                self.send(format!("{start}[{note}]{line_end}").into(), room.take());
                Instant::now()
            });
        }
    }

    fn send(&self, bytes: Vec<u8>, room: Room) {
        self.is_in_line.store(!bytes.ends_with(b"\n"), Ordering::Relaxed);
        let _ = self.sender.send((Happening::Output(bytes.into()), room));
    }
}
