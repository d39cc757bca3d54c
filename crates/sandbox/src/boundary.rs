//! The server's side of one boundary: starts its helper, hands it commands and serves its proxy.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::net::TcpListener;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::process::Pid;
use tokio::io::{AsyncWriteExt, Interest};
use tokio::net::UnixStream;
use tokio::process::Command;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::container;
use crate::environment::{self, Inside};
use crate::identity::Identity;
use crate::layout::Layout;
use crate::machine::Machine;
use crate::mask::{MASK, Masker};
use crate::overseer::Overseer;
use crate::proxy::Proxy;
use crate::ssh::Ssh;
use crate::toolchains::Toolchains;
use crate::wire::{self, Call, Event, Job, Kind, NotStarted, Plan, Ready, Started};
use crate::{Doing, Error, Executor, Limits, Mode, Spec, diagnosis, git, helper};

/// How long the helper gets for what takes it milliseconds.
pub const PATIENCE: Duration = Duration::from_secs(20);
/// How long an engine gets to start a container.
pub const CONTAINER_PATIENCE: Duration = Duration::from_mins(1);
pub const ENDED: &str = "The boundary ended while this command ran, and its processes with it.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Inside,
    /// With no fence and the account's own environment, whatever the executor.
    Outside,
}

pub struct Boundary {
    pub ready: Ready,
    pub layout: Layout,
    pub limits: Limits,
    pub overseer: Overseer,
    pub proxy: Arc<Proxy>,
    pub proxy_port: Option<u16>,
    pub warden: Pid,
    control: UnixStream,
    identity: Identity,
    side: Side,
    shell: PathBuf,
    variables: BTreeMap<String, String>,
    is_stopped: AtomicBool,
    /// Its sender is dropped when the helper has exited.
    helper: watch::Receiver<()>,
    /// Each command holds a copy for as long as any of its processes lives.
    trees: Arc<()>,
}

fn has_namespaces(mode: Mode) -> bool {
    cfg!(target_os = "linux") && mode == Mode::Full
}

impl Boundary {
    pub async fn start(machine: &Arc<Machine>, spec: &Spec, side: Side) -> Result<Self, Error> {
        let ssh = spec.grants.ssh_agent.then(|| Ssh::find(&machine.environment, &machine.helper)).flatten();
        let shown: Vec<_> = ssh.iter().flat_map(Ssh::files).cloned().collect();
        let starting = {
            let (machine, spec) = (Arc::clone(machine), spec.clone());
            tokio::task::spawn_blocking(move || Self::start_blocking(&machine, &spec, side, &shown))
        };
        let mut boundary = starting.await.map_err(io::Error::other)??;
        if let Some(ssh) = ssh {
            boundary.grant_ssh(ssh).await.doing("passing the SSH agent")?;
        }
        Ok(boundary)
    }

    fn start_blocking(machine: &Machine, spec: &Spec, side: Side, shown: &[PathBuf]) -> Result<Self, Error> {
        let executor = if side == Side::Inside { machine.executor } else { Executor::Host };
        let container = (executor == Executor::Container).then(|| machine.order(spec)).transpose()?;
        // The helper loads while the layout is worked out. It ends when this socket closes, and so
        // with the server, however that ends.
        let (control, theirs) = std::os::unix::net::UnixStream::pair()?;
        let mut child = Command::from(helper::command(&machine.helper, helper::WARDEN))
            .stdin(OwnedFd::from(theirs))
            .stderr(Stdio::null())
            .spawn()
            .doing(format_args!("starting {}", machine.helper.display()))?;
        let warden = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        let warden = warden.ok_or_else(|| io::Error::other("its helper has no process id"))?;

        let is_tenants = spec.tenant.is_some();
        let toolchains = container.is_none().then(|| machine.toolchains(is_tenants));
        let mut layout = Layout::new(spec, &machine.private, toolchains)?;
        for path in shown {
            layout.show(path);
        }
        let git = git::Inherited::find(&machine.environment, &layout.trees());
        control
            .set_read_timeout(Some(container.as_ref().map_or(PATIENCE, |_| CONTAINER_PATIENCE + PATIENCE)))?;
        let forbidden_ports = machine.router.own_ports();
        let plan = Plan { executor, container, layout, limits: spec.limits, git, forbidden_ports };
        wire::send(&control, &plan).doing("instructing its helper")?;
        let layout = plan.layout;
        if !is_tenants && let Err(error) = git::pass_identity(&machine.environment, &layout) {
            tracing::warn!(%error, "the git name and email could not be passed to a boundary");
        }
        let ready = match wire::receive::<Started>(&control).doing("waiting for its helper")? {
            Ok(ready) => ready,
            Err(NotStarted::Unavailable(reason)) if plan.container.is_some() => {
                return Err(container::unavailable(reason));
            }
            Err(NotStarted::Unavailable(reason)) => {
                return Err(diagnosis::unavailable(reason, &machine.helper));
            }
            Err(NotStarted::Failed(reason)) => return Err(io::Error::other(reason).into()),
        };
        let listener = wire::receive_call(&control)?.1.pop().map(TcpListener::from);
        let proxy_port =
            listener.as_ref().map(TcpListener::local_addr).transpose()?.map(|address| address.port());

        let image = ready.container.as_ref().map(|container| &container.contents);
        let shell = image.map_or_else(|| machine.environment.shell(), |image| image.shell.clone());
        let none = Toolchains::default();
        let inside = Inside {
            mode: ready.mode,
            layout: &if has_namespaces(ready.mode) { layout.renamed() } else { layout.clone() },
            toolchains: toolchains.unwrap_or(&none),
            image: image.map(|image| &image.variables),
            shell: &shell,
            temp: &ready.temp,
            proxy_port,
        };
        control.set_nonblocking(true)?;
        let (running, helper) = watch::channel(());
        let boundary = Self {
            variables: match side {
                Side::Inside => machine.environment.for_commands(&inside),
                Side::Outside => machine.environment.for_outside(&layout),
            },
            control: UnixStream::from_std(control)?,
            identity: Identity::of(spec),
            side,
            proxy: Arc::new(Proxy::new(Arc::clone(&machine.router), spec)),
            limits: spec.limits,
            overseer: Overseer::default(),
            proxy_port,
            warden,
            is_stopped: AtomicBool::new(false),
            helper,
            trees: Arc::default(),
            ready,
            layout,
            shell,
        };
        tokio::spawn(async move {
            let _ = child.wait().await;
            drop(running);
        });
        if let Some(listener) = listener {
            boundary.while_alive(boundary.proxy.serve(listener)?);
        }
        Ok(boundary)
    }

    async fn grant_ssh(&mut self, mut ssh: Ssh) -> io::Result<()> {
        if let Some(container) = &self.ready.container {
            ssh.within(container);
        }
        match self.ready.mode {
            Mode::Full => {
                let root = self.root().await?;
                let path = if self.has_namespaces() {
                    format!("/proc/self/fd/{}", root.as_raw_fd())
                } else {
                    "/".into()
                };
                let serving = ssh.install(path.as_ref(), &self.ready.temp, &mut self.variables)?;
                self.while_alive(serving);
            }
            Mode::Host => ssh.pass_agent(&mut self.variables),
            // It has no sockets.
            Mode::Reduced | Mode::None => {}
        }
        Ok(())
    }

    /// Does some work in the background, for as long as the helper lives.
    pub fn while_alive(&self, work: impl Future<Output = ()> + Send + 'static) {
        let mut helper = self.helper.clone();
        tokio::spawn(async move {
            tokio::select! {
                _ = helper.changed() => {}
                () = work => {}
            }
        });
    }

    pub fn is_alive(&self) -> bool {
        !self.is_stopped.load(Ordering::Relaxed) && self.helper.has_changed().is_ok()
    }

    pub fn has_processes(&self) -> bool {
        self.is_alive() && Arc::strong_count(&self.trees) > 1
    }

    pub fn serves(&self, spec: &Spec) -> bool {
        self.is_alive() && self.identity == Identity::of(spec)
    }

    /// Whether it has a loopback and terminals of its own.
    pub fn has_namespaces(&self) -> bool {
        has_namespaces(self.ready.mode)
    }

    /// Hides the granted secrets, and from a tenant the real paths. Those show where the fence cannot
    /// move a folder, and otherwise in the table of mounts.
    pub fn masker(&self, spec: &Spec) -> Masker {
        let mut masker = spec.grants.masker();
        if self.layout.is_tenants {
            let private = self.layout.private.iter().map(|path| (&**path, MASK));
            for (real, name) in self.layout.fixed_names().chain([(&*self.ready.temp, "/tmp")]).chain(private)
            {
                masker.rename(real, name);
            }
        }
        masker
    }

    /// To be held for as long as any of a job's processes lives.
    pub fn count_tree(&self) -> Arc<()> {
        Arc::clone(&self.trees)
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

    pub async fn call(&self, call: u8) -> io::Result<UnixStream> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        let send = || wire::send_call(&self.control, call, &[theirs.as_fd()]);
        self.control.async_io(Interest::WRITABLE, send).await?;
        ours.set_nonblocking(true)?;
        UnixStream::from_std(ours)
    }

    /// Has init open something inside the fence.
    pub async fn borrow(&self, call: u8) -> io::Result<OwnedFd> {
        let borrowing = async {
            let socket = self.call(call).await?;
            socket.async_io(Interest::READABLE, || wire::receive_call(&socket)).await
        };
        timeout(PATIENCE, borrowing).await??.1.pop().ok_or_else(|| io::Error::other("init lent nothing"))
    }

    /// The root folder in which its `/dev` and `/proc` are found.
    pub async fn root(&self) -> io::Result<OwnedFd> {
        if self.has_namespaces() { self.borrow(Call::ROOT).await } else { Ok(File::open("/")?.into()) }
    }

    /// Hands a job over, and gives its socket. `None` if the helper had gone, so that nothing ran.
    pub async fn submit(
        &self,
        spec: &Spec,
        kind: Kind,
        script: &str,
        ends: &[BorrowedFd<'_>],
    ) -> io::Result<Option<UnixStream>> {
        let mut variables = environment::for_job(self.variables.clone(), kind, &spec.grants);
        if self.side == Side::Inside {
            let mut settings = spec.grants.log_in(&mut variables);
            // For each job, as several people may share the boundary.
            if let Some(tenant) = &spec.tenant {
                settings.push(("user.name".into(), tenant.name.clone()));
                settings.push(("user.email".into(), tenant.email.clone()));
            }
            if spec.original.is_some() {
                // A copy's files have the sizes and times that git's index knows, but not the inodes.
                settings.push(("core.checkStat".into(), "minimal".into()));
                settings.push(("core.trustctime".into(), "false".into()));
            }
            environment::configure_git(&mut variables, settings);
        }
        self.overseer.wake(spec);
        let seen =
            |path: &PathBuf| if self.has_namespaces() { self.layout.named(path) } else { path.clone() };
        if let Some((all, name)) =
            self.layout.libraries.as_ref().zip(spec.library.as_ref().and_then(|own| own.file_name()))
        {
            variables.insert("LIBRARY".into(), seen(all).join(name).to_string_lossy().into());
        }
        let job = wire::encode(&Job {
            kind,
            shell: self.shell.clone(),
            script: script.to_owned(),
            folder: seen(&self.layout.folder),
            variables,
            largest_file: spec.tenant.as_ref().map(|tenant| tenant.quota.largest_file()),
        })?;
        let submitting = async {
            let mut socket = self.call(Call::RUN).await?;
            socket.write_all(&job).await?;
            if !ends.is_empty() {
                let send = || wire::send_call(&socket, Call::HAND_OVER, ends);
                socket.async_io(Interest::WRITABLE, send).await?;
            }
            wire::next_message::<Event>(&mut socket).await.map(|_taken| socket)
        };
        Ok(timeout(PATIENCE, submitting).await?.ok())
    }
}
