//! The parent of one command and of all its orphans. It passes the output on, and stays for as long
//! as any of them does.

use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{
    Pid, Resource, Signal, WaitOptions, kill_process_group, setsid, test_kill_process_group,
};

use super::{restrain, tree, wait_for};
use crate::sys::{self, ChildAlarm};
use crate::wire::{self, Event, Job, Kind};
use crate::{Doing, End};

const CHUNK_BYTES: u64 = 64 << 10;
/// Only Linux lets a process adopt orphans. Elsewhere the process group stands in for the tree.
const BY_GROUP: bool = cfg!(not(target_os = "linux"));
const GROUP_CHECK: Duration = Duration::from_secs(1);

/// `life` closes when the boundary ends, and `server` when the command is no longer wanted.
pub fn serve(life: BorrowedFd, server: &UnixStream) -> io::Result<()> {
    setsid()?;
    tree::adopt_orphans()?;
    let alarm = ChildAlarm::install()?;
    let job: Job = wire::receive(server)?;
    let has_ends = matches!(job.kind, Kind::Terminal | Kind::Piped);
    let ends = if has_ends { wire::receive_call(server)?.1 } else { Vec::new() };
    wire::send(server, &Event::Taken)?;
    let (shell, output) = match start(&job, ends) {
        Ok(started) => started,
        Err(error) => return wire::send(server, &Event::NotRun(error.to_string())),
    };
    let mut keeper = Keeper { life, alarm, shell, output };
    if keeper.keep(job.kind, server).is_err() {
        keeper.end_tree();
        keeper.flush(server)?;
    }
    Ok(())
}

/// What is written to `ends`, a terminal or two pipes, does not pass through here: the server holds the other side.
fn start(job: &Job, mut ends: Vec<OwnedFd>) -> io::Result<(Pid, Option<PipeReader>)> {
    job.largest_file.map(|bytes| restrain(Resource::Fsize, bytes)).transpose()?;
    let mut shell = Command::new(&job.shell);
    shell.arg0(job.shell.file_name().unwrap_or_default()).current_dir(&job.folder);
    shell.env_clear().envs(&job.variables);
    let output = if let Some(terminal) = ends.pop_if(|_| job.kind == Kind::Terminal) {
        // An agent can write the start-up files, and must not get between a person and their shell.
        shell.args(job.shell.ends_with("bash").then_some("--norc")).arg("-i");
        shell.stdin(terminal.try_clone()?).stdout(terminal.try_clone()?).stderr(terminal);
        sys::control_terminal(&mut shell);
        None
    } else {
        let (output, writer) = io::pipe()?;
        shell.args(["-c", "--", &job.script]).process_group(0);
        match <[OwnedFd; 2]>::try_from(ends) {
            Ok([input, answers]) => shell.stdin(input).stdout(answers),
            Err(_) => shell.stdin(Stdio::null()).stdout(writer.try_clone()?),
        };
        shell.stderr(writer);
        Some(output)
    };
    let shell = shell.spawn().doing("starting the shell in the working folder")?;
    Ok((Pid::from_child(&shell), output))
}

struct Keeper<'a> {
    life: BorrowedFd<'a>,
    alarm: ChildAlarm,
    shell: Pid,
    /// `None` once every writer has closed it.
    output: Option<PipeReader>,
}

impl Keeper<'_> {
    /// Fails if the tree is to end before its time.
    fn keep(&mut self, kind: Kind, server: &UnixStream) -> io::Result<()> {
        let (end, has_more) = self.follow(server)?;
        match kind {
            Kind::Command => {}
            Kind::Job => self.linger(server, true)?,
            Kind::Terminal | Kind::Piped => self.end_tree(),
        }
        let lingering = has_more && kind == Kind::Command;
        self.flush(server)?;
        wire::send(server, &Event::Ended { end, lingering })?;
        if lingering { self.linger(server, false) } else { Ok(()) }
    }

    /// Passes output on until the shell ends, and says whether any process is left.
    fn follow(&mut self, server: &UnixStream) -> io::Result<(End, bool)> {
        loop {
            self.step(server, true)?;
            if let (Some(end), has_more) = self.reap() {
                return Ok((end, has_more));
            }
        }
    }

    /// Waits for the last process. Unless it `is_heard`, what they write is read and dropped, so that
    /// they neither block nor get SIGPIPE.
    fn linger(&mut self, server: &UnixStream, is_heard: bool) -> io::Result<()> {
        while self.reap().1 {
            self.step(server, is_heard)?;
        }
        Ok(())
    }

    fn end_tree(&self) {
        if BY_GROUP {
            let _ = kill_process_group(self.shell, Signal::KILL);
        }
        tree::end_descendants(|_| false);
    }

    /// Waits for output or a child. It fails if the tree is to end.
    fn step(&mut self, server: &UnixStream, is_heard: bool) -> io::Result<()> {
        let mut sources = vec![self.life, server.as_fd(), self.alarm.as_fd()];
        sources.extend(self.output.as_ref().map(AsFd::as_fd));
        match wait_for(&sources, BY_GROUP.then_some(GROUP_CHECK))?[..] {
            [true, ..] | [_, true, ..] => Err(io::ErrorKind::Interrupted.into()),
            [_, _, _, true] => self.pass_on(is_heard.then_some(server)),
            _ => Ok(()),
        }
    }

    /// Passes on what has been written so far, without waiting for those who may write more.
    fn flush(&mut self, server: &UnixStream) -> io::Result<()> {
        match &self.output {
            Some(output) if rustix::io::ioctl_fionread(output)? > 0 => self.pass_on(Some(server)),
            _ => Ok(()),
        }
    }

    fn pass_on(&mut self, server: Option<&UnixStream>) -> io::Result<()> {
        let Some(output) = &self.output else { return Ok(()) };
        let waiting = rustix::io::ioctl_fionread(output)?;
        let mut bytes = Vec::with_capacity(usize::try_from(waiting.min(CHUNK_BYTES)).unwrap_or_default());
        if output.take(waiting).read_to_end(&mut bytes)? == 0 {
            self.output = None;
        } else if let Some(mut server) = server {
            server.write_all(&[wire::encode(&Event::Output)?, wire::frame(&bytes)?].concat())?;
        }
        Ok(())
    }

    /// How the shell ended, if it just has, and whether any process is left.
    fn reap(&self) -> (Option<End>, bool) {
        self.alarm.reset();
        let mut end = None;
        let has_children = tree::reap(WaitOptions::empty(), |child, status| {
            if child == self.shell {
                end =
                    status.exit_status().map(End::Exited).or(status.terminating_signal().map(End::Signaled));
            }
        });
        (end, has_children || (BY_GROUP && test_kill_process_group(self.shell).is_ok()))
    }
}
