//! The server's side of one boundary: starts its helper, hands it commands and serves its proxy.

use std::collections::BTreeMap;
use std::io;
use std::net::TcpListener;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::pin::pin;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, Interest};
use tokio::net::UnixStream;
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::environment::{Environment, Inside};
use crate::layout::Layout;
use crate::output::Output;
use crate::proxy::Proxy;
use crate::toolchains::Toolchains;
use crate::wire::{self, Call, Event, Job, NotStarted, Plan, Ready, Started};
use crate::{Config, Doing, End, Error, Executor, Finished, Spec, diagnosis, git, helper, notes};

/// How long the helper gets for what takes it milliseconds.
const PATIENCE: Duration = Duration::from_secs(20);

/// What all boundaries start from.
pub struct Machine {
    pub executor: Executor,
    pub helper: PathBuf,
    private: Vec<PathBuf>,
    environment: Environment,
    toolchains: OnceLock<Toolchains>,
}

impl Machine {
    pub fn new(config: Config) -> Self {
        let Config { executor, helper, environment, private } = config;
        Self {
            executor,
            helper,
            private,
            environment: Environment::new(&environment),
            toolchains: OnceLock::new(),
        }
    }
}

pub struct Boundary {
    pub ready: Ready,
    control: UnixStream,
    layout: Layout,
    identity: Identity,
    shell: PathBuf,
    variables: BTreeMap<String, String>,
    proxy: Arc<Proxy>,
    is_stopped: AtomicBool,
    /// Its sender is dropped when the helper has exited.
    helper: watch::Receiver<()>,
    /// Each command holds a copy for as long as any of its processes lives.
    trees: Arc<()>,
}

/// A fence holds folders, not names: one that was deleted and made again needs a new fence.
type Identity = [(PathBuf, Option<(u64, u64)>); 3];

fn identity(spec: &Spec) -> Identity {
    [&spec.folder, &spec.home, &spec.assets]
        .map(|path| (path.clone(), path.metadata().ok().map(|found| (found.dev(), found.ino()))))
}

impl Boundary {
    pub async fn start(machine: &Arc<Machine>, spec: &Spec) -> Result<Self, Error> {
        let (machine, spec) = (Arc::clone(machine), spec.clone());
        tokio::task::spawn_blocking(move || Self::start_blocking(&machine, &spec))
            .await
            .map_err(io::Error::other)?
    }

    fn start_blocking(machine: &Machine, spec: &Spec) -> Result<Self, Error> {
        // The helper loads while the layout is worked out. It ends when this socket closes, and so
        // with the server, however that ends.
        let (control, theirs) = std::os::unix::net::UnixStream::pair()?;
        let child = Command::from(helper::command(&machine.helper, helper::WARDEN))
            .stdin(OwnedFd::from(theirs))
            .stderr(Stdio::null())
            .spawn()
            .doing(format_args!("starting {}", machine.helper.display()))?;

        let toolchains = machine.toolchains.get_or_init(|| Toolchains::find(&machine.environment));
        let layout = Layout::new(spec, &machine.private, toolchains)?;
        let git = git::Inherited::find(&machine.environment, &layout.folder);
        let plan = Plan { executor: machine.executor, layout, git };
        control.set_read_timeout(Some(PATIENCE))?;
        wire::send(&control, &plan).doing("instructing its helper")?;
        let layout = plan.layout;
        if let Err(error) = git::pass_identity(&machine.environment, &layout) {
            tracing::warn!(%error, "the git name and email could not be passed to a boundary");
        }
        let ready = match wire::receive::<Started>(&control).doing("waiting for its helper")? {
            Ok(ready) => ready,
            Err(NotStarted::Unavailable(reason)) => {
                return Err(diagnosis::unavailable(reason, &machine.helper));
            }
            Err(NotStarted::Failed(reason)) => return Err(io::Error::other(reason).into()),
        };
        let listener = wire::receive_call(&control)?.1.pop().map(TcpListener::from);
        let proxy_port =
            listener.as_ref().map(TcpListener::local_addr).transpose()?.map(|address| address.port());

        let shell = machine.environment.shell();
        let inside = Inside {
            mode: ready.mode,
            layout: &layout,
            toolchains,
            shell: &shell,
            temp: &ready.temp,
            proxy_port,
        };
        control.set_nonblocking(true)?;
        let (running, helper) = watch::channel(());
        let boundary = Self {
            variables: machine.environment.for_commands(&inside),
            control: UnixStream::from_std(control)?,
            identity: identity(spec),
            proxy: Arc::new(Proxy::new(Arc::clone(&spec.gate))),
            is_stopped: AtomicBool::new(false),
            helper,
            trees: Arc::default(),
            ready,
            layout,
            shell,
        };
        boundary.attend(child, running, listener)?;
        Ok(boundary)
    }

    /// Serves the proxy for as long as the helper lives.
    fn attend(
        &self,
        mut child: Child,
        running: watch::Sender<()>,
        listener: Option<TcpListener>,
    ) -> io::Result<()> {
        let serving = listener.map(|listener| self.proxy.serve(listener)).transpose()?;
        tokio::spawn(async move {
            let _ = child.wait().await;
            drop(running);
            serving.inspect(tokio::task::AbortHandle::abort);
        });
        Ok(())
    }

    pub fn is_alive(&self) -> bool {
        !self.is_stopped.load(Ordering::Relaxed) && self.helper.has_changed().is_ok()
    }

    pub fn has_processes(&self) -> bool {
        self.is_alive() && Arc::strong_count(&self.trees) > 1
    }

    pub fn serves(&self, spec: &Spec) -> bool {
        self.is_alive() && self.identity == identity(spec)
    }

    /// `None` if the helper had gone, so that nothing ran.
    pub async fn run(
        &self,
        spec: &Spec,
        script: &str,
        limit: Duration,
        on_output: &(dyn Fn(&[u8]) + Sync),
    ) -> Result<Option<Finished>, Error> {
        let tree = Arc::clone(&self.trees);
        let refusals = self.proxy.watch(Arc::clone(&spec.gate));
        let job = wire::encode(&Job {
            shell: self.shell.clone(),
            script: script.to_owned(),
            folder: self.layout.folder.clone(),
            variables: self.variables.clone(),
        })?;
        let Ok(mut socket) = timeout(PATIENCE, self.submit(&job)).await.map_err(io::Error::from)? else {
            return Ok(None);
        };

        let mut output = Output::default();
        let (events, mut leash) = socket.split();
        let (end, is_lingering) = {
            let mut following = pin!(follow(BufReader::new(events), |bytes| {
                output.push(bytes);
                on_output(bytes);
            }));
            if let Ok(end) = timeout(limit, &mut following).await {
                end?
            } else {
                let _ = leash.shutdown().await;
                let _ = timeout(PATIENCE, following).await;
                (End::TimedOut, false)
            }
        };
        if is_lingering {
            tokio::spawn(async move {
                let _ = socket.read(&mut [0]).await;
                drop(tree);
            });
        }

        let output = output.into_text();
        let mut notes =
            timeout(PATIENCE, self.settle()).await.ok().and_then(Result::ok).unwrap_or_else(|| {
                vec!["The boundary ended while this command ran, and its processes with it.".to_owned()]
            });
        notes.extend(notes::explain(&output, &self.layout, self.ready.mode, &self.ready.temp));
        let (blocked_hosts, refused) = refusals.finish();
        notes.extend(refused);
        Ok(Some(Finished { end, output, blocked_hosts, notes }))
    }

    /// Ends all of the boundary's processes, and waits until they have gone.
    pub async fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
        let _ = rustix::net::shutdown(&self.control, rustix::net::Shutdown::Write);
        let closed = self.control.async_io(Interest::READABLE, || wire::receive_call(&self.control));
        let _ = timeout(PATIENCE, closed).await;
    }

    /// Waits for a stopped boundary's last look at the folder's repositories.
    pub async fn finish(&self) {
        let _ = timeout(PATIENCE, self.helper.clone().changed()).await;
    }

    async fn call(&self, call: u8) -> io::Result<UnixStream> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        let send = || wire::send_call(&self.control, call, &[theirs.as_fd()]);
        self.control.async_io(Interest::WRITABLE, send).await?;
        ours.set_nonblocking(true)?;
        UnixStream::from_std(ours)
    }

    async fn submit(&self, job: &[u8]) -> io::Result<UnixStream> {
        let mut socket = self.call(Call::RUN).await?;
        socket.write_all(job).await?;
        let _taken: Event = wire::next_message(&mut socket).await?;
        Ok(socket)
    }

    async fn settle(&self) -> io::Result<Vec<String>> {
        wire::next_message(&mut self.call(Call::SETTLE).await?).await
    }
}

/// Reads a job's events until it returns, and says whether it left processes behind. The socket
/// closes once the job's whole tree has gone.
async fn follow(
    mut events: impl AsyncRead + Unpin,
    mut on_output: impl FnMut(&[u8]),
) -> Result<(End, bool), Error> {
    let mut outcome = End::Signaled(libc::SIGKILL);
    while let Ok(event) = wire::next_message(&mut events).await {
        match event {
            Event::Taken => {}
            Event::Output => on_output(&wire::next_frame(&mut events).await.unwrap_or_default()),
            Event::NotRun(reason) => return Err(Error::Refused(reason)),
            Event::Ended { end, lingering: true } => return Ok((end, true)),
            Event::Ended { end, lingering: false } => outcome = end,
        }
    }
    Ok((outcome, false))
}
