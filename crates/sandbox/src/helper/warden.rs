//! The one process of a boundary that stays outside the fence, out of the commands' reach. It knows
//! when any command is alive, guards git meanwhile, and cleans up even after the server is killed.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::{WaitOptions, setsid};

use super::{Fence, fork_with_socket, init, platform, tree, wait_for};
use crate::git::Watch;
use crate::sys::ChildAlarm;
use crate::wire::{self, Call, NotStarted, Plan, Ready, Started};
use crate::{Executor, Mode};

/// A boundary with no process in it ends after this long.
const IDLE_LIMIT: Duration = Duration::from_mins(30);
/// How often git's folders are checked while a process is alive.
const CHECK_EVERY: Duration = Duration::from_millis(500);
/// How long init gets to end the commands itself.
const GRACE: Duration = Duration::from_millis(500);

pub fn serve(server: UnixStream) -> io::Result<()> {
    // Away from the terminal, and from the Ctrl-C that is meant for the server.
    setsid()?;
    let alarm = ChildAlarm::install()?;
    let plan: Plan = wire::receive(&server)?;
    // What an engine leaves running is the engine's, and may serve other containers too.
    if plan.container.is_none() {
        tree::adopt_orphans()?;
    }
    // Beside a tenant's HOME it counts against their quota, and an engine may see another /tmp than the server.
    let beside_home =
        plan.layout.home.parent().filter(|_| plan.layout.is_tenants || plan.container.is_some());
    let temp = tempfile::Builder::new()
        .prefix("workstead-")
        .permissions(PermissionsExt::from_mode(0o700))
        .tempdir_in(beside_home.map_or_else(std::env::temp_dir, Into::into))?;
    let temp_path = temp.path().canonicalize()?;
    let raised = match (plan.executor, &plan.container) {
        (Executor::Sandbox, _) => platform::raise(&plan, &temp_path),
        #[cfg(target_os = "linux")]
        (Executor::Container, Some(order)) => platform::container::raise(&plan, order, &temp_path),
        (Executor::Container, _) => Err(NotStarted::Unavailable("there is no container engine".into())),
        (Executor::Host, _) => unfenced(&temp_path).map_err(Into::into),
    };
    let Fence { ready, init, listener } = match raised {
        Ok(fence) => fence,
        Err(failure) => return wire::send(&server, &Started::Err(failure)),
    };
    let git = (plan.executor != Executor::Host)
        .then(|| Watch::start(&plan.layout, plan.git, &temp_path, ready.mode))
        .transpose()?;
    wire::send(&server, &Started::Ok(ready))?;
    wire::send_call(&server, Call::HAND_OVER, listener.as_ref().map(AsFd::as_fd).as_slice())?;
    drop(listener);

    let mut warden = Warden { init, git, lives: Vec::new(), readers: Vec::new() };
    let outcome = warden.attend(&server, &alarm);
    warden.end_commands(|| match &plan.container {
        #[cfg(target_os = "linux")]
        Some(order) => platform::container::remove(order, &temp_path),
        _ => tree::end_descendants(|_| false),
    });
    drop(temp);
    // The server waits for this, but not for the search of a large folder.
    drop(server);
    warden.git.inspect(Watch::finish);
    outcome
}

fn unfenced(temp: &Path) -> io::Result<Fence> {
    let ready = Ready { mode: Mode::Host, shortfall: None, temp: temp.to_owned(), container: None };
    Ok(Fence { ready, init: fork_with_socket(|warden| init::serve(&warden, || {}))?, listener: None })
}

struct Warden {
    init: UnixStream,
    git: Option<Watch>,
    /// One for each command. Init closes the other end once the command's whole tree has gone.
    lives: Vec<UnixStream>,
    /// One for each lasting process, which is told what the git guard does.
    readers: Vec<UnixStream>,
}

impl Warden {
    /// Returns when the boundary is to end.
    fn attend(&mut self, server: &UnixStream, alarm: &ChildAlarm) -> io::Result<()> {
        let mut last_active = Instant::now();
        loop {
            let was_busy = !self.lives.is_empty();
            let period = if was_busy { CHECK_EVERY } else { IDLE_LIMIT };
            let mut sources = vec![server.as_fd(), self.init.as_fd(), alarm.as_fd()];
            sources.extend(self.readers.iter().chain(&self.lives).map(AsFd::as_fd));
            let ready = wait_for(&sources, Some(period.saturating_sub(last_active.elapsed())))?;

            let mut init_is_lost = ready[1];
            alarm.reset();
            tree::reap(WaitOptions::UNTRACED, |_, status| init_is_lost |= status.stopped());
            let is_due = last_active.elapsed() >= period;
            if init_is_lost || (is_due && !was_busy && !ready[0]) {
                return Ok(());
            }
            self.forget_ended()?;
            if is_due && !self.lives.is_empty() {
                self.git.as_ref().inspect(|git| git.check_known());
            }
            self.tell_readers(&ready[3..]);
            // Looking in from outside neither keeps a boundary alive nor puts a check off.
            let mut is_active = is_due;
            if ready[0] {
                let Ok((call, mut sockets)) = wire::receive_call(server) else { return Ok(()) };
                sockets.pop().map(|socket| self.answer(call, socket.into())).transpose()?;
                is_active |= call == Call::SETTLE || (call == Call::RUN && !was_busy);
            }
            if is_active || (was_busy && self.lives.is_empty()) {
                last_active = Instant::now();
            }
        }
    }

    /// `is_done` starts with a flag for each reader: whether its process has ended.
    fn tell_readers(&mut self, is_done: &[bool]) {
        let is_done = &is_done[..self.readers.len()];
        let news = self.git.as_ref().map(|git| git.news(is_done.contains(&true))).unwrap_or_default();
        let mut is_done = is_done.iter();
        self.readers.retain(|reader| {
            // One that does not read misses them.
            if !news.is_empty() {
                let _ = wire::send(reader, &news);
            }
            let stays = is_done.next() != Some(&true);
            if !stays {
                let _ = wire::send(reader, &Vec::<String>::new());
            }
            stays
        });
    }

    fn forget_ended(&mut self) -> io::Result<()> {
        let lives: Vec<_> = self.lives.iter().map(AsFd::as_fd).collect();
        let mut ended = wait_for(&lives, Some(Duration::ZERO))?.into_iter();
        let was_busy = !self.lives.is_empty();
        self.lives.retain(|_| ended.next() != Some(true));
        if was_busy && self.lives.is_empty() {
            self.git.as_ref().inspect(|git| git.rest());
        }
        Ok(())
    }

    fn answer(&mut self, call: u8, socket: UnixStream) -> io::Result<()> {
        match call {
            Call::RUN => {
                self.git.as_ref().inspect(|git| git.wake());
                let (life, theirs) = UnixStream::pair()?;
                self.lives.push(life);
                wire::send_call(&self.init, call, &[theirs.as_fd(), socket.as_fd()])?;
            }
            // A caller that has gone wants no notes.
            Call::SETTLE => _ = wire::send(socket, &self.git.as_ref().map(Watch::settle).unwrap_or_default()),
            Call::NOTES => {
                socket.set_nonblocking(true)?;
                self.readers.push(socket);
            }
            _ => wire::send_call(&self.init, call, &[socket.as_fd()])?,
        }
        Ok(())
    }

    fn end_commands(&mut self, by_force: impl FnOnce()) {
        self.lives.clear();
        let _ = self.init.shutdown(std::net::Shutdown::Write);
        // Init ends them itself, unless a command has stopped or killed it.
        let _ = self.init.set_read_timeout(Some(GRACE));
        if self.init.read_exact(&mut [0]).is_err() {
            by_force();
        }
        self.git.as_ref().inspect(|git| git.rest());
    }
}
