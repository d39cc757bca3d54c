//! An install of its own for each test: `Install::serving().await`, or `Install::new().await` for no server.
//!
//! `TEST_SCALED_OUT=1` puts each on PostgreSQL and S3, and has Temporal and a worker do a server's runs.

mod api;
mod approvals;
mod cluster;
mod context;
mod database;
mod people;
mod process;
#[cfg(target_os = "linux")]
pub mod tunnel;
mod work;

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
    time::Duration,
};

pub use reqwest::Method;
pub use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;
use workstead_scripted::Scripted;

pub use self::{
    api::{Answer, Events},
    approvals::decision,
    context::{assert_extends, read},
    people::Person,
    process::{Process, Ran},
    work::{LongCommand, Project, bash, write},
};

pub const KEY: &str = "sk-from-the-environment";
pub const PROGRAM: &str = env!("CARGO_BIN_EXE_workstead");
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Install {
    server: Option<Process>,
    /// It starts and ends with the server, if that is scaled out.
    pub worker: Option<Process>,
    /// Its address.
    pub temporal: Option<String>,
    pub model: Scripted,
    /// Where the server listens, such as `http://127.0.0.1:40000`.
    pub origin: String,
    /// A session, which outlasts restarts.
    pub token: String,
    /// The real path of a scratch folder that holds `data`, `home` and every process's standard error.
    pub root: PathBuf,
    environment: BTreeMap<String, String>,
    http: reqwest::Client,
    _scratch: TempDir,
}

impl Install {
    pub async fn new() -> Self {
        #[expect(deprecated, reason = "the client needs a provider, though it speaks no TLS here")]
        drop(rustls::crypto::ring::default_provider().install_default());
        let scratch = TempDir::new().unwrap();
        let mut install = Self {
            server: None,
            worker: None,
            temporal: None,
            model: Scripted::start().await,
            origin: String::new(),
            token: String::new(),
            root: scratch.path().canonicalize().unwrap(),
            environment: BTreeMap::new(),
            http: reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap(),
            _scratch: scratch,
        };
        install.set("PATH", &env::var("PATH").unwrap());
        install.set("HOME", install.folder("home").to_str().unwrap());
        install.set("WORKSTEAD_DATA", install.folder("data").to_str().unwrap());
        install.set("WORKSTEAD_MODEL", "openai/mock");
        install.set("OPENAI_BASE_URL", &format!("{}/v1", install.model.url()));
        install.set("OPENAI_API_KEY", KEY);
        if env::var_os("TEST_SCALED_OUT").is_some_and(|asked| asked == "1") {
            install.scale_out().await;
        }
        install
    }

    pub async fn serving() -> Self {
        let mut install = Self::new().await;
        install.start().await;
        install
    }

    /// Tells it from other installs on the same services.
    pub fn name(&self) -> String {
        format!("install{}", self.root.file_name().unwrap().display()).replace('.', "_")
    }

    /// Sets a variable for the processes that start from now on.
    pub fn set(&mut self, name: &str, value: &str) {
        self.environment.insert(name.into(), value.into());
    }

    /// Leaves the environment with no provider and no model.
    pub fn forget_provider(&mut self) {
        self.environment.retain(|name, _| !name.starts_with("OPENAI_") && name != "WORKSTEAD_MODEL");
    }

    /// Writes files below a folder of the test's, and returns that.
    pub fn laid_out(&self, folder: &str, files: &[(&str, &str)]) -> PathBuf {
        let folder = self.root.join(folder);
        for (path, text) in files {
            fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            fs::write(folder.join(path), text).unwrap();
        }
        folder
    }

    /// A folder under the root, made if it is missing.
    pub fn folder(&self, name: &str) -> PathBuf {
        let folder = self.root.join(name);
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    /// A folder that passes for a git repository.
    pub fn repository(&self, name: &str) {
        fs::write(self.folder(&format!("{name}/.git")).join("HEAD"), "ref: refs/heads/main\n").unwrap();
    }

    pub async fn start(&mut self) {
        self.start_under(&[]).await;
    }

    /// Starts the server as the last arguments of `wrapper`, and signs in by the link that it prints.
    pub async fn start_under(&mut self, wrapper: &[&str]) {
        let (server, origin, code) = self.spawn_server(wrapper).await;
        (self.origin, self.server) = (origin, Some(server));
        if self.temporal.is_some() {
            let worker = self.spawn_worker(wrapper, &[]);
            self.worker.insert(worker).prints("\n").await;
        }
        if self.token.is_empty() {
            let session = Answer::to(self.anonymous(Method::POST, "/sessions").bearer_auth(code)).await;
            self.token = session.ok()["token"].text().into();
        }
    }

    pub fn server(&self) -> &Process {
        self.server.as_ref().unwrap()
    }

    pub async fn end(&mut self, signal: Signal) -> Ran {
        if let Some(worker) = self.worker.take() {
            worker.end(signal).await;
        }
        self.server.take().unwrap().end(signal).await
    }

    pub async fn restart(&mut self, signal: Signal) {
        self.end(signal).await;
        self.start().await;
    }

    /// Any program, in the install's environment and nothing more.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.env_clear().envs(&self.environment).current_dir(self.folder("home"));
        command
    }

    pub fn spawn(&self, arguments: &[&str]) -> Process {
        Process::start(self.program(PROGRAM).args(arguments), &self.root)
    }

    pub async fn cli(&self, arguments: &[&str]) -> Ran {
        self.spawn(arguments).finish().await
    }

    pub async fn cli_in(&self, folder: &Path, arguments: &[&str]) -> Ran {
        Process::start(self.program(PROGRAM).args(arguments).current_dir(folder), &self.root).finish().await
    }

    /// What a command that must succeed prints with `--json`.
    pub async fn json(&self, arguments: &[&str]) -> Value {
        self.cli(&[arguments, &["--json"]].concat()).await.exited(0).json()
    }
}

/// Short ways into JSON, which fail the test if the shape is another.
pub trait Json {
    fn text(&self) -> &str;
    fn list(&self) -> &[Value];
    /// One field of each item of a page.
    fn each(&self, field: &str) -> Vec<&str>;
}

impl Json for Value {
    #[track_caller]
    fn text(&self) -> &str {
        self.as_str().unwrap_or_else(|| panic!("{self} is not text"))
    }

    #[track_caller]
    fn list(&self) -> &[Value] {
        self.as_array().unwrap_or_else(|| panic!("{self} is not a list"))
    }

    fn each(&self, field: &str) -> Vec<&str> {
        self["items"].list().iter().map(|item| item[field].text()).collect()
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}

/// One that no connection takes before its server has.
pub fn free_port() -> u16 {
    let mut bash = std::process::Command::new("bash");
    bash.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let said = bash.args(["-c", ". scripts/lib.sh && free_ports 1"]).output().unwrap().stdout;
    String::from_utf8(said).unwrap().trim().parse().unwrap()
}

/// Fails the test rather than let it hang.
async fn patiently<T>(what: &str, work: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, work).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

pub async fn until(what: &str, holds: impl Fn() -> bool) {
    let looking = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    patiently(what, looking).await;
}
