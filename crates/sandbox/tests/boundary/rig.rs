//! A scratch machine with a person, a project and a server.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use workstead_sandbox::{End, Finished, Limits};

const NOBODY: u32 = 65534;
const PATIENCE: Duration = Duration::from_mins(2);
pub const API_KEY: &str = "key-CANARY";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Machine {
    Full,
    /// Namespaces cannot be made.
    Reduced,
    /// As on Ubuntu 24.04: they can, but the capabilities in them are of no use.
    Ubuntu,
    NoLandlock,
    Neither,
    Host,
    /// With the stand-in for an engine.
    Container,
}

impl Machine {
    /// Whether its boundaries have their own mounts, processes and loopback.
    pub fn is_full(self) -> bool {
        FULL.contains(&self)
    }
}

pub const FULL: [Machine; 2] = [Machine::Full, Machine::Container];
/// Those that fence in the machine's own programs.
pub const NATIVE: [Machine; 2] = [Machine::Full, Machine::Reduced];
pub const FENCED: [Machine; 3] = [Machine::Full, Machine::Container, Machine::Reduced];
pub const ALL: [Machine; 4] = [Machine::Full, Machine::Container, Machine::Reduced, Machine::Host];

/// Runs a test on each machine, as each user that there is to be.
pub fn on(machines: &[Machine], test: impl Fn(&mut Rig)) {
    let other = rustix::process::geteuid().is_root().then_some(Some(NOBODY));
    for machine in machines {
        for user in [None].into_iter().chain(other) {
            println!("on {machine:?} as {user:?}");
            test(&mut Rig::new(*machine, user));
        }
    }
}

pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Ends a process that a test started, even if the test fails.
pub struct Started(pub Child);

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Rig {
    pub machine: Machine,
    pub root: PathBuf,
    pub folder: PathBuf,
    /// The one that `folder` is a copy of.
    pub original: Option<PathBuf>,
    /// Added to the server's environment.
    pub variables: Vec<(&'static str, String)>,
    /// Shell words that the server is started under.
    pub wrapper: String,
    pub grants: Value,
    pub limits: Option<Limits>,
    /// With one, the boundary is a tenant's.
    pub quota: Option<u64>,
    /// The file in `root` that holds the host rules.
    pub gate: &'static str,
    user: Option<u32>,
    server: Option<(Started, BufReader<ChildStdout>)>,
    _scratch: tempfile::TempDir,
}

impl Rig {
    pub fn new(machine: Machine, user: Option<u32>) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        // The other user may have no way to the build folder.
        let link = r#"ln "$0" "$1" 2>/dev/null || cp "$0" "$1""#;
        let server = env!("CARGO_BIN_EXE_sandbox-test-server");
        assert!(
            Command::new("sh")
                .args(["-c", link, server])
                .arg(root.join("server"))
                .status()
                .unwrap()
                .success()
        );
        fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine"), root.join("engine")).unwrap();
        std::os::unix::fs::chown(&root, user, user).unwrap();
        let (folder, variables, wrapper) = (root.clone(), Vec::new(), String::new());
        let mut rig = Self {
            machine,
            root,
            folder,
            original: None,
            variables,
            wrapper,
            grants: json!({}),
            limits: None,
            quota: None,
            gate: "hosts",
            user,
            server: None,
            _scratch: scratch,
        };
        rig.person(
            "mkdir -p user/.ssh data/projects/app data/projects/app-old temp
             echo CANARY | tee user/.ssh/id data/store data/projects/app-old/secret
             git config --global user.name 'Test User'; git config --global user.email user@example.com
             git config --global init.defaultBranch main; git config --global github.token CANARY",
        );
        rig.folder = rig.root.join("data/projects/app");
        rig
    }

    /// A script of the person's, outside any boundary. `$ROOT` is the scratch machine.
    pub fn command(&self, script: &str) -> Command {
        let mut command = Command::new("/bin/bash");
        command.args(["--norc", "-ec", script]).current_dir(&self.folder).env_clear();
        command.env("PATH", "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin").env("ROOT", &self.root);
        command.env("HOME", self.root.join("user")).env("TMPDIR", self.root.join("temp"));
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }

    /// Starts a server of the person's, which prints its port once it listens.
    pub fn serve(&self, script: &str) -> (Started, u16) {
        let mut child = Started(self.command(script).stdout(Stdio::piped()).spawn().unwrap());
        let mut port = String::new();
        BufReader::new(child.0.stdout.take().unwrap()).read_line(&mut port).unwrap();
        (child, port.trim().parse().unwrap())
    }

    /// Replaces the host rules, in one step.
    pub fn list(&self, rules: &str) {
        self.person(&format!("cd $ROOT; tr ' ' '\\n' <<< '{rules}' > new; mv new {}", self.gate));
    }

    /// The hosts that the gate was asked about.
    pub fn asked(&self) -> Vec<String> {
        let log = fs::read_to_string(self.root.join(self.gate).with_extension("asked")).unwrap_or_default();
        log.lines().map(Into::into).collect()
    }

    pub fn person(&self, script: &str) -> String {
        let done = self.command(script).output().unwrap();
        assert!(done.status.success(), "{script}: {}", String::from_utf8_lossy(&done.stderr));
        String::from_utf8(done.stdout).unwrap()
    }

    fn server(&mut self) -> &mut (Started, BufReader<ChildStdout>) {
        let server = self.server.take().unwrap_or_else(|| {
            let mut command = self.command(&format!("exec {} $ROOT/server", self.wrapper));
            command.env("OPENAI_API_KEY", API_KEY).envs(self.variables.clone());
            let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
            let refused = match self.machine {
                Machine::Full | Machine::Host | Machine::Container => vec![],
                Machine::Reduced => vec![libc::SYS_unshare],
                Machine::Ubuntu => vec![libc::SYS_mount, libc::SYS_fsopen, libc::SYS_open_tree],
                Machine::NoLandlock => vec![libc::SYS_landlock_create_ruleset],
                Machine::Neither => vec![libc::SYS_unshare, libc::SYS_landlock_create_ruleset],
            };
            let executor = match self.machine {
                Machine::Host => "host",
                Machine::Container => "container",
                _ => "sandbox",
            };
            let private = [self.root.join("data"), self.root.join("tools/bin/own")];
            let engine = self.root.join("engine");
            let setup =
                json!({ "executor": executor, "engine": engine, "private": private, "refused": refused });
            writeln!(child.stdin.as_ref().unwrap(), "{setup}").unwrap();
            let answers = BufReader::new(child.stdout.take().unwrap());
            (Started(child), answers)
        });
        self.server.insert(server)
    }

    pub fn server_id(&mut self) -> u32 {
        self.server().0.0.id()
    }

    pub fn kill_server(&mut self) {
        self.server = None;
    }

    fn send(&mut self, request: &Value) {
        writeln!(self.server().0.0.stdin.as_ref().unwrap(), "{request}").unwrap();
    }

    pub fn answer<T: DeserializeOwned>(&mut self) -> T {
        let mut line = String::new();
        self.server().1.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: &str) -> T {
        self.request(&request.into())
    }

    /// Asks something about the working folder.
    pub fn ask_here<T: DeserializeOwned>(&mut self, request: &str) -> T {
        self.request(&json!({ request: self.folder }))
    }

    pub fn request<T: DeserializeOwned>(&mut self, request: &Value) -> T {
        self.send(request);
        self.answer()
    }

    pub fn place(&self) -> Value {
        let [home, assets, hosts] = ["data/home", "data/assets", self.gate].map(|name| self.root.join(name));
        json!({
            "folder": self.folder, "home": home, "assets": assets, "hosts": hosts, "grants": self.grants,
            "limits": self.limits, "quota": self.quota, "original": self.original,
        })
    }

    /// In an agent's script, `$ROOT` is the scratch machine too.
    pub fn spelled(&self, script: &str) -> String {
        script.replace("$ROOT", self.root.to_str().unwrap())
    }

    /// Starts an agent's command.
    pub fn begin(&mut self, script: &str, timeout: Duration) {
        self.send(&json!({ "run": [self.place(), self.spelled(script), timeout] }));
    }

    /// Starts a job, or with no script a terminal.
    pub fn start(&mut self, name: &str, script: Option<&str>) {
        let start = json!({ "start": [name, self.place(), script.map(|script| self.spelled(script))] });
        self.request::<Result<(), String>>(&start).unwrap();
    }

    pub fn type_in(&mut self, name: &str, keys: &str) {
        self.request::<()>(&json!({ "write": [name, self.spelled(keys)] }));
    }

    fn next(&mut self, name: &str, seen: &str) -> Result<String, End> {
        self.request::<Option<_>>(&json!({ "next": name }))
            .unwrap_or_else(|| panic!("silence after {seen:?}"))
    }

    /// A process's output, up to the piece that completes `wanted`.
    pub fn read_until(&mut self, name: &str, wanted: &str) -> String {
        let mut seen = String::new();
        while !seen.contains(wanted) {
            seen += &self.next(name, &seen).unwrap_or_else(|end| panic!("{end:?} after {seen:?}"));
        }
        seen
    }

    pub fn read_to_end(&mut self, name: &str) -> (String, End) {
        let mut seen = String::new();
        loop {
            match self.next(name, &seen) {
                Ok(output) => seen += &output,
                Err(end) => return (seen, end),
            }
        }
    }

    pub fn attempt(&mut self, script: &str, timeout: Duration) -> Result<Finished, String> {
        self.begin(script, timeout);
        self.answer()
    }

    pub fn run(&mut self, script: &str) -> Finished {
        self.attempt(script, PATIENCE).unwrap()
    }

    /// Runs a command whose every step must succeed, and to which the boundary has nothing to add.
    pub fn ok(&mut self, script: &str) -> String {
        let finished = self.run(&format!("set -e; {script}"));
        assert!(finished.end == End::Exited(0) && finished.notes.is_empty(), "{script}: {finished:?}");
        finished.output
    }

    pub fn fails(&mut self, script: &str) -> Finished {
        let finished = self.run(script);
        assert!(matches!(finished.end, End::Exited(1..=126 | 128..)), "{script}: {finished:?}");
        finished
    }

    /// How many of this rig's processes have a name that `sleeper` gave them.
    pub fn sleepers(&self, name: &str) -> usize {
        let wanted = format!("{}/{name}\0", self.root.display());
        let lines = fs::read_dir("/proc")
            .unwrap()
            .filter_map(|entry| fs::read(entry.ok()?.path().join("cmdline")).ok());
        lines.filter(|line| line.starts_with(wanted.as_bytes())).count()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if self.server.is_some() && !std::thread::panicking() {
            self.ask::<()>("shutdown");
        }
    }
}

/// Serves the current folder at an address, on any free port, which it prints.
pub fn web_server(address: &str) -> String {
    format!(
        "exec python3 -c \"import socket; socket.getfqdn = str; from http.server import *
class Server(ThreadingHTTPServer): address_family = socket.AF_INET6 if ':' in '{address}' else socket.AF_INET
SimpleHTTPRequestHandler.log_message = lambda *_: None
s = Server(('{address}', 0), SimpleHTTPRequestHandler); print(s.server_port, flush=True); s.serve_forever()\""
    )
}

/// Leaves a process in a session of its own, orphaned, and returns once it runs.
pub fn sleeper(name: &str) -> String {
    format!(
        "(setsid bash -c 'echo $$ > {name}.pid; exec -a $ROOT/{name} sleep 600' &)
         until grep -qas '^/.*/{name}.600' /proc/$(cat {name}.pid 2>/dev/null)/cmdline; do sleep 0.01; done;"
    )
}
