use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::{
    io::AsyncReadExt,
    process::{Child, Command},
};

use super::{patiently, until};

/// A running program. It is killed when dropped.
pub struct Process {
    child: Child,
    out: Vec<u8>,
    err: PathBuf,
}

/// A program that has ended.
#[derive(Debug)]
pub struct Ran {
    code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Process {
    pub fn start(command: &mut Command, logs: &Path) -> Self {
        let (file, err) = NamedTempFile::new_in(logs).unwrap().keep().unwrap();
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(file).process_group(0).kill_on_drop(true);
        Self { child: command.spawn().unwrap(), out: Vec::new(), err }
    }

    pub fn id(&self) -> u32 {
        self.child.id().unwrap()
    }

    /// Waits until standard output holds `text`, and returns all of it so far.
    pub async fn prints(&mut self, text: &str) -> &str {
        while !String::from_utf8_lossy(&self.out).contains(text) {
            let read = patiently(text, self.child.stdout.as_mut().unwrap().read_buf(&mut self.out)).await;
            assert_ne!(read.unwrap(), 0, "it ended early: {}", fs::read_to_string(&self.err).unwrap());
        }
        str::from_utf8(&self.out).unwrap()
    }

    /// Waits until standard error holds `text`.
    pub async fn complains(&self, text: &str) {
        until(text, || fs::read_to_string(&self.err).unwrap().contains(text)).await;
    }

    pub async fn end(self, signal: Signal) -> Ran {
        self.signal(signal);
        self.finish().await
    }

    /// An interrupt goes to the whole group, as Ctrl-C does. Other signals go to the process alone.
    pub fn signal(&self, signal: Signal) {
        let send = if signal == Signal::INT { kill_process_group } else { kill_process };
        send(Pid::from_raw(self.id().cast_signed()).unwrap(), signal).unwrap();
    }

    pub async fn finish(mut self) -> Ran {
        let ended = patiently("the program to end", self.child.wait_with_output()).await.unwrap();
        self.out.extend(ended.stdout);
        let (out, err) = (String::from_utf8(self.out).unwrap(), fs::read_to_string(self.err).unwrap());
        Ran { code: ended.status.code(), out, err }
    }
}

impl Ran {
    #[track_caller]
    pub fn exited(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    /// Standard output, which must be one JSON value and nothing else.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
